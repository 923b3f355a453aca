use std::path::Path;
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::{Presentation, Resolved};
use transom_scene::{Scene, pack};

use crate::Error;

/// A `.tpack` file, checked and in memory. Cloning it is cheap.
#[derive(Clone)]
pub struct Pack {
    /// Never empty.
    pub(crate) levels: Vec<(String, Scene)>,
    pub(crate) assets: Assets,
    #[cfg_attr(not(feature = "render"), expect(dead_code))]
    pub(crate) blocks: Arc<pack::PackedBlocks>,
    /// Of the first level.
    settings: Arc<Resolved>,
}

impl Pack {
    /// What the pack of a shipped game is called. It lies beside the program.
    pub const SHIPPED_NAME: &str = "game.tpack";

    /// Refuses a pack that is damaged, or newer than this runtime.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        pack::Pack::open(path.as_ref()).map(Self::new).map_err(Error::new)
    }

    /// As [`Pack::open`], for a pack that is embedded or downloaded.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        pack::Pack::read(bytes).map(Self::new).map_err(|error| Error::new(error.in_file("level pack")))
    }

    fn new(pack: pack::Pack) -> Self {
        let settings = Presentation::resolve(&pack.levels[0].1.settings).into();
        Self { assets: transom_script::assets_of(&pack), levels: pack.levels, blocks: pack.blocks.into(), settings }
    }

    /// The game's, as the first level's settings have it, or else that level's name.
    pub fn title(&self) -> &str {
        self.presentation().title(&self.levels[0].0)
    }

    pub(crate) fn presentation(&self) -> Presentation<'_> {
        Presentation(&self.settings)
    }

    /// A file that it holds, such as a sound or an animated model, by the path that the level's properties give.
    pub fn file(&self, path: &str) -> Option<Arc<[u8]>> {
        self.assets.read(&path.into()).ok()
    }

    /// The level of that name, or else the first.
    pub(crate) fn level(&self, name: Option<&str>) -> Result<&(String, Scene), Error> {
        let found = self.levels.iter().find(|(own, _)| name.is_none_or(|wanted| wanted == own));
        found.ok_or_else(|| Error::new(format!("the pack has no level \"{}\"", name.unwrap_or_default())))
    }

    /// In the order in which they were exported.
    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().map(|(name, _)| name.as_str())
    }
}
