//! Rewrites the part of a shipped game's `LICENSES.txt` that is about libraries: the list, and then their notices.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Luau's sources come with a build dependency.
const LUAU: &str = "luau0-src";
const NOTICE_NAMES: [&str; 6] = ["notice", "license", "licence", "copying", "copyright", "ofl"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    repository: Option<String>,
    authors: Vec<String>,
    manifest_path: PathBuf,
}

fn cargo(arguments: &str) -> Result<String> {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).stderr(Stdio::inherit()).output()?;
    if output.status.success() { Ok(String::from_utf8(output.stdout)?) } else { Err("cargo failed".into()) }
}

/// Those in a folder and in its own folders.
fn files_near(folder: &Path) -> BTreeSet<PathBuf> {
    let within =
        |folder: &Path| Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    within(folder)
        .into_iter()
        .flat_map(|path| if path.is_dir() { within(&path) } else { vec![path] })
        .filter(|path| path.is_file())
        .collect()
}

fn notices(package: &Package) -> Result<Vec<String>> {
    let licence = package.license.as_deref().unwrap_or_default();
    // The Apache License is printed once for all that may be used under it, and asks only for their NOTICE files.
    let is_apache = licence.contains("Apache-2.0") && !licence.contains(" AND ");
    let names = if is_apache { &NOTICE_NAMES[..1] } else { &NOTICE_NAMES };
    let mut notices = Vec::new();
    for file in files_near(package.manifest_path.parent().ok_or("a package has no folder")?) {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if names.iter().any(|start| name.starts_with(start)) && !name.contains("apache") && !name.ends_with(".rs") {
            notices.push(Vec::from_iter(fs::read_to_string(file)?.lines().map(str::trim_end)).join("\n"));
        }
    }
    if notices.is_empty() && !is_apache {
        let authors = package.authors.iter().filter_map(|author| author.split(" <").next());
        let authors = Some(Vec::from_iter(authors).join(", ")).filter(|names| !names.is_empty());
        let authors = authors.as_deref().unwrap_or("its authors");
        notices.push(format!("Copyright {authors}. Under {licence}; its package has no notice of its own."));
    }
    Ok(notices)
}

fn main() -> Result<()> {
    let tree =
        cargo("tree --locked -p transom-runtime --all-features --target all -e normal,no-proc-macro --prefix none")?;
    let linked = BTreeSet::from_iter(tree.lines().filter_map(|line| {
        let (name, rest) = line.split_once(" v")?;
        Some((name, rest.split(' ').next()?))
    }));
    let Metadata { mut packages } =
        serde_json::from_str(&cargo("metadata --locked --all-features --format-version 1")?)?;
    packages.retain(|Package { name, version, .. }| {
        name == LUAU || linked.contains(&(name, version)) && !name.starts_with("transom")
    });

    let (mut lines, mut users) = (BTreeSet::new(), Vec::<(String, BTreeSet<&str>)>::new());
    for package in &packages {
        let [licence, source] = [&package.license, &package.repository].map(|text| text.as_deref().unwrap_or_default());
        lines.insert(format!("{} | {licence} | {source}", package.name).trim_end().to_owned() + "\n");
        for notice in notices(package)? {
            match users.iter_mut().find(|(known, _)| *known == notice) {
                Some((_, names)) => drop(names.insert(&package.name)),
                None => users.push((notice, [package.name.as_str()].into())),
            }
        }
    }
    let mut text = String::from_iter(lines);
    for (notice, names) in users {
        writeln!(text, "\n---- {} ----\n\n{notice}", Vec::from_iter(names).join(", "))?;
    }
    Ok(fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/export/libraries.txt"), text)?)
}
