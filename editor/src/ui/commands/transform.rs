use egui::Key;
use glam::{DVec3, Vec3};
use lucide_icons::Icon;
use transom_document::{Motion, Refusal, Side};

use super::{Command, Menu, PLAIN, SHIFT, name, submenu};
use crate::ui::App;

const AXES: [&str; 3] = ["X", "Y", "Z"];

pub(super) fn menu() -> Menu {
    let nudge = |name, icon, key, direction| {
        Command::fallible(name, icon, move |app| nudge(app, direction)).view_key(PLAIN, key).on_selection().repeating()
    };
    let nudges = [
        nudge("Nudge left", Icon::ArrowLeft, Key::ArrowLeft, Vec3::NEG_X),
        nudge("Nudge right", Icon::ArrowRight, Key::ArrowRight, Vec3::X),
        nudge("Nudge away", Icon::ArrowUp, Key::ArrowUp, Vec3::NEG_Z),
        nudge("Nudge nearer", Icon::ArrowDown, Key::ArrowDown, Vec3::Z),
        nudge("Nudge up", Icon::ArrowUpToLine, Key::PageUp, Vec3::Y),
        nudge("Nudge down", Icon::ArrowDownToLine, Key::PageDown, Vec3::NEG_Y),
    ];
    let mirror = |axis: usize| {
        let icon = if axis == 1 { Icon::FlipVertical2 } else { Icon::FlipHorizontal2 };
        let action = move |app: &mut App| app.document_mut().mirror_selected(axis);
        Command::fallible(name(format!("Mirror along {}", AXES[axis])), icon, action).on_selection()
    };
    let sides = [
        (Side::Least, "least", Icon::AlignStartVertical),
        (Side::Middle, "middle", Icon::AlignCenterVertical),
        (Side::Greatest, "greatest", Icon::AlignEndVertical),
    ];
    let align = |axis: usize| {
        sides.map(|(side, word, icon)| {
            let action = move |app: &mut App| app.document_mut().align_selected(axis, side);
            Command::fallible(name(format!("Align {word} {}", AXES[axis])), icon, action).on_selection()
        })
    };
    let distribute = |axis: usize| {
        let action = move |app: &mut App| app.document_mut().distribute_selected(axis);
        Command::fallible(name(format!("Distribute along {}", AXES[axis])), Icon::AlignHorizontalSpaceBetween, action)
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
            Command::fallible("Turn 90°", Icon::RotateCw, quarter_turn).view_key(SHIFT, Key::R).on_selection(),
            Command::fallible("Drop to floor", Icon::ArrowDownToDot, |app| app.document_mut().drop_selected())
                .view_key(PLAIN, Key::End)
                .on_selection(),
            Command::new("Reset pivot", Icon::LocateOff, |app| app.document_mut().set_pivot(None))
                .enabled(|app| app.document().custom_pivot().is_some()),
        ],
        submenus.into_iter().flatten().collect(),
    ];
    Menu { title: "Transform", groups }
}

/// Clockwise as an orthographic view shows it, and else as seen from above.
fn quarter_turn(app: &mut App) -> Result<(), Refusal> {
    let (Some(pivot), view) = (app.document().pivot(), app.view()) else { return Ok(()) };
    let axis = DVec3::AXES[if view.is_flat() { view.depth_axis() } else { 1 }];
    app.document_mut().move_selected("Rotate", Motion::Turn { pivot, axis, degrees: -90.0 })
}

/// By one grid step, along the world axis nearest to a direction of the view.
fn nudge(app: &mut App, direction: Vec3) -> Result<(), Refusal> {
    let view = app.view();
    let right = view.camera.right();
    let right = Vec3::AXES[right.abs().max_position()] * right.signum();
    // In an orthographic view the arrows move across the picture.
    let up = if view.is_flat() { -view.camera.forward().round() } else { Vec3::Y };
    let offset = (right * direction.x + up * direction.y + right.cross(up) * direction.z).as_dvec3();
    app.tools.nudge(&mut app.level.session.document, offset * app.tools.options.snapping.grid)
}
