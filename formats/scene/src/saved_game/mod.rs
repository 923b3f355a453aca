//! The file of a saved game: a zip of a header, the plain state, and what only the same build can use.
//! `docs/formats.md` has the layout.
//!
//! The insides of physics cannot be checked, so they are read only from a file that this user's key has signed.

mod key;

use std::io::{Cursor, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use transom_core::files::{read_file, write_file};
use transom_core::{FileError, ReadError, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipArchive, ZipWriter};

pub use self::key::SigningKey;

pub const EXTENSION: &str = "tsave";
const FORMAT: &str = "transom-save";
const FORMAT_VERSION: u32 = 1;
const ENTRIES: [&str; 4] = ["save.json", "state.cbor", "exact.msgpack", "signature.txt"];
/// Of each entry, before compression.
const MAX_ENTRY_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub level: String,
    /// Since the game began.
    pub ticks: u64,
    /// What wrote it.
    pub build: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedGame {
    pub header: Header,
    /// What every later build resumes from.
    pub state: Vec<u8>,
    /// The insides of physics and particles. Empty if they may be forged.
    pub exact: Vec<u8>,
}

impl SavedGame {
    /// Refuses what could not be read again.
    pub fn new(header: Header, state: Vec<u8>, exact: Vec<u8>) -> Result<Self, ReadError> {
        if state.len() as u64 > MAX_ENTRY_BYTES {
            return Err(ReadError::new("the game's state is larger than the limit of 256 MiB"));
        }
        Ok(Self { header, state, exact: if exact.len() as u64 > MAX_ENTRY_BYTES { Vec::new() } else { exact } })
    }

    pub fn to_bytes(&self, key: &SigningKey) -> Vec<u8> {
        let header = json::write_versioned(&self.header, FORMAT, FORMAT_VERSION);
        let signature = key.sign(&[&header, &self.state, &self.exact]).unwrap_or_default().into_bytes();
        let options = (SimpleFileOptions::default().compression_method(CompressionMethod::Deflated))
            .compression_level(Some(1))
            .last_modified_time(DateTime::DEFAULT);
        let zip = || -> zip::result::ZipResult<Vec<u8>> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, bytes) in ENTRIES.into_iter().zip([&header, &self.state, &self.exact, &signature]) {
                zip.start_file(name, options)?;
                zip.write_all(bytes)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        zip().expect("entries within the limit can be written to memory")
    }

    pub fn from_bytes(bytes: &[u8], key: &SigningKey) -> Result<Self, ReadError> {
        let not_one = || ReadError::new("not a saved game, or one that is cut off");
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| not_one())?;
        zip.index_for_name(ENTRIES[0]).ok_or_else(not_one)?;
        let has_signature = zip.index_for_name(ENTRIES[3]).is_some();
        let mut entry = |name: &str| {
            let mut bytes = Vec::new();
            let read = zip.by_name(name).map_err(Into::into).and_then(|entry| {
                // The zip's own checksum is tested at the end of the entry.
                entry.take(MAX_ENTRY_BYTES + 1).read_to_end(&mut bytes)
            });
            match read {
                Ok(length) if length as u64 <= MAX_ENTRY_BYTES => Ok(bytes),
                Ok(_) => Err(ReadError::new(format!("{name} is larger than the limit of 256 MiB"))),
                Err(cause) => Err(ReadError::new(format!("damaged in {name} ({cause})"))),
            }
        };
        let text = entry(ENTRIES[0])?;
        let header = json::read_versioned(&text, FORMAT, FORMAT_VERSION)?;
        let (state, exact) = (entry(ENTRIES[1])?, entry(ENTRIES[2])?);
        let signature = has_signature.then(|| entry(ENTRIES[3])).transpose()?;
        let is_own = key.sign(&[&text, &state, &exact]).is_some_and(|own| Some(own.into_bytes()) == signature);
        Ok(Self { header, state, exact: if is_own { exact } else { Vec::new() } })
    }

    pub fn open(path: &Path, key: &SigningKey) -> Result<Self, FileError> {
        Self::from_bytes(&read_file(path)?, key).map_err(|error| error.in_file(path.display()))
    }

    /// A failure leaves the old file whole.
    pub fn write(&self, path: &Path, key: &SigningKey) -> Result<(), FileError> {
        write_file(path, &self.to_bytes(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_changed_byte_and_no_cut_gives_another_game() {
        let header = Header { level: "hall".into(), ticks: 7, build: "b".into() };
        let saved = SavedGame { header, state: b"plain state".into(), exact: b"contacts".into() };
        let (key, plain) = (SigningKey::random(), SavedGame { exact: Vec::new(), ..saved.clone() });
        let bytes = saved.to_bytes(&key);
        assert_eq!(SavedGame::from_bytes(&bytes, &key), Ok(saved.clone()));
        assert_eq!(SavedGame::from_bytes(&bytes, &SigningKey::random()), Ok(plain.clone()));
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x10;
            let read = SavedGame::from_bytes(&damaged, &key).ok();
            assert!(read.is_none_or(|read| read == saved || read == plain), "byte {at}");
            assert!(SavedGame::from_bytes(&bytes[..at], &key).ok().is_none_or(|read| read == saved), "cut at {at}");
        }
    }
}
