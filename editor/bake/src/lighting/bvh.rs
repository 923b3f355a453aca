//! Rays against convex quads, in a tree with four boxes a node that are tested at once.
//!
//! Quads are a hair wider than they are, so that no ray slips between two. Of two hits at one distance the earlier
//! quad wins, so a result owes nothing to the shape of the tree.

use glam::{Vec3, Vec3A, Vec4};
use transom_core::Bounds;

use super::chart::rounding_at;

const LEAF: u32 = 1 << 31;
/// Below this depth splits are halves, which bounds the stack.
const DEEPEST_BY_AREA: usize = 20;
const STACK: usize = 128;
const BINS: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Quad {
    pub normal: Vec3A,
    /// The X, Y, Z and distance of the planes that stand on its four sides.
    fences: [Vec4; 4],
    distance: f32,
    /// Whose it is.
    pub owner: u32,
}

impl Quad {
    /// A convex polygon as a fan of quads, each with its box.
    pub fn fan(corners: &[Vec3], normal: Vec3, owner: u32) -> impl Iterator<Item = (Self, Bounds)> {
        (1..corners.len() - 1).step_by(2).map(move |second| {
            let four = [0, second, second + 1, (second + 2).min(corners.len() - 1)].map(|corner| corners[corner]);
            let (bounds, center) = (Bounds::of(four), four.iter().sum::<Vec3>() / 4.0);
            let margin = 0.0005 + rounding_at(center);
            let fence = |side: usize| {
                let (from, along) = (four[side], four[(side + 1) % 4] - four[side]);
                let outward = along.cross(normal).normalize_or_zero();
                let outward = if outward.dot(center - from) > 0.0 { -outward } else { outward };
                // By the furthest corner, so that a side which is mostly rounding cuts nothing off.
                outward.extend(four.iter().map(|corner| outward.dot(*corner)).fold(f32::MIN, f32::max) + margin)
            };
            let fences = glam::Mat4::from_cols(fence(0), fence(1), fence(2), fence(3)).transpose();
            let fences = [fences.x_axis, fences.y_axis, fences.z_axis, fences.w_axis];
            (Self { normal: normal.into(), fences, distance: normal.dot(center), owner }, bounds.grown(margin * 2.0))
        })
    }

    /// From either side.
    #[inline(always)]
    fn cast(&self, origin: Vec3A, direction: Vec3A, reach: f32) -> Option<f32> {
        let distance = (self.distance - self.normal.dot(origin)) / self.normal.dot(direction);
        if !(distance > 0.0 && distance <= reach) {
            return None;
        }
        let (point, [x, y, z, limit]) = (origin + direction * distance, self.fences);
        (x * point.x + y * point.y + z * point.z).cmple(limit).all().then_some(distance)
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// The least and the greatest X, then Y, then Z.
    sides: [Vec4; 6],
    children: [u32; 4],
}

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub distance: f32,
    pub quad: u32,
}

#[derive(Default)]
pub(super) struct Bvh {
    nodes: Vec<Node>,
    pub quads: Vec<Quad>,
}

/// A ray, ready for boxes.
struct Slabs {
    origin: [Vec4; 3],
    inverse: [Vec4; 3],
    /// The side of each axis that it enters by.
    near: [usize; 3],
}

impl Slabs {
    #[inline(always)]
    fn new(origin: Vec3A, direction: Vec3A) -> Self {
        let inverse = Vec3A::select(direction.abs().cmplt(Vec3A::splat(1e-20)), Vec3A::splat(1e20), direction.recip());
        let near = [0, 1, 2].map(|axis| axis * 2 + usize::from(inverse[axis] < 0.0));
        Self { origin: origin.to_array().map(Vec4::splat), inverse: inverse.to_array().map(Vec4::splat), near }
    }

    /// Where it enters each box, and a bit for each that it meets.
    #[inline(always)]
    fn enter(&self, node: &Node, reach: f32) -> (Vec4, u32) {
        let at = |axis: usize, flip: usize| {
            (node.sides[axis * 2 + ((self.near[axis] ^ flip) & 1)] - self.origin[axis]) * self.inverse[axis]
        };
        let enter = at(0, 0).max(at(1, 0)).max(at(2, 0).max(Vec4::ZERO));
        let leave = at(0, 1).min(at(1, 1)).min(at(2, 1).min(Vec4::splat(reach)));
        (enter, enter.cmple(leave).bitmask())
    }
}

impl Bvh {
    pub fn new(all: impl IntoIterator<Item = (Quad, Bounds)>) -> Self {
        let (quads, mut items): (Vec<_>, Vec<_>) = (all.into_iter().zip(0..))
            .map(|((quad, bounds), index)| (quad, Item { min: bounds.min.into(), max: bounds.max.into(), index }))
            .unzip();
        let mut bvh = Self { nodes: Vec::new(), quads };
        bvh.build(&mut items, 0);
        bvh
    }

    fn build(&mut self, items: &mut [Item], depth: usize) -> u32 {
        let mut parts = vec![(Item::around(items), items)];
        while parts.len() < 4 {
            let divisible = (0..parts.len()).filter(|part| parts[*part].1.len() > 1);
            let Some(part) = divisible.max_by(|a, b| parts[*a].0.area().total_cmp(&parts[*b].0.area())) else { break };
            let halves = split(parts.swap_remove(part).1, depth < DEEPEST_BY_AREA);
            parts.extend(halves.map(|half| (Item::around(half), half)));
        }
        let (index, empty) = (self.nodes.len(), [Vec4::INFINITY, Vec4::NEG_INFINITY]);
        self.nodes.push(Node { sides: std::array::from_fn(|side| empty[side % 2]), children: [0; 4] });
        for (slot, (bounds, items)) in parts.into_iter().enumerate() {
            self.nodes[index].children[slot] = match items {
                [] => continue,
                [only] => only.index | LEAF,
                _ => self.build(items, depth + 1),
            };
            for (side, values) in self.nodes[index].sides.iter_mut().enumerate() {
                values[slot] = [bounds.min, bounds.max][side % 2][side / 2];
            }
        }
        index as u32
    }

    /// The nearest within `reach`, in lengths of the direction.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        let (origin, direction) = (Vec3A::from(origin), Vec3A::from(direction));
        let (slabs, mut best) = (Slabs::new(origin, direction), Hit { distance: reach, quad: u32::MAX });
        let (mut stack, mut size, mut next) = ([0u32; STACK], 0, 0u32);
        loop {
            let node = self.nodes.get(next as usize)?;
            let (enters, mut met) = slabs.enter(node, best.distance);
            let mut nearest = (f32::MAX, LEAF);
            while met != 0 {
                let slot = met.trailing_zeros() as usize & 3;
                let (enter, child) = (enters.to_array()[slot], node.children[slot]);
                met &= met - 1;
                if child & LEAF != 0 {
                    if let Some(distance) = self.quads[(child ^ LEAF) as usize].cast(origin, direction, best.distance)
                        && (distance < best.distance || child ^ LEAF < best.quad)
                    {
                        best = Hit { distance, quad: child ^ LEAF };
                    }
                    continue;
                }
                let further = if enter < nearest.0 { std::mem::replace(&mut nearest, (enter, child)).1 } else { child };
                stack[size % STACK] = further;
                size += usize::from(further != LEAF);
            }
            next = match nearest.1 {
                LEAF if size == 0 => return (best.quad != u32::MAX).then_some(best),
                LEAF => {
                    size -= 1;
                    stack[size % STACK]
                }
                child => child,
            };
        }
    }

    /// Whether anything lies between two points. `last` is the quad that did so before, which often does again.
    pub fn blocks(&self, from: Vec3, to: Vec3, last: &mut u32) -> bool {
        let (origin, direction) = (Vec3A::from(from), Vec3A::from(to - from));
        let stops =
            |quad: u32| self.quads.get(quad as usize).is_some_and(|own| own.cast(origin, direction, 1.0).is_some());
        if stops(*last) {
            return true;
        }
        let (slabs, mut stack, mut size) = (Slabs::new(origin, direction), [0u32; STACK], self.nodes.len().min(1));
        while size > 0 {
            size -= 1;
            let node = &self.nodes[stack[size % STACK] as usize];
            let (_, mut met) = slabs.enter(node, 1.0);
            while met != 0 {
                let child = node.children[met.trailing_zeros() as usize & 3];
                met &= met - 1;
                if child & LEAF == 0 {
                    stack[size % STACK] = child;
                    size += 1;
                } else if stops(child ^ LEAF) {
                    *last = child ^ LEAF;
                    return true;
                }
            }
        }
        false
    }
}

#[derive(Clone, Copy)]
struct Item {
    min: Vec3A,
    max: Vec3A,
    index: u32,
}

impl Item {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY, index: 0 };

    fn around(items: &[Self]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item))
    }

    fn union(self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), index: self.index + 1 }
    }

    fn area(&self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}

/// By the surface area heuristic, or else into halves.
fn split(items: &mut [Item], by_area: bool) -> [&mut [Item]; 2] {
    let center = |item: &Item| item.min + item.max;
    let (min, max) =
        items.iter().map(center).fold((Vec3A::MAX, Vec3A::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let scale = (BINS as f32 - 0.01) / (max - min).max(Vec3A::splat(1e-6));
    let bins_of =
        |item: &Item| ((center(item) - min) * scale).as_uvec3().to_array().map(|bin| (bin as usize).min(BINS - 1));
    let mut bins = [[(Item::EMPTY, 0.0); BINS]; 3];
    for item in items.iter() {
        for (axis, bin) in bins_of(item).into_iter().enumerate() {
            bins[axis][bin] = (bins[axis][bin].0.union(item), bins[axis][bin].1 + 1.0);
        }
    }
    let mut best = (f32::MAX, 0, 0);
    for (axis, bins) in bins.iter().enumerate() {
        let add = |sum: &mut (Item, f32), bin: &(Item, f32)| {
            *sum = (sum.0.union(&bin.0), sum.1 + bin.1);
            if sum.1 > 0.0 { sum.0.area() * sum.1 } else { f32::INFINITY }
        };
        let (mut below, mut above, mut costs) = ((Item::EMPTY, 0.0), (Item::EMPTY, 0.0), [0.0; BINS]);
        for border in 1..BINS {
            costs[border] += add(&mut below, &bins[border - 1]);
            costs[BINS - border] += add(&mut above, &bins[BINS - border]);
        }
        for (border, cost) in costs.into_iter().enumerate().skip(1) {
            if cost < best.0 {
                best = (cost, axis, border);
            }
        }
    }
    let mut middle = 0;
    if by_area && best.0 < f32::MAX {
        for index in 0..items.len() {
            if bins_of(&items[index])[best.1] < best.2 {
                items.swap(index, middle);
                middle += 1;
            }
        }
    } else {
        let axis = (max - min).max_position();
        middle = items.len() / 2;
        items.select_nth_unstable_by(middle, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    }
    items.split_at_mut(middle).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_ray_slips_between_tiles_and_the_nearest_is_found() {
        let tile = |index: u32| {
            let corner = Vec3::new((index % 10) as f32, (index / 100) as f32, (index / 10 % 10) as f32);
            let corners = [Vec3::ZERO, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X].map(|offset| corner + offset);
            Vec::from_iter(Quad::fan(&corners, Vec3::Y, index))
        };
        let (bvh, eye) = (Bvh::new((0..300).flat_map(tile)), Vec3::new(4.3, 1.5, 5.1));
        for corner in (0..121).map(|index| Vec3::new((index % 11) as f32, 1.0, (index / 11) as f32)) {
            let hit = bvh.cast(eye, corner - eye, 9.0).expect("there is no gap");
            assert!((hit.distance - 1.0).abs() < 1e-5 && bvh.quads[hit.quad as usize].owner / 100 == 1);
            assert!(
                bvh.blocks(eye, eye.lerp(corner, 1.01), &mut 0) && !bvh.blocks(eye, eye.lerp(corner, 0.99), &mut 0)
            );
        }
        assert!(Bvh::new([]).cast(eye, Vec3::X, 9.0).is_none());
    }
}
