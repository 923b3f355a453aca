mod deriving;
mod transactions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::assets::{Folder, Source};
use transom_formats::level::{Kind, Object, Settings, Tree, check_object_count};
use transom_formats::wad::WadFile;
use transom_formats::{Assets, Changes, FileError, Id, Level, Schemas};
use transom_geometry::Solid;

use self::transactions::Open;
use crate::checks::Checks;
use crate::file_swaps::AssetEdits;
use crate::history::{History, Swap};
use crate::prefabs::PrefabConflict;
use crate::progress::Progress;
use crate::selection::Selection;
use crate::shapes::Shapes;
use crate::visibility::Visibility;

/// What a document needs from the program around it.
#[derive(Clone)]
pub struct Environment {
    pub schemas: Arc<Schemas>,
    /// Searched after the level's own roots, and never saved with it.
    pub sources: Vec<Arc<dyn Source>>,
}

impl Environment {
    /// Where a level in `project` looks for assets, in order. Each of its roots is a folder or a WAD.
    pub(crate) fn sources_for(&self, project: &Path, roots: &[String]) -> Vec<Arc<dyn Source>> {
        let source_at = |root: PathBuf| -> Arc<dyn Source> {
            match WadFile::is_named_by(&root) && !root.is_dir() {
                true => Arc::new(WadFile::new(root)),
                false => Arc::new(Folder(root)),
            }
        };
        let own = std::iter::once(project.to_owned()).chain(roots.iter().map(PathBuf::from));
        own.map(source_at).chain(self.sources.clone()).collect()
    }
}

/// Why an edit was not made, in words for the status bar.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl From<&str> for Refusal {
    fn from(reason: &str) -> Self {
        Self(reason.into())
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self(error.to_string())
    }
}

pub struct Document {
    /// Its asset roots are absolute here, so that they survive Save As; the file has them relative.
    pub(crate) level: Level,
    pub(crate) environment: Environment,
    /// The environment's, and those of the class file.
    schemas: Arc<Schemas>,
    pub(crate) path: Option<PathBuf>,
    /// Its name while it has no path.
    pub(crate) title: String,
    pub(crate) project: PathBuf,
    /// Of its file, as that was last read or written here.
    pub(crate) stamp: Option<u64>,
    pub(crate) assets: Assets,
    pub(crate) history: History,
    pub(crate) shapes: Shapes,
    pub(crate) checks: Checks,
    /// The level's objects, and the members of its prefab instances.
    pub(crate) tree: Tree,
    pub(crate) selection: Selection,
    pub(crate) visibility: Visibility,
    /// Whether textures stay fixed to brushes that move, turn and scale.
    pub texture_lock: bool,
    /// Edits, undo and saving report to it, and stop once it is cancelled.
    pub progress: Arc<Progress>,
    pub(crate) drafts: crate::Drafts,
    pub(crate) asset_edits: AssetEdits,
    /// Why a prefab would not close, until the designer has been asked.
    pub(crate) prefab_conflict: Option<PrefabConflict>,
    open: Option<Open>,
    changes: Changes,
    pub(crate) revision: u64,
    random: fastrand::Rng,
}

impl Document {
    /// An untitled document, whose own assets go to `project` until it is saved.
    pub fn new(level: Level, project: &Path, environment: &Environment) -> Self {
        Self::without_indexes(level, project, environment).indexed()
    }

    /// As [`Self::new`], unless its prefabs would expand to too many objects.
    pub(crate) fn within_limits(level: Level, project: &Path, environment: &Environment) -> Result<Self, String> {
        let document = Self::without_indexes(level, project, environment);
        check_object_count(0, document.level.objects.values().map(Arc::as_ref), &document.assets)?;
        Ok(document.indexed())
    }

    fn without_indexes(level: Level, project: &Path, environment: &Environment) -> Self {
        let mut document = Self {
            level,
            environment: environment.clone(),
            schemas: environment.schemas.clone(),
            path: None,
            title: "Untitled".into(),
            stamp: None,
            project: project.to_owned(),
            assets: Assets::new(Vec::new()),
            history: History { saved: Some(0), ..History::default() },
            shapes: Shapes::default(),
            checks: Checks::default(),
            tree: Tree::default(),
            selection: Selection::default(),
            visibility: Visibility::default(),
            texture_lock: true,
            progress: Arc::default(),
            drafts: Default::default(),
            asset_edits: AssetEdits::default(),
            prefab_conflict: None,
            open: None,
            changes: Changes::default(),
            revision: 0,
            random: fastrand::Rng::new(),
        };
        document.update_roots();
        document.schemas = environment.schemas.with(document.assets.classes().iter());
        document
    }

    fn indexed(mut self) -> Self {
        for id in self.level.objects.clone().keys() {
            self.derive(*id);
        }
        self
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    /// One of the level's own, or a member of a prefab instance.
    pub fn object(&self, id: Id) -> Option<&Object> {
        self.tree.get(id).map(Arc::as_ref)
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// False for a member of a prefab instance, which cannot be edited by itself.
    pub fn owns(&self, id: Id) -> bool {
        self.level.objects.contains_key(&id)
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    pub fn schemas(&self) -> &Arc<Schemas> {
        &self.schemas
    }

    /// Grows with every change to the level or its assets.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What has changed since this was last called.
    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.changes)
    }

    pub fn is_unsaved(&self) -> bool {
        self.history.saved != Some(self.history.state())
            || !self.drafts.is_empty()
            || self.open.as_ref().is_some_and(|open| self.has_effect(open))
    }

    /// For a level that came from somewhere other than its file.
    pub fn mark_unsaved(&mut self) {
        self.history.saved = None;
    }

    /// Replaces or adds all of the objects, or none if one is invalid.
    pub fn put(&mut self, objects: impl IntoIterator<Item = (Id, Object)>) -> Result<(), Refusal> {
        let changed: Vec<_> =
            objects.into_iter().filter(|(id, object)| self.level.get(*id).map(Arc::as_ref) != Some(object)).collect();
        let replaced: usize = changed.iter().map(|(id, _)| self.tree.count_of(*id)).sum();
        check_object_count(self.tree.count() - replaced, changed.iter().map(|(_, object)| object), &self.assets)
            .map_err(|cause| Refusal(format!("Refused: {cause}")))?;
        // Each is checked, and then each is put.
        let count = changed.len();
        for (done, (id, object)) in changed.iter().enumerate() {
            self.progress.reach(done, 2 * count)?;
            object.check().map_err(|cause| Refusal(format!("Refused: {cause}")))?;
            if let Kind::Brush(brush) = &object.kind
                && self.object(*id).and_then(Object::brush).is_none_or(|old| !old.planes().eq(brush.planes()))
            {
                Solid::new(brush.planes())
                    .map_err(|cause| Refusal(format!("That would not be a solid brush: {cause}")))?;
            }
        }
        for (done, (id, object)) in changed.into_iter().enumerate() {
            self.progress.reach(count + done, 2 * count)?;
            self.record(Swap::Object(id, Some(Arc::new(object))))?;
        }
        Ok(())
    }

    /// Gives the objects new ids, puts them where new objects go, and selects them.
    pub fn add(&mut self, objects: impl IntoIterator<Item = Object>) -> Result<Vec<Id>, Refusal> {
        let objects: Vec<_> = objects.into_iter().map(|object| (self.new_id(), object.under(self.home()))).collect();
        let ids: Vec<Id> = objects.iter().map(|(id, _)| *id).collect();
        self.put(objects)?;
        self.select(ids.iter().copied());
        Ok(ids)
    }

    pub(crate) fn new_id(&mut self) -> Id {
        Id(self.random.u64(..))
    }

    /// Only that object: its children are the caller's to remove or rehome.
    pub(crate) fn remove(&mut self, id: Id) -> Result<(), Refusal> {
        self.record(Swap::Object(id, None))?;
        self.selection.picked.objects.remove(&id);
        Ok(())
    }

    /// Changes those of the objects that are the level's own, within the open transaction.
    pub fn change(
        &mut self,
        ids: impl IntoIterator<Item = Id>,
        mut change: impl FnMut(&mut Object),
    ) -> Result<(), Refusal> {
        let mut objects = self.copies_of(ids);
        for (_, object) in &mut objects {
            change(object);
        }
        self.put(objects)
    }

    pub(crate) fn copies_of(&self, ids: impl IntoIterator<Item = Id>) -> Vec<(Id, Object)> {
        ids.into_iter().filter_map(|id| Some((id, Object::clone(self.level.get(id)?)))).collect()
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Refusal> {
        let mut settings = Settings::clone(&self.level.settings);
        change(&mut settings);
        self.record(Swap::Settings(Arc::new(settings)))
    }
}
