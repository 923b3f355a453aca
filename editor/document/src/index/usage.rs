//! Which objects use each asset, class and name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::discriminant;

use transom_core::{AssetRef, Id, Schemas};
use transom_level::Object;

/// Something that objects of the level use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Asset(AssetRef),
    Class(String),
}

fn set_user<K: Ord>(users: &mut BTreeMap<K, BTreeSet<Id>>, key: K, id: Id, is_user: bool) {
    if is_user {
        users.entry(key).or_default().insert(id);
    } else if users.get_mut(&key).is_some_and(|users| users.remove(&id) && users.is_empty()) {
        users.remove(&key);
    }
}

#[derive(Default)]
pub struct UsageIndex {
    assets: BTreeMap<AssetRef, BTreeSet<Id>>,
    pub(crate) classes: BTreeMap<String, BTreeSet<Id>>,
    name_counts: HashMap<String, usize>,
    /// Grows when an object comes, goes, or changes its kind, its class or its assets.
    pub(crate) revision: u64,
}

impl UsageIndex {
    pub(super) fn update(&mut self, id: Id, before: Option<&Object>, now: Option<&Object>, schemas: &Schemas) {
        let [old, new] =
            [before, now].map(|object| Vec::from_iter(object.into_iter().flat_map(|own| own.references(schemas))));
        let [old_kind, new_kind] = [before, now].map(|object| {
            object.map(|object| (discriminant(&object.kind), object.entity().map(|entity| &entity.class)))
        });
        let has_other_assets = old != new;
        if has_other_assets || old_kind != new_kind {
            self.revision += 1;
        }
        if has_other_assets {
            old.into_iter().for_each(|asset| set_user(&mut self.assets, asset, id, false));
            new.into_iter().for_each(|asset| set_user(&mut self.assets, asset, id, true));
        }
        for (object, is_added) in [(before, false), (now, true)] {
            let Some(object) = object else { continue };
            if let Some(entity) = object.entity() {
                set_user(&mut self.classes, entity.class.clone(), id, is_added);
            }
            if !object.name.is_empty() {
                let count = self.name_counts.entry(object.name.clone()).or_default();
                *count = count.saturating_add_signed(if is_added { 1 } else { -1 });
            }
        }
    }

    fn has_name(&self, name: &str) -> bool {
        self.name_counts.get(name).is_some_and(|count| *count > 0)
    }

    /// Each with the number of objects that use it.
    pub fn usages(&self) -> impl Iterator<Item = (Usage, usize)> {
        let assets = self.used_assets().iter().map(|(asset, users)| (Usage::Asset(asset.clone()), users.len()));
        assets.chain(self.classes.iter().map(|(class, users)| (Usage::Class(class.clone()), users.len())))
    }

    pub fn entities(&self) -> impl Iterator<Item = Id> {
        self.classes.values().flatten().copied()
    }

    pub fn users(&self, usage: &Usage) -> BTreeSet<Id> {
        let users = match usage {
            Usage::Asset(asset) => self.used_assets().get(asset),
            Usage::Class(class) => self.classes.get(class),
        };
        users.cloned().unwrap_or_default()
    }

    /// The assets that objects name, each with those objects.
    pub fn used_assets(&self) -> &BTreeMap<AssetRef, BTreeSet<Id>> {
        &self.assets
    }

    /// "Box" becomes "Box 2", or the next number that neither the level nor `taken` has.
    pub(crate) fn unused_name(&self, name: &str, taken: &mut HashSet<String>) -> String {
        if !self.has_name(name) {
            return name.into();
        }
        let numbered = name.rsplit_once(' ').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
        let (stem, number) = numbered.unwrap_or((name, 1));
        let mut names = (u64::from(number) + 1..).map(|number| format!("{stem} {number}"));
        names.find(|name| !self.has_name(name) && taken.insert(name.clone())).unwrap_or_default()
    }
}
