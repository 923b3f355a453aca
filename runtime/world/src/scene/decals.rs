//! Decals: the triangles under a box, cut to it. Each is made when first seen, and again after what is under it
//! changes.

use std::sync::{Arc, Mutex, PoisonError};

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

pub struct Decal {
    placement: Affine3A,
    material: Arc<Material>,
    piece: Mutex<Option<Arc<Piece>>>,
}

impl Decal {
    pub fn new(placement: Affine3A, material: &Material, color: Vec4) -> Self {
        let material = Material { color: material.color * color, opacity: Opacity::Blended, ..material.clone() };
        Self { placement, material: material.into(), piece: Mutex::default() }
    }

    pub fn moved(&self, by: &Affine3A) -> Self {
        Self { placement: *by * self.placement, material: self.material.clone(), piece: Mutex::default() }
    }

    pub fn bounds(&self) -> Bounds {
        UNIT_CUBE.transformed(&self.placement).grown(LIFT)
    }

    pub fn forget(&self) {
        *self.piece.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn piece(&self, scene: &StaticScene) -> Arc<Piece> {
        let make = || {
            Piece::whole(
                Model::from_meshes([(self.project(scene).into(), self.material.clone())]).into(),
                Source::Decal,
            )
            .into()
        };
        self.piece.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(make).clone()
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
            drawn.for_each(|batch| self.cut(&batch.mesh, &Affine3A::IDENTITY, &mut mesh));
        }
        let chunks = scene.terrains.pieces(Some(bounds.center()), |[min, max]| bounds.touches(Bounds { min, max }));
        for (_, piece) in &chunks {
            self.cut(&piece.parts[0].mesh, &Affine3A::IDENTITY, &mut mesh);
        }
        for prop in props.into_iter().filter_map(|id| scene.objects.get(id)) {
            let parts =
                prop.pieces.iter().flat_map(|pieces| &pieces.model.parts).filter(|part| !part.mesh.is_skinned());
            parts.for_each(|part| self.cut(&part.mesh, &prop.transform, &mut mesh));
        }
        mesh
    }

    fn cut(&self, source: &Mesh, transform: &Affine3A, out: &mut Mesh) {
        let (to_box, toward) =
            (self.placement.inverse() * *transform, self.placement.transform_vector3(Vec3::Z).normalize());
        let sides =
            DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|normal| Plane { normal, distance: 0.5 });
        for corners in source.triangles() {
            let mut local = corners.map(|corner| to_box.transform_point3(source.vertices[corner as usize].position));
            if !Bounds::of(local).touches(UNIT_CUBE) {
                continue;
            }
            if transform.matrix3.determinant() < 0.0 {
                local.swap(1, 2);
            }
            let [a, b, c] = local.map(|corner| self.placement.transform_point3(corner));
            let normal = (b - a).cross(c - a).normalize_or_zero();
            let alpha = ((normal.dot(toward) - FACING[0]) / (FACING[1] - FACING[0]) * 255.0) as u8;
            if alpha == 0 {
                continue;
            }
            let inside =
                sides.clone().fold(local.map(Vec3::as_dvec3).to_vec(), |polygon, side| side.keep_behind(polygon));
            out.push_polygon(inside.into_iter().map(DVec3::as_vec3).map(|corner| Vertex {
                color: [255, 255, 255, alpha],
                ..Vertex::new(
                    self.placement.transform_point3(corner) + toward * LIFT,
                    normal,
                    Vec2::new(0.5 + corner.x, 0.5 - corner.y),
                )
            }));
        }
    }
}
