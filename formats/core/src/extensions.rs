//! What a file's name says that it holds.

use crate::{AssetKind, AssetPath, AssetRef, Dialect, model, texture};

pub const SOUND_EXTENSIONS: [&str; 4] = ["wav", "ogg", "mp3", "flac"];
pub const FONT_EXTENSIONS: [&str; 3] = ["ttf", "otf", "ttc"];
/// A prefab is a level file by another name.
pub const PREFAB_EXTENSION: &str = "prefab";

impl AssetKind {
    /// What a level would use this file as.
    pub fn of(path: &AssetPath) -> Option<Self> {
        match path.extension().as_str() {
            "aur" => Some(Self::Effect(Dialect::Spirit)),
            "spr" => Some(Self::Sprite),
            extension if SOUND_EXTENSIONS.contains(&extension) => Some(Self::Sound),
            extension if FONT_EXTENSIONS.contains(&extension) => Some(Self::Font),
            crate::material::EXTENSION => Some(Self::Material),
            crate::shader::EXTENSION => Some(Self::Shader),
            PREFAB_EXTENSION => Some(Self::Prefab),
            "mtl" if path.as_str().to_lowercase().split('/').any(|part| part == "materials") => Some(Self::Material),
            extension if model::EXTENSIONS.contains(&extension) => Some(Self::Model),
            extension if texture::EXTENSIONS.contains(&extension) => Some(Self::Material),
            _ => None,
        }
    }
}

impl AssetRef {
    pub fn classes() -> Self {
        Self::new(AssetKind::Classes, &crate::class_file::NAME.into())
    }
}
