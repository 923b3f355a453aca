//! Nodraw brushes fitted inside a model's walls, so that it hides what is behind those.

use glam::{DVec3, Vec3};
use transom_core::model::Part;
use transom_core::{Id, Opacity, Role, Transform};
use transom_level::{Brush, Kind, Motion, Object, Placement};

use super::objects;
use crate::document::{Document, Transaction};
use crate::error::EditError;

/// Between a brush and the model's surface, in metres.
const MARGIN: f32 = 1.0 / 64.0;
/// A brush whose largest face is smaller, in square metres, hides too little to be worth its cells.
const LEAST_FACE: f32 = 0.2;
const MAX_BRUSHES: usize = 500;

fn occluders_of(document: &Document, placement: &Placement) -> Vec<Object> {
    let (model, scale) = (document.assets().model(&placement.model), placement.transform.scale.as_vec3());
    let (pose, mut triangles) = (model.pose(None, 0.0), Vec::new());
    let own = placement.material.as_ref().map(|path| document.assets().material(path));
    let is_opaque =
        |part: &&Part| own.as_ref().unwrap_or(model.material(part, placement.skin)).opacity == Opacity::Opaque;
    for mesh in model.parts.iter().filter(is_opaque).map(Part::flattened) {
        let points = Vec::from_iter(mesh.positions(&pose).map(|point| point * scale));
        let order = if scale.element_product() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        triangles
            .extend(mesh.indices.chunks_exact(3).map(|corners| order.map(|corner| points[corners[corner] as usize])));
    }
    let face = |[min, max]: &[Vec3; 2]| (max - min).element_product() / (max - min).min_element();
    let mut boxes = transom_geometry::inner_boxes(&triangles, MARGIN);
    boxes.sort_by(|a, b| face(b).total_cmp(&face(a)));
    let motions = Motion::of(&Transform { scale: DVec3::ONE, ..placement.transform });
    let brush = |([min, max], material): (&[Vec3; 2], _)| {
        let brush = Brush { solid: false, ..Brush::cuboid(min.as_dvec3(), max.as_dvec3(), &material) };
        motions
            .iter()
            .fold(Object::new("Occluder", Kind::Brush(brush)), |object, motion| motion.applied_to(&object, true))
    };
    let kept = boxes.iter().filter(|extent| face(extent) >= LEAST_FACE).take(MAX_BRUSHES);
    kept.filter_map(|extent| Some((extent, Role::Nodraw.tool_material()?))).map(brush).collect()
}

/// Makes those of each selected model its children, in place of any that it has, so that they go where it goes.
/// Gives how many brushes there are.
pub fn fit_occluders(tx: &mut Transaction) -> Result<usize, EditError> {
    let fitted = Vec::from_iter(tx.selected().filter_map(|(id, object)| match &object.kind {
        Kind::Model(placement) => Some((id, occluders_of(tx, placement))),
        _ => None,
    }));
    let count = fitted.iter().map(|(_, brushes)| brushes.len()).sum();
    if count == 0 {
        return Err(EditError::NoOccluderFits);
    }
    tx.name_step("Fit occluders");
    for (model, brushes) in fitted {
        let is_occluder =
            |id: &Id| tx.indexes().brush(*id).is_some_and(|brush| !brush.solid && brush.content() == Role::Nodraw);
        objects::delete(tx, tx.tree().children(model).filter(is_occluder).collect())?;
        let children = brushes.into_iter().map(|brush| (tx.new_id(), brush.under(Some(model))));
        let children = Vec::from_iter(children);
        tx.put(children)?;
    }
    Ok(count)
}
