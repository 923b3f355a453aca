//! Editing scripts: those of particles, and those in Luau.

use transom_core::{AssetPath, class_script, text};

use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::drafts::Drafts;
use crate::query;

/// `source` makes the script's text from the class's name. The type definitions are written or renewed with it.
pub fn new_class_script(
    tx: &mut Transaction,
    name: &str,
    source: impl FnOnce(&str) -> String,
    (definitions_file, definitions): (&AssetPath, &str),
) -> Result<AssetPath, EditError> {
    if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
        return Err(EditError::BadScriptName);
    }
    let path = AssetPath::from(format!("{}/{name}.{}", class_script::FOLDER, class_script::EXTENSION));
    if tx.schemas().class(name).is_some() || tx.assets().find(&path).is_some() {
        return Err(EditError::ClassExists(name.into()));
    }
    tx.name_step(&format!("Add {}", path.file_name()));
    if !query::stored_text(tx, definitions_file).is_ok_and(|stored| stored == definitions) {
        tx.rewrite_asset(definitions_file, definitions.as_bytes())?;
    }
    tx.rewrite_asset(&path, source(name).as_bytes())?;
    Ok(path)
}

pub fn restore_drafts(document: &mut Document, drafts: Drafts) {
    document.drafts = drafts;
}

pub fn set_draft(document: &mut Document, path: &AssetPath, text: String) {
    document.edit_draft(path, &query::stored_text(document, path).unwrap_or_default(), text);
}

/// Changes the file, within the open transaction, if it has no draft and still holds what was shown.
pub fn change_script(tx: &mut Transaction, path: &AssetPath, shown: &str, text: String) -> Result<(), EditError> {
    if !tx.drafts().contains_key(path) && query::stored_text(tx, path).is_ok_and(|stored| stored == shown) {
        return write_script(tx, path, &text);
    }
    tx.edit_draft(path, shown, text);
    Ok(())
}

fn write_script(tx: &mut Transaction, path: &AssetPath, text: &str) -> Result<(), EditError> {
    tx.rewrite_asset(path, text::encode_like(&tx.assets().read(path).unwrap_or_default(), text))
}

/// Over whatever the file holds now, as one step that can be undone.
pub fn save_draft(document: &mut Document, path: &AssetPath) -> Result<(), EditError> {
    if let Some(draft) = document.drafts().get(path).cloned() {
        document.edit(&format!("Edit {}", path.file_name()), |tx| write_script(tx, path, &draft.text))?;
        document.drop_draft(path);
    }
    Ok(())
}

/// Refuses at the first whose file has changed.
pub fn save_drafts(document: &mut Document) -> Result<(), EditError> {
    for path in document.drafts().clone().keys() {
        if query::has_draft_conflict(document, path) {
            return Err(EditError::DraftConflict(path.clone()));
        }
        save_draft(document, path)?;
    }
    Ok(())
}
