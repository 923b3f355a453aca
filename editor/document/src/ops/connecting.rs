//! What pointing from one entity to another most likely means.

use transom_core::component::{COLOR, LINKED};
use transom_core::{ClassSchema, Component, Id, PropertyKind, PropertySchema, Signal, Value};
use transom_interop::map::{self, KeyConnection};
use transom_level::{Target, Wire};

use super::wiring;
use crate::checks::logic::portals_linked_to;
use crate::document::{Document, Transaction, with_map};
use crate::error::EditError;
use crate::index::storage_boxes;
use crate::query;

/// Orange, to the blue that a portal starts with.
const SECOND_PORTAL: [f64; 3] = [1.0, 0.55, 0.1];

#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    /// A property of the first comes to name the second.
    Link(Id, Box<PropertySchema>, Id),
    Wires(Id, Vec<Wire>),
    /// In a map, where one entity's keys name another.
    Keys(Box<KeyConnection>),
}

impl std::fmt::Display for Connection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Link(_, property, _) => f.write_str(&property.label),
            Self::Keys(keys) => f.write_str(&keys.label),
            Self::Wires(_, wires) => {
                let pairs: Vec<_> = wires.iter().map(|wire| format!("{} → {}", wire.output, wire.input)).collect();
                f.write_str(&pairs.join(",  "))
            }
        }
    }
}

fn known_class(document: &Document, id: Id) -> Result<&ClassSchema, EditError> {
    document
        .indexes()
        .class_of(id)
        .ok_or_else(|| EditError::UnknownClass { label: document.indexes().label_of(id).into() })
}

fn link_between(document: &Document, from: Id, to: Id) -> Option<Connection> {
    let is_stored = storage_boxes::can_be_copied(document.indexes(), to)
        && storage_boxes::is_stored(document.indexes(), to)
        && !storage_boxes::is_stored(document.indexes(), from);
    let class = document.indexes().entity(to).map(|entity| &entity.class);
    let fits = |property: &&PropertySchema| match &property.kind {
        PropertyKind::Stored(_) => is_stored,
        PropertyKind::Object(classes) if property.name != transom_core::ClassSchema::FOLLOWS => {
            class.is_some_and(|class| classes.contains(class)) || classes.is_empty() && is_stored
        }
        _ => false,
    };
    Some(Connection::Link(from, document.indexes().class_of(from)?.properties.iter().find(fits)?.clone().into(), to))
}

/// The first, or of numbered ones such as a gate's, the first that no wire drives yet.
pub fn usual_input(document: &Document, id: Id) -> Option<&Signal> {
    let (inputs, drivers) = (&document.indexes().class_of(id)?.inputs, document.indexes().links.drivers(id));
    let is_numbered =
        |input: &&Signal| input.name.ends_with(|letter: char| letter.is_ascii_digit()) && input.opposite.is_some();
    let is_free = |input: &&Signal| drivers.iter().all(|(_, wire)| wire.input != input.name);
    inputs.iter().filter(is_numbered).find(is_free).or(inputs.first())
}

pub fn plan_connection(document: &Document, from: Id, to: Id) -> Result<Connection, EditError> {
    if let Some(keys) = with_map(document, |map| map::plan_connection(map, from, to)).flatten() {
        let is_new = keys.objects.iter().any(|(id, object)| document.object(*id) != Some(object));
        return if is_new { Ok(Connection::Keys(keys.into())) } else { Err(EditError::AlreadyConnected) };
    }
    if document.indexes().is_model(to)
        && let Some(link) = link_between(document, from, to)
    {
        return Ok(link);
    }
    let (sender, _) = (known_class(document, from)?, known_class(document, to)?);
    let is_named_by_others = storage_boxes::is_stored(document.indexes(), from)
        || sender.has(Component::Destination)
        || sender.has(Component::Camera);
    let backward = || if is_named_by_others { link_between(document, to, from) } else { None };
    if let Some(link) = link_between(document, from, to).or_else(backward) {
        return Ok(link);
    }
    let Some((output, input)) = sender.outputs.first().zip(usual_input(document, to)) else {
        return Err(EditError::NoOutputs { label: document.indexes().label_of(from).into() });
    };
    if document.indexes().links.drivers(to).iter().any(|(sender, wire)| *sender == from && wire.output == output.name) {
        return Err(EditError::AlreadyConnected);
    }
    let pairs = [Some((&output.name, &input.name)), output.opposite.as_ref().zip(input.opposite.as_ref())];
    Ok(Connection::Wires(
        from,
        pairs.into_iter().flatten().map(|(out, input)| Wire::new(out, Target::Id(to), input)).collect(),
    ))
}

/// Selects the entity that now holds the connection.
pub fn connect(tx: &mut Transaction, from: Id, to: Id) -> Result<(), EditError> {
    let connection = plan_connection(tx, from, to)?;
    tx.name_step("Connect");
    let holder = match connection {
        Connection::Link(id, _, to) if tx.indexes().class_of(id).is_some_and(|class| class.has(Component::Portal)) => {
            pair(tx, [id, to]).map(|()| id)
        }
        Connection::Link(id, property, to) => wiring::set_property(tx, id, &property.name, to.to_value()).map(|()| id),
        Connection::Keys(keys) => tx.put(keys.objects).map(|()| from),
        Connection::Wires(id, new) => {
            if turns_off(tx, &new, to) {
                start_off(tx, to)?;
            }
            wiring::change_wires(tx, id, |wires| wires.extend(new.clone())).map(|()| id)
        }
    };
    tx.select(query::holder_of(tx, holder?));
    Ok(())
}

/// Whether these wires make an entity start off. Else the first that enables it would seem to do nothing.
pub(crate) fn turns_off(document: &Document, wires: &[Wire], to: Id) -> bool {
    wires.first().is_some_and(|wire| wire.input == "enable") && document.indexes().links.drivers(to).is_empty()
}

fn start_off(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let class = known_class(tx, id)?;
    let switch = class.switches().next().map(|key| key.name());
    switch.map_or(Ok(()), |name| wiring::set_property(tx, id, name, false.into()))
}

/// Each of two portals comes to name the other and to have no third partner, and they come to differ in colour.
fn pair(tx: &mut Transaction, ends @ [one, other]: [Id; 2]) -> Result<(), EditError> {
    let key = LINKED.name();
    let rivals = Vec::from_iter(ends.iter().flat_map(|id| portals_linked_to(tx.indexes(), *id)));
    rivals.into_iter().try_for_each(|id| wiring::set_property(tx, id, key, Value::Null))?;
    if ends
        .iter()
        .all(|id| tx.indexes().entity(*id).is_some_and(|entity| !entity.properties.contains_key(COLOR.name())))
    {
        wiring::set_property(tx, other, COLOR.name(), SECOND_PORTAL.to_vec().into())?;
    }
    wiring::set_property(tx, one, key, other.to_value())
        .and_then(|()| wiring::set_property(tx, other, key, one.to_value()))
}
