//! What the wires did in Play. It stays until the next run.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_core::Id;
use transom_document::query;

use super::Panel;
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, Row, counted, problem_icon};

#[derive(Default)]
pub(super) struct EventsPanel {
    query: String,
}

impl Panel for EventsPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let run = ctx
            .session()
            .run()
            .map(|run| (run.events().len(), run.entities.signals.dropped_events, run.faults().to_vec()));
        let Some((count, dropped, faults)) = run else {
            return widgets::empty_state(
                ui,
                Icon::Zap,
                "Play (F5) or simulate (F6), and what the wires deliver is listed here.",
            );
        };
        widgets::line(ui, |ui| {
            text_button(ctx, ui, CommandId::SAVE_THE_LAST_RUN_AS_A_REPLAY, "Save replay…");
            widgets::search_field(ui, &mut self.query, "Find event", 140.0);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.weak(match (count, dropped) {
                    (0, _) => "No wire has fired yet.".into(),
                    (_, 0) => counted(count, "event", "events"),
                    _ => format!("The last {count} of {}", counted(count + dropped, "event", "events")),
                })
            });
        });
        let (Some(run), query) = (ctx.level.session.run(), &self.query) else { return };
        let events: Vec<_> = run
            .events()
            .iter()
            .filter(|event| query.is_empty() || widgets::matches(query, &event.to_string()))
            .collect();
        let mut clicked: Option<[Option<Id>; 2]> = None;
        for fault in faults.iter().take(3) {
            let (symbol, tint) = problem_icon(fault);
            let row = Row { tint, ..Row::new(symbol, &fault.message) }.show(ui);
            clicked = row.clicked().then_some([fault.object, None]).or(clicked);
        }
        widgets::list(ui, ScrollArea::vertical().stick_to_bottom(true), events.len(), |ui, index| {
            let (event, selection) = (events[index], ctx.document().selection());
            let parties = [event.from.object, event.to.object];
            let selected = parties.iter().all(|id| id.is_some_and(|id| selection.contains(&id)));
            let row =
                Row { selected, note: &format!("{:.2} s", event.time), ..Row::new(Icon::Zap, &event.to_string()) }
                    .show(ui);
            clicked = row
                .on_hover_text("Click to select the sender and the receiver.")
                .clicked()
                .then_some(parties)
                .or(clicked);
        });
        if let Some(parties) = clicked {
            let holders =
                Vec::from_iter(parties.into_iter().flatten().filter_map(|id| query::holder_of(ctx.document(), id)));
            ctx.update(move |ctx| ctx.document_mut().select(holders));
        }
    }

    fn works_in_play(&self) -> bool {
        true
    }
}
