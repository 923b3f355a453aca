//! One view or four, each drawn only when its picture would change.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align2, Rect, TextStyle, Ui, vec2};
use transom_core::{Overlay, Tint};
use transom_document::tools::Tool;
use transom_document::{Facing, Viewport, query, storage_boxes};
use transom_geometry::Camera;
use transom_overlays::Marks;
use transom_render::Stats;
use transom_world::{Culled, Quality, ViewSettings};

use super::{ViewportPanel, cells, hud};
use crate::profile::Profile;
use crate::ui::context::{EditorContext, Shows};
use crate::ui::graphics::Picture;
use crate::ui::widgets::WHOLE_IMAGE;
use crate::ui::{camera, panels, theme};

const GAP: f32 = 2.0;

/// What a picture took.
#[derive(Default)]
pub(super) struct Measured {
    pub drawn: Stats,
    pub culled: Culled,
    pub views: usize,
    pub through: usize,
    pub lights: usize,
    pub plants: [usize; 4],
    pub shows_motion: bool,
    /// To cull, and to record and submit the draw calls.
    pub work: Duration,
}

/// Everything that a picture depends on.
#[derive(PartialEq)]
struct Shown {
    revision: u64,
    invalidations: u64,
    advances: u64,
    playing: bool,
    game_view: bool,
    shows: Shows,
    quality: Quality,
    camera: Camera,
    culled_from: Option<Camera>,
    pixels: [u32; 2],
    antialias: bool,
    is_profiled: bool,
    overlay: Overlay,
}

#[derive(Default)]
pub(super) struct Pane {
    picture: Option<Picture>,
    /// None until the open level has been drawn.
    shown: Option<Shown>,
}

impl Pane {
    pub fn forget_picture(&mut self) {
        self.shown = None;
    }
}

/// Whether a portal fits under the pointer: as the gun would find, or for one that is being placed, on any surface.
fn portal_ghost(ctx: &EditorContext) -> Option<transom_world::Fit> {
    let (pointer, placed) = (
        ctx.tools.pointer().filter(|pointer| !pointer.viewport.is_flat() && !ctx.viewport.is_navigating())?,
        ctx.tools.fitted(),
    );
    let is_pointing = matches!(ctx.tools.options.tool, Tool::Select | Tool::Move) && !ctx.tools.is_busy();
    // It would cover the entity that is pointed at.
    let under = || query::hits_under(ctx.document(), &pointer.viewport, pointer.pixel).next();
    let is_on_entity = || under().is_some_and(|hit| ctx.document().indexes().entity(hit.id).is_some());
    let is_wanted = placed.is_some() || ctx.tools.options.show_portalable && is_pointing && !is_on_entity();
    is_wanted
        .then(|| ctx.session().world().fit_portal(&pointer.viewport.ray(pointer.pixel), placed, placed.is_some()))?
}

pub(super) fn show(panel: &mut ViewportPanel, ctx: &mut EditorContext, ui: &Ui, whole: Rect) {
    let is_in_player = ctx.is_in_player();
    ui.painter().rect_filled(whole, 0.0, theme::CHROME);
    let quarter = ((whole.size() - egui::Vec2::splat(GAP)) / 2.0).floor();
    for (facing, place) in Facing::ALL.into_iter().zip([vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)])
    {
        let part = Rect::from_min_size(whole.min + place * (quarter + egui::Vec2::splat(GAP)), quarter);
        ctx.viewport.rects[facing as usize] = if ctx.viewport.is_split && !is_in_player { part } else { whole };
        if if is_in_player { facing == Facing::Perspective } else { ctx.viewport.is_shown(facing) } {
            paint(panel, ctx, ui, facing);
        }
    }
}

fn paint(panel: &mut ViewportPanel, ctx: &mut EditorContext, ui: &Ui, facing: Facing) {
    let (view, playing) = (ctx.view_of(facing), ctx.session().is_playing());
    let camera = if ctx.is_in_player() { camera::in_3d(ctx) } else { view.camera };
    let view = Viewport::new(camera, view.size, view.time);
    let is_bare = ctx.viewport.game_view && !view.is_flat();
    let (as_in_game, has_tools) =
        (playing && !view.is_flat() || is_bare, !is_bare && !ctx.is_in_player() && (!playing || ctx.can_edit()));
    let markers = if is_bare || ctx.is_in_player() { Vec::new() } else { query::markers(ctx.document(), &view) };
    let mut overlay = if has_tools { ctx.tools.overlay(ctx.document(), &view, &markers) } else { Overlay::default() };
    if playing && !view.is_flat() || !ctx.preferences.show_grid {
        overlay.grid = None;
    }
    let shows = ctx.viewport.shows;
    let [shows_tools, shows_wires] = [shows.tools, shows.wires].map(|marks| marks.are_shown(ctx.is_in_player()));
    if !ctx.viewport.game_view {
        (overlay.shading, overlay.tint) = (shows.shading, shows.tint);
    }
    if !ctx.viewport.game_view && !view.is_flat() {
        (overlay.light_view, overlay.work_light) = (shows.light_view, !playing && !shows.hides_work_light);
        if shows.probes {
            transom_overlays::draw_probes(ctx.session().world(), camera.position, &mut overlay);
        }
    }
    if overlay.tint == Tint::Lods && !view.is_flat() {
        let world = ctx.level.session.world();
        transom_overlays::draw_bands(world, camera.position, &mut overlay);
    }
    let in_3d = cells::viewing_in_3d(ctx);
    if !ctx.viewport.game_view
        && let Some(colors) = shows.cells
    {
        panel.cell_key =
            transom_overlays::draw_cells(ctx.session().world(), &in_3d, colors, cells::asked_about(ctx), &mut overlay)
                .key;
        // A drawing has no floors to lie on.
        if view.is_flat() {
            overlay.triangles.iter_mut().for_each(|triangle| triangle.depth = transom_core::Depth::OnTop);
        }
    }
    if !as_in_game {
        match ctx.level.compilers_trail() {
            Some(trail) => transom_overlays::draw_trail(trail, &mut overlay),
            None => transom_overlays::draw_leak(ctx.session().world(), &mut overlay),
        }
        if let Some(spot) = ctx.level.problem_spot {
            transom_overlays::draw_problem_spot(spot, &mut overlay);
        }
    }
    let (document, viewing) = (ctx.document(), ViewSettings { camera, aspect: view.size.x / view.size.y, ..in_3d });
    if ctx.is_in_player() {
        ctx.session().world().draw_sights(&camera, &mut overlay);
    }
    if playing && !view.is_flat() {
        ctx.session().world().draw_hud(None, &mut overlay);
        overlay.hud.prompt.take_if(|_| !ctx.is_in_player());
    }
    if !as_in_game
        && !view.is_flat()
        && let Some(fit) = portal_ghost(ctx)
    {
        transom_overlays::draw_fit(ctx.session().world(), ctx.tools.fitted(), &fit, &mut overlay);
    }
    if !is_bare {
        let marks = Marks {
            triggers: shows_tools,
            storage: shows_tools,
            wires: shows_wires,
            joints: shows.joints,
            pressure: shows.pressure,
            states: shows.states,
        };
        let selected = if ctx.is_steering() { &[][..] } else { &query::selection_summary(document).affected };
        transom_overlays::draw_marks(ctx.session().world(), &viewing, marks, selected, &mut overlay);
        if shows.walk_grid || !playing && ctx.tools.options.tool == Tool::Grid {
            let summary = transom_overlays::draw_grid(
                ctx.session().world(),
                &viewing,
                ctx.tools.route(),
                &|metres| ctx.units().rough_length(metres),
                &mut overlay,
            );
            panel.grid_summary = Some(summary);
        }
        if !playing && ctx.tools.options.tool == Tool::Sight {
            panels::draw_sight_lines(ctx, &mut overlay);
        }
    } else if !playing {
        overlay.hidden =
            Arc::new(document.tree().families(storage_boxes::stored_objects(document.indexes())).into_iter().collect());
    }
    let (world, labels) = (ctx.level.session.world(), std::mem::take(&mut overlay.labels));
    let mut shown = Shown {
        revision: ctx.session().revision(),
        invalidations: ctx.viewport.invalidations,
        shows,
        quality: ctx.quality(),
        // A drawing need not be animated, unless a game moves things in it.
        advances: if view.is_flat() && !playing { 0 } else { ctx.viewport.advances },
        playing,
        game_view: as_in_game,
        camera,
        culled_from: viewing.culled_from,
        pixels: (view.size * ui.pixels_per_point()).round().as_uvec2().into(),
        antialias: ctx.preferences.antialias,
        is_profiled: !view.is_flat() && ctx.viewport.is_profiled.take(),
        overlay,
    };
    let pane = &mut panel.panes[facing as usize];
    let graphics = ctx.graphics.get_mut();
    let picture = graphics.picture(&mut pane.picture, shown.pixels, shown.antialias);
    let start = Instant::now();
    let frame = (pane.shown.as_ref() != Some(&shown)).then(|| world.frame(&viewing));
    let culling = start.elapsed();
    if let Some(mut frame) = frame.filter(|frame| graphics.is_ready_for(frame)) {
        let own_lines = shown.overlay.lines.len();
        frame.editing &= !as_in_game && shows_tools;
        if shows.hulls && !ctx.viewport.game_view {
            transom_overlays::draw_hulls(world, &viewing, &mut shown.overlay);
        }
        graphics.renderer.is_timed = shown.is_profiled;
        let drawn = graphics.draw(picture, &frame, &shown.overlay, ui.pixels_per_point());
        graphics.renderer.is_timed = false;
        shown.overlay.lines.truncate(own_lines);
        if !view.is_flat() {
            let (culled, views, lights) = (frame.main.culled, frame.views().count(), frame.main.lights.len());
            panel.measured = Measured {
                drawn,
                culled,
                views,
                through: frame.through.len(),
                lights,
                plants: frame.main.plant_counts,
                shows_motion: frame.shows_motion || drawn.is_animated,
                work: start.elapsed(),
            };
            let profile = || Profile::of(world, &frame, culling, &drawn, &mut graphics.renderer, picture.target());
            ctx.viewport.profile = shown.is_profiled.then(profile);
            // It may have woken an emitter.
            if frame.shows_motion && ctx.preferences.animate && !playing {
                ui.request_repaint();
            }
        }
        pane.shown = Some(shown);
        panel.repaints += 1;
    }
    if let Some(profile) = ctx.viewport.profile.as_mut().filter(|_| graphics.renderer.awaits_times()) {
        profile.follow(&mut graphics.renderer);
        ui.request_repaint_after(Duration::from_millis(100));
    }
    if pane.shown.is_none() {
        let (center, font) = (ctx.viewport.rect_of(facing).center(), TextStyle::Body.resolve(ui.style()));
        ui.painter().text(center, Align2::CENTER_CENTER, "Loading the view…", font, theme::FAINT);
        return;
    }
    ui.painter().image(picture.texture, ctx.viewport.rect_of(facing), WHOLE_IMAGE, egui::Color32::WHITE);
    if !is_bare {
        hud::marks(ctx, ui, facing, &view, markers, &labels);
    }
}
