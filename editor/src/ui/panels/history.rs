//! The undo history. Clicking a step goes there.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;

use super::Panel;
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, Row};

pub(super) struct HistoryPanel;

impl Panel for HistoryPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let ((labels, done), mut chosen) = (ctx.document().history().steps(), None);
        widgets::list(ui, ScrollArea::vertical().stick_to_bottom(true), labels.len() + 1, |ui, step| {
            let label = step.checked_sub(1).map_or("As opened", |index| labels[index]);
            let (icon, note) = if step > done { (Icon::Redo2, "undone") } else { (Icon::Dot, "") };
            let row = Row { selected: step == done, faint: step > done, note, ..Row::new(icon, label) }.show(ui);
            chosen = chosen.or(widgets::named(row, &format!("Step {step}: {label}")).clicked().then_some(step));
        });
        if let Some(step) = chosen {
            ctx.edit(move |document| document.go_to_step(step));
        }
    }
}
