//! Decides what each entity goes out as: as it is, as its counterpart, or as its imported keys with the edits since.

use std::collections::{BTreeMap, BTreeSet};

use transom_core::{Body, ClassSchema, Component, Id, Transform};
use transom_level::Entity;

use super::keys::spaced;
use super::notes::Notes;
use super::own::{Counterpart, Naming, Own};
use super::source::{Source, is_added};
use super::{classes, lights};
use crate::game::Engine;
use crate::map::keys::Keys;
use crate::map_keys;

const FACING: [&str; 2] = ["angle", "angles"];

pub(super) struct Node<'a> {
    pub name: String,
    pub counterpart: Counterpart,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// It is in the game's terms, and keeps its class and its transform.
    Game,
    /// The same for one of Transom's or the project's classes that the game knows.
    Shared,
    Converted,
    /// With what its old keys translate to.
    Imported(&'a Entity),
}

pub(super) struct Converter<'a> {
    pub source: &'a Source<'a>,
    /// The level as it would be if every imported entity were made from its old keys again.
    pub baseline: Option<&'a Source<'a>>,
    pub engine: Engine,
    /// Whose terms the imported keys are in.
    pub imported_from: Engine,
    /// Whether the game's FGD has a class.
    pub is_defined: &'a dyn Fn(&str) -> bool,
}

pub(super) fn imported_keys(entity: &Entity) -> Option<Keys> {
    let mut keys = Keys(entity.properties.get(map_keys::IMPORTED)?.as_object()?.clone().into_iter().collect());
    keys.remove(map_keys::IMPORTED);
    Some(keys)
}

impl<'a> Converter<'a> {
    /// Without those that are left out.
    pub fn nodes(&self, notes: &mut Notes) -> BTreeMap<Id, Node<'a>> {
        let node = |(id, entity): (Id, &'a Entity)| {
            let (counterpart, origin) = self.convert(id, entity, notes)?;
            if let Some(loss) = counterpart.loss.filter(|_| !matches!(origin, Origin::Imported(_))) {
                notes.add(format!("In {}, {loss}", self.engine.label()), [id]);
            }
            Some((id, Node { name: self.source.objects[&id].name.clone(), counterpart, origin }))
        };
        self.source.entities().filter(|(_, entity)| !is_added(entity)).filter_map(node).collect()
    }

    fn convert(&self, id: Id, entity: &'a Entity, notes: &mut Notes) -> Option<(Counterpart, Origin<'a>)> {
        let as_it_is = || Counterpart { keys: Keys(entity.properties.clone()), ..Counterpart::default() };
        let Some(class) = self.source.schemas.class(&entity.class) else { return Some((as_it_is(), Origin::Game)) };
        let own = Own { id, entity, class, source: self.source, engine: self.engine, read: Default::default() };
        if let Some(keys) = imported_keys(entity) {
            return Some(self.imported(own, keys, notes));
        }
        let is_the_projects = class.is_custom && class.script.is_none();
        let is_start = class.has(Component::PlayerStart) && !(self.is_defined)(&class.name);
        if (self.engine == Engine::Other || is_the_projects || (self.is_defined)(&class.name)) && !is_start {
            let brush = own.stand_in().filter(|_| matches!(class.body, Body::Volume(_)));
            return Some((with_first_signals(Counterpart { brush, ..as_it_is() }, class), Origin::Shared));
        }
        let (engine, label) = (self.engine.label(), &class.label);
        let Some(mut counterpart) = classes::convert(&own) else {
            let scenery = classes::scenery(&own);
            let is_world_sun = class.has(Component::Sun) && matches!(self.engine, Engine::Quake | Engine::Quake2);
            if !is_world_sun {
                let outcome = if scenery.is_some() { "goes out as scenery" } else { "is left out" };
                notes.add(format!("{label} ({}) has no counterpart in {engine}, and {outcome}", class.name), [id]);
            }
            return Some((scenery?, Origin::Converted));
        };
        note_unread(&own, &Default::default(), notes);
        let unknown = entity.properties.iter().filter(|(key, value)| class.property(key).is_none() && *value != "");
        counterpart.keys =
            over(Keys(unknown.map(|(key, value)| (key.clone(), value.clone())).collect()), counterpart.keys);
        Some((counterpart, Origin::Converted))
    }

    /// Both it and the translation of its old keys are converted, and those keys get the difference.
    fn imported(&self, own: Own<'a>, mut keys: Keys, notes: &mut Notes) -> (Counterpart, Origin<'a>) {
        let (id, entity, has_brushes) = (own.id, own.entity, own.has_brushes());
        let old = self.baseline.and_then(|source| {
            let entity = source.entity(id).filter(|old| old.properties.contains_key(map_keys::IMPORTED))?;
            let (class, engine) = (source.schemas.class(&entity.class)?, engine_of_keys(&keys, self.imported_from));
            Some(Own { id, entity, class, source, engine, read: Default::default() })
        });
        let Some(old) = old else {
            let position = (!has_brushes).then_some(entity.transform.position);
            return (Counterpart { keys, position, ..Counterpart::default() }, Origin::Imported(entity));
        };
        let own = Own { engine: old.engine, ..own };
        let convert = |own: &Own| match own.class.has(Component::Sun) && !own.is_valve() {
            true => Some(lights::sun_entity(own)),
            false => classes::convert(own),
        };
        let mut counterpart = match (convert(&old).unwrap_or_default(), convert(&own)) {
            (before, Some(mut after)) => {
                keys.apply_difference(&before.keys, &after.keys, after.groups);
                after.link.take_if(|link| Some(*link) == before.link);
                after.pivot.take_if(|pivot| before.pivot.is_some_and(|old| old.abs_diff_eq(*pivot, 1e-4)));
                let naming = if after.naming == before.naming { Naming::Free } else { after.naming };
                Counterpart { naming, brush: after.brush.take().filter(|_| !has_brushes), ..after }
            }
            (_, None) => {
                own.read.borrow_mut().clear();
                turn_as(&mut keys, &old.entity.transform, &entity.transform);
                Counterpart::default()
            }
        };
        note_unread(&own, &old.entity.properties, notes);
        // The translation may put it somewhere else than its origin, as it does a start.
        let position = entity.transform.position;
        counterpart.position =
            (!has_brushes && counterpart.brush.is_none()).then(|| position + (position - old.position()));
        if has_brushes && keys.has("origin") {
            let moved = Some(position).filter(|_| !position.abs_diff_eq(old.position(), 1e-4));
            if let Some(origin) = counterpart.pivot.take().or(moved) {
                keys.set("origin", spaced(map_keys::origin_of(origin).to_array()));
            }
        }
        (with_first_signals(Counterpart { keys, ..counterpart }, own.class), Origin::Imported(old.entity))
    }
}

/// A map's `target` joins the first output of one class to the first input of another.
fn with_first_signals(mut counterpart: Counterpart, class: &ClassSchema) -> Counterpart {
    counterpart.outputs.extend(class.outputs.first().map(|output| output.name.clone()));
    counterpart.inputs.extend(class.inputs.first().map(|input| input.name.clone()));
    counterpart
}

/// Imported keys stay in the terms of the game that they came from.
fn engine_of_keys(keys: &Keys, engine: Engine) -> Engine {
    let is_valves = keys.numbers::<4>("_light").is_some()
        || ["light_spot", "light_environment", "func_breakable", "func_ladder"].contains(&keys.class());
    match engine {
        _ if keys.has("_inner_cone") || keys.has(map_keys::CONNECTIONS) => Engine::Source,
        Engine::HalfLife | Engine::Source if keys.class().starts_with("light") && !is_valves => Engine::Quake,
        Engine::HalfLife | Engine::Source => engine,
        _ if is_valves => Engine::HalfLife,
        Engine::Quake | Engine::Other if keys.class().ends_with("rotating") => Engine::HalfLife,
        Engine::Other => Engine::Quake,
        _ => engine,
    }
}

/// Turns the facing that keys give as far as an entity was turned.
fn turn_as(keys: &mut Keys, before: &Transform, after: &Transform) {
    if before.orientation().angle_between(after.orientation()) > 1e-5 {
        let turned = after.orientation() * before.orientation().inverse() * keys.orientation();
        *keys = std::mem::take(keys).facing(turned);
    }
}

/// A facing that is the same keeps the words that it has.
fn over(mut kept: Keys, mut new: Keys) -> Keys {
    let is_same = kept.orientation().angle_between(new.orientation()) < 1e-5;
    let outdated = if is_same && FACING.iter().any(|key| kept.has(key)) { &mut new } else { &mut kept };
    FACING.into_iter().for_each(|key| outdated.remove(key));
    kept.0.extend(new.0);
    kept
}

/// Names the properties that differ from `usual`, and that the conversion has not asked for.
fn note_unread(own: &Own, usual: &transom_core::Properties, notes: &mut Notes) {
    let read: BTreeSet<&str> = own.read.take();
    for property in own.class.properties.iter().filter(|property| !read.contains(property.name.as_str())) {
        if property.value(&own.entity.properties) != property.value(usual) {
            let (name, class, engine) = (&property.label, &own.class.label, own.engine.label());
            notes.add(format!("The property {name} of {class} has no counterpart in {engine}"), [own.id]);
        }
    }
}
