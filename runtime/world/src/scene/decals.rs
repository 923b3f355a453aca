//! Decals: the triangles under a box, cut to it. Each is made when first seen, and again after what is under it
//! changes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::{Affine3A, DVec3, Vec2, Vec3, Vec4};
use transom_core::model::{Mesh, Vertex};
use transom_core::{Bounds, Material, Model, Opacity};
use transom_geometry::Plane;

use super::StaticScene;
use super::components::UNIT_CUBE;
use super::pieces::{Piece, Source};

/// In metres toward the projector, and not along each normal, which would open cracks at edges.
const LIFT: f32 = 0.004;
/// It fades out on surfaces that lean away so far that it would be smeared, between these cosines.
const FACING: [f32; 2] = [0.15, 0.35];

/// Of one decal. An entity that is dragged across it leaves one at each place.
const MAX_CUTS: usize = 256;

pub struct Decal {
    placement: Affine3A,
    material: Arc<Material>,
    piece: Mutex<Option<Arc<Piece>>>,
    /// Where the level has it. Entities are cut where the level has them too, so this holds wherever either goes.
    rest: Affine3A,
    on_entities: Arc<Mutex<Vec<Cut>>>,
}

/// What it leaves on a model, or on an entity's faces, at one place.
struct Cut {
    of: Weak<Model>,
    at: Affine3A,
    piece: Option<Arc<Piece>>,
}

impl Decal {
    pub fn new(placement: Affine3A, material: &Material, color: Vec4) -> Self {
        let material = Material { color: material.color * color, opacity: Opacity::Blended, ..material.clone() };
        Self {
            placement,
            material: material.into(),
            piece: Mutex::default(),
            rest: placement,
            on_entities: Arc::default(),
        }
    }

    pub fn moved(&self, by: &Affine3A) -> Self {
        Self {
            placement: *by * self.placement,
            material: self.material.clone(),
            piece: Mutex::default(),
            rest: self.rest,
            on_entities: self.on_entities.clone(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        UNIT_CUBE.transformed(&self.placement).grown(LIFT)
    }

    pub fn forget(&self) {
        *self.piece.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn piece(&self, scene: &StaticScene) -> Arc<Piece> {
        let make = || self.piece_of(self.project(scene));
        self.piece.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(make).clone()
    }

    fn piece_of(&self, mesh: Mesh) -> Arc<Piece> {
        Piece::whole(Model::from_meshes([(mesh.into(), self.material.clone())]).into(), Source::Decal).into()
    }

    /// On a model of an entity, where the level has both. None if it misses.
    pub fn piece_on(&self, model: &Arc<Model>, at: &Affine3A) -> Option<Arc<Piece>> {
        let mut cuts = self.on_entities.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cut) = cuts.iter().find(|cut| cut.of.as_ptr() == Arc::as_ptr(model) && cut.at == *at) {
            return cut.piece.clone();
        }
        let mut mesh = Mesh::default();
        model
            .parts
            .iter()
            .filter(|part| !part.mesh.is_skinned())
            .for_each(|part| cut(&self.rest, &part.mesh, at, &mut mesh));
        let piece = (!mesh.indices.is_empty()).then(|| self.piece_of(mesh));
        if cuts.len() == MAX_CUTS {
            cuts.remove(0);
        }
        cuts.push(Cut { of: Arc::downgrade(model), at: *at, piece: piece.clone() });
        piece
    }

    fn project(&self, scene: &StaticScene) -> Mesh {
        let (bounds, mut mesh) = (self.bounds(), Mesh::default());
        let mut regions: Vec<_> = scene.regions.index.overlapping(bounds.into()).collect();
        let mut props: Vec<_> = scene.objects.index.overlapping(bounds.into()).collect();
        regions.sort_unstable();
        props.sort_unstable();
        for region in regions.into_iter().filter_map(|id| scene.baked.regions.get(&id)) {
            let drawn = region
                .batches
                .iter()
                .filter(|batch| batch.key.role.is_drawn_in_game() && !batch.key.covered && !batch.key.excluded);
            drawn.for_each(|batch| cut(&self.placement, &batch.mesh, &Affine3A::IDENTITY, &mut mesh));
        }
        let chunks = scene.terrains.pieces(Some(bounds.center()), |[min, max]| bounds.touches(Bounds { min, max }));
        for (_, piece) in &chunks {
            cut(&self.placement, &piece.parts[0].mesh, &Affine3A::IDENTITY, &mut mesh);
        }
        for prop in props.into_iter().filter_map(|id| scene.objects.get(id)) {
            let parts =
                prop.pieces.iter().flat_map(|pieces| &pieces.model.parts).filter(|part| !part.mesh.is_skinned());
            parts.for_each(|part| cut(&self.placement, &part.mesh, &prop.transform, &mut mesh));
        }
        mesh
    }
}

fn cut(placement: &Affine3A, source: &Mesh, transform: &Affine3A, out: &mut Mesh) {
    let (to_box, toward) = (placement.inverse() * *transform, placement.transform_vector3(Vec3::Z).normalize());
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|normal| Plane { normal, distance: 0.5 });
    for corners in source.triangles() {
        let mut local = corners.map(|corner| to_box.transform_point3(source.vertices[corner as usize].position));
        if !Bounds::of(local).touches(UNIT_CUBE) {
            continue;
        }
        if transform.matrix3.determinant() < 0.0 {
            local.swap(1, 2);
        }
        let [a, b, c] = local.map(|corner| placement.transform_point3(corner));
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let alpha = ((normal.dot(toward) - FACING[0]) / (FACING[1] - FACING[0]) * 255.0) as u8;
        if alpha == 0 {
            continue;
        }
        let inside = sides.clone().fold(local.map(Vec3::as_dvec3).to_vec(), |polygon, side| side.keep_behind(polygon));
        out.push_polygon(inside.into_iter().map(DVec3::as_vec3).map(|corner| Vertex {
            color: [255, 255, 255, alpha],
            ..Vertex::new(
                placement.transform_point3(corner) + toward * LIFT,
                normal,
                Vec2::new(0.5 + corner.x, 0.5 - corner.y),
            )
        }));
    }
}
