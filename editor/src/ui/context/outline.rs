//! The level's objects in the Outliner's order. It grows with the level, so the job that opens one builds it.

use std::collections::{BTreeSet, HashMap};

use transom_core::{AssetPath, Id, Role};
use transom_document::Document;
use transom_level::{Kind, Object};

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

    /// A plain brush with no name goes by the material that most of its faces have.
    pub fn label<'a>(document: &'a Document, object: &'a Object) -> &'a str {
        let plain = object.brush().filter(|brush| object.name.is_empty() && brush.content() == Role::Solid);
        let materials = || plain.iter().flat_map(|brush| &brush.faces).map(|face| &face.material).take(12);
        let most = materials().max_by_key(|material| materials().filter(|other| other == material).count());
        most.map_or_else(|| object.label(document.schemas()), AssetPath::stem)
    }

    pub fn follow(&mut self, document: &Document, changed: impl Iterator<Item = Id>) {
        for id in changed {
            let key = document.level().get(id).map(|object| {
                let class =
                    object.entity().map_or(if object.brush().is_some() { "brush" } else { "" }, |entity| &entity.class);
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
                    format!("{}\0{class}", Self::label(document, object)).to_lowercase(),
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

    /// The children, in runs that have the same label.
    pub fn runs(&self, parent: Option<Id>) -> Vec<Vec<Id>> {
        let from_first = self.sorted.range(((parent, 0, String::new()), Id(0))..);
        let children = Vec::from_iter(from_first.take_while(|(key, _)| key.0 == parent));
        children.chunk_by(|one, next| one.0 == next.0).map(|run| run.iter().map(|(_, id)| *id).collect()).collect()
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
