//! Where the vertices of a model lie in its maps.

use std::sync::Arc;

use glam::{Affine2, Vec2};

use super::{Mesh, Model};
use crate::texture::Mapping;

impl Mesh {
    /// Where each vertex lies in a map.
    pub fn uvs_in<'a>(&'a self, mapping: &'a Mapping) -> impl Iterator<Item = Vec2> + 'a {
        self.vertices.iter().enumerate().map(|(index, vertex)| {
            let second = self.second_uvs.get(index).filter(|_| mapping.uses_second_uvs);
            mapping.transform.transform_point2(second.copied().unwrap_or(vertex.uv))
        })
    }
}

impl Model {
    /// Applies the transform of each colour map to the vertices, and makes the other maps' relative to that. What knows
    /// only one UV, as a DSE does, then gets the colour right.
    pub fn apply_color_transforms(&mut self) {
        let Some(first_skin) = self.skins.first() else { return };
        let is_usable = |mapping: &Mapping| !mapping.uses_second_uvs && mapping.transform.inverse().is_finite();
        let of_color = first_skin.iter().map(|material| material.mappings[0]);
        let applied = Vec::from_iter(
            of_color.map(|mapping| (is_usable(&mapping) && !mapping.is_direct()).then_some(mapping.transform)),
        );
        for part in &mut self.parts {
            if let Some(Some(transform)) = applied.get(part.material) {
                for vertex in &mut Arc::make_mut(&mut part.mesh).vertices {
                    vertex.uv = transform.transform_point2(vertex.uv);
                }
            }
        }
        for (material, transform) in self.skins.iter_mut().flat_map(|skin| skin.iter_mut().zip(&applied)) {
            let Some(transform) = transform else { continue };
            for mapping in Arc::make_mut(material).mappings.iter_mut().filter(|mapping| !mapping.uses_second_uvs) {
                let is_same = mapping.transform == *transform;
                mapping.transform = if is_same { Affine2::IDENTITY } else { mapping.transform * transform.inverse() };
            }
        }
    }
}
