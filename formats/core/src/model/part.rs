//! A mesh in one material, which a model may show many times.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{MAX_VERTICES, Mesh, Model};
use crate::{Bounds, ReadError};

/// Copies that have fewer vertices together are not worth a draw call of their own.
const INSTANCED_FROM: usize = 4096;

#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    /// Indexes every skin.
    pub material: usize,
    /// Where a mesh with no bones is shown. None is once, as it is. No instance is mirrored.
    pub instances: Option<Arc<Vec<Affine3A>>>,
}

fn placed(mesh: &Mesh, transform: &Affine3A) -> Mesh {
    let mut mesh = mesh.clone();
    mesh.transform(transform);
    mesh
}

impl Part {
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: usize) -> Self {
        Self { mesh: mesh.into(), material, instances: None }
    }

    pub fn with_mesh(&self, mesh: impl Into<Arc<Mesh>>) -> Self {
        Self { mesh: mesh.into(), ..self.clone() }
    }

    pub fn transforms(&self) -> &[Affine3A] {
        self.instances.as_ref().map_or(&[Affine3A::IDENTITY], |instances| instances)
    }

    pub fn triangle_count(&self) -> usize {
        self.mesh.triangle_count() * self.transforms().len()
    }

    /// Of its vertices, unposed. Those of instances are loose.
    pub fn bounds(&self) -> Bounds {
        let own = Bounds::of(self.mesh.vertices.iter().map(|vertex| vertex.position));
        let of_instances = |all: &Arc<Vec<_>>| all.iter().map(|place| own.transformed(place)).reduce(Bounds::union);
        self.instances.as_ref().and_then(of_instances).unwrap_or(own)
    }

    /// All its instances as one mesh.
    pub fn flattened(&self) -> Arc<Mesh> {
        let Some(instances) = &self.instances else { return self.mesh.clone() };
        let mut all = Mesh::default();
        instances.iter().for_each(|transform| all.append(&placed(&self.mesh, transform)));
        all.into()
    }
}

impl Model {
    /// Adds a file's still nodes, each a part and its place. Those that share a mesh become its instances.
    pub fn add_nodes(&mut self, nodes: &[(Part, Affine3A)]) -> Result<(), ReadError> {
        let sizes = nodes.iter().map(|(part, _)| part.mesh.vertices.len().max(part.mesh.triangle_count()));
        if sizes.sum::<usize>() > MAX_VERTICES {
            return Err(ReadError::new("its nodes show more than the limit of 30 million vertices or triangles"));
        }
        let kind = |(part, transform): &(Part, Affine3A)| {
            (Arc::as_ptr(&part.mesh), part.material, transform.matrix3.determinant() < 0.0)
        };
        let mut alike = HashMap::<_, Vec<Affine3A>>::new();
        nodes.iter().for_each(|node| alike.entry(kind(node)).or_default().push(node.1));
        alike.retain(|_, all| all.len() > 1);
        for node @ (part, transform) in nodes {
            match alike.get_mut(&kind(node)) {
                Some(all) if all.is_empty() => {}
                Some(all) if all.len() * part.mesh.vertices.len() >= INSTANCED_FROM => {
                    let mirror = Affine3A::from_scale(Vec3::ONE.with_x(if kind(node).2 { -1.0 } else { 1.0 }));
                    let instances = Some(Arc::new(all.drain(..).map(|transform| transform * mirror).collect()));
                    self.parts.push(Part { instances, ..part.with_mesh(placed(&part.mesh, &mirror)) });
                }
                _ => self.parts.push(part.with_mesh(placed(&part.mesh, transform))),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_nodes_of_a_mesh_are_its_instances_and_mirrored_ones_still_face_out() {
        let cube = Part::new(Mesh::cuboid(Bounds::around(Vec3::ZERO, 0.5)), 0);
        let node = |index: u16| {
            let scale = Vec3::new(1.0, if index.is_multiple_of(2) { 1.0 } else { -1.0 }, 1.0);
            (cube.clone(), Affine3A::from_translation(Vec3::X * f32::from(index)) * Affine3A::from_scale(scale))
        };
        for (count, parts) in [(6, 6), (400, 2)] {
            let mut model = Model::default();
            model.add_nodes(&Vec::from_iter((0..count).map(node))).expect("it is small");
            let (points, triangles) = model.triangles(&[]);
            let corners = triangles.iter().map(|corners| corners.map(|corner| points[corner as usize].as_dvec3()));
            let volume: f64 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
            assert_eq!((model.parts.len(), volume.round()), (parts, count.into()));
            assert_eq!(
                model.parts.iter().map(|part| part.flattened().triangle_count()).sum::<usize>(),
                triangles.len()
            );
        }
    }
}
