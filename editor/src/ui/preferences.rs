use std::path::{Path, PathBuf};

use egui_dock::DockState;
use serde::{Deserialize, Serialize};

use super::panels::{self, Panel};

const MAX_RECENT: usize = 8;

/// What is remembered between runs.
#[derive(Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub layout: DockState<Panel>,
    pub recent: Vec<PathBuf>,
    pub show_grid: bool,
    pub antialias: bool,
    /// Whether clips and particles run while editing.
    pub animate: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { layout: panels::default_layout(), recent: Vec::new(), show_grid: true, antialias: true, animate: true }
    }
}

impl Preferences {
    const KEY: &str = "preferences";

    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        storage.and_then(|storage| eframe::get_value(storage, Self::KEY)).unwrap_or_default()
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, Self::KEY, self);
    }

    pub fn remember(&mut self, level: &Path) {
        self.recent.retain(|path| path != level);
        self.recent.insert(0, level.to_owned());
        self.recent.truncate(MAX_RECENT);
    }
}
