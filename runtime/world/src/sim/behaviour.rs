//! What entities do when something happens to them.

use std::collections::{BTreeMap, BTreeSet};

use transom_core::{Component, Id};

use super::Simulation;
use super::context::Context;
use super::context::types::Error;
use super::registry::{Class, Registry};
use super::saved_state::SavedState;
use crate::entities::Entities;
use crate::entities::handle::Entity;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;

/// What an entity of a class does. Each entity has one of its own.
#[allow(unused_variables)]
pub trait Behaviour: Send + Sync + 'static {
    /// Once, when the entity is made, even in a storage box. The level may not be whole yet, so this is for reading its
    /// own properties and setting itself up.
    fn spawned(&mut self, context: &mut Context) {}

    /// When the level begins, or when the entity is spawned or leaves storage.
    fn begin(&mut self, context: &mut Context) {}

    /// 64 times a second, while it [is awake](Self::is_awake).
    fn tick(&mut self, context: &mut Context) {}

    /// One of its class's inputs has arrived. By now `enable` and `disable` have been acted on, and `switch` comes as
    /// one of those two.
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {}

    /// What it [senses](Context::set_senses) has entered or left its volume: at first the player or a prop.
    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {}

    /// The player has pressed the use key on it.
    fn used(&mut self, context: &mut Context) {}

    /// Its properties or the project's scripts have changed while the editor plays.
    #[doc(hidden)]
    fn reloaded(&mut self, context: &mut Context) {}

    /// Whether it wants the next [`Self::tick`]. It is asked after each of the calls above.
    fn is_awake(&self) -> bool {
        true
    }

    /// What it remembers, for a saved game. One with no fields needs none, and [`save_with_serde!`] writes both this
    /// and [`Self::load`].
    ///
    /// [`save_with_serde!`]: crate::api::save_with_serde
    fn save(&self) -> Result<SavedState, Error> {
        match size_of_val(self) {
            0 => Ok(SavedState::NONE),
            _ => Err(Error::new("it has fields, and does not implement Behaviour::save")),
        }
    }

    /// On a newly made behaviour, in place of [`Self::spawned`] and [`Self::begin`].
    fn load(&mut self, state: &SavedState) -> Result<(), Error> {
        Ok(())
    }

    /// A few words on its state, for debugging. They count in a replay's state hash.
    fn state(&self) -> String {
        String::new()
    }
}

/// By entity.
#[derive(Default)]
pub struct Behaviours {
    /// One is taken out of its slot while it runs.
    all: BTreeMap<Id, Option<Box<dyn Behaviour>>>,
    awake: BTreeSet<Id>,
}

impl Behaviours {
    pub(crate) fn remove(&mut self, id: Id) {
        self.all.remove(&id);
        self.awake.remove(&id);
    }

    pub(crate) fn get(&self, id: Id) -> Option<&dyn Behaviour> {
        self.all.get(&id)?.as_deref()
    }

    pub(crate) fn state(&self, id: Id) -> Option<String> {
        Some(self.get(id)?.state())
    }

    pub(crate) fn save(&self, entities: &Entities) -> Result<BTreeMap<Id, SavedState>, Error> {
        let saved = |(id, entity): (Id, &EntityInstance)| {
            let state = self.get(id)?.save().map_err(|cause| blamed(entity, "saved", &cause));
            Some(state.map(|state| (id, state)))
        };
        entities.iter().filter_map(saved).collect()
    }

    pub(crate) fn load(&mut self, id: Id, state: &SavedState) -> Result<(), Error> {
        let loaded = self.all.get_mut(&id).and_then(Option::as_mut).map_or(Ok(()), |behaviour| behaviour.load(state));
        self.note_wakefulness(id);
        loaded
    }

    pub(crate) fn of_saved(
        states: &BTreeMap<Id, SavedState>,
        entities: &Entities,
        registry: &Registry,
    ) -> Result<Self, Error> {
        let mut made = Self::default();
        for (id, entity) in entities.iter() {
            let make = registry.named(&registry.name_of(&entity.class)).and_then(|class| class.make.as_ref());
            made.all.extend(make.map(|make| (id, Some(make()))));
            made.note_wakefulness(id);
            if let Some(state) = states.get(&id) {
                made.load(id, state).map_err(|cause| blamed(entity, "loaded", &cause))?;
            }
        }
        Ok(made)
    }

    pub(crate) fn is_running(&self, id: Id) -> bool {
        self.all.get(&id).is_some_and(Option::is_none)
    }

    /// In id order.
    pub(crate) fn awake(&self) -> impl Iterator<Item = Id> {
        self.awake.iter().copied()
    }

    /// After it has been made, loaded or run.
    fn note_wakefulness(&mut self, id: Id) {
        if self.get(id).is_some_and(Behaviour::is_awake) {
            self.awake.insert(id)
        } else {
            self.awake.remove(&id)
        };
    }
}

fn blamed(entity: &EntityInstance, verb: &str, cause: &Error) -> Error {
    Error::new(format!("an entity of the class {} cannot be {verb}: {cause}", entity.class.name))
}

/// Adds an entity, and gives it its class's behaviour.
pub(super) fn add_entity(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    entity: EntityInstance,
    class: &Class,
) {
    entities.insert(id, entity);
    if let Some(make) = &class.make {
        sim.behaviours.all.insert(id, Some(make()));
        run(scene, entities, sim, id, None, |behaviour, context| behaviour.spawned(context));
    }
}

/// When Play begins, or when an entity leaves storage.
pub(super) fn begin(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) {
    let Some(entity) = entities.get_mut(id).filter(|entity| !entity.stored) else { return };
    entity.appearance.hidden |= entity.has(Component::HiddenWhenOff) && !entity.enabled;
    if entity.has(Component::Sliceable) {
        sim.destruction.waiting.push(id);
    }
    run(scene, entities, sim, id, None, |behaviour, context| behaviour.begin(context));
}

/// Hands an event to a behaviour. Nothing happens for an entity that is stored, gone, or handling one already.
pub(super) fn dispatch(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    activator: Option<Id>,
    event: impl FnOnce(&mut dyn Behaviour, &mut Context),
) {
    if entities.get(id).is_some_and(|entity| !entity.stored) {
        run(scene, entities, sim, id, activator, event);
    }
}

/// The same, for a stored entity too.
pub(super) fn run(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    activator: Option<Id>,
    event: impl FnOnce(&mut dyn Behaviour, &mut Context),
) {
    let Some(mut behaviour) = sim.behaviours.all.get_mut(&id).and_then(Option::take) else { return };
    event(behaviour.as_mut(), &mut Context { scene, entities, sim, id, activator });
    if let Some(slot) = sim.behaviours.all.get_mut(&id) {
        let is_awake = slot.get_or_insert(behaviour).is_awake();
        if is_awake {
            sim.behaviours.awake.insert(id)
        } else {
            sim.behaviours.awake.remove(&id)
        };
    }
}
