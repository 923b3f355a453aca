//! Compiling for the level's game: the preset, how far the run is, and what its programs say.

use egui::{Align2, ComboBox, ScrollArea, Sense, TextStyle, Ui};
use lucide_icons::Icon;
use transom_core::{ProblemKind, Severity};
use transom_interop::game::Game;

use super::Panel;
use crate::compile::{Compilation, Ending, Line, LineKind};
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, Row, counted};
use crate::ui::{camera, commands, theme};

#[derive(Default)]
pub(super) struct CompilePanel {
    shows_only_problems: bool,
    /// Whether the run that it last showed had leaked.
    has_leaked: bool,
}

impl Panel for CompilePanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let Some(game) = ctx.document().environment.game(&ctx.document().level().settings) else {
            widgets::empty_state(ui, Icon::Hammer, "To compile this level, choose the game that it is for.");
            if ui.vertical_centered(|ui| ui.button("Choose it in Level Settings")).inner.clicked() {
                ctx.reveal(PanelId::Settings);
            }
            return;
        };
        let compilation = ctx.level.compilation.as_ref();
        ui.horizontal_wrapped(|ui| {
            controls(ctx, ui, &game);
            if let Some(compilation) = compilation {
                widgets::divider(ui);
                self.status(ctx, ui, compilation);
            }
        });
        let Some(transcript) = compilation.map(Compilation::transcript) else {
            return widgets::empty_state(ui, Icon::Hammer, "The level is compiled as it is now, saved or not.");
        };
        let count = if self.shows_only_problems { transcript.problems.len() } else { transcript.lines.len() };
        let left_out = transcript.totals[usize::from(self.shows_only_problems)] - count;
        if left_out > 0 {
            ui.weak(format!("{} not kept.", counted(left_out, "more line is", "more lines are")));
        }
        let area = ScrollArea::vertical().id_salt(self.shows_only_problems).stick_to_bottom(true);
        widgets::list(ui, area, count, |ui, index| {
            show_line(
                ctx,
                ui,
                if self.shows_only_problems { &transcript.problems[index] } else { &transcript.lines[index] },
            )
        });
    }
}

fn controls(ctx: &EditorContext, ui: &mut Ui, game: &Game) {
    let presets = game.profile.compile.presets_for(game.profile.engine);
    let names = presets.into_iter().map(|preset| preset.name).collect::<Vec<_>>();
    let chosen = names.iter().find(|name| ctx.level.compile_preset.as_ref() == Some(name)).unwrap_or(&names[0]);
    let list = ComboBox::from_id_salt("preset").width(80.0).selected_text(chosen).show_ui(ui, |ui| {
        for name in names.iter().filter(|name| ui.selectable_label(*name == chosen, *name).clicked()) {
            let name = name.clone();
            ctx.update(|ctx| ctx.level.compile_preset = Some(name));
        }
    });
    widgets::named(list.response, "Preset");
    if ctx.level.is_compiling() {
        commands::text_button(ctx, ui, CommandId::STOP_COMPILING, "Stop");
    } else {
        commands::text_button(ctx, ui, CommandId::COMPILE, "Compile");
        commands::text_button(ctx, ui, CommandId::COMPILE_AND_RUN, "Compile and run");
    }
    commands::text_button(ctx, ui, CommandId::COMPILE_STEPS, "Steps…");
}

impl CompilePanel {
    fn status(&mut self, ctx: &EditorContext, ui: &mut Ui, compilation: &Compilation) {
        let seconds = compilation.took.as_secs_f32();
        let (color, text) = match &compilation.ending {
            None => (theme::TEXT, format!("{}… {seconds:.0} s", compilation.stage())),
            Some(Ending::Done) => (theme::GO, format!("Done in {seconds:.1} s")),
            Some(Ending::Stopped) => (theme::FAINT, "Stopped".into()),
            Some(Ending::Failed(_)) => (theme::ERROR, "Failed".into()),
            Some(Ending::Leaked(_)) => (theme::ERROR, "It leaks".into()),
        };
        ui.colored_label(color, text);
        let problems = compilation.transcript().totals[1];
        let has_leaked = matches!(compilation.ending, Some(Ending::Leaked(_)));
        if std::mem::replace(&mut self.has_leaked, has_leaked) != has_leaked {
            self.shows_only_problems = has_leaked;
        }
        self.shows_only_problems &= problems > 0;
        if problems > 0 {
            let toggle = ui.toggle_value(&mut self.shows_only_problems, counted(problems, "problem", "problems"));
            toggle.on_hover_text("Show only these");
        }
        if widgets::small_button(ui, Icon::Copy, "Copy the output", false).clicked() {
            ui.copy_text(compilation.transcript().lines.iter().flat_map(|line| [&line.text, "\n"]).collect());
        }
        if widgets::small_button(ui, Icon::FolderOpen, "Copy the folder's path", false).clicked() {
            ui.copy_text(compilation.folder.display().to_string());
        }
        if compilation.ending.is_some() && widgets::small_button(ui, Icon::X, "Clear the output", false).clicked() {
            ctx.update(|ctx| ctx.level.compilation = None);
        }
    }
}

fn show_line(ctx: &EditorContext, ui: &mut Ui, line: &Line) {
    let (symbol, tint) = match line.kind {
        LineKind::Step => (Icon::ChevronRight, theme::ACCENT),
        LineKind::Problem(Severity::Error, _) => (Icon::CircleX, theme::ERROR),
        LineKind::Problem(Severity::Warning, _) => (Icon::TriangleAlert, theme::WARNING),
        LineKind::Output => {
            let (rect, response) =
                ui.allocate_exact_size(egui::vec2(ui.available_width(), theme::ROW_HEIGHT), Sense::hover());
            let room = rect.with_min_x(rect.left() + 26.0);
            let painted =
                widgets::paint_text(ui, room, Align2::LEFT_CENTER, &line.text, TextStyle::Monospace, theme::FAINT);
            let response = widgets::named(response, &line.text);
            if painted.width() > room.width() - 12.0 {
                response.on_hover_text(&line.text);
            }
            return;
        }
    };
    widgets::line(ui, |ui| {
        let problem = line.problem().filter(|problem| problem.object.is_some() || problem.spot.is_some());
        let Some(problem) = problem else { return drop(Row { tint, ..Row::new(symbol, &line.text) }.show(ui)) };
        if problem.kind == ProblemKind::Leak
            && ui.button("Follow").on_hover_text("Each click goes a metre along the trail").clicked()
        {
            ctx.update(|ctx| camera::follow_leak(ctx, true));
        }
        if ui.button("Show").clicked() | (Row { tint, ..Row::new(symbol, &line.text) }).show(ui).clicked() {
            ctx.update(move |ctx| camera::go_to(ctx, &problem));
        }
    });
}
