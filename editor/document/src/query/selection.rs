//! What the selection holds, and what a click would select.

use glam::DVec3;
use transom_core::{Bounds, Id};
use transom_level::{Kind, Object, Spline};

use super::summary;
use crate::document::Document;
use crate::model::selection::{FaceId, SelectionSummary};

fn is_prefab_being_edited(object: &Object) -> bool {
    object.group().is_some_and(|group| group.editing.is_some())
}

/// Those of `affected` that are brushes and can be edited.
pub fn selected_brushes(document: &Document) -> Vec<Id> {
    document
        .affected()
        .into_iter()
        .filter(|id| is_edited_with_selection(document, *id) && document.shapes().solid(*id).is_some())
        .collect()
}

/// Of an affected object. A model's occluders move with it, but are painted and reshaped only by themselves.
pub fn is_edited_with_selection(document: &Document, id: Id) -> bool {
    let parent = || document.object(document.object(id)?.parent?);
    document.owns(id)
        && (!parent().is_some_and(|parent| matches!(parent.kind, Kind::Model(_))) || document.selection().contains(&id))
}

/// Whether it is only water and volumes, which a camera can stand in.
pub fn is_selection_open(document: &Document) -> bool {
    let is_open = |id: &Id| match document.object(*id).and_then(|object| object.brush()) {
        Some(brush) => !brush.content().collides(),
        None => {
            document.shapes().is_volume(*id)
                || document.shapes().shape(*id).is_none()
                || document.tree().is_container(*id)
        }
    };
    let affected = &summary::selection_summary(document).affected;
    !affected.is_empty() && affected.iter().all(is_open)
}

fn selection_holds(document: &Document, is_wanted: &dyn Fn(Id) -> bool) -> bool {
    fn holds(document: &Document, id: Id, is_wanted: &dyn Fn(Id) -> bool) -> bool {
        is_edited_with_selection(document, id)
            && (is_wanted(id) || document.tree().children(id).any(|child| holds(document, child, is_wanted)))
    }
    document.selection().iter().any(|id| holds(document, *id, is_wanted))
}

/// As `selected_brushes` would tell, but stopping at the first.
pub fn has_selected_brushes(document: &Document) -> bool {
    selection_holds(document, &|id| document.shapes().solid(id).is_some())
}

pub fn has_selected_brushes_or_shapes(document: &Document) -> bool {
    selection_holds(document, &|id| {
        document.shapes().solid(id).is_some() || document.object(id).and_then(Object::shape).is_some()
    })
}

/// The selection, if that is one spline.
pub fn selected_spline(document: &Document) -> Option<(Id, &Spline)> {
    let (id, object) = document.selected().next().filter(|_| document.selection().len() == 1)?;
    Some((id, object.spline()?))
}

/// Whether it is one of the many brushes or models that a spline makes.
pub(crate) fn is_along_spline(document: &Document, id: Id) -> bool {
    document.object(id).and_then(|object| document.object(object.parent?)?.spline()).is_some()
}

/// Whether it is a part of a shape or a spline, or a copy that an array makes.
pub fn is_generated(document: &Document, id: Id) -> bool {
    !document.owns(id) && document.object(document.tree().source_of(id)).is_some_and(|own| own.instance().is_none())
}

/// The selected objects that are not within others that are.
pub(crate) fn selection_roots(document: &Document) -> Vec<Id> {
    let roots =
        document.selected().filter(|(_, object)| object.parent.is_none_or(|parent| !document.is_affected(parent)));
    roots.map(|(id, _)| id).collect()
}

/// The outermost closed group, brush entity or prefab instance that it is in, or else itself. A copy stands for its source.
pub fn unit_of(document: &Document, id: Id) -> Id {
    let id = document.tree().source_of(id);
    let is_open = |id: Id, object: &Object| {
        let holds_opened =
            document.selection.opened.is_some_and(|opened| opened == id || document.indexes().is_inside(opened, id));
        object.is_layer() || is_prefab_being_edited(object) || holds_opened && object.instance().is_none()
    };
    let closed = document.tree().lineage(id).skip(1).take_while(|(id, object)| !is_open(*id, object));
    closed.last().map_or(id, |(unit, _)| unit)
}

pub fn custom_pivot(document: &Document) -> Option<DVec3> {
    document.selection.pivot
}

/// A lone object's own origin, else the middle of the selection.
pub fn selection_origin(document: &Document) -> Option<DVec3> {
    let lone = document
        .selected()
        .next()
        .filter(|(id, _)| document.selection().len() == 1 && !document.tree().is_container(*id));
    let origin = lone.and_then(|(_, object)| object.transform()).map(|transform| transform.position);
    origin.or_else(|| summary::selection_summary(document).extent.map(|[min, max]| min.midpoint(max)))
}

/// What the selection turns, scales and mirrors about.
pub fn pivot(document: &Document) -> Option<DVec3> {
    selection_origin(document).map(|origin| document.selection.pivot.unwrap_or(origin))
}

pub fn selection_bounds(document: &Document) -> Option<Bounds> {
    document
        .shapes()
        .bounds_of(document.affected().into_iter().chain(document.selected_faces().iter().map(|(id, _)| *id)))
}

/// Under the selection's origin, at the height of its lowest point.
pub(crate) fn selection_base(document: &Document) -> Option<DVec3> {
    Some(selection_origin(document)?.with_y(document.shapes().extent_of(document.affected())?[0].y))
}

/// The selected faces, or else all those of the selected brushes.
pub fn affected_faces(document: &Document) -> Vec<FaceId> {
    let of_brushes = selected_brushes(document).into_iter().flat_map(|id| document.shapes().faces_of(id));
    document.selected_faces().iter().copied().chain(of_brushes).collect()
}

/// Whether each of the affected faces, and each selected model, is portalable.
pub fn portalabilities(document: &Document) -> impl Iterator<Item = bool> {
    let SelectionSummary { affected, faces, .. } = summary::selection_summary(document);
    let of_models = (affected.iter()).filter_map(|id| {
        if let Kind::Model(placement) = &document.level().get(*id)?.kind { Some(placement.portalable) } else { None }
    });
    faces.iter().filter_map(|id| Some(document.indexes().face(*id)?.portalable)).chain(of_models)
}

/// An object, or for a member of a prefab, its instance.
pub fn holder_of(document: &Document, id: Id) -> Option<Id> {
    document.tree().lineage(id).map(|(id, _)| id).find(|id| document.owns(*id))
}

pub(crate) fn copies_of(document: &Document, ids: impl IntoIterator<Item = Id>) -> Vec<(Id, Object)> {
    ids.into_iter().filter_map(|id| Some((id, Object::clone(document.level().get(id)?)))).collect()
}
