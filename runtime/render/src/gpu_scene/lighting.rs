//! Baked light on the GPU, as `baked.wgsl` reads it.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use glam::Vec3;
use transom_scene::Lighting;
use transom_scene::lighting::{ProbeLight, Rgb9e5, Span};
use transom_world::{Copies, Source};

use crate::buffers::DataTexture;
use crate::gpu::Gpu;

/// How a mesh finds its light.
const BY_NORMAL: u32 = 0;
const FROM_ABOVE: u32 = 1;
/// Also the number of words before the first record.
const FIRST_PROBE: u32 = 2;
/// What moves leaves records behind. At this many words they are all made anew.
const MAX_RECORD_WORDS: usize = 4 << 20;

pub(crate) struct GpuLighting {
    pub lightmap: DataTexture,
    /// Where each of its arrays starts.
    pub starts: [u32; 8],
    /// Records of what probes give, and after them, for this frame, an entry for each instance.
    pub probe_light: DataTexture,
    source: Weak<Lighting>,
    /// Whether that is small enough for the texture.
    fits: bool,
    /// Whether this frame has baked light.
    pub is_baked: bool,
    records: Vec<u32>,
    uploaded: usize,
    /// By the bits of the point that it is for. 0 if no probe is there.
    record_at: HashMap<[u32; 3], u32>,
    entries: Vec<u32>,
}

impl GpuLighting {
    pub fn new(gpu: &Gpu) -> Self {
        let [lightmap, probe_light] = [(); 2].map(|()| DataTexture::new(gpu, 1));
        let (source, records, record_at, entries) = Default::default();
        Self {
            lightmap,
            starts: [0; 8],
            probe_light,
            source,
            fits: false,
            is_baked: false,
            records,
            uploaded: 0,
            record_at,
            entries,
        }
    }

    /// A frame with none, such as a drawing's, leaves what is there for the next that has.
    pub fn begin_frame(&mut self, gpu: &Gpu, lighting: Option<&Arc<Lighting>>) {
        self.entries.clear();
        self.is_baked = false;
        let Some(lighting) = lighting.filter(|own| !own.tree.is_empty()) else { return };
        let is_new = Arc::as_ptr(lighting) != self.source.as_ptr();
        if is_new {
            let mut words = Vec::new();
            self.starts = arrays(lighting).map(|array| {
                words.resize(words.len().next_multiple_of(4), 0);
                Span::push(&mut words, array).first
            });
            (self.source, self.fits) = (Arc::downgrade(lighting), words.len() <= DataTexture::MAX_WORDS);
            self.lightmap.write(gpu, &words, 0);
        }
        self.is_baked = self.fits;
        if is_new || self.records.len() > MAX_RECORD_WORDS {
            (self.records, self.uploaded) = (vec![0; FIRST_PROBE as usize], 0);
            self.record_at.clear();
        }
    }

    /// For probes, where its entries start among this frame's, which is final only with [`Self::end_frame`].
    pub fn lookup(&mut self, copies: &Copies, lighting: Option<&Lighting>) -> Lookup {
        let (Some(lighting), true) = (lighting, self.is_baked) else { return Lookup::Chart(BY_NORMAL) };
        if let Source::Terrain { .. } = copies.piece.source {
            return Lookup::Chart(FROM_ABOVE);
        } else if !uses_probes(copies) {
            return Lookup::Chart(BY_NORMAL);
        }
        let first = self.entries.len();
        self.entries.resize(first + copies.placed.len(), 0);
        let all = if copies.picked.is_none() { 0..copies.placed.len() as u32 } else { 0..0 };
        for index in all.chain(copies.picked.iter().flatten().copied()).map(|index| index as usize) {
            let placed = &copies.placed[index];
            let has_charts = lighting.models.binary_search(&placed.id.0).is_ok();
            self.entries[first + index] = self.record(lighting, placed.bounds.center()) << 1 | u32::from(has_charts);
        }
        Lookup::Probes(first as u32)
    }

    fn record(&mut self, lighting: &Lighting, point: Vec3) -> u32 {
        *self.record_at.entry(point.to_array().map(f32::to_bits)).or_insert_with(|| {
            let Some(ProbeLight { state, reflection, openness, layers, lamps }) = lighting.light_at(point) else {
                return 0;
            };
            self.records.resize(self.records.len().next_multiple_of(4), 0);
            let first = self.records.len() as u32;
            self.records.extend([state, reflection, openness.to_bits(), (layers.len() << 16 | lamps.len()) as u32]);
            for (layer, cube) in layers {
                self.records.extend(cube.map(|side| Rgb9e5::new(side).0).into_iter().chain([layer, 0]));
            }
            self.records.extend(lamps.into_iter().flat_map(|(lamp, seen)| [lamp, seen.to_bits()]));
            first
        })
    }

    /// Gives where the entries start.
    pub fn end_frame(&mut self, gpu: &Gpu) -> u32 {
        let end = self.records.len();
        self.records.append(&mut self.entries);
        self.probe_light.write(gpu, &self.records, self.uploaded);
        self.records.truncate(end);
        self.uploaded = self.records.len();
        self.records.len() as u32
    }
}

pub(crate) enum Lookup {
    Chart(u32),
    Probes(u32),
}

/// Regions, terrain, decals and plants are drawn in place, and have no bounds of their own.
pub(crate) fn uses_probes(copies: &Copies) -> bool {
    copies.placed.first().is_some_and(|placed| placed.bounds.valid().is_some())
}

/// Edges and reflections are padded, so that each vector is one texel.
fn arrays(lighting: &Lighting) -> [Vec<u32>; 8] {
    fn words<T: bytemuck::Pod>(items: &[T]) -> Vec<u32> {
        bytemuck::pod_collect_to_vec(items)
    }
    let Lighting { tree, members, charts, edges, entries, texels, masks, reflections, .. } = lighting;
    let padded = |vector: Vec3, last: u32| [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last];
    let edges = edges.iter().flat_map(|edge| padded(*edge, 0)).collect();
    let reflections = reflections
        .iter()
        .flat_map(|own| [own.position, own.bounds.min, own.bounds.max].map(|vector| padded(vector, own.first_texel)));
    [
        words(tree),
        members.clone(),
        words(charts),
        edges,
        words(entries),
        words(texels),
        words(masks),
        reflections.flatten().collect(),
    ]
}
