//! Cutting parts, with their joints, and breaking joints.

use glam::{DVec3, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::Id;
use transom_geometry::{Plane, Polygon, Shell};

use super::joints::{Joint, LEAST_STRIP};
use super::parts::{self, Part};
use super::{Element, PartId, Thing};
use crate::World;

/// How many times a frozen part is halved again when it is cut.
const BRITTLENESS: u32 = 2;

/// Which of a module's joints are broken.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Loosening {
    /// Those that hold its whole structure to the level.
    Release,
    /// Those to anything else.
    Detach,
    FallApart,
}

pub(super) fn moved(plane: &Plane, by: &Pose) -> Plane {
    let rotation = by.rotation.as_dquat().normalize();
    Plane::at(rotation * (plane.normal * plane.distance) + by.translation.as_dvec3(), rotation * plane.normal)
}

/// Which of the pieces of a cut has a strip that lies on one side of its plane.
fn bearer(pieces: &[Shell], strip: &Polygon, plane: &Plane) -> Option<usize> {
    let (center, is_behind) = (strip.center(), |point: DVec3| plane.height_of(point) < 0.0);
    let own_side = Vec::from_iter((0..pieces.len()).filter(|it| is_behind(pieces[*it].center()) == is_behind(center)));
    let gap = |index: &usize| if pieces[*index].contains(center) { 0.0 } else { pieces[*index].distance_to(center) };
    own_side.into_iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
}

impl World {
    /// By a plane in the level's coordinates. Gives its pieces, or nothing if it has stayed whole.
    pub(super) fn cut_part(&mut self, id: PartId, plane: &Plane) -> Vec<PartId> {
        let Some(old) = self.play.matter.parts.get(&id).filter(|part| part.stock.can_be_cut) else { return Vec::new() };
        let Some(pieces) = parts::cut(&old.shell, plane) else { return Vec::new() };
        if self.play.matter.offcuts + pieces.len() - 1 > self.settings.cutting.most_pieces {
            let message = format!(
                "Nothing more is cut while {} pieces lie about: see Most pieces in the level settings",
                self.settings.cutting.most_pieces
            );
            self.play.fault("too-many-pieces", None, message);
            return Vec::new();
        }
        let mut strips = Vec::new();
        for Joint { other, strip } in &old.joints {
            let is_in_plane = strip.corners.iter().all(|it| plane.height_of(*it).abs() <= Plane::THICKNESS);
            let halves = [*plane, plane.flipped()]
                .into_iter()
                .take(2 - usize::from(is_in_plane))
                .filter_map(|side| strip.behind(&side));
            let halves = halves.filter(|half| half.area() > LEAST_STRIP);
            strips.extend(halves.filter_map(|half| Some((bearer(&pieces, &half, plane)?, *other, half))));
        }
        let largest = (0..pieces.len()).max_by(|a, b| pieces[*a].volume().total_cmp(&pieces[*b].volume()));
        let piece = |(index, shell): (usize, Shell)| {
            let (mut part, is_heir) = (Part::new(&old.stock, shell), Some(index) == largest);
            (part.body, part.is_burnt, part.has_kerf) = (old.body, old.is_burnt, true);
            (part.is_pinned, part.is_offcut) = (old.is_pinned && is_heir, old.is_offcut || !is_heir);
            part
        };
        let (pieces, module) = (Vec::from_iter(pieces.into_iter().enumerate().map(piece)), old.stock.module);
        let matter = &mut self.play.matter;
        let add = |part: Part| {
            let (body, bounds, id) = (part.body, part.bounds, matter.add(part));
            if let Some(body) = matter.bodies.get_mut(&body) {
                body.parts.push((id, bounds));
            }
            id
        };
        let pieces = Vec::from_iter(pieces.into_iter().map(add));
        matter.take(id);
        for (bearer, other, strip) in strips {
            matter.join(pieces[bearer], other, strip);
        }
        self.pass_on_states(id, &pieces);
        self.fire(module, "cut", "", None);
        pieces
    }

    /// Halves a part, and then its halves, and breaks all their joints. Gives what is left of it.
    pub(super) fn shatter_part(&mut self, id: PartId, halvings: u32, random: &mut fastrand::Rng) -> Vec<PartId> {
        let plane =
            self.play.matter.parts.get(&id).filter(|_| halvings > 0).map(|it| parts::random_plane(&it.shell, random));
        let pieces = plane.map(|plane| self.cut_part(id, &plane)).unwrap_or_default();
        if pieces.is_empty() {
            self.tear_off(id);
            return vec![id];
        }
        pieces.into_iter().flat_map(|piece| self.shatter_part(piece, halvings - 1, random)).collect()
    }

    /// As a blade does, by a plane of the world. Gives the pieces.
    pub(super) fn slice_part(&mut self, id: PartId, plane: &Plane) -> Vec<PartId> {
        let Some(part) = self.play.matter.parts.get(&id) else { return Vec::new() };
        let (own, slits) = (moved(plane, &self.motion_of(part).inverse()), self.slits_through(id, plane));
        let is_frozen = self.play.matter.states.has(Thing::Part(id), Element::Freezing);
        let mut pieces = self.cut_part(id, &own);
        if !pieces.is_empty() {
            self.open_slits(&slits);
        }
        if is_frozen {
            let mut random = fastrand::Rng::with_seed(id.0);
            pieces = pieces.into_iter().flat_map(|it| self.shatter_part(it, BRITTLENESS, &mut random)).collect();
        }
        pieces
    }

    /// Cuts every part of a module that a plane of the world goes through. False if there is none.
    pub fn slice(&mut self, module: Id, point: Vec3, normal: Vec3) -> bool {
        let Some(plane) = normal.as_dvec3().try_normalize().map(|it| Plane::at(point.as_dvec3(), it)) else {
            return false;
        };
        let parts = self.play.matter.parts_of(module);
        let count: usize = parts.into_iter().map(|part| self.slice_part(part, &plane).len()).sum();
        self.regroup();
        count > 0
    }

    fn break_joints(&mut self, id: PartId, breaks: impl Fn(&Self, Option<PartId>) -> bool) {
        let joints = self.play.matter.parts.get(&id).into_iter().flat_map(|part| &part.joints);
        let broken = Vec::from_iter(joints.map(|joint| joint.other).filter(|other| breaks(self, *other)));
        let matter = &mut self.play.matter;
        broken.iter().flatten().for_each(|other| matter.forget_joint(*other, id));
        if let Some(part) = matter.parts.get_mut(&id) {
            part.joints.retain(|joint| !broken.contains(&joint.other));
            if std::mem::take(&mut part.is_pinned) || !broken.is_empty() {
                matter.stale.insert(part.body);
            }
        }
    }

    /// What cannot be cut holds on.
    pub(super) fn tear_off(&mut self, id: PartId) {
        if self.play.matter.parts.get(&id).is_some_and(|part| part.stock.can_be_cut) {
            self.break_joints(id, |_, _| true);
        }
    }

    pub(crate) fn loosen(&mut self, module: Id, manner: Loosening) {
        self.assemble_waiting();
        let modules = &self.play.matter.modules;
        let Some(structure) = modules.get(&module).map(|it| it.structure) else { return };
        let affected = modules
            .iter()
            .filter(|(id, it)| **id == module || manner == Loosening::Release && it.structure == structure);
        for part in Vec::from_iter(affected.flat_map(|(_, it)| it.parts.iter().copied())) {
            self.break_joints(part, |world, other| {
                match (other.and_then(|it| world.play.matter.parts.get(&it)), manner) {
                    (None, _) | (_, Loosening::FallApart) => true,
                    (Some(other), _) => manner == Loosening::Detach && other.stock.module != module,
                }
            });
        }
        self.regroup();
        if manner == Loosening::FallApart {
            let (parts, middle) =
                (self.play.matter.parts_of(module), self.actors.get(module).map_or(Vec3::ZERO, |it| it.center()));
            self.scatter(&parts, |center| (center - middle).normalize_or_zero() * 0.8);
        }
    }

    /// Adds to the velocity of the bodies of some parts, by where each part is and by its share of its body's mass.
    pub(super) fn scatter(&mut self, parts: &[PartId], push: impl Fn(Vec3) -> Vec3) {
        for id in parts {
            let Some(part) = self.play.matter.parts.get(id) else { continue };
            let Some(loose) = self.actors.get(part.body).and_then(|actor| actor.loose()) else { continue };
            let change = push(self.center_of(part)) * part.mass as f32 / loose.mass;
            self.change_velocity(part.body, |velocity| velocity + change);
        }
    }
}
