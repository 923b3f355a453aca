//! What egui paints over the picture: entity icons, the compass, and short notices.

use egui::{Align2, Color32, Pos2, Rect, Sense, Stroke, TextStyle, Ui, vec2};
use glam::{Vec2, Vec3};
use transom_document::Marker;
use transom_document::tools::{AXIS_COLORS, short};

use super::Navigation;
use crate::ui::widgets::{self, object_icon, paint_icon};
use crate::ui::{App, theme};

pub(super) fn compass_rect(viewport: Rect) -> Rect {
    Rect::from_center_size(viewport.right_top() + vec2(-46.0, 46.0), vec2(76.0, 76.0))
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let rect = app.viewport.rect;
    if app.session().is_playing() {
        ui.painter().circle(rect.center(), 2.0, Color32::WHITE, Stroke::new(1.0, theme::SCRIM));
        notice(
            ui,
            rect,
            rect.center_top() + vec2(0.0, 10.0),
            Align2::CENTER_TOP,
            if app.session().world().bounds().is_some() {
                "Playing  ·  Esc to stop"
            } else {
                "There is no floor to stand on  ·  Esc to stop"
            },
            theme::GO,
        );
    } else {
        if !app.viewport.game_view {
            markers(app, ui);
        }
        compass(app, ui);
        guidance(app, ui);
    }
    if let Some(error) = app.level.problems.first().filter(|problem| problem.is_error()) {
        notice(ui, rect, rect.left_bottom() + vec2(10.0, -10.0), Align2::LEFT_BOTTOM, &error.message, theme::ERROR);
    }
}

fn guidance(app: &App, ui: &Ui) {
    let rect = app.viewport.rect;
    let top = rect.center_top() + vec2(0.0, 10.0);
    if let Some(readout) = app.tools.readout() {
        notice(ui, rect, app.viewport.cursor + vec2(18.0, 18.0), Align2::LEFT_TOP, &readout, Color32::WHITE);
    } else if matches!(app.viewport.navigation, Some(Navigation::Look { .. })) && app.viewport.right_button_was_used {
        let speed = format!("Flying at {} m/s", short((f64::from(app.level.viewpoint.speed) * 10.0).round() / 10.0));
        notice(ui, rect, top, Align2::CENTER_TOP, &speed, theme::TEXT);
    } else if app.viewport.game_view {
        notice(ui, rect, top, Align2::CENTER_TOP, "Game view  ·  0 shows the editor's marks again", theme::TEXT);
    } else if app.session().world().bounds().is_none() {
        notice(
            ui,
            rect,
            top,
            Align2::CENTER_TOP,
            "Start with a floor: press B, drag its footprint, then click to set its height",
            theme::TEXT,
        );
    }
}

/// A few words on a dark ground, kept inside `within`.
fn notice(ui: &Ui, within: Rect, at: Pos2, align: Align2, text: &str, color: Color32) {
    let galley = ui.painter().layout(text.into(), TextStyle::Body.resolve(ui.style()), color, within.width() - 40.0);
    let padding = vec2(9.0, 5.0);
    let wanted = align.anchor_size(at, galley.size() + padding * 2.0);
    let corner = wanted.min.min(within.max - wanted.size()).max(within.min);
    ui.painter().rect_filled(Rect::from_min_size(corner, wanted.size()), 5.0, theme::SCRIM);
    ui.painter().galley(corner + padding, galley, color);
}

fn markers(app: &App, ui: &Ui) {
    let document = app.document();
    for Marker { id, pixel, .. } in document.markers(&app.view()).into_iter().rev() {
        let Some(object) = document.object(id) else { continue };
        let color = if document.selection().contains(&id) { theme::ACCENT } else { theme::TEXT };
        let center = app.viewport.rect.min + vec2(pixel.x, pixel.y);
        // Faint, so that it does not hide a small effect.
        ui.painter().circle_filled(center, Marker::RADIUS - 3.0, theme::SCRIM.gamma_multiply(0.5));
        paint_icon(ui, center, object_icon(object, document.schemas()), 13.0, color);
    }
}

/// Shows the world's axes. Dragging it orbits, and clicking an axis looks along it.
fn compass(app: &mut App, ui: &mut Ui) {
    let rect = compass_rect(app.viewport.rect);
    let response =
        widgets::named(ui.interact(rect, ui.make_persistent_id("compass"), Sense::click_and_drag()), "Compass");
    ui.painter().circle_filled(
        rect.center(),
        rect.width() / 2.0,
        theme::SCRIM.gamma_multiply(if response.hovered() { 0.7 } else { 0.35 }),
    );
    let to_view = app.level.viewpoint.camera().orientation.inverse();
    let mut ends: Vec<_> =
        (0..6).map(|end| (end % 3, Vec3::AXES[end % 3] * if end < 3 { 1.0 } else { -1.0 })).collect();
    ends.sort_by(|a, b| (to_view * a.1).z.total_cmp(&(to_view * b.1).z));
    let mut pointed_at = None;
    for (axis, direction) in ends {
        let ([r, g, b, _], seen) = (AXIS_COLORS[axis], to_view * direction);
        let (color, tip) = (Color32::from_rgb(r, g, b), rect.center() + vec2(seen.x, -seen.y) * 27.0);
        if direction[axis] > 0.0 {
            ui.painter().line_segment([rect.center(), tip], Stroke::new(2.0, color));
            ui.painter().circle_filled(tip, 8.0, color);
            ui.painter().text(
                tip,
                Align2::CENTER_CENTER,
                ["X", "Y", "Z"][axis],
                TextStyle::Small.resolve(ui.style()),
                theme::CHROME,
            );
        } else {
            ui.painter().circle(tip, 5.5, color.gamma_multiply(0.3), Stroke::new(1.0, color));
        }
        if response.hover_pos().is_some_and(|at| at.distance(tip) < 9.0) {
            pointed_at = Some(direction);
        }
    }
    if response.dragged() || response.clicked() {
        let (pivot, drag) = (app.orbit_pivot(), response.drag_delta());
        match pointed_at.filter(|_| response.clicked()) {
            Some(direction) => app.level.viewpoint.look_along(-direction, pivot),
            None => app.level.viewpoint.orbit(pivot, Vec2::new(drag.x, drag.y) * 2.0),
        }
        ui.request_repaint();
    }
    response.on_hover_text("Drag to orbit; click an axis to look along it");
}
