//! Images: PNG, JPEG, TGA, DDS and PCX in, PNG out.

use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use image::{ImageFormat, ImageReader, RgbaImage, imageops};
use image_dds::ddsfile::{Caps2, Dds, PixelFormatFlags};

use crate::ReadError;

/// A `.wal` needs its game's palette, so it is read as an asset and not here.
pub const EXTENSIONS: [&str; 7] = ["dds", "png", "tga", "jpg", "jpeg", "pcx", "wal"];
const MAX_SIDE: u32 = 16384;

/// sRGB texels with straight alpha, top row first. Never empty.
#[derive(Clone, PartialEq)]
pub struct Texture {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[u8; 4]>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texture({}x{})", self.width, self.height)
    }
}

impl Texture {
    pub fn from_fn(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let texels = (0..width * height).map(|index| texel(index % width, index / width)).collect();
        Self { width, height, texels }
    }

    /// The magenta chequerboard that stands in for a missing or broken image.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            let texel = |x, y| if (x / 32 + y / 32) % 2 == 0 { [235, 40, 200, 255] } else { [40, 30, 44, 255] };
            Texture::from_fn(128, 128, texel).into()
        });
        SHARED.clone()
    }

    /// Goes by content; only TGA and PCX, which have no signature, need `extension`.
    pub fn read(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        if bytes.starts_with(b"DDS ") {
            return read_dds(&open_dds(bytes)?, 0);
        }
        if extension == "pcx" {
            return read_pcx(bytes);
        }
        let format = match image::guess_format(bytes) {
            _ if extension == "tga" && !bytes.starts_with(b"\x89PNG") => ImageFormat::Tga,
            Ok(format) => format,
            Err(_) => return Err(ReadError::new("not a PNG, JPEG, TGA or DDS image")),
        };
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(ReadError::new)?;
        check_size(width, height)?;
        // No supported codec packs this tightly, so such a header lies.
        if u64::from(width) * u64::from(height) > bytes.len() as u64 * 10_000 {
            return Err(ReadError::new(format!("too short for {width} x {height} pixels: is it cut off?")));
        }
        Ok(Self::from_image(&reader().decode().map_err(ReadError::new)?.into_rgba8()))
    }

    pub fn to_png(&self) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.to_image().write_to(&mut png, ImageFormat::Png).expect("a non-empty image encodes into memory");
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
        Self::from_image(&imageops::resize(&self.to_image(), width, height, imageops::FilterType::Triangle))
    }

    pub fn premultiplied(&self) -> Self {
        let scale = |channel: u8, alpha: u8| ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8;
        let texels = self.texels.iter().map(|&[r, g, b, a]| [scale(r, a), scale(g, a), scale(b, a), a]).collect();
        Self { texels, ..*self }
    }

    /// The next smaller mipmap level, if there is one.
    pub fn halved(&self) -> Option<Self> {
        (self.width > 1 || self.height > 1).then(|| {
            Self::from_fn((self.width / 2).max(1), (self.height / 2).max(1), |x, y| {
                let (right, below) = ((2 * x + 1).min(self.width - 1), (2 * y + 1).min(self.height - 1));
                let four = [self.at(2 * x, 2 * y), self.at(right, 2 * y), self.at(2 * x, below), self.at(right, below)];
                std::array::from_fn(|c| ((four.iter().map(|texel| u32::from(texel[c])).sum::<u32>() + 2) / 4) as u8)
            })
        })
    }

    fn from_image(image: &RgbaImage) -> Self {
        Self { width: image.width(), height: image.height(), texels: bytemuck::cast_slice(image.as_raw()).to_vec() }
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

fn read_pcx(bytes: &[u8]) -> Result<Texture, ReadError> {
    let mut reader = pcx::Reader::from_mem(bytes).map_err(ReadError::new)?;
    let (width, height) = (u32::from(reader.width()), u32::from(reader.height()));
    check_size(width, height)?;
    // A run of two bytes gives at most 63 bytes of eight pixels.
    if (width * height) as usize > bytes.len() * 256 {
        return Err(ReadError::new(format!("too short for {width} x {height} pixels: is it cut off?")));
    }
    let mut rgb = vec![[0; 3]; (width * height) as usize];
    reader.read_rgb_pixels(rgb.as_flattened_mut()).map_err(ReadError::new)?;
    Ok(Texture { width, height, texels: rgb.into_iter().map(|[r, g, b]| [r, g, b, 255]).collect() })
}

fn check_size(width: u32, height: u32) -> Result<(), ReadError> {
    if (1..=MAX_SIDE).contains(&width) && (1..=MAX_SIDE).contains(&height) {
        return Ok(());
    }
    Err(ReadError::new(format!("{width} x {height} pixels; a side must be from 1 to {MAX_SIDE}")))
}

fn open_dds(bytes: &[u8]) -> Result<Dds, ReadError> {
    Dds::read(bytes).map_err(|error| ReadError::new(format!("bad DDS header: {error}")))
}

/// The six faces of a DDS cube map. None for any other file.
pub(crate) fn read_cube_faces(bytes: &[u8]) -> Result<Option<Vec<Texture>>, ReadError> {
    let dds = bytes.starts_with(b"DDS ").then(|| open_dds(bytes)).transpose()?;
    let cube = dds.filter(|dds| dds.header.caps2.contains(Caps2::CUBEMAP));
    cube.map(|dds| (0..6).map(|face| read_dds(&dds, dds.data.len() / 6 * face)).collect()).transpose()
}

/// The level that starts at `offset`. Stored mipmap chains are often partial, so they are rebuilt.
fn read_dds(dds: &Dds, offset: usize) -> Result<Texture, ReadError> {
    let (width, height, data) = (dds.header.width, dds.header.height, &dds.data[offset..]);
    check_size(width, height)?;
    let cut_off = || ReadError::new(format!("too short for {width} x {height} pixels: is it cut off?"));
    let pixels = &dds.header.spf;
    if !pixels.flags.contains(PixelFormatFlags::FOURCC) {
        // Uncompressed layouts are told by bit masks, and image_dds knows only some of those in real files.
        let size = match pixels.rgb_bit_count {
            Some(bits @ (8 | 16 | 24 | 32)) => bits as usize / 8,
            _ => return Err(ReadError::new("a DDS pixel must have 8, 16, 24 or 32 bits")),
        };
        let data = data.get(..width as usize * height as usize * size).ok_or_else(cut_off)?;
        let is_grey = pixels.flags.contains(PixelFormatFlags::LUMINANCE);
        let grey = is_grey.then(|| u32::MAX >> (32 - 8 * size) & !pixels.a_bit_mask.unwrap_or(0));
        let masks =
            [pixels.r_bit_mask.or(grey), pixels.g_bit_mask.or(grey), pixels.b_bit_mask.or(grey), pixels.a_bit_mask];
        let texels = data.chunks_exact(size).map(|pixel| {
            let bits = pixel.iter().rev().fold(0, |bits, byte| bits << 8 | u32::from(*byte));
            masks.map(|mask| match mask {
                None | Some(0) => 255,
                Some(mask) => (u64::from(bits & mask) * 255 / u64::from(mask)) as u8,
            })
        });
        return Ok(Texture { width, height, texels: texels.collect() });
    }
    let image_format = image_dds::dds_image_format(dds).map_err(|_| ReadError::new("an unknown DDS pixel format"))?;
    let surface = image_dds::Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
    let decoded = surface.decode_rgba8().map_err(|_| cut_off())?;
    Ok(Texture { width, height, texels: bytemuck::cast_slice(&decoded.data).to_vec() })
}
