//! Sprites: `.spr` versions 1 (Quake), 2 (Half-Life) and 32 (true colour), or any single image.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use transom_core::bytes::Reader;
use transom_core::{ReadError, Texture};

const MAGIC: &[u8; 4] = b"IDSP";
const MAX_SIDE: u32 = 4096;
/// The images of a sprite become the layers of one array texture, and every adapter allows this many.
const MAX_IMAGES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub images: Vec<Texture>,
    /// Never empty.
    pub frames: Vec<Frame>,
}

/// One image, or a group that cycles by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub images: Range<usize>,
    /// When each image of a timed group ends, in seconds from its start.
    pub end_times: Vec<f32>,
}

impl Sprite {
    /// One frame for each image.
    pub fn from_images(images: Vec<Texture>) -> Self {
        let frames = (0..images.len()).map(|image| Frame { images: image..image + 1, end_times: Vec::new() }).collect();
        Self { images, frames }
    }

    /// The soft dot that stands in for a missing or broken sprite.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Sprite>> = LazyLock::new(|| {
            let dot = Texture::from_fn(32, 32, |x, y| {
                let falloff = (1.0 - (x as f32 - 15.5).hypot(y as f32 - 15.5) / 15.5).max(0.0);
                [255, 255, 255, (falloff * falloff * (3.0 - 2.0 * falloff) * 255.0) as u8]
            });
            Sprite::from_images(vec![dot]).into()
        });
        SHARED.clone()
    }

    /// The image for a particle's frame value, which wraps, at `clock` seconds.
    pub fn image_index(&self, frame: f32, clock: f32) -> usize {
        let count = self.frames.len();
        let wrapped = if frame == count as f32 { frame } else { frame.rem_euclid(count as f32) };
        let frame = &self.frames[(wrapped as usize).min(count - 1)];
        let Some(period) = frame.end_times.last() else { return frame.images.start };
        let shown = frame.end_times.iter().position(|end| *end > clock % period);
        frame.images.start + shown.unwrap_or(frame.images.len() - 1)
    }

    pub fn read(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        Self::read_with(bytes, extension, &quake_palette())
    }

    /// Quake's own sprites take their colours from the game's palette.
    pub fn read_with(bytes: &[u8], extension: &str, palette: &Palette) -> Result<Self, ReadError> {
        if extension == "spr" || bytes.starts_with(MAGIC) {
            read_spr(Reader::new(bytes), palette)
        } else {
            Ok(Self::from_images(vec![Texture::read(bytes, extension)?]))
        }
    }

    /// Writes version 32, with one frame for each image.
    pub fn write(&self) -> Vec<u8> {
        let width = self.images.iter().map(|image| image.width).max().unwrap_or(0);
        let height = self.images.iter().map(|image| image.height).max().unwrap_or(0);
        let radius = (width as f32).hypot(height as f32) / 2.0;
        let mut out = MAGIC.to_vec();
        out.extend(
            [32, 2, radius.to_bits(), width, height, self.images.len() as u32, 0, 0]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
        for image in &self.images {
            let (width, height) = (image.width as i32, image.height as i32);
            out.extend([0, -width / 2, height / 2, width, height].map(i32::to_le_bytes).as_flattened());
            out.extend(image.texels.as_flattened());
        }
        out
    }
}

pub type Palette = [[u8; 4]; 256];

fn read_spr(mut reader: Reader, shared: &Palette) -> Result<Sprite, ReadError> {
    if reader.array()? != *MAGIC {
        return Err(ReadError::at_offset(0, "not a sprite: it does not start with IDSP"));
    }
    let version = reader.i32()?;
    if ![1, 2, 32].contains(&version) {
        return Err(ReadError::at_offset(4, format!("sprite version {version} is unknown; 1, 2 and 32 are read")));
    }
    let _orientation = reader.i32()?;
    let format = if version == 2 { reader.i32()? } else { 0 };
    let _radius_and_size = reader.take(12)?;
    let count = reader.u32()?;
    let _beam_and_sync = reader.take(8)?;
    let palette = match version {
        1 => Some(with_hole(*shared)),
        2 => Some(read_palette(&mut reader, format)?),
        _ => None,
    };
    if count == 0 {
        return Err(reader.error("the sprite has no frames"));
    }

    let mut images = Vec::new();
    let frames = reader.list(count.into(), 21, "frames", |reader| {
        let kind = reader.i32()?;
        let mut end_times = Vec::new();
        match kind {
            0 => {}
            1 | 2 => {
                let count = reader.u32()?;
                end_times =
                    reader.list(count.into(), 4, "group times", |r| r.f32().map(|t| if t > 0.0 { t } else { 1.0 }))?;
                if end_times.is_empty() {
                    return Err(reader.error("a frame group is empty"));
                }
            }
            _ => return Err(reader.error(format!("frame kind {kind} is unknown"))),
        }
        let first = images.len();
        for _ in 0..end_times.len().max(1) {
            if images.len() == MAX_IMAGES {
                return Err(reader.error(format!("more than the limit of {MAX_IMAGES} images")));
            }
            images.push(read_image(reader, palette.as_ref())?);
        }
        if kind == 2 {
            // A group by viewing angle; a particle always shows its first image.
            end_times.clear();
        }
        Ok(Frame { images: first..images.len(), end_times })
    })?;
    Ok(Sprite { images, frames })
}

pub(crate) fn read_palette(reader: &mut Reader, format: i32) -> Result<Palette, ReadError> {
    let count = u16::from_le_bytes(reader.array()?);
    let mut palette = [[0, 0, 0, 255]; 256];
    let stored =
        palette.get_mut(..count.into()).ok_or_else(|| reader.error(format!("a palette of {count} colours")))?;
    for color in stored {
        color[..3].copy_from_slice(reader.take(3)?);
    }
    let [r, g, b, _] = palette[255];
    match format {
        2 => palette = std::array::from_fn(|index| [r, g, b, index as u8]),
        3 => palette = with_hole(palette),
        _ => {}
    }
    Ok(palette)
}

fn read_image(reader: &mut Reader, palette: Option<&Palette>) -> Result<Texture, ReadError> {
    let _origin = reader.take(8)?;
    let (width, height) = (reader.u32()?, reader.u32()?);
    if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
        return Err(reader.error(format!("a frame of {width} x {height} pixels; a side must be from 1 to {MAX_SIDE}")));
    }
    let count = u64::from(width * height);
    let texels = match palette {
        Some(palette) => reader.list(count, 1, "pixels", |reader| Ok(palette[usize::from(reader.u8()?)]))?,
        None => reader.list(count, 4, "pixels", Reader::array)?,
    };
    Ok(Texture::new(width, height, texels))
}

/// The last colour is transparent.
pub(crate) fn with_hole(mut palette: Palette) -> Palette {
    palette[255] = [0; 4];
    palette
}

pub fn quake_palette() -> Palette {
    let mut palette = [[0; 4]; 256];
    for (color, hex) in palette.iter_mut().zip(include_str!("quake_palette.txt").split_whitespace()) {
        *color = (u32::from_str_radix(hex, 16).unwrap_or(0) << 8 | 255).to_be_bytes();
    }
    palette
}
