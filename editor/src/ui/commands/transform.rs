use egui::Key;
use glam::{DVec3, Vec3};
use lucide_icons::Icon;
use transom_document::{EditError, Motion, Side, ops, query};

use super::{Command, Menu, PLAIN, SHIFT, leak, submenu};
use crate::ui::context::EditorContext;

const AXES: [&str; 3] = ["X", "Y", "Z"];

fn id_along(verb: &str, axis: usize) -> &'static str {
    leak(format!("transform.{verb}_{}", AXES[axis].to_lowercase()))
}

pub(super) fn menu() -> Menu {
    let nudge = |id, label, icon, key, direction| {
        Command::fallible(id, label, icon, move |ctx| nudge(ctx, direction))
            .view_key(PLAIN, key)
            .on_selection()
            .repeating()
    };
    let nudges = [
        nudge("transform.nudge_left", "Nudge left", Icon::ArrowLeft, Key::ArrowLeft, Vec3::NEG_X),
        nudge("transform.nudge_right", "Nudge right", Icon::ArrowRight, Key::ArrowRight, Vec3::X),
        nudge("transform.nudge_away", "Nudge away", Icon::ArrowUp, Key::ArrowUp, Vec3::NEG_Z),
        nudge("transform.nudge_nearer", "Nudge nearer", Icon::ArrowDown, Key::ArrowDown, Vec3::Z),
        nudge("transform.nudge_up", "Nudge up", Icon::ArrowUpToLine, Key::PageUp, Vec3::Y),
        nudge("transform.nudge_down", "Nudge down", Icon::ArrowDownToLine, Key::PageDown, Vec3::NEG_Y),
    ];
    let mirror = |axis: usize| {
        let icon = if axis == 1 { Icon::FlipVertical2 } else { Icon::FlipHorizontal2 };
        let action = move |ctx: &mut EditorContext| ctx.document_mut().transact(|tx| ops::mirror_selected(tx, axis));
        Command::fallible(id_along("mirror", axis), leak(format!("Mirror along {}", AXES[axis])), icon, action)
            .on_selection()
    };
    let sides = [
        (Side::Least, "least", Icon::AlignStartVertical),
        (Side::Middle, "middle", Icon::AlignCenterVertical),
        (Side::Greatest, "greatest", Icon::AlignEndVertical),
    ];
    let align = |axis: usize| {
        sides.map(|(side, word, icon)| {
            let action =
                move |ctx: &mut EditorContext| ctx.document_mut().transact(|tx| ops::align_selected(tx, axis, side));
            Command::fallible(
                id_along(&format!("align_{word}"), axis),
                leak(format!("Align {word} {}", AXES[axis])),
                icon,
                action,
            )
            .on_selection()
        })
    };
    let distribute = |axis: usize| {
        let action =
            move |ctx: &mut EditorContext| ctx.document_mut().transact(|tx| ops::distribute_selected(tx, axis));
        Command::fallible(
            id_along("distribute", axis),
            leak(format!("Distribute along {}", AXES[axis])),
            Icon::AlignHorizontalSpaceBetween,
            action,
        )
        .on_selection()
    };
    let submenus = [
        submenu("Mirror", (0..3).map(mirror)),
        submenu("Align", (0..3).flat_map(align)),
        submenu("Distribute", (0..3).map(distribute)),
        submenu("Nudge", nudges),
    ];
    let groups = vec![
        vec![
            Command::fallible("transform.turn_90", "Turn 90°", Icon::RotateCw, quarter_turn)
                .view_key(SHIFT, Key::R)
                .on_selection(),
            Command::fallible("transform.drop_to_floor", "Drop to floor", Icon::ArrowDownToDot, |ctx| {
                ctx.document_mut().transact(ops::drop_selected)
            })
            .view_key(PLAIN, Key::End)
            .on_selection(),
            Command::new("transform.reset_pivot", "Reset pivot", Icon::LocateOff, |ctx| {
                ops::set_pivot(ctx.document_mut(), None)
            })
            .enabled(|ctx| query::custom_pivot(ctx.document()).is_some()),
        ],
        submenus.into_iter().flatten().collect(),
    ];
    Menu { title: "Transform", groups }
}

/// Clockwise as an orthographic view shows it, and else as seen from above.
fn quarter_turn(ctx: &mut EditorContext) -> Result<(), EditError> {
    let (Some(pivot), view) = (query::pivot(ctx.document()), ctx.view()) else { return Ok(()) };
    let axis = DVec3::AXES[if view.is_flat() { view.depth_axis() } else { 1 }];
    ctx.document_mut().transact(|tx| ops::move_selected(tx, "Rotate", Motion::Turn { pivot, axis, degrees: -90.0 }))
}

/// By one grid step, along the world axis nearest to a direction of the view.
fn nudge(ctx: &mut EditorContext, direction: Vec3) -> Result<(), EditError> {
    let view = ctx.view();
    let right = view.camera.right();
    let right = Vec3::AXES[right.abs().max_position()] * right.signum();
    // In an orthographic view the arrows move across the picture.
    let up = if view.is_flat() { -view.camera.forward().round() } else { Vec3::Y };
    let offset = (right * direction.x + up * direction.y + right.cross(up) * direction.z).as_dvec3();
    ctx.tools.nudge(&mut ctx.level.session.document, offset * ctx.tools.options.snapping.grid)
}
