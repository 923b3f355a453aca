//! What egui paints over the picture: entity icons, the compass, and short notices.

use egui::{Align2, Color32, Pos2, Rect, Sense, Stroke, TextStyle, Ui, vec2};
use glam::{Vec2, Vec3};
use transom_core::{LightView, Problem, Tint};
use transom_document::tools::AXIS_COLORS;
use transom_document::{Facing, Marker, Viewport, ops, query};

use super::pointer::orbit_pivot;
use super::{Measured, ViewportPanel};
use crate::ui::command_id::CommandId;
use crate::ui::context::{EditorContext, Navigation};
use crate::ui::widgets::{self, object_icon};
use crate::ui::{commands, theme};

fn compass_rect(ctx: &EditorContext) -> Option<Rect> {
    let corner = ctx.viewport.rect_of(Facing::Perspective).right_top();
    ctx.viewport
        .is_shown(Facing::Perspective)
        .then(|| Rect::from_center_size(corner + vec2(-46.0, 46.0), vec2(76.0, 76.0)))
}

/// Of the button that closes the open group.
fn close_rect(ctx: &EditorContext) -> Option<Rect> {
    let pane = ctx.viewport.rect_of(if ctx.viewport.is_split { Facing::Perspective } else { ctx.viewport.active });
    ctx.document().opened().map(|_| Rect::from_min_size(pane.min + vec2(8.0, 30.0), vec2(210.0, 24.0)))
}

/// Whether a widget of the HUD is there, which takes the pointer from the tools.
pub(super) fn covers(panel: &ViewportPanel, ctx: &EditorContext, position: Pos2) -> bool {
    [compass_rect(ctx), close_rect(ctx), panel.cell_key_rect, panel.lamp_offer_rect]
        .into_iter()
        .flatten()
        .any(|rect| rect.contains(position))
}

fn tint_key(ctx: &EditorContext, ui: &Ui, rect: Rect) {
    let key = match ctx.viewport.shows.tint {
        _ if ctx.viewport.game_view => return,
        Tint::Lods => "Green: full detail  ·  Yellow: first LOD  ·  Orange: second  ·  Pink: third",
        Tint::Segments => "Showing segments: each colour of a model is culled by itself",
        Tint::None => match ctx.viewport.shows.light_view {
            LightView::LightOnly => "Showing the light only",
            LightView::BounceOnly => "Showing the bounced light only",
            LightView::Texels => {
                "Lightmap texels  ·  Red: 0.25 m or less  ·  Green: 1 m  ·  Blue: 4 m or more  ·  Grey: none"
            }
            LightView::Full if ctx.viewport.shows.probes => {
                "Small cubes: light probes  ·  Blue boxes: reflection probes, and the rooms that they mirror"
            }
            LightView::Full => return,
        },
    };
    announce(ui, rect, 10.0, key);
}

/// For a dark room that the camera is in, or that the selection encloses, as it does after Hollow.
fn offer_lamp(ctx: &EditorContext, ui: &mut Ui) -> Option<Rect> {
    let (rooms, eye) = (&ctx.session().lighting()?.dark_rooms, ctx.level.viewpoint.camera().position);
    if rooms.is_empty() || ctx.viewport.game_view || !ctx.viewport.is_shown(Facing::Perspective) {
        return None;
    }
    let selected =
        ctx.document().shapes().bounds_of(query::selection_summary(ctx.document()).affected.iter().copied().take(1000));
    let room = *rooms.iter().find(|room| {
        room.bounds.distance_to(eye) == 0.0 || selected.is_some_and(|own| own.distance_to(room.spot) == 0.0)
    })?;
    let pane = ctx.viewport.rect_of(Facing::Perspective);
    let text = if room.bounds.distance_to(eye) == 0.0 && !ctx.viewport.shows.hides_work_light {
        "Work light: in the game this room is black"
    } else {
        "This room has no light"
    };
    let said = notice(ui, pane, pane.center_top() + vec2(-50.0, 44.0), Align2::CENTER_TOP, text, theme::TEXT);
    widgets::named(ui.interact(said, ui.make_persistent_id("dark room"), Sense::hover()), text);
    let rect = Rect::from_min_size(said.right_top() + vec2(4.0, 0.0), vec2(110.0, said.height()));
    let button = egui::Button::new((widgets::icon(lucide_icons::Icon::Lightbulb).color(theme::ACCENT), "Add a lamp"));
    if widgets::named(ui.place(rect, button), "Add a lamp").clicked() {
        ctx.edit(move |document| document.transact(|tx| ops::add_lamp(tx, room.spot, room.bounds)));
    }
    Some(rect)
}

/// A notice above the bottom of the picture, which screen readers get too.
fn announce(ui: &Ui, rect: Rect, height: f32, text: &str) {
    let place = notice(ui, rect, rect.center_bottom() - vec2(0.0, height), Align2::CENTER_BOTTOM, text, theme::TEXT);
    widgets::named(ui.interact(place, ui.make_persistent_id(text), Sense::hover()), text);
}

pub(super) fn show(panel: &mut ViewportPanel, ctx: &mut EditorContext, ui: &mut Ui, rect: Rect) {
    panel.lamp_offer_rect = None;
    if ctx.session().is_playing() {
        playing(ctx, ui, rect);
    } else {
        compass(ctx, ui);
        opened(ctx, ui);
        guidance(panel, ctx, ui, rect);
        tint_key(ctx, ui, rect);
        panel.lamp_offer_rect = offer_lamp(ctx, ui);
    }
    super::cells::key(panel, ctx, ui, rect);
    if let Some(summary) = panel.grid_summary.take() {
        announce(ui, rect, 40.0, &summary);
    }
    if ctx.viewport.shows.statistics {
        statistics(panel, ctx, ui, rect);
    }
    if let Some(error) = ctx.level.problems.first().filter(|problem| problem.is_error()) {
        notice(ui, rect, rect.left_bottom() + vec2(10.0, -10.0), Align2::LEFT_BOTTOM, &error.message, theme::ERROR);
    }
}

fn playing(ctx: &mut EditorContext, ui: &mut Ui, rect: Rect) {
    if !ctx.is_in_player() {
        compass(ctx, ui);
    }
    let world = ctx.session().world();
    let state = match () {
        _ if ctx.viewport.playing.is_paused => format!("Paused at {:.2} s  ·  F7 goes on, F8 steps", world.time()),
        _ if world.bounds().is_none() => "There is no floor to stand on".into(),
        _ if world.is_finished() => "Level finished: the goal was reached".into(),
        _ if ctx.session().play_in_progress().is_some_and(|play| play.is_replaying()) => {
            "Playing your recorded input".into()
        }
        _ if ctx.is_in_player() => "Playing".into(),
        _ => "Simulating".into(),
    };
    notice(
        ui,
        rect,
        rect.center_top() + vec2(0.0, 10.0),
        Align2::CENTER_TOP,
        &format!("{state}  ·  Esc to stop"),
        theme::GO,
    );
    if let Some(Problem { message, .. }) = world.faults().last() {
        let place = notice(ui, rect, rect.center_top() + vec2(0.0, 40.0), Align2::CENTER_TOP, message, theme::WARNING);
        widgets::named(ui.interact(place, ui.make_persistent_id("fault"), Sense::hover()), message);
    }
    // The renderer draws these, where a screen reader cannot see them.
    for (index, text) in world.messages().iter().enumerate() {
        let place = Rect::from_center_size(rect.center_bottom(), vec2(1.0, 1.0));
        widgets::named(ui.interact(place, ui.make_persistent_id(("caption", index)), Sense::hover()), text);
    }
}

fn statistics(panel: &ViewportPanel, ctx: &EditorContext, ui: &Ui, rect: Rect) {
    let Measured { drawn, culled, views, through, lights, plants, work, .. } = &panel.measured;
    let mut lines = vec![
        format!(
            "{:.1} ms a frame, {:.1} ms of it to cull and submit",
            ui.input(|input| input.stable_dt).max(work.as_secs_f32()) * 1e3,
            work.as_secs_f32() * 1e3
        ),
        format!("{} draw calls and {} triangles in {views} views", drawn.draw_calls, widgets::grouped(drawn.triangles)),
        format!("{through} views through portals, mirrors and monitors"),
        format!("{lights} lights, {} particles, {} quality", widgets::grouped(drawn.particles), ctx.quality().name()),
        format!(
            "Out of sight: {}, {}, {}, {}",
            widgets::counted(culled.models_out_of_view, "model", "models"),
            widgets::counted(culled.pieces_out_of_view, "segment", "segments"),
            widgets::counted(culled.regions_out_of_view, "region", "regions"),
            widgets::counted(culled.brushes_behind_walls, "more brush", "more brushes")
        ),
        format!("Far enough for less detail: {}", widgets::counted(culled.lower_detail, "model", "models")),
    ];
    let [near, middle, far, grass] = plants;
    lines.extend((*plants != [0; 4]).then(|| format!("Trees: {near} near, {middle} middle, {far} far; {grass} tufts")));
    lines.extend(ctx.session().baker_status().has_stand_ins.then(|| "Stand-ins show until baking is done".into()));
    let text = lines.join("\n");
    let place = notice(ui, rect, rect.right_bottom() - vec2(10.0, 10.0), Align2::RIGHT_BOTTOM, &text, theme::TEXT);
    widgets::named(ui.interact(place, ui.make_persistent_id("statistics"), Sense::hover()), &text);
}

fn opened(ctx: &EditorContext, ui: &mut Ui) {
    let (Some(rect), document) = (close_rect(ctx), ctx.document()) else { return };
    let Some(object) = document.opened().and_then(|id| document.object(id)) else { return };
    let text = match object.group().and_then(|group| group.editing.as_ref()) {
        Some(instance) => format!("Save and close {}", instance.prefab.file_name()),
        None => format!("Close {}", object.label(document.schemas())),
    };
    let button = egui::Button::new((widgets::icon(lucide_icons::Icon::ArrowLeft).color(theme::ACCENT), text))
        .fill(theme::SCRIM)
        .truncate();
    if widgets::named(ui.place(rect, button), "Close group or prefab").clicked() {
        commands::run(ctx, CommandId::CLOSE_GROUP_OR_PREFAB);
    }
}

fn guidance(panel: &ViewportPanel, ctx: &EditorContext, ui: &Ui, rect: Rect) {
    let top = rect.center_top() + vec2(0.0, 10.0);
    if let Some(readout) = ctx.tools.readout() {
        notice(ui, rect, ctx.viewport.cursor + vec2(18.0, 18.0), Align2::LEFT_TOP, &readout, Color32::WHITE);
    } else if matches!(ctx.viewport.navigation, Some(Navigation::Look { .. })) && panel.right_button_was_used {
        let speed = format!("Flying at {}/s", ctx.units().rough_length(ctx.level.viewpoint.speed));
        notice(ui, rect, top, Align2::CENTER_TOP, &speed, theme::TEXT);
    } else if ctx.viewport.game_view {
        notice(ui, rect, top, Align2::CENTER_TOP, "Game view  ·  0 shows the editor's marks again", theme::TEXT);
    } else if ctx.session().world().bounds().is_none() && !ctx.tools.options.tool.is_round_brush() {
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
fn notice(ui: &Ui, within: Rect, at: Pos2, align: Align2, text: &str, color: Color32) -> Rect {
    let galley = ui.painter().layout(text.into(), TextStyle::Body.resolve(ui.style()), color, within.width() - 40.0);
    let padding = vec2(9.0, 5.0);
    let wanted = align.anchor_size(at, galley.size() + padding * 2.0);
    let corner = wanted.min.min(within.max - wanted.size()).max(within.min);
    ui.painter().rect_filled(Rect::from_min_size(corner, wanted.size()), 5.0, theme::SCRIM);
    ui.painter().galley(corner + padding, galley, color);
    Rect::from_min_size(corner, wanted.size())
}

/// A pane's name, its entities' icons, and the overlay's labels.
pub(super) fn marks(
    ctx: &EditorContext,
    ui: &Ui,
    facing: Facing,
    view: &Viewport,
    mut markers: Vec<Marker>,
    labels: &[(Vec3, String)],
) {
    let (document, rect) = (ctx.document(), ctx.viewport.rect_of(facing));
    let (painter, font) = (ui.painter_at(rect), TextStyle::Small.resolve(ui.style()));
    if !ctx.is_in_player() {
        markers.extend(query::markers_through_portals(document, view));
    }
    for Marker { id, pixel, position } in markers.into_iter().rev() {
        let Some(object) = document.object(id) else { continue };
        let distance = if view.is_flat() { 0.0 } else { position.distance(view.camera.position) };
        let strength =
            if document.is_affected(id) { 1.0 } else { (1.25 - 1.25 * distance / Marker::REACH).clamp(0.0, 1.0) };
        let color = if document.is_affected(id) { theme::ACCENT } else { theme::TEXT.gamma_multiply(strength) };
        let center = rect.min + vec2(pixel.x, pixel.y);
        // Faint, so that it does not hide a small effect.
        painter.circle_filled(center, Marker::RADIUS - 3.0, theme::SCRIM.gamma_multiply(0.5 * strength));
        painter.text(
            center,
            Align2::CENTER_CENTER,
            object_icon(object, document).unicode(),
            theme::icon_font(13.0),
            color,
        );
    }
    let placed = labels.iter().filter_map(|(point, text)| {
        Some((
            view.project(*point).map(|pixel| rect.min + vec2(pixel.x, pixel.y))?,
            Align2::CENTER_CENTER,
            text.as_str(),
        ))
    });
    let name = (facing != Facing::Perspective || ctx.viewport.is_split && !ctx.is_in_player())
        .then(|| (rect.min + vec2(12.0, 8.0), Align2::LEFT_TOP, facing.name()));
    let mut taken: Vec<Rect> = Vec::new();
    for (at, align, text) in name.into_iter().chain(placed) {
        let galley = painter.layout_no_wrap(text.into(), font.clone(), Color32::WHITE);
        let place = align.anchor_size(at, galley.size());
        if !taken.iter().any(|other| other.intersects(place)) {
            painter.rect_filled(place.expand2(vec2(4.0, 1.5)), 3.0, theme::SCRIM);
            painter.galley(place.min, galley, Color32::WHITE);
            taken.push(place);
        }
    }
}

/// Shows the world's axes. Dragging it orbits, and clicking an axis looks along it.
fn compass(ctx: &mut EditorContext, ui: &mut Ui) {
    let Some(rect) = compass_rect(ctx) else { return };
    let response =
        widgets::named(ui.interact(rect, ui.make_persistent_id("compass"), Sense::click_and_drag()), "Compass");
    ui.painter().circle_filled(
        rect.center(),
        rect.width() / 2.0,
        theme::SCRIM.gamma_multiply(if response.hovered() { 0.7 } else { 0.35 }),
    );
    let to_view = ctx.level.viewpoint.camera().orientation.inverse();
    let mut ends: Vec<_> =
        (0..6).map(|end| (end % 3, Vec3::AXES[end % 3] * if end < 3 { 1.0 } else { -1.0 })).collect();
    ends.sort_by(|a, b| (to_view * a.1).z.total_cmp(&(to_view * b.1).z));
    let mut pointed_at = None;
    for (axis, direction) in ends {
        let (shown, is_positive) = (ctx.units().axis(axis), f64::from(direction[axis]) * ctx.units().sign(axis) > 0.0);
        let ([r, g, b, _], seen) = (AXIS_COLORS[shown], to_view * direction);
        let (color, tip) = (Color32::from_rgb(r, g, b), rect.center() + vec2(seen.x, -seen.y) * 27.0);
        if is_positive {
            ui.painter().line_segment([rect.center(), tip], Stroke::new(2.0, color));
            ui.painter().circle_filled(tip, 8.0, color);
            ui.painter().text(
                tip,
                Align2::CENTER_CENTER,
                ["X", "Y", "Z"][shown],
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
        let (pivot, drag) = (orbit_pivot(ctx), response.drag_delta());
        match pointed_at {
            Some(direction) if response.clicked() => ctx.level.viewpoint.look_along(-direction, pivot),
            _ => ctx.level.viewpoint.orbit(pivot, Vec2::new(drag.x, drag.y) * 2.0),
        }
        ui.request_repaint();
    }
    response.on_hover_text("Drag to orbit; click an axis to look along it");
}
