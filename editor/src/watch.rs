//! Notices that something changed under the asset roots. What it was is for `Assets::refresh` to find out, so
//! it does not matter how a file was saved, nor whether events were merged or lost.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use notify::event::ModifyKind;
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Config, DebounceEventResult, Debouncer, NoCache, new_debouncer_opt};
use transom_assets::Folder;

/// A save is several events; this much silence ends it.
const QUIET: Duration = Duration::from_millis(70);
const TICK: Duration = Duration::from_millis(10);
/// Linux spends a watch on every folder of a tree, so there we choose the folders. Elsewhere a tree costs one.
const WATCHES_EACH_FOLDER: bool = cfg!(target_os = "linux");
/// Of a root, breadth first, so that a level saved in a home folder does not use up the system's watches.
const MAX_FOLDERS: usize = 10_000;

enum Message {
    Events(DebounceEventResult),
    Stop,
}

#[derive(Default)]
struct News {
    has_changed: AtomicBool,
    failure: Mutex<Option<String>>,
}

pub struct Watcher {
    /// Folders and files, which need not exist yet.
    pub roots: Vec<PathBuf>,
    news: Arc<News>,
    sender: Sender<Message>,
}

impl Watcher {
    /// `wake` is called from another thread, first of all once the watch has begun.
    pub fn new(roots: Vec<PathBuf>, wake: impl Fn() + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let watcher = Self { roots: roots.clone(), news: Arc::default(), sender: sender.clone() };
        let news = watcher.news.clone();
        std::thread::spawn(move || run(&roots, &sender, &receiver, &news, wake));
        watcher
    }

    pub fn take_changed(&self) -> bool {
        self.news.has_changed.swap(false, Ordering::Acquire)
    }

    /// Why changes will be missed, once.
    pub fn take_failure(&self) -> Option<String> {
        self.news.failure.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.sender.send(Message::Stop).ok();
    }
}

/// The roots as they were when it began.
struct Watch {
    debouncer: Debouncer<RecommendedWatcher, NoCache>,
    folders: HashSet<PathBuf>,
    failure: Option<notify::Error>,
}

impl Watch {
    fn begin(roots: &[PathBuf], sender: Sender<Message>) -> notify::Result<Self> {
        let config = Config::default().with_timeout(QUIET).with_tick_rate(TICK);
        let debouncer = new_debouncer_opt(config, move |events| drop(sender.send(Message::Events(events))), NoCache)?;
        let mut watch = Self { debouncer, folders: HashSet::new(), failure: None };
        for root in roots.iter().filter(|root| root.is_dir()) {
            watch.add_tree(root);
        }
        // For a root that is a file, or that is made or replaced later.
        for above in roots.iter().filter_map(|root| root.ancestors().skip(1).find(|above| above.is_dir())) {
            watch.add(above, RecursiveMode::NonRecursive);
        }
        Ok(watch)
    }

    fn add(&mut self, folder: &Path, mode: RecursiveMode) {
        if self.folders.insert(folder.to_owned())
            && let Err(error) = self.debouncer.watch(folder, mode)
            // Nothing can be loaded from a folder that has just gone, or that may not be read.
            && matches!(error.kind, ErrorKind::MaxFilesWatch)
        {
            self.failure = Some(error);
        }
    }

    fn add_tree(&mut self, root: &Path) {
        if !WATCHES_EACH_FOLDER {
            return self.add(root, RecursiveMode::Recursive);
        }
        // Links may lead in a circle.
        let (mut pending, mut seen) = (VecDeque::from([root.to_owned()]), HashSet::new());
        while let Some(folder) = pending.pop_front() {
            if seen.len() == MAX_FOLDERS {
                let cause = format!("{} has more than {MAX_FOLDERS} folders", root.display());
                return self.failure = Some(notify::Error::generic(&cause));
            }
            if std::fs::canonicalize(&folder).is_ok_and(|real| seen.insert(real)) {
                // Before it is listed, or a folder that is made in between would be missed.
                self.add(&folder, RecursiveMode::NonRecursive);
                let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
                let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
                let entries = entries.filter(|entry| !Folder::is_clutter(&entry.file_name().to_string_lossy()));
                pending.extend(entries.map(|entry| entry.path()).filter(|path| path.is_dir()));
            }
        }
    }

    /// Whether a folder has come or gone.
    fn is_outdated_by(&self, event: &Event) -> bool {
        matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
            && event.paths.iter().any(|path| self.folders.contains(path) || path.is_dir())
    }
}

fn matters(event: &Event, roots: &[PathBuf]) -> bool {
    let is_clutter = |path: &Path| path.iter().any(|name| Folder::is_clutter(&name.to_string_lossy()));
    let concerns = |path: &Path, root: &PathBuf| {
        path.strip_prefix(root).map_or_else(|_| root.starts_with(path), |inside| !is_clutter(inside))
    };
    event.paths.iter().any(|path| roots.iter().any(|root| concerns(path, root)))
}

fn run(roots: &[PathBuf], sender: &Sender<Message>, receiver: &Receiver<Message>, news: &News, wake: impl Fn()) {
    let signal = || {
        news.has_changed.store(true, Ordering::Release);
        wake();
    };
    let mut has_failed = false;
    loop {
        let watch = Watch::begin(roots, sender.clone());
        if let Some(error) = watch.as_ref().map_or_else(Some, |watch| watch.failure.as_ref())
            && !std::mem::replace(&mut has_failed, true)
        {
            let failure = format!("Some changes to files will not be noticed: {error}");
            *news.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(failure);
        }
        // For what happened before the watch began.
        signal();
        let Ok(watch) = watch else { return };
        loop {
            let events = match receiver.recv() {
                Ok(Message::Events(Ok(events))) => events,
                Ok(Message::Events(Err(_))) => break,
                Ok(Message::Stop) | Err(_) => return,
            };
            let ours = Vec::from_iter(events.iter().filter(|event| event.need_rescan() || matters(event, roots)));
            if ours.iter().any(|event| event.need_rescan() || watch.is_outdated_by(event)) {
                break;
            }
            if !ours.is_empty() {
                signal();
            }
        }
    }
}
