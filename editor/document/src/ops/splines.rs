//! Edits of splines that need no pointer.

use glam::{DVec2, DVec3};
use transom_core::Id;
use transom_geometry::Ray;
use transom_level::parameters::MATERIAL;
use transom_level::spline::{PROFILE, Purpose};
use transom_level::{Kind, Object, Spline};

use super::parameters;
use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

/// Of a sweep that is made from faces, in metres.
const FIRST_LENGTH: f64 = 2.0;
/// A point this far under a surface is still laid on it.
const HEADROOM: f32 = 1.0;

pub fn change_spline(tx: &mut Transaction, id: Id, mut change: impl FnMut(&mut Spline)) -> Result<(), EditError> {
    tx.change([id], |object| {
        if let Kind::Spline(spline) = &mut object.kind {
            change(spline);
        }
    })
}

/// Its parameters begin anew, since a pipe's width is no road's.
pub fn set_purpose(tx: &mut Transaction, id: Id, purpose: Purpose) -> Result<(), EditError> {
    tx.name_step("Change spline");
    change_spline(tx, id, |spline| {
        if std::mem::replace(&mut spline.purpose, purpose) != purpose {
            (spline.properties, spline.role) = Default::default();
        }
    })
}

/// Puts each point on what is under it, or failing that, on the terrain above it.
pub fn lay_on_ground(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let ground = |point: DVec3| {
        [HEADROOM, 2000.0].into_iter().find_map(|above| {
            let down = Ray { origin: point.as_vec3() + glam::Vec3::Y * above, direction: glam::Vec3::NEG_Y };
            query::ground_for_spline(tx, &down, Some(id)).map(|hit| tx.shapes().onto_surface(&hit, point, 1))
        })
    };
    let points = tx.object(id).and_then(Object::spline).into_iter().flat_map(|spline| &spline.points);
    let laid = Vec::from_iter(points.map(|point| ground(point.position)));
    laid.iter().flatten().next().ok_or(EditError::NoFloor)?;
    tx.name_step("Lay on the ground");
    change_spline(tx, id, |spline| {
        spline.points.iter_mut().zip(&laid).for_each(|(point, laid)| point.position = laid.unwrap_or(point.position))
    })
}

/// Begins a sweep whose profile is the selected faces.
pub fn sweep_faces(tx: &mut Transaction) -> Result<(), EditError> {
    let sides = tx.selected_faces().iter().filter_map(|(id, face)| Some((tx.shapes().solid(*id)?, *face)));
    let sides = Vec::from_iter(sides);
    let plane = sides.first().map(|(solid, face)| solid.planes[*face]).ok_or(EditError::NoProfile)?;
    let right = plane.normal.cross(DVec3::Y).try_normalize().ok_or(EditError::NoProfile)?;
    if !sides.iter().all(|(solid, face)| solid.planes[*face].coincides_with(&plane)) {
        return Err(EditError::NoProfile);
    }
    let corners = sides.iter().flat_map(|(solid, face)| solid.polygon(*face));
    let axes = [right, right.cross(plane.normal)];
    let across = |corner: DVec3| DVec2::from(axes.map(|axis| corner.dot(axis)));
    let [min, max] = corners.map(across).fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)]);
    let foot = DVec2::new(min.x.midpoint(max.x), min.y);
    let start = axes[0] * foot.x + axes[1] * foot.y + plane.normal * plane.distance;
    let mut spline = Spline::new(Purpose::Sweep, [start, start + plane.normal * FIRST_LENGTH]);
    let outline = sides.iter().map(|(solid, face)| solid.polygon(*face).map(|corner| across(corner) - foot).collect());
    spline.outline = outline.collect();
    spline.properties.insert(PROFILE.name().into(), "own".into());
    let material = tx.selected_faces().first().and_then(|face| tx.indexes().face(*face));
    let material = material.map(|face| face.material.as_str()).into();
    tx.name_step("Sweep faces");
    let ids = tx.add([Object::new("", Kind::Spline(spline))])?;
    parameters::set_parameter(tx, ids, MATERIAL.name(), &material)
}
