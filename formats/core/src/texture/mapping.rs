//! How a material's map lies on a mesh.

use glam::Affine2;

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// From near by, its texels are squares.
    pub is_nearest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mapping {
    /// A mesh that has only one set uses that.
    pub uses_second_uvs: bool,
    pub transform: Affine2,
    pub sampler: Sampler,
}

impl Mapping {
    /// Whether it takes a vertex's own UV as it is.
    pub fn is_direct(&self) -> bool {
        !self.uses_second_uvs && self.transform.abs_diff_eq(Affine2::IDENTITY, 1e-6)
    }
}
