//! Turns documents into packs, glTF files, maps and models.

pub(crate) mod map;
pub(crate) mod shipment;
pub(crate) mod shipping;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use transom_bake::{BlockFolder, Exported};
use transom_core::{AssetKind, AssetPath, Component, FileError, Model, Problem, write_file};
use transom_document::{Document, EditError, storage};
use transom_interop::Converted;
use transom_jobs::Progress;
use transom_scene::pack::Pack;
use transom_world::{Registry, World};

use self::shipping::{Origin, Outside, Sieve};
use crate::outputs::{self, Inputs};
use crate::setup::cache_folder;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Format {
    Pack,
    Glb,
}

impl Format {
    pub fn extension(self) -> &'static str {
        [transom_scene::pack::EXTENSION, "glb"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Self> {
        [Self::Pack, Self::Glb]
            .into_iter()
            .find(|format| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(format.extension())))
    }
}

/// An export that is ready to run, on any thread.
pub struct Exporter {
    levels: Vec<Exported>,
    /// One for each level.
    origins: Vec<Origin>,
    format: Format,
    block_cache: Option<BlockFolder>,
}

pub struct Made {
    pub bytes: Vec<u8>,
    pub levels: usize,
    /// How many asset files it holds.
    pub files: usize,
    /// Of a pack's levels and files, the largest first.
    pub sizes: Vec<(String, u64)>,
    /// What the format cannot carry.
    pub losses: Vec<&'static str>,
    /// What it took from outside the project.
    pub outside: Outside,
    /// What only baking could find.
    pub warnings: Vec<Problem>,
}

impl Exporter {
    /// A pack gets the levels that these lead to as well. Errors block it, and warnings do not.
    pub fn new(documents: &[&Document], format: Format) -> Result<Self, EditError> {
        Self::gather(documents, format, true)
    }

    /// Whatever problems the levels have.
    pub(crate) fn for_playing(document: &Document) -> Result<Self, EditError> {
        Self::gather(&[document], Format::Pack, false)
    }

    fn gather(documents: &[&Document], format: Format, is_checked: bool) -> Result<Self, EditError> {
        let reached = match (format, documents) {
            (_, []) => return Err(EditError::NothingToExport),
            (Format::Glb, [_, _, ..]) => return Err(EditError::TooManyLevels),
            (Format::Glb, _) => Vec::new(),
            (Format::Pack, _) => reached_from(documents)?,
        };
        let all = Vec::from_iter(documents.iter().copied().chain(&reached));
        let level = |document: &&Document| Exported {
            name: document.file().name(),
            level: document.playable(),
            assets: document.assets().clone(),
            schemas: document.schemas().clone(),
        };
        if is_checked {
            check(&all, format)?;
        }
        let origins = all.iter().map(|document| Origin::of(document)).collect();
        Ok(Self { levels: all.iter().map(level).collect(), origins, format, block_cache: None })
    }

    /// Textures that were compressed before are then taken from the cache in that folder.
    pub(crate) fn with_home(self, home: Option<&Path>) -> Self {
        Self { block_cache: home.map(|home| BlockFolder(cache_folder(home))), ..self }
    }

    /// What its output may not replace.
    pub(crate) fn inputs(&self) -> Inputs {
        self.origins.iter().fold(Inputs::default(), |inputs, origin| inputs.and(origin.inputs.clone()))
    }

    /// Writes nothing.
    pub fn run(&self, progress: &Progress) -> Result<Made, FileError> {
        let stopped = |cancelled| FileError::new("the export", cancelled);
        let on_step = |stage: &str, fraction| progress.begin_stage(stage, fraction).map_err(stopped);
        if self.format == Format::Glb {
            let level = &self.levels[0];
            on_step(&format!("Baking {}", level.name), 0.0)?;
            let (scene, assets) = level.shipped(progress).map_err(stopped)?;
            on_step("Converting", 0.5)?;
            let (bytes, losses) = transom_interop::glb(&level.name, &scene, &level.schemas, &assets);
            if u32::try_from(bytes.len()).is_err() {
                return Err(FileError::new(&level.name, "it is larger than the 4 GiB that a .glb can hold"));
            }
            let (mut used, mut outside) = (scene.references(&level.schemas), Outside::new());
            used.retain(|asset| matches!(asset.kind, AssetKind::Model | AssetKind::Material));
            self.origins[0].note_outside(used, &assets, &mut outside);
            return Ok(Made { bytes, levels: 1, files: 0, sizes: Vec::new(), losses, outside, warnings: Vec::new() });
        }
        let mut pack = transom_bake::pack(&self.levels, progress)?;
        on_step("Flooding the AI grid", 0.7)?;
        let (assets, registry) = (transom_script::assets_of(&pack), Registry::default());
        for (_, scene) in &mut pack.levels {
            if scene.objects.values().filter_map(|object| object.entity()).any(|entity| {
                registry.schemas().class(&entity.class).is_some_and(|class| class.has(Component::NavSeed))
            }) {
                scene.grid = World::new(scene, &assets, &registry).walk_grid().cloned();
            }
        }
        let (mut outside, cache) = (Outside::new(), self.block_cache.as_ref().map(|folder| folder as _));
        for ((level, origin), (_, scene)) in self.levels.iter().zip(&self.origins).zip(&pack.levels) {
            transom_bake::add_blocks(&mut pack.blocks, (scene, &level.schemas), &assets, cache, progress)
                .map_err(stopped)?;
            let used = scene.references(&level.schemas).into_iter().chain(level.assets.class_assets());
            origin.note_outside(used, &level.assets, &mut outside);
        }
        on_step("Compressing", 0.8)?;
        let bytes = pack.try_write().map_err(|error| error.in_file("the pack"))?;
        let mut sizes = BTreeMap::<String, u64>::new();
        for (entry, size) in Pack::sizes(&bytes) {
            let level = entry
                .strip_prefix("levels/")
                .and_then(|rest| self.levels.get(rest.split('/').next()?.parse::<usize>().ok()?));
            let label = match level {
                Some(level) => format!("Level: {}", level.name),
                None if entry.starts_with("textures/") => "Compressed textures".into(),
                None => entry.trim_start_matches("assets/").into(),
            };
            *sizes.entry(label).or_default() += size;
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        let names = Vec::from_iter(self.levels.iter().map(|level| level.name.as_str()));
        let sources = self.levels.iter().zip(&self.origins);
        let warnings = pack.levels.iter().zip(sources).flat_map(|((name, scene), (level, origin))| {
            let of_pvs = scene.visibility.iter().filter_map(|pvs| Some(pvs.too_complex.as_ref()?.problem()));
            let all = of_pvs.chain(scene.lighting.iter().flat_map(|lighting| lighting.problems()));
            let all = all.chain(if origin.is_map { shipping::dead_ends_of_map(level, &names) } else { Vec::new() });
            all.map(move |problem| Problem { message: format!("{name}: {}", problem.message), ..problem })
        });
        let (levels, files, warnings) = (pack.levels.len(), pack.files.len(), warnings.collect());
        Ok(Made { bytes, levels, files, sizes, losses: Vec::new(), outside, warnings })
    }
}

/// The other levels that these lead to, however indirectly. One that is missing has a problem already.
pub(crate) fn reached_from(documents: &[&Document]) -> Result<Vec<Document>, EditError> {
    reached_beyond(documents, documents.iter().map(|document| document.file().name()).collect())
}

/// The same, without opening or following those whose names are `known`.
pub(crate) fn reached_beyond(documents: &[&Document], mut known: BTreeSet<String>) -> Result<Vec<Document>, EditError> {
    let mut reached = Vec::<Document>::new();
    let mut next = 0;
    while let Some(from) = documents.iter().copied().chain(&reached).nth(next) {
        let names = shipping::exits(from).into_iter().map(|(_, name)| name).filter(|name| known.insert(name.clone()));
        let opened: Result<Vec<_>, _> = names.filter_map(|name| storage::open_sibling(from, &name)).collect();
        reached.extend(opened?);
        next += 1;
    }
    Ok(reached)
}

/// Of each level's problems, as `find` gives them, those that bear on its export.
pub(crate) fn problems<'a>(
    documents: &[&'a Document],
    format: Format,
    find: fn(&Document) -> Vec<Problem>,
) -> Vec<(&'a Document, Problem)> {
    let names = Vec::from_iter(documents.iter().map(|document| document.file().name()));
    let of_level = |document: &&'a Document| {
        let (document, sieve) = (*document, Sieve::new(document, format, &names));
        find(document).into_iter().filter_map(move |problem| Some((document, sieve.judge(problem)?)))
    };
    documents.iter().flat_map(of_level).collect()
}

fn check(documents: &[&Document], format: Format) -> Result<(), EditError> {
    let mut errors = problems(documents, format, Document::problems);
    errors.retain(|(_, problem)| problem.is_error());
    if let Some((document, first)) = errors.first() {
        let level = (documents.len() > 1).then(|| document.file().name().to_string());
        return Err(EditError::HasErrors { level, first: first.message.clone(), more: errors.len() - 1 });
    }
    Ok(())
}

pub(crate) fn is_map_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

/// Cancelling fails from here on, so that a cancelled export never replaces a file.
pub(crate) fn commit(progress: &Progress, path: &Path) -> Result<(), FileError> {
    progress.commit().map_err(|cancelled| FileError::new(path.display(), cancelled))
}

/// What there is to say of a model that was written.
pub(crate) struct Conversion {
    pub lost: Option<String>,
    /// Side files that were there already, and differ.
    pub kept: Vec<PathBuf>,
}

impl Conversion {
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let kept = self.kept.iter().map(|file| {
            format!("{} differs from the model's own, and is kept; delete it to have it written again", file.display())
        });
        self.lost.clone().into_iter().chain(kept)
    }
}

/// Writes a model as a `.dse` or a `.glb`, with the files that go beside it.
pub(crate) fn convert_model(model: &Model, path: &Path, progress: &Progress) -> Result<Conversion, EditError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Converted { files, losses } = convert(model, path)?;
    commit(progress, path)?;
    let ((_, bytes), side_files) = files.split_first().ok_or(EditError::NoMesh)?;
    write_file(path, bytes)?;
    let kept = outputs::write_beside(path, side_files)?;
    Ok(Conversion { lost: (!losses.is_empty()).then(|| format!("{name} cannot hold: {}", losses.join("; "))), kept })
}

fn convert(model: &Model, path: &Path) -> Result<Converted, FileError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match AssetPath::new(&name).extension().as_str() {
        "dse" => transom_interop::to_dse(&transom_bake::with_baking(model), &name)
            .map_err(|error| FileError::new(path.display(), error)),
        "glb" => Ok(transom_interop::to_glb(model, &name)),
        _ => Err(FileError::new(path.display(), "a model is written as .dse or .glb")),
    }
}
