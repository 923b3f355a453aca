//! The start screen: templates and recent levels.

use egui::{Align2, Color32, Rect, RichText, Sense, Stroke, StrokeKind, TextStyle, Ui, vec2};
use lucide_icons::Icon;
use transom_document::level_name;
use transom_starter::{TEMPLATES, Template};

use crate::ui::command_id::CommandId;
use crate::ui::commands::labelled_button;
use crate::ui::context::EditorContext;
use crate::ui::files::{self, Leave};
use crate::ui::theme;
use crate::ui::widgets::{self, Row, WHOLE_IMAGE, paint_text};

const WIDTH: f32 = 1138.0;
const CARD: egui::Vec2 = vec2(214.0, 120.0);

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui) {
    let screen = ui.max_rect();
    let top = screen.top() + ((screen.height() - 800.0) / 2.0).max(16.0);
    let margin = ((screen.width() - WIDTH) / 2.0).max(16.0);
    let column = Rect::from_x_y_ranges(screen.x_range().shrink(margin), top..=screen.bottom());
    ui.scope_builder(egui::UiBuilder::new().max_rect(column), |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| contents(ctx, ui))
    });
}

fn contents(ctx: &EditorContext, ui: &mut Ui) {
    ui.horizontal(|ui| {
        widgets::mark(ui, 52.0);
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.label(RichText::new("Transom").size(28.0).color(Color32::WHITE));
            ui.weak("What you edit is the running game.");
        });
    });
    ui.add_space(16.0);
    widgets::heading(ui, "New level");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(16.0, 16.0);
        for template in TEMPLATES {
            card(ctx, ui, template);
        }
    });
    ui.add_space(12.0);
    widgets::heading(ui, "Recent");
    for path in ctx.preferences.recent.clone() {
        let folder = path.parent().map(|folder| folder.display().to_string()).unwrap_or_default();
        // A level may have the same name as the map that it was saved from.
        let name = level_name(&path) + if transom_document::has_map_ending(&path) { ".map" } else { "" };
        if (Row { note: &folder, ..Row::new(Icon::FileBox, &name) }).show(ui).clicked() {
            ctx.update(|ctx| files::leave(ctx, Leave::Open(path)));
        }
    }
    if ctx.preferences.recent.is_empty() {
        ui.weak("Levels that you open or save are listed here.");
    }
    ui.add_space(12.0);
    ui.horizontal(|ui| {
        labelled_button(ctx, ui, CommandId::OPEN);
        labelled_button(ctx, ui, CommandId::IMPORT);
        labelled_button(ctx, ui, CommandId::NEW_MAP);
        ui.weak("or drop a level, a Quake or Hammer map, a model or a particle script on this window.");
    });
}

fn card(ctx: &EditorContext, ui: &mut Ui, template: &'static Template) {
    let (rect, response) = ui.allocate_exact_size(CARD + vec2(0.0, 68.0), Sense::click());
    ui.painter().rect_filled(rect, 8.0, if response.hovered() { theme::RAISED } else { theme::PANEL });
    if let Some(texture) = ctx.level.thumbnails.borrow_mut().of_template(template, ui.ctx()) {
        let top_corners = egui::CornerRadius { nw: 8, ne: 8, sw: 0, se: 0 };
        let picture = egui::epaint::RectShape::filled(Rect::from_min_size(rect.min, CARD), top_corners, Color32::WHITE);
        ui.painter().add(picture.with_texture(texture, WHOLE_IMAGE));
    }
    let caption = rect.with_min_y(rect.top() + CARD.y).shrink2(vec2(12.0, 9.0));
    paint_text(ui, caption, Align2::LEFT_TOP, template.title, TextStyle::Heading, Color32::WHITE);
    let font = TextStyle::Small.resolve(ui.style());
    let description = ui.painter().layout(template.description.into(), font, theme::FAINT, caption.width());
    ui.painter().galley(caption.min + vec2(0.0, 24.0), description, theme::FAINT);
    if response.hovered() {
        ui.painter().rect_stroke(rect, 8.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Inside);
    }
    if widgets::named(response, template.title).clicked() {
        ctx.update(move |ctx| files::leave(ctx, Leave::New(template)));
    }
}
