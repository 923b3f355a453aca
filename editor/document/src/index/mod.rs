//! What is derived from the level and kept in step with it, object by object.

pub mod groups;
pub mod landscape;
pub mod links;
pub mod shapes;
pub mod storage_boxes;
pub mod usage;
pub mod visibility;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_assets::Assets;
use transom_core::model::Model;
use transom_core::{Body, ClassSchema, Id, Schemas};
use transom_geometry::SolidError;
use transom_interop::game::Definition;
use transom_level::{Brush, Entity, Face, Kind, Object, Tree};

use self::groups::GroupIndex;
use self::landscape::LandscapeIndex;
use self::links::LinkIndex;
use self::shapes::ShapeIndex;
use self::usage::UsageIndex;
use self::visibility::VisibilityIndex;
use crate::model::level_game::LevelGame;
use crate::model::selection::FaceId;
use crate::references::links::Scope;

pub struct Indexes {
    /// The level's objects, and the members of its prefab instances.
    pub tree: Tree,
    pub assets: Assets,
    /// The environment's, and those of the class file.
    pub schemas: Arc<Schemas>,
    pub game: LevelGame,
    pub shapes: ShapeIndex,
    pub usage: UsageIndex,
    pub links: LinkIndex,
    pub groups: GroupIndex,
    pub landscape: LandscapeIndex,
    pub visibility: VisibilityIndex,
}

impl Indexes {
    pub(crate) fn new(Scope { assets, schemas, game }: Scope) -> Self {
        let (tree, shapes, usage, links, groups, landscape, visibility) = Default::default();
        Self { tree, assets, schemas, game, shapes, usage, links, groups, landscape, visibility }
    }

    /// Follows an object that the tree has changed. The error says why a brush has no shape.
    pub(crate) fn update(&mut self, id: Id, before: Option<&Object>, is_own: bool) -> Result<(), SolidError> {
        let (object, schemas) = (self.tree.get(id), &*self.schemas);
        let (now, own) = (object.map(Arc::as_ref), if is_own { object } else { None });
        let solved = self.shapes.update(id, now, schemas, &self.game.definitions.classes, &self.assets);
        for id in before.into_iter().chain(now).filter_map(|object| object.parent).chain([id]) {
            self.shapes.set_has_children(id, self.tree.has_children(id));
        }
        self.usage.update(id, before, now, schemas);
        self.links.update(id, before, object, schemas);
        self.groups.update(id, now, own);
        self.landscape.update(id, own);
        self.visibility.update(id, &self.tree, &self.shapes);
        solved
    }

    /// Takes every entity out of the indexes that go by its class, and gives them, to be updated as new objects.
    pub(crate) fn set_schemas(&mut self, schemas: Arc<Schemas>) -> Vec<Id> {
        let entities = Vec::from_iter(self.usage.classes.values().flatten().copied());
        for &id in &entities {
            let before = self.tree.get(id).map(Arc::as_ref);
            self.usage.update(id, before, None, &self.schemas);
            self.links.update(id, before, None, &self.schemas);
        }
        self.schemas = schemas;
        entities
    }

    pub(crate) fn scope(&self) -> Scope {
        Scope { assets: self.assets.clone(), schemas: self.schemas.clone(), game: self.game.clone() }
    }

    pub fn object(&self, id: Id) -> Option<&Object> {
        self.tree.get(id).map(Arc::as_ref)
    }

    pub fn entity(&self, id: Id) -> Option<&Entity> {
        self.object(id)?.entity()
    }

    pub fn class_of(&self, id: Id) -> Option<&ClassSchema> {
        self.schemas.class(&self.entity(id)?.class)
    }

    /// A class of the level's game. One of Transom's or the project's with its name comes first.
    pub fn definition(&self, class: &str) -> Option<&Definition> {
        self.game.definitions.classes.class(class).filter(|_| self.schemas.class(class).is_none())
    }

    /// Those that can be placed, or that brushes can be tied to, in the order of their names.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        let all = self.game.definitions.classes.classes().iter();
        all.filter(|class| class.name != "worldspawn" && self.schemas.class(&class.name).is_none())
    }

    /// The entities that have none of Transom's or the project's classes.
    pub(crate) fn games_entities(&self) -> Vec<Id> {
        let of_game = self.usage.classes.iter().filter(|(class, _)| self.schemas.class(class).is_none());
        of_game.flat_map(|(_, users)| users).copied().collect()
    }

    pub fn label_of(&self, id: Id) -> &str {
        self.object(id).map_or("(missing)", |object| object.label(&self.schemas))
    }

    /// Of known classes, the members of prefab instances included.
    pub fn entities(&self) -> impl Iterator<Item = (Id, &ClassSchema)> {
        let of_class = |class| self.usage.classes.get(class).into_iter().flatten();
        self.schemas.classes.iter().flat_map(move |class| of_class(&class.name).map(move |id| (*id, class)))
    }

    /// The entity that an object is, or is tied to.
    pub fn entity_of(&self, id: Id) -> Option<Id> {
        self.tree.lineage(id).find(|(_, object)| object.entity().is_some()).map(|(id, _)| id)
    }

    /// Whether it is a brush that an entity senses with.
    pub(crate) fn is_sensing(&self, id: Id) -> bool {
        self.entity_of(id).and_then(|id| self.class_of(id)).is_some_and(|class| matches!(class.body, Body::Volume(_)))
    }

    /// The middle of an object and all that is in it.
    pub fn center_of(&self, id: Id) -> Option<Vec3> {
        Some(self.shapes.bounds_of(self.tree.families([id]))?.center())
    }

    pub fn brush(&self, id: Id) -> Option<&Brush> {
        self.object(id)?.brush()
    }

    pub fn face(&self, (id, index): FaceId) -> Option<&Face> {
        self.brush(id)?.faces.get(index)
    }

    pub(crate) fn is_model(&self, id: Id) -> bool {
        self.object(id).is_some_and(|object| matches!(object.kind, Kind::Model(_)))
    }

    pub(crate) fn is_inside(&self, id: Id, outer: Id) -> bool {
        self.tree.lineage(id).skip(1).any(|(above, _)| above == outer)
    }

    pub fn is_locked(&self, id: Id) -> bool {
        self.tree.lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.locked))
    }

    pub(crate) fn parents_of(&self, ids: &[Id]) -> Vec<Id> {
        ids.iter().filter_map(|id| self.object(*id)?.parent).collect()
    }

    pub fn has_scale(&self, object: &Object) -> bool {
        object.entity().is_none_or(|entity| self.schemas.class(&entity.class).is_some_and(|class| class.has_scale()))
    }

    /// The innermost group, array or layer that all of the objects are in.
    pub(crate) fn common_folder(&self, ids: &[Id]) -> Option<Id> {
        let mut folders = self
            .tree
            .lineage(*ids.first()?)
            .skip(1)
            .filter(|(_, object)| matches!(object.kind, Kind::Group(_) | Kind::Array(_)));
        folders.find(|(folder, _)| ids.iter().all(|id| self.is_inside(*id, *folder))).map(|(folder, _)| folder)
    }

    /// The objects, all that is in them, and all that follows any of those.
    pub(crate) fn with_followers(&self, ids: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let (mut waiting, mut found) = (self.links.followers(), self.tree.families(ids));
        while let Some(index) = waiting.iter().position(|(_, carrier)| found.contains(carrier)) {
            found.extend(self.tree.families([waiting.swap_remove(index).0]));
        }
        found
    }

    /// Of a placed model, or the first of an entity's.
    pub fn model_of(&self, id: Id) -> Option<Arc<Model>> {
        let path = match &self.object(id)?.kind {
            Kind::Model(placement) => placement.model.clone(),
            _ => self.class_of(id)?.model(&self.entity(id)?.properties)?,
        };
        Some(self.assets.model(&path))
    }

    /// From an entity to the bone that it follows, in the rest pose.
    pub fn way_to_bone(&self, id: Id) -> Option<DVec3> {
        let entity = self.entity(id)?;
        let (carrier, name) = (entity.link(ClassSchema::FOLLOWS)?, entity.properties.get(ClassSchema::BONE)?.as_str()?);
        let (model, placed) = (self.model_of(carrier)?, self.object(carrier)?.transform()?.matrix());
        let index = model.skeleton.bones.iter().position(|bone| bone.name == name)?;
        Some((placed * model.skeleton.rest()[index]).translation.as_dvec3() - entity.transform.position)
    }

    /// Those that start or end at one of some objects, which are in order. Each is a sender and a receiver.
    pub(crate) fn key_links(&self, ids: &[Id]) -> BTreeSet<[Id; 2]> {
        let is_given = |id: &Id| ids.binary_search(id).is_ok();
        let any_is_named = ids.iter().filter_map(|id| self.object(*id)).any(|object| !object.name.is_empty());
        let senders = self.links.key_targets.iter().filter(|(sender, _)| any_is_named || is_given(sender));
        let named = senders.flat_map(|(sender, names)| names.iter().map(move |name| (*sender, name)));
        let links =
            named.flat_map(|(from, name)| self.links.names.matching(name).into_iter().map(move |to| [from, to]));
        let is_unwired = |ends: &[Id; 2]| ends[0] != ends[1] && ends.iter().any(|id| self.class_of(*id).is_none());
        links.filter(|ends| ends.iter().any(is_given) && is_unwired(ends)).collect()
    }
}

pub(crate) fn set_member<T: Ord>(set: &mut BTreeSet<T>, value: T, is_member: bool) {
    if is_member {
        set.insert(value);
    } else {
        set.remove(&value);
    }
}

pub(crate) fn set_entry<T>(map: &mut BTreeMap<Id, T>, id: Id, value: Option<T>) {
    match value {
        Some(value) => map.insert(id, value),
        None => map.remove(&id),
    };
}

#[cfg(test)]
mod tests {
    use transom_level::Target;
    use transom_level::Wire;

    use super::*;
    use crate::testing::{cube, document, relay};

    #[test]
    fn an_entity_has_no_shape_while_it_has_brushes() {
        let mut document = document([relay("", 9.0), cube(0.0)]);
        document.edit("Tie", |tx| tx.change([Id(2)], |brush| brush.parent = Some(Id(1)))).unwrap();
        assert_eq!(document.indexes().center_of(Id(1)), Some(Vec3::ZERO));
        document.undo().unwrap();
        assert_eq!(document.indexes().center_of(Id(1)), Some(Vec3::X * 9.0));
    }

    #[test]
    fn a_wire_by_name_follows_a_renaming() {
        let mut sender = relay("", 0.0);
        sender.entity_mut().unwrap().wires.push(Wire::new("triggered", Target::Name("door".into()), "trigger"));
        let mut document = document([sender, relay("door", 1.0)]);
        assert_eq!(document.indexes().links.drivers(Id(2)).len(), 1);
        document.edit("Rename", |tx| tx.change([Id(2)], |door| door.name = "gate".into())).unwrap();
        assert!(document.indexes().links.drivers(Id(2)).is_empty());
    }
}
