//! Edits of the level while it is played. An entity takes what the edit has changed, and keeps what the run has.

use std::sync::Arc;

use transom_core::Id;
use transom_scene::SceneObject;

use super::behaviour::Behaviour;
use super::physics::saving::Motion;
use super::registry::Class;
use super::saved_state::SavedState;
use super::{Simulation, behaviour, carrying, destruction, navigation, spawning};
use crate::entities::components::BodyType;
use crate::entities::instance::{self, EntityInstance};
use crate::entities::state::EntityState;
use crate::entities::{Entities, appearance};
use crate::scene::StaticScene;

/// Makes an entity what the level now says. One that the run has removed stays away.
pub(crate) fn edit_entity(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) {
    let object = scene.baked.objects.get(&id).filter(|_| !sim.removed.contains(&id));
    let class = object.and_then(|object| sim.registry.class(&object.entity()?.class)).cloned();
    let Some((object, class)) = object.zip(class) else { return take_out(scene, entities, sim, id) };
    let Some(old) = entities.get(id) else { return add(scene, entities, sim, &[id]) };
    if *object == old.source && old.scene_component.is_none() && old.emitter.is_none() {
        return appearance::reload_appearance(scene, entities, id);
    }
    // Parts that have been cut cannot be cut again from another shape, and only a whole structure is joined.
    let structure = sim.destruction.structure_of(id);
    if old.class.name != class.schema.name || !structure.is_empty() {
        let restarted = if structure.is_empty() { vec![id] } else { structure };
        restarted.iter().for_each(|id| take_out(scene, entities, sim, *id));
        return add(scene, entities, sim, &restarted);
    }
    change(scene, entities, sim, id, object, &class);
}

/// As if it had never been there: nothing fires, and what follows it stays.
fn take_out(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) {
    if entities.get(id).is_some() {
        spawning::discard(entities, sim, id);
        destruction::forget(scene, entities, sim, id);
        sim.effects.end(id);
        navigation::file_on_grid(entities, sim, id);
    }
}

fn add(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, ids: &[Id]) {
    for id in ids {
        spawning::set_entity(scene, entities, sim, *id, scene.baked.objects.get(id));
    }
    let [stored, _] = spawning::in_storage(scene, entities);
    for &id in ids {
        if stored.contains(&id) {
            spawning::store(entities, id);
        } else {
            spawning::create_bodies(scene, entities, &mut sim.physics, id);
            behaviour::begin(scene, entities, sim, id);
        }
    }
}

/// An entity's state, and its behaviour's.
struct States([SavedState; 2]);

impl States {
    fn of(entity: &EntityInstance, behaviour: Option<&dyn Behaviour>) -> Option<Self> {
        let of_behaviour = behaviour.map_or(Ok(SavedState::NONE), Behaviour::save);
        Some(Self([SavedState::of(&EntityState::of(entity)).ok()?, of_behaviour.ok()?]))
    }
}

/// Puts a newly made entity in the place of one.
fn remake(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    source: &Arc<SceneObject>,
    class: &Class,
) -> Option<States> {
    let entity = instance::instantiate(scene, entities, id, source, &class.schema)?;
    entities.remove(id);
    behaviour::add_entity(scene, entities, sim, id, entity, class);
    States::of(entities.get(id)?, sim.behaviours.get(id))
}

/// Merges three ways: the entity as the run has it, and as it is made before and after the edit.
fn change(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    object: &Arc<SceneObject>,
    class: &Class,
) -> Option<()> {
    let mut old = entities.remove(id)?;
    let (running, motion) = (States::of(&old, sim.behaviours.get(id)), Motion::of(&sim.physics, &old));
    let was_solid = old.bodies != [None; 2] || old.body_type == BodyType::None;
    sim.physics.remove_bodies(&mut old);
    let before = remake(scene, entities, sim, id, &old.source, class);
    let after = remake(scene, entities, sim, id, object, class);
    if let (Some(States([own, behaviour])), Some(States(before)), Some(States([after, after_behaviour]))) =
        (running, before, after)
    {
        own.edited(&before[0], after).read::<EntityState>().ok()?.apply(entities.get_mut(id)?);
        // If the merged state does not fit, the behaviour starts again.
        _ = sim.behaviours.load(id, &behaviour.edited(&before[1], after_behaviour));
    }
    let entity = entities.get_mut(id)?;
    let has_moved = entity.rest != old.rest;
    if has_moved {
        (entity.pose, entity.stored) = (entity.rest, false);
        entity.previous = entity.poses();
        sim.held.take_if(|held| held.id == id);
    }
    if let Some((emitter, before)) = entity.emitter.as_mut().zip(old.emitter) {
        emitter.continue_from(&before);
    }
    if has_moved && spawning::in_storage(scene, entities)[0].contains(&id) {
        spawning::store(entities, id);
    }
    let is_stored = entities.get(id)?.stored;
    if !is_stored && (was_solid || old.stored) {
        spawning::create_bodies(scene, entities, &mut sim.physics, id);
    }
    if let Some(motion) = motion.filter(|_| !has_moved) {
        motion.keep_speed(&mut sim.physics, entities.get(id)?);
    }
    if let Some(held) = sim.held.filter(|held| held.id == id) {
        carrying::hold(entities, sim, held);
    }
    entities.refresh(id);
    navigation::file_on_grid(entities, sim, id);
    behaviour::dispatch(scene, entities, sim, id, None, |behaviour, context| {
        if old.stored { behaviour.begin(context) } else { behaviour.reloaded(context) }
    });
    Some(())
}
