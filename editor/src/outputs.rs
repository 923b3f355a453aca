//! Keeps what a command writes from destroying other work.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use transom_assets::Assets;
use transom_core::{AssetRef, FileError, read_file, write_file};
use transom_document::Document;

/// The files that a command works from, which its output may not replace.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// Those that the command was given.
    given: BTreeSet<PathBuf>,
    /// Those that they use.
    used: BTreeSet<PathBuf>,
}

impl Inputs {
    /// A level's file and all that it uses, in excluded layers too.
    pub fn of(document: &Document) -> Self {
        let settings = &document.level().settings;
        let of_settings = document.schemas().settings.references(&settings.properties).map(|(_, asset)| asset);
        let assets = document
            .indexes()
            .usage
            .used_assets()
            .keys()
            .cloned()
            .chain(of_settings)
            .chain(document.assets().class_assets());
        let inputs = Self {
            given: document.file().path().map(Path::to_owned).into_iter().collect(),
            // A root may be a WAD.
            used: settings.asset_roots.iter().map(PathBuf::from).collect(),
        };
        assets.fold(inputs, |inputs, asset| inputs.with_asset(&asset, document.assets()))
    }

    pub fn with_file(mut self, file: &Path) -> Self {
        self.given.insert(file.to_owned());
        self
    }

    pub fn with_asset(mut self, asset: &AssetRef, assets: &Assets) -> Self {
        self.used.extend(assets.report(asset).files().filter_map(|file| assets.location(file)));
        self
    }

    pub fn and(mut self, other: Self) -> Self {
        self.given.extend(other.given);
        self.used.extend(other.used);
        self
    }

    /// Whether any of them is within a folder.
    pub fn lie_in(&self, folder: &Path) -> bool {
        let folder = resolved(folder);
        self.given.iter().chain(&self.used).any(|file| resolved(file).starts_with(&folder))
    }

    /// Refuses an output that is one of them, by whatever name.
    pub fn check(&self, output: &Path) -> Result<(), FileError> {
        let target = resolved(output);
        if !target.is_file() {
            return Ok(());
        }
        let is_target = |file: &&PathBuf| file.is_file() && same_file::is_same_file(file, &target).unwrap_or(false);
        let what = match (self.given.iter().find(is_target), self.used.iter().find(is_target)) {
            (Some(_), _) => "the file that is being read".into(),
            (None, Some(file)) => format!("{}, which is in use", file.display()),
            (None, None) => return Ok(()),
        };
        Err(FileError::new(
            output.display(),
            format!("not written, since it would replace {what}; choose another name"),
        ))
    }
}

/// Where a path will lead once its missing folders have been made.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
        }
        if matches!(component, Component::Normal(_)) {
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}

/// Writes the side files of an output. Nobody asked for those by name, so none replaces anything: gives the ones that
/// were there already, and differ.
pub(crate) fn write_beside(output: &Path, files: &[(String, Vec<u8>)]) -> Result<Vec<PathBuf>, FileError> {
    let mut kept = Vec::new();
    for (name, bytes) in files {
        let path = output.with_file_name(name);
        if !path.exists() {
            write_file(&path, bytes)?;
        } else if read_file(&path).ok().as_ref() != Some(bytes) {
            kept.push(path);
        }
    }
    Ok(kept)
}

/// Copies a file that is about to be replaced to a new `.bak` beside it, and gives that.
pub(crate) fn keep_copy_unless(
    path: &Path,
    is_replaceable: impl Fn(&[u8]) -> bool,
) -> Result<Option<PathBuf>, FileError> {
    let path = resolved(path);
    if !path.is_file() {
        return Ok(None);
    }
    let bytes = read_file(&path)?;
    if bytes.is_empty() || is_replaceable(&bytes) {
        return Ok(None);
    }
    let (mut copy, mut number) = (path.with_added_extension("bak"), 1);
    while copy.exists() {
        number += 1;
        copy = path.with_added_extension(format!("{number}.bak"));
    }
    write_file(&copy, &bytes)?;
    Ok(Some(copy))
}
