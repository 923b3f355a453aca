//! Where each object is, indexed by space.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DVec3, Vec3};
use transom_formats::level::{Entity, Kind, Object, Terrain};
use transom_formats::model::Mesh;
use transom_formats::{Assets, Body, Bounds, Id, Model, Schemas};
use transom_geometry::{Ray, RayHit, Solid, SolidError, SpatialIndex};

use crate::Document;

/// The room that an entity takes for framing, in metres.
pub(crate) const ENTITY_RADIUS: f32 = 0.25;

/// Half of what a click on a portal hits, in metres: most of one of the usual size.
const PORTAL_GRIP: Vec3 = Vec3::new(0.55, 1.05, 0.01);

pub(crate) enum Shape {
    Brush { solid: Solid, is_volume: bool },
    Mesh { points: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Model { model: Arc<Model>, transform: Affine3A, clip: Option<usize> },
    Entity(Figure),
    Terrain(Terrain),
}

/// An entity: a point, and whatever models or box its class gives it.
pub(crate) struct Figure {
    pub position: DVec3,
    transform: Affine3A,
    pub models: Vec<Arc<Model>>,
    body: Body,
    /// What can be clicked of one that lies flat on a surface, in its own axes.
    pane: Option<Bounds>,
}

impl Figure {
    fn new(entity: &Entity, schemas: &Schemas, assets: &Assets) -> Self {
        let class = schemas.class(&entity.class);
        let models = class.iter().flat_map(|class| class.models(&entity.properties)).flatten();
        Self {
            position: entity.transform.position,
            transform: entity.transform.matrix(),
            models: models.map(|path| assets.model(&path)).collect(),
            body: class.map_or(Body::None, |class| class.body),
            pane: class.filter(|it| it.placing.faces_surface && it.pointer == Some(Vec3::Z)).map(|class| {
                let half = if class.placing.fits_surface { PORTAL_GRIP } else { Vec3::splat(0.5) };
                Bounds { min: -half, max: half }
            }),
        }
    }

    fn box_corners(&self) -> Option<[Vec3; 8]> {
        let corners = || Bounds::around(Vec3::ZERO, 0.5).corners().map(|it| self.transform.transform_point3(it));
        matches!(self.body, Body::Volume(_) | Body::Storage).then(corners)
    }

    /// None for a mere point.
    fn bounds(&self) -> Option<Bounds> {
        let of_models = self
            .models
            .iter()
            .map(|model| model.bounds(None))
            .chain(self.pane)
            .map(|it| it.transformed(&self.transform));
        self.box_corners().map(Bounds::of).or_else(|| of_models.reduce(Bounds::union)?.valid())
    }

    /// Of a storage box only the floor is hit, so that things can be put and picked inside.
    fn cast(&self, ray: &Ray) -> Option<(RayHit, Option<usize>)> {
        let of_model = |model: &Arc<Model>| model.triangles(&model.pose(None, 0.0));
        let mut meshes: Vec<_> = self.models.iter().map(of_model).collect();
        if meshes.is_empty() && self.box_corners().is_some() {
            let (mut cube, is_floor) = (Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.5)), self.body == Body::Storage);
            cube.vertices.iter_mut().filter(|_| is_floor).for_each(|vertex| vertex.position.y = -0.5);
            meshes.push((cube.positions(&[]).collect(), cube.indices.as_chunks().0.to_vec()));
        }
        meshes.extend(
            self.pane.map(Mesh::cuboid).map(|it| (it.positions(&[]).collect(), it.indices.as_chunks().0.to_vec())),
        );
        let hits = meshes.into_iter().filter_map(|(mut points, triangles): (Vec<Vec3>, _)| {
            for point in &mut points {
                *point = self.transform.transform_point3(*point);
            }
            nearest_hit(ray, &points, &triangles)
        });
        hits.min_by(|a, b| a.0.distance.total_cmp(&b.0.distance))
    }
}

#[derive(Default)]
pub(crate) struct Shapes {
    all: HashMap<Id, Shape>,
    pub surfaces: SpatialIndex<Id>,
    pub entities: SpatialIndex<Id>,
}

impl Shapes {
    /// A brush that is no solid is left without a shape, as is whatever only holds other objects.
    pub fn update(
        &mut self,
        id: Id,
        object: Option<&Object>,
        schemas: &Schemas,
        assets: &Assets,
    ) -> Result<(), SolidError> {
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
            Some(Kind::Entity(entity)) => Shape::Entity(Figure::new(entity, schemas, assets)),
            Some(Kind::Terrain(terrain)) => Shape::Terrain(terrain.clone()),
            Some(Kind::Group(_) | Kind::Prefab(_) | Kind::Foliage(_)) | None => return Ok(()),
        };
        let (place, figure) =
            (Some(shape.bounds().into()), if let Shape::Entity(it) = &shape { Some(it) } else { None });
        self.entities.set(id, place.filter(|_| figure.is_some()));
        self.surfaces.set(id, place.filter(|_| figure.is_none_or(|it| it.bounds().is_some())));
        self.all.insert(id, shape);
        Ok(())
    }
}

pub(crate) fn nearest_hit(ray: &Ray, points: &[Vec3], triangles: &[[u32; 3]]) -> Option<(RayHit, Option<usize>)> {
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
            Self::Entity(it) => it.bounds().unwrap_or(Bounds::around(it.position.as_vec3(), ENTITY_RADIUS)),
        }
    }

    /// Exact for a brush, a point for a bare entity, and for a model that of its rest pose.
    fn extent(&self) -> [DVec3; 2] {
        let bounds = match self {
            Self::Brush { solid, .. } => return solid.extent(),
            Self::Entity(it) if it.bounds().is_none() || it.pane.is_some() => return [it.position; 2],
            Self::Model { model, transform, .. } => model.bounds(None).transformed(transform).valid(),
            Self::Mesh { .. } | Self::Terrain(_) | Self::Entity(_) => None,
        };
        <[Vec3; 2]>::from(bounds.unwrap_or_else(|| self.bounds()))
            .map(|it| crate::tools::Snapping::FINE.point(it.as_dvec3()))
    }

    /// Of a brush, a mesh, or an entity's box.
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
        let corners = if let Self::Entity(figure) = self { figure.box_corners() } else { None };
        let of_box = corners.into_iter().flat_map(|corners| {
            let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
            pairs.filter(|[from, to]| from != to).map(move |pair| pair.map(|corner| corners[corner]))
        });
        solid.into_iter().flat_map(Solid::edges).map(|edge| edge.map(DVec3::as_vec3)).chain(of_mesh).chain(of_box)
    }

    /// With the face, for a brush.
    pub fn cast(&self, ray: &Ray, time: f64) -> Option<(RayHit, Option<usize>)> {
        match self {
            Self::Brush { solid, .. } => solid.cast(ray).map(|(hit, face)| (hit, Some(face))),
            Self::Mesh { points, triangles } => nearest_hit(ray, points, triangles),
            Self::Model { model, transform, clip } => {
                let (mut points, triangles) = model.triangles(&model.pose(*clip, time));
                for point in &mut points {
                    *point = transform.transform_point3(*point);
                }
                nearest_hit(ray, &points, &triangles)
            }
            Self::Terrain(terrain) => {
                terrain.cast(ray.origin, ray.direction).map(|(distance, normal)| (RayHit { distance, normal }, None))
            }
            Self::Entity(figure) => figure.cast(ray),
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
        match self.shapes.all.get(&id) {
            Some(Shape::Entity(figure)) => matches!(figure.body, Body::Volume(_)) && figure.models.is_empty(),
            other => matches!(other, Some(Shape::Brush { is_volume: true, .. })),
        }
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
