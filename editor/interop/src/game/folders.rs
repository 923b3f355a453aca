//! Finding a game's files on disk, from paths that were written on other machines.

use std::io::Read;
use std::path::{Path, PathBuf};

use transom_assets::{ArchiveFile, WadFile, absolute};
use transom_core::{AssetPath, folded};

use super::Game;

/// How many folders, from a map's own upwards, are looked in.
pub(super) const MAX_CLIMB: usize = 5;

/// In the order of their names. Nothing, of what is no folder.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(std::fs::read_dir(folder).into_iter().flatten().flatten().map(|own| own.path()));
    paths.sort_by_cached_key(|path| folded(&path.to_string_lossy()));
    paths
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A file or a folder, by a path in any letter case and with either kind of slash.
pub(crate) fn find_within(folder: &Path, relative: &str) -> Option<PathBuf> {
    let path = AssetPath::new(relative);
    let found = path.as_str().split('/').try_fold(folder.to_owned(), |above, part| {
        let (exact, part) = (absolute(&above.join(part)), folded(part));
        if exact.exists() { Some(exact) } else { entries(&above).into_iter().find(|own| folded(&name_of(own)) == part) }
    });
    found.filter(|_| !folder.as_os_str().is_empty())
}

/// One of a game's folders as roots: its archives, the last by name first, and then itself.
pub(super) fn mounted(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    let archives = entries(&folder).into_iter().filter(|path| ArchiveFile::is_named_by(path) && path.is_file());
    archives.rev().chain([folder])
}

/// For a map with no game: the nearest folder above it that holds textures, and the nearest that holds archives.
pub(crate) fn roots_above(folder: &Path) -> Vec<PathBuf> {
    let has_textures = |above: &&Path| ["textures", "materials"].iter().any(|name| above.join(name).is_dir());
    let has_archives = |above: &&Path| mounted(above.to_path_buf()).nth(1).is_some();
    let nearest =
        [folder.ancestors().take(MAX_CLIMB).find(has_textures), folder.ancestors().take(2).find(has_archives)];
    nearest.into_iter().flatten().flat_map(|above| mounted(above.to_owned())).collect()
}

/// The last first, since it hides the others.
pub(crate) fn wad_names(list: &str) -> impl Iterator<Item = &str> {
    const MAX_WADS: usize = 256;
    list.rsplit(';').map(str::trim).filter(|name| WadFile::is_named_by(name.as_ref())).take(MAX_WADS)
}

/// Where the path says, or else by the longest end of it that is found from the map's folder, the game's, or one above
/// the map's.
pub(crate) fn find_wad(name: &str, map_folder: &Path, game: Option<&Game>) -> Option<PathBuf> {
    const MAX_PARTS: usize = 8;
    let as_given = Some(absolute(&map_folder.join(name.replace('\\', "/")))).filter(|path| path.is_file());
    as_given.or_else(|| {
        let of_game =
            game.into_iter().flat_map(|game| game.folders("").into_iter().chain([game.profile.folder.clone()]));
        let above = map_folder.ancestors().take(MAX_CLIMB).skip(1).map(Path::to_owned);
        let folders = Vec::from_iter(std::iter::once(map_folder.to_owned()).chain(of_game).chain(above));
        let parts = Vec::from_iter(name.split(['/', '\\']).filter(|part| !part.is_empty() && !part.contains(':')));
        let mut ends = (parts.len().saturating_sub(MAX_PARTS)..parts.len()).map(|first| parts[first..].join("/"));
        ends.find_map(|end| folders.iter().filter_map(|folder| find_within(folder, &end)).find(|path| path.is_file()))
    })
}

pub(crate) fn is_half_life_wad(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"WAD3"
}
