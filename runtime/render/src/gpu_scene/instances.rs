//! The transforms of instances and joints, and morph deltas, in one storage buffer. A draw passes a list of indices into it.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use glam::{Affine3A, Mat4, Vec4};
use transom_core::Tint;
use transom_core::model::{MorphDelta, Part};
use transom_world::{Copies, Frame, Placed, Source};
use wgpu::BufferUsages;

use super::cache::GpuCache;
use super::lighting::{GpuLighting, Lookup, uses_probes};
use crate::buffers::DynamicBuffer;
use crate::gpu::Gpu;

/// A plane that clips nothing.
pub(crate) const NO_PLANE: Vec4 = Vec4::W;

/// For levels of detail from the first on, and in turn for segments.
const TINTS: [[u8; 3]; 7] =
    [[90, 220, 110], [245, 215, 70], [245, 130, 60], [230, 80, 170], [130, 110, 245], [70, 190, 240], [235, 235, 235]];

/// An affine transform as three rows.
pub(crate) type Rows = [Vec4; 3];

pub(crate) fn rows(transform: &Affine3A) -> Rows {
    let matrix = Mat4::from(*transform);
    [0, 1, 2].map(|row| matrix.row(row))
}

/// An entry of a draw's index list.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct InstanceIndex {
    transform: u32,
    params: u32,
    /// Where the mesh lies within its model, or [`Self::UNMOVED`].
    node: u32,
}

impl InstanceIndex {
    const UNMOVED: u32 = u32::MAX;

    /// From the first instance of some [`Copies`] to the one at this place in its list.
    pub fn offset(self, index: u32) -> Self {
        Self { transform: self.transform + index, ..self }
    }
}

/// What the instances of one [`Copies`] share.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct InstanceParams {
    clip_plane: Vec4,
    first_joint: u32,
    uvs_in_texels: u32,
    tint: u32,
    /// How it finds its baked light. With `has_probes`, the index of an instance's transform is added.
    lookup: u32,
    has_probes: u32,
    first_morph: u32,
    padding: [u32; 2],
}

/// Decides where transforms lie in the buffer: first the retained lists, and then what lasts one frame.
#[derive(Default)]
struct TransformTable {
    retained: GpuCache<Vec<Placed>, Range<u32>>,
    nodes: GpuCache<Vec<Affine3A>, Range<u32>>,
    morphs: GpuCache<Vec<MorphDelta>, Range<u32>>,
    retained_end: u32,
    /// What this frame must write, from `staged_start` on.
    staged: Vec<Rows>,
    staged_start: u32,
}

impl TransformTable {
    fn begin_frame(&mut self) {
        self.retained.sweep();
        self.nodes.sweep();
        self.morphs.sweep();
        self.staged.clear();
        self.staged_start = self.retained_end;
    }

    fn end(&self) -> u32 {
        self.staged_start + self.staged.len() as u32
    }

    fn retained_count(&self) -> usize {
        self.retained.values().chain(self.nodes.values()).chain(self.morphs.values()).map(Range::len).sum()
    }

    /// Where a list starts. A new one must come before the frame's first `push`.
    fn retain<T>(
        &mut self,
        kind: fn(&mut Self) -> &mut GpuCache<Vec<T>, Range<u32>>,
        list: &Arc<Vec<T>>,
        rows: fn(&T) -> Rows,
    ) -> u32 {
        let (start, is_new) = (self.retained_end, !kind(self).contains(list));
        if is_new {
            self.staged.extend(list.iter().map(rows));
            self.retained_end += list.len() as u32;
        }
        kind(self).get_or_insert(list, || start..start + list.len() as u32).start
    }

    fn retain_copies(&mut self, placed: &Arc<Vec<Placed>>) -> u32 {
        self.retain(|table| &mut table.retained, placed, |placed| rows(&placed.transform))
    }

    fn retain_nodes(&mut self, nodes: &Arc<Vec<Affine3A>>) -> u32 {
        self.retain(|table| &mut table.nodes, nodes, rows)
    }

    fn retain_morphs(&mut self, deltas: &Arc<Vec<MorphDelta>>) -> u32 {
        let rows =
            |delta: &MorphDelta| [delta.position.extend(delta.joint as f32), delta.normal.extend(0.0), Vec4::ZERO];
        self.retain(|table| &mut table.morphs, deltas, rows)
    }

    /// Adds transforms for this frame only.
    fn push<'a>(&mut self, transforms: impl Iterator<Item = &'a Affine3A>) -> u32 {
        let start = self.end();
        self.staged.extend(transforms.map(rows));
        start
    }
}

pub(crate) struct Instances {
    table: TransformTable,
    pub transforms: DynamicBuffer,
    pub params: DynamicBuffer,
    pub lighting: GpuLighting,
    /// For each view of the frame, the first instance of each of its [`Copies`].
    pub firsts: Vec<Vec<InstanceIndex>>,
}

impl Instances {
    pub fn new(gpu: &Gpu) -> Self {
        let [transforms, params] = [(); 2].map(|()| DynamicBuffer::new(gpu, BufferUsages::STORAGE));
        Self {
            table: TransformTable::default(),
            transforms,
            params,
            lighting: GpuLighting::new(gpu),
            firsts: Vec::new(),
        }
    }

    /// Uploads the lists that are new or changed, and what moves.
    pub fn update(&mut self, gpu: &Gpu, frame: &Frame, tint: Tint) {
        let bytes = |count: u32| u64::from(count) * size_of::<Rows>() as u64;
        let mut params = self.stage(frame, tint);
        if bytes(self.table.end()) > self.transforms.0.size() {
            // Starting afresh also reclaims the room of lists that are gone.
            let alive = std::mem::take(&mut self.table).retained_count();
            params = self.stage(frame, tint);
            let roomy = bytes(2 * (alive as u32 + self.table.end()));
            let size = roomy.min(gpu.device.limits().max_storage_buffer_binding_size).max(bytes(self.table.end()));
            self.transforms = DynamicBuffer::with_size(gpu, BufferUsages::STORAGE, size - size % bytes(1));
        }
        let TransformTable { staged, staged_start, .. } = &self.table;
        gpu.queue.write_buffer(&self.transforms.0, bytes(*staged_start), bytemuck::cast_slice(staged));
        self.light(gpu, frame, &mut params);
        self.params.write(gpu, &params);
    }

    /// From a copy's entry to one for each instance of a part of it. The part is in this frame.
    pub fn nodes_of(&mut self, part: &Part) -> impl Fn(InstanceIndex, usize) -> InstanceIndex + Copy + use<> {
        let first = part.instances.as_ref().map(|nodes| self.table.retain_nodes(nodes));
        move |copy, at| InstanceIndex { node: first.map_or(InstanceIndex::UNMOVED, |first| first + at as u32), ..copy }
    }

    /// Only the views that are shaded need it.
    fn light(&mut self, gpu: &Gpu, frame: &Frame, params: &mut [InstanceParams]) {
        let baked = frame.lighting.as_ref().map(|live| &live.baked);
        self.lighting.begin_frame(gpu, baked);
        let views = frame.views().take(1 + frame.through.len()).zip(&self.firsts);
        let all = views.flat_map(|(view, firsts)| view.copies.iter().zip(firsts));
        let lookups =
            Vec::from_iter(all.map(|(copies, first)| (self.lighting.lookup(copies, baked.map(Arc::as_ref)), first)));
        let start = self.lighting.end_frame(gpu);
        for (lookup, first) in lookups {
            let own = &mut params[first.params as usize];
            (own.lookup, own.has_probes) = match lookup {
                Lookup::Chart(way) => (way, 0),
                Lookup::Probes(entry) => ((start + entry).wrapping_sub(first.transform), 1),
            };
        }
    }

    fn stage(&mut self, frame: &Frame, tint: Tint) -> Vec<InstanceParams> {
        // What moves comes as a new list of one in each frame, and is not worth keeping.
        let is_retained = |copies: &Copies| copies.placed.len() > 1;
        let table = &mut self.table;
        table.begin_frame();
        for copies in frame.views().flat_map(|view| &view.copies) {
            if is_retained(copies) {
                table.retain_copies(&copies.placed);
            }
            if copies.pose.is_some() {
                table.retain_morphs(&copies.piece.model.morphs);
            }
            for nodes in copies.piece.parts.iter().filter_map(|part| part.instances.as_ref()) {
                table.retain_nodes(nodes);
            }
        }
        let (mut params, mut poses, mut of_regions) = (Vec::new(), HashMap::default(), None);
        let mut first_instance = |copies: &Copies| {
            // Those that stay put are all alike.
            let is_fixed_region = matches!(copies.piece.source, Source::Region(_)) && !uses_probes(copies);
            if let Some(shared) = of_regions.filter(|_| is_fixed_region) {
                return shared;
            }
            let pose = copies.pose.as_ref();
            let first_joint =
                pose.map_or(0, |pose| *poses.entry(pose.as_ptr()).or_insert_with(|| table.push(pose.iter())));
            params.push(InstanceParams {
                clip_plane: copies.clip_plane.unwrap_or(NO_PLANE),
                first_joint,
                first_morph: pose.map_or(0, |_| table.retain_morphs(&copies.piece.model.morphs)),
                uvs_in_texels: matches!(copies.piece.source, Source::Region(_)).into(),
                tint: tint_color(tint, &copies.piece.source),
                ..InstanceParams::zeroed()
            });
            let transform = if is_retained(copies) {
                table.retain_copies(&copies.placed)
            } else {
                table.push(copies.placed.iter().map(|placed| &placed.transform))
            };
            let first = InstanceIndex { transform, params: params.len() as u32 - 1, node: InstanceIndex::UNMOVED };
            of_regions = of_regions.or(is_fixed_region.then_some(first));
            first
        };
        self.firsts = frame.views().map(|view| view.copies.iter().map(&mut first_instance).collect()).collect();
        params
    }
}

fn tint_color(tint: Tint, source: &Source) -> u32 {
    let index = match (tint, source) {
        (Tint::Lods, Source::Model { level, .. }) => level,
        (Tint::Segments, Source::Model { index, .. }) => index,
        _ => return 0,
    };
    let [red, green, blue] = TINTS[index % TINTS.len()];
    u32::from_le_bytes([red, green, blue, 170])
}

#[cfg(test)]
mod tests {
    use transom_core::Bounds;
    use transom_core::Id;

    use super::*;

    #[test]
    fn a_list_is_written_once_and_again_only_when_it_changes() {
        let placed = Placed { id: Id(1), transform: Affine3A::IDENTITY, bounds: Bounds::EMPTY };
        let (mut table, mut list) = (TransformTable::default(), Arc::new(vec![placed; 100]));
        let mut frame = |list: &Arc<Vec<Placed>>| {
            table.begin_frame();
            (table.retain_copies(list), table.push([placed.transform].iter()), table.staged.len())
        };
        assert_eq!([frame(&list), frame(&list)], [(0, 100, 101), (0, 100, 1)]);
        Arc::make_mut(&mut list).pop();
        assert_eq!([frame(&list), frame(&list)], [(100, 199, 100), (100, 199, 1)]);
    }
}
