//! Opening, importing and saving.

mod importing;
mod saving;

use std::path::Path;
use std::sync::Arc;

use transom_assets::absolute;
use transom_core::{FileError, read_file};
use transom_interop::Environment;
use transom_level::{Level, check_object_count};
use xxhash_rust::xxh3::xxh3_64;

pub use self::importing::{import_map, open_map, preview, with_map_source};
pub use self::saving::{PendingSave, WrittenSave, begin_save, finish_save, save_as, saves_as_map};
use crate::document::Document;
use crate::error::EditError;
use crate::model::level_file::{LevelFile, absolute_root, folder_of};
use crate::references::links::Scope;

pub fn open(path: &Path, environment: &Environment) -> Result<Document, FileError> {
    let project = folder_of(path);
    let (level, stamp) = read_level(path, &project)?;
    let scope = Scope::new(&project, &level.settings, environment);
    // Before any prefab is expanded.
    check_object_count(0, level.objects.values().map(Arc::as_ref), &scope.assets)
        .map_err(|cause| FileError::new(path.display(), cause))?;
    Ok(belonging_at(Document::with_scope(level, LevelFile::untitled(&project), scope, environment), path, Some(stamp)))
}

/// A level in the same folder, as it is saved. None if there is no such file.
pub fn open_sibling(document: &Document, name: &str) -> Option<Result<Document, EditError>> {
    Some(open(&document.file.sibling_level(name)?, &document.environment).map_err(EditError::File))
}

/// Says where a level that was not read from its own file is to be saved, and what stamp it had.
pub fn belonging_at(mut document: Document, path: &Path, stamp: Option<u64>) -> Document {
    (document.file.path, document.file.stamp) = (Some(absolute(path)), stamp);
    document
}

/// With its asset roots absolute, as a document has them, and its stamp.
pub fn read_level(file: &Path, project: &Path) -> Result<(Level, u64), FileError> {
    let bytes = read_file(file)?;
    let mut level = transom_level::read(&bytes).map_err(|error| error.in_file(file.display()))?;
    for root in &mut Arc::make_mut(&mut level.settings).asset_roots {
        *root = absolute_root(project, root);
    }
    Ok((level, xxh3_64(&bytes)))
}
