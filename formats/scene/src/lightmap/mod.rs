//! One ordinary lightmap for other engines, which find their light by a second set of UVs.

mod start;

use std::collections::HashMap;

use glam::{IVec2, UVec2, Vec2, Vec3};
use transom_core::model::Mesh;
use transom_core::texture::linear_to_srgb;
use transom_core::{Bounds, Texture};

pub use self::start::{StartLight, sun_of};
use crate::lighting::{Rgb9e5, across, facing_of};

/// A level that needs more is lit more coarsely, unless it has too many faces for that to help.
const MAX_SIDE: u32 = 4096;
/// Around each island, so that filtering stays within it.
const MARGIN: f32 = 1.0;
/// How far a triangle may lie off the plane of its island, in metres. Any further might lie over another.
const THICKNESS: f32 = 0.25;
/// Of what is outside a sealed level.
const UNLIT: Vec3 = Vec3::splat(0.5);
/// Brighter light is cut off in an image, which would else have too few steps for the dark.
const MAX_INTENSITY: f32 = 4.0;

/// A mesh in the world's space, which is to get its place in the atlas as its second UVs.
pub struct Lit<'a> {
    pub mesh: &'a mut Mesh,
    pub is_terrain: bool,
}

pub struct Atlas {
    pub size: UVec2,
    /// Top row first.
    pub texels: Vec<Rgb9e5>,
}

/// Joined triangles that are laid flat along one axis.
struct Island {
    owner: usize,
    mesh: Mesh,
    axis: usize,
    bounds: Bounds,
    /// In metres, before any coarsening.
    texel: f32,
}

impl Island {
    fn size(&self, coarsening: f32) -> UVec2 {
        (across(self.bounds.size(), self.axis) / (self.texel * coarsening) + 2.0 * MARGIN + 1.0).ceil().as_uvec2()
    }
}

/// The indices of each island, with the normal of its first triangle.
fn split(mesh: &Mesh) -> Vec<(Vec<u32>, Vec3)> {
    let triangles = mesh.indices.as_chunks::<3>().0;
    let corners = |triangle: usize| triangles[triangle].map(|index| mesh.vertices[index as usize].position);
    let normal = |triangle: usize| {
        let [a, b, c] = corners(triangle);
        (b - a).cross(c - a).try_normalize().unwrap_or(mesh.vertices[triangles[triangle][0] as usize].normal)
    };
    let mut users = HashMap::<u32, Vec<usize>>::new();
    mesh.indices.iter().enumerate().for_each(|(at, index)| users.entry(*index).or_default().push(at / 3));
    let (mut is_taken, mut islands) = (vec![false; triangles.len()], Vec::new());
    for seed in 0..triangles.len() {
        if std::mem::replace(&mut is_taken[seed], true) {
            continue;
        }
        let (own, origin, mut indices, mut next) = (normal(seed), corners(seed)[0], triangles[seed].to_vec(), 0);
        let belongs = |triangle: usize| {
            facing_of(normal(triangle)) == facing_of(own)
                && corners(triangle).iter().all(|at| own.dot(*at - origin).abs() <= THICKNESS)
        };
        while let Some(around) = indices.get(next).and_then(|index| users.get_mut(index)) {
            // Those that are taken are forgotten, or the hub of a fan would be searched once for each spoke.
            around.retain(|&triangle| {
                if !is_taken[triangle] && belongs(triangle) {
                    is_taken[triangle] = true;
                    indices.extend(triangles[triangle]);
                }
                !is_taken[triangle]
            });
            next += 1;
        }
        islands.push((indices, own));
    }
    islands
}

/// In rows, the tallest first. Gives the corner of each, and the size of all.
fn shelved(sizes: &[UVec2]) -> (Vec<UVec2>, UVec2) {
    let area: f64 = sizes.iter().map(|size| size.as_dvec2().element_product()).sum();
    let width = sizes.iter().map(|size| size.x).fold((area * 1.1).sqrt() as u32, u32::max).next_multiple_of(4);
    let mut order = Vec::from_iter(0..sizes.len());
    order.sort_by_key(|at| std::cmp::Reverse(sizes[*at].y));
    let (mut corners, mut next, mut height) = (vec![UVec2::ZERO; sizes.len()], UVec2::ZERO, 0);
    for at in order {
        if next.x + sizes[at].x > width {
            next = UVec2::new(0, height);
        }
        (corners[at], height) = (next, height.max(next.y + sizes[at].y));
        next.x += sizes[at].x;
    }
    (corners, UVec2::new(width, height.next_multiple_of(4)))
}

/// The shares of a triangle's corners in its point that is nearest to another.
fn nearest_shares([a, b, c]: [Vec2; 3], point: Vec2) -> Vec3 {
    let areas =
        Vec3::new((b - point).perp_dot(c - point), (c - point).perp_dot(a - point), (a - point).perp_dot(b - point));
    let inside = areas / areas.element_sum();
    if inside.cmpge(Vec3::ZERO).all() && inside.is_finite() {
        return inside;
    }
    let on_edges = [(a, b, 0), (b, c, 1), (c, a, 2)].map(|(from, to, first)| {
        let share = ((point - from).dot(to - from) / (to - from).length_squared().max(1e-12)).clamp(0.0, 1.0);
        (from.lerp(to, share).distance_squared(point), Vec3::AXES[first].lerp(Vec3::AXES[(first + 1) % 3], share))
    });
    on_edges.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)).map_or(Vec3::X, |(_, shares)| shares)
}

impl Atlas {
    /// None if the meshes have no triangles.
    pub fn new(light: &StartLight, meshes: &mut [Lit]) -> Option<Self> {
        let mut islands = Vec::new();
        for (owner, &mut Lit { ref mut mesh, is_terrain }) in meshes.iter_mut().enumerate() {
            let whole = std::mem::take(*mesh);
            let all = if is_terrain { vec![(whole.indices.clone(), Vec3::Y)] } else { split(&whole) };
            islands.extend(all.into_iter().filter_map(|(indices, normal)| {
                let mesh = whole.subset(&indices)?;
                let middle =
                    mesh.triangles().next()?.map(|index| mesh.vertices[index as usize].position).iter().sum::<Vec3>()
                        / 3.0;
                let (bounds, is_seen) =
                    (Bounds::of(mesh.positions(&[])), light.at(middle, normal, is_terrain).is_some());
                let texel = if is_seen { light.texel_at(middle, normal, is_terrain) } else { bounds.radius() * 2.0 };
                Some(Island {
                    owner,
                    mesh,
                    axis: facing_of(normal) / 2,
                    bounds,
                    texel: texel.max(bounds.radius() / 4096.0).max(1e-3),
                })
            }));
        }
        islands.first()?;
        let layout =
            |coarsening: f32| (coarsening, shelved(&Vec::from_iter(islands.iter().map(|own| own.size(coarsening)))));
        let mut layouts = (0..40).map(|step| layout(1.3f32.powi(step)));
        let (coarsening, (corners, size)) =
            layouts.find(|(_, (_, size))| size.max_element() <= MAX_SIDE).unwrap_or_else(|| layout(1e6));
        let mut atlas = Self { size, texels: vec![Rgb9e5::default(); size.element_product() as usize] };
        for (mut island, corner) in islands.into_iter().zip(corners) {
            let (own, owner) = (island.size(coarsening), &mut meshes[island.owner]);
            let place =
                |at: Vec3| across(at - island.bounds.min, island.axis) / (island.texel * coarsening) + MARGIN + 0.5;
            let places = Vec::from_iter(island.mesh.positions(&[]).map(place));
            atlas.fill(&island.mesh, &places, [corner, own], |at, normal| light.at(at, normal, owner.is_terrain));
            island.mesh.second_uvs = places.iter().map(|at| (corner.as_vec2() + *at) / size.as_vec2()).collect();
            owner.mesh.append(&island.mesh);
        }
        Some(atlas)
    }

    /// Each texel takes the light of the island's nearest point. `places` are its vertices, in texels from its corner.
    fn fill(
        &mut self,
        mesh: &Mesh,
        places: &[Vec2],
        [corner, size]: [UVec2; 2],
        light: impl Fn(Vec3, Vec3) -> Option<Vec3>,
    ) {
        let mut nearest = vec![(MARGIN * 1.5, None); size.element_product() as usize];
        for triangle in mesh.triangles() {
            let flat @ [a, b, c] = triangle.map(|index| places[index as usize]);
            let [low, high] = [a.min(b).min(c) - MARGIN, a.max(b).max(c) + MARGIN]
                .map(|at| at.as_ivec2().clamp(IVec2::ZERO, size.as_ivec2() - 1).as_uvec2());
            for texel in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| UVec2::new(x, y))) {
                let (middle, slot) = (texel.as_vec2() + 0.5, &mut nearest[(texel.y * size.x + texel.x) as usize]);
                let shares = nearest_shares(flat, middle);
                let distance = (a * shares.x + b * shares.y + c * shares.z).distance(middle);
                if distance < slot.0 {
                    *slot = (distance, Some((triangle, shares)));
                }
            }
        }
        for (at, (triangle, shares)) in (0..).zip(nearest).filter_map(|(at, (_, found))| Some((at, found?))) {
            // A little inside, where no neighbour's chart is as near.
            let shares = shares.lerp(Vec3::splat(1.0 / 3.0), 1e-3).to_array();
            let weighted = || triangle.iter().map(|index| &mesh.vertices[*index as usize]).zip(shares);
            let position = weighted().map(|(vertex, share)| vertex.position * share).sum();
            let normal = weighted().map(|(vertex, share)| vertex.normal * share).sum::<Vec3>().normalize_or(Vec3::Y);
            let texel = corner + UVec2::new(at % size.x, at / size.x);
            self.texels[(texel.y * self.size.x + texel.x) as usize] =
                Rgb9e5::new(light(position, normal).unwrap_or(UNLIT));
        }
    }

    /// In sRGB, with the intensity that its linear values are to be multiplied by.
    pub fn to_image(&self) -> (Texture, f32) {
        let intensity =
            self.texels.iter().map(|texel| texel.light().max_element()).fold(1.0, f32::max).min(MAX_INTENSITY);
        let encoded = |texel: &Rgb9e5| {
            let shares = (texel.light() / intensity).min(Vec3::ONE).map(linear_to_srgb).extend(1.0);
            shares.to_array().map(|share| (share * 255.0).round() as u8)
        };
        (Texture::new(self.size.x, self.size.y, self.texels.iter().map(encoded).collect()), intensity)
    }
}
