use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use transom_bake::{Converted, Exported};
use transom_document::{Document, Progress, Refusal};
use transom_formats::pack::Pack;
use transom_formats::{AssetPath, FileError, Model, write_file};
use transom_world::{Registry, World};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Pack,
    Glb,
}

impl Format {
    pub fn extension(self) -> &'static str {
        [transom_formats::pack::EXTENSION, "glb"][self as usize]
    }

    pub fn of(path: &Path) -> Option<Self> {
        [Self::Pack, Self::Glb]
            .into_iter()
            .find(|it| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(it.extension())))
    }
}

/// An export that is ready to run, on any thread.
pub struct Job {
    levels: Vec<Exported>,
    format: Format,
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
}

pub type OnStep<'a> = &'a dyn Fn(&str, f32) -> Result<(), FileError>;

impl Job {
    /// A pack gets the levels that these lead to as well. Errors block it, and warnings do not.
    pub fn new(documents: &[&Document], format: Format) -> Result<Self, Refusal> {
        Self::gather(documents, format, check)
    }

    /// Whatever problems the levels have.
    pub(crate) fn for_playing(document: &Document) -> Result<Self, Refusal> {
        Self::gather(&[document], Format::Pack, |_| Ok(()))
    }

    fn gather(
        documents: &[&Document],
        format: Format,
        check: fn(&[&Document]) -> Result<(), Refusal>,
    ) -> Result<Self, Refusal> {
        let reached = match (format, documents) {
            (_, []) => return Err("There is no level to export".into()),
            (Format::Glb, [_, _, ..]) => return Err("A .glb holds one level".into()),
            (Format::Glb, _) => Vec::new(),
            (Format::Pack, _) => reached_from(documents)?,
        };
        let all = Vec::from_iter(documents.iter().copied().chain(&reached));
        let level = |it: &&Document| Exported {
            name: it.name(),
            level: it.level().clone(),
            assets: it.assets().clone(),
            schemas: it.schemas().clone(),
        };
        check(&all).map(|()| Self { levels: all.iter().map(level).collect(), format })
    }

    /// Writes nothing.
    pub fn run(&self, on_step: OnStep) -> Result<Made, FileError> {
        if self.format == Format::Glb {
            let level = &self.levels[0];
            on_step(&format!("Baking {}", level.name), 0.0)?;
            let (scene, assets) = level.shipped();
            on_step("Converting", 0.5)?;
            let (bytes, losses) = transom_bake::glb(&level.name, &scene, &level.schemas, &assets);
            return Ok(Made { bytes, levels: 1, files: 0, sizes: Vec::new(), losses });
        }
        let mut pack = transom_bake::pack(&self.levels, &|what, share| on_step(what, share * 0.7))?;
        on_step("Flooding the AI grid", 0.7)?;
        let (assets, registry) = (pack.assets(), Registry::default());
        for (_, scene) in &mut pack.levels {
            if scene.objects.values().filter_map(|it| it.entity()).any(|it| registry.seeds_grid(&it.class)) {
                scene.grid = World::new(scene, &assets, &registry).walk_grid().cloned();
            }
        }
        on_step("Compressing", 0.8)?;
        let (bytes, mut sizes) = (pack.write(), BTreeMap::<String, u64>::new());
        for (entry, size) in Pack::sizes(&bytes) {
            let level = entry
                .strip_prefix("levels/")
                .and_then(|it| self.levels.get(it.split('/').next()?.parse::<usize>().ok()?));
            *sizes
                .entry(
                    level
                        .map_or_else(|| entry.trim_start_matches("assets/").into(), |it| format!("Level: {}", it.name)),
                )
                .or_default() += size;
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        Ok(Made { bytes, levels: pack.levels.len(), files: pack.files.len(), sizes, losses: Vec::new() })
    }
}

/// The other levels that these lead to, however indirectly. One that is missing has a warning already.
pub(crate) fn reached_from(documents: &[&Document]) -> Result<Vec<Document>, Refusal> {
    let (mut known, mut reached): (BTreeSet<_>, Vec<Document>) =
        (documents.iter().map(|it| it.name()).collect(), Vec::new());
    let mut next = 0;
    while let Some(from) = documents.iter().copied().chain(&reached).nth(next) {
        let names = from.next_levels().into_iter().filter(|name| known.insert(name.clone()));
        let opened: Result<Vec<_>, _> = names.filter_map(|name| from.open_sibling(&name)).collect();
        reached.extend(opened?);
        next += 1;
    }
    Ok(reached)
}

fn check(documents: &[&Document]) -> Result<(), Refusal> {
    let problems = documents.iter().flat_map(|document| document.problems().into_iter().map(move |it| (document, it)));
    let errors = Vec::from_iter(problems.filter(|(_, problem)| problem.is_error()));
    if let Some((document, first)) = errors.first() {
        let place = if documents.len() > 1 { format!(" in {}", document.name()) } else { String::new() };
        let more = if errors.len() > 1 { format!(" (and {} more)", errors.len() - 1) } else { String::new() };
        return Err(Refusal(format!("Not exported, because of an error{place}: {}{more}", first.message)));
    }
    Ok(())
}

pub(crate) fn is_map_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

/// Gives a warning if anything had to be left out.
pub(crate) fn write_map(document: &Document, path: &Path) -> Result<Option<String>, Refusal> {
    let (level, assets) = (document.level().clone(), document.assets().clone());
    let map = document.progress.abandoning(move |_| Ok(transom_bake::map(&level, &assets)))?;
    write_file(path, &map.bytes)?;
    let losses = [
        ("meshes, terrain and foliage have no place in a .map, and are left out", map.left_out),
        ("the wires of entities have no place in a .map, and are left out", map.unwired),
        ("imported entities go out with their original keys, without changes to properties or wires", map.converted),
    ];
    let losses = losses.into_iter().filter(|it| it.1 > 0).map(|(what, count)| format!("{what}: {count}"));
    Ok(losses.reduce(|one, other| format!("{one}; {other}")))
}

/// Writes a model as a `.dse` or a `.glb`, with the files that go beside it. Gives a warning if anything was lost.
pub(crate) fn write_model(model: Arc<Model>, path: &Path, progress: &Arc<Progress>) -> Result<Option<String>, Refusal> {
    let (name, file) = (path.file_name().unwrap_or_default().to_string_lossy(), path.to_owned());
    let converted = progress.abandoning(move |_| Ok(convert(&model, &file)?))?;
    converted.files.iter().try_for_each(|(name, bytes)| write_file(&path.with_file_name(name), bytes))?;
    Ok((!converted.losses.is_empty()).then(|| format!("{name} cannot hold: {}", converted.losses.join("; "))))
}

fn convert(model: &Model, path: &Path) -> Result<Converted, FileError> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match AssetPath::new(&name).extension().as_str() {
        "dse" => transom_bake::to_dse(model, &name).map_err(|error| FileError::new(path.display(), error)),
        "glb" => Ok(transom_bake::to_glb(model, &name)),
        _ => Err(FileError::new(path.display(), "a model is written as .dse or .glb")),
    }
}
