//! Portals. Each faces along its own +Z, and is open while it and its partner are enabled.

pub mod carving;
pub mod fitting;
pub mod gun;
pub mod passing;
pub mod straddling;

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::Id;
use transom_core::component::{HEIGHT, LINKED, PAIRS_WITH_GUN, WIDTH, portal_half_size};

use self::gun::Gun;
use super::Simulation;
use crate::clock::TICK;
use crate::entities::Entities;
use crate::entities::components::PortalKind;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;

/// No ray goes through more portals.
const MAX_HOPS: usize = 8;

/// One end of an open pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PortalEnd {
    pub id: Id,
    pub exit: Id,
    /// Its own, and its exit's.
    pub poses: [Pose; 2],
    /// The same, a tick ago.
    pub previous: [Pose; 2],
    /// Half the width and height that both ends have.
    pub half: Vec2,
}

/// From behind one portal to in front of another.
pub(crate) fn passage([entry, exit]: &[Pose; 2]) -> Pose {
    let whole = *exit * Pose::from_rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)) * entry.inverse();
    Pose::from_parts(whole.translation, whole.rotation.normalize())
}

/// What lies in front of a pose, as a clip plane.
pub(crate) fn front_of(pose: &Pose) -> Vec4 {
    let normal = pose.rotation * Vec3::Z;
    normal.extend(-normal.dot(pose.translation))
}

impl PortalEnd {
    pub fn passage(&self) -> Pose {
        passage(&self.poses)
    }

    pub fn normal(&self) -> Vec3 {
        self.poses[0].rotation * Vec3::Z
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.poses[0].inverse_transform_point(point)
    }

    fn spans(&self, local: Vec3) -> bool {
        local.truncate().abs().cmple(self.half).all()
    }

    /// How far along a move, in its own axes, that goes into it.
    fn entered_locally(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let share = (from.z >= 0.0 && to.z < 0.0).then(|| from.z / (from.z - to.z))?;
        self.spans(from.lerp(to, share)).then_some(share)
    }

    pub fn entered(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.entered_locally(self.local(from), self.local(to))
    }

    /// Of the entry at a point, or with 1, of the exit.
    pub fn velocity_at(&self, end: usize, point: Vec3) -> Vec3 {
        if self.poses[end] == self.previous[end] {
            return Vec3::ZERO;
        }
        (point - self.previous[end].transform_point(self.poses[end].inverse_transform_point(point))) / TICK
    }

    /// Of what goes through at a point.
    pub fn carry_velocity(&self, point: Vec3, velocity: Vec3) -> Vec3 {
        let passage = self.passage();
        passage.rotation * (velocity - self.velocity_at(0, point)) + self.velocity_at(1, passage.transform_point(point))
    }
}

/// The first that a move goes into, and how far along.
pub(crate) fn first_entered(portals: &[PortalEnd], from: Vec3, to: Vec3) -> Option<(f32, &PortalEnd)> {
    portals.iter().filter_map(|portal| Some((portal.entered(from, to)?, portal))).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Where a ray has got to.
pub struct Traced {
    pub hit: Option<Id>,
    pub distance: f32,
    /// From the ray's own space to that of its end.
    pub passage: Pose,
    /// The portals that it went into.
    pub entries: Vec<Id>,
    /// The two ends of each straight piece of its way.
    pub segments: Vec<[Vec3; 2]>,
}

/// Each enabled portal that has an enabled partner, with that. A portal has one partner at most.
fn pairs(entities: &Entities) -> BTreeMap<Id, Id> {
    let is_portal = |id: &Id| {
        let entity = entities.get(*id).filter(|entity| entity.is_present() && entity.enabled);
        entity.is_some_and(|entity| matches!(entity.portal_kind, Some(PortalKind::Portal { .. })))
    };
    let portals = || entities.portals.iter().copied().filter(is_portal);
    let linked = portals().filter_map(|id| Some((id, entities.get(id)?.get(LINKED)?)));
    let stand_ins = portals().filter(|id| entities.get(*id).is_some_and(|portal| portal.get(PAIRS_WITH_GUN)));
    let of_gun = [Gun::PORTALS[1]].into_iter().chain(stand_ins).map(|id| (Gun::PORTALS[0], id));
    let mut pairs = BTreeMap::new();
    for (one, other) in linked.chain(of_gun).filter(|(one, other)| one != other && is_portal(one) && is_portal(other)) {
        if !pairs.contains_key(&one) && !pairs.contains_key(&other) {
            pairs.extend([(one, other), (other, one)]);
        }
    }
    pairs
}

/// With no portal, of the level's size.
pub fn half_size(scene: &StaticScene, portal: Option<&EntityInstance>) -> Vec2 {
    let own = portal.map(|portal| [WIDTH, HEIGHT].map(|key| portal.get(key)));
    portal_half_size(own.unwrap_or_default(), scene.settings.portal_size)
}

/// After portals may have moved, opened or closed.
pub(crate) fn refresh_portals(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let portal = |(id, exit): (Id, Id)| {
        let ends = [entities.get(id)?, entities.get(exit)?];
        let (poses, previous) = (ends.map(|end| end.pose), ends.map(|end| end.previous[1]));
        let [own, exits] = ends.map(|end| half_size(scene, Some(end)));
        Some(PortalEnd { id, exit, poses, previous, half: own.min(exits) })
    };
    sim.portals = pairs(entities).into_iter().filter_map(portal).collect();
}

/// As the player's rays go: through portals, to the first thing that would stop the player.
pub(crate) fn trace(sim: &Simulation, origin: Vec3, direction: Vec3, reach: f32) -> Traced {
    trace_with(sim, origin, direction, reach, |origin, direction, reach| sim.physics.cast(origin, direction, reach))
}

/// The same, to the first thing that `cast` finds.
pub(crate) fn trace_with(
    sim: &Simulation,
    mut origin: Vec3,
    mut direction: Vec3,
    reach: f32,
    mut cast: impl FnMut(Vec3, Vec3, f32) -> Option<(Id, f32)>,
) -> Traced {
    /// A portal lies in its wall, and wins against it.
    const SLACK: f32 = 0.01;
    let mut traced =
        Traced { hit: None, distance: 0.0, passage: Pose::IDENTITY, entries: Vec::new(), segments: Vec::new() };
    loop {
        let hit = cast(origin, direction, reach - traced.distance);
        let free = hit.map_or(reach - traced.distance, |(_, distance)| distance);
        let end = origin + direction * (free + if hit.is_some() { SLACK } else { 0.0 });
        let Some((share, portal)) =
            (if traced.entries.len() < MAX_HOPS { first_entered(&sim.portals, origin, end) } else { None })
        else {
            traced.segments.push([origin, origin + direction * free]);
            return Traced { hit: hit.map(|(id, _)| id), distance: traced.distance + free, ..traced };
        };
        let (passage, point) = (portal.passage(), origin.lerp(end, share));
        traced.distance += origin.distance(point);
        traced.segments.push([origin, point]);
        (origin, direction) = (passage.transform_point(point - portal.normal() * 1e-3), passage.rotation * direction);
        traced.passage = passage * traced.passage;
        traced.entries.push(portal.id);
    }
}

/// As the picture has them, between two ticks.
pub(crate) fn shown_portal(entities: &Entities, portal: &PortalEnd) -> PortalEnd {
    let shown = |id| entities.get(id).map(|entity| entity.shown_poses(entities.clock.blend())[1]);
    PortalEnd { poses: shown(portal.id).zip(shown(portal.exit)).map_or(portal.poses, Into::into), ..*portal }
}

pub(crate) fn shown_passage(entities: &Entities, portal: &PortalEnd) -> Affine3A {
    affine(&shown_portal(entities, portal).passage())
}
