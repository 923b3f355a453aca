//! Edits of asset files. Each is written at once, and undo or discarding the level's changes writes it back.

use std::path::Path;
use std::sync::Arc;

use transom_core::class_list::ClassList;
use transom_core::model::{Setup, setup};
use transom_core::{AssetKind, AssetPath, AssetRef, Properties, Texture, class_file, material, read_file};

use super::project;
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::file_swaps::{AssetEdits, AssetSwap};
use crate::model::history::Swap;
use crate::query;

pub fn restore_asset_edits(document: &mut Document, edits: AssetEdits) {
    document.asset_edits = edits;
}

/// Takes the asset files back to how they were when the level was opened or saved.
/// Gives a line for each that stays as it is.
pub fn discard_asset_edits(tx: &mut Transaction) -> Vec<String> {
    let edits = tx.asset_edits().0.clone();
    let take_back = |swap: AssetSwap| match swap.changed_outside() {
        Some(name) => Some(format!("{name} has been changed outside Transom since, and is left alone")),
        None => tx.record(Swap::Asset(swap.into())).err().map(|error| error.to_string()),
    };
    edits.into_iter().rev().filter_map(take_back).collect()
}

/// Adds the classes of a class file to the project's. Gives how many are new, and how many replace one of their
/// name.
pub fn add_classes(tx: &mut Transaction, file: &Path) -> Result<[usize; 2], EditError> {
    let bytes = read_file(file)?;
    let list = ClassList::read(&bytes).map_err(|error| error.in_file(file.display()))?;
    let classes = class_file::read(&bytes).map_err(|error| error.in_file(file.display()))?;
    tx.reload_assets();
    let known = tx.assets().classes();
    let replaced = classes.iter().filter(|class| known.iter().any(|old| old.name == class.name)).count();
    tx.name_step("Add entity classes");
    add_class_list(tx, list)?;
    Ok([classes.len() - replaced, replaced])
}

pub(crate) fn add_class_list(tx: &mut Transaction, mut list: ClassList) -> Result<(), EditError> {
    let path = AssetPath::new(class_file::NAME);
    if tx.assets().find(&path).is_some() {
        let own = ClassList::read(&tx.assets().read(&path)?).map_err(|error| error.in_file(&path))?;
        let more = std::mem::replace(&mut list, own.clone());
        list.add(more);
        if list == own {
            return Ok(());
        }
    }
    tx.rewrite_asset(&path, list.write().map_err(|error| error.in_file(&path))?)
}

pub fn change_setup(tx: &mut Transaction, model: &AssetPath, change: impl FnOnce(&mut Setup)) -> Result<(), EditError> {
    let before = query::setup_of(tx, model)?;
    let mut setup = before.clone();
    change(&mut setup);
    setup.clips.retain(|_, clip| *clip != setup::ClipSetup::default());
    setup.check().map_err(EditError::InvalidSetup)?;
    if setup == before { Ok(()) } else { tx.rewrite_asset(&setup::path_of(model), setup.write()) }
}

pub fn change_material(
    tx: &mut Transaction,
    path: &AssetPath,
    change: impl FnOnce(&mut Properties),
) -> Result<(), EditError> {
    let mut properties = query::material_properties(tx, path)?;
    change(&mut properties);
    tx.rewrite_asset(path, material::write(&properties))
}

/// A `.material` that looks like an image or another material, or with none a plain one.
pub fn new_material(tx: &mut Transaction, like: Option<&AssetPath>, folder: &str) -> Result<AssetPath, EditError> {
    let properties = like.map(|like| {
        let report = tx.assets().report(&AssetRef::new(AssetKind::Material, like));
        let images =
            || report.files().filter(|file| transom_core::texture::EXTENSIONS.contains(&file.extension().as_str()));
        let name = |_: &str, map: &Arc<Texture>| {
            images().find(|image| Arc::ptr_eq(&tx.assets().texture(image), map)).cloned().unwrap_or_default()
        };
        tx.assets().material(like).to_properties(name)
    });
    let stem = like.map_or("new", AssetPath::stem).replace(|letter: char| !letter.is_alphanumeric(), "_");
    let path = format!("{folder}/{stem}.{}", material::EXTENSION).into();
    project::create_asset(tx, &path, &material::write(&properties.unwrap_or_default()))
}
