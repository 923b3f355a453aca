//! What can be seen from a marker: the ray-cast view, a plan of its rays, and figures.

use egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Stroke, TextStyle, Ui, pos2, vec2};
use glam::{Vec2, Vec3, Vec3Swizzles};
use lucide_icons::Icon;
use transom_core::{Bounds, Depth, Overlay};
use transom_document::tools::SightMarker;
use transom_document::{ops, query};
use transom_geometry::Camera;
use transom_world::{Scan, Scanning};

use super::Panel;
use super::fields::{Number, row};
use crate::shading::{self, Shade};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::EditorContext;
use crate::ui::theme;
use crate::ui::widgets::{self, Row};

const COLUMNS: usize = 240;
/// Of the figures, and of the list of entities.
const COLUMN_WIDTH: f32 = 170.0;
const FAN: [u8; 3] = [255, 200, 90];

pub(super) struct SightPanel {
    /// How many metres the plan shows.
    span: f32,
}

impl Default for SightPanel {
    fn default() -> Self {
        Self { span: 40.0 }
    }
}

/// The player in Play, and the player start until the marker has been put somewhere.
fn lookout(ctx: &EditorContext) -> SightMarker {
    let world = ctx.session().world();
    let camera = world.player_camera().unwrap_or(ctx.level.viewpoint.camera());
    let own = SightMarker {
        feet: camera.position - Vec3::Y * world.eye_height(),
        yaw: Camera::angles_of(camera.forward()).0,
    };
    if ctx.session().is_playing() { own } else { ctx.tools.options.sight_marker.unwrap_or(own) }
}

fn scan(ctx: &EditorContext) -> Scan {
    let (SightMarker { feet, yaw }, world, sight) = (lookout(ctx), ctx.session().world(), ctx.level.sight);
    let (field_of_view, limit) = (sight.field_of_view.to_radians() as f32, sight.limit as f32);
    world.scan(Scanning { eye: feet + Vec3::Y * world.eye_height(), yaw, field_of_view, columns: COLUMNS, limit })
}

/// Where a column's ray ends, in X and Z.
fn end_of(scan: &Scan, column: usize) -> Vec2 {
    scan.scanning.eye.xz() + scan.scanning.ray(column) * scan.direct(column)
}

/// The marker and its fan, in the viewport.
pub fn draw_sight_lines(ctx: &EditorContext, overlay: &mut Overlay) {
    let (scan, [r, g, b]) = (scan(ctx), FAN);
    let (eye, feet) = (scan.scanning.eye, lookout(ctx).feet);
    let end = |column| Vec3::from((end_of(&scan, column), eye.y)).xzy();
    overlay.polygon(&Vec::from_iter([eye].into_iter().chain((0..COLUMNS).map(end))), [r, g, b, 70], Depth::Tested);
    if let Some((column, _)) = scan.longest_line() {
        overlay.line(eye, end(column), [255; 4], 2.0, Depth::Tested);
    }
    overlay.cone(eye, feet, 0.25, [r, g, b, 255], Depth::OnTop);
}

impl Panel for SightPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let (whole, scan, mut moved) = (ui.available_rect_before_wrap(), scan(ctx), lookout(ctx));
        let (pictures, side) = whole.split_left_right_at_x(whole.right() - 2.0 * COLUMN_WIDTH);
        let (ahead, above) = pictures.split_left_right_at_fraction(0.6);
        let [ahead, above] = [ahead, above].map(|rect| rect.with_max_x(rect.right() - 6.0));
        let drag = |rect: Rect, name: &str, help: &str| {
            let response = widgets::named(ui.interact(rect, ui.make_persistent_id(name), Sense::drag()), name);
            response.on_hover_cursor(CursorIcon::Grab).on_hover_text(help).drag_delta()
        };
        moved.yaw -=
            drag(ahead, "Ray-cast view", "Drag to turn.").x / ahead.width().max(1.0) * scan.scanning.field_of_view;
        // The scale holds still during a drag, and in Play.
        if !ui.input(|input| input.pointer.any_down()) && !ctx.session().is_playing() {
            self.span = scan.longest_line().map_or(0.0, |(_, length)| length * 1.25).max(8.0);
        }
        let scale = above.size().min_elem().max(1.0) / self.span;
        let shift = drag(above, "Plan of the rays", "Drag to move the marker.") / scale;
        if shift != egui::Vec2::ZERO {
            moved.feet = query::floor_under(ctx.document(), moved.feet + Vec3::new(shift.x, 1.0, shift.y));
        }
        if moved != lookout(ctx) && !ctx.session().is_playing() {
            ctx.update(move |ctx| ctx.tools.options.sight_marker = Some(moved));
        }
        view(&ui.painter_at(ahead), ahead, &scan);
        plan(ctx, &ui.painter_at(above), above, scale, &scan);
        let (left, right) = side.split_left_right_at_fraction(0.5);
        let mut column = |rect: Rect, name: &str, contents: fn(&EditorContext, &mut Ui, &Scan)| {
            ui.scope_builder(egui::UiBuilder::new().max_rect(rect).id_salt(name), |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                egui::ScrollArea::vertical().show(ui, |ui| contents(ctx, ui, &scan))
            });
        };
        column(left.with_max_x(left.right() - 8.0), "figures", figures);
        column(right, "entities", entities);
    }

    fn works_in_play(&self) -> bool {
        true
    }
}

fn color([r, g, b]: [u8; 3]) -> Color32 {
    Color32::from_rgb(r, g, b)
}

fn view(painter: &Painter, rect: Rect, scan: &Scan) {
    let (width, mut mesh) = (rect.width() / COLUMNS as f32, egui::Mesh::default());
    for column in 0..COLUMNS {
        let across = rect.left() + column as f32 * width..=rect.left() + (column + 1) as f32 * width;
        for (rows, shade) in shading::strips(scan, column) {
            let [top, bottom] = [rows.start, rows.end].map(|row| rect.y_range().clamp(rect.center().y + row * width));
            mesh.add_colored_rect(Rect::from_x_y_ranges(across.clone(), top..=bottom), color(shade.color()));
        }
    }
    painter.add(mesh);
    for marker in scan.markers.iter().rev() {
        let at = pos2(rect.left() + (marker.column as f32 + 0.5) * width, rect.center().y);
        let radius = (scan.strip_height(marker.distance) * width / 14.0).clamp(2.5, 9.0);
        painter.circle(at, radius, color(Shade::Marker.color()), Stroke::new(1.0, Color32::BLACK));
    }
}

/// North is up, as in the top view.
fn plan(ctx: &EditorContext, painter: &Painter, rect: Rect, scale: f32, scan: &Scan) {
    let (eye, [r, g, b]) = (scan.scanning.eye, FAN);
    let middle = eye.xz() + scan.scanning.ray(COLUMNS / 2) * rect.size().min_elem() * 0.3 / scale;
    let place = |point: Vec2| -> Pos2 { rect.center() + egui::Vec2::from(((point - middle) * scale).to_array()) };
    painter.rect_filled(rect, 0.0, theme::CHROME);
    for column in 0..COLUMNS {
        painter.line_segment(
            [place(eye.xz()), place(end_of(scan, column))],
            Stroke::new(1.0, Color32::from_rgba_unmultiplied(r, g, b, 60)),
        );
    }
    let half = Vec3::new(rect.width(), 0.0, rect.height()) / scale;
    for wall in ctx.session().world().section(Bounds { min: eye - half, max: eye + half }) {
        painter.line_segment(
            wall.ends.map(place),
            Stroke::new(1.0, if wall.entity.is_some() { theme::ACCENT } else { theme::FAINT }),
        );
    }
    if let Some((column, _)) = scan.longest_line() {
        painter.line_segment([place(eye.xz()), place(end_of(scan, column))], Stroke::new(1.5, Color32::WHITE));
    }
    for marker in scan
        .markers
        .iter()
        .filter(|marker| scan.columns[marker.column].portal.is_none_or(|portal| portal.0 > marker.distance))
    {
        painter.circle_filled(
            place(eye.xz() + scan.scanning.ray(marker.column) * marker.distance),
            2.5,
            color(Shade::Marker.color()),
        );
    }
    painter.circle_filled(place(eye.xz()), 4.0, color(FAN));
    let font = TextStyle::Small.resolve(&painter.ctx().global_style());
    painter.text(
        rect.left_bottom() + vec2(4.0, -2.0),
        Align2::LEFT_BOTTOM,
        format!("{} across", ctx.units().rough_length((rect.width() / scale).round())),
        font,
        theme::FAINT,
    );
}

fn figures(ctx: &EditorContext, ui: &mut Ui, scan: &Scan) {
    text_button(ctx, ui, CommandId::PLACE_THE_SIGHT_MARKER, "Place the marker");
    let (column, longest) = scan.longest_line().unwrap_or_default();
    let units = ctx.units();
    let area = f64::from(scan.visible_area()) * units.per_metre().powi(2);
    ui.label(format!("Visible area: {area:.0} {}²", units.symbol()));
    ui.label(format!(
        "Longest line: {}{}",
        if scan.columns[column].distance.is_none() { "over " } else { "" },
        units.rough_length(longest)
    ));
    let mut sight = ctx.level.sight;
    let fields = [
        ("Angle", "°", 1.0, 20.0..=160.0, "The field of view, from side to side.", &mut sight.field_of_view),
        ("Limit", units.symbol(), units.per_metre(), 5.0..=300.0, "How far ahead it sees.", &mut sight.limit),
    ];
    for (name, unit, scale, range, help, value) in fields {
        let number = Number { name, unit, speed: 0.5 * scale, range: range.start() * scale..=range.end() * scale };
        let edited = row(ui, name, help, |ui| number.show(ui, ui.available_width(), Some(*value * scale)));
        *value = edited.map_or(*value, |shown| shown / scale);
    }
    if sight != ctx.level.sight {
        ctx.update(move |ctx| ctx.level.sight = sight);
    }
}

fn entities(ctx: &EditorContext, ui: &mut Ui, scan: &Scan) {
    let mut seen = std::collections::HashSet::new();
    let markers = Vec::from_iter(scan.markers.iter().filter(|marker| seen.insert(marker.entity)));
    ui.weak(format!("In view: {}", widgets::counted(markers.len(), "entity", "entities")));
    for marker in markers.into_iter().take(100) {
        let icon = ctx.document().indexes().class_of(marker.entity).map_or(Icon::Circle, widgets::class_icon);
        let note = &ctx.units().rough_length((marker.distance * scan.scanning.ray(marker.column).length()).round());
        if (Row { note, ..Row::new(icon, &marker.label) }).show(ui).clicked() {
            let id = marker.entity;
            ctx.update(move |ctx| ops::select_holder(ctx.document_mut(), id));
        }
    }
}
