//! Renaming an asset or a clip, with every reference to it.

use transom_core::AssetPath;

use super::project;
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::file_swaps::{AssetSwap, NameChange, Renaming};
use crate::model::history::Swap;
use crate::model::level_file::check_file_name;
use crate::references::renaming::{Project, Uses};

/// Renames the file at once, and with it every reference. Undo takes all of it back.
pub fn rename_asset(tx: &mut Transaction, from: &AssetPath, new_name: &str) -> Result<AssetPath, EditError> {
    tx.reload_assets();
    let to = rename_target(tx, from, new_name)?;
    let change = NameChange::File { from: from.clone(), to: to.clone() };
    if let Some(user) = uses_of(tx, &change).foreign_user(from) {
        return Err(EditError::NameHeldBy(user));
    }
    tx.name_step("Rename asset");
    follow_name(tx, change).map(|()| to)
}

/// Makes whatever plays a clip of a model go by its new name.
pub fn follow_clip_name(tx: &mut Transaction, model: &AssetPath, from: &str, to: &str) -> Result<(), EditError> {
    follow_name(tx, NameChange::Clip { model: model.clone(), from: from.into(), to: to.into() })
}

fn follow_name(tx: &mut Transaction, change: NameChange) -> Result<(), EditError> {
    let renamed = uses_of(tx, &change).in_open_level(tx.level());
    project::become_like(tx, &renamed)?;
    tx.record(Swap::Asset(AssetSwap::Name(Renaming { change, rewritten: Vec::new() }).into()))
}

fn rename_target(document: &Document, from: &AssetPath, new_name: &str) -> Result<AssetPath, EditError> {
    if document.assets().location(from).is_none() {
        return Err(EditError::BuiltInAsset);
    }
    let new_name = check_file_name(new_name)?;
    let mut to = from.sibling(new_name);
    if to.extension() != from.extension() {
        to = from.sibling(&format!("{new_name}.{}", from.extension()));
    }
    if document.assets().find(&to).is_some_and(|found| found != *from || to == *from) {
        return Err(EditError::NameTaken(to));
    }
    Ok(to)
}

fn uses_of<'a>(document: &'a Document, change: &'a NameChange) -> Uses<'a> {
    let (file, roots, environment) = (document.file(), &document.level().settings.asset_roots, &document.environment);
    Uses::new(Project { file, roots, environment, scope: document.indexes().scope() }, change)
}
