//! What baking adds to a model. The same bytes go into packs and into the editor's cache.

use bytemuck::Pod;

use crate::bytes::Reader;
use crate::{Collider, ReadError};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakedModel {
    /// The most detailed first.
    pub lods: Vec<BakedLod>,
    /// With none, it collides as the model says.
    pub shapes: Vec<Collider>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BakedLod {
    /// Which of the model's own levels of detail its triangles come from.
    pub source: u32,
    /// What is culled and sorted as one: the whole, a segment, or a translucent shape.
    pub pieces: Vec<Vec<Subset>>,
}

/// Triangles over the vertices of one part.
#[derive(Clone, Debug, PartialEq)]
pub struct Subset {
    pub part: u32,
    pub indices: Vec<u32>,
}

fn put<T>(out: &mut Vec<u8>, items: &[T], mut each: impl FnMut(&mut Vec<u8>, &T)) {
    out.extend((items.len() as u32).to_le_bytes());
    for item in items {
        each(out, item);
    }
}

fn put_plain<T: Pod>(out: &mut Vec<u8>, items: &[T]) {
    put(out, items, |out, item| out.extend(bytemuck::bytes_of(item)));
}

fn take<T>(reader: &mut Reader, each: impl FnMut(&mut Reader) -> Result<T, ReadError>) -> Result<Vec<T>, ReadError> {
    let count = reader.u32()?;
    reader.list(count.into(), 4, "baked items", each)
}

fn take_plain<T: Pod>(reader: &mut Reader) -> Result<Vec<T>, ReadError> {
    take(reader, |reader| reader.take(size_of::<T>()).map(bytemuck::pod_read_unaligned))
}

impl BakedModel {
    pub fn write(&self) -> Vec<u8> {
        let mut out = Vec::new();
        put(&mut out, &self.lods, |out, lod| {
            out.extend(lod.source.to_le_bytes());
            put(out, &lod.pieces, |out, piece| {
                put(out, piece, |out, subset| {
                    out.extend(subset.part.to_le_bytes());
                    put_plain(out, &subset.indices);
                })
            });
        });
        put(&mut out, &self.shapes, |out, shape| {
            put_plain(out, &shape.points);
            put_plain(out, &shape.triangles);
        });
        out
    }

    /// Whether its indices suit a model is checked where the two meet.
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        let reader = &mut Reader::new(bytes);
        let subset = |reader: &mut Reader| Ok(Subset { part: reader.u32()?, indices: take_plain(reader)? });
        let lod = |reader: &mut Reader| {
            Ok(BakedLod { source: reader.u32()?, pieces: take(reader, |reader| take(reader, subset))? })
        };
        let shape =
            |reader: &mut Reader| Collider { points: take_plain(reader)?, triangles: take_plain(reader)? }.checked();
        Ok(Self { lods: take(reader, lod)?, shapes: take(reader, shape)? })
    }
}
