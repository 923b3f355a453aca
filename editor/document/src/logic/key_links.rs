//! The links that a map's keys make to and from entities of unknown classes, which can have no wires.

use std::collections::BTreeSet;

use transom_formats::Id;

use crate::Document;

impl Document {
    /// Those that start or end at one of some objects, which are in order. Each is a sender and a receiver.
    pub(crate) fn key_links(&self, ids: &[Id]) -> BTreeSet<[Id; 2]> {
        let is_given = |id: &Id| ids.binary_search(id).is_ok();
        let any_is_named = ids.iter().filter_map(|id| self.object(*id)).any(|it| !it.name.is_empty());
        let senders = self.checks.key_targets.iter().filter(|(sender, _)| any_is_named || is_given(sender));
        let named = senders.flat_map(|(sender, names)| names.iter().map(move |name| (*sender, name)));
        let links =
            named.flat_map(|(from, name)| self.checks.names.matching(name).into_iter().map(move |to| [from, to]));
        let is_unwired = |ends: &[Id; 2]| ends[0] != ends[1] && ends.iter().any(|id| self.class_of(*id).is_none());
        links.filter(|ends| ends.iter().any(is_given) && is_unwired(ends)).collect()
    }
}
