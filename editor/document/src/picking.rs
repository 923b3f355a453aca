//! Where objects are, and what lies under the pointer.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use transom_formats::level::{Kind, Object};
use transom_formats::{Assets, Bounds, Id, Model};
use transom_geometry::{Camera, Ray, RayHit, Solid, SolidError, SpatialIndex};

use crate::Document;

/// More icons than this would only hide the level.
const MAX_MARKERS: usize = 200;
/// The room that an entity takes for framing, in metres.
const ENTITY_RADIUS: f32 = 0.25;

/// A camera and the size of its picture, in interface points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub camera: Camera,
    pub size: Vec2,
    /// How long clips have been playing, so that a figure is picked in the pose that it shows.
    pub time: f64,
}

impl Viewport {
    pub fn ray(&self, pixel: Vec2) -> Ray {
        self.camera.ray(pixel, self.size)
    }

    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        self.camera.project(point, self.size)
    }

    pub fn pixel_size(&self, point: Vec3) -> f32 {
        self.camera.pixel_size(point, self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub id: Id,
    pub point: Vec3,
    pub normal: Vec3,
    /// Of a brush.
    pub face: Option<usize>,
}

/// An entity's icon on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub id: Id,
    pub position: Vec3,
    pub pixel: Vec2,
}

impl Marker {
    pub const RADIUS: f32 = 13.0;
}

enum Shape {
    Brush(Solid),
    Model { model: Arc<Model>, transform: Affine3A, clip: Option<usize> },
    Entity(Vec3),
}

#[derive(Default)]
pub(crate) struct Shapes {
    all: HashMap<Id, Shape>,
    surfaces: SpatialIndex<Id>,
    entities: SpatialIndex<Id>,
}

impl Shapes {
    /// A brush that is no solid is left without a shape.
    pub fn update(&mut self, id: Id, object: Option<&Object>, assets: &Assets) -> Result<(), SolidError> {
        self.all.remove(&id);
        self.surfaces.set(id, None);
        self.entities.set(id, None);
        let Some(object) = object else { return Ok(()) };
        let shape = match &object.kind {
            Kind::Brush(brush) => Shape::Brush(Solid::new(brush.planes())?),
            Kind::Model(placement) => {
                let model = assets.model(&placement.model);
                Shape::Model { transform: placement.transform.matrix(), clip: model.find_clip(&placement.clip), model }
            }
            Kind::Entity(entity) => Shape::Entity(entity.transform.position.as_vec3()),
        };
        let index = if matches!(shape, Shape::Entity(_)) { &mut self.entities } else { &mut self.surfaces };
        index.set(id, Some(shape.bounds().into()));
        self.all.insert(id, shape);
        Ok(())
    }
}

impl Shape {
    fn bounds(&self) -> Bounds {
        match self {
            Self::Brush(solid) => Bounds::of(solid.extent().map(|corner| corner.as_vec3())),
            Self::Model { model, transform, clip } => model
                .bounds(*clip)
                .transformed(transform)
                .valid()
                .unwrap_or(Bounds::around(transform.translation.into(), 0.0)),
            Self::Entity(position) => Bounds::around(*position, ENTITY_RADIUS),
        }
    }

    fn cast(&self, ray: &Ray, time: f64) -> Option<(RayHit, Option<usize>)> {
        match self {
            Self::Brush(solid) => solid.cast(ray).map(|(hit, face)| (hit, Some(face))),
            Self::Model { model, transform, clip } => {
                let (mut positions, triangles) = model.triangles(&model.pose(*clip, time));
                positions.iter_mut().for_each(|position| *position = transform.transform_point3(*position));
                let hits =
                    triangles.iter().filter_map(|corners| ray.on_triangle(corners.map(|it| positions[it as usize])));
                hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|hit| (hit, None))
            }
            Self::Entity(_) => None,
        }
    }
}

impl Document {
    pub fn solid(&self, id: Id) -> Option<&Solid> {
        if let Shape::Brush(solid) = self.shapes.all.get(&id)? { Some(solid) } else { None }
    }

    pub fn bounds_of(&self, ids: impl IntoIterator<Item = Id>) -> Option<Bounds> {
        ids.into_iter().filter_map(|id| self.shapes.all.get(&id)).map(Shape::bounds).reduce(Bounds::union)
    }

    pub fn selection_bounds(&self) -> Option<Bounds> {
        self.bounds_of(self.selection().iter().copied())
    }

    /// Around the brushes and models, or if there are none, around the entities.
    pub fn level_bounds(&self) -> Option<Bounds> {
        self.shapes.surfaces.extent().or(self.shapes.entities.extent()).map(|[min, max]| Bounds { min, max })
    }

    /// The nearest brush or model along a ray, of those that `counts`.
    pub fn cast(&self, ray: &Ray, time: f64, counts: impl Fn(Id) -> bool) -> Option<Hit> {
        let mut nearest: Option<(f32, Hit)> = None;
        for (entry, id) in self.shapes.surfaces.along(ray, f32::MAX).into_iter().filter(|(_, id)| counts(*id)) {
            if nearest.is_some_and(|(distance, _)| distance < entry) {
                break;
            }
            if let Some((RayHit { distance, normal }, face)) =
                self.shapes.all.get(&id).and_then(|shape| shape.cast(ray, time))
                && nearest.is_none_or(|(best, _)| distance < best)
            {
                nearest = Some((distance, Hit { id, point: ray.at(distance), normal, face }));
            }
        }
        nearest.map(|(_, hit)| hit)
    }

    /// The entities whose icons show, nearest first: those in view that are selected or that no brush hides.
    pub fn markers(&self, viewport: &Viewport) -> Vec<Marker> {
        let (frustum, eye) =
            (viewport.camera.frustum_of([Vec2::ZERO, viewport.size], viewport.size), viewport.camera.position);
        let marker = |id| {
            let position = self.shapes.all.get(&id)?.bounds().center();
            Some(Marker { id, position, pixel: viewport.project(position)? })
        };
        let mut markers: Vec<_> =
            self.shapes.entities.matching(|bounds| frustum.touches(bounds)).filter_map(marker).collect();
        markers.sort_by(|a, b| a.position.distance(eye).total_cmp(&b.position.distance(eye)).then(a.id.cmp(&b.id)));
        markers.truncate(MAX_MARKERS);
        markers.retain(|marker| {
            let blocker = || self.cast(&viewport.ray(marker.pixel), viewport.time, |id| self.solid(id).is_some());
            self.selection().contains(&marker.id)
                || blocker().is_none_or(|hit| {
                    hit.point.distance(marker.position) < 1.0 || hit.point.distance(eye) > marker.position.distance(eye)
                })
        });
        markers
    }

    /// Everything under a pixel: icons first, then surfaces from near to far.
    pub fn under(&self, viewport: &Viewport, pixel: Vec2) -> impl Iterator<Item = Hit> {
        let mut markers = self.markers(viewport);
        markers.retain(|marker| marker.pixel.distance(pixel) <= Marker::RADIUS);
        markers.sort_by(|a, b| a.pixel.distance(pixel).total_cmp(&b.pixel.distance(pixel)));
        let icons = markers.into_iter().map(|marker| Hit {
            id: marker.id,
            point: marker.position,
            normal: Vec3::Y,
            face: None,
        });
        let (ray, time, mut passed) = (viewport.ray(pixel), viewport.time, Vec::new());
        icons.chain(std::iter::from_fn(move || {
            self.cast(&ray, time, |id| !passed.contains(&id)).inspect(|hit| passed.push(hit.id))
        }))
    }

    /// Selects the next object under a pixel, behind or in front of the one that is selected.
    pub fn step_selection(&mut self, viewport: &Viewport, pixel: Vec2, deeper: bool) {
        let ids: Vec<Id> = self.under(viewport, pixel).take(64).map(|hit| hit.id).collect();
        let current = ids.iter().position(|id| self.selection().contains(id));
        let next = current.map_or(0, |current| if deeper { current + 1 } else { current.saturating_sub(1) });
        if let Some(id) = ids.get(next) {
            self.select([*id]);
        }
    }

    /// The objects that lie wholly inside a rectangle of pixels.
    pub fn within(&self, viewport: &Viewport, corners: [Vec2; 2]) -> Vec<Id> {
        let frustum = viewport.camera.frustum_of(corners, viewport.size);
        let near = [&self.shapes.surfaces, &self.shapes.entities]
            .map(|index| index.matching(|bounds| frustum.touches(bounds)));
        let inside = |id: &Id| match self.shapes.all.get(id) {
            Some(Shape::Brush(solid)) => solid.vertices.iter().all(|vertex| frustum.contains([vertex.as_vec3(); 2])),
            Some(Shape::Entity(position)) => frustum.contains([*position; 2]),
            other => other.is_some_and(|shape| frustum.contains(shape.bounds().into())),
        };
        near.into_iter().flatten().filter(inside).collect()
    }
}
