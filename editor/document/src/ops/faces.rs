//! The materials of faces, and how they are aligned.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec2, DVec3};
use transom_core::{AssetPath, Id, UvAxis};
use transom_level::{Face, Kind};

use crate::document::Transaction;
use crate::error::EditError;
use crate::model::selection::FaceId;
use crate::query;

/// What an edit of a face may want to know beside the face itself.
pub struct FaceView {
    pub corners: Vec<DVec3>,
    pub center: DVec3,
    /// Of its image, in texels.
    pub image_size: DVec2,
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
        let image_size = tx.assets().material(&face.material).image_size();
        change(
            face,
            &FaceView { corners: solid.polygon(index).collect(), center: solid.face_center(index), image_size },
        );
    }
    tx.put(objects)
}

/// One transaction on `affected_faces`.
pub fn edit_faces(tx: &mut Transaction, label: &str, change: impl Fn(&mut Face, &FaceView)) -> Result<(), EditError> {
    tx.name_step(label);
    change_faces(tx, query::affected_faces(tx), change)
}

/// Paints one face of a brush, or the whole of a brush or a mesh.
pub fn paint(tx: &mut Transaction, id: Id, face: Option<usize>, material: &AssetPath) -> Result<(), EditError> {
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
    })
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
    edit_faces(tx, "Fit texture", |face, view| face.fit_texture(view.corners.iter().copied(), view.image_size))
}

pub fn reset_texture(tx: &mut Transaction) -> Result<(), EditError> {
    let scale = query::usual_texel(tx);
    edit_faces(tx, "Reset texture", |face, _| {
        [face.u, face.v] = UvAxis::world_aligned(face.points).map(|uv| UvAxis { scale, ..uv })
    })
}
