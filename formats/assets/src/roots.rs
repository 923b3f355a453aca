//! Several sources overlaid as one tree of files.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use transom_codecs::surface_script::{self, Surface};
use transom_core::AssetPath;
use xxhash_rust::xxh3::xxh3_64;

use crate::source::{Source, Stamp};
use crate::sync::lock;

/// Something that a loader asked of the files. An asset is stale when one of its questions gets a new answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Question {
    Exists(AssetPath),
    Contents(AssetPath),
    /// Any file with one of these folded names, the closest to a path if there are several.
    Named(Vec<String>, AssetPath),
    /// Which files a folder holds.
    Listing(&'static str),
    /// Which of Quake 3's shader scripts has a surface of this name.
    Surface(AssetPath),
}

/// The file that was found and, for [`Question::Contents`] and [`Question::Listing`], a hash of it.
pub(crate) type Answer = Option<(AssetPath, u64)>;

struct Listing {
    all: Arc<[AssetPath]>,
    by_name: HashMap<String, Vec<AssetPath>>,
}

/// By their names, each with its script.
type Surfaces = HashMap<String, (AssetPath, Arc<Surface>)>;

pub(crate) struct Roots {
    pub sources: Vec<Arc<dyn Source>>,
    listing: Mutex<Option<Arc<Listing>>>,
    surfaces: Mutex<Option<Surfaces>>,
    hashes: Mutex<HashMap<(usize, AssetPath), (Stamp, u64)>>,
}

impl Roots {
    pub fn new(sources: Vec<Arc<dyn Source>>) -> Self {
        Self { sources, listing: Mutex::default(), surfaces: Mutex::default(), hashes: Mutex::default() }
    }

    /// The first source that has it, and the path as stored there.
    pub fn find(&self, path: &AssetPath) -> Option<(usize, AssetPath)> {
        if !path.stays_inside() {
            return None;
        }
        self.sources.iter().enumerate().find_map(|(index, source)| Some((index, source.find(path)?)))
    }

    pub fn location(&self, path: &AssetPath) -> Option<PathBuf> {
        let (source, found) = self.find(path)?;
        self.sources[source].folder().map(|folder| folder.join(Path::new(found.as_str())))
    }

    /// The bytes, with the answer to [`Question::Contents`] that goes with them.
    pub fn read(&self, path: &AssetPath) -> (io::Result<Arc<[u8]>>, Answer) {
        let Some((source, found)) = self.find(path) else { return (Err(io::ErrorKind::NotFound.into()), None) };
        let stamp = self.sources[source].stamp(&found);
        let bytes = self.sources[source].read(&found);
        let hash = bytes.as_ref().map_or(0, |bytes| xxh3_64(bytes));
        if let (Some(stamp), Ok(_)) = (stamp, &bytes) {
            lock(&self.hashes).insert((source, found.clone()), (stamp, hash));
        }
        (bytes, Some((found, hash)))
    }

    pub fn answer(&self, question: &Question) -> Answer {
        match question {
            Question::Exists(path) => self.find(path).map(|(_, found)| (found, 0)),
            Question::Contents(path) => {
                let key = self.find(path)?;
                let known = lock(&self.hashes).get(&key).copied();
                match known {
                    Some((stamp, hash)) if self.sources[key.0].stamp(&key.1) == Some(stamp) => Some((key.1, hash)),
                    _ => self.read(path).1,
                }
            }
            Question::Listing(folder) => self.list_in(folder).1,
            Question::Surface(name) => self.surface(name).map(|(script, _)| (script, 0)),
            // The order depends on paths alone, so a pack that holds only the winner finds the same one.
            Question::Named(names, near) => {
                let listing = self.listing();
                let candidates = names.iter().filter_map(|name| listing.by_name.get(name)).flatten();
                let shared = |path: &AssetPath| {
                    path.as_str().split('/').zip(near.folder().split('/')).take_while(|(a, b)| a == b).count()
                };
                candidates
                    .min_by_key(|path| (std::cmp::Reverse(shared(path)), path.as_str().matches('/').count()))
                    .map(|path| (path.clone(), 0))
            }
        }
    }

    pub fn list(&self) -> Arc<[AssetPath]> {
        self.listing().all.clone()
    }

    /// With the answer to [`Question::Listing`] that goes with them.
    pub fn list_in(&self, folder: &str) -> (Vec<AssetPath>, Answer) {
        let files = BTreeSet::from_iter(self.sources.iter().flat_map(|source| source.list_in(folder)));
        let names = Vec::from_iter(files.iter().map(AssetPath::as_str)).join("\n");
        (files.into_iter().collect(), Some((folder.into(), xxh3_64(names.as_bytes()))))
    }

    /// By a face's name for it, or a model's. Of two with one name, the first counts.
    pub fn surface(&self, name: &AssetPath) -> Option<(AssetPath, Arc<Surface>)> {
        let read_all = || {
            let (mut surfaces, (files, _)) = (Surfaces::new(), self.list_in(surface_script::FOLDER));
            for script in files.iter().filter(|file| file.extension() == surface_script::EXTENSION) {
                for surface in self.read(script).0.iter().flat_map(|bytes| surface_script::read(bytes)) {
                    surfaces.entry(surface.name.clone()).or_insert((script.clone(), surface.into()));
                }
            }
            surfaces
        };
        let (mut surfaces, name) = (lock(&self.surfaces), name.as_str().to_lowercase());
        let surfaces = surfaces.get_or_insert_with(read_all);
        surfaces.get(&format!("textures/{name}")).or(surfaces.get(&name)).cloned()
    }

    pub fn surface_names(&self) -> Vec<String> {
        self.surface(&AssetPath::default());
        lock(&self.surfaces).iter().flat_map(Surfaces::keys).cloned().collect()
    }

    pub fn forget_listing(&self) {
        *lock(&self.listing) = None;
        *lock(&self.surfaces) = None;
    }

    fn listing(&self) -> Arc<Listing> {
        let mut listing = lock(&self.listing);
        let build = || {
            let all: BTreeSet<AssetPath> = self.sources.iter().flat_map(|source| source.list()).collect();
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for path in &all {
                by_name.entry(transom_core::folded(path.file_name())).or_default().push(path.clone());
            }
            Arc::new(Listing { all: all.into_iter().collect(), by_name })
        };
        listing.get_or_insert_with(build).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(paths: &[&str], contents: &'static str) -> Arc<dyn Source> {
        Arc::new(crate::Memory::from_iter(paths.iter().map(|path| (AssetPath::new(path), contents.as_bytes()))))
    }

    #[test]
    fn an_earlier_source_hides_a_later_one_and_a_shared_path_is_listed_once() {
        let roots = Roots::new(vec![source(&["b.png"], "first"), source(&["a.png", "b.png"], "second")]);
        assert_eq!(roots.read(&AssetPath::new("b.png")).0.unwrap().to_vec(), b"first");
        assert_eq!(roots.find(&AssetPath::new("A.PNG")), Some((1, AssetPath::new("a.png"))));
        assert_eq!(roots.list().to_vec(), ["a.png", "b.png"].map(AssetPath::new));
    }

    #[test]
    fn a_name_finds_the_file_that_shares_most_folders_and_then_the_shallowest() {
        let roots = Roots::new(vec![source(&["art/old/wood.png", "props/crate/skins/Wood.png", "top/wood.png"], "")]);
        let nearest = |to: &str| roots.answer(&Question::Named(vec!["wood.png".into()], AssetPath::new(to))).unwrap().0;
        assert_eq!(nearest("props/crate/crate.obj").as_str(), "props/crate/skins/Wood.png");
        assert_eq!(nearest("elsewhere/crate.obj").as_str(), "top/wood.png");
    }
}
