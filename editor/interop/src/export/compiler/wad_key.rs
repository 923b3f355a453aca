//! The world's `wad` key, which must lead to the same files from wherever the map is written.

use std::path::{Path, PathBuf};

use transom_assets::root_text;
use transom_core::AssetPath;

/// `roots` are the level's WADs, the one that wins first. `own` is the export's. With `is_absolute`, no path counts
/// from `folder`, which is the map's.
pub(super) fn wad_key(old: &str, roots: &[PathBuf], own: Option<&Path>, folder: &Path, is_absolute: bool) -> String {
    let text = |path: &Path| {
        root_text(&pathdiff::diff_paths(path, folder).filter(|_| !is_absolute).unwrap_or_else(|| path.to_owned()))
    };
    let is_named = |root: &Path, name: &str| {
        root.file_name().is_some_and(|own| own.eq_ignore_ascii_case(AssetPath::new(name).file_name()))
    };
    let names = Vec::from_iter(old.split(';').map(str::trim).filter(|name| !name.is_empty()));
    let located = names.iter().map(|name| {
        let found = folder.join(name.replace('\\', "/"));
        let root = roots.iter().find(|root| is_named(root, name));
        root.filter(|root| is_absolute || found.canonicalize().ok() != root.canonicalize().ok())
            .map_or_else(|| (*name).to_owned(), |root| text(root))
    });
    // In a compiler the last one wins.
    let unnamed = roots.iter().rev().filter(|root| !names.iter().any(|name| is_named(root, name)));
    let all = Vec::from_iter(unnamed.map(|root| text(root)).chain(located).chain(own.map(text)));
    if all == names { old.into() } else { all.join(";") }
}
