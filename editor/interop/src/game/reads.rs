//! Which files something was made from, to tell when it is stale.

use std::path::{Path, PathBuf};

use transom_core::{FileError, read_file};
use xxhash_rust::xxh3::xxh3_64;

/// Each file with a hash of it, or none if it could not be read.
#[derive(Debug, Default)]
pub(super) struct Reads(Vec<(PathBuf, Option<u64>)>);

impl Reads {
    pub fn read(&mut self, file: &Path) -> Result<Vec<u8>, FileError> {
        let bytes = read_file(file);
        self.0.push((file.to_owned(), bytes.as_deref().ok().map(xxh3_64)));
        bytes
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().map(|(file, _)| file)
    }

    pub fn is_stale(&self) -> bool {
        self.0.iter().any(|(file, hash)| read_file(file).as_deref().ok().map(xxh3_64) != *hash)
    }
}
