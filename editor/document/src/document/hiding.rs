//! What the designer keeps out of sight while editing.

use super::Document;
use crate::index::set_member;

pub(crate) fn deselect_unseen(document: &mut Document) {
    let faces = Vec::from_iter(document.selected_faces().iter().copied().filter(|(id, _)| document.is_seen(*id)));
    let objects = Vec::from_iter(document.selection().iter().copied().filter(|id| document.is_seen(*id)));
    if faces.is_empty() { document.select(objects) } else { document.select_faces(faces) }
}

/// Hides what lies wholly above a height, such as roofs and upper floors.
pub fn set_cut_height(document: &mut Document, height: Option<f32>) {
    document.indexes.visibility.set_cut_height(height, &document.indexes.tree, &document.indexes.shapes);
    deselect_unseen(document);
}

/// For a kind that `query::icon_kinds` gives.
pub fn show_icons_of(document: &mut Document, kind: &str, is_shown: bool) {
    set_member(&mut document.indexes.visibility.iconless, kind.to_owned(), !is_shown);
}
