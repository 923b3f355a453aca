//! What an export could not say in the game's terms.

use std::collections::{BTreeMap, BTreeSet};

use transom_core::{Id, Problem, ProblemKind, Severity};

use super::source::Source;

const MOST_NAMED: usize = 5;

/// Each message, with the objects that it is about.
#[derive(Default)]
pub(super) struct Notes(BTreeMap<String, BTreeSet<Id>>);

impl Notes {
    pub fn add(&mut self, message: impl Into<String>, about: impl IntoIterator<Item = Id>) {
        self.0.entry(message.into()).or_default().extend(about);
    }

    pub fn into_problems(self, source: &Source) -> Vec<Problem> {
        let problem = |(mut message, ids): (String, BTreeSet<Id>)| {
            let labels = ids.iter().filter_map(|id| Some(source.objects.get(id)?.label(source.schemas)));
            let labels = Vec::from_iter(BTreeSet::from_iter(labels));
            if !labels.is_empty() {
                message += &format!(": {}", labels[..labels.len().min(MOST_NAMED)].join(", "));
            }
            if ids.len() > labels.len().min(MOST_NAMED) {
                message += &format!(" ({} in all)", ids.len());
            }
            Problem { object: ids.first().copied(), ..Problem::new(Severity::Warning, ProblemKind::Export, message) }
        };
        self.0.into_iter().map(problem).collect()
    }
}
