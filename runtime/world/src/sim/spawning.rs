//! Storage, and entities that come and go in Play.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::Vec3;
use rapier3d::prelude::{InteractionGroups, Pose};
use serde::{Deserialize, Serialize};
use transom_core::model::Mesh;
use transom_core::{Body, Bounds, ClassSchema, Collider, Id, Model};
use transom_level::{Entity, Target};
use transom_scene::{Batch, Region, SceneKind, SceneObject};

use super::physics::Physics;
use super::portals::gun::Gun;
use super::registry::Class;
use super::{Simulation, behaviour, destruction, moving, navigation};
use crate::entities::instance::{self, EntityInstance, affine};
use crate::entities::{Entities, PLAYER, appearance};
use crate::scene::StaticScene;
use crate::scene::pieces::{Piece, Pieces, Source};

/// Of all spawners together.
pub(crate) const MAX_COPIES: usize = 2000;
/// Debris collides as this much of its size, so that it comes loose from its neighbours.
const LOOSENESS: f32 = 0.94;

/// The entities that have been made in Play.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Copies {
    /// Their ids come of this count.
    made: u64,
    there: BTreeSet<Id>,
}

pub(crate) fn is_of_level(sim: &Simulation, id: Id) -> bool {
    id != PLAYER && !Gun::PORTALS.contains(&id) && !sim.copies.there.contains(&id)
}

/// With all that follows it.
pub(crate) fn store(entities: &mut Entities, id: Id) {
    for member in entities.family(id) {
        if let Some(entity) = entities.get_mut(member) {
            entity.stored = true;
        }
        entities.refresh(member);
    }
}

/// A stored model becomes an entity that looks and collides as it does, and so can be copied and brought.
pub(crate) fn add_entity_for_model(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
) -> Option<()> {
    let source = scene.objects.get(id)?.source.clone();
    let SceneKind::Model(placement) = &source.kind else { return None };
    let class = sim.registry.built_in("animated_prop")?.clone();
    let data = Entity::new(&class.schema.name, placement.transform)
        .with("model", placement.model.as_str())
        .with("clip", placement.clip.as_str())
        .with("skin", placement.skin)
        .with("material_override", placement.material.as_ref().map_or("", |path| path.as_str()))
        .with("solid", placement.solid);
    let source = SceneObject { kind: SceneKind::Entity(data), ..SceneObject::clone(&source) };
    let mut entity = instance::instantiate(scene, entities, id, &source.into(), &class.schema)?;
    entity.is_concave = true;
    behaviour::add_entity(scene, entities, sim, id, entity, &class);
    Some(())
}

/// The entities and the models that lie in storage boxes.
pub(crate) fn in_storage(scene: &StaticScene, entities: &Entities) -> [Vec<Id>; 2] {
    let boxes = entities.iter().filter(|(_, entity)| entity.class.body == Body::Storage);
    let boxes: Vec<(Pose, Bounds)> = boxes.map(|(_, entity)| (entity.pose, entity.bounds)).collect();
    let holds = |point: Vec3| {
        boxes.iter().any(|(pose, room)| room.grown(1e-3).distance_to(pose.inverse_transform_point(point)) == 0.0)
    };
    let anchor = |entity: &EntityInstance| {
        if entity.source.brushes.is_empty() { entity.pose.translation } else { entity.center() }
    };
    let inside = entities.iter().filter(|(_, entity)| entity.class.body != Body::Storage && holds(anchor(entity)));
    let near =
        boxes.iter().flat_map(|(pose, room)| scene.objects.index.overlapping(room.transformed(&affine(pose)).into()));
    let is_stored = |id: &Id| {
        scene
            .objects
            .get(*id)
            .is_some_and(|object| object.pieces.is_some() && holds(object.transform.translation.into()))
    };
    [inside.map(|(id, _)| id).collect(), near.filter(is_stored).collect()]
}

/// Checks an entity that a game has described, and adds it.
pub(super) fn spawn(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    data: Entity,
) -> Result<Id, String> {
    let class =
        sim.registry.class(&data.class).cloned().ok_or_else(|| format!("there is no class \"{}\"", data.class))?;
    for (name, value) in &data.properties {
        let property =
            class.schema.property(name).ok_or_else(|| format!("{} has no property \"{name}\"", data.class))?;
        if !property.accepts(value) {
            return Err(format!("\"{name}\" must be {}", property.expectation()));
        }
    }
    transom_level::Object::new("", transom_level::Kind::Entity(data.clone())).check()?;
    let data = Entity { properties: class.schema.resolve(&data.properties).0, ..data };
    let (id, source) = (fresh_id(sim), SceneObject::new("", SceneKind::Entity(data)).into());
    let entity = if sim.copies.there.len() < MAX_COPIES {
        instance::instantiate(scene, entities, id, &source, &class.schema)
    } else {
        None
    };
    let mut entity = entity.ok_or_else(|| format!("{MAX_COPIES} entities have been spawned and are still there"))?;
    let pose = entity.pose;
    entity.stored = true;
    add_copy(scene, entities, sim, id, entity, &class);
    moving::teleport(scene, entities, sim, id, pose);
    Ok(id)
}

pub(super) fn fresh_id(sim: &mut Simulation) -> Id {
    sim.copies.made += 1;
    Id(xxhash_rust::xxh3::xxh3_64_with_seed(&sim.copies.made.to_le_bytes(), PLAYER.0))
}

/// Copies an entity and all that follows it, wired to one another as they are. None when there are too many.
pub(super) fn copy(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    template: Id,
    to: Pose,
) -> Option<Id> {
    let family = pack_up(scene, entities, template);
    if sim.copies.there.len() + family.len() > MAX_COPIES {
        return None;
    }
    let id = unpack(scene, entities, sim, family, true)?;
    moving::teleport(scene, entities, sim, id, to);
    Some(id)
}

pub(crate) fn pack_up(scene: &StaticScene, entities: &Entities, root: Id) -> Vec<EntitySnapshot> {
    let snapshot = |id: Id| {
        let entity = entities.get(id)?;
        let (source, original, models) = (entity.source.clone(), entity.original, entity.appearance.models.clone());
        Some(EntitySnapshot {
            id,
            source,
            original,
            models,
            faces: appearance::faces_of(scene, entity),
            is_concave: entity.is_concave,
        })
    };
    entities.family(root).into_iter().filter_map(snapshot).collect()
}

/// Adds them as stored, and gives the first. From another level, ids mean nothing but those of one another.
pub(super) fn unpack(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    family: Vec<EntitySnapshot>,
    is_from_here: bool,
) -> Option<Id> {
    let renamed: HashMap<Id, Id> = family.iter().map(|member| (member.id, fresh_id(sim))).collect();
    let root = renamed.get(&family.first()?.id).copied();
    for EntitySnapshot { id, source, original, models, faces, is_concave } in family {
        let (id, mut entity) = (renamed[&id], source.entity()?.clone());
        if Some(id) == root {
            entity.properties.remove(ClassSchema::FOLLOWS);
        }
        if !is_from_here {
            entity.wires.retain(|wire| !matches!(wire.to, Target::Id(to) if !renamed.contains_key(&to)));
            entity.properties.retain(|_, value| Id::of_value(value).is_none_or(|to| renamed.contains_key(&to)));
        }
        entity.retarget(&renamed);
        let class = sim.registry.class(&entity.class)?.clone();
        let source = Arc::new(SceneObject { kind: SceneKind::Entity(entity), ..SceneObject::clone(&source) });
        let mut instance = instance::instantiate(scene, entities, id, &source, &class.schema)?;
        (instance.original, instance.stored) = (if is_from_here { original } else { id }, true);
        (instance.appearance.models, instance.appearance.faces, instance.is_concave) = (models, faces, is_concave);
        add_copy(scene, entities, sim, id, instance, &class);
    }
    root
}

pub(super) fn add_copy(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    entity: EntityInstance,
    class: &Class,
) {
    sim.copies.there.insert(id);
    behaviour::add_entity(scene, entities, sim, id, entity, class);
}

/// With all that follows it.
pub(crate) fn remove(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) {
    for member in entities.family(id).into_iter().filter(|id| *id != PLAYER) {
        entities.fire(member, "removed", "", Some(member));
        if entities.get(member).is_some() && is_of_level(sim, member) {
            sim.removed.insert(member);
        }
        discard(entities, sim, member);
        destruction::forget(scene, entities, sim, member);
    }
}

/// Only that entity, and nothing fires.
pub(super) fn discard(entities: &mut Entities, sim: &mut Simulation, id: Id) {
    sim.held.take_if(|held| held.id == id);
    sim.cutscene.take_if(|camera| *camera == id);
    sim.voices.stop_loops(id);
    sim.behaviours.remove(id);
    sim.copies.there.remove(&id);
    if let Some(mut entity) = entities.remove(id) {
        sim.physics.remove_bodies(&mut entity);
    }
    entities.refresh(id);
}

/// It drifts and shrinks, touching nothing, and is then removed.
pub(super) fn dissolve(entities: &mut Entities, sim: &mut Simulation, id: Id) {
    let now = entities.clock.time();
    if id == PLAYER || !entities.get(id).is_some_and(EntityInstance::is_present) {
        return;
    }
    sim.held.take_if(|held| held.id == id);
    entities.fire(id, "dissolved", "", Some(id));
    for member in entities.family(id) {
        let Some(entity) = entities.get_mut(member) else { continue };
        entity.appearance.fading_since = Some(now);
        sim.physics.set_groups(entity, InteractionGroups::none());
        if let Some(body) = sim.physics.body_mut(entity).filter(|body| body.is_dynamic()) {
            body.set_gravity_scale(0.0, true);
            body.set_linvel(body.linvel().clamp_length_max(0.6) + Vec3::Y * 0.3, true);
        }
        entities.fading.insert(member);
    }
}

/// Replaces an entity by loose pieces: one for each of its brushes, or else its model. Gives them.
pub(super) fn shatter(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) -> Vec<Id> {
    let Some(instance) = entities.get(id) else { return Vec::new() };
    let (source, original, pose, faces) =
        (instance.source.clone(), instance.original, instance.poses()[0], appearance::faces_of(scene, instance));
    let mut brushes: Vec<_> = source.brushes.iter().map(Some).collect();
    brushes.extend(brushes.is_empty().then_some(None));
    brushes.truncate(MAX_COPIES.saturating_sub(sim.copies.there.len()));
    remove(scene, entities, sim, id);
    let piece = |brush: Option<&(Id, Collider)>| {
        let (id, class) = (fresh_id(sim), sim.registry.debris.clone());
        let brushes = Vec::from_iter(brush.map(|(brush, hull)| (*brush, loosened(hull))));
        let entity = Entity { wires: Vec::new(), ..source.entity()?.clone().with(ClassSchema::FOLLOWS, ()) };
        let own = SceneObject {
            name: String::new(),
            brushes,
            kind: SceneKind::Entity(entity),
            ..SceneObject::clone(&source)
        };
        let mut instance = instance::instantiate(scene, entities, id, &own.into(), &class.schema)?;
        (instance.original, instance.stored) = (original, true);
        instance.appearance.faces =
            faces.as_ref().zip(brush).map(|(faces, (brush, _))| faces_of_brush(faces, *brush).into());
        add_copy(scene, entities, sim, id, instance, &class);
        moving::teleport(scene, entities, sim, id, pose);
        Some(id)
    };
    brushes.into_iter().filter_map(piece).collect()
}

/// All that it takes to make an entity again, here or in another level.
pub struct EntitySnapshot {
    id: Id,
    source: Arc<SceneObject>,
    original: Id,
    models: [Option<Arc<Pieces>>; 2],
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
            Batch { key: batch.key.clone(), mesh: mesh.clone(), ranges },
            (mesh, whole.model.material(part, 0).clone()),
        ))
    });
    let (batches, meshes): (Vec<_>, Vec<_>) = own.unzip();
    Piece::whole(Model::from_meshes(meshes).into(), Source::Region(Region { batches }.into()))
}

pub(super) fn create_bodies(scene: &StaticScene, entities: &mut Entities, physics: &mut Physics, id: Id) {
    if let Some(entity) = entities.get_mut(id) {
        physics.add_bodies(id, entity, &scene.objects, &scene.assets);
    }
}

/// Makes an entity anew, as the level now says. It gets no bodies, and does not begin.
pub(crate) fn set_entity(
    scene: &StaticScene,
    entities: &mut Entities,
    sim: &mut Simulation,
    id: Id,
    object: Option<&Arc<SceneObject>>,
) {
    let class = object.and_then(|object| sim.registry.class(&object.entity()?.class)).cloned();
    let old = entities.remove(id);
    if old.is_none() && class.is_none() {
        return;
    }
    sim.behaviours.remove(id);
    if let Some((object, class)) = object.zip(class)
        && let Some(mut entity) = instance::instantiate(scene, entities, id, object, &class.schema)
    {
        if let Some((emitter, before)) = entity.emitter.as_mut().zip(old.and_then(|old| old.emitter)) {
            emitter.continue_from(&before);
        }
        behaviour::add_entity(scene, entities, sim, id, entity, &class);
    }
    navigation::file_on_grid(entities, sim, id);
    let emitter = entities.get(id).and_then(|entity| entity.emitter.as_deref());
    // One that has run its course starts again, so that the edit shows.
    if !emitter.is_some_and(|emitter| sim.effects.is_running(id, emitter)) || !sim.effects.is_moving_for(id) {
        sim.effects.end(id);
    }
    entities.refresh(id);
}
