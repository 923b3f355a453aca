//! The part of a level that is exported, with its prefabs expanded.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use glam::DVec3;
use transom_assets::Assets;
use transom_core::{Body, ClassSchema, Component, Id, Resolved, Schemas};
use transom_geometry::Solid;
use transom_level::{Entity, Group, Kind, Level, Names, Object, Placement, Target, Tree};

use crate::game::{self, Definitions};
use crate::map::keys::Keys;
use crate::map_keys;

pub(super) struct Source<'a> {
    pub objects: BTreeMap<Id, Arc<Object>>,
    pub settings: Resolved,
    pub schemas: &'a Schemas,
    pub assets: &'a Assets,
    /// Those that lie in a storage box, and so are not among the objects.
    pub stored: usize,
    brushes: HashMap<Id, Vec<Id>>,
    owners: HashMap<Id, Id>,
    names: Names,
    /// Each entity with each input that some wire sends it.
    inputs: HashSet<(Id, String)>,
}

impl<'a> Source<'a> {
    /// Without excluded layers and groups.
    pub fn new(level: &Level, schemas: &'a Schemas, definitions: &Definitions, assets: &'a Assets) -> Self {
        let mut tree = Tree::default();
        let all = tree.follow(level, &level.objects.keys().copied().collect(), assets);
        let kept = all.iter().map(|(id, _)| *id).filter(|id| !tree.is_excluded(*id));
        let mut objects =
            BTreeMap::from_iter(kept.filter_map(|id| Some((id, flattened(tree.get(id)?, definitions, assets)))));

        let is_store = |entity: &&Entity| schemas.class(&entity.class).is_some_and(|class| class.body == Body::Storage);
        let stores = objects.values().filter_map(|object| object.entity()).filter(is_store);
        let stores = Vec::from_iter(stores.map(|store| store.transform.matrix().inverse()));
        let is_stored = |id: Id| {
            let points = match tree.owner(id).map(|(_, owner)| &owner.transform).or(objects[&id].transform()) {
                Some(transform) => vec![transform.position],
                None => vertices(&objects[&id]),
            };
            let holds = |to_own: &glam::Affine3A| {
                points.iter().all(|point| Body::stores(to_own.transform_point3(point.as_vec3())))
            };
            !points.is_empty() && stores.iter().any(holds)
        };
        let stored = Vec::from_iter(objects.keys().copied().filter(|id| !stores.is_empty() && is_stored(*id)));
        for id in &stored {
            objects.remove(id);
        }

        let (mut brushes, mut owners, mut names) = (HashMap::<Id, Vec<Id>>::new(), HashMap::new(), Names::default());
        for (&id, object) in &objects {
            if let Some((owner, _)) = object.brush().and(tree.owner(id)) {
                brushes.entry(owner).or_default().push(id);
                owners.insert(id, owner);
            }
            names.set(&object.name, id, object.entity().is_some());
        }
        let settings = schemas.settings.resolve(&level.settings.properties);
        let stored = stored.len().saturating_sub(stores.len());
        let mut source =
            Self { objects, settings, schemas, assets, stored, brushes, owners, names, inputs: HashSet::new() };
        let wires = source.entities().flat_map(|(id, entity)| entity.wires.iter().map(move |wire| (id, wire)));
        let ends = wires.flat_map(|(from, wire)| {
            source.reached(from, &wire.to).into_iter().map(|target| (target, wire.input.clone()))
        });
        source.inputs = ends.collect();
        source
    }

    /// The keys of the map that it is, or was imported from.
    pub fn world(&self) -> Keys {
        Keys::of_world(&self.settings.0)
    }

    pub fn entities(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.objects.iter().filter_map(|(id, object)| Some((*id, object.entity()?)))
    }

    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.objects.get(&id)?.entity()
    }

    /// Those whose class has a component, each with that class.
    pub fn having(&self, component: Component) -> impl Iterator<Item = (Id, &Entity, &ClassSchema)> {
        let classed = self.entities().filter_map(|(id, entity)| Some((id, entity, self.schemas.class(&entity.class)?)));
        classed.filter(move |(.., class)| class.has(component))
    }

    /// Those that are tied to an entity.
    pub fn brushes_of(&self, id: Id) -> &[Id] {
        self.brushes.get(&id).map_or(&[], Vec::as_slice)
    }

    pub fn owner_of(&self, brush: Id) -> Option<Id> {
        self.owners.get(&brush).copied()
    }

    pub fn reached(&self, from: Id, target: &Target) -> Vec<Id> {
        match target {
            Target::Id(id) => self.entity(*id).map(|_| *id).into_iter().collect(),
            Target::Name(pattern) => self.names.matching(pattern),
            Target::Itself => vec![from],
            Target::Activator | Target::Player => Vec::new(),
        }
    }

    pub fn is_sent(&self, id: Id, input: &str) -> bool {
        self.inputs.contains(&(id, input.to_owned()))
    }

    /// Where the player's head is at the start, which is surely inside the level.
    pub fn inside(&self) -> Option<DVec3> {
        self.having(Component::PlayerStart).next().map(|(_, start, _)| start.transform.position + DVec3::Y)
    }
}

/// The import made it up, so that the map could be played.
pub(super) fn is_added(entity: &Entity) -> bool {
    entity.properties.contains_key(map_keys::ADDED)
}

/// None for what is no brush.
pub(super) fn vertices(object: &Object) -> Vec<DVec3> {
    object.brush().and_then(|brush| Solid::new(brush.planes()).ok()).map_or_else(Vec::new, |solid| solid.vertices)
}

/// A prefab's instance, open or not, a shape, a spline or an array becomes a plain group of its members,
/// and an imported model its entity again.
fn flattened(object: &Arc<Object>, definitions: &Definitions, assets: &Assets) -> Arc<Object> {
    let instance = object.instance().or(object.group().and_then(|group| group.editing.as_deref()));
    let flat = match (&object.kind, instance) {
        (_, Some(instance)) => Object::new(instance.prefab.stem(), Kind::Group(Group::default())),
        (Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_), _) => {
            Object::new(&object.name, Kind::Group(Group::default()))
        }
        (Kind::Model(placement), _) if let Some(entity) = entity_of_imported(placement, definitions, assets) => {
            Object::new(&object.name, Kind::Entity(entity))
        }
        _ => return object.clone(),
    };
    flat.under(object.parent).into()
}

fn entity_of_imported(placement: &Placement, definitions: &Definitions, assets: &Assets) -> Option<Entity> {
    let mut keys = Keys(placement.unknown.get(map_keys::IMPORTED)?.as_object()?.clone().into_iter().collect());
    let (position, mut orientation) = (placement.transform.position, placement.transform.orientation());
    if keys.class() == map_keys::MODEL_CLASS {
        let Entity { transform, properties, .. } = map_keys::entity_of_model(placement);
        ["modelscale", "modelscale_vec"].into_iter().for_each(|key| keys.remove(key));
        keys.0.extend(properties);
        orientation = transform.orientation();
    } else if let Some(unturned) = game::placement(&keys.clone().into_entity(Some(position)), definitions, assets) {
        orientation = orientation * unturned.transform.orientation().inverse() * keys.orientation();
    }
    let is_turned = keys.orientation().angle_between(orientation) > 1e-5;
    Some(if is_turned { keys.facing(orientation) } else { keys }.into_entity(Some(position)))
}
