//! Three-way merging of levels: by object, then by field, and in terrain and foliage by sample and by plant.

mod values;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use transom_core::Id;

use self::values::merge_values;
use crate::three_way::pick;
use crate::tree::MAX_DEPTH;
use crate::{Kind, Level, Object};

/// The key of a level's [`Marker`]s.
const MARKERS: &str = "merge_conflicts";

/// Stands in a merged level where a text file would have conflict markers.
///
/// When two branches have several common ancestors, git merges those and uses the result as the base, conflicts and
/// all. A marker that the base has and neither side has shows that the base's value is only one ancestor's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Marker {
    object: Option<Id>,
    /// Differs from one merge to the next, or git could take a side that has the same bytes as the base for unchanged.
    merge: Id,
}

fn markers(level: &Level) -> BTreeSet<Marker> {
    level.unknown.get(MARKERS).and_then(|markers| Deserialize::deserialize(markers).ok()).unwrap_or_default()
}

fn set_markers(level: &mut Level, markers: BTreeSet<Marker>) {
    let fields = Arc::make_mut(&mut level.unknown);
    fields.remove(MARKERS);
    if !markers.is_empty() {
        fields.insert(MARKERS.into(), serde_json::json!(markers));
    }
}

/// For a level that git may use as the base of a further merge. `merge` is a random number.
pub fn record_conflicts(merged: &mut Level, conflicts: &[Conflict], merge: Id) {
    let new = conflicts.iter().map(|conflict| Marker { object: conflict.object, merge });
    set_markers(merged, new.chain(markers(merged)).collect());
}

/// Something that both sides have changed in different ways. Ours is kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conflict {
    /// None for the level's settings.
    pub object: Option<Id>,
    pub name: String,
    /// A path of keys, or what else is at odds.
    pub field: String,
}

/// Ours, if the fields do not make a whole together.
fn merge_fields<T: Clone + Serialize + DeserializeOwned>(sides: [&T; 3], at_odds: &mut Vec<String>) -> T {
    let values = sides.map(|side| serde_json::to_value(side).ok());
    let merged = merge_values(values.each_ref().map(Option::as_ref), "", at_odds);
    merged.and_then(|value| serde_json::from_value(value).ok()).unwrap_or_else(|| {
        at_odds.push("its fields do not fit together".into());
        sides[1].clone()
    })
}

fn merge_object(sides: [&Object; 3], at_odds: &mut Vec<String>) -> Object {
    if sides.iter().any(|side| side.kind_name() != sides[0].kind_name()) {
        at_odds.push("kind".into());
        return sides[1].clone();
    }
    // Chunks are merged apart from the rest, and not as text.
    let bare = sides.map(|side| {
        let mut bare = side.clone();
        match &mut bare.kind {
            Kind::Terrain(terrain) => terrain.chunks.clear(),
            Kind::Foliage(foliage) => foliage.chunks = Default::default(),
            _ => {}
        }
        bare
    });
    let mut merged = merge_fields(bare.each_ref(), at_odds);
    match (&mut merged.kind, sides.map(Object::terrain), sides.map(Object::foliage)) {
        (Kind::Terrain(terrain), [Some(base), Some(ours), Some(theirs)], _) => {
            terrain.merge_chunks([base, ours, theirs], at_odds)
        }
        (Kind::Foliage(foliage), _, [Some(base), Some(ours), Some(theirs)]) => {
            foliage.merge_chunks([base, ours, theirs], at_odds)
        }
        _ => {}
    }
    if merged.check().is_err() {
        at_odds.push("its fields do not fit together".into());
        return sides[1].clone();
    }
    merged
}

pub fn merge(sides @ [base, ours, theirs]: [&Level; 3]) -> (Level, Vec<Conflict>) {
    const AFTER_CRISS_CROSS: &str = "it was in conflict in an earlier merge, and the two sides now differ";
    let [of_base, of_ours, of_theirs] = sides.map(markers);
    let inherited = &of_ours | &of_theirs;
    let undecided = BTreeSet::from_iter(of_base.difference(&inherited).map(|marker| marker.object));
    let unknown = sides.map(|side| {
        let mut unmarked = side.clone();
        set_markers(&mut unmarked, BTreeSet::new());
        unmarked.unknown
    });
    let (mut at_odds, mut conflicts) = (Vec::new(), Vec::new());
    let mut merged = Level { unknown: unknown[1].clone(), ..ours.clone() };
    if !undecided.contains(&None) {
        merged.settings = merge_fields(sides.map(|side| &side.settings), &mut at_odds);
        merged.unknown = merge_fields(unknown.each_ref(), &mut at_odds);
    } else if ours.settings != theirs.settings || unknown[1] != unknown[2] {
        at_odds.push(AFTER_CRISS_CROSS.into());
    }
    set_markers(&mut merged, &inherited - &of_base);
    let mut note = |object: Option<Id>, fields: Vec<String>| {
        let known = object.and_then(|id| sides.iter().rev().find_map(|side| side.get(id)));
        let name = known
            .map_or("Level settings", |object| if object.name.is_empty() { object.kind_name() } else { &object.name });
        conflicts.extend(fields.into_iter().map(|field| Conflict { object, name: name.into(), field }));
    };
    note(None, at_odds);
    for id in
        BTreeSet::from_iter(base.objects.keys().chain(theirs.objects.keys()).chain(undecided.iter().flatten()).copied())
    {
        let (versions, mut at_odds) = (sides.map(|side| side.get(id)), Vec::new());
        if undecided.contains(&Some(id)) && versions[1] != versions[2] {
            note(Some(id), vec![AFTER_CRISS_CROSS.into()]);
            continue;
        }
        let object = pick(versions).map(Option::<&_>::cloned).unwrap_or_else(|| match versions {
            [Some(base), Some(ours), Some(theirs)] => Some(Arc::new(merge_object([base, ours, theirs], &mut at_odds))),
            [base, ours, _] => {
                at_odds.push(
                    if base.is_some() {
                        "one side deleted it, and the other changed it"
                    } else {
                        "both sides added it"
                    }
                    .into(),
                );
                ours.cloned()
            }
        });
        match object {
            Some(object) => merged.objects.insert_mut(id, object),
            None => drop(merged.objects.remove_mut(&id)),
        }
        note(Some(id), at_odds);
    }
    // Each side's tree is whole, but the two together may have an orphan or a circle.
    for id in Vec::from_iter(merged.objects.keys().copied()) {
        let Some((object, parent)) = merged.get(id).and_then(|object| Some((object.clone(), object.parent?))) else {
            continue;
        };
        let is_orphan = merged.get(parent).is_none() && sides.iter().any(|side| side.get(parent).is_some());
        let is_circular = std::iter::successors(Some(id), |id| merged.get(*id)?.parent).nth(MAX_DEPTH).is_some();
        let own = ours.get(id).map(|object| object.parent);
        if is_orphan || is_circular && own != Some(Some(parent)) {
            let parent = own.flatten().filter(|parent| merged.get(*parent).is_some());
            merged.objects.insert_mut(id, Arc::new(Object::clone(&object).under(parent)));
            note(Some(id), vec!["parent".into()]);
        }
    }
    (merged, conflicts)
}
