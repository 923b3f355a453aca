//! Where a level is kept, and the rules for file names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_assets::{absolute, root_text};
use transom_core::{AssetPath, Id, read_file};
use transom_interop::map::MapSource;
use transom_level::ENDING;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::EditError;

pub struct LevelFile {
    pub(crate) path: Option<PathBuf>,
    /// Its name while it has no path.
    pub(crate) title: String,
    pub(crate) project: PathBuf,
    pub(crate) stamp: Option<u64>,
    pub(crate) map_source: Option<Arc<MapSource>>,
}

impl LevelFile {
    pub(crate) fn untitled(project: &Path) -> Self {
        Self { path: None, title: "Untitled".into(), project: project.to_owned(), stamp: None, map_source: None }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The first asset root: the level's folder, or a scratch folder while it is untitled.
    pub fn project(&self) -> &Path {
        &self.project
    }

    pub fn name(&self) -> String {
        self.path().map_or_else(|| self.title.clone(), level_name)
    }

    /// A hash of its file, as that was last read or written here.
    pub fn stamp(&self) -> Option<u64> {
        self.stamp
    }

    /// The `.map` that it was opened from, which a save patches.
    pub fn map_source(&self) -> Option<&Arc<MapSource>> {
        self.map_source.as_ref()
    }

    /// The line of the `.map` on which an object begins. A save may move it, and then there is none.
    pub fn line_of(&self, id: Id) -> Option<u32> {
        self.map_source.as_ref().filter(|source| self.stamp == Some(source.stamp))?.line_of(id)
    }

    /// Whether saving would overwrite what something else has written. A file that is gone loses nothing.
    pub fn is_changed_on_disk(&self) -> bool {
        self.path().and_then(|path| read_file(path).ok()).is_some_and(|bytes| Some(xxh3_64(&bytes)) != self.stamp)
    }

    /// Those of the project that a removed file lay in.
    pub(crate) fn remove_empty_folders(&self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            if folder == self.project || !folder.starts_with(&self.project) || std::fs::remove_dir(folder).is_err() {
                return;
            }
        }
    }

    /// The file of a level in the same folder.
    pub fn sibling_level(&self, name: &str) -> Option<PathBuf> {
        let name = check_file_name(name).ok()?;
        Some(self.project.join(format!("{name}{ENDING}"))).filter(|path| path.is_file())
    }
}

/// A root as the file of a level in `project` has it, made absolute.
pub(crate) fn absolute_root(project: &Path, root: &str) -> String {
    root_text(&absolute(&project.join(root.replace('\\', "/"))))
}

pub(crate) fn folder_of(file: &Path) -> PathBuf {
    absolute(file).parent().map(Path::to_owned).unwrap_or_default()
}

fn strip_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(stem)
}

/// A level file's name without its ending.
pub fn level_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    [ENDING, ".json", ".level", ".map"]
        .iter()
        .find_map(|ending| strip_ending(&name, ending))
        .unwrap_or(&name)
        .to_owned()
}

pub fn has_map_ending(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("map"))
}

pub fn with_level_ending(path: &Path) -> PathBuf {
    let has_it = strip_ending(&path.to_string_lossy(), ENDING).is_some();
    if has_it { path.to_owned() } else { path.with_file_name(level_name(path) + ENDING) }
}

/// `wanted`, and then `name_2`, `name_3` and so on.
pub(crate) fn numbered(wanted: &AssetPath) -> impl Iterator<Item = AssetPath> {
    let others = (2..).map(|number| wanted.sibling(&format!("{}_{number}.{}", wanted.stem(), wanted.extension())));
    std::iter::once(wanted.clone()).chain(others)
}

/// Trimmed.
pub(crate) fn check_file_name(name: &str) -> Result<&str, EditError> {
    let name = name.trim();
    if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|']) {
        return Err(EditError::BadFileName);
    }
    Ok(name)
}
