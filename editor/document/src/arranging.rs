//! Mirroring, aligning, distributing, and dropping to the floor.

use glam::{DQuat, DVec3, Vec3};
use transom_formats::Id;
use transom_formats::level::Motion;
use transom_geometry::Ray;

use crate::{Document, Refusal};

/// Which part of each object is lined up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Least,
    Middle,
    Greatest,
}

impl Side {
    fn of(self, [min, max]: [DVec3; 2]) -> DVec3 {
        [min, min.midpoint(max), max][self as usize]
    }
}

impl Document {
    pub fn mirror_selected(&mut self, axis: usize) -> Result<(), Refusal> {
        let pivot = self.pivot().ok_or("Select something to mirror")?;
        let factors = DVec3::ONE - DVec3::AXES[axis] * 2.0;
        self.move_selected("Mirror", Motion::Scale { pivot, frame: DQuat::IDENTITY, factors })
    }

    fn selected_extents(&self) -> Vec<(Id, [DVec3; 2])> {
        let roots = self.selection_roots().into_iter();
        roots.filter_map(|id| Some((id, self.extent_of(self.tree.families([id]))?))).collect()
    }

    fn shift(&mut self, label: &str, axis: usize, distances: Vec<(Id, f64)>) -> Result<(), Refusal> {
        self.edit(label, |document| {
            distances
                .into_iter()
                .try_for_each(|(id, by)| document.apply_motion([id], Motion::Move(DVec3::AXES[axis] * by)))
        })
    }

    /// Lines the objects up with that side of the whole selection.
    pub fn align_selected(&mut self, axis: usize, side: Side) -> Result<(), Refusal> {
        let extents = self.selected_extents();
        let whole = self.extent_of(self.affected()).filter(|_| extents.len() > 1);
        let target = side.of(whole.ok_or("Select at least two objects to align")?)[axis];
        self.shift("Align", axis, extents.into_iter().map(|(id, it)| (id, target - side.of(it)[axis])).collect())
    }

    /// Makes the gaps equal. The first and the last stay where they are.
    pub fn distribute_selected(&mut self, axis: usize) -> Result<(), Refusal> {
        let mut spans: Vec<_> =
            self.selected_extents().into_iter().map(|(id, it)| (id, it[0][axis], it[1][axis])).collect();
        spans.sort_by(|a, b| (a.1 + a.2).total_cmp(&(b.1 + b.2)));
        let [(_, mut at, _), _, .., (_, _, end)] = spans[..] else {
            return Err("Select at least three objects to distribute".into());
        };
        let gap = (end - at - spans.iter().map(|(_, min, max)| max - min).sum::<f64>()) / (spans.len() - 1) as f64;
        let distances = spans.into_iter().map(|(id, min, max)| {
            let by = at - min;
            at += max - min + gap;
            (id, by)
        });
        self.shift("Distribute", axis, distances.collect())
    }

    /// Each object goes straight down, or up if it is sunk, to rest on the highest thing under its footprint.
    pub fn drop_selected(&mut self) -> Result<(), Refusal> {
        let fall = |(id, [min, max]): (Id, [DVec3; 2])| {
            // Just inside the corners, so that a wall beside it is not taken for the floor.
            let shares = [0.01, 0.25, 0.5, 0.75, 0.99];
            let origins = shares.into_iter().flat_map(|x| shares.map(|z| min + (max - min) * DVec3::new(x, 0.5, z)));
            let floors = origins.filter_map(|origin| {
                let ray = Ray { origin: origin.as_vec3() + Vec3::Y * 0.01, direction: Vec3::NEG_Y };
                let hit = self.cast(&ray, 0.0, |other| !self.is_affected(other))?;
                Some(self.onto_surface(&hit, origin, 1).y)
            });
            Some((id, floors.reduce(f64::max)? - min.y))
        };
        let falls: Vec<_> = self.selected_extents().into_iter().filter_map(fall).collect();
        if falls.is_empty() {
            return Err("There is no floor under the selection".into());
        }
        self.shift("Drop to floor", 1, falls)
    }
}
