//! Taking an errand back, while its card shows or just after it has gone.

use egui::{Context, Event, Key, Rect};
use transom_document::Progress;

use super::App;
use super::errand::Absence;

/// In seconds. Nobody can aim at Cancel sooner after it appears, or hold back a hand sooner after it goes.
pub(super) const REACTION_TIME: f64 = 0.3;
/// So many frames may be on their way to the screen.
const FRAMES_IN_FLIGHT: u64 = 3;

pub(super) fn is_escape(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Escape, pressed: true, .. })
}

/// How things stood when an errand began.
#[derive(Clone, Copy)]
pub(super) struct Before {
    /// None while a field is being edited, since the errand may commit that edit, which is not its own.
    step: Option<usize>,
    drafts: usize,
}

impl Before {
    pub fn of(app: &App) -> Self {
        let document = app.document();
        let step = (document.editing().is_none() || app.tools.is_busy()).then(|| document.steps().1);
        Self { step, drafts: document.drafts().len() }
    }

    /// None if the history has not moved. A script that was saved stays so, since undo would not bring its draft back.
    fn step_to_go_to(self, app: &App) -> Option<usize> {
        let document = app.document();
        self.step.filter(|step| *step != document.steps().1 && document.drafts().len() == self.drafts)
    }

    /// What is still being edited is rolled back, and what was finished is undone.
    pub fn go_back(self, app: &mut App) {
        let revision = app.document().revision();
        app.let_go();
        app.document_mut().cancel();
        let result = self.step_to_go_to(app).map_or(Ok(()), |step| app.document_mut().go_to_step(step));
        if app.report(result).is_some() && app.document().revision() != revision {
            app.log.error(Progress::CANCELLED);
        }
        app.sync();
    }
}

/// A card that has just gone. A click or an Esc that was aimed at it still cancels.
pub(super) struct Afterglow {
    before: Before,
    cancel_button: Rect,
    /// The document's, so that no later edit is taken back.
    revision: u64,
    last_frame: u64,
    until: f64,
}

impl Afterglow {
    /// None if nobody can have aimed at its card.
    pub fn of(absence: &Absence, app: &App) -> Option<Self> {
        let now = app.context.time();
        let cancel_button = absence.cancel_button.filter(|_| now - absence.began >= REACTION_TIME)?;
        (!absence.progress.is_cancelled()).then(|| Self {
            before: absence.before,
            cancel_button,
            revision: app.document().revision(),
            last_frame: app.context.cumulative_frame_nr() + FRAMES_IN_FLIGHT,
            until: now + REACTION_TIME,
        })
    }

    fn lasts(&self, context: &Context) -> bool {
        context.cumulative_frame_nr() <= self.last_frame || context.time() < self.until
    }

    /// Takes the events that were meant for the card, and gives itself back for as long as more may come.
    pub fn catch(self, app: &mut App, events: &mut Vec<Event>) -> Option<Self> {
        if !self.lasts(&app.context) || app.tools.is_busy() || app.document().revision() != self.revision {
            return None;
        }
        let can_go_back = self.before.step_to_go_to(app).is_some();
        let caught = events.extract_if(.., |event| match event {
            Event::PointerButton { pos, .. } => self.cancel_button.contains(*pos),
            other => can_go_back && is_escape(other),
        });
        let is_cancelled = caught.filter(|it| !matches!(it, Event::PointerButton { pressed: true, .. })).count() > 0;
        if is_cancelled && can_go_back {
            app.errand("Cancel", move |app| {
                // So that this cannot be cancelled in its turn.
                std::mem::take(&mut app.document_mut().progress).cancel();
                self.before.go_back(app);
                Ok(())
            });
            return None;
        }
        app.context.request_repaint();
        Some(self)
    }
}
