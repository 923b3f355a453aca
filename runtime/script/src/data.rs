//! What scripts may keep: values that can be compared, hashed and saved, and that owe nothing to a VM.

use std::fmt;

use mlua::{IntoLua, Lua, Table, Value};
use serde::{Deserialize, Serialize};
use transom_world::api::Entity;

/// It also ends the walk of a table that holds itself.
const MAX_DEPTH: usize = 16;
/// What a value or a key counts for, beside its text.
const SLOT_BYTES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Data {
    #[default]
    Nil,
    Flag(bool),
    Number(f64),
    Text(String),
    Vector([f32; 3]),
    /// In the order of its keys.
    Table(Vec<(Key, Data)>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    Index(i64),
    Name(String),
}

/// Why a value cannot be kept.
#[derive(Debug)]
pub struct Unfit {
    /// From the value outward.
    path: Vec<Key>,
    cause: String,
}

impl Unfit {
    fn new(cause: impl Into<String>) -> Self {
        Self { path: Vec::new(), cause: cause.into() }
    }

    /// `whole` is what the script calls the value.
    pub fn describe(&self, whole: &str) -> String {
        let step = |key: &Key| if let Key::Name(name) = key { format!(".{name}") } else { key.to_string() };
        format!("{whole}{} {}", String::from_iter(self.path.iter().rev().take(4).map(step)), self.cause)
    }
}

struct Reader {
    limit: usize,
    bytes: usize,
}

impl Reader {
    fn count(&mut self, bytes: usize) -> Result<(), Unfit> {
        self.bytes += bytes;
        if self.bytes > self.limit {
            return Err(Unfit::new(format!("takes it past its limit of {} KiB", self.limit >> 10)));
        }
        Ok(())
    }

    fn text(&mut self, text: &mlua::LuaString) -> Result<String, Unfit> {
        let bytes = text.as_bytes();
        self.count(bytes.len())?;
        str::from_utf8(&bytes).map(Into::into).map_err(|_| Unfit::new("has text that is not UTF-8"))
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<Data, Unfit> {
        self.count(SLOT_BYTES)?;
        Ok(match value {
            Value::Nil => Data::Nil,
            Value::Boolean(flag) => Data::Flag(*flag),
            Value::Integer(number) => Data::Number(*number as f64),
            Value::Number(number) => Data::Number(*number),
            Value::Vector(vector) => Data::Vector([vector.x(), vector.y(), vector.z()]),
            Value::String(text) => Data::Text(self.text(text)?),
            Value::Table(table) => self.table(table, depth)?,
            other => return Err(Unfit::new(format!("is a {}, which cannot be kept", other.type_name()))),
        })
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<Data, Unfit> {
        if depth == MAX_DEPTH {
            return Err(Unfit::new(format!("holds itself, or is nested over {MAX_DEPTH} deep")));
        }
        if table.has_metatable() {
            return Err(Unfit::new("has a metatable, which cannot be kept"));
        }
        let (mut entries, mut unfit) = (Vec::new(), None);
        let walked = table.for_each(|key: Value, value: Value| {
            self.entry(&key, &value, depth).map(|entry| entries.push(entry)).map_err(|cause| {
                unfit = Some(cause);
                mlua::Error::StackError
            })
        });
        walked.map_err(|error| unfit.unwrap_or_else(|| Unfit::new(format!("cannot be read: {error}"))))?;
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(Data::Table(entries))
    }

    fn entry(&mut self, key: &Value, value: &Value, depth: usize) -> Result<(Key, Data), Unfit> {
        self.count(SLOT_BYTES)?;
        let key = match key {
            Value::Integer(index) => Key::Index(*index),
            Value::String(name) => Key::Name(self.text(name)?),
            _ => return Err(Unfit::new("has a key that is neither text nor a whole number")),
        };
        match self.value(value, depth + 1) {
            Ok(data) => Ok((key, data)),
            Err(mut unfit) => {
                unfit.path.push(key);
                Err(unfit)
            }
        }
    }
}

impl Data {
    /// Refuses one of over `limit` [bytes](Self::bytes).
    pub fn read(value: &Value, limit: usize) -> Result<Self, Unfit> {
        Reader { limit, bytes: 0 }.value(value, 0)
    }

    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Table((1..).map(Key::Index).zip(items.into_iter().map(Into::into)).collect())
    }

    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let fields = fields.into_iter().filter(|(_, value)| *value != Self::Nil);
        let mut entries = Vec::from_iter(fields.map(|(name, value)| (Key::Name(name.into()), value)));
        entries.sort_by(|(one, _), (other, _)| one.cmp(other));
        Self::Table(entries)
    }

    /// None unless it is a table.
    pub fn entries(&self) -> &[(Key, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        let of_key = |key: &Key| SLOT_BYTES + if let Key::Name(name) = key { name.len() } else { 0 };
        let within = match self {
            Self::Text(text) => text.len(),
            other => other.entries().iter().map(|(key, value)| of_key(key) + value.bytes()).sum(),
        };
        SLOT_BYTES + within
    }

    /// What copying it costs.
    pub fn steps(&self) -> u64 {
        (self.bytes() / 16) as u64
    }

    /// How many of its entries are a list: those from 1 up, with no gap.
    pub fn list_length(&self) -> usize {
        self.entries().iter().zip(1..).take_while(|((key, _), index)| *key == Key::Index(*index)).count()
    }
}

impl IntoLua for &Data {
    fn into_lua(self, lua: &Lua) -> mlua::Result<Value> {
        Ok(match self {
            Data::Nil => Value::Nil,
            Data::Flag(flag) => Value::Boolean(*flag),
            Data::Number(number) => Value::Number(*number),
            Data::Text(text) => Value::String(lua.create_string(text)?),
            Data::Vector([x, y, z]) => Value::Vector(mlua::Vector::new(*x, *y, *z)),
            Data::Table(entries) => {
                let length = self.list_length();
                let table = lua.create_table_with_capacity(length, entries.len() - length)?;
                for (key, value) in entries {
                    match key {
                        Key::Index(index) => table.raw_set(*index as f64, value)?,
                        Key::Name(name) => table.raw_set(name.as_str(), value)?,
                    }
                }
                Value::Table(table)
            }
        })
    }
}

impl From<()> for Data {
    fn from((): ()) -> Self {
        Self::Nil
    }
}

impl From<bool> for Data {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<f64> for Data {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<[f32; 3]> for Data {
    fn from(vector: [f32; 3]) -> Self {
        Self::Vector(vector)
    }
}

/// A number holds only 53 of an id's 64 bits.
impl From<Entity> for Data {
    fn from(entity: Entity) -> Self {
        Self::Text(format!("{:016x}", entity.id()))
    }
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        match self {
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) if is_word(name) => f.write_str(name),
            Self::Name(name) => write!(f, "[{name:?}]"),
        }
    }
}

/// Nearly as Luau writes it, and exact, since the state hash is made from this.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Vector([x, y, z]) => write!(f, "({x}, {y}, {z})"),
            Self::Table(entries) => {
                let length = self.list_length();
                f.write_str("{")?;
                for (place, (key, value)) in entries.iter().enumerate() {
                    let comma = if place == 0 { "" } else { ", " };
                    if place < length { write!(f, "{comma}{value}")? } else { write!(f, "{comma}{key} = {value}")? }
                }
                f.write_str("}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lua: &Lua, code: &str) -> Result<Data, String> {
        Data::read(&lua.load(code).eval().unwrap(), 4096).map_err(|unfit| unfit.describe("it"))
    }

    #[test]
    fn a_table_comes_back_from_a_vm_as_it_went_in() {
        let lua = Lua::new();
        let data =
            read(&lua, "{ z = -0.0, 'a', true, [9] = vector.create(1, 2.5, 3), ['a b'] = { [2^40] = 0.1 } }").unwrap();
        assert_eq!(data.to_string(), r#"{"a", true, [9] = (1, 2.5, 3), ["a b"] = {[1099511627776] = 0.1}, z = -0}"#);
        assert_eq!(Data::read(&(&data).into_lua(&lua).unwrap(), data.bytes()).unwrap(), data);
    }

    #[test]
    fn what_cannot_be_kept_is_named_by_its_path() {
        let lua = Lua::new();
        for (code, cause) in [
            ("{ a = { print } }", "it.a[1] is a function, which cannot be kept"),
            ("{ [{}] = 1 }", "it has a key that is neither text nor a whole number"),
            ("local t = {} t.t = t return t", "it.t.t.t.t holds itself, or is nested over 16 deep"),
            ("{ a = setmetatable({}, {}) }", "it.a has a metatable, which cannot be kept"),
            ("{ a = string.rep('x', 5000) }", "it.a takes it past its limit of 4 KiB"),
            ("{ a = '\\255' }", "it.a has text that is not UTF-8"),
        ] {
            assert_eq!(read(&lua, code), Err(cause.into()));
        }
    }
}
