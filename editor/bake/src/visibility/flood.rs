//! What entities can reach, and the way out if they can reach the outside.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;
use transom_geometry::Plane;
use transom_scene::visibility::Leak;

use super::polygon::{self, Extent};
use super::space::{Border, Space};
use super::structure::Structure;

/// A narrower gap, in metres, is rounding and not a hole.
const NARROWEST_GAP: f64 = 4.0 * polygon::ON_PLANE;
/// How far a trail keeps from the edges of an opening where there is room, and goes on outside, in metres.
const CLEARANCE: f64 = 0.25;
const TAIL: f64 = 2.0;
/// How many entities are asked whether they seem to be in a room, the nearest to the outside first.
const MAX_SUSPECTS: usize = 64;

pub struct Flood {
    /// By cell.
    pub reached: Vec<bool>,
    /// By cell: whether it is joined to the space around the structure.
    pub outdoors: Vec<bool>,
    pub is_open: bool,
    pub leak: Option<Leak>,
}

/// For each cell its openings, each with the cell beyond.
type Graph<'a> = Vec<Vec<(&'a Border, usize)>>;

/// The last step of the shortest way to a cell.
#[derive(Clone, Copy)]
struct Step<'a> {
    length: f64,
    at: DVec3,
    from: Option<(&'a Border, usize)>,
}

pub fn flood(space: &Space, [min, max]: Extent, structure: &Structure) -> Flood {
    let mut graph: Graph = vec![Vec::new(); space.cells.len()];
    for (border, [front, back]) in space.borders.iter().filter_map(|border| Some((border, border.cells()?))) {
        if border.width > NARROWEST_GAP {
            graph[front].push((border, back));
            graph[back].push((border, front));
        }
    }
    let is_outside = |[low, high]: Extent| low.cmplt(min - 0.01).any() || high.cmpgt(max + 0.01).any();
    let outside = Vec::from_iter((0..space.cells.len()).filter(|cell| is_outside(space.cells[*cell].extent)));
    let mut reached = vec![false; space.cells.len()];
    spread(&graph, outside.clone(), &mut reached);
    let (outdoors, mut occupants) = (reached.clone(), Vec::new());
    for (id, at, can_leak) in structure.origins() {
        let Some(cell) = space.cell_at(at) else { continue };
        occupants.extend(can_leak.then_some((id, at, cell)));
        spread(&graph, vec![cell], &mut reached);
    }
    if !occupants.is_empty() && !occupants.iter().any(|occupant| outdoors[occupant.2]) {
        reached.iter_mut().zip(&outdoors).for_each(|(reached, is_outdoors)| *reached &= !is_outdoors);
        return Flood { reached, outdoors, is_open: false, leak: None };
    }
    let steps = ways_in(&graph, &outside);
    let mut suspects = Vec::from_iter(occupants.iter().filter_map(|occupant| Some((occupant, steps[occupant.2]?))));
    let length =
        |((_, at, _), step): &(&(_, DVec3, _), Step)| step.from.map_or(0.0, |_| step.length + step.at.distance(*at));
    suspects.sort_by(|a, b| length(a).total_cmp(&length(b)));
    let culprit = suspects.iter().take(MAX_SUSPECTS).find(|((_, at, _), _)| structure.is_meant_to_be_sealed_at(*at));
    let leak = culprit.map(|&(&(entity, at, cell), _)| {
        let way = Vec::from_iter(std::iter::successors(steps[cell].and_then(|step| step.from), |(_, cell)| {
            steps[*cell]?.from
        }));
        let last = &space.cells[way.last().map_or(cell, |step| step.1)];
        let trail = trail(at, &Vec::from_iter(way.iter().map(|step| step.0)), last.center, [min, max]);
        Leak { entity, trail: trail.into_iter().map(DVec3::as_vec3).collect() }
    });
    Flood { reached, outdoors, is_open: true, leak }
}

fn spread(graph: &Graph, mut waiting: Vec<usize>, reached: &mut [bool]) {
    while let Some(cell) = waiting.pop() {
        if !std::mem::replace(&mut reached[cell], true) {
            waiting.extend(graph[cell].iter().map(|(_, beyond)| *beyond));
        }
    }
}

/// By cell, measured between the middles of openings.
fn ways_in<'a>(graph: &Graph<'a>, outside: &[usize]) -> Vec<Option<Step<'a>>> {
    let mut steps = vec![None; graph.len()];
    for cell in outside {
        steps[*cell] = Some(Step { length: 0.0, at: DVec3::ZERO, from: None });
    }
    let mut waiting = BinaryHeap::from_iter(outside.iter().map(|cell| (Reverse(0), *cell)));
    while let Some((Reverse(length), cell)) = waiting.pop() {
        let Some(here) = steps[cell].filter(|step| step.length.to_bits() == length) else { continue };
        for &(border, beyond) in &graph[cell] {
            let at = polygon::center(&border.corners);
            let length = here.length + here.from.map_or(0.0, |_| here.at.distance(at));
            if steps[beyond].is_none_or(|known: Step| length < known.length) {
                steps[beyond] = Some(Step { length, at, from: Some((border, cell)) });
                waiting.push((Reverse(length.to_bits()), beyond));
            }
        }
    }
    steps
}

/// Through the openings, pulled taut. Cells are convex, so any points of those will do.
fn trail(start: DVec3, openings: &[&Border], outward: DVec3, [min, max]: Extent) -> Vec<DVec3> {
    let mut points =
        Vec::from_iter([start].into_iter().chain(openings.iter().map(|opening| polygon::center(&opening.corners))));
    for _ in 0..100 {
        for (index, opening) in openings.iter().enumerate() {
            let (before, after) = (points[index], *points.get(index + 2).unwrap_or(&points[index]));
            let [near, far] = [before, after].map(|point| opening.plane.height_of(point).abs());
            let wanted = before.lerp(after, near / (near + far).max(1e-9));
            points[index + 1] = nearest_within(opening, wanted);
        }
    }
    let end = points[points.len() - 1];
    // The last cell may begin well inside, as where a whole wall is missing.
    let direction = (outward - end).normalize_or_zero();
    let to_edge = ((DVec3::select(direction.cmpgt(DVec3::ZERO), max, min) - end) / direction).abs().min_element();
    points.push(end.move_towards(outward, to_edge + TAIL));
    let mut kept = vec![start];
    for pair in points[1..].windows(2) {
        let last = kept[kept.len() - 1];
        let detour = last.distance(pair[0]) + pair[0].distance(pair[1]) - last.distance(pair[1]);
        kept.extend((detour > 1e-7).then_some(pair[0]));
    }
    kept.extend(points.last());
    kept
}

fn nearest_within(opening: &Border, point: DVec3) -> DVec3 {
    let (middle, normal) = (polygon::center(&opening.corners), opening.plane.normal);
    let inner = Vec::from_iter(
        opening.corners.iter().map(|corner| corner.move_towards(middle, CLEARANCE.min(corner.distance(middle) / 2.0))),
    );
    let point = point - normal * opening.plane.height_of(point);
    let is_beyond = |(from, to): (DVec3, DVec3)| {
        let edge = Plane::at(from, (to - from).cross(normal));
        edge.height_of(point) * edge.height_of(middle) < 0.0
    };
    let on_edge = |(from, to): (DVec3, DVec3)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-18)).clamp(0.0, 1.0))
    };
    let nearest = polygon::edges(&inner).filter(|edge| is_beyond(*edge)).map(on_edge);
    nearest.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
}
