//! A river's water: two upright prisms for each piece, whose tops are triangles and so meet exactly on any slope.

use glam::{DMat3, DVec3};
use transom_core::{Role, UvAxis};

use super::solids::Finish;
use crate::Brush;
use crate::spline::{DEPTH, Spline, WIDTH};
use crate::terrain::Corridor;

/// How far the water reaches into each bank and under the bed, in metres.
const OVERLAP: f64 = 0.75;
/// In square metres. On the inside of a tight bend, triangles shrink to nothing and then turn over.
const LEAST_AREA: f64 = 1e-3;

/// A corner of the surface, and the metres along and across the river there.
type Corner = (DVec3, [f64; 2]);

pub(super) fn brushes(spline: &Spline) -> Vec<Brush> {
    let values = spline.purpose.schema().resolve(&spline.properties);
    let (mut finish, curve) = (Finish::new(&values, Role::Water), Corridor::curve_of(spline));
    (finish.detail, finish.smooth) = (true, 30.0);
    let banks = Vec::from_iter(curve.stations.iter().map(|station| {
        let ahead = curve.at(station.distance + 1.0).0 - curve.at(station.distance - 1.0).0;
        let right = ahead.cross(DVec3::Y).normalize_or(DVec3::X);
        let half = f64::from(values.get(WIDTH)) * station.width / 2.0 + OVERLAP;
        [-half, half].map(|aside| (station.position + right * aside, [station.distance, aside]))
    }));
    let triangles = banks.windows(2).flat_map(|pair| {
        let ([left, right], [next_left, next_right]) = (pair[0], pair[1]);
        [[left, right, next_right], [left, next_right, next_left]]
    });
    triangles.filter_map(|corners| prism(&finish, corners, f64::from(values.get(DEPTH)) + OVERLAP)).collect()
}

fn prism(finish: &Finish, corners: [Corner; 3], depth: f64) -> Option<Brush> {
    let top @ [a, b, c] = corners.map(|(point, _)| point);
    let normal = Some((b - a).cross(c - a)).filter(|normal| normal.y > 2.0 * LEAST_AREA)?;
    let mut brush = finish.loft(&[&top, &top.map(|corner| corner - DVec3::Y * depth)]);
    let to_gradient = DMat3::from_cols(b - a, c - a, normal).transpose().inverse();
    let [u, v] = [0, 1].map(|axis| {
        let [first, second, third] = corners.map(|(_, metres)| metres[axis]);
        let (along, steepness) = (to_gradient * DVec3::new(second - first, third - first, 0.0)).normalize_and_length();
        let scale = finish.texel / steepness;
        UvAxis { axis: along, scale, offset: first / finish.texel - a.dot(along) / scale }
    });
    let surface = brush.faces.first_mut().filter(|_| u.is_usable() && v.is_usable())?;
    (surface.u, surface.v) = (u, v);
    Some(brush)
}
