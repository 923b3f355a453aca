//! A cache of decoded assets over a stack of sources.
//!
//! An asset comes fully linked: a model holds its materials and they their textures. Each remembers what it asked
//! of the files, so [`Assets::refresh`] knows which to reload, and export knows which files a level needs.

mod load;
mod materials;
mod models;
mod roots;
mod source;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::load::Loader;
use self::roots::{Answer, Question, Roots};
pub use self::source::{Folder, Memory, Source, Stamp};
use crate::aurora::{Dialect, Effect};
use crate::level::{Brush, Kind, Object};
use crate::shader::Shader;
use crate::sound::{self, Sound};
use crate::sprite::Sprite;
use crate::{AssetPath, ClassSchema, CubeMap, FileError, Level, Material, Model, Problem, Texture, model, texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AssetKind {
    /// With its setup applied.
    Model,
    /// A model as its own file has it.
    ModelFile,
    /// A `.material`, an image, a SkyXEngine `.mtl`, or a bare name that leads to one.
    Material,
    Effect(Dialect),
    Sprite,
    Texture,
    Prefab,
    Shader,
    Sky,
    Sound,
    /// A game's own entity classes.
    Classes,
}

impl AssetKind {
    /// What a level would use this file as.
    pub fn of(path: &AssetPath) -> Option<Self> {
        match path.extension().as_str() {
            "aur" => Some(Self::Effect(Dialect::Spirit)),
            "spr" => Some(Self::Sprite),
            extension if sound::EXTENSIONS.contains(&extension) => Some(Self::Sound),
            crate::material::EXTENSION => Some(Self::Material),
            crate::shader::EXTENSION => Some(Self::Shader),
            crate::level::PREFAB_EXTENSION => Some(Self::Prefab),
            "mtl" if path.as_str().to_lowercase().split('/').any(|part| part == "materials") => Some(Self::Material),
            extension if model::EXTENSIONS.contains(&extension) => Some(Self::Model),
            extension if texture::EXTENSIONS.contains(&extension) => Some(Self::Material),
            _ => None,
        }
    }

    /// Whether dropping one in a level makes an object.
    pub fn is_placeable(self) -> bool {
        matches!(self, Self::Model | Self::Effect(_) | Self::Prefab | Self::Sound)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Model | Self::ModelFile => "model",
            Self::Shader => "shader",
            Self::Sky => "sky",
            Self::Classes => "class file",
            Self::Sound => "sound",
            Self::Material => "material",
            Self::Effect(_) => "script",
            Self::Sprite => "sprite",
            Self::Texture => "texture",
            Self::Prefab => "prefab",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetRef {
    pub kind: AssetKind,
    pub path: AssetPath,
}

impl AssetRef {
    pub fn classes() -> Self {
        Self::new(AssetKind::Classes, &crate::class_file::NAME.into())
    }

    pub fn new(kind: AssetKind, path: &AssetPath) -> Self {
        Self { kind, path: path.clone() }
    }
}

#[derive(Clone)]
enum Decoded {
    Model(Arc<Model>),
    Material(Arc<Material>),
    Effect(Arc<Effect>),
    Sprite(Arc<Sprite>),
    Texture(Arc<Texture>),
    /// With how many objects it holds, at every depth.
    Prefab(Level, usize),
    Shader(Arc<Shader>),
    Sky(Arc<CubeMap>),
    Sound(Arc<Sound>),
    Classes(Arc<[ClassSchema]>),
}

/// How loading an asset went, with all that it links to.
pub struct Report {
    /// The last good version, if there ever was one.
    value: Option<Decoded>,
    asked: BTreeMap<Question, Answer>,
    /// Why the asset itself could not be loaded as it is now.
    pub failure: Option<Problem>,
    /// The failure included.
    pub problems: BTreeSet<Problem>,
}

impl Report {
    /// The files that were read, by their stored paths.
    pub fn files(&self) -> impl Iterator<Item = &AssetPath> {
        let contents = self.asked.iter().filter(|(question, _)| matches!(question, Question::Contents(_)));
        contents.filter_map(|(_, answer)| answer.as_ref().map(|(path, _)| path))
    }

    pub fn is_missing(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind.starts_with("missing"))
    }
}

#[derive(Default)]
struct Cache {
    current: HashMap<AssetRef, Arc<Report>>,
    /// Stale entries, kept until they are reloaded for the sake of their last good value.
    stale: HashMap<AssetRef, Arc<Report>>,
    refreshes: u64,
}

/// Cloning gives another handle on the same cache. Getters never fail: they give a placeholder, and
/// [`Assets::report`] says why.
#[derive(Clone)]
pub struct Assets {
    roots: Arc<Mutex<Arc<Roots>>>,
    cache: Arc<Mutex<Cache>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Assets {
    /// Earlier sources hide later ones.
    pub fn new(sources: Vec<Arc<dyn Source>>) -> Self {
        Self { roots: Arc::new(Mutex::new(Roots::new(sources).into())), cache: Arc::default() }
    }

    /// The same sources with an empty cache: the files as they are now, with no last good versions.
    pub fn fresh(&self) -> Self {
        Self::new(self.roots().sources.clone())
    }

    pub fn model(&self, path: &AssetPath) -> Arc<Model> {
        self.report(&AssetRef::new(AssetKind::Model, path)).model().unwrap_or_else(Model::placeholder)
    }

    /// Without its setup.
    pub fn model_file(&self, path: &AssetPath) -> Arc<Model> {
        self.report(&AssetRef::new(AssetKind::ModelFile, path)).model().unwrap_or_else(Model::placeholder)
    }

    pub fn texture(&self, path: &AssetPath) -> Arc<Texture> {
        self.report(&AssetRef::new(AssetKind::Texture, path)).texture()
    }

    pub fn sky(&self, path: &AssetPath) -> Option<Arc<CubeMap>> {
        if let Some(Decoded::Sky(sky)) = &self.report(&AssetRef::new(AssetKind::Sky, path)).value {
            Some(sky.clone())
        } else {
            None
        }
    }

    pub fn sound(&self, path: &AssetPath) -> Option<Arc<Sound>> {
        match &self.report(&AssetRef::new(AssetKind::Sound, path)).value {
            Some(Decoded::Sound(sound)) => Some(sound.clone()),
            _ => None,
        }
    }

    pub fn shader(&self, path: &AssetPath) -> Option<Arc<crate::shader::Shader>> {
        match &self.report(&AssetRef::new(AssetKind::Shader, path)).value {
            Some(Decoded::Shader(shader)) => Some(shader.clone()),
            _ => None,
        }
    }

    pub fn material(&self, name: &AssetPath) -> Arc<Material> {
        match &self.report(&AssetRef::new(AssetKind::Material, name)).value {
            Some(Decoded::Material(material)) => material.clone(),
            _ => Material::placeholder(),
        }
    }

    pub fn effect(&self, path: &AssetPath, dialect: Dialect) -> Arc<Effect> {
        match &self.report(&AssetRef::new(AssetKind::Effect(dialect), path)).value {
            Some(Decoded::Effect(effect)) => effect.clone(),
            _ => Effect::placeholder(),
        }
    }

    /// For one that cannot be had, a placeholder box.
    pub fn prefab(&self, path: &AssetPath) -> Level {
        match &self.report(&AssetRef::new(AssetKind::Prefab, path)).value {
            Some(Decoded::Prefab(prefab, _)) => prefab.clone(),
            _ => {
                let half = glam::DVec3::new(0.5, 0.0, 0.5);
                let brush = Brush::cuboid(-half, half.with_y(1.0), &"starter/tools/missing.png".into());
                Level::from_objects([Object::new("", Kind::Brush(brush))])
            }
        }
    }

    /// How many objects an instance of it holds, at every depth.
    pub fn prefab_size(&self, path: &AssetPath) -> usize {
        self.report(&AssetRef::new(AssetKind::Prefab, path)).prefab_size()
    }

    /// Those of the first root that has a class file.
    pub fn classes(&self) -> Arc<[ClassSchema]> {
        if let Some(Decoded::Classes(classes)) = &self.report(&AssetRef::classes()).value {
            classes.clone()
        } else {
            Arc::default()
        }
    }

    pub fn sprite(&self, path: &AssetPath) -> Arc<Sprite> {
        self.report(&AssetRef::new(AssetKind::Sprite, path)).sprite()
    }

    /// As a script at some path would find it.
    pub fn sprite_for(&self, script: &AssetPath, path: &AssetPath) -> Option<Arc<Sprite>> {
        Loader::new(self, &AssetRef::new(AssetKind::Effect(Dialect::Spirit), script), &[]).sprite(path)
    }

    pub fn report(&self, asset: &AssetRef) -> Arc<Report> {
        self.report_within(asset, &[])
    }

    /// `outer` holds the assets whose loading asked for this one.
    fn report_within(&self, asset: &AssetRef, outer: &[AssetRef]) -> Arc<Report> {
        if let Some(report) = lock(&self.cache).current.get(asset) {
            return report.clone();
        }
        let last_good = lock(&self.cache).stale.remove(asset).and_then(|stale| stale.value.clone());
        loop {
            let refreshes = lock(&self.cache).refreshes;
            let report = Arc::new(Loader::new(self, asset, outer).load(last_good.clone()));
            let mut cache = lock(&self.cache);
            // Another thread's refresh cannot have checked what was still loading.
            if cache.refreshes == refreshes {
                return cache.current.entry(asset.clone()).or_insert(report).clone();
            }
        }
    }

    /// Looks at the files again, and gives the assets that have changed. They reload when next asked for.
    pub fn refresh(&self) -> BTreeSet<AssetRef> {
        self.roots().forget_listing();
        let mut answers = HashMap::new();
        let Cache { current, stale, refreshes } = &mut *lock(&self.cache);
        *refreshes += 1;
        let changed = current.extract_if(|_, report| {
            report.asked.iter().any(|(question, old)| {
                old != answers.entry(question.clone()).or_insert_with(|| self.roots().answer(question))
            })
        });
        let changed: Vec<_> = changed.collect();
        stale.extend(changed.iter().cloned());
        changed.into_iter().map(|(asset, _)| asset).collect()
    }

    /// Gives the assets that have changed. Those that the new sources lack keep no last good version.
    pub fn replace_sources(&self, sources: Vec<Arc<dyn Source>>) -> BTreeSet<AssetRef> {
        *lock(&self.roots) = Roots::new(sources).into();
        let changed = self.refresh();
        lock(&self.cache).stale.clear();
        changed
    }

    fn roots(&self) -> Arc<Roots> {
        lock(&self.roots).clone()
    }

    /// Every file under the roots, in order. The same allocation comes back until the next refresh.
    pub fn list(&self) -> Arc<[AssetPath]> {
        self.roots().list()
    }

    /// The path as stored, which may differ in letter case.
    pub fn find(&self, path: &AssetPath) -> Option<AssetPath> {
        self.roots().find(path).map(|(_, found)| found)
    }

    /// Where the file is on disk. None for one that is missing, built in or packed.
    pub fn location(&self, path: &AssetPath) -> Option<PathBuf> {
        self.roots().location(path)
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.roots().sources.iter().filter_map(|source| source.folder().map(Path::to_owned)).collect()
    }

    pub fn read(&self, path: &AssetPath) -> Result<Arc<[u8]>, FileError> {
        self.roots().read(path).0.map_err(|error| FileError::new(path, crate::files::plain_cause(&error)))
    }
}
