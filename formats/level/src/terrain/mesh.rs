//! Terrain as triangles. Every level of detail keeps all the samples on a chunk's borders, so none can crack.

use glam::{UVec2, Vec3, Vec3Swizzles};
use transom_core::model::{Mesh, Vertex};

use crate::Terrain;
use crate::terrain::CELLS;

impl Terrain {
    /// Of a chunk, with cells `step` samples wide. UVs are metres, and colours the layers' weights.
    pub fn mesh(&self, index: usize, step: u32) -> Mesh {
        let (chunk, corner) = (&self.chunks[index], self.corner_of(index));
        let (mut vertices, mut numbers) = (Vec::new(), vec![u32::MAX; ((CELLS + 1) * (CELLS + 1)) as usize]);
        let mut vertex = |own: UVec2| {
            let number = &mut numbers[(own.y * (CELLS + 1) + own.x) as usize];
            if *number == u32::MAX {
                let (place, sample) = (corner + own, chunk.at(own));
                let fall = |axis| self.sample(place.saturating_sub(axis)).height() - self.sample(place + axis).height();
                let normal = Vec3::new(fall(UVec2::X), 2.0 * self.spacing, fall(UVec2::Y)).normalize();
                let position = self.point(place, sample.height());
                *number = vertices.len() as u32;
                vertices.push(Vertex { color: sample.weights, ..Vertex::new(position, normal, position.xz()) });
            }
            *number
        };
        let mut indices = Vec::new();
        let count = CELLS / step;
        for cell in (0..count * count)
            .map(|cell| UVec2::new(cell % count, cell / count) * step)
            .filter(|cell| chunk.at(*cell).hole == 0)
        {
            let [a, b, c, d] = [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X].map(|offset| cell + offset * step);
            let on_border = [a.x == 0, b.y == CELLS, c.x == CELLS, d.y == 0];
            if step == 1 || on_border == [false; 4] {
                indices.extend([a, b, d, b, c, d].map(&mut vertex));
                continue;
            }
            for ([from, to], is_border) in [[a, b], [b, c], [c, d], [d, a]].into_iter().zip(on_border) {
                let parts = if is_border { step } else { 1 };
                let along = |part: u32| (from * (parts - part) + to * part) / parts;
                indices.extend(
                    (0..parts).flat_map(|part| [cell + step / 2, along(part), along(part + 1)]).map(&mut vertex),
                );
            }
        }
        Mesh::new(vertices, indices)
    }
}
