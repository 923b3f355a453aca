//! Puts the exported level's objects together.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DVec3;
use transom_core::{Body, Id, Role};
use transom_geometry::extent_of;
use transom_level::{Brush, Entity, Group, Kind, Motion, Object};

use super::brushes;
use super::entities::{Node, Origin};
use super::notes::Notes;
use super::source::{Source, is_added, vertices};
use super::textures::{Textures, is_file};
use crate::game::Engine;
use crate::map::brushes::{follow_holder, is_origin, role_of};
use crate::map::keys::Keys;
use crate::map::{MapFormat, Rules, sheets};
use crate::map_keys;

type Nodes<'a> = BTreeMap<Id, Node<'a>>;

pub(super) struct Objects<'a, 'n> {
    source: &'a Source<'a>,
    rules: &'a Rules<'a>,
    notes: &'n mut Notes,
    pub textures: Textures<'a>,
    pub objects: BTreeMap<Id, Arc<Object>>,
    /// Each with the one that it was made for.
    pub added: HashMap<Id, Option<Id>>,
    /// The `func_detail` and the like that have been added, by their folders and keys.
    holders: HashMap<(Option<Id>, String), Id>,
}

impl<'a, 'n> Objects<'a, 'n> {
    pub fn new(source: &'a Source<'a>, rules: &'a Rules<'a>, textures: Textures<'a>, notes: &'n mut Notes) -> Self {
        let (objects, added, holders) = Default::default();
        Self { source, rules, textures, notes, objects, added, holders }
    }

    fn engine(&self) -> Engine {
        self.rules.format.engine
    }

    /// From the top down, so that they come after the level's own in the file.
    fn add(&mut self, object: Object, made_for: Option<Id>) -> Id {
        let mut unused = (0..=u64::MAX - self.added.len() as u64).rev().map(Id);
        let id =
            unused.find(|id| !self.source.objects.contains_key(id) && !self.added.contains_key(id)).unwrap_or(Id(0));
        self.added.insert(id, made_for);
        self.objects.insert(id, object.into());
        id
    }

    /// What has not changed keeps its allocation.
    fn put(&mut self, id: Id, object: Object) {
        let old = &self.source.objects[&id];
        self.objects.insert(id, if **old == object { old.clone() } else { object.into() });
    }

    /// The nearest group or layer from `parent` up that is no `func_detail` or the like.
    fn folder(&self, parent: Option<Id>) -> Option<Id> {
        let mut above = std::iter::successors(parent, |id| self.source.objects.get(id)?.parent).take(64);
        let is_folder = |group: &Group| !group.properties.contains_key("classname");
        above.find(|id| self.source.objects.get(id).and_then(|object| object.group()).is_some_and(is_folder))
    }

    /// A map has nothing but brushes within an entity.
    fn outside_entities(&self, parent: Option<Id>) -> Option<Id> {
        parent
            .filter(|id| self.source.objects.get(id).is_some_and(|object| object.group().is_some()))
            .or_else(|| self.folder(parent))
    }

    pub fn add_all(&mut self, nodes: &Nodes) {
        let (source, engine) = (self.source, self.engine());
        let is_map = MapFormat::of(&source.settings.0).is_some_and(|format| format.alignment.is_some());
        for (&id, object) in &source.objects {
            let parent = self.outside_entities(object.parent);
            match &object.kind {
                Kind::Entity(entity) => {
                    nodes.get(&id).into_iter().for_each(|node| self.entity(id, entity, node, parent))
                }
                Kind::Brush(brush) => self.brush(id, brush, nodes),
                Kind::Model(placement) if placement.unknown.contains_key(map_keys::ADDED) => {}
                Kind::Model(placement) => {
                    if engine != Engine::Other && placement.model.extension() != "md3" && !is_map {
                        let need = "a mod that has that class, and the file in the game's own format";
                        self.notes.add(format!("Models go out as misc_model, which needs {need}"), [id]);
                    }
                    self.put(id, Object::clone(object).under(parent));
                }
                Kind::Group(_) => self.put(id, Object::clone(object).under(parent)),
                Kind::Mesh(sheet)
                    if is_map || engine == Engine::Quake3 && sheets::map_patch(sheet, glam::DVec2::ONE).is_some() =>
                {
                    self.objects.insert(id, object.clone());
                }
                _ => self.notes.add("Meshes, terrain and foliage have no place in a .map, and are left out", [id]),
            }
        }
    }

    fn entity(&mut self, id: Id, entity: &Entity, Node { name, counterpart, origin }: &Node, parent: Option<Id>) {
        let mut kind = Kind::Entity(match origin {
            Origin::Game | Origin::Shared => Entity { properties: counterpart.keys.0.clone(), ..entity.clone() },
            Origin::Converted | Origin::Imported(_) => counterpart.keys.clone().into_entity(counterpart.position),
        });
        if let Some(placement) = &counterpart.model {
            kind = Kind::Model(placement.clone());
        } else if let Kind::Entity(entity) = &mut kind
            && counterpart.brush.is_some()
        {
            entity.transform.scale = DVec3::ONE;
        }
        self.put(id, Object::new(name, kind).under(parent));
        let pivot = counterpart.pivot.map(|pivot| brushes::origin(pivot, self.engine()));
        for mut brush in counterpart.brush.iter().map(|brush| moved(brush, counterpart.shift)).chain(pivot) {
            let is_told = is_origin(&brush);
            brush.faces.iter_mut().for_each(|face| self.textures.convert(face, is_told));
            self.add(Object::new("", Kind::Brush(brush)).under(Some(id)), Some(id));
        }
    }

    fn brush(&mut self, id: Id, brush: &Brush, nodes: &Nodes) {
        let (source, engine, object) = (self.source, self.engine(), &self.source.objects[&id]);
        let owner = source.owner_of(id).filter(|owner| !source.entity(*owner).is_some_and(is_added));
        let class = owner.and_then(|owner| source.schemas.class(&source.entity(owner)?.class));
        let is_volume = class.is_some_and(|class| matches!(class.body, Body::Volume(_)));
        let node = owner.and_then(|owner| nodes.get(&owner));
        let node = node.filter(|node| node.counterpart.position.is_none() && node.counterpart.model.is_none());
        if node.is_none() && is_volume || node.is_some_and(|node| node.counterpart.pivot.is_some()) && is_origin(brush)
        {
            return;
        }
        if brush.smooth > 0.0 || object.blends().next().is_some() {
            self.notes.add("Smooth shading and blends have no place in a .map, and are left out", [id]);
        }
        let mut brush = moved(brush, node.map_or(DVec3::ZERO, |node| node.counterpart.shift));
        for face in brush.faces.iter_mut().filter(|face| is_volume && is_file(&face.material)) {
            face.role = Role::Trigger;
        }
        let mut parent = if node.is_some() { owner } else { self.outside_entities(object.parent) };
        let holder = match (node, parent.and_then(|parent| source.objects.get(&parent))) {
            (Some(Node { origin: Origin::Converted | Origin::Imported(_), counterpart, .. }), _) => {
                counterpart.keys.clone()
            }
            (_, holder) => holder.map(|holder| Keys::of(holder)).unwrap_or_default(),
        };

        // What the game would make of it as it stands.
        let mut read = brush.clone();
        read.faces.iter_mut().for_each(|face| face.role = role_of(face, self.rules));
        follow_holder(&mut read, &holder, engine);
        let mut is_as_read = (read.detail, read.solid) == (brush.detail, brush.solid);
        for (face, read) in brush.faces.iter_mut().zip(&read.faces) {
            let is_told = face.role == read.role && !is_file(&face.material);
            is_as_read &= is_told;
            self.textures.convert(face, is_told);
        }
        if !is_as_read && matches!(engine, Engine::Quake2 | Engine::Quake3) {
            brushes::mark_detail(&mut brush);
        }
        if !is_as_read && node.is_none() && !brushes::suits(&brush, holder.class()) {
            parent = if holder.class().starts_with("func_detail") { self.folder(parent) } else { parent };
            match brushes::holder(&brush, engine) {
                Ok(keys) => parent = keys.map(|keys| self.holder(keys, self.folder(parent))).or(parent),
                Err(what) => self.notes.add(format!("{} has no counterpart for {what}", engine.label()), [id]),
            }
        } else if node.is_some() && read.collides() && !brush.collides() && !brush.solid {
            self.notes.add("In the game, the brushes of an entity are all solid", [id]);
        }
        self.put(id, Object::new(&object.name, Kind::Brush(brush)).under(parent));
    }

    fn holder(&mut self, keys: Keys, folder: Option<Id>) -> Id {
        let key = (folder, String::from_iter(keys.pairs().flat_map(<[&str; 2]>::from)));
        self.holders.get(&key).copied().unwrap_or_else(|| {
            let kind = match keys.class().starts_with("func_detail") {
                true => Kind::Group(Group { properties: keys.0, ..Group::default() }),
                false => Kind::Entity(keys.into_entity(None)),
            };
            let id = self.add(Object::new("", kind).under(folder), None);
            *self.holders.entry(key).or_insert(id)
        })
    }

    /// They stand at the start, where they can cause no leak.
    pub fn add_relays(&mut self, relays: Vec<(Id, Keys)>) {
        let inside = self.source.inside();
        for (from, mut keys) in relays {
            let own = self.source.entity(from).map(|entity| entity.transform.position);
            let (name, parent) = (keys.text("targetname").to_owned(), self.folder(Some(from)));
            keys.remove("targetname");
            self.add(Object::new(&name, Kind::Entity(keys.into_entity(inside.or(own)))).under(parent), Some(from));
        }
    }

    pub fn add_sky(&mut self) {
        let placed = self.objects.values().filter_map(|object| Some(object.transform()?.position));
        // An entity with brushes stands at the origin, which may be far from them.
        let placed = placed.filter(|position| *position != DVec3::ZERO);
        let corners = Vec::from_iter(self.objects.values().flat_map(|object| vertices(object)).chain(placed));
        if corners.is_empty() {
            return;
        }
        let group = self.add(Object::new("Sky", Kind::Group(Group::default())), None);
        for mut brush in brushes::sky(extent_of(corners)) {
            brush.faces.iter_mut().for_each(|face| self.textures.convert(face, false));
            self.add(Object::new("", Kind::Brush(brush)).under(Some(group)), None);
        }
    }
}

fn moved(brush: &Brush, shift: DVec3) -> Brush {
    if shift == DVec3::ZERO {
        return brush.clone();
    }
    let object = Motion::Move(shift).applied_to(&Object::new("", Kind::Brush(brush.clone())), true);
    object.brush().unwrap_or(brush).clone()
}
