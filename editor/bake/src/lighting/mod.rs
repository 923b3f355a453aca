//! Bounced light, baked in the background and again after each edit. `docs/lighting.md` has the method.
//!
//! `inputs` < `chart` < `cutting` < `tracer` < `rooms`, `rays` < `direct` < `solve` < `assembly` < `reflections`,
//! which `compiler` runs in turn.

mod assembly;
mod bvh;
mod chart;
mod compiler;
mod cutting;
mod density;
mod direct;
mod glow;
mod inputs;
mod meshes;
mod polygon;
mod rays;
mod reflections;
mod rooms;
mod seams;
mod solve;
mod tracer;
mod tree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use transom_assets::Assets;
use transom_core::{Id, Properties, Schemas};
use transom_jobs::{Cancelled, Job, Progress, in_background_pool};
use transom_scene::Lighting;

use self::compiler::Compiler;
pub use self::compiler::LightEffort;
use self::inputs::{Inputs, Snapshot};
use crate::cache;
use crate::visibility::Sources;

const CACHE_EXTENSION: &str = "light";
/// Less is baked in about the time that reading it would take.
const FEWEST_CACHED_TEXELS: usize = 20_000;

/// What a patch says of light.
pub(crate) type News = Option<Option<Arc<Lighting>>>;

/// All that one bake reads.
struct Run {
    snapshot: Snapshot,
    schemas: Schemas,
    assets: Assets,
    /// None for the first.
    compiler: Option<Compiler>,
    cache: Option<PathBuf>,
}

impl Run {
    /// The first gives `publish` the cached light or a rough bake. It goes on even then, since edits need its rays.
    fn finish(self, progress: &Progress, publish: Option<&dyn Fn(Arc<Lighting>)>) -> Result<Finished, Cancelled> {
        let (inputs, is_first) = (Inputs::new(self.snapshot, &self.schemas, self.assets), self.compiler.is_none());
        let mut compiler = self.compiler.unwrap_or_default();
        let key = compiler.prepare(&inputs, progress)?;
        if is_first && let Some(publish) = publish {
            let cached = self.cache.as_deref().and_then(|folder| read_cached(folder, key));
            cached.or_else(|| compiler.preview(&inputs, progress)).into_iter().for_each(publish);
        }
        let lighting = compiler.run(&inputs, progress)?;
        Ok(Finished { compiler, lighting, key })
    }
}

struct Finished {
    compiler: Compiler,
    lighting: Option<Arc<Lighting>>,
    key: u128,
}

#[derive(Default)]
pub(crate) struct Lightmapper {
    snapshot: Snapshot,
    /// Not yet in the snapshot.
    touched: BTreeSet<Id>,
    /// No run has started since the last change.
    is_stale: bool,
    /// None before the first run, and while the job has it.
    compiler: Option<Compiler>,
    /// It is never cancelled for a newer one, so that light keeps arriving during a drag.
    job: Option<Job<Result<Finished, Cancelled>>>,
    /// What the first job gives before it is done: the cached light, or a rough bake.
    early: Arc<Mutex<Option<Arc<Lighting>>>>,
    cache: Option<PathBuf>,
    pub effort: LightEffort,
}

impl Lightmapper {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, ..Self::default() }
    }

    /// With fewer rays and larger texels.
    pub fn rough() -> Self {
        Self { compiler: Some(Compiler::rough()), ..Self::default() }
    }

    /// Any reloaded asset may be a material or a model.
    pub fn note(&mut self, touched: &BTreeSet<Id>, settings: Option<&Arc<Properties>>, has_reloads: bool) {
        self.touched.extend(touched);
        if let Some(settings) = settings {
            self.snapshot.settings.0 = Properties::clone(settings);
        }
        self.snapshot.reloads += u64::from(has_reloads);
        self.is_stale |= !touched.is_empty() || settings.is_some() || has_reloads;
    }

    /// From 0 to 1, while there is a job.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().map(|job| job.progress().fraction())
    }

    /// Gives the latest light, and starts a job if one is due.
    pub fn poll(&mut self, sources: &Sources) -> News {
        let is_finished = self.job.as_ref().is_some_and(Job::is_finished);
        if let Some(early) = self.early.lock().unwrap_or_else(PoisonError::into_inner).take() {
            return Some(Some(early));
        }
        let finished = self.job.take_if(|_| is_finished).and_then(|job| self.accept(job.wait().ok()?.ok()?));
        if self.job.is_none()
            && let Some(run) = self.next_run(sources)
        {
            let early = self.early.clone();
            let publish = move |lighting| *early.lock().unwrap_or_else(PoisonError::into_inner) = Some(lighting);
            self.job = Some(Job::spawn("bake light", move |progress| {
                in_background_pool(|| run.finish(progress, Some(&publish)))
            }));
        }
        finished
    }

    /// Waits for the final light, or works it out on this thread.
    pub fn settle(&mut self, sources: &Sources, progress: &Progress) -> Result<News, Cancelled> {
        let earlier = self.job.take().and_then(|job| self.accept(job.wait().ok()?.ok()?));
        self.early = Arc::default();
        let Some(run) = self.next_run(sources) else { return Ok(earlier) };
        Ok(self.accept(run.finish(progress, None)?).or(earlier))
    }

    fn next_run(&mut self, sources: &Sources) -> Option<Run> {
        std::mem::take(&mut self.is_stale).then(|| {
            self.snapshot.update(std::mem::take(&mut self.touched), sources);
            Run {
                snapshot: self.snapshot.clone(),
                schemas: sources.schemas.clone(),
                assets: sources.assets.clone(),
                compiler: self.compiler.take(),
                cache: self.cache.clone(),
            }
        })
    }

    /// None if the light is as it was.
    fn accept(&mut self, Finished { compiler, lighting, key }: Finished) -> News {
        self.effort = compiler.effort;
        let is_new = compiler.has_changed;
        self.compiler = Some(compiler);
        if let Some((folder, lighting)) = self.cache.clone().zip(lighting.clone())
            && is_new
            && !self.is_stale
            && lighting.texels.len() >= FEWEST_CACHED_TEXELS
        {
            Job::spawn("keep light", move |_| cache::keep(&folder, key, CACHE_EXTENSION, &lighting.write())).detach();
        }
        is_new.then_some(lighting)
    }
}

fn read_cached(folder: &Path, key: u128) -> Option<Arc<Lighting>> {
    Some(Lighting::read(&cache::read(folder, key, CACHE_EXTENSION)?).ok()?.into())
}
