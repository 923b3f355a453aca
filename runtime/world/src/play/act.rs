//! What a behaviour is handed to act on the world.

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{Bounds, Id};

use crate::World;
use crate::actors::{Actor, Looks, PLAYER, affine};
use crate::class::Behaviour;

pub(crate) struct Act<'a> {
    pub world: &'a mut World,
    pub id: Id,
    /// Who set off the chain of events. Outputs pass it on.
    pub activator: Option<Id>,
}

impl World {
    /// Nothing happens for one that is stored, gone, or acting already.
    pub(crate) fn act(&mut self, id: Id, activator: Option<Id>, act: impl FnOnce(&mut dyn Behaviour, &mut Act)) {
        let Some(mut behaviour) = self.actors.get_mut(id).filter(|it| !it.stored).and_then(|it| it.behaviour.take())
        else {
            return;
        };
        act(behaviour.as_mut(), &mut Act { world: self, id, activator });
        if let Some(actor) = self.actors.get_mut(id) {
            actor.behaviour = Some(behaviour);
        }
    }
}

impl Act<'_> {
    /// None once it has removed itself.
    pub fn actor(&self) -> Option<&Actor> {
        self.world.actors.get(self.id)
    }

    pub fn pose(&self) -> Pose {
        self.actor().map_or(Pose::IDENTITY, |actor| actor.pose)
    }

    pub fn number(&self, property: &str) -> f32 {
        self.actor().map_or(0.0, |actor| actor.number(property))
    }

    pub fn flag(&self, property: &str) -> bool {
        self.actor().is_some_and(|actor| actor.flag(property))
    }

    pub fn text(&self, property: &str) -> String {
        self.actor().map(|actor| actor.text(property).to_owned()).unwrap_or_default()
    }

    pub fn link(&self, property: &str) -> Option<Id> {
        self.actor()?.entity().link(property)
    }

    pub fn now(&self) -> f64 {
        self.world.time()
    }

    pub fn is_enabled(&self) -> bool {
        self.actor().is_some_and(|actor| actor.enabled)
    }

    pub fn set_enabled(&mut self, enabled: bool) {
        self.world.set_enabled(self.id, enabled);
    }

    pub fn change_looks(&mut self, change: impl FnOnce(&mut Looks)) {
        self.world.actors.get_mut(self.id).map(|actor| &mut actor.looks).into_iter().next().map(change);
    }

    /// The kit's models glow in their second skin.
    pub fn light_up(&mut self, on: bool) {
        self.change_looks(|looks| looks.skin = on.into());
    }

    pub fn fire(&mut self, output: &str) {
        self.fire_with(output, "");
    }

    pub fn fire_with(&mut self, output: &str, value: &str) {
        self.world.fire(self.id, output, value, self.activator);
    }

    /// With another for the activator.
    pub fn fire_for(&mut self, activator: Id, output: &str) {
        self.world.fire(self.id, output, "", Some(activator));
    }

    /// Plays the sound that a property names, once, where the entity is.
    pub fn sound(&mut self, property: &str) {
        let path = self.text(property);
        self.world.play_effect(self.id, &path);
    }

    /// What it senses, in id order.
    pub fn visitors(&self) -> Vec<Id> {
        self.world.sensing.inside(self.id).collect()
    }

    /// Whether the player is within some distance, along each axis, of where its moving part stands at `offset`.
    pub fn has_player_within(&self, offset: &Pose, reach: Vec3) -> bool {
        let (pose, hull) = self.world.play.player.hull(&self.world.settings);
        let player = Bounds {
            min: pose.translation - hull.half_extents - reach,
            max: pose.translation + hull.half_extents + reach,
        };
        self.world.is_player_about()
            && self.actor().is_some_and(|it| it.bounds.transformed(&affine(&(it.pose * *offset))).touches(player))
    }

    pub fn is_ridden(&self) -> bool {
        let Some(ground) = self.world.play.player.ground else { return false };
        ground.id == self.id
            || self.world.actors.loose.contains(&ground.id) && self.world.load_on([self.id]).contains(&PLAYER)
    }

    /// Hurts the player, and dissolves anything else.
    pub fn crush(&mut self, victim: Id, damage: f32) {
        if victim == PLAYER { self.world.hurt(damage) } else { self.world.dissolve(victim) }
    }

    /// Notes something that the designer should know, after the entity's name.
    pub fn fault(&mut self, kind: &'static str, message: &str) {
        if let Some((original, message)) = self.actor().map(|it| (it.original, format!("{} {message}", it.label()))) {
            self.world.play.fault(kind, Some(original), message);
        }
    }
}
