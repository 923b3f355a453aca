use std::collections::BTreeMap;

use transom_formats::level::Brush;
use transom_formats::model::{Mesh, Vertex};
use transom_formats::{BakedBrush, Surface};
use transom_geometry::Solid;

/// A mesh for each material, and the corners to collide with.
pub(crate) fn bake(brush: &Brush) -> Option<BakedBrush> {
    let solid = Solid::new(brush.planes()).ok()?;
    let mut meshes = BTreeMap::<_, Mesh>::new();
    for (index, face) in brush.faces.iter().enumerate().filter(|(index, _)| !solid.faces[*index].is_empty()) {
        let normal = solid.planes[index].normal.as_vec3();
        let corners =
            solid.polygon(index).map(|corner| Vertex::new(corner.as_vec3(), normal, face.texel_at(corner).as_vec2()));
        meshes.entry(&face.material).or_default().push_polygon(corners);
    }
    Some(BakedBrush {
        surfaces: meshes
            .into_iter()
            .map(|(material, mesh)| Surface { material: material.clone(), mesh: mesh.into() })
            .collect(),
        hull: solid.vertices.iter().map(|vertex| vertex.as_vec3()).collect(),
    })
}
