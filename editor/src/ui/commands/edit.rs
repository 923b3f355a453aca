use egui::Key;
use glam::{DVec3, Vec3};
use lucide_icons::Icon;
use transom_document::{Motion, Refusal};

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT};
use crate::ui::App;
use crate::ui::panels::{Focus, Panel};

pub(super) fn menu() -> Menu {
    let groups = vec![
        vec![
            history("Undo", Icon::Undo2, 0).key(CTRL, Key::Z),
            history("Redo", Icon::Redo2, 1).key(CTRL_SHIFT, Key::Z).key(CTRL, Key::Y),
        ],
        vec![
            Command::fallible("Cut", Icon::Scissors, cut).key(CTRL, Key::X).on_selection(),
            Command::new("Copy", Icon::Copy, copy).key(CTRL, Key::C).on_selection(),
            Command::fallible("Paste", Icon::ClipboardPaste, |app| paste(app, false)).key(CTRL, Key::V),
            Command::fallible("Paste in place", Icon::Clipboard, |app| paste(app, true)).key(CTRL_SHIFT, Key::V),
        ],
        vec![
            Command::fallible("Duplicate", Icon::CopyPlus, duplicate).key(CTRL, Key::D).on_selection(),
            (Command::fallible("Delete", Icon::Trash2, |app| app.document_mut().delete_selected()).on_selection())
                .key(PLAIN, Key::Delete)
                .key(PLAIN, Key::Backspace),
            Command::new("Rename", Icon::PencilLine, |app| app.focus(Panel::Inspector, Focus::Name))
                .key(PLAIN, Key::F2)
                .on_selection(),
        ],
        vec![
            Command::new("Select all", Icon::SquareDashedMousePointer, select_all).key(CTRL, Key::A),
            Command::new("Select none", Icon::SquareDashed, |app| app.document_mut().select([]))
                .key(CTRL_SHIFT, Key::A)
                .on_selection(),
            Command::new("Find object", Icon::Search, |app| app.focus(Panel::Outliner, Focus::Search))
                .key(CTRL, Key::F),
            (Command::new("Next problem", Icon::TriangleAlert, App::next_problem).key(PLAIN, Key::F4))
                .enabled(|app| !app.level.problems.is_empty()),
        ],
    ];
    Menu { title: "Edit", groups }
}

pub(super) fn transform_menu() -> Menu {
    let nudge = |name, icon, key, direction| {
        Command::fallible(name, icon, move |app| nudge(app, direction)).view_key(PLAIN, key).on_selection().repeating()
    };
    let groups = vec![
        vec![Command::fallible("Turn 90°", Icon::RotateCw, quarter_turn).view_key(SHIFT, Key::R).on_selection()],
        vec![
            nudge("Nudge left", Icon::ArrowLeft, Key::ArrowLeft, Vec3::NEG_X),
            nudge("Nudge right", Icon::ArrowRight, Key::ArrowRight, Vec3::X),
            nudge("Nudge away", Icon::ArrowUp, Key::ArrowUp, Vec3::NEG_Z),
            nudge("Nudge nearer", Icon::ArrowDown, Key::ArrowDown, Vec3::Z),
            nudge("Nudge up", Icon::ArrowUpToLine, Key::PageUp, Vec3::Y),
            nudge("Nudge down", Icon::ArrowDownToLine, Key::PageDown, Vec3::NEG_Y),
        ],
    ];
    Menu { title: "Transform", groups }
}

/// `which` is 0 for undo and 1 for redo.
fn history(name: &'static str, icon: Icon, which: usize) -> Command {
    let action = move |app: &mut App| {
        let document = app.document_mut();
        document.commit();
        let label = document.undo_redo_labels()[which].unwrap_or_default().to_owned();
        if if which == 0 { document.undo()? } else { document.redo()? } {
            app.log.info(format!("{name}: {label}"));
        }
        Ok(())
    };
    Command::fallible(name, icon, action)
        .repeating()
        .enabled(move |app| app.document().undo_redo_labels()[which].is_some())
}

fn copy(app: &mut App) {
    app.clipboard = app.document().copy_selected();
    app.context.copy_text(app.clipboard.clone());
}

fn cut(app: &mut App) -> Result<(), Refusal> {
    copy(app);
    app.document_mut().delete_selected()
}

fn paste(app: &mut App, in_place: bool) -> Result<(), Refusal> {
    let (pointer, snapping) = (app.aim(), app.tools.options.snapping);
    let document = &mut app.level.session.document;
    let (spot, _) = document.spot(&pointer.viewport, pointer.pixel, snapping, None);
    // Across the ground the offset is snapped, so that what was on the grid stays on it.
    document.paste(&app.clipboard, |base| {
        if in_place { DVec3::ZERO } else { snapping.point(spot - base).with_y(spot.y - base.y) }
    })
}

fn duplicate(app: &mut App) -> Result<(), Refusal> {
    let step = app.tools.options.snapping.grid;
    app.document_mut()
        .edit("Duplicate", |document| document.add_copies_of_selected(DVec3::new(step, 0.0, step)).map(drop))
}

fn select_all(app: &mut App) {
    let all: Vec<_> = app.document().level().objects.keys().copied().collect();
    app.document_mut().select(all);
}

fn quarter_turn(app: &mut App) -> Result<(), Refusal> {
    let Some(pivot) = app.document().pivot() else { return Ok(()) };
    app.document_mut().move_selected("Rotate", Motion::Turn { pivot, axis: DVec3::Y, degrees: -90.0 })
}

/// By one grid step, along the world axis nearest to a direction of the view.
fn nudge(app: &mut App, direction: Vec3) -> Result<(), Refusal> {
    let right = app.level.viewpoint.camera().right();
    let right = Vec3::AXES[right.abs().max_position()] * right.signum();
    let offset = (right * direction.x + Vec3::Y * direction.y + right.cross(Vec3::Y) * direction.z).as_dvec3();
    let step = app.tools.options.snapping.grid;
    app.document_mut().move_selected("Nudge", Motion::Move(offset * step))
}
