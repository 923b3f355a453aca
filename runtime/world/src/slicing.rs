//! Between models and the shells that are cut.

use std::collections::BTreeMap;

use foldhash::HashMap;
use transom_core::model::{Mesh, Model, Vertex};
use transom_geometry::{Shading, Shell, ShellError};

/// Of its finest level of detail, at rest. A facet's material indexes the model's skins.
pub fn shell_of(model: &Model) -> Result<Shell, ShellError> {
    let (pose, mut triangles) = (model.pose(None, 0.0), Vec::new());
    for (part, mesh) in model.parts.iter().map(|part| (part, part.flattened().posed(&pose))) {
        let corner = |index: u32| {
            let Vertex { position, normal, uv, color } = mesh.vertices[index as usize];
            (position, Shading { normal, uv, color })
        };
        triangles.extend(mesh.triangles().map(|corners| (corners.map(corner), part.material as u32)));
    }
    Shell::new(triangles)
}

/// By material, and under none, the caps.
pub fn meshes_of(shell: &Shell) -> BTreeMap<Option<u32>, Mesh> {
    let (mut meshes, mut places) = (BTreeMap::<_, Mesh>::new(), HashMap::default());
    for facet in shell.facets() {
        let mesh = meshes.entry(facet.material).or_default();
        for (position, Shading { normal, uv, color }) in shell.triangle(facet).into_iter().zip(facet.shading) {
            let vertex = Vertex { position: position.as_vec3(), normal, uv, color };
            let key = (facet.material, bytemuck::cast::<_, [u32; 9]>(vertex));
            mesh.indices.push(*places.entry(key).or_insert_with(|| {
                mesh.vertices.push(vertex);
                mesh.vertices.len() as u32 - 1
            }));
        }
    }
    meshes
}
