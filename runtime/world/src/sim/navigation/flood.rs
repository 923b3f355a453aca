//! Floods the grid outwards from its seeds.

use foldhash::{HashMap, HashSet};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::Pose;
use transom_core::component::{DESTINATION, LINKED, REACH};
use transom_core::{Bounds, Component, Id, Property};
use transom_geometry::{Islands, Ray};
use transom_level::PAINTED;
use transom_scene::grid::{Cell, DIRECTIONS, Link, WalkGrid};

use super::Tiles;
use super::field::{FINE, Gap, TILE, Tile};
use crate::collision::shapes;
use crate::entities::Entities;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;
use crate::scene::settings::Walking;
use crate::sim::Simulation;
use crate::sim::portals;

/// The flood stops at this many.
pub(super) const MAX_CELLS: usize = 500_000;
/// What passing close to a wall or a drop costs, as a share of a cell.
const TOLL: f32 = 0.6;
/// How far over its floor a seed or the end of a link may hang, in metres.
const HOVER: f32 = 2.0;

/// A teleport, a portal or a lift: where it takes a walker in, and where it puts that out.
struct Way {
    via: Id,
    entry: Bounds,
    exit: Vec3,
    /// How far below its exit the floor may be.
    hover: f32,
}

struct Flood<'a> {
    scene: &'a StaticScene,
    entities: &'a Entities,
    sim: &'a Simulation,
    walking: Walking,
    tiles: &'a mut Tiles,
    /// Each in X and Z, with its reach.
    seeds: Vec<(Vec2, f32)>,
    /// By column, the heights at which nothing may stand.
    barred: HashMap<IVec2, Vec<f32>>,
    cells: Vec<Cell>,
    gaps: Vec<Gap>,
    columns: HashMap<IVec2, Vec<u32>>,
}

/// What stays put, as the level has it.
fn static_triangles(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    near: Bounds,
    add: &mut dyn FnMut([Vec3; 3]),
) {
    let fixed = scene
        .objects
        .index
        .overlapping(near.into())
        .filter(|id| scene.objects.get(*id).is_some_and(|object| !object.source.excluded));
    fixed
        .filter_map(|id| scene.objects.collider(id))
        .for_each(|(pose, shape)| shapes::triangles_near(&**shape, pose, near, add));
    for id in sim.navigation.solids.overlapping(near.into()) {
        let Some(entity) = entities.get(id) else { continue };
        let parts = entity.solids(&scene.objects).iter().skip(usize::from(entity.has(Component::Door)));
        parts.flatten().for_each(|shape| shapes::triangles_near(&**shape, &entity.rest, near, add));
    }
}

/// From each of a lift's sides at one stop to each at the other.
fn ways_by_lift(via: Id, lift: &EntityInstance, Walking { cell, step, .. }: Walking) -> Vec<Way> {
    let sides = |stop: &Pose| {
        let (top, half) = (lift.bounds.center().with_y(lift.bounds.max.y), lift.bounds.size() / 2.0 + cell);
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| (lift.rest * *stop).transform_point(top + side * half))
    };
    let [near, far] = &lift.mover.stops[..] else { return Vec::new() };
    let ends = [[near, far], [far, near]].map(|ends| ends.map(sides));
    let reach = Vec3::new(cell / 2.0, step, cell / 2.0);
    let way =
        |entry: Vec3, exit| Way { via, entry: Bounds { min: entry - reach, max: entry + reach }, exit, hover: step };
    ends.into_iter()
        .flat_map(|[entries, exits]| entries.map(|entry| exits.map(|exit| way(entry, exit))))
        .flatten()
        .collect()
}

fn ways(scene: &StaticScene, entities: &Entities) -> Vec<Way> {
    let mut ways = Vec::new();
    for (via, entity) in entities.iter().filter(|(_, entity)| !entity.source.excluded) {
        let linked = |component, key: Property<Option<Id>>| {
            let id = if entity.has(component) { entity.get(key)? } else { return None };
            Some((id, entities.get(id)?))
        };
        if let Some(((_, exit), entry)) = linked(Component::Teleport, DESTINATION).zip(entity.volume_bounds()) {
            ways.push(Way {
                via,
                entry: Bounds { min: entry.min - Vec3::Y, ..entry },
                exit: exit.rest.translation,
                hover: HOVER,
            });
        }
        if entity.has(Component::Lift) {
            ways.extend(ways_by_lift(via, entity, scene.settings.walking));
        }
        // One in a floor or a ceiling is no way to walk.
        let feet = |ends: [&EntityInstance; 2]| {
            let [one, other] = ends.map(|end| portals::half_size(scene, Some(end)).y);
            let foot = Vec3::new(0.0, -one.min(other), 0.5);
            ends.map(|end| ((end.rest.rotation * Vec3::Y).y > 0.9).then(|| end.rest.transform_point(foot)))
        };
        if let Some((other, [Some(one), Some(its)])) =
            linked(Component::Portal, LINKED).map(|(id, other)| (id, feet([entity, other])))
        {
            let before = |foot: Vec3| Bounds { min: foot - Vec3::new(0.4, 0.6, 0.4), max: foot + 0.4 };
            ways.extend([
                Way { via, entry: before(one), exit: its, hover: HOVER },
                Way { via: other, entry: before(its), exit: one, hover: HOVER },
            ]);
        }
    }
    ways
}

pub(super) fn flood(
    scene: &StaticScene,
    entities: &Entities,
    sim: &Simulation,
    walking: Walking,
    tiles: &mut Tiles,
) -> Option<WalkGrid> {
    let [painted_in, painted_out] = PAINTED.map(|name| scene.setting_values.points(name));
    let seeds = entities.seeds.iter().filter_map(|id| entities.get(*id)).filter(|seed| !seed.source.excluded);
    let seeds = Vec::from_iter(seeds.map(|seed| (seed.rest.translation, seed.get(REACH))));
    if seeds.is_empty() && painted_in.is_empty() {
        return None;
    }
    let mut flood = Flood {
        scene,
        entities,
        sim,
        walking,
        tiles,
        seeds: seeds.iter().map(|(at, reach)| (at.xz(), *reach)).collect(),
        barred: HashMap::default(),
        cells: Vec::new(),
        gaps: Vec::new(),
        columns: HashMap::default(),
    };
    for point in painted_out {
        flood.bar(point, 0.0);
    }
    let trunks = seeds.iter().flat_map(|(at, reach)| scene.foliage.trunks(at.xz(), *reach, &scene.terrains));
    trunks.for_each(|(foot, radius, _)| flood.bar(foot, radius));
    for (at, _) in &seeds {
        _ = flood.land(*at, HOVER);
    }
    let forced = Vec::from_iter(painted_in.into_iter().filter_map(|point| flood.force(point)));
    let links = flood.spread(&ways(scene, entities));
    for cell in forced {
        flood.tie(cell);
    }
    Some(flood.finish(links))
}

impl Flood<'_> {
    fn column_of(&self, point: Vec3) -> IVec2 {
        WalkGrid::column_of(self.walking.cell, point)
    }

    fn gaps(&mut self, fine: IVec2) -> impl Iterator<Item = Gap> {
        let (place, Walking { cell, level, .. }) = (fine.div_euclid(IVec2::splat(TILE)), self.walking);
        let make = || {
            Tile::new(place, cell / FINE as f32, level, |near, add| {
                static_triangles(self.scene, self.entities, self.sim, near, add)
            })
        };
        self.tiles.entry(place.to_array()).or_insert_with(make).gaps(fine - place * TILE)
    }

    /// Where one step into a narrow column leads.
    fn step(&mut self, from: Gap, fine: IVec2) -> Option<Gap> {
        let Walking { step, height, .. } = self.walking;
        let fits = |to: &Gap| {
            (to.floor - from.floor).abs() <= step && to.ceiling.min(from.ceiling) - to.floor.max(from.floor) >= height
        };
        self.gaps(fine).find(|gap| gap.is_walkable && fits(gap))
    }

    /// The cell below a ledge, if there is room to step off that.
    fn drop_from(&mut self, from: Gap, column: IVec2, direction: IVec2) -> Option<u32> {
        let (Walking { step, drop, height, .. }, start) = (self.walking, column * FINE + FINE / 2);
        let has_room = |gap: &Gap| gap.floor <= from.floor + step && gap.ceiling >= from.floor + height;
        let below = (1..=FINE).try_fold(from, |_, steps| self.gaps(start + direction * steps).find(has_room))?;
        let is_drop = below.is_walkable && from.floor - below.floor > step && from.floor - below.floor <= drop;
        is_drop.then(|| self.add(column + direction, below, false))?
    }

    fn bar(&mut self, point: Vec3, radius: f32) {
        let [least, most] = [point - radius, point + radius].map(|corner| self.column_of(corner));
        for column in transom_level::foliage::span([least, most]) {
            self.barred.entry(column).or_default().push(point.y);
        }
    }

    fn add(&mut self, column: IVec2, gap: Gap, is_forced: bool) -> Option<u32> {
        let known = self.columns.get(&column).into_iter().flatten();
        let apart = self.walking.height.min(0.5);
        if let Some(index) = known.copied().find(|index| (self.gaps[*index as usize].floor - gap.floor).abs() < apart) {
            return Some(index);
        }
        let middle = (column.as_vec2() + 0.5) * self.walking.cell;
        let is_barred =
            self.barred.get(&column).is_some_and(|all| all.iter().any(|floor| (floor - gap.floor).abs() < 1.0));
        let is_in_reach = self.seeds.iter().any(|(seed, reach)| seed.distance_squared(middle) <= reach * reach);
        if !is_forced && (is_barred || !is_in_reach) || self.cells.len() >= MAX_CELLS {
            return None;
        }
        let index = self.cells.len() as u32;
        self.cells.push(Cell {
            center: Vec3::new(middle.x, gap.floor, middle.y),
            neighbours: [Cell::NONE; 8],
            island: 0,
            toll: 0.0,
        });
        self.gaps.push(gap);
        self.columns.entry(column).or_default().push(index);
        Some(index)
    }

    /// The cell under a point, or failing that one beside it.
    fn land(&mut self, point: Vec3, hover: f32) -> Option<u32> {
        let (middle, Walking { step, height, .. }) = (self.column_of(point), self.walking);
        [IVec2::ZERO].into_iter().chain(DIRECTIONS).find_map(|aside| {
            let holds =
                |gap: &Gap| (-step - 0.1..hover).contains(&(point.y - gap.floor)) && gap.ceiling - gap.floor >= height;
            let gap =
                self.gaps((middle + aside) * FINE + FINE / 2).filter(|gap| gap.is_walkable && holds(gap)).last()?;
            let over =
                Vec3::from((((middle + aside).as_vec2() + 0.5) * self.walking.cell, gap.floor + step + 0.1)).xzy();
            self.is_clear(point.with_y(over.y), over).then(|| self.add(middle + aside, gap, false))?
        })
    }

    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        from == to || self.scene.objects.cast(&Ray { origin: from, direction: to - from }, 1.0).is_none()
    }

    fn force(&mut self, point: Vec3) -> Option<u32> {
        self.add(self.column_of(point), Gap { floor: point.y, ceiling: f32::MAX, is_walkable: true }, true)
    }

    /// A cell that was painted in is the neighbour of all that are near in height, with no wall between.
    fn tie(&mut self, index: u32) {
        let (center, Walking { step, cell, .. }) = (self.cells[index as usize].center, self.walking);
        for (side, direction) in DIRECTIONS.into_iter().enumerate() {
            let near =
                self.columns.get(&(self.column_of(center) + direction)).into_iter().flatten().copied().find(|index| {
                    let other = self.cells[*index as usize].center;
                    let top = center.y.max(other.y) + step.max(0.1);
                    (other.y - center.y).abs() <= step + cell * 2.0
                        && self.is_clear(center.with_y(top), other.with_y(top))
                });
            if let Some(other) = near {
                self.cells[index as usize].neighbours[side] = other;
                self.cells[other as usize].neighbours[(side + 4) % 8] = index;
            }
        }
    }

    /// Until no cell has a neighbour or a link that is new.
    fn spread(&mut self, ways: &[Way]) -> Vec<Link> {
        let (mut links, mut next) = (Vec::new(), 0);
        while let Some((center, gap)) = self.cells.get(next).map(|cell| (cell.center, self.gaps[next])) {
            let (column, mut neighbours, mut is_hemmed) = (self.column_of(center), [Cell::NONE; 8], false);
            // The straight ones first: no corner is cut.
            for side in [0, 2, 4, 6, 1, 3, 5, 7] {
                let (direction, start) = (DIRECTIONS[side], column * FINE + FINE / 2);
                let first = self.step(gap, start + direction);
                is_hemmed |= first.is_none();
                if side % 2 == 0 || neighbours[side - 1] != Cell::NONE && neighbours[(side + 1) % 8] != Cell::NONE {
                    let arrival = first.and_then(|first| {
                        (2..=FINE).try_fold(first, |at, steps| self.step(at, start + direction * steps))
                    });
                    neighbours[side] =
                        arrival.and_then(|gap| self.add(column + direction, gap, false)).unwrap_or(Cell::NONE);
                }
            }
            for side in [0, 2, 4, 6].into_iter().filter(|side| neighbours[*side] == Cell::NONE) {
                let landing = self.drop_from(gap, column, DIRECTIONS[side]);
                links.extend(landing.map(|to| Link { from: next as u32, to, via: Link::DROP }));
            }
            let is_at_rim = neighbours.contains(&Cell::NONE);
            let toll = (f32::from(is_hemmed) + f32::from(is_at_rim)) * TOLL * self.walking.cell;
            self.cells[next] = Cell { neighbours, toll, ..self.cells[next] };
            for Way { via, exit, hover, .. } in ways.iter().filter(|way| way.entry.distance_to(center) == 0.0) {
                links.extend(self.land(*exit, *hover).map(|to| Link { from: next as u32, to, via: *via }));
            }
            next += 1;
        }
        links
    }

    /// Puts the cells in order, so that the grid is the same whichever way it was flooded.
    fn finish(self, mut links: Vec<Link>) -> WalkGrid {
        let (size, mut order) = (self.walking.cell, Vec::from_iter(0..self.cells.len()));
        order.sort_by_cached_key(|index| {
            (
                WalkGrid::column_of(size, self.cells[*index].center).to_array(),
                (self.cells[*index].center.y * 64.0) as i64,
            )
        });
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, old)| places[*old] = place as u32);
        let moved = |old: u32| places.get(old as usize).copied().unwrap_or(Cell::NONE);
        let mut cells = Vec::from_iter(
            order.iter().map(|old| Cell { neighbours: self.cells[*old].neighbours.map(moved), ..self.cells[*old] }),
        );
        for link in &mut links {
            (link.from, link.to) = (moved(link.from), moved(link.to));
        }
        links.sort_by_key(|link| (link.from, link.via, link.to));
        links.dedup();

        let mut islands = Islands::new(cells.len());
        let steps = (0..)
            .zip(&cells)
            .flat_map(|(from, cell)| cell.neighbours.map(|to| (from, to)))
            .filter(|(_, to)| *to != Cell::NONE);
        steps
            .chain(links.iter().map(|link| (link.from, link.to)))
            .for_each(|(from, to)| islands.join(from as usize, to as usize));
        for (island, members) in (0..).zip(islands.into_sets()) {
            for member in members {
                cells[member].island = island;
            }
        }
        let mut grid = WalkGrid { size, cells, links, doors: Vec::new() };
        grid.doors = self.doors(&grid);
        grid
    }

    /// A door has each cell that it stands in or beside, so that no step goes through it from one free cell to another.
    fn doors(&self, grid: &WalkGrid) -> Vec<(u32, Id)> {
        let (mut doors, Walking { cell, step, height, .. }) = (HashSet::default(), self.walking);
        for (id, door) in
            self.entities.iter().filter(|(_, entity)| entity.has(Component::Door) && !entity.source.excluded)
        {
            let bounds = door.bounds.transformed(&affine(&door.rest));
            let reach = [bounds.min - cell, bounds.max + cell].map(|corner| self.column_of(corner));
            if (reach[1] - reach[0]).as_i64vec2().element_product() > MAX_CELLS as i64 {
                continue;
            }
            for index in transom_level::foliage::span(reach).flat_map(|column| grid.column(column)) {
                let foot = grid.cells[index as usize].center;
                let own = door.rest.inverse_transform_point(foot.with_y(bounds.center().y));
                let is_in_way = bounds.max.y > foot.y + step && bounds.min.y < foot.y + height;
                doors.extend((is_in_way && door.bounds.distance_to(own) < cell * 0.6).then_some((index, id)));
            }
        }
        let mut doors = Vec::from_iter(doors);
        doors.sort_unstable();
        doors
    }
}
