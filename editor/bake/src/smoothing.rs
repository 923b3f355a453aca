//! Normals for brushes that are shaded smoothly, across their own faces and those of smooth brushes that they touch.

use glam::DVec3;
use transom_geometry::Solid;
use transom_scene::lighting::facing_of;

/// So near a face, in metres, a corner lies on it: one of the same brush, and one of another.
const TOUCH: [f64; 2] = [1e-4, 5e-3];

pub(crate) struct Smoothing<'a> {
    least_cosine: f64,
    /// The brush's own first. Each has the areas of its faces.
    solids: Vec<(&'a Solid, Vec<f64>)>,
}

/// Whether a face that is shaded smoothly has a lightmap for normals of this facing.
pub(crate) fn leans_toward(normal: DVec3, facing: usize) -> bool {
    normal[facing / 2] * [1.0, -1.0][facing % 2] > 0.2
}

impl<'a> Smoothing<'a> {
    pub fn new(degrees: f64, solids: impl Iterator<Item = &'a Solid>) -> Self {
        let with_areas = |solid: &'a Solid| (solid, (0..solid.faces.len()).map(|face| solid.area(face)).collect());
        Self { least_cosine: degrees.to_radians().cos() - 1e-9, solids: solids.map(with_areas).collect() }
    }

    /// At a corner of a face. Large faces count for more, so a bevel is rounded and the faces beside it stay flat.
    pub fn normal_at(&self, corner: DVec3, flat: DVec3) -> DVec3 {
        let mut sum = DVec3::ZERO;
        for (index, (solid, areas)) in self.solids.iter().enumerate() {
            let touch = TOUCH[index.min(1)];
            if solid.planes.iter().all(|plane| plane.height_of(corner) < touch) {
                let meeting = solid.sides().filter(|(_, plane)| {
                    plane.height_of(corner) > -touch && plane.normal.dot(flat) >= self.least_cosine
                });
                sum += meeting.map(|(face, plane)| plane.normal * areas[face]).sum::<DVec3>();
            }
        }
        let smooth = sum.normalize_or(flat);
        let ever_flatter = [0.0, 0.5, 0.75].map(|share| smooth.lerp(flat, share).normalize());
        ever_flatter.into_iter().find(|normal| leans_toward(flat, facing_of(normal.as_vec3()))).unwrap_or(flat)
    }
}
