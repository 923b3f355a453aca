//! What is drawn flat over a finished picture: the HUD, and the shapes that menus are made of.

use std::sync::Arc;

use glam::Vec2;

use crate::Texture;

/// sRGB with straight alpha.
pub type Rgba = [u8; 4];

/// What a game tells its player. The renderer decides where each part goes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hud {
    /// What is left, and the most that there can be.
    pub health: Option<[f32; 2]>,
    /// Each with how many the player has.
    pub items: Vec<(String, u32)>,
    /// Each with whether it is done.
    pub objectives: Vec<(String, bool)>,
    /// What using the thing in sight would do.
    pub prompt: Option<String>,
    /// The name of the key or button that uses it.
    pub use_key: String,
    /// Oldest first.
    pub messages: Vec<String>,
    pub accent: Rgba,
}

impl Hud {
    pub fn is_empty(&self) -> bool {
        let has_lists = !(self.items.is_empty() && self.objectives.is_empty() && self.messages.is_empty());
        self.health.is_none() && self.prompt.is_none() && !has_lists
    }
}

/// In pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rect {
    pub fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { corner: Vec2::new(x, y), size: Vec2::new(width, height) }
    }

    pub fn end(self) -> Vec2 {
        self.corner + self.size
    }

    pub fn center(self) -> Vec2 {
        self.corner + self.size / 2.0
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.corner).all() && point.cmplt(self.end()).all()
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.corner.cmplt(other.end()).all() && other.corner.cmplt(self.end()).all()
    }

    /// By `margin` on each side.
    pub fn grown(self, margin: Vec2) -> Self {
        Self { corner: self.corner - margin, size: self.size + margin * 2.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Align {
    Left,
    Center,
    Right,
}

/// Plain text, with no markup. It is wrapped to its rectangle, and made smaller if it is then too tall.
#[derive(Clone, Debug, PartialEq)]
pub struct ScreenText {
    pub text: String,
    pub rect: Rect,
    /// Of the font, in pixels.
    pub size: f32,
    pub is_bold: bool,
    pub align: Align,
    /// Where it lies in height: 0 at the top, 0.5 in the middle, and 1 at the foot.
    pub vertical: f32,
    pub color: Rgba,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ScreenShape {
    /// Its colour runs from the first at the left to the second at the right.
    Panel {
        rect: Rect,
        colors: [Rgba; 2],
        radius: f32,
    },
    /// Cropped so that it fills the rectangle.
    Picture {
        rect: Rect,
        texture: Arc<Texture>,
    },
    Text(ScreenText),
}

impl ScreenShape {
    pub fn panel(rect: Rect, color: Rgba, radius: f32) -> Self {
        Self::Panel { rect, colors: [color; 2], radius }
    }
}

pub fn with_alpha([red, green, blue, _]: Rgba, alpha: u8) -> Rgba {
    [red, green, blue, alpha]
}

/// White or near black, whichever reads better on a colour.
pub fn text_color_on([red, green, blue, _]: Rgba) -> Rgba {
    let luma = 0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue);
    if luma > 150.0 { [18, 20, 24, 255] } else { [255; 4] }
}
