use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{Folder, Source};
use transom_core::FileError;
use transom_core::read_file;
use transom_document::storage;
use transom_document::{Document, EditError, Environment};
use transom_interop::game::Games;
use transom_interop::{ImportRequest, LoneAsset, MapSummary, is_map, is_skyx_level};
use transom_jobs::Progress;
use transom_world::Registry;

/// The classes and the assets that every document of this run starts with.
#[derive(Clone)]
pub struct Setup {
    pub registry: Registry,
    pub environment: Environment,
    extra_roots: Vec<PathBuf>,
}

/// What a path names, going by its ending.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileKind {
    Level,
    Pack,
    /// Another editor's: `.map` or `.vmf`.
    Map,
    Asset,
}

impl FileKind {
    pub fn of(path: &Path) -> Self {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("json") => Self::Level,
            Some(transom_scene::pack::EXTENSION) => Self::Pack,
            _ if is_map(path) => Self::Map,
            _ => Self::Asset,
        }
    }
}

impl Setup {
    pub fn new(extra_roots: &[PathBuf]) -> Self {
        let registry = Registry::default().with_script_host(transom_script::start_host);
        let extra_roots: Vec<_> = extra_roots.iter().map(|root| transom_document::absolute(root)).collect();
        let folders = extra_roots.iter().map(|root| Arc::new(Folder(root.clone())) as Arc<dyn Source>);
        let environment = Environment {
            schemas: registry.schemas().clone(),
            sources: folders.chain([transom_starter::built_in()]).collect(),
            script_reader: Some(transom_script::read_class),
            games: Games::default(),
        };
        Self { registry, environment, extra_roots }
    }

    /// A `.map` belongs to its folder. Any other is untitled, with `scratch` for its own assets.
    pub(crate) fn open_map(
        &self,
        file: &Path,
        scratch: &Path,
        progress: &Progress,
    ) -> Result<(Document, MapSummary), EditError> {
        let (extra_roots, environment) = (&self.extra_roots, &self.environment);
        let request = ImportRequest { file, extra_roots, project: scratch, environment, progress };
        Ok(if is_skyx_level(file) {
            storage::import_map(&request)?
        } else {
            storage::open_map(&request, read_file(file)?)?
        })
    }

    /// An untitled level that shows a lone model or script, with `project` for its own assets.
    pub(crate) fn import(&self, file: &Path, clip: Option<&str>, project: &Path) -> Result<Document, EditError> {
        let mut lone = LoneAsset::new(file, &self.environment)?;
        // The new level keeps needing them.
        lone.roots
            .extend(self.extra_roots.iter().filter(|root| !lone.roots.contains(root)).cloned().collect::<Vec<_>>());
        storage::preview(lone, clip, project, &self.environment)
    }
}

/// Where preferences, autosaves and backups are kept.
pub(crate) fn home() -> Result<PathBuf, FileError> {
    let standard =
        || directories::ProjectDirs::from("", "", "Transom").map(|folders| folders.data_local_dir().to_owned());
    let home = std::env::var_os("TRANSOM_HOME").map(PathBuf::from).or_else(standard);
    home.and_then(|home| std::path::absolute(home).ok()).ok_or_else(|| {
        FileError::new(
            "TRANSOM_HOME",
            "this user has no home folder, so set this to a folder for autosaves and backups",
        )
    })
}

/// For what is slow to make, and can be made again.
pub(crate) fn cache_folder(home: &Path) -> PathBuf {
    home.join("cache")
}
