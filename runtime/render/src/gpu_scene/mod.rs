//! The GPU's copy of the world: instances, meshes, materials, textures and shaders.
//! Each is uploaded when a view first shows it, and freed when the world lets go of it.

mod cache;
mod instances;
mod layers;
mod lighting;
mod maps;
mod material;
mod mesh;
mod pool;
mod texture;
mod upload;

use std::sync::Arc;
use std::time::{Duration, Instant};

use transom_codecs::sprite::Sprite;
use transom_core::model::{Mesh, Part};
use transom_core::shader::Shader;
use transom_core::texture::{BlockCache, MapUse};
use transom_core::{CubeMap, Material, Texture};
use transom_world::{Frame, Plant, Source};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use self::cache::GpuCache;
use self::instances::Instances;
pub(crate) use self::instances::{InstanceIndex, NO_PLANE, Rows, rows};
use self::layers::GpuLayers;
pub(crate) use self::lighting::uses_probes;
use self::maps::Maps;
use self::material::MaterialUniform;
pub(crate) use self::mesh::GpuMesh;
use self::mesh::period_of;
use self::pool::MeshPool;
use self::upload::Upload;
use crate::buffers::VertexSlice;
use crate::gpu::{Gpu, texture_bytes};
use crate::layouts::Layouts;
use crate::pipelines::Pipelines;
use crate::shaders;

/// Anything larger takes too long for a frame, so it is preloaded by a job.
const LARGE_MESH_VERTICES: usize = 250_000;

pub(crate) struct GpuScene {
    gpu: Gpu,
    pub instances: Instances,
    meshes: GpuCache<Mesh, Upload<Option<Arc<GpuMesh>>>>,
    pub pool: MeshPool,
    maps: Maps,
    layers: GpuCache<Vec<Arc<Material>>, Upload<GpuLayers>>,
    /// Those of all but terrain.
    no_layers: Arc<Vec<Arc<Material>>>,
    skies: GpuCache<CubeMap, wgpu::TextureView>,
    plants: GpuCache<Vec<Plant>, wgpu::Buffer>,
    materials: GpuCache<Material, wgpu::BindGroup>,
    sprites: GpuCache<Sprite, wgpu::BindGroup>,
    /// The pipelines that draw meshes, in any pass, are kept with their shader so that they go when it does.
    shaders: GpuCache<Shader, Pipelines>,
    default_shader: Option<Pipelines>,
    black_sky: Arc<CubeMap>,
    white: Arc<Texture>,
    /// Read for every vertex of a mesh that has none.
    pub no_tangent: wgpu::Buffer,
    pub repeating: wgpu::Sampler,
    pub clamped: wgpu::Sampler,
    pub layouts: Layouts,
}

impl GpuScene {
    pub fn new(gpu: &Gpu) -> Self {
        let mut maps = Maps::new(gpu);
        let black_faces = vec![Texture::from_fn(1, 1, |_, _| [0; 4]); 6];
        Self {
            gpu: gpu.clone(),
            instances: Instances::new(gpu),
            meshes: Default::default(),
            pool: MeshPool::new(gpu),
            layers: Default::default(),
            no_layers: Arc::default(),
            skies: Default::default(),
            plants: Default::default(),
            materials: Default::default(),
            sprites: Default::default(),
            shaders: Default::default(),
            default_shader: None,
            black_sky: Arc::new(CubeMap { faces: black_faces, means: Default::default() }),
            white: Arc::new(Texture::from_fn(1, 1, |_, _| [255; 4])),
            no_tangent: gpu.buffer(&[0; size_of::<glam::Vec4>()], BufferUsages::VERTEX),
            repeating: maps.sampler(Default::default()),
            clamped: gpu.device.create_sampler(&maps::filtering(wgpu::AddressMode::ClampToEdge)),
            maps,
            layouts: Layouts::new(gpu),
        }
    }

    /// Frees what the world has let go of, and gives the number of uploads since the last sweep.
    pub fn sweep(&mut self) -> usize {
        self.shaders.sweep();
        self.layers.sweep();
        let images = self.maps.sweep() + self.skies.sweep() + self.sprites.sweep();
        images + self.meshes.sweep() + self.materials.sweep() + self.plants.sweep()
    }

    /// Counts the maps of a frame's new materials against the budget, before any of them is uploaded.
    pub fn plan_maps(&mut self, frame: &Frame) {
        for (.., material) in parts_of(frame).filter(|(.., material)| !self.materials.contains(material)) {
            for (map, usage) in material.maps_with_uses() {
                map.into_iter().for_each(|map| self.maps.expect(map, usage));
            }
        }
        if self.maps.fit_budget() {
            self.materials = Default::default();
        }
    }

    pub fn set_block_cache(&mut self, cache: Arc<dyn BlockCache>) {
        self.maps.cache = Some(cache);
    }

    pub fn map_side_limit(&self) -> Option<u32> {
        self.maps.side_limit
    }

    /// False if the time ran out first.
    pub fn preload(&mut self, frame: &Frame, time_budget: Duration) -> bool {
        let start = Instant::now();
        self.plan_maps(frame);
        for (source, part, material) in parts_of(frame) {
            if self.meshes.get(&part.mesh).and_then(Upload::result).is_some() && self.materials.contains(material) {
                continue;
            }
            if !self.preload_large(source, &part.mesh, material, || time_budget.saturating_sub(start.elapsed())) {
                return false;
            }
            self.mesh(source, &part.mesh, material);
            self.material(material);
            if start.elapsed() >= time_budget {
                return false;
            }
        }
        true
    }

    /// Starts a job for each of their large parts, and tells whether all have finished.
    fn preload_large(
        &mut self,
        source: &Source,
        mesh: &Arc<Mesh>,
        material: &Material,
        time_left: impl Fn() -> Duration,
    ) -> bool {
        let mut is_done = true;
        for (map, usage) in material.maps_with_uses() {
            is_done &= map.is_none_or(|map| self.maps.preload(map, usage, time_left()));
        }
        if let Some(layers) = &material.layers {
            let upload = self.layers.get_or_insert(layers, || {
                let (gpu, layers) = (self.gpu.clone(), layers.clone());
                Upload::in_background(move || GpuLayers::upload(&gpu, &layers))
            });
            is_done &= upload.poll(time_left());
        }
        if mesh.vertices.len() > LARGE_MESH_VERTICES {
            let upload = self.meshes.get_or_insert(mesh, || {
                let (gpu, mesh, source, period) =
                    (self.gpu.clone(), mesh.clone(), source.clone(), period_of(source, material));
                Upload::in_background(move || GpuMesh::upload(&gpu, None, &mesh, &source, period).map(Arc::new))
            });
            is_done &= upload.poll(time_left());
        }
        is_done
    }

    /// None for a mesh that cannot be drawn.
    pub fn mesh(&mut self, source: &Source, mesh: &Arc<Mesh>, material: &Material) -> Option<Arc<GpuMesh>> {
        let upload = self.meshes.get_or_insert(mesh, Upload::new);
        let shifted_by = upload.result().and_then(|known| known.as_ref()?.shifted_by);
        if shifted_by.is_some_and(|old| Some(old) != period_of(source, material)) {
            *upload = Upload::new();
        }
        let mut make = || GpuMesh::upload(&self.gpu, Some(&mut self.pool), mesh, source, period_of(source, material));
        upload.get(|| make().map(Arc::new)).clone()
    }

    /// Of meshes, of textures, of baked light, and of instances and plants.
    pub fn bytes(&self) -> [u64; 4] {
        let own = self.meshes.values().filter_map(|upload| upload.result()?.as_deref()).map(GpuMesh::own_bytes);
        let layers = self.layers.values().filter_map(Upload::result).flat_map(|layers| [&layers.colors, &layers.maps]);
        let Instances { transforms, params, lighting, .. } = &self.instances;
        [
            own.chain(self.pool.buffers().map(wgpu::Buffer::size)).sum(),
            self.maps.bytes() + layers.chain(self.skies.values()).map(texture_bytes).sum::<u64>(),
            texture_bytes(&lighting.lightmap.0) + texture_bytes(&lighting.probe_light.0),
            self.plants.values().chain([&transforms.0, &params.0]).map(wgpu::Buffer::size).sum(),
        ]
    }

    pub fn plants(&mut self, plants: &Arc<Vec<Plant>>) -> VertexSlice {
        let upload = || self.gpu.buffer(bytemuck::cast_slice(plants), BufferUsages::VERTEX);
        VertexSlice { buffer: self.plants.get_or_insert(plants, upload).clone(), offset: 0, count: plants.len() as u32 }
    }

    /// White for none.
    pub fn texture(&mut self, texture: Option<&Arc<Texture>>, usage: MapUse) -> wgpu::TextureView {
        let (texture, usage) = texture.map_or((&self.white, MapUse::Data), |texture| (texture, usage));
        self.maps.get(texture, usage)
    }

    pub fn sky(&mut self, sky: Option<&Arc<CubeMap>>) -> wgpu::TextureView {
        let sky = sky.unwrap_or(&self.black_sky);
        self.skies.get_or_insert(sky, || texture::upload_sky(&self.gpu, sky)).clone()
    }

    pub fn material(&mut self, material: &Arc<Material>) -> &wgpu::BindGroup {
        let is_new = !self.materials.contains(material);
        let maps = is_new.then(|| material.maps_with_uses().map(|(map, usage)| self.texture(map, usage)));
        self.materials.get_or_insert(material, || {
            let uniform = self.gpu.buffer(bytemuck::bytes_of(&MaterialUniform::new(material)), BufferUsages::UNIFORM);
            let samplers = material.mappings.map(|mapping| self.maps.sampler(mapping.sampler));
            let mut resources = vec![uniform.as_entire_binding()];
            resources.extend(samplers.iter().map(Sampler));
            resources.extend(maps.iter().flatten().map(TextureView));
            let layers = material.layers.as_ref().unwrap_or(&self.no_layers);
            let layers = self.layers.get_or_insert(layers, Upload::new).get(|| GpuLayers::upload(&self.gpu, layers));
            resources.extend([
                TextureView(&layers.colors),
                TextureView(&layers.maps),
                layers.uniform.as_entire_binding(),
            ]);
            self.gpu.bind(&self.layouts.material, &resources)
        })
    }

    pub fn sprite(&mut self, sprite: &Arc<Sprite>) -> &wgpu::BindGroup {
        self.sprites.get_or_insert(sprite, || {
            let images = texture::upload_sprite(&self.gpu, sprite);
            self.gpu.bind(&self.layouts.sprite, &[TextureView(&images), Sampler(&self.clamped)])
        })
    }

    /// For meshes whose material has this shader of its own, or none.
    pub fn mesh_pipelines(&mut self, shader: Option<&Arc<Shader>>) -> &mut Pipelines {
        let (gpu, layout) = (&self.gpu, &self.layouts.material);
        let compile =
            || Pipelines::new(shaders::MESH, Some(layout.clone())).with_material(gpu, shader.map(Arc::as_ref));
        match shader {
            Some(shader) => self.shaders.get_or_insert(shader, compile),
            None => self.default_shader.get_or_insert_with(compile),
        }
    }

    pub fn shader_pipeline_count(&self) -> usize {
        self.shaders.values().map(Pipelines::count).sum()
    }
}

fn parts_of(frame: &Frame) -> impl Iterator<Item = (&Source, &Part, &Arc<Material>)> {
    let all = frame.views().flat_map(|view| view.copies.iter().chain(view.plants.iter().map(|plants| &plants.copies)));
    all.flat_map(|copies| {
        copies.piece.parts.iter().map(move |part| (&copies.piece.source, part, copies.material(part)))
    })
}
