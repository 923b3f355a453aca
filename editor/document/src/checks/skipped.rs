//! What an import had to leave out. A map still holds it, but a level keeps only this list, until it is dismissed.

use serde::{Deserialize, Serialize};
use transom_core::{Problem, ProblemKind, Properties, Value};

use super::objects::warning;

const SETTING: &str = "skipped_by_import";

#[derive(Serialize, Deserialize)]
struct Skipped {
    message: String,
    spot: Option<[i32; 3]>,
}

/// Stores those of an import's notes that are about something skipped.
pub(crate) fn remember(settings: &mut Properties, notes: &[Problem]) {
    let skipped = notes.iter().filter(|note| note.kind == ProblemKind::ImportSkipped);
    let list = Vec::from_iter(skipped.map(|note| Skipped { message: note.message.clone(), spot: note.spot }));
    if !list.is_empty() {
        settings.extend(serde_json::to_value(list).ok().map(|list| (SETTING.into(), list)));
    }
}

pub(crate) fn is_remembered(settings: &Properties) -> bool {
    settings.contains_key(SETTING)
}

pub(crate) fn dismiss(settings: &mut Properties, problem: &Problem) {
    if let Some(Value::Array(list)) = settings.get_mut(SETTING) {
        list.retain(|skipped| skipped["message"] != problem.message);
    }
}

/// An import's notes, with the stored list in place of those that it was made from.
pub(super) fn with_remembered(notes: &[Problem], settings: &Properties) -> Vec<Problem> {
    let Some(list) = settings.get(SETTING).and_then(|list| Vec::<Skipped>::deserialize(list).ok()) else {
        return notes.to_vec();
    };
    let problem = |Skipped { message, spot }| Problem { spot, ..warning(ProblemKind::ImportSkipped, message) };
    let others = notes.iter().filter(|note| note.kind != ProblemKind::ImportSkipped);
    list.into_iter().map(problem).chain(others.cloned()).collect()
}
