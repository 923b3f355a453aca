//! Terrain as triangles. Every level of detail keeps all the samples on a chunk's borders, so none can crack.

use glam::{UVec2, Vec3Swizzles, Vec4};
use transom_core::model::{Mesh, Vertex};

use crate::Terrain;
use crate::terrain::{CELLS, MAX_LAYERS, MIN_LAYERS};

impl Terrain {
    /// Of a chunk, with cells `step` samples wide. UVs are metres, and colours the first four layers' weights. With
    /// more layers, the stream of tangents has theirs.
    pub fn mesh(&self, index: usize, step: u32) -> Mesh {
        let (chunk, corner) = (&self.chunks[index], self.corner_of(index));
        let (mut vertices, mut numbers) = (Vec::new(), vec![u32::MAX; ((CELLS + 1) * (CELLS + 1)) as usize]);
        let mut more_weights = Vec::new();
        let mut vertex = |own: UVec2| {
            let number = &mut numbers[(own.y * (CELLS + 1) + own.x) as usize];
            if *number == u32::MAX {
                let (place, sample) = (corner + own, chunk.at(own));
                let normal = self.normal(place);
                let [color, more] = bytemuck::cast::<_, [[u8; MIN_LAYERS]; 2]>(self.weights(place, normal));
                more_weights.extend((self.layers.len() > MIN_LAYERS).then(|| Vec4::from(more.map(f32::from)) / 255.0));
                let position = self.point(place, sample.height());
                *number = vertices.len() as u32;
                vertices.push(Vertex { color, ..Vertex::new(position, normal, position.xz()) });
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
        Mesh { tangents: more_weights, ..Mesh::new(vertices, indices) }
    }

    /// At a vertex of such a mesh, from 0 to 1.
    pub fn weights_in(mesh: &Mesh, vertex: u32) -> [f32; MAX_LAYERS] {
        let first = Vec4::from(mesh.vertices[vertex as usize].color.map(f32::from)) / 255.0;
        bytemuck::cast([first, mesh.tangents.get(vertex as usize).copied().unwrap_or_default()])
    }
}
