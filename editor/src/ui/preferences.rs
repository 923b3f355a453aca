use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use egui::KeyboardShortcut;
use egui_dock::DockState;
use serde::{Deserialize, Serialize};
use transom_document::Viewpoint;

use super::layout::{self, PanelId};
use crate::export::Format;

const MAX_RECENT: usize = 8;

/// Cameras by their digits. Number 0 is where the camera was left.
pub type Bookmarks = BTreeMap<usize, Viewpoint>;

pub type KeyBindings = BTreeMap<String, Vec<KeyboardShortcut>>;

/// What is exported beside the open level, and as what.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExportChoice {
    pub format: Format,
    pub others: Vec<String>,
}

/// What Ctrl+E repeats.
#[derive(Clone, Serialize, Deserialize)]
pub struct LastPack {
    pub choice: ExportChoice,
    pub path: PathBuf,
    pub missing_assets: usize,
}

/// What is remembered between runs.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub layout: DockState<PanelId>,
    /// Those that the designer has saved, by name.
    pub layouts: BTreeMap<String, DockState<PanelId>>,
    pub recent: Vec<PathBuf>,
    /// Where the last import came from, for the next to start there.
    pub import_folder: Option<PathBuf>,
    pub show_grid: bool,
    pub antialias: bool,
    /// The name of one. Anything else leaves it to the adapter.
    pub quality: String,
    /// Whether clips and particles run while editing.
    pub animate: bool,
    /// By command id, where they differ from the default.
    pub keys: KeyBindings,
    /// By level. They are the designer's own, so the level's file does not hold them.
    pub bookmarks: BTreeMap<PathBuf, Bookmarks>,
    /// By level too.
    pub last_packs: BTreeMap<PathBuf, LastPack>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            layout: layout::default_layout(),
            layouts: BTreeMap::new(),
            recent: Vec::new(),
            import_folder: None,
            show_grid: true,
            antialias: true,
            quality: String::new(),
            animate: true,
            keys: BTreeMap::new(),
            bookmarks: BTreeMap::new(),
            last_packs: BTreeMap::new(),
        }
    }
}

impl Preferences {
    const KEY: &str = "preferences";

    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        let mut loaded: Self = storage.and_then(|storage| eframe::get_value(storage, Self::KEY)).unwrap_or_default();
        loaded.forget_missing();
        loaded
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, Self::KEY, self);
    }

    pub fn forget_missing(&mut self) {
        self.recent.retain(|path| path.exists());
    }

    pub fn remember(&mut self, level: &Path) {
        self.recent.retain(|path| path != level);
        self.recent.insert(0, level.to_owned());
        self.recent.truncate(MAX_RECENT);
    }
}
