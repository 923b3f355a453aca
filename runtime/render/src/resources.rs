//! The GPU's copies of meshes, materials, textures and sprites. Each lives as long as its original does.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use transom_formats::model::Mesh;
use transom_formats::sprite::Sprite;
use transom_formats::{CubeMap, Material, Texture};
use transom_world::{Frame, Plant};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::util::DeviceExt;
use xxhash_rust::xxh3::xxh3_64;

use crate::Gpu;
use crate::layouts::Layouts;
use crate::uniforms::MaterialUniform;

/// Particles are never drawn large enough to need more.
const MAX_SPRITE_SIDE: u32 = 512;

/// The mipmaps of a texture with more take too long for a frame.
const MOST_TEXELS_AT_ONCE: usize = 512 * 512;

/// Keyed by address. The weak reference keeps that address from being used again.
struct Mirror<T, G>(HashMap<usize, (Weak<T>, G)>);

impl<T, G: Clone> Mirror<T, G> {
    fn new() -> Self {
        Self(HashMap::new())
    }

    fn get(&mut self, original: &Arc<T>, uploads: &mut usize, upload: impl FnOnce() -> G) -> G {
        let entry = self.0.entry(Arc::as_ptr(original).addr()).or_insert_with(|| {
            *uploads += 1;
            (Arc::downgrade(original), upload())
        });
        entry.1.clone()
    }

    fn sweep(&mut self) {
        self.0.retain(|_, (original, _)| original.strong_count() > 0);
    }
}

pub(crate) struct GpuMesh {
    pub vertices: wgpu::Buffer,
    pub influences: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
    /// Two indices for each of those, made when a wireframe first needs them.
    pub edges: OnceLock<wgpu::Buffer>,
    /// Sorting by this instead of by address makes overlapping faces look the same in every run.
    pub content_hash: u64,
}

pub(crate) struct Resources {
    gpu: Gpu,
    meshes: Mirror<Mesh, Option<Arc<GpuMesh>>>,
    /// As plain numbers, and as sRGB. An empty one is being uploaded on another thread.
    textures: [Mirror<Texture, Arc<OnceLock<wgpu::TextureView>>>; 2],
    skies: Mirror<CubeMap, wgpu::TextureView>,
    plants: Mirror<Vec<Plant>, wgpu::Buffer>,
    no_sky: Arc<CubeMap>,
    materials: Mirror<Material, wgpu::BindGroup>,
    sprites: Mirror<Sprite, wgpu::BindGroup>,
    white: Arc<Texture>,
    pub repeating: wgpu::Sampler,
    pub clamped: wgpu::Sampler,
    pub layouts: Layouts,
    /// Since the last sweep.
    uploads: usize,
}

impl Resources {
    pub fn new(gpu: &Gpu) -> Self {
        // Anisotropic filtering would halve a software adapter's frame rate.
        let software = gpu.is_software();
        let sampler = |address_mode, anisotropy_clamp| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                anisotropy_clamp,
                ..Default::default()
            })
        };
        Self {
            gpu: gpu.clone(),
            meshes: Mirror::new(),
            textures: [Mirror::new(), Mirror::new()],
            skies: Mirror::new(),
            plants: Mirror::new(),
            no_sky: Arc::new(CubeMap {
                faces: vec![Texture::from_fn(1, 1, |_, _| [0; 4]); 6],
                means: Default::default(),
            }),
            materials: Mirror::new(),
            sprites: Mirror::new(),
            white: Arc::new(Texture::from_fn(1, 1, |_, _| [255; 4])),
            repeating: sampler(wgpu::AddressMode::Repeat, if software { 1 } else { 16 }),
            clamped: sampler(wgpu::AddressMode::ClampToEdge, 1),
            layouts: Layouts::new(gpu),
            uploads: 0,
        }
    }

    /// Frees what the world has let go of, and gives the number of uploads since the last sweep.
    pub fn sweep(&mut self) -> usize {
        self.meshes.sweep();
        self.materials.sweep();
        self.textures.iter_mut().for_each(Mirror::sweep);
        self.skies.sweep();
        self.plants.sweep();
        self.sprites.sweep();
        std::mem::take(&mut self.uploads)
    }

    /// False if the time ran out first.
    pub fn preload(&mut self, frame: &Frame, patience: Duration) -> bool {
        let start = Instant::now();
        let all = frame.views().flat_map(|view| view.copies.iter().chain(view.plants.iter().map(|it| &it.copies)));
        all.flat_map(|copies| copies.piece.parts.iter().map(move |part| (copies, part))).all(|(copies, part)| {
            let (before, material) = (self.uploads, copies.piece.model.material(part, copies.skin));
            while !self.begin_large_maps(material) {
                if start.elapsed() >= patience {
                    return false;
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            self.mesh(&part.mesh);
            self.material(material);
            self.uploads == before || start.elapsed() < patience
        })
    }

    /// Uploads them on other threads, and tells whether all have arrived.
    fn begin_large_maps(&mut self, material: &Material) -> bool {
        let maps = maps_of(material).into_iter().filter_map(|(map, is_color)| Some((map?, is_color)));
        let underway = maps.filter(|(map, _)| map.texels.len() > MOST_TEXELS_AT_ONCE).filter(|&(map, is_color)| {
            let slot = self.textures[usize::from(is_color)].get(map, &mut self.uploads, || {
                let slot = Arc::<OnceLock<_>>::default();
                let (gpu, map, to_fill) = (self.gpu.clone(), map.clone(), slot.clone());
                std::thread::spawn(move || _ = to_fill.get_or_init(|| upload_map(&gpu, &map, is_color)));
                slot
            });
            slot.get().is_none()
        });
        underway.count() == 0
    }

    /// None for a mesh that is empty, or too large for the device.
    pub fn mesh(&mut self, mesh: &Arc<Mesh>) -> Option<Arc<GpuMesh>> {
        let device = &self.gpu.device;
        self.meshes.get(mesh, &mut self.uploads, || {
            let (vertices, indices): (&[u8], &[u8]) =
                (bytemuck::cast_slice(&mesh.vertices), bytemuck::cast_slice(&mesh.indices));
            if indices.is_empty() || vertices.len().max(indices.len() * 2) as u64 > device.limits().max_buffer_size {
                return None;
            }
            let buffer = |contents, usage| self.gpu.buffer(contents, usage);
            Some(Arc::new(GpuMesh {
                vertices: buffer(vertices, wgpu::BufferUsages::VERTEX),
                influences: mesh
                    .is_skinned()
                    .then(|| buffer(bytemuck::cast_slice(&mesh.influences), wgpu::BufferUsages::VERTEX)),
                indices: buffer(indices, wgpu::BufferUsages::INDEX),
                edges: OnceLock::new(),
                content_hash: xxh3_64(vertices),
            }))
        })
    }

    pub fn plants(&mut self, plants: &Arc<Vec<Plant>>) -> wgpu::Buffer {
        let (contents, usage) = (bytemuck::cast_slice(plants), wgpu::BufferUsages::VERTEX);
        self.plants.get(plants, &mut self.uploads, || self.gpu.buffer(contents, usage))
    }

    /// White for none.
    pub fn texture(&mut self, texture: Option<&Arc<Texture>>, is_color: bool) -> wgpu::TextureView {
        let texture = texture.unwrap_or(&self.white);
        let slot = self.textures[usize::from(is_color)].get(texture, &mut self.uploads, Arc::default);
        slot.get_or_init(|| upload_map(&self.gpu, texture, is_color)).clone()
    }

    pub fn sky(&mut self, sky: Option<&Arc<CubeMap>>) -> wgpu::TextureView {
        let sky = sky.unwrap_or(&self.no_sky);
        self.skies.get(sky, &mut self.uploads, || {
            let faces: Vec<_> = sky.faces.iter().map(|face| mip_chain(face.clone()).collect()).collect();
            let as_cube =
                wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::Cube), ..Default::default() };
            upload(&self.gpu, wgpu::TextureFormat::Rgba8UnormSrgb, &faces).create_view(&as_cube)
        })
    }

    pub fn material(&mut self, material: &Arc<Material>) -> wgpu::BindGroup {
        if let Some((_, group)) = self.materials.0.get(&Arc::as_ptr(material).addr()) {
            return group.clone();
        }
        let maps = maps_of(material).map(|(map, is_color)| self.texture(map, is_color));
        let gpu = &self.gpu;
        self.materials.get(material, &mut self.uploads, || {
            let uniform = MaterialUniform::new(material);
            let (contents, usage) = (bytemuck::bytes_of(&uniform), wgpu::BufferUsages::UNIFORM);
            let buffer = gpu.buffer(contents, usage);
            let shared = [buffer.as_entire_binding(), Sampler(&self.repeating)];
            gpu.bind(&self.layouts.material, &Vec::from_iter(shared.into_iter().chain(maps.iter().map(TextureView))))
        })
    }

    pub fn make_edges(&self, uploaded: &GpuMesh, mesh: &Mesh) {
        uploaded.edges.get_or_init(|| {
            let indices: Vec<u32> = mesh.triangles().flat_map(|[a, b, c]| [a, b, b, c, c, a]).collect();
            let (contents, usage) = (bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX);
            self.gpu.buffer(contents, usage)
        });
    }

    /// An array with a layer for each image. A quad stretches any image over itself, so all can take one size.
    pub fn sprite(&mut self, sprite: &Arc<Sprite>) -> wgpu::BindGroup {
        self.sprites.get(sprite, &mut self.uploads, || {
            let side = |of: fn(&Texture) -> u32| sprite.images.iter().map(of).max().unwrap_or(1).min(MAX_SPRITE_SIDE);
            let (width, height) = (side(|image| image.width), side(|image| image.height));
            // OpenGL takes a single layer for a plain texture.
            let images = sprite.images.iter().cycle().take(sprite.images.len().max(2));
            let layers: Vec<_> =
                images.map(|image| mip_chain(image.premultiplied().resized(width, height)).collect()).collect();
            let as_array = wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2Array),
                ..Default::default()
            };
            let view = upload(&self.gpu, wgpu::TextureFormat::Rgba8Unorm, &layers).create_view(&as_array);
            self.gpu.bind(&self.layouts.sprite, &[TextureView(&view), Sampler(&self.clamped)])
        })
    }
}

/// Each with whether it holds colours.
fn maps_of(material: &Material) -> [(Option<&Arc<Texture>>, bool); 4] {
    match &material.layers {
        Some(layers) => layers.each_ref().map(|layer| (Some(layer), true)),
        None => [
            (material.texture.as_ref(), true),
            (material.normal_map.as_ref(), false),
            (material.surface_map.as_ref(), false),
            (material.glow_map.as_ref(), true),
        ],
    }
}

fn upload_map(gpu: &Gpu, texture: &Texture, is_color: bool) -> wgpu::TextureView {
    let largest = gpu.device.limits().max_texture_dimension_2d;
    let levels = mip_chain(texture.clone()).skip_while(|level| level.width.max(level.height) > largest);
    let format = if is_color { wgpu::TextureFormat::Rgba8UnormSrgb } else { wgpu::TextureFormat::Rgba8Unorm };
    upload(gpu, format, &[levels.collect()]).create_view(&Default::default())
}

fn mip_chain(largest: Texture) -> impl Iterator<Item = Texture> {
    std::iter::successors(Some(largest), Texture::halved)
}

/// Takes the mipmap levels of each layer.
fn upload(gpu: &Gpu, format: wgpu::TextureFormat, layers: &[Vec<Texture>]) -> wgpu::Texture {
    let largest = &layers[0][0];
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: largest.width,
            height: largest.height,
            depth_or_array_layers: layers.len() as u32,
        },
        mip_level_count: layers[0].len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let levels: Vec<&[u8]> = layers.iter().flatten().map(|level| level.texels.as_flattened()).collect();
    gpu.device.create_texture_with_data(
        &gpu.queue,
        &descriptor,
        wgpu::util::TextureDataOrder::LayerMajor,
        &levels.concat(),
    )
}
