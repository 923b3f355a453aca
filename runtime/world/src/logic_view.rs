//! Draws what a level does: its volumes, wires, storage boxes and the travel of its movers.

use glam::Vec3;
use rapier3d::prelude::{Pose, SharedShape};
use transom_formats::level::Target;
use transom_formats::{Body, Bounds, ClassSchema, Depth, Id, Overlay, PropertyKind, Rgba};
use transom_geometry::Frustum;

use crate::actors::{Actor, affine};
use crate::effects::Emission;
use crate::{Viewing, World, shapes};

const DISABLED: [u8; 3] = [84, 86, 92];
const TOUCHED: [u8; 3] = [255, 245, 160];
const STORAGE: [u8; 3] = [175, 130, 255];
const WIRE: [u8; 3] = [90, 225, 150];
const LINK: [u8; 3] = [120, 190, 255];
const GHOST: [u8; 3] = [170, 220, 255];
/// How long a flash or a pulse lasts, in seconds.
const FLASH: f64 = 0.7;
/// Volumes are drawn within this many metres, and named within the second.
const REACH: [f32; 2] = [200.0, 22.0];
const MAX_LINES: usize = 200_000;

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

pub(crate) fn alpha([r, g, b]: [u8; 3], alpha: f32) -> Rgba {
    [r, g, b, (alpha * 255.0) as u8]
}

pub(crate) fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    [0, 1, 2].map(|at| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share) as u8)
}

struct Pen<'a> {
    world: &'a World,
    overlay: &'a mut Overlay,
    viewing: &'a Viewing,
    frustum: Frustum,
}

impl World {
    /// The wires of the objects in `selected`, which is in id order, show through walls.
    pub fn draw_marks(&self, viewing: &Viewing, marks: Marks, selected: &[Id], overlay: &mut Overlay) {
        let frustum = Frustum::new(viewing.camera.world_to_clip(viewing.aspect));
        self.draw_matter(marks, selected, overlay);
        let mut pen = Pen { world: self, overlay, viewing, frustum };
        let is_selected = |actor: &Actor| selected.binary_search(&actor.original).is_ok();
        for (id, actor) in self.actors.iter().filter(|(_, actor)| !actor.stored && marks != Marks::default()) {
            if pen.overlay.hidden.contains(&actor.original) || pen.overlay.lines.len() > MAX_LINES {
                continue;
            }
            match actor.class.schema.body {
                Body::Volume(tint) if marks.triggers => pen.volume(actor, tint),
                Body::Storage if marks.storage => pen.storage(actor),
                Body::Solid if marks.wires => pen.ghosts(actor, is_selected(actor)),
                _ => {}
            }
            for (key, other) in actor.entity().links().filter_map(|(key, id)| Some((key, self.actors.get(id)?))) {
                let is_stored =
                    actor.class.schema.property(key).is_some_and(|it| matches!(it.kind, PropertyKind::Stored(_)));
                let stands_out = is_selected(actor) || is_selected(other);
                if is_stored && marks.storage {
                    pen.arrow([other.center(), actor.center()], STORAGE, stands_out, None);
                } else if !is_stored && marks.wires && (key != ClassSchema::FOLLOWS || stands_out) {
                    pen.arrow([actor.center(), other.center()], LINK, stands_out, None);
                }
            }
            if marks.wires {
                pen.wires(id, actor, is_selected);
            }
            if let Some(emission) = actor.behaviour.as_ref().and_then(|it| it.emission()).filter(|_| is_selected(actor))
            {
                pen.sprays(actor, emission);
            }
        }
    }
}

impl Pen<'_> {
    fn is_flat(&self) -> bool {
        self.viewing.camera.flat_height.is_some()
    }

    fn depth(&self) -> Depth {
        if self.is_flat() { Depth::OnTop } else { Depth::Tested }
    }

    fn sees(&self, bounds: Bounds) -> bool {
        self.frustum.touches(bounds.into())
            && (self.is_flat() || bounds.distance_to(self.viewing.camera.position) < REACH[0])
    }

    /// From 1 at a time to 0 a moment after.
    fn flash(&self, time: f64) -> f32 {
        (1.0 - (self.world.time() - time) / FLASH).clamp(0.0, 1.0) as f32
    }

    fn shape(&mut self, shape: &SharedShape, pose: &Pose, [fill, edge]: [Rgba; 2]) {
        let depth = self.depth();
        shapes::triangles(shape, &mut |corners| {
            self.overlay.polygon(&corners.map(|it| pose.transform_point(it)), fill, depth)
        });
        shapes::edges(shape, &mut |[from, to]| {
            self.overlay.line(pose.transform_point(from), pose.transform_point(to), edge, 1.5, depth)
        });
    }

    /// Unless it is far away or behind a wall.
    fn label(&mut self, at: Vec3, text: String, reach: f32) {
        let eye = self.viewing.camera.position;
        let ray = transom_geometry::Ray { origin: eye, direction: at - eye };
        let is_behind_mover = || self.world.play.physics.cast(eye, at - eye, 0.9).is_some();
        if !self.is_flat()
            && eye.distance(at) < reach
            && self.world.props.cast(&ray, 0.97).is_none()
            && !is_behind_mover()
        {
            self.overlay.labels.push((at, text));
        }
    }

    fn volume(&mut self, actor: &Actor, tint: [u8; 3]) {
        let Some((bounds, shape)) = actor.volume_bounds().filter(|it| self.sees(*it)).zip(actor.volume()) else {
            return;
        };
        let flash = self.flash(actor.touched_at);
        let color = mix(if actor.enabled { tint } else { DISABLED }, TOUCHED, flash);
        // From inside, a tint would only veil the view.
        let is_inside = bounds.distance_to(self.viewing.camera.position) == 0.0;
        let fill = if is_inside { 0.04 } else { 0.11 + 0.17 * flash };
        self.shape(shape, &actor.pose, [alpha(color, fill), alpha(color, 0.9)]);
        let text = if actor.enabled { actor.label().into() } else { format!("{} (disabled)", actor.label()) };
        self.label(bounds.center() + Vec3::Y * bounds.size().y * 0.3, text, REACH[1]);
    }

    /// The directions that an emitter sprays in, and the box around its particles.
    fn sprays(&mut self, actor: &Actor, emission: &Emission) {
        let (from, depth) = (actor.pose.translation, self.depth());
        let source = emission.space.source(from, actor.pose.rotation, true);
        for [offset, direction] in crate::particles::fan(&emission.effect.script, &source) {
            let start = from + emission.space.to_world(offset);
            self.overlay.line(
                start,
                start + emission.space.to_world(direction).normalize_or_zero() * 0.75,
                alpha(GHOST, 0.5),
                1.0,
                depth,
            );
        }
        for batch in self.world.particle_batches(|id, _| id == actor.original) {
            self.overlay.wire_box(batch.bounds, alpha(GHOST, 0.3), 1.0, depth);
        }
    }

    fn storage(&mut self, actor: &Actor) {
        let (bounds, half) = (actor.bounds.transformed(&affine(&actor.pose)), actor.bounds.size() / 2.0);
        if self.sees(bounds) {
            self.shape(
                &SharedShape::cuboid(half.x, half.y, half.z),
                &actor.pose,
                [alpha(STORAGE, 0.1), alpha(STORAGE, 0.9)],
            );
            self.label(bounds.center().with_y(bounds.max.y), actor.label().into(), REACH[0]);
        }
    }

    fn ghosts(&mut self, actor: &Actor, is_selected: bool) {
        for pose in actor.behaviour.iter().flat_map(|it| it.ghosts(actor, self.world)) {
            let is_seen = self.sees(actor.bounds.transformed(&affine(&pose)));
            let Some(shape) = is_seen.then(|| actor.solids(&self.world.props)[0].as_ref()).flatten() else { continue };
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
    fn wires(&mut self, id: Id, actor: &Actor, is_selected: impl Fn(&Actor) -> bool) {
        let mut arrows = std::collections::BTreeMap::<Id, f64>::new();
        let wires = actor.entity().wires.iter().zip(&actor.firings);
        for (wire, (_, time)) in wires.filter(|(wire, _)| matches!(wire.to, Target::Id(_) | Target::Name(_))) {
            for receiver in self.world.receivers(wire, id, None) {
                let latest = arrows.entry(receiver).or_insert(*time);
                *latest = latest.max(*time);
            }
        }
        for (other, time) in arrows.into_iter().filter_map(|(id, time)| Some((self.world.actors.get(id)?, time))) {
            let pulse = Some(self.flash(time)).filter(|flash| *flash > 0.0);
            self.arrow([actor.center(), other.center()], WIRE, is_selected(actor) || is_selected(other), pulse);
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
            let length = self.viewing.camera.pixel_size(tip, glam::Vec2::splat(600.0)) * 14.0;
            self.overlay.cone(tip - along * length, tip, length * 0.33, color, depth);
        }
    }
}
