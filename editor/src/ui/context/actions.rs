//! Changes that widgets ask for while they only read.

use tracing::error;
use transom_document::{Document, EditError, Transaction};

use super::EditorContext;

pub type Action = Box<dyn FnOnce(&mut EditorContext) -> Result<(), EditError>>;

/// Shows a refusal in the status bar and the log.
pub fn report<T>(result: Result<T, EditError>) -> Option<T> {
    result.map_err(|refusal| error!("{refusal}")).ok()
}

impl EditorContext {
    /// Actions run in order, before the next event or the end of the frame. A refusal is reported.
    pub fn queue(&self, action: impl FnOnce(&mut Self) -> Result<(), EditError> + 'static) {
        self.actions.borrow_mut().push_back(Box::new(action));
    }

    /// Queues an action that cannot be refused.
    pub fn update(&self, action: impl FnOnce(&mut Self) + 'static) {
        self.queue(|ctx| {
            action(ctx);
            Ok(())
        });
    }

    /// Queues an action that needs only the document.
    pub fn edit(&self, edit: impl FnOnce(&mut Document) -> Result<(), EditError> + 'static) {
        self.queue(|ctx| edit(ctx.document_mut()));
    }

    /// Queues an edit from a field. Those of one drag, or of one spell of typing, make one undo step.
    pub fn edit_field(&self, label: &str, edit: impl FnOnce(&mut Transaction) -> Result<(), EditError> + 'static) {
        let (step, is_typed) = (label.to_owned(), self.typing.field.is_some());
        self.queue(move |ctx| {
            let document = ctx.document_mut();
            if document.history().editing() != Some(&step) {
                document.begin(&step);
            }
            let result = edit(&mut document.transaction());
            if !is_typed {
                return result;
            }
            ctx.typing.refusal = result.err();
            Ok(())
        });
    }

    /// Runs the queue until it is empty, or a job outlasts the time budget.
    pub fn run_actions(&mut self) {
        loop {
            if self.job.is_some() {
                if !self.finish_job(self.time_budget) {
                    return;
                }
            } else if let Some(action) = self.actions.get_mut().pop_front() {
                report(action(self));
            } else {
                return;
            }
            self.sync();
            self.egui.request_repaint();
        }
    }
}
