//! Where the pointer aims in the level, and placing things there.

use egui::Key;
use glam::{Vec2, Vec3};
use tracing::info;
use transom_document::tools::Pointer;
use transom_document::{EditError, Placeable, query};

use crate::ui::context::EditorContext;

/// A model of more metres than this is probably not in metres.
const SUSPICIOUS_SIZE: f32 = 15.0;

pub fn pointer(ctx: &EditorContext) -> Pointer {
    let (offset, modifiers) = (ctx.viewport.cursor - ctx.viewport.rect().min, ctx.keyboard.modifiers);
    let (viewport, pixel) = (ctx.view(), Vec2::new(offset.x, offset.y));
    Pointer {
        viewport,
        pixel,
        fit: fit_of(ctx, viewport.ray(pixel)),
        ctrl: modifiers.command,
        shift: modifiers.shift,
        to_corner: ctx.keyboard.held.contains(&Key::V),
    }
}

/// The pointer if it is over the viewport, else the middle of that.
pub fn aim(ctx: &EditorContext) -> Pointer {
    let pointer = pointer(ctx);
    let middle = pointer.viewport.size / 2.0;
    if ctx.viewport.hovered {
        pointer
    } else {
        Pointer { pixel: middle, fit: fit_of(ctx, pointer.viewport.ray(middle)), ..pointer }
    }
}

fn fit_of(ctx: &EditorContext, ray: transom_geometry::Ray) -> Option<(Vec3, glam::Quat)> {
    let fit = ctx.session().world().fit_portal(&ray, Some(ctx.tools.fitted()?), true)?;
    fit.error.is_none().then_some((fit.position, fit.orientation))
}

/// As if it were dropped where [`aim`] points.
pub fn place(ctx: &mut EditorContext, placeable: &Placeable) -> Result<(), EditError> {
    ctx.tools.begin_drop(&mut ctx.level.session.document, placeable)?;
    let (pointer, document) = (aim(ctx), &mut ctx.level.session.document);
    ctx.tools.release(document, &pointer)?;
    // Its page would keep the Inspector from what has been placed.
    if ctx.tools.options.tool.is_round_brush() {
        ctx.tools.choose(transom_document::tools::Tool::Move);
    }
    let size = query::selection_bounds(document).map_or(0.0, |bounds| bounds.size().max_element());
    if size > SUSPICIOUS_SIZE && document.selected().all(|(_, object)| object.instance().is_none()) {
        info!(
            "It is {size:.0} m across. If its file is in centimetres or inches, say so under Units in the \
                 Inspector."
        );
    }
    Ok(())
}
