//! What a behaviour puts into a saved game.

use ciborium::Value;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::context::types::Error;

/// In CBOR.
const NULL: u8 = 0xf6;

/// Any value that serde can write, with the names of its fields. [`Entity`](crate::api::Entity) is one.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedState {
    /// Most are made for a snapshot and never read, and a tree would take an allocation for each field.
    cbor: Vec<u8>,
}

impl SavedState {
    /// Of a behaviour that has nothing to remember.
    pub const NONE: Self = Self { cbor: Vec::new() };

    /// Fails only if the value's own `Serialize` does.
    pub fn of(value: &impl Serialize) -> Result<Self, Error> {
        let mut cbor = Vec::with_capacity(128);
        ciborium::into_writer(value, &mut cbor).map_err(|error| match error {
            ciborium::ser::Error::Value(cause) => Error::new(cause),
            ciborium::ser::Error::Io(cause) => Error::new(cause.to_string()),
        })?;
        Ok(if cbor == [NULL] { Self::NONE } else { Self { cbor } })
    }

    /// Fails if it does not fit the type. Give fields that a later version of a game adds `#[serde(default)]`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.value().deserialized().map_err(|ciborium::value::Error::Custom(cause)| Error::new(cause))
    }

    fn value(&self) -> Value {
        ciborium::de::from_reader_with_recursion_limit(&self.cbor[..], usize::MAX).unwrap_or(Value::Null)
    }

    /// With each field that an edit has changed, from `before` to `after`, as the edit has it.
    pub(crate) fn edited(self, before: &Self, after: Self) -> Self {
        if after == *before {
            return self;
        }
        let (Value::Map(mut own), Value::Map(before), Value::Map(fields)) =
            (self.value(), before.value(), after.value())
        else {
            return after;
        };
        for (name, value) in fields.into_iter().filter(|field| !before.contains(field)) {
            own.retain(|(known, _)| *known != name);
            own.push((name, value));
        }
        Self::of(&Value::Map(own)).unwrap_or(self)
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
        has_nan(&self.value())
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.cbor.capacity()
    }
}

impl Serialize for SavedState {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(to)
    }
}

impl<'de> Deserialize<'de> for SavedState {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::of(&Value::deserialize(from)?).map_err(D::Error::custom)
    }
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
        let [counted, start, other] = [SavedState::of(&7)?, SavedState::of(&0)?, SavedState::of(&3)?];
        assert_eq!(counted.clone().edited(&start, start.clone()), counted);
        assert_eq!(counted.edited(&start, other.clone()), other);
        Ok(())
    }

    #[test]
    fn nothing_is_one_state_however_it_is_made() -> Result<(), Error> {
        assert_eq!([SavedState::of(&())?, SavedState::of(&SavedState::NONE)?], [SavedState::NONE; 2]);
        assert_eq!(SavedState::NONE.read::<Option<u8>>()?, None);
        Ok(())
    }
}
