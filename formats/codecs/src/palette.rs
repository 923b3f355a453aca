//! A game's 256 colours, and Quake 2's `.wal` textures, which need them.

use transom_core::bytes::Reader;
use transom_core::{ReadError, Texture};

pub use crate::sprite::{Palette, quake_palette};

/// Where Quake keeps its palette.
pub const QUAKE: &str = "gfx/palette.lmp";
/// Where Quake 2 does.
pub const QUAKE_2: &str = "pics/colormap.pcx";
const MAX_SIDE: u32 = 4096;

/// A `.lmp` begins with it, and a `.pcx` ends with it.
pub fn read(bytes: &[u8], extension: &str) -> Result<Palette, ReadError> {
    let stored = if extension == "pcx" { bytes.last_chunk::<768>() } else { bytes.first_chunk() };
    let stored = stored.ok_or_else(|| ReadError::at_offset(bytes.len(), "too short for a palette of 256 colours"))?;
    Ok(std::array::from_fn(|index| [stored[index * 3], stored[index * 3 + 1], stored[index * 3 + 2], 255]))
}

pub fn read_wal(bytes: &[u8], palette: &Palette) -> Result<Texture, ReadError> {
    let file = Reader::new(bytes);
    let mut header = file.seek(32, "header")?;
    let (width, height, largest) = (header.u32()?, header.u32()?, header.u32()?);
    if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
        let cause = format!("a texture of {width} x {height} pixels; a side must be from 1 to {MAX_SIDE}");
        return Err(ReadError::at_offset(32, cause));
    }
    let indices = file.seek(largest.into(), "pixels")?.take((width * height) as usize)?;
    Ok(Texture::new(width, height, indices.iter().map(|index| palette[usize::from(*index)]).collect()))
}
