//! White sprites, which scripts tint.

use glam::Vec2;
use transom_codecs::sprite::Sprite;
use transom_core::Texture;

use crate::noise::clouds;

pub fn all() -> Vec<(&'static str, Vec<u8>)> {
    let frames = |count, frame: fn(u32) -> Texture| Sprite::from_images((0..count).map(frame).collect()).write();
    vec![
        ("glow.png", paint(|at| (1.0, fade(at.length()))).to_png()),
        ("spark.png", paint(|at| (1.0, fade(at.length() * 2.4) * 1.6 + fade(at.length()).powi(2) * 0.45)).to_png()),
        ("streak.png", paint(|at| (1.0, fade((at * Vec2::new(9.0, 1.0)).length()) * 1.4)).to_png()),
        ("smoke.spr", frames(4, smoke)),
        ("flame.spr", frames(8, flame)),
    ]
}

/// From a point between (-1, -1) at the top left and (1, 1), to brightness and opacity.
fn paint(shade: impl Fn(Vec2) -> (f32, f32)) -> Texture {
    Texture::from_fn(64, 64, |x, y| {
        let (brightness, opacity) = shade((Vec2::new(x as f32, y as f32) - 31.5) / 31.5);
        [brightness, brightness, brightness, opacity].map(|channel| (channel * 255.0) as u8)
    })
}

/// From 1 at distance 0, smoothly to 0 at distance 1.
fn fade(distance: f32) -> f32 {
    let t = (1.0 - distance).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn smoke(frame: u32) -> Texture {
    paint(|at| {
        let billow = clouds(at * 0.5, 4, frame * 10);
        (0.7 + 0.3 * billow, fade(at.length() * (1.45 - 0.45 * billow)) * (0.5 + billow))
    })
}

/// The noise rises by one whole tile over the frames, so they loop.
fn flame(frame: u32) -> Texture {
    paint(|at| {
        let lick = clouds(at * Vec2::new(0.6, 0.3) + Vec2::Y * frame as f32 / 8.0, 4, 9);
        let tapered = Vec2::new((at.x + (lick - 0.5) * 0.5) * (1.5 - at.y * 0.7), at.y);
        (1.0, fade(tapered.length()) * (0.2 + 1.9 * lick) * fade(at.length()).sqrt())
    })
}
