//! Converting an opened map.

use std::sync::Arc;

use transom_interop::map::{Alignment, MapFormat};

use super::project::become_like;
use crate::checks::skipped;
use crate::document::{Document, Transaction};
use crate::error::EditError;

/// Makes it a level in Transom's terms, which can hold anything.
pub fn convert_to_level(tx: &mut Transaction) -> Result<(), EditError> {
    let mut level = tx.playable();
    skipped::remember(&mut Arc::make_mut(&mut level.settings).properties, &tx.checks.import_notes);
    tx.name_step("Convert to a level");
    // First, so that the objects are not held to what a map can say.
    tx.change_settings(|settings| settings.clone_from(&level.settings))?;
    become_like(tx, &level)
}

pub fn can_convert_to_valve(document: &Document) -> bool {
    MapFormat::of(&document.level().settings.properties)
        .is_some_and(|format| format.alignment == Some(Alignment::Standard))
}

/// The next save rewrites every face.
pub fn convert_to_valve(tx: &mut Transaction) -> Result<(), EditError> {
    let format = MapFormat::of(&tx.level().settings.properties).filter(|_| can_convert_to_valve(tx));
    let format = MapFormat { alignment: Some(Alignment::Valve220), ..format.ok_or(EditError::NotStandardMap)? };
    tx.name_step("Convert to Valve 220");
    tx.change_settings(|settings| format.store(&mut settings.properties))
}
