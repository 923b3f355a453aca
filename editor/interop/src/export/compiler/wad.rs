//! Writes a WAD2 or a WAD3, marked so that it can be told from any other.

use std::collections::{BTreeSet, HashMap};

use color_quant::NeuQuant;
use transom_codecs::palette::Palette;
use transom_core::Texture;

/// It follows the directory, with a hash of all before it. Readers go by offsets, and never see it.
const MARK: &[u8; 8] = b"Transom\0";
const HOLE: u8 = 255;
/// In Quake's palette, the colours from here on take no light.
const FULLBRIGHT: usize = 224;
const MIP_LEVELS: usize = 4;

/// Its sides are multiples of 16.
pub(super) struct Entry {
    pub name: String,
    pub image: Texture,
    /// It may use the colours that take no light.
    pub glows: bool,
}

/// Whether an export wrote it, and nothing has changed it since.
pub fn is_own_wad(bytes: &[u8]) -> bool {
    bytes.split_last_chunk().is_some_and(|(body, end): (_, &[u8; 16])| end[..] == mark(body))
}

fn mark(body: &[u8]) -> Vec<u8> {
    [*MARK, xxhash_rust::xxh3::xxh3_64(body).to_le_bytes()].concat()
}

/// A WAD2 if the textures share a palette, and else a WAD3.
pub(super) fn write(entries: &[Entry], shared: Option<&Palette>) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let (magic, kind) = if shared.is_some() { (b"WAD2", 0x44) } else { (b"WAD3", 0x43) };
    let (mut file, mut directory) = ([*magic, word(entries.len()), [0; 4]].concat(), Vec::new());
    for entry in entries {
        let (start, mut name) = (file.len(), transom_core::text::encode(&entry.name));
        name.truncate(15);
        name.resize(16, 0);
        let has_holes = entry.name.starts_with('{');
        let palette = shared.copied().unwrap_or_else(|| own_palette(&entry.image, has_holes));
        let usable = match shared {
            Some(_) if !entry.glows => FULLBRIGHT,
            _ => palette.len() - usize::from(has_holes || shared.is_some()),
        };
        let mut nearest = HashMap::new();
        let mut index = |&[red, green, blue, alpha]: &[u8; 4]| match has_holes && alpha < 128 {
            true => HOLE,
            false => *nearest.entry([red, green, blue]).or_insert_with_key(|color| closest(&palette[..usable], color)),
        };
        let images = std::iter::successors(Some(entry.image.clone()), Texture::halved).take(MIP_LEVELS);
        let levels = Vec::from_iter(images.map(|image| Vec::from_iter(image.texels.iter().map(&mut index))));

        file.extend(name.iter().chain(&entry.image.width.to_le_bytes()).chain(&entry.image.height.to_le_bytes()));
        let mut offset = 40;
        for level in &levels {
            file.extend(word(offset));
            offset += level.len();
        }
        file.extend(levels.concat());
        if shared.is_none() {
            file.extend(
                [&256u16.to_le_bytes(), &palette.map(|[red, green, blue, _]| [red, green, blue]).concat()[..], &[0; 2]]
                    .concat(),
            );
        }
        let size = word(file.len() - start);
        directory.extend([word(start), size, size, [kind, 0, 0, 0]].concat().into_iter().chain(name));
    }
    let start = word(file.len());
    file[8..12].copy_from_slice(&start);
    file.extend(directory);
    file.extend(mark(&file));
    file
}

fn closest(colors: &[[u8; 4]], to: &[u8; 3]) -> u8 {
    let [red, green, blue] = to.map(i32::from);
    let distance = |&[r, g, b, _]: &[u8; 4]| {
        let (r, g, b) = (i32::from(r) - red, i32::from(g) - green, i32::from(b) - blue);
        // A change of hue shows more than one of brightness.
        r * r + g * g + b * b + (r - g) * (r - g) + (b - g) * (b - g)
    };
    colors.iter().enumerate().min_by_key(|(_, color)| distance(color)).map_or(0, |(index, _)| index as u8)
}

/// An image with few enough colours keeps them all.
fn own_palette(image: &Texture, has_holes: bool) -> Palette {
    let (room, mut palette) = (256 - usize::from(has_holes), [[0, 0, 255, 255]; 256]);
    let shown = image.texels.iter().filter(|texel| !has_holes || texel[3] >= 128);
    let shown = Vec::from_iter(shown.map(|&[red, green, blue, _]| [red, green, blue, 255]));
    let distinct = BTreeSet::from_iter(shown.iter().copied());
    let colors = match distinct.len() <= room {
        true => distinct.into_iter().flatten().collect(),
        false => NeuQuant::new((shown.len() / 16_384).clamp(1, 30) as i32, room, shown.as_flattened()).color_map_rgba(),
    };
    for (entry, color) in palette.iter_mut().zip(colors.chunks_exact(4)) {
        entry.copy_from_slice(color);
    }
    palette
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wad3_reads_back_with_its_colours_and_holes_and_an_edit_makes_it_anothers() {
        let image = Texture::from_fn(32, 16, |x, y| if x == y { [0; 4] } else { [x as u8 * 8, 40, 90, 255] });
        let mut bytes = write(&[Entry { name: "{grate".into(), image: image.clone(), glows: false }], None);
        let textures = transom_codecs::wad::read(&bytes).expect("it is a WAD");
        assert_eq!(textures[0].0.as_str(), "wad/{grate.tga");
        assert!(Texture::read(&textures[0].1, "tga").expect("it is an image").texels == image.texels);
        assert!(is_own_wad(&bytes));
        bytes[60] ^= 1;
        assert!(!is_own_wad(&bytes) && !is_own_wad(b"WAD3"));
    }
}
