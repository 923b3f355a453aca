//! Joints that break under load.
//!
//! Each part of an anchored body passes its weight, and what presses on it, to the parts that are a step nearer to an
//! anchor, by the areas of the joints between them. Leverage is left out.

use std::collections::BTreeMap;

use glam::Vec3;
use transom_core::Id;

use super::joints::Joint;
use super::{Destruction, PartId, bodies};
use crate::clock::TICK;
use crate::entities::Entities;
use crate::scene::StaticScene;
use crate::sim::Simulation;

/// In kilograms.
const PLAYER_MASS: f32 = 80.0;
/// A load that stays the same may still move, so it is looked at again after so many ticks.
const RECHECK_TICKS: u64 = 32;

/// Where something presses on a body, and with how many newtons.
fn loads_on(scene: &StaticScene, entities: &Entities, sim: &Simulation, id: Id) -> Vec<(Vec3, f32)> {
    let (world, mut loads) = (&sim.physics.world, Vec::new());
    let own = entities.get(id).and_then(|entity| sim.physics.body(entity)?.colliders().first());
    for (own, pair) in own.into_iter().flat_map(|own| world.contact_pairs_with(*own).map(move |pair| (own, pair))) {
        for manifold in pair.solver_manifolds() {
            let is_first = pair.collider1 == *own;
            let part = if is_first { manifold.subshape_pos1() } else { manifold.subshape_pos2() };
            let pose = *world.colliders[*own].position() * part.copied().unwrap_or_default();
            let pressing = manifold.points.iter().filter(|point| point.data.impulse > 0.0);
            loads.extend(pressing.map(|point| {
                (
                    pose.transform_point(if is_first { point.local_p1 } else { point.local_p2 }),
                    point.data.impulse / TICK,
                )
            }));
        }
    }
    if sim.player.ground.is_some_and(|ground| ground.id == id) {
        loads.push((sim.player.feet, PLAYER_MASS * scene.settings.gravity));
    }
    loads
}

impl Destruction {
    /// The parts whose joints toward an anchor cannot bear their load, each with the parts at the far ends of those.
    fn overloaded(
        &self,
        body: &bodies::Body,
        gravity: f32,
        mut loads: BTreeMap<PartId, f64>,
    ) -> Vec<(PartId, Vec<Option<PartId>>)> {
        let parts = || body.parts.iter().filter_map(|(id, _)| Some((*id, self.parts.get(id)?)));
        let pinned = parts().filter(|(_, part)| part.is_pinned).map(|(id, _)| (id, 0));
        let on_level =
            parts().filter(|(_, part)| !part.is_pinned && part.joints.iter().any(|joint| joint.other.is_none()));
        // With how many joints lie between each and an anchor, nearest first.
        let mut order = Vec::from_iter(pinned.chain(on_level.map(|(id, _)| (id, 1))));
        let (mut depths, mut next) = (BTreeMap::from_iter(order.iter().copied()), 0);
        while let Some((id, depth)) = order.get(next).copied() {
            for other in self.parts.get(&id).into_iter().flat_map(|part| &part.joints).filter_map(|joint| joint.other) {
                depths.entry(other).or_insert_with(|| {
                    order.push((other, depth + 1));
                    depth + 1
                });
            }
            next += 1;
        }
        let mut overloaded = Vec::new();
        for (id, depth) in order.into_iter().rev().filter(|(_, depth)| *depth > 0) {
            let Some(part) = self.parts.get(&id) else { continue };
            let is_bearing = |joint: &&Joint| joint.other.is_none_or(|other| depths[&other] < depth);
            let bearing = || part.joints.iter().filter(is_bearing);
            let load = loads.remove(&id).unwrap_or(0.0) + part.mass * f64::from(gravity);
            let (area, strength) = (bearing().map(|joint| joint.strip.area()).sum::<f64>(), part.source_solid.strength);
            if strength > 0.0 && load > area * strength {
                overloaded.push((id, bearing().map(|joint| joint.other).collect()));
                continue;
            }
            for (other, joint) in bearing().filter_map(|joint| Some((joint.other?, joint))) {
                *loads.entry(other).or_default() += load * joint.strip.area() / area;
            }
        }
        overloaded
    }
}

/// After physics has stepped. What stands when Play begins is left alone until it is cut or loaded.
pub(crate) fn break_overloaded(scene: &StaticScene, entities: &Entities, sim: &mut Simulation) {
    let anchored = Vec::from_iter(sim.destruction.bodies.keys().copied().filter(|id| !entities.loose.contains(id)));
    for id in anchored {
        let loads = loads_on(scene, entities, sim, id);
        let total: f32 = loads.iter().map(|(_, newtons)| newtons).sum();
        let destruction = &mut sim.destruction;
        let Some(body) = destruction.bodies.get_mut(&id) else { continue };
        let is_due = total > 0.0 && entities.clock.ticks.is_multiple_of(RECHECK_TICKS);
        if !(std::mem::take(&mut body.is_weakened) || is_due || total > body.load * 1.25) {
            continue;
        }
        body.load = total;
        let mut by_part = BTreeMap::new();
        for (part, newtons) in loads
            .into_iter()
            .filter_map(|(point, newtons)| Some((bodies::part_at(entities, destruction, id, point)?, newtons)))
        {
            *by_part.entry(part).or_default() += f64::from(newtons);
        }
        for (part, others) in destruction.overloaded(&destruction.bodies[&id], scene.settings.gravity, by_part) {
            destruction.break_joints(part, |_, other| others.contains(&other));
        }
    }
}
