//! Entity classes in Luau, as plain data. The formats have no VM, so the program hands in a [`ScriptReader`].

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{AssetPath, AssetRef, ClassSchema, Properties, ReadError, Value};

/// At the top of an asset root. Each script in it is a class, and those in its folders are modules.
pub const FOLDER: &str = "scripts";
/// The same for the starter content's classes, which a pack holds only if it uses them.
pub const KIT_FOLDER: &str = "starter/scripts";
/// Their heading in the palette.
pub const KIT_GROUP: &str = "Game kit";
pub const EXTENSION: &str = "luau";

/// One version of a class, with all the text that it runs.
#[derive(Debug, PartialEq)]
pub struct ClassScript {
    pub path: AssetPath,
    pub schema: ClassSchema,
    /// Its own file, and the modules that it requires.
    pub sources: BTreeMap<AssetPath, Arc<str>>,
}

impl ClassScript {
    /// What its defaults name. A script can spawn it in any level, so these are always packed.
    pub fn default_assets(&self) -> Vec<AssetRef> {
        self.schema.references(&Properties::new()).map(|(_, asset)| asset).collect()
    }
}

/// The file may be a module of the script that was run.
#[derive(Clone, Debug, PartialEq)]
pub struct ScriptError {
    pub file: AssetPath,
    pub error: ReadError,
}

/// Gives the text of a script or a module, or why there is none.
pub type Sources<'a> = &'a mut dyn FnMut(&AssetPath) -> Result<Arc<str>, String>;

/// Runs a script, and gives what it declares in the form of a class of `classes.json`.
pub type ScriptReader = fn(&AssetPath, Sources) -> Result<Value, ScriptError>;

pub fn is_script(path: &AssetPath) -> bool {
    path.extension() == EXTENSION
}

/// [`FOLDER`] or [`KIT_FOLDER`], if the file lies within one.
pub fn home_of(path: &str) -> Option<&'static str> {
    [FOLDER, KIT_FOLDER].into_iter().find(|home| path.strip_prefix(home).is_some_and(|rest| rest.starts_with('/')))
}

pub fn is_of_kit(path: &AssetPath) -> bool {
    home_of(path.as_str()) == Some(KIT_FOLDER)
}

pub fn is_class(path: &AssetPath) -> bool {
    is_script(path) && [FOLDER, KIT_FOLDER].contains(&path.folder().trim_end_matches('/'))
}
