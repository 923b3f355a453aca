//! A level's objects as the game has them, and who is whose child. Prefab instances, shapes, splines and arrays are
//! expanded to their members, and terrain is shaped by roads.

mod arrays;
mod ground;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use transom_core::{AssetPath, Id};

use self::arrays::Arrays;
use self::ground::Ground;
use crate::terrain::Corridor;
use crate::{Entity, Instance, Kind, Level, Motion, Object};

/// No chain of parents or of nested prefabs is followed further.
pub(crate) const MAX_DEPTH: usize = 64;
/// Of one object, at every depth. Prefabs that each hold several of the next grow without bound.
pub(crate) const MAX_MEMBERS: usize = 200_000;
/// Of a level, with the members of its instances.
pub(crate) const MAX_OBJECTS: usize = 5_000_000;

/// Where instances get their prefabs.
pub trait Prefabs {
    fn prefab(&self, path: &AssetPath) -> Level;

    /// How many objects an instance of it holds, at every depth.
    fn prefab_size(&self, path: &AssetPath) -> usize;
}

/// Why an object lacks some of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Omission {
    #[error("it holds more than the limit of 200,000 objects")]
    TooLarge,
    #[error("with it the level would hold more than the limit of 5 million objects")]
    LevelFull,
    #[error("{0}")]
    Invalid(&'static str),
}

/// Refuses to add objects to `present` others if they are too many. It counts the members of instances without
/// expanding them.
pub fn check_object_count<'a>(
    present: usize,
    added: impl IntoIterator<Item = &'a Object>,
    prefabs: &impl Prefabs,
) -> Result<(), String> {
    let members = |instance: &Instance| Some(prefabs.prefab_size(&instance.prefab)).filter(|size| *size <= MAX_MEMBERS);
    let sizes = added.into_iter().map(|object| 1 + object.instance().and_then(members).unwrap_or(0));
    match present + sizes.sum::<usize>() {
        0..=MAX_OBJECTS => Ok(()),
        count => Err(format!("with the contents of its prefabs the level has {count} objects; the limit is 5 million")),
    }
}

impl Instance {
    /// The prefab's objects, placed as instance `id` places them. Nested instances are not expanded.
    pub fn members(&self, id: Id, prefabs: &impl Prefabs) -> Vec<(Id, Object)> {
        self.try_members(id, prefabs).into_iter().flatten().collect()
    }

    fn try_members(&self, id: Id, prefabs: &impl Prefabs) -> Vec<Result<(Id, Object), &'static str>> {
        let (prefab, motions) = (prefabs.prefab(&self.prefab), Motion::of(&self.transform));
        let linked = prefab.objects.values().any(|object| object.has_links());
        let all = prefab.objects.iter().map(|(own, object)| (*own, id.member(*own), &**object));
        let renamed = if linked { renaming(all, prefabs) } else { std::collections::HashMap::new() };
        let place = |(own, source): (&Id, &Arc<Object>)| {
            let mut object =
                motions.iter().try_fold(Object::clone(source), |object, motion| motion.try_apply(&object, true))?;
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
            object.check().map(|()| (id.member(*own), object))
        };
        prefab.objects.iter().map(place).collect()
    }
}

#[derive(Default)]
pub struct Tree {
    objects: HashMap<Id, Arc<Object>>,
    children: HashMap<Id, BTreeSet<Id>>,
    /// Of the level's own objects, at every depth.
    members: HashMap<Id, Vec<Id>>,
    /// The same, the other way round.
    sources: HashMap<Id, Id>,
    arrays: Arrays,
    ground: Ground,
    omissions: BTreeMap<Id, Omission>,
    /// Those that objects name as their parent, and that do not exist.
    missing_parents: BTreeSet<Id>,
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

    /// Whether it is placed by what it holds, as a group or a brush entity is, and not by its own transform.
    pub fn is_container(&self, id: Id) -> bool {
        self.has_children(id)
            && self
                .get(id)
                .is_some_and(|object| matches!(object.kind, Kind::Group(_) | Kind::Entity(_) | Kind::Array(_)))
    }

    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// Of one of the level's own objects and its members.
    pub fn count_of(&self, id: Id) -> usize {
        usize::from(self.objects.contains_key(&id)) + self.members.get(&id).map_or(0, Vec::len)
    }

    /// The level's own object that it is a member of, or else itself.
    pub fn source_of(&self, id: Id) -> Id {
        self.sources.get(&id).copied().unwrap_or(id)
    }

    /// Whether it is in a group or a layer that is left out of the game.
    pub fn is_excluded(&self, id: Id) -> bool {
        self.lineage(id).any(|(_, object)| object.group().is_some_and(|group| group.excluded))
    }

    /// Of the roads and rivers that are not excluded.
    pub fn corridors(&self) -> &BTreeMap<Id, Arc<Corridor>> {
        &self.ground.corridors
    }

    /// The level's own objects that are not whole.
    pub fn omissions(&self) -> &BTreeMap<Id, Omission> {
        &self.omissions
    }

    pub fn missing_parents(&self) -> &BTreeSet<Id> {
        &self.missing_parents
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
    pub fn follow(&mut self, level: &Level, changed: &BTreeSet<Id>, prefabs: &impl Prefabs) -> Vec<Touched> {
        // Opening a prefab gives its members' ids to objects of the level, and closing it takes them back.
        let (mut touched, is_instance) =
            (Vec::new(), |id: &&Id| level.get(**id).is_some_and(|object| matches!(object.kind, Kind::Prefab(_))));
        let (opened, rest): (Vec<&Id>, Vec<&Id>) =
            changed.iter().filter(|id| !is_instance(id)).partition(|id| self.members.contains_key(id));
        for id in opened.into_iter().chain(rest).chain(changed.iter().filter(is_instance)) {
            touched.append(&mut self.update(*id, level.get(*id), prefabs));
        }
        touched
    }

    /// Follows a change to one of the level's own objects. Gives it, the members and the terrain that change with it, and
    /// all that lies under it if what that inherits has changed.
    pub fn update(&mut self, id: Id, object: Option<&Arc<Object>>, prefabs: &impl Prefabs) -> Vec<Touched> {
        let mut touched = Vec::new();
        self.remove_members(id, &mut touched);
        let before = self.set(id, object.cloned());
        let inherited = |object: Option<&Arc<Object>>| {
            let switches = |object: &Object| object.group().map(|group| (group.hidden, group.excluded));
            object.map(|object| {
                (
                    object.parent,
                    object.kind_name(),
                    switches(object),
                    object.entity().map(|entity| entity.class.clone()),
                )
            })
        };
        if self.has_children(id) && inherited(before.as_ref()) != inherited(object) {
            touched.extend(self.families(self.children(id)).into_iter().map(|child| (child, self.get(child).cloned())));
        }
        touched.push((id, before.clone()));
        self.add_members(id, prefabs, &mut touched);
        for source in self.follow_arrays(id, before.as_deref(), &touched) {
            self.remove_members(source, &mut touched);
            self.add_members(source, prefabs, &mut touched);
        }
        self.shape_ground(&mut touched);
        // Each is listed once, with what it was at first.
        touched.sort_by_key(|(id, _)| *id);
        touched.dedup_by_key(|(id, _)| *id);
        touched
    }

    fn shape_ground(&mut self, touched: &mut Vec<Touched>) {
        let bears_on_it = |object: Option<&Arc<Object>>| {
            object.is_some_and(|object| matches!(object.kind, Kind::Terrain(_) | Kind::Spline(_)))
        };
        for (id, before) in touched.iter() {
            if bears_on_it(before.as_ref()) || bears_on_it(self.get(*id)) {
                let is_excluded = self.is_excluded(*id);
                self.ground.note(*id, self.objects.get(id), is_excluded);
            }
        }
        for (id, terrain) in self.ground.shape() {
            touched.push((id, self.objects.insert(id, terrain)));
        }
    }

    fn remove_members(&mut self, id: Id, touched: &mut Vec<Touched>) {
        self.omissions.remove(&id);
        self.arrays.linked.remove(&id);
        for member in self.members.remove(&id).unwrap_or_default() {
            self.sources.remove(&member);
            touched.push((member, self.set(member, None)));
        }
    }

    fn add_members(&mut self, id: Id, prefabs: &impl Prefabs, touched: &mut Vec<Touched>) {
        let Some(object) = self.get(id).cloned() else { return };
        let mut members = Vec::new();
        let mut omission = match object.instance().map_or(0, |instance| prefabs.prefab_size(&instance.prefab)) {
            size if size > MAX_MEMBERS => Some(Omission::TooLarge),
            size if size + self.count() > MAX_OBJECTS => Some(Omission::LevelFull),
            _ => self.expand(id, &object, prefabs, &mut Vec::new(), &mut members),
        };
        if !members.is_empty() || self.arrays.has_any() {
            let copies = self.copies(&[&[id], &members[..]].concat()).inspect_err(|cause| omission = Some(*cause));
            for (member, copy) in copies.unwrap_or_default() {
                self.arrays.linked.extend(copy.has_links().then_some(id));
                self.add_member(member, copy, &mut members);
            }
        }
        self.omissions.extend(omission.map(|omission| (id, omission)));
        touched.extend(members.iter().map(|member| (*member, None)));
        self.sources.extend(members.iter().map(|member| (*member, id)));
        self.members.extend((!members.is_empty()).then_some((id, members)));
    }

    /// An object of the level's own never gives way to a member.
    fn add_member(&mut self, id: Id, object: Object, members: &mut Vec<Id>) {
        if !self.objects.contains_key(&id) {
            self.set(id, Some(Arc::new(object)));
            members.push(id);
        }
    }

    fn expand(
        &mut self,
        id: Id,
        object: &Object,
        prefabs: &impl Prefabs,
        chain: &mut Vec<AssetPath>,
        members: &mut Vec<Id>,
    ) -> Option<Omission> {
        // The size of a broken prefab's last good version may be out of date, and none counts the parts of shapes.
        if members.len() > MAX_MEMBERS {
            return Some(Omission::TooLarge);
        }
        let Some(instance) = object.instance() else {
            let added = object
                .parts(id)
                .map(|parts| parts.into_iter().for_each(|(id, part)| self.add_member(id, part, members)));
            return added.err().map(Omission::Invalid);
        };
        // The loader reports a circle.
        if chain.len() == MAX_DEPTH || chain.iter().any(|outer| outer.matches(&instance.prefab)) {
            return None;
        }
        chain.push(instance.prefab.clone());
        let mut omission = None;
        for placed in instance.try_members(id, prefabs) {
            let Ok((member, object)) = placed.inspect_err(|cause| omission = Some(Omission::Invalid(cause))) else {
                continue;
            };
            omission = self.expand(member, &object, prefabs, chain, members).or(omission);
            self.add_member(member, object, members);
        }
        chain.pop();
        omission
    }

    fn set(&mut self, id: Id, object: Option<Arc<Object>>) -> Option<Arc<Object>> {
        let before = self.objects.remove(&id);
        let parents = [&before, &object].map(|version| version.as_ref().and_then(|object| object.parent));
        if let Some(parent) = parents[0]
            && self.children.get_mut(&parent).is_some_and(|siblings| siblings.remove(&id) && siblings.is_empty())
        {
            self.children.remove(&parent);
        }
        if let Some(parent) = parents[1] {
            self.children.entry(parent).or_default().insert(id);
        }
        self.objects.extend(object.map(|object| (id, object)));
        for id in parents.into_iter().flatten().chain([id]) {
            if self.has_children(id) && !self.objects.contains_key(&id) {
                self.missing_parents.insert(id);
            } else {
                self.missing_parents.remove(&id);
            }
        }
        before
    }
}

/// From old ids to new ones, for some objects and for the members of the prefab instances among them.
pub fn renaming<'a>(
    objects: impl IntoIterator<Item = (Id, Id, &'a Object)>,
    prefabs: &impl Prefabs,
) -> std::collections::HashMap<Id, Id> {
    fn add(
        old: Id,
        new: Id,
        object: &Object,
        depth: usize,
        prefabs: &impl Prefabs,
        into: &mut std::collections::HashMap<Id, Id>,
    ) {
        into.insert(old, new);
        let Some(instance) = object.instance() else { return };
        // Such an instance is never expanded, so nothing can name its members.
        if depth == MAX_DEPTH || prefabs.prefab_size(&instance.prefab) > MAX_MEMBERS {
            return;
        }
        for (own, member) in &prefabs.prefab(&instance.prefab).objects {
            add(old.member(*own), new.member(*own), member, depth + 1, prefabs, into);
        }
    }
    let mut renamed = std::collections::HashMap::new();
    for (old, new, object) in objects {
        add(old, new, object, 0, prefabs, &mut renamed);
    }
    renamed
}
