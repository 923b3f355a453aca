//! What a behaviour puts into a saved game.

use ciborium::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::context::types::Error;

/// Any value that serde can write, with the names of its fields. [`Entity`](crate::api::Entity) is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedState(Value);

impl SavedState {
    /// Of a behaviour that has nothing to remember.
    pub const NONE: Self = Self(Value::Null);

    /// Fails only if the value's own `Serialize` does.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        Value::serialized(value).map(Self).map_err(cause)
    }

    /// Fails if it does not fit the type. Give fields that a later version of a game adds `#[serde(default)]`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.0.deserialized().map_err(cause)
    }

    /// With each field that an edit has changed, from `before` to `after`, as the edit has it.
    pub(crate) fn edited(mut self, before: &Self, after: Self) -> Self {
        match (&mut self.0, &before.0, after.0) {
            (Value::Map(own), Value::Map(before), Value::Map(after)) => {
                for (name, value) in after.into_iter().filter(|field| !before.contains(field)) {
                    own.retain(|(known, _)| *known != name);
                    own.push((name, value));
                }
                self
            }
            (_, before, after) if after == *before => self,
            (_, _, after) => Self(after),
        }
    }

    pub(crate) fn has_nan(&self) -> bool {
        fn has_nan(value: &Value) -> bool {
            match value {
                Value::Float(number) => number.is_nan(),
                Value::Tag(_, tagged) => has_nan(tagged),
                Value::Array(all) => all.iter().any(has_nan),
                Value::Map(all) => all.iter().any(|(_, value)| has_nan(value)),
                _ => false,
            }
        }
        has_nan(&self.0)
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        fn bytes(value: &Value) -> usize {
            size_of::<Value>()
                + match value {
                    Value::Text(text) => text.len(),
                    Value::Bytes(all) => all.len(),
                    Value::Array(all) => all.iter().map(bytes).sum(),
                    Value::Map(all) => all.iter().map(|(key, value)| bytes(key) + bytes(value)).sum(),
                    _ => 0,
                }
        }
        bytes(&self.0)
    }
}

fn cause(ciborium::value::Error::Custom(cause): ciborium::value::Error) -> Error {
    Error::new(cause)
}

/// Writes [`Behaviour::save`](crate::api::Behaviour::save) and `load` for a behaviour that derives serde's `Serialize`
/// and `Deserialize`. It goes inside the `impl Behaviour`.
#[macro_export]
macro_rules! save_with_serde {
    () => {
        fn save(&self) -> Result<$crate::api::SavedState, $crate::api::Error> {
            $crate::api::SavedState::of(self)
        }

        fn load(&mut self, state: &$crate::api::SavedState) -> Result<(), $crate::api::Error> {
            state.read().map(|read| *self = read)
        }
    };
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn an_edit_wins_only_the_fields_that_it_has_changed() -> Result<(), Error> {
        let door = |speed: f32, progress: f32| SavedState::of(&BTreeMap::from([("speed", speed), ("at", progress)]));
        let edited: BTreeMap<String, f32> = door(1.0, 0.5)?.edited(&door(1.0, 0.0)?, door(4.0, 0.0)?).read()?;
        assert_eq!([edited["speed"], edited["at"]], [4.0, 0.5]);
        let [counted, start, other] = [7, 0, 3].map(|count| SavedState(count.into()));
        assert_eq!(counted.clone().edited(&start, start.clone()), counted);
        assert_eq!(counted.edited(&start, other.clone()), other);
        Ok(())
    }
}
