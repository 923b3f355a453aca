//! Fields edit the level at every key. What is typed into one is a single undo step, which Esc or a refusal takes back.

use egui::{Id, Key, Response, Ui};
use transom_document::{Document, Refusal};

use super::App;

#[derive(Default)]
pub(super) struct Typing {
    /// The one that had the keyboard in the last frame.
    field: Option<Id>,
    /// Kept until the field is left, since the next key may mend it.
    refusal: Option<Refusal>,
}

/// Of those made by [`as_typed`], the last that had the keyboard.
#[derive(Clone, Copy)]
struct LastField(Id);

/// Adds a field that edits live. While it has the keyboard it shows what was typed, since `stored` may have been rounded,
/// trimmed or refused. It goes by its `name`, so it keeps the keyboard when an edit adds or removes a row above it.
pub(super) fn as_typed<T: Clone + Send + Sync + 'static>(
    ui: &mut Ui,
    name: &str,
    stored: T,
    add: impl FnOnce(&mut Ui, &mut T) -> Response,
) -> (Response, T) {
    let key = ui.scope_id().with(("typed", name));
    let typed = ui.data(|data| data.get_temp::<(Id, T)>(key));
    let typed = typed.filter(|(field, _)| ui.memory(|memory| memory.had_focus_last_frame(*field)));
    let mut value = typed.map_or(stored, |(_, value)| value);
    let response = ui.scope_builder(egui::UiBuilder::new().scope_id(key), |ui| add(ui, &mut value)).inner;
    match ui.memory(|memory| memory.has_focus(response.id)) {
        true => ui.data_mut(|data| {
            data.insert_temp(key, (response.id, value.clone()));
            data.insert_temp(Id::NULL, LastField(response.id));
        }),
        false => ui.data_mut(|data| data.remove::<(Id, T)>(key)),
    }
    (response.accessible_name(name), value)
}

/// Says what is wrong with a field's text as it now stands. The designer is told on leaving the field.
pub(super) fn object_to(field: &Response, objection: Option<Refusal>) {
    field.ctx.data_mut(|data| data.insert_temp(field.id, objection));
}

impl App {
    /// An edit from a field. Those of one drag, or of one spell of typing, make one undo step.
    pub(super) fn edit_field(
        &mut self,
        label: &str,
        edit: impl FnOnce(&mut Document) -> Result<(), Refusal> + Send + 'static,
    ) {
        let (step, is_typed) = (label.to_owned(), self.typing.field.is_some());
        self.errand(label, move |app| {
            let document = app.document_mut();
            if document.editing() != Some(&step) {
                document.begin(&step);
            }
            let result = edit(document);
            if !is_typed {
                return result;
            }
            app.typing.refusal = result.err();
            Ok(())
        });
    }

    /// After the frame's widgets, and before the edits that they asked for.
    pub(super) fn follow_typing(&mut self) {
        let last = self.context.data(|data| data.get_temp(Id::NULL)).map(|LastField(id)| id);
        let field = last.filter(|id| self.context.memory(|memory| memory.has_focus(*id)));
        let before = std::mem::replace(&mut self.typing.field, field);
        if before == field {
            return;
        }
        let take_objection =
            |field: Option<Id>| self.context.data_mut(|data| data.remove_temp::<Option<Refusal>>(field?)?);
        // That of the field just entered is left from last time.
        let [objection, _] = [before, field].map(take_objection);
        let commit_for_the_next = move |app: &mut App| {
            if field.is_some() && !app.tools.is_busy() {
                app.document_mut().commit();
            }
        };
        if before.is_none() {
            return commit_for_the_next(self);
        }
        let is_escaped = self.context.input(|input| input.key_pressed(Key::Escape));
        let typed_step = self.document().editing().filter(|_| !self.tools.is_busy()).map(str::to_owned);
        self.errand("Leave the field", move |app| {
            let refusal = objection.or(app.typing.refusal.take());
            // What was typed on the way to a refused value goes too, unless the click that left began another edit.
            if is_escaped || refusal.is_some() && app.document().editing() == typed_step.as_deref() {
                app.document_mut().cancel();
            }
            commit_for_the_next(app);
            refusal.filter(|_| !is_escaped).map_or(Ok(()), Err)
        });
    }
}
