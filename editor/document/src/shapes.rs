//! Where each object is, indexed by space.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, DVec3, Vec3};
use transom_formats::level::{Kind, Object, Terrain};
use transom_formats::{Assets, Bounds, Id, Model};
use transom_geometry::{Ray, RayHit, Solid, SolidError, SpatialIndex};

use crate::Document;

/// The room that an entity takes for framing, in metres.
pub(crate) const ENTITY_RADIUS: f32 = 0.25;

pub(crate) enum Shape {
    Brush { solid: Solid, is_volume: bool },
    Mesh { points: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Model { model: Arc<Model>, transform: Affine3A, clip: Option<usize> },
    Entity(DVec3),
    Terrain(Terrain),
}

#[derive(Default)]
pub(crate) struct Shapes {
    all: HashMap<Id, Shape>,
    pub surfaces: SpatialIndex<Id>,
    pub entities: SpatialIndex<Id>,
}

impl Shapes {
    /// A brush that is no solid is left without a shape, as is whatever only holds other objects.
    pub fn update(&mut self, id: Id, object: Option<&Object>, assets: &Assets) -> Result<(), SolidError> {
        self.all.remove(&id);
        self.surfaces.set(id, None);
        self.entities.set(id, None);
        let shape = match object.map(|object| &object.kind) {
            Some(Kind::Brush(brush)) => {
                Shape::Brush { solid: Solid::new(brush.planes())?, is_volume: brush.is_volume() }
            }
            Some(Kind::Mesh(sheet)) => Shape::Mesh {
                points: sheet.points.iter().map(|point| point.as_vec3()).collect(),
                triangles: sheet.triangles().collect(),
            },
            Some(Kind::Model(placement)) => {
                let model = assets.model(&placement.model);
                Shape::Model { transform: placement.transform.matrix(), clip: model.find_clip(&placement.clip), model }
            }
            Some(Kind::Entity(entity)) => Shape::Entity(entity.transform.position),
            Some(Kind::Terrain(terrain)) => Shape::Terrain(terrain.clone()),
            Some(Kind::Group(_) | Kind::Prefab(_) | Kind::Foliage(_)) | None => return Ok(()),
        };
        let index = if matches!(shape, Shape::Entity(_)) { &mut self.entities } else { &mut self.surfaces };
        index.set(id, Some(shape.bounds().into()));
        self.all.insert(id, shape);
        Ok(())
    }
}

fn nearest_hit(ray: &Ray, points: &[Vec3], triangles: &[[u32; 3]]) -> Option<(RayHit, Option<usize>)> {
    let hits = triangles.iter().filter_map(|corners| ray.on_triangle(corners.map(|it| points[it as usize])));
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|hit| (hit, None))
}

impl Shape {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Brush { solid, .. } => Bounds::of(solid.extent().map(DVec3::as_vec3)),
            Self::Mesh { points, .. } => Bounds::of(points.iter().copied()),
            Self::Model { model, transform, clip } => {
                let bounds = model.bounds(*clip).transformed(transform).valid();
                bounds.unwrap_or(Bounds::around(transform.translation.into(), 0.0))
            }
            Self::Terrain(terrain) => terrain.bounds(),
            Self::Entity(position) => Bounds::around(position.as_vec3(), ENTITY_RADIUS),
        }
    }

    /// Exact for a brush, a point for an entity, and for a model that of its rest pose.
    fn extent(&self) -> [DVec3; 2] {
        let bounds = match self {
            Self::Brush { solid, .. } => return solid.extent(),
            Self::Entity(position) => return [*position; 2],
            Self::Model { model, transform, .. } => model.bounds(None).transformed(transform).valid(),
            Self::Mesh { .. } | Self::Terrain(_) => None,
        };
        <[Vec3; 2]>::from(bounds.unwrap_or_else(|| self.bounds()))
            .map(|it| crate::tools::Snapping::FINE.point(it.as_dvec3()))
    }

    /// Of a brush or a mesh.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let (solid, mesh) = match self {
            Self::Brush { solid, .. } => (Some(solid), None),
            Self::Mesh { points, triangles } => (None, Some((points, triangles))),
            Self::Model { .. } | Self::Entity(_) | Self::Terrain(_) => (None, None),
        };
        let of_mesh = mesh.into_iter().flat_map(|(points, triangles)| {
            let sides = triangles.iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
            sides.filter(|[from, to]| from < to).map(|side| side.map(|corner| points[*corner as usize]))
        });
        solid.into_iter().flat_map(Solid::edges).map(|edge| edge.map(DVec3::as_vec3)).chain(of_mesh)
    }

    /// With the face, for a brush.
    pub fn cast(&self, ray: &Ray, time: f64) -> Option<(RayHit, Option<usize>)> {
        match self {
            Self::Brush { solid, .. } => solid.cast(ray).map(|(hit, face)| (hit, Some(face))),
            Self::Mesh { points, triangles } => nearest_hit(ray, points, triangles),
            Self::Model { model, transform, clip } => {
                let (mut points, triangles) = model.triangles(&model.pose(*clip, time));
                points.iter_mut().for_each(|point| *point = transform.transform_point3(*point));
                nearest_hit(ray, &points, &triangles)
            }
            Self::Terrain(terrain) => {
                terrain.cast(ray.origin, ray.direction).map(|(distance, normal)| (RayHit { distance, normal }, None))
            }
            Self::Entity(_) => None,
        }
    }

    /// Of a mesh, or of a model that plays no clip, in the world.
    pub fn still_triangles(&self) -> Vec<[Vec3; 3]> {
        match self {
            Self::Mesh { points, triangles } => {
                triangles.iter().map(|it| it.map(|corner| points[corner as usize])).collect()
            }
            Self::Model { model, transform, clip: None } => {
                let (points, triangles) = model.triangles(&model.pose(None, 0.0));
                triangles
                    .iter()
                    .map(|it| it.map(|corner| transform.transform_point3(points[corner as usize])))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Document {
    /// None for an entity that has brushes, since it is wherever they are.
    pub(crate) fn shape(&self, id: Id) -> Option<&Shape> {
        self.shapes.all.get(&id).filter(|shape| !matches!(shape, Shape::Entity(_)) || !self.tree.has_children(id))
    }

    pub fn solid(&self, id: Id) -> Option<&Solid> {
        if let Shape::Brush { solid, .. } = self.shapes.all.get(&id)? { Some(solid) } else { None }
    }

    pub(crate) fn is_volume(&self, id: Id) -> bool {
        matches!(self.shapes.all.get(&id), Some(Shape::Brush { is_volume: true, .. }))
    }

    /// The least and the greatest corner.
    pub fn extent_of(&self, ids: impl IntoIterator<Item = Id>) -> Option<[DVec3; 2]> {
        let extents = ids.into_iter().filter_map(|id| self.shape(id)).map(Shape::extent);
        extents.reduce(|[min, max], [low, high]| [min.min(low), max.max(high)])
    }

    /// With room for icons and clips.
    pub fn bounds_of(&self, ids: impl IntoIterator<Item = Id>) -> Option<Bounds> {
        ids.into_iter().filter_map(|id| self.shape(id)).map(Shape::bounds).reduce(Bounds::union)
    }

    pub fn selection_bounds(&self) -> Option<Bounds> {
        self.bounds_of(self.affected().into_iter().chain(self.selected_faces().iter().map(|(id, _)| *id)))
    }

    /// Around the brushes and models, or if there are none, around the entities.
    pub fn level_bounds(&self) -> Option<Bounds> {
        self.shapes.surfaces.extent().or(self.shapes.entities.extent()).map(|[min, max]| Bounds { min, max })
    }
}
