//! Entities by name, for wires that go to a pattern.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use transom_core::Id;

/// The first bytes of a suffix of a name, padded with zeros.
type Suffix = [u8; 16];
/// Stands before and after a name and a pattern, so that their ends are looked up like any other part.
const END: char = '\u{1}';

#[derive(Clone, Default)]
pub struct Names {
    /// By lower-case name.
    ids: BTreeMap<Arc<str>, BTreeSet<Id>>,
    /// Finds the names that hold some text anywhere. Few levels need it, so the first pattern that does builds it.
    suffixes: OnceLock<BTreeSet<(Suffix, Arc<str>)>>,
}

impl Names {
    pub fn set(&mut self, name: &str, id: Id, has_it: bool) {
        if name.is_empty() {
            return;
        }
        let name = Arc::<str>::from(name.to_lowercase());
        if has_it {
            let ids = self.ids.entry(name.clone()).or_default();
            if let Some(suffixes) = self.suffixes.get_mut()
                && ids.is_empty()
            {
                suffixes.extend(suffixes_of(&name));
            }
            ids.insert(id);
        } else if self.ids.get_mut(&name).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.ids.remove(&name);
            if let Some(suffixes) = self.suffixes.get_mut() {
                for entry in suffixes_of(&name) {
                    suffixes.remove(&entry);
                }
            }
        }
    }

    /// In order of name, and then of id.
    pub fn matching(&self, pattern: &str) -> Vec<Id> {
        let pattern = pattern.to_lowercase();
        let names = match pattern.split_once('*') {
            None => Vec::from_iter(self.ids.get(pattern.as_str())),
            Some((start, "")) => {
                let from_start = self.ids.range(Arc::<str>::from(start)..);
                from_start.take_while(|(name, _)| name.starts_with(start)).map(|(_, ids)| ids).collect()
            }
            Some(_) => {
                let candidates = self.candidates(&pattern).into_iter();
                candidates.filter(|name| fits(&pattern, name)).filter_map(|name| self.ids.get(name)).collect()
            }
        };
        names.into_iter().flatten().copied().collect()
    }

    /// The names that hold the rarest part of a pattern.
    fn candidates(&self, pattern: &str) -> BTreeSet<&Arc<str>> {
        let suffixes = self.suffixes.get_or_init(|| self.ids.keys().flat_map(suffixes_of).collect());
        let pattern = format!("{END}{pattern}{END}");
        let parts = pattern.split('*').flat_map(|part| part.as_bytes().chunks(size_of::<Suffix>()));
        let mut searches = Vec::from_iter(parts.map(|part| {
            let holders = suffixes.range((suffix(part), Arc::from(""))..);
            (holders.take_while(move |(suffix, _)| suffix.starts_with(part)), Vec::new())
        }));
        // In step, so that the cost is that of the search which ends first.
        loop {
            for (search, found) in &mut searches {
                match search.next() {
                    Some((_, name)) => found.push(name),
                    None => return found.drain(..).collect(),
                }
            }
        }
    }

    pub fn fits(pattern: &str, name: &str) -> bool {
        !name.is_empty() && fits(&pattern.to_lowercase(), &name.to_lowercase())
    }
}

fn suffix(text: &[u8]) -> Suffix {
    std::array::from_fn(|index| text.get(index).copied().unwrap_or(0))
}

fn suffixes_of(name: &Arc<str>) -> impl Iterator<Item = (Suffix, Arc<str>)> {
    let text = format!("{END}{name}{END}").into_bytes();
    let distinct = BTreeSet::from_iter((0..text.len()).map(|start| suffix(&text[start..])));
    distinct.into_iter().map(|suffix| (suffix, name.clone()))
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = parts.next().and_then(|start| name.strip_prefix(start)) else { return false };
    let Some(end) = parts.next_back() else { return rest.is_empty() };
    parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)).is_some_and(|rest| rest.ends_with(end))
}
