//! What the built-in classes need of systems whose interface is not promised to games: voices, emitters, the player's
//! tools, destruction and the AI grid.

use glam::Vec3;
use transom_core::{Id, ProblemKind};

use super::Context;
use crate::entities::components::Emitter;
use crate::entities::handle::{Entity, Pose};
use crate::sim::destruction::cutter::Cutter;
use crate::sim::destruction::cutting::{self, Loosening};
use crate::sim::destruction::elements::{self, Element};
use crate::sim::destruction::{air, blasts};
use crate::sim::navigation::paths::{self, Doors, Waypoint};
use crate::sim::portals::gun::{self, Gun};
use crate::sim::voices::{self, Cue, Voices};
use crate::sim::{behaviour, carrying, effects, spawning};

impl Context<'_> {
    /// Of its frame.
    pub(crate) fn rigid_pose(&self) -> rapier3d::prelude::Pose {
        self.own().map_or(Pose::IDENTITY, |own| own.pose()).rigid()
    }

    /// Notes something that the designer should know, after the entity's name.
    pub(crate) fn fault(&mut self, kind: ProblemKind, message: &str) {
        if let Some((original, message)) =
            self.entities.get(self.id).map(|own| (own.original, format!("{} {message}", own.label())))
        {
            self.entities.faults.add(kind, Some(original), message);
        }
    }

    /// Acts as another entity, unless that is stored.
    pub(crate) fn as_entity(&mut self, entity: Entity, act: impl FnOnce(&mut Context)) {
        if self.get(entity).is_some_and(|other| !other.instance.stored) {
            act(&mut Context {
                scene: self.scene,
                entities: self.entities,
                sim: self.sim,
                id: entity.id,
                activator: self.activator,
            });
        }
    }

    /// Fires an output of another entity, with its own for the activator.
    pub(crate) fn fire_from(&mut self, sender: Entity, output: &str) {
        self.entities.fire(sender.id, output, "", Some(self.id));
    }

    /// As [`Self::send`], but the input is not logged and need not be in the class.
    pub(crate) fn notify(&mut self, to: Entity, input: &str) {
        behaviour::dispatch(self.scene, self.entities, self.sim, to.id, Some(self.id), |behaviour, context| {
            behaviour.receive(context, input, "")
        });
    }

    pub(crate) fn set_solid(&mut self, solid: bool) {
        if solid {
            spawning::create_bodies(self.scene, self.entities, &mut self.sim.physics, self.id);
        } else if let Some(own) = self.entities.get_mut(self.id) {
            self.sim.physics.remove_bodies(own);
        }
    }

    /// Whether its clip is over or has just come round, and whether that loops.
    pub(crate) fn clip_ending(&self) -> (bool, bool) {
        let animated = self.entities.get(self.id).and_then(|own| own.appearance.animated());
        animated.map_or((true, false), |(animator, model)| animator.ending(model, self.time()))
    }

    pub(crate) fn voices(&mut self) -> &mut Voices {
        &mut self.sim.voices
    }

    pub(crate) fn start_voice(&mut self, cue: Cue) {
        voices::start_voice(self.scene, self.entities, self.sim, self.id, cue);
    }

    pub(crate) fn emitter(&mut self) -> Option<&mut Emitter> {
        self.entities.get_mut(self.id)?.emitter.as_deref_mut()
    }

    pub(crate) fn is_emitter_spent(&self) -> bool {
        self.sim.effects.is_spent(self.id)
    }

    pub(crate) fn fire_setting_effect(&mut self, setting: &str, position: Vec3, direction: Vec3, seconds: f32) {
        effects::fire_setting_effect(self.scene, self.entities, self.sim, setting, position, direction, seconds);
    }

    /// Shows the game from its camera, or stops doing so. False if it was not being shown.
    pub(crate) fn show_cutscene(&mut self, shown: bool) -> bool {
        let was_shown = self.sim.cutscene.take_if(|camera| *camera == self.id).is_some();
        if shown {
            self.sim.cutscene = Some(self.id);
        }
        was_shown
    }

    pub(crate) fn change_level(&mut self, name: String, start: String) {
        (self.sim.next_level, self.sim.entrance) = (Some(name), start);
    }

    pub(crate) fn drop_held(&mut self) {
        carrying::drop_held(self.entities, self.sim);
    }

    pub(crate) fn gun(&mut self) -> &mut Gun {
        &mut self.sim.gun
    }

    pub(crate) fn cutter(&mut self) -> &mut Cutter {
        &mut self.sim.cutter
    }

    pub(crate) fn close_gun_portals(&mut self) {
        gun::close_gun_portals(self.entities, self.sim);
    }

    /// Its portal swirls open from now.
    pub(crate) fn reopen_portal(&mut self) {
        let now = self.time();
        if let Some(own) = self.entities.get_mut(self.id) {
            own.touched_at = now;
        }
    }

    pub(crate) fn find_path(&self, from: Vec3, to: Vec3, doors: Doors) -> Option<Vec<Waypoint>> {
        paths::find_path(self.scene, self.entities, self.sim, from, to, doors)
    }

    /// Whether a prop lies where a walker would stand at any of some points.
    pub(crate) fn is_obstructed(&self, points: &[Vec3]) -> bool {
        let mut obstacles = paths::obstacles(self.scene, self.entities, self.sim);
        obstacles.any(|room| points.iter().any(|point| room.distance_to(*point) == 0.0))
    }

    pub(crate) fn handle(&self, id: Id) -> Entity {
        self.entities.handle(id)
    }

    /// Replaces its entity by debris, each piece with the velocity and then the spin that `jolt` gives.
    pub(crate) fn shatter(&mut self, mut jolt: impl FnMut() -> [Vec3; 2]) {
        for piece in spawning::shatter(self.scene, self.entities, self.sim, self.id) {
            if let Some(body) = self.entities.get(piece).and_then(|piece| self.sim.physics.body_mut(piece)) {
                let [velocity, spin] = jolt();
                body.set_linvel(velocity, true);
                body.set_angvel(spin, true);
            }
        }
    }

    pub(crate) fn loosen(&mut self, manner: Loosening) {
        cutting::loosen(self.scene, self.entities, self.sim, self.id, manner);
    }

    pub(crate) fn explode(&mut self) {
        blasts::explode(self.entities, &mut self.sim.destruction, self.id, 0.0);
    }

    pub(crate) fn add_salvage(&mut self, kilograms: f32) {
        self.sim.destruction.salvaged += f64::from(kilograms);
    }

    pub(crate) fn set_pressure(&mut self, kilopascals: f32) {
        self.sim.destruction.set_pressure(self.id, kilopascals);
    }

    /// For one tick, between the air at two points. False if the two are level.
    pub(crate) fn vent(&mut self, ends: [Vec3; 2]) -> bool {
        air::vent(self.scene, self.entities, &mut self.sim.destruction, ends)
    }

    /// Its own entity.
    pub(crate) fn expose(&mut self, element: Element) {
        elements::expose_entity(self.scene, self.entities, self.sim, self.id, element);
    }

    /// To what touches its volume.
    pub(crate) fn spread(&mut self, element: Element) {
        let (volume, now) =
            (self.entities.get(self.id).and_then(|own| Some((own.pose, own.volume()?.clone()))), self.ticks());
        if let Some(volume) = volume {
            elements::spread(self.scene, self.entities, self.sim, &[volume], element, now);
        }
    }
}
