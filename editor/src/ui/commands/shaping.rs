//! The Brush menu's commands for bevels, sweeps, arrays and patches.

use lucide_icons::Icon;
use transom_document::ops::PatchForm;
use transom_document::tools::Tool;
use transom_document::{ops, query};
use transom_level::Kind;
use transom_level::array::Layout;

use super::{Command, submenu};
use crate::ui::context::EditorContext;

/// Of the grid: how wide the bevel of a command is.
const BEVEL_WIDTH: f64 = 0.25;

pub(super) fn commands() -> Vec<Command> {
    let has_faces = |ctx: &EditorContext| !ctx.document().selected_faces().is_empty();
    let own = vec![
        Command::fallible("brush.bevel_all_edges", "Bevel all edges", Icon::Squircle, |ctx| {
            let (width, segments) = (ctx.tools.options.snapping.grid * BEVEL_WIDTH, ctx.tools.options.bevel_segments);
            ctx.document_mut().transact(|tx| ops::bevel_selected(tx, width, segments))
        })
        .on_brushes(),
        Command::fallible("brush.sweep_faces", "Sweep faces", Icon::Spline, |ctx| {
            ctx.document_mut().transact(ops::sweep_faces).map(|()| ctx.tools.choose(Tool::Spline))
        })
        .enabled(has_faces),
        Command::fallible("brush.make_plain", "Make plain", Icon::Boxes, |ctx| {
            ctx.document_mut().transact(ops::make_plain)
        })
        .enabled(|ctx| ops::can_make_plain(ctx.document())),
    ];
    let of_faces = Command::fallible("brush.patch_over_faces", "Patch over faces", Icon::Waves, |ctx| {
        ctx.document_mut().transact(ops::patch_faces)
    });
    let patches = std::iter::once(of_faces.enabled(has_faces)).chain(new_patches()).chain(patch_edits());
    [own, submenu("Array", arrays()), submenu("Patch", patches)].into_iter().flatten().collect()
}

fn arrays() -> [Command; 3] {
    let all = [
        ("brush.array_along_a_line", "Array along a line", Icon::Ellipsis, Layout::Line),
        ("brush.array_round_a_centre", "Array round a centre", Icon::CircleDotDashed, Layout::Circle),
        ("brush.array_along_a_spline", "Array along a spline", Icon::Spline, Layout::Spline),
    ];
    all.map(|(id, label, icon, layout)| {
        let make = move |ctx: &mut EditorContext| {
            ctx.document_mut().transact(|tx| ops::make_array(tx, layout)).map(|()| ctx.tools.choose(Tool::Move))
        };
        Command::fallible(id, label, icon, make).on_selection()
    })
}

fn new_patches() -> [Command; 3] {
    let all = [
        ("brush.cylinder_patch", "Cylinder patch", Icon::Cylinder, PatchForm::Cylinder),
        ("brush.end_cap_patch", "End cap patch", Icon::Rainbow, PatchForm::EndCap),
        ("brush.bevel_patch", "Bevel patch", Icon::CornerDownRight, PatchForm::Bevel),
    ];
    all.map(|(id, label, icon, form)| {
        Command::fallible(id, label, icon, move |ctx| ctx.document_mut().transact(|tx| ops::patch_brushes(tx, form)))
            .on_brushes()
    })
}

fn patch_edits() -> [Command; 3] {
    let has_meshes = |ctx: &EditorContext| {
        let document = ctx.document();
        let mut affected =
            query::selection_summary(document).affected.iter().filter_map(|id| document.level().get(*id));
        affected.any(|object| matches!(object.kind, Kind::Mesh(_)))
    };
    let refine = |id, label, icon, along_rows| {
        Command::fallible(id, label, icon, move |ctx| {
            ctx.document_mut().transact(|tx| ops::refine_patches(tx, along_rows))
        })
    };
    let all = [
        refine("brush.more_patch_columns", "More patch columns", Icon::Columns3, true),
        refine("brush.more_patch_rows", "More patch rows", Icon::Rows3, false),
        Command::fallible("brush.flip_patch", "Flip patch", Icon::FlipVertical2, |ctx| {
            ctx.document_mut().transact(ops::flip_meshes)
        }),
    ];
    all.map(|command| command.enabled(has_meshes))
}
