//! What the wires did in Play. It stays until the next run.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_formats::Id;

use crate::ui::widgets::{self, Row, counted, problem_icon};
use crate::ui::{App, chrome};

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let run =
        app.session().run().map(|run| (run.events().len(), run.entities.signals.dropped_events, run.faults().to_vec()));
    let Some((count, dropped, faults)) = run else {
        return widgets::empty_state(
            ui,
            Icon::Zap,
            "Play (F5) or simulate (F6), and what the wires deliver is listed here.",
        );
    };
    widgets::line(ui, |ui| {
        chrome::text_button(app, ui, "Save the last run as a replay…", "Save replay…");
        widgets::search_field(ui, &mut app.level.panels.event_query, "Find event", 140.0);
        ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.weak(match (count, dropped) {
                (0, _) => "No wire has fired yet.".into(),
                (_, 0) => counted(count, "event", "events"),
                _ => format!("The last {count} of {}", counted(count + dropped, "event", "events")),
            })
        });
    });
    let (Some(run), query) = (app.level.session.run(), &app.level.panels.event_query) else { return };
    let events: Vec<_> =
        run.events().iter().filter(|it| query.is_empty() || widgets::matches(query, &it.to_string())).collect();
    let mut clicked: Option<[Option<Id>; 2]> = None;
    for fault in faults.iter().take(3) {
        let (symbol, tint) = problem_icon(fault);
        let row = Row { tint, ..Row::new(symbol, &fault.message) }.show(ui).on_hover_text(&fault.message);
        clicked = row.clicked().then_some([fault.object, None]).or(clicked);
    }
    widgets::list(ui, ScrollArea::vertical().stick_to_bottom(true), events.len(), |ui, index| {
        let (event, selection) = (events[index], app.document().selection());
        let parties = [event.from.object, event.to.object];
        let selected = parties.iter().all(|id| id.is_some_and(|id| selection.contains(&id)));
        let row =
            Row { selected, note: &format!("{:.2} s", event.time), ..Row::new(Icon::Zap, &event.to_string()) }.show(ui);
        clicked =
            row.on_hover_text("Click to select the sender and the receiver.").clicked().then_some(parties).or(clicked);
    });
    if let Some(parties) = clicked {
        let document = app.document_mut();
        document.select(parties.into_iter().flatten().filter_map(|id| document.holder_of(id)).collect::<Vec<_>>());
    }
}
