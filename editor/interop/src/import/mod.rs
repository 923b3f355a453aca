//! Files from outside any project: lone assets, and the maps of other editors.

mod instances;
mod lone;
mod map;
mod skyx;
mod skyx_classes;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::map::MapSource;
pub use lone::LoneAsset;
pub use map::{open_map, read_map_file};
pub use skyx::is_skyx_level;
use transom_assets::Assets;
use transom_core::{FileError, Problem};
use transom_jobs::Progress;
use transom_level::{Level, Settings};

use crate::Environment;

type Import = fn(&ImportRequest) -> Result<Imported, FileError>;

/// By file extension.
const IMPORTERS: &[(&str, Import)] = &[("map", map::import), ("vmf", map::import), ("lvl", skyx::import)];

#[derive(Clone, Copy)]
pub struct ImportRequest<'a> {
    pub file: &'a Path,
    /// These go among the level's asset roots.
    pub extra_roots: &'a [PathBuf],
    /// The folder for the level's own assets.
    pub project: &'a Path,
    pub environment: &'a Environment,
    /// Once this is cancelled, the import fails without doing the rest.
    pub progress: &'a Progress,
}

impl<'a> ImportRequest<'a> {
    /// With no extra roots, and never cancelled.
    pub fn new(file: &'a Path, project: &'a Path, environment: &'a Environment) -> Self {
        static NEVER_CANCELLED: LazyLock<Progress> = LazyLock::new(Progress::default);
        Self { file, extra_roots: &[], project, environment, progress: &NEVER_CANCELLED }
    }

    fn check_cancelled(&self) -> Result<(), FileError> {
        self.progress.check().map_err(|cancelled| FileError::new(self.file.display(), cancelled))
    }

    /// As a level with these settings will have them.
    fn assets(&self, settings: &Settings) -> Assets {
        self.environment.assets_for(self.project, settings)
    }
}

pub struct Imported {
    /// Its asset roots are absolute.
    pub level: Level,
    /// What was repaired or skipped.
    pub notes: Vec<Problem>,
    pub summary: MapSummary,
    /// Of a `.map` that is opened to be saved in place.
    pub source: Option<Arc<MapSource>>,
}

/// How an import went.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapSummary {
    pub dialect: &'static str,
    /// What became of its units and axes.
    pub conversion: String,
    pub brushes: usize,
    pub meshes: usize,
    pub entities: usize,
    /// Of the brushes that were kept.
    pub repaired: usize,
    pub skipped: usize,
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn importer_for(path: &Path) -> Option<Import> {
    IMPORTERS.iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, import)| *import)
}

/// Whether it is named as another editor's level.
pub fn is_map(path: &Path) -> bool {
    importer_for(path).is_some()
}

/// A file of no known extension is read as a `.map`.
pub fn import(request: &ImportRequest) -> Result<Imported, FileError> {
    importer_for(request.file).unwrap_or(map::import)(request)
}
