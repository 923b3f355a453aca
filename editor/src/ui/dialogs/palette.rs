//! The command palette.

use egui::{Key, Modifiers};

use super::{Dialog, closed_if};
use crate::ui::commands;
use crate::ui::widgets::{self, Row};

pub(in crate::ui) fn palette() -> Dialog {
    let (mut query, mut cursor) = (String::new(), 0usize);
    Dialog::new("", 480.0, move |app, ui| {
        let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)));
        let field = widgets::search_field(ui, &mut query, "Type a command", f32::INFINITY);
        field.request_focus();
        let mut found: Vec<_> =
            commands::all().filter(|it| it.is_enabled(app) && widgets::matches(&query, it.name)).collect();
        found.sort_by_key(|command| {
            (
                !command.name.eq_ignore_ascii_case(&query),
                !command.name.to_lowercase().starts_with(&query.to_lowercase()),
            )
        });
        cursor = if field.changed() {
            0
        } else {
            (cursor + usize::from(down)).saturating_sub(up.into()).min(found.len().saturating_sub(1))
        };

        let mut chosen = found.get(cursor).filter(|_| enter);
        ui.spacing_mut().item_spacing.y = 1.0;
        egui::ScrollArea::vertical().max_height(320.0).min_scrolled_height(320.0).show(ui, |ui| {
            for (index, command) in found.iter().enumerate() {
                let row = Row {
                    note: &command.shortcut(app),
                    selected: index == cursor,
                    ..Row::new(command.icon, command.name)
                }
                .show(ui);
                if index == cursor && (up || down || field.changed()) {
                    row.scroll_to_me(None);
                }
                chosen = chosen.or(row.clicked().then_some(command));
            }
            if found.is_empty() {
                ui.weak("No command matches.");
            }
        });
        chosen.inspect(|command| command.run(app));
        closed_if(chosen.is_some())
    })
}
