//! Lays a level's wires out as boxes in columns, with signals running from left to right.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Pos2, Rect, pos2, vec2};
use transom_core::Id;
use transom_document::Document;
use transom_document::query::{self, Endpoint, WireEdge};

pub const ROW: f32 = 17.0;
pub const TITLE: f32 = 24.0;
const WIDTH: f32 = 150.0;
const GAP: egui::Vec2 = vec2(64.0, 12.0);

pub struct Node {
    pub rect: Rect,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Node {
    fn port(&self, names: &[String], name: &str, x: f32) -> Pos2 {
        let row = names.iter().position(|own| own == name).unwrap_or(0);
        pos2(x, self.rect.top() + TITLE + (row as f32 + 0.5) * ROW)
    }

    pub fn input(&self, name: &str) -> Pos2 {
        self.port(&self.inputs, name, self.rect.left())
    }

    pub fn output(&self, name: &str) -> Pos2 {
        self.port(&self.outputs, name, self.rect.right())
    }
}

pub struct Graph {
    pub nodes: BTreeMap<Endpoint, Node>,
    pub edges: Vec<WireEdge>,
    pub bounds: Rect,
}

type Neighbours<'a> = BTreeMap<Endpoint, Vec<&'a WireEdge>>;

impl Graph {
    /// A node has the signals that are wired. Those of `opened` are there with no wire too, and have all their outputs.
    pub fn new(document: &Document, opened: &BTreeSet<Id>) -> Self {
        let edges = query::wire_edges(document);
        let mut touching = Neighbours::from_iter(opened.iter().map(|id| (Endpoint::Entity(*id), Vec::new())));
        for edge in &edges {
            touching.entry(Endpoint::Entity(edge.from)).or_default().push(edge);
            touching.entry(edge.to.clone()).or_default().push(edge);
        }
        let (mut nodes, mut bounds) = (BTreeMap::new(), Rect::ZERO);
        let mut groups = connected(&touching);
        // Those that are only selected come last, so that they move no other.
        groups.sort_by_key(|group| touching[&group[0]].is_empty());
        for group in groups {
            let (top, mut bottoms) = (bounds.bottom() + GAP.y * 2.0, BTreeMap::new());
            let mut placed = columns(&group, &touching);
            placed.sort_by(|one, other| one.1.cmp(&other.1).then(one.0.cmp(&other.0)));
            // Within a column they follow the order of their senders, so that few wires cross.
            let order = BTreeMap::from_iter(placed.iter().map(|(end, _)| end.clone()).zip(0..));
            let senders = |end: &Endpoint| {
                let arriving = touching[end].iter().filter(|edge| edge.to == *end);
                let places = Vec::from_iter(arriving.map(|edge| order[&Endpoint::Entity(edge.from)]));
                places.iter().sum::<usize>() * 100 / places.len().max(1)
            };
            placed.sort_by_cached_key(|(end, column)| (*column, senders(end)));
            for (end, column) in placed {
                let [inputs, outputs] = signals(document, &end, &touching[&end], opened);
                let bottom = bottoms.entry(column).or_insert(top);
                let size = vec2(WIDTH, TITLE + inputs.len().max(outputs.len()) as f32 * ROW + 4.0);
                let rect = Rect::from_min_size(pos2(column as f32 * (WIDTH + GAP.x), *bottom), size);
                (*bottom, bounds) = (rect.bottom() + GAP.y, bounds.union(rect));
                nodes.insert(end, Node { rect, inputs, outputs });
            }
        }
        Self { nodes, edges, bounds }
    }
}

/// Inputs and outputs.
fn signals(document: &Document, end: &Endpoint, edges: &[&WireEdge], opened: &BTreeSet<Id>) -> [Vec<String>; 2] {
    let mut inputs = Vec::from_iter(edges.iter().filter(|edge| edge.to == *end).map(|edge| edge.input.clone()));
    let mut outputs = Vec::new();
    if let &Endpoint::Entity(id) = end {
        outputs.extend(edges.iter().filter(|edge| edge.from == id).map(|edge| edge.output.clone()));
        if opened.contains(&id) {
            match document.indexes().class_of(id) {
                Some(class) => outputs.extend(class.outputs.iter().map(|signal| signal.name.clone())),
                None => outputs.extend(document.is_map().then(|| "target".into())),
            }
        }
    }
    for names in [&mut inputs, &mut outputs] {
        let mut seen = BTreeSet::new();
        names.retain(|name| seen.insert(name.clone()));
    }
    [inputs, outputs]
}

/// The sets of nodes that wires join.
fn connected(touching: &Neighbours) -> Vec<Vec<Endpoint>> {
    let (mut seen, mut groups) = (BTreeSet::new(), Vec::new());
    for start in touching.keys() {
        let (mut group, mut pending) = (Vec::new(), vec![start.clone()]);
        while let Some(end) = pending.pop() {
            if seen.insert(end.clone()) {
                pending.extend(touching[&end].iter().flat_map(|edge| [Endpoint::Entity(edge.from), edge.to.clone()]));
                group.push(end);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups
}

/// Each node is to the right of those that send to it, but for the wires that close a loop.
fn columns(group: &[Endpoint], touching: &Neighbours) -> Vec<(Endpoint, usize)> {
    let onward = |end: &Endpoint| {
        let leaving = touching[end].iter().filter(|edge| Endpoint::Entity(edge.from) == *end);
        Vec::from_iter(leaving.map(|edge| edge.to.clone()))
    };
    let mut starts = group.to_vec();
    starts.sort_by_key(|end| touching[end].iter().any(|edge| edge.to == *end));
    let (mut seen, mut finished) = (BTreeSet::new(), Vec::new());
    for start in starts {
        let mut path = Vec::from_iter(seen.insert(start.clone()).then(|| (onward(&start), start)));
        while let Some((ahead, _)) = path.last_mut() {
            match ahead.pop() {
                Some(next) => path.extend(seen.insert(next.clone()).then(|| (onward(&next), next))),
                None => finished.extend(path.pop().map(|(_, end)| end)),
            }
        }
    }
    let mut least = BTreeMap::new();
    let place = |end: Endpoint| {
        let column = least.get(&end).copied().unwrap_or(0);
        for next in onward(&end) {
            least.entry(next).and_modify(|own: &mut usize| *own = (column + 1).max(*own)).or_insert(column + 1);
        }
        (end, column)
    };
    finished.into_iter().rev().map(place).collect()
}
