use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::AssetPath;

/// What a face is for: how it is drawn, and whether its brush collides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Solid,
    /// Has holes where its texture is transparent.
    Cutout,
    Glass,
    Water,
    /// An invisible face of a wall.
    Nodraw,
    /// The sky shows through it.
    Sky,
    /// An invisible barrier.
    Clip,
    Trigger,
    /// Forces a split for visibility.
    Hint,
    /// Neither drawn nor solid.
    Skip,
}

impl Role {
    pub const ALL: [Self; 10] = [
        Self::Solid,
        Self::Cutout,
        Self::Glass,
        Self::Water,
        Self::Nodraw,
        Self::Sky,
        Self::Clip,
        Self::Trigger,
        Self::Hint,
        Self::Skip,
    ];

    pub fn name(self) -> &'static str {
        ["solid", "cutout", "glass", "water", "nodraw", "sky", "clip", "trigger", "hint", "skip"][self as usize]
    }

    /// For a brush with no name, so that what is hard to click can be searched for.
    pub(super) fn brush_label(self) -> &'static str {
        match self {
            Self::Solid | Self::Cutout | Self::Nodraw | Self::Skip => "Brush",
            Self::Glass => "Glass brush",
            Self::Water => "Water brush",
            Self::Sky => "Sky brush",
            Self::Clip => "Clip brush",
            Self::Trigger => "Trigger brush",
            Self::Hint => "Hint brush",
        }
    }

    /// By the naming conventions of Quake, Quake 2 and 3, Half-Life, Source and the starter content.
    pub fn guess(material: &str) -> Self {
        let path = material.to_ascii_lowercase();
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", &path));
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let name = stem.strip_prefix("tools").unwrap_or(stem);
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        // In Source only a material's own file tells; its name is the best guess there is.
        let is_descriptive = !folder.is_empty() && !folder.starts_with("wad");
        // A designer's own file may be of a skyscraper, or of a paperclip.
        let has_word = |word: &str| stem == file || name.split(|it: char| !it.is_alphabetic()).any(|it| it == word);
        match name {
            "skip" if !is_descriptive => Self::Nodraw,
            "nodraw" if folder == "common" => Self::Skip,
            "nodraw" | "caulk" | "null" => Self::Nodraw,
            "hint" => Self::Hint,
            "trigger" | "aaatrigger" => Self::Trigger,
            "skip" | "hintskip" | "origin" | "areaportal" | "occluder" | "fog" | "blocklight" | "block_los"
            | "lightgrid" => Self::Skip,
            "invisible" | "invisibleladder" | "clip_mon" => Self::Clip,
            _ if name.ends_with("clip") && has_word("clip") => Self::Clip,
            _ if name.starts_with('*') && name.ends_with("skip") => Self::Skip,
            _ if name.starts_with("sky") && (has_word("sky") || has_word("skybox")) => Self::Sky,
            _ if name.starts_with(['*', '!']) => Self::Water,
            _ if name.starts_with('{') => Self::Cutout,
            _ if is_descriptive && has(&["water", "slime"]) => Self::Water,
            _ if is_descriptive && has(&["glass"]) => Self::Glass,
            _ if is_descriptive && has(&["grate", "fence"]) => Self::Cutout,
            _ => Self::Solid,
        }
    }

    pub fn is_drawn_in_game(self) -> bool {
        matches!(self, Self::Solid | Self::Cutout | Self::Glass | Self::Water)
    }

    pub fn collides(self) -> bool {
        !matches!(self, Self::Water | Self::Trigger | Self::Hint | Self::Skip)
    }

    /// The editor draws it as a faint volume, which lets clicks through.
    pub fn is_volume(self) -> bool {
        !self.is_drawn_in_game() && self != Self::Nodraw
    }

    /// What the editor shows on a face that the game does not draw.
    pub fn tool_material(self) -> Option<AssetPath> {
        (!self.is_drawn_in_game()).then(|| format!("starter/tools/{}.png", self.name()).into())
    }
}
