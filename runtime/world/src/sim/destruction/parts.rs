//! Making parts of a module's brushes and model.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use glam::{Affine3A, DVec3, Vec2, Vec3};
use rapier3d::prelude::{MassProperties, Pose, SharedShape};
use transom_core::component::{CAN_BE_CUT, DENSITY, INSIDE, JOINT_STRENGTH, PATTERN, PIECES, RIND};
use transom_core::model::{Mesh, Vertex};
use transom_core::{Bounds, Id, Material, Model};
use transom_geometry::{Plane, Shading, Shell, Skin};

use super::joints::Joint;
use crate::collision::convex;
use crate::entities::appearance;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;
use crate::scene::pieces::{Piece, Source};
use crate::slicing;

/// How far the cutter sets each cap back, in metres, so that a cut shows and carries no current.
pub(crate) const KERF: f64 = 0.01;
/// Hulls stay this far within their parts, so that one that is freed can slide out from among the others.
pub(crate) const SLACK: f32 = 0.003;
/// In cubic metres. No cut is made that would leave a smaller piece.
const LEAST_VOLUME: f64 = 1e-6;
/// The material of a face that is not drawn.
const UNDRAWN: u32 = u32::MAX;

/// A brush or a model before any cut: what all its pieces share.
pub struct SourceSolid {
    pub module: Id,
    /// Among those of its module.
    pub index: usize,
    pub skin: Skin,
    /// By a facet's number.
    pub materials: Vec<Arc<Material>>,
    /// That of the greatest area.
    pub surface: Arc<Material>,
    pub inside: Option<Arc<Material>>,
    pub rind: f64,
    pub is_model: bool,
    pub can_be_cut: bool,
    /// Of its joints, in pascals. With 0 they never break.
    pub strength: f64,
    density: f64,
}

pub type MeshesByMaterial = Vec<(Arc<Material>, Mesh)>;

/// How a part collides, about its centre.
pub struct Solid {
    pub hulls: Vec<SharedShape>,
    pub inertia: MassProperties,
}

#[derive(Clone)]
pub struct Part {
    pub source_solid: Arc<SourceSolid>,
    /// Shared with snapshots, as are its meshes and its solid.
    pub shell: Arc<Shell>,
    pub bounds: Bounds,
    pub center: Vec3,
    pub mass: f64,
    pub body: Id,
    pub joints: Vec<Joint>,
    /// It holds its body in place, with or without a joint to the level.
    pub is_pinned: bool,
    /// It has come of a cut in Play, and counts toward the level's limit.
    pub is_offcut: bool,
    pub has_kerf: bool,
    pub is_burnt: bool,
    /// An explosion has torn it off.
    pub is_shard: bool,
    pub meshes: Arc<OnceLock<MeshesByMaterial>>,
    solid: Arc<OnceLock<Solid>>,
}

impl Part {
    pub fn new(source_solid: &Arc<SourceSolid>, shell: Shell) -> Self {
        Self {
            source_solid: source_solid.clone(),
            bounds: Bounds::of(shell.extent().map(DVec3::as_vec3)),
            center: shell.center().as_vec3(),
            mass: shell.volume() * source_solid.density,
            body: Id(0),
            joints: Vec::new(),
            is_pinned: false,
            is_offcut: false,
            has_kerf: false,
            is_burnt: false,
            is_shard: false,
            meshes: Arc::default(),
            solid: Arc::default(),
            shell: shell.into(),
        }
    }

    /// As it is seen and touched.
    pub fn outer_shell(&self) -> Shell {
        let thickness = self.shell.volume() / f64::from(self.bounds.size().length_squared());
        self.shell.with_kerf(if self.has_kerf { KERF.min(thickness) } else { 0.0 })
    }

    pub fn solid(&self) -> &Solid {
        self.solid.get_or_init(|| {
            let shell = self.outer_shell();
            let clouds = if self.source_solid.skin.is_convex() { vec![shell.outermost()] } else { shell.hulls() };
            let scale = (1.0 - 2.0 * SLACK / self.bounds.size()).max(Vec3::splat(0.8));
            let hull = |cloud: Vec<DVec3>| {
                convex(&Vec::from_iter(cloud.iter().map(|point| (point.as_vec3() - self.center) * scale)))
            };
            let mut hulls = Vec::from_iter(
                clouds.into_iter().filter_map(hull).filter(|hull| hull.mass_properties(1.0).mass() > 1e-8),
            );
            hulls.extend(hulls.is_empty().then(|| SharedShape::ball(SLACK)));
            let mut inertia: MassProperties = hulls.iter().map(|hull| hull.mass_properties(1.0)).sum();
            inertia.set_mass(self.mass as f32, true);
            Solid { hulls, inertia }
        })
    }

    /// Its hulls, where a motion has taken them.
    pub fn hulls(&self, motion: &Pose) -> impl Iterator<Item = (Pose, &SharedShape)> + use<'_> {
        let pose = *motion * Pose::from_translation(self.center);
        self.solid().hulls.iter().map(move |hull| (pose, hull))
    }
}

/// None if the plane misses, or would only shave it.
pub(super) fn cut(shell: &Shell, plane: &Plane) -> Option<Vec<Shell>> {
    shell.cut(plane).filter(|pieces| pieces.len() > 1 && pieces.iter().all(|piece| piece.volume() > LEAST_VOLUME))
}

pub(super) fn random_direction(random: &mut fastrand::Rng) -> DVec3 {
    (DVec3::from([(); 3].map(|()| random.f64())) - 0.5).normalize_or(DVec3::Y)
}

/// Near its middle, and more or less across its length.
pub(super) fn random_plane(shell: &Shell, random: &mut fastrand::Rng) -> Plane {
    let [min, max] = shell.extent();
    let normal = (random_direction(random) * (max - min)).normalize_or(DVec3::Y);
    Plane::at(shell.center() + random_direction(random) * (max - min) * 0.1, normal)
}

/// Closed models at rest, by their addresses. None for one that is open.
pub type Shells = HashMap<*const Model, Option<Shell>>;

/// With its pre-cut made. None if its model is not closed.
pub fn make_parts(scene: &StaticScene, id: Id, entity: &EntityInstance, shells: &mut Shells) -> Option<Vec<Part>> {
    let whole = source_solids(scene, id, entity, shells)?;
    let parts = Vec::from_iter(whole.iter().map(|solid| Part::new(solid, solid.skin.shell().clone())));
    Some(precut(parts, entity.get(PIECES).round() as usize, entity.get(PATTERN) as u64))
        .filter(|parts| !parts.is_empty())
}

/// Of its brushes, and then of its model. None if that is not closed.
pub(super) fn source_solids(
    scene: &StaticScene,
    id: Id,
    entity: &EntityInstance,
    shells: &mut Shells,
) -> Option<Vec<Arc<SourceSolid>>> {
    let faces = appearance::faces_of(scene, entity);
    let materials = faces.as_ref().map(|faces| faces.model.skins[0].clone()).unwrap_or_default();
    let mut drawn = faces.as_deref().map(triangles_by_brush).unwrap_or_default();
    let of_brushes = entity.source.brushes.iter().filter_map(|(brush, hull)| {
        let own = drawn.remove(brush).unwrap_or_default();
        Some((Shell::around(&hull.points, |corners| dress(corners, &own, &materials)).ok()?, materials.clone(), false))
    });
    let mut originals = Vec::from_iter(of_brushes);
    if let Some(model) = entity.appearance.models[0].as_ref().map(|pieces| &pieces.model) {
        let shell = shells.entry(Arc::as_ptr(model)).or_insert_with(|| slicing::shell_of(model).ok()).clone()?;
        let placed = shell.transformed(&(affine(&entity.rest) * Affine3A::from_scale(entity.scale)).as_daffine3());
        originals.extend((placed.volume() > LEAST_VOLUME).then(|| (placed, model.skins[0].clone(), true)));
    }
    let inside =
        Some(entity.text(INSIDE)).filter(|path| !path.is_empty()).map(|path| scene.assets.material(&path.into()));
    let solid = |(index, (shell, materials, is_model)): (usize, (Shell, Vec<Arc<Material>>, bool))| {
        Arc::new(SourceSolid {
            module: id,
            index,
            surface: materials.get(commonest_material(&shell) as usize).cloned().unwrap_or_else(Material::placeholder),
            skin: Skin::new(shell),
            inside: inside.clone(),
            rind: entity.get(RIND).into(),
            can_be_cut: entity.get(CAN_BE_CUT),
            strength: f64::from(entity.get(JOINT_STRENGTH)) * 1e3,
            density: entity.get(DENSITY).into(),
            materials,
            is_model,
        })
    };
    Some(originals.into_iter().enumerate().map(solid).collect())
}

/// Halves the heaviest until there are enough.
fn precut(mut parts: Vec<Part>, count: usize, seed: u64) -> Vec<Part> {
    let mut random = fastrand::Rng::with_seed(seed);
    for _ in 0..count * 2 {
        let heaviest = (0..parts.len()).max_by(|a, b| parts[*a].mass.total_cmp(&parts[*b].mass));
        let (Some(index), true) = (heaviest, parts.len() < count) else { break };
        if let Some(pieces) = cut(&parts[index].shell, &random_plane(&parts[index].shell, &mut random)) {
            let source_solid = parts.remove(index).source_solid;
            parts.extend(pieces.into_iter().map(|piece| Part::new(&source_solid, piece)));
        }
    }
    parts
}

fn commonest_material(shell: &Shell) -> u32 {
    let mut areas = BTreeMap::<u32, f64>::new();
    for (facet, material) in
        shell.facets().iter().filter_map(|facet| Some((facet, facet.material.filter(|material| *material != UNDRAWN)?)))
    {
        let [a, b, c] = shell.triangle(facet);
        *areas.entry(material).or_default() += (b - a).cross(c - a).length();
    }
    areas.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(UNDRAWN, |(material, _)| material)
}

/// With the number of its material.
type Drawn = ([Vertex; 3], u32);

fn triangles_by_brush(faces: &Piece) -> HashMap<Id, Vec<Drawn>> {
    let (batches, mut found) = (
        if let Source::Region(region) = &faces.source { &region.batches[..] } else { &[] },
        HashMap::<_, Vec<_>>::default(),
    );
    for (material, batch) in
        (0..).zip(batches).filter(|(_, batch)| batch.key.role.is_drawn_in_game() && !batch.key.blend)
    {
        for (brush, range) in &batch.ranges {
            let triangles = batch.mesh.indices[range.start as usize..range.end as usize].as_chunks::<3>().0.iter();
            found
                .entry(*brush)
                .or_default()
                .extend(triangles.map(|corners| (corners.map(|index| batch.mesh.vertices[index as usize]), material)));
        }
    }
    found
}

/// A triangle of a brush's hull looks like the face that it lies in.
fn dress(corners @ [a, b, c]: [Vec3; 3], drawn: &[Drawn], materials: &[Arc<Material>]) -> ([Shading; 3], u32) {
    let facing = (b - a).cross(c - a).normalize_or_zero();
    let normal_of =
        |[a, b, c]: &[Vertex; 3]| (b.position - a.position).cross(c.position - a.position).normalize_or_zero();
    let Some((own @ [origin, one, other], material)) =
        drawn.iter().find(|(own, _)| normal_of(own).dot(facing) > 0.9999)
    else {
        return (Default::default(), UNDRAWN);
    };
    let (u, v, normal) = (one.position - origin.position, other.position - origin.position, normal_of(own));
    let size = materials[*material as usize].image_size().as_vec2();
    let shading = corners.map(|corner| {
        let away = corner - origin.position;
        let shares = Vec2::new(away.cross(v).dot(normal), u.cross(away).dot(normal)) / u.cross(v).dot(normal);
        let texel = origin.uv + (one.uv - origin.uv) * shares.x + (other.uv - origin.uv) * shares.y;
        Shading { normal, uv: texel / size, color: origin.color }
    });
    (shading, *material)
}
