//! The k-d tree by which the shader finds the chart at a point.

use rayon::prelude::*;
use transom_core::Bounds;
use transom_scene::lighting::{MAX_CHARTS_LISTED, NONE, Node, Span};

use super::chart::{Chart, rounding_at};

/// In metres. A pixel on an edge may be shaded a little beyond it.
const MARGIN: f32 = 0.05;
const LEAF_SIZE: usize = 3;
const MAX_DEPTH: usize = 40;
/// How many charts of a node offer their sides as splits.
const CANDIDATES: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub members: Vec<u32>,
}

enum Branch {
    Leaf(Vec<u32>),
    Split(usize, f32, Box<[Branch; 2]>),
}

impl Tree {
    pub fn new(charts: &[&Chart]) -> Self {
        let mut by_facing = vec![Vec::new(); 6];
        for (index, chart) in (0..).zip(charts) {
            let mut margin = glam::Vec3::splat(MARGIN + 4.0 * rounding_at(chart.bounds.max));
            margin[chart.axis()] += chart.slack;
            by_facing[chart.facing]
                .push((Bounds { min: chart.bounds.min - margin, max: chart.bounds.max + margin }, index));
        }
        let roots: Vec<Branch> = by_facing.into_par_iter().map(|items| divide(items, 0)).collect();
        let mut tree = Self { nodes: vec![Node::default(); 6], members: Vec::new() };
        roots.into_iter().enumerate().for_each(|(index, root)| tree.store(index, root));
        tree
    }

    fn store(&mut self, index: usize, branch: Branch) {
        match branch {
            Branch::Leaf(members) => {
                let Span { first, count } = Span::push(&mut self.members, members);
                self.nodes[index] = Node { axis: NONE, split: 0.0, links: [first, count] };
            }
            Branch::Split(axis, split, sides) => {
                let first = Span::push(&mut self.nodes, [Node::default(); 2]).first;
                self.nodes[index] = Node { axis: axis as u32, split, links: [first, first + 1] };
                (first as usize..).zip(*sides).for_each(|(child, side)| self.store(child, side));
            }
        }
    }
}

/// A chart that a split goes through is on both sides of it.
fn divide(items: Vec<(Bounds, u32)>, depth: usize) -> Branch {
    let mut best = ((items.len() * items.len()) as f32 * 0.9, None);
    if items.len() > LEAF_SIZE && depth < MAX_DEPTH {
        for (bounds, _) in items.iter().skip(items.len() / CANDIDATES / 2).step_by(items.len().div_ceil(CANDIDATES)) {
            for splits in [bounds.min, bounds.max] {
                let (mut below, mut above) = (glam::UVec3::ZERO, glam::UVec3::ZERO);
                for (own, _) in &items {
                    below += glam::UVec3::from(own.min.cmplt(splits));
                    above += glam::UVec3::from(own.max.cmpgt(splits));
                }
                let costs = below.as_vec3() * below.as_vec3() + above.as_vec3() * above.as_vec3();
                let axis = costs.min_position();
                if costs[axis] < best.0 {
                    best = (costs[axis], Some((axis, splits[axis])));
                }
            }
        }
    }
    let Some((axis, split)) = best.1 else {
        return Branch::Leaf(items.into_iter().map(|(_, index)| index).take(MAX_CHARTS_LISTED).collect());
    };
    let below = items.iter().filter(|(own, _)| own.min[axis] < split).copied().collect();
    let above = items.into_iter().filter(|(own, _)| own.max[axis] > split).collect();
    Branch::Split(axis, split, [divide(below, depth + 1), divide(above, depth + 1)].into())
}
