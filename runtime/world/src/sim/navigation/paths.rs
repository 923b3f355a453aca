//! Paths on the grid, by A*.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{NEXT, PATH};
use transom_core::{Component, Id, Problem, ProblemKind, Severity};
use transom_scene::grid::{Cell, WalkGrid};

use super::flood::MAX_CELLS;
use crate::entities::Entities;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;
use crate::sim::{Simulation, navigation};

/// What a door that must be opened, and a link, cost a path, in metres.
const DETOUR: f32 = 2.0;

/// Which doors, teleports and portals a path may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doors {
    /// Those that are open, and doors that open for whoever comes or uses them.
    AsTheyAre,
    AllOpen,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// On the floor.
    pub position: Vec3,
    /// The teleport or the portal that leads here from the one before.
    pub jump: Option<Id>,
    /// One that stands here while it is shut.
    pub door: Option<Id>,
}

fn doors_at(grid: &WalkGrid, cell: u32) -> impl Iterator<Item = Id> {
    grid.doors[grid.doors.partition_point(|door| door.0 < cell)..]
        .iter()
        .take_while(move |door| door.0 == cell)
        .map(|door| door.1)
}

/// One that is gone is open.
fn is_door_open(entities: &Entities, id: Id) -> bool {
    entities.get(id).is_none_or(|door| door.mover.is_open)
}

/// None if it bars the way.
fn toll_of_door(entities: &Entities, id: Id, doors: Doors) -> Option<f32> {
    let opens = || entities.get(id).is_some_and(|door| door.enabled && door.mover.opens_on_request);
    if is_door_open(entities, id) { Some(0.0) } else { (doors == Doors::AllOpen || opens()).then_some(DETOUR) }
}

fn is_link_open(entities: &Entities, sim: &Simulation, id: Id, doors: Doors) -> bool {
    let is_open = |link: &EntityInstance| link.enabled && (link.portal_kind.is_none() || sim.portal(id).is_some());
    doors == Doors::AllOpen || entities.get(id).is_some_and(is_open)
}

/// From the cell under one point to that under another, both included.
pub fn find_path(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    from: Vec3,
    to: Vec3,
    doors: Doors,
) -> Option<Vec<Waypoint>> {
    let grid = navigation::walk_grid(scene, entities, sim)?;
    let (start, goal, cell) = (grid.cell_at(from)?, grid.cell_at(to)?, |index: u32| &grid.cells[index as usize]);
    if cell(start).island != cell(goal).island {
        return None;
    }
    // A link may lead nearer than any walk.
    let ceiling =
        grid.links.iter().map(|link| cell(link.to).center.distance(cell(goal).center)).fold(f32::MAX, f32::min);
    let guess = |index: u32| cell(index).center.distance(cell(goal).center).min(ceiling);
    let mut reached = vec![(f32::MAX, Cell::NONE, None); grid.cells.len()];
    reached[start as usize].0 = 0.0;
    // Floats that are not negative are in the order of their bits.
    let mut open = BinaryHeap::from([Reverse((guess(start).to_bits(), start))]);
    while let Some(Reverse((estimate, at))) = open.pop().filter(|best| best.0.1 != goal) {
        let so_far = reached[at as usize].0;
        if estimate > (so_far + guess(at)).to_bits() {
            continue;
        }
        let steps = cell(at).neighbours.into_iter().filter(|next| *next != Cell::NONE);
        let steps = steps.map(|next| (next, cell(at).center.distance(cell(next).center) + cell(next).toll, None));
        let links =
            grid.links[grid.links.partition_point(|link| link.from < at)..].iter().take_while(|link| link.from == at);
        let jumps = links
            .filter(|link| is_link_open(entities, sim, link.via, doors))
            .map(|link| (link.to, DETOUR, Some(link.via)));
        for (next, length, jump) in steps.chain(jumps) {
            if so_far + length >= reached[next as usize].0 {
                continue;
            }
            let toll: Option<f32> = doors_at(grid, next).map(|door| toll_of_door(entities, door, doors)).sum();
            if let Some(cost) = toll.map(|toll| so_far + length + toll).filter(|cost| *cost < reached[next as usize].0)
            {
                reached[next as usize] = (cost, at, jump);
                open.push(Reverse(((cost + guess(next)).to_bits(), next)));
            }
        }
    }
    let back =
        std::iter::successors(Some(goal), |at| Some(reached[*at as usize].1).filter(|before| *before != Cell::NONE));
    let mut path = Vec::from_iter(back.map(|at| Waypoint {
        position: cell(at).center,
        jump: reached[at as usize].2,
        door: doors_at(grid, at).next(),
    }));
    path.reverse();
    (reached[goal as usize].0 < f32::MAX).then_some(path)
}

/// The patrol points that a walker cannot get to, even with every door open.
pub(crate) fn grid_problems(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Vec<Problem> {
    let mut problems = Vec::new();
    for walker in
        entities.seeds.iter().filter_map(|id| entities.get(*id)).filter(|seed| seed.has(Component::PathFollower))
    {
        let (mut from, mut seen, mut next) = (walker, BTreeSet::new(), walker.get(PATH));
        while let Some((id, point)) = next.and_then(|id| Some((id, entities.get(id)?))) {
            if find_path(scene, entities, sim, from.rest.translation, point.rest.translation, Doors::AllOpen).is_some()
            {
                from = point;
            } else {
                let message = format!(
                    "{} is out of {}'s reach: the AI grid tool shows the walkable floor",
                    point.label(),
                    walker.label()
                );
                problems.push(Problem::new(Severity::Warning, ProblemKind::UnreachablePoint, message).on(id));
            }
            next = if seen.insert(id) { point.get(NEXT) } else { None };
        }
    }
    problems.dedup();
    if !entities.seeds.is_empty()
        && navigation::walk_grid(scene, entities, sim).is_some_and(|grid| grid.cells.len() >= MAX_CELLS)
    {
        let message =
            format!("The AI grid stops at {MAX_CELLS} cells: give its seeds less reach, or make its cells wider");
        problems.push(Problem::new(Severity::Warning, ProblemKind::GridTooLarge, message));
    }
    problems
}
