//! Arrays as they lie in memory, one after another, which a JSON record points into.

use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use transom_core::ReadError;

const _: () = assert!(cfg!(target_endian = "little"), "arrays are copied to and from files as they lie in memory");

/// An array in the blob: its offset in bytes and its length in elements.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span(usize, usize);

impl Span {
    pub fn push<T: Pod>(blob: &mut Vec<u8>, items: &[T]) -> Self {
        let span = Self(blob.len(), items.len());
        blob.extend(bytemuck::cast_slice(items));
        span
    }
}

/// Reads spans, which may not add up to more than the blob: overlapping ones could fill any memory.
pub(crate) struct Blob<'a> {
    bytes: &'a [u8],
    unread: usize,
}

impl<'a> Blob<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, unread: bytes.len() }
    }

    pub fn take<T: Pod>(&mut self, Span(offset, count): Span) -> Result<Vec<T>, ReadError> {
        let size = count.checked_mul(size_of::<T>()).filter(|size| *size <= self.unread);
        let bytes = size.and_then(|size| self.bytes.get(offset..)?.get(..size));
        let bytes = bytes.ok_or_else(|| ReadError::new("an array lies outside the geometry"))?;
        self.unread -= bytes.len();
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}
