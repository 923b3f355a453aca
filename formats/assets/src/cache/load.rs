//! Loading one asset: finding its files, decoding them, and noting what was asked and what went wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use transom_codecs::aurora::{self, Effect};
use transom_codecs::sound::Sound;
use transom_codecs::sprite::Sprite;
use transom_core::model::Links;
use transom_core::shader::Shader;
use transom_core::{
    AssetKind, AssetPath, AssetRef, CubeMap, Dialect, Model, Problem, ProblemKind, ReadError, Severity, Texture,
    class_file,
};

use super::scripts::Classes;
use super::{Assets, Decoded, Report};
use crate::roots::{Answer, Question};

const MAX_INCLUDE_DEPTH: usize = 8;
const STILL_USED: &str = " (the last good version is still used)";
const STILL_RUNS: &str = " (the last good version still runs)";

pub(super) enum Failure {
    Missing,
    Broken(AssetPath, ReadError),
    /// That of an asset which this one is made from.
    Inherited(Problem),
}

pub(super) struct Loader<'a> {
    pub assets: &'a Assets,
    pub asset: &'a AssetRef,
    /// This asset, after those whose loading asked for it.
    chain: Vec<AssetRef>,
    asked: BTreeMap<Question, Answer>,
    pub problems: BTreeSet<Problem>,
}

impl Report {
    pub(super) fn sprite(&self) -> Arc<Sprite> {
        match &self.value {
            Some(Decoded::Sprite(sprite)) => sprite.clone(),
            _ => Sprite::placeholder(),
        }
    }

    pub(super) fn model(&self) -> Option<Arc<Model>> {
        if let Some(Decoded::Model(model)) = &self.value { Some(model.clone()) } else { None }
    }

    /// The placeholder is one brush.
    pub(super) fn prefab_size(&self) -> usize {
        if let Some(Decoded::Prefab(_, size)) = &self.value { *size } else { 1 }
    }

    pub(super) fn texture(&self) -> Arc<Texture> {
        match &self.value {
            Some(Decoded::Texture(texture)) => texture.clone(),
            _ => Texture::placeholder(),
        }
    }
}

/// The severity of a failure, and the problem's kind for a missing and for a broken file.
fn classify(kind: AssetKind) -> (Severity, ProblemKind, ProblemKind) {
    match kind {
        AssetKind::Classes => (Severity::Error, ProblemKind::MissingClasses, ProblemKind::BrokenClasses),
        AssetKind::ClassScript => (Severity::Error, ProblemKind::BrokenLuau, ProblemKind::BrokenLuau),
        AssetKind::Shader => (Severity::Error, ProblemKind::MissingShader, ProblemKind::BrokenShader),
        AssetKind::Model | AssetKind::ModelFile => {
            (Severity::Error, ProblemKind::MissingModel, ProblemKind::BrokenModel)
        }
        AssetKind::Effect(_) => (Severity::Error, ProblemKind::MissingScript, ProblemKind::BrokenScript),
        AssetKind::Material | AssetKind::Texture | AssetKind::Sky => {
            (Severity::Warning, ProblemKind::MissingTexture, ProblemKind::BrokenTexture)
        }
        AssetKind::Sound => (Severity::Warning, ProblemKind::MissingSound, ProblemKind::BrokenSound),
        AssetKind::Font => (Severity::Warning, ProblemKind::MissingFont, ProblemKind::BrokenFont),
        AssetKind::Prefab => (Severity::Error, ProblemKind::MissingPrefab, ProblemKind::BrokenPrefab),
        AssetKind::Sprite => (Severity::Warning, ProblemKind::MissingSprite, ProblemKind::BrokenSprite),
    }
}

fn check_font(bytes: &[u8]) -> Result<(), ReadError> {
    use skrifa::MetadataProvider;
    match skrifa::FontRef::from_index(bytes, 0) {
        Ok(font) if font.charmap().has_map() && font.outline_glyphs().format().is_some() => Ok(()),
        Ok(_) => Err(ReadError::new("the font is cut off, or has no outlines")),
        Err(_) => Err(ReadError::new("not a TrueType or OpenType font")),
    }
}

impl Failure {
    pub(super) fn problem(self, asset: &AssetRef, named_by: Option<&AssetPath>) -> Problem {
        let (severity, missing, broken) = classify(asset.kind);
        match self {
            Self::Missing => {
                let by = named_by.map(|file| format!(", named by {file},")).unwrap_or_default();
                let message = format!("{}: this {}{by} is in none of the asset roots", asset.path, asset.kind.noun());
                Problem::new(severity, missing, message).about(&asset.path)
            }
            Self::Inherited(problem) => problem,
            Self::Broken(file, error) => Problem::in_file(severity, broken, error, &file),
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
            AssetKind::Model => self.model_with_setup().map(Decoded::Model),
            AssetKind::ModelFile => self.model_file().map(|model| Decoded::Model(model.into())),
            AssetKind::Shader => {
                self.decode(path, |_, bytes| Shader::read(bytes, path)).map(|shader| Decoded::Shader(shader.into()))
            }
            AssetKind::Sky => self
                .decode(path, |_, bytes| CubeMap::read(bytes, &path.extension()))
                .map(|sky| Decoded::Sky(sky.into())),
            AssetKind::Material => self.material(path).map(|material| Decoded::Material(material.into())),
            AssetKind::Effect(dialect) => {
                let was_sound = matches!(&last_good, Some(Decoded::Effect(old)) if old.script.damage.is_none());
                self.decode(path, |this, bytes| this.effect(bytes, dialect, was_sound))
                    .map(|effect| Decoded::Effect(effect.into()))
            }
            AssetKind::Sprite => self
                .decode(path, |_, bytes| Sprite::read(bytes, &path.extension()))
                .map(|sprite| Decoded::Sprite(sprite.into())),
            AssetKind::Sound => {
                self.decode(path, |_, bytes| Sound::read(bytes)).map(|sound| Decoded::Sound(sound.into()))
            }
            AssetKind::Font => self.decode(path, |_, bytes| check_font(bytes).map(|()| Decoded::Font(bytes.into()))),
            AssetKind::Classes => match self.decode(path, Self::classes) {
                Err(Failure::Missing) => Ok(Decoded::Classes(Classes::default())),
                read => read.map(|classes| Decoded::Classes(Classes { schemas: classes.into(), ..Classes::default() })),
            },
            AssetKind::ClassScript => self.class_script().map(|script| Decoded::ClassScript(script.into())),
            AssetKind::Prefab => self.decode(path, Self::prefab),
            AssetKind::Texture => self.decode(path, Self::image).map(Decoded::Texture),
        };
        let (value, failure) = match decoded {
            Ok(value) => (Some(value), None),
            Err(failure) => {
                let mut problem = failure.problem(self.asset, None);
                self.problems.remove(&problem);
                let note = if self.asset.kind == AssetKind::ClassScript { STILL_RUNS } else { STILL_USED };
                if last_good.is_some() && !problem.message.ends_with(note) {
                    problem.message += note;
                }
                self.problems.insert(problem.clone());
                (last_good, Some(problem))
            }
        };
        let value = if self.asset.kind == AssetKind::Classes { self.with_scripts(value) } else { value };
        Report { value, asked: self.asked, failure, problems: self.problems }
    }

    pub(super) fn ask(&mut self, question: Question) -> Option<AssetPath> {
        let answer = self.assets.roots().answer(&question);
        self.asked.insert(question, answer.clone());
        answer.map(|(path, _)| path)
    }

    pub(super) fn first_existing(&mut self, paths: impl IntoIterator<Item = AssetPath>) -> Option<AssetPath> {
        paths.into_iter().find_map(|path| self.ask(Question::Exists(path)))
    }

    pub(super) fn search(&mut self, names: impl IntoIterator<Item = String>) -> Option<AssetPath> {
        self.ask(Question::Named(
            names.into_iter().map(|name| transom_core::folded(&name)).collect(),
            self.asset.path.clone(),
        ))
    }

    /// The files in a folder at the top of the roots, at any depth and in order.
    pub(super) fn list(&mut self, folder: &'static str) -> Vec<AssetPath> {
        let (files, answer) = self.assets.roots().list_in(folder);
        self.asked.insert(Question::Listing(folder), answer);
        files
    }

    pub(super) fn read(&mut self, path: &AssetPath) -> Result<Arc<[u8]>, Failure> {
        let (bytes, answer) = self.assets.roots().read(path);
        self.asked.insert(Question::Contents(path.clone()), answer);
        bytes.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Failure::Missing,
            _ => Failure::Broken(path.clone(), ReadError::new(transom_core::files::plain_cause(&error))),
        })
    }

    pub(super) fn decode<T>(
        &mut self,
        path: &AssetPath,
        read: impl FnOnce(&mut Self, &[u8]) -> Result<T, ReadError>,
    ) -> Result<T, Failure> {
        let bytes = self.read(path)?;
        read(self, &bytes).map_err(|error| Failure::Broken(path.clone(), error))
    }

    /// Loads an asset that this one holds, and takes on its questions and problems.
    pub(super) fn link(&mut self, kind: AssetKind, path: &AssetPath) -> Arc<Report> {
        let report = self.assets.report_within(&AssetRef::new(kind, path), &self.chain);
        self.asked.extend(report.asked.clone());
        self.problems.extend(report.problems.iter().cloned());
        report
    }

    pub(super) fn report_missing(&mut self, kind: AssetKind, path: &AssetPath) {
        self.problems.insert(Failure::Missing.problem(&AssetRef::new(kind, path), Some(&self.asset.path)));
    }

    pub(super) fn warn_as(&mut self, kind: ProblemKind, warning: ReadError) {
        self.problems.insert(Problem::in_file(Severity::Warning, kind, warning, &self.asset.path));
    }

    pub(super) fn warn_of_misspellings(&mut self, file: &AssetPath, found: impl IntoIterator<Item = ReadError>) {
        let problem = |warning| Problem::in_file(Severity::Warning, ProblemKind::MisspeltKey, warning, file);
        self.problems.extend(found.into_iter().map(problem));
    }

    fn classes(&mut self, bytes: &[u8]) -> Result<Vec<transom_core::ClassSchema>, ReadError> {
        self.warn_of_misspellings(&self.asset.path, class_file::misspellings(bytes));
        class_file::read(bytes)
    }

    pub(super) fn check_nesting(&mut self, inner: &AssetPath) -> Result<(), ReadError> {
        let cause = if self.chain.iter().any(|outer| outer.path.matches(inner)) {
            format!("including {inner} goes round in a circle")
        } else if self.chain.len() > MAX_INCLUDE_DEPTH {
            format!("{inner} is nested more than {MAX_INCLUDE_DEPTH} deep in {}", self.chain[0].path)
        } else {
            return Ok(());
        };
        // A change to any of them may mend it.
        for outer in self.chain.clone() {
            self.ask(Question::Contents(outer.path));
        }
        Err(ReadError::new(cause))
    }

    /// It is linked to the prefabs within it, so that it counts as changed when they do.
    fn prefab(&mut self, bytes: &[u8]) -> Result<Decoded, ReadError> {
        let prefab = transom_level::read(bytes)?;
        let mut size = prefab.objects.size();
        for object in prefab.objects.values() {
            if let transom_level::Kind::Prefab(inner) = &object.kind {
                self.check_nesting(&inner.prefab)?;
                size = size.saturating_add(self.link(AssetKind::Prefab, &inner.prefab).prefab_size());
            }
        }
        self.warn_of_misspellings(
            &self.asset.path,
            prefab.misspellings(&Default::default()).iter().map(ReadError::new),
        );
        Ok(Decoded::Prefab(prefab, size))
    }

    /// Finds a file where it is said to be, or else anywhere by its name: exporters write paths of their own machines.
    pub(super) fn find_near(&mut self, kind: AssetKind, places: &[AssetPath]) -> Option<Arc<Report>> {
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
        if was_sound && let Some(damage) = script.damage.clone() {
            return Err(damage);
        }
        for warning in script.damage.iter().chain(&script.warnings) {
            self.warn_as(ProblemKind::Script, warning.clone());
        }
        Ok(Effect::link(script, |path| self.sprite(path).unwrap_or_else(Sprite::placeholder)))
    }

    pub fn sprite(&mut self, path: &AssetPath) -> Option<Arc<Sprite>> {
        let places = [path.clone(), self.asset.path.sibling(path.as_str())];
        self.find_near(AssetKind::Sprite, &places).map(|report| report.sprite())
    }
}

impl Links for Loader<'_> {
    fn file(&mut self, relative: &str) -> Result<Arc<[u8]>, ReadError> {
        self.read(&self.asset.path.sibling(relative)).map_err(|failure| match failure {
            Failure::Broken(_, error) => ReadError::new(format!("{relative}: {}", error.cause)),
            _ => ReadError::new(format!("it needs {relative}, which is missing")),
        })
    }

    fn texture(&mut self, relative: &str) -> Arc<Texture> {
        let places = [self.asset.path.sibling(relative)];
        self.find_near(AssetKind::Texture, &places).map_or_else(Texture::placeholder, |report| report.texture())
    }

    fn warn(&mut self, warning: ReadError) {
        self.warn_as(ProblemKind::Model, warning);
    }
}
