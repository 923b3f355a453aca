//! A level's objects with its prefab instances expanded, and who is whose child.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Entity, Instance, Kind, Level, Motion, Object};
use crate::{AssetPath, Assets, Id};

/// No chain of parents or of nested prefabs is followed further.
pub(super) const MAX_DEPTH: usize = 64;
/// Prefabs that each hold several of the next grow without bound.
pub(super) const MAX_MEMBERS: usize = 200_000;

impl Id {
    /// The id that a prefab's object has within this instance. Doing it twice gives the object's own id back.
    pub fn member(self, object: Id) -> Id {
        Id(object.0 ^ xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()))
    }
}

impl Instance {
    /// The prefab's objects, placed as instance `id` places them. Nested instances are not expanded.
    pub fn members(&self, id: Id, assets: &Assets) -> Vec<(Id, Object)> {
        let (prefab, motions) = (assets.prefab(&self.prefab), Motion::of(&self.transform));
        let linked = prefab.objects.values().any(|object| object.has_links());
        let all = prefab.objects.iter().filter(|_| linked).map(|(own, object)| (*own, id.member(*own), &**object));
        let renamed = super::renaming(all, assets);
        let place = |(own, source): (&Id, &Arc<Object>)| {
            let mut object =
                motions.iter().fold(Object::clone(source), |object, motion| motion.applied_to(&object, true));
            object.parent = Some(
                source
                    .parent
                    .filter(|parent| prefab.objects.contains_key(parent))
                    .map_or(id, |parent| id.member(parent)),
            );
            object.retarget(&renamed);
            if let Kind::Entity(entity) = &mut object.kind {
                entity.properties.extend(self.overrides.get(own).cloned().unwrap_or_default());
                entity.wires.extend(self.wires.get(own).cloned().unwrap_or_default());
            }
            (id.member(*own), object)
        };
        prefab.objects.iter().map(place).filter(|(_, object)| object.check().is_ok()).collect()
    }
}

#[derive(Default)]
pub struct Tree {
    objects: HashMap<Id, Arc<Object>>,
    children: HashMap<Id, BTreeSet<Id>>,
    /// Of the level's own instances, at every depth.
    members: HashMap<Id, Vec<Id>>,
}

/// An object that was added, changed or removed, and what it was before.
pub type Touched = (Id, Option<Arc<Object>>);

impl Tree {
    pub fn get(&self, id: Id) -> Option<&Arc<Object>> {
        self.objects.get(&id)
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> + Clone {
        self.children.get(&id).into_iter().flatten().copied()
    }

    pub fn has_children(&self, id: Id) -> bool {
        self.children.contains_key(&id)
    }

    /// The object itself, its parent, and so on up.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = (Id, &Arc<Object>)> {
        let find = |id: Id| self.get(id).map(|object| (id, object));
        std::iter::successors(find(id), move |(_, object)| find(object.parent?)).take(MAX_DEPTH)
    }

    /// The entity that a brush is tied to.
    pub fn owner(&self, id: Id) -> Option<(Id, &Entity)> {
        self.lineage(id).skip(1).find_map(|(id, object)| Some((id, object.entity()?)))
    }

    /// The objects themselves and everything under them.
    pub fn families(&self, ids: impl IntoIterator<Item = Id>) -> BTreeSet<Id> {
        let mut found = BTreeSet::from_iter(ids);
        let mut pending = Vec::from_iter(found.iter().flat_map(|id| self.children(*id)));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.children(id));
            }
        }
        found
    }

    /// Follows changes to a level. Gives what [`Self::update`] does, with some objects perhaps more than once.
    pub fn follow(&mut self, level: &Level, changed: &BTreeSet<Id>, assets: &Assets) -> Vec<Touched> {
        // Opening a prefab gives its members' ids to objects of the level, and closing it takes them back.
        let (mut touched, is_instance) =
            (Vec::new(), |id: &&Id| level.get(**id).is_some_and(|it| matches!(it.kind, Kind::Prefab(_))));
        let (opened, rest): (Vec<&Id>, Vec<&Id>) =
            changed.iter().filter(|id| !is_instance(id)).partition(|id| self.members.contains_key(id));
        for id in opened.into_iter().chain(rest).chain(changed.iter().filter(is_instance)) {
            touched.append(&mut self.update(*id, level.get(*id), assets));
        }
        touched
    }

    /// Follows a change to one of the level's own objects. Gives it, the members of an instance, and all that lies
    /// under it if what that inherits has changed.
    pub fn update(&mut self, id: Id, object: Option<&Arc<Object>>, assets: &Assets) -> Vec<Touched> {
        let stale = self.members.remove(&id).unwrap_or_default();
        let mut touched: Vec<Touched> = stale.into_iter().map(|member| (member, self.set(member, None))).collect();
        let before = self.set(id, object.cloned());
        let inherited = |object: Option<&Arc<Object>>| {
            let switches = |it: &Object| it.group().map(|it| (it.hidden, it.excluded));
            object.map(|it| (it.parent, it.kind_name(), switches(it), it.entity().map(|it| it.class.clone())))
        };
        if self.has_children(id) && inherited(before.as_ref()) != inherited(object) {
            touched.extend(self.families(self.children(id)).into_iter().map(|child| (child, self.get(child).cloned())));
        }
        touched.push((id, before));
        if let Some(Kind::Prefab(instance)) = object.map(|object| &object.kind) {
            let mut members = Vec::new();
            self.expand(id, instance, assets, &mut Vec::new(), &mut members);
            touched.extend(members.iter().map(|member| (*member, None)));
            self.members.insert(id, members);
            // A member that was there before is listed once, with what it was.
            touched.sort_by_key(|(id, before)| (*id, before.is_none()));
            touched.dedup_by_key(|(id, _)| *id);
        }
        touched
    }

    fn expand(
        &mut self,
        id: Id,
        instance: &Instance,
        assets: &Assets,
        chain: &mut Vec<AssetPath>,
        members: &mut Vec<Id>,
    ) {
        if chain.len() == MAX_DEPTH
            || members.len() > MAX_MEMBERS
            || chain.iter().any(|outer| outer.matches(&instance.prefab))
        {
            return;
        }
        chain.push(instance.prefab.clone());
        for (member, object) in instance.members(id, assets) {
            if let Kind::Prefab(inner) = &object.kind {
                self.expand(member, inner, assets, chain, members);
            }
            // An object of the level's own never gives way to a member.
            if !self.objects.contains_key(&member) {
                self.set(member, Some(Arc::new(object)));
                members.push(member);
            }
        }
        chain.pop();
    }

    fn set(&mut self, id: Id, object: Option<Arc<Object>>) -> Option<Arc<Object>> {
        let before = self.objects.remove(&id);
        if let Some(parent) = before.as_ref().and_then(|before| before.parent)
            && self.children.get_mut(&parent).is_some_and(|siblings| siblings.remove(&id) && siblings.is_empty())
        {
            self.children.remove(&parent);
        }
        if let Some(object) = object {
            if let Some(parent) = object.parent {
                self.children.entry(parent).or_default().insert(id);
            }
            self.objects.insert(id, object);
        }
        before
    }
}
