//! What a script declares to the editor.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use mlua::Value;
use serde_json::{Map, json};
use transom_assets::Assets;
use transom_core::class_script::{ScriptError, Sources, is_of_kit};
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

/// A class, with the files that it was made from in the order that it asked for them.
struct Declaration {
    files: Vec<(AssetPath, Result<Arc<str>, String>)>,
    class: serde_json::Value,
}

/// Runs the script in a VM of its own, which is then dropped. Every level has the kit's classes, so those run again
/// only if their text differs.
pub fn read_class(path: &AssetPath, sources: Sources) -> Result<serde_json::Value, ScriptError> {
    static KIT: Mutex<BTreeMap<AssetPath, Arc<Declaration>>> = Mutex::new(BTreeMap::new());
    let kit = || KIT.lock().unwrap_or_else(PoisonError::into_inner);
    let mut files: Vec<(AssetPath, Result<Arc<str>, String>)> = Vec::new();
    // Each is read once, since the caller counts the bytes.
    let mut read = |file: &AssetPath| {
        let earlier = files.iter().find(|(known, _)| known == file).map(|(_, text)| text.clone());
        earlier.unwrap_or_else(|| files.push_mut((file.clone(), sources(file))).1.clone())
    };
    let known = kit().get(path).cloned();
    if let Some(known) = known.filter(|known| known.files.iter().all(|(file, text)| read(file) == *text)) {
        return Ok(known.class.clone());
    }
    let program = Program::load(path, &mut read, &Default::default(), 0, Output::Dropped)?;
    let class = declared(&program).map_err(|cause| ScriptError { file: path.clone(), error: ReadError::new(cause) })?;
    if is_of_kit(path) {
        kit().insert(path.clone(), Declaration { files, class: class.clone() }.into());
    }
    Ok(class)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_of_the_kit_follows_its_modules_and_reads_each_file_once() {
        for name in ["one", "one", "other", "one"] {
            let mut asked = Vec::new();
            let class = read_class(&"starter/scripts/named.luau".into(), &mut |file| {
                asked.push(file.file_name().to_owned());
                let text =
                    if asked.len() == 1 { "{ name = require('./lib/name') }".into() } else { format!("'{name}'") };
                Ok(format!("return {text}").into())
            });
            assert_eq!(class, Ok(json!({ "name": name })));
            assert_eq!(asked, ["named.luau", "name.luau"]);
        }
    }
}
