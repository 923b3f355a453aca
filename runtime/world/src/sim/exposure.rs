//! Exposure that adapts to the light around the eye.

use glam::Vec3;

use super::{Simulation, cameras};
use crate::clock::TICK;
use crate::entities::Entities;
use crate::entities::lighting::LiveLighting;
use crate::scene::StaticScene;

/// The light at which it is 1: about that of a sunny day.
const NEUTRAL: f32 = 0.5;
const LIMITS: [f32; 2] = [0.25, 8.0];
/// In which it gets two thirds of the way.
const SECONDS: f32 = 0.7;

/// What would multiply the level's exposure after a long stay at a point.
pub(crate) fn wanted(scene: &StaticScene, entities: &Entities, eye: Vec3) -> f32 {
    if scene.settings.adaptation == 0.0 {
        return 1.0;
    }
    let Some([bounced, direct]) = LiveLighting::of(scene, entities).and_then(|live| live.at(entities, eye)) else {
        return 1.0;
    };
    // A quarter is the mean of the cosine over all directions.
    let light = (bounced + direct / 4.0).max_element().max(scene.settings.min_light);
    (NEUTRAL / light.max(1e-6)).clamp(LIMITS[0], LIMITS[1]).powf(scene.settings.adaptation)
}

pub(crate) fn adapt(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let is_adapting = sim.is_playing && scene.settings.adaptation > 0.0;
    let camera = is_adapting.then(|| cameras::player_camera(scene, entities, sim)).flatten();
    sim.adaptation = camera.map(|camera| {
        let wanted = wanted(scene, entities, camera.position);
        sim.adaptation.map_or(wanted, |now| now * (wanted / now).powf(TICK / SECONDS))
    });
}
