//! The player's health, death and body.

use glam::Quat;
use rapier3d::prelude::Pose;
use transom_core::{Component, Transform};
use transom_level::Entity;
use transom_scene::{SceneKind, SceneObject};

use super::destruction::elements::{self, Thing};
use super::player::Player;
use super::{Simulation, behaviour, carrying, moving};
use crate::entities::{Entities, PLAYER, instance};
use crate::scene::StaticScene;

pub(super) const DEATH_SECONDS: f64 = 1.5;

pub(super) fn add_player(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let model = scene.setting_values.text("player_model").to_owned();
    let height = Some(&model)
        .filter(|path| !path.is_empty())
        .map_or(0.0, |path| scene.assets.model(&path.as_str().into()).bounds(None).size().y);
    let scale = glam::DVec3::splat((scene.settings.player_height / height.max(0.01)).into());
    let entity = Entity::new("player", Transform { scale, ..Transform::default() }).with("model", model);
    let source = SceneObject::new("", SceneKind::Entity(entity)).into();
    let class = sim.registry.player.clone();
    if let Some(instance) = instance::instantiate(scene, entities, PLAYER, &source, &class.schema) {
        behaviour::add_entity(scene, entities, sim, PLAYER, instance, &class);
    }
    respawn(scene, entities, sim);
}

pub(super) fn respawn(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    carrying::drop_held(entities, sim);
    sim.player = Player::new(sim.start, sim.physics.for_player(), &scene.settings);
    sim.died_at = None;
    elements::end_states(entities, &mut sim.destruction, Thing::Entity(PLAYER));
    follow_player(entities, sim);
    moving::settle(entities, &mut sim.physics, PLAYER);
}

/// A negative amount heals.
pub(super) fn hurt(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, amount: f32) {
    if !sim.is_player_about() || amount.is_nan() {
        return;
    }
    let health = &mut sim.player.health;
    *health = (*health - amount).clamp(0.0, scene.settings.player_health);
    if *health == 0.0 {
        sim.died_at = Some(entities.clock.time());
        carrying::drop_held(entities, sim);
        let starts = entities.active().filter(|(_, entity)| entity.has(Component::PlayerStart));
        for id in starts.map(|(id, ..)| id).collect::<Vec<_>>() {
            entities.fire(id, "player_died", "", Some(PLAYER));
        }
    }
}

pub(super) fn follow_player(entities: &mut Entities, sim: &Simulation) {
    let (player, now) = (&sim.player, entities.clock.time());
    let Some(entity) = entities.get_mut(PLAYER) else { return };
    entity.pose = Pose::from_parts(player.feet, Quat::from_rotation_y(player.yaw));
    let clip = match () {
        _ if !player.grounded && !player.climbing && !player.swimming => "jump",
        _ if player.velocity.length() > 0.5 => "walk",
        _ => "idle",
    };
    if let Some((animator, model)) = entity.appearance.animated_mut() {
        animator.play(model, clip, now);
    }
}
