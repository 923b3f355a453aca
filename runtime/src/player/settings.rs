//! What the player has chosen, and its file.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use transom_core::{FileError, json, read_file, write_file};

use super::controls::Bindings;
use crate::Quality;

const FILE: &str = "settings.json";
const FORMAT: &str = "transom-player-settings";
const FORMAT_VERSION: u32 = 1;
const RESOLUTIONS: [[u32; 2]; 6] = [[960, 540], [1280, 720], [1600, 900], [1920, 1080], [2560, 1440], [3840, 2160]];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Settings {
    /// A quality's name. With any other text it suits the adapter.
    quality: String,
    pub antialiasing: bool,
    /// Of the window; in full screen, the most that is drawn.
    pub resolution: Option<[u32; 2]>,
    pub full_screen: bool,
    /// Vertical, in degrees. None is each level's own.
    pub field_of_view: Option<f32>,
    /// These two are percentages.
    sensitivity: f32,
    volume: f32,
    pub invert_look: bool,
    pub captions: bool,
    pub keys: Bindings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            quality: "automatic".into(),
            antialiasing: true,
            resolution: None,
            full_screen: false,
            field_of_view: None,
            sensitivity: 100.0,
            volume: 100.0,
            invert_look: false,
            captions: true,
            keys: Bindings::default(),
        }
    }
}

/// A setting that is one of a few values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice {
    Quality,
    Antialiasing,
    Resolution,
    FullScreen,
    InvertLook,
    Captions,
}

/// A setting that is a number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Slider {
    FieldOfView,
    Sensitivity,
    Volume,
}

impl Slider {
    pub const STEP: f32 = 5.0;

    pub fn range(self) -> RangeInclusive<f32> {
        match self {
            Self::FieldOfView => 40.0..=110.0,
            Self::Sensitivity => 10.0..=300.0,
            Self::Volume => 0.0..=100.0,
        }
    }

    fn nearest(self, value: f32) -> f32 {
        ((value / Self::STEP).round() * Self::STEP).clamp(*self.range().start(), *self.range().end())
    }
}

/// The one before or after, going round.
fn neighbour<T: Copy + PartialEq>(all: &[Option<T>], current: Option<T>, is_forward: bool) -> Option<T> {
    let index = all.iter().position(|other| *other == current).unwrap_or(0);
    all[(index + if is_forward { 1 } else { all.len() - 1 }) % all.len()]
}

impl Settings {
    /// The defaults, if there is no file.
    pub fn open(folder: &Path) -> Result<Self, FileError> {
        let path = folder.join(FILE);
        if !path.exists() {
            return Ok(Self::default());
        }
        let read = json::read_versioned::<Self>(&read_file(&path)?, FORMAT, FORMAT_VERSION);
        let stored = read.map_err(|error| error.in_file(path.display()))?;
        Ok(Self {
            resolution: stored.resolution.map(|size| size.map(|side| side.clamp(240, 8192))),
            field_of_view: stored.field_of_view.map(|degrees| Slider::FieldOfView.nearest(degrees)),
            sensitivity: Slider::Sensitivity.nearest(stored.sensitivity),
            volume: Slider::Volume.nearest(stored.volume),
            ..stored
        })
    }

    /// A file that cannot be read, such as a newer build's, is kept beside the new one.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        let path = folder.join(FILE);
        if Self::open(folder).is_err() {
            write_file(&path.with_added_extension("bak"), &read_file(&path)?)?;
        }
        write_file(&path, &json::write_versioned(self, FORMAT, FORMAT_VERSION))
    }

    pub fn quality(&self) -> Option<Quality> {
        Quality::ALL.into_iter().find(|quality| quality.name() == self.quality)
    }

    pub fn look_scale(&self) -> Vec2 {
        Vec2::new(1.0, if self.invert_look { -1.0 } else { 1.0 }) * self.sensitivity / 100.0
    }

    /// From 0 to 1. Squared, as loudness is heard.
    pub fn gain(&self) -> f32 {
        (self.volume / 100.0).powi(2)
    }

    /// No resolution is offered that is larger than the `monitor`.
    pub fn cycle(&mut self, choice: Choice, is_forward: bool, monitor: [u32; 2]) {
        match choice {
            Choice::Quality => {
                let all = Vec::from_iter([None].into_iter().chain(Quality::ALL.map(Some)));
                self.quality = neighbour(&all, self.quality(), is_forward).map_or("automatic", Quality::name).into();
            }
            Choice::Resolution => {
                let fitting = RESOLUTIONS.into_iter().filter(|size| size[0] <= monitor[0] && size[1] <= monitor[1]);
                let all = Vec::from_iter([None].into_iter().chain(fitting.map(Some)));
                self.resolution = neighbour(&all, self.resolution, is_forward);
            }
            Choice::Antialiasing => self.antialiasing ^= true,
            Choice::FullScreen => self.full_screen ^= true,
            Choice::InvertLook => self.invert_look ^= true,
            Choice::Captions => self.captions ^= true,
        }
    }

    /// `field_of_view` is the level's, in degrees.
    pub fn value(&self, slider: Slider, field_of_view: f32) -> f32 {
        match slider {
            Slider::FieldOfView => self.field_of_view.unwrap_or(field_of_view),
            Slider::Sensitivity => self.sensitivity,
            Slider::Volume => self.volume,
        }
    }

    pub fn set(&mut self, slider: Slider, value: f32) {
        let value = slider.nearest(value);
        match slider {
            Slider::FieldOfView => self.field_of_view = Some(value),
            Slider::Sensitivity => self.sensitivity = value,
            Slider::Volume => self.volume = value,
        }
    }
}
