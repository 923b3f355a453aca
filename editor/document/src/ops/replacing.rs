//! Replacing one material, model, prefab or class by another.

use transom_core::Id;
use transom_level::{Face, Kind};

use crate::document::Transaction;
use crate::error::EditError;
use crate::index::usage::Usage;
use crate::query;

/// Within the selection if there is one. Prefabs and locked layers are left alone. Gives the number of objects
/// changed.
pub fn replace_usage(tx: &mut Transaction, usage: &Usage, with: &str) -> Result<usize, EditError> {
    let (faces, schemas) = (tx.selected_faces().clone(), tx.schemas().clone());
    let is_in_scope = |id: Id| {
        if tx.selection().is_empty() {
            faces.is_empty() || faces.range((id, 0)..=(id, usize::MAX)).next().is_some()
        } else {
            tx.is_affected(id)
        }
    };
    let mut objects = query::copies_of(
        tx,
        tx.indexes().usage.users(usage).into_iter().filter(|id| is_in_scope(*id) && !tx.indexes().is_locked(*id)),
    );
    for (id, object) in &mut objects {
        match (usage, &mut object.kind) {
            (Usage::Class(_), Kind::Entity(entity)) => entity.class = with.into(),
            (Usage::Class(_), _) => {}
            (Usage::Asset(asset), Kind::Brush(brush)) => {
                let material = tx.indexes().game.stored_material(&with.into());
                let is_wanted = |(index, face): &(usize, &mut Face)| {
                    face.shown_material() == asset.path && (faces.is_empty() || faces.contains(&(*id, *index)))
                };
                brush
                    .faces
                    .iter_mut()
                    .enumerate()
                    .filter(is_wanted)
                    .for_each(|(_, face)| face.paint(&material, query::role_for(tx, &material)));
            }
            (Usage::Asset(asset), _) => object.relink(&schemas, &asset.path, &with.into()),
        }
    }
    objects.retain(|(id, object)| tx.object(*id) != Some(object));
    let count = objects.len();
    tx.name_step("Replace");
    tx.put(objects).map(|()| count)
}
