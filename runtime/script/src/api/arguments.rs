//! Checks what a script has passed, one argument after another.

use mlua::Value;
use transom_world::api::{Context, Entity};

use crate::data::Data;
use crate::state::MAX_VALUE_BYTES;

const MAX_TEXT_BYTES: usize = 1024;

pub struct Arguments {
    values: [Value; 4],
    taken: usize,
}

impl Arguments {
    pub fn new(values: [Value; 4]) -> Self {
        Self { values, taken: 0 }
    }

    fn take<T>(&mut self, wanted: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T, String> {
        let value = self.values.get(self.taken).unwrap_or(&Value::Nil);
        self.taken += 1;
        read(value).ok_or_else(|| {
            let found =
                Data::read(value, 100).map_or_else(|_| format!("a {}", value.type_name()), |data| data.to_string());
            format!("argument {} must be {wanted}, not {found}", self.taken)
        })
    }

    /// None if the next is nil.
    pub fn optional<T>(&mut self, take: impl FnOnce(&mut Self) -> Result<T, String>) -> Result<Option<T>, String> {
        if self.values.get(self.taken).is_none_or(Value::is_nil) {
            self.taken += 1;
            return Ok(None);
        }
        take(self).map(Some)
    }

    pub fn flag(&mut self) -> Result<bool, String> {
        self.take("true or false", Value::as_boolean)
    }

    pub fn number(&mut self) -> Result<f64, String> {
        self.take("a finite number", |value| {
            let number = value.as_number().or(value.as_integer().map(|whole| whole as f64))?;
            (number as f32).is_finite().then_some(number)
        })
    }

    pub fn count(&mut self) -> Result<u32, String> {
        self.take("a whole number from 0", |value| value.as_integer()?.try_into().ok())
    }

    pub fn vector(&mut self) -> Result<[f32; 3], String> {
        self.take("a finite vector", |value| {
            let Value::Vector(vector) = value else { return None };
            Some([vector.x(), vector.y(), vector.z()]).filter(|vector| vector.iter().all(|number| number.is_finite()))
        })
    }

    pub fn text(&mut self) -> Result<String, String> {
        self.take("text of up to 1024 bytes", text_in)
    }

    /// Signals carry text, which built-in classes read as a number where they need one.
    pub fn signal_value(&mut self) -> Result<String, String> {
        self.take("text of up to 1024 bytes, a number, a flag or nil", |value| match value {
            Value::Nil => Some(String::new()),
            Value::Boolean(flag) => Some(u8::from(*flag).to_string()),
            Value::Integer(number) => Some(number.to_string()),
            Value::Number(number) => Some(number.to_string()),
            other => text_in(other),
        })
    }

    pub fn entity(&mut self, context: &Context) -> Result<Entity, String> {
        self.take("an entity", |value| entity_in(&text_in(value)?, context))
    }

    pub fn data(&mut self) -> Result<Data, String> {
        let value = self.take("a value", |value| Some(value.clone()))?;
        Data::read(&value, MAX_VALUE_BYTES).map_err(|unfit| unfit.describe("value"))
    }
}

fn text_in(value: &Value) -> Option<String> {
    let bytes = value.as_string()?.as_bytes();
    str::from_utf8((bytes.len() <= MAX_TEXT_BYTES).then_some(&bytes)?).ok().map(Into::into)
}

/// A name is not taken for an id, even one such as "face".
pub fn entity_in(text: &str, context: &Context) -> Option<Entity> {
    u64::from_str_radix(text, 16).ok().filter(|_| text.len() == 16).map(|id| context.entity_with_id(id))
}
