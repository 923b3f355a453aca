//! Large maps as GPUs keep them: block-compressed, with all their levels.

use std::io::Read;

use block_compression::CompressionVariant;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use glam::UVec2;
use image_dds::ddsfile::Dds;
use image_dds::{ImageFormat, Surface};
use xxhash_rust::xxh3::xxh3_128;

use super::{MapUse, Texture};

/// Changing how blocks are made needs a new one, or caches would answer with the old result.
const VERSION: u8 = 1;
/// A smaller map saves too little to be worth the loss.
const LARGE_TEXELS: u32 = 512 * 512;
const DDS_HEADER_BYTES: u64 = 148;

/// Where blocks are found again, as files. What it lacks or has wrong only costs time.
pub trait BlockCache: Send + Sync {
    fn get(&self, key: u128) -> Option<Vec<u8>>;
    fn keep(&self, _key: u128, _file: &dyn Fn() -> Vec<u8>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockFormat {
    /// Three channels.
    Bc1,
    /// With alpha.
    Bc3,
    /// A normal's X and Y.
    Bc5,
}

impl BlockFormat {
    /// None for a map that is small, or is no whole number of blocks.
    pub fn of(texture: &Texture, usage: MapUse) -> Option<Self> {
        let size = texture.full_size();
        (size.element_product() > LARGE_TEXELS && size % 4 == UVec2::ZERO).then(|| match usage {
            MapUse::Normals => Self::Bc5,
            _ if texture.texels.iter().all(|texel| texel[3] == 255) => Self::Bc1,
            _ => Self::Bc3,
        })
    }

    /// Of one level.
    pub fn bytes(self, size: UVec2) -> usize {
        ((size + 3) / 4).element_product() as usize * if self == Self::Bc1 { 8 } else { 16 }
    }
}

#[derive(Debug, PartialEq)]
pub struct Blocks {
    pub format: BlockFormat,
    pub size: UVec2,
    /// Of each level in turn, down to one texel.
    pub bytes: Vec<u8>,
}

fn level_sizes(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..=size.max_element().ilog2()).map(move |level| (size >> level).max(UVec2::ONE))
}

impl Blocks {
    pub fn key(texture: &Texture, usage: MapUse) -> u128 {
        xxh3_128(format!("{VERSION} {} {} {usage:?}", texture.content_hash(), texture.full_size()).as_bytes())
    }

    /// None for a map that has no [`BlockFormat`].
    pub fn of(texture: &Texture, usage: MapUse, cache: Option<&dyn BlockCache>) -> Option<Self> {
        let (format, key) = (BlockFormat::of(texture, usage)?, Self::key(texture, usage));
        let kept = cache.and_then(|cache| Self::from_file(&cache.get(key)?, format, texture.full_size()));
        Some(kept.unwrap_or_else(|| {
            let made = Self::encode(texture, usage, format);
            cache.inspect(|cache| cache.keep(key, &|| made.to_file()));
            made
        }))
    }

    fn encode(texture: &Texture, usage: MapUse, format: BlockFormat) -> Self {
        let variant = [CompressionVariant::BC1, CompressionVariant::BC3, CompressionVariant::BC5][format as usize];
        let mut bytes = Vec::new();
        for mut level in texture.mipmaps(usage, u32::MAX) {
            let [width, height] = [level.width, level.height].map(|side| side.next_multiple_of(4));
            if (width, height) != (level.width, level.height) {
                level =
                    Texture::from_fn(width, height, |x, y| level.at(x.min(level.width - 1), y.min(level.height - 1)));
            }
            let start = bytes.len();
            bytes.resize(start + format.bytes(UVec2::new(width, height)), 0);
            let texels = level.texels.as_flattened();
            block_compression::encode::compress_rgba8(variant, texels, &mut bytes[start..], width, height, width * 4);
        }
        Self { format, size: texture.full_size(), bytes }
    }

    pub fn level_count(&self) -> u32 {
        level_sizes(self.size).count() as u32
    }

    /// Without the levels that have a longer side. None if the largest that is left is no whole number of blocks.
    pub fn within(mut self, max_side: u32) -> Option<Self> {
        let dropped = level_sizes(self.size).take_while(|size| size.max_element() > max_side);
        self.bytes.drain(..dropped.map(|size| self.format.bytes(size)).sum::<usize>());
        self.size = level_sizes(self.size).find(|size| size.max_element() <= max_side)?;
        (self.size % 4 == UVec2::ZERO).then_some(self)
    }

    /// A gzipped DDS.
    pub fn to_file(&self) -> Vec<u8> {
        let image_format =
            [ImageFormat::BC1RgbaUnorm, ImageFormat::BC3RgbaUnorm, ImageFormat::BC5RgUnorm][self.format as usize];
        let (UVec2 { x: width, y: height }, mipmaps) = (self.size, self.level_count());
        let surface = Surface { width, height, depth: 1, layers: 1, mipmaps, image_format, data: &self.bytes };
        let mut file = GzEncoder::new(Vec::new(), Compression::fast());
        surface.to_dds().expect("DDS has these formats").write(&mut file).expect("it is written into memory");
        file.finish().expect("it is written into memory")
    }

    /// None unless it is whole, and as long as that format and size are.
    fn from_file(file: &[u8], format: BlockFormat, size: UVec2) -> Option<Self> {
        let length: usize = level_sizes(size).map(|size| format.bytes(size)).sum();
        let dds = Dds::read(GzDecoder::new(file).take(DDS_HEADER_BYTES + length as u64 + 1)).ok()?;
        (dds.data.len() == length).then_some(Self { format, size, bytes: dds.data })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_come_back_from_their_file_and_a_damaged_one_is_refused() {
        let ramp = Texture::from_fn(1028, 260, |x, y| [(x / 5) as u8, (y / 2) as u8, 9, 255]);
        let blocks = Blocks::of(&ramp, MapUse::Color, None).expect("it is large");
        let (mut file, Blocks { format, size, .. }) = (blocks.to_file(), &blocks);
        assert_eq!(Blocks::from_file(&file, *format, *size).as_ref(), Some(&blocks));

        let mut dds = Vec::new();
        GzDecoder::new(&file[..]).read_to_end(&mut dds).expect("it is gzipped");
        let decoded = Texture::read(&dds, "dds").expect("it is a DDS");
        let pairs = decoded.texels.as_flattened().iter().zip(ramp.texels.as_flattened());
        assert!(pairs.map(|(one, other)| one.abs_diff(*other)).max() <= Some(6));

        let middle = file.len() / 2;
        file[middle] ^= 1;
        assert_eq!(Blocks::from_file(&file, *format, *size), None);
    }

    #[test]
    fn the_largest_levels_can_be_dropped_while_whole_blocks_are_left() {
        let clear = Texture::from_fn(1024, 264, |_, _| [7; 4]);
        let within = |side| Blocks::of(&clear, MapUse::Blended, None)?.within(side);
        let half = within(512).expect("132 is 33 blocks");
        assert_eq!((half.format, half.size, half.level_count()), (BlockFormat::Bc3, UVec2::new(512, 132), 10));
        assert_eq!(half.bytes.len(), level_sizes(half.size).map(|size| half.format.bytes(size)).sum::<usize>());
        assert_eq!(within(256), None);
    }
}
