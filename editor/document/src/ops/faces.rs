//! The materials of faces, and how they are aligned.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine2, DVec3};
use transom_core::{AssetPath, Id, Material, Role, UvAxis};
use transom_level::parameters::MATERIAL;
use transom_level::spline::Purpose;
use transom_level::{Face, Kind, Object};

use super::parameters;
use crate::document::Transaction;
use crate::error::EditError;
use crate::model::alignment;
use crate::model::selection::FaceId;
use crate::query;

/// What an edit of a face may want to know beside the face itself.
pub struct FaceView {
    pub corners: Vec<DVec3>,
    pub center: DVec3,
    pub material: Arc<Material>,
}

pub fn change_faces(
    tx: &mut Transaction,
    faces: Vec<FaceId>,
    change: impl Fn(&mut Face, &FaceView),
) -> Result<(), EditError> {
    let ids: BTreeSet<Id> = faces.iter().map(|(id, _)| *id).collect();
    let mut objects: BTreeMap<_, _> = query::copies_of(tx, ids).into_iter().collect();
    for (id, index) in faces {
        let face = objects.get_mut(&id).and_then(|object| object.brush_mut()?.faces.get_mut(index));
        let Some((face, solid)) = face.zip(tx.shapes().solid(id)) else { continue };
        let material = tx.assets().material(&face.material);
        change(face, &FaceView { corners: solid.polygon(index).collect(), center: solid.face_center(index), material });
    }
    tx.put(objects)
}

/// One transaction on `affected_faces`.
pub fn edit_faces(tx: &mut Transaction, label: &str, change: impl Fn(&mut Face, &FaceView)) -> Result<(), EditError> {
    tx.name_step(label);
    change_faces(tx, query::affected_faces(tx), change)
}

/// Paints one face of a brush, or the whole of an object. What is generated passes the paint on to its source.
pub fn paint(tx: &mut Transaction, id: Id, face: Option<usize>, material: &AssetPath) -> Result<(), EditError> {
    let id = if query::is_generated(tx, id) { tx.tree().source_of(id) } else { id };
    if !tx.owns(id) || tx.indexes().is_locked(id) {
        return Err(EditError::Locked);
    }
    let material = &tx.indexes().game.stored_material(material);
    let role = query::role_for(tx, material);
    tx.change([id], |object| match &mut object.kind {
        Kind::Brush(brush) => {
            let painted =
                brush.faces.iter_mut().enumerate().filter(|(index, _)| face.is_none_or(|wanted| wanted == *index));
            painted.for_each(|(_, face)| face.paint(material, role));
        }
        Kind::Mesh(sheet) => sheet.material = material.clone(),
        Kind::Model(placement) => placement.material = Some(material.clone()),
        _ => {}
    })?;
    if !tx.assets().material(material).trims.is_empty() {
        let painted = tx.shapes().faces_of(id).filter(|(_, index)| face.is_none_or(|wanted| wanted == *index));
        fit_trims_of(tx, painted.collect(), false)?;
    }
    // A river keeps its water, unless it is given another.
    let is_river = tx.object(id).and_then(Object::spline).is_some_and(|spline| spline.purpose == Purpose::River);
    parameters::set_parameter(
        tx,
        (!is_river || role == Role::Water).then_some(id),
        MATERIAL.name(),
        &material.as_str().into(),
    )
}

/// Models are left as they are, since they are often selected along with the room around them.
pub fn paint_selected(tx: &mut Transaction, material: &AssetPath) -> Result<(), EditError> {
    let is_painted = |id: &Id| {
        query::is_edited_with_selection(tx, *id)
            && tx.object(*id).is_some_and(|object| !matches!(object.kind, Kind::Model(_)))
    };
    let whole = tx.affected().into_iter().filter(is_painted).map(|id| (id, None));
    let targets: Vec<_> = whole.chain(tx.selected_faces().iter().map(|(id, face)| (*id, Some(*face)))).collect();
    targets.into_iter().try_for_each(|(id, face)| paint(tx, id, face, material))
}

/// Slides along whichever texture axis is nearest a direction: by a distance in metres, or else by one texel.
pub fn slide_texture(tx: &mut Transaction, direction: DVec3, distance: Option<f64>) -> Result<(), EditError> {
    edit_faces(tx, "Slide texture", |face, _| {
        let lean = |uv: &UvAxis| uv.axis.normalize_or_zero().dot(direction);
        let uv = if lean(&face.u).abs() >= lean(&face.v).abs() { &mut face.u } else { &mut face.v };
        uv.offset -= lean(uv).signum() * distance.map_or(uv.scale.signum(), |metres| metres / uv.texel_size());
    })
}

pub fn set_portalable(tx: &mut Transaction, portalable: bool) -> Result<(), EditError> {
    tx.name_step("Portalable");
    change_faces(tx, query::affected_faces(tx), |face, _| face.set_portalable(portalable))?;
    tx.change(tx.affected(), |object| {
        if let Kind::Model(placement) = &mut object.kind {
            placement.portalable = portalable
        }
    })
}

pub fn fit_texture(tx: &mut Transaction) -> Result<(), EditError> {
    edit_faces(tx, "Fit texture", |face, view| {
        face.fit_texture(view.corners.iter().copied(), view.material.image_size())
    })
}

pub fn reset_texture(tx: &mut Transaction) -> Result<(), EditError> {
    let scale = query::usual_texel(tx);
    edit_faces(tx, "Reset texture", |face, _| {
        [face.u, face.v] = UvAxis::world_aligned(face.points).map(|uv| UvAxis { scale, ..uv })
    })
}

/// Along U or V, puts each face at the start of its image with a share of 0, and at the end with 1.
pub fn justify_texture(tx: &mut Transaction, axis: usize, share: f64) -> Result<(), EditError> {
    edit_faces(tx, "Justify texture", |face, view| {
        alignment::justify(face, &view.corners, view.material.image_size(), axis, share)
    })
}

/// In pixels of each face's own image for a metre.
pub fn set_density(tx: &mut Transaction, density: f64) -> Result<(), EditError> {
    edit_faces(tx, "Set texel density", |face, view| {
        let size = view.material.pixels_per_texel() / density;
        face.remap(view.center, |_, uv| uv.scale *= size / uv.texel_size().abs());
    })
}

/// A face that has been laid on a trim keeps that one.
pub fn fit_trims(tx: &mut Transaction) -> Result<(), EditError> {
    let faces = query::affected_faces(tx);
    let has_trims = |face: &Face| !tx.assets().material(&face.material).trims.is_empty();
    if !faces.iter().filter_map(|face| tx.indexes().face(*face)).any(has_trims) {
        return Err(EditError::NoTrims);
    }
    tx.name_step("Fit trim");
    fit_trims_of(tx, faces, true)
}

fn fit_trims_of(tx: &mut Transaction, faces: Vec<FaceId>, keeps_own: bool) -> Result<(), EditError> {
    let texel = query::usual_texel(tx);
    change_faces(tx, faces, |face, FaceView { corners, material, .. }| {
        let size = material.image_size();
        let trims = Vec::from_iter(material.trims.iter().map(|trim| trim.map(|corner| corner * size)));
        let own = alignment::trim_under(face, corners, &trims, size).filter(|_| keeps_own);
        alignment::fit_trim(face, corners, &own.map_or(trims, |own| vec![own]), size.x, texel)
    })
}

/// Lays each face's texture as `change` makes of the way that it lies on the face given.
pub fn map_texels(tx: &mut Transaction, faces: Vec<(FaceId, Face)>, change: &DAffine2) -> Result<(), EditError> {
    let mut objects =
        BTreeMap::from_iter(query::copies_of(tx, BTreeSet::from_iter(faces.iter().map(|((id, _), _)| *id))));
    for ((id, index), mut mapped) in faces {
        if let Some(face) = objects.get_mut(&id).and_then(|object| object.brush_mut()?.faces.get_mut(index)) {
            mapped.map_texels(change);
            (face.u, face.v) = (mapped.u, mapped.v);
        }
    }
    tx.put(objects)
}
