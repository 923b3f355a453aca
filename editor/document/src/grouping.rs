//! Groups, layers, and brushes tied to entities.

use std::collections::HashSet;

use transom_formats::level::{Entity, Group, Kind, Object, Role};
use transom_formats::{Body, ClassSchema, Id, Transform};

use crate::{Document, Refusal};

/// Well within what a level's file may hold.
const MAX_NESTING: usize = 48;

impl Document {
    /// Within the open transaction. Whatever that leaves empty goes.
    pub(crate) fn reparent(&mut self, ids: Vec<Id>, parent: Option<Id>) -> Result<(), Refusal> {
        if parent.is_some_and(|parent| self.tree.lineage(parent).any(|(above, _)| ids.contains(&above))) {
            return Err("A group cannot go into itself".into());
        }
        let (old_parents, family) = (self.parents_of(&ids), self.tree.families(ids.iter().copied()));
        self.change(ids, |object| object.parent = parent)?;
        if family.into_iter().any(|id| self.tree.lineage(id).nth(MAX_NESTING).is_some()) {
            return Err(Refusal(format!("Groups cannot be nested more than {MAX_NESTING} deep")));
        }
        self.remove_emptied(old_parents)
    }

    /// Into a layer, a group or a brush entity; with None, into the default layer.
    pub fn move_selected_into(&mut self, parent: Option<Id>) -> Result<(), Refusal> {
        let only_brushes = self.selected().all(|(_, object)| object.brush().is_some());
        let can_hold = |id: Id| match self.object(id).map(|object| &object.kind) {
            Some(Kind::Entity(_)) => only_brushes && self.tree.has_children(id),
            other => matches!(other, Some(Kind::Group(_))),
        };
        if !parent.is_none_or(can_hold) {
            return Err("Only a layer or a group can hold these".into());
        }
        self.edit("Move into", |document| document.reparent(document.selection_roots(), parent))?;
        self.prune_selection();
        self.deselect_unseen();
        Ok(())
    }

    /// The innermost group or layer that all of the objects are in.
    pub(crate) fn common_folder(&self, ids: &[Id]) -> Option<Id> {
        let mut folders = self.tree.lineage(*ids.first()?).skip(1).filter(|(_, object)| object.group().is_some());
        folders.find(|(folder, _)| ids.iter().all(|id| self.is_inside(*id, *folder))).map(|(folder, _)| folder)
    }

    /// Makes a new object the parent of others, and selects it.
    pub(crate) fn gather(&mut self, ids: Vec<Id>, holder: Object) -> Result<(), Refusal> {
        let id = self.new_id();
        self.put([(id, holder.under(self.common_folder(&ids)))])?;
        self.reparent(ids, Some(id))?;
        self.select([id]);
        Ok(())
    }

    pub fn group_selected(&mut self) -> Result<(), Refusal> {
        if self.selection().is_empty() {
            return Err("Select something to group".into());
        }
        let name = self.unused_name("Group", &mut HashSet::new());
        self.edit("Group", |document| {
            document.gather(document.selection_roots(), Object::new(&name, Kind::Group(Group::default())))
        })
    }

    /// Removes the selected objects that pass a test, and selects what was in them.
    fn dissolve(&mut self, label: &str, complaint: &str, test: fn(&Object) -> bool) -> Result<(), Refusal> {
        let holders = self.selected().filter(|(id, object)| test(object) && self.tree.has_children(*id));
        let holders: Vec<Id> = holders.map(|(id, _)| id).collect();
        if holders.is_empty() {
            return Err(complaint.into());
        }
        self.edit(label, |document| {
            let mut freed = Vec::new();
            for id in holders {
                freed.extend(document.tree.children(id));
                document.unwrap_children(id)?;
            }
            document.select(freed);
            Ok(())
        })
    }

    fn unwrap_children(&mut self, id: Id) -> Result<(), Refusal> {
        let parent = self.object(id).and_then(|object| object.parent);
        self.change(self.tree.children(id).collect::<Vec<_>>(), |child| child.parent = parent)?;
        self.remove(id)
    }

    pub fn ungroup_selected(&mut self) -> Result<(), Refusal> {
        self.dissolve("Ungroup", "Select a group to ungroup", |object| object.group().is_some())
    }

    pub fn tie_selected(&mut self, class: &str) -> Result<(), Refusal> {
        let brushes = self.selected_brushes();
        let [min, max] = self.extent_of(brushes.iter().copied()).ok_or("Select brushes to tie to an entity")?;
        let (mut entity, schema) = (Entity::new(class, Transform::at(min.midpoint(max))), self.schemas().class(class));
        // The brushes take the place of its models.
        for property in schema.into_iter().flat_map(ClassSchema::model_properties).flatten() {
            property.store(&mut entity.properties, "".into());
        }
        let material =
            Role::Trigger.tool_material().filter(|_| schema.is_some_and(|it| matches!(it.body, Body::Volume(_))));
        self.edit("Tie to entity", |document| {
            material.iter().try_for_each(|material| document.paint_selected(material))?;
            document.gather(brushes, Object::new("", Kind::Entity(entity)))
        })
    }

    /// A whole entity's brushes, or single ones within an open entity.
    pub fn untie_selected(&mut self) -> Result<(), Refusal> {
        let owner =
            |id: Id| self.object(id)?.parent.filter(|it| self.object(*it).is_some_and(|it| it.entity().is_some()));
        let tied: Vec<(Id, Id)> = self.selected_brushes().into_iter().filter_map(|id| Some((id, owner(id)?))).collect();
        if tied.is_empty() {
            return Err("Select brushes that are tied to an entity".into());
        }
        self.edit("Untie", |document| {
            for (id, owner) in &tied {
                document.reparent(vec![*id], document.object(*owner).and_then(|entity| entity.parent))?;
            }
            document.select(tied.into_iter().map(|(id, _)| id));
            Ok(())
        })
    }

    /// Lets clicks select what is in a group, a brush entity or a prefab instance. False for anything else.
    pub fn enter(&mut self, id: Id) -> Result<bool, Refusal> {
        if !self.tree.has_children(id) || !self.owns(id) {
            return Ok(false);
        }
        if self.object(id).is_some_and(|object| object.instance().is_some()) {
            self.edit_prefab(id)?;
        }
        self.select([]);
        self.set_opened(Some(id));
        Ok(true)
    }

    /// Closes the open group and selects it. Closing a prefab saves it.
    pub fn leave(&mut self) -> Result<(), Refusal> {
        let Some(id) = self.opened() else { return Ok(()) };
        if self.checks.edited_prefabs.contains(&id) {
            self.finish_prefab(id)?;
        }
        self.set_opened(self.object(id).and_then(|object| object.parent));
        self.select([id]);
        Ok(())
    }

    /// By name.
    pub fn layers(&self) -> Vec<(Id, &Object)> {
        let mut layers: Vec<_> = self.checks.layers.iter().filter_map(|id| Some((*id, self.object(*id)?))).collect();
        layers.retain(|(id, _)| self.owns(*id));
        layers.sort_by_cached_key(|(_, layer)| layer.name.to_lowercase());
        layers
    }

    /// New objects go there from now on.
    pub fn add_layer(&mut self) -> Result<Id, Refusal> {
        let (id, name) = (self.new_id(), self.unused_name("Layer", &mut HashSet::new()));
        let layer = Object::new(&name, Kind::Group(Group { layer: true, ..Group::default() }));
        self.edit("Add layer", |document| document.put([(id, layer)]))?;
        self.set_current_layer(Some(id));
        Ok(id)
    }

    /// Its objects go to the default layer.
    pub fn remove_layer(&mut self, id: Id) -> Result<(), Refusal> {
        self.edit("Remove layer", |document| document.unwrap_children(id))
    }

    /// For its switches: hidden, locked and excluded.
    pub fn change_group(&mut self, label: &str, id: Id, change: impl Fn(&mut Group)) -> Result<(), Refusal> {
        self.edit(label, |document| document.change([id], |object| object.group_mut().into_iter().for_each(&change)))?;
        self.deselect_unseen();
        // New objects could be neither seen nor selected there.
        self.set_current_layer(self.current_layer().filter(|layer| self.is_seen(*layer) && !self.is_locked(*layer)));
        Ok(())
    }
}
