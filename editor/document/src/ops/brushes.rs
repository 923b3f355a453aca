//! Commands that turn brushes into other brushes.

use glam::DVec3;
use transom_core::Id;
use transom_level::{Brush, Kind, Motion, Object};

use super::{objects, plain};
use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::{bevel, csg};
use crate::query;

/// Puts pieces in a brush's place, and gives their ids. The first keeps the brush's own.
pub(crate) fn replace_brush(tx: &mut Transaction, id: Id, pieces: Vec<Brush>) -> Result<Vec<Id>, EditError> {
    let Some(old) = tx.object(id).cloned() else { return Ok(Vec::new()) };
    if pieces.is_empty() {
        return objects::delete(tx, vec![id]).map(|()| Vec::new());
    }
    let ids: Vec<Id> = (0..pieces.len()).map(|index| if index == 0 { id } else { tx.new_id() }).collect();
    let objects = pieces.into_iter().map(|piece| Object::new(&old.name, Kind::Brush(piece)).under(old.parent));
    tx.put(ids.iter().copied().zip(objects))?;
    Ok(ids)
}

/// Replaces each brush by its pieces, and selects those.
pub(crate) fn put_pieces(tx: &mut Transaction, results: Vec<(Id, Vec<Brush>)>) -> Result<Vec<Id>, EditError> {
    let mut pieces = Vec::new();
    for (id, brushes) in results {
        pieces.extend(replace_brush(tx, id, brushes)?);
    }
    tx.select(Vec::from_iter(pieces.iter().map(|piece| query::unit_of(tx, *piece))));
    Ok(pieces)
}

/// A room is often drawn around the player start, whose feet its new floor would bury.
fn lift_onto(tx: &mut Transaction, floor: Id, thickness: f64) -> Result<(), EditError> {
    let Some([min, max]) = tx.shapes().extent_of([floor]).filter(|[min, max]| max.y - min.y < thickness + 1e-6) else {
        return Ok(());
    };
    let buried = |id: Id| {
        let at = tx.indexes().entity(id)?.transform.position;
        let is_inside = at.cmpge(min - 1e-6).all() && at.cmplt(max).all();
        let needs_room = tx.indexes().class_of(id)?.needs_room && !tx.tree().has_children(id);
        (is_inside && needs_room && tx.is_editable(id)).then_some((id, max.y - at.y))
    };
    let near = tx.shapes().entities.overlapping([min.as_vec3(), max.as_vec3()]);
    for (id, rise) in Vec::from_iter(near.filter_map(buried)) {
        objects::apply_motion(tx, [id], Motion::Move(DVec3::Y * rise))?;
    }
    Ok(())
}

/// Carves the selected brushes out of all that they overlap, and removes them. Volumes are left alone.
pub fn subtract_selected(tx: &mut Transaction) -> Result<(), EditError> {
    plain::make_shapes_plain(tx)?;
    let cutters = query::selected_brushes(tx);
    let mut results = std::collections::BTreeMap::<Id, Vec<Brush>>::new();
    for (cutter, bounds) in
        cutters.iter().filter_map(|id| Some((tx.indexes().brush(*id)?, tx.shapes().bounds_of([*id])?)))
    {
        // Upright faces first, so that a doorway leaves two jambs and a lintel.
        let faces: Vec<_> = csg::level_first(cutter).into_iter().rev().collect();
        let near = tx.shapes().surfaces.overlapping(bounds.into());
        for id in near.filter(|id| tx.is_editable(*id) && !tx.is_affected(*id)) {
            let Some(brush) = tx.indexes().brush(id).filter(|brush| !brush.is_volume()) else { continue };
            if csg::subtract(brush, &faces).is_some() {
                let pieces = results.remove(&id).unwrap_or_else(|| vec![brush.clone()]).into_iter();
                let carved = pieces.flat_map(|piece| csg::subtract(&piece, &faces).unwrap_or_else(|| vec![piece]));
                results.insert(id, carved.collect());
            }
        }
    }
    if results.is_empty() {
        return Err(EditError::NothingToSubtract);
    }
    tx.name_step("Subtract");
    put_pieces(tx, results.into_iter().chain(cutters.into_iter().map(|id| (id, Vec::new()))).collect()).map(drop)
}

pub fn hollow_selected(tx: &mut Transaction, thickness: f64) -> Result<(), EditError> {
    plain::make_shapes_plain(tx)?;
    let hollowed = |id: Id| Some((id, csg::hollow(tx.indexes().brush(id)?, thickness)?));
    let results: Option<Vec<_>> = query::selected_brushes(tx).into_iter().map(hollowed).collect();
    let results = results.ok_or(EditError::TooThin(thickness))?;
    tx.name_step("Hollow");
    put_pieces(tx, results)?.into_iter().try_for_each(|piece| lift_onto(tx, piece, thickness))
}

pub fn bevel_selected(tx: &mut Transaction, width: f64, segments: u32) -> Result<(), EditError> {
    tx.name_step("Bevel");
    plain::make_shapes_plain(tx)?;
    let mut objects = query::copies_of(tx, query::selected_brushes(tx));
    for (id, object) in &mut objects {
        let Some((brush, solid)) = object.brush_mut().zip(tx.shapes().solid(*id)) else { continue };
        let bevelled = bevel::bevel_edges(brush, solid, &Vec::from_iter(solid.edges()), width, segments)?;
        *brush = Brush { smooth: if tx.is_map() { brush.smooth } else { bevelled.smooth }, ..bevelled };
    }
    tx.put(objects)
}

/// Replaces the selected brushes by their convex hull, or bridges the selected faces with a new brush.
pub fn merge_selected(tx: &mut Transaction) -> Result<(), EditError> {
    plain::make_shapes_plain(tx)?;
    let (ids, faces) = (query::selected_brushes(tx), tx.selected_faces());
    if ids.len() + faces.len() < 2 {
        return Err(EditError::TooFewToMerge);
    }
    let models: Vec<_> =
        ids.iter().chain(faces.iter().map(|(id, _)| id)).filter_map(|id| tx.indexes().brush(*id)).collect();
    let of_brushes =
        ids.iter().filter_map(|id| tx.shapes().solid(*id)).flat_map(|solid| solid.vertices.iter().copied());
    let of_faces = faces.iter().filter_map(|(id, face)| Some(tx.shapes().solid(*id)?.polygon(*face))).flatten();
    let merged = csg::hull(&models, of_brushes.chain(of_faces))?;
    tx.name_step("Merge");
    let Some((first, rest)) = ids.split_first() else {
        return tx.add([Object::new("", Kind::Brush(merged))]).map(drop);
    };
    let results = std::iter::once((*first, vec![merged])).chain(rest.iter().map(|id| (*id, Vec::new())));
    put_pieces(tx, results.collect()).map(drop)
}

/// The parts of a brush behind a plane and in front of it.
pub(crate) fn split_brush(document: &Document, id: Id, [a, b, c]: [DVec3; 3]) -> [Option<Brush>; 2] {
    [[a, b, c], [a, c, b]].map(|points| {
        let brush = document.indexes().brush(id)?;
        csg::behind(brush, csg::face_like(&brush.faces, points)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::grouping::group_selected;
    use crate::testing::{cube, document};

    #[test]
    fn edits_name_their_step_and_compose_into_one() {
        let mut document = document([cube(0.0), cube(1.0)]);
        document.select([Id(2)]);
        document.transact(subtract_selected).unwrap();
        assert_eq!(document.shapes().extent_of([Id(1), Id(2)]), Some([DVec3::NEG_ONE, DVec3::new(0.0, 1.0, 1.0)]));
        document.edit("Make a room", |tx| hollow_selected(tx, 0.25).and_then(|()| group_selected(tx))).unwrap();
        assert_eq!(document.history().steps(), (vec!["Subtract", "Make a room"], 2));
    }
}
