//! Groups, layers, and brushes tied to entities.

use std::collections::HashSet;

use transom_core::{Body, ClassSchema, Id, Role, Transform};
use transom_level::{Entity, Group, Kind, Object};

use super::{faces, objects, placing, plain, prefabs, selecting};
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::query;

/// Well within what a level's file may hold.
const MAX_NESTING: usize = 48;

/// Whatever that leaves empty goes.
pub(crate) fn reparent(tx: &mut Transaction, ids: Vec<Id>, parent: Option<Id>) -> Result<(), EditError> {
    if parent.is_some_and(|parent| tx.tree().lineage(parent).any(|(above, _)| ids.contains(&above))) {
        return Err(EditError::GroupInItself);
    }
    let (old_parents, family) = (tx.indexes().parents_of(&ids), tx.tree().families(ids.iter().copied()));
    tx.change(ids, |object| object.parent = parent)?;
    if family.into_iter().any(|id| tx.tree().lineage(id).nth(MAX_NESTING).is_some()) {
        return Err(EditError::GroupsTooDeep(MAX_NESTING));
    }
    objects::remove_emptied(tx, old_parents)
}

/// Into a layer, a group or a brush entity; with None, into the default layer.
pub fn move_selected_into(tx: &mut Transaction, parent: Option<Id>) -> Result<(), EditError> {
    let only_brushes = tx.selected().all(|(_, object)| object.brush().is_some());
    let can_hold = |id: Id| match tx.object(id).map(|object| &object.kind) {
        Some(Kind::Entity(_)) => only_brushes && tx.tree().has_children(id),
        other => matches!(other, Some(Kind::Group(_) | Kind::Array(_))),
    };
    if !parent.is_none_or(can_hold) {
        return Err(EditError::NotAGroup);
    }
    tx.name_step("Move into");
    reparent(tx, query::selection_roots(tx), parent)?;
    tx.deselect_unseen();
    Ok(())
}

/// Makes a new object the parent of others, and selects it.
pub(crate) fn gather(tx: &mut Transaction, ids: Vec<Id>, holder: Object) -> Result<(), EditError> {
    let id = tx.new_id();
    tx.put([(id, holder.under(tx.indexes().common_folder(&ids)))])?;
    reparent(tx, ids, Some(id))?;
    tx.select([id]);
    Ok(())
}

pub fn group_selected(tx: &mut Transaction) -> Result<(), EditError> {
    if tx.selection().is_empty() {
        return Err(EditError::NothingToGroup);
    }
    let name = tx.indexes().usage.unused_name("Group", &mut HashSet::new());
    tx.name_step("Group");
    gather(tx, query::selection_roots(tx), Object::new(&name, Kind::Group(Group::default())))
}

/// Selects what was in the groups. An array leaves its source.
pub fn ungroup_selected(tx: &mut Transaction) -> Result<(), EditError> {
    let holders = tx
        .selected()
        .filter(|(id, object)| matches!(object.kind, Kind::Group(_) | Kind::Array(_)) && tx.tree().has_children(*id));
    let holders: Vec<Id> = holders.map(|(id, _)| id).collect();
    if holders.is_empty() {
        return Err(EditError::NothingToUngroup);
    }
    tx.name_step("Ungroup");
    let mut freed = Vec::new();
    for id in holders {
        freed.extend(tx.tree().children(id));
        unwrap_children(tx, id)?;
    }
    tx.select(freed);
    Ok(())
}

fn unwrap_children(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let parent = tx.object(id).and_then(|object| object.parent);
    tx.change(tx.tree().children(id).collect::<Vec<_>>(), |child| child.parent = parent)?;
    tx.remove(id)
}

pub fn tie_selected(tx: &mut Transaction, class: &str) -> Result<(), EditError> {
    plain::make_shapes_plain(tx)?;
    let brushes = query::selected_brushes(tx);
    let [min, max] = tx.shapes().extent_of(brushes.iter().copied()).ok_or(EditError::NothingToTie)?;
    if let Some(defined) = tx.indexes().definition(class) {
        let entity = placing::games_entity(tx, defined);
        return tie_for_game(tx, brushes, entity);
    }
    let (mut entity, schema) = (Entity::new(class, Transform::at(min.midpoint(max))), tx.schemas().class(class));
    // The brushes take the place of its models.
    for property in schema.into_iter().flat_map(ClassSchema::model_properties).flatten() {
        property.store(&mut entity.properties, "".into());
    }
    let is_volume = schema.is_some_and(|class| matches!(class.body, Body::Volume(_)));
    tx.name_step("Tie to entity");
    if is_volume && let Some(material) = Role::Trigger.tool_material() {
        faces::paint_selected(tx, &material)?;
    }
    gather(tx, brushes, Object::new("", Kind::Entity(entity)))
}

/// The classes that only mark their brushes make a group, whose brushes stay part of the world.
fn tie_for_game(tx: &mut Transaction, brushes: Vec<Id>, entity: Entity) -> Result<(), EditError> {
    let (class, game) = (entity.class.clone(), tx.indexes().game.game.clone());
    tx.name_step("Tie to entity");
    if let Some(texture) = game.as_ref().and_then(|game| game.texture_for(&class)) {
        faces::paint_selected(tx, &texture.into())?;
    }
    tx.change(brushes.clone(), |object| {
        let Some(brush) = object.brush_mut() else { return };
        (brush.detail, brush.solid) = (class.starts_with("func_detail"), !class.contains("illusionary"));
        brush.faces.iter_mut().filter(|_| class.starts_with("trigger_")).for_each(|face| face.role = Role::Trigger);
    })?;
    if class == "func_group" || class.starts_with("func_detail") {
        let group = Group { properties: entity.with("classname", class.as_str()).properties, ..Group::default() };
        return gather(tx, brushes, Object::new(&class, Kind::Group(group)));
    }
    gather(tx, brushes, Object::new("", Kind::Entity(entity)))
}

/// A whole entity's brushes, or single ones within an open entity.
pub fn untie_selected(tx: &mut Transaction) -> Result<(), EditError> {
    let owner = |id: Id| {
        tx.object(id)?.parent.filter(|parent| tx.object(*parent).is_some_and(|object| object.entity().is_some()))
    };
    let tied: Vec<(Id, Id)> = query::selected_brushes(tx).into_iter().filter_map(|id| Some((id, owner(id)?))).collect();
    if tied.is_empty() {
        return Err(EditError::NothingToUntie);
    }
    tx.name_step("Untie");
    for (id, owner) in &tied {
        reparent(tx, vec![*id], tx.object(*owner).and_then(|entity| entity.parent))?;
    }
    tx.select(tied.into_iter().map(|(id, _)| id));
    Ok(())
}

/// Lets clicks select what is in a group, an array, a brush entity or a prefab instance. False for anything else.
pub fn open_group(document: &mut Document, id: Id) -> Result<bool, EditError> {
    let has_parts = document.object(id).is_some_and(|object| matches!(object.kind, Kind::Shape(_) | Kind::Spline(_)));
    if !document.tree().has_children(id) || !document.owns(id) || has_parts {
        return Ok(false);
    }
    if document.object(id).is_some_and(|object| object.instance().is_some()) {
        prefabs::edit_prefab(document, id)?;
    }
    document.select([]);
    selecting::set_opened(document, Some(id));
    Ok(true)
}

/// Closes the open group and selects it. Closing a prefab saves it.
pub fn close_group(document: &mut Document) -> Result<(), EditError> {
    let Some(id) = document.opened() else { return Ok(()) };
    if document.indexes().groups.edited_prefabs.contains(&id) {
        prefabs::merge_prefab(document, id, None)?;
    }
    selecting::set_opened(document, document.object(id).and_then(|object| object.parent));
    document.select([id]);
    Ok(())
}

/// New objects go there from now on.
pub fn add_layer(tx: &mut Transaction) -> Result<Id, EditError> {
    let (id, name) = (tx.new_id(), tx.indexes().usage.unused_name("Layer", &mut HashSet::new()));
    let layer = Object::new(&name, Kind::Group(Group { layer: true, ..Group::default() }));
    tx.name_step("Add layer");
    tx.put([(id, layer)])?;
    tx.set_current_layer(Some(id));
    Ok(id)
}

/// Its objects go to the default layer.
pub fn remove_layer(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    tx.name_step("Remove layer");
    unwrap_children(tx, id)
}

/// For its switches: hidden, locked and excluded.
pub fn change_group(tx: &mut Transaction, label: &str, id: Id, change: impl Fn(&mut Group)) -> Result<(), EditError> {
    tx.name_step(label);
    tx.change([id], |object| object.group_mut().into_iter().for_each(&change))?;
    tx.deselect_unseen();
    // New objects could be neither seen nor selected there.
    tx.set_current_layer(tx.current_layer().filter(|layer| tx.is_seen(*layer) && !tx.indexes().is_locked(*layer)));
    Ok(())
}
