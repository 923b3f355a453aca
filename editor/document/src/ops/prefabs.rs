//! Prefabs: objects in a file of their own, which any level can place linked copies of.
//!
//! One is edited in place. Its instance becomes a group of ordinary objects, and closing that merges them into
//! the file.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use transom_assets::{Assets, Memory};
use transom_core::{AssetPath, Id, PREFAB_EXTENSION, ProblemKind, Transform, Value};
use transom_level::{Entity, Group, Instance, Kind, Level, Motion, Object, Target};

use super::{clipboard, objects, selecting, wiring};
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::level_file::check_file_name;
use crate::model::prefab_conflict::PrefabConflict;
use crate::model::snapping::Snapping;
use crate::query;

/// Under this key an open instance has the text of its prefab as that was opened. It is in the level, so that it lasts
/// through undo, saving and recovery.
const AS_OPENED: &str = "prefab_as_opened";

/// Whose change stands where both have made one.
#[derive(Clone, Copy)]
pub enum Keep {
    Mine,
    Theirs,
}

/// Writes the selection to `prefabs/NAME.prefab`, and puts an instance in its place.
pub fn make_prefab(tx: &mut Transaction, name: &str, snapping: Snapping) -> Result<AssetPath, EditError> {
    let (name, roots) = (check_file_name(name)?, query::selection_roots(tx));
    let base = query::selection_base(tx).ok_or(EditError::NothingForPrefab)?;
    if tx.affected().iter().any(|id| tx.indexes().groups.edited_prefabs.contains(id)) {
        return Err(EditError::PrefabOpen);
    }
    // On the grid, so that what was on it stays on it wherever an instance is put.
    let origin = snapping.point(base).with_y(base.y);
    let (id, excerpt) = (tx.new_id(), clipboard::excerpt(tx));
    let renamed = transom_level::renaming(
        excerpt.objects.iter().map(|(own, object)| (*own, id.member(*own), &**object)),
        tx.assets(),
    );
    let mut instance = Instance::new(&AssetPath::default(), Transform::at(origin));
    let local = |(own, object): (&Id, &Arc<Object>)| {
        let mut object = Motion::Move(-origin).applied_to(object, true);
        if let Some(entity) = object.entity_mut() {
            hand_over_outside_links(*own, entity, &renamed, &mut instance);
        }
        (*own, Arc::new(object))
    };
    let prefab = Level { objects: excerpt.objects.iter().map(local).collect(), ..Level::default() };
    let path = query::unused_path(tx, &format!("prefabs/{name}.{PREFAB_EXTENSION}").into());
    tx.name_step("Make prefab");
    tx.rewrite_asset(&path, transom_level::write(&prefab))?;
    let instance = Kind::Prefab(Instance { prefab: path.clone(), ..instance });
    tx.put([(id, Object::new("", instance).under(tx.indexes().common_folder(&roots)))])?;
    objects::delete(tx, roots)?;
    wiring::retarget_all(tx, &renamed)?;
    tx.select([id]);
    Ok(path)
}

/// Turns an instance into a group of its members.
fn unpack(tx: &mut Transaction, id: Id, keeps_link: bool) -> Result<(), EditError> {
    let Some((object, mut instance)) =
        tx.object(id).and_then(|object| Some((object.clone(), object.instance()?.clone())))
    else {
        return Ok(());
    };
    if let Some(failure) = &tx.assets().report(&instance.reference()).failure {
        return Err(EditError::BrokenAsset(failure.message.clone()));
    }
    if let Some(omission) = tx.tree().omissions().get(&id) {
        return Err(EditError::PrefabIncomplete { prefab: instance.prefab, omission: *omission });
    }
    let source = if keeps_link { without_overrides(&instance) } else { instance.clone() };
    let name = if object.name.is_empty() && !keeps_link { instance.prefab.stem() } else { &object.name }.to_owned();
    if keeps_link {
        let text = transom_level::write(&tx.assets().prefab(&instance.prefab));
        instance.unknown.insert(AS_OPENED.into(), String::from_utf8_lossy(&text).into());
    }
    let group = Group { editing: keeps_link.then(|| instance.into()), ..Group::default() };
    tx.put([(id, Object::new(&name, Kind::Group(group)).under(object.parent))])?;
    tx.put(source.members(id, tx.assets()))
}

/// Makes the selected instances ordinary groups, which no longer follow their files.
pub fn unlink_selected(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Unlink prefab");
    tx.selection().clone().into_iter().try_for_each(|id| unpack(tx, id, false))
}

pub(crate) fn edit_prefab(document: &mut Document, id: Id) -> Result<(), EditError> {
    if !document.indexes().groups.edited_prefabs.is_empty() {
        return Err(EditError::PrefabOpen);
    }
    document.edit("Open prefab", |tx| unpack(tx, id, true))
}

/// The instance that an open prefab goes back to being, and the text of the prefab as it was opened.
fn as_closed(document: &Document, id: Id) -> Option<(Object, Option<String>)> {
    let group = document.object(id)?;
    let mut instance = *group.group()?.editing.clone()?;
    let text = instance.unknown.remove(AS_OPENED).and_then(|text| text.as_str().map(str::to_owned));
    Some((Object { name: group.name.clone(), parent: group.parent, kind: Kind::Prefab(instance) }, text))
}

pub fn take_prefab_conflict(document: &mut Document) -> Option<PrefabConflict> {
    document.prefab_conflict.take()
}

/// Closes the prefab after all.
pub fn settle_prefab_conflict(document: &mut Document, conflict: &PrefabConflict, keep: Keep) -> Result<(), EditError> {
    let is_current = document.assets().read(&conflict.prefab).is_ok_and(|now| now == conflict.theirs);
    merge_prefab(document, conflict.group, is_current.then_some(keep))?;
    selecting::set_opened(document, document.object(conflict.group).and_then(|object| object.parent));
    document.select([conflict.group]);
    Ok(())
}

/// What is to be written, if anything.
fn merged_prefab(
    document: &mut Document,
    id: Id,
    path: &AssetPath,
    [base, ours]: [&Level; 2],
    keep: Option<Keep>,
) -> Result<Option<Level>, EditError> {
    if ours == base {
        return Ok(None);
    }
    if document.assets().find(path).is_none() {
        return Ok(Some(ours.clone()));
    }
    let bytes = document.assets().read(path)?;
    let details = match (transom_level::read(&bytes), keep) {
        (Err(error), None) => Err(error.in_file(path).to_string()),
        (Err(_), Some(Keep::Mine)) => return Ok(Some(ours.clone())),
        (Err(_), Some(Keep::Theirs)) => return Ok(None),
        (Ok(theirs), _) => {
            let sides = if let Some(Keep::Theirs) = keep { [base, &theirs, ours] } else { [base, ours, &theirs] };
            let (merged, conflicts) =
                if theirs == *base { (ours.clone(), Vec::new()) } else { transom_level::merge(sides) };
            if conflicts.is_empty() || keep.is_some() {
                return Ok((merged != theirs).then_some(merged));
            }
            Ok(conflicts.iter().map(|conflict| format!("{}: {}", conflict.name, conflict.field)).collect())
        }
    };
    document.prefab_conflict = Some(PrefabConflict { prefab: path.clone(), details, theirs: bytes, group: id });
    Err(EditError::PrefabChanged(path.clone()))
}

/// Writes an open prefab's file, which every instance then follows. What has changed in the file meanwhile is
/// kept. If it cannot be, this fails and [`take_prefab_conflict`] says why.
pub(crate) fn merge_prefab(document: &mut Document, id: Id, keep: Option<Keep>) -> Result<(), EditError> {
    let Some((closed, as_opened)) = as_closed(document, id) else { return Ok(()) };
    let Some(instance) = closed.instance().cloned() else { return Ok(()) };
    document.reload_assets();
    let mut sources = document.environment.sources_for(document.file().project(), &document.level().settings);
    let opened = as_opened.iter().map(|text| (instance.prefab.clone(), text.as_bytes().to_vec()));
    sources.insert(0, Arc::new(Memory::from_iter(opened)));
    let assets = Assets::new(sources);
    let contents = query::copies_of(document, document.tree().families(document.tree().children(id)));
    let before = assets.prefab(&instance.prefab);
    let ours = Level { objects: as_stored(id, &instance, &contents, &before, &assets).collect(), ..before.clone() };
    // With nothing to tell whose change a difference is, both count as having added all that they have.
    let base = if as_opened.is_some() { before } else { Level { objects: Default::default(), ..before } };
    let merged = merged_prefab(document, id, &instance.prefab, [&base, &ours], keep)?;
    document.edit("Close prefab", |tx| {
        contents.iter().try_for_each(|(member, _)| tx.remove(*member))?;
        let Some(merged) = merged else { return tx.put([(id, closed)]) };
        tx.rewrite_asset(&instance.prefab, transom_level::write(&merged))?;
        // The first of a circle of prefabs to be loaded may not be the one that notices it.
        let report = tx.assets().report(&instance.reference());
        if let Some(problem) = report.problems.iter().find(|problem| problem.kind == ProblemKind::BrokenPrefab) {
            return Err(EditError::PrefabBroken(problem.message.clone()));
        }
        tx.put([(id, closed)])
    })
}

/// Closes the prefab that is being edited, and leaves its file as it was.
pub fn discard_prefab_edits(tx: &mut Transaction) -> Result<(), EditError> {
    let id = *tx.indexes().groups.edited_prefabs.first().ok_or(EditError::NoPrefabOpen)?;
    let Some((closed, _)) = as_closed(tx, id) else { return Ok(()) };
    tx.name_step("Discard prefab edits");
    objects::delete(tx, tx.tree().children(id).collect())?;
    tx.put([(id, closed)])?;
    tx.select([id]);
    Ok(())
}

/// Gives an entity of an instance its own value of a property, or with None the prefab's again.
pub fn set_override(
    tx: &mut Transaction,
    id: Id,
    entity: Id,
    key: &str,
    value: Option<Value>,
) -> Result<(), EditError> {
    tx.change([id], |object| {
        let Kind::Prefab(Instance { overrides, .. }) = &mut object.kind else { return };
        let own = overrides.entry(entity).or_default();
        own.remove(key);
        own.extend(value.clone().map(|value| (key.to_owned(), value)));
        overrides.retain(|_, own| !own.is_empty());
    })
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
    let renamed =
        transom_level::renaming(contents.iter().map(|(member, object)| (*member, id.member(*member), object)), assets);
    contents.iter().map(move |(member, object)| {
        let own = id.member(*member);
        let kept = if untouched.get(member) == Some(object) { before.get(own).cloned() } else { None };
        let local = || {
            let parent = object.parent.filter(|parent| *parent != id).map(|parent| id.member(parent));
            let mut local =
                back.iter().rev().fold(object.clone(), |placed, motion| motion.applied_to(&placed, true)).under(parent);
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
