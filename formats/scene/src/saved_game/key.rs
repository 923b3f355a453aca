//! The secret by which a user's own saved games are told from all others.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use siphasher::sip128::{Hasher128, SipHasher24};

const FILE: &str = "saved_games.key";

/// None signs nothing and trusts nothing.
#[derive(Clone)]
pub struct SigningKey(Option<[u8; 16]>);

impl SigningKey {
    /// One that no other process has.
    pub fn random() -> Self {
        let mut secret = [0; 16];
        Self(getrandom::fill(&mut secret).ok().map(|()| secret))
    }

    /// The one that is kept in a folder, and made there if need be. A random one if that fails.
    pub fn kept_in(folder: &Path) -> Self {
        let fresh = Self::random();
        let known = fs::read(folder.join(FILE)).ok().and_then(|bytes| bytes.try_into().ok());
        known.or_else(|| keep(folder, fresh.0?).ok()).map_or(fresh, |secret| Self(Some(secret)))
    }

    /// SipHash-2-4 with 128 bits, in hexadecimal.
    pub(super) fn sign(&self, parts: &[&[u8]]) -> Option<String> {
        let mut hasher = SipHasher24::new_with_key(self.0.as_ref()?);
        for part in parts {
            hasher.write(&(part.len() as u64).to_le_bytes());
            hasher.write(part);
        }
        Some(format!("{:032x}", hasher.finish128().as_u128()))
    }
}

/// Gives the secret that the file ends up with, which another process may have written first.
fn keep(folder: &Path, fresh: [u8; 16]) -> io::Result<[u8; 16]> {
    let (mut options, mut bytes) = (File::options(), Vec::new());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    fs::create_dir_all(folder)?;
    let mut file = options.read(true).write(true).create(true).truncate(false).open(folder.join(FILE))?;
    file.lock()?;
    file.read_to_end(&mut bytes)?;
    if let Ok(known) = bytes.try_into() {
        return Ok(known);
    }
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(&fresh).map(|()| fresh)
}
