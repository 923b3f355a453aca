//! Where each object is, indexed by space.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Affine3A, DVec3, Vec3};
use rayon::prelude::*;
use transom_assets::Assets;
use transom_core::component::{HEIGHT, WIDTH, portal_half_size};
use transom_core::model::Mesh;
use transom_core::{Body, Bounds, Id, Model, Schemas};
use transom_geometry::{Plane, Ray, RayHit, Solid, SolidCache, SolidError, SpatialIndex};
use transom_interop::game::{self, Definitions};
use transom_interop::map_keys;
use transom_level::{Entity, Kind, Object, Terrain};

use crate::model::selection::FaceId;
use crate::model::snapping::Snapping;
use crate::model::viewport::Hit;

/// The room that an entity takes for framing, in metres.
pub(crate) const ENTITY_RADIUS: f32 = 0.25;
/// What a click hits of a portal with no size of its own, in metres: most of one of the usual size.
const PORTAL_GRIP: [f32; 2] = [1.1, 2.1];

pub(crate) enum Shape {
    Brush {
        solid: Arc<Solid>,
        is_volume: bool,
    },
    Mesh {
        points: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    },
    Model {
        model: Arc<Model>,
        transform: Affine3A,
        clip: Option<usize>,
    },
    // Boxed, since each of a level's objects pays for the largest of these.
    Entity(Box<EntityShape>),
    Terrain(Box<Terrain>),
    /// A spline, as the points that it passes through.
    Curve(Vec<Vec3>),
}

/// An entity: a point, and whatever models or box its class gives it.
pub(crate) struct EntityShape {
    pub position: DVec3,
    transform: Affine3A,
    pub models: Vec<Arc<Model>>,
    body: Body,
    /// What can be clicked of one that lies flat on a surface, in its own axes.
    pane: Option<Bounds>,
    /// The box that its game gives its class, which never turns.
    pub hull: Option<Bounds>,
    has_children: bool,
}

impl EntityShape {
    fn new(entity: &Entity, schemas: &Schemas, definitions: &Definitions, assets: &Assets) -> Self {
        let class = schemas.class(&entity.class);
        let of_game = definitions.class(&entity.class).filter(|defined| class.is_none() && !defined.is_solid);
        let shown = of_game.and_then(|_| game::placement(entity, definitions, assets));
        let corner = |offset: DVec3| (entity.transform.position + map_keys::position_of(offset.into())).as_vec3();
        let models = class.iter().flat_map(|class| class.models(&entity.properties)).flatten();
        Self {
            position: entity.transform.position,
            transform: shown.as_ref().map_or(entity.transform, |shown| shown.transform).matrix(),
            models: models.chain(shown.map(|shown| shown.model)).map(|path| assets.model(&path)).collect(),
            hull: of_game.map(|defined| Bounds::of(defined.size.map(corner))),
            has_children: false,
            body: class.map_or(Body::None, |class| class.body),
            pane: class.filter(|class| class.placing.faces_surface && class.pointer == Some(Vec3::Z)).map(|class| {
                let own = [WIDTH, HEIGHT].map(|key| class.get(key, &entity.properties));
                let half = if class.placing.fits_surface {
                    portal_half_size(own, PORTAL_GRIP).extend(0.01)
                } else {
                    Vec3::splat(0.5)
                };
                Bounds { min: -half, max: half }
            }),
        }
    }

    fn box_corners(&self) -> Option<[Vec3; 8]> {
        let corners =
            || Bounds::around(Vec3::ZERO, 0.5).corners().map(|corner| self.transform.transform_point3(corner));
        matches!(self.body, Body::Volume(_) | Body::Storage).then(corners)
    }

    /// None for a mere point.
    fn bounds(&self) -> Option<Bounds> {
        let of_models = self
            .models
            .iter()
            .map(|model| model.bounds(None))
            .chain(self.pane)
            .map(|bounds| bounds.transformed(&self.transform));
        self.box_corners().map(Bounds::of).or_else(|| of_models.reduce(Bounds::union)?.valid()).or(self.hull)
    }

    /// Of a storage box only the floor is hit, so that things can be put and picked inside.
    fn cast(&self, ray: &Ray) -> Option<(RayHit, Option<usize>)> {
        // The camera begins inside the player start.
        if self.hull.is_some_and(|hull| hull.distance_to(ray.origin) == 0.0) {
            return None;
        }
        if let Some(hull) = self.hull.filter(|_| self.models.is_empty()).map(Mesh::cuboid) {
            return nearest_hit(ray, &Vec::from_iter(hull.positions(&[])), hull.indices.as_chunks().0);
        }
        let of_model = |model: &Arc<Model>| model.triangles(&model.pose(None, 0.0));
        let mut meshes: Vec<_> = self.models.iter().map(of_model).collect();
        if meshes.is_empty() && self.box_corners().is_some() {
            let mut cube = Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.5));
            if self.body == Body::Storage {
                cube.vertices.iter_mut().for_each(|vertex| vertex.position.y = -0.5);
            }
            meshes.push((cube.positions(&[]).collect(), cube.indices.as_chunks().0.to_vec()));
        }
        meshes.extend(
            self.pane
                .map(Mesh::cuboid)
                .map(|mesh| (mesh.positions(&[]).collect(), mesh.indices.as_chunks().0.to_vec())),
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
pub struct ShapeIndex {
    all: HashMap<Id, Shape>,
    pub(crate) surfaces: SpatialIndex<Id>,
    pub(crate) entities: SpatialIndex<Id>,
    /// For whoever else needs these brushes solved.
    pub solids: SolidCache,
}

impl ShapeIndex {
    /// On all cores. For as long as the result is held, updating these objects solves nothing.
    pub(crate) fn solve_ahead<'a>(&self, objects: impl Iterator<Item = &'a Arc<Object>>) -> Vec<Arc<Solid>> {
        let brushes = Vec::from_iter(objects.filter_map(|object| object.brush()));
        brushes.par_iter().with_min_len(256).filter_map(|brush| self.solids.solve(brush.planes()).ok()).collect()
    }

    pub(super) fn set_has_children(&mut self, id: Id, has_children: bool) {
        if let Some(Shape::Entity(entity)) = self.all.get_mut(&id) {
            entity.has_children = has_children;
        }
    }

    /// A brush that is no solid is left without a shape, as is whatever only holds other objects.
    pub(super) fn update(
        &mut self,
        id: Id,
        object: Option<&Object>,
        schemas: &Schemas,
        definitions: &Definitions,
        assets: &Assets,
    ) -> Result<(), SolidError> {
        // Held until the new shape is made, so that a brush whose planes are the same is not solved again.
        let _previous = self.all.remove(&id);
        self.surfaces.set(id, None);
        self.entities.set(id, None);
        let shape = match object.map(|object| &object.kind) {
            Some(Kind::Brush(brush)) => {
                Shape::Brush { solid: self.solids.solve(brush.planes())?, is_volume: brush.is_volume() }
            }
            Some(Kind::Mesh(sheet)) => Shape::Mesh {
                points: sheet.points.iter().map(|point| point.as_vec3()).collect(),
                triangles: sheet.triangles().collect(),
            },
            Some(Kind::Model(placement)) => {
                let model = assets.model(&placement.model);
                Shape::Model { transform: placement.transform.matrix(), clip: model.find_clip(&placement.clip), model }
            }
            Some(Kind::Entity(entity)) => Shape::Entity(EntityShape::new(entity, schemas, definitions, assets).into()),
            Some(Kind::Terrain(terrain)) => Shape::Terrain(terrain.clone().into()),
            Some(Kind::Spline(spline)) => {
                Shape::Curve(spline.curve().stations.iter().map(|station| station.position.as_vec3()).collect())
            }
            Some(Kind::Group(_) | Kind::Prefab(_) | Kind::Foliage(_) | Kind::Shape(_) | Kind::Array(_)) | None => {
                return Ok(());
            }
        };
        let place = Some(shape.bounds().into());
        if matches!(shape, Shape::Entity(_)) {
            self.entities.set(id, place);
        }
        if !matches!(&shape, Shape::Entity(entity) if entity.bounds().is_none()) {
            self.surfaces.set(id, place);
        }
        self.all.insert(id, shape);
        Ok(())
    }

    /// None for an entity that has brushes, since it is wherever they are.
    pub(crate) fn shape(&self, id: Id) -> Option<&Shape> {
        self.all.get(&id).filter(|shape| !matches!(shape, Shape::Entity(entity) if entity.has_children))
    }

    pub fn solid(&self, id: Id) -> Option<&Solid> {
        if let Shape::Brush { solid, .. } = self.all.get(&id)? { Some(solid) } else { None }
    }

    pub(crate) fn is_volume(&self, id: Id) -> bool {
        match self.all.get(&id) {
            Some(Shape::Entity(figure)) => matches!(figure.body, Body::Volume(_)) && figure.models.is_empty(),
            other => matches!(other, Some(Shape::Brush { is_volume: true, .. } | Shape::Curve(_))),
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

    /// Around the brushes and models, or if there are none, around the entities.
    pub fn level_bounds(&self) -> Option<Bounds> {
        self.surfaces.extent().or(self.entities.extent()).map(|[min, max]| Bounds { min, max })
    }

    pub fn faces_of(&self, id: Id) -> impl Iterator<Item = FaceId> {
        self.solid(id).into_iter().flat_map(move |solid| solid.sides().map(move |(index, _)| (id, index)))
    }

    /// The faces of some brushes that lie in a face's plane.
    pub(crate) fn coplanar_faces(
        &self,
        (id, face): FaceId,
        brushes: impl Iterator<Item = Id>,
    ) -> impl Iterator<Item = FaceId> {
        let plane = self.solid(id).map(|solid| solid.planes[face]);
        let is_in_it = move |(id, face): &FaceId| {
            plane.zip(self.solid(*id)).is_some_and(|(plane, solid)| solid.planes[*face].coincides_with(&plane))
        };
        brushes.flat_map(|id| self.faces_of(id)).filter(is_in_it)
    }

    pub(crate) fn hit(&self, id: Id, ray: &Ray, time: f64) -> Option<(f32, Hit)> {
        let (RayHit { distance, normal }, face) = self.shape(id)?.cast(ray, time)?;
        Some((distance, Hit { id, point: ray.at(distance), normal, face }))
    }

    /// Whether a ray meets anything but one object within some distance, whatever is hidden or selected.
    pub(crate) fn meets_other_than(&self, own: Id, ray: &Ray, reach: f32) -> bool {
        let mut near = self.surfaces.crossed(ray, reach).filter(|id| *id != own && !self.is_volume(*id));
        near.any(|id| self.hit(id, ray, 0.0).is_some_and(|(distance, _)| distance <= reach))
    }

    /// Snapped across the surface, and then put back on it.
    pub(crate) fn snapped_on(&self, hit: &Hit, snapping: Snapping) -> DVec3 {
        self.onto_surface(hit, snapping.point(hit.point.as_dvec3()), hit.normal.abs().max_position())
    }

    /// Moves a point along an axis into the plane of what was hit: exactly, if that is a brush.
    pub(crate) fn onto_surface(&self, hit: &Hit, mut point: DVec3, axis: usize) -> DVec3 {
        let exact = hit.face.zip(self.solid(hit.id)).map(|(face, solid)| solid.planes[face]);
        let plane = exact.unwrap_or(Plane::at(hit.point.as_dvec3(), hit.normal.as_dvec3()));
        point[axis] = 0.0;
        point[axis] = 0.0 - plane.height_of(point) / plane.normal[axis];
        // A plane through turned points is off by rounding, which must not be saved.
        let round = Snapping::FINE.length(point[axis]);
        if exact.is_none() || (round - point[axis]).abs() < 1e-9 {
            point[axis] = round;
        }
        point
    }
}

pub(crate) fn nearest_hit(ray: &Ray, points: &[Vec3], triangles: &[[u32; 3]]) -> Option<(RayHit, Option<usize>)> {
    let hits = triangles.iter().filter_map(|corners| ray.on_triangle(corners.map(|corner| points[corner as usize])));
    hits.min_by(|a, b| a.distance.total_cmp(&b.distance)).map(|hit| (hit, None))
}

impl Shape {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Brush { solid, .. } => Bounds::of(solid.extent().map(DVec3::as_vec3)),
            Self::Mesh { points, .. } | Self::Curve(points) => Bounds::of(points.iter().copied()),
            Self::Model { model, transform, clip } => {
                let bounds = model.bounds(*clip).transformed(transform).valid();
                bounds.unwrap_or(Bounds::around(transform.translation.into(), 0.0))
            }
            Self::Terrain(terrain) => terrain.bounds(),
            Self::Entity(entity) => entity.bounds().unwrap_or(Bounds::around(entity.position.as_vec3(), ENTITY_RADIUS)),
        }
    }

    /// Exact for a brush, a point for a bare entity, and for a model that of its rest pose.
    fn extent(&self) -> [DVec3; 2] {
        let bounds = match self {
            Self::Brush { solid, .. } => return solid.extent(),
            Self::Entity(entity) if entity.bounds().is_none() || entity.pane.or(entity.hull).is_some() => {
                return [entity.position; 2];
            }
            Self::Model { model, transform, .. } => model.bounds(None).transformed(transform).valid(),
            Self::Mesh { .. } | Self::Terrain(_) | Self::Entity(_) | Self::Curve(_) => None,
        };
        <[Vec3; 2]>::from(bounds.unwrap_or_else(|| self.bounds())).map(|corner| Snapping::FINE.point(corner.as_dvec3()))
    }

    /// Of a brush, a mesh, a spline, or an entity's box.
    pub fn edges(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let (solid, mesh) = match self {
            Self::Brush { solid, .. } => (Some(solid.as_ref()), None),
            Self::Mesh { points, triangles } => (None, Some((points, triangles))),
            Self::Model { .. } | Self::Entity(_) | Self::Terrain(_) | Self::Curve(_) => (None, None),
        };
        let of_curve = if let Self::Curve(points) = self { &points[..] } else { &[] }.array_windows().copied();
        let of_mesh = mesh.into_iter().flat_map(|(points, triangles)| {
            let sides = triangles.iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
            sides.filter(|[from, to]| from < to).map(|side| side.map(|corner| points[*corner as usize]))
        });
        let corners = if let Self::Entity(figure) = self { figure.box_corners() } else { None };
        let of_box = corners.into_iter().flat_map(|corners| {
            let pairs = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit]));
            pairs.filter(|[from, to]| from != to).map(move |pair| pair.map(|corner| corners[corner]))
        });
        solid
            .into_iter()
            .flat_map(Solid::edges)
            .map(|edge| edge.map(DVec3::as_vec3))
            .chain(of_mesh)
            .chain(of_box)
            .chain(of_curve)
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
            Self::Curve(_) => None,
        }
    }

    /// Of a mesh, or of a model that plays no clip, in the world.
    pub fn still_triangles(&self) -> Vec<[Vec3; 3]> {
        match self {
            Self::Mesh { points, triangles } => {
                triangles.iter().map(|triangle| triangle.map(|corner| points[corner as usize])).collect()
            }
            Self::Model { model, transform, clip: None } => {
                let (points, triangles) = model.triangles(&model.pose(None, 0.0));
                triangles
                    .iter()
                    .map(|triangle| triangle.map(|corner| transform.transform_point3(points[corner as usize])))
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}
