//! Schemas of typed properties. They drive the inspector, defaults, checks, pack contents and the reference.

use std::collections::BTreeMap;

use glam::Vec3;
pub use serde_json::Value;

use crate::aurora::Dialect;
use crate::level::Entity;
use crate::{AssetKind, AssetPath, AssetRef, Id, Transform};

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
    Text,
    /// The name of a level in the same folder, or empty.
    Level,
    /// An entity of one of these classes; with none listed, any entity or model. Null names none.
    Object(Vec<String>),
    /// An entity in a storage box. The class is that of the one that the editor offers to make.
    Stored(String),
    /// A clip of the entity's own model.
    Clip,
    /// A bone of the object that the entity follows.
    Bone,
    /// Places in the level, which a tool paints.
    Points,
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

    pub fn text(name: &str, label: &str, default: &str) -> Self {
        Self::new(name, label, PropertyKind::Text, default)
    }

    pub fn object(name: &str, label: &str, classes: &[&str]) -> Self {
        Self::new(name, label, PropertyKind::Object(classes.iter().map(|it| (*it).into()).collect()), Value::Null)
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
            PropertyKind::Object(_) | PropertyKind::Stored(_) => value.is_null() || Id::of_value(value).is_some(),
            PropertyKind::Points => {
                value.as_array().is_some_and(|all| all.iter().all(|point| point_in(point).is_some()))
            }
            _ => value.is_string(),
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
            PropertyKind::Text => "text".into(),
            PropertyKind::Level => "the name of a level".into(),
            PropertyKind::Clip => "the name of a clip".into(),
            PropertyKind::Bone => "the name of a bone".into(),
            PropertyKind::Points => "a list of points, each three numbers".into(),
            PropertyKind::Object(_) | PropertyKind::Stored(_) => "an object's id, or null".into(),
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

fn point_in(value: &Value) -> Option<Vec3> {
    let [x, y, z] = &value.as_array()?[..] else { return None };
    let point = glam::DVec3::new(x.as_f64()?, y.as_f64()?, z.as_f64()?);
    (point.abs().max_element() <= crate::MAX_COORDINATE).then_some(point.as_vec3())
}

/// The space that an entity acts on, which the editor draws.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outline {
    #[default]
    None,
    /// The entity's scale is its size in metres.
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
    /// Over a floor it is put this many metres up, as what belongs on a ceiling is.
    pub hangs: f64,
    /// It is nudged to where a portal fits.
    pub fits_surface: bool,
}

/// An input or an output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    pub name: String,
    pub help: String,
    /// The one that takes it back, as `close` does `open`. Connecting two such pairs makes both wires.
    pub opposite: Option<String>,
    /// Of an input: the output that it always fires at once, by which a loop can be found without playing.
    pub echo: Option<String>,
}

impl Signal {
    pub fn new(name: &str, help: &str) -> Self {
        Self { name: name.into(), help: help.into(), ..Self::default() }
    }

    pub fn opposite(self, name: &str) -> Self {
        Self { opposite: Some(name.into()), ..self }
    }

    pub fn echo(self, output: &str) -> Self {
        Self { echo: Some(output.into()), ..self }
    }
}

/// What a class makes of the brushes that are tied to it, or with none, of its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Body {
    /// They stay part of the level.
    #[default]
    None,
    /// They move with it.
    Solid,
    /// It senses what is inside, and the editor tints it this colour.
    Volume([u8; 3]),
    /// What lies in its box is stored.
    Storage,
}

impl Body {
    pub fn owns_brushes(self) -> bool {
        matches!(self, Self::Solid | Self::Volume(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassSchema {
    pub name: String,
    pub label: String,
    pub help: String,
    /// The name of a Lucide icon.
    pub icon: String,
    /// The heading that the palette lists it under.
    pub group: String,
    pub body: Body,
    /// Its origin must not lie inside a wall.
    pub needs_room: bool,
    /// It does nothing unless a wire leaves it.
    pub needs_wires: bool,
    /// The first of each is what connecting two entities uses.
    pub inputs: Vec<Signal>,
    pub outputs: Vec<Signal>,
    /// The local direction that the editor draws as an arrow.
    pub pointer: Option<Vec3>,
    pub outline: Outline,
    pub placing: Placing,
    /// The kind and message of the warning for a level that has none of these.
    pub warning_if_absent: Option<(&'static str, String)>,
    pub properties: Vec<PropertySchema>,
}

impl ClassSchema {
    /// The properties that name an entity's models: the one that moves, and the one that stays put around it.
    pub const MODELS: [&str; 2] = ["model", "frame"];

    pub fn new(name: &str, label: &str, icon: &str, help: &str) -> Self {
        Self { name: name.into(), label: label.into(), icon: icon.into(), help: help.into(), ..Self::default() }
    }

    pub fn models(&self, stored: &Properties) -> [Option<AssetPath>; 2] {
        Self::MODELS.map(|name| {
            let property = self.property(name).filter(|it| it.kind == PropertyKind::Asset(AssetKind::Model))?;
            property.value(stored).as_str().filter(|path| !path.is_empty()).map(AssetPath::new)
        })
    }

    pub fn has_scale(&self) -> bool {
        self.outline == Outline::Box || Self::MODELS.iter().any(|name| self.property(name).is_some())
    }

    pub fn input(&self, name: &str) -> Option<&Signal> {
        self.inputs.iter().find(|input| input.name == name)
    }

    pub fn output(&self, name: &str) -> Option<&Signal> {
        self.outputs.iter().find(|output| output.name == name)
    }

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

impl ClassSchema {
    /// A class with one of these flags can be enabled and disabled by wires.
    pub const SWITCHES: [&str; 2] = ["enabled", "on"];

    /// Adds what the world does for every entity.
    pub fn completed(mut self, group: &str) -> Self {
        let schema = &mut self;
        schema.group = group.into();
        if Self::SWITCHES.iter().any(|name| schema.property(name).is_some()) {
            let switches = [
                Signal::new("enable", "Turns it on.").opposite("disable"),
                Signal::new("disable", "Turns it off."),
                Signal::new("switch", "Turns it off if it is on, and else on."),
            ];
            let lacking: Vec<_> = switches.into_iter().filter(|it| schema.input(&it.name).is_none()).collect();
            schema.inputs.extend(lacking);
        }
        schema.inputs.push(Signal::new("remove", "Takes it out of the level, with all that follows it."));
        schema.properties.extend([
            PropertySchema::object(Entity::FOLLOWS, "Follows", &[]).help("The entity or the model that it moves with."),
            PropertySchema::new("bone", "Bone", PropertyKind::Bone, "").help("The bone of that which it moves with."),
        ]);
        self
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

    pub fn object(&self, name: &str) -> Option<Id> {
        Id::of_value(self.0.get(name)?)
    }

    pub fn points(&self, name: &str) -> Vec<Vec3> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(point_in).collect()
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
    /// For the inputs that the player takes.
    pub player: ClassSchema,
}

impl Schemas {
    /// With more classes, but for any whose names are taken.
    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a ClassSchema>) -> std::sync::Arc<Self> {
        let new = more.into_iter().filter(|it| self.class(&it.name).is_none());
        Self { classes: self.classes.iter().cloned().chain(new.cloned()).collect(), ..self.clone() }.into()
    }

    pub fn class(&self, name: &str) -> Option<&ClassSchema> {
        self.classes.iter().find(|class| class.name == name)
    }
}
