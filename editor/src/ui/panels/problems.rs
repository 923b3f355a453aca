//! The level's problems, and the buttons that mend them.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_core::model::Setup;
use transom_core::{Problem, ProblemKind, class_script};
use transom_document::{ops, query};
use transom_scene::lighting::{LIGHTING, LightModel};
use transom_scene::visibility::TooComplex;

use super::Panel;
use super::model::setup::edit_setup;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::files::{self, Purpose};
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, Row, problem_icon};
use crate::ui::{camera, placing, prompts};

/// With fewer problems, the room is better spent on them.
const SEARCHED_FROM: usize = 12;

#[derive(Default)]
pub(super) struct ProblemsPanel {
    query: String,
}

impl Panel for ProblemsPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        if ctx.level.problems.is_empty() {
            return widgets::empty_state(ui, Icon::CircleCheck, "No problems.");
        }
        let (all, query) = (&ctx.level.problems, &mut self.query);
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
            let Some(problem) = ctx.level.problems.get(index).cloned() else { return };
            widgets::line(ui, |ui| {
                let script = problem.file.clone().filter(class_script::is_script);
                let mut opens_script = script.is_some() && ui.button("Edit script").clicked();
                if script.is_none() && ctx.can_edit() {
                    remedy(ctx, ui, &problem);
                }
                let (symbol, tint) = problem_icon(&problem);
                let line =
                    problem.object.filter(|_| problem.line.is_none()).and_then(|id| ctx.document().file().line_of(id));
                let note = &line.map(|line| format!("line {line}")).unwrap_or_default();
                if (Row { tint, note, ..Row::new(symbol, &problem.message) }).show(ui).clicked() {
                    opens_script = true;
                    ctx.update(move |ctx| camera::go_to_problem(ctx, index));
                }
                if let Some(script) = script.filter(|_| opens_script) {
                    ctx.show_in(PanelId::Script, PanelMessage::OpenLuau(script, problem.line));
                }
            });
        });
    }

    fn works_in_play(&self) -> bool {
        true
    }
}

/// The button that helps with a problem.
fn remedy(ctx: &EditorContext, ui: &mut Ui, problem: &Problem) {
    if ops::remedy(ctx.document(), problem).is_some_and(|verb| ui.button(verb).clicked()) {
        let pointer = placing::aim(ctx);
        let (spot, _) =
            query::spot_under(ctx.document(), &pointer.viewport, pointer.pixel, ctx.tools.options.snapping, None);
        let problem = problem.clone();
        ctx.edit(move |document| document.transact(|tx| ops::fix_problem(tx, &problem, spot)));
    }
    if problem.kind == ProblemKind::Leak
        && ui.button("Follow").on_hover_text("Each click goes a metre along the trail").clicked()
    {
        ctx.update(|ctx| camera::follow_leak(ctx, true));
    }
    let of_games = [(ProblemKind::UnknownGame, "Set it up…"), (ProblemKind::BrokenGame, "Games…")];
    if of_games.iter().any(|(kind, verb)| *kind == problem.kind && ui.button(*verb).clicked()) {
        ctx.open_dialog(files::games_dialog(ctx));
    }
    if problem.kind == ProblemKind::MissingWad && ui.button("Find it…").clicked() {
        files::ask_for_path(ctx, Purpose::AddArchive);
    }
    if problem.kind == ProblemKind::PvsTooComplex {
        too_complex_remedies(ctx, ui);
    }
    if problem.kind == ProblemKind::DarkRoom {
        dark_room_remedies(ctx, ui, problem);
    }
    let Some(file) = &problem.file else { return };
    let of_object = || ctx.document().indexes().usage.used_assets().keys().find(|asset| asset.path == *file).cloned();
    if let Some(verb) = [(ProblemKind::ModelScale, "Scale it"), (ProblemKind::ModelSegments, "Segment it")]
        .iter()
        .find(|remedy| remedy.0 == problem.kind)
        .map(|remedy| remedy.1)
    {
        let (declines, accepts) = (ui.button("Leave it").clicked(), ui.button(verb).clicked());
        let scale = match ctx.document().assets().model(file).suggested_scale() {
            Some((scale, _)) if accepts => scale,
            _ => 1.0,
        };
        let is_of_scale = problem.kind == ProblemKind::ModelScale;
        let decide = move |setup: &mut Setup| {
            if is_of_scale { setup.scale = Some(scale) } else { setup.segmented = Some(accepts) }
        };
        if accepts || declines {
            edit_setup(ctx, verb, file, decide);
        }
    } else if problem.kind != ProblemKind::MissingScript && file.extension() == "aur" {
        if ui.button("Edit").on_hover_text("In the Particles panel, which has fixes.").clicked() {
            ctx.show_in(PanelId::Particles, PanelMessage::ChooseScript(file.clone()));
            if let Some(line) = problem.line {
                ctx.send(PanelMessage::GoToScriptLine(line));
            }
        }
    } else if !problem.kind.is_missing_asset() {
        if ui.button("Open file").clicked() {
            files::open_externally(ctx, file.clone());
        }
    } else if let Some(asset) = of_object().or_else(|| query::asset_in_settings(ctx.document(), file)) {
        if ui.button("Relink…").clicked() {
            ctx.open_dialog(prompts::relink(asset));
        }
    } else if ui.button("Add root…").on_hover_text("Add the folder that holds it as an asset root").clicked() {
        files::ask_for_path(ctx, Purpose::AddRoot);
    }
}

fn dark_room_remedies(ctx: &EditorContext, ui: &mut Ui, problem: &Problem) {
    let rooms = ctx.session().lighting().into_iter().flat_map(|lighting| &lighting.dark_rooms);
    let Some(room) = rooms.copied().find(|room| problem.spot == Some(room.spot.as_ivec3().to_array())) else { return };
    if ui
        .button("Light the whole level flat")
        .on_hover_text("Sets Lighting to Flat: the sky then lights all of the level")
        .clicked()
    {
        ctx.edit(move |document| {
            document.edit("Light the whole level flat", |tx| tx.set_setting(LIGHTING.name(), LightModel::Flat.name()))
        });
    }
    if ui.button("Add a lamp").clicked() {
        ctx.edit(move |document| document.transact(|tx| ops::add_lamp(tx, room.spot, room.bounds)));
    }
}

fn too_complex_remedies(ctx: &EditorContext, ui: &mut Ui) {
    let Some(TooComplex { brushes }) = ctx.session().too_complex().filter(|verdict| !verdict.brushes.is_empty()) else {
        return;
    };
    let (marks, selects) = (ui.button("Mark as detail").clicked(), ui.button("Select them").clicked());
    if !marks && !selects {
        return;
    }
    let brushes = brushes.clone();
    ctx.edit(move |document| {
        // A prefab's brushes are marked in the prefab, so its instance is selected.
        document.select(Vec::from_iter(brushes.iter().filter_map(|id| query::holder_of(document, *id))));
        if selects {
            return Ok(());
        }
        if !brushes.iter().any(|id| document.owns(*id)) {
            return Err(transom_document::EditError::DetailInPrefabs);
        }
        document.edit("Mark as detail", |tx| {
            tx.change(brushes, |object| object.brush_mut().into_iter().for_each(|brush| brush.detail = true))
        })
    });
}
