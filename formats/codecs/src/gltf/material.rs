use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::Info;
use gltf::json::{Image, Index};
use transom_core::model::Links;
use transom_core::{Material, Opacity, ReadError, Texture};

use super::data::{Data, Uri, valid};

/// Which UV set a material's texture uses, and how it is transformed.
#[derive(Clone, Copy, Default)]
pub(super) struct UvSource {
    pub set: u32,
    pub transform: Affine2,
}

/// The file's materials, and last the one for primitives that name none.
pub(super) fn read_all(data: &Data, links: &mut dyn Links) -> Result<Vec<(Arc<Material>, UvSource)>, ReadError> {
    let mut images = HashMap::new();
    let mut materials = Vec::new();
    for source in &data.root.materials {
        let pbr = &source.pbr_metallic_roughness;
        let maps = [
            pbr.base_color_texture.as_ref().map(|info| info.index),
            source.normal_texture.as_ref().map(|info| info.index),
            pbr.metallic_roughness_texture.as_ref().map(|info| info.index),
            source.emissive_texture.as_ref().map(|info| info.index),
        ];
        let mut map = |which: usize| -> Result<_, ReadError> {
            let image = maps[which].map(|index| data.get(index)).transpose()?.map(|texture| texture.source);
            Ok(image.map(|image| images.entry(image.value()).or_insert_with(|| texture(data, image, links)).clone()))
        };
        let material = Material {
            color: Vec4::from(pbr.base_color_factor.0),
            texture: map(0)?,
            normal_map: map(1)?,
            normal_strength: source.normal_texture.as_ref().map_or(1.0, |info| info.scale),
            surface_map: map(2)?,
            roughness: pbr.roughness_factor.0,
            metal: pbr.metallic_factor.0,
            glow_map: map(3)?,
            glow: source.emissive_factor.0.into(),

            opacity: match valid(&source.alpha_mode, "alpha mode")? {
                AlphaMode::Opaque => Opacity::Opaque,
                AlphaMode::Mask => Opacity::Cutout(source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                AlphaMode::Blend => Opacity::Blended,
            },
            two_sided: source.double_sided,
            unlit: source.extensions.as_ref().is_some_and(|extensions| extensions.unlit.is_some()),
            ..Material::default()
        };
        materials.push((Arc::new(material), pbr.base_color_texture.as_ref().map(uv_source).unwrap_or_default()));
    }
    materials.push(Default::default());
    Ok(materials)
}

fn uv_source(info: &Info) -> UvSource {
    match info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref()) {
        Some(transform) => UvSource {
            set: transform.tex_coord.unwrap_or(info.tex_coord),
            transform: Affine2::from_scale_angle_translation(
                transform.scale.0.into(),
                -transform.rotation.0,
                transform.offset.0.into(),
            ),
        },
        None => UvSource { set: info.tex_coord, transform: Affine2::IDENTITY },
    }
}

/// A bad image spoils the look and not the model, so it is a warning.
fn texture(data: &Data, index: Index<Image>, links: &mut dyn Links) -> Arc<Texture> {
    let mut read = || {
        let image = data.get(index)?;
        match (image.uri.as_deref().map(Uri::parse).transpose()?, image.buffer_view) {
            (Some(Uri::File(path)), _) => Ok(links.texture(&path)),
            (Some(Uri::Embedded(bytes)), _) => Texture::read(&bytes, "").map(Arc::new),
            (None, Some(view)) => Texture::read(data.view(view)?, "").map(Arc::new),
            (None, None) => Err(ReadError::new("it has no data")),
        }
    };
    read().unwrap_or_else(|error| {
        links.warn(ReadError::new(format!("image {}: {}", index.value(), error.cause)));
        Texture::placeholder()
    })
}
