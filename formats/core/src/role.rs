use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AssetKind, AssetPath};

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
    pub fn brush_label(self) -> &'static str {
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

    /// That of a tool material, or of a texture's name in a game's map or WAD. A designer's own art is solid.
    pub fn of_material(material: &str) -> Self {
        let path = AssetPath::new(&material.to_ascii_lowercase());
        let (folder, extension) = (path.folder(), path.extension());
        let is_file = AssetKind::of(&path).is_some() || extension == "mtl";
        let name = if is_file { path.stem() } else { path.file_name() };
        match folder.trim_start_matches("textures/").trim_start_matches("materials/") {
            "starter/tools" => Self::ALL.into_iter().find(|role| role.name() == name).unwrap_or_default(),
            "common" if is_file && folder != "textures/common" => Self::Solid,
            "common" => Self::of_quake3(name),
            "tools" if name.starts_with("tools") => Self::of_tool(&name["tools".len()..]),
            "wad" => Self::of_quake(name),
            _ if is_file => Self::Solid,
            "" => Self::of_quake(name),
            // Quake 3 keeps its shaders for these in folders of their own.
            "skies" => Self::Sky,
            "liquids" => Self::Water,
            // Quake 2 has a copy of the tool textures in each unit's folder.
            _ => Self::of_tool(name),
        }
    }

    /// Quake and Half-Life go by a name's first letters too.
    fn of_quake(name: &str) -> Self {
        match name {
            "skip" => Self::Nodraw,
            "*waterskip" | "*slimeskip" | "*lavaskip" => Self::Skip,
            _ if name.starts_with("sky") => Self::Sky,
            _ if name.starts_with(['*', '!']) => Self::Water,
            _ if name.starts_with('{') => Self::Cutout,
            _ => Self::of_tool(name),
        }
    }

    /// Those in `common/`, for when their shaders are not to be had.
    fn of_quake3(name: &str) -> Self {
        match name {
            "slick" | "ladder" | "weapclip" | "metalclip" | "fullclip" | "full_clip" | "cushion" => Self::Clip,
            "subtlehint" => Self::Hint,
            "outside" => Self::Nodraw,
            "nodraw" | "nodrawnonsolid" | "nodrop" | "nobuild" | "noalienbuild" | "nohumanbuild" | "donotenter"
            | "botclip" | "missileclip" | "clusterportal" | "antiportal" => Self::Skip,
            _ if name.starts_with("caulk") => Self::Nodraw,
            _ if name.ends_with("clip") && Self::of_tool(name) == Self::Solid => Self::Clip,
            _ => Self::of_tool(name),
        }
    }

    /// The whole names of tool textures in Quake, Quake 2 and 3, Half-Life and Source.
    fn of_tool(name: &str) -> Self {
        match name {
            "nodraw" | "caulk" | "null" => Self::Nodraw,
            "hint" => Self::Hint,
            "trigger" | "aaatrigger" => Self::Trigger,
            "sky" | "sky1" | "skybox" | "skybox2d" => Self::Sky,
            "skip" | "hintskip" | "origin" | "areaportal" | "occluder" | "fog" | "blocklight" | "block_los"
            | "lightgrid" => Self::Skip,
            "clip" | "playerclip" | "invisible" | "invisibleladder" => Self::Clip,
            // These stop only monsters, bots and missiles.
            "clip_mon" | "monsterclip" | "npcclip" | "grenadeclip" | "droneclip" => Self::Skip,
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
