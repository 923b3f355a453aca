//! Small pieces that several panels use.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Button, Color32, Galley, Rect, Response, RichText, Role, Sense, TextEdit, TextStyle, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};
use lucide_icons::Icon;
use transom_core::{AssetKind, ClassSchema, Problem};
use transom_document::Document;
use transom_level::shape::Form;
use transom_level::{Kind, Object};

use super::theme::{self, ROW_HEIGHT};

pub fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(theme::icon_font(14.0))
}

pub fn paint_icon(ui: &Ui, center: egui::Pos2, icon: Icon, size: f32, color: Color32) {
    ui.painter().text(center, Align2::CENTER_CENTER, icon.unicode(), theme::icon_font(size), color);
}

pub fn class_icon(class: &ClassSchema) -> Icon {
    Icon::try_from(class.icon.as_str()).unwrap_or(Icon::Diamond)
}

pub fn object_icon(object: &Object, document: &Document) -> Icon {
    match &object.kind {
        Kind::Brush(_) => Icon::Box,
        Kind::Model(_) => Icon::Shapes,
        Kind::Mesh(_) => Icon::Waves,
        Kind::Terrain(_) => Icon::MountainSnow,
        Kind::Foliage(_) => Icon::Trees,
        Kind::Shape(shape) => form_icon(shape.form),
        Kind::Spline(_) => Icon::Spline,
        Kind::Array(_) => Icon::Copy,
        Kind::Group(group) if group.layer => Icon::Layers,
        Kind::Group(group) if group.editing.is_none() => Icon::Group,
        Kind::Group(_) | Kind::Prefab(_) => Icon::Component,
        Kind::Entity(entity) => match document.indexes().definition(&entity.class) {
            Some(of_game) => super::game_classes::icon(of_game),
            None => document.schemas().class(&entity.class).map_or(Icon::CircleQuestionMark, class_icon),
        },
    }
}

pub fn form_icon(form: Form) -> Icon {
    match form {
        Form::Stairs => Icon::ChartNoAxesColumnIncreasing,
        Form::SpiralStairs => Icon::Shell,
        Form::Arch => Icon::Rainbow,
        Form::Cylinder => Icon::Cylinder,
        Form::Cone => Icon::Cone,
        Form::Dome => Icon::ConciergeBell,
    }
}

pub fn asset_icon(kind: AssetKind) -> Icon {
    match kind {
        AssetKind::Model | AssetKind::ModelFile => Icon::Shapes,
        AssetKind::Shader | AssetKind::Classes | AssetKind::ClassScript => Icon::FileCode,
        AssetKind::Font => Icon::Type,
        AssetKind::Sound => Icon::Volume2,
        AssetKind::Effect(_) => Icon::Sparkles,
        AssetKind::Prefab => Icon::Component,
        AssetKind::Material | AssetKind::Sprite | AssetKind::Texture | AssetKind::Sky => Icon::Image,
    }
}

pub fn problem_icon(problem: &Problem) -> (Icon, Color32) {
    if problem.is_error() { (Icon::CircleX, theme::ERROR) } else { (Icon::TriangleAlert, theme::WARNING) }
}

/// Gives a widget that shows an icon a name in words, for screen readers and tests.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, response.enabled(), name));
    response
}

pub fn icon_button(ui: &mut Ui, symbol: Icon, name: &str, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(28.0, 26.0), Sense::click());
    if on || response.hovered() {
        ui.painter().rect_filled(rect, 5.0, if on { theme::SELECTED } else { theme::HOVER });
    }
    paint_icon(ui, rect.center(), symbol, 16.0, if on { theme::ACCENT } else { theme::TEXT });
    named(response, name)
}

pub fn button(ui: &mut Ui, symbol: Icon, text: &str) -> Response {
    named(ui.button((icon(symbol), text)), text)
}

pub fn primary_button(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).color(theme::CHROME)).fill(theme::ACCENT).min_size(vec2(76.0, 0.0)))
}

pub fn search_field(ui: &mut Ui, text: &mut String, hint: &str, width: f32) -> Response {
    let margin = egui::Margin { left: 24, right: 6, top: 4, bottom: 4 };
    let response = ui.add(TextEdit::singleline(text).hint_text(hint).margin(margin).desired_width(width));
    paint_icon(ui, response.rect.left_center() + vec2(12.0, 0.0), Icon::Search, 13.0, theme::FAINT);
    response.accessible_name(hint)
}

/// Gives a text field the keyboard, with a range of its characters selected.
pub fn focus_and_select(field: &Response, characters: std::ops::Range<usize>) {
    let mut state = TextEdit::load_state(&field.ctx, field.id).unwrap_or_default();
    let [start, end] = [characters.start, characters.end].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(&field.ctx, field.id);
    field.request_focus();
}

/// Whether every word of a query is somewhere in a text.
pub fn matches(query: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

/// A text that is too long for its room goes on two smaller lines.
pub fn fitted(ui: &Ui, text: &str, width: f32, color: Color32) -> Arc<Galley> {
    let whole = ui.painter().layout_no_wrap(text.into(), TextStyle::Body.resolve(ui.style()), color);
    if whole.size().x <= width { whole } else { ui.painter().layout_job(small_lines(ui, text, width, color)) }
}

/// At most two, which fit in a row together.
pub fn small_lines(ui: &Ui, text: &str, width: f32, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::simple(text.into(), TextStyle::Small.resolve(ui.style()), color, width);
    job.wrap.max_rows = 2;
    for section in &mut job.sections {
        section.format.line_height = Some(ROW_HEIGHT / 2.0);
    }
    job
}

/// One line of text, cut with an ellipsis to fit a rectangle.
pub fn paint_text(ui: &Ui, rect: Rect, align: Align2, text: &str, style: TextStyle, color: Color32) -> Rect {
    let mut job = LayoutJob::simple_singleline(text.into(), style.resolve(ui.style()), color);
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(0.0));
    let galley = ui.painter().layout_job(job);
    let placed = align.align_size_within_rect(galley.size(), rect);
    ui.painter().galley(placed.min, galley, color);
    placed
}

/// A line of a list: an icon, a text, and a faint note on the right. What finds no room goes in a tooltip.
pub struct Row<'a> {
    pub icon: Icon,
    pub tint: Color32,
    pub text: &'a str,
    pub note: &'a str,
    pub selected: bool,
    pub sense: Sense,
    /// Room left free before the icon, in points.
    pub indent: f32,
    pub faint: bool,
    /// Whether it grows to hold all its text, which a [`list`] does not allow.
    pub wraps: bool,
}

impl<'a> Row<'a> {
    pub fn new(icon: Icon, text: &'a str) -> Self {
        Self {
            icon,
            tint: theme::FAINT,
            text,
            note: "",
            selected: false,
            sense: Sense::click(),
            indent: 0.0,
            faint: false,
            wraps: false,
        }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        let (width, [left, right]) = (ui.available_width(), [self.indent + 26.0, 6.0]);
        let color = if self.faint { theme::FAINT } else { theme::TEXT };
        let mut job = LayoutJob::simple_singleline(self.text.into(), TextStyle::Body.resolve(ui.style()), color);
        let wrap = if self.wraps { TextWrapping::wrap_at_width } else { TextWrapping::truncate_at_width };
        job.wrap = wrap((width - left - right).max(0.0));
        let text = ui.painter().layout_job(job);
        let (rect, mut response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT.max(text.size().y + 4.0)), self.sense);
        if ui.is_rect_visible(rect) {
            if self.selected || response.hovered() {
                ui.painter().rect_filled(rect, 4.0, if self.selected { theme::SELECTED } else { theme::RAISED });
            }
            let tint = if self.selected { theme::ACCENT } else { self.tint };
            paint_icon(ui, rect.left_center() + vec2(self.indent + 12.0, 0.0), self.icon, 14.0, tint);
            let room = Rect::from_min_max(rect.min + vec2(left, 0.0), rect.max - vec2(right, 0.0));
            let placed = Align2::LEFT_CENTER.align_size_within_rect(text.size(), room);
            let note =
                ui.painter().layout_no_wrap(self.note.into(), TextStyle::Small.resolve(ui.style()), theme::FAINT);
            let beside = Align2::RIGHT_CENTER.align_size_within_rect(note.size(), room);
            if text.elided || !self.note.is_empty() && beside.left() < placed.right() + 8.0 {
                response = response.on_hover_text(format!("{}\n{}", self.text, self.note).trim_end());
            } else {
                ui.painter().galley(beside.min, note, theme::FAINT);
            }
            ui.painter().galley(placed.min, text, color);
        }
        named(response, self.text)
    }
}

/// A line of a list whose buttons are added first, from the right, so that a [`Row`] can take the rest.
pub fn line<T>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> T {
    let layout = egui::Layout::right_to_left(egui::Align::Center);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW_HEIGHT), layout, add).inner
}

/// An icon that is as high as a line of a list. It stands out while `on`.
pub fn small_button(ui: &mut Ui, symbol: Icon, name: &str, on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(ROW_HEIGHT), Sense::click());
    if response.hovered() {
        ui.painter().rect_filled(rect, 4.0, theme::HOVER);
    }
    paint_icon(ui, rect.center(), symbol, 14.0, if on { theme::ACCENT } else { theme::FAINT });
    named(response, name).on_hover_text(name)
}

pub fn divider(ui: &mut Ui) {
    ui.add(egui::Separator::default().spacing(14.0).shrink(3.0));
}

/// A scrolling list that lays out only the rows in view. Gives how far it is scrolled.
pub fn list(ui: &mut Ui, area: egui::ScrollArea, count: usize, mut row: impl FnMut(&mut Ui, usize)) -> f32 {
    let shown = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, ROW_HEIGHT, count, |ui, range| {
            for index in range {
                ui.push_id(index, |ui| row(ui, index));
            }
        })
    });
    shown.inner.state.clamped_offset().y
}

pub fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text.to_uppercase()).size(10.5).extra_letter_spacing(0.8).color(theme::FAINT));
}

/// What a panel says when it has nothing to show.
pub fn empty_state(ui: &mut Ui, symbol: Icon, text: &str) {
    ui.vertical_centered(|ui| {
        ui.add_space(20.0);
        ui.label(icon(symbol).size(24.0).color(theme::HOVER.lerp_to_gamma(theme::FAINT, 0.4)));
        ui.weak(text);
    });
}

pub fn mark(ui: &mut Ui, side: f32) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(side), Sense::hover());
    for [left, top, right, bottom] in theme::MARK {
        let piece = Rect::from_min_max(pos2(left, top) * side, pos2(right, bottom) * side);
        ui.painter().rect_filled(piece.translate(rect.min.to_vec2()), 0.0, theme::ACCENT);
    }
}

pub const WHOLE_IMAGE: Rect = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));

/// "1 brush", "2 brushes".
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// Such as "5 minutes ago".
pub fn age(time: Option<std::time::SystemTime>) -> String {
    match time.and_then(|time| time.elapsed().ok()).unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => counted(minutes as usize, "minute ago", "minutes ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
