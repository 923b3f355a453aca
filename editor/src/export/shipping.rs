//! What of a level is shipped, which of its problems bear on that, and where it all comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::Assets;
use transom_bake::Exported;
use transom_core::{AssetKind, AssetPath, AssetRef, Id, Problem, ProblemKind, PropertyKind, Severity};
use transom_document::Document;
use transom_interop::map_keys;
use transom_level::Object;

use super::Format;
use crate::outputs::Inputs;

fn is_shipped(document: &Document, id: Id) -> bool {
    !document.tree().lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.excluded))
}

/// The shipped entities that lead to a level, each with that level's name.
pub(crate) fn exits(document: &Document) -> Vec<(Id, String)> {
    let properties =
        document.indexes().entities().flat_map(|(id, class)| class.properties.iter().map(move |own| (id, own)));
    let exits = properties.filter(|(id, property)| property.kind == PropertyKind::Level && is_shipped(document, *id));
    exits
        .filter_map(|(id, property)| {
            Some((id, property.as_text(&document.object(id)?.entity()?.properties)?.to_owned()))
        })
        .collect()
}

/// A map's exits lead to its game's other maps, so they are no problem until it goes into a pack without those.
pub(crate) fn dead_ends_of_map(exported: &Exported, levels: &[&str]) -> Vec<Problem> {
    let objects = exported.level.objects.iter();
    let dead_end = |(id, object): (&Id, &Arc<Object>)| {
        let entity = object.entity()?;
        let mut properties = exported.schemas.class(&entity.class)?.properties.iter();
        let name = properties.find(|property| property.kind == PropertyKind::Level)?.as_text(&entity.properties)?;
        let message = format!("An exit leads to \"{name}\", but no such level is in the pack");
        (!levels.contains(&name)).then(|| Problem::new(Severity::Warning, ProblemKind::MissingLevel, message).on(*id))
    };
    objects.filter_map(dead_end).collect()
}

/// Sorts a level's problems for an export.
pub(crate) struct Sieve<'a> {
    document: &'a Document,
    /// The problems of assets, each with whether anything that is shipped has it.
    of_assets: BTreeMap<Problem, bool>,
    /// The exits to levels that a pack would lack.
    dead_ends: BTreeSet<Id>,
}

impl<'a> Sieve<'a> {
    /// `levels` are those that are exported whether or not they are saved beside this one.
    pub fn new(document: &'a Document, format: Format, levels: &[String]) -> Self {
        let of_objects = document.indexes().usage.used_assets().iter();
        let of_objects =
            of_objects.map(|(asset, users)| (asset.clone(), users.iter().any(|id| is_shipped(document, *id))));
        let of_settings = document.schemas().settings.references(&document.level().settings.properties);
        let mut of_assets = BTreeMap::new();
        for (asset, is_needed) in of_objects.chain(of_settings.map(|(_, asset)| (asset, true))) {
            let report = document.assets().report(&asset);
            for problem in &report.problems {
                // A prefab has the problems of the prefabs in it too, and those may be excluded.
                let is_inner = asset.kind == AssetKind::Prefab && problem.file.as_ref() != Some(&asset.path);
                *of_assets.entry(problem.clone()).or_default() |= is_needed && !is_inner;
            }
        }
        // An imported map leads to the next of its game, which need not have been imported too.
        let is_imported = |id| {
            let entity = document.object(id).and_then(|object| object.entity());
            entity.is_some_and(|entity| entity.properties.contains_key(map_keys::IMPORTED))
        };
        let exits = if format == Format::Pack { exits(document) } else { Vec::new() };
        let dead_ends = exits.into_iter().filter(|(id, name)| !levels.contains(name) && !is_imported(*id));
        Self { document, of_assets, dead_ends: dead_ends.map(|(id, _)| id).collect() }
    }

    /// None for a problem of what is excluded. One that would leave a hole in the game becomes an error.
    pub fn judge(&self, problem: Problem) -> Option<Problem> {
        // That of a run, which another run need not have.
        if problem.kind == ProblemKind::LuauError {
            return None;
        }
        let of_object = || problem.object.is_none_or(|id| is_shipped(self.document, id));
        let of_asset = self.of_assets.get(&Problem { object: None, ..problem.clone() });
        if !of_asset.copied().unwrap_or_else(of_object) {
            return None;
        }
        let blocks = match problem.kind {
            ProblemKind::InvalidBrush => true,
            ProblemKind::MissingLevel => problem.object.is_some_and(|id| self.dead_ends.contains(&id)),
            _ => false,
        };
        Some(if blocks { Problem { severity: Severity::Error, ..problem } } else { problem })
    }
}

/// Folders and WADs outside the project, each with the files that were taken from it.
pub type Outside = BTreeMap<PathBuf, BTreeSet<String>>;

/// Where a level and its assets lie.
pub(crate) struct Origin {
    pub inputs: Inputs,
    pub is_map: bool,
    project: PathBuf,
    /// A baked scene no longer names them.
    prefabs: Vec<AssetPath>,
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Origin {
    pub fn of(document: &Document) -> Self {
        // A lone map or model is given for its own project.
        let mut project = real(document.file().project());
        if project.is_file() {
            project.pop();
        }
        let prefabs = document.indexes().usage.used_assets().iter().filter(|(asset, users)| {
            asset.kind == AssetKind::Prefab && users.iter().any(|id| is_shipped(document, *id))
        });
        Self {
            inputs: Inputs::of(document),
            is_map: document.is_map(),
            project,
            prefabs: prefabs.map(|(asset, _)| asset.path.clone()).collect(),
        }
    }

    /// Adds the files of the `used` assets that lie outside the project, by a root or by a link.
    pub fn note_outside(&self, used: impl IntoIterator<Item = AssetRef>, assets: &Assets, outside: &mut Outside) {
        let files = used.into_iter().flat_map(|asset| transom_assets::packing::files_of(&asset, assets));
        let roots = Vec::from_iter(assets.folders().iter().map(|folder| real(folder)));
        for file in BTreeSet::from_iter(files.chain(self.prefabs.iter().cloned())) {
            let in_archive = || Some(real(&assets.root_file_of(&file)?).join(file.file_name()));
            let Some(place) = assets.location(&file).map(|place| real(&place)).or_else(in_archive) else { continue };
            if !place.starts_with(&self.project)
                && let Some(root) =
                    roots.iter().map(PathBuf::as_path).find(|root| place.starts_with(root)).or(place.parent())
                && let Ok(name) = place.strip_prefix(root)
            {
                outside.entry(root.to_owned()).or_default().insert(name.to_string_lossy().into());
            }
        }
    }
}
