//! From editing to Play.

use glam::Vec3;
use transom_core::component::CHECKPOINT;
use transom_core::{Component, Id};
use transom_geometry::Camera;
use transom_level::replay::{Input, Replay};

use super::carrying::{self, Held};
use super::destruction::bodies;
use super::player::Start;
use super::{Simulation, behaviour, crowding, life, moving, portals, spawning};
use crate::entities::instance::EntityInstance;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

/// Adds bodies and a player: with eyes at a camera if one is given, else at the player start.
pub(crate) fn start_play(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, from: Option<&Camera>) {
    (sim.is_playing, sim.pending, sim.recording) = (true, Input::default(), Ok(Replay::default()));
    crowding::leave_out_coincident_props(entities);
    scene.baked.objects.keys().for_each(|id| sim.physics.sync(*id, &scene.objects, &scene.assets));
    let present: Vec<Id> = entities.active().map(|(id, _)| id).collect();
    for id in &present {
        spawning::create_bodies(scene, entities, &mut sim.physics, *id);
    }
    sim.physics.catch_up();
    let on_top = || {
        let feet = scene.bounds().map_or(Vec3::ZERO, |bounds| bounds.center().with_y(bounds.max.y));
        Start { feet, ..Start::default() }
    };
    let start = from
        .map(|camera| Start::under(camera, &scene.settings))
        .or_else(|| player_start(entities))
        .unwrap_or_else(on_top);
    sim.start = Start { feet: scene.unburied(start.feet), ..start };
    life::add_player(scene, entities, sim);
    sim.gun.colours = scene.settings.portal_gun;
    sim.cutter.grant(scene.settings.cutting.has_cutter);
    if from.is_some() {
        sim.spoil_recording("it did not begin at the player start");
    }
    for id in present {
        behaviour::begin(scene, entities, sim, id);
    }
    if !sim.destruction.waiting.is_empty() {
        bodies::assemble_waiting(scene, entities, sim);
        sim.physics.catch_up();
    }
    portals::refresh_portals(scene, entities, sim);
}

pub(super) fn player_start(entities: &Entities) -> Option<Start> {
    let is_start = |entity: &EntityInstance| entity.has(Component::PlayerStart) && !entity.get(CHECKPOINT);
    entities.active().find(|(_, entity)| is_start(entity)).map(|(_, entity)| Start::at(&entity.pose))
}

/// Takes the player of another world, as when a level has been loaded anew.
pub(crate) fn keep_player_of(entities: &mut Entities, sim: &mut Simulation, other: &Simulation) {
    sim.player = other.player.clone();
    sim.player.ground = None;
    sim.gun.colours = sim.gun.colours.max(other.gun.colours);
    life::follow_player(entities, sim);
    moving::settle(entities, &mut sim.physics, PLAYER);
}

/// After a change of level: what the player has, and what has been recorded of the run.
pub(crate) fn carry_over(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    old_scene: &StaticScene,
    old_entities: Entities,
    old: Simulation,
) {
    if let Some(held) = old.held
        && let Some(id) =
            spawning::unpack(scene, entities, sim, spawning::pack_up(old_scene, &old_entities, held.id), false)
    {
        let held = Held { id, through: None, ..held };
        sim.held = Some(held);
        carrying::bring_held(scene, entities, sim);
        carrying::hold(entities, sim, held);
    }
    sim.gun.colours = sim.gun.colours.max(old.gun.colours);
    if old.cutter.is_owned {
        sim.cutter = old.cutter;
    }
    if old.died_at.is_none() {
        sim.player.health = old.player.health.min(scene.settings.player_health);
    }
    (sim.recording, sim.third_person, sim.finished) = (old.recording, old.third_person, old.finished);
    (entities.signals.events, entities.faults) = (old_entities.signals.events, old_entities.faults);
    sim.player_state = old.player_state;
    sim.voices.played += old.voices.played;
    sim.has_changed_level = true;
    // Their ids are those of the level that was left.
    for event in &mut entities.signals.events {
        (event.from.object, event.to.object, event.from.entity, event.to.entity) = (None, None, None, None);
    }
}
