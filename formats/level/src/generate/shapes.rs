//! A shape's brushes. They are built in a box from the origin, so that textures begin at its corner.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use transom_core::{Property, Resolved};

use super::solids::{Finish, running};
use crate::Brush;
use crate::motion::move_brush;
use crate::parameters::{SIDES, THICKNESS, TURN};
use crate::shape::{COLUMN, FILLED, Form, INNER_RADIUS, RINGS, SEGMENTS, STEP_HEIGHT, Shape, TOP};

const MAX_STEPS: f64 = 256.0;
/// Upright outlines keep to this grid, which a `.map` holds exactly.
const STEPS_A_METRE: f64 = 1024.0;

struct Builder {
    size: DVec3,
    values: Resolved,
    finish: Finish,
}

pub(super) fn brushes(shape: &Shape) -> Vec<Brush> {
    let (transform, values) = (&shape.transform, shape.form.schema().resolve(&shape.properties));
    let builder = Builder { size: transform.scale.abs(), finish: Finish::new(&values, shape.role), values };
    let mut brushes = match shape.form {
        Form::Stairs => builder.stairs(),
        Form::SpiralStairs => builder.spiral_stairs(),
        Form::Arch => builder.arch(),
        Form::Cylinder => builder.revolved(&[(1.0, 0.0), (1.0, 1.0)], false),
        Form::Cone => builder.revolved(&[(1.0, 0.0), (builder.number(TOP), 1.0)], false),
        Form::Dome => {
            let rings = builder.number(RINGS).round();
            let ring = |at: u32| DVec2::from_angle(f64::from(at) / rings * FRAC_PI_2).into();
            builder.revolved(&Vec::from_iter((0..rings as u32).map(ring).chain([(0.0, 1.0)])), true)
        }
    };
    let turn = crate::tidy::tidy_matrix(glam::DMat3::from_quat(transform.orientation()));
    let placement = DAffine3::from_mat3_translation(turn, transform.position)
        * DAffine3::from_scale(transform.scale.signum())
        * DAffine3::from_translation(-builder.size.with_y(0.0) / 2.0);
    brushes.iter_mut().for_each(|brush| move_brush(brush, &placement, true));
    brushes
}

impl Builder {
    /// As it is stored: a tenth is no `f32`, and would make one step too many.
    fn number(&self, key: Property<f32>) -> f64 {
        self.values.0.get(key.name()).and_then(|value| value.as_f64()).unwrap_or_default()
    }

    fn step_count(&self) -> f64 {
        (self.size.y / self.number(STEP_HEIGHT) - 1e-9).ceil().clamp(1.0, MAX_STEPS)
    }

    /// The bottom and the top of a step.
    fn tread(&self, step: f64, count: f64) -> [f64; 2] {
        let (top, thickness) = (self.size.y * (step + 1.0) / count, self.number(THICKNESS));
        [if thickness > 0.0 { (top - thickness.max(0.01)).max(0.0) } else { 0.0 }, top]
    }

    /// An outline in X and Y, drawn out along Z.
    fn extruded(&self, outline: &[DVec2]) -> Brush {
        let snapped = |corner: &DVec2| (corner * STEPS_A_METRE).round() / STEPS_A_METRE;
        let [near, far] = [0.0, self.size.z].map(|z| Vec::from_iter(outline.iter().map(|at| snapped(at).extend(z))));
        self.finish.loft(&[&near, &far])
    }

    fn stairs(&self) -> Vec<Brush> {
        let count = self.step_count();
        let step = |step: f64| {
            let ([near, far], [bottom, top]) =
                ([step, step + 1.0].map(|at| at / count * self.size.x), self.tread(step, count));
            self.extruded(&[(near, bottom), (far, bottom), (far, top), (near, top)].map(DVec2::from))
        };
        (0..count as u32).map(f64::from).map(step).collect()
    }

    fn arch(&self) -> Vec<Brush> {
        let (outer, count) = (DVec2::new(self.size.x / 2.0, self.size.y), self.number(SEGMENTS).round());
        let inner = (outer - self.number(THICKNESS)).max(outer * 0.2);
        let joint = |at: f64, radii: DVec2| DVec2::from_angle(PI * at / count) * radii + DVec2::X * outer.x;
        let is_filled = self.values.get(FILLED);
        let outside = |at: f64| if is_filled { joint(at, inner).with_y(outer.y) } else { joint(at, outer) };
        let segment =
            |at: f64| self.extruded(&[joint(at, inner), outside(at), outside(at + 1.0), joint(at + 1.0, inner)]);
        let pier = |[near, far]: [f64; 2]| {
            self.extruded(&[(near, 0.0), (far, 0.0), (far, outer.y), (near, outer.y)].map(DVec2::from))
        };
        let piers = [[0.0, outer.x - inner.x], [outer.x + inner.x, self.size.x]].into_iter().filter(|_| is_filled);
        (0..count as u32).map(f64::from).map(segment).chain(piers.map(pier)).collect()
    }

    fn spiral_stairs(&self) -> Vec<Brush> {
        let (turn, radii) = (self.number(TURN).to_radians(), self.size.xz() / 2.0);
        let (turn, inner) =
            (turn.abs().max(0.25).copysign(turn), DVec2::splat(self.number(INNER_RADIUS)).min(radii * 0.9));
        let count = self.step_count().max((turn.abs() / FRAC_PI_2).ceil());
        let at = |step: f64, reach: DVec2| radii + DVec2::from_angle(-turn * step / count) * reach;
        let upright = |outline: &[DVec2], heights: [f64; 2]| {
            let [low, high] = heights.map(|y| Vec::from_iter(outline.iter().map(|at| DVec3::new(at.x, y, at.y))));
            self.finish.loft(&[&low, &high])
        };
        let step = |step: f64| {
            let outline =
                [at(step, inner), at(step, radii), at(step + 0.5, radii), at(step + 1.0, radii), at(step + 1.0, inner)];
            upright(&outline, self.tread(step, count))
        };
        // Its sides touch the treads' inner circle, so that no gap is left.
        let corner = |side: u32| radii + DVec2::from_angle(TAU * f64::from(side) / 12.0) * inner / (PI / 12.0).cos();
        let column = self.values.get(COLUMN).then(|| upright(&Vec::from_iter((0..12).map(corner)), [0.0, self.size.y]));
        (0..count as u32).map(f64::from).map(step).chain(column).collect()
    }

    /// A profile of radii and heights, as shares of the box, turned about Y. A hollow one `has_roof`, or is a tube.
    fn revolved(&self, profile: &[(f64, f64)], has_roof: bool) -> Vec<Brush> {
        let (outline, radii) = (polygon(self.number(SIDES).round() as u32), self.size.xz() / 2.0);
        let rings = |radii_within: DVec2, height: f64| {
            let ring = |(radius, rise): &(f64, f64)| {
                let corners = outline.iter().map(|corner| radii + corner * radii_within * radius);
                Vec::from_iter(corners.map(|corner| DVec3::new(corner.x, rise * height, corner.y)))
            };
            Vec::from_iter(profile.iter().map(ring))
        };
        let (outer, thickness) = (rings(radii, self.size.y), self.number(THICKNESS));
        let mut brushes = if thickness == 0.0 {
            vec![self.finish.loft(&Vec::from_iter(outer.iter().map(Vec::as_slice)))]
        } else {
            // Scaled evenly, so that every side of a piece stays flat.
            let share = (1.0 - thickness.max(0.01) / radii.min_element()).max(0.1);
            let inner = rings(radii * share, self.size.y * if has_roof { share } else { 1.0 });
            let piece = |ring: usize, side: usize| {
                let next = (side + 1) % outline.len();
                let [outside, inside] = [&outer, &inner]
                    .map(|all| [all[ring][side], all[ring][next], all[ring + 1][next], all[ring + 1][side]]);
                self.finish.loft(&[&outside, &inside])
            };
            (1..profile.len()).flat_map(|ring| (0..outline.len()).map(move |side| piece(ring - 1, side))).collect()
        };
        if !has_roof {
            brushes.iter_mut().for_each(|brush| self.wrap(brush, &outer[0]));
        }
        brushes
    }

    /// Lets the texture of each side go on from that of the one before it on the base.
    fn wrap(&self, brush: &mut Brush, base: &[DVec3]) {
        let mut around = 0.0;
        for (from, to) in base.iter().zip(base.iter().cycle().skip(1)) {
            let along = (to - from).normalize();
            for face in &mut brush.faces {
                let outward = face.normal().with_y(0.0).try_normalize().unwrap_or_default();
                let facing = outward.dot(DVec3::Y.cross(along));
                let is_beside =
                    (super::solids::middle(&face.points) - self.size / 2.0).dot(along.cross(DVec3::Y)) < 0.0;
                if facing.abs() > 1.0 - 1e-9 && is_beside {
                    let sign = facing.signum();
                    face.u = running(*from, along * -sign, around * -sign, self.finish.texel);
                    face.v = running(*from, face.u.axis.cross(face.normal()), 0.0, self.finish.texel);
                }
            }
            around += from.distance(*to);
        }
    }
}

/// From -1 to 1 each way, with a side along an edge so that it can stand against a wall.
fn polygon(sides: u32) -> Vec<DVec2> {
    let corners = (0..sides).map(|index| DVec2::from_angle(TAU * (f64::from(index) + 0.5) / f64::from(sides)));
    let (min, max) =
        corners.clone().fold((DVec2::ZERO, DVec2::ZERO), |(min, max), corner| (min.min(corner), max.max(corner)));
    corners.map(|corner| (corner - min) / (max - min) * 2.0 - 1.0).collect()
}
