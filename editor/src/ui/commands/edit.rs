use egui::Key;
use glam::DVec3;
use lucide_icons::Icon;
use transom_document::Refusal;

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN};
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
            Command::fallible("Copy", Icon::Copy, copy).key(CTRL, Key::C).on_selection(),
            Command::fallible("Paste", Icon::ClipboardPaste, |app| paste(app, false)).key(CTRL, Key::V),
            Command::fallible("Paste in place", Icon::Clipboard, |app| paste(app, true)).key(CTRL_SHIFT, Key::V),
        ],
        vec![
            Command::fallible("Duplicate", Icon::CopyPlus, duplicate).key(CTRL, Key::D).on_selection(),
            Command::fallible("Linked copy", Icon::Link, linked_copy).key(CTRL_SHIFT, Key::D).on_selection(),
            Command::fallible("Repeat last", Icon::Repeat, |app| app.document_mut().repeat_last())
                .key(CTRL, Key::R)
                .on_selection()
                .repeating(),
            (Command::fallible("Delete", Icon::Trash2, |app| app.tools.delete(&mut app.level.session.document))
                .on_selection())
            .key(PLAIN, Key::Delete)
            .key(PLAIN, Key::Backspace),
            Command::new("Rename", Icon::PencilLine, |app| app.focus(Panel::Inspector, Focus::Name))
                .key(PLAIN, Key::F2)
                .on_selection(),
        ],
        vec![
            Command::new("Select all", Icon::SquareDashedMousePointer, |app| app.document_mut().select_all())
                .key(CTRL, Key::A),
            Command::new("Select none", Icon::SquareDashed, |app| app.document_mut().select([]))
                .key(CTRL_SHIFT, Key::A),
            Command::new("Find object", Icon::Search, |app| app.focus(Panel::Outliner, Focus::Search))
                .key(CTRL, Key::F),
            (Command::new("Next problem", Icon::TriangleAlert, App::next_problem).key(PLAIN, Key::F4))
                .enabled(|app| !app.level.problems.is_empty()),
        ],
    ];
    Menu { title: "Edit", groups }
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

fn copy(app: &mut App) -> Result<(), Refusal> {
    app.clipboard = app.document().copy_selected()?;
    app.context.copy_text(app.clipboard.clone());
    Ok(())
}

fn cut(app: &mut App) -> Result<(), Refusal> {
    copy(app)?;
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
    app.document_mut().duplicate_selected(DVec3::new(step, 0.0, step))
}

/// What is not a prefab yet is made one first.
fn linked_copy(app: &mut App) -> Result<(), Refusal> {
    let document = app.document();
    if !document.selected().all(|(_, object)| object.instance().is_some()) {
        let (name, snapping) = (app.prefab_name(), app.tools.options.snapping);
        let path = app.document_mut().make_prefab(&name, snapping)?;
        app.log.info(format!("Made {path}. Double-click either copy to edit both."));
    }
    duplicate(app)
}
