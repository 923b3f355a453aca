//! The Problems and Log panels.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_formats::model::Setup;
use transom_formats::visibility::{Leak, TooComplex};
use transom_formats::{Bounds, Problem};

use super::Panel;
use crate::ui::dialogs::{self, Purpose};
use crate::ui::widgets::{self, Row, problem_icon};
use crate::ui::{App, theme};

/// With fewer problems, the room is better spent on them.
const SEARCHED_FROM: usize = 12;

impl App {
    pub(in crate::ui) fn next_problem(&mut self) {
        self.reveal(Panel::Problems);
        self.go_to_problem(self.level.panels.problem.map_or(0, |last| last + 1) % self.level.problems.len().max(1));
    }

    pub(in crate::ui) fn go_to_problem(&mut self, index: usize) {
        self.level.panels.problem = Some(index);
        let Some(Problem { object, spot, .. }) = self.level.problems.get(index).cloned() else { return };
        let document = self.document_mut();
        let own = object.and_then(|id| document.holder_of(id));
        let around = spot.map(|spot| Bounds::around(glam::IVec3::from(spot).as_vec3(), 3.0));
        let bounds = document.bounds_of(document.tree().families(object)).or(around);
        // With a spot and no object, what was selected would seem to be meant.
        if own.is_some() || spot.is_some() {
            document.select(own);
        }
        if let Some(bounds) = bounds {
            self.frame(bounds);
        }
    }
}

pub(super) fn problems(app: &mut App, ui: &mut Ui) {
    if app.level.problems.is_empty() {
        return widgets::empty_state(ui, Icon::CircleCheck, "No problems.");
    }
    let (all, query) = (&app.level.problems, &mut app.level.panels.problem_query);
    if all.len() >= SEARCHED_FROM || !query.is_empty() {
        widgets::search_field(ui, query, "Find problem", f32::INFINITY);
    }
    let is_found = |index: &usize| query.is_empty() || widgets::matches(query, &all[*index].message);
    let found = Vec::from_iter((0..all.len()).filter(is_found));
    if found.is_empty() {
        return widgets::empty_state(ui, Icon::Search, "No problem matches.");
    }
    widgets::list(ui, ScrollArea::vertical(), found.len(), |ui, row| {
        let index = found[row];
        let Some(problem) = app.level.problems.get(index).cloned() else { return };
        widgets::line(ui, |ui| {
            remedy(app, ui, &problem);
            let (symbol, tint) = problem_icon(&problem);
            if (Row { tint, ..Row::new(symbol, &problem.message) }).show(ui).on_hover_text(&problem.message).clicked() {
                app.go_to_problem(index);
            }
        });
    });
}

/// The button that helps with a problem.
fn remedy(app: &mut App, ui: &mut Ui, problem: &Problem) {
    if app.document().remedy(problem).is_some_and(|verb| ui.button(verb).clicked()) {
        let pointer = app.aim();
        let (spot, _) = app.document().spot(&pointer.viewport, pointer.pixel, app.tools.options.snapping, None);
        let problem = problem.clone();
        app.errand("Mend", move |app| app.document_mut().fix(&problem, spot));
    }
    if problem.kind == Leak::KIND
        && ui.button("Follow").on_hover_text("Each click goes a metre along the trail").clicked()
    {
        app.follow_leak(true);
    }
    if problem.kind == TooComplex::KIND {
        too_complex_remedies(app, ui);
    }
    let Some(file) = &problem.file else { return };
    if let Some(verb) = [("model-scale", "Scale it"), ("model-segments", "Segment it")]
        .iter()
        .find(|it| it.0 == problem.kind)
        .map(|it| it.1)
    {
        let (declines, accepts) = (ui.button("Leave it").clicked(), ui.button(verb).clicked());
        let scale =
            app.document().assets().model(file).suggested_scale().filter(|_| accepts).map_or(1.0, |(scale, _)| scale);
        let is_of_scale = problem.kind == "model-scale";
        let decide = move |setup: &mut Setup| {
            if is_of_scale { setup.scale = Some(scale) } else { setup.segmented = Some(accepts) }
        };
        if accepts || declines {
            app.edit_setup(verb, file, decide);
        }
    } else if problem.kind != "missing-script" && file.extension() == "aur" {
        if ui.button("Edit").on_hover_text("In the Particles panel, which has fixes.").clicked() {
            app.edit_script(file);
            if let Some(line) = problem.line {
                app.level.panels.particles.go_to_line(line);
            }
        }
    } else if !problem.kind.starts_with("missing") {
        if ui.button("Open file").clicked() {
            app.open_externally(file.clone());
        }
    } else if let Some(asset) = app.document().used_assets().keys().find(|asset| asset.path == *file) {
        if ui.button("Relink…").clicked() {
            app.dialog = Some(dialogs::relink(asset.clone()));
        }
    } else if ui.button("Add root…").on_hover_text("Add the folder that holds it as an asset root").clicked() {
        app.ask_for_path(Purpose::AddRoot);
    }
}

fn too_complex_remedies(app: &mut App, ui: &mut Ui) {
    let Some(TooComplex { brushes }) = app.session().too_complex().filter(|it| !it.brushes.is_empty()) else { return };
    let (marks, selects) = (ui.button("Mark as detail").clicked(), ui.button("Select them").clicked());
    if !marks && !selects {
        return;
    }
    let brushes = brushes.clone();
    app.errand("Mark as detail", move |app| {
        let document = app.document_mut();
        // A prefab's brushes are marked in the prefab, so its instance is selected.
        document.select(Vec::from_iter(brushes.iter().filter_map(|id| document.holder_of(*id))));
        if selects {
            return Ok(());
        }
        if !brushes.iter().any(|id| document.owns(*id)) {
            return Err("They are in prefabs. Open those, and mark their brushes as detail".into());
        }
        document.edit("Mark as detail", |document| {
            document.change(brushes, |object| object.brush_mut().into_iter().for_each(|brush| brush.detail = true))
        })
    });
}

pub(super) fn log(app: &mut App, ui: &mut Ui) {
    let log = &app.log;
    if log.entries.is_empty() {
        return widgets::empty_state(ui, Icon::ScrollText, "Saves, reloads, exports and refusals are listed here.");
    }
    widgets::list(ui, ScrollArea::vertical().stick_to_bottom(true), log.entries.len(), |ui, index| {
        let entry = &log.entries[index];
        let seconds = (entry.at - log.started).as_secs();
        let note = &format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let (symbol, tint) = if entry.is_error { (Icon::CircleX, theme::ERROR) } else { (Icon::Info, theme::FAINT) };
        if (Row { tint, note, ..Row::new(symbol, &entry.text) })
            .show(ui)
            .on_hover_text(format!("{}\nClick to copy.", entry.text))
            .clicked()
        {
            ui.copy_text(entry.text.clone());
        }
    });
}
