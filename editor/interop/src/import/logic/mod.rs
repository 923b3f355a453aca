//! Makes a map's doors, triggers and the like Transom's, and their targets and connections wires.
//!
//! A converted entity keeps all its keys under [`map_keys::IMPORTED`], which is what an export writes.

mod classes;
mod skyx;
mod wires;

use std::collections::HashMap;

use glam::DVec3;
use transom_assets::Assets;
use transom_codecs::map;
use transom_core::{Id, Problem, ProblemKind, Properties, Schemas, Severity, Value};
use transom_geometry::Solid;
use transom_level::{Entity, Kind, Object};

use crate::map_keys;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// Half-Life too.
    Quake,
    Source,
    SkyX,
}

/// An entity's keys as its file had them.
#[derive(Clone, Default)]
struct Keys(Properties);

impl Keys {
    fn of(object: &Object) -> Self {
        match &object.kind {
            Kind::Entity(entity) => Self(match entity.properties.get(map_keys::IMPORTED).and_then(Value::as_object) {
                Some(kept) => kept.clone().into_iter().collect(),
                None => entity.clone().with("classname", entity.class.as_str()).properties,
            }),
            Kind::Group(group) => Self(group.properties.clone()),
            _ => Self::default(),
        }
    }

    /// Empty if it is absent.
    fn text(&self, key: &str) -> &str {
        self.0
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .and_then(|(_, value)| value.as_str())
            .unwrap_or_default()
    }

    fn class(&self) -> &str {
        self.text("classname")
    }

    fn get(&self, key: &str) -> Option<f64> {
        map::numbers(self.text(key)).map(|[number]| number)
    }

    /// As in the games, 0 means the default too.
    fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key).filter(|number| *number != 0.0).unwrap_or(default)
    }

    fn has_flag(&self, bits: i64) -> bool {
        self.number("spawnflags", 0.0) as i64 & bits != 0
    }
}

/// The names that an entity targets by a map's keys: those that it came with, or its own if its class is unknown.
pub fn targets_in_keys(object: &Object, schemas: &Schemas) -> Vec<String> {
    let is_of_map =
        |entity: &Entity| entity.properties.contains_key(map_keys::IMPORTED) || schemas.class(&entity.class).is_none();
    if object.entity().is_some_and(is_of_map) { wires::targets(&Keys::of(object)) } else { Vec::new() }
}

/// Keeps numbers in range, and leaves out defaults and what the class does not have.
fn fitted(mut entity: Entity, schemas: &Schemas) -> Entity {
    let given = std::mem::take(&mut entity.properties);
    for property in schemas.class(&entity.class).into_iter().flat_map(|class| &class.properties) {
        let value = match (given.get(&property.name), &property.kind) {
            (Some(Value::Number(number)), transom_core::PropertyKind::Number { min, max, .. }) => {
                ((number.as_f64().unwrap_or_default() * 1e4).round() / 1e4).clamp(*min, *max).into()
            }
            (Some(value), _) => value.clone(),
            (None, _) => continue,
        };
        property.store(&mut entity.properties, value);
    }
    entity
}

fn id_at(index: usize) -> Id {
    Id(index as u64 + 1)
}

/// Each object has the id of its place, from 1. Gives a note if any connection could not be made a wire.
pub(super) fn bring_alive(
    objects: &mut [Object],
    family: Family,
    schemas: &Schemas,
    assets: &Assets,
) -> Option<Problem> {
    let mut corners = HashMap::<Id, Vec<DVec3>>::new();
    let is_entity = |id: &Id| objects[id.0 as usize - 1].entity().is_some();
    for (brush, owner) in objects.iter().filter_map(|object| Some((object.brush()?, object.parent.filter(is_entity)?)))
    {
        corners
            .entry(owner)
            .or_default()
            .extend(Solid::new(brush.planes()).into_iter().flat_map(|solid| solid.vertices));
    }
    for (index, object) in objects.iter_mut().enumerate() {
        let (keys, is_named) = (Keys::of(object), !object.name.is_empty());
        let Some(entity) = object.entity_mut().filter(|entity| !entity.properties.contains_key(map_keys::IMPORTED))
        else {
            continue;
        };
        let corners = corners.get(&id_at(index)).map_or(&[][..], Vec::as_slice);
        let converted = match family {
            Family::SkyX => skyx::convert(&keys, entity.transform, assets),
            _ => classes::Original { keys: &keys, transform: entity.transform, corners, is_named, family }.convert(),
        };
        if let Some(converted) = converted.filter(|entity| entity.transform.check().is_ok()) {
            *entity = fitted(converted, schemas).with(map_keys::IMPORTED, Value::from_iter(keys.0));
        }
    }
    let lost = wires::connect(objects, family, schemas, &corners);
    let message = format!("Connections that do nothing in Play, since a class or an input is unknown: {lost}");
    (lost > 0).then(|| Problem::new(Severity::Warning, ProblemKind::ImportConnections, message))
}

/// An importer means the built-in classes, even where the project has taken their names.
pub(super) fn name_built_ins(objects: &mut [Object], built_in: &Schemas, assets: &Assets) {
    let schemas = built_in.with(assets.classes().iter());
    for object in objects {
        if let Kind::Entity(entity) = &mut object.kind {
            entity.class = schemas.built_in_name(&entity.class).into();
        }
    }
}
