//! TrenchBroom's linked groups: copies that share their contents, each with a matrix that says where it is.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use transom_codecs::map::{UNITS_PER_METRE, Z_UP_TO_Y_UP, numbers};
use transom_core::Id;
use transom_level::{Group, Kind, Motion, Object};

use super::Map;
use super::keys::Keys;
use crate::map_keys;

const LINK: &str = "_tb_linked_group_id";
/// Row by row, in the map's units and axes.
const MATRIX: &str = "_tb_transformation";
/// The keys that an entity does not share with its copies.
const PROTECTED: &str = "_tb_protected_properties";

fn link_of(object: &Object) -> Option<&str> {
    map_keys::text_of(&object.group()?.properties, LINK)
}

fn to_level() -> DAffine3 {
    DAffine3::from_mat3(Z_UP_TO_Y_UP / UNITS_PER_METRE)
}

/// In the level's units and axes.
fn matrix_of(group: &Group) -> DAffine3 {
    let stored = map_keys::text_of(&group.properties, MATRIX).and_then(numbers);
    let stored = stored.map_or(DMat4::IDENTITY, |rows| DMat4::from_cols_array(&rows).transpose());
    to_level() * DAffine3::from_mat4(stored) * to_level().inverse()
}

pub fn move_linked_group(group: &mut Group, motion: &Motion) {
    if group.properties.contains_key(LINK) && motion.affine() != DAffine3::IDENTITY {
        let stored = DMat4::from(to_level().inverse() * motion.affine() * matrix_of(group) * to_level());
        group.properties.insert(MATRIX.into(), map_keys::spaced(stored.transpose().to_cols_array()).into());
    }
}

/// Those whose contents a step has changed, innermost first, and one of each set. `before` has what it replaced.
pub fn edited_linked_groups(Map { level, tree, .. }: Map, before: &[(Id, Option<Arc<Object>>)]) -> Vec<Id> {
    let parents =
        before.iter().flat_map(|(id, old)| [level.get(*id), old.as_ref()]).filter_map(|object| object?.parent);
    let above = BTreeSet::from_iter(parents).into_iter().flat_map(|parent| tree.lineage(parent));
    let mut linked = BTreeMap::from_iter(above.filter_map(|(id, object)| Some((id, link_of(object)?))));
    // One that is new or has moved as a whole has the same contents.
    for (id, old) in before {
        let matrix = |object: Option<&Arc<Object>>| Some(matrix_of(object?.group()?));
        if matrix(old.as_ref()) != matrix(level.get(*id)) {
            linked.remove(id);
        }
    }
    let mut groups = Vec::from_iter(BTreeMap::from_iter(linked.into_iter().map(|(id, link)| (link, id))).into_values());
    groups.sort_by_key(|id| std::cmp::Reverse(tree.lineage(*id).count()));
    groups
}

/// Gives the other copies of a group its contents: objects to put, and with None to remove. Of those that they have
/// already, only the counterparts of `changed` are touched.
pub fn update_linked_copies(
    map: Map,
    group: Id,
    changed: &BTreeSet<Id>,
    new_id: &mut dyn FnMut() -> Id,
) -> Vec<(Id, Option<Object>)> {
    let Some((link, source)) = map.level.get(group).and_then(|object| link_of(object).zip(object.group())) else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    let is_nested = |id: Id| {
        map.tree.lineage(id).any(|(above, _)| above == group) || map.tree.lineage(group).any(|(above, _)| above == id)
    };
    for (id, copy) in map.level.objects.iter().filter(|(id, object)| link_of(object) == Some(link) && !is_nested(**id))
    {
        let affine = copy.group().map_or(DAffine3::NAN, matrix_of) * matrix_of(source).inverse();
        if affine.is_finite() && affine.matrix3.determinant() != 0.0 {
            Copier { map, affine, changed, new_id, edits: &mut edits }.match_children(group, *id);
        }
    }
    edits
}

struct Copier<'a, 'b> {
    map: Map<'a>,
    /// From the edited group to this copy.
    affine: DAffine3,
    changed: &'a BTreeSet<Id>,
    new_id: &'b mut dyn FnMut() -> Id,
    edits: &'b mut Vec<(Id, Option<Object>)>,
}

impl Copier<'_, '_> {
    /// Its kind and class.
    fn sort_of(&self, id: Id) -> String {
        self.map
            .level
            .get(id)
            .map(|object| format!("{} {}", object.kind_name(), Keys::of(object).class()))
            .unwrap_or_default()
    }

    /// The middle of all that is in it, on a fine grid.
    fn place_of(&self, id: Id, affine: DAffine3) -> [i64; 3] {
        let leaves = self.map.tree.families([id]).into_iter().filter(|id| !self.map.tree.has_children(*id));
        let points =
            Vec::from_iter(leaves.filter_map(|id| self.map.level.get(id)).flat_map(|object| match &object.kind {
                Kind::Brush(brush) => {
                    transom_geometry::Solid::new(brush.planes()).map(|solid| solid.vertices).unwrap_or_default()
                }
                Kind::Mesh(sheet) => sheet.points.clone(),
                _ => Vec::from_iter(object.transform().map(|transform| transform.position)),
            }));
        let middle = affine.transform_point3(points.iter().sum::<DVec3>() / points.len().max(1) as f64);
        (middle * 997.0).round().as_i64vec3().into()
    }

    /// A file says nothing of which object is a copy of which. Those in the same place are, and then the rest of a sort.
    fn match_children(&mut self, source: Id, copy: Id) {
        let tree = self.map.tree;
        let mut spare = BTreeMap::<_, Vec<Id>>::new();
        for id in tree.children(copy) {
            spare.entry((self.sort_of(id), self.place_of(id, DAffine3::IDENTITY))).or_default().insert(0, id);
        }
        let in_place =
            |id: Id| (id, spare.get_mut(&(self.sort_of(id), self.place_of(id, self.affine))).and_then(Vec::pop));
        let pairs = Vec::from_iter(tree.children(source).map(in_place));
        let mut spare = BTreeMap::from_iter(
            spare.into_iter().flat_map(|((sort, _), ids)| ids.into_iter().map(move |id| (id, sort.clone()))),
        );
        for (id, counterpart) in pairs {
            let of_sort = || {
                let sort = self.sort_of(id);
                spare.extract_if(.., |_, own| *own == sort).next().map(|(id, _)| id)
            };
            let counterpart = counterpart.or_else(of_sort);
            let own = counterpart.unwrap_or_else(&mut *self.new_id);
            if counterpart.is_none() || self.changed.contains(&id) {
                self.edits.extend(self.copied(id, counterpart).map(|object| (own, Some(object.under(Some(copy))))));
            }
            self.match_children(id, own);
        }
        self.edits.extend(tree.families(spare.into_keys()).into_iter().map(|id| (id, None)));
    }

    fn copied(&self, id: Id, counterpart: Option<Id>) -> Option<Object> {
        let (factors, turn, offset) = self.affine.to_scale_rotation_translation();
        let (pivot, (axis, radians)) = (DVec3::ZERO, turn.to_axis_angle());
        let motions = [
            Motion::Scale { pivot, frame: DQuat::IDENTITY, factors },
            Motion::Turn { pivot, axis, degrees: radians.to_degrees() },
            Motion::Move(offset),
        ];
        let source = self.map.level.get(id)?;
        let mut object = Object::clone(source);
        for motion in &motions {
            object = motion.applied_to(&object, true);
            object.group_mut().into_iter().for_each(|group| move_linked_group(group, motion));
        }
        let old = counterpart.and_then(|id| self.map.level.get(id));
        let (keys, old_keys) = (Keys::of(source), old.map(|old| Keys::of(old)).unwrap_or_default());
        for key in keys.text(PROTECTED).split(';').chain(old_keys.text(PROTECTED).split(';')).chain([PROTECTED]) {
            if key == "targetname" {
                object.name = old.map(|old| old.name.clone()).unwrap_or_default();
            } else if let Some(entity) = object.entity_mut() {
                entity.properties.remove(key);
                entity.properties.extend(old_keys.0.get(key).map(|value| (key.into(), value.clone())));
            }
        }
        Some(object)
    }
}
