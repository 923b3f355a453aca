//! A visibility in a pack, and in a cache.

use serde::{Deserialize, Serialize};
use transom_core::{Bounds, ReadError};
use xxhash_rust::xxh3::xxh3_64;

use super::{Cells, Leak, Link, Rows, Visibility};
use crate::blob::{Blob, Span};

#[derive(Serialize, Deserialize)]
pub(crate) struct VisibilityRecord {
    extent: Bounds,
    open: bool,
    root: Link,
    splits: Span,
    cells: Span,
    openings: Span,
    floors: Span,
    corners: Span,
    rows: Span,
    /// None before version 3 of packs, whose rows have every word.
    row_ends: Option<Span>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    leak: Option<Leak>,
}

impl VisibilityRecord {
    pub fn new(Visibility { cells, rows, leak, .. }: &Visibility, blob: &mut Vec<u8>) -> Self {
        Self {
            extent: cells.extent,
            open: cells.is_open,
            root: cells.root,
            splits: Span::push(blob, &cells.splits),
            cells: Span::push(blob, &cells.bounds),
            openings: Span::push(blob, &cells.openings),
            floors: Span::push(blob, &cells.floors),
            corners: Span::push(blob, &cells.corners),
            rows: Span::push(blob, &rows.words),
            row_ends: Some(Span::push(blob, &rows.ends)),
            leak: leak.clone(),
        }
    }

    pub fn read(self, blob: &mut Blob) -> Result<Visibility, ReadError> {
        let cells = Cells {
            extent: self.extent,
            is_open: self.open,
            root: self.root,
            splits: blob.take(self.splits)?,
            bounds: blob.take(self.cells)?,
            openings: blob.take(self.openings)?,
            floors: blob.take(self.floors)?,
            corners: blob.take(self.corners)?,
        };
        let rows = match self.row_ends {
            Some(ends) => Rows { ends: blob.take(ends)?, words: blob.take(self.rows)? },
            None => Rows::from_dense(&blob.take(self.rows)?, cells.bounds.len())
                .ok_or_else(|| ReadError::new("its rows do not fit its cells"))?,
        };
        Visibility::new(cells, rows, self.leak)
    }
}

impl Visibility {
    /// A line of JSON, its arrays, and a checksum.
    pub fn write(&self) -> Vec<u8> {
        let mut arrays = Vec::new();
        let mut bytes = serde_json::to_vec(&VisibilityRecord::new(self, &mut arrays)).unwrap_or_default();
        bytes.push(b'\n');
        bytes.append(&mut arrays);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }

    /// None if it is damaged.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (bytes, _) = bytes.split_last_chunk().filter(|(bytes, sum)| xxh3_64(bytes).to_le_bytes() == **sum)?;
        let (line, arrays) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')? + 1);
        serde_json::from_slice::<VisibilityRecord>(line).ok()?.read(&mut Blob::new(arrays)).ok()
    }
}
