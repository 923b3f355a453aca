//! The meshes of parts: their surfaces as they were, and on each cap a rind around the inside.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_core::model::{Mesh, Vertex};
use transom_core::{Material, Model};
use transom_geometry::{Facet, Polygon, Shading};

use super::parts::{Part, SourceSolid};
use crate::scene::pieces::{Piece, Source};

/// As on a new brush.
const TEXELS_A_METRE: f32 = 128.0;
const CHARRED: [u8; 4] = [14, 12, 11, 255];

#[derive(Default)]
struct Meshes(Vec<(Arc<Material>, Mesh)>);

impl Meshes {
    fn of(&mut self, material: &Arc<Material>) -> &mut Mesh {
        let known = self.0.iter().position(|(known, _)| Arc::ptr_eq(known, material));
        self.0.extend(known.is_none().then(|| (material.clone(), Mesh::default())));
        let index = known.unwrap_or(self.0.len() - 1);
        &mut self.0[index].1
    }

    /// Its texture lies by the level's axes, and so goes on across later cuts.
    fn add_flat(&mut self, corners: impl IntoIterator<Item = DVec3>, normal: Vec3, material: &Arc<Material>) {
        let ((u, v), scale) = (normal.any_orthonormal_pair(), TEXELS_A_METRE / material.image_size().as_vec2());
        let vertex = |at: Vec3| Vertex::new(at, normal, glam::vec2(u.dot(at), v.dot(at)) * scale);
        self.of(material).push_polygon(corners.into_iter().map(|corner| vertex(corner.as_vec3())));
    }

    /// A model's texture may be an atlas, so its rind has the colour of the surface that is nearest.
    fn add_rind(&mut self, rind: &Polygon, normal: Vec3, source_solid: &SourceSolid) {
        let nearest = source_solid.is_model.then(|| source_solid.skin.nearest(rind.center())).flatten();
        match nearest.and_then(|(_, material, uv)| Some((source_solid.materials.get(material as usize)?, uv))) {
            Some((material, uv)) => self
                .of(material)
                .push_polygon(rind.corners.iter().map(|corner| Vertex::new(corner.as_vec3(), normal, uv))),
            None => self.add_flat(rind.corners.iter().copied(), normal, &source_solid.surface),
        }
    }

    fn add_facet(&mut self, facet: &Facet, corners: [DVec3; 3], source_solid: &SourceSolid) {
        let normal = facet.shading[0].normal;
        match (facet.material, &source_solid.inside) {
            (Some(material), _) => {
                let vertex = |(at, Shading { normal, uv, color }): (DVec3, _)| Vertex {
                    position: at.as_vec3(),
                    normal,
                    uv,
                    color,
                };
                if let Some(material) = source_solid.materials.get(material as usize) {
                    self.of(material).push_polygon(corners.into_iter().zip(facet.shading).map(vertex));
                }
            }
            (None, None) => {
                if let Some(whole) = &Polygon::triangle(corners) {
                    self.add_rind(whole, normal, source_solid);
                }
            }
            (None, Some(inside)) => {
                let [rind, deep] = source_solid.skin.divide(corners, source_solid.rind);
                for polygon in &rind {
                    self.add_rind(polygon, normal, source_solid);
                }
                for polygon in deep {
                    self.add_flat(polygon.corners, normal, inside);
                }
            }
        }
    }
}

fn meshes_of(part: &Part) -> &[(Arc<Material>, Mesh)] {
    part.meshes.get_or_init(|| {
        let (shell, mut meshes) = (part.outer_shell(), Meshes::default());
        for facet in shell.facets() {
            meshes.add_facet(facet, shell.triangle(facet), &part.source_solid);
        }
        meshes.0
    })
}

/// With one mesh for each material.
pub(super) fn piece_of<'a>(parts: impl Iterator<Item = &'a Part>) -> Piece {
    let mut all = Meshes::default();
    for part in parts {
        for (material, mesh) in meshes_of(part) {
            let whole = all.of(material);
            whole.indices.extend(mesh.indices.iter().map(|index| index + whole.vertices.len() as u32));
            whole.vertices.extend(
                mesh.vertices
                    .iter()
                    .map(|vertex| Vertex { color: if part.is_burnt { CHARRED } else { vertex.color }, ..*vertex }),
            );
        }
    }
    let model = Model::from_meshes(all.0.into_iter().map(|(material, mesh)| (mesh.into(), material)));
    Piece::whole(model.into(), Source::Model { level: 0, index: 0 })
}
