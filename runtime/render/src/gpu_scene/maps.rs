//! Materials' maps on the GPU, within a budget of memory, and their samplers.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use glam::UVec2;
use transom_core::Texture;
use transom_core::texture::{BlockCache, BlockFormat, MapUse, Sampler, Wrap};
use wgpu::{AddressMode, FilterMode};

use super::cache::GpuCache;
use super::texture::{block_format, upload_map};
use super::upload::Upload;
use crate::gpu::{Gpu, texture_bytes};

const BUDGET_BYTES: u64 = 1 << 30;
/// The budget shrinks nothing further.
const LEAST_SIDE: u32 = 256;
/// Anything larger takes too long for a frame, so it is preloaded by a job.
const LARGE_TEXELS: u32 = 512 * 512;

struct Map {
    size: UVec2,
    format: Option<BlockFormat>,
    upload: Upload<wgpu::TextureView>,
}

pub(super) struct Maps {
    gpu: Gpu,
    by_use: HashMap<MapUse, GpuCache<Texture, Map>>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    /// None while all fit as they are.
    pub side_limit: Option<u32>,
    has_new_maps: bool,
    pub cache: Option<Arc<dyn BlockCache>>,
}

impl Maps {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            by_use: HashMap::new(),
            samplers: HashMap::new(),
            side_limit: None,
            has_new_maps: false,
            cache: None,
        }
    }

    /// With the longest side that it may have.
    fn entry(&mut self, texture: &Arc<Texture>, usage: MapUse) -> (&mut Map, u32) {
        let map = self.by_use.entry(usage).or_default().get_or_insert(texture, || {
            self.has_new_maps = true;
            Map { size: texture.full_size(), format: block_format(&self.gpu, texture, usage), upload: Upload::new() }
        });
        (map, self.side_limit.unwrap_or(u32::MAX))
    }

    /// Counts one that is about to be used.
    pub fn expect(&mut self, texture: &Arc<Texture>, usage: MapUse) {
        self.entry(texture, usage);
    }

    /// The largest maps lose their largest levels first. True if some must now be uploaded again.
    pub fn fit_budget(&mut self) -> bool {
        if !std::mem::take(&mut self.has_new_maps) {
            return false;
        }
        let all = self.by_use.values().flat_map(GpuCache::values);
        let limit = side_limit(&Vec::from_iter(all.map(|map| (map.size, map.format))), BUDGET_BYTES);
        if limit == self.side_limit {
            return false;
        }
        let unaffected = [limit, self.side_limit].into_iter().flatten().min().unwrap_or(u32::MAX);
        let all = self.by_use.values_mut().flat_map(GpuCache::values_mut);
        all.filter(|map| map.size.max_element() > unaffected).for_each(|map| map.upload = Upload::new());
        if let Some(side) = limit {
            tracing::warn!(
                "The textures need over {} MiB, so they are drawn with at most {side} texels a side",
                BUDGET_BYTES >> 20
            );
        }
        self.side_limit = limit;
        true
    }

    /// Starts a job for a large one, and tells whether it has finished.
    pub fn preload(&mut self, texture: &Arc<Texture>, usage: MapUse, time_budget: Duration) -> bool {
        if texture.full_size().element_product() <= LARGE_TEXELS {
            return true;
        }
        let (gpu, cache) = (self.gpu.clone(), self.cache.clone());
        let (map, max_side) = self.entry(texture, usage);
        if map.upload.is_unstarted() {
            let texture = texture.clone();
            map.upload = Upload::in_background(move || upload_map(&gpu, &texture, usage, max_side, cache.as_deref()));
        }
        map.upload.poll(time_budget)
    }

    pub fn get(&mut self, texture: &Arc<Texture>, usage: MapUse) -> wgpu::TextureView {
        let (gpu, cache) = (self.gpu.clone(), self.cache.clone());
        let (map, max_side) = self.entry(texture, usage);
        let upload = || {
            let view = upload_map(&gpu, texture, usage, max_side, cache.as_deref());
            // Until it is submitted, the GPU's library holds a second copy.
            if texture.full_size().element_product() > LARGE_TEXELS {
                gpu.queue.submit([]);
            }
            view
        };
        map.upload.get(upload).clone()
    }

    pub fn sampler(&mut self, sampler: Sampler) -> wgpu::Sampler {
        let [u, v] = sampler.wrap.map(|wrap| match wrap {
            Wrap::Repeat => AddressMode::Repeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            Wrap::Mirror => AddressMode::MirrorRepeat,
        });
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_v: v,
            mag_filter: if sampler.is_nearest { FilterMode::Nearest } else { FilterMode::Linear },
            // Anisotropic filtering would halve a software adapter's frame rate.
            anisotropy_clamp: if self.gpu.is_software() || sampler.is_nearest { 1 } else { 16 },
            ..filtering(u)
        };
        self.samplers.entry(sampler).or_insert_with(|| self.gpu.device.create_sampler(&descriptor)).clone()
    }

    pub fn bytes(&self) -> u64 {
        self.by_use.values().flat_map(GpuCache::values).filter_map(|map| map.upload.result()).map(texture_bytes).sum()
    }

    /// Gives how many were added since the last sweep.
    pub fn sweep(&mut self) -> usize {
        self.by_use.values_mut().map(GpuCache::sweep).sum()
    }
}

pub(super) fn filtering(address_mode: AddressMode) -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        address_mode_u: address_mode,
        address_mode_v: address_mode,
        mag_filter: FilterMode::Linear,
        min_filter: FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}

/// The longest side at which all fit. None if they do as they are.
fn side_limit(maps: &[(UVec2, Option<BlockFormat>)], budget: u64) -> Option<u32> {
    let bytes_within = |side: u32| {
        let bytes = |(size, format): &(UVec2, Option<BlockFormat>)| {
            let size =
                (0..32u32).map(|level| (*size >> level).max(UVec2::ONE)).find(|size| size.max_element() <= side)?;
            Some(format.map_or(size.as_u64vec2().element_product() * 4, |format| format.bytes(size) as u64))
        };
        // A third more for the smaller levels.
        maps.iter().filter_map(bytes).sum::<u64>() * 4 / 3
    };
    let mut sides = (0..=14).rev().map(|power| 1u32 << power);
    (bytes_within(u32::MAX) > budget)
        .then(|| sides.find(|side| *side == LEAST_SIDE || bytes_within(*side) <= budget))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_maps_shrink_first_and_only_as_far_as_they_must() {
        let limit = |count: usize, format| {
            side_limit(
                &[vec![(UVec2::splat(4096), format); count], vec![(UVec2::splat(512), None); 50]].concat(),
                1 << 30,
            )
        };
        let plain = [11, 12, 40, 100, 100_000].map(|count| limit(count, None));
        assert_eq!(plain, [None, Some(2048), Some(2048), Some(1024), Some(256)]);
        assert_eq!([89, 90].map(|count| limit(count, Some(BlockFormat::Bc1))), [None, Some(2048)]);
    }
}
