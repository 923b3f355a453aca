//! Paths on the grid, by A*.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{NEXT, PATH};
use transom_core::{Bounds, Component, Id, Problem, ProblemKind, Severity};
use transom_level::foliage::span;
use transom_scene::grid::{Cell, Link, WalkGrid};

use super::flood::MAX_CELLS;
use crate::entities::Entities;
use crate::entities::components::BodyCategory;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;
use crate::sim::{Simulation, navigation};

/// What a door that must be opened, and a link, cost a path, in metres.
const DETOUR: f32 = 2.0;
/// What each cell costs in which a prop must be shoved aside.
const SHOVING: f32 = 25.0;
/// How far a path keeps from a prop, in metres.
const ELBOW_ROOM: f32 = 0.5;

/// Which doors, teleports, portals and lifts a path may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doors {
    /// Those that are open, and doors that open for whoever comes or uses them.
    AsTheyAre,
    /// And the lifts that come when they are called.
    AndLifts,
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
    /// One that must be at this stop of its two, on the way here.
    pub lift: Option<(Id, usize)>,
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
    let is_open = |link: &EntityInstance| match link.has(Component::Lift) {
        true => doors == Doors::AndLifts && link.mover.opens_on_request,
        false => link.portal_kind.is_none() || sim.portal(id).is_some(),
    };
    doors == Doors::AllOpen || id == Link::DROP || entities.get(id).is_some_and(|link| link.enabled && is_open(link))
}

/// Around each prop that lies about: where the feet of a walker that meets it would be.
pub(crate) fn obstacles<'a>(
    scene: &'a StaticScene,
    entities: &'a Entities,
    sim: &'a Simulation,
) -> impl Iterator<Item = Bounds> + 'a {
    let loose = entities
        .loose
        .iter()
        .filter(|id| sim.held.is_none_or(|held| held.id != **id))
        .filter_map(|id| entities.get(*id));
    let props =
        loose.filter(|prop| prop.is_present() && prop.loose().is_some_and(|body| body.kind == BodyCategory::Prop));
    props.map(|prop| {
        let Bounds { min, max } = prop.bounds.transformed(&affine(&prop.pose));
        // A diagonal step passes nearer than either of its cells lies.
        let aside = Vec3::new(1.0, 0.0, 1.0) * (ELBOW_ROOM + scene.settings.walking.cell / 2.0);
        Bounds { min: min - aside - Vec3::Y * scene.settings.walking.height, max: max + aside - Vec3::Y * 0.05 }
    })
}

fn cells_in(grid: &WalkGrid, room: Bounds) -> impl Iterator<Item = u32> {
    let columns = [room.min, room.max].map(|corner| WalkGrid::column_of(grid.size, corner));
    // Nobody walks round what is larger.
    let columns = ((columns[1] - columns[0]).max_element() < 64).then_some(columns);
    let all = columns.into_iter().flat_map(span).flat_map(|column| grid.column(column));
    all.filter(move |index| room.distance_to(grid.cells[*index as usize].center) == 0.0)
}

/// What few cells have, which saves a search for it at every step.
#[derive(Clone, Copy, Default)]
struct CellFlags {
    has_links: bool,
    has_doors: bool,
    is_blocked: bool,
}

fn flags_of(grid: &WalkGrid, obstacles: impl Iterator<Item = Bounds>) -> Vec<CellFlags> {
    let mut flags = vec![CellFlags::default(); grid.cells.len()];
    grid.links.iter().for_each(|link| flags[link.from as usize].has_links = true);
    grid.doors.iter().for_each(|(cell, _)| flags[*cell as usize].has_doors = true);
    obstacles.flat_map(|room| cells_in(grid, room)).for_each(|cell| flags[cell as usize].is_blocked = true);
    flags
}

/// The steps by which a walker comes to a cell from the one before: off a ledge, on and off a lift, or just there.
fn steps_to(entities: &Entities, from: Vec3, arrival: Waypoint) -> Vec<Waypoint> {
    let on_foot = Waypoint { jump: None, ..arrival };
    let lift = arrival.jump.and_then(|id| Some((id, entities.get(id).filter(|via| via.has(Component::Lift))?)));
    match (arrival.jump, lift) {
        (Some(Link::DROP), _) => vec![Waypoint { position: arrival.position.with_y(from.y), ..on_foot }, on_foot],
        (_, Some((id, lift))) if let [near, far] = lift.mover.stops[..] => {
            let top = lift.bounds.center().with_y(lift.bounds.max.y);
            let tops = [near, far].map(|stop| (lift.rest * stop).transform_point(top));
            let first = usize::from(tops[1].distance(from) < tops[0].distance(from));
            let steps = [(tops[first], first), (tops[1 - first], 1 - first), (arrival.position, 1 - first)];
            steps.map(|(position, stop)| Waypoint { position, lift: Some((id, stop)), ..on_foot }).into()
        }
        _ => vec![arrival],
    }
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
    let flags = flags_of(grid, obstacles(scene, entities, sim));
    // A link may lead nearer than any walk.
    let ceiling = grid
        .links
        .iter()
        .filter(|link| link.via != Link::DROP)
        .map(|link| cell(link.to).center.distance(cell(goal).center))
        .fold(f32::MAX, f32::min);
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
        let first = flags[at as usize].has_links.then(|| grid.links.partition_point(|link| link.from < at));
        let links = grid.links[first.unwrap_or(grid.links.len())..].iter().take_while(|link| link.from == at);
        let jumps = links.filter(|link| is_link_open(entities, sim, link.via, doors)).map(|link| {
            let fall = if link.via == Link::DROP { cell(at).center.distance(cell(link.to).center) } else { 0.0 };
            (link.to, DETOUR + fall, Some(link.via))
        });
        for (next, length, jump) in steps.chain(jumps) {
            let length = length + if flags[next as usize].is_blocked { SHOVING } else { 0.0 };
            if so_far + length >= reached[next as usize].0 {
                continue;
            }
            let toll: Option<f32> = if flags[next as usize].has_doors {
                doors_at(grid, next).map(|door| toll_of_door(entities, door, doors)).sum()
            } else {
                Some(0.0)
            };
            if let Some(cost) = toll.map(|toll| so_far + length + toll).filter(|cost| *cost < reached[next as usize].0)
            {
                reached[next as usize] = (cost, at, jump);
                open.push(Reverse(((cost + guess(next)).to_bits(), next)));
            }
        }
    }
    let back =
        std::iter::successors(Some(goal), |at| Some(reached[*at as usize].1).filter(|before| *before != Cell::NONE));
    let mut path: Vec<Waypoint> = Vec::new();
    for at in Vec::from_iter(back).into_iter().rev() {
        let (position, door) = (cell(at).center, doors_at(grid, at).next());
        let from = path.last().map_or(position, |before| before.position);
        path.extend(steps_to(entities, from, Waypoint { position, jump: reached[at as usize].2, door, lift: None }));
    }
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
