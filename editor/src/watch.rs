//! Notices that something changed under the asset roots. What it was is for `Assets::refresh` to find out, so
//! it does not matter how a file was saved, nor whether events were merged or lost.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode, Watcher as _};
use transom_formats::assets::Folder;

/// A save is several events; this much silence ends it.
const QUIET: Duration = Duration::from_millis(80);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
/// How often roots that are missing, or that cannot be watched, are looked at.
const POLL: Duration = Duration::from_secs(1);

enum Message {
    Changed,
    /// The folder has been removed or renamed, and whatever has its name now is not being watched.
    Lost(PathBuf),
    Stop,
}

pub struct Watcher {
    pub roots: Vec<PathBuf>,
    changed: Arc<AtomicBool>,
    sender: Sender<Message>,
}

impl Watcher {
    /// `wake` is called from another thread, first of all once the watch has begun.
    pub fn new(roots: Vec<PathBuf>, wake: impl Fn() + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let watcher = Self { roots: roots.clone(), changed: Arc::default(), sender: sender.clone() };
        let changed = watcher.changed.clone();
        std::thread::spawn(move || {
            run(&roots, sender, &receiver, || {
                changed.store(true, Ordering::Release);
                wake();
            });
        });
        watcher
    }

    pub fn take_changed(&self) -> bool {
        self.changed.swap(false, Ordering::Acquire)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.sender.send(Message::Stop).ok();
    }
}

fn matters(event: &Event, roots: &[PathBuf]) -> bool {
    let mut inside =
        event.paths.iter().flat_map(|path| roots.iter().filter_map(|root| path.strip_prefix(root).ok())).peekable();
    let is_clutter = |path: &std::path::Path| path.iter().any(|name| Folder::is_clutter(&name.to_string_lossy()));
    !event.kind.is_access() && (inside.peek().is_none() || !inside.all(is_clutter))
}

fn run(roots: &[PathBuf], sender: Sender<Message>, receiver: &Receiver<Message>, signal: impl Fn()) {
    let owned = roots.to_vec();
    let handler = move |event: notify::Result<Event>| {
        let is_loss =
            |event: &&Event| matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        for root in event.iter().filter(is_loss).flat_map(|event| &event.paths).filter(|path| owned.contains(path)) {
            sender.send(Message::Lost(root.clone())).ok();
        }
        if event.map_or(true, |event| matters(&event, &owned)) {
            sender.send(Message::Changed).ok();
        }
    };
    let mut watcher = notify::recommended_watcher(handler).ok();
    let mut watched = BTreeSet::new();
    loop {
        let mut may_have_missed = false;
        for root in roots {
            if !root.is_dir() {
                if watched.remove(root) {
                    if let Some(watcher) = &mut watcher {
                        watcher.unwatch(root).ok();
                    }
                    may_have_missed = true;
                }
            } else if !watched.contains(root) {
                if watcher.as_mut().is_some_and(|watcher| watcher.watch(root, RecursiveMode::Recursive).is_ok()) {
                    watched.insert(root);
                }
                // For what happened before the watch began; if it never does, this is polling.
                may_have_missed = true;
            }
        }
        if may_have_missed {
            signal();
        }
        let (mut wait, mut first) = (POLL, None);
        while first.is_none_or(|first: Instant| first.elapsed() < LONGEST_WAIT) {
            match receiver.recv_timeout(wait) {
                Ok(Message::Changed) => (wait, first) = (QUIET, first.or(Some(Instant::now()))),
                Ok(Message::Lost(root)) => {
                    if let Some(watcher) = watcher.as_mut().filter(|_| watched.remove(&root)) {
                        watcher.unwatch(&root).ok();
                    }
                }
                Err(RecvTimeoutError::Timeout) => break,
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }
        }
        if first.is_some() {
            signal();
        }
    }
}
