//! Internal to Transom: turns a level into a scene, edit by edit, and scenes into packs.

mod blending;
mod cache;
mod clearings;
mod export;
mod flatten;
mod impostor;
mod junctions;
mod lighting;
mod meshing;
mod models;
mod objects;
mod paths;
mod regions;
mod smoothing;
mod surfaces;
mod textures;
mod visibility;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use export::{Exported, pack};
pub use flatten::with_baking;
pub use lighting::LightEffort;
pub use models::BakeMode;
use rayon::prelude::*;
pub use textures::{BlockFolder, add_blocks};
use transom_assets::Assets;
use transom_core::component::PATH;
use transom_core::{AssetKind, AssetPath, Id, Model, Problem, ProblemKind, Schemas};
use transom_geometry::SolidCache;
use transom_jobs::{Cancelled, Progress};
use transom_level::{Foliage, Kind, Level, Object, Tree};
use transom_scene::visibility::Leak;
use transom_scene::{Changes, Lighting, Patch, Scene, Visibility};
pub use visibility::Effort;

use self::clearings::Clearings;
use self::lighting::Lightmapper;
use self::models::Models;
use self::objects::{FarLodsOf, ObjectSources};
use self::regions::Regions;
use self::surfaces::Surfaces;
use crate::visibility::{Sightlines, Sources};

const MOST_IN_A_SMALL_EDIT: usize = 1000;
/// Of objects. For fewer, waking a thread takes longer than it saves.
const FEWEST_IN_PARALLEL: usize = 256;

/// The viewport, Play and export all get their scenes from here. It remembers the level that it last saw.
pub struct Baker {
    schemas: Arc<Schemas>,
    assets: Assets,
    tree: Tree,
    surfaces: Surfaces,
    regions: Regions,
    clearings: Clearings,
    models: Models,
    sightlines: Sightlines,
    lightmapper: Lightmapper,
    is_in_background: bool,
    /// By species. Grass has none.
    far_lods: BTreeMap<Id, Option<FarLodsOf>>,
    /// How many entities name each object as their path.
    followed: BTreeMap<Id, isize>,
}

/// How the work that goes on between patches stands.
#[derive(Clone, Copy, Default)]
pub struct Status {
    /// A later patch will bring more, even with no changes.
    pub is_busy: bool,
    /// Some model has a stand-in for what is being baked.
    pub has_stand_ins: bool,
    /// From 0 to 1, while visibility is being worked out.
    pub visibility: Option<f32>,
    /// What the latest visibility took.
    pub effort: Effort,
    /// The same two for light.
    pub light: Option<f32>,
    pub light_effort: LightEffort,
}

/// From nothing, and without the light, which only pictures need.
pub fn bake(level: &Level, schemas: &Arc<Schemas>, assets: &Assets) -> Scene {
    let (mut baker, mut scene) = Baker::start(level, schemas, assets, &SolidCache::default(), BakeMode::Wait);
    scene.apply(&baker.settle());
    scene
}

/// From nothing, with its final light.
pub fn bake_with_light(
    level: &Level,
    schemas: &Arc<Schemas>,
    assets: &Assets,
    progress: &Progress,
) -> Result<Scene, Cancelled> {
    let (mut baker, mut scene) = Baker::start(level, schemas, assets, &SolidCache::default(), BakeMode::Wait);
    scene.apply(&baker.settle());
    scene.apply(&baker.settle_light(progress)?);
    Ok(scene)
}

/// From nothing, and nothing else. None where lighting is flat.
pub fn lighting(level: &Level, schemas: &Schemas, assets: &Assets) -> (Option<Arc<Lighting>>, LightEffort) {
    lit_by(Lightmapper::default(), level, schemas, assets)
}

/// One for each black room that an entity stands in. A rough bake rules most levels out, but may miss a small window.
pub fn dark_room_problems(level: &Level, schemas: &Schemas, assets: &Assets) -> Vec<Problem> {
    let found_by = |lightmapper| {
        let problems = lit_by(lightmapper, level, schemas, assets).0.into_iter().flat_map(|light| light.problems());
        Vec::from_iter(problems.filter(|problem| problem.kind == ProblemKind::DarkRoom))
    };
    if found_by(Lightmapper::rough()).is_empty() { Vec::new() } else { found_by(Lightmapper::default()) }
}

fn lit_by(
    mut lightmapper: Lightmapper,
    level: &Level,
    schemas: &Schemas,
    assets: &Assets,
) -> (Option<Arc<Lighting>>, LightEffort) {
    let (tree, surfaces, all) = solved(level, schemas, assets);
    lightmapper.note(&all, Some(&schemas.settings.resolve(&level.settings.properties).0.into()), false);
    let news = lightmapper.settle(&Sources { tree: &tree, surfaces: &surfaces, schemas, assets }, &Progress::default());
    (news.ok().flatten().flatten(), lightmapper.effort)
}

/// From nothing, and nothing else.
pub fn visibility(level: &Level, schemas: &Schemas, assets: &Assets) -> Option<Arc<Visibility>> {
    sightlines(level, schemas, assets).settle().flatten()
}

pub fn leak(level: &Level, schemas: &Schemas, assets: &Assets) -> Option<Leak> {
    sightlines(level, schemas, assets).leak()
}

/// With the ids of all its objects.
fn solved(level: &Level, schemas: &Schemas, assets: &Assets) -> (Tree, Surfaces, BTreeSet<Id>) {
    let (mut tree, mut surfaces) = (Tree::default(), Surfaces::default());
    let all =
        tree.follow(level, &level.objects.keys().copied().collect(), assets).into_iter().map(|(id, _)| id).collect();
    surfaces.enter(&all, &tree, schemas, assets);
    (tree, surfaces, all)
}

fn sightlines(level: &Level, schemas: &Schemas, assets: &Assets) -> Sightlines {
    let ((tree, surfaces, all), mut sightlines) = (solved(level, schemas, assets), Sightlines::default());
    sightlines.update(
        &all,
        Some(&level.settings.properties),
        &Sources { tree: &tree, surfaces: &surfaces, schemas, assets },
    );
    sightlines
}

fn join_if<A: Send, B: Send>(
    in_parallel: bool,
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    if in_parallel { rayon::join(one, other) } else { (one(), other()) }
}

fn map_each<T: Send>(ids: &BTreeSet<Id>, map: impl Fn(&Id) -> T + Sync + Send) -> Vec<T> {
    if ids.len() > FEWEST_IN_PARALLEL { ids.par_iter().map(map).collect() } else { ids.iter().map(map).collect() }
}

impl Baker {
    /// A brush that is solved in `solids` already is not solved again.
    pub fn start(
        level: &Level,
        schemas: &Arc<Schemas>,
        assets: &Assets,
        solids: &SolidCache,
        mode: BakeMode,
    ) -> (Self, Scene) {
        let (tree, regions) = Default::default();
        let cache = if let BakeMode::Background { cache } = &mode { cache.clone() } else { None };
        let mut baker = Self {
            schemas: schemas.clone(),
            assets: assets.clone(),
            tree,
            surfaces: Surfaces::new(solids),
            regions,
            clearings: Clearings::default(),
            sightlines: Sightlines::new(cache.clone()),
            lightmapper: Lightmapper::new(cache),
            is_in_background: matches!(mode, BakeMode::Background { .. }),
            models: Models::new(mode),
            far_lods: BTreeMap::new(),
            followed: BTreeMap::new(),
        };
        let everything =
            Changes { objects: level.objects.keys().copied().collect(), settings: true, ..Changes::default() };
        let scene = baker.patch(level, &everything).into();
        (baker, scene)
    }

    /// Bakes again what the changes touch: those objects, the faces of their neighbours, and their regions.
    pub fn patch(&mut self, level: &Level, changes: &Changes) -> Patch {
        let touched = self.tree.follow(level, &changes.objects, &self.assets);
        // Of an object that is listed twice, the first entry has what it was before.
        let before: BTreeMap<Id, _> = touched.into_iter().rev().collect();
        let mut paths = Vec::new();
        for (id, old) in &before {
            for (object, change) in [(self.tree.get(*id), 1), (old.as_ref(), -1)] {
                let models = object.map(|object| self.models_of(object)).unwrap_or_default();
                models.iter().flatten().for_each(|model| self.models.count(model, change));
                if let Some(path) = object.and_then(|object| object.entity()?.link(PATH.name())) {
                    *self.followed.entry(path).or_default() += change;
                    paths.push(path);
                }
            }
        }
        changes
            .assets
            .iter()
            .filter(|asset| asset.kind == AssetKind::Model)
            .for_each(|asset| self.models.reloaded(&asset.path));
        let mut touched: BTreeSet<Id> = before.into_keys().collect();
        // A material may have become see-through.
        touched.extend(self.surfaces.wearing(&changes.assets));
        if !changes.assets.is_empty() {
            touched.extend(self.far_lods.keys());
        }
        for id in &touched {
            self.bake_far_lods(*id);
        }
        let (places, owners) = self.surfaces.enter(&touched, &self.tree, &self.schemas, &self.assets);
        // Where all is touched, there is nothing beside.
        let places_beside = if touched.len() < self.tree.count() { &places[..] } else { &[] };
        let beside = places_beside.iter().flat_map(|place| self.surfaces.fixed_in(*place));
        let resurfaced = BTreeSet::from_iter(beside.chain(touched.iter().copied()));
        touched.extend(owners);
        let sources =
            Sources { tree: &self.tree, surfaces: &self.surfaces, schemas: &self.schemas, assets: &self.assets };
        let stored = changes.settings.then_some(&level.settings.properties);
        let settings = stored.map(|stored| Arc::new(self.schemas.settings.resolve(stored).0));
        let resurface = || {
            for (id, faces) in resurfaced.iter().zip(map_each(&resurfaced, |id| sources.surfaces.faces(*id))) {
                self.regions.set(*id, faces);
            }
            self.regions.take_rebuilt()
        };
        let (regions, mut visibility) = join_if(touched.len() > FEWEST_IN_PARALLEL, resurface, || {
            self.sightlines.update(&touched, stored, &sources)
        });
        let mut lighting = None;
        self.lightmapper.note(&touched, settings.as_ref(), !changes.assets.is_empty());
        if self.is_in_background {
            visibility = self.sightlines.poll().or(visibility);
            lighting = self.lightmapper.poll(&sources);
        }
        touched
            .extend(paths.into_iter().filter(|id| self.tree.get(*id).is_some_and(|object| object.spline().is_some())));
        touched.extend(self.clearings.update(&touched, &places, &sources));
        let parts = ObjectSources {
            sources: &sources,
            clearings: &self.clearings,
            far_lods: &self.far_lods,
            followed: &self.followed,
        };
        let objects = map_each(&touched, |id| (*id, parts.object(*id)));
        Patch {
            is_refining: self.sightlines.progress().is_some() && !visibility.iter().flatten().any(|pvs| pvs.is_refined),
            visibility,
            lighting,
            objects,
            regions,
            models: self.models.take_baked(&self.assets),
            settings,
            assets: changes.assets.clone(),
        }
    }

    fn models_of(&self, object: &Object) -> [Option<AssetPath>; 2] {
        match &object.kind {
            Kind::Model(placement) => [Some(placement.model.clone()), None],
            Kind::Entity(entity) => {
                self.schemas.class(&entity.class).map(|class| class.models(&entity.properties)).unwrap_or_default()
            }
            _ => Default::default(),
        }
    }

    /// What a species' far levels of detail are made from. Grass has none.
    fn tree_model(&self, foliage: &Foliage) -> Option<Arc<Model>> {
        let species = foliage.species();
        if species.is_grass { None } else { species.models[0].as_ref().map(|path| self.assets.model(path)) }
    }

    fn kept_far_lods(&self, id: Id, model: &Arc<Model>) -> Option<&FarLodsOf> {
        self.far_lods.get(&id)?.as_ref().filter(|(source, _)| Arc::ptr_eq(source, model))
    }

    fn bake_far_lods(&mut self, id: Id) {
        let Some(foliage) = self.tree.get(id).and_then(|object| object.foliage()) else {
            self.far_lods.remove(&id);
            return;
        };
        let bake = |model: Arc<Model>| {
            self.kept_far_lods(id, &model)
                .cloned()
                .unwrap_or_else(|| (model.clone(), impostor::far_lods(&model).into()))
        };
        let far_lods = self.tree_model(foliage).map(bake);
        self.far_lods.insert(id, far_lods);
    }

    pub fn status(&self) -> Status {
        let (visibility, light) = (self.sightlines.progress(), self.lightmapper.progress());
        Status {
            is_busy: self.models.is_busy() || visibility.is_some() || light.is_some(),
            has_stand_ins: self.models.is_busy(),
            visibility,
            effort: self.sightlines.effort,
            light,
            light_effort: self.lightmapper.effort,
        }
    }

    /// Whether a patch for these is likely to be quick. An asset or a holder of others may touch the whole level.
    pub fn is_small(&self, level: &Level, changes: &Changes) -> bool {
        let Changes { objects, assets, .. } = changes;
        let is_slow = |id: &Id| {
            let is_generated =
                level.get(*id).is_some_and(|object| object.shape().is_some() || object.spline().is_some());
            let holds_many =
                self.tree.has_children(*id) && !is_generated || self.tree.count_of(*id) > MOST_IN_A_SMALL_EDIT;
            holds_many || level.get(*id).is_some_and(|object| self.brings_a_model(*id, object))
        };
        assets.is_empty() && objects.len() <= MOST_IN_A_SMALL_EDIT && !objects.iter().any(is_slow)
    }

    /// One that has not been baked for such a use, and may be of any size.
    fn brings_a_model(&self, id: Id, object: &Object) -> bool {
        let tree = object.foliage().and_then(|foliage| self.tree_model(foliage));
        tree.is_some_and(|model| self.kept_far_lods(id, &model).is_none())
            || self.models_of(object).iter().flatten().any(|path| self.models.copies_of(path) == 0)
    }

    /// What the latest patch costs a world, in objects that are set anew. Ten baked triangles count as one.
    pub fn cost_of(&self, patch: &Patch) -> usize {
        let copies = patch.models.iter().map(|(path, _)| self.models.copies_of(path)).sum();
        let lods = patch.models.iter().flat_map(|(_, baked)| baked).flat_map(|baked| &baked.lods);
        let triangles: usize =
            lods.flat_map(|lod| lod.pieces.iter().flatten()).map(|subset| subset.indices.len() / 3).sum();
        patch.objects.len().max(copies) + triangles / 10
    }

    /// Waits for the refined visibility. At [`BakeMode::Wait`] there is none until this is called.
    pub fn settle(&mut self) -> Patch {
        Patch { visibility: self.sightlines.settle(), ..Patch::default() }
    }

    /// The same for the final light.
    pub fn settle_light(&mut self, progress: &Progress) -> Result<Patch, Cancelled> {
        let sources =
            Sources { tree: &self.tree, surfaces: &self.surfaces, schemas: &self.schemas, assets: &self.assets };
        Ok(Patch { lighting: self.lightmapper.settle(&sources, progress)?, ..Patch::default() })
    }
}
