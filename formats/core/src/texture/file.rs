//! An asset's image keeps its file, and not all of its texels: the GPU and exports get those by decoding it again.

use std::borrow::Cow;
use std::sync::Arc;

use glam::UVec2;
use xxhash_rust::xxh3::xxh3_128;

use super::{MapUse, Texture};
use crate::ReadError;

/// Enough for thumbnails and mean colours.
const MAX_KEPT_SIDE: u32 = 512;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

#[derive(PartialEq)]
pub struct ImageFile {
    bytes: Box<[u8]>,
    extension: String,
    size: UVec2,
}

impl Texture {
    /// As [`Self::read`], but a large one is kept as a smaller copy beside its file.
    pub fn read_asset(bytes: &[u8], extension: &str) -> Result<Self, ReadError> {
        let mut kept = Self::read(bytes, extension)?;
        let size = UVec2::new(kept.width, kept.height);
        while kept.width.max(kept.height) > MAX_KEPT_SIDE {
            kept = kept.halved_for(MapUse::Color);
        }
        Ok(Self { file: Some(Arc::new(ImageFile { bytes: bytes.into(), extension: extension.into(), size })), ..kept })
    }

    pub fn full_size(&self) -> UVec2 {
        self.file.as_ref().map_or(UVec2::new(self.width, self.height), |file| file.size)
    }

    /// Equal for images that were read from equal files.
    pub(super) fn content_hash(&self) -> u128 {
        xxh3_128(self.file.as_ref().map_or(self.texels.as_flattened(), |file| &file.bytes))
    }

    pub fn full(&self) -> Cow<'_, Self> {
        let larger = self.file.as_ref().filter(|file| file.size != UVec2::new(self.width, self.height));
        larger.and_then(|file| Self::read(&file.bytes, &file.extension).ok()).map_or(Cow::Borrowed(self), Cow::Owned)
    }

    /// As a PNG or a JPEG, with its media type. One that came as either is not encoded again, but loses its metadata,
    /// which may name its author's folders.
    pub fn encoded(&self) -> (Vec<u8>, &'static str) {
        let bytes = self.file.as_ref().map_or(&[][..], |file| &file.bytes);
        match bare_jpeg(bytes) {
            Some(jpeg) => (jpeg, "image/jpeg"),
            None => (bare_png(bytes).unwrap_or_else(|| self.to_png()), "image/png"),
        }
    }
}

/// With only the chunks that its pixels need.
fn bare_png(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut kept, mut rest) = (PNG_SIGNATURE.to_vec(), bytes.strip_prefix(PNG_SIGNATURE)?);
    loop {
        let chunk = rest.split_off(..(u32::from_be_bytes(*rest.first_chunk()?) as usize).checked_add(12)?)?;
        match &chunk[4..8] {
            b"IEND" => return Some([&kept, chunk].concat()),
            b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" => kept.extend(chunk),
            _ => {}
        }
    }
}

/// Without comments and applications' segments, short of the two that say what its channels are.
fn bare_jpeg(bytes: &[u8]) -> Option<Vec<u8>> {
    const START: &[u8] = b"\xff\xd8";
    let (mut kept, mut rest) = (START.to_vec(), bytes.strip_prefix(START)?);
    loop {
        let &[0xff, marker, high, low] = rest.first_chunk()? else { return None };
        if marker == 0xda {
            // The scans never hold the mark of the end, and what follows that is no part of the image.
            let end = rest.windows(2).position(|pair| pair == b"\xff\xd9")?;
            return Some([&kept, &rest[..end + 2]].concat());
        }
        let segment = rest.split_off(..usize::from(u16::from_be_bytes([high, low])) + 2)?;
        if !matches!(marker, 0xe1..=0xed | 0xef | 0xfe) {
            kept.extend(segment);
        }
    }
}
