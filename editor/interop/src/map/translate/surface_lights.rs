//! Where ericw-tools puts the copies of a light that has `_surface`.

use glam::{DVec3, Vec3};
use transom_core::{Bounds, Role};
use transom_geometry::{Plane, Ray, Solid, SpatialIndex, extent_of};
use transom_level::Brush;

/// In metres. Faces are cut on this grid, but never nearer to their ends than the next, and each piece gets a light.
const SPACING: f64 = 4.0;
const NARROWEST: f64 = 0.25;
/// Of all textures together, counting those that turn out to be hidden.
pub(super) const MAX_PIECES: usize = 4096;

/// The brushes of a map, for finding the faces that its compiler would keep.
pub(super) struct Surfaces<'a> {
    brushes: Vec<(&'a Brush, Solid)>,
    /// Of those that hide what is in them.
    filled: SpatialIndex<u32>,
    pieces: usize,
}

impl<'a> Surfaces<'a> {
    pub fn new(brushes: impl Iterator<Item = &'a Brush>) -> Self {
        let brushes = Vec::from_iter(brushes.filter_map(|brush| Some((brush, Solid::new(brush.planes()).ok()?))));
        let mut filled = SpatialIndex::default();
        for (index, (brush, solid)) in (0..).zip(&brushes) {
            if matches!(brush.content(), Role::Solid | Role::Nodraw | Role::Sky | Role::Water) {
                filled.set(index, Some(Bounds::of(solid.extent().map(DVec3::as_vec3)).into()));
            }
        }
        Self { brushes, filled, pieces: 0 }
    }

    /// Whether some faces got no lights, because there were too many.
    pub fn is_over_limit(&self) -> bool {
        self.pieces > MAX_PIECES
    }

    /// Each place is `offset` metres off a face with this texture, and comes with the face's normal.
    /// If the light itself, at `template`, is indoors, faces toward the void get none.
    pub fn places(&mut self, texture: &str, offset: f64, template: DVec3) -> Vec<[DVec3; 2]> {
        let (is_sealed, mut places) = (!self.sees_void(template), Vec::new());
        for (brush, solid) in &self.brushes {
            let has_it =
                |(index, _): &(usize, &Plane)| brush.faces[*index].material.as_str().eq_ignore_ascii_case(texture);
            for (index, plane) in solid.sides().filter(has_it) {
                let mut uncut = vec![Vec::from_iter(solid.polygon(index))];
                while let Some(piece) = uncut.pop().filter(|_| self.pieces <= MAX_PIECES) {
                    if let Some(cut) = cut_through(&piece) {
                        uncut.extend([cut.keep_behind(piece.clone()), cut.flipped().keep_behind(piece)]);
                        continue;
                    }
                    self.pieces += 1;
                    let place = piece.iter().sum::<DVec3>() / piece.len() as f64 + plane.normal * offset;
                    if !(self.is_buried(place) || is_sealed && self.sees_void(place)) {
                        places.push([place, plane.normal]);
                    }
                }
            }
        }
        places
    }

    fn is_buried(&self, point: DVec3) -> bool {
        let holds = |index: u32| self.brushes[index as usize].1.sides().all(|(_, side)| side.height_of(point) <= 0.0);
        self.filled.overlapping([point.as_vec3(); 2]).any(holds)
    }

    /// By rays toward the points of a small lattice around it.
    fn sees_void(&self, point: DVec3) -> bool {
        let steps = [-1.0, -0.31, 0.33, 1.0];
        let mut directions = (0..64).map(|index| Vec3::from([1, 4, 16].map(|stride| steps[index / stride % 4])));
        directions.any(|direction| {
            let ray = Ray { origin: point.as_vec3(), direction: direction.normalize() };
            !self.filled.crossed(&ray, 1e6).any(|index| self.brushes[index as usize].1.cast(&ray).is_some())
        })
    }
}

/// The plane of the grid that is nearest to a polygon's middle, along the first axis on which that goes through it.
fn cut_through(polygon: &[DVec3]) -> Option<Plane> {
    let [min, max] = extent_of(polygon.iter().copied());
    let cuts = (min.midpoint(max) / SPACING).round() * SPACING;
    let axis = (0..3).find(|axis| (cuts - min).min(max - cuts)[*axis] >= NARROWEST)?;
    Some(Plane { normal: DVec3::AXES[axis], distance: cuts[axis] })
}
