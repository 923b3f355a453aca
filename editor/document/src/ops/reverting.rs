//! Taking a level back to how it was, as one step that can be undone.

use std::collections::BTreeSet;

use transom_core::Id;
use transom_level::{Level, Object};

use crate::{EditError, Transaction};

/// The objects that one level has and the other lacks or has otherwise.
pub fn differences(one: &Level, other: &Level) -> BTreeSet<Id> {
    one.objects.keys().chain(other.objects.keys()).copied().filter(|id| one.get(*id) != other.get(*id)).collect()
}

/// Its objects and its settings. Scripts and other assets stay as they are.
pub fn revert_to(tx: &mut Transaction, earlier: &Level) -> Result<(), EditError> {
    let changed = differences(tx.level(), earlier);
    tx.put(changed.iter().filter_map(|id| Some((*id, Object::clone(earlier.get(*id)?)))))?;
    changed.iter().filter(|id| earlier.get(**id).is_none()).try_for_each(|id| tx.remove(*id))?;
    tx.change_settings(|settings| settings.clone_from(&earlier.settings))
}
