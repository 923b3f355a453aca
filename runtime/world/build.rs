//! Stamps the build with a hash of this crate's sources. Saved games resume bit for bit only on the same stamp.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_dir() { hash_folder(&path, hasher)? } else { fs::read(path)?.hash(hasher) }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_folder(Path::new("src"), &mut hasher)?;
    println!("cargo::rustc-env=TRANSOM_SOURCES={:016x}", hasher.finish());
    println!("cargo::rerun-if-changed=src");
    Ok(())
}
