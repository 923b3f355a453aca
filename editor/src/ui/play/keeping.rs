//! Asking whether to keep what was edited during Play.

use tracing::info;
use transom_core::Schemas;
use transom_document::{Document, EditError, ops};
use transom_level::Object;

use crate::session::BeforePlay;
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::{dialogs, widgets};

/// Such as ": Position, Mass". Empty if the change is to something else.
fn changed_parts(old: &Object, new: &Object, schemas: &Schemas) -> String {
    let (Some(old), Some(new)) = (old.entity(), new.entity()) else { return String::new() };
    let own = [
        (old.transform.position != new.transform.position, "Position"),
        (old.transform.rotation != new.transform.rotation, "Rotation"),
        (old.transform.scale != new.transform.scale, "Scale"),
        (old.wires != new.wires, "Wires"),
    ];
    let properties = schemas.class(&new.class).into_iter().flat_map(|class| &class.properties).map(|property| {
        (old.properties.get(&property.name) != new.properties.get(&property.name), property.label.as_str())
    });
    let parts = Vec::from_iter(own.into_iter().chain(properties).filter_map(|(differs, part)| differs.then_some(part)));
    if parts.is_empty() { String::new() } else { format!(": {}", parts.join(", ")) }
}

pub(super) fn keep_dialog(ctx: &EditorContext, start: BeforePlay) -> Dialog {
    let (before, now, schemas) = (&start.level, ctx.document().level(), ctx.document().schemas());
    let line = |id| match (before.get(id), now.get(id)) {
        (None, Some(object)) => Some(format!("Added {}", object.label(schemas))),
        (Some(object), None) => Some(format!("Deleted {}", object.label(schemas))),
        (old, new) => Some(format!("Changed {}{}", new?.label(schemas), changed_parts(old?, new?, schemas))),
    };
    let mut lines = Vec::from_iter(ops::differences(before, now).into_iter().filter_map(line));
    lines.extend((before.settings != now.settings).then(|| "Changed the level's settings".into()));
    Dialog::new("Keep what you changed in Play?", 440.0, move |ctx, ui| {
        ui.label(format!(
            "{} while the game ran:",
            widgets::counted(lines.len(), "change was made", "changes were made")
        ));
        dialogs::some_lines(ui, &lines);
        let chosen = dialogs::buttons(ui, &["Keep", "Discard"]);
        if chosen == Some(1) {
            let start = start.clone();
            ctx.edit(move |document| discard(document, &start));
        }
        dialogs::closed_if(chosen.is_some())
    })
}

/// By undoing, where that leads back to the saved level and takes no asset with it. Else by a step of its own.
fn discard(document: &mut Document, before: &BeforePlay) -> Result<(), EditError> {
    if let Some(saved_at) = before.saved_at_step.filter(|_| document.asset_edits().names().is_empty()) {
        while document.is_unsaved() && document.history().steps().1 > saved_at && document.undo()? {}
    }
    if *document.level() == before.level {
        info!("The changes were discarded. Redo brings them back");
        return Ok(());
    }
    document.edit("Discard changes made in Play", |tx| ops::revert_to(tx, &before.level))?;
    info!("The changes were discarded. Undo brings them back");
    Ok(())
}
