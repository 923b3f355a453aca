//! Replacing one material, model, prefab or class by another.

use std::collections::BTreeSet;
use std::sync::Arc;

use transom_core::{AssetPath, Id};
use transom_level::{Kind, Level, Object};

use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::index::usage::Usage;
use crate::query;

/// How many were changed.
#[derive(Debug, PartialEq)]
pub struct Replaced {
    pub objects: usize,
    pub prefabs: usize,
}

/// Within the selection, or with none in the whole level and in the files of its prefabs. Locked layers are left alone.
pub fn replace_usage(tx: &mut Transaction, usage: &Usage, with: &str) -> Result<Replaced, EditError> {
    let faces = tx.selected_faces().clone();
    let is_everywhere = tx.selection().is_empty() && faces.is_empty();
    let is_in_scope =
        |id: Id| is_everywhere || tx.is_affected(id) || faces.range((id, 0)..=(id, usize::MAX)).next().is_some();
    let users = tx.indexes().usage.users(usage).into_iter();
    let users = Vec::from_iter(users.filter(|id| is_in_scope(*id) && !tx.indexes().is_locked(*id)));
    let mut objects = query::copies_of(tx, users.iter().copied());
    for (id, object) in &mut objects {
        replace_in(tx, object, usage, with, |face| faces.is_empty() || faces.contains(&(*id, face)));
    }
    objects.retain(|(id, object)| tx.object(*id) != Some(object));

    // A prefab's file is shared with instances outside any selection.
    let holder = |id: &Id| tx.tree().lineage(*id).skip(1).find_map(|(_, object)| object.instance());
    let files = users.iter().filter(|_| is_everywhere).filter_map(holder).map(|instance| instance.prefab.clone());
    let rewritten = |path: AssetPath| Some((in_prefab(tx, &path, usage, with)?, path));
    let prefabs = Vec::from_iter(BTreeSet::from_iter(files).into_iter().filter_map(rewritten));
    let replaced = Replaced { objects: objects.len(), prefabs: prefabs.len() };
    tx.name_step("Replace");
    tx.put(objects)?;
    for (prefab, path) in prefabs {
        tx.rewrite_asset(&path, transom_level::write(&prefab))?;
    }
    Ok(replaced)
}

/// None if nothing changes, or its file is broken and the last good version stands in.
fn in_prefab(document: &Document, path: &AssetPath, usage: &Usage, with: &str) -> Option<Level> {
    let before = transom_level::read(&document.assets().read(path).ok()?).ok()?;
    let mut after = before.clone();
    for (id, object) in &before.objects {
        let mut object = Object::clone(object);
        replace_in(document, &mut object, usage, with, |_| true);
        after.objects.insert_mut(*id, Arc::new(object));
    }
    (after != before).then_some(after)
}

fn replace_in(document: &Document, object: &mut Object, usage: &Usage, with: &str, takes_face: impl Fn(usize) -> bool) {
    match (usage, &mut object.kind) {
        (Usage::Class(class), Kind::Entity(entity)) if entity.class == *class => entity.class = with.into(),
        (Usage::Class(_), _) => {}
        (Usage::Asset(asset), Kind::Brush(brush)) => {
            let material = document.indexes().game.stored_material(&with.into());
            for (index, face) in brush.faces.iter_mut().enumerate() {
                if face.shown_material() == asset.path && takes_face(index) {
                    face.paint(&material, query::role_for(document, &material));
                }
            }
        }
        (Usage::Asset(asset), _) => object.relink(document.schemas(), &asset.path, &with.into()),
    }
}
