//! Prefabs: objects in a file of their own, which any level can place linked copies of.
//!
//! One is edited in place. Its instance becomes a group of ordinary objects, and closing that merges them into
//! the file.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use transom_formats::assets::Memory;
use transom_formats::level::{self, Entity, Group, Instance, Kind, Motion, Object, PREFAB_EXTENSION, Target};
use transom_formats::{AssetPath, Assets, Id, Level, Transform, Value};

use crate::project::check_file_name;
use crate::tools::Snapping;
use crate::{Document, Refusal};

/// Under this key an open instance has the text of its prefab as that was opened. It is in the level, so that it lasts
/// through undo, saving and recovery.
const AS_OPENED: &str = "prefab_as_opened";

/// A prefab's file has changed while it was open, and the two versions do not merge.
#[derive(Clone)]
pub struct PrefabConflict {
    pub prefab: AssetPath,
    /// A line for each thing that both have changed, or why the file cannot be read.
    pub details: Result<Vec<String>, String>,
    /// What the file held. An answer is about that version alone.
    theirs: Arc<[u8]>,
    group: Id,
}

/// Whose change stands where both have made one.
#[derive(Clone, Copy)]
pub enum Keep {
    Mine,
    Theirs,
}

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
        let path = self.unused_path(&format!("prefabs/{name}.{PREFAB_EXTENSION}").into());
        self.edit("Make prefab", |document| {
            document.rewrite_asset(&path, level::write(&prefab))?;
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
        let Some((object, mut instance)) = self.object(id).and_then(|it| Some((it.clone(), it.instance()?.clone())))
        else {
            return Ok(());
        };
        if let Some(failure) = &self.assets.report(&instance.reference()).failure {
            return Err(Refusal(failure.message.clone()));
        }
        if let Some(omission) = self.tree.omissions().get(&id) {
            return Err(Refusal(format!("Some objects of {} would be lost: {omission}", instance.prefab)));
        }
        let source = if keeps_link { without_overrides(&instance) } else { instance.clone() };
        let name = if object.name.is_empty() && !keeps_link { instance.prefab.stem() } else { &object.name }.to_owned();
        if keeps_link {
            let text = level::write(&self.assets.prefab(&instance.prefab));
            instance.unknown.insert(AS_OPENED.into(), String::from_utf8_lossy(&text).into());
        }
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

    /// The instance that an open prefab goes back to being, and the text of the prefab as it was opened.
    fn as_closed(&self, id: Id) -> Option<(Object, Option<String>)> {
        let group = self.object(id)?;
        let mut instance = *group.group()?.editing.clone()?;
        let text = instance.unknown.remove(AS_OPENED).and_then(|text| text.as_str().map(str::to_owned));
        Some((Object { name: group.name.clone(), parent: group.parent, kind: Kind::Prefab(instance) }, text))
    }

    /// Writes an open prefab's file, which every instance then follows. What has changed in the file meanwhile is
    /// kept. If it cannot be, this is refused and [`Self::take_prefab_conflict`] says why.
    pub(crate) fn finish_prefab(&mut self, id: Id) -> Result<(), Refusal> {
        self.merge_prefab(id, None)
    }

    pub fn take_prefab_conflict(&mut self) -> Option<PrefabConflict> {
        self.prefab_conflict.take()
    }

    /// Closes the prefab after all.
    pub fn settle_prefab_conflict(&mut self, conflict: &PrefabConflict, keep: Keep) -> Result<(), Refusal> {
        let is_current = self.assets.read(&conflict.prefab).is_ok_and(|now| now == conflict.theirs);
        self.merge_prefab(conflict.group, is_current.then_some(keep))?;
        self.set_opened(self.object(conflict.group).and_then(|object| object.parent));
        self.select([conflict.group]);
        Ok(())
    }

    /// What is to be written, if anything.
    fn merged_prefab(
        &mut self,
        id: Id,
        path: &AssetPath,
        [base, ours]: [&Level; 2],
        keep: Option<Keep>,
    ) -> Result<Option<Level>, Refusal> {
        if ours == base {
            return Ok(None);
        }
        if self.assets.find(path).is_none() {
            return Ok(Some(ours.clone()));
        }
        let bytes = self.assets.read(path)?;
        let details = match (level::read(&bytes), keep) {
            (Err(error), None) => Err(error.in_file(path).to_string()),
            (Err(_), Some(Keep::Mine)) => return Ok(Some(ours.clone())),
            (Err(_), Some(Keep::Theirs)) => return Ok(None),
            (Ok(theirs), _) => {
                let sides = if let Some(Keep::Theirs) = keep { [base, &theirs, ours] } else { [base, ours, &theirs] };
                let (merged, conflicts) =
                    if theirs == *base { (ours.clone(), Vec::new()) } else { level::merge(sides) };
                if conflicts.is_empty() || keep.is_some() {
                    return Ok((merged != theirs).then_some(merged));
                }
                Ok(conflicts.iter().map(|conflict| format!("{}: {}", conflict.name, conflict.field)).collect())
            }
        };
        self.prefab_conflict = Some(PrefabConflict { prefab: path.clone(), details, theirs: bytes, group: id });
        Err(Refusal(format!("Not closed: {path} has changed on disk while it was open")))
    }

    fn merge_prefab(&mut self, id: Id, keep: Option<Keep>) -> Result<(), Refusal> {
        let Some((closed, as_opened)) = self.as_closed(id) else { return Ok(()) };
        let Some(instance) = closed.instance().cloned() else { return Ok(()) };
        self.reload_assets();
        let mut sources = self.environment.sources_for(&self.project, &self.level.settings.asset_roots);
        let opened = as_opened.iter().map(|text| (instance.prefab.clone(), text.as_bytes()));
        sources.insert(0, Arc::new(Memory::from_iter(opened)));
        let assets = Assets::new(sources);
        let contents = self.copies_of(self.tree.families(self.tree.children(id)));
        let before = assets.prefab(&instance.prefab);
        let ours = Level { objects: as_stored(id, &instance, &contents, &before, &assets).collect(), ..before.clone() };
        // With nothing to tell whose change a difference is, both count as having added all that they have.
        let base = if as_opened.is_some() { before } else { Level { objects: Default::default(), ..before } };
        let merged = self.merged_prefab(id, &instance.prefab, [&base, &ours], keep)?;
        self.edit("Close prefab", |document| {
            contents.iter().try_for_each(|(member, _)| document.remove(*member))?;
            let Some(merged) = merged else { return document.put([(id, closed)]) };
            document.rewrite_asset(&instance.prefab, level::write(&merged))?;
            // The first of a circle of prefabs to be loaded may not be the one that notices it.
            let report = document.assets.report(&instance.reference());
            if let Some(problem) = report.problems.iter().find(|problem| problem.kind == "broken-prefab") {
                return Err(Refusal(format!("Not saved: {}", problem.message)));
            }
            document.put([(id, closed)])
        })
    }

    /// Closes the prefab that is being edited, and leaves its file as it was.
    pub fn discard_prefab_edits(&mut self) -> Result<(), Refusal> {
        let id = *self.checks.edited_prefabs.first().ok_or("No prefab is being edited")?;
        let Some((closed, _)) = self.as_closed(id) else { return Ok(()) };
        self.edit("Discard prefab edits", |document| {
            document.delete(document.tree.children(id).collect())?;
            document.put([(id, closed)])?;
            document.select([id]);
            Ok(())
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

/// An open prefab's objects as its file has them. One that was not touched stays as it was, to the bit.
fn as_stored(
    id: Id,
    instance: &Instance,
    contents: &[(Id, Object)],
    before: &Level,
    assets: &Assets,
) -> impl Iterator<Item = (Id, Arc<Object>)> {
    let untouched: BTreeMap<_, _> = without_overrides(instance).members(id, assets).into_iter().collect();
    let back = Motion::of(&instance.transform).map(Motion::inverse);
    let renamed = level::renaming(contents.iter().map(|(member, it)| (*member, id.member(*member), it)), assets);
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
