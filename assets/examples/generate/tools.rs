//! The tool materials. Those that the game does not draw carry their names.

use glam::{Vec2, Vec3};
use transom_core::Texture;

use crate::noise::clouds;

const SIDE: u32 = 128;
const TEXELS_A_DOT: u32 = 3;

/// Five rows of five dots each.
fn glyph(letter: u8) -> [u8; 5] {
    match letter {
        b'a' => [0b01110, 0b10001, 0b11111, 0b10001, 0b10001],
        b'b' => [0b11110, 0b10001, 0b11110, 0b10001, 0b11110],
        b'c' => [0b01111, 0b10000, 0b10000, 0b10000, 0b01111],
        b'd' => [0b11110, 0b10001, 0b10001, 0b10001, 0b11110],
        b'e' => [0b11111, 0b10000, 0b11110, 0b10000, 0b11111],
        b'f' => [0b11111, 0b10000, 0b11110, 0b10000, 0b10000],
        b'g' => [0b01111, 0b10000, 0b10011, 0b10001, 0b01111],
        b'h' => [0b10001, 0b10001, 0b11111, 0b10001, 0b10001],
        b'i' => [0b01110, 0b00100, 0b00100, 0b00100, 0b01110],
        b'k' => [0b10001, 0b10010, 0b11100, 0b10010, 0b10001],
        b'l' => [0b10000, 0b10000, 0b10000, 0b10000, 0b11111],
        b'm' => [0b10001, 0b11011, 0b10101, 0b10001, 0b10001],
        b'n' => [0b10001, 0b11001, 0b10101, 0b10011, 0b10001],
        b'o' => [0b01110, 0b10001, 0b10001, 0b10001, 0b01110],
        b'p' => [0b11110, 0b10001, 0b11110, 0b10000, 0b10000],
        b'r' => [0b11110, 0b10001, 0b11110, 0b10010, 0b10001],
        b's' => [0b01111, 0b10000, 0b01110, 0b00001, 0b11110],
        b't' => [0b11111, 0b00100, 0b00100, 0b00100, 0b00100],
        b'u' => [0b10001, 0b10001, 0b10001, 0b10001, 0b01110],
        b'w' => [0b10001, 0b10001, 0b10101, 0b11011, 0b10001],
        b'x' => [0b10001, 0b01010, 0b00100, 0b01010, 0b10001],
        b'y' => [0b10001, 0b01010, 0b00100, 0b00100, 0b00100],
        _ => [0; 5],
    }
}

/// For a word in the middle of an image, with dots so many texels wide.
fn is_ink(word: &str, [width, height]: [u32; 2], dot: u32, [x, y]: [u32; 2]) -> Option<bool> {
    let (left, top) = ((width - (word.len() as u32 * 6 - 1) * dot) / 2, (height - 5 * dot) / 2);
    let (column, row) = (x.checked_sub(left)? / dot, y.checked_sub(top)? / dot);
    let dots = *glyph(*word.as_bytes().get(column as usize / 6)?).get(row as usize)?;
    Some(column % 6 < 5 && dots >> (4 - column % 6) & 1 == 1)
}

/// Four times as wide as it is tall.
pub fn sign(word: &str) -> Texture {
    Texture::from_fn(256, 64, |x, y| {
        if is_ink(word, [256, 64], 4, [x, y]) == Some(true) { [240, 236, 226, 255] } else { [34, 37, 44, 255] }
    })
}

fn labelled(name: &'static str, [r, g, b]: [u8; 3], alpha: u8) -> (&'static str, Texture) {
    let texel = |x, y| match is_ink(name, [SIDE; 2], TEXELS_A_DOT, [x, y]) {
        Some(true) if alpha == 255 => [r / 3, g / 3, b / 3, 255],
        Some(true) => [r / 2 + 127, g / 2 + 127, b / 2 + 127, alpha + 70],
        _ => [r, g, b, alpha],
    };
    (name, Texture::from_fn(SIDE, SIDE, texel))
}

fn tinted(name: &'static str, color: impl Fn(Vec2) -> Vec3) -> (&'static str, Texture) {
    let texel = |x, y| {
        color(Vec2::new(x as f32, y as f32) / (2 * SIDE) as f32).extend(255.0).to_array().map(|channel| channel as u8)
    };
    (name, Texture::from_fn(2 * SIDE, 2 * SIDE, texel))
}

pub fn all() -> Vec<(&'static str, Texture)> {
    let ripples = |at: Vec2| (1.0 - (clouds(at, 6, 11) * 2.0 - 1.0).abs()).powi(8);
    vec![
        labelled("nodraw", [214, 186, 84], 255),
        labelled("missing", [235, 90, 200], 255),
        labelled("sky", [120, 190, 245], 36),
        labelled("clip", [225, 80, 90], 50),
        labelled("trigger", [245, 150, 60], 50),
        labelled("hint", [190, 110, 240], 50),
        labelled("skip", [160, 170, 180], 24),
        tinted("water", |at| Vec3::new(34.0, 104.0, 150.0).lerp(Vec3::new(110.0, 176.0, 206.0), ripples(at) * 0.6)),
        tinted("glass", |at| Vec3::new(176.0, 214.0, 224.0) * (0.94 + 0.1 * clouds(at, 2, 12))),
    ]
}
