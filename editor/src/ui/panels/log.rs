//! What has been logged.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;

use super::Panel;
use crate::ui::context::EditorContext;
use crate::ui::theme;
use crate::ui::widgets::{self, Row};

pub(super) struct LogPanel;

impl Panel for LogPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let entries = ctx.log.entries();
        if entries.is_empty() {
            return widgets::empty_state(ui, Icon::ScrollText, "Saves, reloads, exports and refusals are listed here.");
        }
        widgets::list(ui, ScrollArea::vertical().stick_to_bottom(true), entries.len(), |ui, index| {
            let entry = &entries[index];
            let seconds = (entry.at - ctx.log.started).as_secs();
            let note = &format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            let (symbol, tint) =
                if entry.is_error { (Icon::CircleX, theme::ERROR) } else { (Icon::Info, theme::FAINT) };
            if (Row { tint, note, ..Row::new(symbol, &entry.text) })
                .show(ui)
                .on_hover_text(format!("{}\nClick to copy.", entry.text))
                .clicked()
            {
                ui.copy_text(entry.text.clone());
            }
        });
    }

    fn works_in_play(&self) -> bool {
        true
    }
}
