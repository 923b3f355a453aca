mod games;
mod load;
mod materials;
mod models;
mod scripts;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use transom_codecs::aurora::Effect;
use transom_codecs::sound::Sound;
use transom_codecs::sprite::Sprite;
use transom_core::class_script::{ClassScript, ScriptReader};
use transom_core::shader::Shader;
use transom_core::{
    AssetKind, AssetPath, AssetRef, ClassSchema, CubeMap, Dialect, FileError, Material, Model, Problem, Role, Texture,
};
use transom_level::{Brush, Kind, Level, Object, Prefabs};
use transom_scene::pack::Pack;

pub use self::games::path_of_frame;
use self::load::Loader;
use self::scripts::Classes;
use crate::roots::{Answer, Question, Roots};
use crate::source::{Memory, Source};
use crate::sync::lock;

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
    Font(Arc<[u8]>),
    Classes(Classes),
    ClassScript(Arc<ClassScript>),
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
        self.failure.as_ref().is_some_and(|failure| failure.kind.is_missing_asset())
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
    script_reader: Option<ScriptReader>,
}

impl Assets {
    /// Earlier sources hide later ones.
    pub fn new(sources: Vec<Arc<dyn Source>>) -> Self {
        Self { roots: Arc::new(Mutex::new(Roots::new(sources).into())), cache: Arc::default(), script_reader: None }
    }

    /// For assets that have loaded nothing yet. Without a reader, each class in Luau is a problem.
    pub fn with_script_reader(self, script_reader: Option<ScriptReader>) -> Self {
        Self { script_reader, ..self }
    }

    pub fn of_pack(pack: &Pack) -> Self {
        Self::new(vec![Arc::new(Memory::from_iter(pack.files.clone()))])
    }

    /// The same sources with an empty cache: the files as they are now, with no last good versions.
    pub fn fresh(&self) -> Self {
        Self::new(self.roots().sources.clone()).with_script_reader(self.script_reader)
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

    /// The file itself, once it has been found to be a font.
    pub fn font(&self, path: &AssetPath) -> Option<Arc<[u8]>> {
        match &self.report(&AssetRef::new(AssetKind::Font, path)).value {
            Some(Decoded::Font(bytes)) => Some(bytes.clone()),
            _ => None,
        }
    }

    pub fn shader(&self, path: &AssetPath) -> Option<Arc<transom_core::shader::Shader>> {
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

    /// The script that an effect has been loaded from, if it has.
    pub fn source_of_effect(&self, effect: &Arc<Effect>) -> Option<(AssetPath, Dialect)> {
        lock(&self.cache).current.iter().find_map(|(asset, report)| match (asset.kind, &report.value) {
            (AssetKind::Effect(dialect), Some(Decoded::Effect(own))) if Arc::ptr_eq(own, effect) => {
                Some((asset.path.clone(), dialect))
            }
            _ => None,
        })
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

    /// Those of the first root that has a class file, and those of the scripts in all roots.
    pub fn classes(&self) -> Arc<[ClassSchema]> {
        self.own_classes().schemas
    }

    /// Each in its last good version.
    pub fn class_scripts(&self) -> Arc<[Arc<ClassScript>]> {
        self.own_classes().scripts
    }

    pub fn class_script(&self, class: &str) -> Option<Arc<ClassScript>> {
        self.class_scripts().iter().find(|script| script.schema.name == class).cloned()
    }

    /// Of one of [`Self::classes`].
    pub fn file_of_class(&self, class: &str) -> AssetPath {
        self.class_script(class).map_or_else(|| AssetRef::classes().path, |script| script.path.clone())
    }

    /// What every level needs for the project's classes: their files, and what the defaults of scripts name.
    pub fn class_assets(&self) -> Vec<AssetRef> {
        let scripts = self.class_scripts();
        let own = scripts.iter().filter(|script| !script.schema.is_of_kit);
        own.flat_map(|script| script.default_assets()).chain([AssetRef::classes()]).collect()
    }

    fn own_classes(&self) -> Classes {
        if let Some(Decoded::Classes(classes)) = &self.report(&AssetRef::classes()).value {
            classes.clone()
        } else {
            Classes::default()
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

    /// The WADs and archives among the roots.
    pub fn root_files(&self) -> Vec<PathBuf> {
        self.roots().sources.iter().filter_map(|source| source.file().map(Path::to_owned)).collect()
    }

    /// The WAD or the archive that a file comes from.
    pub fn root_file_of(&self, path: &AssetPath) -> Option<PathBuf> {
        let roots = self.roots();
        roots.sources[roots.find(path)?.0].file().map(Path::to_owned)
    }

    /// What is damaged in those.
    pub fn root_errors(&self) -> Vec<FileError> {
        self.roots().sources.iter().flat_map(|source| source.errors()).collect()
    }

    /// Of the surfaces in Quake 3's shader scripts, in no order.
    pub fn surface_names(&self) -> Vec<String> {
        self.roots().surface_names()
    }

    /// What such a script makes of a face with this texture. None for an ordinary wall.
    pub fn role_of_surface(&self, name: &AssetPath) -> Option<Role> {
        self.roots().surface(name)?.1.role()
    }

    pub fn read(&self, path: &AssetPath) -> Result<Arc<[u8]>, FileError> {
        self.roots().read(path).0.map_err(|error| FileError::new(path, transom_core::files::plain_cause(&error)))
    }
}

impl Prefabs for Assets {
    fn prefab(&self, path: &AssetPath) -> Level {
        Self::prefab(self, path)
    }

    fn prefab_size(&self, path: &AssetPath) -> usize {
        self.report(&AssetRef::new(AssetKind::Prefab, path)).prefab_size()
    }
}
