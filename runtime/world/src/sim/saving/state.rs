//! The plain state of a saved game. Its names are a file format: a field that is added needs a default, and the saved
//! games in `tests/data` must go on loading.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::{Id, ProblemKind, ReadError};

use super::Snapshot;
use super::entity::SavedEntity;
use super::exact::Exact;
use super::objects::{ObjectTable, SavedObject};
use super::run::Run;
use crate::clock::Clock;
use crate::entities::Entities;
use crate::entities::signals::{EventEndpoint, Message};
use crate::scene::StaticScene;
use crate::scene::animation::Animator;
use crate::sim::destruction::saving::SavedDestruction;
use crate::sim::effects::Effects;
use crate::sim::physics::Physics;
use crate::sim::physics::saving::Motion;
use crate::sim::registry::{ClassName, Registry};
use crate::sim::saved_state::SavedState;
use crate::sim::voices::Voices;

/// Years of play, and far from where sums of ticks overflow.
const MAX_TICKS: u64 = 1 << 40;

#[derive(Serialize, Deserialize)]
struct SavedSignal {
    due: u64,
    sender: Id,
    from: EventEndpoint,
    /// An index of the saved objects, and one of its wires.
    object: usize,
    wire: usize,
    value: String,
    activator: Option<Id>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    ticks: u64,
    /// That handles of its entities have.
    serial: u64,
    objects: Vec<SavedObject>,
    entities: Vec<SavedEntity>,
    /// In the order in which they arrive.
    signals: Vec<SavedSignal>,
    postponed: Vec<(Id, Option<Id>, String, String)>,
    scripts: Option<SavedState>,
    animators: BTreeMap<Id, Animator>,
    destruction: SavedDestruction,
    voices: Voices,
    run: Run,
}

impl State {
    pub fn of(snapshot: &Snapshot, scene: &StaticScene, registry: &Registry) -> Self {
        let (Snapshot { entities, behaviours, physics, .. }, mut objects) = (snapshot, ObjectTable::default());
        let saved = entities.iter().filter_map(|(id, entity)| {
            SavedEntity::of((scene, registry, physics), &mut objects, (id, entity), behaviours.get(&id).cloned())
        });
        let saved = saved.collect();
        let signals = entities.signals.waiting.iter().filter_map(|((due, _), message)| {
            Some(SavedSignal {
                due: *due,
                sender: message.sender,
                from: message.from.clone(),
                object: objects.index_of(&message.source)?,
                wire: message.wire,
                value: message.value.clone(),
                activator: message.activator,
            })
        });
        Self {
            ticks: entities.clock.ticks,
            serial: entities.serial,
            entities: saved,
            signals: signals.collect(),
            objects: objects.all,
            postponed: entities.signals.postponed.clone(),
            scripts: snapshot.scripts.clone(),
            animators: snapshot.animators.clone(),
            destruction: SavedDestruction::of(&snapshot.destruction),
            voices: snapshot.voices.clone(),
            run: snapshot.run.clone(),
        }
    }

    /// Without what belongs to the whole game, for a level that is being left.
    pub fn of_level_alone(mut self) -> Self {
        self.scripts = None;
        self.run.left_levels.clear();
        self
    }

    /// With no exact half, physics starts from poses and speeds, and emitters start again.
    pub fn into_snapshot(
        self,
        exact: Option<Exact>,
        scene: &StaticScene,
        registry: &Registry,
    ) -> Result<Snapshot, ReadError> {
        if self.ticks > MAX_TICKS || !self.run.is_usable() {
            return Err(ReadError::new("the player or the clock has a number that is not usable"));
        }
        let objects = self.objects.into_iter().map(|object| object.into_object().map(Arc::new));
        let objects = objects.collect::<Result<Vec<_>, _>>()?;
        let mut entities = Entities::new(Clock { ticks: self.ticks, owed: 0.0 });
        entities.serial = self.serial;
        let (mut behaviours, mut solid) = (BTreeMap::new(), Vec::new());
        for mut saved in self.entities {
            let (id, class, behaviour) = (saved.id, saved.class.clone(), saved.behaviour.take());
            let bodies = saved.has_bodies.then_some((id, saved.motion));
            let Some(entity) = saved.into_instance((scene, registry, &entities), &objects)? else {
                if let ClassName::Listed(class) = class {
                    let message = format!("The saved game had entities of the class {class}, which this game lacks");
                    entities.faults.add(ProblemKind::UnknownClass, None, message);
                }
                continue;
            };
            // A project's own class may keep what it likes.
            if !entity.class.is_custom && behaviour.as_ref().is_some_and(SavedState::has_nan) {
                return Err(ReadError::new(format!("the entity {id} has a number that is not usable")));
            }
            entities.insert(id, entity);
            entities.refresh(id);
            behaviours.extend(behaviour.map(|state| (id, state)));
            solid.extend(bodies);
        }
        for SavedSignal { due, sender, from, object, wire, value, activator } in self.signals {
            let source = objects.get(object).filter(|source| source.entity().is_some_and(|own| wire < own.wires.len()));
            let source = source.ok_or_else(|| ReadError::new("a signal is on a wire that is not there"))?.clone();
            entities.signals.send(due, Message { sender, from, source, wire, value, activator, cause: None });
        }
        entities.signals.postponed = self.postponed;
        let destruction = self.destruction.into_destruction(scene, &mut entities).map_err(ReadError::new)?;
        let mut run = self.run;
        let (physics, effects) = exact
            .and_then(|exact| exact.into_parts(scene, &mut entities, &mut run.player))
            .unwrap_or_else(|| (plain_physics(scene, &mut entities, &solid), Effects::default()));
        let (scripts, animators, voices) = (self.scripts, self.animators, self.voices.with_sounds(&scene.assets));
        Ok(Snapshot { entities, behaviours, scripts, animators, physics, effects, destruction, voices, run })
    }
}

fn plain_physics(scene: &StaticScene, entities: &mut Entities, solid: &[(Id, Option<Motion>)]) -> Physics {
    let mut physics = Physics::new(scene.settings.gravity);
    physics.follow_level(scene);
    for (id, _) in solid {
        if let Some(entity) = entities.get_mut(*id) {
            physics.add_bodies(*id, entity, &scene.objects, &scene.assets);
        }
    }
    physics.catch_up();
    for (entity, motion) in solid.iter().filter_map(|(id, motion)| entities.get(*id).zip(*motion)) {
        motion.apply(&mut physics, entity);
    }
    physics
}
