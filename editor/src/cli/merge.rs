use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use transom_core::{FileError, Id, read_file, write_file};
use transom_level::Level;

use super::{Outcome, Report, harmless};

const ATTRIBUTES: &str = "\
# Levels merge by object once each clone has run:
#   git config merge.transom.driver \"transom merge %O %A %B\"
*.level.json merge=transom
*.prefab merge=transom
";

#[derive(Args)]
pub(super) struct Merge {
    /// The level that both sides began from
    base: PathBuf,
    /// One side, which the result is written over
    ours: PathBuf,
    /// The other side
    theirs: PathBuf,
}

/// Adds to what a project's file says already.
pub(super) fn write_attributes(project: &Path) -> Result<(), FileError> {
    let path = project.join(".gitattributes");
    let mut bytes = if path.exists() { read_file(&path)? } else { Vec::new() };
    if String::from_utf8_lossy(&bytes).contains("merge=transom") {
        return Ok(());
    }
    bytes.extend(bytes.last().filter(|last| **last != b'\n').map(|_| b'\n'));
    write_file(&path, &[&bytes, ATTRIBUTES.as_bytes()].concat())
}

impl Merge {
    pub fn run(self) -> Outcome {
        let read = |path: &Path| match read_file(path)? {
            // As git gives it when both sides have added the file.
            bytes if bytes.is_empty() && path == self.base => Ok(Level::default()),
            bytes => transom_level::read(&bytes).map_err(|error| error.in_file(path.display())),
        };
        let (mut merged, conflicts) =
            transom_level::merge([&read(&self.base)?, &read(&self.ours)?, &read(&self.theirs)?]);
        transom_level::record_conflicts(&mut merged, &conflicts, Id(fastrand::u64(..)));
        write_file(&self.ours, &transom_level::write(&merged))?;
        for transom_level::Conflict { object, name, field } in &conflicts {
            let id = object.map(|id| format!(" ({id})")).unwrap_or_default();
            eprintln!("{}", harmless(format!("conflict: {name}{id}: {field}; ours is kept")));
        }
        let text = format!("objects: {}, conflicts: {}", merged.objects.size(), conflicts.len());
        let failure = (!conflicts.is_empty()).then(|| format!("{}: it has conflicts", self.ours.display()));
        Ok(Report { failure, ..Report::new(json!({ "conflicts": conflicts }), text) })
    }
}
