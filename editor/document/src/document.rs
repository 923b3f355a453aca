use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use transom_formats::assets::{Folder, Source};
use transom_formats::level::{Kind, Object, Settings, Tree};
use transom_formats::wad::WadFile;
use transom_formats::{AssetRef, Assets, Changes, FileError, Id, Level, Schemas, read_file, write_file};
use transom_geometry::Solid;

use crate::checks::Checks;
use crate::history::{History, Swap, Transaction};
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

/// A transaction that is still being made.
struct Open {
    transaction: Transaction,
    /// Where each object's swap is, so that a drag keeps one for each however long it lasts.
    places: HashMap<Id, usize>,
}

pub struct Document {
    /// Its asset roots are absolute here, so that they survive Save As; the file has them relative.
    pub(crate) level: Level,
    pub(crate) environment: Environment,
    /// The environment's, and those of the class file.
    schemas: Arc<Schemas>,
    pub(crate) path: Option<PathBuf>,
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
    open: Option<Open>,
    changes: Changes,
    pub(crate) revision: u64,
    random: fastrand::Rng,
}

impl Document {
    /// An untitled document, whose own assets go to `project` until it is saved.
    pub fn new(level: Level, project: &Path, environment: &Environment) -> Self {
        let mut document = Self {
            level,
            environment: environment.clone(),
            schemas: environment.schemas.clone(),
            path: None,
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
            open: None,
            changes: Changes::default(),
            revision: 0,
            random: fastrand::Rng::new(),
        };
        document.update_roots();
        document.schemas = environment.schemas.with(document.assets.classes().iter());
        for id in document.level.objects.clone().keys() {
            document.derive(*id);
        }
        document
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

    /// One whole transaction, rolled back if it is refused.
    pub fn edit<T>(&mut self, label: &str, edit: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.begin(label);
        let result = edit(self);
        if result.is_ok() {
            self.commit()
        } else {
            self.cancel()
        }
        result
    }

    /// Opens a transaction that lasts as long as a gesture, after committing any that is open.
    pub fn begin(&mut self, label: &str) {
        self.commit();
        self.open_transaction().transaction.label = label.into();
    }

    fn open_transaction(&mut self) -> &mut Open {
        self.open.get_or_insert_with(|| {
            self.history.last_serial += 1;
            let (serial, selection) = (self.history.last_serial, self.selection.picked.clone());
            Open {
                transaction: Transaction {
                    serial,
                    label: "Edit".into(),
                    swaps: Vec::new(),
                    selection,
                    repeatable: None,
                    left: Vec::new(),
                },
                places: HashMap::new(),
            }
        })
    }

    pub(crate) fn transaction_mut(&mut self) -> &mut Transaction {
        &mut self.open_transaction().transaction
    }

    /// The label of the open transaction.
    pub fn editing(&self) -> Option<&str> {
        self.open.as_ref().map(|open| open.transaction.label.as_str())
    }

    /// One that changed nothing leaves no trace.
    pub fn commit(&mut self) {
        if let Some(mut open) = self.open.take().filter(|open| self.has_effect(open)) {
            open.transaction.note_files();
            self.history.done.push(open.transaction);
            self.history.undone.clear();
        }
    }

    fn has_effect(&self, open: &Open) -> bool {
        open.transaction.swaps.iter().any(|swap| match swap {
            Swap::Object(id, before) => before.as_ref() != self.level.get(*id),
            Swap::Settings(before) => *before != self.level.settings,
            Swap::File(..) | Swap::FileName(..) => true,
        })
    }

    pub fn cancel(&mut self) {
        if let Some(mut open) = self.open.take() {
            // If a file will not go back, the transaction stands, and can be undone later.
            if self.reverse(&mut open.transaction, &Progress::default()).is_err() {
                self.open = Some(open);
                self.commit();
            }
        }
    }

    /// The labels of what undo and redo would do next.
    pub fn undo_redo_labels(&self) -> [Option<&str>; 2] {
        [&self.history.done, &self.history.undone].map(|stack| stack.last().map(|it| it.label.as_str()))
    }

    /// The label of every step, oldest first, and how many of them are done.
    pub fn steps(&self) -> (Vec<&str>, usize) {
        let History { done, undone, .. } = &self.history;
        (done.iter().chain(undone.iter().rev()).map(|it| it.label.as_str()).collect(), done.len())
    }

    /// Undoes or redoes until this many steps are done.
    pub fn go_to_step(&mut self, done: usize) -> Result<(), Refusal> {
        self.commit();
        while self.history.done.len() > done && self.undo()? {}
        while self.history.done.len() < done && self.redo()? {}
        Ok(())
    }

    /// False if there was nothing to undo. A step is undone without any file that was changed from outside since, and
    /// the error names that file.
    pub fn undo(&mut self) -> Result<bool, Refusal> {
        self.commit();
        self.travel(|history| (&mut history.done, &mut history.undone))
    }

    pub fn redo(&mut self) -> Result<bool, Refusal> {
        self.commit();
        self.travel(|history| (&mut history.undone, &mut history.done))
    }

    fn travel(
        &mut self,
        stacks: fn(&mut History) -> (&mut Vec<Transaction>, &mut Vec<Transaction>),
    ) -> Result<bool, Refusal> {
        let Some(mut transaction) = stacks(&mut self.history).0.pop() else { return Ok(false) };
        let released = transaction.release_changed_files();
        let result = self.reverse(&mut transaction, &self.progress.clone());
        transaction.note_files();
        let (from, to) = stacks(&mut self.history);
        if result.is_ok() { to } else { from }.push(transaction);
        result?;
        match released.is_empty() {
            true => Ok(true),
            false => Err(Refusal(format!(
                "Changed outside Transom since that step, and so left alone: {}",
                released.join(", ")
            ))),
        }
    }

    /// Applies all of a transaction's swaps, last first, or none of them.
    fn reverse(&mut self, transaction: &mut Transaction, progress: &Progress) -> Result<(), Refusal> {
        let swaps = &mut transaction.swaps;
        for (done, index) in (0..swaps.len()).rev().enumerate() {
            if let Err(refusal) = progress.reach(done, swaps.len()).and_then(|()| self.apply(&mut swaps[index])) {
                swaps[index + 1..].iter_mut().try_for_each(|swap| self.apply(swap))?;
                return Err(refusal);
            }
        }
        swaps.reverse();
        std::mem::swap(&mut transaction.selection, &mut self.selection.picked);
        self.prune_selection();
        Ok(())
    }

    /// Every change to the level passes through here.
    fn apply(&mut self, swap: &mut Swap) -> Result<(), Refusal> {
        match swap {
            Swap::Object(id, object) => {
                match std::mem::replace(object, self.level.get(*id).cloned()) {
                    Some(object) => self.level.objects.insert_mut(*id, object),
                    None => drop(self.level.objects.remove_mut(id)),
                }
                self.derive(*id);
                self.changes.objects.insert(*id);
            }
            Swap::Settings(settings) => {
                std::mem::swap(settings, &mut self.level.settings);
                self.changes.settings = true;
                if settings.asset_roots != self.level.settings.asset_roots {
                    self.update_roots();
                }
            }
            Swap::File(path, contents) => {
                let before = path.exists().then(|| read_file(path)).transpose()?;
                match contents {
                    Some(contents) => write_file(path, contents)?,
                    None => std::fs::remove_file(&*path).or_else(|error| {
                        before.as_ref().map_or(Ok(()), |_| Err(FileError::new(path.display(), error)))
                    })?,
                }
                *contents = before;
                self.reload_assets();
            }
            Swap::FileName(from, to) => {
                self.move_asset(from, to)?;
                std::mem::swap(from, to);
                self.reload_assets();
            }
        }
        self.revision += 1;
        Ok(())
    }

    /// Makes a swap part of the open transaction.
    pub(crate) fn record(&mut self, mut swap: Swap) -> Result<(), Refusal> {
        self.open_transaction();
        self.apply(&mut swap)?;
        let Open { transaction: Transaction { swaps, .. }, places } = self.open_transaction();
        let is_first = match &swap {
            Swap::Object(id, _) => *places.entry(*id).or_insert(swaps.len()) == swaps.len(),
            Swap::Settings(_) => !swaps.iter().any(|earlier| matches!(earlier, Swap::Settings(_))),
            Swap::File(path, _) => {
                !swaps.iter().any(|earlier| matches!(earlier, Swap::File(other, _) if other == path))
            }
            Swap::FileName(..) => true,
        };
        swaps.extend(is_first.then_some(swap));
        Ok(())
    }

    /// Replaces or adds all of the objects, or none if one is invalid.
    pub fn put(&mut self, objects: impl IntoIterator<Item = (Id, Object)>) -> Result<(), Refusal> {
        let changed: Vec<_> =
            objects.into_iter().filter(|(id, object)| self.level.get(*id).map(Arc::as_ref) != Some(object)).collect();
        for (id, object) in &changed {
            object.check().map_err(|cause| Refusal(format!("Refused: {cause}")))?;
            if let Kind::Brush(brush) = &object.kind
                && self.object(*id).and_then(Object::brush).is_none_or(|old| !old.planes().eq(brush.planes()))
            {
                Solid::new(brush.planes())
                    .map_err(|cause| Refusal(format!("That would not be a solid brush: {cause}")))?;
            }
        }
        let all = changed.len();
        for (done, (id, object)) in changed.into_iter().enumerate() {
            self.progress.reach(done, all)?;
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

    /// Looks at the asset files again, and gives the assets that changed.
    pub fn reload_assets(&mut self) -> BTreeSet<AssetRef> {
        let changed = self.assets.refresh();
        self.assets_changed(&changed);
        changed
    }

    pub(crate) fn update_roots(&mut self) {
        let folders =
            std::iter::once(self.project.clone()).chain(self.level.settings.asset_roots.iter().map(PathBuf::from));
        let sources = folders.map(source_at).chain(self.environment.sources.clone());
        let changed = self.assets.replace_sources(sources.collect());
        self.assets_changed(&changed);
    }

    /// Any entity may mean something else now.
    fn classes_changed(&mut self) {
        let (schemas, entities) =
            (self.environment.schemas.with(self.assets.classes().iter()), self.checks.classes.values().flatten());
        let entities = Vec::from_iter(entities.filter_map(|id| Some((*id, self.tree.get(*id)?.clone()))));
        for (id, object) in &entities {
            self.checks.update(*id, Some(object), None, None, &self.schemas, &self.assets);
        }
        self.schemas = schemas;
        for (id, _) in entities {
            self.refresh(id, None);
        }
    }

    fn assets_changed(&mut self, changed: &BTreeSet<AssetRef>) {
        if changed.contains(&AssetRef::classes()) {
            self.classes_changed();
        }
        let users: BTreeSet<Id> = changed.iter().flat_map(|asset| self.checks.users_of(asset)).collect();
        for id in users {
            if self.level.get(id).is_some_and(|object| object.instance().is_some()) {
                self.derive(id);
                self.changes.objects.insert(id);
            } else {
                self.refresh(id, self.tree.get(id).cloned().as_deref());
            }
        }
        self.changes.assets.extend(changed.iter().cloned());
        // Another level may have come or gone.
        self.checks.of_logic.take();
        self.revision += 1;
    }

    /// Brings what is derived from one of the level's own objects up to date.
    fn derive(&mut self, id: Id) {
        for (id, before) in self.tree.update(id, self.level.get(id), &self.assets) {
            self.refresh(id, before.as_deref());
        }
    }

    fn refresh(&mut self, id: Id, before: Option<&Object>) {
        let (now, place) = (self.tree.get(id).map(Arc::as_ref), self.shapes.surfaces.get(id));
        let fault = self.shapes.update(id, now, &self.schemas, &self.assets).err();
        self.checks.update(id, before, now, fault, &self.schemas, &self.assets);
        self.visibility.update(id, &self.tree);
        self.recheck_logic(id, before, place);
    }
}

/// An asset root is a folder or a WAD.
fn source_at(root: PathBuf) -> Arc<dyn Source> {
    if WadFile::is_named_by(&root) && !root.is_dir() { Arc::new(WadFile::new(root)) } else { Arc::new(Folder(root)) }
}
