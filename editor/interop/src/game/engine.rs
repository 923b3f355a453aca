use serde::{Deserialize, Serialize};

/// Whose rules a map follows: what its classes, flags and tool textures mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    #[default]
    Quake,
    Quake2,
    Quake3,
    HalfLife,
    Source,
    /// One that reads the `.map` itself, as Godot and Bevy do.
    Other,
}

/// In a map's units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlayerSize {
    pub width: f64,
    pub height: f64,
    pub speed: f64,
    pub gravity: f64,
    /// How far above the feet a start's origin lies.
    pub origin_height: f64,
}

impl Engine {
    pub const ALL: [Self; 6] = [Self::Quake, Self::Quake2, Self::Quake3, Self::HalfLife, Self::Source, Self::Other];

    pub fn label(self) -> &'static str {
        ["Quake", "Quake 2", "Quake 3", "Half-Life", "Source", "Other"][self as usize]
    }

    pub fn player(self) -> PlayerSize {
        let quake = PlayerSize { width: 32.0, height: 56.0, speed: 320.0, gravity: 800.0, origin_height: 24.0 };
        match self {
            Self::Quake | Self::Quake2 | Self::Other => quake,
            Self::Quake3 => PlayerSize { width: 30.0, ..quake },
            Self::HalfLife => PlayerSize { height: 72.0, origin_height: 36.0, ..quake },
            Self::Source => PlayerSize { height: 72.0, speed: 190.0, gravity: 600.0, origin_height: 0.0, ..quake },
        }
    }
}
