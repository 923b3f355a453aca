//! A Luau script as text, with its errors marked.

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Align2, FontId, Key, Modifiers, Rect, TextEdit, Ui};
use lucide_icons::Icon;
use transom_core::{AssetPath, Problem, class_script};
use transom_document::query;

use super::{Panel, drafts};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::widgets::{self, Row, problem_icon};
use crate::ui::{files, theme};

const GUTTER: i8 = 34;
const MAX_LISTED_PROBLEMS: usize = 3;

#[derive(Default)]
pub(super) struct ScriptPanel {
    path: Option<AssetPath>,
    wanted_line: Option<u32>,
    /// With the document's revision when it was read.
    text: Option<(u64, Result<String, String>)>,
}

impl Panel for ScriptPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        ui.horizontal_wrapped(|ui| self.header(ctx, ui));
        let Some(path) = self.path.clone() else {
            widgets::empty_state(ui, Icon::FileCode, "Choose a script, or make an entity class of your own.");
            ui.vertical_centered(|ui| text_button(ctx, ui, CommandId::NEW_SCRIPT, "New script…"));
            return;
        };
        let shown = match self.text(ctx, &path) {
            Ok(text) => text,
            Err(error) => return widgets::empty_state(ui, Icon::CircleX, &error),
        };
        drafts::conflict(ctx, ui, &path);
        let problems = Vec::from_iter(ctx.level.problems.iter().filter(|problem| problem.file.as_ref() == Some(&path)));
        for (index, problem) in problems.iter().take(MAX_LISTED_PROBLEMS).enumerate() {
            let (symbol, tint) = problem_icon(problem);
            let row = Row { tint, wraps: true, ..Row::new(symbol, &problem.message) };
            if ui.push_id(index, |ui| row.show(ui)).inner.clicked() {
                self.wanted_line = problem.line;
            }
        }
        // A file keeps its line ends.
        let before = shown.replace("\r\n", "\n");
        let mut text = before.clone();
        ui.painter().rect_filled(ui.available_rect_before_wrap(), 4.0, theme::CHROME);
        let area = egui::ScrollArea::both().id_salt(&path).auto_shrink(false);
        area.show(ui, |ui| edit(ui, &path, &mut text, &problems, self.wanted_line.take()));
        if text != before {
            let (path, text) = (path.clone(), if shown.contains("\r\n") { text.replace('\n', "\r\n") } else { text });
            ctx.update(move |ctx| ctx.document_mut().edit_draft(&path, &shown, text));
        }
        // Outside Play, Save takes these keys first, and saves the drafts with the level.
        if ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::S))
            && !query::has_draft_conflict(ctx.document(), &path)
        {
            drafts::save_script(ctx, path);
        }
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        if let PanelMessage::OpenLuau(path, line) = message {
            *self = Self { path: Some(path.clone()), wanted_line: *line, text: None };
        }
    }

    fn works_in_play(&self) -> bool {
        true
    }
}

impl ScriptPanel {
    fn text(&mut self, ctx: &EditorContext, path: &AssetPath) -> Result<String, String> {
        let revision = ctx.document().revision();
        self.text.take_if(|(read_at, _)| *read_at != revision);
        let read = || (revision, query::script_text(ctx.document(), path).map_err(|error| error.to_string()));
        self.text.get_or_insert_with(read).1.clone()
    }

    fn header(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let chosen = self.path.as_ref().map_or("No script", AssetPath::file_name);
        let list = egui::ComboBox::from_id_salt("script").selected_text(chosen).show_ui(ui, |ui| {
            for path in ctx.document().assets().list().iter() {
                let name = path.as_str().strip_prefix(class_script::FOLDER).and_then(|rest| rest.strip_prefix('/'));
                // The kit's come last, by their whole paths.
                let name = name.or(class_script::is_of_kit(path).then_some(path.as_str()));
                if let Some(name) = name.filter(|_| class_script::is_script(path))
                    && ui.selectable_label(self.path.as_ref() == Some(path), name).clicked()
                {
                    ctx.send(PanelMessage::OpenLuau(path.clone(), None));
                }
            }
        });
        widgets::named(list.response, "Edited Luau script");
        let Some(path) = &self.path else { return };
        if widgets::icon_button(ui, Icon::ExternalLink, "Open externally", false)
            .on_hover_text("Open externally")
            .clicked()
        {
            files::open_externally(ctx, path.clone());
        }
        drafts::buttons(ctx, ui, path, "A running game goes on with the new code.");
    }
}

fn edit(ui: &mut Ui, path: &AssetPath, text: &mut String, problems: &[&Problem], wanted_line: Option<u32>) {
    let frame = egui::Frame::new().inner_margin(egui::Margin { left: GUTTER, right: 6, top: 4, bottom: 4 });
    // One row to a line, so that the gutter can count rows.
    let mut unwrapped = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        ui.painter().layout_no_wrap(text.as_str().into(), FontId::monospace(12.0), theme::TEXT)
    };
    let field = TextEdit::multiline(text).id(egui::Id::unique(("luau", path))).code_editor().frame(frame);
    let field = field.min_size(ui.available_size()).desired_width(f32::INFINITY).layouter(&mut unwrapped);
    let mut output = field.show(ui);
    let response = output.response.response.clone().accessible_name("Luau text");
    for (line, row) in (1..).zip(&output.galley.rows) {
        let row = row.rect().translate(output.galley_pos.to_vec2());
        if wanted_line == Some(line) {
            ui.scroll_to_rect(
                row.with_min_x(row.left() - f32::from(GUTTER)).with_max_x(row.left()),
                Some(Align::Center),
            );
        }
        if ui.is_rect_visible(row.expand(1.0)) {
            annotate(ui, row, line, problems.iter().copied().find(|problem| problem.line == Some(line)));
        }
    }
    if let Some(line) = wanted_line {
        let before = text.split_inclusive('\n').take(line.saturating_sub(1) as usize);
        let cursor = CCursor::new(before.map(|line| line.chars().count()).sum::<usize>());
        output.state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
        output.state.store(ui.ctx(), response.id);
        response.request_focus();
    }
}

fn annotate(ui: &Ui, row: Rect, line: u32, problem: Option<&Problem>) {
    let color = problem.map_or(theme::FAINT, |problem| problem_icon(problem).1);
    let place = row.left_center() - egui::vec2(8.0, 0.0);
    ui.painter().text(place, Align2::RIGHT_CENTER, line, FontId::monospace(10.5), color);
    if problem.is_some() {
        ui.painter().rect_filled(row.with_max_x(ui.clip_rect().right()), 0.0, color.gamma_multiply(0.15));
    }
}
