//! WAD2 (Quake) and WAD3 (Half-Life) texture files, which serve as asset roots.

use transom_core::bytes::Reader;
use transom_core::{AssetPath, ReadError};

use crate::sprite::{Palette, quake_palette};

const MAX_SIDE: u32 = 4096;

#[derive(Default)]
pub struct Wad {
    /// Each as `wad/NAME.tga`, so that nothing else need know about WADs.
    pub textures: Vec<(AssetPath, Vec<u8>)>,
    /// About the first entry that is damaged. All such are left out.
    pub damage: Option<ReadError>,
}

/// With the usual palette.
pub fn read(bytes: &[u8]) -> Result<Vec<(AssetPath, Vec<u8>)>, ReadError> {
    read_with(bytes, &quake_palette()).map(|wad| wad.textures)
}

/// A WAD2 takes its colours from the game's palette.
pub fn read_with(bytes: &[u8], shared: &Palette) -> Result<Wad, ReadError> {
    let mut file = Reader::new(bytes);
    let (texture_kind, has_palettes) = match file.array().as_ref() {
        Ok(b"WAD2") => (0x44, false),
        Ok(b"WAD3") => (0x43, true),
        _ => return Err(ReadError::at_offset(0, "not a texture WAD: it does not start with WAD2 or WAD3")),
    };
    let (count, directory) = (file.u32()?, file.u32()?);
    let entries = file.seek(directory.into(), "directory")?.list(count.into(), 32, "entries", |entry| {
        let (offset, _sizes, [kind, compression, ..], name) =
            (entry.u32()?, entry.take(8)?, entry.array::<4>()?, entry.take(16)?);
        let name = transom_core::text::decode(name.split(|byte| *byte == 0).next().unwrap_or(name)).into_owned();
        Ok((kind == texture_kind && compression == 0).then_some((name, offset)))
    })?;
    // Entries may share their pixels, so the file's size is what bounds them all.
    let (mut wad, mut budget) = (Wad::default(), bytes.len());
    for (name, offset) in entries.into_iter().flatten() {
        let path = AssetPath::new(&format!("wad/{name}.tga"));
        match texture(&file, offset.into(), (!has_palettes).then_some(shared), name.starts_with('{'), &mut budget) {
            Ok(image) => wad.textures.extend(path.stays_inside().then_some((path, image))),
            Err(error) => {
                wad.damage
                    .get_or_insert(ReadError { cause: format!("\"{name}\" is left out: {}", error.cause), ..error });
            }
        }
    }
    Ok(wad)
}

fn texture(
    file: &Reader,
    start: u64,
    palette: Option<&Palette>,
    has_holes: bool,
    budget: &mut usize,
) -> Result<Vec<u8>, ReadError> {
    let mut header = file.seek(start + 16, "texture")?;
    let (width, height, largest, _middle, smallest) =
        (header.u32()?, header.u32()?, header.u32()?, header.take(8)?, header.u32()?);
    if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
        return Err(header.error("a texture's size is out of range"));
    }
    let indices = file.seek(start + u64::from(largest), "pixels")?.take((width * height) as usize)?;
    *budget = budget.checked_sub(indices.len()).ok_or_else(|| header.error("textures overlap"))?;
    let mut palette = match palette {
        Some(palette) => *palette,
        None => {
            let mut stored = file.seek(start + u64::from(smallest) + u64::from(width / 8 * (height / 8)), "palette")?;
            crate::sprite::read_palette(&mut stored, 0)?
        }
    };
    if has_holes {
        palette = crate::sprite::with_hole(palette);
    }
    // True colour with alpha, top row first.
    let ([w0, w1, ..], [h0, h1, ..]) = (width.to_le_bytes(), height.to_le_bytes());
    let mut tga = vec![0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, w0, w1, h0, h1, 32, 0x28];
    tga.extend(indices.iter().map(|index| palette[usize::from(*index)]).flat_map(|[r, g, b, a]| [b, g, r, a]));
    Ok(tga)
}
