//! Portals. Each faces along its own +Z, and is open while it and its partner are enabled.

mod carving;
mod fitting;
mod gun;
mod passing;
mod sights;
mod straddling;

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use rapier3d::prelude::Pose;
use transom_formats::Id;

pub(crate) use self::carving::{CARVED, Carvings};
pub use self::fitting::{Fit, Misfit};
pub(crate) use self::gun::{Gun, colours_in};
pub use self::sights::{Pane, Window};
use crate::{TICK, World};

/// No ray goes through more portals.
const MAX_HOPS: usize = 8;

/// One end of an open pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gate {
    pub id: Id,
    pub exit: Id,
    /// Its own, and its exit's.
    pub poses: [Pose; 2],
    /// The same, a tick ago.
    pub previous: [Pose; 2],
    /// Half its width and height.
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

impl Gate {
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
pub(crate) fn first_entered(gates: &[Gate], from: Vec3, to: Vec3) -> Option<(f32, &Gate)> {
    gates.iter().filter_map(|gate| Some((gate.entered(from, to)?, gate))).min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Where a ray has got to.
pub(crate) struct Traced {
    pub hit: Option<Id>,
    pub distance: f32,
    /// From the ray's own space to that of its end.
    pub passage: Pose,
    /// The portals that it went into.
    pub entries: Vec<Id>,
}

impl World {
    pub(crate) fn gate(&self, id: Id) -> Option<&Gate> {
        self.gates.iter().find(|gate| gate.id == id)
    }

    /// Each enabled portal that has an enabled partner, with that. A portal has one partner at most.
    fn pairs(&self) -> BTreeMap<Id, Id> {
        let is_portal = |id: &Id| {
            let actor = self.actors.get(*id).filter(|actor| actor.is_present() && actor.enabled);
            actor.is_some_and(|actor| matches!(actor.pane, Some(Pane::Portal { .. })))
        };
        let portals = || self.actors.panes.iter().copied().filter(is_portal);
        let linked = portals().filter_map(|id| Some((id, self.actors.get(id)?.entity().link("linked")?)));
        let stand_ins = portals().filter(|id| self.actors.get(*id).is_some_and(|it| it.flag("pairs_with_gun")));
        let of_gun = [Gun::PORTALS[1]].into_iter().chain(stand_ins).map(|id| (Gun::PORTALS[0], id));
        let mut pairs = BTreeMap::new();
        for (one, other) in
            linked.chain(of_gun).filter(|(one, other)| one != other && is_portal(one) && is_portal(other))
        {
            if !pairs.contains_key(&one) && !pairs.contains_key(&other) {
                pairs.extend([(one, other), (other, one)]);
            }
        }
        pairs
    }

    /// After portals may have moved, opened or closed.
    pub(crate) fn refresh_gates(&mut self) {
        let gate = |(id, exit): (Id, Id)| {
            let ends = [self.actors.get(id)?, self.actors.get(exit)?];
            let (poses, previous) = (ends.map(|it| it.pose), ends.map(|it| it.previous[1]));
            Some(Gate { id, exit, poses, previous, half: self.settings.portal_half })
        };
        self.gates = self.pairs().into_iter().filter_map(gate).collect();
    }

    /// As the player's rays go: through portals, to the first thing that would stop the player.
    pub(crate) fn trace(&self, mut origin: Vec3, mut direction: Vec3, reach: f32) -> Traced {
        /// A portal lies in its wall, and wins against it.
        const SLACK: f32 = 0.01;
        let mut traced = Traced { hit: None, distance: 0.0, passage: Pose::IDENTITY, entries: Vec::new() };
        loop {
            let hit = self.play.physics.cast(origin, direction, reach - traced.distance);
            let free = hit.map_or(reach - traced.distance, |(_, distance)| distance);
            let end = origin + direction * (free + if hit.is_some() { SLACK } else { 0.0 });
            let Some((share, gate)) =
                first_entered(&self.gates, origin, end).filter(|_| traced.entries.len() < MAX_HOPS)
            else {
                return Traced { hit: hit.map(|(id, _)| id), distance: traced.distance + free, ..traced };
            };
            let (passage, point) = (gate.passage(), origin.lerp(end, share));
            traced.distance += origin.distance(point);
            (origin, direction) = (passage.transform_point(point - gate.normal() * 1e-3), passage.rotation * direction);
            traced.passage = passage * traced.passage;
            traced.entries.push(gate.id);
        }
    }

    /// As the picture has them, between two ticks.
    pub(crate) fn shown_gate(&self, gate: &Gate) -> Gate {
        let shown = |id| self.actors.get(id).map(|actor| actor.shown_poses(self.blend())[1]);
        Gate { poses: shown(gate.id).zip(shown(gate.exit)).map_or(gate.poses, Into::into), ..*gate }
    }

    pub(crate) fn shown_passage(&self, gate: &Gate) -> Affine3A {
        crate::actors::affine(&self.shown_gate(gate).passage())
    }
}
