use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tree::MAX_DEPTH;
use super::{Level, Object, Settings, Unknown};
use crate::json::{self, is_default};
use crate::{Id, ReadError};

pub const ENDING: &str = ".level.json";
/// A prefab is a level file by another name.
pub const PREFAB_EXTENSION: &str = "prefab";
pub const FORMAT_VERSION: u32 = 1;
const MAX_OBJECTS: usize = 5_000_000;
const FORMAT: &str = "transom-level";

/// A Transom level. Metres, right-handed, Y up.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Transom level")]
struct LevelFile {
    #[schemars(extend("const" = FORMAT))]
    format: String,
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    format_version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    settings: Arc<Settings>,
    #[serde(flatten)]
    unknown: Unknown,
    /// In id order.
    #[serde(default)]
    objects: Vec<Record>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Record {
    id: Id,
    #[serde(flatten)]
    object: Arc<Object>,
}

pub fn read(bytes: &[u8]) -> Result<Level, ReadError> {
    let file: LevelFile = json::read_versioned(bytes, FORMAT, FORMAT_VERSION)?;
    if file.objects.len() > MAX_OBJECTS {
        return Err(ReadError::new("a level may have at most 5 million objects"));
    }
    let mut level = Level { settings: file.settings, unknown: Arc::new(file.unknown), ..Level::default() };
    for Record { id, object } in file.objects {
        object.check().map_err(|cause| ReadError::new(format!("object {id}: {cause}")))?;
        if level.objects.contains_key(&id) {
            return Err(ReadError::new(format!("two objects have the id {id}")));
        }
        level.objects.insert_mut(id, object);
    }
    let parent = |id: &Id| level.get(*id)?.parent;
    match level.objects.keys().find(|id| std::iter::successors(Some(**id), parent).nth(MAX_DEPTH).is_some()) {
        Some(id) => {
            Err(ReadError::new(format!("object {id} is its own ancestor, or lies more than {MAX_DEPTH} groups deep")))
        }
        None => Ok(level),
    }
}

pub fn write(level: &Level) -> Vec<u8> {
    json::write(&LevelFile {
        format: FORMAT.into(),
        format_version: FORMAT_VERSION,
        settings: level.settings.clone(),
        unknown: Unknown::clone(&level.unknown),
        objects: level.objects.iter().map(|(id, object)| Record { id: *id, object: object.clone() }).collect(),
    })
}

pub fn json_schema() -> serde_json::Value {
    schemars::schema_for!(LevelFile).to_value()
}
