//! What a level, or an asset that was edited with it, held before each of its last saves. They are kept away from the
//! project, and so out of git.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use transom_core::{FileError, read_file, write_file};
use transom_document::{absolute, level_name};
use transom_level::ENDING;
use xxhash_rust::xxh3::xxh3_64;

/// For each file.
const KEPT: usize = 10;
/// Beyond this in all, the oldest give way, though never the newest of a file.
const MAX_BYTES: u64 = 2 << 30;
/// How long those of a file that is gone are kept. It may be on a drive that is unplugged.
const KEPT_WHILE_MISSING: Duration = Duration::from_secs(90 * 24 * 3600);
const ORIGIN: &str = "origin.json";

pub(crate) struct Backup {
    pub file: PathBuf,
    pub made_at: Option<SystemTime>,
    number: u64,
    bytes: u64,
}

/// The file that a folder of backups is of.
#[derive(Serialize, Deserialize)]
struct Origin {
    path: PathBuf,
    /// A hash of a level as it was last opened or saved, by which it is known in another place.
    stamp: Option<u64>,
    missing_since: Option<SystemTime>,
}

impl Origin {
    fn write(&self, folder: &Path) -> Result<(), FileError> {
        let file = folder.join(ORIGIN);
        write_file(&file, &serde_json::to_vec(self).map_err(|error| FileError::new(file.display(), error))?)
    }
}

fn folder_of(home: &Path, file: &Path) -> PathBuf {
    let file = absolute(file);
    let hash = xxh3_64(file.as_os_str().as_encoded_bytes());
    home.join("backups").join(format!("{}-{hash:016x}", level_name(&file)))
}

fn folders(home: &Path) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(home.join("backups")).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn origins(home: &Path) -> impl Iterator<Item = (PathBuf, Origin)> {
    let origin_of = |folder: &Path| serde_json::from_slice(&read_file(&folder.join(ORIGIN)).ok()?).ok();
    folders(home).filter_map(move |folder| origin_of(&folder).map(|origin| (folder, origin)))
}

fn backups_in(folder: &Path) -> Vec<Backup> {
    let backup = |entry: std::fs::DirEntry| {
        let number = entry.file_name().to_str()?.split_once('.')?.0.parse().ok()?;
        let metadata = entry.metadata().ok()?;
        Some(Backup { file: entry.path(), made_at: metadata.modified().ok(), number, bytes: metadata.len() })
    };
    let mut all = Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(backup));
    all.sort_by_key(|backup| std::cmp::Reverse(backup.number));
    all
}

/// Newest first.
pub(crate) fn list(home: &Path, file: &Path) -> Vec<Backup> {
    backups_in(&folder_of(home, file))
}

fn is_level(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        && !file.ends_with(transom_core::class_file::NAME)
}

/// Those of the assets under some roots, each with its asset's file. Newest first.
pub(crate) fn list_assets(home: &Path, roots: &[PathBuf]) -> Vec<(PathBuf, Backup)> {
    let is_wanted = |file: &Path| {
        !is_level(file) && !transom_document::has_map_ending(file) && roots.iter().any(|root| file.starts_with(root))
    };
    let mut all = Vec::new();
    for (folder, origin) in origins(home).filter(|(_, origin)| is_wanted(&origin.path)) {
        all.extend(backups_in(&folder).into_iter().map(|backup| (origin.path.clone(), backup)));
    }
    all.sort_by_key(|(_, backup)| std::cmp::Reverse((backup.made_at, backup.number)));
    all
}

/// Before a file is overwritten.
pub(crate) fn keep(home: &Path, file: &Path) -> Result<(), FileError> {
    read_file(file).map_or(Ok(()), |bytes| keep_contents(home, file, &bytes))
}

/// The oldest gives way.
pub(crate) fn keep_contents(home: &Path, file: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let (folder, older) = (folder_of(home, file), list(home, file));
    if older.first().is_some_and(|last| read_file(&last.file).is_ok_and(|kept| kept == bytes)) {
        return Ok(());
    }
    let number = older.first().map_or(1, |last| last.number.saturating_add(1));
    let extension = file.extension().unwrap_or_default().display();
    let name = if is_level(file) { format!("{number}{ENDING}") } else { format!("{number}.{extension}") };
    write_file(&folder.join(name), bytes)?;
    for old in older.iter().skip(KEPT - 1) {
        std::fs::remove_file(&old.file).ok();
    }
    // Without it they are still found here, and only do not follow a move.
    Origin { path: absolute(file), stamp: None, missing_since: None }.write(&folder).ok();
    Ok(())
}

/// After a level is opened or saved. If it has come from another place, its backups follow, and so do those of the
/// files that came with it.
pub(crate) fn follow(home: &Path, level: &Path, stamp: Option<u64>) {
    let (level, folder) = (absolute(level), folder_of(home, level));
    if !folder.exists() {
        let missing = Vec::from_iter(origins(home).filter(|(_, origin)| !origin.path.exists()));
        let has_same_contents = |(_, origin): &&(_, Origin)| stamp.is_some() && origin.stamp == stamp;
        // For one that has been changed on the way.
        let has_same_names =
            |(_, origin): &&(_, Origin)| origin.path.iter().rev().take(2).eq(level.iter().rev().take(2));
        let same_name = missing.iter().filter(|(_, origin)| origin.path.file_name() == level.file_name());
        let found = same_name.chain(&missing).find(has_same_contents).or_else(|| missing.iter().find(has_same_names));
        if let Some((old_folder, Origin { path: old, .. })) = found {
            std::fs::rename(old_folder, &folder).ok();
            for (folder, origin) in &missing {
                let moved = || Some(level.with_file_name(origin.path.strip_prefix(old.parent()?).ok()?));
                if let Some(path) = moved().filter(|path| path.exists()) {
                    let new = folder_of(home, &path);
                    if std::fs::rename(folder, &new).is_ok() {
                        Origin { path, stamp: origin.stamp, missing_since: None }.write(&new).ok();
                    }
                }
            }
        }
    }
    // The level itself may have none yet, but it leads the way for its assets.
    Origin { path: level, stamp, missing_since: None }.write(&folder).ok();
}

pub(crate) fn prune(home: &Path) {
    for (folder, origin) in origins(home) {
        match (origin.path.exists(), origin.missing_since) {
            (true, None) => {}
            (true, Some(_)) => drop(Origin { missing_since: None, ..origin }.write(&folder)),
            (false, None) => drop(Origin { missing_since: Some(SystemTime::now()), ..origin }.write(&folder)),
            (false, Some(since)) => {
                if since.elapsed().is_ok_and(|time| time > KEPT_WHILE_MISSING) {
                    std::fs::remove_dir_all(folder).ok();
                }
            }
        }
    }
    let all = Vec::from_iter(folders(home).map(|folder| backups_in(&folder)));
    let mut total: u64 = all.iter().flatten().map(|backup| backup.bytes).sum();
    let mut older = Vec::from_iter(all.iter().flat_map(|backups| backups.iter().skip(1)));
    older.sort_by_key(|backup| (backup.made_at, backup.number));
    for backup in older {
        if total > MAX_BYTES && std::fs::remove_file(&backup.file).is_ok() {
            total -= backup.bytes;
        }
    }
}
