//! Copies of objects: duplicates, and what goes through the clipboard.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use transom_assets::root_text;
use transom_core::Id;
use transom_level::{Level, Motion, Object};

use super::copying::bring_assets;
use super::objects;
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::query;
use crate::references::links::Scope;

/// Selects the copies. Each lies beside its original in the outline.
pub fn add_copies_of_selected(tx: &mut Transaction) -> Result<Vec<Id>, EditError> {
    add_copies(tx, query::copies_of(tx, tx.affected()), |parent| parent)
}

/// Gives the objects new ids, and selects those whose parents are not among them; `rehome` gives those theirs.
pub(crate) fn add_copies(
    tx: &mut Transaction,
    mut objects: Vec<(Id, Object)>,
    rehome: impl Fn(Option<Id>) -> Option<Id>,
) -> Result<Vec<Id>, EditError> {
    let new_ids: HashMap<Id, Id> = objects.iter().map(|(id, _)| (*id, tx.new_id())).collect();
    let renamed = transom_level::renaming(objects.iter().map(|(id, object)| (*id, new_ids[id], object)), tx.assets());
    let (mut roots, mut taken) = (Vec::new(), HashSet::new());
    for (id, object) in &mut objects {
        *id = new_ids[id];
        object.retarget(&renamed);
        match object.parent.and_then(|parent| new_ids.get(&parent)) {
            Some(parent) => object.parent = Some(*parent),
            None => {
                object.parent = rehome(object.parent);
                // In a map, those that share a name are fired together, and a copy is meant to be one of them.
                if !tx.is_map() || object.entity().is_none() {
                    object.name = tx.indexes().usage.unused_name(&object.name, &mut taken);
                }
                roots.push(*id);
            }
        }
        if let Some(group) = object.group_mut() {
            (group.layer, group.editing) = (false, None);
        }
    }
    tx.put(objects)?;
    tx.select(roots.iter().copied());
    Ok(roots)
}

/// The selection as a level of its own.
pub(crate) fn excerpt(document: &Document) -> Level {
    let ids = document.affected();
    let objects = query::copies_of(document, ids.iter().copied()).into_iter().map(|(id, object)| {
        let parent = object.parent.filter(|parent| ids.contains(parent));
        (id, Arc::new(object.under(parent)))
    });
    Level { objects: objects.collect(), ..Level::default() }
}

/// The selection as the text of a level, for the clipboard. Its asset roots say where its assets are.
pub fn copy_selected(document: &Document) -> String {
    let mut excerpt = excerpt(document);
    Arc::make_mut(&mut excerpt.settings).asset_roots = project_and_roots(document);
    String::from_utf8_lossy(&transom_level::write(&excerpt)).into_owned()
}

fn project_and_roots(document: &Document) -> Vec<String> {
    std::iter::once(root_text(document.file().project())).chain(document.level().settings.asset_roots.clone()).collect()
}

/// Where the assets of pasted objects are, unless that is here.
fn source_of(document: &Document, copied: &Level) -> Option<Scope> {
    let all = &copied.settings.asset_roots;
    let (project, roots) = all.split_first()?;
    let is_elsewhere = *all != project_and_roots(document) && all.iter().all(|root| Path::new(root).is_absolute());
    is_elsewhere.then(|| Scope::of_roots(project.as_ref(), roots, &document.environment))
}

/// `offset` is told the middle of the base of what was copied, and says how far to move it. The assets that come
/// along from another project are part of the step.
pub fn paste(tx: &mut Transaction, text: &str, offset: impl FnOnce(DVec3) -> DVec3) -> Result<(), EditError> {
    let copied = transom_level::read(text.as_bytes()).map_err(|_| EditError::NothingToPaste)?;
    tx.name_step("Paste");
    let copied = match source_of(tx, &copied) {
        Some(source) => bring_assets(&copied, &source, tx)?,
        None => copied,
    };
    let (objects, home) = (copied.objects.iter().map(|(id, object)| (*id, Object::clone(object))), tx.home());
    let pasted = add_copies(tx, objects.collect(), |_| home)?;
    let Some(base) = query::selection_base(tx) else { return Ok(()) };
    objects::apply_motion(tx, pasted, Motion::Move(offset(base)))
}
