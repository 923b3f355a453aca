//! Commands on the selection.

use std::collections::HashSet;

use glam::DVec3;
use transom_formats::level::{self, Object};
use transom_formats::{Id, Level};

use crate::{Document, Motion, Refusal};

impl Document {
    /// Changes every selected object, within the open transaction.
    pub fn change_selected(&mut self, mut change: impl FnMut(&mut Object)) -> Result<(), Refusal> {
        let mut objects: Vec<(Id, Object)> = self.selected().map(|(id, object)| (id, object.clone())).collect();
        objects.iter_mut().for_each(|(_, object)| change(object));
        self.put(objects)
    }

    pub fn move_selected(&mut self, label: &str, motion: Motion) -> Result<(), Refusal> {
        self.edit(label, |document| document.change_selected(|object| *object = motion.applied_to(object)))
    }

    /// What the selection turns and scales about: a lone object's own origin, else the middle of them all.
    pub fn pivot(&self) -> Option<DVec3> {
        let lone =
            self.selected().next().filter(|_| self.selection().len() == 1).and_then(|(_, object)| object.transform());
        lone.map(|transform| transform.position).or_else(|| Some(self.selection_bounds()?.center().as_dvec3()))
    }

    pub fn delete_selected(&mut self) -> Result<(), Refusal> {
        self.edit("Delete", |document| document.selection().clone().into_iter().try_for_each(|id| document.remove(id)))
    }

    /// Selects the copies, within the open transaction.
    pub fn add_copies_of_selected(&mut self, offset: DVec3) -> Result<Vec<Id>, Refusal> {
        let copies: Vec<_> = self.selected().map(|(_, object)| Motion::Move(offset).applied_to(object)).collect();
        self.add_numbered(copies)
    }

    /// "Box" becomes "Box 2", or the next number that the level does not have.
    fn add_numbered(&mut self, mut copies: Vec<Object>) -> Result<Vec<Id>, Refusal> {
        let mut taken = HashSet::new();
        for copy in copies.iter_mut().filter(|copy| self.checks.has_name(&copy.name)) {
            let numbered =
                copy.name.rsplit_once(' ').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
            let (stem, number) = numbered.unwrap_or((&copy.name, 1));
            let mut names = (u64::from(number) + 1..).map(|number| format!("{stem} {number}"));
            copy.name =
                names.find(|name| !self.checks.has_name(name) && taken.insert(name.clone())).unwrap_or_default();
        }
        self.add(copies)
    }

    /// The selection as the text of a level, for the clipboard.
    pub fn copy_selected(&self) -> String {
        let level = Level::from_objects(self.selected().map(|(_, object)| object.clone()));
        String::from_utf8_lossy(&level::write(&level)).into_owned()
    }

    /// `offset` is told the middle of the base of what was copied, and says how far to move it.
    pub fn paste(&mut self, text: &str, offset: impl FnOnce(DVec3) -> DVec3) -> Result<(), Refusal> {
        let copied =
            level::read(text.as_bytes()).map_err(|_| Refusal("The clipboard holds no Transom objects".into()))?;
        self.edit("Paste", |document| {
            document.add_numbered(copied.objects.values().map(|object| Object::clone(object)).collect())?;
            let (Some(pivot), Some(bounds)) = (document.pivot(), document.selection_bounds()) else { return Ok(()) };
            let is_entity = |object: &Object| matches!(object.kind, level::Kind::Entity(_));
            let only_entities = document.selected().all(|(_, object)| is_entity(object));
            let motion = Motion::Move(offset(if only_entities { pivot } else { pivot.with_y(bounds.min.y.into()) }));
            document.change_selected(|object| *object = motion.applied_to(object))
        })
    }
}
