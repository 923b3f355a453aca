//! The player's portal gun. Its two portals are entities like any that a level holds.

use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::{Id, Transform};
use transom_geometry::Ray;
use transom_level::Entity;
use transom_scene::{SceneKind, SceneObject};

use super::fitting::{self, Fit};
use crate::entities::{Entities, PLAYER, instance};
use crate::scene::StaticScene;
use crate::sim::{Simulation, behaviour, cameras, voices};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gun {
    /// None, one or two.
    pub colours: u8,
    /// The last shot, if it failed: where, in which colour, and when.
    pub miss: Option<(Fit, usize, f64)>,
}

impl Gun {
    pub const PORTALS: [Id; 2] = [Id(u64::MAX - 1), Id(u64::MAX - 2)];
    /// In sRGB.
    pub const COLORS: [[f64; 3]; 2] = [[0.2, 0.6, 1.0], [1.0, 0.55, 0.12]];
    /// How long a failed shot shows, in seconds.
    pub const MISS_SECONDS: f64 = 1.2;
}

/// 1 or 2.
pub(crate) fn shoot(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, portal: u8) {
    let Some(camera) = (1..=sim.gun.colours).contains(&portal).then(|| cameras::eyes(scene, entities, sim)) else {
        return;
    };
    let (index, ray) = (usize::from(portal) - 1, Ray { origin: camera.position, direction: camera.forward() });
    let (id, fit) = (Gun::PORTALS[index], fitting::fit_portal(scene, entities, &ray, Some(Gun::PORTALS[index]), false));
    let fit = fit.filter(|fit| !sim.physics.meets_trunk(&ray, fit.position.distance(ray.origin)));
    sim.gun.miss = fit.filter(|fit| fit.error.is_some()).map(|fit| (fit, index, entities.clock.time()));
    let fit = fit.filter(|fit| fit.error.is_none());
    voices::play_setting_sound(scene, entities, sim, PLAYER, if fit.is_some() { "portal_sound" } else { "miss_sound" });
    let Some((fit, class)) = fit.zip(sim.registry.built_in("portal").cloned()) else { return };
    let entity = Entity::new(&class.schema.name, Transform::default()).with("color", Gun::COLORS[index].to_vec());
    let source = SceneObject::new(["First portal", "Second portal"][index], SceneKind::Entity(entity));
    let Some(mut instance) = instance::instantiate(scene, entities, id, &source.into(), &class.schema) else { return };
    let (pose, carrier) =
        (Pose::from_parts(fit.position, fit.orientation), fit.carrier.and_then(|id| entities.get(id)));
    instance.rest = carrier.map_or(pose, |carrier| carrier.rest * carrier.poses()[0].inverse() * pose);
    (instance.pose, instance.previous, instance.carrier, instance.touched_at) =
        (pose, [pose; 2], fit.carrier, entities.clock.time());
    entities.remove(id);
    behaviour::add_entity(scene, entities, sim, id, instance, &class);
}

pub(crate) fn close_gun_portals(entities: &mut Entities, sim: &mut Simulation) {
    for id in Gun::PORTALS {
        sim.behaviours.remove(id);
        entities.remove(id);
    }
}

pub(crate) fn last_miss(entities: &Entities, sim: &Simulation) -> Option<(Fit, usize, f32)> {
    let (fit, index, time) = sim.gun.miss?;
    let age = ((entities.clock.shown_time() - time) / Gun::MISS_SECONDS).max(0.0);
    (age < 1.0).then_some((fit, index, age as f32))
}
