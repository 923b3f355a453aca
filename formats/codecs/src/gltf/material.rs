//! Materials, with their images and how those lie on a mesh.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::{Image, Index};
use serde_json::Value;
use transom_core::model::Links;
use transom_core::texture::{Mapping, Sampler, Wrap};
use transom_core::{Material, Opacity, ReadError, Texture};

use super::data::{Data, Uri, valid};
use super::extensions::{self, extension, index, number, numbers};
use super::{Result, glossiness, transmission};

pub(super) const NEAREST: u64 = 9728;
pub(super) const WRAPS: [(Wrap, u64); 3] = [(Wrap::Repeat, 10497), (Wrap::Clamp, 33071), (Wrap::Mirror, 33648)];

/// Which of a primitive's sets of UVs its mesh gets.
#[derive(Clone, Copy, Default)]
pub(super) struct UvSets {
    pub first: usize,
    pub second: Option<usize>,
}

/// The objects that name a material's maps, in the order of [`Material::maps`]. Null where it has none.
fn map_infos(material: &Value) -> [&Value; 5] {
    let (metallic, glossy) = (&material["pbrMetallicRoughness"], extension(material, extensions::SPECULAR_GLOSSINESS));
    let [color, surface] = if is_glossy(material) {
        [&glossy["diffuseTexture"], &glossy["specularGlossinessTexture"]]
    } else {
        [&metallic["baseColorTexture"], &metallic["metallicRoughnessTexture"]]
    };
    [color, &material["normalTexture"], surface, &material["emissiveTexture"], &material["occlusionTexture"]]
}

fn is_glossy(material: &Value) -> bool {
    extension(material, extensions::SPECULAR_GLOSSINESS).is_object()
}

fn set_of(info: &Value) -> usize {
    index(&extension(info, extensions::TRANSFORM)["texCoord"]).or(index(&info["texCoord"])).unwrap_or(0)
}

pub(super) struct Materials<'a> {
    data: &'a Data,
    links: &'a mut dyn Links,
    images: HashMap<usize, Arc<Texture>>,
}

impl<'a> Materials<'a> {
    pub fn new(data: &'a Data, links: &'a mut dyn Links) -> Self {
        Self { data, links, images: HashMap::new() }
    }

    /// For a mesh that wears any of these.
    pub fn sets_for(&mut self, materials: &[usize]) -> UvSets {
        let infos = materials.iter().flat_map(|material| map_infos(&self.data.json["materials"][material]));
        let mut sets = infos.filter(|info| info.is_object()).map(set_of);
        let first = sets.next().unwrap_or(0);
        let second = sets.find(|set| *set != first);
        if sets.any(|set| set != first && Some(set) != second) {
            self.links
                .warn(ReadError::new("a material uses over two sets of UVs; the maps of the others take its first"));
        }
        UvSets { first, second }
    }

    pub fn read(&mut self, at: usize, sets: UvSets) -> Result<Arc<Material>> {
        let (json, source) =
            (&self.data.json["materials"][at], self.data.get::<gltf::json::Material>(Index::new(at as u32))?);
        let (infos, pbr) = (map_infos(json), &source.pbr_metallic_roughness);
        let strength = number(&extension(json, extensions::EMISSIVE_STRENGTH)["emissiveStrength"], 1.0);
        let mut material = Material {
            color: Vec4::from(pbr.base_color_factor.0),
            texture: self.map(infos[0])?,
            normal_map: self.map(infos[1])?,
            normal_strength: number(&infos[1]["scale"], 1.0),
            surface_map: self.map(infos[2])?,
            roughness: pbr.roughness_factor.0,
            metal: pbr.metallic_factor.0,
            glow_map: self.map(infos[3])?,
            glow: glam::Vec3::from(source.emissive_factor.0) * strength.clamp(0.0, 1e4),
            occlusion_map: self.map(infos[4])?,
            occlusion_strength: number(&infos[4]["strength"], 1.0).clamp(0.0, 1.0),
            mappings: infos.map(|info| self.mapping(info, sets)),
            opacity: match valid(&source.alpha_mode, "alpha mode")? {
                AlphaMode::Opaque => Opacity::Opaque,
                AlphaMode::Mask => Opacity::Cutout(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                AlphaMode::Blend => Opacity::Blended,
            },
            two_sided: source.double_sided,
            unlit: extension(json, extensions::UNLIT).is_object(),
            ..Material::default()
        };
        if is_glossy(json) {
            glossiness::convert(&mut material, extension(json, extensions::SPECULAR_GLOSSINESS));
        }
        let glass = extension(json, extensions::TRANSMISSION);
        let map = self.map(&glass["transmissionTexture"])?;
        transmission::convert(&mut material, number(&glass["transmissionFactor"], 0.0), map.as_deref());
        Ok(material.into())
    }

    fn texture_of(&self, info: &Value) -> &'a Value {
        &self.data.json["textures"][index(&info["index"]).unwrap_or(usize::MAX)]
    }

    fn mapping(&self, info: &Value, sets: UvSets) -> Mapping {
        let sampler = &self.data.json["samplers"][index(&self.texture_of(info)["sampler"]).unwrap_or(usize::MAX)];
        let wrap =
            |key: &str| WRAPS.iter().find(|(_, code)| sampler[key] == *code).map_or(Wrap::Repeat, |(wrap, _)| *wrap);
        let transform = extension(info, extensions::TRANSFORM);
        let (scale, offset) = (numbers(&transform["scale"], [1.0; 2]), numbers(&transform["offset"], [0.0; 2]));
        Mapping {
            uses_second_uvs: info.is_object() && Some(set_of(info)) == sets.second,
            transform: Affine2::from_scale_angle_translation(
                scale.into(),
                -number(&transform["rotation"], 0.0),
                offset.into(),
            ),
            sampler: Sampler { wrap: ["wrapS", "wrapT"].map(wrap), is_nearest: sampler["magFilter"] == NEAREST },
        }
    }

    fn map(&mut self, info: &Value) -> Result<Option<Arc<Texture>>> {
        let Some(at) = index(&info["index"]) else { return Ok(None) };
        self.data.get::<gltf::json::Texture>(Index::new(at as u32))?;
        let texture = self.texture_of(info);
        // A plain image is the one that was not compressed a second time.
        let sources = [texture].into_iter().chain(extensions::IMAGE_FORMATS.map(|name| extension(texture, name)));
        let Some(image) = sources.filter_map(|source| index(&source["source"])).next() else { return Ok(None) };
        let read = || read_image(self.data, Index::new(image as u32), self.links);
        Ok(Some(self.images.entry(image).or_insert_with(read).clone()))
    }
}

/// A bad image spoils the look and not the model, so it is a warning.
fn read_image(data: &Data, index: Index<Image>, links: &mut dyn Links) -> Arc<Texture> {
    let mut read = || {
        let image = data.get(index)?;
        match (image.uri.as_deref().map(Uri::parse).transpose()?, image.buffer_view) {
            (Some(Uri::File(path)), _) => Ok(links.texture(&path)),
            (Some(Uri::Embedded(bytes)), _) => Texture::read_asset(&bytes, "").map(Arc::new),
            (None, Some(view)) => Texture::read_asset(data.view(view)?, "").map(Arc::new),
            (None, None) => Err(ReadError::new("it has no data")),
        }
    };
    read().unwrap_or_else(|error| {
        links.warn(ReadError::new(format!("image {}: {}", index.value(), error.cause)));
        Texture::placeholder()
    })
}
