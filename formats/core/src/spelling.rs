//! Unknown keys that are close to known ones, and so were probably mistyped.

use schemars::JsonSchema;
use serde_json::Value;

use crate::{ReadError, text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Misspelling {
    pub key: String,
    pub meant: String,
}

impl std::fmt::Display for Misspelling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the key \"{}\" is unknown, and does nothing; did you mean \"{}\"?", self.key, self.meant)
    }
}

pub fn misspellings<'a>(
    keys: impl IntoIterator<Item = &'a String>,
    known: impl IntoIterator<Item = &'a String, IntoIter: Clone>,
) -> impl Iterator<Item = Misspelling> {
    let known = known.into_iter();
    keys.into_iter().filter_map(move |key| {
        if known.clone().any(|name| name == key) {
            return None;
        }
        let (_, meant) = known.clone().filter_map(|name| Some((slips(key, name)?, name))).min()?;
        Some(Misspelling { key: key.clone(), meant: meant.clone() })
    })
}

/// How many letters are wrong, apart from their case. None if that is too many for a name of this length.
fn slips(key: &str, name: &str) -> Option<usize> {
    let allowed = (name.len() / 4).min(2);
    // A slip takes away one letter and brings in another at most, which rules out nearly all names at little cost.
    let letters =
        |text: &str| text.bytes().filter(u8::is_ascii_alphabetic).fold(0u32, |set, byte| set | 1 << (byte % 32));
    if key.len().abs_diff(name.len()) > allowed || (letters(key) ^ letters(name)).count_ones() as usize > allowed * 2 {
        return None;
    }
    Some(strsim::osa_distance(&key.to_lowercase(), &name.to_lowercase())).filter(|slips| *slips <= allowed)
}

/// The keys that a type has in JSON.
pub fn keys_of<T: JsonSchema>() -> Vec<String> {
    let root = schemars::schema_for!(T).to_value();
    keys_in(&variants(&root, &root)).cloned().collect()
}

/// At any depth of a JSON file that holds a `T`, each with the first line that has it.
pub fn in_file<T: JsonSchema>(bytes: &[u8]) -> Vec<ReadError> {
    let (root, text) = (schemars::schema_for!(T).to_value(), text::decode(bytes));
    let mut found = std::collections::BTreeSet::new();
    let file: Value = serde_json::from_str(&text).unwrap_or_default();
    let mut pending = vec![(&file, &root)];
    while let Some((value, schema)) = pending.pop() {
        let variants = variants(schema, &root);
        let inner = |pointer: &str| variants.iter().find_map(|variant| variant.get(pointer));
        match value {
            Value::Array(items) => pending.extend(items.iter().zip(inner("items").into_iter().cycle())),
            Value::Object(fields) => {
                found.extend(misspellings(fields.keys(), keys_in(&variants)));
                for (key, field) in fields {
                    let named = variants.iter().find_map(|variant| variant.get("properties")?.get(key));
                    pending.extend(named.or(inner("additionalProperties")).map(|schema| (field, schema)));
                }
            }
            _ => {}
        }
    }
    found.into_iter().map(|misspelling| located(&text, &misspelling)).collect()
}

pub fn located(text: &str, misspelling: &Misspelling) -> ReadError {
    match text.split_once(&format!("\"{}\"", misspelling.key)) {
        Some((before, _)) => ReadError::at_line(before.matches('\n').count() as u32 + 1, misspelling),
        None => ReadError::new(misspelling),
    }
}

/// A JSON Schema, with those that it refers to or offers a choice of.
fn variants<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let referred = schema["$ref"].as_str().and_then(|path| root.pointer(path.trim_start_matches('#')));
    let choices = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    std::iter::once(schema).chain(referred.into_iter().chain(choices).flat_map(|inner| variants(inner, root))).collect()
}

fn keys_in<'a>(variants: &[&'a Value]) -> impl Iterator<Item = &'a String> + Clone {
    variants.iter().filter_map(|variant| variant["properties"].as_object()).flat_map(|fields| fields.keys())
}
