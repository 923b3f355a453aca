//! One of a map's entities as Transom's, short of its wires.

use std::collections::{BTreeMap, HashMap};

use glam::DVec3;
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::{AssetKind, AssetPath, AssetRef, Bounds, Id, PropertyKind, Schemas, Transform, Value};
use transom_geometry::Solid;
use transom_level::{Entity, Kind, Level, Object, Placement};

use super::classes::Original;
use super::lights::Lighting;
use crate::map::keys::Keys;
use crate::map::{Map, brushes};
use crate::{game, map_keys};

pub(crate) struct Converted {
    pub keys: Keys,
    pub object: Object,
    /// Of its brushes.
    pub bounds: Option<Bounds>,
    /// The game's own, which it is shown as.
    pub model: Option<AssetRef>,
}

impl Converted {
    /// As it is.
    pub fn plain(object: &Object) -> Self {
        Self { keys: Keys::of(object), object: object.clone(), bounds: None, model: None }
    }

    pub(super) fn is_wired_like(&self, other: &Self) -> bool {
        self.keys == other.keys && self.object.name == other.object.name && self.object.parent == other.object.parent
    }
}

pub(super) fn has_keys(object: &Object) -> bool {
    object.entity().is_some()
        || object.group().is_some_and(|group| {
            group.properties.contains_key(map_keys::CONNECTIONS) || group.properties.contains_key("file")
        })
}

/// Where the first entity of each name stands.
pub(super) fn places_by_name(level: &Level, all: &BTreeMap<Id, Converted>) -> HashMap<String, DVec3> {
    let named = all.iter().rev().filter(|(_, converted)| !converted.object.name.is_empty());
    named
        .filter_map(|(id, converted)| Some((converted.object.name.clone(), level.get(*id)?.transform()?.position)))
        .collect()
}

/// An entity of a built-in class that stands for one with these keys. Its numbers are kept in range, and defaults and
/// what the class does not have are left out.
pub(crate) fn adopted(mut entity: Entity, keys: &Keys, schemas: &Schemas) -> Entity {
    let given = std::mem::take(&mut entity.properties);
    entity.class = schemas.built_in_name(&entity.class).into();
    for property in schemas.class(&entity.class).into_iter().flat_map(|class| &class.properties) {
        let value = match (given.get(&property.name), &property.kind) {
            (Some(Value::Number(number)), PropertyKind::Number { min, max, .. }) => {
                ((number.as_f64().unwrap_or_default() * 1e4).round() / 1e4).clamp(*min, *max).into()
            }
            (Some(value), _) => value.clone(),
            (None, _) => continue,
        };
        property.store(&mut entity.properties, value);
    }
    entity.with(map_keys::IMPORTED, Value::from_iter(keys.0.clone()))
}

/// With the model beside it, if it is a light or the like and has one.
pub(super) fn convert(
    map: Map,
    id: Id,
    lighting: &Lighting,
    places: &HashMap<String, DVec3>,
    start: Option<Id>,
) -> Option<(Converted, Vec<Object>)> {
    let (rules, object) = (map.rules, map.level.get(id)?);
    let mut converted = Converted::plain(object);
    let Some(entity) = object.entity().filter(|entity| rules.own_class(&entity.class).is_none()) else {
        return Some((converted, Vec::new()));
    };
    if start == Some(id) {
        let mut start = Entity { class: rules.schemas.built_in_name("player_start").into(), ..entity.clone() };
        start.transform.position.y -= rules.player().origin_height / UNITS_PER_METRE;
        converted.object.kind = Kind::Entity(start);
        return Some((converted, Vec::new()));
    }
    let (keys, mut corners, mut pivot) = (&converted.keys, Vec::new(), None);
    for brush in map.tree.children(id).filter_map(|child| map.level.get(child)?.brush()) {
        let Ok(solid) = Solid::new(brush.planes()) else { continue };
        if brushes::is_origin(brush) {
            pivot = Some(solid.extent()[0].midpoint(solid.extent()[1]));
        } else {
            corners.extend(solid.vertices);
        }
    }
    let pivot = pivot.or((!keys.text("origin").is_empty()).then_some(entity.transform.position));
    let transform = Transform { position: pivot.unwrap_or(entity.transform.position), ..entity.transform };
    let mut model = if map.tree.has_children(id) { None } else { model_of(entity, keys, map) };
    converted.model = model.as_ref().map(|placement| AssetRef::new(AssetKind::Model, &placement.model));
    let (is_named, has_pivot) = (!object.name.is_empty(), pivot.is_some());
    let original = Original { keys, transform, corners: &corners, is_named, has_pivot, model: model.as_ref(), rules };
    let light = || lighting.convert(keys, is_named, transform.position, places.get(keys.text("target")).copied());
    let own = original.convert().or_else(|| corners.is_empty().then(light).flatten());
    if let Some(mut own) = own.filter(|own| own.transform.check().is_ok()) {
        // One that has no use for its brushes, such as a counter, would else stand at the map's origin.
        if !has_pivot
            && !corners.is_empty()
            && rules.schemas.class(&own.class).is_some_and(|class| !class.body.owns_brushes())
        {
            own.transform.position = original.center();
        }
        model.take_if(|_| own.properties.get("model").is_some_and(|path| path != ""));
        converted.object.kind = Kind::Entity(adopted(own, keys, rules.schemas));
    } else if let Some(mut placement) = model.take() {
        placement.unknown.insert(map_keys::IMPORTED.into(), Value::from_iter(keys.0.clone()));
        converted.object.kind = Kind::Model(placement);
    }
    converted.bounds = Bounds::of(corners.iter().map(|corner| corner.as_vec3())).valid();
    let beside = |mut placement: Placement| {
        placement.unknown.insert(map_keys::ADDED.into(), true.into());
        Object::new("", Kind::Model(placement)).under(object.parent)
    };
    Some((converted, Vec::from_iter(model.map(beside))))
}

/// One that was placed as a model, if its file is there, or else the one that the class's definition gives.
fn model_of(entity: &Entity, keys: &Keys, Map { rules, .. }: Map) -> Option<Placement> {
    let is_placed =
        |path: &AssetPath| entity.class == map_keys::MODEL_CLASS && AssetKind::of(path) == Some(AssetKind::Model);
    let Some(path) = rules.assets.find(&keys.text("model").into()).filter(is_placed) else {
        return game::placement(entity, &rules.definitions, rules.assets);
    };
    let scale = keys
        .numbers("modelscale_vec")
        .map_or(DVec3::splat(keys.number("modelscale", 1.0)), |[x, y, z]| DVec3::new(x, z, y));
    let transform = Transform { scale, ..entity.transform };
    transform.check().is_ok().then(|| Placement::new(&path, transform))
}
