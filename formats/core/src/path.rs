use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// A forward-slash path under the asset roots.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct AssetPath(Arc<str>);

impl AssetPath {
    /// Accepts backslashes and folds `.` and `..`. A path that leads out of the roots is kept, and never found.
    pub fn new(text: &str) -> Self {
        if !text.contains('\\') && text.split('/').all(|part| !matches!(part, "" | "." | "..")) {
            return Self(text.into());
        }
        let mut parts = Vec::new();
        for part in text.split(['/', '\\']) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        Self(parts.join("/").into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// False for what could name a file outside a root: `../x`, `C:/x`.
    pub fn stays_inside(&self) -> bool {
        !self.is_empty() && self.0.split('/').all(|part| part != ".." && !part.contains([':', '\0']))
    }

    pub fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn file_name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        let name = self.file_name();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// In lower case, without the dot.
    pub fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
    }

    /// The path that `relative` means when this file names it.
    pub fn sibling(&self, relative: &str) -> Self {
        Self::new(&format!("{}/{relative}", self.folder()))
    }

    /// Whether look-ups, which fall back to ignoring case, could confuse the two.
    pub fn matches(&self, other: &Self) -> bool {
        folded(&self.0) == folded(&other.0)
    }
}

/// What look-ups compare when there is no exact match. macOS stores an accent apart from its letter.
pub fn folded(path: &str) -> String {
    let lower = path.to_lowercase();
    if lower.is_ascii() { lower } else { lower.nfc().collect() }
}

impl From<String> for AssetPath {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl From<&str> for AssetPath {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for AssetPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
