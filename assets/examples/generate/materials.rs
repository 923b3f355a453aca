//! Tiling textures of 256 texels, which make two metres on a new brush.

use glam::{Vec2, Vec3};
use transom_core::Texture;

use crate::noise::{clouds, random, smooth};

const SIDE: u32 = 256;

pub fn all() -> Vec<(&'static str, Texture)> {
    vec![
        ("measure_grey", measure(Vec3::new(150.0, 153.0, 158.0))),
        ("measure_dark", measure(Vec3::new(78.0, 82.0, 92.0))),
        ("measure_orange", measure(Vec3::new(214.0, 122.0, 48.0))),
        ("measure_blue", measure(Vec3::new(66.0, 122.0, 176.0))),
        ("panel_light", paint(|x, y, at| panel(Vec3::new(222.0, 224.0, 222.0), [128, 256], x, y, at))),
        ("panel_dark", paint(|x, y, at| panel(Vec3::new(70.0, 76.0, 88.0), [128, 128], x, y, at))),
        ("floor_tiles", paint(|x, y, at| panel(Vec3::new(128.0, 136.0, 144.0), [128, 128], x, y, at))),
        ("brick", paint(brick)),
        ("plaster", paint(|_, _, at| Vec3::new(208.0, 200.0, 184.0) * (0.9 + 0.13 * clouds(at, 4, 1)))),
        ("concrete", paint(concrete)),
        ("paving", paint(paving)),
        ("planks", paint(planks)),
    ]
}

fn paint(color: impl Fn(u32, u32, Vec2) -> Vec3) -> Texture {
    Texture::from_fn(SIDE, SIDE, |x, y| {
        let [r, g, b] =
            color(x, y, Vec2::new(x as f32, y as f32) / SIDE as f32).to_array().map(|channel| channel as u8);
        [r, g, b, 255]
    })
}

/// Metre squares, with a fine line every quarter.
fn measure(base: Vec3) -> Texture {
    paint(|x, y, _| {
        let square = base * if (x / 128 + y / 128) % 2 == 0 { 1.0 } else { 0.92 };
        let on_line = |spacing: u32, width: u32| [x, y].iter().any(|at| (at + width / 2) % spacing < width);
        let line = if on_line(128, 2) { 0.45 } else { 0.14 * f32::from(on_line(32, 1)) };
        square.lerp(Vec3::splat(255.0), line)
    })
}

/// Courses of blocks, each shifted by half: a block's own random number, and how far inside it a texel lies.
pub fn courses(x: u32, y: u32, width: u32, height: u32) -> (f32, u32) {
    let x = (x + y / height % 2 * width / 2) % SIDE;
    let (u, v) = (x % width, y % height);
    (random(x / width, y / height, 7), u.min(width - 1 - u).min(v).min(height - 1 - v))
}

fn brick(x: u32, y: u32, at: Vec2) -> Vec3 {
    let (tone, inside) = courses(x, y, 64, 16);
    let clay =
        Vec3::new(146.0, 78.0, 58.0).lerp(Vec3::new(178.0, 108.0, 78.0), tone) * if inside == 1 { 0.88 } else { 1.0 };
    (if inside == 0 { Vec3::new(176.0, 166.0, 150.0) } else { clay }) * (0.84 + 0.28 * clouds(at, 16, 2))
}

fn concrete(x: u32, y: u32, at: Vec2) -> Vec3 {
    let tie_hole = Vec2::new((x % 128) as f32 - 64.0, (y % 64) as f32 - 32.0).length() < 2.5;
    let shade = if tie_hole || x == 0 || y.is_multiple_of(128) { 0.72 } else { 1.0 };
    Vec3::new(160.0, 160.0, 156.0) * shade * (0.86 + 0.22 * clouds(at, 4, 3))
}

fn paving(x: u32, y: u32, at: Vec2) -> Vec3 {
    let (tone, inside) = courses(x, y, 128, 64);
    let joint = [0.6, 0.88].get(inside as usize).unwrap_or(&1.0);
    Vec3::new(140.0, 138.0, 134.0).lerp(Vec3::new(166.0, 160.0, 150.0), tone) * *joint * (0.88 + 0.2 * clouds(at, 8, 4))
}

fn planks(x: u32, y: u32, at: Vec2) -> Vec3 {
    let (tone, inside) = courses(x, y, 256, 32);
    let grain = smooth(at + tone, [4, 128], 5);
    Vec3::new(138.0, 98.0, 62.0).lerp(Vec3::new(172.0, 130.0, 86.0), tone)
        * (0.85 + 0.22 * grain)
        * if inside == 0 { 0.55 } else { 1.0 }
}

fn panel(base: Vec3, [width, height]: [u32; 2], x: u32, y: u32, at: Vec2) -> Vec3 {
    let (u, v) = (x % width, y % height);
    let seam = [0.45, 0.8, 1.06].get(u.min(width - 1 - u).min(v).min(height - 1 - v) as usize).unwrap_or(&1.0);
    base * *seam * (0.93 + 0.06 * random(x / width, y / height, 9) + 0.06 * clouds(at, 4, 6))
}
