//! What was slow to bake, on disk. A cache that cannot be read or written only costs time.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use transom_core::{read_file, write_file};

/// Beyond this, those that were used longest ago give way.
const MAX_BYTES: u64 = 1 << 30;

fn file_of(folder: &Path, key: u128, extension: &str) -> PathBuf {
    folder.join(format!("{key:032x}.{extension}"))
}

pub(crate) fn read(folder: &Path, key: u128, extension: &str) -> Option<Vec<u8>> {
    let file = file_of(folder, key, extension);
    let bytes = read_file(&file).ok()?;
    File::options().write(true).open(file).and_then(|file| file.set_modified(SystemTime::now())).ok();
    Some(bytes)
}

/// Each extension has the limit to itself.
pub(crate) fn keep(folder: &Path, key: u128, extension: &str, bytes: &[u8]) {
    write_file(&file_of(folder, key, extension), bytes).ok();
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut kept = Vec::from_iter(files.filter_map(|file| {
        let metadata = std::fs::metadata(&file).ok()?;
        (file.extension()? == extension).then_some((metadata.modified().ok()?, metadata.len(), file))
    }));
    kept.sort();
    let mut total = 0;
    for (_, bytes, file) in kept.iter().rev() {
        total += bytes;
        if total > MAX_BYTES {
            std::fs::remove_file(file).ok();
        }
    }
}
