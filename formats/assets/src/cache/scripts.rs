//! Loading classes that are written in Luau, and joining them to those of the class file.

use std::collections::BTreeMap;
use std::sync::Arc;

use transom_core::class_file::ClassSpec;
use transom_core::class_script::{self, ClassScript, ScriptError};
use transom_core::{AssetKind, AssetPath, ClassSchema, Problem, ProblemKind, ReadError, Severity, spelling, text};

use super::Decoded;
use super::load::{Failure, Loader};

const MAX_SCRIPTS: usize = 256;
/// Of a script with its modules. The compiler's memory is outside the VM's limit.
const MAX_SOURCE_BYTES: usize = 512 << 10;

#[derive(Clone, Default)]
pub(super) struct Classes {
    /// Those of the class file, and then one for each script: the project's, and the kit's.
    pub schemas: Arc<[ClassSchema]>,
    pub scripts: Arc<[Arc<ClassScript>]>,
}

impl Loader<'_> {
    /// Replaces the scripts in what the class file has given, which may be its last good version or nothing.
    pub(super) fn with_scripts(&mut self, loaded: Option<Decoded>) -> Option<Decoded> {
        let mut paths = self.list(class_script::FOLDER);
        if self.assets.script_reader.is_some() {
            paths.extend(self.list(class_script::KIT_FOLDER));
        }
        paths.retain(class_script::is_class);
        let mut schemas = match &loaded {
            Some(Decoded::Classes(old)) => old.schemas[..old.schemas.len() - old.scripts.len()].to_vec(),
            _ if paths.is_empty() => return None,
            _ => Vec::new(),
        };
        let mut scripts = Vec::new();
        let homes = paths.chunk_by(|one, other| class_script::is_of_kit(one) == class_script::is_of_kit(other));
        for (index, path) in homes.flat_map(|paths| paths.iter().take(MAX_SCRIPTS + 1).enumerate()) {
            let refusal =
                |cause: String| Problem::in_file(Severity::Error, ProblemKind::BrokenLuau, ReadError::new(cause), path);
            if index == MAX_SCRIPTS {
                self.problems.insert(refusal(format!("a project may have {MAX_SCRIPTS} classes in Luau")));
                continue;
            }
            let report = self.link(AssetKind::ClassScript, path);
            let Some(Decoded::ClassScript(script)) = &report.value else { continue };
            if schemas.iter().all(|known| known.name != script.schema.name) {
                schemas.push(script.schema.clone());
                scripts.push(script.clone());
            } else if !class_script::is_of_kit(path) {
                self.problems.insert(refusal(format!("there is a class \"{}\" already", script.schema.name)));
            }
        }
        Some(Decoded::Classes(Classes { schemas: schemas.into(), scripts: scripts.into() }))
    }

    pub(super) fn class_script(&mut self) -> Result<ClassScript, Failure> {
        let path = &self.asset.path;
        let broken = |error| Failure::Broken(path.clone(), error);
        let read = self.assets.script_reader.ok_or_else(|| broken(ReadError::new("this program runs no scripts")))?;
        let (mut sources, mut room) = (BTreeMap::new(), MAX_SOURCE_BYTES);
        let declared = read(path, &mut |file| {
            let source = self.source(file, &mut room)?;
            sources.insert(file.clone(), source.clone());
            Ok(source)
        });
        let declared = declared.map_err(|ScriptError { file, error }| Failure::Broken(file, error))?;
        let own = sources.get(path).map_or("", |source| source);
        let misspelt = spelling::in_file::<ClassSpec>(declared.to_string().as_bytes());
        self.warn_of_misspellings(path, misspelt.iter().map(|warning| placed(&warning.cause, own)));
        let spec = ClassSpec::from_value(declared).map_err(|error| broken(placed(&error.cause, own)))?;
        let mut schema = spec.schema().map_err(|error| {
            let cause = error.cause.split_once(": ").map_or(error.cause.as_str(), |(_class, cause)| cause);
            broken(placed(cause, own))
        })?;
        (schema.script, schema.is_of_kit) = (Some(path.clone()), class_script::is_of_kit(path));
        if schema.is_of_kit {
            schema.group = class_script::KIT_GROUP.into();
        }
        Ok(ClassScript { path: path.clone(), schema, sources })
    }

    fn source(&mut self, file: &AssetPath, room: &mut usize) -> Result<Arc<str>, String> {
        let bytes = self.read(file).map_err(|failure| match failure {
            Failure::Broken(_, error) => error.cause,
            _ => "there is no such file".into(),
        })?;
        let too_large = || format!("a script and its modules may have {} KiB of text", MAX_SOURCE_BYTES >> 10);
        *room = room.checked_sub(bytes.len()).ok_or_else(too_large)?;
        Ok(text::decode(&bytes).into())
    }
}

/// A table remembers no lines, so a fault in one is put on the first line that has the word which its cause quotes.
fn placed(cause: &str, source: &str) -> ReadError {
    let word = cause.split(['"', '`']).nth(1).filter(|word| !word.is_empty());
    let has_word = |line: &str| {
        let code = line.split("--").next().unwrap_or_default();
        code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|own| Some(own) == word)
    };
    match source.lines().position(has_word) {
        Some(index) => ReadError::at_line(index as u32 + 1, cause),
        None => ReadError::new(cause),
    }
}
