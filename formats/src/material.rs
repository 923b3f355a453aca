use std::sync::{Arc, LazyLock};

use glam::Vec4;

use crate::{AssetPath, Texture};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opacity {
    Opaque,
    /// Texels with less alpha than this are not drawn.
    Cutout(f32),
    Blended,
}

#[derive(Clone, Debug)]
pub struct Material {
    /// Linear; multiplies the texture and the vertex colour.
    pub color: Vec4,
    pub texture: Option<Arc<Texture>>,
    pub opacity: Opacity,
    pub two_sided: bool,
    pub unlit: bool,
    /// Drawn while editing, and not in Play.
    pub editor_only: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            color: Vec4::ONE,
            texture: None,
            opacity: Opacity::Opaque,
            two_sided: false,
            unlit: false,
            editor_only: false,
        }
    }
}

impl Material {
    pub fn textured(texture: Arc<Texture>) -> Self {
        Self { texture: Some(texture), ..Self::default() }
    }

    /// For the faces of a missing material: quieter than the placeholder and tinted by name, since a whole
    /// imported map may lack its textures and must still be readable.
    pub fn stand_in(name: &AssetPath) -> Self {
        static CHEQUERS: LazyLock<Arc<Texture>> = LazyLock::new(|| {
            Texture::from_fn(64, 64, |x, y| {
                if (x / 32 + y / 32) % 2 == 0 { [225, 225, 225, 255] } else { [185, 185, 185, 255] }
            })
            .into()
        });
        let [r, g, b, ..] = xxhash_rust::xxh3::xxh3_64(name.as_str().to_lowercase().as_bytes()).to_le_bytes();
        let tint = glam::Vec3::from([r, g, b].map(|byte| 0.35 + f32::from(byte) / 255.0 * 0.4));
        Self { color: tint.extend(1.0), ..Self::textured(CHEQUERS.clone()) }
    }

    /// Stands in for a material that is missing or broken.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Material>> = LazyLock::new(|| Material::textured(Texture::placeholder()).into());
        SHARED.clone()
    }
}
