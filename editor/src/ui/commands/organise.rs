use egui::Key;
use lucide_icons::Icon;
use transom_document::{Document, Refusal};

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT};
use crate::ui::panels::Panel;
use crate::ui::{App, dialogs};

pub(super) fn menu() -> Menu {
    let can_open =
        |app: &App| app.document().selection().first().is_some_and(|id| app.document().tree().has_children(*id));
    let is_editing = |app: &App| {
        app.document().opened().and_then(|id| app.document().object(id)?.group()?.editing.as_ref()).is_some()
    };
    let has_subject = |app: &App| !app.document().selection().is_empty() || !app.document().selected_faces().is_empty();
    let has_instance = |app: &App| app.document().selected().any(|(_, object)| object.instance().is_some());
    let groups = vec![
        vec![
            Command::fallible("Group", Icon::Group, |app| app.document_mut().group_selected())
                .key(CTRL, Key::G)
                .on_selection(),
            Command::fallible("Ungroup", Icon::Ungroup, |app| app.document_mut().ungroup_selected())
                .key(CTRL_SHIFT, Key::G)
                .on_selection(),
            Command::fallible("Open group or prefab", Icon::FolderOpen, open).enabled(can_open),
            Command::fallible("Close group or prefab", Icon::FolderClosed, |app| app.document_mut().leave())
                .enabled(|app| app.document().opened().is_some()),
        ],
        vec![
            Command::new("Make prefab…", Icon::Component, |app| {
                app.dialog = Some(dialogs::make_prefab(app.prefab_name()))
            })
            .on_selection(),
            Command::fallible("Discard prefab edits", Icon::Undo2, |app| app.document_mut().discard_prefab_edits())
                .enabled(is_editing),
            Command::fallible("Unlink prefab", Icon::Unlink, |app| app.document_mut().unlink_selected())
                .enabled(has_instance),
        ],
        vec![
            Command::fallible("Store in a new box", Icon::Archive, store),
            Command::fallible("Make sliceable", Icon::Slice, |app| app.document_mut().make_selected_sliceable())
                .on_selection(),
            Command::fallible("Pre-cut", Icon::Puzzle, |app| app.document_mut().precut_selected()).on_selection(),
        ],
        vec![
            Command::new("Hide", Icon::EyeOff, hide).view_key(PLAIN, Key::H).enabled(has_subject),
            Command::new("Isolate", Icon::ScanEye, |app| with_whole_brushes(app).isolate())
                .view_key(SHIFT, Key::H)
                .enabled(has_subject),
            Command::new("Show all", Icon::Eye, |app| app.document_mut().show_all())
                .view_key(PLAIN, Key::U)
                .enabled(|app| app.document().hidden_count() > 0),
        ],
        vec![
            Command::fallible("New layer", Icon::LayersPlus, new_layer),
            Command::fallible("Move to current layer", Icon::FolderInput, move_to_layer).on_selection(),
        ],
    ];
    Menu { title: "Organise", groups }
}

fn open(app: &mut App) -> Result<(), Refusal> {
    let first = app.document().selection().first().copied();
    first.map_or(Ok(()), |id| app.document_mut().enter(id).map(drop))
}

fn store(app: &mut App) -> Result<(), Refusal> {
    app.document_mut().store_selected()?;
    app.log.info("Made a storage box beside the level (F goes there). Connect a spawner to what is in it");
    Ok(())
}

/// Selects the brushes of any selected faces.
fn with_whole_brushes(app: &mut App) -> &mut Document {
    let document = app.document_mut();
    let brushes = Vec::from_iter(document.selected_faces().iter().map(|(id, _)| *id));
    if !brushes.is_empty() {
        document.select(brushes);
    }
    document
}

fn hide(app: &mut App) {
    let document = with_whole_brushes(app);
    document.set_hidden(document.selection().iter().copied().collect(), true);
}

fn new_layer(app: &mut App) -> Result<(), Refusal> {
    app.reveal(Panel::Layers);
    app.document_mut().add_layer().map(drop)
}

fn move_to_layer(app: &mut App) -> Result<(), Refusal> {
    let layer = app.document().current_layer();
    app.document_mut().move_selected_into(layer)
}

impl App {
    /// What a prefab of the selection is called unless the designer says otherwise.
    pub(in crate::ui) fn prefab_name(&self) -> String {
        let name = self.document().selected().map(|(_, object)| object.name.as_str()).find(|name| !name.is_empty());
        name.unwrap_or("prefab").replace(|letter: char| !letter.is_alphanumeric(), "_").to_lowercase()
    }
}
