use glam::{FloatExt, Vec2};

/// A repeatable number from 0 to 1 for a cell.
pub fn random(x: u32, y: u32, seed: u32) -> f32 {
    let mixed = [x, y, seed].into_iter().fold(0x9e37_79b9u32, |hash, value| {
        let hash = (hash ^ value).wrapping_mul(0x85eb_ca6b);
        (hash ^ hash >> 15).wrapping_mul(0xc2b2_ae35) ^ hash >> 13
    });
    (mixed >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from 0 to 1 that tiles over the unit square.
pub fn smooth(at: Vec2, cells: [u32; 2], seed: u32) -> f32 {
    let scaled = at.rem_euclid(Vec2::ONE) * Vec2::new(cells[0] as f32, cells[1] as f32);
    let (cell, blend) = (scaled.as_uvec2(), scaled.fract().map(|t| t * t * (3.0 - 2.0 * t)));
    let corner = |dx, dy| random((cell.x + dx) % cells[0], (cell.y + dy) % cells[1], seed);
    corner(0, 0).lerp(corner(1, 0), blend.x).lerp(corner(0, 1).lerp(corner(1, 1), blend.x), blend.y)
}

pub fn clouds(at: Vec2, cells: u32, seed: u32) -> f32 {
    (0..4).map(|octave| smooth(at, [cells << octave; 2], seed + octave) / (2 << octave) as f32).sum::<f32>() / 0.9375
}
