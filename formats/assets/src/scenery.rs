//! What other engines are given of a shipped scene's brushes, terrain and trees: ordinary meshes, with one lightmap.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use transom_core::model::Mesh;
use transom_core::{AssetPath, Body, ClassSchema, Collider, Component, Id, MAX_COORDINATE, Material, Role, Schemas};
use transom_level::{Entity, Foliage, Terrain};
use transom_scene::lightmap::{Atlas, Lit, StartLight};
use transom_scene::{BatchKey, Region, RegionId, Scene, SceneKind, Storage};

use crate::Assets;

/// Terrain is thinned until it has no more cells.
const MAX_TERRAIN_CELLS: u32 = 1 << 20;
/// How densely a terrain's layers are drawn.
const LAYER_TEXELS_PER_METRE: f32 = 128.0;
/// Off the face under it, in metres, since another engine draws it with no depth bias.
const BLEND_LIFT: f32 = 0.003;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Region(RegionId),
    /// With the index of a chunk.
    Terrain(Id, usize),
}

/// Triangles in the world's space. With a lightmap, their second UVs lie in that.
pub struct Surface {
    pub owner: Owner,
    pub mesh: Mesh,
    pub material: Arc<Material>,
    pub material_name: AssetPath,
}

pub struct Scenery {
    /// In the order of their owners. What is stored or starts hidden is left out.
    pub surfaces: Vec<Surface>,
    pub lightmap: Option<Atlas>,
}

struct Builder<'a> {
    assets: &'a Assets,
    materials: BTreeMap<BatchKey, Arc<Material>>,
    surfaces: Vec<Surface>,
}

impl Builder<'_> {
    /// `scale` takes its UVs to texels.
    fn add(&mut self, owner: Owner, mut mesh: Mesh, key: &BatchKey, scale: f32) {
        let make = || key.dress(&self.assets.material(&key.material)).into();
        let material = self.materials.entry(key.clone()).or_insert_with(make).clone();
        if key.blend {
            mesh.vertices.iter_mut().for_each(|vertex| vertex.position += vertex.normal * BLEND_LIFT);
        }
        mesh.vertices.iter_mut().for_each(|vertex| vertex.uv *= scale / material.image_size().as_vec2());
        if !mesh.indices.is_empty() {
            self.surfaces.push(Surface { owner, mesh, material, material_name: key.material.clone() });
        }
    }

    fn add_region(&mut self, id: RegionId, region: &Region) {
        for batch in &region.batches {
            self.add(Owner::Region(id), Mesh::clone(&batch.mesh), &batch.key, 1.0);
        }
    }

    /// Each triangle wears the layer that is strongest there.
    fn add_terrain(&mut self, id: Id, terrain: &Terrain) {
        for (index, mut whole) in terrain_meshes(terrain).enumerate() {
            let mut layers = vec![Vec::new(); terrain.layers.len()];
            for corners in whole.triangles() {
                let weights = corners.map(|corner| Terrain::weights_in(&whole, corner));
                let total = |layer: &usize| weights.iter().map(|weights| weights[*layer]).sum::<f32>();
                let strongest = (0..layers.len()).max_by(|a, b| total(a).total_cmp(&total(b)));
                layers[strongest.unwrap_or(0)].extend(corners);
            }
            whole.tangents.clear();
            whole.vertices.iter_mut().for_each(|vertex| vertex.color = [255; 4]);
            for (indices, path) in layers.iter().zip(&terrain.layers) {
                let mesh = whole.subset(indices).unwrap_or_default();
                self.add(
                    Owner::Terrain(id, index),
                    mesh,
                    &BatchKey::new(path.clone(), Role::Solid),
                    LAYER_TEXELS_PER_METRE,
                );
            }
        }
    }
}

impl Scenery {
    pub fn new(scene: &Scene, schemas: &Schemas, assets: &Assets) -> Self {
        let (mut builder, storage) =
            (Builder { assets, materials: BTreeMap::new(), surfaces: Vec::new() }, Storage::of(scene, schemas));
        let is_away = |id: Id| {
            scene.objects.get(&id).is_none_or(|object| {
                storage.holds_object(object, schemas)
                    || object.entity().is_some_and(|entity| starts_hidden(entity, schemas))
            })
        };
        for (id, region) in scene.regions.iter().filter(|(id, _)| !matches!(id, RegionId::Entity(id) if is_away(*id))) {
            builder.add_region(*id, region);
        }
        terrains(scene).for_each(|(id, terrain)| builder.add_terrain(id, terrain));
        let mut surfaces = builder.surfaces;
        let lit = surfaces
            .iter_mut()
            .map(|own| Lit { mesh: &mut own.mesh, is_terrain: matches!(own.owner, Owner::Terrain(..)) });
        let lightmap = StartLight::of(scene, schemas).and_then(|light| Atlas::new(&light, &mut Vec::from_iter(lit)));
        Self { surfaces, lightmap }
    }

    pub fn of(&self, owner: Owner) -> &[Surface] {
        let from = &self.surfaces[self.surfaces.partition_point(|surface| surface.owner < owner)..];
        &from[..from.partition_point(|surface| surface.owner == owner)]
    }
}

pub fn starts_hidden(entity: &Entity, schemas: &Schemas) -> bool {
    let class = schemas.class(&entity.class);
    class.is_some_and(|class| class.has(Component::HiddenWhenOff) && !class.starts_enabled(&entity.properties))
}

fn terrains(scene: &Scene) -> impl Iterator<Item = (Id, &Terrain)> {
    scene.objects.iter().filter_map(|(id, object)| {
        if let SceneKind::Terrain(terrain) = &object.kind { Some((*id, terrain)) } else { None }
    })
}

/// How many of a terrain's cells make one of its meshes', along each side.
pub fn terrain_step(terrain: &Terrain) -> u32 {
    [1, 2, 4, 8]
        .into_iter()
        .find(|step| terrain.cells().element_product() / (step * step) <= MAX_TERRAIN_CELLS)
        .unwrap_or(16)
}

/// One for each chunk.
pub fn terrain_meshes(terrain: &Terrain) -> impl Iterator<Item = Mesh> {
    let step = terrain_step(terrain);
    terrain
        .chunks
        .iter()
        .enumerate()
        .map(move |(index, chunk)| terrain.mesh(index, if chunk.has_holes { 1 } else { step }))
}

/// The root, the rotation and the scale of each. None for grass.
pub fn trees(scene: &Scene, foliage: &Foliage) -> Vec<(Vec3, Quat, f32)> {
    let (species, terrains) = (foliage.species(), Vec::from_iter(terrains(scene)));
    if species.is_grass {
        return Vec::new();
    }
    let ground = |at| terrains.iter().find_map(|(_, terrain)| terrain.surface(at));
    let saplings = foliage.saplings([-1.0, 1.0].map(|sign| Vec2::splat(sign * MAX_COORDINATE as f32)));
    saplings
        .filter_map(|own| own.pose(species.align, ground).map(|(root, rotation)| (root, rotation, own.scale)))
        .collect()
}

/// An upright prism about a root, for a tree of this scale. None if its species can be walked through.
pub fn trunk(foliage: &Foliage, scale: f32, assets: &Assets) -> Option<Collider> {
    let species = foliage.species();
    let (radius, height) =
        (species.trunk * scale, assets.model(species.models[0].as_ref()?).bounds(None).max.y * scale);
    let around = (0..8u8).map(|corner| Vec2::from_angle(f32::from(corner) * std::f32::consts::FRAC_PI_4) * radius);
    (radius > 0.0)
        .then(|| Collider::hull(around.flat_map(|at| [-radius, height].map(|y| Vec3::new(at.x, y, at.y))).collect()))
}

/// What a model collides as, in its own axes: its shapes, or else its triangles, or for a figure their hull.
pub fn shapes_of_model(scene: &Scene, path: &AssetPath, assets: &Assets) -> Vec<Collider> {
    let (model, baked) = (assets.model(path), scene.models.get(path).map(|baked| &baked.shapes));
    baked.into_iter().chain([&model.shapes]).find(|shapes| !shapes.is_empty()).cloned().unwrap_or_else(|| {
        let plain = model.as_collider();
        vec![if model.is_skinned() { Collider::hull(plain.points) } else { plain }]
    })
}

/// How an entity takes part in physics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Trigger,
    Kinematic,
    Dynamic,
}

impl Motion {
    /// None for one that nothing can touch.
    pub fn of(entity: &Entity, class: &ClassSchema) -> Option<Self> {
        let collides = class.components.iter().any(|component| {
            matches!(component, Component::Collider(flag) if flag.is_none_or(|flag| class.get(flag, &entity.properties)))
        });
        match class.body {
            Body::Volume(_) => Some(Self::Trigger),
            _ if [Component::Prop, Component::Ball, Component::Debris].into_iter().any(|loose| class.has(loose)) => {
                Some(Self::Dynamic)
            }
            body => (collides || body == Body::Solid).then_some(Self::Kinematic),
        }
    }
}
