//! Explosions. Each is a front that grows, and a set of burning planes through its centre that grows with it.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter, Ray};
use transom_formats::{Bounds, Id};
use transom_geometry::Plane;

use super::elements::bounds_of;
use super::parts::random_direction;
use super::{Element, PartId, Thing};
use crate::physics::{AS_PLAYER, id_of};
use crate::{PLAYER, TICK, World};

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

pub(super) struct Blast {
    source: Id,
    center: Vec3,
    radius: f32,
    /// Negative while its fuse burns.
    age: f32,
    has_begun: bool,
    /// What it has reached, and the pieces of that.
    done: BTreeSet<Thing>,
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

impl World {
    /// If the entity has a blast radius, and is not going off already.
    pub(crate) fn explode(&mut self, source: Id, delay: f32) {
        let Some(actor) = self.actors.get(source).filter(|actor| actor.number("blast") > 0.0) else { return };
        let (center, radius, blasts) = (actor.center(), actor.number("blast"), &mut self.play.matter.blasts);
        match blasts.iter_mut().find(|blast| blast.source == source) {
            Some(lit) => lit.age = lit.age.max(-delay),
            None => {
                let random = fastrand::Rng::with_seed(source.0 ^ self.ticks);
                blasts.push(Blast {
                    source,
                    center,
                    radius,
                    age: -delay,
                    has_begun: false,
                    done: BTreeSet::new(),
                    random,
                })
            }
        }
    }

    pub(super) fn light_fuse(&mut self, module: Id) {
        if self.actors.get(module).is_some_and(|actor| actor.enabled) {
            self.explode(module, FUSE);
        }
    }

    pub(super) fn step_blasts(&mut self) {
        let mut hits_left = MAX_HITS_A_TICK;
        for mut blast in std::mem::take(&mut self.play.matter.blasts) {
            blast.age += TICK;
            if blast.age > 0.0 && !std::mem::replace(&mut blast.has_begun, true) {
                self.set_off(&mut blast);
            }
            if blast.age <= 0.0 || self.advance_front(&mut blast, &mut hits_left) {
                self.play.matter.blasts.push(blast);
            }
        }
    }

    /// Fuel goes off once.
    fn set_off(&mut self, blast: &mut Blast) {
        let own = Vec::from_iter(
            self.play.matter.parts_of(blast.source).into_iter().filter_map(|it| self.play.matter.parts.get(&it)),
        );
        blast.center = match (own.len(), self.actors.get(blast.source)) {
            (0, actor) => actor.map_or(blast.center, |actor| actor.center()),
            (count, _) => own.iter().map(|part| self.center_of(part)).sum::<Vec3>() / count as f32,
        };
        self.set_enabled(blast.source, false);
        self.fire(blast.source, "exploded", "", None);
        self.play_setting_sound(blast.source, "blast_sound");
        self.fire_setting_effect("blast_effect", blast.center, Vec3::X, 0.1);
    }

    /// False once it has reached all that it will.
    fn advance_front(&mut self, blast: &mut Blast, hits_left: &mut usize) -> bool {
        let front = blast.radius * (blast.age / GROWTH).min(1.0);
        let near =
            self.things_near(Bounds::around(blast.center, front)).into_iter().filter(|it| !blast.done.contains(it));
        let measured = near.map(|thing| (bounds_of(&self.shapes_of(thing)), thing));
        let open = measured.filter(|(bounds, thing)| {
            bounds.distance_to(blast.center) <= front && !self.is_sheltered(*thing, *bounds, blast.center)
        });
        let mut reached =
            Vec::from_iter(open.map(|(bounds, thing)| (bounds.distance_to(blast.center), bounds.center(), thing)));
        reached.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (count, mut pieces) = (reached.len().min(*hits_left), Vec::new());
        *hits_left -= count;
        for &(_, center, thing) in &reached[..count] {
            blast.done.insert(thing);
            self.expose(thing, Element::Burning);
            match thing {
                Thing::Part(id) => pieces.extend(self.hit_part(id, blast)),
                Thing::Actor(id) if id == PLAYER || self.actors.loose.contains(&id) => {
                    self.change_velocity(id, |velocity| velocity + blast.push_at(center));
                    self.hurt(if id == PLAYER { DAMAGE * blast.force_at(center) } else { 0.0 });
                }
                Thing::Actor(id) => self.tell(Some(blast.source), id, "break", ""),
            }
        }
        blast.done.extend(pieces.iter().copied().map(Thing::Part));
        self.regroup();
        self.scatter(&pieces, |center| blast.push_at(center));
        blast.age < GROWTH || count > 0 || reached.len() > count
    }

    /// Whether all of it is behind something that is not loose. A wall that has been torn off shelters no longer.
    fn is_sheltered(&self, thing: Thing, bounds: Bounds, center: Vec3) -> bool {
        let physics = &self.play.physics;
        let own = match thing {
            Thing::Actor(id) => Some(id),
            Thing::Part(id) => self.play.matter.parts.get(&id).map(|part| part.body),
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
    fn hit_part(&mut self, id: PartId, blast: &mut Blast) -> Vec<PartId> {
        let Some(part) = self.play.matter.parts.get(&id) else { return Vec::new() };
        let is_fuel = part.stock.module == blast.source;
        if part.stock.surface.natures[Element::Burning as usize] && !is_fuel {
            return vec![id];
        }
        let (center, across) = (self.center_of(part), random_direction(&mut blast.random));
        let plane = Plane::at(center.as_dvec3(), (center - blast.center).as_dvec3().cross(across).normalize_or(across));
        let mut pieces = self.slice_part(id, &plane);
        pieces.extend(pieces.is_empty().then_some(id));
        let halvings = u32::from(is_fuel || blast.force_at(center) > 0.7);
        let shards =
            Vec::from_iter(pieces.into_iter().flat_map(|piece| self.shatter_part(piece, halvings, &mut blast.random)));
        for id in &shards {
            if let Some(it) = self.play.matter.parts.get_mut(id) {
                it.is_shard = it.stock.can_be_cut;
            }
        }
        shards
    }
}
