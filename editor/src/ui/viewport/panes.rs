//! One view or four, each drawn only when its picture would change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Pos2, Rect, Ui, vec2};
use transom_document::tools::Tool;
use transom_document::{Facing, Viewport};
use transom_formats::{Overlay, Shading, Tint};
use transom_geometry::Camera;
use transom_overlays::{CellColors, Marks};
use transom_render::Stats;
use transom_world::{Culled, Quality, ViewSettings};

use super::{ViewportPanel, hud};
use crate::ui::graphics::Picture;
use crate::ui::widgets::WHOLE_IMAGE;
use crate::ui::{App, panels, theme};

const GAP: f32 = 2.0;

/// What the designer has chosen to see.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::ui) struct Shows {
    pub shading: Shading,
    pub tint: Tint,
    pub hulls: bool,
    pub cells: Option<CellColors>,
    /// Triggers, storage boxes, and the faces that the game does not draw.
    pub hides_tools: bool,
    pub hides_wires: bool,
    pub statistics: bool,
    pub joints: bool,
    pub pressure: bool,
    pub states: bool,
    pub walk_grid: bool,
}

/// What a picture took.
#[derive(Default)]
pub(super) struct Measured {
    pub drawn: Stats,
    pub culled: Culled,
    pub views: usize,
    pub through: usize,
    pub lights: usize,
    pub plants: [usize; 4],
    /// To cull, and to record and submit the draw calls.
    pub work: Duration,
}

/// Everything that a picture depends on.
#[derive(PartialEq)]
struct Shown {
    revision: u64,
    /// Counts the frames in which time passed.
    advances: u64,
    playing: bool,
    game_view: bool,
    shows: Shows,
    quality: Quality,
    camera: Camera,
    culled_from: Option<Camera>,
    pixels: [u32; 2],
    antialias: bool,
    overlay: Overlay,
}

pub(super) struct Pane {
    /// Where it was last laid out.
    rect: Rect,
    picture: Option<Picture>,
    shown: Option<Shown>,
}

impl Default for Pane {
    fn default() -> Self {
        Self { rect: Rect::from_min_size(Pos2::ZERO, vec2(900.0, 560.0)), picture: None, shown: None }
    }
}

impl ViewportPanel {
    pub(super) fn rect_of(&self, facing: Facing) -> Rect {
        self.panes[facing as usize].rect
    }

    pub(super) fn rect(&self) -> Rect {
        self.rect_of(self.active)
    }

    pub(super) fn is_shown(&self, facing: Facing) -> bool {
        self.is_split || self.active == facing
    }

    pub fn is_only(&self, facing: Facing) -> bool {
        !self.is_split && self.active == facing
    }

    pub fn show_only(&mut self, facing: Facing) {
        (self.active, self.is_split) = (facing, false);
    }

    pub fn show_next(&mut self) {
        self.show_only(Facing::ALL[(self.active as usize + 1) % Facing::ALL.len()]);
    }

    pub fn forget_picture(&mut self) {
        for pane in &mut self.panes {
            pane.shown = None;
        }
    }
}

pub(super) fn show(app: &mut App, ui: &Ui, whole: Rect) {
    let playing = app.session().is_playing();
    ui.painter().rect_filled(whole, 0.0, theme::CHROME);
    let quarter = ((whole.size() - egui::Vec2::splat(GAP)) / 2.0).floor();
    for (facing, place) in Facing::ALL.into_iter().zip([vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)])
    {
        let part = Rect::from_min_size(whole.min + place * (quarter + egui::Vec2::splat(GAP)), quarter);
        app.viewport.panes[facing as usize].rect = if app.viewport.is_split && !playing { part } else { whole };
        if if playing { facing == Facing::Perspective } else { app.viewport.is_shown(facing) } {
            paint(app, ui, facing);
        }
    }
}

fn paint(app: &mut App, ui: &Ui, facing: Facing) {
    let (view, playing) = (app.view_of(facing), app.session().is_playing());
    let camera = app.session().world().player_camera().filter(|_| app.is_in_player()).unwrap_or(view.camera);
    let view = Viewport { camera, ..view };
    let as_in_game = playing || app.viewport.game_view && !view.is_flat();
    let mut overlay = if as_in_game { Overlay::default() } else { app.tools.overlay(app.document(), &view) };
    overlay.grid.take_if(|_| !app.preferences.show_grid);
    let shows = app.viewport.shows;
    if !app.viewport.game_view {
        (overlay.shading, overlay.tint) = (shows.shading, shows.tint);
    }
    if overlay.tint == Tint::Lods && !view.is_flat() {
        let world = app.level.session.world();
        transom_overlays::draw_bands(world, camera.position, &mut overlay);
    }
    let in_3d = app.viewing_in_3d();
    if let Some(colors) = shows.cells.filter(|_| !app.viewport.game_view) {
        app.viewport.cell_key =
            transom_overlays::draw_cells(app.session().world(), &in_3d, colors, app.asked_about(), &mut overlay).key;
        // A drawing has no floors to lie on.
        overlay.triangles.iter_mut().filter(|_| view.is_flat()).for_each(|it| it.depth = transom_formats::Depth::OnTop);
    }
    if !as_in_game {
        transom_overlays::draw_leak(app.session().world(), &mut overlay);
    }
    let (document, viewing) = (app.document(), ViewSettings { camera, aspect: view.size.x / view.size.y, ..in_3d });
    if app.is_in_player() {
        app.session().world().draw_sights(&camera, &mut overlay);
    }
    if let Some(fit) = app.portal_ghost().filter(|_| !as_in_game && !view.is_flat()) {
        transom_overlays::draw_fit(app.session().world(), &fit, &mut overlay);
    }
    let is_bare = app.viewport.game_view && !view.is_flat();
    if !is_bare {
        let marks = Marks {
            triggers: !shows.hides_tools,
            storage: !shows.hides_tools,
            wires: !shows.hides_wires,
            joints: shows.joints,
            pressure: shows.pressure,
            states: shows.states,
        };
        let selected = if app.is_steering() { &[][..] } else { &document.survey().affected };
        transom_overlays::draw_marks(app.session().world(), &viewing, marks, selected, &mut overlay);
        if shows.walk_grid || !playing && app.tools.options.tool == Tool::Grid {
            let summary = transom_overlays::draw_grid(app.session().world(), &viewing, app.tools.route(), &mut overlay);
            app.viewport.grid_summary = Some(summary);
        }
        if !playing && app.tools.options.tool == Tool::Sight {
            panels::draw_sight_lines(app, &mut overlay);
        }
    } else if !playing {
        overlay.hidden = Arc::new(document.tree().families(document.stored()).into_iter().collect());
    }
    let (world, labels) = (app.level.session.world(), std::mem::take(&mut overlay.labels));
    let mut shown = Shown {
        revision: app.session().revision(),
        shows,
        quality: app.quality(),
        // A drawing need not be animated.
        advances: if view.is_flat() { 0 } else { app.viewport.advances },
        playing,
        game_view: as_in_game,
        camera,
        culled_from: viewing.culled_from,
        pixels: (view.size * ui.pixels_per_point()).round().as_uvec2().into(),
        antialias: app.preferences.antialias,
        overlay,
    };
    let pane = &mut app.viewport.panes[facing as usize];
    let picture = app.graphics.picture(&mut pane.picture, shown.pixels, shown.antialias);
    let start = Instant::now();
    let frame = (pane.shown.as_ref() != Some(&shown)).then(|| world.frame(&viewing));
    if let Some(mut frame) = frame.filter(|it| app.graphics.is_ready_for(it)) {
        let own_lines = shown.overlay.lines.len();
        frame.editing &= !as_in_game && !shows.hides_tools;
        if shows.hulls && !app.viewport.game_view {
            transom_overlays::draw_hulls(world, &viewing, &mut shown.overlay);
        }
        let drawn = app.graphics.draw(picture, &frame, &shown.overlay, ui.pixels_per_point());
        shown.overlay.lines.truncate(own_lines);
        if !view.is_flat() {
            let (culled, views, lights) = (frame.main.culled, frame.views().count(), frame.main.lights.len());
            app.viewport.measured = Measured {
                drawn,
                culled,
                views,
                through: frame.through.len(),
                lights,
                plants: frame.main.plant_counts,
                work: start.elapsed(),
            };
        }
        pane.shown = Some(shown);
        app.viewport.repaints += 1;
    }
    ui.painter().image(picture.texture, pane.rect, WHOLE_IMAGE, egui::Color32::WHITE);
    if !is_bare {
        hud::marks(app, ui, facing, &view, &labels);
    }
}
