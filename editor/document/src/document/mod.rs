//! The open level, with its history, its selection and its indexes.

pub(crate) mod hiding;
mod map_edits;
mod playable;
mod selection;
mod transaction;
mod undo;
mod updating;

use std::path::Path;
use std::sync::Arc;

use transom_assets::{Assets, absolute};
use transom_core::{AssetPath, Id, Problem, Schemas};
use transom_interop::Environment;
use transom_interop::map::{self, Unsupported};
use transom_level::{Level, Object, Settings, Tree};
use transom_scene::Changes;

pub(crate) use self::map_edits::with_map;
use self::playable::Playable;
pub use self::transaction::Transaction;
use crate::checks::{Change, Checks};
use crate::index::Indexes;
use crate::index::shapes::ShapeIndex;
use crate::model::drafts::{Draft, Drafts};
use crate::model::file_swaps::{AssetEdits, AssetSwap};
use crate::model::history::{History, Swap};
use crate::model::level_file::{LevelFile, folder_of};
use crate::model::prefab_conflict::PrefabConflict;
use crate::model::selection::Selection;
use crate::references::links::Scope;

pub struct Document {
    /// Its asset roots are absolute here, so that they survive Save As; the file has them relative.
    level: Level,
    history: History,
    indexes: Indexes,
    pub(crate) checks: Checks,
    /// While many changes are made at once.
    unchecked: Option<Vec<Change>>,
    pub(crate) selection: Selection,
    pub(crate) file: LevelFile,
    pub environment: Environment,
    pub(crate) drafts: Drafts,
    pub(crate) asset_edits: AssetEdits,
    /// Why a prefab would not close, until the designer has been asked.
    pub(crate) prefab_conflict: Option<PrefabConflict>,
    /// What a map was refused, until the designer has been offered a level.
    pub unsupported: Option<Unsupported>,
    playable: Playable,
    /// Whether textures stay fixed to brushes that move, turn and scale.
    pub texture_lock: bool,
    changes: Changes,
    revision: u64,
    random: fastrand::Rng,
}

impl Document {
    /// An untitled document, whose own assets go to `project` until it is saved.
    pub fn new(level: Level, project: &Path, environment: &Environment) -> Self {
        let scope = Scope::new(project, &level.settings, environment);
        Self::with_scope(level, LevelFile::untitled(project), scope, environment)
    }

    pub(crate) fn with_scope(level: Level, file: LevelFile, scope: Scope, environment: &Environment) -> Self {
        let mut document = Self {
            level,
            history: History::default(),
            indexes: Indexes::new(scope),
            checks: Checks::default(),
            unchecked: None,
            selection: Selection::default(),
            file,
            environment: environment.clone(),
            drafts: Drafts::new(),
            asset_edits: AssetEdits::default(),
            prefab_conflict: None,
            unsupported: None,
            playable: Playable::default(),
            texture_lock: true,
            changes: Changes::default(),
            revision: 1,
            random: fastrand::Rng::new(),
        };
        document.history.set_saved(true);
        let all = document.level.objects.clone();
        let _solids = document.shapes().solve_ahead(all.values());
        document.checking_once(all.size(), |document| all.keys().for_each(|id| document.derive(*id)));
        document
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    /// Whether it is in a game's terms, as an opened `.map` or `.vmf` is.
    pub fn is_map(&self) -> bool {
        map::is_map(&self.level.settings)
    }

    /// What is baked, played and exported: the level, or if that is a map, its translation.
    pub fn playable(&self) -> Level {
        with_map(self, |map| self.playable.translate(map)).unwrap_or_else(|| {
            self.playable.drop_translation();
            self.level.clone()
        })
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn indexes(&self) -> &Indexes {
        &self.indexes
    }

    pub fn file(&self) -> &LevelFile {
        &self.file
    }

    pub fn tree(&self) -> &Tree {
        &self.indexes.tree
    }

    pub fn shapes(&self) -> &ShapeIndex {
        &self.indexes.shapes
    }

    pub fn assets(&self) -> &Assets {
        &self.indexes.assets
    }

    pub fn schemas(&self) -> &Arc<Schemas> {
        &self.indexes.schemas
    }

    /// One of the level's own, or a member of a prefab instance.
    pub fn object(&self, id: Id) -> Option<&Object> {
        self.indexes.object(id)
    }

    /// False for a member of a prefab instance, which cannot be edited by itself.
    pub fn owns(&self, id: Id) -> bool {
        self.level.objects.contains_key(&id)
    }

    /// False if it is hidden, or in something that is.
    pub fn is_seen(&self, id: Id) -> bool {
        self.indexes.visibility.is_seen(id)
    }

    /// Whether a tool may change it.
    pub(crate) fn is_editable(&self, id: Id) -> bool {
        self.owns(id) && self.is_seen(id) && !self.indexes().is_locked(id)
    }

    pub fn drafts(&self) -> &Drafts {
        &self.drafts
    }

    /// For `text` that was made from `shown`. If the file no longer holds that, the two are in conflict.
    pub fn edit_draft(&mut self, path: &AssetPath, shown: &str, text: String) {
        let base = self.drafts.remove(path).map_or_else(|| shown.into(), |old| old.base);
        if text != base {
            self.drafts.insert(path.clone(), Draft { base, text });
        }
        self.revision += 1;
    }

    /// Those made since the level was opened or saved.
    pub fn asset_edits(&self) -> &AssetEdits {
        &self.asset_edits
    }

    pub fn drop_draft(&mut self, path: &AssetPath) {
        self.drafts.remove(path);
        self.revision += 1;
    }

    /// Errors first.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.checks.problems(&self.level, &self.indexes, &self.file, &self.environment.schemas);
        with_map(self, |map| self.playable.amend_problems(map, self.schemas(), &mut problems));
        problems
    }

    /// Grows with every change to the level or its assets.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What has changed since this was last called, in the level or in [`Self::playable`].
    pub fn take_changes(&mut self) -> Changes {
        if !self.changes.is_empty() {
            self.playable();
        }
        let Changes { objects, settings, .. } = self.playable.take_changes();
        self.changes.objects.extend(objects);
        self.changes.settings |= settings;
        std::mem::take(&mut self.changes)
    }

    pub fn is_unsaved(&self) -> bool {
        !self.drafts.is_empty() || self.history.is_unsaved(&self.level)
    }

    /// For a level that came from somewhere other than its file.
    pub fn mark_unsaved(&mut self) {
        self.history.set_saved(false);
    }

    /// After the level has been written. `rehome` is what that did to its settings.
    pub(crate) fn saved_to(&mut self, path: &Path, stamp: u64, rehome: impl Fn(&mut Arc<Settings>)) {
        let project = folder_of(path);
        rehome(&mut self.level.settings);
        for swap in self.history.swaps_mut() {
            // Earlier states need the old project as much as this one does.
            if let Swap::Settings(settings) = swap {
                rehome(settings);
            }
            // An untitled level's files were copied along, and undo must rewrite the copies.
            if let Some(AssetSwap::File(file)) = swap.asset_mut()
                && self.file.path.is_none()
                && let Ok(relative) = file.path.strip_prefix(&self.file.project)
            {
                file.path = project.join(relative);
            }
        }
        self.history.set_saved(true);
        self.asset_edits = AssetEdits::default();
        (self.file.path, self.file.stamp) = (Some(absolute(path)), Some(stamp));
        if std::mem::replace(&mut self.file.project, project) != self.file.project {
            self.update_roots();
        }
    }

    pub(crate) fn new_id(&mut self) -> Id {
        Id(self.random.u64(..))
    }
}
