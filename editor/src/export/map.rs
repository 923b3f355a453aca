//! Writes a level as a `.map` for a game's compiler, with a WAD of its textures.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Assets, absolute};
use transom_core::{FileError, Problem, ProblemKind, Schemas, Severity, read_file, write_file};
use transom_document::{Document, EditError, Environment};
use transom_interop::map::{self, MapSource};
use transom_interop::{Compilable, CompilerRequest, is_own_wad};
use transom_level::Level;
use transom_scene::visibility::{ENCLOSURE, INDOOR, OUTDOOR};

use crate::outputs::{self, Inputs};

/// The last line begins so, and ends with a hash of all before it.
const MARK: &str = "// Exported by Transom ";

/// An export that is ready to run, on any thread.
pub(crate) struct MapExporter {
    level: Level,
    source: Option<Arc<MapSource>>,
    assets: Assets,
    schemas: Arc<Schemas>,
    environment: Environment,
    project: PathBuf,
    pub inputs: Inputs,
}

/// Its files, not yet written.
pub(crate) struct MadeMap {
    pub bytes: Vec<u8>,
    pub exported: Compilable,
    path: PathBuf,
    wad_path: PathBuf,
}

fn mark(body: &[u8]) -> String {
    format!("{MARK}{:016x}\n", xxhash_rust::xxh3::xxh3_64(body))
}

/// Whether an export wrote it, and nothing has changed it since.
pub(crate) fn is_own_map(bytes: &[u8]) -> bool {
    let (body, end) = bytes.split_at(bytes.len().saturating_sub(mark(&[]).len()));
    end == mark(body).as_bytes()
}

impl MapExporter {
    pub fn new(document: &Document) -> Result<Self, EditError> {
        // Other errors are of assets, which a map only names.
        let mut problems = document.problems().into_iter();
        if let Some(hole) = problems.find(|problem| problem.is_error() && problem.kind.is_prefab_failure()) {
            return Err(EditError::HasErrors { level: None, first: hole.message, more: 0 });
        }
        Ok(Self {
            level: document.level().clone(),
            source: document.file().map_source().cloned(),
            assets: document.assets().clone(),
            schemas: document.schemas().clone(),
            environment: document.environment.clone(),
            project: document.file().project().to_owned(),
            inputs: Inputs::of(document),
        })
    }

    /// Whether it needs a sky around it to be sealed. One that is meant to be indoors keeps its leaks, to have them found.
    fn is_open(&self) -> bool {
        match self.level.settings.properties.get(ENCLOSURE).and_then(|enclosure| enclosure.as_str()) {
            _ if map::is_map(&self.level.settings) => false,
            Some(INDOOR) => false,
            Some(OUTDOOR) => true,
            _ => {
                let mut indoors = self.level.clone();
                Arc::make_mut(&mut indoors.settings).properties.insert(ENCLOSURE.into(), INDOOR.into());
                transom_bake::leak(&indoors, &self.schemas, &self.assets).is_some()
            }
        }
    }

    /// The first name beside the map that is free, or holds an earlier export's WAD that the level does not use.
    fn wad_path(&self, map: &Path) -> PathBuf {
        // The key is a list with these between its paths.
        let stem = map.file_stem().unwrap_or_default().to_string_lossy().replace([';', '"'], "_");
        let numbered = (2..).map(|number| format!("{stem}_{number}.wad"));
        let mut paths = std::iter::once(format!("{stem}.wad")).chain(numbered).map(|name| map.with_file_name(name));
        let is_free = |path: &PathBuf| {
            !path.exists() || self.inputs.check(path).is_ok() && read_file(path).is_ok_and(|old| is_own_wad(&old))
        };
        paths.find(is_free).unwrap_or_default()
    }

    /// With `is_absolute`, the map names its WADs by whole paths.
    pub fn make(&self, path: &Path, is_absolute: bool) -> Result<MadeMap, FileError> {
        self.inputs.check(path)?;
        let path = absolute(path);
        let wad_path = self.wad_path(&path);
        let exported = transom_interop::for_compiler(&CompilerRequest {
            level: &self.level,
            assets: &self.assets,
            schemas: &self.schemas,
            environment: &self.environment,
            project: &self.project,
            wad: &wad_path,
            is_absolute,
            is_open: self.is_open(),
        });
        let mut bytes = map::write_for_compiler(&exported.level, self.source.as_deref(), &self.assets);
        if !bytes.ends_with(b"\n") {
            bytes.push(b'\n');
        }
        bytes.extend(mark(&bytes).into_bytes());
        Ok(MadeMap { bytes, exported, path, wad_path })
    }
}

impl MadeMap {
    /// Any other map is kept under another name, which a note gives.
    pub fn write(&mut self) -> Result<(), FileError> {
        if let Some(copy) = outputs::keep_copy_unless(&self.path, is_own_map)? {
            let message = format!("The map that was there is kept as {}", copy.display());
            self.exported.notes.insert(0, Problem::new(Severity::Warning, ProblemKind::Export, message));
        }
        self.exported.wad.iter().try_for_each(|wad| write_file(&self.wad_path, wad))?;
        write_file(&self.path, &self.bytes)
    }

    /// The map, and its WAD if it has one.
    pub fn files(&self) -> Vec<&Path> {
        [&*self.path].into_iter().chain(self.exported.wad.as_ref().map(|_| &*self.wad_path)).collect()
    }
}
