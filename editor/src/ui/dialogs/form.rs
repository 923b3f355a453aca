//! Dialogs whose answer is acted on in an action, and which open again with the reason if that is refused.

use egui::Ui;
use transom_document::EditError;

use super::{buttons, closed_if, focused_field};
use crate::ui::context::{Dialog, DialogState, EditorContext, Failure};
use crate::ui::theme;

pub trait Form: Sized + 'static {
    const WIDTH: f32;

    fn title(&self) -> &'static str;

    /// Once it is answered, whether it was accepted.
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) -> Option<bool>;

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError>;

    /// Where it keeps the reason that it shows.
    fn refusal(&mut self) -> &mut Option<EditError>;

    fn into_dialog(self) -> Dialog {
        let (title, mut open) = (self.title(), Some(self));
        Dialog::new(title, Self::WIDTH, move |ctx, ui| {
            let Some(mut form) = open.take() else { return DialogState::Closed };
            match form.show(ctx, ui) {
                Some(true) => ctx.update(|ctx| {
                    let result = form.accept(ctx);
                    ctx.catch(result, |ctx, failure| {
                        if let Failure::Refused(refusal) = failure {
                            *form.refusal() = Some(refusal);
                            ctx.open_dialog(form.into_dialog());
                        }
                    });
                }),
                Some(false) => {}
                None => open = Some(form),
            }
            closed_if(open.is_none())
        })
    }
}

/// The reason for a refusal, if there was one, over the verb and Cancel.
pub fn answer(ui: &mut Ui, verb: &str, refusal: Option<&EditError>) -> Option<bool> {
    if let Some(refusal) = refusal {
        ui.colored_label(theme::WARNING, refusal.to_string());
    }
    buttons(ui, &[verb, "Cancel"]).map(|chosen| chosen == 0)
}

struct Prompt<F> {
    title: &'static str,
    /// The field's name, its help, and the verb.
    words: [&'static str; 3],
    text: String,
    accept: F,
    refusal: Option<EditError>,
}

/// Asks for a line of text.
pub fn prompt(
    title: &'static str,
    words: [&'static str; 3],
    text: String,
    accept: impl Fn(&mut EditorContext, &str) -> Result<(), EditError> + 'static,
) -> Dialog {
    Prompt { title, words, text, accept, refusal: None }.into_dialog()
}

impl<F: Fn(&mut EditorContext, &str) -> Result<(), EditError> + 'static> Form for Prompt<F> {
    const WIDTH: f32 = 420.0;

    fn title(&self) -> &'static str {
        self.title
    }

    fn show(&mut self, _: &EditorContext, ui: &mut Ui) -> Option<bool> {
        let [field, help, verb] = self.words;
        let stem = self.text.rsplit_once('.').map_or(self.text.as_str(), |(stem, _)| stem).chars().count();
        focused_field(ui, &mut self.text, field, f32::INFINITY, 0..stem);
        ui.weak(help);
        answer(ui, verb, self.refusal.as_ref())
    }

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        (self.accept)(ctx, &self.text)
    }

    fn refusal(&mut self) -> &mut Option<EditError> {
        &mut self.refusal
    }
}
