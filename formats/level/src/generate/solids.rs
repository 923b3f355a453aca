//! Convex brushes from their corners.

use glam::DVec3;
use transom_core::{AssetPath, Resolved, Role, UvAxis};

use crate::parameters::{DETAIL, MATERIAL, SMOOTH, TILING};
use crate::{Brush, Face};

/// What all the faces of a shape or a spline share.
pub(super) struct Finish {
    material: AssetPath,
    role: Role,
    /// In metres.
    pub texel: f64,
    pub smooth: f64,
    pub detail: bool,
}

impl Finish {
    pub fn new(values: &Resolved, role: Role) -> Self {
        let tiling = Some(values.get(TILING)).filter(|tiling| *tiling > 0.0).unwrap_or(1.0);
        Self {
            material: values.get(MATERIAL).into(),
            role,
            texel: UvAxis::DEFAULT_SCALE * f64::from(tiling),
            smooth: values.get(SMOOTH).into(),
            detail: values.get(DETAIL),
        }
    }

    /// On a flat polygon, facing away from `inside`. None if it has no area.
    pub fn face(&self, corners: &[DVec3], inside: DVec3) -> Option<Face> {
        let cross = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a);
        let fan = (2..corners.len()).map(|at| [corners[0], corners[at - 1], corners[at]]);
        let [a, b, c] = fan.max_by(|one, other| cross(one).length().total_cmp(&cross(other).length()))?;
        let normal = Some(cross(&[a, b, c])).filter(|normal| normal.length() > 1e-10)?;
        let mut face = Face::new(if normal.dot(a - inside) > 0.0 { [a, b, c] } else { [a, c, b] }, &self.material);
        (face.role, face.u.scale, face.v.scale) = (self.role, self.texel, self.texel);
        Some(face)
    }

    pub fn brush(&self, faces: impl IntoIterator<Item = Face>) -> Brush {
        Brush { detail: self.detail, smooth: self.smooth, ..Brush::new(faces.into_iter().collect()) }
    }

    /// The solid through rings of corners, in which each side between two rings is flat.
    pub fn loft(&self, rings: &[&[DVec3]]) -> Brush {
        let inside = middle(&rings.concat());
        let caps = [rings[0], rings[rings.len() - 1]].map(|ring| self.face(ring, inside));
        let sides = rings.windows(2).flat_map(|pair| sides(pair[0], pair[1]));
        self.brush(caps.into_iter().flatten().chain(sides.filter_map(|side| self.face(&side, inside))))
    }
}

pub(super) fn middle(corners: &[DVec3]) -> DVec3 {
    corners.iter().sum::<DVec3>() / corners.len() as f64
}

/// Each has two corners of the first ring, and then the same two of the second in reverse.
pub(super) fn sides(from: &[DVec3], to: &[DVec3]) -> impl Iterator<Item = [DVec3; 4]> {
    (0..from.len()).map(|at| [at, (at + 1) % from.len()]).map(|[at, next]| [from[at], from[next], to[next], to[at]])
}

/// The axis that has `metres` of texture at `origin`, and gains one for each `step` from there.
pub(super) fn running(origin: DVec3, step: DVec3, metres: f64, texel: f64) -> UvAxis {
    let (axis, length) = step.normalize_and_length();
    let scale = texel * length;
    UvAxis { axis, scale, offset: metres / texel - origin.dot(axis) / scale }
}
