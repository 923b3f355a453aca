//! A shell as it was before any cut, which tells how deep inside it a cap lies.

use std::sync::OnceLock;

use glam::{DVec3, Vec2};
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::TriMesh;

use super::Shell;
use crate::{Plane, Polygon};

/// With more, depth is sampled instead of worked out from planes.
const MAX_PLANES: usize = 1024;
/// A sampled rind is found to within about this share of the shell's size.
const FINEST: f64 = 1.0 / 32.0;

pub struct Skin {
    shell: Shell,
    is_convex: bool,
    planes: OnceLock<Vec<Plane>>,
    /// About the shell's first point.
    mesh: OnceLock<Option<TriMesh>>,
}

impl Skin {
    pub fn new(shell: Shell) -> Self {
        Self { is_convex: shell.is_convex(), shell, planes: OnceLock::new(), mesh: OnceLock::new() }
    }

    pub fn shell(&self) -> &Shell {
        &self.shell
    }

    pub fn is_convex(&self) -> bool {
        self.is_convex
    }

    /// Of the nearest point on it: how far that is, its material and its UV.
    pub fn nearest(&self, point: DVec3) -> Option<(f64, u32, Vec2)> {
        let Shell { points, facets } = &self.shell;
        let local = |point: DVec3| (point - points[0]).as_vec3();
        let make = || {
            TriMesh::new(
                points.iter().copied().map(local).collect(),
                facets.iter().map(|facet| facet.corners).collect(),
            )
            .ok()
        };
        let (found, (index, place)) =
            self.mesh.get_or_init(make).as_ref()?.project_local_point_and_get_location(local(point), true);
        let (facet, weights) = (facets.get(index as usize)?, place.barycentric_coordinates()?);
        let uv = facet.shading.iter().zip(weights).map(|(shading, weight)| shading.uv * weight).sum();
        Some((found.point.distance(local(point)).into(), facet.material?, uv))
    }

    /// What of a triangle inside it lies within some distance of the surface, and what lies deeper.
    pub fn divide(&self, triangle: [DVec3; 3], thickness: f64) -> [Vec<Polygon>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        let Some(whole) = Polygon::triangle(triangle) else { return sides };
        if thickness <= 0.0 {
            sides[1].push(whole);
        } else if self.is_convex && self.shell.facets.len() <= MAX_PLANES {
            let planes = self.planes.get_or_init(|| self.shell.faces().into_iter().map(|face| face.plane).collect());
            let mut inner = planes.iter().map(|plane| Plane { distance: plane.distance - thickness, ..*plane });
            let deep = inner.try_fold(whole, |rest, plane| {
                if rest.corners.iter().all(|corner| plane.height_of(*corner) <= Plane::THICKNESS) {
                    return Some(rest);
                }
                sides[0].extend(rest.behind(&plane.flipped()));
                rest.behind(&plane)
            });
            sides[1].extend(deep);
        } else {
            let [min, max] = self.shell.extent();
            let sampler = Sampler { skin: self, plane: whole.plane, thickness, finest: min.distance(max) * FINEST };
            sampler.divide(triangle.map(|corner| sampler.sample(corner)), &mut sides);
        }
        sides
    }
}

struct Sampler<'a> {
    skin: &'a Skin,
    plane: Plane,
    thickness: f64,
    finest: f64,
}

/// A point, and how far it lies beneath the rind.
type Sample = (DVec3, f64);

impl Sampler<'_> {
    fn sample(&self, point: DVec3) -> Sample {
        (point, self.skin.nearest(point).map_or(0.0, |nearest| nearest.0) - self.thickness)
    }

    /// Halves a triangle for as long as the rind's edge may run through it. Depth changes no faster than position.
    fn divide(&self, mut corners: [Sample; 3], sides: &mut [Vec<Polygon>; 2]) {
        let lengths = [0, 1, 2].map(|side| corners[side].0.distance(corners[(side + 1) % 3].0));
        let longest = DVec3::from(lengths).max_position();
        corners.rotate_left(longest);
        let [a, b, c] = corners;
        let is_clear =
            [1.0, -1.0].iter().any(|sign| corners.iter().all(|corner| corner.1 * sign > lengths[longest] * 0.6));
        if !is_clear && lengths[longest] > self.finest {
            let middle = self.sample(a.0.midpoint(b.0));
            return [[a, middle, c], [middle, b, c]].into_iter().for_each(|half| self.divide(half, sides));
        }
        for (side, is_deep) in sides.iter_mut().zip([false, true]) {
            let mut kept = Vec::new();
            for [from, to] in [[a, b], [b, c], [c, a]] {
                kept.extend(((from.1 > 0.0) == is_deep).then_some(from.0));
                kept.extend(((from.1 > 0.0) != (to.1 > 0.0)).then(|| from.0.lerp(to.0, from.1 / (from.1 - to.1))));
            }
            side.extend((kept.len() > 2).then_some(Polygon { plane: self.plane, corners: kept }));
        }
    }
}
