//! What the interface asks of the selection in every frame, worked out once, and of bounded size.

use std::collections::BTreeSet;

use transom_core::Id;
use transom_level::Kind;

use super::selection;
use crate::document::Document;
use crate::model::selection::SelectionSummary;

/// A selection of more objects or faces is vast: it is shown by a sample.
const MOST_IN_FULL: usize = 3000;
/// Fewer, since objects that lie far apart in memory are slow to read.
const SAMPLE_SIZE: usize = 1000;

/// Spread over all, but at no even step, which a regular level could fall in with.
fn sample<T: Copy>(all: &BTreeSet<T>) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut sample = Vec::from_iter(all.iter().copied());
    if all.len() > MOST_IN_FULL {
        sample.retain(|_| random.usize(..all.len()) < SAMPLE_SIZE);
    }
    sample
}

pub fn selection_summary(document: &Document) -> &SelectionSummary {
    document.selection.summary.get_or_init(|| {
        let all = document.affected();
        let (selected, affected) = (sample(document.selection()), sample(&all));
        let of_brushes = affected
            .iter()
            .filter(|id| selection::is_edited_with_selection(document, **id))
            .flat_map(|id| document.shapes().faces_of(*id));
        let holder = |id: Id| {
            let family = document.tree().families([id]);
            Some((id, (document.shapes().bounds_of(family.iter().copied())?, document.shapes().extent_of(family)?)))
        };
        let is_vast = all.len().max(document.selected_faces().len()) > MOST_IN_FULL;
        SelectionSummary {
            is_vast,
            extent: document.shapes().extent_of(all),
            faces: sample(document.selected_faces()).into_iter().chain(of_brushes).collect(),
            holders: selected
                .iter()
                .copied()
                .filter(|id| document.tree().has_children(*id))
                .filter_map(holder)
                .collect(),
            has_models: document.selected().any(|(_, object)| matches!(object.kind, Kind::Model(_))),
            key_links: if is_vast { BTreeSet::new() } else { document.indexes().key_links(&affected) },
            selected,
            affected,
        }
    })
}
