//! The potentially visible set. `docs/visibility.md` has the method.

mod budget;
mod compiler;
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
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::sync::{Arc, Mutex, PoisonError};

use transom_formats::visibility::Leak;
use transom_formats::{Id, Properties, Visibility};

use self::compiler::Compiler;
pub use self::compiler::Effort;
pub(crate) use self::structure::Sources;
use self::structure::Structure;

#[derive(Default)]
struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Progress {
    fn begin(&self, total: usize) {
        self.total.store(total, Relaxed);
    }

    fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// A run on another thread. Dropping it cancels that.
struct Job {
    progress: Arc<Progress>,
    answers: Receiver<(Visibility, Effort)>,
}

impl Drop for Job {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }
}

/// What a patch says of visibility.
pub(crate) type News = Option<Option<Arc<Visibility>>>;

#[derive(Default)]
pub(crate) struct Sightlines {
    structure: Structure,
    /// Each job waits here for the one before it to give up.
    compiler: Arc<Mutex<Compiler>>,
    job: Option<Job>,
    /// No run has started since the last change.
    is_stale: bool,
    pub effort: Effort,
}

impl Sightlines {
    pub fn update(&mut self, touched: &BTreeSet<Id>, settings: Option<&Properties>, sources: &Sources) -> News {
        let changed = self.structure.update(touched, settings, sources);
        if changed.shape || changed.occupants {
            (self.job, self.is_stale) = (None, self.structure.dividers.values().any(|it| !it.is_hint()));
        }
        changed.shape.then_some(None)
    }

    /// From 0 to 1, while there is a job.
    pub fn progress(&self) -> Option<f32> {
        let Progress { done, total, .. } = &*self.job.as_ref()?.progress;
        Some(done.load(Relaxed) as f32 / total.load(Relaxed).max(1) as f32)
    }

    /// Starts a job if one is due, and gives its latest answer.
    pub fn poll(&mut self) -> News {
        if std::mem::take(&mut self.is_stale) {
            let (structure, compiler, progress) =
                (self.structure.clone(), self.compiler.clone(), Arc::<Progress>::default());
            let (sender, answers) = channel();
            self.job = Some(Job { progress: progress.clone(), answers });
            std::thread::spawn(move || {
                let mut compiler = compiler.lock().unwrap_or_else(PoisonError::into_inner);
                let early = |loose| drop(sender.send((loose, Effort::default())));
                let refined = (!progress.is_cancelled()).then(|| compiler.run(&structure, &progress, Some(&early)));
                if let Some(answer) = refined.flatten() {
                    sender.send(answer).ok();
                }
            });
        }
        let mut news = None;
        loop {
            match self.job.as_ref().map(|job| job.answers.try_recv()) {
                Some(Ok(answer)) => news = self.accept(answer),
                Some(Err(TryRecvError::Disconnected)) => self.job = None,
                Some(Err(TryRecvError::Empty)) | None => return news,
            }
        }
    }

    /// Waits for the refined answer, or works it out.
    pub fn settle(&mut self) -> News {
        let answer = match self.job.take() {
            Some(job) => job.answers.iter().last(),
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
        self.effort = effort;
        Some(Some(visibility.into()))
    }

    pub fn leak(&self) -> Option<Leak> {
        compiler::leak(&self.structure)
    }
}
