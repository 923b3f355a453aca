use egui::Key;
use lucide_icons::Icon;
use tracing::info;
use transom_document::{Document, EditError, ops};

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT};
use crate::ui::context::EditorContext;
use crate::ui::layout::PanelId;
use crate::ui::prompts;

pub(super) fn menu() -> Menu {
    let can_open = |ctx: &EditorContext| {
        ctx.document().selection().first().is_some_and(|id| ctx.document().tree().has_children(*id))
    };
    let is_editing = |ctx: &EditorContext| {
        ctx.document().opened().and_then(|id| ctx.document().object(id)?.group()?.editing.as_ref()).is_some()
    };
    let has_subject =
        |ctx: &EditorContext| !ctx.document().selection().is_empty() || !ctx.document().selected_faces().is_empty();
    let has_instance = |ctx: &EditorContext| ctx.document().selected().any(|(_, object)| object.instance().is_some());
    let groups = vec![
        vec![
            Command::fallible("organise.group", "Group", Icon::Group, |ctx| {
                ctx.document_mut().transact(ops::group_selected)
            })
            .key(CTRL, Key::G)
            .on_selection(),
            Command::fallible("organise.ungroup", "Ungroup", Icon::Ungroup, |ctx| {
                ctx.document_mut().transact(ops::ungroup_selected)
            })
            .key(CTRL_SHIFT, Key::G)
            .on_selection(),
            Command::fallible("organise.open_group_or_prefab", "Open group or prefab", Icon::FolderOpen, open)
                .enabled(can_open),
            Command::fallible("organise.close_group_or_prefab", "Close group or prefab", Icon::FolderClosed, |ctx| {
                ops::close_group(ctx.document_mut())
            })
            .enabled(|ctx| ctx.document().opened().is_some()),
        ],
        vec![
            Command::new("organise.make_prefab", "Make prefab…", Icon::Component, |ctx| {
                ctx.open_dialog(prompts::make_prefab(prefab_name(ctx.document())))
            })
            .on_selection(),
            Command::fallible("organise.discard_prefab_edits", "Discard prefab edits", Icon::Undo2, |ctx| {
                ctx.document_mut().transact(ops::discard_prefab_edits)
            })
            .enabled(is_editing),
            Command::fallible("organise.unlink_prefab", "Unlink prefab", Icon::Unlink, |ctx| {
                ctx.document_mut().transact(ops::unlink_selected)
            })
            .enabled(has_instance),
        ],
        vec![
            Command::fallible("organise.store_in_a_new_box", "Store in a new box", Icon::Archive, store),
            Command::fallible("organise.make_sliceable", "Make sliceable", Icon::Slice, |ctx| {
                ctx.document_mut().transact(ops::make_selected_sliceable)
            })
            .on_selection(),
            Command::fallible("organise.pre_cut", "Pre-cut", Icon::Puzzle, |ctx| {
                ctx.document_mut().transact(ops::precut_selected)
            })
            .on_selection(),
        ],
        vec![
            Command::new("organise.hide", "Hide", Icon::EyeOff, hide).view_key(PLAIN, Key::H).enabled(has_subject),
            Command::new("organise.isolate", "Isolate", Icon::ScanEye, |ctx| ops::isolate(with_whole_brushes(ctx)))
                .view_key(SHIFT, Key::H)
                .enabled(has_subject),
            Command::new("organise.show_all", "Show all", Icon::Eye, |ctx| ops::show_all(ctx.document_mut()))
                .view_key(PLAIN, Key::U)
                .enabled(|ctx| ctx.document().indexes().visibility.hidden_count() > 0),
        ],
        vec![
            Command::fallible("organise.new_layer", "New layer", Icon::LayersPlus, new_layer),
            Command::fallible(
                "organise.move_to_current_layer",
                "Move to current layer",
                Icon::FolderInput,
                move_to_layer,
            )
            .on_selection(),
        ],
    ];
    Menu { title: "Organise", groups }
}

fn open(ctx: &mut EditorContext) -> Result<(), EditError> {
    let first = ctx.document().selection().first().copied();
    first.map_or(Ok(()), |id| ops::open_group(ctx.document_mut(), id).map(drop))
}

fn store(ctx: &mut EditorContext) -> Result<(), EditError> {
    ctx.document_mut().transact(ops::store_selected)?;
    info!("Made a storage box beside the level (F goes there). Connect a spawner to what is in it");
    Ok(())
}

/// Selects the brushes of any selected faces.
fn with_whole_brushes(ctx: &mut EditorContext) -> &mut Document {
    let document = ctx.document_mut();
    let brushes = Vec::from_iter(document.selected_faces().iter().map(|(id, _)| *id));
    if !brushes.is_empty() {
        document.select(brushes);
    }
    document
}

fn hide(ctx: &mut EditorContext) {
    let document = with_whole_brushes(ctx);
    document.set_hidden(document.selection().iter().copied().collect(), true);
}

fn new_layer(ctx: &mut EditorContext) -> Result<(), EditError> {
    ctx.reveal(PanelId::Layers);
    ctx.document_mut().transact(ops::add_layer).map(drop)
}

fn move_to_layer(ctx: &mut EditorContext) -> Result<(), EditError> {
    let layer = ctx.document().current_layer();
    ctx.document_mut().transact(|tx| ops::move_selected_into(tx, layer))
}

/// What a prefab of the selection is called unless the designer says otherwise.
pub(super) fn prefab_name(document: &Document) -> String {
    let name = document.selected().map(|(_, object)| object.name.as_str()).find(|name| !name.is_empty());
    name.unwrap_or("prefab").replace(|letter: char| !letter.is_alphanumeric(), "_").to_lowercase()
}
