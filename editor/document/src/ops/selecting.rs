//! Selecting and hiding, which make no undo step.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, Vec2};
use transom_core::{AssetKind, AssetRef, Id};
use transom_level::Object;

use crate::document::Document;
use crate::index::usage::Usage;
use crate::model::selection::Picked;
use crate::model::viewport::Viewport;
use crate::query;

/// What clicks on these objects would select.
pub fn select_units(document: &mut Document, ids: impl IntoIterator<Item = Id>) {
    let units: Vec<Id> = ids.into_iter().map(|id| query::unit_of(document, id)).collect();
    document.select(units);
}

/// Everything that shows, within the open group if there is one.
pub fn select_all(document: &mut Document) {
    let opened = document.opened();
    let wanted =
        |id: &Id| document.is_seen(*id) && opened.is_none_or(|opened| document.indexes().is_inside(*id, opened));
    // What is in nothing needs no looking up.
    let unit = |(id, object): (&Id, &Arc<Object>)| {
        if object.parent.is_none() && object.group().is_none() {
            Some(*id)
        } else {
            Some(query::unit_of(document, *id)).filter(|unit| document.is_selectable(*unit))
        }
    };
    let objects = document.level().objects.iter().filter(|(id, _)| wanted(id)).filter_map(unit).collect();
    document.selection.pick(Picked { objects, ..Picked::default() });
}

pub fn toggle_selected(document: &mut Document, id: Id) {
    document.select(document.selection() ^ &BTreeSet::from([id]));
}

pub(crate) fn set_opened(document: &mut Document, id: Option<Id>) {
    document.selection.opened = id.filter(|id| document.object(*id).is_some_and(|object| !object.is_layer()));
}

pub fn set_current_layer(document: &mut Document, layer: Option<Id>) {
    document.selection.layer = layer;
}

pub fn set_pivot(document: &mut Document, pivot: Option<DVec3>) {
    document.selection.pivot = pivot;
}

/// Selects the next object under a pixel, behind or in front of the one that is selected.
pub fn step_selection(document: &mut Document, viewport: &Viewport, pixel: Vec2, deeper: bool) {
    let ids = query::units_under(document, viewport, pixel);
    let current = ids.iter().position(|id| document.selection().contains(id));
    let next = current.map_or(0, |current| if deeper { current + 1 } else { current.saturating_sub(1) });
    if let Some(id) = ids.get(next) {
        document.select([*id]);
    }
}

pub fn select_holder(document: &mut Document, id: Id) {
    document.select(query::holder_of(document, id));
}

/// For a material, its faces if it has any. A member of a prefab is selected as its instance.
pub fn select_users(document: &mut Document, usage: &Usage) {
    let users: Vec<Id> = document.indexes().usage.users(usage).into_iter().filter(|id| document.is_seen(*id)).collect();
    if let Usage::Asset(AssetRef { kind: AssetKind::Material, path }) = usage {
        let faces = users.iter().flat_map(|id| document.shapes().faces_of(*id));
        document.select_faces(
            faces
                .filter(|id| document.indexes().face(*id).is_some_and(|face| face.shown_material() == *path))
                .collect::<Vec<_>>(),
        );
        if !document.selected_faces().is_empty() {
            return;
        }
    }

    document.select(users.into_iter().filter_map(|id| query::holder_of(document, id)).collect::<Vec<_>>());
}

/// Hides all but the selection.
pub fn isolate(document: &mut Document) {
    let mut kept = document.affected();
    kept.extend(document.selection().iter().flat_map(|id| document.tree().lineage(*id)).map(|(id, _)| id));
    // Layers stay, or whatever is drawn next would be hidden too.
    let others = document.level().objects.iter().filter(|(id, object)| !kept.contains(id) && !object.is_layer());
    document.set_hidden(others.map(|(id, _)| *id).collect(), true);
}

pub fn show_all(document: &mut Document) {
    document.set_hidden(document.indexes().visibility.hidden.iter().copied().collect(), false);
}
