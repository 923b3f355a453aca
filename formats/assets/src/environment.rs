//! Where a level's assets and classes come from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_core::Schemas;
use transom_core::class_script::ScriptReader;

use crate::cache::Assets;
use crate::source::{Folder, Source};
use crate::wad::WadFile;

/// What a level needs from the program around it.
#[derive(Clone, Default)]
pub struct Environment {
    pub schemas: Arc<Schemas>,
    /// Searched after the level's own roots, and never saved with it.
    pub sources: Vec<Arc<dyn Source>>,
    pub script_reader: Option<ScriptReader>,
}

impl Environment {
    pub fn assets_for(&self, project: &Path, roots: &[String]) -> Assets {
        Assets::new(self.sources_for(project, roots)).with_script_reader(self.script_reader)
    }

    /// Where a level in `project` looks for assets, in order. Each of its roots is a folder or a WAD.
    pub fn sources_for(&self, project: &Path, roots: &[String]) -> Vec<Arc<dyn Source>> {
        let source_at = |root: PathBuf| -> Arc<dyn Source> {
            if WadFile::is_named_by(&root) && !root.is_dir() {
                Arc::new(WadFile::new(root))
            } else {
                Arc::new(Folder(root))
            }
        };
        let own = std::iter::once(project.to_owned()).chain(roots.iter().map(PathBuf::from));
        own.map(source_at).chain(self.sources.clone()).collect()
    }
}

/// Absolute, with `..` folded away, and with links left as they are.
pub fn absolute(path: &Path) -> PathBuf {
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

/// An asset root as a level's settings hold it.
pub fn root_text(folder: &Path) -> String {
    folder.to_string_lossy().replace('\\', "/")
}
