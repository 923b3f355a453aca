//! Fields edit the level at every key. What is typed into one is a single undo step, which Esc or a refusal takes back.

use egui::{Context, Id, Response, Ui};
use transom_document::EditError;

#[derive(Default)]
pub struct Typing {
    /// The one that had the keyboard in the last frame.
    pub field: Option<Id>,
    /// Kept until the field is left, since the next key may mend it.
    pub refusal: Option<EditError>,
}

/// Of those made by [`as_typed`], the last that had the keyboard.
#[derive(Clone, Copy)]
struct LastField(Id);

#[derive(Clone)]
struct NextField(String);

/// Gives the keyboard to the field of this name, when that next appears.
pub fn focus_next(ui: &Ui, name: String) {
    ui.data_mut(|data| data.insert_temp(Id::NULL, NextField(name)));
}

/// Adds a field that edits live. While it has the keyboard it shows what was typed, since `stored` may have been rounded,
/// trimmed or refused. It goes by its `name`, so it keeps the keyboard when an edit adds or removes a row above it.
pub fn as_typed<T: Clone + Send + Sync + 'static>(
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
    if ui.data(|data| data.get_temp(Id::NULL)).is_some_and(|NextField(next)| next == name) {
        ui.data_mut(|data| data.remove::<NextField>(Id::NULL));
        response.request_focus();
    }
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
pub fn object_to(field: &Response, objection: Option<EditError>) {
    field.ctx.data_mut(|data| data.insert_temp(field.id, objection));
}

/// The keyboard has gone from one field, or none, to another.
pub struct FocusChange {
    pub has_left_field: bool,
    /// Why the field that was left would not hold its text.
    pub objection: Option<EditError>,
}

impl Typing {
    /// Called after the frame's widgets.
    pub fn follow_focus(&mut self, context: &Context) -> Option<FocusChange> {
        let last = context.data(|data| data.get_temp(Id::NULL)).map(|LastField(id)| id);
        let field = last.filter(|id| context.memory(|memory| memory.has_focus(*id)));
        let before = std::mem::replace(&mut self.field, field);
        if before == field {
            return None;
        }
        let take_objection =
            |field: Option<Id>| context.data_mut(|data| data.remove_temp::<Option<EditError>>(field?)?);
        // That of the field just entered is left from last time.
        let [objection, _] = [before, field].map(take_objection);
        Some(FocusChange { has_left_field: before.is_some(), objection })
    }
}
