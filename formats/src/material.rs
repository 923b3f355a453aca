use std::sync::{Arc, LazyLock};

use glam::Vec4;

use crate::Texture;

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

    /// Stands in for a material that is missing or broken.
    pub fn placeholder() -> Arc<Self> {
        static SHARED: LazyLock<Arc<Material>> = LazyLock::new(|| Material::textured(Texture::placeholder()).into());
        SHARED.clone()
    }
}
