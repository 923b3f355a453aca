//! An entity's keys, read as a game reads them.

use transom_codecs::map::numbers;
use transom_core::{Properties, Value};
use transom_level::{Kind, Object};

use crate::map_keys;

/// With its `classname`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Keys(pub Properties);

impl Keys {
    /// Of an entity that an import has converted, those that it came with.
    pub fn of(object: &Object) -> Self {
        let mut keys = match &object.kind {
            Kind::Entity(entity) => entity.properties.clone(),
            Kind::Group(group) => return Self(group.properties.clone()),
            _ => return Self::default(),
        };
        if let Some(Value::Object(kept)) = keys.remove(map_keys::IMPORTED) {
            return Self(kept.into_iter().collect());
        }
        keys.extend(object.entity().map(|entity| ("classname".into(), entity.class.as_str().into())));
        Self(keys)
    }

    pub fn of_world(settings: &Properties) -> Self {
        Self(settings.get(map_keys::WORLD).and_then(Value::as_object).cloned().into_iter().flatten().collect())
    }

    /// Empty if it is absent.
    pub fn text(&self, key: &str) -> &str {
        map_keys::text_of(&self.0, key).unwrap_or_default()
    }

    /// Every key with each of its values.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(key, value)| {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            values.iter().filter_map(move |value| Some((key.as_str(), value.as_str()?)))
        })
    }

    pub fn class(&self) -> &str {
        self.text("classname")
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Option<[f64; N]> {
        numbers(self.text(key))
    }

    pub fn get(&self, key: &str) -> Option<f64> {
        self.numbers(key).map(|[number]| number)
    }

    pub fn positive(&self, key: &str) -> Option<f64> {
        self.get(key).filter(|number| *number > 0.0)
    }

    /// As in the games, 0 means the default too.
    pub fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key).filter(|number| *number != 0.0).unwrap_or(default)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.number(key, 0.0) != 0.0
    }

    pub fn has_flag(&self, bits: i64) -> bool {
        self.number("spawnflags", 0.0) as i64 & bits != 0
    }
}
