//! The potentially visible set. `docs/visibility.md` has the method.

mod budget;
mod compiler;
mod detail;
mod flood;
mod flow;
mod partition;
mod polygon;
mod rows;
mod shaft;
mod space;
mod structure;
mod tiles;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use transom_core::{Id, Properties};
use transom_jobs::{Job, Progress};
use transom_scene::Visibility;
use transom_scene::visibility::Leak;

use self::compiler::Compiler;
pub use self::compiler::Effort;
pub(crate) use self::structure::Sources;
use self::structure::Structure;
use crate::cache;

const CACHE_EXTENSION: &str = "pvs";
/// Fewer are baked in about the time that a level takes to open.
const FEWEST_CACHED_CELLS: usize = 1000;

/// What a patch says of visibility.
pub(crate) type News = Option<Option<Arc<Visibility>>>;

#[derive(Default)]
pub(crate) struct Sightlines {
    structure: Structure,
    /// Each job waits here for the one before it to give up.
    compiler: Arc<Mutex<Compiler>>,
    job: Option<Job<Option<(Visibility, Effort)>>>,
    /// The safe answer that the job gives before it refines.
    early: Arc<Mutex<Option<Visibility>>>,
    /// No run has started since the last change.
    is_stale: bool,
    cache: Option<PathBuf>,
    has_started: bool,
    pub effort: Effort,
}

impl Sightlines {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self { cache, ..Self::default() }
    }

    pub fn update(&mut self, touched: &BTreeSet<Id>, settings: Option<&Properties>, sources: &Sources) -> News {
        let changed = self.structure.update(touched, settings, sources);
        if changed.shape || changed.occupants {
            (self.job, self.is_stale) = (None, self.structure.dividers.values().any(|divider| !divider.is_hint()));
        }
        changed.shape.then_some(None)
    }

    /// From 0 to 1, while there is a job.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().map(|job| job.progress().fraction())
    }

    /// Starts a job if one is due, and gives its latest answer.
    pub fn poll(&mut self) -> News {
        if std::mem::take(&mut self.is_stale) {
            self.early = Arc::default();
            let (structure, compiler, early) = (self.structure.clone(), self.compiler.clone(), self.early.clone());
            // After an edit, what the compiler has kept is quicker than the disk.
            let cache = self.cache.clone().filter(|_| !std::mem::replace(&mut self.has_started, true));
            self.job = Some(Job::spawn("bake visibility", move |progress| {
                if let Some(cached) = cache.and_then(|folder| read_cached(&folder, &structure)) {
                    return Some((cached, Effort::default()));
                }
                let mut compiler = compiler.lock().unwrap_or_else(PoisonError::into_inner);
                if progress.is_cancelled() {
                    return None;
                }
                let publish = |loose| *early.lock().unwrap_or_else(PoisonError::into_inner) = Some(loose);
                compiler.run(&structure, progress, Some(&publish))
            }));
        }
        if self.job.as_ref()?.is_finished() {
            return self.settle();
        }
        let loose = self.early.lock().ok()?.take()?;
        self.accept((loose, Effort::default()))
    }

    /// Waits for the refined answer, or works it out.
    pub fn settle(&mut self) -> News {
        let answer = match self.job.take() {
            Some(job) => job.wait().ok()?,
            None if std::mem::take(&mut self.is_stale) => self
                .compiler
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .run(&self.structure, &Progress::default(), None),
            None => None,
        };
        self.accept(answer?)
    }

    fn accept(&mut self, (visibility, effort): (Visibility, Effort)) -> News {
        let visibility = Arc::new(visibility);
        self.effort = effort;
        if let Some(folder) = self.cache.clone()
            && effort.rows > 0
            && visibility.too_complex.is_none()
            && visibility.count() >= FEWEST_CACHED_CELLS
        {
            let (structure, kept) = (self.structure.clone(), visibility.clone());
            Job::spawn("keep visibility", move |_| {
                cache::keep(&folder, structure.key(), CACHE_EXTENSION, &kept.write())
            })
            .detach();
        }
        Some(Some(visibility))
    }

    pub fn leak(&self) -> Option<Leak> {
        compiler::leak(&self.structure)
    }
}

fn read_cached(folder: &Path, structure: &Structure) -> Option<Visibility> {
    Visibility::read(&cache::read(folder, structure.key(), CACHE_EXTENSION)?)
}
