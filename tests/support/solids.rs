//! Closed meshes to cut. Each quad has its own corners, so that every edge is a seam.

use std::f32::consts::{PI, TAU};

use glam::{IVec3, Vec2, Vec3};
use transom_core::model::{Mesh, Vertex};
use transom_core::{Bounds, Material, Model};
use transom_geometry::{Shell, ShellError};

pub fn shell(mesh: Mesh) -> Result<Shell, ShellError> {
    transom_world::slicing::shell_of(&Model::from_meshes([(mesh.into(), Material::placeholder())]))
}

fn surface(steps: u32, place: impl Fn(Vec2) -> (Vec3, Vec3)) -> Mesh {
    let mut mesh = Mesh::default();
    for cell in (0..steps * steps).map(|index| glam::uvec2(index % steps, index / steps).as_vec2()) {
        mesh.push_polygon([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X].map(|corner| {
            let uv = (cell + corner) / steps as f32;
            let (position, normal) = place(uv);
            Vertex::new(position, normal, uv)
        }));
    }
    mesh
}

fn direction(turn: f32, rise: f32) -> Vec3 {
    Vec3::new(turn.cos() * rise.cos(), rise.sin(), turn.sin() * rise.cos())
}

/// Of radius 1.
pub fn sphere(steps: u32) -> Mesh {
    surface(steps, |uv| [direction(uv.x * TAU, (uv.y - 0.5) * PI); 2].into())
}

/// Around Y, with radii 2 and 0.5.
pub fn torus(steps: u32) -> Mesh {
    surface(steps, |uv| {
        let normal = direction(uv.x * TAU, uv.y * TAU);
        (direction(uv.x * TAU, 0.0) * 2.0 + normal * 0.5, normal)
    })
}

/// Of those unit cubes, among 3 by 3 by 3 from the origin, that are chosen.
pub fn blocks(is_chosen: impl Fn(IVec3) -> bool) -> Mesh {
    let is_solid = |cell: IVec3| cell.min_element() >= 0 && cell.max_element() < 3 && is_chosen(cell);
    let mut mesh = Mesh::default();
    for cell in (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9)).filter(|cell| is_solid(*cell)) {
        let cube = Mesh::cuboid(Bounds { min: cell.as_vec3(), max: cell.as_vec3() + 1.0 });
        let bare = cube.vertices.chunks(4).filter(|side| !is_solid(cell + side[0].normal.as_ivec3()));
        bare.for_each(|side| mesh.push_polygon(side.iter().copied()));
    }
    mesh
}
