use egui::Key;
use glam::DVec3;
use lucide_icons::Icon;
use tracing::info;
use transom_document::{EditError, ops, query};

use super::organise::prefab_name;
use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::PanelId;
use crate::ui::{camera, placing};

pub(super) fn menu() -> Menu {
    let groups = vec![
        vec![
            history("edit.undo", "Undo", Icon::Undo2, 0).key(CTRL, Key::Z),
            history("edit.redo", "Redo", Icon::Redo2, 1).key(CTRL_SHIFT, Key::Z).key(CTRL, Key::Y),
        ],
        vec![
            Command::fallible("edit.cut", "Cut", Icon::Scissors, cut).key(CTRL, Key::X).on_selection(),
            Command::fallible("edit.copy", "Copy", Icon::Copy, copy).key(CTRL, Key::C).on_selection(),
            Command::fallible("edit.paste", "Paste", Icon::ClipboardPaste, |ctx| paste(ctx, false)).key(CTRL, Key::V),
            Command::fallible("edit.paste_in_place", "Paste in place", Icon::Clipboard, |ctx| paste(ctx, true))
                .key(CTRL_SHIFT, Key::V),
        ],
        vec![
            Command::fallible("edit.duplicate", "Duplicate", Icon::CopyPlus, duplicate)
                .key(CTRL, Key::D)
                .on_selection(),
            Command::fallible("edit.linked_copy", "Linked copy", Icon::Link, linked_copy)
                .key(CTRL_SHIFT, Key::D)
                .on_selection(),
            Command::fallible("edit.repeat_last", "Repeat last", Icon::Repeat, |ctx| {
                ctx.document_mut().transact(ops::repeat_last)
            })
            .key(CTRL, Key::R)
            .on_selection()
            .repeating(),
            (Command::fallible("edit.delete", "Delete", Icon::Trash2, |ctx| {
                ctx.tools.delete(&mut ctx.level.session.document)
            })
            .on_selection())
            .key(PLAIN, Key::Delete)
            .key(PLAIN, Key::Backspace),
            Command::new("edit.rename", "Rename", Icon::PencilLine, |ctx| {
                ctx.show_in(PanelId::Inspector, PanelMessage::FocusName)
            })
            .key(PLAIN, Key::F2)
            .on_selection(),
        ],
        vec![
            Command::new("edit.select_all", "Select all", Icon::SquareDashedMousePointer, |ctx| {
                ops::select_all(ctx.document_mut())
            })
            .key(CTRL, Key::A),
            Command::new("edit.select_none", "Select none", Icon::SquareDashed, |ctx| ctx.document_mut().select([]))
                .key(CTRL_SHIFT, Key::A),
            Command::new("edit.find_object", "Find object", Icon::Search, |ctx| {
                ctx.show_in(PanelId::Outliner, PanelMessage::FocusSearch)
            })
            .key(CTRL, Key::F),
            (Command::new("edit.next_problem", "Next problem", Icon::TriangleAlert, camera::next_problem)
                .key(PLAIN, Key::F4))
            .enabled(|ctx| !ctx.level.problems.is_empty()),
        ],
    ];
    Menu { title: "Edit", groups }
}

/// `which` is 0 for undo and 1 for redo.
fn history(id: &'static str, label: &'static str, icon: Icon, which: usize) -> Command {
    let action = move |ctx: &mut EditorContext| {
        let document = ctx.document_mut();
        document.commit();
        let step = document.history().undo_redo_labels()[which].unwrap_or_default().to_owned();
        if if which == 0 { document.undo()? } else { document.redo()? } {
            info!("{label}: {step}");
        }
        Ok(())
    };
    Command::fallible(id, label, icon, action)
        .repeating()
        .enabled(move |ctx| ctx.document().history().undo_redo_labels()[which].is_some())
}

fn copy(ctx: &mut EditorContext) -> Result<(), EditError> {
    ctx.clipboard = ops::copy_selected(ctx.document());
    ctx.egui.copy_text(ctx.clipboard.clone());
    Ok(())
}

fn cut(ctx: &mut EditorContext) -> Result<(), EditError> {
    copy(ctx)?;
    ctx.document_mut().transact(ops::delete_selected)
}

fn paste(ctx: &mut EditorContext, in_place: bool) -> Result<(), EditError> {
    let (pointer, snapping) = (placing::aim(ctx), ctx.tools.options.snapping);
    let document = &mut ctx.level.session.document;
    let (spot, _) = query::spot_under(document, &pointer.viewport, pointer.pixel, snapping, None);
    // Across the ground the offset is snapped, so that what was on the grid stays on it.
    document.transact(|tx| {
        ops::paste(tx, &ctx.clipboard, |base| {
            if in_place { DVec3::ZERO } else { snapping.point(spot - base).with_y(spot.y - base.y) }
        })
    })
}

fn duplicate(ctx: &mut EditorContext) -> Result<(), EditError> {
    let step = ctx.tools.options.snapping.grid;
    ctx.document_mut().transact(|tx| ops::duplicate_selected(tx, DVec3::new(step, 0.0, step)))
}

/// What is not a prefab yet is made one first.
fn linked_copy(ctx: &mut EditorContext) -> Result<(), EditError> {
    let document = ctx.document();
    if !document.selected().all(|(_, object)| object.instance().is_some()) {
        let (name, snapping) = (prefab_name(ctx.document()), ctx.tools.options.snapping);
        let path = ctx.document_mut().transact(|tx| ops::make_prefab(tx, &name, snapping))?;
        info!("Made {path}. Double-click either copy to edit both.");
    }
    duplicate(ctx)
}
