//! Pure operations on brushes. Every result is a solid with no idle planes, and keeps its materials.

use glam::DVec3;
use transom_geometry::{Plane, Solid, convex_hull};
use transom_level::{Brush, Face};

use crate::error::EditError;

/// The hull's cost grows with the cube of this.
const MAX_HULL_POINTS: usize = 256;

/// None if the faces enclose nothing.
pub(crate) fn with_faces(brush: &Brush, faces: Vec<Face>) -> Option<Brush> {
    let solid = Solid::new(faces.iter().map(|face| face.points)).ok()?;
    Some(bounding(brush, faces, &solid))
}

/// With those of the faces that bound the solid which they make.
pub(crate) fn bounding(brush: &Brush, faces: Vec<Face>, solid: &Solid) -> Brush {
    let bounding = faces.into_iter().zip(&solid.faces).filter(|(_, corners)| !corners.is_empty());
    Brush { faces: bounding.map(|(face, _)| face).collect(), ..brush.clone() }
}

/// The part that lies behind another face.
pub(crate) fn behind(brush: &Brush, face: Face) -> Option<Brush> {
    with_faces(brush, brush.faces.iter().cloned().chain([face]).collect())
}

/// A face on a plane, which looks like whichever of `models` is most nearly on it.
pub(crate) fn face_like<'a>(models: impl IntoIterator<Item = &'a Face>, points: [DVec3; 3]) -> Option<Face> {
    let plane = Plane::through(points)?;
    let is_on_it = |face: &Face| Plane::through(face.points).is_some_and(|own| own.coincides_with(&plane));
    let likeness = |face: &&Face| face.normal().dot(plane.normal) + f64::from(is_on_it(face));
    let model = models.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(if is_on_it(model) { model.clone() } else { model.on_plane(points) })
}

/// What is left of a brush outside the cutter's faces, taken in order. None if the two do not overlap.
pub(crate) fn subtract(brush: &Brush, cutter: &[Face]) -> Option<Vec<Brush>> {
    let (mut rest, mut pieces) = (brush.clone(), Vec::new());
    for face in cutter {
        pieces.extend(behind(&rest, face.flipped()));
        rest = behind(&rest, face.clone())?;
    }
    Some(pieces)
}

/// Its faces from the most level to the most upright.
pub(crate) fn level_first(brush: &Brush) -> Vec<Face> {
    let mut faces = brush.faces.clone();
    faces.sort_by(|a, b| b.normal().y.abs().total_cmp(&a.normal().y.abs()));
    faces
}

pub(crate) fn pushed(face: &Face, distance: f64) -> Face {
    Face { points: face.points.map(|point| point + face.normal() * distance), ..face.clone() }
}

/// A whole floor and ceiling, and walls between them. None if no room would be left.
pub(crate) fn hollow(brush: &Brush, thickness: f64) -> Option<Vec<Brush>> {
    subtract(brush, &level_first(brush).iter().map(|face| pushed(face, -thickness)).collect::<Vec<_>>())
}

/// The convex hull of some points, as a brush like the first of `models` with faces like any of theirs.
pub(crate) fn hull(models: &[&Brush], points: impl IntoIterator<Item = DVec3>) -> Result<Brush, EditError> {
    let mut distinct: Vec<DVec3> = Vec::new();
    for point in points {
        if !distinct.iter().any(|known| known.abs_diff_eq(point, 1e-5)) {
            distinct.push(point);
        }
        if distinct.len() > MAX_HULL_POINTS {
            return Err(EditError::TooManyCorners(MAX_HULL_POINTS));
        }
    }
    let faces = convex_hull(&distinct).into_iter();
    let faces = faces.filter_map(|points| face_like(models.iter().flat_map(|brush| &brush.faces), points));
    let brush = models.first().and_then(|model| with_faces(model, faces.collect()));
    brush.ok_or(EditError::Flattened)
}

/// The brush with its corners at new places. A corner may merge with another, but not sink inside.
pub(crate) fn reshaped(brush: &Brush, corners: &[DVec3]) -> Result<Brush, EditError> {
    let reshaped = hull(&[brush], corners.iter().copied())?;
    let planes: Vec<Plane> = reshaped.planes().filter_map(Plane::through).collect();
    if corners.iter().any(|corner| planes.iter().all(|plane| plane.height_of(*corner) < -1e-4)) {
        return Err(EditError::Concave);
    }
    Ok(reshaped)
}
