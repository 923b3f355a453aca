use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// An object's identity for life: 64 bits, written as 16 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        u64::from_str_radix(&text, 16)
            .map(Id)
            .map_err(|_| serde::de::Error::custom(format!("\"{text}\" is not an id of up to 16 hex digits")))
    }
}

impl JsonSchema for Id {
    fn schema_name() -> Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^[0-9a-fA-F]{1,16}$" })
    }
}

/// A property that names an object holds `{"id": "…"}`, so that copying needs no schema to find it.
impl Id {
    pub fn to_value(self) -> Value {
        serde_json::json!({ "id": self })
    }

    pub fn of_value(value: &Value) -> Option<Self> {
        u64::from_str_radix(value.get("id")?.as_str()?, 16).ok().map(Self)
    }

    /// The id that a prefab's object has within this instance. Doing it twice gives the object's own id back.
    pub fn member(self, object: Id) -> Id {
        Id(object.0 ^ xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()))
    }
}
