//! What an edit to a map goes through, beyond what one to a level does.

use std::collections::BTreeSet;

use transom_core::{Id, Problem, ProblemKind, Severity};
use transom_interop::map::{self, Map, Rules};
use transom_level::{Object, Settings};

use super::{Document, Transaction};
use crate::error::EditError;
use crate::model::history::Swap;

const APPROXIMATE: &str = "The Standard format cannot hold some texture's alignment, so it has the nearest. File > \
                           Convert to Valve 220 lifts that limit.";

/// None for a level that is no map.
pub(crate) fn with_map<T>(document: &Document, read: impl FnOnce(Map) -> T) -> Option<T> {
    let rules = Rules::new(&document.level.settings, &document.environment, document.schemas(), document.assets())?;
    Some(read(Map { level: &document.level, tree: document.tree(), rules: &rules }))
}

/// Gives ids while the document is only read.
fn id_source(document: &mut Document) -> impl FnMut() -> Id + use<> {
    let mut random = document.random.fork();
    move || Id(random.u64(..))
}

pub(super) fn conformed(document: &mut Document, objects: Vec<(Id, Object)>) -> Result<Vec<(Id, Object)>, EditError> {
    let mut new_id = id_source(document);
    let Some(conformed) = with_map(document, |map| map::conform(map, objects, &mut new_id)) else {
        return Ok(Vec::new());
    };
    let conformed = conformed.inspect_err(|refusal| document.unsupported = Some(refusal.clone()))?;
    let notes = &mut document.checks.import_notes;
    if conformed.is_approximate && notes.iter().all(|note| note.message != APPROXIMATE) {
        notes.push(Problem::new(Severity::Warning, ProblemKind::Import, APPROXIMATE));
    }
    Ok(conformed.objects)
}

pub(super) fn conformed_settings(document: &Document, settings: Settings) -> Result<Settings, EditError> {
    match document.file.path() {
        Some(file) => Ok(map::conform_settings(&document.level.settings, settings, file, &document.environment)?),
        None => Ok(settings),
    }
}

/// Adds to the open step what follows from it as a whole, and not from each key that was typed on the way.
pub(super) fn finish_step(tx: &mut Transaction) -> Result<(), EditError> {
    let replaced = |tx: &Transaction| {
        let swaps = tx.history().open.iter().flat_map(|step| &step.swaps);
        Vec::from_iter(
            swaps.filter_map(|swap| if let Swap::Object(id, old) = swap { Some((*id, old.clone())) } else { None }),
        )
    };
    let before = replaced(tx);
    tx.put(with_map(tx, |map| map::follow_names(map, &before)).unwrap_or_default())?;

    let mut new_id = id_source(tx.document);
    for group in with_map(tx, |map| map::edited_linked_groups(map, &replaced(tx))).unwrap_or_default() {
        let changed = BTreeSet::from_iter(replaced(tx).into_iter().map(|(id, _)| id));
        let edits =
            with_map(tx, |map| map::update_linked_copies(map, group, &changed, &mut new_id)).unwrap_or_default();
        let (put, removed): (Vec<_>, Vec<_>) = edits.into_iter().partition(|(_, object)| object.is_some());
        tx.put(put.into_iter().filter_map(|(id, object)| Some((id, object?))))?;
        removed.into_iter().try_for_each(|(id, _)| tx.remove(id))?;
    }
    // A func_detail goes with its last brush, which may have left by being made structure.
    for parent in BTreeSet::from_iter(before.iter().filter_map(|(_, old)| old.as_ref()?.parent)) {
        let holds_brushes =
            |object: &Object| object.group().is_none_or(|group| group.properties.contains_key("classname"));
        if tx.object(parent).is_some_and(holds_brushes) && !tx.tree().has_children(parent) {
            tx.remove(parent)?;
        }
    }
    Ok(())
}
