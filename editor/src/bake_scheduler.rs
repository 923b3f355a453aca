//! Keeps a world in step with a level. A small edit is baked at once, and anything else as a job.

use std::sync::Arc;
use std::time::Duration;

use tracing::error;
use transom_assets::Assets;
use transom_bake::{BakeMode, Baker, Status};
use transom_core::{AssetRef, Schemas};
use transom_document::Document;
use transom_geometry::SolidCache;
use transom_jobs::{Job, drop_in_background};
use transom_level::Level;
use transom_scene::{Changes, Patch, Scene};
use transom_world::{Registry, World};

/// In objects. Applying a larger patch would hold up a frame, so the job builds a new world instead.
const MAX_PATCH_COST: usize = 10_000;

/// A snapshot of all that a bake reads.
struct BakeRequest {
    level: Level,
    schemas: Arc<Schemas>,
    changes: Changes,
    /// What the world has now.
    scene: Scene,
    assets: Assets,
    solids: SolidCache,
    registry: Registry,
    mode: BakeMode,
}

struct BakeResult {
    baker: Baker,
    /// None if nothing has changed.
    patch: Option<Patch>,
    /// Replaces the world, and has the patch applied.
    world: Option<World>,
}

impl BakeRequest {
    fn bake_all(self) -> BakeResult {
        let (baker, mut scene) = Baker::start(&self.level, &self.schemas, &self.assets, &self.solids, self.mode);
        scene.lighting = self.scene.lighting;
        let patch = Patch { visibility: Some(scene.visibility.clone()), ..Patch::default() };
        BakeResult { baker, patch: Some(patch), world: Some(World::new(&scene, &self.assets, &self.registry)) }
    }

    fn finish(mut self, baker: Baker, patch: Patch) -> BakeResult {
        let world = (baker.cost_of(&patch) > MAX_PATCH_COST).then(|| {
            self.scene.apply(&patch);
            World::new(&self.scene, &self.assets, &self.registry)
        });
        let has_changed = !self.changes.is_empty() || !patch.models.is_empty() || has_news(&patch);
        BakeResult { baker, patch: has_changed.then_some(patch), world }
    }
}

fn has_news(patch: &Patch) -> bool {
    patch.visibility.is_some() || patch.lighting.is_some()
}

/// Runs one bake at a time. Changes that come meanwhile are gathered into the next.
pub(crate) struct BakeScheduler {
    /// Lags behind the level until [`Self::catch_up`] has applied the changes.
    pub world: World,
    /// None while the job has it, and after a job has failed. The next bake then starts from nothing.
    baker: Option<Baker>,
    job: Option<Job<BakeResult>>,
    unbaked: Changes,
    status: Status,
    assets: Assets,
    solids: SolidCache,
    registry: Registry,
    mode: BakeMode,
}

impl BakeScheduler {
    /// Bakes the whole level on this thread, with the assets, the classes and the solved brushes of a document.
    pub fn new(level: &Level, document: &Document, registry: &Registry, mode: BakeMode) -> Self {
        let (schemas, assets, solids) = (document.schemas(), document.assets(), &document.shapes().solids);
        let (baker, scene) = Baker::start(level, schemas, assets, solids, mode.clone());
        Self {
            world: World::new(&scene, assets, registry),
            status: baker.status(),
            baker: Some(baker),
            job: None,
            unbaked: Changes::default(),
            assets: assets.clone(),
            solids: solids.clone(),
            registry: registry.clone(),
            mode,
        }
    }

    /// As of the last bake.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether the world has yet to show a change, or what was baked for one.
    pub fn is_behind(&self) -> bool {
        self.job.is_some() || !self.unbaked.is_empty()
    }

    /// See [`Job::completion`]. None if no bake is running.
    pub fn completion(&self) -> Option<impl FnOnce() + Send + use<>> {
        self.job.as_ref().map(Job::completion)
    }

    pub fn note(&mut self, changes: &Changes) {
        self.unbaked.objects.extend(&changes.objects);
        self.unbaked.assets.extend(changes.assets.iter().cloned());
        self.unbaked.settings |= changes.settings;
    }

    /// Gives the patches that the world has taken. `time_budget` counts from when a bake began.
    pub fn catch_up(&mut self, level: &Level, schemas: &Arc<Schemas>, time_budget: Duration) -> Vec<Patch> {
        let mut patches = Vec::from_iter(self.collect(time_budget));
        if self.job.is_none() && (!self.unbaked.is_empty() || self.status.is_busy) {
            let request = BakeRequest {
                level: level.clone(),
                schemas: schemas.clone(),
                changes: std::mem::take(&mut self.unbaked),
                scene: self.world.baked().clone(),
                assets: self.assets.clone(),
                solids: self.solids.clone(),
                registry: self.registry.clone(),
                mode: self.mode.clone(),
            };
            patches.extend(self.start(request).or_else(|| self.collect(time_budget)));
        }
        patches
    }

    /// Gives the patch if no job was needed.
    fn start(&mut self, request: BakeRequest) -> Option<Patch> {
        self.job = Some(match self.baker.take() {
            // Starting a thread would take longer than baking a small edit does.
            Some(mut baker) if baker.is_small(&request.level, &request.changes) => {
                let patch = baker.patch(&request.level, &request.changes);
                if baker.cost_of(&patch) <= MAX_PATCH_COST {
                    return self.apply(request.finish(baker, patch));
                }
                Job::spawn("bake", move |_| request.finish(baker, patch))
            }
            baker => Job::spawn("bake", move |_| match baker {
                Some(mut baker) if !request.changes.assets.contains(&AssetRef::classes()) => {
                    let patch = baker.patch(&request.level, &request.changes);
                    request.finish(baker, patch)
                }
                _ => request.bake_all(),
            }),
        });
        None
    }

    fn collect(&mut self, time_budget: Duration) -> Option<Patch> {
        let result = self.job.as_mut()?.poll_within(time_budget)?;
        self.job = None;
        match result {
            Ok(result) => self.apply(result),
            Err(cause) => {
                error!("The view is out of date until the next edit. {cause}");
                self.status = Status::default();
                None
            }
        }
    }

    fn apply(&mut self, BakeResult { baker, patch, world }: BakeResult) -> Option<Patch> {
        self.status = baker.status();
        self.baker = Some(baker);
        let patch = patch?;
        match world {
            Some(world) => drop_in_background(std::mem::replace(&mut self.world, world)),
            None => self.world.apply(&patch),
        }
        Some(patch)
    }

    /// Takes what the baker gives once it has finished something. None if that is no news, or a bake is running.
    pub fn settle(&mut self, finish: impl FnOnce(&mut Baker) -> Patch) -> Option<Patch> {
        let mut baker = self.baker.take()?;
        let patch = finish(&mut baker);
        self.apply(BakeResult { baker, patch: has_news(&patch).then_some(patch), world: None })
    }
}
