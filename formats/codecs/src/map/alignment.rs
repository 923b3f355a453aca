//! The ways in which a `.map` writes how a texture lies on a face, to texture axes and back.

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use transom_core::UvAxis;

use super::{MapFace, uv_axis};

/// A file has one, though some compilers take a mixture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alignment {
    /// Offsets, a turn and scales, on the nearest world plane. It cannot shear.
    #[default]
    Standard,
    Valve220,
    /// Quake 3's `brushDef`.
    BrushPrimitives,
}

/// As a face line has them, in order.
#[derive(Clone, Copy)]
pub(super) struct Standard {
    pub offsets: [f64; 2],
    pub degrees: f64,
    pub scales: [f64; 2],
}

pub(super) fn normal_of(points: [DVec3; 3]) -> DVec3 {
    (points[0] - points[1]).cross(points[2] - points[1]).normalize_or(DVec3::Z)
}

/// The two axes of the world plane nearest the face's, and the third. Ties go to Z, then X, which decides faces at 45
/// degrees.
fn nearest_plane(normal: DVec3) -> [usize; 3] {
    let DVec3 { x, y, z } = normal.abs();
    if z + 1e-9 >= x.max(y) {
        [0, 1, 2]
    } else if x + 1e-9 >= y {
        [1, 2, 0]
    } else {
        [0, 2, 1]
    }
}

/// Drops the last bits, which trigonometry litters a file with.
pub(super) fn tidy(number: f64) -> f64 {
    (number * 1e9).round() / 1e9 + 0.0
}

impl Standard {
    pub fn axes(self, normal: DVec3) -> [UvAxis; 2] {
        let ([a, b, _], (sin, cos)) = (nearest_plane(normal), self.degrees.to_radians().sin_cos());
        let exact = |value: f64| if self.degrees % 90.0 == 0.0 { value.round() + 0.0 } else { value };
        let (mut u, mut v) = ([0.0, 0.0, 0.0, self.offsets[0]], [0.0, 0.0, 0.0, self.offsets[1]]);
        (u[a], u[b], v[a], v[b]) = (exact(cos), exact(sin), exact(sin), exact(-cos));
        [uv_axis(u, self.scales[0]), uv_axis(v, self.scales[1])]
    }

    /// Keeps the first axis, the size of texels, and the texel amid the three points.
    pub fn nearest(MapFace { points, axes, .. }: &MapFace) -> Self {
        let normal = normal_of(*points);
        let [a, b, c] = nearest_plane(normal);
        // How each axis grows along the world plane, for a point that stays on the face.
        let [u, v] = axes.map(|UvAxis { axis, .. }| {
            let flat = axis - normal * (axis[c] / normal[c]);
            DVec2::new(flat[a], flat[b])
        });
        let along = u.normalize_or(DVec2::X);
        let lengths = [u.length(), v.length().copysign(-v.dot(along.perp()))];
        let scales =
            [0, 1].map(|at| if lengths[at].abs() < 1e-6 { axes[at].scale } else { axes[at].scale / lengths[at] });
        let unshifted = Self { offsets: [0.0; 2], degrees: tidy(along.to_angle().to_degrees()), scales };
        let (anchor, fitted) = (points.iter().sum::<DVec3>() / 3.0, unshifted.axes(normal));
        let offsets = [0, 1].map(|at| tidy(axes[at].texel_at(anchor) - fitted[at].texel_at(anchor)));
        Self { offsets, scales: scales.map(tidy), ..unshifted }
    }
}

impl MapFace {
    /// The nearest axes that the Standard format can hold, unless these give the same texels.
    pub fn standard_axes_if_other(&self) -> Option<[UvAxis; 2]> {
        let (normal, first) = (normal_of(self.points), self.points[0]);
        let (fitted, (along, across)) = (Standard::nearest(self).axes(normal), normal.any_orthonormal_pair());
        let is_same_at = |point: DVec3| {
            fitted
                .iter()
                .zip(&self.axes)
                .all(|(fitted, own)| (fitted.texel_at(point) - own.texel_at(point)).abs() < 1e-3)
        };
        (![first, first + along * 256.0, first + across * 256.0].into_iter().all(is_same_at)).then_some(fitted)
    }
}

fn primitive_base(normal: DVec3) -> [DVec3; 2] {
    let normal = normal.map(|component| if component.abs() < 1e-6 { 0.0 } else { component });
    let (sin_z, cos_z) = normal.y.atan2(normal.x).sin_cos();
    let (sin_y, cos_y) = (-normal.z.atan2(normal.x.hypot(normal.y))).sin_cos();
    let exact = |component: f64| if component.abs() < 1e-15 { 0.0 } else { component };
    [DVec3::new(-sin_z, cos_z, 0.0), DVec3::new(-sin_y * cos_z, -sin_y * sin_z, -cos_y)].map(|axis| axis.map(exact))
}

pub(super) fn primitive_axes(normal: DVec3, matrix: [[f64; 3]; 2]) -> [UvAxis; 2] {
    let [x, y] = primitive_base(normal);
    matrix.map(|[along_x, along_y, offset]| {
        let axis = x * along_x + y * along_y;
        UvAxis { axis: axis.normalize_or(x), offset, scale: 1.0 / axis.length().max(1e-6) }
    })
}

/// For a face whose axes count whole images.
pub(super) fn primitive_matrix(face: &MapFace) -> [[f64; 3]; 2] {
    let normal = normal_of(face.points);
    let ([x, y], foot) = (primitive_base(normal), normal * normal.dot(face.points[0]));
    let fine = |number: f64| (number * 1e14).round() / 1e14;
    face.axes.map(|uv| [fine(uv.axis.dot(x) / uv.scale), fine(uv.axis.dot(y) / uv.scale), tidy(uv.texel_at(foot))])
}

/// QuArK's: the first point is the texture's corner, and the others lie 128 texels from it along its edges.
pub(super) fn quark_axes([corner, right, up]: [DVec3; 3]) -> Option<[UvAxis; 2]> {
    let (right, down) = ((right - corner) / 128.0, (corner - up) / 128.0);
    let normal = right.cross(down);
    let duals = [down.cross(normal), normal.cross(right)].map(|dual| dual / normal.length_squared());
    let axis = |dual: DVec3| UvAxis { axis: dual.normalize(), offset: -dual.dot(corner), scale: dual.length_recip() };
    Some(duals.map(axis)).filter(|axes| axes.iter().all(UvAxis::is_usable))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slope(axes: impl FnOnce(DVec3) -> [UvAxis; 2]) -> MapFace {
        let points = [DVec3::new(8.0, 0.0, 40.0), DVec3::new(8.0, 64.0, 56.0), DVec3::new(72.0, 0.0, 48.0)];
        let axes = axes(normal_of(points));
        MapFace { points, material: "wall".into(), axes, in_images: false, flags: None, displacement: None }
    }

    #[test]
    fn standard_numbers_come_back_as_they_were_and_a_shear_is_fitted() {
        let written = Standard { offsets: [3.0, -7.5], degrees: 37.25, scales: [-0.5, 2.0] };
        let mut face = slope(|normal| written.axes(normal));
        let again = Standard::nearest(&face);
        assert_eq!((again.offsets, again.degrees, again.scales), (written.offsets, written.degrees, written.scales));
        assert_eq!(face.standard_axes_if_other(), None);

        face.axes[1].axis += face.axes[0].axis * 0.2;
        face.axes = face.standard_axes_if_other().unwrap_or(face.axes);
        assert!(face.axes[0].axis.dot(face.axes[1].axis).abs() < 1e-9 && face.standard_axes_if_other().is_none());
    }

    #[test]
    fn a_primitive_matrix_gives_the_same_texels() {
        let face = slope(|_| [uv_axis([1.0, 0.0, 0.5, 0.25], 64.0), uv_axis([0.0, -1.0, 0.0, 2.0], 32.0)]);
        let again = primitive_axes(normal_of(face.points), primitive_matrix(&face));
        for (point, at) in face.points.into_iter().flat_map(|point| [(point, 0), (point, 1)]) {
            assert!((again[at].texel_at(point) - face.axes[at].texel_at(point)).abs() < 1e-8);
        }
    }
}
