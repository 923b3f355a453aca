//! Storage, and actors that come and go in Play.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{InteractionGroups, Pose};
use transom_formats::level::{Entity, Target};
use transom_formats::model::Mesh;
use transom_formats::{Batch, Body, Bounds, ClassSchema, Collider, Id, Model, Region, SceneKind, SceneObject};

use crate::actors::{Actor, PLAYER, affine};
use crate::{Piece, Source, World};

/// Of all spawners together.
pub(crate) const MAX_COPIES: usize = 2000;
/// Debris collides as this much of its size, so that it comes loose from its neighbours.
const LOOSENESS: f32 = 0.94;

impl World {
    /// Takes what lies in storage boxes out of the picture, as Play does.
    pub fn hide_stored(&mut self) {
        let boxes = self.actors.iter().filter(|(_, actor)| actor.class.schema.body == Body::Storage);
        let boxes: Vec<(Pose, Bounds)> = boxes.map(|(_, actor)| (actor.pose, actor.bounds)).collect();
        let holds = |point: Vec3| {
            boxes.iter().any(|(pose, room)| room.grown(1e-3).distance_to(pose.inverse_transform_point(point)) == 0.0)
        };
        let anchor =
            |actor: &Actor| if actor.source.brushes.is_empty() { actor.pose.translation } else { actor.center() };
        let inside = self.actors.iter().filter(|(_, it)| it.class.schema.body != Body::Storage && holds(anchor(it)));
        let mut stored = Vec::from_iter(inside.map(|(id, _)| id));
        let near =
            boxes.iter().flat_map(|(pose, room)| self.props.index.overlapping(room.transformed(&affine(pose)).into()));
        let is_stored = |id: &Id| {
            self.props.get(*id).is_some_and(|it| it.pieces.is_some() && holds(it.transform.translation.into()))
        };
        for id in near.filter(is_stored).collect::<Vec<_>>() {
            if let Some(actor) = self.actor_for_model(id) {
                self.actors.insert(id, actor);
                stored.push(id);
            }
            self.props.set(id, None, &self.scene, &self.assets, 0.0);
        }
        for id in stored {
            self.store(id);
        }
    }

    /// With all that follows it.
    pub(super) fn store(&mut self, id: Id) {
        for member in self.actors.family(id) {
            if let Some(actor) = self.actors.get_mut(member) {
                actor.stored = true;
            }
            self.refresh_actor(member);
        }
    }

    /// A stored model becomes an entity that looks and collides as it does, and so can be copied and brought.
    fn actor_for_model(&mut self, id: Id) -> Option<Actor> {
        let source = self.props.get(id)?.source.clone();
        let SceneKind::Model(placement) = &source.kind else { return None };
        let class = self.registry.class("animated_prop")?.clone();
        let entity = Entity::new(&class.schema.name, placement.transform)
            .with("model", placement.model.as_str())
            .with("clip", placement.clip.as_str())
            .with("skin", placement.skin)
            .with("solid", placement.solid);
        let source = SceneObject { kind: SceneKind::Entity(entity), ..SceneObject::clone(&source) };
        let mut actor = self.make_actor(id, &source.into(), &class, None)?;
        actor.is_concave = true;
        Some(actor)
    }

    pub(crate) fn fresh_id(&mut self) -> Id {
        self.play.copies.0 += 1;
        Id(xxhash_rust::xxh3::xxh3_64_with_seed(&self.play.copies.0.to_le_bytes(), PLAYER.0))
    }

    /// Copies an actor and all that follows it, wired to one another as they are. None when there are too many.
    pub(crate) fn copy(&mut self, template: Id, to: Pose) -> Option<Id> {
        let family = self.pack_up(template);
        if self.play.copies.1 + family.len() > MAX_COPIES {
            return None;
        }
        let id = self.unpack(family, true)?;
        self.teleport(id, to);
        Some(id)
    }

    pub(super) fn pack_up(&self, root: Id) -> Vec<Parcel> {
        let parcel = |id: Id| {
            let actor = self.actors.get(id)?;
            let (source, original, models) = (actor.source.clone(), actor.original, actor.looks.models.clone());
            Some(Parcel { id, source, original, models, faces: self.faces_of(actor), is_concave: actor.is_concave })
        };
        self.actors.family(root).into_iter().filter_map(parcel).collect()
    }

    /// Adds them as stored, and gives the first. From another level, ids mean nothing but those of one another.
    pub(super) fn unpack(&mut self, family: Vec<Parcel>, is_from_here: bool) -> Option<Id> {
        let renamed: HashMap<Id, Id> = family.iter().map(|it| (it.id, self.fresh_id())).collect();
        let root = renamed.get(&family.first()?.id).copied();
        for Parcel { id, source, original, models, faces, is_concave } in family {
            let (id, mut entity) = (renamed[&id], source.entity()?.clone());
            if Some(id) == root {
                entity.properties.remove(ClassSchema::FOLLOWS);
            }
            if !is_from_here {
                entity.wires.retain(|wire| !matches!(wire.to, Target::Id(to) if !renamed.contains_key(&to)));
                entity.properties.retain(|_, value| Id::of_value(value).is_none_or(|to| renamed.contains_key(&to)));
            }
            entity.retarget(&renamed);
            let class = self.registry.class(&entity.class)?.clone();
            let source = Arc::new(SceneObject { kind: SceneKind::Entity(entity), ..SceneObject::clone(&source) });
            let mut actor = self.make_actor(id, &source, &class, None)?;
            (actor.original, actor.stored) = (if is_from_here { original } else { id }, true);
            (actor.looks.models, actor.looks.faces, actor.is_concave) = (models, faces, is_concave);
            self.add_copy(id, actor);
        }
        root
    }

    pub(crate) fn add_copy(&mut self, id: Id, actor: Actor) {
        self.play.copies.1 += 1;
        self.actors.insert(id, actor);
    }

    /// With all that follows it.
    pub fn remove(&mut self, id: Id) {
        for member in self.actors.family(id).into_iter().filter(|id| *id != PLAYER) {
            self.fire(member, "removed", "", Some(member));
            self.play.held.take_if(|held| held.id == member);
            self.play.cutscene.take_if(|camera| *camera == member);
            self.play.voices.stop_loops(member);
            if let Some(mut actor) = self.actors.remove(member) {
                self.play.physics.remove_bodies(&mut actor);
                let is_copy =
                    !self.scene.objects.contains_key(&member) && !crate::portals::Gun::PORTALS.contains(&member);
                self.play.copies.1 -= usize::from(is_copy);
            }
            self.refresh_actor(member);
            self.forget_matter(member);
        }
    }

    /// It drifts and shrinks, touching nothing, and is then removed.
    pub(crate) fn dissolve(&mut self, id: Id) {
        let now = self.time();
        if id == PLAYER || !self.actors.get(id).is_some_and(Actor::is_present) {
            return;
        }
        self.play.held.take_if(|held| held.id == id);
        self.fire(id, "dissolved", "", Some(id));
        for member in self.actors.family(id) {
            let Some(actor) = self.actors.get_mut(member) else { continue };
            actor.looks.fading_since = Some(now);
            self.play.physics.set_groups(actor, InteractionGroups::none());
            if let Some(body) = self.play.physics.body_mut(actor).filter(|body| body.is_dynamic()) {
                body.set_gravity_scale(0.0, true);
                body.set_linvel(body.linvel().clamp_length_max(0.6) + Vec3::Y * 0.3, true);
            }
        }
        self.actors.drawn.insert(id);
    }

    /// Replaces an actor by loose pieces: one for each of its brushes, or else its model. Gives them.
    pub(crate) fn shatter(&mut self, id: Id) -> Vec<Id> {
        let Some(actor) = self.actors.get(id) else { return Vec::new() };
        let (source, original, pose, faces) =
            (actor.source.clone(), actor.original, actor.poses()[0], self.faces_of(actor));
        let mut brushes: Vec<_> = source.brushes.iter().map(Some).collect();
        brushes.extend(brushes.is_empty().then_some(None));
        brushes.truncate(MAX_COPIES.saturating_sub(self.play.copies.1));
        self.remove(id);
        let piece = |brush: Option<&(Id, Collider)>| {
            let (id, class) = (self.fresh_id(), self.registry.debris.clone());
            let brushes = Vec::from_iter(brush.map(|(brush, hull)| (*brush, loosened(hull))));
            let entity = Entity { wires: Vec::new(), ..source.entity()?.clone().with(ClassSchema::FOLLOWS, ()) };
            let own = SceneObject {
                name: String::new(),
                brushes,
                kind: SceneKind::Entity(entity),
                ..SceneObject::clone(&source)
            };
            let mut actor = self.make_actor(id, &own.into(), &class, None)?;
            (actor.original, actor.stored) = (original, true);
            actor.looks.faces =
                faces.as_ref().zip(brush).map(|(faces, (brush, _))| faces_of_brush(faces, *brush).into());
            self.add_copy(id, actor);
            self.teleport(id, pose);
            Some(id)
        };
        brushes.into_iter().filter_map(piece).collect()
    }
}

/// All that it takes to make an actor again, here or in another level.
pub(crate) struct Parcel {
    id: Id,
    source: Arc<SceneObject>,
    original: Id,
    models: [Option<Arc<crate::pieces::Pieces>>; 2],
    faces: Option<Arc<Piece>>,
    is_concave: bool,
}

fn loosened(hull: &Collider) -> Collider {
    let center = Bounds::of(hull.points.iter().copied()).center();
    Collider::hull(hull.points.iter().map(|point| center.lerp(*point, LOOSENESS)).collect())
}

fn faces_of_brush(whole: &Piece, brush: Id) -> Piece {
    let batches = if let Source::Region(region) = &whole.source { &region.batches[..] } else { &[] };
    let own = batches.iter().zip(&whole.parts).filter_map(|(batch, part)| {
        let (_, range) = batch.ranges.iter().find(|(id, _)| *id == brush)?;
        let mesh: Arc<Mesh> = batch.mesh.subset(&batch.mesh.indices[range.start as usize..range.end as usize])?.into();
        let ranges = vec![(brush, 0..range.len() as u32)];
        Some((
            Batch { look: batch.look.clone(), mesh: mesh.clone(), ranges },
            (mesh, whole.model.material(part, 0).clone()),
        ))
    });
    let (batches, meshes): (Vec<_>, Vec<_>) = own.unzip();
    Piece::whole(Model::from_meshes(meshes).into(), Source::Region(Region { batches }.into()))
}
