//! Three-way merging of an object's fields, as JSON.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::DVec3;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::three_way::pick;

/// Lists to which each side may add, and from which each may remove.
const LISTS: [&str; 4] = ["wires", "asset_roots", crate::PAINTED[0], crate::PAINTED[1]];

/// Adds the path of each field that is at odds to `at_odds`, and keeps ours there.
pub(crate) fn merge_values(
    sides @ [base, ours, theirs]: [Option<&Value>; 3],
    path: &str,
    at_odds: &mut Vec<String>,
) -> Option<Value> {
    if let Some(picked) = pick(sides) {
        return picked.cloned();
    }
    let (key, within) = (path.rsplit('.').next().unwrap_or_default(), |key: &str| format!("{path}.{key}"));
    let lists = sides.map(|side| side.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
    if sides.iter().flatten().all(|side| side.is_object()) && (key == "properties" || ours.and(theirs).is_some()) {
        let keys = BTreeSet::from_iter(sides.iter().flatten().filter_map(|side| side.as_object()).flat_map(Map::keys));
        let field =
            |key: &String| Some((key.clone(), merge_values(sides.map(|side| side?.get(key)), &within(key), at_odds)?));
        return Some(keys.into_iter().filter_map(field).collect::<Map<_, _>>().into());
    }
    if LISTS.contains(&key)
        && sides.iter().flatten().all(|side| side.is_array())
        && let Some(merged) = merge_lists(lists, key == "wires")
    {
        return Some(merged.into());
    }
    let is_in_step = match path {
        ".faces" => can_merge_by_face(lists),
        ".points" | ".layers" => lists.iter().all(|list| list.len() == lists[0].len()),
        _ => false,
    };
    if base.is_some() && is_in_step {
        let element =
            |index: usize| merge_values(lists.map(|list| list.get(index)), &within(&index.to_string()), at_odds);
        return Some((0..lists[0].len()).filter_map(element).collect());
    }
    at_odds.push(path.trim_start_matches('.').into());
    ours.cloned()
}

/// An element, and how many equal ones come before it.
type Numbered<'a> = (&'a Value, usize);

fn numbered(list: &[Value]) -> Vec<Numbered<'_>> {
    let mut counts = HashMap::new();
    list.iter().map(|value| (value, *counts.entry(value).and_modify(|count| *count += 1).or_insert(0))).collect()
}

/// Keeps each side's removals, additions and order. None if they are at odds.
fn merge_lists(lists: [&[Value]; 3], are_editable: bool) -> Option<Vec<Value>> {
    let lists = lists.map(numbered);
    let [in_base, in_ours, in_theirs] = lists.each_ref().map(|list| HashSet::<_>::from_iter(list.iter().copied()));
    // Elements have no ids, so an edit is a removal and an addition. What both sides removed, either may have edited.
    if are_editable
        && in_base.iter().any(|element| !in_ours.contains(element) && !in_theirs.contains(element))
        && &in_ours - &in_base != &in_theirs - &in_base
    {
        return None;
    }
    let is_kept = |element: &Numbered| [&in_base, &in_ours, &in_theirs].iter().all(|side| side.contains(element));
    let kept = pick(lists.each_ref().map(|list| Vec::from_iter(list.iter().copied().filter(is_kept))))?;
    // An addition stays in front of the kept element that followed it.
    let mut additions = HashMap::<Option<Numbered>, Vec<Numbered>>::new();
    for (list, known) in [(&lists[2], &in_ours), (&lists[1], &in_base)] {
        let mut next = None;
        for element in list.iter().rev() {
            if is_kept(element) {
                next = Some(*element);
            } else if !in_base.contains(element) && !known.contains(element) {
                additions.entry(next).or_default().push(*element);
            }
        }
    }
    let places = kept.into_iter().map(Some).chain([None]);
    let merged = places.flat_map(|place| additions.remove(&place).into_iter().flatten().rev().chain(place));
    Some(merged.map(|(value, _)| value.clone()).collect())
}

/// Two new shapes may not make a solid together, and reshaping may put the faces in another order.
fn can_merge_by_face(lists: [&[Value]; 3]) -> bool {
    let points = |face: &Value| <[DVec3; 3]>::deserialize(&face["points"]).unwrap_or_default();
    let shapes = lists.map(|faces| Vec::from_iter(faces.iter().map(points)));
    let Some(changed) = pick(shapes.each_ref()).filter(|changed| changed.len() == shapes[0].len()) else {
        return false;
    };
    let pairs = || shapes[0].iter().zip(changed);
    let normal = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).normalize_or_zero();
    let faces_same_way = pairs().all(|(old, new)| normal(old).dot(normal(new)) > 0.7);
    let middle = |points: &[DVec3; 3]| points.iter().sum::<DVec3>() / 3.0;
    let is_rigid = pairs().all(|(old, new)| {
        let keeps_distance =
            |(other, moved)| (middle(old).distance(middle(other)) - middle(new).distance(middle(moved))).abs() < 1e-6;
        pairs().all(keeps_distance)
    });
    faces_same_way || is_rigid
}
