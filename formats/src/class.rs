//! Schemas of typed properties. They drive the inspector, defaults, checks, pack contents and the reference.

use std::collections::BTreeMap;

use glam::Vec3;
pub use serde_json::Value;

use crate::aurora::Dialect;
use crate::{AssetKind, AssetPath, AssetRef, Transform};

/// Properties as stored: only those that differ from their defaults, and any that no schema knows.
pub type Properties = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum PropertyKind {
    Flag,
    Number {
        min: f64,
        max: f64,
        unit: String,
    },
    /// Three sRGB components from 0 to 1.
    Color,
    /// One of these values, each with its label.
    Choice(Vec<(String, String)>),
    /// The path of an asset, or empty for none.
    Asset(AssetKind),
    /// The path of an Aurora script, read in the dialect that another property names.
    Script {
        dialect_property: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct PropertySchema {
    pub name: String,
    pub label: String,
    pub help: String,
    /// The heading that the inspector shows it under; may be empty.
    pub group: String,
    pub kind: PropertyKind,
    pub default: Value,
}

impl PropertySchema {
    pub fn new(name: &str, label: &str, kind: PropertyKind, default: impl Into<Value>) -> Self {
        let (help, group) = Default::default();
        Self { name: name.into(), label: label.into(), help, group, kind, default: default.into() }
    }

    pub fn number(name: &str, label: &str, default: f64, range: std::ops::RangeInclusive<f64>, unit: &str) -> Self {
        Self::new(
            name,
            label,
            PropertyKind::Number { min: *range.start(), max: *range.end(), unit: unit.into() },
            default,
        )
    }

    pub fn color(name: &str, label: &str, default: [f64; 3]) -> Self {
        Self::new(name, label, PropertyKind::Color, default.to_vec())
    }

    pub fn flag(name: &str, label: &str, default: bool) -> Self {
        Self::new(name, label, PropertyKind::Flag, default)
    }

    pub fn asset(name: &str, label: &str, kind: AssetKind, default: &str) -> Self {
        Self::new(name, label, PropertyKind::Asset(kind), default)
    }

    /// The first is the default.
    pub fn choice(name: &str, label: &str, choices: &[(&str, &str)]) -> Self {
        let kind =
            PropertyKind::Choice(choices.iter().map(|(value, label)| ((*value).into(), (*label).into())).collect());
        Self::new(name, label, kind, choices[0].0)
    }

    pub fn help(self, help: &str) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn group(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }

    pub fn accepts(&self, value: &Value) -> bool {
        let within = |value: &Value, min, max| value.as_f64().is_some_and(|number| (min..=max).contains(&number));
        match &self.kind {
            PropertyKind::Flag => value.is_boolean(),
            PropertyKind::Number { min, max, .. } => within(value, *min, *max),
            PropertyKind::Color => {
                value.as_array().is_some_and(|rgb| rgb.len() == 3 && rgb.iter().all(|c| within(c, 0.0, 1.0)))
            }
            PropertyKind::Choice(choices) => choices.iter().any(|(choice, _)| value == choice),
            PropertyKind::Asset(_) | PropertyKind::Script { .. } => value.is_string(),
        }
    }

    /// What [`Self::accepts`] wants, in words.
    pub fn expectation(&self) -> String {
        match &self.kind {
            PropertyKind::Flag => "true or false".into(),
            PropertyKind::Number { min, max, unit } => format!("a number from {min} to {max} {unit}").trim_end().into(),
            PropertyKind::Color => "three numbers from 0 to 1".into(),
            PropertyKind::Choice(choices) => {
                choices.iter().map(|(choice, _)| format!("\"{choice}\"")).collect::<Vec<_>>().join(" or ")
            }
            PropertyKind::Asset(kind) => format!("the path of a {}", kind.noun()),
            PropertyKind::Script { .. } => "the path of an Aurora script".into(),
        }
    }

    /// The stored value if it is acceptable, else the default.
    pub fn value<'a>(&'a self, properties: &'a Properties) -> &'a Value {
        properties.get(&self.name).filter(|value| self.accepts(value)).unwrap_or(&self.default)
    }

    /// Stores a value, leaving defaults out.
    pub fn store(&self, properties: &mut Properties, value: Value) {
        if value == self.default {
            properties.remove(&self.name);
        } else {
            properties.insert(self.name.clone(), value);
        }
    }
}

/// The space that an entity acts on, which the editor draws.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outline {
    #[default]
    None,
    /// The entity's scale is its size in metres. No other entity has a scale.
    Box,
    /// Of the radius in the property `range`.
    Sphere,
    /// Along -Z as far as `range`, and `cone` degrees wide.
    Cone,
}

/// How a new entity is put on the surface under the pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placing {
    /// Its rotation and scale.
    pub transform: Transform,
    /// How far out from the surface, in metres.
    pub clearance: f64,
    /// It is turned so that its -Z points into the surface.
    pub faces_surface: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassSchema {
    pub name: String,
    pub label: String,
    pub help: String,
    /// The name of a Lucide icon.
    pub icon: String,
    /// The local direction that the editor draws as an arrow.
    pub pointer: Option<Vec3>,
    pub outline: Outline,
    pub placing: Placing,
    /// The kind and message of the warning for a level that has none of these.
    pub warning_if_absent: Option<(&'static str, String)>,
    pub properties: Vec<PropertySchema>,
}

impl ClassSchema {
    pub fn property(&self, name: &str) -> Option<&PropertySchema> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// Fills in defaults and replaces unacceptable values by them. Unknown properties pass through.
    pub fn resolve(&self, stored: &Properties) -> Resolved {
        let mut resolved = stored.clone();
        resolved.extend(self.properties.iter().map(|property| (property.name.clone(), property.value(stored).clone())));
        Resolved(resolved)
    }

    /// The assets that these properties name, each with its property.
    pub fn references<'a>(&'a self, stored: &'a Properties) -> impl Iterator<Item = (&'a PropertySchema, AssetRef)> {
        self.properties.iter().filter_map(|property| {
            let kind = match &property.kind {
                PropertyKind::Asset(kind) => *kind,
                PropertyKind::Script { dialect_property } => {
                    let dialect =
                        self.property(dialect_property).and_then(|it| it.value(stored).as_str()?.parse().ok());
                    AssetKind::Effect(dialect.unwrap_or(Dialect::Spirit))
                }
                _ => return None,
            };
            let path = AssetPath::new(property.value(stored).as_str()?);
            (!path.is_empty()).then_some((property, AssetRef { kind, path }))
        })
    }
}

/// Properties in which everything that the schema lists is present and of the right type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolved(pub Properties);

impl Resolved {
    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name).and_then(Value::as_bool).unwrap_or_default()
    }

    pub fn number(&self, name: &str) -> f32 {
        self.0.get(name).and_then(Value::as_f64).unwrap_or_default() as f32
    }

    pub fn text(&self, name: &str) -> &str {
        self.0.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    /// None if it is empty.
    pub fn path(&self, name: &str) -> Option<AssetPath> {
        Some(AssetPath::new(self.text(name))).filter(|path| !path.is_empty())
    }

    /// In linear light.
    pub fn color(&self, name: &str) -> Vec3 {
        let channel = |index| self.0.get(name).and_then(|rgb| rgb.get(index)?.as_f64()).unwrap_or_default() as f32;
        Vec3::new(channel(0), channel(1), channel(2)).map(crate::texture::srgb_to_linear)
    }
}

/// All that bake and document know of the registered classes.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    pub classes: Vec<ClassSchema>,
    pub settings: ClassSchema,
}

impl Schemas {
    pub fn class(&self, name: &str) -> Option<&ClassSchema> {
        self.classes.iter().find(|class| class.name == name)
    }
}
