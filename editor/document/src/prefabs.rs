//! Prefabs: objects in a file of their own, which any level can place linked copies of.
//!
//! One is edited in place. Its instance becomes a group of ordinary objects, and closing that writes the file.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use transom_formats::level::{self, Entity, Group, Instance, Kind, Motion, Object, PREFAB_EXTENSION, Target};
use transom_formats::{AssetPath, Id, Level, Transform, Value};

use crate::history::Swap;
use crate::project::check_file_name;
use crate::tools::Snapping;
use crate::{Document, Refusal};

impl Document {
    /// Writes the selection to `prefabs/NAME.prefab`, and puts an instance in its place.
    pub fn make_prefab(&mut self, name: &str, snapping: Snapping) -> Result<AssetPath, Refusal> {
        let (name, roots) = (check_file_name(name)?, self.selection_roots());
        let base = self.selection_base().ok_or("Select something to make a prefab of")?;
        if self.affected().iter().any(|id| self.checks.edited_prefabs.contains(id)) {
            return Err("Close the prefab that is being edited first".into());
        }
        // On the grid, so that what was on it stays on it wherever an instance is put.
        let origin = snapping.point(base).with_y(base.y);
        let (id, excerpt) = (self.new_id(), self.excerpt());
        let renamed =
            level::renaming(excerpt.objects.iter().map(|(own, it)| (*own, id.member(*own), &**it)), &self.assets);
        let mut instance = Instance::new(&AssetPath::default(), Transform::at(origin));
        let local = |(own, object): (&Id, &Arc<Object>)| {
            let mut object = Motion::Move(-origin).applied_to(object, true);
            if let Some(it) = object.entity_mut() {
                hand_over_outside_links(*own, it, &renamed, &mut instance);
            }
            (*own, Arc::new(object))
        };
        let prefab = Level { objects: excerpt.objects.iter().map(local).collect(), ..Level::default() };
        let path = self.create_asset(&format!("prefabs/{name}.{PREFAB_EXTENSION}").into(), &level::write(&prefab))?;
        self.edit("Make prefab", |document| {
            let instance = Kind::Prefab(Instance { prefab: path.clone(), ..instance });
            document.put([(id, Object::new("", instance).under(document.common_folder(&roots)))])?;
            document.delete(roots)?;
            document.retarget_all(&renamed)?;
            document.select([id]);
            Ok(path)
        })
    }

    /// Turns an instance into a group of its members, within the open transaction.
    fn unpack(&mut self, id: Id, keeps_link: bool) -> Result<(), Refusal> {
        let Some((object, instance)) = self.object(id).and_then(|it| Some((it.clone(), it.instance()?.clone()))) else {
            return Ok(());
        };
        if let Some(failure) = &self.assets.report(&instance.reference()).failure {
            return Err(Refusal(failure.message.clone()));
        }
        let source = if keeps_link { without_overrides(&instance) } else { instance.clone() };
        let name = if object.name.is_empty() && !keeps_link { instance.prefab.stem() } else { &object.name }.to_owned();
        let group = Group { editing: keeps_link.then(|| instance.into()), ..Group::default() };
        self.put([(id, Object::new(&name, Kind::Group(group)).under(object.parent))])?;
        self.put(source.members(id, &self.assets))
    }

    /// Makes the selected instances ordinary groups, which no longer follow their files.
    pub fn unlink_selected(&mut self) -> Result<(), Refusal> {
        self.edit("Unlink prefab", |document| {
            document.selection().clone().into_iter().try_for_each(|id| document.unpack(id, false))
        })
    }

    pub(crate) fn edit_prefab(&mut self, id: Id) -> Result<(), Refusal> {
        if !self.checks.edited_prefabs.is_empty() {
            return Err("Close the prefab that is being edited first".into());
        }
        self.edit("Open prefab", |document| document.unpack(id, true))
    }

    /// Writes an open prefab's file, which every instance then follows.
    pub(crate) fn finish_prefab(&mut self, id: Id) -> Result<(), Refusal> {
        let Some((group, instance)) = self.object(id).and_then(|it| Some((it.clone(), it.group()?.editing.clone()?)))
        else {
            return Ok(());
        };
        let contents = self.copies_of(self.tree.families(self.tree.children(id)));
        let before = self.assets.prefab(&instance.prefab);
        let after = Level { objects: self.as_stored(id, &instance, &contents, &before).collect(), ..before.clone() };
        let file = (after != before).then(|| self.editable_location(&instance.prefab)).transpose()?;
        self.edit("Close prefab", |document| {
            contents.iter().try_for_each(|(member, _)| document.remove(*member))?;
            file.map_or(Ok(()), |file| document.record(Swap::File(file, Some(level::write(&after)))))?;
            // The first of a circle of prefabs to be loaded may not be the one that notices it.
            let report = document.assets.report(&instance.reference());
            if let Some(problem) = report.problems.iter().find(|problem| problem.kind == "broken-prefab") {
                return Err(Refusal(format!("Not saved: {}", problem.message)));
            }
            document.put([(id, Object { kind: Kind::Prefab(*instance), ..group })])
        })
    }

    /// Closes the prefab that is being edited, and leaves its file as it was.
    pub fn discard_prefab_edits(&mut self) -> Result<(), Refusal> {
        let id = *self.checks.edited_prefabs.first().ok_or("No prefab is being edited")?;
        let Some((group, instance)) = self.object(id).and_then(|it| Some((it.clone(), it.group()?.editing.clone()?)))
        else {
            return Ok(());
        };
        self.edit("Discard prefab edits", |document| {
            document.delete(document.tree.children(id).collect())?;
            document.put([(id, Object { kind: Kind::Prefab(*instance), ..group })])?;
            document.select([id]);
            Ok(())
        })
    }

    /// An open prefab's objects as its file has them. One that was not touched stays as it was, to the bit.
    fn as_stored(
        &self,
        id: Id,
        instance: &Instance,
        contents: &[(Id, Object)],
        before: &Level,
    ) -> impl Iterator<Item = (Id, Arc<Object>)> {
        let untouched: BTreeMap<_, _> = without_overrides(instance).members(id, &self.assets).into_iter().collect();
        let back = Motion::of(&instance.transform).map(Motion::inverse);
        let renamed =
            level::renaming(contents.iter().map(|(member, it)| (*member, id.member(*member), it)), &self.assets);
        contents.iter().map(move |(member, object)| {
            let own = id.member(*member);
            let kept = before.get(own).filter(|_| untouched.get(member) == Some(object)).cloned();
            let local = || {
                let parent = object.parent.filter(|parent| *parent != id).map(|parent| id.member(parent));
                let mut local =
                    back.iter().rev().fold(object.clone(), |it, motion| motion.applied_to(&it, true)).under(parent);
                local.retarget(&renamed);
                local
            };
            (own, kept.unwrap_or_else(|| Arc::new(local())))
        })
    }

    /// Gives an entity of an instance its own value of a property, or with None the prefab's again.
    pub fn set_override(&mut self, id: Id, entity: Id, key: &str, value: Option<Value>) -> Result<(), Refusal> {
        self.change([id], |object| {
            let Kind::Prefab(Instance { overrides, .. }) = &mut object.kind else { return };
            let own = overrides.entry(entity).or_default();
            own.remove(key);
            own.extend(value.clone().map(|value| (key.to_owned(), value)));
            overrides.retain(|_, own| !own.is_empty());
        })
    }
}

fn without_overrides(instance: &Instance) -> Instance {
    Instance::new(&instance.prefab, instance.transform)
}

/// What names an object outside the prefab belongs to the first copy, and not to the file.
fn hand_over_outside_links(own: Id, entity: &mut Entity, inside: &HashMap<Id, Id>, instance: &mut Instance) {
    let is_outside = |id: Id| !inside.contains_key(&id);
    for wire in entity.wires.extract_if(.., |wire| matches!(wire.to, Target::Id(id) if is_outside(id))) {
        instance.wires.entry(own).or_default().push(wire);
    }
    for (key, value) in entity.properties.extract_if(.., |_, value| Id::of_value(value).is_some_and(is_outside)) {
        instance.overrides.entry(own).or_default().insert(key, value);
    }
}
