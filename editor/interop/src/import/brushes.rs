//! A map's brush as a level's, repaired where that can be done.

use glam::DVec2;
use transom_codecs::map::{MapBrush, MapDialect, MapFace, UNITS_PER_METRE, Z_UP_TO_Y_UP};
use transom_core::{Role, UvAxis};
use transom_geometry::{Plane, Solid};
use transom_level::{Brush, Face, Kind, Object};

use crate::map_keys;

/// `image_size` is asked only for a face whose axes count whole images.
pub(super) fn face(source: &MapFace, dialect: MapDialect, image_size: &dyn Fn(&str) -> DVec2) -> Face {
    let [a, b, c] = source.points.map(|point| map_keys::position_of(point.into()));
    let texels = if source.in_images { image_size(&source.material) } else { DVec2::ONE };
    let [u, v] = [0, 1].map(|index| {
        let UvAxis { axis, offset, scale } = source.axes[index];
        UvAxis {
            axis: Z_UP_TO_Y_UP * axis + 0.0,
            offset: offset * texels[index] + 0.0,
            scale: scale / UNITS_PER_METRE / texels[index],
        }
    });
    let mut face = Face { u, v, ..Face::new([a, c, b], &source.material.as_str().into()) };
    if let Some(flags) = source.flags {
        if dialect == MapDialect::Quake2 {
            face.role = quake2_role(flags).unwrap_or(face.role);
        }
        face.unknown.insert(map_keys::FLAGS.into(), flags.to_vec().into());
    }
    face
}

fn quake2_role([contents, surface, _]: [i64; 3]) -> Option<Role> {
    let by_bits = [
        (contents & 0x3_0000, Role::Clip),
        (contents & 0x100_8040 | surface & 0x200, Role::Skip),
        (surface & 0x100, Role::Hint),
        (surface & 0x4, Role::Sky),
        (contents & 0x38, Role::Water),
        (surface & 0x80, Role::Nodraw),
        (surface & 0x30, Role::Glass),
    ];
    by_bits.into_iter().find(|(bits, _)| *bits != 0).map(|(_, role)| role)
}

/// The brush and what was done to repair it, or why it cannot be had.
pub(super) fn brush(source: &MapBrush, faces: Vec<Face>) -> Result<(Brush, Option<String>), String> {
    let mut object = Object::new("", Kind::Brush(Brush::new(faces)));
    object.check()?;
    let mut faces = object.brush_mut().map(|brush| std::mem::take(&mut brush.faces)).unwrap_or_default();
    faces.retain(|face| Plane::through(face.points).is_some());
    let collinear = source.faces.len() - faces.len();
    let solid = Solid::new(faces.iter().map(|face| face.points)).map_err(|cause| match collinear {
        0 => cause.to_string(),
        _ => format!("the three points of a face are in line, and without that face {cause}"),
    })?;
    let faces: Vec<Face> =
        faces.into_iter().zip(&solid.faces).filter(|(_, corners)| !corners.is_empty()).map(|(face, _)| face).collect();
    let repair = match (collinear, solid.faces.len() - faces.len()) {
        (0, 0) => None,
        (0, _) => Some("a plane that repeats another or bounds nothing is dropped"),
        _ => Some("a face whose three points are in line is dropped"),
    };
    let detail =
        source.faces.iter().any(|face| face.flags.is_some_and(|[contents, ..]| contents & map_keys::DETAIL_BIT != 0));
    Ok((Brush { detail, ..Brush::new(faces) }, repair.map(str::to_owned)))
}
