//! The portal gun or the cutter, as the player sees it in the hand.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{Affine3A, Quat, Vec3};
use transom_geometry::Camera;

use super::entities::DrawnPart;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::portals::gun::Gun;
use crate::sim::{Simulation, cameras};

/// Where the middle of the tool seems to be from the eyes, in metres.
const PLACE: Vec3 = Vec3::new(0.36, -0.34, -0.74);
/// That of the view for which the place is chosen, in degrees.
const FIELD_OF_VIEW: f32 = 70.0;
const KICK_SECONDS: f64 = 0.25;

/// None unless the picture is taken from the player's eyes.
///
/// The tool is shrunk toward the eyes until it lies within the player's own radius. It looks the same from there, and
/// no wall can come that near.
pub(super) fn tool_in_hand(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    camera: &Camera,
) -> Option<DrawnPart> {
    let has_tool = sim.holds_cutter() || sim.gun.colours > 0;
    let is_first_person = sim.is_playing && !sim.third_person && sim.cutscene.is_none() && sim.died_at.is_none();
    if !has_tool || !is_first_person || cameras::player_camera(scene, entities, sim)?.position != camera.position {
        return None;
    }
    let setting = if sim.holds_cutter() { "cutter_model" } else { "gun_model" };
    let piece = super::whole_model(scene, scene.setting_values.text(setting))?;
    let now = entities.clock.shown_time();
    let (roll, shot) = if sim.holds_cutter() {
        (f32::from(sim.cutter.roll % 4) * FRAC_PI_4, None)
    } else {
        (0.0, last_shot(entities, sim))
    };
    let kick = shot.map_or(0.0, |(_, time)| (1.0 - (now - time) / KICK_SECONDS).clamp(0.0, 1.0).powi(2) as f32);
    let pace = (sim.player.velocity.length() / scene.settings.walk_speed.max(0.1)).min(1.0);
    let stride = (now * 1.3).fract() as f32 * TAU;
    let sway = Vec3::new(stride.sin(), (stride * 2.0).cos() * 0.6, 0.0) * 0.008 * pace * f32::from(sim.player.grounded);
    let turn = Quat::from_rotation_y(0.04) * Quat::from_rotation_x(0.04 + kick * 0.15) * Quat::from_rotation_z(roll);
    let held = Affine3A::from_rotation_translation(turn, PLACE + sway + Vec3::Z * kick * 0.07)
        * Affine3A::from_translation(-piece.bounds.center());
    // It covers the same part of the picture whatever the field of view.
    let spread = (camera.field_of_view / 2.0).tan() / (FIELD_OF_VIEW.to_radians() / 2.0).tan();
    let seen =
        Affine3A::from_scale_rotation_translation(Vec3::new(spread, spread, 1.0), camera.orientation, Vec3::ZERO)
            * held;
    let radius = scene.settings.player_radius;
    // The head is nearer to the eyes than the sides are.
    let headroom = sim.physics.cast(camera.position, Vec3::Y, radius).map_or(radius, |(_, room)| room);
    let corners = piece.bounds.corners().map(|corner| seen.transform_point3(corner));
    let excess = corners.iter().map(|corner| (corner.length() / radius).max(corner.y / headroom.max(0.01)));
    let shrunk = Affine3A::from_translation(camera.position)
        * Affine3A::from_scale(Vec3::splat(excess.fold(1.0, f32::max).recip()));
    Some(DrawnPart::new(PLAYER, piece, shrunk * seen, shot.map_or(0, |(colour, _)| colour as u32)))
}

/// Its colour and its time.
fn last_shot(entities: &Entities, sim: &Simulation) -> Option<(usize, f64)> {
    let opened = (0..2).filter_map(|colour| Some((colour, entities.get(Gun::PORTALS[colour])?.touched_at)));
    opened.chain(sim.gun.miss.map(|(_, colour, time)| (colour, time))).max_by(|one, other| one.1.total_cmp(&other.1))
}
