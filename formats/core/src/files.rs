use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::FileError;

/// No file that Transom reads, on disk or in a pack, may be larger.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    read_regular(path).map_err(|error| FileError::new(path.display(), plain_cause(&error)))
}

pub fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    // A pipe or a device would never end.
    if !metadata.is_file() {
        return Err(io::Error::other("not a file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("larger than the limit of 2 GiB"));
    }
    std::fs::read(path)
}

/// Writes a sibling file, syncs it and renames it, so that a failure leaves the old file whole.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    stream_file(path, |file| file.write_all(bytes))
}

/// The same, for contents that are made as they are written.
pub fn stream_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    let write = || {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)?;
        }
        // Renaming would replace a link, and would get round a read-only mark.
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if std::fs::metadata(&target).is_ok_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("the file is read-only"));
        }
        remove_leftovers(&target);
        let mut file = AtomicWriteFile::open(target)?;
        // So that another writer does not take it for a leftover.
        file.try_lock().ok();
        fill(&mut file)?;
        file.commit()
    };
    write().map_err(|error| FileError::new(path.display(), format!("cannot write: {}", plain_cause(&error))))
}

/// Removes the `.NAME.XXXXXX` that a killed write of this file has left beside it.
fn remove_leftovers(target: &Path) {
    let Some(name) = target.file_name().and_then(|name| name.to_str()) else { return };
    let (prefix, folder) = (format!(".{name}."), target.with_file_name("."));
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().and_then(|name| name.strip_prefix(&prefix)).is_some_and(is_random_ending)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            std::fs::remove_file(entry.path()).ok();
        }
    }
}

/// Six letters and digits, unless a person may have chosen them, as in `backup`, `Copy02` or `250131`.
fn is_random_ending(ending: &str) -> bool {
    let word = ending.trim_end_matches(|letter: char| letter.is_ascii_digit()).as_bytes();
    let is_typed = word.iter().skip(1).all(u8::is_ascii_lowercase) || word.iter().all(u8::is_ascii_uppercase);
    ending.len() == 6 && ending.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_typed
}

pub fn plain_cause(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "no such file or directory".into(),
        kind @ (ErrorKind::PermissionDenied
        | ErrorKind::AlreadyExists
        | ErrorKind::IsADirectory
        | ErrorKind::NotADirectory
        | ErrorKind::InvalidFilename
        | ErrorKind::ReadOnlyFilesystem
        | ErrorKind::StorageFull
        | ErrorKind::QuotaExceeded
        | ErrorKind::FileTooLarge) => kind.to_string(),
        _ => error.to_string(),
    }
}
