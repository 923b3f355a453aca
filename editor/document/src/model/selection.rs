//! What is selected, which group is open, and where new objects go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use glam::DVec3;
use transom_core::{Bounds, Id};

/// A brush, and the index of one of its faces.
pub type FaceId = (Id, usize);

/// Objects or faces, never both.
#[derive(Clone, Default)]
pub(crate) struct Picked {
    pub objects: BTreeSet<Id>,
    pub faces: BTreeSet<FaceId>,
}

#[derive(Default)]
pub(crate) struct Selection {
    pub picked: Picked,
    /// The group or brush entity whose children a click selects one by one.
    pub opened: Option<Id>,
    pub layer: Option<Id>,
    /// Set by the designer, in place of the selection's own.
    pub pivot: Option<DVec3>,
    /// Dropped by any change to what is picked, or to an object.
    pub summary: OnceLock<SelectionSummary>,
}

impl Selection {
    pub fn pick(&mut self, picked: Picked) {
        (self.picked, self.summary) = (picked, OnceLock::new());
    }
}

pub struct SelectionSummary {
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
