use std::path::Path;

use transom_formats::{Assets, Scene, read_file};

use crate::Error;

/// A `.tpack` file, checked and in memory. Cloning it is cheap.
#[derive(Clone)]
pub struct Pack {
    /// Never empty.
    pub(crate) levels: Vec<(String, Scene)>,
    pub(crate) assets: Assets,
}

impl Pack {
    /// Refuses a pack that is damaged, or newer than this runtime.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(&read_file(path).map_err(Error::new)?, path.display())
    }

    /// As [`Pack::open`], for a pack that is embedded or downloaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes, "level pack")
    }

    fn read(bytes: &[u8], name: impl std::fmt::Display) -> Result<Self, Error> {
        let pack = transom_formats::pack::Pack::read(bytes).map_err(|error| Error::new(error.in_file(name)))?;
        Ok(Self { assets: pack.assets(), levels: pack.levels })
    }

    /// In the order in which they were exported.
    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().map(|(name, _)| name.as_str())
    }
}
