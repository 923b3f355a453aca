//! The script as text, with colours, line numbers, completion, and advice beside its lines.

use egui::text::{CCursor, CCursorRange, LayoutJob};
use egui::{Align2, Color32, FontId, Key, Modifiers, Stroke, TextEdit, TextFormat, Ui};
use transom_codecs::aurora::keys::{self, Origin, Takes};
use transom_codecs::aurora::{self};
use transom_core::Dialect;

use super::{Studied, line_of};
use crate::ui::context::EditorContext;
use crate::ui::theme;

const KEY: Color32 = Color32::from_rgb(0x7c, 0xbc, 0xff);
const EXTENSION: Color32 = Color32::from_rgb(0xd2, 0xa0, 0xff);
const NUMBER: Color32 = Color32::from_rgb(0xa8, 0xdc, 0x9c);
const WORD: Color32 = Color32::from_rgb(0xff, 0xc8, 0x8a);
const COMMENT: Color32 = Color32::from_rgb(0x76, 0x80, 0x90);
const GUTTER: i8 = 34;
const MAX_OFFERS: usize = 8;

#[derive(Default)]
pub(super) struct Code {
    wanted_line: Option<u32>,
    /// What could finish the word that is being typed, each with its help, and how many of its bytes are there.
    offers: Vec<(String, &'static str)>,
    typed: usize,
    chosen: usize,
    /// A warning that typing raised takes its room from the text a frame later, and may cover the cursor.
    was_typed_in: bool,
}

impl Code {
    pub fn go_to_line(&mut self, line: u32) {
        self.wanted_line = Some(line);
    }
}

fn highlighted(text: &str, dialect: Dialect) -> LayoutJob {
    let (layout, mut colors) = (aurora::study(text, dialect).layout, vec![theme::TEXT; text.len()]);
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if let Some(at) = line.find("//") {
            colors[start + at..start + line.len()].fill(COMMENT);
        }
        start += line.len();
    }
    for (setting, key) in layout
        .settings
        .iter()
        .filter_map(|setting| Some((setting, keys::find(setting.key, setting.part.block().is_some())?)))
    {
        let quotes = 2 * usize::from(text[setting.whole.start..].starts_with('"'));
        colors[setting.whole.start..][..key.name.len() + quotes].fill(if key.origin == Origin::Extension {
            EXTENSION
        } else {
            KEY
        });
        colors[setting.value.clone()].fill(if matches!(key.takes, Takes::Range(..) | Takes::Number(..)) {
            NUMBER
        } else {
            WORD
        });
    }
    let (mut job, mut start) = (LayoutJob::default(), 0);
    for run in colors.chunk_by(|a, b| a == b) {
        job.append(&text[start..start + run.len()], 0.0, TextFormat::simple(FontId::monospace(12.0), run[0]));
        start += run.len();
    }
    job
}

/// For the word that ends the text before the cursor: a value if it follows a key, and else a key.
fn offers(before: &str, studied: &Studied) -> (Vec<(String, &'static str)>, usize) {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let mut words = line.rsplit(|letter: char| letter.is_whitespace() || "\"{}".contains(letter));
    let (word, previous) = (words.next().unwrap_or_default().to_lowercase(), words.find(|word| !word.is_empty()));
    let in_block = before.rfind('{') > before.rfind('}');
    let all: Vec<(String, &'static str)> =
        match previous.and_then(|word| keys::find(word, in_block)).map(|key| key.takes) {
            _ if word.is_empty() || !word.is_ascii() || line.contains("//") => Vec::new(),
            Some(Takes::Choice(choices)) => choices.iter().map(|choice| ((*choice).into(), "")).collect(),
            Some(Takes::TypeName) => studied.layout.blocks.iter().map(|block| (block.name.clone(), "")).collect(),
            Some(_) => Vec::new(),
            None => keys::at_level(in_block).map(|key| (format!("{} ", key.name), key.help)).collect(),
        };
    let is_whole = all.iter().any(|(offer, _)| offer.trim_end().eq_ignore_ascii_case(&word));
    (
        all.into_iter()
            .filter(|(offer, _)| !is_whole && offer.to_lowercase().starts_with(&word))
            .take(MAX_OFFERS)
            .collect(),
        word.len(),
    )
}

pub(super) fn show(code: &mut Code, ctx: &EditorContext, ui: &mut Ui, studied: &Studied) {
    // A script keeps its line ends, if they are all of one kind.
    let has_returns =
        studied.text.contains("\r\n") && studied.text.matches('\n').count() == studied.text.matches("\r\n").count();
    let before = if has_returns { studied.text.replace("\r\n", "\n") } else { studied.text.clone() };
    let mut text = before.clone();
    ui.painter().rect_filled(ui.max_rect(), 4.0, theme::CHROME);
    egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| edit(ui, code, &mut text, studied));
    if text != before {
        let (path, shown) = (studied.subject.path.clone(), studied.text.clone());
        let text = if has_returns { text.replace('\n', "\r\n") } else { text };
        ctx.update(move |ctx| ctx.document_mut().edit_draft(&path, &shown, text));
    }
}

fn edit(ui: &mut Ui, code: &mut Code, text: &mut String, studied: &Studied) {
    let mut accepted = None;
    if !code.offers.is_empty() {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let count = code.offers.len();
        code.chosen =
            (code.chosen + count + usize::from(pressed(Key::ArrowDown)) - usize::from(pressed(Key::ArrowUp))) % count;
        accepted = (pressed(Key::Tab) | pressed(Key::Enter)).then_some(code.chosen);
    }
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        ui.painter().layout_job(highlighted(text.as_str(), studied.subject.dialect))
    };
    let frame = egui::Frame::new().inner_margin(egui::Margin { left: GUTTER, right: 6, top: 4, bottom: 4 });
    let field =
        TextEdit::multiline(text).code_editor().frame(frame).min_size(ui.available_size()).desired_width(f32::INFINITY);
    let mut output = field.layouter(&mut layouter).show(ui);
    let response = output.response.response.clone().accessible_name("Script text");
    let rows = Vec::from_iter(output.galley.rows.iter().map(|row| row.rect().translate(output.galley_pos.to_vec2())));
    annotate(ui, &rows, studied);
    let cursor = output.cursor_range.or(output.state.cursor.char_range()).map(|range| range.primary);
    let at =
        cursor.map_or(0, |cursor| text.char_indices().nth(cursor.index.into()).map_or(text.len(), |found| found.0));
    let was_typed_in = std::mem::replace(&mut code.was_typed_in, response.changed());
    if was_typed_in && let Some(cursor) = cursor {
        ui.scroll_to_rect(
            output.galley.pos_from_cursor(cursor).translate(output.galley_pos.to_vec2()).expand(4.0),
            None,
        );
    }
    if !code.offers.is_empty()
        && let Some(cursor) = cursor
    {
        let corner = output.galley_pos + output.galley.pos_from_cursor(cursor).left_bottom().to_vec2();
        let list = |ui: &mut Ui| {
            let line = |(index, (word, help)): (usize, &(String, &str))| {
                ui.selectable_label(index == code.chosen, word).on_hover_text(*help).clicked().then_some(index)
            };
            let clicked = code.offers.iter().enumerate().filter_map(line).last();
            ui.set_max_width(240.0);
            ui.weak(code.offers[code.chosen].1);
            clicked
        };
        let area = egui::Area::new(response.id.with("offers")).order(egui::Order::Foreground).fixed_pos(corner);
        let shown = area.show(ui.ctx(), |ui| egui::Frame::menu(ui.style()).show(ui, list).inner);
        accepted = accepted.or(shown.inner);
        if !response.has_focus() && !shown.response.contains_pointer() && accepted.is_none() || response.clicked() {
            code.offers.clear();
        }
    }
    let mut go_to = None;
    if let Some((word, _)) = accepted.and_then(|index| code.offers.get(index))
        && text.is_char_boundary(at.saturating_sub(code.typed))
    {
        let start = at.saturating_sub(code.typed);
        text.replace_range(start..at, word);
        go_to = Some(start + word.len());
        code.offers.clear();
    } else if response.changed() {
        ((code.offers, code.typed), code.chosen) = (offers(&text[..at], studied), 0);
    } else if ui.input(|input| input.key_pressed(Key::ArrowLeft) || input.key_pressed(Key::ArrowRight)) {
        code.offers.clear();
    }
    if let Some(line) = code.wanted_line.take().map(|line| line as usize - 1) {
        go_to = Some(text.split_inclusive('\n').take(line).map(str::len).sum());
        if let Some(row) = rows.get(line) {
            ui.scroll_to_rect(*row, Some(egui::Align::Center));
        }
    }
    if let Some(byte) = go_to {
        output.state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(text[..byte].chars().count()))));
        output.state.store(ui.ctx(), response.id);
        response.request_focus();
    }
}

fn annotate(ui: &Ui, rows: &[egui::Rect], studied: &Studied) {
    for (line, row) in (1..).zip(rows).filter(|(_, row)| ui.is_rect_visible(row.expand(1.0))) {
        let error =
            studied.error.as_ref().filter(|error| line_of(error) == line).map(|error| (&error.cause, theme::ERROR));
        let note = error.or(studied
            .advice
            .iter()
            .find(|advice| advice.line == line)
            .map(|advice| (&advice.message, theme::WARNING)));
        let color = note.map_or(COMMENT, |note| note.1);
        ui.painter().text(
            row.left_center() - egui::vec2(8.0, 0.0),
            Align2::RIGHT_CENTER,
            line,
            FontId::monospace(10.5),
            color,
        );
        if let Some((message, color)) = note {
            ui.painter().hline(row.x_range(), row.bottom(), Stroke::new(1.0, color.gamma_multiply(0.7)));
            let start = row.right_center() + egui::vec2(14.0, 0.0);
            let text =
                ui.painter().layout_no_wrap(message.clone(), FontId::proportional(11.0), color.gamma_multiply(0.8));
            // The list below has every message, so one that finds no room here is left out.
            if start.x + text.size().x < ui.clip_rect().right() {
                ui.painter().galley(Align2::LEFT_CENTER.anchor_size(start, text.size()).min, text, color);
            }
            ui.interact(*row, ui.scope_id().with(line), egui::Sense::hover()).on_hover_text(message);
        }
    }
}
