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
use super::regions::material_of;

/// In metres toward the projector, and not along each normal, which would open cracks at edges.
const LIFT: f32 = 0.004;
/// It fades out on surfaces that lean away so far that it would be smeared, between these cosines.
const FACING: [f32; 2] = [0.15, 0.35];

/// Of one decal. An entity that is dragged across it leaves one at each place.
const MAX_CUTS: usize = 256;

pub struct Decal {
    placement: Affine3A,
    material: Arc<Material>,
    pieces: Mutex<Option<Vec<Arc<Piece>>>>,
    /// Where the level has it. Entities are cut where the level has them too, so this holds wherever either goes.
    rest: Affine3A,
    on_entities: Arc<Mutex<Vec<Cut>>>,
}

/// What it leaves on a model, or on an entity's faces, at one place.
struct Cut {
    of: Weak<Model>,
    at: Affine3A,
    pieces: Vec<Arc<Piece>>,
}

impl Decal {
    pub fn new(placement: Affine3A, material: &Material, color: Vec4) -> Self {
        let material = Material { color: material.color * color, opacity: Opacity::Blended, ..material.clone() };
        Self {
            placement,
            material: material.into(),
            pieces: Mutex::default(),
            rest: placement,
            on_entities: Arc::default(),
        }
    }

    pub fn moved(&self, by: &Affine3A) -> Self {
        Self {
            placement: *by * self.placement,
            material: self.material.clone(),
            pieces: Mutex::default(),
            rest: self.rest,
            on_entities: self.on_entities.clone(),
        }
    }

    pub fn bounds(&self) -> Bounds {
        UNIT_CUBE.transformed(&self.placement).grown(LIFT)
    }

    pub fn forget(&self) {
        *self.pieces.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    pub fn pieces(&self, scene: &StaticScene) -> Vec<Arc<Piece>> {
        let make = || self.project(scene).into_pieces(&self.material);
        self.pieces.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(make).clone()
    }

    /// On a model of an entity, where the level has both.
    pub fn pieces_on(&self, model: &Arc<Model>, at: &Affine3A) -> Vec<Arc<Piece>> {
        let mut cuts = self.on_entities.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(cut) = cuts.iter().find(|cut| cut.of.as_ptr() == Arc::as_ptr(model) && cut.at == *at) {
            return cut.pieces.clone();
        }
        let mut imprint = Imprint::new(self.rest);
        imprint.add_model(model, at);
        let pieces = imprint.into_pieces(&self.material);
        if cuts.len() == MAX_CUTS {
            cuts.remove(0);
        }
        cuts.push(Cut { of: Arc::downgrade(model), at: *at, pieces: pieces.clone() });
        pieces
    }

    fn project(&self, scene: &StaticScene) -> Imprint {
        let (bounds, mut imprint) = (self.bounds(), Imprint::new(self.placement));
        let mut regions: Vec<_> = scene.regions.index.overlapping(bounds.into()).collect();
        let mut props: Vec<_> = scene.objects.index.overlapping(bounds.into()).collect();
        regions.sort_unstable();
        props.sort_unstable();
        let batches =
            regions.into_iter().filter_map(|id| scene.baked.regions.get(&id)).flat_map(|region| &region.batches);
        for batch in batches.filter(|batch| {
            !batch.key.blend && batch.key.role.is_drawn_in_game() && !batch.key.covered && !batch.key.excluded
        }) {
            let material = material_of(&batch.key, &scene.assets.material(&batch.key.material));
            if material.opacity != Opacity::Blended {
                imprint.add(&batch.mesh, &batch.mesh.indices, &Affine3A::IDENTITY, false);
                continue;
            }
            for (_, range) in &batch.ranges {
                let indices = &batch.mesh.indices[range.start as usize..range.end as usize];
                imprint.add(&batch.mesh, indices, &Affine3A::IDENTITY, true);
            }
        }
        for (_, piece) in scene.terrains.pieces(Some(bounds.center()), |[min, max]| bounds.touches(Bounds { min, max }))
        {
            let mesh = &piece.parts[0].mesh;
            imprint.add(mesh, &mesh.indices, &Affine3A::IDENTITY, false);
        }
        for prop in props.into_iter().filter_map(|id| scene.objects.get(id)) {
            prop.pieces.iter().for_each(|pieces| imprint.add_model(&pieces.model, &prop.transform));
        }
        imprint
    }
}

/// The triangles that a decal leaves. Those on something translucent are kept apart, to be drawn just after it.
struct Imprint {
    placement: Affine3A,
    on_opaque: Mesh,
    on_glass: Vec<(Mesh, Source)>,
}

impl Imprint {
    fn new(placement: Affine3A) -> Self {
        Self { placement, on_opaque: Mesh::default(), on_glass: Vec::new() }
    }

    fn add(&mut self, source: &Mesh, indices: &[u32], transform: &Affine3A, is_translucent: bool) {
        if !is_translucent {
            return cut(&self.placement, source, indices, transform, &mut self.on_opaque);
        }
        let mut mesh = Mesh::default();
        cut(&self.placement, source, indices, transform, &mut mesh);
        let middle = Bounds::of(indices.iter().map(|index| source.vertices[*index as usize].position)).center();
        self.on_glass.push((mesh, Source::DecalOnGlass { center: transform.transform_point3(middle) }));
    }

    fn add_model(&mut self, model: &Model, transform: &Affine3A) {
        for part in model.parts.iter().filter(|part| !part.mesh.is_skinned()) {
            let is_translucent = model.material(part, 0).opacity == Opacity::Blended;
            for instance in part.transforms() {
                self.add(&part.mesh, &part.mesh.indices, &(*transform * *instance), is_translucent);
            }
        }
    }

    fn into_pieces(self, material: &Arc<Material>) -> Vec<Arc<Piece>> {
        let all = [(self.on_opaque, Source::Decal)].into_iter().chain(self.on_glass);
        let piece = |(mesh, source): (Mesh, _)| {
            Piece::whole(Model::from_meshes([(mesh.into(), material.clone())]).into(), source).into()
        };
        all.filter(|(mesh, _)| !mesh.indices.is_empty()).map(piece).collect()
    }
}

fn cut(placement: &Affine3A, source: &Mesh, indices: &[u32], transform: &Affine3A, out: &mut Mesh) {
    let (to_box, toward) = (placement.inverse() * *transform, placement.transform_vector3(Vec3::Z).normalize());
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|normal| Plane { normal, distance: 0.5 });
    for corners in indices.as_chunks::<3>().0 {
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
