//! The level that is baked and played: the document's own, or if that is a map, its translation.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use transom_core::{Id, Problem, Schemas};
use transom_interop::map::{Map, Translation};
use transom_level::Level;
use transom_scene::Changes;

/// It catches up only when asked, so that a step of many swaps is translated once.
#[derive(Default)]
pub(super) struct Playable(Mutex<State>);

#[derive(Default)]
struct State {
    translation: Option<Translation>,
    /// The map's objects that it has yet to follow.
    pending: BTreeSet<Id>,
    /// Any object may now be translated otherwise.
    is_stale: bool,
    /// In the translation, since they were last taken.
    changes: Changes,
}

impl Playable {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_object(&self, id: Id) {
        let mut state = self.state();
        if state.translation.is_some() {
            state.pending.insert(id);
        }
    }

    /// The game's classes or its files have changed.
    pub fn note_rules(&self) {
        self.state().is_stale = true;
    }

    /// The level is no map, or no longer one.
    pub fn drop_translation(&self) {
        let mut state = self.state();
        if let Some(old) = state.translation.take() {
            state.changes.objects.extend(old.level().objects.keys());
        }
    }

    pub fn translate(&self, map: Map) -> Level {
        let State { translation, pending, is_stale, changes } = &mut *self.state();
        if std::mem::take(is_stale) || translation.is_none() {
            pending.extend(map.level.objects.keys());
        }
        let translation = translation.get_or_insert_default();
        let settings = translation.level().settings.clone();
        changes.objects.extend(translation.update(map, &std::mem::take(pending)));
        changes.settings |= settings != translation.level().settings;
        translation.level().clone()
    }

    pub fn take_changes(&self) -> Changes {
        std::mem::take(&mut self.state().changes)
    }

    /// Adds the translation's problems to a map's, and removes those of a class that only the translation has.
    pub fn amend_problems(&self, map: Map, schemas: &Schemas, problems: &mut Vec<Problem>) {
        let level = self.translate(map);
        let is_present =
            |name: &str| level.objects.values().filter_map(|object| object.entity()).any(|entity| entity.class == name);
        let warnings = schemas.classes.iter().filter_map(|class| Some((class.warning_if_absent.as_ref()?.0, class)));
        let mended = Vec::from_iter(warnings.filter(|(_, class)| is_present(&class.name)).map(|(kind, _)| kind));
        problems.retain(|problem| !mended.contains(&problem.kind));
        problems.extend(self.state().translation.iter().flat_map(|translation| translation.problems(map.rules)));
        problems.sort_by_key(|problem| problem.severity);
    }
}
