//! Cutting parts, with their joints, and breaking joints.

use glam::{DVec3, Vec3};
use rapier3d::prelude::Pose;
use transom_core::{Id, ProblemKind};
use transom_geometry::{Plane, Polygon, Shell};

use super::elements::{self, Element, Thing};
use super::joints::{Joint, LEAST_STRIP};
use super::parts::{self, Part};
use super::{Destruction, PartId, air, bodies};
use crate::entities::Entities;
use crate::scene::StaticScene;
use crate::sim::{Simulation, destruction, moving};

/// How many times a frozen part is halved again when it is cut.
const BRITTLENESS: u32 = 2;
/// For one cut to leave.
const MANY_PIECES: usize = 16;

/// Which of a module's joints are broken.
#[derive(Clone, Copy, PartialEq)]
pub enum Loosening {
    /// Those that hold its whole structure to the level.
    Release,
    /// Those to anything else.
    Detach,
    FallApart,
}

pub(crate) fn moved(plane: &Plane, by: &Pose) -> Plane {
    let rotation = by.rotation.as_dquat().normalize();
    Plane::at(rotation * (plane.normal * plane.distance) + by.translation.as_dvec3(), rotation * plane.normal)
}

/// Which of the pieces of a cut has a strip that lies on one side of its plane.
fn bearer(pieces: &[Shell], strip: &Polygon, plane: &Plane) -> Option<usize> {
    let (center, is_behind) = (strip.center(), |point: DVec3| plane.height_of(point) < 0.0);
    let own_side =
        Vec::from_iter((0..pieces.len()).filter(|index| is_behind(pieces[*index].center()) == is_behind(center)));
    let gap = |index: &usize| if pieces[*index].contains(center) { 0.0 } else { pieces[*index].distance_to(center) };
    own_side.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
}

impl Destruction {
    pub(super) fn break_joints(&mut self, id: PartId, breaks: impl Fn(&Destruction, Option<PartId>) -> bool) {
        let joints = self.parts.get(&id).into_iter().flat_map(|part| &part.joints);
        let broken = Vec::from_iter(joints.map(|joint| joint.other).filter(|other| breaks(self, *other)));
        broken.iter().flatten().for_each(|other| self.forget_joint(*other, id));
        if let Some(part) = self.parts.get_mut(&id) {
            part.joints.retain(|joint| !broken.contains(&joint.other));
            if std::mem::take(&mut part.is_pinned) || !broken.is_empty() {
                self.stale.insert(part.body);
            }
        }
    }

    /// What cannot be cut holds on.
    pub(super) fn tear_off(&mut self, id: PartId) {
        if self.parts.get(&id).is_some_and(|part| part.source_solid.can_be_cut) {
            self.break_joints(id, |_, _| true);
        }
    }
}

/// By a plane in the level's coordinates. Gives its pieces, or nothing if it has stayed whole.
pub(super) fn cut_part(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: PartId,
    plane: &Plane,
) -> Vec<PartId> {
    let Some(old) = sim.destruction.parts.get(&id).filter(|part| part.source_solid.can_be_cut) else {
        return Vec::new();
    };
    let Some(pieces) = parts::cut(&old.shell, plane) else { return Vec::new() };
    if sim.destruction.offcuts + pieces.len() - 1 > scene.settings.cutting.most_pieces {
        let message = format!(
            "Something has stayed whole, since {} pieces lie about: see Most pieces in the level settings",
            scene.settings.cutting.most_pieces
        );
        entities.faults.add(ProblemKind::TooManyPieces, None, message);
        return Vec::new();
    }
    let mut strips = Vec::new();
    for Joint { other, strip } in &old.joints {
        let is_in_plane = strip.corners.iter().all(|corner| plane.height_of(*corner).abs() <= Plane::THICKNESS);
        let halves = [*plane, plane.flipped()]
            .into_iter()
            .take(2 - usize::from(is_in_plane))
            .filter_map(|side| strip.behind(&side));
        let halves = halves.filter(|half| half.area() > LEAST_STRIP);
        strips.extend(halves.filter_map(|half| Some((bearer(&pieces, &half, plane)?, *other, half))));
    }
    let largest = (0..pieces.len()).max_by(|a, b| pieces[*a].volume().total_cmp(&pieces[*b].volume()));
    let piece = |(index, shell): (usize, Shell)| {
        let (mut part, is_heir) = (Part::new(&old.source_solid, shell), Some(index) == largest);
        (part.body, part.is_burnt, part.has_kerf) = (old.body, old.is_burnt, true);
        (part.is_pinned, part.is_offcut) = (old.is_pinned && is_heir, old.is_offcut || !is_heir);
        part
    };
    let (pieces, module) = (Vec::from_iter(pieces.into_iter().enumerate().map(piece)), old.source_solid.module);
    let destruction = &mut sim.destruction;
    let add = |part: Part| {
        let (body, bounds, id) = (part.body, part.bounds, destruction.add(part));
        if let Some(body) = destruction.bodies.get_mut(&body) {
            body.parts.push((id, bounds));
        }
        id
    };
    let pieces = Vec::from_iter(pieces.into_iter().map(add));
    destruction.take(id);
    for (bearer, other, strip) in strips {
        destruction.join(pieces[bearer], other, strip);
    }
    elements::pass_on_states(scene, entities, sim, id, &pieces);
    entities.fire(module, "cut", "", None);
    pieces
}

/// Halves a part, and then its halves, and breaks all their joints. Gives what is left of it.
pub(super) fn shatter_part(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: PartId,
    halvings: u32,
    random: &mut fastrand::Rng,
) -> Vec<PartId> {
    let whole = if halvings > 0 { sim.destruction.parts.get(&id) } else { None };
    let plane = whole.map(|part| parts::random_plane(&part.shell, random));
    let pieces = plane.map(|plane| cut_part(scene, entities, sim, id, &plane)).unwrap_or_default();
    if pieces.is_empty() {
        sim.destruction.tear_off(id);
        return vec![id];
    }
    pieces.into_iter().flat_map(|piece| shatter_part(scene, entities, sim, piece, halvings - 1, random)).collect()
}

/// As a blade does, by a plane of the world. Gives the pieces.
pub(super) fn slice_part(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: PartId,
    plane: &Plane,
) -> Vec<PartId> {
    let Some(part) = sim.destruction.parts.get(&id) else { return Vec::new() };
    let (own, slits) = (
        moved(plane, &destruction::motion_of(entities, part).inverse()),
        air::slits_through(entities, &sim.physics, &sim.destruction, id, plane),
    );
    let is_frozen = sim.destruction.states.has(Thing::Part(id), Element::Freezing);
    // Only near the limit is it worth cutting twice, to know how much room the pieces need.
    if part.source_solid.can_be_cut
        && sim.destruction.offcuts + MANY_PIECES > scene.settings.cutting.most_pieces
        && let Some(pieces) = parts::cut(&part.shell, &own)
    {
        bodies::make_room(scene, entities, sim, pieces.len() - 1, part.body);
    }
    let mut pieces = cut_part(scene, entities, sim, id, &own);
    if !pieces.is_empty() {
        sim.destruction.open_slits(&slits);
    }
    if is_frozen {
        let mut random = fastrand::Rng::with_seed(id.0);
        pieces = pieces
            .into_iter()
            .flat_map(|piece| shatter_part(scene, entities, sim, piece, BRITTLENESS, &mut random))
            .collect();
    }
    pieces
}

/// Cuts every part of a module that a plane of the world goes through. False if there is none.
pub(crate) fn slice(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    module: Id,
    point: Vec3,
    normal: Vec3,
) -> bool {
    let Some(plane) = normal.as_dvec3().try_normalize().map(|normal| Plane::at(point.as_dvec3(), normal)) else {
        return false;
    };
    let parts = sim.destruction.parts_of(module);
    let count: usize = parts.into_iter().map(|part| slice_part(scene, entities, sim, part, &plane).len()).sum();
    bodies::regroup(scene, entities, sim);
    count > 0
}

pub(crate) fn loosen(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    module: Id,
    manner: Loosening,
) {
    bodies::assemble_waiting(scene, entities, sim);
    let modules = &sim.destruction.modules;
    let Some(structure) = modules.get(&module).map(|known| known.structure) else { return };
    let affected = modules
        .iter()
        .filter(|(id, other)| **id == module || manner == Loosening::Release && other.structure == structure);
    for part in Vec::from_iter(affected.flat_map(|(_, other)| other.parts.iter().copied())) {
        sim.destruction.break_joints(part, |destruction, other| {
            match (other.and_then(|id| destruction.parts.get(&id)), manner) {
                (None, _) | (_, Loosening::FallApart) => true,
                (Some(other), _) => manner == Loosening::Detach && other.source_solid.module != module,
            }
        });
    }
    bodies::regroup(scene, entities, sim);
    if manner == Loosening::FallApart {
        let (parts, middle) =
            (sim.destruction.parts_of(module), entities.get(module).map_or(Vec3::ZERO, |entity| entity.center()));
        scatter(entities, sim, &parts, |center| (center - middle).normalize_or_zero() * 0.8);
    }
}

/// Adds to the velocity of the bodies of some parts, by where each part is and by its share of its body's mass.
pub(super) fn scatter(entities: &Entities, sim: &mut Simulation, parts: &[PartId], push: impl Fn(Vec3) -> Vec3) {
    for id in parts {
        let Some(part) = sim.destruction.parts.get(id) else { continue };
        let Some(loose) = entities.get(part.body).and_then(|entity| entity.loose()) else { continue };
        let change = push(destruction::center_of(entities, part)) * part.mass as f32 / loose.mass;
        moving::change_velocity(entities, &mut sim.physics, &mut sim.player, part.body, |velocity| velocity + change);
    }
}
