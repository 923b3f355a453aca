//! The readers of image files.

use std::io::Cursor;

use image::{ImageFormat, ImageReader, RgbaImage};
use image_dds::ddsfile::{Caps2, Dds, PixelFormatFlags};

use super::Texture;
use crate::ReadError;

const MAX_SIDE: u32 = 16384;

impl Texture {
    /// Goes by content; only TGA and PCX, which have no signature, need `extension`.
    pub fn read(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        if bytes.starts_with(b"DDS ") {
            return read_dds(&open_dds(bytes)?, 0);
        }
        if bytes.starts_with(b"\xabKTX 20") {
            return read_ktx2(bytes);
        }
        if extension == "pcx" {
            return read_pcx(bytes);
        }
        let format = match image::guess_format(bytes) {
            _ if extension == "tga" && !bytes.starts_with(b"\x89PNG") => ImageFormat::Tga,
            Ok(format) => format,
            Err(_) => return Err(ReadError::new("not a PNG, JPEG, WebP, TGA, DDS or KTX2 image")),
        };
        let reader = || ImageReader::with_format(Cursor::new(bytes), format);
        let (width, height) = reader().into_dimensions().map_err(ReadError::new)?;
        check_size(width, height)?;
        check_density(width, height, bytes)?;
        Ok(Self::from_image(reader().decode().map_err(ReadError::new)?.into_rgba8()))
    }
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
    Ok(Texture::new(width, height, rgb.into_iter().map(|[r, g, b]| [r, g, b, 255]).collect()))
}

fn read_ktx2(bytes: &[u8]) -> Result<Texture, ReadError> {
    let refusal = |error| ReadError::new(format!("not a Basis Universal image that can be read ({error:?})"));
    let transcoder = basisu::Transcoder::new(bytes).map_err(refusal)?;
    let (width, height) = transcoder.base_dimensions();
    check_size(width, height)?;
    check_density(width, height, bytes)?;
    let rgba = transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(refusal)?;
    let image =
        RgbaImage::from_raw(width, height, rgba).filter(|image| image.as_raw().len() == (width * height * 4) as usize);
    image.map(Texture::from_image).ok_or_else(|| ReadError::new("its first level is not of the image's size"))
}

/// No image that is worth its size packs this tightly, so such a header lies.
fn check_density(width: u32, height: u32, bytes: &[u8]) -> Result<(), ReadError> {
    let texels = u64::from(width) * u64::from(height);
    if texels > (bytes.len() as u64 * 10_000).max(1 << 22) {
        return Err(ReadError::new(format!("too short for {width} x {height} pixels: is it cut off?")));
    }
    Ok(())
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
        return Ok(Texture::new(width, height, texels.collect()));
    }
    let image_format = image_dds::dds_image_format(dds).map_err(|_| ReadError::new("an unknown DDS pixel format"))?;
    let surface = image_dds::Surface { width, height, depth: 1, layers: 1, mipmaps: 1, image_format, data };
    let decoded = surface.decode_rgba8().map_err(|_| cut_off())?;
    let mut texture = Texture::new(width, height, bytemuck::cast_slice(&decoded.data).to_vec());
    // It holds a normal's X and Y alone.
    if matches!(image_format, image_dds::ImageFormat::BC5RgUnorm | image_dds::ImageFormat::BC5RgSnorm) {
        for [x, y, z, _] in &mut texture.texels {
            let across = glam::vec2(f32::from(*x), f32::from(*y)) / 127.5 - 1.0;
            *z = ((1.0 - across.length_squared()).max(0.0).sqrt() * 127.5 + 128.0) as u8;
        }
    }
    Ok(texture)
}
