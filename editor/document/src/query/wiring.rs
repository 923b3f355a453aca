//! A level's wires as a graph.

use transom_core::Id;
use transom_level::Target;

use crate::checks::logic::wire_fault;
use crate::document::Document;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Endpoint {
    Entity(Id),
    Player,
    Activator,
    /// What a wire names, and no entity is.
    Missing(String),
}

/// A wire that goes to several entities is an edge to each.
#[derive(Clone, Debug, PartialEq)]
pub struct WireEdge {
    pub from: Id,
    pub output: String,
    pub to: Endpoint,
    pub input: String,
    /// In seconds.
    pub delay: f64,
    /// Its index among the sender's wires. None for what a map's keys say.
    pub wire: Option<usize>,
    pub is_faulty: bool,
}

pub fn wire_edges(document: &Document) -> Vec<WireEdge> {
    let (indexes, mut edges) = (document.indexes(), Vec::new());
    for (from, entity) in indexes.links.linked() {
        for (index, wire) in entity.wires.iter().enumerate() {
            let found = Vec::from_iter(indexes.links.receivers(from, wire).into_iter().map(Endpoint::Entity));
            let ends = match &wire.to {
                Target::Player => vec![Endpoint::Player],
                Target::Activator => vec![Endpoint::Activator],
                Target::Name(name) if found.is_empty() => vec![Endpoint::Missing(name.clone())],
                _ if found.is_empty() => vec![Endpoint::Missing("Deleted".into())],
                _ => found,
            };
            let is_faulty = wire_fault(indexes, from, wire).is_some();
            edges.extend(ends.into_iter().map(|to| {
                let (output, input) = (wire.output.clone(), wire.input.clone());
                WireEdge { from, output, to, input, delay: wire.delay, wire: Some(index), is_faulty }
            }));
        }
    }
    for (&from, names) in &indexes.links.key_targets {
        edges.extend(names.iter().flat_map(|name| indexes.links.names.matching(name)).map(|to| {
            let (output, input) = ("target".into(), "targetname".into());
            WireEdge { from, output, to: Endpoint::Entity(to), input, delay: 0.0, wire: None, is_faulty: false }
        }));
    }
    edges
}
