//! Buffer views that meshoptimizer has compressed.

use bytemuck::{cast_slice, cast_slice_mut};
use serde_json::Value;
use transom_core::ReadError;

use super::extensions::index;

/// No run of equal elements packs more tightly.
const MAX_RATIO: usize = 2048;

/// An element of a size that only the file knows.
#[derive(Clone)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn attributes<const WORDS: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
    Some(
        meshopt::decode_vertex_buffer::<Element<WORDS>>(bytes, count)
            .ok()?
            .into_iter()
            .flat_map(|Element(words)| words)
            .collect(),
    )
}

macro_rules! by_size {
    ($($words:literal)*) => { [$(attributes::<$words>),*] };
}

type Decoder = fn(&[u8], usize) -> Option<Vec<u32>>;

const ATTRIBUTE_DECODERS: [Decoder; 64] = by_size!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);

/// `view` is the extension's object. `room` is how many more bytes may be made.
pub(super) fn decode(view: &Value, bytes: &[u8], room: &mut usize) -> Result<Vec<u8>, ReadError> {
    let [count, stride] = ["count", "byteStride"].map(|key| index(&view[key]).unwrap_or(0));
    let size = count.saturating_mul(stride);
    if size > bytes.len().saturating_mul(MAX_RATIO) {
        return Err(ReadError::new("it is too short for what it should hold"));
    }
    *room =
        room.checked_sub(size).ok_or_else(|| ReadError::new("the buffers unpack to more than the limit of 1 GiB"))?;
    // The library asserts what these arms ask for.
    let decoded = match (view["mode"].as_str().unwrap_or_default(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ATTRIBUTE_DECODERS[stride / 4 - 1](bytes, count)
            .and_then(|words| filtered(words, view["filter"].as_str().unwrap_or("NONE"), stride)),
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => {
            meshopt::decode_index_buffer(bytes, count).ok().map(|indices| narrowed(indices, stride))
        }
        ("INDICES", 2 | 4) => {
            meshopt::decode_index_sequence(bytes, count).ok().map(|indices| narrowed(indices, stride))
        }
        _ => None,
    };
    decoded.ok_or_else(|| ReadError::new("its compressed data is damaged"))
}

fn narrowed(indices: Vec<u32>, size: usize) -> Vec<u8> {
    indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(size)).collect()
}

fn filtered(mut words: Vec<u32>, filter: &str, stride: usize) -> Option<Vec<u8>> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        _ => return None,
    }
    Some(cast_slice(&words).to_vec())
}
