//! What Transom's own JSON files share: a version check, and a layout that diffs well.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{ReadError, text};

/// Reads a file that starts with `"format"` and `"format_version"`. The version is checked before the
/// contents, so that a newer file is refused for being newer and not for whatever it added.
pub(crate) fn read_versioned<T: DeserializeOwned>(bytes: &[u8], format: &str, newest: u32) -> Result<T, ReadError> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        format_version: Option<u64>,
    }
    let text = text::decode(bytes);
    if text.trim().is_empty() {
        return Err(ReadError::new("the file is empty"));
    }
    let header: Header = serde_json::from_str(&text)?;
    if header.format.as_deref() != Some(format) {
        return Err(ReadError::new(format!("not a {format} file: it lacks \"format\": \"{format}\"")));
    }
    match header.format_version {
        None | Some(0) => Err(ReadError::new("\"format_version\" is missing")),
        Some(version) if version > u64::from(newest) => Err(ReadError::new(format!(
            "saved in format version {version} by a newer Transom; this one reads up to version {newest}"
        ))),
        Some(_) => Ok(serde_json::from_str(&text)?),
    }
}

/// Gives a line to each top-level key and to each element of a list of records or of chunks; the rest stays inline.
pub(crate) fn write(value: &impl Serialize) -> Vec<u8> {
    let mut out = String::new();
    match serde_json::to_value(value).expect("our types have string keys and infallible serialisers") {
        Value::Object(fields) => {
            out.push('{');
            for (index, (key, value)) in fields.iter().enumerate() {
                out.push_str(if index == 0 { "\n  " } else { ",\n  " });
                write_field(&mut out, key, value, 1);
            }
            out.push_str("\n}");
        }
        other => write_value(&mut out, &other, 0, false),
    }
    out.push('\n');
    out.into_bytes()
}

pub(crate) fn write_versioned(contents: &impl Serialize, format: &str, format_version: u32) -> Vec<u8> {
    #[derive(Serialize)]
    struct File<'a, T> {
        format: &'a str,
        format_version: u32,
        #[serde(flatten)]
        contents: &'a T,
    }
    write(&File { format, format_version, contents })
}

fn write_field(out: &mut String, key: &str, value: &Value, depth: usize) {
    out.push_str(&Value::from(key).to_string());
    out.push_str(": ");
    write_value(out, value, depth, key == "chunks");
}

fn write_value(out: &mut String, value: &Value, depth: usize, is_tall: bool) {
    match value {
        Value::Object(fields) => {
            out.push('{');
            for (index, (key, value)) in fields.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                write_field(out, key, value, depth);
            }
            out.push('}');
        }
        Value::Array(items) => {
            let tall = is_tall || items.first().is_some_and(Value::is_object);
            let indent = |depth| if tall { format!("\n{}", "  ".repeat(depth)) } else { String::new() };
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                out.push_str(&indent(depth + 1));
                write_value(out, item, depth + 1, false);
            }
            out.push_str(&indent(depth));
            out.push(']');
        }
        scalar => out.push_str(&scalar.to_string()),
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
