//! Group 0 of every shader: a view's camera, lights and shadows.

mod clusters;
mod uniforms;

use std::sync::{Arc, Weak};

use transom_core::texture::MapUse;
use transom_core::{Overlay, Shading};
use transom_scene::Visibility;
use transom_world::Frame;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use self::uniforms::{ShadowData, ViewUniform, VolumeData};
use crate::buffers::{DataTexture, DynamicBuffer};
use crate::gpu::{Gpu, texture_bytes};
use crate::gpu_scene::GpuScene;
use crate::target::{Backdrop, Effects, PLAIN_DEPTH_FORMAT, Target};

/// For one picture, in the order of [`Frame::views`].
pub(crate) struct ViewBindings {
    pub unlit: Vec<wgpu::BindGroup>,
    /// Shadows' views have none.
    pub lit: Vec<wgpu::BindGroup>,
    /// For the frame's shadows and its further shadows. None if the set is not needed.
    pub shadow_maps: [Option<wgpu::TextureView>; 2],
    pub has_unbaked_lamps: bool,
}

/// What those bind, kept from one picture to the next.
pub(crate) struct ViewBuffers {
    gpu: Gpu,
    uniforms: Vec<DynamicBuffer>,
    /// For each lit view.
    lighting: Vec<LitBuffers>,
    baked: DynamicBuffer,
    cells: DynamicBuffer,
    cells_source: Weak<Visibility>,
    /// For each quality and each of a frame's two sets, made when first needed.
    shadow_maps: [[Option<wgpu::TextureView>; 2]; 3],
    shadow_sampler: wgpu::Sampler,
    /// Bound where there is no depth to read.
    no_depths: wgpu::TextureView,
}

struct LitBuffers {
    volumes: DynamicBuffer,
    lights: DataTexture,
    clusters: DynamicBuffer,
    shadows: DynamicBuffer,
}

/// In bytes. It holds the longest array that a shader declares as a uniform.
const ARRAY_SIZE: u64 = 4096;

impl LitBuffers {
    fn new(gpu: &Gpu) -> Self {
        let [volumes, shadows] = [(); 2].map(|()| DynamicBuffer::with_size(gpu, BufferUsages::UNIFORM, ARRAY_SIZE));
        Self {
            volumes,
            lights: DataTexture::new(gpu, 1),
            clusters: DynamicBuffer::new(gpu, BufferUsages::STORAGE),
            shadows,
        }
    }
}

impl ViewBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            uniforms: Vec::new(),
            lighting: Vec::new(),
            baked: DynamicBuffer::with_size(gpu, BufferUsages::UNIFORM, ARRAY_SIZE),
            cells: DynamicBuffer::new(gpu, BufferUsages::STORAGE),
            cells_source: Weak::new(),
            shadow_maps: Default::default(),
            shadow_sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare: Some(wgpu::CompareFunction::GreaterEqual),
                ..Default::default()
            }),
            no_depths: gpu.attachment([1; 2], PLAIN_DEPTH_FORMAT, 1),
        }
    }

    pub fn shadow_bytes(&self) -> u64 {
        self.shadow_maps.as_flattened().iter().flatten().map(texture_bytes).sum()
    }

    /// The scene's instances must be up to date, since their buffers are bound too.
    pub fn update(
        &mut self,
        scene: &mut GpuScene,
        frame: &Frame,
        overlay: &Overlay,
        target: &Target,
        effects: Option<&Effects>,
        backdrop: Option<&Backdrop>,
    ) -> ViewBindings {
        let (gpu, side) = (&self.gpu, frame.quality.shadow_side());
        if let Some(cells) = frame.cells.as_ref().filter(|cells| Arc::as_ptr(cells) != self.cells_source.as_ptr()) {
            self.cells.write(gpu, &uniforms::cell_words(cells));
            self.cells_source = Arc::downgrade(cells);
        }
        let shadow_sets = [&frame.shadows, &frame.further_shadows];
        let shadow_maps = [0, 1].map(|set| {
            let is_needed = overlay.shading == Shading::Lit && !shadow_sets[set].is_empty();
            let make = || gpu.attachment([side; 2], PLAIN_DEPTH_FORMAT, 1);
            is_needed.then(|| self.shadow_maps[frame.quality as usize][set].get_or_insert_with(make).clone())
        });
        let sky = scene.sky(frame.skybox.as_ref().and_then(|skybox| skybox.image.as_ref()));
        let clouds = scene.texture(frame.clouds.as_ref().map(|clouds| &clouds.image), MapUse::Color);
        let white = scene.texture(None, MapUse::Data);

        let (mut unlit, mut lit, baked) = (Vec::new(), Vec::new(), &scene.instances.lighting);
        self.baked.write(gpu, &uniforms::baked_words(frame, baked.starts));
        for (index, view) in frame.views().enumerate() {
            if index == self.uniforms.len() {
                self.uniforms.push(DynamicBuffer::new(gpu, BufferUsages::UNIFORM));
            }
            let mut uniform = ViewUniform::new(view, frame, overlay, target, effects.is_some(), baked.is_baked);
            uniform.has_backdrop = (index == 0 && backdrop.is_some()).into();
            self.uniforms[index].write(gpu, &[uniform]);
            let shared = [&self.uniforms[index], &scene.instances.transforms, &scene.instances.params];
            let shared = shared.map(DynamicBuffer::binding);
            unlit.push(gpu.bind(&scene.layouts.unlit_view, &shared));
            if index > frame.through.len() {
                continue;
            }

            if index == self.lighting.len() {
                self.lighting.push(LitBuffers::new(gpu));
            }
            let LitBuffers { volumes, lights, clusters, shadows } = &mut self.lighting[index];
            let set = usize::from(view.has_further_shadows);
            volumes.write(gpu, &Vec::from_iter(view.volumes.iter().map(|volume| VolumeData::new(volume, view.eye))));
            lights.write(gpu, &uniforms::light_words(frame, view), 0);
            clusters.write(gpu, &clusters::table(view, baked.is_baked));
            shadows.write(
                gpu,
                &Vec::from_iter(shadow_sets[set].iter().map(|shadow| ShadowData::new(shadow, side, view.eye))),
            );
            let environment = [volumes.binding(), TextureView(&sky), TextureView(&clouds), Sampler(&scene.repeating)];
            let lighting = [
                lights.binding(),
                clusters.binding(),
                shadows.binding(),
                TextureView(shadow_maps[set].as_ref().unwrap_or(&self.no_depths)),
                Sampler(&self.shadow_sampler),
                TextureView(effects.map_or(&white, |effects| &effects.occlusion)),
                self.cells.binding(),
                TextureView(effects.map_or(&self.no_depths, |effects| &effects.depths)),
                baked.lightmap.binding(),
                baked.probe_light.binding(),
                self.baked.binding(),
                TextureView(backdrop.map_or(&white, |backdrop| &backdrop.image)),
            ];
            lit.push(gpu.bind(&scene.layouts.lit_view, &[&shared[..], &environment, &lighting].concat()));
        }
        let has_unbaked_lamps = frame.views().flat_map(|view| &view.lights).any(|light| light.baked.is_none());
        ViewBindings { unlit, lit, shadow_maps, has_unbaked_lamps }
    }
}
