//! Typed properties. Their schemas drive the inspector, defaults, checks, pack contents and the reference.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use glam::{DVec2, Vec3};
pub use serde_json::Value;

use crate::{AssetKind, AssetPath, Id};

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
    /// Parts of an image, each its left, top, right and bottom as shares of the whole.
    Rectangles,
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
    /// What 0 means, in a word or two, where it is no amount.
    pub zero: Option<&'static str>,
    /// Its field offers only whole numbers.
    pub is_whole: bool,
}

impl PropertySchema {
    pub fn new(name: &str, label: &str, kind: PropertyKind, default: impl Into<Value>) -> Self {
        let (help, group) = Default::default();
        Self {
            name: name.into(),
            label: label.into(),
            help,
            group,
            kind,
            default: default.into(),
            zero: None,
            is_whole: false,
        }
    }

    pub fn number(name: &str, label: &str, default: f64, range: RangeInclusive<f64>, unit: &str) -> Self {
        Self::new(
            name,
            label,
            PropertyKind::Number { min: *range.start(), max: *range.end(), unit: unit.into() },
            default,
        )
    }

    pub fn whole(self) -> Self {
        Self { is_whole: true, ..self }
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
        Self::new(name, label, PropertyKind::Object(classes.iter().map(|class| (*class).into()).collect()), Value::Null)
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

    pub fn zero_means(self, meaning: &'static str) -> Self {
        Self { zero: Some(meaning), ..self }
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
            PropertyKind::Rectangles => {
                value.as_array().is_some_and(|all| all.iter().all(|rectangle| rectangle_in(rectangle).is_some()))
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
            PropertyKind::Rectangles => "a list of rectangles, each its left, top, right and bottom from 0 to 1".into(),
            PropertyKind::Object(_) | PropertyKind::Stored(_) => "an object's id, or null".into(),
        }
    }

    /// The stored value if it is acceptable, the nearest one if it is only out of range, and else the default.
    pub fn value<'a>(&'a self, properties: &'a Properties) -> Cow<'a, Value> {
        match properties.get(&self.name) {
            Some(value) if self.accepts(value) => Cow::Borrowed(value),
            stored => stored.and_then(|value| self.clamped(value)).map_or(Cow::Borrowed(&self.default), Cow::Owned),
        }
    }

    /// [`Self::value`], if that is text.
    pub fn as_text<'a>(&'a self, properties: &'a Properties) -> Option<&'a str> {
        properties.get(&self.name).filter(|value| self.accepts(value)).unwrap_or(&self.default).as_str()
    }

    /// The nearest acceptable value to a number or a colour.
    pub fn clamped(&self, value: &Value) -> Option<Value> {
        let clamp = |value: &Value, min: f64, max: f64| Some(Value::from(value.as_f64()?.max(min).min(max)));
        match (&self.kind, value) {
            (PropertyKind::Number { min, max, .. }, _) => clamp(value, *min, *max),
            (PropertyKind::Color, Value::Array(rgb)) if rgb.len() == 3 => {
                rgb.iter().map(|channel| clamp(channel, 0.0, 1.0)).collect()
            }
            _ => None,
        }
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

/// The key of a property: its name, and the type of its value.
#[derive(Debug, PartialEq)]
pub struct Property<T> {
    name: &'static str,
    value: PhantomData<fn() -> T>,
}

impl<T> Clone for Property<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Property<T> {}

impl<T> Property<T> {
    /// Meant for a constant, which both declares the property and reads it.
    pub const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }

    /// As levels store it.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

/// What a [`Property`] can hold: `bool`, `f32`, `String` (text, a choice or an asset's path), or an sRGB `[f32; 3]`.
pub trait PropertyValue: Default {
    #[doc(hidden)]
    fn from_value(value: &Value) -> Option<Self>;
}

impl PropertyValue for bool {
    fn from_value(value: &Value) -> Option<Self> {
        value.as_bool()
    }
}

impl PropertyValue for f32 {
    fn from_value(value: &Value) -> Option<Self> {
        Some(value.as_f64()? as f32)
    }
}

impl PropertyValue for String {
    fn from_value(value: &Value) -> Option<Self> {
        value.as_str().map(Into::into)
    }
}

impl PropertyValue for [f32; 3] {
    fn from_value(value: &Value) -> Option<Self> {
        let [red, green, blue] = [0, 1, 2].map(|index| f32::from_value(value.get(index)?));
        Some([red?, green?, blue?])
    }
}

impl PropertyValue for Option<Id> {
    fn from_value(value: &Value) -> Option<Self> {
        Some(Id::of_value(value))
    }
}

#[doc(hidden)]
impl Property<bool> {
    pub fn flag(self, label: &str, default: bool) -> PropertySchema {
        PropertySchema::flag(self.name, label, default)
    }
}

#[doc(hidden)]
impl Property<f32> {
    pub fn number(self, label: &str, default: f64, range: RangeInclusive<f64>, unit: &str) -> PropertySchema {
        PropertySchema::number(self.name, label, default, range, unit)
    }
}

#[doc(hidden)]
impl Property<[f32; 3]> {
    pub fn color(self, label: &str, default: [f64; 3]) -> PropertySchema {
        PropertySchema::color(self.name, label, default)
    }
}

#[doc(hidden)]
impl Property<String> {
    pub fn text(self, label: &str, kind: PropertyKind, default: &str) -> PropertySchema {
        PropertySchema::new(self.name, label, kind, default)
    }

    pub fn asset(self, label: &str, kind: AssetKind, default: &str) -> PropertySchema {
        PropertySchema::asset(self.name, label, kind, default)
    }

    pub fn choice(self, label: &str, choices: &[(&str, &str)]) -> PropertySchema {
        PropertySchema::choice(self.name, label, choices)
    }
}

#[doc(hidden)]
impl Property<Option<Id>> {
    pub fn object(self, label: &str, classes: &[&str]) -> PropertySchema {
        PropertySchema::object(self.name, label, classes)
    }

    pub fn stored(self, label: &str, class: &str) -> PropertySchema {
        PropertySchema::new(self.name, label, PropertyKind::Stored(class.into()), Value::Null)
    }
}

fn point_in(value: &Value) -> Option<Vec3> {
    let [x, y, z] = &value.as_array()?[..] else { return None };
    let point = glam::DVec3::new(x.as_f64()?, y.as_f64()?, z.as_f64()?);
    (point.abs().max_element() <= crate::MAX_COORDINATE).then_some(point.as_vec3())
}

fn rectangle_in(value: &Value) -> Option<[DVec2; 2]> {
    let [left, top, right, bottom] = &value.as_array()?[..] else { return None };
    let [min, max] = [DVec2::new(left.as_f64()?, top.as_f64()?), DVec2::new(right.as_f64()?, bottom.as_f64()?)];
    (min.cmpge(DVec2::ZERO) & min.cmplt(max) & max.cmple(DVec2::ONE)).all().then_some([min, max])
}

/// Properties in which everything that the schema lists is present and of the right type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolved(pub Properties);

impl Resolved {
    pub fn get<T: PropertyValue>(&self, key: Property<T>) -> T {
        self.0.get(key.name).and_then(T::from_value).unwrap_or_default()
    }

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

    pub fn rectangles(&self, name: &str) -> Vec<[DVec2; 2]> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(rectangle_in).collect()
    }

    /// In linear light.
    pub fn color(&self, name: &str) -> Vec3 {
        let channel = |index| self.0.get(name).and_then(|rgb| rgb.get(index)?.as_f64()).unwrap_or_default() as f32;
        Vec3::new(channel(0), channel(1), channel(2)).map(crate::texture::srgb_to_linear)
    }
}
