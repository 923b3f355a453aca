//! What the program around a world may ask of it, and do to it.

use std::borrow::Cow;

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::level::{Entity, Kind};
use transom_formats::{Id, SceneKind, SceneObject, Value};

use super::copies::MAX_COPIES;
use crate::actors::Actor;
use crate::{PLAYER, World};

/// An entity as it is now.
pub struct Described<'a> {
    pub name: &'a str,
    pub class: &'a str,
    pub position: Vec3,
    pub is_enabled: bool,
    pub is_stored: bool,
    actor: &'a Actor,
}

impl<'a> Described<'a> {
    pub fn property(&self, name: &str) -> Option<Cow<'a, Value>> {
        let stored = &self.actor.entity().properties;
        self.actor.class.schema.property(name).map(|it| it.value(stored)).or(stored.get(name).map(Cow::Borrowed))
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        let stored = &self.actor.entity().properties;
        self.actor
            .class
            .schema
            .property(name)
            .map_or_else(|| stored.get(name)?.as_str(), |property| property.as_text(stored))
    }

    pub fn takes(&self, input: &str) -> bool {
        self.actor.class.schema.input(input).is_some()
    }
}

impl World {
    /// Stored ones too, in id order.
    pub fn entities(&self) -> impl Iterator<Item = Id> {
        self.actors.iter().map(|(id, _)| id).filter(|id| *id != PLAYER)
    }

    /// A `*` stands for any text.
    pub fn named(&self, pattern: &str) -> Vec<Id> {
        self.actors.names.matching(pattern)
    }

    pub fn describe(&self, id: Id) -> Option<Described<'_>> {
        let actor = self.actors.get(id)?;
        let (name, class, position) = (&actor.source.name, &actor.class.schema.name, actor.poses()[0].translation);
        Some(Described { name, class, position, is_enabled: actor.enabled, is_stored: actor.stored, actor })
    }

    pub fn spawn(&mut self, entity: Entity) -> Result<Id, String> {
        let class = self
            .registry
            .class(&entity.class)
            .cloned()
            .ok_or_else(|| format!("there is no class \"{}\"", entity.class))?;
        for (name, value) in &entity.properties {
            let property =
                class.schema.property(name).ok_or_else(|| format!("{} has no property \"{name}\"", entity.class))?;
            property
                .accepts(value)
                .then_some(())
                .ok_or_else(|| format!("\"{name}\" must be {}", property.expectation()))?;
        }
        transom_formats::level::Object::new("", Kind::Entity(entity.clone())).check()?;
        let entity = Entity { properties: class.schema.resolve(&entity.properties).0, ..entity };
        let (id, source) = (self.fresh_id(), SceneObject::new("", SceneKind::Entity(entity)).into());
        let actor = self.make_actor(id, &source, &class, None).filter(|_| self.play.copies.1 < MAX_COPIES);
        let mut actor = actor.ok_or_else(|| format!("{MAX_COPIES} entities have been spawned and are still there"))?;
        let pose = actor.pose;
        actor.stored = true;
        self.add_copy(id, actor);
        self.teleport(id, pose);
        Ok(id)
    }

    /// With all that follows it. None if it is gone, or there are too many.
    pub fn spawn_copy(&mut self, template: Id, position: Vec3) -> Option<Id> {
        let rotation = self.actors.get(template).filter(|_| template != PLAYER)?.pose.rotation;
        self.copy(template, Pose::from_parts(position, rotation))
    }

    /// What stands on a solid one is carried along.
    pub fn place(&mut self, id: Id, position: Vec3, rotation: Option<Quat>) {
        let Some(actor) = self.actors.get(id) else { return };
        let pose = Pose::from_parts(position, rotation.unwrap_or(actor.pose.rotation));
        if id == PLAYER || actor.stored || actor.loose().is_some() {
            self.teleport(id, pose)
        } else {
            self.put(id, pose, actor.offset)
        }
    }

    /// The first thing that would stop the player: its entity if it has one, and how far it is.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(Option<Id>, f32)> {
        let (id, distance) = self.play.physics.cast(origin, direction, reach)?;
        Some((self.actors.get(id).map(|_| id), distance))
    }

    /// Takes the player of another world, as when a level has been loaded anew.
    pub fn keep_player_of(&mut self, other: &Self) {
        self.play.player = other.play.player.clone();
        self.play.player.ground = None;
        self.play.gun.colours = self.play.gun.colours.max(other.play.gun.colours);
        self.follow_player();
        self.settle(PLAYER);
    }
}
