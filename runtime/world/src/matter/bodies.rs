//! Keeps one rigid body for each set of parts that hang together.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{MassProperties, Pose, QueryFilter, SharedShape};
use transom_formats::level::Entity;
use transom_formats::{Bounds, Id, SceneKind, SceneObject, Transform};

use super::parts::Part;
use super::{PartId, looks, motion};
use crate::World;
use crate::actors::affine;
use crate::class::{Loose, Physique, Visitor};
use crate::physics::id_of;

/// The heaviest that the player picks up, in kilograms: under gravity, and without.
const CARRIED: [f64; 2] = [80.0, 1000.0];

/// Without gravity, what is too heavy to carry loses its speed at this rate, so that a nudge does not send a ship off.
const STATION_KEEPING: f32 = 3.0;

pub(super) struct Body {
    /// Each with its bounds, so that a search stays in one run of memory.
    pub parts: Vec<(PartId, Bounds)>,
    made_at: f64,
}

/// How a body moves. Its pieces go on so.
#[derive(Clone, Copy)]
struct Movement {
    now: Pose,
    previous: Pose,
    /// At `center`.
    velocity: Vec3,
    center: Vec3,
    spin: Vec3,
}

impl World {
    /// A module that has parts is seen and touched through those alone.
    pub(crate) fn assemble_waiting(&mut self) {
        if self.play.matter.waiting.is_empty() {
            return;
        }
        let mut matter = std::mem::take(&mut self.play.matter);
        let modules = std::mem::take(&mut matter.waiting);
        let parts = self.joint(&modules, &mut matter);
        let islands = matter.islands(parts);
        self.play.matter = matter;
        for island in &islands {
            let members = self.modules_among(island);
            let Some(first) = members.first().copied() else { continue };
            for module in &members {
                self.play.matter.modules.entry(*module).or_default().structure.get_or_insert(first);
            }
            let (id, movement) = (self.fresh_id(), self.movement_of(first));
            self.build_body(id, island, movement);
        }
        for id in modules.into_iter().filter(|id| self.play.matter.modules.contains_key(id)).collect::<Vec<_>>() {
            if let Some(actor) = self.actors.get_mut(id) {
                self.play.physics.remove_bodies(actor);
                (actor.physique, actor.looks.hidden, actor.carrier) = (Physique::Ghost, true, None);
            }
            self.choose_body_of(id);
        }
        for follower in self.actors.followers.iter().filter_map(|id| self.actors.get(*id)) {
            let mut carriers = std::iter::successors(follower.carrier, |id| self.actors.get(*id)?.carrier).take(32);
            if carriers.any(|id| self.play.matter.modules.contains_key(&id)) {
                self.play.physics.spare_pieces(follower);
            }
        }
    }

    fn modules_among(&self, parts: &[PartId]) -> BTreeSet<Id> {
        parts.iter().filter_map(|id| self.play.matter.parts.get(id)).map(|part| part.stock.module).collect()
    }

    fn mass_of(&self, parts: &[PartId]) -> f64 {
        parts.iter().filter_map(|id| self.play.matter.parts.get(id)).map(|part| part.mass).sum()
    }

    fn choose_body_of(&mut self, module: Id) {
        let matter = &mut self.play.matter;
        if let Some(module) = matter.modules.get_mut(&module) {
            let parts = module.parts.iter().filter_map(|id| matter.parts.get(id));
            module.body = parts.max_by(|a, b| a.mass.total_cmp(&b.mass)).map(|part| part.body);
        }
    }

    fn movement_of(&self, id: Id) -> Movement {
        let actor = self.actors.get(id);
        let body = actor.and_then(|actor| self.play.physics.body(actor)).filter(|body| body.is_dynamic());
        Movement {
            now: actor.map_or(Pose::IDENTITY, motion),
            previous: actor.map_or(Pose::IDENTITY, |actor| actor.previous[1] * actor.rest.inverse()),
            velocity: body.map_or(Vec3::ZERO, |body| body.linvel()),
            center: body.map_or(Vec3::ZERO, |body| body.position().translation),
            spin: body.map_or(Vec3::ZERO, |body| body.angvel()),
        }
    }

    /// After cuts. Of the pieces of a body, the one that is anchored or else the heaviest goes on being that actor.
    pub(super) fn regroup(&mut self) {
        while let Some(id) = self.play.matter.stale.pop_first() {
            let matter = &self.play.matter;
            let Some(body) = matter.bodies.get(&id) else { continue };
            let left = body.parts.iter().map(|(part, _)| *part).filter(|part| matter.parts.contains_key(part));
            let ranked =
                matter.islands(left.collect()).into_iter().map(|it| (self.is_anchored(&it), self.mass_of(&it), it));
            let mut islands = Vec::from_iter(ranked);
            islands.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
            let (movement, was_loose) = (self.movement_of(id), self.actors.loose.contains(&id));
            let (mut touched, mut freed) = (BTreeSet::new(), BTreeSet::new());
            for (rank, (is_anchored, _, island)) in islands.iter().enumerate() {
                let (own, modules) = (if rank == 0 { id } else { self.fresh_id() }, self.modules_among(island));
                self.build_body(own, island, movement);
                freed.extend(modules.iter().filter(|_| !is_anchored && (rank > 0 || !was_loose)));
                touched.extend(modules);
            }
            if islands.is_empty() {
                self.remove(id);
            }
            for module in touched {
                self.choose_body_of(module);
            }
            for module in freed {
                self.fire(module, "freed", "", None);
            }
        }
    }

    fn is_anchored(&self, parts: &[PartId]) -> bool {
        let mut parts = parts.iter().filter_map(|id| self.play.matter.parts.get(id));
        parts.any(|part| part.is_pinned || part.joints.iter().any(|joint| joint.other.is_none()))
    }

    fn build_body(&mut self, id: Id, members: &[PartId], movement: Movement) -> Option<()> {
        let parts = Vec::from_iter(members.iter().filter_map(|id| self.play.matter.parts.get(id)));
        let stock = parts.iter().max_by(|a, b| a.mass.total_cmp(&b.mass))?.stock.clone();
        let mass = self.mass_of(members);
        let origin = (parts.iter().map(|it| it.center.as_dvec3() * it.mass).sum::<glam::DVec3>() / mass).as_vec3();
        let to_own = Pose::from_translation(-origin);
        let place = |part: &Part| Pose::from_translation(part.center - origin);
        let inertia: MassProperties = parts.iter().map(|part| part.solid().inertia.transform_by(&place(part))).sum();
        let mut hulls =
            Vec::from_iter(parts.iter().flat_map(|it| it.hulls(&to_own)).map(|(pose, it)| (pose, it.clone())));
        let is_simple = hulls.len() == 1 && hulls[0].0.translation.length() < 1e-4;
        let shape = if is_simple { hulls.pop()?.1 } else { SharedShape::compound(hulls) };
        let bounds = parts.iter().map(|part| part.bounds).reduce(Bounds::union)?.transformed(&affine(&to_own));
        let kind = if parts.iter().all(|part| part.is_shard) { Visitor::Shard } else { Visitor::Prop };
        let faces = looks::piece_of(parts.iter().copied());
        let body = Body {
            parts: members.iter().copied().zip(parts.iter().map(|it| it.bounds)).collect(),
            made_at: self.time(),
        };

        let module = self.actors.get(stock.module)?;
        let (original, class) = (module.original, self.registry.piece.clone());
        let entity = Entity::new(&class.schema.name, Transform::at(origin.as_dvec3()));
        let source = SceneObject::new(&module.source.name, SceneKind::Entity(entity));
        let mut actor = self.make_actor(id, &source.into(), &class, None)?;
        let loose = Loose {
            kind,
            mass: mass as f32,
            friction: stock.surface.friction,
            bounce: stock.surface.bounce,
            can_be_carried: mass <= CARRIED[usize::from(self.settings.is_weightless())],
        };
        actor.physique = if self.is_anchored(members) { Physique::Driven } else { Physique::Loose(loose) };
        (actor.pose, actor.previous) = (movement.now * actor.rest, [movement.previous * actor.rest; 2]);
        (actor.original, actor.bounds, actor.looks.faces) = (original, bounds, Some(faces.into()));
        actor.take_shape(shape, inertia);
        self.play.physics.add_bodies(id, &mut actor, &self.props, &self.assets);
        if let Some(body) = self.play.physics.body_mut(&actor).filter(|body| body.is_dynamic()) {
            body.set_linvel(movement.velocity + movement.spin.cross(actor.pose.translation - movement.center), true);
            body.set_angvel(movement.spin, true);
            if self.settings.is_weightless() && !loose.can_be_carried {
                body.set_linear_damping(STATION_KEEPING);
                body.set_angular_damping(STATION_KEEPING);
            }
        }
        match self.actors.remove(id) {
            Some(mut old) => {
                self.play.physics.remove_bodies(&mut old);
                self.actors.insert(id, actor);
            }
            None => self.add_copy(id, actor),
        }
        if let Some(held) = self.play.held.filter(|held| held.id == id) {
            self.hold(held);
        }
        let matter = &mut self.play.matter;
        for member in members {
            if let Some(part) = matter.parts.get_mut(member) {
                part.body = id;
            }
        }
        matter.bodies.insert(id, body);
        Some(())
    }

    /// After physics has stepped: modules and air move with their bodies.
    pub(crate) fn follow_matter(&mut self) {
        let matter = &self.play.matter;
        let riders = matter
            .modules
            .iter()
            .map(|(id, it)| (*id, it.body))
            .chain(matter.rooms.iter().map(|(id, it)| (*id, it.hull)));
        let moved = |(id, body): (Id, Option<Id>)| {
            let (rider, body) = (self.actors.get(id)?, self.actors.get(body?).filter(|it| it.pose != it.previous[1])?);
            Some((id, motion(body) * rider.rest))
        };
        for (id, pose) in Vec::from_iter(riders.filter_map(moved)) {
            self.force(id, pose, Pose::IDENTITY);
        }
    }

    pub(super) fn clear_small_pieces(&mut self) {
        let (now, settings) = (self.time(), &self.settings.cutting);
        let is_due = |(id, body): &(&Id, &Body)| {
            now - body.made_at > settings.small_lasts.into()
                && body.parts.iter().all(|(id, _)| self.play.matter.parts.get(id).is_some_and(|it| it.has_kerf))
                && self.actors.get(**id).and_then(|it| it.loose()).is_some_and(|it| it.mass < settings.small_mass)
        };
        let bodies = (settings.small_lasts > 0.0).then_some(&self.play.matter.bodies).into_iter().flatten();
        for id in Vec::from_iter(bodies.filter(is_due).map(|(id, _)| *id)) {
            self.dissolve(id);
        }
    }

    /// The actors whose colliders may reach into a box of the world.
    pub(super) fn actors_near(&self, reach: Bounds) -> BTreeSet<Id> {
        let near = self
            .play
            .physics
            .world
            .intersect_aabb_conservative(Aabb::new(reach.min, reach.max), QueryFilter::default());
        near.map(|(_, collider)| id_of(collider))
            .filter(|id| self.actors.get(*id).is_some_and(|it| it.is_present()))
            .collect()
    }

    /// The same of one body's parts.
    pub(super) fn parts_near(&self, body: Id, reach: Bounds) -> impl Iterator<Item = (PartId, &Part)> {
        let matter = &self.play.matter;
        let found = matter.bodies.get(&body).zip(self.actors.get(body)).into_iter().flat_map(move |(body, actor)| {
            let reach = reach.transformed(&affine(&motion(actor).inverse()));
            body.parts.iter().filter(move |(_, bounds)| bounds.touches(reach))
        });
        found.filter_map(|(id, _)| Some((*id, matter.parts.get(id)?)))
    }

    /// The part of a body that has a point of the world on its surface.
    pub(super) fn part_at(&self, body: Id, point: Vec3) -> Option<PartId> {
        let distance = |part: &Part| {
            let hulls = part.hulls(&self.motion_of(part));
            hulls
                .map(|(pose, hull)| hull.project_point(&pose, point, true).point.distance(point))
                .fold(f32::MAX, f32::min)
        };
        let near = self.parts_near(body, Bounds::around(point, 0.02)).map(|(id, part)| (distance(part), id));
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    }

    /// The part that a ray meets before anything else, and how far along.
    pub(super) fn part_along(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(PartId, f32)> {
        let (body, distance) = self.play.physics.cast(origin, direction, reach)?;
        Some((self.part_at(body, origin + direction * distance)?, distance))
    }
}
