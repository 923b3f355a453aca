//! Explosions. Each is a front that grows, and a set of burning planes through its centre that grows with it.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, Ray};
use serde::{Deserialize, Serialize};
use transom_core::component::BLAST;
use transom_core::{Bounds, Component, Id};
use transom_geometry::Plane;

use super::elements::{self, Element, Thing, bounds_of};
use super::parts::random_direction;
use super::{Destruction, PartId, bodies, cutting};
use crate::clock::TICK;
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;
use crate::sim::physics::{AS_PLAYER, Physics, id_of};
use crate::sim::{Simulation, delivery, destruction, effects, life, moving, voices};

/// How long the front takes to reach the radius, in seconds; and how long fuel burns before it goes off.
const GROWTH: f32 = 0.4;
const FUSE: f32 = 1.5;
/// Of all explosions together. A front waits for its turn, so that no tick stalls.
const MAX_HITS_A_TICK: usize = 3;
/// At the centre: in metres a second, and to the player.
const SPEED: f32 = 9.0;
const DAMAGE: f32 = 90.0;
/// In metres. What the centre is this deep in gives no shelter, and a surface that it is this near to does not either.
const BURIED: f32 = 0.03;
const TOUCHING: f32 = 0.005;

#[derive(Clone, Serialize, Deserialize)]
pub struct Blast {
    source: Id,
    center: Vec3,
    radius: f32,
    /// Negative while its fuse burns.
    age: f32,
    has_begun: bool,
    /// What it has reached, and the pieces of that.
    done: BTreeSet<Thing>,
    #[serde(with = "crate::random")]
    random: fastrand::Rng,
}

impl Blast {
    fn force_at(&self, point: Vec3) -> f32 {
        (1.0 - point.distance(self.center) / self.radius).max(0.15)
    }

    fn push_at(&self, point: Vec3) -> Vec3 {
        (point - self.center).normalize_or(Vec3::Y) * SPEED * self.force_at(point)
    }
}

/// If the entity has a blast radius, and is not going off already.
pub(crate) fn explode(entities: &Entities, destruction: &mut Destruction, source: Id, delay: f32) {
    let Some(entity) =
        entities.get(source).filter(|entity| entity.has(Component::Explosive) && entity.get(BLAST) > 0.0)
    else {
        return;
    };
    let (center, radius, blasts) = (entity.center(), entity.get(BLAST), &mut destruction.blasts);
    match blasts.iter_mut().find(|blast| blast.source == source) {
        Some(lit) => lit.age = lit.age.max(-delay),
        None => {
            let random = fastrand::Rng::with_seed(source.0 ^ entities.clock.ticks);
            blasts.push(Blast { source, center, radius, age: -delay, has_begun: false, done: BTreeSet::new(), random })
        }
    }
}

pub(super) fn light_fuse(entities: &Entities, destruction: &mut Destruction, module: Id) {
    if entities.get(module).is_some_and(|entity| entity.enabled) {
        explode(entities, destruction, module, FUSE);
    }
}

pub(super) fn step_blasts(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    let mut hits_left = MAX_HITS_A_TICK;
    for mut blast in std::mem::take(&mut sim.destruction.blasts) {
        blast.age += TICK;
        if blast.age > 0.0 && !std::mem::replace(&mut blast.has_begun, true) {
            set_off(scene, entities, sim, &mut blast);
        }
        if blast.age <= 0.0 || advance_front(scene, entities, sim, &mut blast, &mut hits_left) {
            sim.destruction.blasts.push(blast);
        }
    }
}

/// Fuel goes off once.
fn set_off(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, blast: &mut Blast) {
    let own = Vec::from_iter(
        sim.destruction.parts_of(blast.source).into_iter().filter_map(|id| sim.destruction.parts.get(&id)),
    );
    blast.center = match (own.len(), entities.get(blast.source)) {
        (0, entity) => entity.map_or(blast.center, |entity| entity.center()),
        (count, _) => own.iter().map(|part| destruction::center_of(entities, part)).sum::<Vec3>() / count as f32,
    };
    entities.set_enabled(blast.source, false);
    entities.fire(blast.source, "exploded", "", None);
    voices::play_setting_sound(scene, entities, sim, blast.source, "blast_sound");
    effects::fire_setting_effect(scene, entities, sim, "blast_effect", blast.center, Vec3::X, 0.1);
}

/// False once it has reached all that it will.
fn advance_front(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    blast: &mut Blast,
    hits_left: &mut usize,
) -> bool {
    let front = blast.radius * (blast.age / GROWTH).min(1.0);
    let near = elements::things_near(entities, &sim.physics, &sim.destruction, Bounds::around(blast.center, front))
        .into_iter()
        .filter(|thing| !blast.done.contains(thing));
    let measured = near
        .map(|thing| (bounds_of(&elements::shapes_of(scene, entities, &sim.destruction, &sim.player, thing)), thing));
    let open = measured.filter(|(bounds, thing)| {
        bounds.distance_to(blast.center) <= front
            && !is_sheltered(&sim.physics, &sim.destruction, *thing, *bounds, blast.center)
    });
    let mut reached =
        Vec::from_iter(open.map(|(bounds, thing)| (bounds.distance_to(blast.center), bounds.center(), thing)));
    reached.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (count, mut pieces) = (reached.len().min(*hits_left), Vec::new());
    *hits_left -= count;
    for &(_, center, thing) in &reached[..count] {
        blast.done.insert(thing);
        elements::expose(scene, entities, sim, thing, Element::Burning);
        match thing {
            Thing::Part(id) => pieces.extend(hit_part(scene, entities, sim, id, blast)),
            Thing::Entity(id) if id == PLAYER || entities.loose.contains(&id) => {
                moving::change_velocity(entities, &mut sim.physics, &mut sim.player, id, |velocity| {
                    velocity + blast.push_at(center)
                });
                life::hurt(scene, entities, sim, if id == PLAYER { DAMAGE * blast.force_at(center) } else { 0.0 });
            }
            Thing::Entity(id) => delivery::tell(scene, entities, sim, Some(blast.source), id, "break", ""),
        }
    }
    blast.done.extend(pieces.iter().copied().map(Thing::Part));
    bodies::regroup(scene, entities, sim);
    cutting::scatter(entities, sim, &pieces, |center| blast.push_at(center));
    blast.age < GROWTH || count > 0 || reached.len() > count
}

/// Whether all of it is behind something that is not loose. A wall that has been torn off shelters no longer.
fn is_sheltered(physics: &Physics, destruction: &Destruction, thing: Thing, bounds: Bounds, center: Vec3) -> bool {
    let own = match thing {
        Thing::Entity(id) => Some(id),
        Thing::Part(id) => destruction.parts.get(&id).map(|part| part.body),
    };
    let around = |reach: Vec3| Vec3::AXES.into_iter().flat_map(move |axis| [axis * reach, -axis * reach]);
    let shelters = |_: ColliderHandle, wall: &Collider| {
        let holds = |offset| wall.shape().contains_point(wall.position(), center + offset);
        Some(id_of(wall)) != own && !physics.is_loose(wall) && !around(Vec3::splat(BURIED)).all(holds)
    };
    let filter = QueryFilter::default().groups(AS_PLAYER).predicate(&shelters);
    let (middle, nearest) = (bounds.center(), center.clamp(bounds.min, bounds.max));
    let points = around(bounds.size() * 0.35).map(|offset| middle + offset);
    points.chain([middle, nearest.lerp(middle, 0.2)]).all(|point| {
        let (direction, distance) = (center - point).normalize_and_length();
        distance > TOUCHING
            && physics.world.cast_ray(&Ray::new(point, direction), distance - TOUCHING, true, filter).is_some()
    })
}

/// What burns is only lit, but for the fuel itself. All else is split along a new plane, and torn off.
fn hit_part(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: PartId,
    blast: &mut Blast,
) -> Vec<PartId> {
    let Some(part) = sim.destruction.parts.get(&id) else { return Vec::new() };
    let is_fuel = part.source_solid.module == blast.source;
    if part.source_solid.surface.natures[Element::Burning as usize] && !is_fuel {
        return vec![id];
    }
    let (center, across) = (destruction::center_of(entities, part), random_direction(&mut blast.random));
    let plane = Plane::at(center.as_dvec3(), (center - blast.center).as_dvec3().cross(across).normalize_or(across));
    let mut pieces = cutting::slice_part(scene, entities, sim, id, &plane);
    pieces.extend(pieces.is_empty().then_some(id));
    let halvings = u32::from(is_fuel || blast.force_at(center) > 0.7);
    let shards = Vec::from_iter(
        pieces
            .into_iter()
            .flat_map(|piece| cutting::shatter_part(scene, entities, sim, piece, halvings, &mut blast.random)),
    );
    for id in &shards {
        if let Some(shard) = sim.destruction.parts.get_mut(id) {
            shard.is_shard = shard.source_solid.can_be_cut;
        }
    }
    shards
}
