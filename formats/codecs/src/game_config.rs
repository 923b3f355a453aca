//! TrenchBroom's `GameConfig.cfg`, in every version up to 9.

use serde_json::Value;
use transom_core::{ReadError, text};

use crate::expression::Expression;

pub const FILE_NAME: &str = "GameConfig.cfg";
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameConfig {
    pub name: String,
    /// Such as `Valve` or `Quake2 (Valve)`. The first is the default.
    pub formats: Vec<String>,
    /// The folder, within the game's, that has its own files.
    pub search_path: String,
    /// `idpak`, `zip` or `dkpak`.
    pub archive_format: String,
    /// The folder from which a face's texture is named.
    pub texture_root: String,
    pub texture_extensions: Vec<String>,
    /// A path in the game.
    pub palette: String,
    /// Patterns of textures that are not offered.
    pub excludes: Vec<String>,
    /// Alternatives, beside this file.
    pub definitions: Vec<String>,
    /// Of models, evaluated with each entity's keys.
    pub scale: Option<Expression>,
    /// Whether a new entity gets its class's defaults as keys.
    pub sets_defaults: bool,
    /// The name of each tag of faces, with a pattern of the textures that have it.
    pub texture_tags: Vec<(String, String)>,
    /// A pattern of classes, with the texture that their brushes get.
    pub class_textures: Vec<(String, String)>,
    /// The programs that compile steps can name.
    pub tools: Vec<String>,
}

impl GameConfig {
    pub fn read(bytes: &[u8]) -> Result<Self, ReadError> {
        if bytes.len() > MAX_BYTES {
            return Err(ReadError::new("larger than the limit of 4 MiB"));
        }
        let written = Expression::parse(&text::decode(bytes))?;
        let root = written.evaluate(&|_| "".into())?.unwrap_or_default();
        let name = root["name"].as_str().filter(|name| !name.trim().is_empty());
        let name = name.ok_or_else(|| ReadError::new("not a game configuration: it has no \"name\""))?;
        let (textures, entities) = (either(&root["materials"], &root["textures"]), &root["entities"]);
        let tags = |list: &str, subjects: &'static [&str]| {
            items(&root["tags"][list]).iter().filter(move |tag| subjects.iter().any(|own| tag["match"] == *own))
        };
        let texture_tags = tags("brushface", &["material", "texture"])
            .flat_map(|tag| texts(&tag["pattern"]).into_iter().map(|pattern| (string(&tag["name"]), pattern)));
        let class_textures = tags("brush", &["classname"])
            .map(|tag| (string(&tag["pattern"]), string(either(&tag["material"], &tag["texture"]))));
        Ok(Self {
            name: name.into(),
            formats: items(&root["fileformats"]).iter().map(|format| string(&format["format"])).collect(),
            search_path: string(&root["filesystem"]["searchpath"]),
            archive_format: string(&root["filesystem"]["packageformat"]["format"]),
            texture_root: string(either(&textures["root"], &textures["package"]["root"])),
            texture_extensions: texts(either(
                &textures["extensions"],
                either(&textures["format"]["extensions"], &textures["format"]["extension"]),
            )),
            palette: string(&textures["palette"]),
            excludes: texts(&textures["excludes"]),
            definitions: texts(&entities["definitions"]),
            scale: written.entry("entities").and_then(|entities| entities.entry("scale")).cloned(),
            sets_defaults: entities["setDefaultProperties"] == true,
            texture_tags: texture_tags.collect(),
            class_textures: class_textures.filter(|(_, texture)| !texture.is_empty()).collect(),
            tools: items(&root["compilationTools"]).iter().map(|tool| string(&tool["name"])).collect(),
        })
    }
}

fn either<'a>(first: &'a Value, second: &'a Value) -> &'a Value {
    if first.is_null() { second } else { first }
}

/// A lone value is a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn texts(value: &Value) -> Vec<String> {
    items(value).iter().filter_map(Value::as_str).map(Into::into).collect()
}

/// Whether a name fits a pattern with `*`, `?` and `\`, in any letter case. One with no `/` sees only the last part.
pub fn matches(pattern: &str, name: &str) -> bool {
    enum Piece {
        Run,
        Any,
        Letter(char),
    }
    let name = if pattern.contains('/') { name } else { name.rsplit('/').next().unwrap_or(name) };
    let (pattern, name) = (pattern.to_lowercase(), Vec::from_iter(name.to_lowercase().chars()));
    let mut letters = pattern.chars();
    let pieces = std::iter::from_fn(|| {
        Some(match letters.next()? {
            '*' => Piece::Run,
            '?' => Piece::Any,
            '\\' => Piece::Letter(letters.next().unwrap_or('\\')),
            letter => Piece::Letter(letter),
        })
    });
    // For each length of the name's start, whether the pieces so far fit it.
    let mut fits = Vec::from_iter((0..=name.len()).map(|length| length == 0));
    for piece in pieces {
        if let Piece::Run = piece {
            let first = fits.iter().position(|fit| *fit).unwrap_or(fits.len());
            fits[first..].fill(true);
            continue;
        }
        for (at, letter) in name.iter().enumerate().rev() {
            fits[at + 1] = fits[at] && !matches!(piece, Piece::Letter(own) if own != *letter);
        }
        fits[0] = false;
    }
    fits[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_version_is_read_with_its_comments_and_bare_names() -> Result<(), ReadError> {
        let config = GameConfig::read(
            br#"{ version: 4, "name": "Tin", // a note
              "fileformats": [{ "format": "Quake2 (Valve)" }], "filesystem": { "searchpath": "base" },
              "textures": { "package": { "root": "art" }, "format": { "extension": "wal" } },
              "entities": { "definitions": ["a.fgd", "b.def"], "scale": {{ scale == undefined -> 32, scale }} },
              "tags": { "brushface": [{ "name": "Liquid", "match": "texture", "pattern": "\**" }] } }"#,
        )?;
        assert_eq!([&config.name, &config.texture_root, &config.texture_extensions[0]], ["Tin", "art", "wal"]);
        assert_eq!(config.texture_tags, [("Liquid".into(), "\\**".into())]);
        assert_eq!(config.scale.map(|scale| scale.evaluate(&|_| "".into())), Some(Ok(Some(32.0.into()))));
        Ok(())
    }

    #[test]
    fn patterns_ignore_case_and_see_folders_only_if_they_have_one() {
        let fitting = [("\\**", "*lava"), ("hint*", "e1/HINTskip"), ("common/*cl?p", "common/weapclip"), ("*", "")];
        assert!(fitting.iter().all(|(pattern, name)| matches(pattern, name)));
        let others = [("\\**", "lava"), ("clip", "clipper"), ("common/*", "clip"), ("e1*", "e1/wall"), ("?", "")];
        assert!(!others.iter().any(|(pattern, name)| matches(pattern, name)));
    }
}
