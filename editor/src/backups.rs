//! What a level's file held before each of its last saves. They are kept away from the project, and so out of git.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use transom_formats::level::ENDING;
use transom_formats::{FileError, read_file, write_file};
use xxhash_rust::xxh3::xxh3_64;

/// For each level.
const KEPT: usize = 10;

pub(crate) struct Backup {
    pub file: PathBuf,
    pub made_at: Option<SystemTime>,
    number: u64,
}

fn folder_of(home: &Path, level: &Path) -> PathBuf {
    let level = transom_document::absolute(level);
    let hash = xxh3_64(level.as_os_str().as_encoded_bytes());
    home.join("backups").join(format!("{}-{hash:016x}", transom_document::level_name(&level)))
}

/// Newest first.
pub(crate) fn list(home: &Path, level: &Path) -> Vec<Backup> {
    let backup = |entry: std::fs::DirEntry| {
        let number = entry.file_name().to_str()?.strip_suffix(ENDING)?.parse().ok()?;
        Some(Backup { file: entry.path(), made_at: entry.metadata().and_then(|it| it.modified()).ok(), number })
    };
    let mut all =
        Vec::from_iter(std::fs::read_dir(folder_of(home, level)).into_iter().flatten().flatten().filter_map(backup));
    all.sort_by_key(|it| std::cmp::Reverse(it.number));
    all
}

/// Before a file is overwritten. The oldest gives way.
pub(crate) fn keep(home: &Path, level: &Path) -> Result<(), FileError> {
    let (Ok(bytes), older) = (read_file(level), list(home, level)) else { return Ok(()) };
    if older.first().is_some_and(|last| read_file(&last.file).is_ok_and(|it| it == bytes)) {
        return Ok(());
    }
    let number = older.first().map_or(1, |last| last.number.saturating_add(1));
    write_file(&folder_of(home, level).join(format!("{number}{ENDING}")), &bytes)?;
    for old in older.iter().skip(KEPT - 1) {
        std::fs::remove_file(&old.file).ok();
    }
    Ok(())
}
