//! Writes unsaved work from a job that lasts as long as the editor and keeps its own clock, so that it never waits on
//! drawing.

use std::io::Write;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use transom_core::FileError;
use transom_document::Document;
use transom_jobs::Job;

use crate::recovery::{Snapshot, WorkFolder};

/// From the first change that is not yet autosaved until it is.
const DELAY: Duration = Duration::from_secs(5);
/// How much longer it waits for a drag or a spell of typing to end.
const GRACE: Duration = Duration::from_secs(3);

enum Message {
    Changed(Box<Snapshot>),
    /// Write now. The answer is None if there is no unsaved work.
    Flush(Sender<Option<Result<(), FileError>>>),
    /// Drop what is not yet written, and answer.
    Forget(Sender<()>),
}

/// Its job ends with the last clone.
#[derive(Clone)]
pub struct Autosave {
    sender: Arc<Sender<Message>>,
    failure: Arc<Mutex<Option<FileError>>>,
}

impl Autosave {
    /// `on_failure` is called from another thread.
    pub fn start(on_failure: impl Fn() + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let autosave = Self { sender: sender.into(), failure: Arc::default() };
        let failure = autosave.failure.clone();
        Job::spawn("autosave", move |_| {
            run(&receiver, |error| {
                *failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                on_failure();
            })
        })
        .detach();
        autosave
    }

    /// After every change, and before it is drawn.
    pub fn follow(&self, work: &mut WorkFolder, document: &Document) {
        if !work.has_announced(document) {
            // An older snapshot would put the old name back.
            self.forget();
            if let Err(error) = work.announce(document) {
                *self.failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
            }
        }
        if let Some(snapshot) = work.take_snapshot(document) {
            self.sender.send(Message::Changed(snapshot.into())).ok();
        }
    }

    pub fn take_failure(&self) -> Option<FileError> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Once this returns, nothing more is written of the changes so far.
    pub fn forget(&self) {
        let (reply, answer) = channel();
        self.sender.send(Message::Forget(reply)).ok();
        answer.recv().ok();
    }

    /// Writes at once, and does not wait for it.
    pub fn hurry(&self) {
        self.sender.send(Message::Flush(channel().0)).ok();
    }

    /// For when the program is about to end without asking.
    pub fn flush(&self) {
        flush(&self.sender);
    }

    /// For a panic of this thread.
    pub fn flush_on_panic(&self) {
        let (sender, thread, next) =
            (Arc::downgrade(&self.sender), std::thread::current().id(), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == thread
                && let Some(sender) = sender.upgrade()
            {
                flush(&sender);
            }
            next(panic);
        }));
    }

    /// The signal then ends the program, as it would have.
    #[cfg(unix)]
    pub fn flush_on_signals(&self) -> std::io::Result<()> {
        use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
        let (mut signals, autosave) =
            (signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?, self.clone());
        Job::spawn("signals", move |_| {
            for signal in signals.forever() {
                autosave.flush();
                signal_hook::low_level::emulate_default_handler(signal).ok();
            }
        })
        .detach();
        Ok(())
    }
}

fn flush(sender: &Sender<Message>) {
    let (reply, answer) = channel();
    sender.send(Message::Flush(reply)).ok();
    let line = match answer.recv() {
        Ok(Some(Ok(()))) => "Your unsaved work is kept, and Transom will offer it at its next start.".into(),
        Ok(Some(Err(error))) => format!("error: unsaved work could not be kept: {error}"),
        Ok(None) | Err(_) => return,
    };
    // The terminal may be gone.
    writeln!(std::io::stderr(), "{line}").ok();
}

fn run(receiver: &Receiver<Message>, fail: impl Fn(FileError)) {
    // `due` is None once the latest is on disk.
    let (mut latest, mut due) = (None::<Box<Snapshot>>, None::<Instant>);
    loop {
        let grace = if latest.as_ref().is_some_and(|snapshot| snapshot.is_midway) { GRACE } else { Duration::ZERO };
        // A stream of changes must not put the writing off.
        let message = match due.map(|due| (due + grace).checked_duration_since(Instant::now())) {
            None => receiver.recv().map_err(RecvTimeoutError::from),
            Some(Some(wait)) => receiver.recv_timeout(wait),
            Some(None) => Err(RecvTimeoutError::Timeout),
        };
        match message {
            Ok(Message::Changed(snapshot)) if snapshot.is_unsaved => {
                (latest, due) = (Some(snapshot), due.or(Some(Instant::now() + DELAY)));
            }
            Ok(Message::Changed(snapshot)) => {
                snapshot.remove_autosaves();
                (latest, due) = (None, None);
            }
            Ok(Message::Flush(reply)) => {
                let result = latest.as_ref().map(|snapshot| due.map_or(Ok(()), |_| snapshot.write()));
                if matches!(result, Some(Ok(()))) {
                    due = None;
                }
                reply.send(result).ok();
            }
            Ok(Message::Forget(reply)) => {
                (latest, due) = (None, None);
                reply.send(()).ok();
            }
            Err(RecvTimeoutError::Timeout) => {
                due = None;
                if let Some(Err(error)) = latest.as_ref().map(|snapshot| snapshot.write()) {
                    due = Some(Instant::now() + DELAY);
                    fail(error);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
