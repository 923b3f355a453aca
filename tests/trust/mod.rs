//! No lost work, no crash on any file, and the two promises.

mod compatibility;
mod files;
mod merging;
mod saving;
mod waiting;

use std::path::Path;

use serde_json::Value;
use transom_core::Id;
use transom_level::Level;

use crate::support::yard::*;
use crate::support::*;

fn read_level(path: &Path) -> Level {
    transom_level::read(&std::fs::read(path).unwrap()).unwrap()
}

fn json(folder: &Path, arguments: &str) -> (Option<i32>, Value) {
    let output = transom(folder, &format!("{arguments} --json"));
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

/// The `soak` benchmark sends 10,000 to each template.
#[test]
fn random_events_cause_no_panic_and_can_all_be_undone() {
    let undone = ["empty", "works"].map(|name| monkey::run(transom_starter::Template::named(name).unwrap(), 2, 300));
    assert!(undone.iter().sum::<usize>() > 0);
}
