//! A game's own entity classes, in `classes.json`. `docs/games.md` has the format.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::component::{ENABLED, FRAME, MODEL, ON};
use crate::json::{self, is_default};
use crate::{
    AssetKind, Body, ClassSchema, Component, Dialect, Outline, PropertyKind, PropertySchema, ReadError, Signal, Value,
};

/// At the top of an asset root.
pub const NAME: &str = "classes.json";
/// Of the palette, which has all the file's classes.
pub const GROUP: &str = "Your game";
const FORMAT: &str = "transom-classes";
const FORMAT_VERSION: u32 = 1;
const MAX_CLASSES: usize = 2000;

#[derive(Serialize, Deserialize, JsonSchema)]
struct ClassFile {
    classes: Vec<ClassSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClassSpec {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub label: String,
    #[serde(skip_serializing_if = "is_default")]
    pub help: String,
    #[serde(skip_serializing_if = "is_default")]
    pub icon: String,
    #[serde(skip_serializing_if = "is_default")]
    pub body: BodySpec,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<ComponentSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spawns: Vec<String>,
    pub properties: Vec<PropertySpec>,
    pub inputs: Vec<SignalSpec>,
    pub outputs: Vec<SignalSpec>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BodySpec {
    #[default]
    None,
    Solid,
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ComponentSpec {
    Door,
    Ladder,
    Walker,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PropertySpec {
    pub name: String,
    #[serde(flatten)]
    pub kind: KindSpec,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub default: Value,
    #[serde(default)]
    pub help: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum KindSpec {
    Flag,
    Number { min: Option<f64>, max: Option<f64> },
    Text,
    Color,
    Choice { choices: Vec<String> },
    Entity,
    Model,
    Material,
    Sound,
    Script,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SignalSpec {
    pub name: String,
    #[serde(default)]
    pub help: String,
    /// Connecting two entities wires the opposites of the output and the input too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opposite: Option<String>,
}

/// "max_speed" gives "Max speed".
fn label_of(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The first that is empty, or comes twice.
fn bad_name<'a>(names: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let mut known = std::collections::HashSet::new();
    names.into_iter().find(|name| name.is_empty() || !known.insert(*name))
}

impl PropertySpec {
    fn schema(&self) -> Result<PropertySchema, String> {
        let asset = |kind| (PropertyKind::Asset(kind), "".into());
        let (kind, usual): (_, Value) = match &self.kind {
            KindSpec::Flag => (PropertyKind::Flag, false.into()),
            KindSpec::Number { min: Some(min), max: Some(max) } if min > max => {
                return Err(format!("the min of \"{}\" is above its max", self.name));
            }
            KindSpec::Choice { choices } if choices.is_empty() => {
                return Err(format!("\"{}\" has no choices", self.name));
            }
            KindSpec::Number { min, max } => {
                let (min, max) = (min.unwrap_or(-1e9), max.unwrap_or(1e9));
                (PropertyKind::Number { min, max, unit: String::new() }, min.max(0.0).min(max).into())
            }
            KindSpec::Text => (PropertyKind::Text, "".into()),
            KindSpec::Color => (PropertyKind::Color, vec![1.0; 3].into()),
            KindSpec::Choice { choices } => (
                PropertyKind::Choice(choices.iter().map(|choice| (choice.clone(), label_of(choice))).collect()),
                choices.first().cloned().into(),
            ),
            KindSpec::Entity => (PropertyKind::Object(Vec::new()), Value::Null),
            KindSpec::Model => asset(AssetKind::Model),
            KindSpec::Material => asset(AssetKind::Material),
            KindSpec::Sound => asset(AssetKind::Sound),
            KindSpec::Script => asset(AssetKind::Effect(Dialect::Spirit)),
        };
        let default = if self.default.is_null() { usual } else { self.default.clone() };
        let schema = PropertySchema::new(&self.name, &label_of(&self.name), kind, default).help(&self.help);
        match schema.accepts(&schema.default) {
            true => Ok(schema),
            false => Err(format!("the default of \"{}\" must be {}", self.name, schema.expectation())),
        }
    }
}

impl ClassSpec {
    pub fn from_value(value: Value) -> Result<Self, ReadError> {
        Ok(serde_json::from_value(value)?)
    }

    /// Those that it lists, and those that the file format gives it for its body and the names of its properties.
    fn components(&self) -> Vec<Component> {
        let listed = self.components.iter().flat_map(|component| match component {
            ComponentSpec::Door => &[Component::Door][..],
            ComponentSpec::Ladder => &[Component::Ladder],
            ComponentSpec::Walker => &[Component::NavSeed, Component::NavAgent],
        });
        let implied = self.properties.iter().filter_map(|PropertySpec { name, kind, .. }| match kind {
            KindSpec::Model if name == MODEL.name() => Some(Component::Model),
            KindSpec::Model if name == FRAME.name() => Some(Component::Frame),
            KindSpec::Flag => [ENABLED, ON].into_iter().find(|key| name == key.name()).map(Component::Switch),
            _ => None,
        });
        listed.copied().chain(implied).chain((self.body == BodySpec::Volume).then_some(Component::Trigger)).collect()
    }

    pub fn schema(&self) -> Result<ClassSchema, ReadError> {
        let fault = |cause: String| ReadError::new(format!("class \"{}\": {cause}", self.name));

        let signals = |all: &[SignalSpec]| {
            let signal = |SignalSpec { name, help, opposite }: &SignalSpec| match opposite {
                Some(other) if all.iter().all(|signal| signal.name != *other) => {
                    Err(fault(format!("\"{other}\", the opposite of \"{name}\", is not in its list")))
                }
                _ => Ok(Signal { opposite: opposite.clone(), ..Signal::new(name, help) }),
            };
            all.iter().map(signal).collect::<Result<_, _>>()
        };
        let label = if self.label.is_empty() { label_of(&self.name) } else { self.label.clone() };
        let schema = ClassSchema {
            body: [Body::None, Body::Solid, Body::Volume([110, 200, 255])][self.body as usize],
            outline: if self.body == BodySpec::Volume { Outline::Box } else { Outline::None },
            components: self.components(),
            pointer: (self.body == BodySpec::None).then_some(glam::Vec3::NEG_Z),
            properties: self.properties.iter().map(PropertySpec::schema).collect::<Result<_, _>>().map_err(fault)?,
            spawns: self.spawns.clone(),
            inputs: signals(&self.inputs)?,
            outputs: signals(&self.outputs)?,
            ..ClassSchema::new(&self.name, &label, &self.icon, &self.help)
        }
        .completed(GROUP);
        let of_signals = [&schema.inputs, &schema.outputs]
            .into_iter()
            .find_map(|all| bad_name(all.iter().map(|signal| &signal.name)));
        match bad_name(schema.properties.iter().map(|property| &property.name))
            .or(of_signals)
            .or(bad_name([&self.name].into_iter()))
        {
            Some(name) => {
                Err(fault(format!("the name \"{name}\" is empty, is used twice, or is one that every class has")))
            }
            None => Ok(schema),
        }
    }
}

pub fn read(bytes: &[u8]) -> Result<Vec<ClassSchema>, ReadError> {
    let ClassFile { classes } = json::read_versioned(bytes, FORMAT, FORMAT_VERSION)?;
    match bad_name(classes.iter().map(|class| &class.name)) {
        _ if classes.len() > MAX_CLASSES => Err(ReadError::new(format!("it may have {MAX_CLASSES} classes"))),
        Some(name) => Err(ReadError::new(format!("the class name \"{name}\" is empty, or is used twice"))),
        None => classes.iter().map(ClassSpec::schema).collect(),
    }
}

pub fn misspellings(bytes: &[u8]) -> Vec<ReadError> {
    crate::spelling::in_file::<ClassFile>(bytes)
}

pub fn write(classes: Vec<ClassSpec>) -> Vec<u8> {
    json::write_versioned(&ClassFile { classes }, FORMAT, FORMAT_VERSION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_documented_names_imply_components() -> Result<(), ReadError> {
        let classes = read(
            br#"{"format": "transom-classes", "format_version": 1, "classes": [
                {"name": "transom_gate", "components": ["door"], "properties": [
                    {"name": "model", "type": "model"}, {"name": "enabled", "type": "flag"}]},
                {"name": "crane", "properties": [
                    {"name": "reach", "type": "number"}, {"name": "held", "type": "text"}, {"name": "model", "type": "text"}]}
            ]}"#,
        )?;
        assert_eq!(classes[0].components, [Component::Door, Component::Model, Component::Switch(ENABLED)]);
        assert!(classes[0].input("switch").is_some() && classes[0].property("follows").is_some());
        assert_eq!(classes[1].components, []);
        Ok(())
    }
}
