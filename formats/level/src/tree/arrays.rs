//! The copies that arrays make. Each object of a source has its own, so an edit to one renews only those.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use transom_core::Id;

use super::{MAX_MEMBERS, MAX_OBJECTS, Omission, Touched, Tree};
use crate::generate::{copy_id, placements};
use crate::{Kind, Motion, Object};

/// Of the level's own objects.
#[derive(Default)]
pub(super) struct Arrays {
    all: BTreeSet<Id>,
    /// Those that have copies and name other objects, which may come into their array or leave it.
    pub linked: BTreeSet<Id>,
}

impl Arrays {
    pub fn has_any(&self) -> bool {
        !self.all.is_empty()
    }
}

impl Tree {
    /// Those that it is in, the innermost first, each with what takes the source to each copy.
    fn arrays_above(&self, id: Id, known: &mut HashMap<Id, Arc<[[Motion; 2]]>>) -> Vec<(Id, Arc<[[Motion; 2]]>)> {
        let arrays = self.lineage(id).skip(1).filter_map(|(id, object)| Some((id, object.array()?)));
        let with_placements = |(id, array): (Id, &crate::Array)| {
            let make = || placements(array, array.spline().and_then(|spline| self.get(spline)?.spline())).into();
            (id, known.entry(id).or_insert_with(make).clone())
        };
        arrays.map(with_placements).collect()
    }

    /// Of some objects of the tree, by all the arrays that each is in.
    pub(super) fn copies(&self, sources: &[Id]) -> Result<Vec<(Id, Object)>, Omission> {
        let mut known = HashMap::new();
        let sources = sources.iter().filter_map(|id| Some((*id, self.get(*id)?)));
        let sources = sources.filter(|(_, object)| !matches!(object.kind, Kind::Terrain(_) | Kind::Foliage(_)));
        let sources = sources.map(|(id, object)| (id, object, self.arrays_above(id, &mut known)));
        let sources = Vec::from_iter(sources.filter(|(.., arrays)| !arrays.is_empty()));
        let count = |arrays: &[(Id, Arc<[_]>)]| {
            arrays.iter().fold(1usize, |count, (_, all)| count.saturating_mul(all.len() + 1))
        };
        match sources.iter().fold(0usize, |total, (.., arrays)| total.saturating_add(count(arrays) - 1)) {
            total if total > MAX_MEMBERS => return Err(Omission::TooLarge),
            total if total + self.count() > MAX_OBJECTS => return Err(Omission::LevelFull),
            _ => {}
        }
        let mut copies = Vec::new();
        for (id, object, arrays) in &sources {
            for number in 1..count(arrays) {
                // Its place in each array, as the digits of a number. At 0 it is the source there.
                let digits = arrays.iter().scan(number, |rest, (array, all)| {
                    let digit = std::mem::replace(rest, *rest / (all.len() + 1)) % (all.len() + 1);
                    Some(digit.checked_sub(1).map(|copy| (*array, copy, all[copy])))
                });
                copies.push(self.copy(*id, object, &Vec::from_iter(digits.flatten())).map_err(Omission::Invalid)?);
            }
        }
        Ok(copies)
    }

    fn copy(&self, id: Id, source: &Object, places: &[(Id, usize, [Motion; 2])]) -> Result<(Id, Object), &'static str> {
        let renamed = |id: Id| {
            let holding =
                places.iter().filter(|(array, ..)| self.lineage(id).skip(1).any(|(above, _)| above == *array));
            holding.fold(id, |id, (array, copy, _)| copy_id(*array, *copy, id))
        };
        let mut motions = places.iter().flat_map(|(.., motions)| motions);
        let mut copy = motions.try_fold(source.clone(), |object, motion| motion.try_apply(&object, true))?;
        copy.parent = copy.parent.map(renamed);
        copy.retarget_by(&renamed);
        if let Some(group) = copy.group_mut() {
            (group.layer, group.editing) = (false, None);
        }
        copy.check().map(|()| (renamed(id), copy))
    }

    /// The level's other objects whose copies may be different now that `id`, and with it `touched`, has changed.
    pub(super) fn follow_arrays(&mut self, id: Id, before: Option<&Object>, touched: &[Touched]) -> BTreeSet<Id> {
        let now = self.objects.get(&id).map(Arc::as_ref);
        let had_arrays = self.arrays.has_any();
        if now.and_then(Object::array).is_some() {
            self.arrays.all.insert(id);
        } else {
            self.arrays.all.remove(&id);
        }
        if !had_arrays && !self.arrays.has_any() {
            return BTreeSet::new();
        }
        let is_moved = before.map(|object| object.parent) != now.map(|object| object.parent);
        let is_changed = is_moved || before.and_then(Object::array) != now.and_then(Object::array);
        let is_spline = |object: Option<&Arc<Object>>| object.is_some_and(|object| object.spline().is_some());
        let splines = touched.iter().filter(|(id, before)| is_spline(before.as_ref()) || is_spline(self.get(*id)));
        let splines = BTreeSet::from_iter(splines.map(|(id, _)| *id));
        let follows =
            |array: &Id| self.get(*array).and_then(|own| own.array()?.spline()).is_some_and(|id| splines.contains(&id));
        let following = self.arrays.all.iter().take_while(|_| !splines.is_empty()).copied().filter(follows);
        let holders = following.chain(is_changed.then_some(id));
        let is_in_array = |id: Id| self.lineage(id).any(|(_, above)| above.array().is_some());
        let mut stale = self.families(holders.flat_map(|holder| self.children(holder)));
        stale.retain(|id| !self.sources.contains_key(id) && (self.members.contains_key(id) || is_in_array(*id)));
        if is_moved && [before, now].iter().flatten().filter_map(|object| object.parent).any(is_in_array) {
            stale.extend(&self.arrays.linked);
        }
        stale
    }
}
