//! Three-way merging of levels: by object, then by field, and in terrain and foliage by sample and by plant.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::tree::MAX_DEPTH;
use super::{Kind, Level, Object};
use crate::Id;

/// Lists whose order means nothing, so that each side may add and remove elements.
const SETS: [&str; 4] = ["wires", "asset_roots", crate::grid::PAINTED[0], crate::grid::PAINTED[1]];

/// Something that both sides have changed in different ways. Ours is kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Conflict {
    /// None for the level's settings.
    pub object: Option<Id>,
    pub name: String,
    /// A path of keys, or what else is at odds.
    pub field: String,
}

/// Whichever side has changed. None if both have, differently.
pub(super) fn pick<T: PartialEq>([base, ours, theirs]: [T; 3]) -> Option<T> {
    if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
}

/// What neither side has removed, and what either has added. `has` asks a side by its place.
pub(super) fn merge_sets<T: Clone>([_, ours, theirs]: [&[T]; 3], has: impl Fn(usize, &T) -> bool) -> Vec<T> {
    let kept = ours.iter().filter(|it| !has(0, it) || has(2, it));
    kept.chain(theirs.iter().filter(|it| !has(0, it) && !has(1, it))).cloned().collect()
}

fn merge_values(
    sides @ [base, ours, theirs]: [Option<&Value>; 3],
    path: &str,
    at_odds: &mut Vec<String>,
) -> Option<Value> {
    if let Some(picked) = pick(sides) {
        return picked.cloned();
    }
    let (key, within) = (path.rsplit('.').next().unwrap_or_default(), |key: &str| format!("{path}.{key}"));
    let lists = sides.map(|it| it.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
    if sides.iter().flatten().all(|it| it.is_object()) && (key == "properties" || ours.and(theirs).is_some()) {
        let keys = BTreeSet::from_iter(sides.iter().flatten().filter_map(|it| it.as_object()).flat_map(Map::keys));
        let field =
            |key: &String| Some((key.clone(), merge_values(sides.map(|it| it?.get(key)), &within(key), at_odds)?));
        return Some(keys.into_iter().filter_map(field).collect::<Map<_, _>>().into());
    }
    if SETS.contains(&key) && sides.iter().flatten().all(|it| it.is_array()) {
        // Two different changes to one wire would else leave two wires.
        let is_rewritten = lists[0].iter().any(|it| !lists[1].contains(it) && !lists[2].contains(it));
        if key != "wires" || !is_rewritten || lists[1..].iter().any(|list| list.iter().all(|it| lists[0].contains(it)))
        {
            return Some(merge_sets(lists, |side, it| lists[side].contains(it)).into());
        }
    }
    // Two new shapes may not make a solid together.
    let shapes = lists.map(|faces| Vec::from_iter(faces.iter().map(|face| face.get("points"))));
    if key == "faces" && base.is_some() && lists.iter().all(|it| it.len() == lists[0].len()) && pick(shapes).is_some() {
        let face = |index: usize| merge_values(lists.map(|it| it.get(index)), &within(&index.to_string()), at_odds);
        return Some((0..lists[0].len()).filter_map(face).collect());
    }
    at_odds.push(path.trim_start_matches('.').into());
    ours.cloned()
}

/// Ours, if the fields do not make a whole together.
fn merge_fields<T: Clone + Serialize + DeserializeOwned>(sides: [&T; 3], at_odds: &mut Vec<String>) -> T {
    let values = sides.map(|side| serde_json::to_value(side).ok());
    let merged = merge_values(values.each_ref().map(Option::as_ref), "", at_odds);
    merged.and_then(|it| serde_json::from_value(it).ok()).unwrap_or_else(|| {
        at_odds.push("its fields do not fit together".into());
        sides[1].clone()
    })
}

fn merge_object(sides: [&Object; 3], at_odds: &mut Vec<String>) -> Object {
    if sides.iter().any(|it| it.kind_name() != sides[0].kind_name()) {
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
    let (mut at_odds, mut conflicts) = (Vec::new(), Vec::new());
    let mut merged = Level {
        settings: merge_fields(sides.map(|it| &it.settings), &mut at_odds),
        unknown: merge_fields(sides.map(|it| &it.unknown), &mut at_odds),
        objects: ours.objects.clone(),
    };
    let mut note = |object: Option<Id>, fields: Vec<String>| {
        let known = object.and_then(|id| sides.iter().rev().find_map(|it| it.get(id)));
        let name = known.map_or("Level settings", |it| if it.name.is_empty() { it.kind_name() } else { &it.name });
        conflicts.extend(fields.into_iter().map(|field| Conflict { object, name: name.into(), field }));
    };
    note(None, at_odds);
    for id in BTreeSet::from_iter(base.objects.keys().chain(theirs.objects.keys()).copied()) {
        let (versions, mut at_odds) = (sides.map(|it| it.get(id)), Vec::new());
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
        let Some((object, parent)) = merged.get(id).and_then(|it| Some((it.clone(), it.parent?))) else { continue };
        let is_orphan = merged.get(parent).is_none() && sides.iter().any(|it| it.get(parent).is_some());
        let is_circular = std::iter::successors(Some(id), |id| merged.get(*id)?.parent).nth(MAX_DEPTH).is_some();
        let own = ours.get(id).map(|it| it.parent);
        if is_orphan || is_circular && own != Some(Some(parent)) {
            let parent = own.flatten().filter(|it| merged.get(*it).is_some());
            merged.objects.insert_mut(id, Arc::new(Object::clone(&object).under(parent)));
            note(Some(id), vec!["parent".into()]);
        }
    }
    (merged, conflicts)
}
