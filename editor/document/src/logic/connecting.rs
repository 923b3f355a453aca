//! What pointing from one entity to another most likely means.

use transom_formats::level::{Target, Wire};
use transom_formats::{ClassSchema, Id, PropertyKind, PropertySchema, Signal, Value};

use crate::{Document, Refusal};

/// Orange, to the blue that a portal starts with.
const SECOND_PORTAL: [f64; 3] = [1.0, 0.55, 0.1];

#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    /// A property of the first comes to name the second.
    Link(Id, Box<PropertySchema>, Id),
    Wires(Id, Vec<Wire>),
}

impl std::fmt::Display for Connection {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Link(_, property, _) => f.write_str(&property.label),
            Self::Wires(_, wires) => {
                let pairs: Vec<_> = wires.iter().map(|wire| format!("{} → {}", wire.output, wire.input)).collect();
                f.write_str(&pairs.join(",  "))
            }
        }
    }
}

impl Document {
    fn known_class(&self, id: Id) -> Result<&ClassSchema, Refusal> {
        self.class_of(id)
            .ok_or_else(|| Refusal(format!("{} is of no class that does anything here", self.label_of(id))))
    }

    fn link_between(&self, from: Id, to: Id) -> Option<Connection> {
        let is_stored = self.can_be_copied(to) && self.is_stored(to) && !self.is_stored(from);
        let class = self.entity(to).map(|entity| &entity.class);
        let fits = |property: &&PropertySchema| match &property.kind {
            PropertyKind::Stored(_) => is_stored,
            PropertyKind::Object(classes) if property.name != transom_formats::ClassSchema::FOLLOWS => {
                class.is_some_and(|class| classes.contains(class)) || classes.is_empty() && is_stored
            }
            _ => false,
        };
        Some(Connection::Link(from, self.class_of(from)?.properties.iter().find(fits)?.clone().into(), to))
    }

    /// The first, or of numbered ones such as a gate's, the first that no wire drives yet.
    pub fn usual_input(&self, id: Id) -> Option<&Signal> {
        let (inputs, drivers) = (&self.class_of(id)?.inputs, self.drivers(id));
        let is_numbered =
            |input: &&Signal| input.name.ends_with(|it: char| it.is_ascii_digit()) && input.opposite.is_some();
        let is_free = |input: &&Signal| drivers.iter().all(|(_, wire)| wire.input != input.name);
        inputs.iter().filter(is_numbered).find(is_free).or(inputs.first())
    }

    pub fn connection(&self, from: Id, to: Id) -> Result<Connection, Refusal> {
        if self.is_model(to)
            && let Some(link) = self.link_between(from, to)
        {
            return Ok(link);
        }
        let (sender, _) = (self.known_class(from)?, self.known_class(to)?);
        let backward = || {
            self.link_between(to, from)
                .filter(|_| self.is_stored(from) || matches!(sender.name.as_str(), "destination" | "camera"))
        };
        if let Some(link) = self.link_between(from, to).or_else(backward) {
            return Ok(link);
        }
        let Some((output, input)) = sender.outputs.first().zip(self.usual_input(to)) else {
            return Err(Refusal(format!("{} has no outputs; begin with what drives it", self.label_of(from))));
        };
        if self.drivers(to).iter().any(|(sender, wire)| *sender == from && wire.output == output.name) {
            return Err("These are connected already; add more wires in the Inspector".into());
        }
        let pairs = [Some((&output.name, &input.name)), output.opposite.as_ref().zip(input.opposite.as_ref())];
        Ok(Connection::Wires(
            from,
            pairs.into_iter().flatten().map(|(out, it)| Wire::new(out, Target::Id(to), it)).collect(),
        ))
    }

    /// Selects the entity that now holds the connection.
    pub fn connect(&mut self, from: Id, to: Id) -> Result<(), Refusal> {
        let connection = self.connection(from, to)?;
        self.edit("Connect", |document| {
            let holder = match connection {
                Connection::Link(id, property, to)
                    if document.class_of(id).is_some_and(|it| it.placing.fits_surface) =>
                {
                    document.pair(&property.name, [id, to]).map(|()| id)
                }
                Connection::Link(id, property, to) => {
                    document.set_property(id, &property.name, to.to_value()).map(|()| id)
                }
                Connection::Wires(id, new) => {
                    if new.first().is_some_and(|wire| wire.input == "enable") && document.drivers(to).is_empty() {
                        document.start_off(to)?;
                    }
                    document.change_wires(id, |wires| wires.extend(new.clone())).map(|()| id)
                }
            };
            document.select_holder(holder?);
            Ok(())
        })
    }

    /// Else the first wire that enables it would seem to do nothing.
    fn start_off(&mut self, id: Id) -> Result<(), Refusal> {
        let class = self.known_class(id)?;
        let switch = class.switches().next().map(|key| key.name());
        switch.map_or(Ok(()), |name| self.set_property(id, name, false.into()))
    }

    /// Each of two portals comes to name the other and to have no third partner, and they come to differ in colour.
    fn pair(&mut self, key: &str, ends @ [one, other]: [Id; 2]) -> Result<(), Refusal> {
        let rivals =
            Vec::from_iter(ends.iter().flat_map(|id| self.namers(*id)).filter(|it| it.1 == key).map(|it| it.0));
        rivals.into_iter().try_for_each(|id| self.set_property(id, key, Value::Null))?;
        if ends.iter().all(|id| self.entity(*id).is_some_and(|it| !it.properties.contains_key("color"))) {
            self.set_property(other, "color", SECOND_PORTAL.to_vec().into())?;
        }
        self.set_property(one, key, other.to_value()).and_then(|()| self.set_property(other, key, one.to_value()))
    }

    /// An object, or for a member of a prefab, its instance.
    pub fn holder_of(&self, id: Id) -> Option<Id> {
        self.tree.lineage(id).map(|(id, _)| id).find(|id| self.owns(*id))
    }

    pub fn select_holder(&mut self, id: Id) {
        self.select(self.holder_of(id));
    }
}
