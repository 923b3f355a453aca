//! Draws what a level does: its volumes, wires, storage boxes and the travel of its movers.

use glam::Vec3;
use rapier3d::prelude::{Pose, SharedShape};
use transom_core::component::{NEXT, PATH};
use transom_core::{Body, Bounds, ClassSchema, Component, Depth, Id, Overlay, PropertyKind, Rgba};
use transom_geometry::Frustum;
use transom_level::Target;
use transom_world::collision::shapes;
use transom_world::entities::Entities;
use transom_world::entities::components::Emitter;
use transom_world::entities::instance::{EntityInstance, affine};
use transom_world::sim::effects;
use transom_world::views::{ViewSettings, portals};
use transom_world::{World, particles};

use crate::color::{alpha, mix};
use crate::destruction::{draw_air, draw_joints, draw_precuts, draw_states};

const DISABLED: [u8; 3] = [84, 86, 92];
const TOUCHED: [u8; 3] = [255, 245, 160];
const STORAGE: [u8; 3] = [175, 130, 255];
const WIRE: [u8; 3] = [90, 225, 150];
const LINK: [u8; 3] = [120, 190, 255];
const GHOST: [u8; 3] = [170, 220, 255];
const PROBLEM: Rgba = [255, 20, 20, 255];
/// How long a flash or a pulse lasts, in seconds.
const FLASH: f64 = 0.7;
/// Volumes are drawn within this many metres, and named within the second.
const REACH: [f32; 2] = [200.0, 22.0];
const MAX_LINES: usize = 200_000;
const MAX_GHOSTS: usize = 64;
const MAX_SPRAYS: usize = 16;

/// Which marks to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub triggers: bool,
    pub storage: bool,
    /// And the ghosts of movers.
    pub wires: bool,
    pub joints: bool,
    pub pressure: bool,
    /// What burns, freezes or carries current.
    pub states: bool,
}

/// The entities that have any mark while they are not selected.
struct Marked(Vec<Id>);

fn has_marks(entity: &EntityInstance) -> bool {
    let is_joined = !entity.data().wires.is_empty() || entity.data().links().next().is_some();
    is_joined || matches!(entity.class.body, Body::Volume(_) | Body::Storage | Body::Solid)
}

struct Pen<'a> {
    world: &'a World,
    overlay: &'a mut Overlay,
    view_settings: &'a ViewSettings,
    /// Of the view, and of those through portals.
    frustums: Vec<Frustum>,
}

/// The wires of the objects in `selected`, which is in id order, show through walls.
pub fn draw_marks(world: &World, view_settings: &ViewSettings, marks: Marks, selected: &[Id], overlay: &mut Overlay) {
    let frustums =
        portals::frustums(&world.scene, &world.entities, &world.sim, view_settings.camera, view_settings.aspect);
    if marks.joints {
        draw_joints(world, overlay);
    }
    draw_precuts(world, selected, overlay);
    if marks.states {
        draw_states(world, overlay);
    }
    if marks.pressure {
        draw_air(world, overlay);
    }
    let mut pen = Pen { world, overlay, view_settings, frustums };
    let is_selected = |entity: &EntityInstance| selected.binary_search(&entity.original).is_ok();
    let marked = || Marked(world.entities.iter().filter(|(_, entity)| has_marks(entity)).map(|(id, _)| id).collect());
    // In Play entities come and go with no patch.
    let marked = if world.sim.is_playing { marked().into() } else { world.cached(marked) };
    let emitters = selected.iter().filter_map(|id| world.entities.get(*id)).filter(|entity| !entity.stored);
    for (entity, emitter) in emitters.filter_map(|entity| Some((entity, entity.emitter.as_ref()?))).take(MAX_SPRAYS) {
        if marks != Marks::default() && !pen.overlay.hidden.contains(&entity.original) {
            pen.sprays(entity, emitter);
        }
    }
    let marked = marked.0.iter().filter_map(|id| Some((*id, world.entities.get(*id)?)));
    for (id, entity) in marked.filter(|(_, entity)| !entity.stored && marks != Marks::default()) {
        if pen.overlay.hidden.contains(&entity.original) || pen.overlay.lines.len() > MAX_LINES {
            continue;
        }
        match entity.class.body {
            Body::Volume(tint) if marks.triggers => pen.volume(entity, tint),
            Body::Storage if marks.storage => pen.storage(entity),
            Body::Solid if marks.wires => pen.ghosts(entity, is_selected(entity)),
            _ => {}
        }
        for (key, other) in entity.data().links().filter_map(|(key, id)| Some((key, world.entities.get(id)?))) {
            let is_stored =
                entity.class.property(key).is_some_and(|property| matches!(property.kind, PropertyKind::Stored(_)));
            let stands_out = is_selected(entity) || is_selected(other);
            if is_stored && marks.storage {
                pen.arrow([other.center(), entity.center()], STORAGE, stands_out, None);
            } else if !is_stored && marks.wires && (key != ClassSchema::FOLLOWS || stands_out) {
                pen.arrow([entity.center(), other.center()], LINK, stands_out, None);
            }
        }
        if marks.wires {
            pen.wires(id, entity, is_selected);
        }
    }
}

impl Pen<'_> {
    fn is_flat(&self) -> bool {
        self.view_settings.camera.flat_height.is_some()
    }

    fn depth(&self) -> Depth {
        if self.is_flat() { Depth::OnTop } else { Depth::Tested }
    }

    fn sees(&self, bounds: Bounds) -> bool {
        self.frustums.iter().any(|frustum| frustum.touches(bounds.into()))
            && (self.is_flat() || bounds.distance_to(self.view_settings.camera.position) < REACH[0])
    }

    /// From 1 at a time to 0 a moment after.
    fn flash(&self, time: f64) -> f32 {
        (1.0 - (self.world.entities.clock.time() - time) / FLASH).clamp(0.0, 1.0) as f32
    }

    fn shape(&mut self, shape: &SharedShape, pose: &Pose, [fill, edge]: [Rgba; 2]) {
        let depth = self.depth();
        shapes::triangles(shape, &mut |corners| {
            self.overlay.polygon(&corners.map(|corner| pose.transform_point(corner)), fill, depth)
        });
        shapes::edges(shape, &mut |[from, to]| {
            self.overlay.line(pose.transform_point(from), pose.transform_point(to), edge, 1.5, depth)
        });
    }

    /// Unless it is far away or behind a wall.
    fn label(&mut self, at: Vec3, text: String, reach: f32) {
        let eye = self.view_settings.camera.position;
        let ray = transom_geometry::Ray { origin: eye, direction: at - eye };
        let is_behind_mover = || self.world.sim.physics.cast(eye, at - eye, 0.9).is_some();
        if !self.is_flat()
            && eye.distance(at) < reach
            && self.world.scene.objects.cast(&ray, 0.97).is_none()
            && !is_behind_mover()
        {
            self.overlay.labels.push((at, text));
        }
    }

    fn volume(&mut self, entity: &EntityInstance, tint: [u8; 3]) {
        let Some((bounds, shape)) = entity.volume_bounds().filter(|bounds| self.sees(*bounds)).zip(entity.volume())
        else {
            return;
        };
        let flash = self.flash(entity.touched_at);
        let color = mix(if entity.enabled { tint } else { DISABLED }, TOUCHED, flash);
        // From inside, a tint would only veil the view.
        let is_inside = bounds.distance_to(self.view_settings.camera.position) == 0.0;
        let fill = if is_inside { 0.04 } else { 0.11 + 0.17 * flash };
        self.shape(shape, &entity.pose, [alpha(color, fill), alpha(color, 0.9)]);
        let text = if entity.enabled { entity.label().into() } else { format!("{} (disabled)", entity.label()) };
        self.label(bounds.center() + Vec3::Y * bounds.size().y * 0.3, text, REACH[1]);
    }

    /// The directions that an emitter sprays in, and the box around its particles.
    fn sprays(&mut self, entity: &EntityInstance, emitter: &Emitter) {
        let (from, depth) = (entity.pose.translation, self.depth());
        let source = emitter.space.source(from, entity.pose.rotation, true);
        for [offset, direction] in particles::fan(&emitter.effect.script, &source) {
            let start = from + emitter.space.to_world(offset);
            self.overlay.line(
                start,
                start + emitter.space.to_world(direction).normalize_or_zero() * 0.75,
                alpha(GHOST, 0.5),
                1.0,
                depth,
            );
        }
        let is_own = |showing: &effects::Showing| f32::from(showing.original == entity.original);
        for batch in effects::particle_batches(&self.world.scene, &self.world.entities, &self.world.sim, is_own) {
            self.overlay.wire_box(batch.bounds, alpha(GHOST, 0.3), 1.0, depth);
        }
    }

    fn storage(&mut self, entity: &EntityInstance) {
        let (bounds, half) = (entity.bounds.transformed(&affine(&entity.pose)), entity.bounds.size() / 2.0);
        if self.sees(bounds) {
            self.shape(
                &SharedShape::cuboid(half.x, half.y, half.z),
                &entity.pose,
                [alpha(STORAGE, 0.1), alpha(STORAGE, 0.9)],
            );
            self.label(bounds.center().with_y(bounds.max.y), entity.label().into(), REACH[0]);
        }
    }

    fn ghosts(&mut self, entity: &EntityInstance, is_selected: bool) {
        for pose in stops(&self.world.entities, entity) {
            let is_seen = self.sees(entity.bounds.transformed(&affine(&pose)));
            let Some(shape) = is_seen.then(|| entity.solids(&self.world.scene.objects)[0].as_ref()).flatten() else {
                continue;
            };
            self.shape(shape, &pose, [alpha(GHOST, 0.07), alpha(GHOST, 0.5)]);
            if is_selected {
                let color = alpha(GHOST, 0.3);
                shapes::edges(shape, &mut |[from, to]| {
                    self.overlay.line(pose.transform_point(from), pose.transform_point(to), color, 1.0, Depth::OnTop)
                });
            }
        }
    }

    /// One arrow to each receiver, however many wires go there.
    fn wires(&mut self, id: Id, entity: &EntityInstance, is_selected: impl Fn(&EntityInstance) -> bool) {
        let mut arrows = std::collections::BTreeMap::<Id, f64>::new();
        let wires = entity.data().wires.iter().zip(&entity.firings);
        for (wire, (_, time)) in wires.filter(|(wire, _)| matches!(wire.to, Target::Id(_) | Target::Name(_))) {
            for receiver in self.world.entities.receivers(wire, id, None) {
                let latest = arrows.entry(receiver).or_insert(*time);
                *latest = latest.max(*time);
            }
        }
        for (other, time) in arrows.into_iter().filter_map(|(id, time)| Some((self.world.entities.get(id)?, time))) {
            let pulse = Some(self.flash(time)).filter(|flash| *flash > 0.0);
            self.arrow([entity.center(), other.center()], WIRE, is_selected(entity) || is_selected(other), pulse);
        }
    }

    /// It arches, so that it clears the floor that both ends may stand on. A pulse runs along it as it fades.
    fn arrow(&mut self, [from, to]: [Vec3; 2], tint: [u8; 3], stands_out: bool, pulse: Option<f32>) {
        const STEPS: usize = 16;
        let rise = (from.distance(to) * 0.12).min(1.0);
        if from == to || !self.sees(Bounds::of([from, to]).grown(rise)) {
            return;
        }
        let at = |share: f32| from.lerp(to, share) + Vec3::Y * rise * 4.0 * share * (1.0 - share);
        let (color, is_bold) = (mix(tint, TOUCHED, pulse.unwrap_or(0.0)), stands_out || pulse.is_some());
        let (depth, width) = if is_bold { (Depth::OnTop, 2.5) } else { (self.depth(), 1.5) };
        for step in 0..STEPS {
            let [start, end] = [step, step + 1].map(|step| at(step as f32 / STEPS as f32));
            self.overlay.line(start, end, alpha(color, 0.9), width, depth);
        }
        let heads = [(0.55, alpha(color, 1.0))].into_iter().chain(pulse.map(|left| (1.0 - left * 0.95, [255; 4])));
        for (share, color) in heads {
            let (tip, along) = (at(share), (at(share) - at(share - 0.02)).normalize_or_zero());
            let length = self.view_settings.camera.pixel_size(tip, glam::Vec2::splat(600.0)) * 14.0;
            self.overlay.cone(tip - along * length, tip, length * 0.33, color, depth);
        }
    }
}

/// Where else its moving part can come to rest.
fn stops(entities: &Entities, entity: &EntityInstance) -> Vec<Pose> {
    let mut stops = Vec::from_iter(
        entity.mover.stops.iter().filter(|stop| **stop != entity.offset).map(|stop| entity.pose * *stop),
    );
    if entity.has(Component::PathFollower) {
        let find = |id: Option<Id>| entities.get(id?);
        for point in std::iter::successors(find(entity.get(PATH)), |point| find(point.get(NEXT))).take(MAX_GHOSTS) {
            let stop = Pose::from_parts(point.pose.translation, entity.pose.rotation);
            if !stops.contains(&stop) && stop != entity.poses()[0] {
                stops.push(stop);
            }
        }
    }
    stops
}

/// The box is large, since a problem gives its place in whole metres.
pub fn draw_problem_spot(spot: Vec3, overlay: &mut Overlay) {
    overlay.wire_box(Bounds::around(spot, 1.0), PROBLEM, 2.0, Depth::OnTop);
    overlay.labels.push((spot + Vec3::Y * 1.4, "The problem is here".into()));
}
