//! Finding, selecting and replacing by material, model, prefab or class.

use std::collections::BTreeSet;

use transom_formats::level::{Face, Kind};
use transom_formats::{AssetKind, AssetRef, Id};

use crate::{Document, Refusal};

/// Something that objects of the level use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Asset(AssetRef),
    Class(String),
}

impl Document {
    /// Each with the number of objects that use it.
    pub fn usages(&self) -> impl Iterator<Item = (Usage, usize)> {
        let assets = self.used_assets().iter().map(|(asset, users)| (Usage::Asset(asset.clone()), users.len()));
        assets.chain(self.checks.classes.iter().map(|(class, users)| (Usage::Class(class.clone()), users.len())))
    }

    fn users(&self, usage: &Usage) -> BTreeSet<Id> {
        let users = match usage {
            Usage::Asset(asset) => self.used_assets().get(asset),
            Usage::Class(class) => self.checks.classes.get(class),
        };
        users.cloned().unwrap_or_default()
    }

    /// How many of its users are members of prefabs, which only editing those can change.
    pub fn users_in_prefabs(&self, usage: &Usage) -> usize {
        self.users(usage).into_iter().filter(|id| !self.owns(*id)).count()
    }

    /// For a material, its faces if it has any. A member of a prefab is selected as its instance.
    pub fn select_users(&mut self, usage: &Usage) {
        let users: Vec<Id> = self.users(usage).into_iter().filter(|id| self.is_seen(*id)).collect();
        if let Usage::Asset(AssetRef { kind: AssetKind::Material, path }) = usage {
            let faces = users.iter().flat_map(|id| self.faces_of(*id));
            self.select_faces(
                faces.filter(|it| self.face(*it).is_some_and(|it| it.shown_material() == *path)).collect::<Vec<_>>(),
            );
            if !self.selected_faces().is_empty() {
                return;
            }
        }

        self.select(users.into_iter().filter_map(|id| self.holder_of(id)).collect::<Vec<_>>());
    }

    /// Within the selection if there is one. Prefabs and locked layers are left alone. Gives the number of objects
    /// changed.
    pub fn replace(&mut self, usage: &Usage, with: &str) -> Result<usize, Refusal> {
        let (faces, schemas) = (self.selected_faces().clone(), self.schemas().clone());
        let is_in_scope = |id: Id| match self.selection().is_empty() {
            true => faces.is_empty() || faces.range((id, 0)..=(id, usize::MAX)).next().is_some(),
            false => self.is_affected(id),
        };
        let mut objects =
            self.copies_of(self.users(usage).into_iter().filter(|id| is_in_scope(*id) && !self.is_locked(*id)));
        for (id, object) in &mut objects {
            match (usage, &mut object.kind) {
                (Usage::Class(_), Kind::Entity(entity)) => entity.class = with.into(),
                (Usage::Class(_), _) => {}
                (Usage::Asset(asset), Kind::Brush(brush)) => {
                    let is_wanted = |(index, face): &(usize, &mut Face)| {
                        face.shown_material() == asset.path && (faces.is_empty() || faces.contains(&(*id, *index)))
                    };
                    brush
                        .faces
                        .iter_mut()
                        .enumerate()
                        .filter(is_wanted)
                        .for_each(|(_, face)| face.paint(&with.into(), self.role_for(&with.into())));
                }
                (Usage::Asset(asset), _) => object.relink(&schemas, &asset.path, &with.into()),
            }
        }
        objects.retain(|(id, object)| self.object(*id) != Some(object));
        let count = objects.len();
        self.edit("Replace", |document| document.put(objects)).map(|()| count)
    }
}
