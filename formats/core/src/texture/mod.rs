//! Images: PNG, JPEG, WebP, TGA, DDS, KTX2 and PCX in, PNG out.

mod blocks;
mod decode;
mod file;
mod mapping;
mod mipmaps;

use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use image::{ImageFormat, RgbaImage, imageops};

pub use self::blocks::{BlockCache, BlockFormat, Blocks};
pub(crate) use self::decode::read_cube_faces;
pub use self::file::ImageFile;
pub use self::mapping::{Mapping, Sampler, Wrap};
pub use self::mipmaps::MapUse;

/// A `.wal` needs its game's palette, so it is read as an asset and not here.
pub const EXTENSIONS: [&str; 9] = ["dds", "png", "tga", "jpg", "jpeg", "pcx", "wal", "webp", "ktx2"];

/// sRGB texels with straight alpha, top row first. Never empty.
#[derive(Clone, PartialEq)]
pub struct Texture {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[u8; 4]>,
    /// What an asset's image was read from. If that is large, the fields above are of a smaller copy.
    pub file: Option<Arc<ImageFile>>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{})", self.width, self.height)
    }
}

impl Texture {
    pub fn new(width: u32, height: u32, texels: Vec<[u8; 4]>) -> Self {
        Self { width, height, texels, file: None }
    }

    pub fn from_fn(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let texels = (0..width * height).map(|index| texel(index % width, index / width)).collect();
        Self::new(width, height, texels)
    }

    /// The magenta chequerboard that stands in for a missing or broken image.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            let texel = |x, y| if (x / 32 + y / 32) % 2 == 0 { [235, 40, 200, 255] } else { [40, 30, 44, 255] };
            Texture::from_fn(128, 128, texel).into()
        });
        SHARED.clone()
    }

    /// In its full size.
    pub fn to_png(&self) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.full().to_image().write_to(&mut png, ImageFormat::Png).expect("a non-empty image encodes into memory");
        png.into_inner()
    }

    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.texels[(y * self.width + x) as usize]
    }

    /// The mean colour, in linear light.
    pub fn mean(&self) -> glam::Vec3 {
        let sampled = self.texels.iter().step_by(self.texels.len() / 1021 + 1);
        let linear = |[r, g, b, _]: &[u8; 4]| {
            glam::Vec3::from([r, g, b].map(|channel| srgb_to_linear(f32::from(*channel) / 255.0)))
        };
        sampled.clone().map(linear).sum::<glam::Vec3>() / sampled.len() as f32
    }

    pub fn resized(&self, width: u32, height: u32) -> Self {
        Self::from_image(imageops::resize(&self.to_image(), width, height, imageops::FilterType::Triangle))
    }

    pub fn premultiplied(&self) -> Self {
        let scale = |channel: u8, alpha: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        let texels = self.texels.iter().map(|&[r, g, b, a]| [scale(r, a), scale(g, a), scale(b, a), a]).collect();
        Self::new(self.width, self.height, texels)
    }

    fn from_image(image: RgbaImage) -> Self {
        let (width, height) = image.dimensions();
        // A large one is not held twice.
        let texels = bytemuck::cast_slice_box(image.into_raw().into_boxed_slice());
        Self::new(width, height, texels.into_vec())
    }

    fn to_image(&self) -> RgbaImage {
        RgbaImage::from_fn(self.width, self.height, |x, y| self.at(x, y).into())
    }
}

/// A Radiance picture of linear light, top row first.
pub fn to_hdr(width: u32, pixels: &[[f32; 3]]) -> Vec<u8> {
    let (mut file, pixels) = (Vec::new(), Vec::from_iter(pixels.iter().copied().map(image::Rgb)));
    let encoder = image::codecs::hdr::HdrEncoder::new(&mut file);
    encoder.encode(&pixels, width as usize, pixels.len() / width as usize).expect("whole rows encode into memory");
    file
}

pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}
