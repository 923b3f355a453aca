use serde::Serialize;

use crate::{AssetPath, Id, ProblemKind, ReadError};

/// Errors block an export; warnings do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Something wrong with a level or an asset, in words for a designer. Those of a file sort by their lines.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    pub severity: Severity,
    pub kind: ProblemKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<AssetPath>,
    /// Of that file. The message names it too.
    #[serde(skip)]
    pub line: Option<u32>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Id>,
    /// Where to look, to the metre, for one that has no object.
    #[serde(skip)]
    pub spot: Option<[i32; 3]>,
}

impl Problem {
    pub fn new(severity: Severity, kind: ProblemKind, message: impl ToString) -> Self {
        Self { severity, kind, message: message.to_string(), object: None, file: None, line: None, spot: None }
    }

    pub fn in_file(severity: Severity, kind: ProblemKind, error: ReadError, file: &AssetPath) -> Self {
        Self { line: error.line(), ..Self::new(severity, kind, error.in_file(file)).about(file) }
    }

    pub fn on(self, object: Id) -> Self {
        Self { object: Some(object), ..self }
    }

    pub fn about(self, file: &AssetPath) -> Self {
        Self { file: Some(file.clone()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", if self.is_error() { "error" } else { "warning" }, self.message)
    }
}
