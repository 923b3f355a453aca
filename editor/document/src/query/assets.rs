//! What the level's asset files hold, and where they are.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use transom_assets::absolute;
use transom_core::model::{Setup, setup};
use transom_core::{AssetKind, AssetPath, AssetRef, FileError, Opacity, Properties, Role, material, text};
use transom_interop::game;

use crate::document::Document;
use crate::error::EditError;
use crate::model::level_file::numbered;
use crate::model::units::Units;
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::UvAxis;
use transom_interop::game::Engine;
use transom_interop::map::MapFormat;

/// As its file has it, even if it cannot be applied.
pub fn setup_of(document: &Document, model: &AssetPath) -> Result<Setup, EditError> {
    let path = setup::path_of(model);
    let bytes = document.assets().find(&path).map(|_| document.assets().read(&path)).transpose()?;
    Ok(bytes.map_or(Ok(Setup::default()), |bytes| Setup::read(&bytes).map_err(|error| error.in_file(&path)))?)
}

pub fn material_properties(document: &Document, path: &AssetPath) -> Result<Properties, EditError> {
    Ok(material::read(&document.assets().read(path)?).map_err(|error| error.in_file(path))?)
}

/// How the level shows its lengths.
pub fn units(document: &Document) -> Units {
    document.indexes().game.units()
}

/// What the level's game or the material's name says, or failing that, its opacity.
pub(crate) fn role_for(document: &Document, material: &AssetPath) -> Role {
    let of_game = game::role_of(material.as_str(), document.indexes().game.game.as_deref(), document.assets());
    match (
        of_game.unwrap_or_else(|| Role::of_material(material.as_str())),
        document.assets().material(material).opacity,
    ) {
        (Role::Solid, _) if document.assets().material(material).water.is_some() => Role::Water,
        (Role::Solid, Opacity::Blended) => Role::Glass,
        (Role::Solid, Opacity::Cutout(_)) => Role::Cutout,
        (role, _) => role,
    }
}

/// The size of a texel at a scale of 1, in metres. In a map that is one of its units.
pub fn usual_texel(document: &Document) -> f64 {
    let is_of_units =
        MapFormat::of(&document.level().settings.properties).is_some_and(|format| format.engine != Engine::Source);
    if is_of_units { UNITS_PER_METRE.recip() } else { UvAxis::DEFAULT_SCALE }
}

/// The drawn one that most brushes have.
pub fn most_used_material(document: &Document) -> Option<&AssetPath> {
    let used = document.indexes().usage.used_assets().iter().filter(|(asset, _)| asset.kind == AssetKind::Material);
    let drawn = used.filter(|(asset, _)| Role::of_material(asset.path.as_str()) == Role::Solid);
    Some(&drawn.max_by_key(|(_, users)| users.len())?.0.path)
}

/// Every folder, WAD and archive in which assets are looked for, whether or not it exists.
pub fn asset_roots(document: &Document) -> Vec<PathBuf> {
    let stored = document.level().settings.asset_roots.iter().map(PathBuf::from);
    BTreeSet::from_iter(document.assets().folders().into_iter().chain(document.assets().root_files()).chain(stored))
        .into_iter()
        .collect()
}

/// The path by which the level would name a file, if it lies under one of the roots.
pub fn asset_path_of(document: &Document, file: &Path) -> Option<AssetPath> {
    let file = absolute(file);
    let folders = document.assets().folders();
    let mut paths = folders.iter().filter_map(|root| Some(AssetPath::new(file.strip_prefix(root).ok()?.to_str()?)));
    paths.find(|path| document.assets().location(path).is_some_and(|found| found == file))
}

/// `wanted`, or the first name like it that no root has.
pub(crate) fn unused_path(document: &Document, wanted: &AssetPath) -> AssetPath {
    numbered(wanted).find(|path| document.assets().find(path).is_none()).unwrap_or_default()
}

pub(crate) fn stored_text(document: &Document, path: &AssetPath) -> Result<String, FileError> {
    Ok(text::decode(&document.assets().read(path)?).into_owned())
}

/// Its draft, or else its file.
pub fn script_text(document: &Document, path: &AssetPath) -> Result<String, FileError> {
    document.drafts().get(path).map_or_else(|| stored_text(document, path), |draft| Ok(draft.text.clone()))
}

/// Whether its file has changed under its draft.
pub fn has_draft_conflict(document: &Document, path: &AssetPath) -> bool {
    document
        .drafts()
        .get(path)
        .is_some_and(|draft| stored_text(document, path).is_ok_and(|now| now != draft.base && now != draft.text))
}

/// The asset at a path, if one of the level's settings names it.
pub fn asset_in_settings(document: &Document, path: &AssetPath) -> Option<AssetRef> {
    let named = document.schemas().settings.references(&document.level().settings.properties);
    named.map(|(_, asset)| asset).find(|asset| asset.path == *path)
}
