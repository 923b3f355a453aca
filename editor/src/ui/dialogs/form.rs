//! Dialogs whose answer is acted on in an errand, and which open again with the reason if that is refused.

use egui::Ui;
use transom_document::Refusal;

use super::{Dialog, State, buttons, closed_if, focused_field};
use crate::ui::{App, theme};

pub(super) trait Form: Sized + Send + 'static {
    const WIDTH: f32;

    fn title(&self) -> &'static str;

    /// Once it is answered, whether it was accepted.
    fn show(&mut self, app: &App, ui: &mut Ui) -> Option<bool>;

    fn accept(&mut self, app: &mut App) -> Result<(), Refusal>;

    /// Where it keeps the reason that it shows.
    fn refusal(&mut self) -> &mut Option<Refusal>;

    fn into_dialog(self) -> Dialog {
        let (title, mut open) = (self.title(), Some(self));
        Dialog::new(title, Self::WIDTH, move |app, ui| {
            let Some(mut form) = open.take() else { return State::Closed };
            match form.show(app, ui) {
                Some(true) => app.errand(title, |app| {
                    if let Err(refusal) = form.accept(app) {
                        *form.refusal() = Some(refusal);
                        app.dialog = Some(form.into_dialog());
                    }
                    Ok(())
                }),
                Some(false) => {}
                None => open = Some(form),
            }
            closed_if(open.is_none())
        })
    }
}

/// The reason for a refusal, if there was one, over the verb and Cancel.
pub(super) fn answer(ui: &mut Ui, verb: &str, refusal: Option<&Refusal>) -> Option<bool> {
    if let Some(refusal) = refusal {
        ui.colored_label(theme::WARNING, &refusal.0);
    }
    buttons(ui, &[verb, "Cancel"]).map(|chosen| chosen == 0)
}

struct Prompt<F> {
    title: &'static str,
    /// The field's name, its help, and the verb.
    words: [&'static str; 3],
    text: String,
    accept: F,
    refusal: Option<Refusal>,
}

/// Asks for a line of text.
pub(super) fn prompt(
    title: &'static str,
    words: [&'static str; 3],
    text: String,
    accept: impl Fn(&mut App, &str) -> Result<(), Refusal> + Send + 'static,
) -> Dialog {
    Prompt { title, words, text, accept, refusal: None }.into_dialog()
}

impl<F: Fn(&mut App, &str) -> Result<(), Refusal> + Send + 'static> Form for Prompt<F> {
    const WIDTH: f32 = 420.0;

    fn title(&self) -> &'static str {
        self.title
    }

    fn show(&mut self, _: &App, ui: &mut Ui) -> Option<bool> {
        let [field, help, verb] = self.words;
        let stem = self.text.rsplit_once('.').map_or(self.text.as_str(), |(stem, _)| stem).chars().count();
        focused_field(ui, &mut self.text, field, f32::INFINITY, 0..stem);
        ui.weak(help);
        answer(ui, verb, self.refusal.as_ref())
    }

    fn accept(&mut self, app: &mut App) -> Result<(), Refusal> {
        (self.accept)(app, &self.text)
    }

    fn refusal(&mut self) -> &mut Option<Refusal> {
        &mut self.refusal
    }
}
