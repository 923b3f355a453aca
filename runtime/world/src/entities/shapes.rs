//! What entities collide as and sense with, in their own axes. Each shape is made when first needed.

use std::sync::OnceLock;

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{MassProperties, Pose, SharedShape};
use transom_core::component::CLIP;
use transom_core::{Body, Bounds, ClassSchema, Outline};
use transom_scene::SceneObject;

use super::appearance::Appearance;
use super::components::BodyCategory;
use super::instance::{EntityInstance, affine};
use crate::collision::between;
use crate::collision::shapes::shape_of;
use crate::scene::objects::StaticObjects;

/// In metres.
const STORAGE_WALL: f32 = 0.25;
/// In radians. A smaller turn is swept as a straight move.
const STRAIGHT: f32 = 0.1;

pub(super) fn bounds(
    source: &SceneObject,
    schema: &ClassSchema,
    appearance: &Appearance,
    rest: &Pose,
    scale: Vec3,
) -> Bounds {
    let points = source.brushes.iter().flat_map(|(_, hull)| &hull.points);
    let of_box =
        || (schema.outline == Outline::Box).then(|| Bounds { min: scale.abs() * -0.5, max: scale.abs() * 0.5 });
    let of_model = || {
        appearance.models.iter().flatten().next()?.model.bounds(None).transformed(&Affine3A::from_scale(scale)).valid()
    };
    (Bounds::of(points.map(|point| rest.inverse_transform_point(*point))).valid())
        .or_else(of_box)
        .or_else(of_model)
        .unwrap_or(Bounds::around(Vec3::ZERO, 0.0))
}

fn boxes(all: impl IntoIterator<Item = Bounds>) -> SharedShape {
    let part = |bounds: Bounds| {
        let half = bounds.size() / 2.0;
        (Pose::from_translation(bounds.center()), SharedShape::cuboid(half.x, half.y, half.z))
    };
    SharedShape::compound(all.into_iter().map(part).collect())
}

fn walls_around(room: Bounds) -> SharedShape {
    boxes((0..3).flat_map(|axis| {
        let [mut low, mut high] = [room.grown(STORAGE_WALL); 2];
        (low.max[axis], high.min[axis]) = (room.min[axis], room.max[axis]);
        [low, high]
    }))
}

impl EntityInstance {
    fn brush_shape(&self) -> Option<SharedShape> {
        let hulls: Vec<_> = self.source.brushes.iter().map(|(_, hull)| hull.clone()).collect();
        shape_of(&hulls, |point| self.rest.inverse_transform_point(point))
    }

    /// Of the moving part, and of the frame.
    pub fn solids(&self, props: &StaticObjects) -> &[Option<SharedShape>; 2] {
        self.solids.get_or_init(|| {
            let of_model = |part: usize| {
                // What moves must be convex, or physics could not tell its inside from its outside.
                props.model_shape(
                    self.appearance.models[part].as_ref()?,
                    self.text(CLIP),
                    self.scale,
                    part == 0 && !self.is_concave,
                )
            };
            let moving = match (self.class.body, self.loose().map(|loose| loose.kind)) {
                (Body::Storage, _) => Some(walls_around(self.bounds)),
                (_, Some(BodyCategory::Ball)) => {
                    Some(SharedShape::ball((self.bounds.size().min_element() / 2.0).max(0.05)))
                }
                _ => self.brush_shape().or_else(|| of_model(0)),
            };
            [moving, of_model(1)]
        })
    }

    /// In place of what its brushes or its model would give it.
    pub fn take_shape(&mut self, shape: SharedShape, inertia: MassProperties) {
        (self.solids, self.inertia) = ([Some(shape), None].into(), Some(inertia));
    }

    /// A box in its own axes that it senses in, in place of its volume.
    pub(crate) fn set_sensor(&mut self, bounds: Bounds) {
        (self.sensor, self.volume) = (Some(bounds), OnceLock::new());
    }

    fn sensed(&self) -> Option<Bounds> {
        self.sensor.or(matches!(self.class.body, Body::Volume(_)).then_some(self.bounds))
    }

    pub fn volume(&self) -> Option<&SharedShape> {
        let make = || {
            let bounds = self.sensed()?;
            (if self.sensor.is_none() { self.brush_shape() } else { None }).or_else(|| Some(boxes([bounds])))
        };
        self.volume.get_or_init(make).as_ref()
    }

    /// Where its volume has been in this tick, from first to last, in steps that are short enough to take as straight.
    pub fn path(&self) -> impl Iterator<Item = (f32, Pose)> {
        let steps = (self.previous[1].rotation.angle_between(self.pose.rotation) / STRAIGHT).ceil().max(1.0);
        let shares = (0..=steps as u32).map(move |step| step as f32 / steps);
        shares.map(|share| (share, between(&self.previous[1], &self.pose, share)))
    }

    /// Around its volume, all along that path.
    pub fn swept_bounds(&self) -> Option<Bounds> {
        let own = self.sensed()?;
        self.path().map(|(_, pose)| own.transformed(&affine(&pose))).reduce(Bounds::union)
    }

    /// In the world.
    pub fn volume_bounds(&self) -> Option<Bounds> {
        Some(self.sensed()?.transformed(&affine(&self.pose)))
    }
}
