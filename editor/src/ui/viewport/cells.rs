//! Looking into visibility: where culling is done from, the key to the cells' colours, and following a leak.

use egui::{Color32, Rect, RichText, Ui, vec2};
use glam::Vec3;
use lucide_icons::Icon;
use transom_document::Facing;
use transom_formats::Id;
use transom_geometry::Camera;
use transom_world::ViewSettings;

use crate::ui::app::App;
use crate::ui::{commands, theme, widgets};

/// How far each step along a leak's trail goes, in metres.
const STRIDE: f32 = 1.0;

#[derive(Default)]
pub(in crate::ui) struct Culling {
    pub frozen: Option<Camera>,
    /// From outside the level, it goes on from the last place inside.
    pub as_in_game: bool,
    last_inside: Option<Camera>,
    is_key_folded: bool,
}

impl App {
    fn camera_in_3d(&self) -> Camera {
        self.session().world().player_camera().filter(|_| self.is_in_player()).unwrap_or(self.level.viewpoint.camera())
    }

    pub(in crate::ui) fn toggle_frozen_culling(&mut self) {
        self.level.culling.frozen = self.level.culling.frozen.xor(Some(self.camera_in_3d()));
    }

    /// As the 3D view is drawn.
    pub(super) fn viewing_in_3d(&mut self) -> ViewSettings {
        let (camera, size, world) =
            (self.camera_in_3d(), self.view_of(Facing::Perspective).size, self.level.session.world());
        let (culling, visibility) = (&mut self.level.culling, world.baked().visibility.as_ref());
        let is_inside = visibility.is_none_or(|it| it.cell_at(camera.position).is_some());
        if is_inside && visibility.is_some() {
            culling.last_inside = Some(camera);
        }
        let stand_in = (culling.as_in_game && !is_inside).then(|| culling.last_inside.or(world.player_camera()));
        ViewSettings {
            culled_from: culling.frozen.or(stand_in.flatten()),
            occlusion: self.session().is_playing() || self.document().unseen().is_empty(),
            quality: self.quality(),
            ..ViewSettings::new(camera, size.x / size.y)
        }
    }

    /// The one object that is selected.
    pub(super) fn asked_about(&self) -> Option<Id> {
        self.document().selection().first().copied().filter(|_| self.document().selection().len() == 1)
    }

    /// Goes to the start of the trail, or from a place on it, one stride on or back.
    pub(in crate::ui) fn follow_leak(&mut self, onward: bool) {
        let Some(leak) = self.session().leak() else { return };
        let strides = leak.trail.windows(2).flat_map(|ends| {
            let count = (ends[0].distance(ends[1]) / STRIDE).ceil().clamp(1.0, 1000.0);
            (0..count as u32).map(move |step| (ends[0].lerp(ends[1], step as f32 / count), ends[1]))
        });
        // A little above it, since a line that runs straight from the eye is only a dot.
        let stops = Vec::from_iter(strides.map(|(at, toward)| Camera::looking_at(at + Vec3::Y * 0.2, toward)));
        let eye = self.level.viewpoint.camera().position;
        let next = stops.iter().position(|it| it.position.distance(eye) < 1e-3);
        let next = next.map_or(0, |at| if onward { (at + 1).min(stops.len() - 1) } else { at.saturating_sub(1) });
        if let Some(camera) = stops.get(next) {
            self.level.viewpoint.go_to(camera);
        }
        self.log.info(match next + 1 >= stops.len() {
            true => "The trail ends here, outside the level. Comma goes back towards the hole.".into(),
            false => format!("Step {} of {} along the leak's trail. Period goes on.", next + 1, stops.len()),
        });
        if !self.viewport.is_shown(Facing::Perspective) {
            self.viewport.show_only(Facing::Perspective);
        }
    }
}

/// Says what the colours mean, and that the picture is not what this camera would see.
pub(super) fn key(app: &mut App, ui: &mut Ui, within: Rect) {
    let (is_frozen, mut lines) = (app.level.culling.frozen.is_some(), std::mem::take(&mut app.viewport.cell_key));
    if !lines.is_empty() && !app.session().is_playing() {
        lines.extend(
            (!app.document().unseen().is_empty())
                .then(|| (None, "While anything is hidden, walls cull nothing".into())),
        );
        lines.extend(app.asked_about().is_none().then(|| (None, "Click an object to see why it is drawn".into())));
    }
    app.viewport.cell_key_rect = (is_frozen || !lines.is_empty()).then(|| {
        let mut ui = ui.new_child(
            egui::UiBuilder::new().max_rect(Rect::from_min_size(within.min + vec2(8.0, 60.0), vec2(380.0, 300.0))),
        );
        ui.spacing_mut().item_spacing = vec2(6.0, 3.0);
        ui.spacing_mut().interact_size.y = 16.0;
        let frame = egui::Frame::new().fill(theme::SCRIM).corner_radius(5.0).inner_margin(8.0);
        frame.show(&mut ui, |ui| key_contents(app, ui, lines)).response.rect
    });
}

fn key_contents(app: &mut App, ui: &mut Ui, lines: Vec<(Option<[u8; 3]>, String)>) {
    let (has_lines, is_folded) = (!lines.is_empty(), app.level.culling.is_key_folded);
    for (color, text) in lines.into_iter().filter(|_| !is_folded) {
        ui.horizontal_wrapped(|ui| {
            if let Some([r, g, b]) = color {
                let (place, _) = ui.allocate_exact_size(vec2(11.0, 11.0), egui::Sense::hover());
                ui.painter().rect_filled(place, 2.0, Color32::from_rgb(r, g, b));
            }
            ui.add(egui::Label::new(RichText::new(text).color(theme::TEXT)).selectable(false));
        });
    }
    let text = if app.level.culling.frozen.is_some() { "Thaw culling" } else { "Freeze culling here" };
    let (chevron, fold) =
        if is_folded { (Icon::ChevronDown, "Show the key") } else { (Icon::ChevronUp, "Fold the key") };
    ui.horizontal(|ui| {
        if widgets::named(ui.button((widgets::icon(Icon::Snowflake), text)), text).clicked() {
            commands::named("Freeze culling").run(app);
        }
        if has_lines && widgets::named(ui.button(widgets::icon(chevron)), fold).on_hover_text(fold).clicked() {
            app.level.culling.is_key_folded = !is_folded;
        }
    });
}
