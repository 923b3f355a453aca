//! The level settings that both the baker and the world read.

use transom_core::{Property, Resolved};

pub const LIGHTING: Property<String> = Property::new("lighting");
pub const TEXEL_SIZE: Property<f32> = Property::new("texel_size");
pub const BOUNCE: Property<f32> = Property::new("bounce");
pub const MIN_LIGHT: Property<f32> = Property::new("min_light");
pub const ADAPTATION: Property<f32> = Property::new("adaptation");
pub const SKY_COLOR: Property<[f32; 3]> = Property::new("sky_color");
pub const HORIZON_COLOR: Property<[f32; 3]> = Property::new("horizon_color");
pub const GROUND_COLOR: Property<[f32; 3]> = Property::new("ground_color");
pub const AMBIENT: Property<f32> = Property::new("ambient");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LightModel {
    #[default]
    Bounced,
    /// Bounced, but lights add up as displayed values and count half at a slant, as in Quake's compilers.
    Quake,
    /// Nothing is baked, and the sky lights everything.
    Flat,
}

impl LightModel {
    /// Each as levels store it, with its label.
    pub const CHOICES: [(&str, &str); 3] = [("bounced", "Bounced"), ("quake", "Bounced, as Quake"), ("flat", "Flat")];

    pub fn name(self) -> &'static str {
        Self::CHOICES[self as usize].0
    }

    pub fn of(settings: &Resolved) -> Self {
        let name = settings.text(LIGHTING.name());
        [Self::Quake, Self::Flat].into_iter().find(|model| model.name() == name).unwrap_or_default()
    }

    /// How much of a light a surface takes, by the cosine between its normal and the way to that light.
    pub fn incidence(self, cosine: f32) -> f32 {
        match self {
            Self::Quake => (0.5 + 0.5 * cosine) * (cosine * 16.0).clamp(0.0, 1.0),
            Self::Bounced | Self::Flat => cosine.max(0.0),
        }
    }
}
