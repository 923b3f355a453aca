//! What baking makes of a level, and how changes travel toward the world.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize};
use transom_core::model::{BakedModel, FarLods, Mesh};
use transom_core::{AssetKind, AssetPath, AssetRef, Collider, Id, Material, Opacity, Properties, Role, Schemas};
use transom_level::{Entity, Foliage, Placement, Terrain};

use crate::{Lighting, Visibility};

/// What transactions, undo or reloads touched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Changes {
    pub objects: BTreeSet<Id>,
    pub settings: bool,
    pub assets: BTreeSet<AssetRef>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && !self.settings && self.assets.is_empty()
    }
}

/// Plain baked data: all that a world needs beside its assets. Cloning is free.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub settings: Arc<Properties>,
    pub objects: RedBlackTreeMapSync<Id, Arc<SceneObject>>,
    pub regions: RedBlackTreeMapSync<RegionId, Arc<Region>>,
    /// Of the models in use, those that baking adds anything to.
    pub models: RedBlackTreeMapSync<AssetPath, Arc<BakedModel>>,
    /// None without structure, and for a moment after an edit to that.
    pub visibility: Option<Arc<Visibility>>,
    /// None until it is first baked, and where lighting is flat. After an edit it lags for a moment.
    pub lighting: Option<Arc<Lighting>>,
    /// Where one has been made already, as for a pack. A world with none floods its own.
    pub grid: Option<Arc<crate::grid::WalkGrid>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SceneObject {
    pub name: String,
    /// Shown in the editor, and left out of the game.
    pub excluded: bool,
    /// Nothing shows through it: a brush, or an entity whose brushes fill the box around them.
    pub is_opaque: bool,
    pub kind: SceneKind,
    /// Those that an entity's class takes for its body. Their faces are in a region of its own.
    pub brushes: Vec<(Id, Collider)>,
    /// The material that gives its brushes their friction and bounce.
    pub surface: Option<AssetPath>,
    /// The planes of its portalable faces, or of its brushes': each a normal, and a distance along that.
    pub portalable: Vec<glam::Vec4>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SceneKind {
    /// What a brush or a mesh collides as. How it looks is in a region.
    Collider(Collider),
    Water(Collider),
    Model(Placement),
    /// With every property of its class filled in, so that a later change of defaults leaves packs alone.
    Entity(Entity),
    Terrain(Terrain),
    /// With every property filled in. Grass has no far levels.
    Foliage(Foliage, Option<Arc<FarLods>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum RegionId {
    /// By its place in the grid of regions.
    Cube([i32; 3]),
    Entity(Id),
}

/// The faces of the brushes and meshes whose centres lie in one cube of space, or that move with one entity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub batches: Vec<Batch>,
}

/// What faces must share to be drawn together.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchKey {
    pub material: AssetPath,
    pub role: Role,
    /// Inside other brushes. The editor keeps such faces for when it hides those.
    pub covered: bool,
    pub excluded: bool,
    /// Painted over other faces, as strongly as its vertices' alpha says.
    pub blend: bool,
}

impl BatchKey {
    pub fn new(material: AssetPath, role: Role) -> Self {
        Self { material, role, covered: false, excluded: false, blend: false }
    }

    /// Its material as its faces wear it.
    pub fn dress(&self, material: &Arc<Material>) -> Material {
        let worn = material.on_face(&self.material, self.role);
        if self.blend { Material { opacity: Opacity::Blended, is_blend: true, water: None, ..worn } } else { worn }
    }
}

/// World-space triangles, with UVs in texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    pub key: BatchKey,
    pub mesh: Arc<Mesh>,
    /// Which of the mesh's indices are whose, so that hiding an object needs no baking.
    pub ranges: Vec<(Id, Range<u32>)>,
}

/// The difference between two scenes, and the assets that were reloaded meanwhile. None removes.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub objects: Vec<(Id, Option<Arc<SceneObject>>)>,
    pub regions: Vec<(RegionId, Option<Arc<Region>>)>,
    pub models: Vec<(AssetPath, Option<Arc<BakedModel>>)>,
    pub settings: Option<Arc<Properties>>,
    pub visibility: Option<Option<Arc<Visibility>>>,
    /// A better visibility will follow.
    pub is_refining: bool,
    pub lighting: Option<Option<Arc<Lighting>>>,
    pub assets: BTreeSet<AssetRef>,
}

impl Patch {
    /// Without what only the editor shows.
    pub fn shipped(mut self) -> Self {
        for (_, object) in &mut self.objects {
            object.take_if(|object| object.excluded);
        }
        for (_, region) in &mut self.regions {
            *region = region.as_ref().and_then(Region::shipped);
        }
        self
    }
}

impl From<Patch> for Scene {
    fn from(patch: Patch) -> Self {
        let mut scene = Self::default();
        scene.apply(&patch);
        scene
    }
}

impl Scene {
    pub fn apply(&mut self, patch: &Patch) {
        fn set<K: Ord + Clone, V>(map: &mut RedBlackTreeMapSync<K, Arc<V>>, entries: &[(K, Option<Arc<V>>)]) {
            for (key, value) in entries {
                match value {
                    Some(value) => map.insert_mut(key.clone(), value.clone()),
                    None => drop(map.remove_mut(key)),
                }
            }
        }
        if let Some(settings) = &patch.settings {
            self.settings = settings.clone();
        }
        if let Some(visibility) = &patch.visibility {
            self.visibility.clone_from(visibility);
        }
        if let Some(lighting) = &patch.lighting {
            self.lighting.clone_from(lighting);
        }
        set(&mut self.objects, &patch.objects);
        set(&mut self.regions, &patch.regions);
        set(&mut self.models, &patch.models);
    }

    /// What makes it from nothing.
    pub fn as_patch(&self) -> Patch {
        Patch {
            objects: self.objects.iter().map(|(id, object)| (*id, Some(object.clone()))).collect(),
            regions: self.regions.iter().map(|(id, region)| (*id, Some(region.clone()))).collect(),
            models: self.models.iter().map(|(path, baked)| (path.clone(), Some(baked.clone()))).collect(),
            settings: Some(self.settings.clone()),
            visibility: Some(self.visibility.clone()),
            is_refining: false,
            lighting: Some(self.lighting.clone()),
            assets: BTreeSet::new(),
        }
    }

    /// As Play and packs have it.
    pub fn shipped(&self) -> Self {
        let excluded = self.objects.iter().filter(|(_, object)| object.excluded);
        let objects = excluded.map(|(id, _)| (*id, None)).collect();
        let regions = self.regions.iter().map(|(id, region)| (*id, region.shipped())).collect();
        let mut scene = Self { grid: None, ..self.clone() };
        scene.apply(&Patch { objects, regions, ..Patch::default() });
        scene
    }

    pub fn references(&self, schemas: &Schemas) -> BTreeSet<AssetRef> {
        let of_regions = self.regions.values().flat_map(|region| region.references());
        let of_settings = schemas.settings.references(&self.settings).map(|(_, asset)| asset);
        let classes = self.objects.values().filter_map(|object| Some(object.entity()?.class.as_str()));
        self.objects
            .values()
            .flat_map(|object| object.references(schemas))
            .chain(of_regions)
            .chain(of_settings)
            .chain(schemas.assets_of_classes(classes.collect()))
            .collect()
    }
}

impl Region {
    /// None if a game draws nothing of it.
    fn shipped(self: &Arc<Self>) -> Option<Arc<Self>> {
        let is_shipped = |Batch { key, .. }: &&Batch| key.role.is_drawn_in_game() && !key.covered && !key.excluded;
        let shipped = self.batches.iter().filter(is_shipped);
        match shipped.clone().count() {
            0 => None,
            count if count == self.batches.len() => Some(self.clone()),
            _ => Some(Arc::new(Self { batches: shipped.cloned().collect() })),
        }
    }

    pub fn references(&self) -> impl Iterator<Item = AssetRef> {
        self.batches.iter().map(|batch| AssetRef::new(AssetKind::Material, &batch.key.material))
    }
}

impl SceneObject {
    pub fn new(name: &str, kind: SceneKind) -> Self {
        let (brushes, portalable) = Default::default();
        Self { name: name.into(), excluded: false, is_opaque: false, kind, brushes, surface: None, portalable }
    }

    pub fn entity(&self) -> Option<&Entity> {
        if let SceneKind::Entity(entity) = &self.kind { Some(entity) } else { None }
    }

    pub fn kind_name(&self) -> &'static str {
        match &self.kind {
            SceneKind::Collider(collider) => {
                if collider.triangles.is_empty() {
                    "brush"
                } else {
                    "mesh"
                }
            }
            SceneKind::Water(_) => "brush",
            SceneKind::Model(_) => "model",
            SceneKind::Terrain(_) => "terrain",
            SceneKind::Foliage(..) => "foliage",
            SceneKind::Entity(_) => "entity",
        }
    }

    pub fn references(&self, schemas: &Schemas) -> Vec<AssetRef> {
        let mut references = match &self.kind {
            SceneKind::Collider(_) | SceneKind::Water(_) => Vec::new(),
            SceneKind::Terrain(terrain) => terrain.references(),
            SceneKind::Foliage(foliage, _) => foliage.references(),
            SceneKind::Model(placement) => placement.references(),
            SceneKind::Entity(entity) => entity.references(schemas),
        };
        references.extend(self.surface.iter().map(|path| AssetRef::new(AssetKind::Material, path)));
        references
    }
}
