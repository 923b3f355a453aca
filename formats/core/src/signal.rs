//! The inputs and outputs of classes, and the values that wires send to inputs.

use glam::Vec3;

use crate::pattern::Pattern;

/// An input or an output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    pub name: String,
    pub help: String,
    /// The one that takes it back, as `close` does `open`. Connecting two such pairs makes both wires.
    pub opposite: Option<String>,
    /// Of an input: the output that it always fires at once, by which a loop can be found without playing.
    pub echo: Option<String>,
    /// Of an input: what it reads from a wire's value.
    pub takes: Parameter,
}

impl Signal {
    pub fn new(name: &str, help: &str) -> Self {
        Self { name: name.into(), help: help.into(), ..Self::default() }
    }

    pub fn opposite(self, name: &str) -> Self {
        Self { opposite: Some(name.into()), ..self }
    }

    pub fn takes(self, parameter: Parameter) -> Self {
        Self { takes: parameter, ..self }
    }

    pub fn echo(self, output: &str) -> Self {
        Self { echo: Some(output.into()), ..self }
    }
}

/// What an input makes of a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Parameter {
    #[default]
    Text,
    Number,
    Color,
    Pattern,
}

impl Parameter {
    /// What a value should be, if it is not. An empty one is always right.
    pub fn expected(self, value: &str) -> Option<&'static str> {
        let (is_right, expected) = match self {
            Self::Text => return None,
            Self::Number => (parse_number(value).is_some(), "a number"),
            Self::Color => (parse_color(value).is_some(), "a colour, such as 1 0.2 0 or #ff3300"),
            Self::Pattern => (Pattern::named(value.trim()).is_some(), "a pattern, such as candle or steady"),
        };
        (!is_right && !value.trim().is_empty()).then_some(expected)
    }
}

pub fn parse_number(value: &str) -> Option<f32> {
    value.trim().parse().ok().filter(|number: &f32| number.is_finite())
}

/// Three numbers from 0 to 1 or from 0 to 255, or six hex digits.
pub fn parse_color(value: &str) -> Option<Vec3> {
    let hex = value.trim().trim_start_matches('#');
    if let (6, Ok(number)) = (hex.len(), u32::from_str_radix(hex, 16)) {
        let [_, red, green, blue] = number.to_be_bytes().map(f32::from);
        return Some(Vec3::new(red, green, blue) / 255.0);
    }
    let numbers: Option<Vec<f32>> = value.split([' ', ',']).filter(|part| !part.is_empty()).map(parse_number).collect();
    let color = Vec3::from(<[f32; 3]>::try_from(numbers?).ok()?);
    Some(if color.max_element() > 1.0 { color / 255.0 } else { color })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_read_in_three_forms_and_other_values_are_named_as_wrong() {
        for value in ["1 0.2 0", " 255, 51, 0 ", "#ff3300"] {
            assert_eq!(parse_color(value), Some(Vec3::new(1.0, 0.2, 0.0)), "{value}");
        }
        assert!(Parameter::Color.expected("red").is_some() && Parameter::Color.expected(" ").is_none());
        assert!(Parameter::Number.expected("inf").is_some() && Parameter::Number.expected("-2.5").is_none());
        assert!(Parameter::Pattern.expected("disco").is_some() && Parameter::Pattern.expected("candle").is_none());
    }
}
