//! What an asset is used as.

use crate::AssetPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AssetKind {
    /// With its setup applied.
    Model,
    /// A model as its own file has it.
    ModelFile,
    /// A `.material`, an image, a SkyXEngine `.mtl`, or a bare name that leads to one.
    Material,
    Effect(Dialect),
    Sprite,
    Texture,
    Prefab,
    Shader,
    Sky,
    Sound,
    Font,
    /// A game's own entity classes: those of its class file, and of its scripts.
    Classes,
    /// One class in Luau, with its modules.
    ClassScript,
}

impl AssetKind {
    /// Whether dropping one in a level makes an object.
    pub fn is_placeable(self) -> bool {
        matches!(self, Self::Model | Self::Effect(_) | Self::Prefab | Self::Sound)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Model | Self::ModelFile => "model",
            Self::Shader => "shader",
            Self::Sky => "sky",
            Self::Classes => "class file",
            Self::ClassScript => "Luau script",
            Self::Sound => "sound",
            Self::Font => "font",
            Self::Material => "material",
            Self::Effect(_) => "script",
            Self::Sprite => "sprite",
            Self::Texture => "texture",
            Self::Prefab => "prefab",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetRef {
    pub kind: AssetKind,
    pub path: AssetPath,
}

impl AssetRef {
    pub fn new(kind: AssetKind, path: &AssetPath) -> Self {
        Self { kind, path: path.clone() }
    }
}

/// The two families of Aurora scripts disagree on signs, keys and number syntax, and a script does not say which it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dialect {
    /// As Spirit of Half-Life 1.8.
    Spirit,
    /// As Paranoia 2.
    Xash,
}

impl std::str::FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "spirit" => Ok(Self::Spirit),
            "xash" => Ok(Self::Xash),
            _ => Err("the dialects are spirit and xash".into()),
        }
    }
}
