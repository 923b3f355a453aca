//! Physics shapes, the bands of foliage, and where a portal would lie.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_core::{Bounds, Depth, Id, Overlay};
use transom_geometry::Frustum;
use transom_world::World;
use transom_world::collision::shapes;
use transom_world::scene::foliage::Bands;
use transom_world::sim::portals::{self, fitting::Fit};
use transom_world::views::ViewSettings;

/// How far from the camera physics shapes are drawn, in metres, and with how many lines at most.
const HULL_REACH: f32 = 150.0;

const TRUNKS_REACH: f32 = 40.0;

const MAX_HULL_LINES: usize = 400_000;

/// Adds the physics shapes of the models near a camera.
pub fn draw_hulls(world: &World, view_settings: &ViewSettings, overlay: &mut Overlay) {
    let (frustum, eye) =
        (Frustum::new(view_settings.camera.world_to_clip(view_settings.aspect)), view_settings.camera.position);
    let is_near = |[min, max]: [Vec3; 2]| {
        view_settings.camera.flat_height.is_some() || Bounds { min, max }.distance_to(eye) < HULL_REACH
    };
    let near = world.scene.objects.index.matching(|bounds| is_near(bounds) && frustum.touches(bounds));
    let models = near.filter(|id| {
        !overlay.hidden.contains(id) && world.scene.objects.get(*id).is_some_and(|object| object.pieces.is_some())
    });
    let models = models.collect::<Vec<_>>().into_iter().filter_map(|id| world.scene.objects.collider(id));
    let species = world.scene.foliage.iter().filter(|(id, _)| !overlay.hidden.contains(id));
    let trunks = species.flat_map(|(_, layer)| layer.trunks(eye.xz(), TRUNKS_REACH, &world.scene.terrains));
    let trunks = Vec::from_iter(trunks.map(shapes::trunk));
    for (pose, shape) in models.chain(&trunks) {
        if overlay.lines.len() < MAX_HULL_LINES {
            shapes::edges(shape, &mut |ends| {
                let [from, to] = ends.map(|end| pose.transform_point(end));
                overlay.line(from, to, [60, 215, 255, 255], 1.2, Depth::Tested);
                overlay.line(from, to, [60, 215, 255, 36], 1.0, Depth::OnTop);
            });
        }
    }
}

/// Adds a ring on the ground where grass starts to shrink, and at each border between bands.
pub fn draw_bands(world: &World, eye: Vec3, overlay: &mut Overlay) {
    let Bands { grass_whole, borders: [near, far], .. } = world.scene.settings.bands;
    let rings = [(grass_whole, [90, 220, 110, 255]), (near, [245, 215, 70, 255]), (far, [245, 130, 60, 255])];
    if world.scene.foliage.is_empty() {
        return;
    }
    for (distance, color) in rings {
        let point = |step: u32| {
            let toward = Vec2::from_angle(step as f32 / 128.0 * TAU);
            // The ground's height depends on the radius, and the radius on that height.
            let refine = |point: Vec3, _| {
                let at = eye.xz() + toward * (distance.powi(2) - (eye.y - point.y).powi(2)).max(0.0).sqrt();
                Vec3::new(at.x, world.scene.terrains.surface(at).map_or(0.0, |surface| surface.0) + 0.1, at.y)
            };
            (0..4).fold(eye, refine)
        };
        let ring = Vec::from_iter((0..128).map(point));
        overlay.outline(&ring, color, 2.0, Depth::OnTop);
        overlay.labels.extend(ring.iter().step_by(16).map(|at| (*at, format!("{distance} m"))));
    }
}

/// The outline of a portal that fits in green, and of one that does not in red, with the reason.
pub fn draw_fit(world: &World, portal: Option<Id>, fit: &Fit, overlay: &mut Overlay) {
    let half = portals::half_size(&world.scene, portal.and_then(|id| world.entities.get(id)));
    let corners =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|sign| (Vec2::from(sign) * half).extend(0.01));
    let corners = corners.map(|corner| fit.position + fit.orientation * corner);
    let [r, g, b] = if fit.error.is_some() { [245, 80, 70] } else { [70, 225, 130] };
    overlay.polygon(&corners, [r, g, b, 70], Depth::Tested);
    overlay.outline(&corners, [r, g, b, 255], 2.0, Depth::OnTop);
    overlay.labels.extend(fit.error.map(|error| (corners[2].midpoint(corners[3]), error.to_string())));
}
