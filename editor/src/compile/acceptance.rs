//! The commands that the user has seen and accepted. They are kept in the user's home, where no map or project reaches.

use std::path::{Path, PathBuf};

use transom_core::{FileError, read_file, write_file};
use transom_interop::game::compile::Action;
use xxhash_rust::xxh3::xxh3_128;

/// The file is named by a hash, and holds the whole text, so that two with one hash are still told apart.
fn record(home: &Path, action: &Action) -> (PathBuf, String) {
    let text = match action {
        Action::Tool { command, .. } | Action::Launch(command) => {
            format!("{:?} {:?} in {:?}\n", command.program, command.arguments, command.folder)
        }
        Action::Export(to) => format!("export to {to:?}\n"),
        Action::Copy { from, to } => format!("copy {from:?} into {to:?}\n"),
    };
    (home.join("accepted").join(format!("{:032x}", xxh3_128(text.as_bytes()))), text)
}

pub(super) fn is_accepted(home: &Path, action: &Action) -> bool {
    let (file, text) = record(home, action);
    read_file(&file).is_ok_and(|stored| stored == text.as_bytes())
}

pub(super) fn accept(home: &Path, action: &Action) -> Result<(), FileError> {
    let (file, text) = record(home, action);
    write_file(&file, text.as_bytes())
}

/// Stands for exactly these on the command line.
pub(super) fn code(home: &Path, actions: &[Action]) -> String {
    let texts = String::from_iter(actions.iter().map(|action| record(home, action).1));
    format!("{:016x}", xxh3_128(texts.as_bytes()) as u64)
}
