//! What the interface asks of the selection in every frame, worked out once, and of bounded size.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use transom_formats::level::Kind;
use transom_formats::{Bounds, Id};

use crate::{Document, FaceId};

/// A selection of more objects or faces is vast: it is shown by a sample, and an edit of it outlasts a frame.
const MOST_IN_FULL: usize = 3000;
/// Fewer, since objects that lie far apart in memory are slow to read.
const SAMPLE_SIZE: usize = 1000;

pub struct Survey {
    pub is_vast: bool,
    /// The least and the greatest corner of all that is affected.
    pub extent: Option<[DVec3; 2]>,
    /// This and the next three are samples if the selection is vast, and in order.
    pub selected: Vec<Id>,
    pub affected: Vec<Id>,
    /// The selected faces, or else those of the affected brushes.
    pub faces: Vec<FaceId>,
    /// Of the selected objects that hold others: the bounds and the extent of all in each.
    pub holders: BTreeMap<Id, (Bounds, [DVec3; 2])>,
    pub has_models: bool,
    /// The sender and the receiver of each link that a map's keys make with what is affected, unless that is vast.
    pub key_links: BTreeSet<[Id; 2]>,
}

/// Spread over all, but at no even step, which a regular level could fall in with.
fn sample<T: Copy>(all: &BTreeSet<T>) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(0);
    all.iter().copied().filter(|_| all.len() <= MOST_IN_FULL || random.usize(..all.len()) < SAMPLE_SIZE).collect()
}

impl Document {
    pub fn survey(&self) -> &Survey {
        self.selection.survey.get_or_init(|| {
            let all = self.affected();
            let (selected, affected) = (sample(self.selection()), sample(&all));
            let of_brushes =
                affected.iter().filter(|id| self.is_edited_with_selection(**id)).flat_map(|id| self.faces_of(*id));
            let holder = |id: Id| {
                let family = self.tree.families([id]);
                Some((id, (self.bounds_of(family.iter().copied())?, self.extent_of(family)?)))
            };
            let is_vast = all.len().max(self.selected_faces().len()) > MOST_IN_FULL;
            Survey {
                is_vast,
                extent: self.extent_of(all),
                faces: sample(self.selected_faces()).into_iter().chain(of_brushes).collect(),
                holders: selected.iter().copied().filter(|id| self.tree.has_children(*id)).filter_map(holder).collect(),
                has_models: self.selected().any(|(_, object)| matches!(object.kind, Kind::Model(_))),
                key_links: if is_vast { BTreeSet::new() } else { self.key_links(&affected) },
                selected,
                affected,
            }
        })
    }
}
