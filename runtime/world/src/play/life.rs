//! The player's health, death and body.

use glam::Quat;
use rapier3d::prelude::Pose;
use transom_formats::level::Entity;
use transom_formats::{SceneKind, SceneObject, Transform};

use crate::actors::PLAYER;
use crate::{Player, World};

pub(super) const DEATH_SECONDS: f64 = 1.5;

impl World {
    pub(super) fn add_player(&mut self) {
        let model = self.registry.schemas().settings.resolve(&self.scene.settings).text("player_model").to_owned();
        let height = Some(&model)
            .filter(|it| !it.is_empty())
            .map_or(0.0, |it| self.assets.model(&it.as_str().into()).bounds(None).size().y);
        let scale = glam::DVec3::splat((self.settings.player_height / height.max(0.01)).into());
        let entity = Entity::new("player", Transform { scale, ..Transform::default() }).with("model", model);
        let source = SceneObject::new("", SceneKind::Entity(entity)).into();
        if let Some(actor) = self.make_actor(PLAYER, &source, &self.registry.player.clone(), None) {
            self.actors.insert(PLAYER, actor);
        }
        self.respawn();
    }

    pub(crate) fn respawn(&mut self) {
        self.drop_held();
        self.play.player = Player::new(self.play.start, self.play.physics.for_player(), &self.settings);
        self.play.died_at = None;
        self.end_states(crate::matter::Thing::Actor(PLAYER));
        self.follow_player();
        self.settle(PLAYER);
    }

    /// A negative amount heals.
    pub(crate) fn hurt(&mut self, amount: f32) {
        if !self.is_player_about() || amount.is_nan() {
            return;
        }
        let health = &mut self.play.player.health;
        *health = (*health - amount).clamp(0.0, self.settings.player_health);
        if *health == 0.0 {
            self.play.died_at = Some(self.time());
            self.drop_held();
            let starts = self.actors.behaviours().filter(|(_, it, _)| it.class.schema.output("player_died").is_some());
            for id in starts.map(|(id, ..)| id).collect::<Vec<_>>() {
                self.fire(id, "player_died", "", Some(PLAYER));
            }
        }
    }

    pub(super) fn follow_player(&mut self) {
        let (player, now) = (&self.play.player, self.time());
        let Some(actor) = self.actors.get_mut(PLAYER) else { return };
        actor.pose = Pose::from_parts(player.feet, Quat::from_rotation_y(player.yaw));
        let clip = match () {
            _ if !player.grounded && !player.climbing && !player.swimming => "jump",
            _ if player.velocity.length() > 0.5 => "walk",
            _ => "idle",
        };
        if let Some((animator, model)) = actor.looks.animated_mut() {
            animator.play(model, clip, now);
        }
    }

    /// What a game should say at the foot of the picture: captions, and how the player is doing.
    pub fn messages(&self) -> Vec<String> {
        let mut lines = self.captions();
        let health = self.play.player.health;
        lines.extend(self.last_miss().and_then(|(fit, ..)| Some(fit.misfit?.to_string())));
        let tellers = self.actors.behaviours().filter(|(_, actor, _)| self.play.is_on && actor.enabled);
        lines.extend(tellers.filter_map(|(.., it)| it.message()));
        lines.extend(self.elements_of(PLAYER).into_iter().map(|element| element.rule().word.into()));
        if self.play.died_at.is_some() {
            lines.push("You died".into());
        } else if self.play.is_on && health < self.settings.player_health {
            lines.push(format!("Health {}", health.ceil()));
        }
        lines.extend(self.play.finished.then(|| "Level finished".into()));
        lines
    }
}
