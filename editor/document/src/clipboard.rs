//! Copies of objects: duplicates, and what goes through the clipboard.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use transom_formats::level::{self, Motion, Object};
use transom_formats::{Id, Level};

use crate::copying::bring_assets;
use crate::links::Scope;
use crate::storage::root_text;
use crate::{Document, Refusal};

impl Document {
    /// Selects the copies, within the open transaction. Each lies beside its original in the outline.
    pub fn add_copies_of_selected(&mut self) -> Result<Vec<Id>, Refusal> {
        self.add_copies(self.copies_of(self.affected()), |parent| parent)
    }

    /// Gives the objects new ids, and selects those whose parents are not among them; `rehome` gives those theirs.
    pub(crate) fn add_copies(
        &mut self,
        mut objects: Vec<(Id, Object)>,
        rehome: impl Fn(Option<Id>) -> Option<Id>,
    ) -> Result<Vec<Id>, Refusal> {
        let new_ids: HashMap<Id, Id> = objects.iter().map(|(id, _)| (*id, self.new_id())).collect();
        let renamed = level::renaming(objects.iter().map(|(id, object)| (*id, new_ids[id], object)), &self.assets);
        let (mut roots, mut taken) = (Vec::new(), HashSet::new());
        for (id, object) in &mut objects {
            *id = new_ids[id];
            object.retarget(&renamed);
            match object.parent.and_then(|parent| new_ids.get(&parent)) {
                Some(parent) => object.parent = Some(*parent),
                None => {
                    object.parent = rehome(object.parent);
                    object.name = self.unused_name(&object.name, &mut taken);
                    roots.push(*id);
                }
            }
            if let Some(group) = object.group_mut() {
                (group.layer, group.editing) = (false, None);
            }
        }
        self.put(objects)?;
        self.select(roots.iter().copied());
        Ok(roots)
    }

    /// "Box" becomes "Box 2", or the next number that neither the level nor `taken` has.
    pub(crate) fn unused_name(&self, name: &str, taken: &mut HashSet<String>) -> String {
        if !self.checks.has_name(name) {
            return name.into();
        }
        let numbered = name.rsplit_once(' ').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
        let (stem, number) = numbered.unwrap_or((name, 1));
        let mut names = (u64::from(number) + 1..).map(|number| format!("{stem} {number}"));
        names.find(|name| !self.checks.has_name(name) && taken.insert(name.clone())).unwrap_or_default()
    }

    /// The selection as a level of its own.
    pub(crate) fn excerpt(&self) -> Level {
        let ids = self.affected();
        let objects = self.copies_of(ids.iter().copied()).into_iter().map(|(id, object)| {
            let parent = object.parent.filter(|parent| ids.contains(parent));
            (id, Arc::new(object.under(parent)))
        });
        Level { objects: objects.collect(), ..Level::default() }
    }

    /// The selection as the text of a level, for the clipboard. Its asset roots say where its assets are.
    pub fn copy_selected(&self) -> Result<String, Refusal> {
        let mut excerpt = self.excerpt();
        Arc::make_mut(&mut excerpt.settings).asset_roots = self.project_and_roots();
        self.progress.abandoning(move |_| Ok(String::from_utf8_lossy(&level::write(&excerpt)).into_owned()))
    }

    fn project_and_roots(&self) -> Vec<String> {
        std::iter::once(root_text(&self.project)).chain(self.level.settings.asset_roots.clone()).collect()
    }

    /// Where the assets of pasted objects are, unless that is here.
    fn source_of(&self, copied: &Level) -> Option<Scope> {
        let all = &copied.settings.asset_roots;
        let (project, roots) = all.split_first()?;
        let is_elsewhere = *all != self.project_and_roots() && all.iter().all(|root| Path::new(root).is_absolute());
        is_elsewhere.then(|| Scope::new(project.as_ref(), roots, &self.environment))
    }

    /// `offset` is told the middle of the base of what was copied, and says how far to move it. The assets that come
    /// along from another project are part of the step.
    pub fn paste(&mut self, text: &str, offset: impl FnOnce(DVec3) -> DVec3) -> Result<(), Refusal> {
        let text = text.to_owned();
        let copied = self.progress.abandoning(move |_| {
            level::read(text.as_bytes()).map_err(|_| "The clipboard holds no Transom objects".into())
        })?;
        self.edit("Paste", |document| {
            let copied = match document.source_of(&copied) {
                Some(source) => bring_assets(&copied, &source, document)?,
                None => copied,
            };
            let (objects, home) = (copied.objects.iter().map(|(id, it)| (*id, Object::clone(it))), document.home());
            let pasted = document.add_copies(objects.collect(), |_| home)?;
            let Some(base) = document.selection_base() else { return Ok(()) };
            document.apply_motion(pasted, Motion::Move(offset(base)))
        })
    }

    /// Under the selection's origin, at the height of its lowest point.
    pub(crate) fn selection_base(&self) -> Option<DVec3> {
        Some(self.selection_origin()?.with_y(self.extent_of(self.affected())?[0].y))
    }
}
