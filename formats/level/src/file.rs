use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use transom_core::json::{self, is_default};
use transom_core::{Id, ReadError, Unknown};

use crate::terrain::MIN_LAYERS;
use crate::tree::{MAX_DEPTH, MAX_OBJECTS};
use crate::{Brush, Kind, Level, Object, Settings};

pub const ENDING: &str = ".level.json";
pub const FORMAT_VERSION: u32 = 2;
/// The keys that every kind of object has.
const HEAD: [&str; 3] = ["id", "name", "parent"];
const FEWEST_IN_PARALLEL: usize = 2048;
const FORMAT: &str = "transom-level";

/// A Transom level. Metres, right-handed, Y up.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "Transom level")]
pub(crate) struct LevelFile {
    #[schemars(extend("const" = FORMAT))]
    format: String,
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    format_version: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    settings: Arc<Settings>,
    #[serde(flatten)]
    unknown: Unknown,
    /// In id order.
    #[serde(default, deserialize_with = "read_records")]
    objects: Vec<Record>,
}

/// On every core, after a quick pass that only finds where each ends.
fn read_records<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Record>, D::Error> {
    let (texts, read) = (Vec::<&RawValue>::deserialize(from)?, |text: &&RawValue| serde_json::from_str(text.get()));
    let records: Result<_, _> = if texts.len() < FEWEST_IN_PARALLEL {
        texts.iter().map(read).collect()
    } else {
        texts.par_iter().map(read).collect()
    };
    records.map_err(Error::custom)
}

/// Read in one pass, which alone knows the line of an object that is wrong.
#[derive(Deserialize)]
struct Records {
    #[serde(default, rename = "objects")]
    _all: Vec<Record>,
}

#[derive(Serialize, JsonSchema)]
struct Record {
    id: Id,
    #[serde(flatten)]
    object: Arc<Object>,
}

/// Serde would copy each object twice over to find its kind. A brush, of which there may be very many, is instead
/// read straight through when its keys come in the order that we write.
impl<'de> Deserialize<'de> for Record {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(RecordVisitor)
    }
}

struct RecordVisitor;

impl<'de> Visitor<'de> for RecordVisitor {
    type Value = Record;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Record, A::Error> {
        let (mut fields, mut brush) = (Map::new(), None::<Brush>);
        while let Some((key, value)) = map.next_entry::<String, Value>()? {
            if key == "kind" && value == "brush" && fields.keys().all(|field| HEAD.contains(&field.as_str())) {
                let mut own = Brush::deserialize(MapAccessDeserializer::new(&mut map))?;
                fields.extend(HEAD.iter().filter_map(|key| own.unknown.remove_entry(*key)));
                own.unknown.remove("kind");
                own.faces.shrink_to_fit();
                own.share_paths();
                brush = Some(own);
                break;
            }
            fields.insert(key, value);
        }
        let mut take = |key| fields.shift_remove(key);
        let id = Id::deserialize(take("id").ok_or_else(|| Error::missing_field("id"))?).map_err(Error::custom)?;
        let object = match brush {
            Some(brush) => Option::<String>::deserialize(take("name").unwrap_or_default()).and_then(|name| {
                let parent = Option::deserialize(take("parent").unwrap_or_default())?;
                Ok(Object { name: name.unwrap_or_default(), parent, kind: Kind::Brush(brush) })
            }),
            None => Object::deserialize(Value::Object(fields)),
        };
        Ok(Record { id, object: object.map_err(Error::custom)?.into() })
    }
}

pub fn read(bytes: &[u8]) -> Result<Level, ReadError> {
    let file: LevelFile = json::read_versioned(bytes, FORMAT, FORMAT_VERSION)
        .map_err(|error| json::read_versioned::<Records>(bytes, FORMAT, FORMAT_VERSION).err().unwrap_or(error))?;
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
    json::write(&file_of(level))
}

/// The same bytes, never all in memory.
pub fn stream(level: &Level, to: &mut dyn io::Write) -> io::Result<()> {
    json::stream(&file_of(level), to)
}

/// The oldest that holds it, so that a level which uses nothing new still opens in older builds.
fn version_for(object: &Object) -> u32 {
    let is_new = match &object.kind {
        Kind::Shape(_) | Kind::Spline(_) | Kind::Array(_) => true,
        Kind::Brush(brush) => brush.smooth > 0.0,
        Kind::Model(placement) => placement.material.is_some(),
        Kind::Terrain(terrain) => terrain.layers.len() > MIN_LAYERS || !terrain.rules.is_empty(),
        Kind::Foliage(foliage) => foliage.species().keeps_out,
        Kind::Mesh(_) | Kind::Entity(_) | Kind::Group(_) | Kind::Prefab(_) => false,
    };
    if is_new || object.blends().next().is_some() { 2 } else { 1 }
}

fn file_of(level: &Level) -> LevelFile {
    LevelFile {
        format: FORMAT.into(),
        format_version: level.objects.values().map(|object| version_for(object)).max().unwrap_or(1),
        settings: level.settings.clone(),
        unknown: Unknown::clone(&level.unknown),
        objects: level.objects.iter().map(|(id, object)| Record { id: *id, object: object.clone() }).collect(),
    }
}

pub fn json_schema() -> serde_json::Value {
    schemars::schema_for!(LevelFile).to_value()
}
