//! Air volumes. The sides of each are cut into patches, and what no wall covers of a patch is open.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use glam::{DVec3, Vec3};
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, QueryFilter, Ray};
use serde::{Deserialize, Serialize};
use transom_core::{Bounds, Id};
use transom_geometry::{Plane, Polygon, Shell};

use super::cover::{shadows, surroundings};
use super::cutting::{self, moved};
use super::parts::{KERF, SLACK, random_direction};
use super::{Destruction, PartId, bodies};
use crate::clock::TICK;
use crate::entities::instance::{EntityInstance, affine};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::physics::{AS_PLAYER, Physics, id_of};
use crate::sim::{Simulation, destruction, effects, moving, voices};

/// In metres: between probes, and how far each reaches to either side of the volume's.
const SPACING: f64 = 0.3;
const WALL: f32 = 0.5;
/// In metres. Each wall seals this much beyond its edges, as a door does against its frame.
const SEAL: f32 = 0.005;
/// In square metres. A smaller opening is rounding.
const PINHOLE: f32 = 1e-5;
const MAX_PROBES: f64 = 1024.0;
const PROBES_A_TICK: usize = 64;
/// In metres a second. It is slower than real air, so that a breach can be watched.
const FLOW: f32 = 45.0;
/// In kilopascals: a smaller difference is none, and a greater than the second tears the rim of a breach.
const LEVEL: f32 = 0.5;
const TEARING: f32 = 50.0;
const MAX_TEARS: u8 = 3;
/// In metres a second squared, for each kilopascal, at the hole.
const SUCTION: f32 = 0.3;
/// What is heavier, in kilograms, is pulled more slowly.
const LIGHT: f32 = 150.0;
/// In square metres.
const VALVE_AREA: f32 = 0.6;

/// In its volume's own axes.
#[derive(Clone, Serialize, Deserialize)]
struct Probe {
    patch: Polygon,
    at: Vec3,
    outward: Vec3,
    area: f32,
    side: usize,
    /// It began against something that breaks, and not against a door or nothing.
    is_wall: bool,
    /// How much of it is open, and was at first, in square metres.
    open: f32,
    gap: f32,
    /// A cut runs through the wall here.
    is_slit: bool,
}

/// In the world.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Leak {
    pub at: Vec3,
    pub outward: Vec3,
    pub area: f32,
    /// None for the outside.
    beyond: Option<Id>,
    pub is_breach: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Room {
    pub pressure: f32,
    volume: f32,
    /// None until it has been surveyed.
    probes: Option<Vec<Probe>>,
    next: usize,
    /// A hash of the walls around it, and how many probes have not looked since that changed.
    walls: u64,
    stale: usize,
    /// The loose body that encloses it, and that it moves with.
    pub hull: Option<Id>,
    pub leaks: Vec<Leak>,
    tears: u8,
    is_breached: bool,
    is_flowing: bool,
}

impl Probe {
    /// From inside: where it starts, and its direction.
    fn ray(&self, volume: &EntityInstance) -> (Vec3, Vec3) {
        (volume.pose.transform_point(self.at - self.outward * WALL), volume.pose.rotation * self.outward)
    }
}

fn shells_of(volume: &EntityInstance) -> Vec<Shell> {
    let own = |points: &[Vec3]| Vec::from_iter(points.iter().map(|point| volume.rest.inverse_transform_point(*point)));
    let mut clouds = Vec::from_iter(volume.source.brushes.iter().map(|(_, hull)| own(&hull.points)));
    clouds.extend(clouds.is_empty().then(|| volume.bounds.corners().into()));
    clouds.iter().filter_map(|cloud| Shell::bare(cloud).ok()).collect()
}

impl Destruction {
    /// Makes an entity an air volume, if it is none yet.
    pub(crate) fn set_pressure(&mut self, id: Id, pressure: f32) {
        self.rooms.entry(id).or_default().pressure = pressure;
    }

    /// In kilopascals. None for what is no air volume.
    pub fn pressure_in(&self, id: Id) -> Option<f32> {
        Some(self.rooms.get(&id)?.pressure)
    }

    pub(super) fn open_slits(&mut self, slits: &[(Id, usize)]) {
        for (id, index) in slits {
            let probes = self.rooms.get_mut(id).and_then(|room| room.probes.as_mut());
            if let Some(probes) = probes {
                probes[*index].is_slit = true;
            }
        }
    }
}

fn pressure_of(scene: &StaticScene, destruction: &Destruction, room: Option<Id>) -> f32 {
    room.and_then(|id| destruction.pressure_in(id)).unwrap_or(scene.settings.cutting.outside_pressure)
}

fn room_at(entities: &Entities, destruction: &Destruction, point: Vec3) -> Option<Id> {
    let holds =
        |volume: &EntityInstance| volume.volume().is_some_and(|shape| shape.contains_point(&volume.pose, point));
    let near = entities.volumes.overlapping([point; 2]).filter(|id| destruction.rooms.contains_key(id));
    near.filter(|id| entities.get(*id).is_some_and(holds)).min()
}

/// The colliders that may lie in a box of a volume's own axes.
fn colliders_near<'a>(
    physics: &'a Physics,
    volume: &EntityInstance,
    near: Bounds,
) -> impl Iterator<Item = (ColliderHandle, &'a Collider)> {
    let (near, filter) = (near.transformed(&affine(&volume.pose)), QueryFilter::default().groups(AS_PLAYER));
    physics.world.intersect_aabb_conservative(Aabb::new(near.min, near.max), filter)
}

/// How much of a probe's patch is open, of the things that `counts`, and which of those are before it.
fn opening(
    physics: &Physics,
    destruction: &Destruction,
    volume: &EntityInstance,
    probe: &Probe,
    counts: impl Fn(&Collider) -> bool,
) -> (f32, Vec<Id>) {
    let (mut open, mut walls) = (vec![probe.patch.clone()], Vec::new());
    let near = colliders_near(physics, volume, surroundings(&probe.patch, WALL).grown(KERF as f32 * 2.0));
    for (_, wall) in near.filter(|(_, wall)| counts(wall)) {
        // Parts collide as a little less than they are. The slit that a cut leaves is counted apart.
        let is_parts = destruction.bodies.contains_key(&id_of(wall));
        let seal = if is_parts { KERF as f32 + SLACK * 2.0 } else { SEAL };
        for shadow in shadows(&probe.patch, WALL, seal, wall.shape(), &volume.pose.inv_mul(wall.position())) {
            open = open.iter().flat_map(|piece| piece.without(&shadow, seal.into())).collect();
            walls.push(id_of(wall));
        }
    }
    let area = open.iter().map(Polygon::area).sum::<f64>() as f32;
    (if area < PINHOLE { 0.0 } else { area }, walls)
}

/// It changes when a wall around a volume comes, goes or moves by a millimetre.
fn hash_walls(physics: &Physics, volume: &EntityInstance, hull: Option<Id>) -> u64 {
    let near = colliders_near(physics, volume, volume.bounds.grown(WALL));
    let hash = |(handle, wall): (ColliderHandle, &Collider)| {
        let (pose, corner) = (volume.pose.inv_mul(wall.position()), wall.shape().compute_local_aabb());
        let marks = [corner.mins, corner.maxs, corner.mins.with_x(corner.maxs.x)];
        let marks = marks.map(|mark| (pose.transform_point(mark) * 1000.0).round().as_ivec3());
        foldhash::fast::FixedState::default().hash_one((handle, marks))
    };
    near.filter(|(_, wall)| is_wall_of(physics, hull, wall)).map(hash).fold(0, u64::wrapping_add)
}

/// What stops a probe's ray, of the things that `counts`.
fn blocker(physics: &Physics, (from, direction): (Vec3, Vec3), counts: impl Fn(&Collider) -> bool) -> Option<Id> {
    let (world, counts) = (&physics.world, |_: ColliderHandle, collider: &Collider| counts(collider));
    let filter = QueryFilter::default().groups(AS_PLAYER).predicate(&counts);
    Some(id_of(&world.colliders[world.cast_ray(&Ray::new(from, direction), WALL * 2.0, true, filter)?.0]))
}

fn is_wall_of(physics: &Physics, hull: Option<Id>, collider: &Collider) -> bool {
    !physics.is_loose(collider) || Some(id_of(collider)) == hull
}

/// What the level itself closes stays closed, and gets no probe.
fn survey(entities: &Entities, sim: &Simulation, id: Id) -> Option<Room> {
    let (volume, destruction) = (entities.get(id)?, &sim.destruction);
    let shells = shells_of(volume);
    let sides = Vec::from_iter(shells.iter().flat_map(Shell::faces));
    let spacing = SPACING.max((sides.iter().map(Polygon::area).sum::<f64>() / MAX_PROBES).sqrt());
    let mut probes = Vec::new();
    for (side, face) in sides.iter().enumerate() {
        let outward = face.plane.normal;
        let is_outer = |patch: &Polygon| !shells.iter().any(|shell| shell.contains(patch.center() + outward * 0.01));
        probes.extend(face.cells(spacing).into_iter().filter(is_outer).map(|patch| Probe {
            at: patch.center().as_vec3(),
            outward: outward.as_vec3(),
            area: patch.area() as f32,
            patch,
            side,
            is_wall: false,
            open: 0.0,
            gap: 0.0,
            is_slit: false,
        }));
    }
    let mut votes = BTreeMap::<Option<Id>, usize>::new();
    for met in probes.iter().filter_map(|probe| blocker(&sim.physics, probe.ray(volume), |_| true)) {
        *votes
            .entry(Some(met).filter(|id| entities.loose.contains(id) && destruction.bodies.contains_key(id)))
            .or_default() += 1;
    }
    let hull = votes.into_iter().max_by_key(|(_, count)| *count).and_then(|(hull, _)| hull);
    probes.retain(|probe| {
        hull.is_some() || opening(&sim.physics, &sim.destruction, volume, probe, |wall| wall.parent().is_none()).0 > 0.0
    });
    for probe in &mut probes {
        let met = blocker(&sim.physics, probe.ray(volume), |wall| is_wall_of(&sim.physics, hull, wall));
        let (open, walls) =
            opening(&sim.physics, &sim.destruction, volume, probe, |wall| is_wall_of(&sim.physics, hull, wall));
        let mut movable = walls.into_iter().filter(|id| entities.get(*id).is_some()).peekable();
        let breaks = |id: Id| {
            destruction.bodies.contains_key(&id)
                || entities.get(id).is_some_and(|wall| wall.class.input("break").is_some())
        };
        probe.is_wall = met.is_some_and(breaks) || movable.peek().is_some() && movable.all(breaks);
        (probe.open, probe.gap) = (open, open);
    }
    let (pressure, size) = (sim.destruction.pressure_in(id)?, shells.iter().map(Shell::volume).sum::<f64>() as f32);
    Some(Room {
        pressure,
        volume: size.max(0.01),
        probes: Some(probes),
        hull,
        walls: hash_walls(&sim.physics, volume, hull),
        ..Room::default()
    })
}

/// The probes near a plane of the world for which a part is the whole wall, each by its room and its place there.
pub(super) fn slits_through(
    entities: &Entities,
    physics: &Physics,
    destruction: &Destruction,
    part: PartId,
    plane: &Plane,
) -> Vec<(Id, usize)> {
    let mut slits = Vec::new();
    for (id, room, volume) in destruction.rooms.iter().filter_map(|(id, room)| Some((*id, room, entities.get(*id)?))) {
        for (index, probe) in room.probes.iter().flatten().enumerate() {
            let (from, direction) = probe.ray(volume);
            let is_near =
                plane.height_of((from + direction * WALL).as_dvec3()).abs() < f64::from(probe.area).sqrt() * 0.6;
            let meets = |from, direction| {
                bodies::part_along(entities, physics, destruction, from, direction, WALL * 2.0)
                    .is_some_and(|hit| hit.0 == part)
            };
            slits.extend(
                (is_near && meets(from, direction) && meets(from + direction * WALL * 2.0, -direction))
                    .then_some((id, index)),
            );
        }
    }
    slits
}

/// Looks again along some of its probes, and gathers those that are open into one leak for each side.
fn find_leaks(
    entities: &Entities,
    physics: &Physics,
    destruction: &Destruction,
    volume: &EntityInstance,
    room: &mut Room,
) {
    let (probes, mut leaks) = (room.probes.get_or_insert_default(), BTreeMap::<_, Leak>::new());
    let walls = hash_walls(physics, volume, room.hull);
    if std::mem::replace(&mut room.walls, walls) != walls {
        room.stale = probes.len();
    }
    for _ in 0..PROBES_A_TICK.min(room.stale).min(probes.len()) {
        (room.next, room.stale) = ((room.next + 1) % probes.len(), room.stale - 1);
        probes[room.next].open =
            opening(physics, destruction, volume, &probes[room.next], |wall| is_wall_of(physics, room.hull, wall)).0;
    }
    for probe in probes.iter().filter(|probe| probe.open > 0.0 || probe.is_slit) {
        let (from, outward) = probe.ray(volume);
        let area = probe.open.max(if probe.is_slit { probe.area.sqrt() * KERF as f32 * 2.0 } else { 0.0 });
        let is_breach = probe.is_wall && (probe.is_slit || probe.open > probe.gap + PINHOLE);
        let beyond = room_at(entities, destruction, from + outward * WALL * 2.0);
        let leak = leaks.entry((probe.side, beyond, is_breach)).or_insert(Leak {
            outward,
            beyond,
            is_breach,
            ..Leak::default()
        });
        leak.area += area;
        leak.at = leak.at.lerp(from + outward * WALL, area / leak.area);
    }
    room.leaks = leaks.into_values().collect();
}

pub(super) fn step_air(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    for id in Vec::from_iter(sim.destruction.rooms.keys().copied()) {
        let Some(room) = sim.destruction.rooms.get_mut(&id) else { continue };
        let mut own = Room { pressure: room.pressure, ..Room::default() };
        std::mem::swap(room, &mut own);
        own = if own.probes.is_some() { own } else { survey(entities, sim, id).unwrap_or(own) };
        if let Some(volume) = entities.get(id) {
            find_leaks(entities, &sim.physics, &sim.destruction, volume, &mut own);
        }
        let leaks = own.leaks.clone();
        sim.destruction.rooms.insert(id, own);
        for leak in leaks {
            // A hole between two volumes is found from both, and counted from the fuller.
            let difference =
                pressure_of(scene, &sim.destruction, Some(id)) - pressure_of(scene, &sim.destruction, leak.beyond);
            if difference > 0.0 || difference < 0.0 && leak.beyond.is_none() {
                flow(scene, entities, &mut sim.destruction, [Some(id), leak.beyond], leak.area);
                if leak.is_breach && difference.abs() > LEVEL {
                    blow_through(scene, entities, sim, id, &leak, difference);
                }
            }
        }
    }
}

/// For one tick, between the air at two points.
pub(crate) fn vent(
    scene: &StaticScene,
    entities: &mut Entities,
    destruction: &mut Destruction,
    ends: [Vec3; 2],
) -> bool {
    flow(scene, entities, destruction, ends.map(|end| room_at(entities, destruction, end)), VALVE_AREA)
}

/// False if the two are level.
fn flow(
    scene: &StaticScene,
    entities: &mut Entities,
    destruction: &mut Destruction,
    ends: [Option<Id>; 2],
    area: f32,
) -> bool {
    let difference = pressure_of(scene, destruction, ends[0]) - pressure_of(scene, destruction, ends[1]);
    let ease =
        ends.map(|end| end.and_then(|id| destruction.rooms.get(&id)).map_or(0.0, |room| 1.0 / room.volume.max(0.01)));
    if difference.abs() < 1e-4 {
        return false;
    }
    let is_last = difference.abs() < LEVEL;
    let change = difference * if is_last { 1.0 } else { 1.0 - (-FLOW * area * (ease[0] + ease[1]) * TICK).exp() };
    for (end, share) in ends.into_iter().zip([-ease[0], ease[1]]) {
        let Some((id, room)) = end.and_then(|id| Some((id, destruction.rooms.get_mut(&id)?))) else {
            continue;
        };
        room.pressure = (room.pressure + change * (share / (ease[0] + ease[1]))).max(0.0);
        if std::mem::replace(&mut room.is_flowing, !is_last) && is_last {
            entities.fire(id, "levelled", "", None);
        }
    }
    true
}

fn blow_through(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    leak: &Leak,
    difference: f32,
) {
    let Some(room) = sim.destruction.rooms.get_mut(&id) else { return };
    let is_new = !std::mem::replace(&mut room.is_breached, true);
    let tears = difference.abs() > TEARING && room.tears < MAX_TEARS && entities.clock.ticks.is_multiple_of(4);
    room.tears += u8::from(tears);
    let stream = leak.outward * difference.signum();
    if is_new {
        entities.fire(id, "breached", "", None);
        voices::play_setting_sound(scene, entities, sim, id, "air_sound");
    }
    if tears {
        tear_rim(scene, entities, sim, id, leak);
    }
    if entities.clock.ticks.is_multiple_of(16) && difference.abs() > 5.0 {
        effects::fire_setting_effect(scene, entities, sim, "air_effect", leak.at - stream * WALL, stream, 0.25);
    }
    suck(scene, entities, sim, id, leak, difference);
}

/// Toward a breach from within the fuller side, and on through it.
fn suck(scene: &StaticScene, entities: &Entities, sim: &mut Simulation, id: Id, leak: &Leak, difference: f32) {
    let (source, hull) = (
        if difference > 0.0 { Some(id) } else { leak.beyond },
        sim.destruction.rooms.get(&id).and_then(|room| room.hull),
    );
    let around = Bounds::around(leak.at, 3.0);
    let reach = entities.get(id).and_then(EntityInstance::volume_bounds).map_or(around, |bounds| bounds.union(around));
    for other in bodies::entities_near(entities, &sim.physics, reach).into_iter().filter(|other| Some(*other) != hull) {
        let (center, mass) = match entities.get(other).and_then(|entity| Some((entity.center(), entity.loose()?.mass)))
        {
            Some(loose) => loose,
            None if other == PLAYER => (sim.player.hull(&scene.settings).0.translation, LIGHT),
            None => continue,
        };
        let (toward, distance) = (leak.at - center).normalize_and_length();
        let pull = match () {
            _ if distance < leak.area.sqrt().max(0.8) => leak.outward * difference.signum(),
            _ if room_at(entities, &sim.destruction, center) == source => toward,
            _ => continue,
        };
        let share = (leak.area * 2.0).clamp(0.4, 1.0) * (LIGHT / mass).min(1.0) / (1.0 + distance / 3.0);
        moving::change_velocity(entities, &mut sim.physics, &mut sim.player, other, |velocity| {
            velocity + pull * SUCTION * difference.abs() * share * TICK
        });
    }
}

/// Cuts a fragment out of the wall that is nearest to a breach.
fn tear_rim(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id, leak: &Leak) -> Option<()> {
    let volume = entities.get(id)?;
    let walls = sim
        .destruction
        .rooms
        .get(&id)?
        .probes
        .iter()
        .flatten()
        .filter(|probe| probe.is_wall && probe.open < probe.area / 2.0);
    let mut rays =
        Vec::from_iter(walls.map(|probe| probe.ray(volume)).filter(|(_, direction)| direction.dot(leak.outward) > 0.9));
    rays.sort_by(|a, b| a.0.distance(leak.at).total_cmp(&b.0.distance(leak.at)));
    let hull = sim.destruction.rooms.get(&id)?.hull;
    let (mut part, point) = rays.into_iter().take(24).find_map(|(from, direction)| {
        let (part, distance) =
            bodies::part_along(entities, &sim.physics, &sim.destruction, from, direction, WALL * 2.0)?;
        let body = sim.destruction.parts.get(&part)?.body;
        (Some(body) == hull || !entities.loose.contains(&body)).then_some((part, from + direction * distance))
    })?;
    let back = destruction::motion_of(entities, sim.destruction.parts.get(&part)?).inverse();
    let (mut random, axis) = (fastrand::Rng::with_seed(part.0), leak.outward.as_dvec3());
    let first = axis.cross(random_direction(&mut random)).normalize_or(DVec3::X);
    for quarter in 0..4 {
        let normal =
            glam::DQuat::from_axis_angle(axis, (f64::from(quarter) + random.f64() * 0.4) * std::f64::consts::FRAC_PI_2)
                * first;
        let plane = moved(&Plane::at(point.as_dvec3() + normal * (0.3 + random.f64() * 0.25), normal), &back);
        let pieces = cutting::cut_part(scene, entities, sim, part, &plane).into_iter();
        let is_within = |id: &PartId| {
            sim.destruction.parts.get(id).is_some_and(|piece| plane.height_of(piece.center.as_dvec3()) < 0.0)
        };
        part = pieces.into_iter().find(is_within).unwrap_or(part);
    }
    sim.destruction.tear_off(part);
    Some(())
}
