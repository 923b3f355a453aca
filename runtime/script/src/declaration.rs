//! What a script declares to the editor.

use mlua::Value;
use serde_json::{Map, json};
use transom_assets::Assets;
use transom_core::class_script::{ScriptError, Sources};
use transom_core::{AssetPath, ReadError};
use transom_scene::pack::Pack;

use crate::data::{Data, Key};
use crate::program::Program;
use crate::sandbox::Output;

const MAX_FIELD_BYTES: usize = 64 << 10;
const MAX_FIELDS: usize = 256;

/// A pack's assets, its classes in Luau included.
pub fn assets_of(pack: &Pack) -> Assets {
    Assets::of_pack(pack).with_script_reader(Some(read_class))
}

/// A working class to start from. The name must be fit for a string in Luau.
pub fn example_class(name: &str) -> String {
    include_str!("example.luau").replace("NAME", name)
}

/// Runs the script in a VM of its own, which is then dropped.
pub fn read_class(path: &AssetPath, sources: Sources) -> Result<serde_json::Value, ScriptError> {
    let program = Program::load(path, sources, &Default::default(), 0, Output::Dropped)?;
    declared(&program).map_err(|cause| ScriptError { file: path.clone(), error: ReadError::new(cause) })
}

fn declared(program: &Program) -> Result<serde_json::Value, String> {
    let mut fields = Map::new();
    for (name, value) in program.class.pairs::<Value, Value>().flatten() {
        let Some(name) = name.as_string().map(|name| name.to_string_lossy()) else { continue };
        if value.is_function() || name == "state" {
            continue;
        }
        if fields.len() == MAX_FIELDS {
            return Err(format!("a class may have {MAX_FIELDS} fields"));
        }
        let mut field = to_json(&Data::read(&value, MAX_FIELD_BYTES).map_err(|unfit| unfit.describe(&name))?);
        // A signal that needs no help may be just its name.
        let signals = field.as_array_mut().filter(|_| name == "inputs" || name == "outputs");
        for signal in signals.into_iter().flatten().filter(|signal| signal.is_string()) {
            *signal = json!({ "name": signal });
        }
        fields.insert(name, field);
    }
    if !fields.contains_key("name") {
        return Err("the class needs a name, such as name = \"lamp\"".into());
    }
    Ok(fields.into())
}

fn to_json(data: &Data) -> serde_json::Value {
    match data {
        Data::Nil => serde_json::Value::Null,
        Data::Flag(flag) => json!(flag),
        Data::Number(number) => json!(number),
        Data::Text(text) => json!(text),
        // By way of text, or 0.1 would be 0.10000000149.
        Data::Vector(vector) => json!(vector.map(|number| number.to_string().parse::<f64>().ok())),
        Data::Table(entries) if data.list_length() == entries.len() => {
            entries.iter().map(|(_, item)| to_json(item)).collect()
        }
        Data::Table(entries) => {
            let name = |key: &Key| if let Key::Name(name) = key { name.clone() } else { key.to_string() };
            entries.iter().map(|(key, value)| (name(key), to_json(value))).collect()
        }
    }
}
