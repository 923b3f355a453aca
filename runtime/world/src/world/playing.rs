//! Starting Play, and letting time pass.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};
use transom_assets::Assets;
use transom_core::{Id, ProblemKind};
use transom_geometry::Camera;
use transom_level::replay::Input;
use transom_scene::Scene;

use super::{World, levels, saving};
use crate::clock::TICK;
use crate::entities::PLAYER;
use crate::entities::signals::Event;
use crate::sim::context::Context;
use crate::sim::destruction::cutting;
use crate::sim::{delivery, exposure, scripts, spawning, start, tick};

/// After stepping this many, particles sit out the other ticks of a frame: catching up would only cause the next stall.
const MAX_PARTICLE_STEPS_A_FRAME: usize = 250_000;

impl World {
    /// Adds physics and a player: with eyes at a camera if one is given, else at the player start.
    pub fn into_play(mut self, from: Option<&Camera>) -> Self {
        saving::prepare(&mut self);
        start::start_play(&self.scene, &mut self.entities, &mut self.sim, from);
        self
    }

    /// Takes what lies in storage boxes out of the picture, as Play does.
    pub fn hide_stored(&mut self) {
        let [stored, models] = spawning::in_storage(&self.scene, &self.entities);
        models.into_iter().for_each(|id| store_model(self, id));
        stored.into_iter().for_each(|id| spawning::store(&mut self.entities, id));
    }

    /// Goes on to the level that a trigger has asked for. Time stands still until this is called. False if it has stayed.
    pub fn change_level(&mut self, find: impl FnOnce(&str) -> Result<(Scene, Assets), String>) -> bool {
        let Some(name) = self.sim.next_level.take() else { return false };
        match find(&name) {
            Ok((baked, assets)) => levels::enter(self, name, &baked, &assets),
            Err(cause) => {
                let message = format!("Cannot go on to the level \"{name}\": {cause}");
                self.entities.faults.add(ProblemKind::MissingLevel, None, message);
                return false;
            }
        }
        true
    }

    /// Goes on with the classes in Luau as these assets now have them.
    pub fn reload_scripts(&mut self, assets: &Assets) {
        scripts::reload(&mut self.scene, &mut self.entities, &mut self.sim, assets);
    }

    /// Takes the player of another world, as when a level has been loaded anew.
    pub fn keep_player_of(&mut self, other: &Self) {
        start::keep_player_of(&mut self.entities, &mut self.sim, &other.sim);
    }

    /// Lets real time pass, in as many ticks as fit. The input's turn is the whole for these seconds.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        run_ticks(self, seconds, input, Self::step);
    }

    /// Steps for this long with no input.
    pub fn run_for(&mut self, seconds: f32) {
        (0..(seconds / TICK).round() as u64).for_each(|_| self.step(&Input::default()));
    }

    /// Stops a figure at a time within its clip, or with None lets it go on.
    pub fn hold_pose(&mut self, id: Id, time: Option<f32>) {
        if let Some(animator) = self.scene.objects.animator_mut(id) {
            animator.hold(time);
        }
    }

    pub fn step(&mut self, input: &Input) {
        self.entities.clock.ticks += 1;
        self.scene.objects.step(self.entities.clock.time());
        tick::tick(&self.scene, &mut self.entities, &mut self.sim, &sanitized(input));
        exposure::adapt(&self.scene, &self.entities, &mut self.sim);
    }

    /// Acts on the level from outside it, as the player.
    pub fn context(&mut self) -> Context<'_> {
        Context {
            scene: &self.scene,
            entities: &mut self.entities,
            sim: &mut self.sim,
            id: PLAYER,
            activator: Some(PLAYER),
        }
    }

    pub fn set_noclip(&mut self, on: bool) {
        self.sim.player.noclip = on;
        self.sim.spoil_recording("noclip was used");
    }

    pub fn take_events(&mut self) -> VecDeque<Event> {
        self.entities.signals.take_events()
    }

    /// Sends an input from outside the level, with the player for the activator. It arrives at once.
    pub fn send(&mut self, to: Id, input: &str, value: &str) {
        delivery::send(&self.scene, &mut self.entities, &mut self.sim, to, input, value)
    }

    /// Cuts every part of a module that a plane of the world goes through. False if there is none.
    pub fn slice(&mut self, module: Id, point: Vec3, normal: Vec3) -> bool {
        cutting::slice(&self.scene, &mut self.entities, &mut self.sim, module, point, normal)
    }

    /// With all that follows it.
    pub fn remove(&mut self, id: Id) {
        spawning::remove(&self.scene, &mut self.entities, &mut self.sim, id)
    }
}

pub(super) fn store_model(World { scene, entities, sim, .. }: &mut World, id: Id) {
    spawning::add_entity_for_model(scene, entities, sim, id);
    scene.objects.set(id, None, &scene.baked, &scene.assets, 0.0);
    spawning::store(entities, id);
}

/// Calls `step` for each tick that fits, with its share of the input.
pub(super) fn run_ticks(world: &mut World, seconds: f32, input: &Input, mut step: impl FnMut(&mut World, &Input)) {
    let (held, pending) = (sanitized(input), world.sim.pending);
    let mut next = Input {
        turn: held.turn + pending.turn,
        jump: held.jump || pending.jump,
        interact: held.interact || pending.interact,
        shoot: held.shoot.max(pending.shoot),
        swap: held.swap || pending.swap,
        ..held
    };
    world.sim.pending = next;
    world.entities.clock.accumulate(seconds);
    let mut particle_steps = 0;
    while world.entities.clock.owed >= TICK && world.sim.next_level.is_none() {
        world.entities.clock.owed -= TICK;
        step(world, &next);
        (next, world.sim.pending) =
            (Input { turn: Vec2::ZERO, interact: false, shoot: 0, swap: false, ..held }, Input::default());
        particle_steps += world.sim.effects.count();
        world.sim.effects.is_held = particle_steps > MAX_PARTICLE_STEPS_A_FRAME;
    }
    world.sim.effects.is_held = false;
}

fn sanitized(input: &Input) -> Input {
    let usable = |value: Vec2| if value.abs().cmplt(Vec2::splat(1e6)).all() { value } else { Vec2::ZERO };
    Input { walk: usable(input.walk), turn: usable(input.turn), ..*input }
}
