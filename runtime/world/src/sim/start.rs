//! From editing to Play.

use glam::Vec3;
use transom_core::component::CHECKPOINT;
use transom_core::{Component, Id, ProblemKind};
use transom_geometry::Camera;
use transom_level::replay::{Input, Replay};

use super::carrying::{self, Held};
use super::destruction::bodies;
use super::player::Start;
use super::spawning::EntitySnapshot;
use super::{Simulation, behaviour, crowding, life, moving, portals, spawning};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

/// Adds bodies and a player: with eyes at a camera if one is given, else at the player start.
pub(crate) fn start_play(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, from: Option<&Camera>) {
    (sim.is_playing, sim.pending, sim.recording) = (true, Input::default(), Ok(Replay::default()));
    crowding::leave_out_coincident_props(entities);
    sim.physics.follow_level(scene);
    let present: Vec<Id> = entities.active().map(|(id, _)| id).collect();
    for id in &present {
        spawning::create_bodies(scene, entities, &mut sim.physics, *id);
    }
    sim.physics.catch_up();
    choose_start(scene, entities, sim, from);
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

/// Under a camera, at the player start that a trigger has asked for, or at the level's first.
fn choose_start(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, from: Option<&Camera>) {
    let name = std::mem::take(&mut sim.entrance);
    let candidates = if name.is_empty() { Vec::new() } else { entities.names.matching(&name) };
    let named =
        candidates.into_iter().filter_map(|id| entities.get(id)).find(|entity| entity.has(Component::PlayerStart));
    let named = named.map(|entity| Start::at(&entity.pose));
    if named.is_none() && !name.is_empty() {
        let message = format!("The level \"{}\" has no player start named \"{name}\"", sim.level);
        entities.faults.add(ProblemKind::NoPlayerStart, None, message);
    }
    let on_top = || {
        let feet = scene.bounds().map_or(Vec3::ZERO, |bounds| bounds.center().with_y(bounds.max.y));
        Start { feet, ..Start::default() }
    };
    let start = from
        .map(|camera| Start::under(camera, &scene.settings))
        .or(named)
        .or_else(|| player_start(entities))
        .unwrap_or_else(on_top);
    sim.start = Start { feet: scene.unburied(start.feet), ..start };
}

/// In a level that is entered again.
pub(crate) fn place_player(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    choose_start(scene, entities, sim, None);
    sim.cutscene = None;
    life::respawn(scene, entities, sim);
}

pub(super) fn player_start(entities: &Entities) -> Option<Start> {
    let mut starts = entities.player_starts.iter().filter_map(|id| entities.get(*id));
    starts.find(|start| !start.stored && !start.get(CHECKPOINT)).map(|start| Start::at(&start.pose))
}

/// Takes the player of another world, as when a level has been loaded anew.
pub(crate) fn keep_player_of(entities: &mut Entities, sim: &mut Simulation, other: &Simulation) {
    sim.player = other.player.clone();
    sim.player.ground = None;
    sim.gun.colours = sim.gun.colours.max(other.gun.colours);
    life::follow_player(entities, sim);
    moving::settle(entities, &mut sim.physics, PLAYER);
}

/// A prop on its way to another level, with all that follows it.
pub(crate) struct Carried(Held, Vec<EntitySnapshot>);

/// Takes it out of the level that is being left.
pub(crate) fn take_held(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) -> Option<Carried> {
    let held = sim.held?;
    let carried = Carried(held, spawning::pack_up(scene, entities, held.id));
    spawning::remove(scene, entities, sim, held.id);
    Some(carried)
}

/// After a change of level: what the player has, and what has been recorded of the run.
pub(crate) fn carry_over(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    carried: Option<Carried>,
    old_entities: Entities,
    old: Simulation,
) {
    if let Some(Carried(held, family)) = carried
        && let Some(id) = spawning::unpack(scene, entities, sim, family, false)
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
    entities.signals.events = old_entities.signals.events;
    let own_faults = std::mem::replace(&mut entities.faults, old_entities.faults);
    own_faults.all().iter().for_each(|fault| entities.faults.add_problem(fault.clone()));
    sim.voices.played += old.voices.played;
    // Their ids are those of the level that was left.
    for event in &mut entities.signals.events {
        (event.from.object, event.to.object, event.from.entity, event.to.entity) = (None, None, None, None);
    }
}
