//! Arrays as text: their bytes plane by plane, which deflates far better, and then in Base64.

use std::cell::RefCell;
use std::io::{Cursor, Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use bytemuck::Pod;
use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

const DAMAGED: &str = "a chunk is damaged";

thread_local! {
// Their state is large, and making it anew for each of thousands of chunks scatters the heap over gigabytes.
static ENCODER: RefCell<DeflateEncoder<Vec<u8>>> = RefCell::new(DeflateEncoder::new(Vec::new(), Compression::new(4)));
static DECODER: RefCell<DeflateDecoder<Cursor<Vec<u8>>>> = RefCell::new(DeflateDecoder::new(Cursor::default()));
}

pub(crate) fn pack<T: Pod>(items: &[T]) -> String {
    if items.is_empty() {
        return String::new();
    }
    let (bytes, size): (&[u8], _) = (bytemuck::cast_slice(items), size_of::<T>());
    let planes: Vec<u8> = (0..size).flat_map(|plane| bytes[plane..].iter().step_by(size)).copied().collect();
    let deflated =
        ENCODER.with_borrow_mut(|encoder| encoder.write_all(&planes).and_then(|()| encoder.reset(Vec::new())));
    BASE64_STANDARD.encode(deflated.expect("memory takes any write"))
}

pub(crate) fn unpack<T: Pod>(text: &str, most: usize) -> Result<Vec<T>, &'static str> {
    unpack_within(text, most, DAMAGED)
}

/// It stops at `most` items, with the error `too_many`.
pub(crate) fn unpack_within<T: Pod>(text: &str, most: usize, too_many: &'static str) -> Result<Vec<T>, &'static str> {
    let (deflated, size, mut planes) = (BASE64_STANDARD.decode(text).or(Err(DAMAGED))?, size_of::<T>(), Vec::new());
    if !deflated.is_empty() {
        let inflated = DECODER.with_borrow_mut(|decoder| {
            decoder.reset(Cursor::new(deflated));
            decoder.take((most * size) as u64 + 1).read_to_end(&mut planes)
        });
        inflated.or(Err(DAMAGED))?;
    }
    if planes.len() > most * size {
        return Err(too_many);
    }
    if !planes.len().is_multiple_of(size) {
        return Err(DAMAGED);
    }
    let mut items = vec![T::zeroed(); planes.len() / size];
    let count = items.len().max(1);
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
    for (index, plane) in planes.chunks(count).enumerate() {
        bytes[index..].iter_mut().step_by(size).zip(plane).for_each(|(byte, value)| *byte = *value);
    }
    Ok(items)
}
