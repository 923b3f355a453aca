//! Moving the viewport's cameras: framing, bookmarks, a level's first view, and going to problems.

use egui::Pos2;
use glam::Vec3;
use tracing::info;
use transom_core::{Bounds, Problem};
use transom_document::{Facing, query};
use transom_geometry::Camera;
use transom_interop::map_keys;

use crate::ui::context::EditorContext;
use crate::ui::layout::PanelId;

/// How far each step along a leak's trail goes, in metres.
const STRIDE: f32 = 1.0;
/// How near a framing camera may come to a surface, in metres.
const NEAREST_WALL: f32 = 0.05;
/// In metres. It clears grass, and stays under a ceiling.
const TERRAIN_CLEARANCE: f32 = 2.0;

/// The player's or the editor's.
pub fn in_3d(ctx: &EditorContext) -> Camera {
    match ctx.session().world().player_camera() {
        Some(camera) if ctx.is_in_player() => camera,
        _ => ctx.level.viewpoint.camera(),
    }
}

/// Where a point of the level is in the window, as a pane shows it.
pub fn project(ctx: &EditorContext, facing: Facing, point: Vec3) -> Option<Pos2> {
    let pixel = ctx.view_of(facing).project(point)?;
    Some(ctx.viewport.rect_of(facing).min + egui::vec2(pixel.x, pixel.y))
}

pub fn frame(ctx: &mut EditorContext, bounds: Bounds) {
    ctx.level.flat_views.frame(bounds, ctx.view().size);
    let (document, aspect) = (&ctx.level.session.document, ctx.viewport.rect().aspect_ratio());
    let viewpoint = &mut ctx.level.viewpoint;
    viewpoint.frame(bounds, aspect);
    viewpoint.avoid_walls(bounds, query::is_selection_open(document), |ray, reach| {
        query::distance_to_wall(document, ray, reach, bounds)
    });
    // What is itself under the ground is looked at from there.
    if !query::is_buried(document, bounds.center().with_y(bounds.max.y + 0.5), 0.0) {
        let over_grass = (bounds.radius() / 4.0).min(TERRAIN_CLEARANCE);
        viewpoint.rise_out(bounds.center(), |place| {
            query::is_buried(document, place, NEAREST_WALL) || query::is_under_terrain(document, place, over_grass)
        });
    }
}

/// Frames the level if nothing is selected. From an orthographic view it leaves the 3D camera where it is.
pub fn frame_selection(ctx: &mut EditorContext) {
    match query::selection_bounds(ctx.document()).or(ctx.document().shapes().level_bounds()) {
        Some(bounds) if ctx.view().is_flat() => ctx.level.flat_views.frame(bounds, ctx.view().size),
        Some(bounds) => frame(ctx, bounds),
        None => {}
    }
}

/// At the foot of the selection, so that a selected roof goes; or if that would leave nothing, a little above the player's head.
pub fn usual_cut_height(ctx: &EditorContext) -> f32 {
    let document = ctx.document();
    let overhead = || Some(ctx.session().world().player_camera()?.position.y + 0.5);
    let leaves_some = |foot: &f32| document.shapes().level_bounds().is_some_and(|level| level.min.y < foot - 0.01);
    let foot = query::selection_bounds(document).map(|bounds| bounds.min.y).filter(leaves_some);
    foot.or_else(|| overhead().map(f32::round)).unwrap_or(2.0)
}

pub fn store_bookmark(ctx: &mut EditorContext, slot: usize) {
    ctx.level.bookmarks.insert(slot, ctx.level.viewpoint);
    info!("Stored the camera as bookmark {slot}");
}

pub fn go_to_bookmark(ctx: &mut EditorContext, slot: usize) {
    ctx.level.viewpoint = ctx.level.bookmarks.get(&slot).copied().unwrap_or(ctx.level.viewpoint);
    ctx.viewport.show_3d();
}

/// Keeps the level's cameras, and where it is exported to, for when it is next opened.
pub fn remember(ctx: &mut EditorContext) {
    ctx.level.bookmarks.insert(0, ctx.level.viewpoint);
    if let Some(path) = ctx.level.session.document.file().path() {
        ctx.preferences.bookmarks.insert(path.to_owned(), ctx.level.bookmarks.clone());
        ctx.preferences.last_packs.extend(ctx.level.last_pack.clone().map(|last| (path.to_owned(), last)));
    }
}

/// Where the camera was left; in a map, which is sealed from outside, on terrain or in a puzzle, its start; else a
/// view of everything.
pub fn choose_first_view(ctx: &mut EditorContext) {
    ctx.viewport.show_3d();
    ctx.viewport.active = Facing::Perspective;
    let document = ctx.document();
    let of_puzzles = ["goal", "timer"].map(|class| document.schemas().built_in_name(class));
    let starts_inside = document.level().settings.properties.contains_key(map_keys::WORLD)
        || document.indexes().landscape.terrains().next().is_some()
        || document
            .indexes()
            .entities()
            .any(|(_, class)| !class.is_custom && of_puzzles.contains(&class.name.as_str()));
    ctx.level.bookmarks =
        document.file().path().and_then(|path| ctx.preferences.bookmarks.get(path)).cloned().unwrap_or_default();
    if !ctx.document().indexes().usage.used_assets().is_empty() {
        frame_selection(ctx);
    }
    if starts_inside && let Some(start) = ctx.session().world().player_camera() {
        ctx.level.viewpoint.go_to(&start);
        ctx.level.flat_views.frame(Bounds::around(start.position - Vec3::Y, 16.0), ctx.view().size);
    }
    ctx.level.viewpoint = ctx.level.bookmarks.get(&0).copied().unwrap_or(ctx.level.viewpoint);
}

/// Goes to the start of the trail, or from a place on it, one stride on or back.
pub fn follow_leak(ctx: &mut EditorContext, onward: bool) {
    let Some(trail) = ctx.level.leak_trail() else { return };
    let strides = trail.windows(2).flat_map(|ends| {
        let count = (ends[0].distance(ends[1]) / STRIDE).ceil().clamp(1.0, 1000.0);
        (0..count as u32).map(move |step| (ends[0].lerp(ends[1], step as f32 / count), ends[1]))
    });
    // A little above it, since a line that runs straight from the eye is only a dot.
    let stops = Vec::from_iter(strides.map(|(at, toward)| Camera::looking_at(at + Vec3::Y * 0.2, toward)));
    let eye = ctx.level.viewpoint.camera().position;
    let next = stops.iter().position(|stop| stop.position.distance(eye) < 1e-3);
    let next = next.map_or(0, |at| if onward { (at + 1).min(stops.len() - 1) } else { at.saturating_sub(1) });
    if let Some(camera) = stops.get(next) {
        ctx.level.viewpoint.go_to(camera);
    }
    if next + 1 >= stops.len() {
        info!("The trail ends here, outside the level. Comma goes back towards the hole.");
    } else {
        info!("Step {} of {} along the leak's trail. Period goes on.", next + 1, stops.len());
    }
    ctx.viewport.show_3d();
}

pub fn next_problem(ctx: &mut EditorContext) {
    ctx.reveal(PanelId::Problems);
    go_to_problem(ctx, ctx.level.current_problem.map_or(0, |last| last + 1) % ctx.level.problems.len().max(1));
}

pub fn go_to_problem(ctx: &mut EditorContext, index: usize) {
    ctx.level.current_problem = Some(index);
    if let Some(problem) = ctx.level.problems.get(index).cloned() {
        go_to(ctx, &problem);
    }
}

/// Selects and frames what a problem is about.
pub fn go_to(ctx: &mut EditorContext, &Problem { object, spot, ref file, .. }: &Problem) {
    if object.is_none() && file.as_ref().is_some_and(|file| query::asset_in_settings(ctx.document(), file).is_some()) {
        ctx.reveal(PanelId::Settings);
    }
    let document = ctx.document_mut();
    let own = object.and_then(|id| query::holder_of(document, id));
    let spot = spot.map(|spot| glam::IVec3::from(spot).as_vec3());
    let around = spot.map(|spot| Bounds::around(spot, 3.0));
    let bounds = document.shapes().bounds_of(document.tree().families(object)).or(around);
    // With a spot and no object, what was selected would seem to be meant.
    if own.is_some() || spot.is_some() {
        document.select(own);
    }
    ctx.level.problem_spot = spot.filter(|_| own.is_none());
    if let Some(bounds) = bounds {
        frame(ctx, bounds);
    }
}
