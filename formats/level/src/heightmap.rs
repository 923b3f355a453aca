//! Heights as images: 16-bit grey PNG, or bare little-endian squares (`.r16`, `.raw`). The top row is toward -Z.

use std::io::Cursor;

use glam::{FloatExt, UVec2, Vec2};
use image::{ImageBuffer, ImageFormat, Luma};
use transom_core::ReadError;

use crate::Terrain;

pub const EXTENSIONS: [&str; 3] = ["png", "r16", "raw"];

pub struct Heightmap(ImageBuffer<Luma<u16>, Vec<u16>>);

impl Heightmap {
    pub fn read(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        if bytes.starts_with(b"\x89PNG") || extension == "png" {
            return Ok(Self(
                image::load_from_memory_with_format(bytes, ImageFormat::Png).map_err(ReadError::new)?.into_luma16(),
            ));
        }
        let (side, values) =
            ((bytes.len() / 2).isqrt(), bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)));
        let is_square = side > 1 && side * side * 2 == bytes.len();
        let image = if is_square { ImageBuffer::from_raw(side as u32, side as u32, values.collect()) } else { None };
        image.map(Self).ok_or_else(|| ReadError::new("a heightmap must be a PNG, or a square of 16-bit values"))
    }

    /// Stretches it over a terrain. Black and white become these heights above its position.
    pub fn apply(&self, terrain: &mut Terrain, [black, white]: [f32; 2]) {
        let last = UVec2::from(self.0.dimensions()) - 1;
        let scale = last.as_vec2() / terrain.cells().as_vec2();
        let value = |at: UVec2| f32::from(self.0[at.min(last).into()].0[0]) / 65535.0;
        terrain.change_all(|place, _, sample| {
            let at: Vec2 = place.as_vec2() * scale;
            let row = |down: u32| {
                let first = at.as_uvec2() + UVec2::Y * down;
                value(first).lerp(value(first + UVec2::X), at.x.fract())
            };
            sample.set_height(black.lerp(white, row(0).lerp(row(1), at.y.fract())));
        });
    }

    /// With the heights that black and white stand for: the lowest and the highest, to the metre.
    pub fn of(terrain: &Terrain) -> (Self, [f32; 2]) {
        let (bounds, size, base) = (terrain.bounds(), terrain.cells() + 1, terrain.position.y as f32);
        let black = (bounds.min.y - base).floor();
        let white = (bounds.max.y - base).ceil().max(black + 1.0);
        let value = |x, z| f32::inverse_lerp(black, white, terrain.sample(UVec2::new(x, z)).height()) * 65535.0;
        (Self(ImageBuffer::from_fn(size.x, size.y, |x, z| Luma([value(x, z).round() as u16]))), [black, white])
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.0.write_to(&mut png, ImageFormat::Png).expect("a non-empty image encodes into memory");
        png.into_inner()
    }
}
