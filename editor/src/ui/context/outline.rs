//! The level's objects in the Outliner's order. It grows with the level, so the job that opens one builds it.

use std::collections::{BTreeSet, HashMap};

use transom_core::Id;
use transom_document::Document;
use transom_level::Kind;

/// Its parent, the place of its kind, and in lower case its label and its class.
type SortKey = (Option<Id>, u8, String);

#[derive(Default)]
pub struct Outline {
    keys: HashMap<Id, SortKey>,
    sorted: BTreeSet<(SortKey, Id)>,
    /// Grows when a name, a parent or the set of objects changes, and not when an object moves.
    pub revision: u64,
}

impl Outline {
    pub fn new(document: &Document) -> Self {
        let mut outline = Self::default();
        outline.follow(document, document.level().objects.keys().copied());
        outline
    }

    pub fn follow(&mut self, document: &Document, changed: impl Iterator<Item = Id>) {
        for id in changed {
            let key = document.level().get(id).map(|object| {
                let class = object.entity().map_or("", |entity| &entity.class);
                let place = match object.kind {
                    _ if object.is_layer() => 0,
                    Kind::Group(_) | Kind::Prefab(_) | Kind::Terrain(_) | Kind::Foliage(_) => 1,
                    Kind::Spline(_) | Kind::Array(_) => 1,
                    Kind::Entity(_) => 2,
                    Kind::Model(_) => 3,
                    Kind::Brush(_) | Kind::Mesh(_) | Kind::Shape(_) => 4,
                };
                (
                    object.parent.filter(|parent| document.owns(*parent)),
                    place,
                    format!("{}\0{class}", object.label(document.schemas())).to_lowercase(),
                )
            });
            if key.as_ref() != self.keys.get(&id) {
                self.keys.remove(&id).map(|old| self.sorted.remove(&(old, id)));
                self.sorted.extend(key.clone().map(|key| (key, id)));
                self.keys.extend(key.map(|key| (id, key)));
                self.revision += 1;
            }
        }
    }

    pub fn children(&self, parent: Option<Id>) -> impl Iterator<Item = Id> {
        let from_first = self.sorted.range(((parent, 0, String::new()), Id(0))..);
        from_first.take_while(move |(key, _)| key.0 == parent).map(|(_, id)| *id)
    }

    /// Those whose labels or classes hold every word.
    pub fn search(&self, query: &str) -> impl Iterator<Item = Id> {
        let query = query.to_lowercase();
        let found = self
            .sorted
            .iter()
            .filter(move |((.., label), _)| query.split_whitespace().all(|word| label.contains(word)));
        found.map(|(_, id)| *id)
    }
}
