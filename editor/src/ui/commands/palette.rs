//! The command palette.

use egui::{Key, Modifiers};

use crate::ui::context::Dialog;
use crate::ui::dialogs::closed_if;
use crate::ui::widgets::{self, Row};

pub fn palette() -> Dialog {
    let (mut query, mut cursor) = (String::new(), 0usize);
    Dialog::new("", 480.0, move |ctx, ui| {
        let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let field = widgets::search_field(ui, &mut query, "Type a command", f32::INFINITY);
        field.request_focus();
        let mut found: Vec<_> =
            super::all().filter(|command| command.is_enabled(ctx) && widgets::matches(&query, command.label)).collect();
        found.sort_by_key(|command| {
            (
                !command.label.eq_ignore_ascii_case(&query),
                !command.label.to_lowercase().starts_with(&query.to_lowercase()),
            )
        });
        cursor = if field.changed() {
            0
        } else {
            (cursor + usize::from(down)).saturating_sub(up.into()).min(found.len().saturating_sub(1))
        };

        let mut chosen = if enter { found.get(cursor) } else { None };
        ui.spacing_mut().item_spacing.y = 1.0;
        egui::ScrollArea::vertical().max_height(320.0).min_scrolled_height(320.0).show(ui, |ui| {
            for (index, command) in found.iter().enumerate() {
                let row = Row {
                    note: &command.shortcut(ctx),
                    selected: index == cursor,
                    ..Row::new(command.icon, command.label)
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
        chosen.inspect(|command| command.run(ctx));
        closed_if(chosen.is_some())
    })
}
