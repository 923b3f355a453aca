//! Loading one asset: finding its files, decoding them, and noting what was asked and what went wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::roots::{Answer, Question};
use super::{AssetKind, AssetRef, Assets, Decoded, Report};
use crate::aurora::{self, Dialect, Effect};
use crate::model::Links;
use crate::sprite::Sprite;
use crate::{
    AssetPath, Level, Material, Model, Problem, ReadError, Severity, Texture, dse, gltf, level, obj, skyx, texture,
};

const MAX_INCLUDE_DEPTH: usize = 8;

enum Failure {
    Missing,
    Broken(AssetPath, ReadError),
}

pub(super) struct Loader<'a> {
    assets: &'a Assets,
    asset: &'a AssetRef,
    /// This asset, after those whose loading asked for it.
    chain: Vec<AssetRef>,
    asked: BTreeMap<Question, Answer>,
    problems: BTreeSet<Problem>,
}

impl Report {
    pub(super) fn sprite(&self) -> Arc<Sprite> {
        match &self.value {
            Some(Decoded::Sprite(sprite)) => sprite.clone(),
            _ => Sprite::placeholder(),
        }
    }

    fn texture(&self) -> Arc<Texture> {
        match &self.value {
            Some(Decoded::Texture(texture)) => texture.clone(),
            _ => Texture::placeholder(),
        }
    }
}

/// The severity of a failure, and the problem's kind for a missing and for a broken file.
fn classify(kind: AssetKind) -> (Severity, &'static str, &'static str) {
    match kind {
        AssetKind::Model => (Severity::Error, "missing-model", "broken-model"),
        AssetKind::Effect(_) => (Severity::Error, "missing-script", "broken-script"),
        AssetKind::Material | AssetKind::Texture => (Severity::Warning, "missing-texture", "broken-texture"),
        AssetKind::Prefab => (Severity::Error, "missing-prefab", "broken-prefab"),
        AssetKind::Sprite => (Severity::Warning, "missing-sprite", "broken-sprite"),
    }
}

impl Failure {
    fn problem(self, asset: &AssetRef, named_by: Option<&AssetPath>) -> Problem {
        let (severity, missing, broken) = classify(asset.kind);
        match self {
            Self::Missing => {
                let by = named_by.map(|file| format!(", named by {file},")).unwrap_or_default();
                let message = format!("{}: this {}{by} is in none of the asset roots", asset.path, asset.kind.noun());
                Problem::new(severity, missing, message).about(&asset.path)
            }
            Self::Broken(file, error) => Problem::new(severity, broken, error.in_file(&file)).about(&file),
        }
    }
}

impl<'a> Loader<'a> {
    pub fn new(assets: &'a Assets, asset: &'a AssetRef, outer: &[AssetRef]) -> Self {
        let chain = outer.iter().chain([asset]).cloned().collect();
        Self { assets, asset, chain, asked: BTreeMap::new(), problems: BTreeSet::new() }
    }

    pub fn load(mut self, last_good: Option<Decoded>) -> Report {
        let path = &self.asset.path;
        let decoded = match self.asset.kind {
            AssetKind::Model => self.decode(path, Self::model).map(|model| Decoded::Model(model.into())),
            AssetKind::Material => self.material(path).map(|material| Decoded::Material(material.into())),
            AssetKind::Effect(dialect) => {
                let was_sound = matches!(&last_good, Some(Decoded::Effect(old)) if old.script.damage.is_none());
                self.decode(path, |this, bytes| this.effect(bytes, dialect, was_sound))
                    .map(|it| Decoded::Effect(it.into()))
            }
            AssetKind::Sprite => self
                .decode(path, |_, bytes| Sprite::read(bytes, &path.extension()))
                .map(|it| Decoded::Sprite(it.into())),
            AssetKind::Prefab => self.decode(path, Self::prefab).map(Decoded::Prefab),
            AssetKind::Texture => self
                .decode(path, |_, bytes| Texture::read(bytes, &path.extension()))
                .map(|it| Decoded::Texture(it.into())),
        };
        let (value, failure) = match decoded {
            Ok(value) => (Some(value), None),
            Err(failure) => {
                let mut problem = failure.problem(self.asset, None);
                if last_good.is_some() {
                    problem.message += " (the last good version is still shown)";
                }
                self.problems.insert(problem.clone());
                (last_good, Some(problem))
            }
        };
        Report { value, asked: self.asked, failure, problems: self.problems }
    }

    fn ask(&mut self, question: Question) -> Option<AssetPath> {
        let answer = self.assets.roots().answer(&question);
        self.asked.insert(question, answer.clone());
        answer.map(|(path, _)| path)
    }

    fn first_existing(&mut self, paths: impl IntoIterator<Item = AssetPath>) -> Option<AssetPath> {
        paths.into_iter().find_map(|path| self.ask(Question::Exists(path)))
    }

    fn search(&mut self, names: impl IntoIterator<Item = String>) -> Option<AssetPath> {
        self.ask(Question::Named(names.into_iter().map(|name| name.to_lowercase()).collect(), self.asset.path.clone()))
    }

    fn read(&mut self, path: &AssetPath) -> Result<Arc<[u8]>, Failure> {
        let (bytes, answer) = self.assets.roots().read(path);
        self.asked.insert(Question::Contents(path.clone()), answer);
        bytes.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Failure::Missing,
            _ => Failure::Broken(path.clone(), ReadError::new(crate::files::plain_cause(&error))),
        })
    }

    fn decode<T>(
        &mut self,
        path: &AssetPath,
        read: impl FnOnce(&mut Self, &[u8]) -> Result<T, ReadError>,
    ) -> Result<T, Failure> {
        let bytes = self.read(path)?;
        read(self, &bytes).map_err(|error| Failure::Broken(path.clone(), error))
    }

    /// Loads an asset that this one holds, and takes on its questions and problems.
    fn link(&mut self, kind: AssetKind, path: &AssetPath) -> Arc<Report> {
        let report = self.assets.report_within(&AssetRef::new(kind, path), &self.chain);
        self.asked.extend(report.asked.clone());
        self.problems.extend(report.problems.iter().cloned());
        report
    }

    fn report_missing(&mut self, kind: AssetKind, path: &AssetPath) {
        self.problems.insert(Failure::Missing.problem(&AssetRef::new(kind, path), Some(&self.asset.path)));
    }

    fn warn_as(&mut self, kind: &'static str, warning: ReadError) {
        let path = &self.asset.path;
        self.problems.insert(Problem::new(Severity::Warning, kind, warning.in_file(path)).about(path));
    }

    fn model(&mut self, bytes: &[u8]) -> Result<Model, ReadError> {
        match self.asset.path.extension().as_str() {
            "dse" => self.dse_model(bytes),
            "glb" | "gltf" => gltf::read(bytes, self),
            "obj" => obj::read(bytes, self),
            _ => Err(ReadError::new("not a model: the name must end in .dse, .glb, .gltf or .obj")),
        }
    }

    fn check_nesting(&self, inner: &AssetPath) -> Result<(), ReadError> {
        if self.chain.len() > MAX_INCLUDE_DEPTH || self.chain.iter().any(|outer| outer.path.matches(inner)) {
            return Err(ReadError::new(format!("including {inner} goes round in a circle")));
        }
        Ok(())
    }

    /// It is linked to the prefabs within it, so that it counts as changed when they do.
    fn prefab(&mut self, bytes: &[u8]) -> Result<Level, ReadError> {
        let prefab = level::read(bytes)?;
        for object in prefab.objects.values() {
            if let level::Kind::Prefab(inner) = &object.kind {
                self.check_nesting(&inner.prefab)?;
                self.link(AssetKind::Prefab, &inner.prefab);
            }
        }
        Ok(prefab)
    }

    fn dse_model(&mut self, bytes: &[u8]) -> Result<Model, ReadError> {
        let mut file = dse::read(bytes)?;
        let dependencies = std::mem::take(&mut file.dependencies);
        let mut model = file.into_model(self.asset.path.stem(), |name| self.material_or_stand_in(&name.into()))?;
        for dependency in dependencies {
            let path = AssetPath::new(&dependency.path);
            self.check_nesting(&path)?;
            match &*self.link(AssetKind::Model, &path) {
                Report { value: Some(Decoded::Model(other)), failure: None, .. } => {
                    model = model.include(other, dependency.with_mesh)?
                }
                _ => return Err(ReadError::new(format!("the file that it includes, {path}, cannot be loaded"))),
            }
        }
        Ok(model)
    }

    fn material_or_stand_in(&mut self, name: &AssetPath) -> Arc<Material> {
        match self.material(name) {
            Ok(material) => Arc::new(material),
            Err(failure) => {
                self.problems
                    .insert(failure.problem(&AssetRef::new(AssetKind::Material, name), Some(&self.asset.path)));
                Arc::new(Material::textured(self.null_texture()))
            }
        }
    }

    fn material(&mut self, name: &AssetPath) -> Result<Material, Failure> {
        let file = match name.extension().as_str() {
            "mtl" => Some(name.clone()),
            _ => self.first_existing(skyx::material_paths(name.as_str())),
        };
        let Some(file) = file else {
            let path = self.find_texture(name).ok_or(Failure::Missing)?;
            return Ok(Material::textured(self.link(AssetKind::Texture, &path).texture()));
        };
        let skyx::MaterialFile { material, texture_name } =
            self.decode(&file, |_, bytes| skyx::read_material(bytes))?;
        let texture = texture_name.map(AssetPath::from).map(|name| match self.find_texture(&name) {
            Some(path) => self.link(AssetKind::Texture, &path).texture(),
            None => {
                self.report_missing(AssetKind::Texture, &name);
                self.null_texture()
            }
        });
        Ok(Material { texture, ..material })
    }

    /// A path with an ending means that very file. A name is looked for where the games keep it, and then anywhere.
    fn find_texture(&mut self, name: &AssetPath) -> Option<AssetPath> {
        let has_ending = texture::EXTENSIONS.contains(&name.extension().as_str());
        let found = self.first_existing(skyx::texture_paths(name.as_str()));
        if found.is_some() || has_ending && !name.folder().is_empty() {
            return found;
        }
        let endings = |stem: String| texture::EXTENSIONS.map(|extension| format!("{stem}.{extension}"));
        if !name.folder().is_empty() {
            return self.first_existing(
                ["textures", "materials"]
                    .into_iter()
                    .flat_map(|top| endings(format!("{top}/{name}")))
                    .map(AssetPath::from),
            );
        }
        let stem = if has_ending { name.stem() } else { name.as_str() };
        // Loose copies of Quake textures spell out what a file's name cannot hold.
        let spelt = stem.replace('*', "star_").replace('+', "plus_");
        self.search([stem.to_owned(), format!("{spelt}_fbr"), spelt].into_iter().flat_map(endings))
    }

    fn null_texture(&mut self) -> Arc<Texture> {
        let found = self.first_existing([skyx::NULL_TEXTURE.into()]);
        found.map_or_else(Texture::placeholder, |path| self.link(AssetKind::Texture, &path).texture())
    }

    /// Finds a file where it is said to be, or else anywhere by its name: exporters write paths of their own machines.
    fn find_near(&mut self, kind: AssetKind, places: &[AssetPath]) -> Option<Arc<Report>> {
        let found =
            self.first_existing(places.iter().cloned()).or_else(|| self.search([places[0].file_name().to_owned()]));
        if found.is_none() {
            self.report_missing(kind, &places[0]);
        }
        found.map(|path| self.link(kind, &path))
    }

    fn effect(&mut self, bytes: &[u8], dialect: Dialect, was_sound: bool) -> Result<Effect, ReadError> {
        let script = aurora::read(bytes, dialect)?;
        // The games would run it; but a script that was whole a moment ago is half saved or half typed.
        if let Some(damage) = script.damage.clone().filter(|_| was_sound) {
            return Err(damage);
        }
        for warning in script.damage.iter().chain(&script.warnings) {
            self.warn_as("script", warning.clone());
        }
        Ok(Effect::link(script, |path| {
            let places = [path.clone(), self.asset.path.sibling(path.as_str())];
            self.find_near(AssetKind::Sprite, &places).map_or_else(Sprite::placeholder, |report| report.sprite())
        }))
    }
}

impl Links for Loader<'_> {
    fn file(&mut self, relative: &str) -> Result<Arc<[u8]>, ReadError> {
        self.read(&self.asset.path.sibling(relative)).map_err(|failure| match failure {
            Failure::Missing => ReadError::new(format!("it needs {relative}, which is missing")),
            Failure::Broken(_, error) => ReadError::new(format!("{relative}: {}", error.cause)),
        })
    }

    fn texture(&mut self, relative: &str) -> Arc<Texture> {
        let places = [self.asset.path.sibling(relative)];
        self.find_near(AssetKind::Texture, &places).map_or_else(Texture::placeholder, |report| report.texture())
    }

    fn warn(&mut self, warning: ReadError) {
        self.warn_as("model", warning);
    }
}
