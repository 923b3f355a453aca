//! The asset files of a level: roots, copies, names and links.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{ArchiveFile, Assets, Source, WadFile, absolute, root_text};
use transom_codecs::wad;
use transom_core::{AssetKind, AssetPath, FileError, material, read_file, write_file};
use transom_interop::game::GAME;
use transom_level::{Level, Object};

use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::level_file::check_file_name;
use crate::query;
use crate::references::links::{Holder, Link};

/// With the WADs and archives in it that hold anything that is missing.
pub fn add_root(tx: &mut Transaction, folder: &Path) -> Result<(), EditError> {
    let folder = absolute(folder);
    if WadFile::is_named_by(&folder) && folder.is_file() {
        wad::read(&read_file(&folder)?).map_err(|error| error.in_file(folder.display()))?;
    } else if ArchiveFile::is_named_by(&folder) && folder.is_file() {
        let archive = ArchiveFile::new(folder.clone());
        if let Some(error) = archive.errors().into_iter().next().filter(|_| archive.list().is_empty()) {
            return Err(error.into());
        }
    } else if !folder.is_dir() {
        return Err(EditError::NotARoot(folder));
    }
    if tx.assets().folders().contains(&folder) || tx.level().settings.asset_roots.contains(&root_text(&folder)) {
        return Err(EditError::AlreadyARoot(folder));
    }
    tx.name_step("Add asset root");
    push_root(tx, &folder)?;
    let files = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for wad in BTreeSet::from_iter(files.filter(|file| transom_assets::is_root_file(file) && file.is_file())) {
        if lacks_any_of(tx, &wad) {
            push_root(tx, &wad)?;
        }
    }
    Ok(())
}

fn push_root(tx: &mut Transaction, root: &Path) -> Result<(), EditError> {
    tx.change_settings(|settings| settings.asset_roots.push(root_text(root)))
}

fn lacks_any_of(document: &Document, wad: &Path) -> bool {
    let alone = Assets::new(vec![transom_assets::source_at(wad, None)]);
    let mut missing =
        document.indexes().usage.used_assets().keys().filter(|asset| document.assets().report(asset).is_missing());
    missing.any(|asset| alone.report(asset).failure.is_none())
}

/// An empty name is no game.
pub fn set_game(tx: &mut Transaction, name: &str) -> Result<(), EditError> {
    tx.name_step("Choose the game");
    tx.change_settings(|settings| {
        settings.properties.remove(GAME);
        settings.properties.extend((!name.is_empty()).then(|| (GAME.into(), name.into())));
    })
}

pub fn remove_root(tx: &mut Transaction, root: &str) -> Result<(), EditError> {
    tx.name_step("Remove asset root");
    tx.change_settings(|settings| settings.asset_roots.retain(|other| other != root))
}

/// Writes a new file into the project, under a name near the wanted one that is still free.
pub fn create_asset(tx: &mut Transaction, wanted: &AssetPath, contents: &[u8]) -> Result<AssetPath, EditError> {
    let path = query::unused_path(tx, wanted);
    tx.name_step(&format!("Add {}", path.file_name()));
    tx.rewrite_asset(&path, contents)?;
    Ok(path)
}

/// Makes a folder in the project, within `parent`, and gives its path.
pub fn create_folder(document: &Document, parent: &str, name: &str) -> Result<String, EditError> {
    let path = format!("{parent}/{}", check_file_name(name)?).trim_start_matches('/').to_owned();
    let location = document.file().project().join(&path);
    std::fs::create_dir_all(&location).map_err(|error| FileError::new(location.display(), error))?;
    Ok(path)
}

/// The copy lies in the project, at the same depth so that the files it names are still found.
pub fn duplicate_asset(tx: &mut Transaction, path: &AssetPath) -> Result<AssetPath, EditError> {
    create_asset(tx, path, &tx.assets().read(path)?)
}

/// Where another program can edit the file. A built-in one is first copied into the project, where it hides the
/// original.
pub fn editable_location(document: &mut Document, path: &AssetPath) -> Result<PathBuf, EditError> {
    if let Some(location) = document.assets().location(path) {
        return Ok(location);
    }
    let location = document.file().project().join(path.as_str());
    write_file(&location, &document.assets().read(path)?)?;
    if document.file().path().is_none() {
        // The scratch folder goes when the level closes, so the file is unsaved work.
        document.mark_unsaved();
    }
    document.reload_assets();
    Ok(location)
}

/// Makes whatever names `from` name `to`, in this level and in prefabs.
pub fn relink(tx: &mut Transaction, from: &AssetPath, to: &AssetPath) -> Result<(), EditError> {
    let mut retarget = |Link { asset, .. }: Link| {
        // A sky, for one, cannot be a material.
        let fits = asset.kind == AssetKind::Material || to.extension() != material::EXTENSION;
        (asset.path == *from && fits).then(|| to.clone())
    };
    tx.name_step("Relink");
    let scope = tx.indexes().scope();
    become_like(tx, &scope.relinked_level(tx.level(), &mut retarget))?;
    for prefab in scope.assets.list().iter().filter(|path| Holder::of(path) == Some(Holder::Prefab)) {
        if let Some(bytes) = scope.assets.location(prefab).and_then(|file| read_file(&file).ok())
            && let Ok(Some(contents)) = scope.relinked_file(prefab, &bytes, &mut retarget)
        {
            tx.rewrite_asset(prefab, contents)?;
        }
    }
    Ok(())
}

/// Takes on the settings and the objects of a changed copy of the level.
pub(crate) fn become_like(tx: &mut Transaction, changed: &Level) -> Result<(), EditError> {
    let objects = changed.objects.iter();
    let objects = objects.filter(|(id, object)| tx.level().get(**id).is_none_or(|own| !Arc::ptr_eq(own, object)));
    tx.put(Vec::from_iter(objects.map(|(id, object)| (*id, Object::clone(object)))))?;
    if changed.settings != tx.level().settings {
        tx.change_settings(|settings| settings.clone_from(&changed.settings))?;
    }
    Ok(())
}
