//! FGD: a game's entity classes, as Hammer, J.A.C.K. and TrenchBroom have them.
//!
//! A fault costs the class that it is in, and leaves an error with its file and line.

mod model;
mod parse;
mod radiant;
mod resolve;
mod tokens;

use std::collections::HashSet;
use std::sync::Arc;

use transom_core::{AssetPath, FileError, ReadError};

pub use self::model::EntityModel;
pub use self::resolve::{Definition, Definitions};

/// Radiant's two forms are read too.
pub const EXTENSIONS: [&str; 3] = ["fgd", "def", "ent"];
/// Of one file. Half-Life 2's two have 0.5 MiB together.
const MAX_BYTES: usize = 64 << 20;
const MAX_FILES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Point,
    /// It has brushes.
    Solid,
    /// Others inherit from it, and it cannot be placed.
    Base,
}

/// As it is written, without what it inherits.
#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub kind: Kind,
    pub name: String,
    pub help: String,
    /// Each a name in lower case, such as `base`, `size` or `model`, with the text of its arguments.
    pub helpers: Vec<(String, String)>,
    pub keys: Vec<Arc<Key>>,
    pub inputs: Vec<Key>,
    pub outputs: Vec<Key>,
}

/// A key of an entity, or one of its inputs or outputs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Key {
    pub name: String,
    /// In lower case.
    pub value_type: String,
    pub label: String,
    pub default: String,
    pub help: String,
    /// Its choices, or its flags.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Of a flag, its mask.
    pub value: String,
    pub label: String,
    pub help: String,
    /// Whether a flag is set by default.
    pub is_on: bool,
}

#[derive(Debug, Default)]
pub struct Fgd {
    /// In the order of their files, with each included file in the place of its `@include`.
    pub classes: Vec<Class>,
    pub errors: Vec<FileError>,
}

/// Gives a file's bytes, by its path from the same folder as the first.
type Files<'a> = &'a mut dyn FnMut(&AssetPath) -> Result<Vec<u8>, ReadError>;

impl Fgd {
    /// Fails only if the first file cannot be had.
    pub fn read(path: &AssetPath, files: Files) -> Result<Self, FileError> {
        let mut fgd = Self::default();
        fgd.include(path, files, &mut HashSet::new()).map_err(|error| error.in_file(path))?;
        Ok(fgd)
    }

    /// Each file is read once, which also ends a circle.
    fn include(&mut self, path: &AssetPath, files: Files, seen: &mut HashSet<String>) -> Result<(), ReadError> {
        if !seen.insert(path.as_str().to_lowercase()) {
            return Ok(());
        }
        let bytes = files(path)?;
        if bytes.len() > MAX_BYTES || seen.len() > MAX_FILES {
            return Err(ReadError::new("beyond the limits of 64 MiB a file, and 1,000 files"));
        }
        // Valve's own are in Windows-1252.
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let text = if is_malformed { encoding_rs::WINDOWS_1252.decode(&bytes).0 } else { text };
        let items: Box<dyn Iterator<Item = _>> = match path.extension().as_str() {
            "def" => Box::new(radiant::def_classes(&text).map(|class| class.map(parse::Item::Class))),
            "ent" => Box::new(radiant::ent_classes(&text)?.into_iter().map(parse::Item::Class).map(Ok)),
            _ => Box::new(parse::items(&text)),
        };
        for item in items {
            let done = item.and_then(|item| match item {
                parse::Item::Class(class) => {
                    self.classes.push(class);
                    Ok(())
                }
                parse::Item::Include(other, line) => (self.include(&path.sibling(other), files, seen))
                    .map_err(|error| ReadError::at_line(line, format!("cannot include {other}: {}", error.cause))),
            });
            self.errors.extend(done.err().map(|error| error.in_file(path)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(files: &[(&str, &[u8])]) -> Result<Fgd, FileError> {
        let mut find = |path: &AssetPath| {
            let found = files.iter().find(|(name, _)| *name == path.as_str());
            found.map(|(_, bytes)| bytes.to_vec()).ok_or_else(|| ReadError::new("no such file"))
        };
        Fgd::read(&files[0].0.into(), &mut find)
    }

    #[test]
    fn the_dialects_are_read_with_the_faults_that_real_files_have() -> Result<(), FileError> {
        let text = b"@mapsize(-16384, 16384)\r\n@NPCClass base() halfgridsnap model({{ a -> \":x).mdl\", // (\r\n \"b\" }})\r\n\
            = guard : \"A \" + \"caf\xe9 \" +\r\n : \"http://x\" [\r\n\
              health( Integer ) readonly : \"Health\" : : \"Two\r\nlines\" // a note\r\n\
              input(string) : \"A key\" : -1.5\r\n\
              input Kill(void) : \"Removes it\"\r\n\
              output OnDeath(void)\r\n\
              mood(choices) : \"Mood\" : \"calm\" = [ \"calm\" : \"Calm\" : \"At ease\" 2 : \"Wary\" ]\r\n\
              spawnflags(flags) = [ 1 : \"Deaf\" : 0 2147483648 : \"Late\" : 1 : \"Help\" ]\r\n]";
        let Fgd { classes, errors } = read(&[("a.fgd", text)])?;
        let [guard] = &classes[..] else { panic!("{errors:?}") };
        assert_eq!((guard.kind, guard.help.as_str(), errors.len()), (Kind::Point, "A café ", 0));
        assert_eq!(Vec::from_iter(guard.helpers.iter().map(|(name, _)| name)), ["base", "halfgridsnap", "model"]);
        let fields = |key: &Key| [&key.name, &key.value_type, &key.label, &key.default, &key.help].map(String::clone);
        assert_eq!(fields(&guard.keys[0]), ["health", "integer", "Health", "", "Two\nlines"]);
        assert_eq!(fields(&guard.keys[1]), ["input", "string", "A key", "-1.5", ""]);
        assert_eq!(
            (fields(&guard.inputs[0]), guard.outputs.len()),
            (["Kill", "void", "", "", "Removes it"].map(Into::into), 1)
        );
        assert_eq!([&guard.keys[2].rows[0].help, &guard.keys[2].rows[1].label], ["At ease", "Wary"]);
        assert_eq!(
            Vec::from_iter(guard.keys[3].rows.iter().map(|row| (row.value.as_str(), row.is_on))),
            [("1", false), ("2147483648", true)]
        );
        Ok(())
    }

    #[test]
    fn a_lost_quotation_mark_costs_only_its_own_class() -> Result<(), FileError> {
        let text = b"@PointClass = a [\n b(choices) = [ 1 : \"Angry ]\n c(string) : \"C\"\n]\n@PointClass = d : \"D\" []\n@SolidClass = e []";
        let Fgd { classes, errors } = read(&[("a.fgd", text)])?;
        assert_eq!(Vec::from_iter(classes.iter().map(|class| &class.name)), ["d", "e"]);
        assert!(errors.len() == 1 && errors[0].to_string().starts_with("a.fgd, line 2: a closing"), "{errors:?}");
        Ok(())
    }

    #[test]
    fn a_fault_names_its_file_and_line_and_the_rest_still_loads() -> Result<(), FileError> {
        let main = b"@include \"more/b.fgd\"\n@include \"gone.fgd\"\n@PointClass = open [\n@SolidClass size(1 = half []\n@BaseClass = last []";
        let Fgd { classes, errors } = read(&[
            ("a.fgd", main),
            ("more/b.fgd", b"@include \"../a.fgd\"\n\n@PointClass = [] @SolidClass = first []"),
        ])?;
        assert_eq!(Vec::from_iter(classes.iter().map(|class| &class.name)), ["first", "last"]);
        let places = Vec::from_iter(errors.iter().map(|error| error.to_string().split(':').next().map(String::from)));
        assert_eq!(
            Vec::from_iter(places.iter().flatten()),
            ["more/b.fgd, line 3", "a.fgd, line 2", "a.fgd, line 4", "a.fgd, line 5"]
        );
        Ok(())
    }
}
