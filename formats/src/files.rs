use std::io::{self, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::FileError;

/// No file that Transom reads, on disk or in a pack, may be larger.
pub(crate) const MAX_FILE_BYTES: u64 = 2 << 30;

pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    read_regular(path).map_err(|error| FileError::new(path.display(), plain_cause(&error)))
}

pub(crate) fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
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
        let mut file = AtomicWriteFile::open(target)?;
        fill(&mut file)?;
        file.commit()
    };
    write().map_err(|error| FileError::new(path.display(), format!("cannot write: {}", plain_cause(&error))))
}

pub(crate) fn plain_cause(error: &io::Error) -> String {
    let text = error.to_string();
    let mut letters = text.split(" (os error").next().unwrap_or(&text).chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
