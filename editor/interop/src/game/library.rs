//! The user's games, and the definitions that have been read for them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use transom_assets::{absolute, root_text};
use transom_codecs::expression::Expression;
use transom_codecs::fgd::{self, Definitions, Fgd};
use transom_core::{AssetPath, FileError, ReadError, Schemas, write_file};

use super::folders::{entries, find_within};
use super::reads::Reads;
use super::{Game, Profile};

/// Within the user's home.
const FOLDER: &str = "games";

#[derive(Debug, Default)]
pub struct LoadedDefinitions {
    pub classes: Arc<Definitions>,
    /// A fault costs only the class or the file that it is in.
    pub errors: Vec<FileError>,
    /// They are those that maps usually have, and not a game's own.
    pub are_usual: bool,
    reads: Reads,
}

/// Cloning gives another handle on the same games.
#[derive(Clone, Default)]
pub struct Games(Arc<Mutex<Library>>);

#[derive(Default)]
struct Library {
    folder: Option<PathBuf>,
    /// With the path that `--game` gave.
    forced: Option<(PathBuf, Arc<Game>)>,
    saved: Vec<Arc<Game>>,
    /// About the profiles that could not be read.
    errors: Vec<FileError>,
    /// By the game's name, the world's choice, and the roots that the choice may count from.
    definitions: HashMap<(String, String, Vec<String>), Arc<LoadedDefinitions>>,
}

impl Games {
    /// Those in a user's `home`. One at `forced` stands in for whatever game a level names.
    pub fn new(home: Option<&Path>, forced: Option<&Path>) -> Result<Self, FileError> {
        let forced = forced.map(|path| load_forced(path).map(|game| (absolute(path), game))).transpose()?;
        Ok(Self(Arc::new(Mutex::new(Library { forced, ..Library::default() }))).at_home(home))
    }

    /// Another library, with the same forced game.
    pub fn at_home(&self, home: Option<&Path>) -> Self {
        let (folder, forced) = (home.map(|home| home.join(FOLDER)), self.lock().forced.clone());
        let games = Self(Arc::new(Mutex::new(Library { folder, forced, ..Library::default() })));
        games.refresh();
        games
    }

    fn lock(&self) -> MutexGuard<'_, Library> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The user's own, in the order of their files' names.
    pub fn saved(&self) -> Vec<Arc<Game>> {
        self.lock().saved.clone()
    }

    pub fn errors(&self) -> Vec<FileError> {
        self.lock().errors.clone()
    }

    /// The forced game, or else the one of this name.
    pub fn find(&self, name: Option<&str>) -> Option<Arc<Game>> {
        let library = self.lock();
        library.forced.as_ref().map(|(_, game)| game).or_else(|| library.named(name?)).cloned()
    }

    /// Writes a profile over `file`, or with none into a new file of the user's. Gives it as it is now.
    pub fn save(&self, profile: &Profile, file: Option<&Path>) -> Result<Arc<Game>, FileError> {
        let refusal = |cause: &str| FileError::new(format!("the game \"{}\"", profile.name), cause);
        profile.check().map_err(refusal)?;
        let is_other = |game: &Arc<Game>| game.file.as_deref() != file;
        let is_users = file.is_none_or(|file| file.parent() == self.lock().folder.as_deref());
        if is_users && self.lock().named(&profile.name).is_some_and(is_other) {
            return Err(refusal("another profile has this name"));
        }
        let new_file = || Some(unused_file(self.lock().folder.as_ref()?, &profile.name));
        let file =
            file.map(Path::to_owned).or_else(new_file).ok_or_else(|| refusal("there is no home to keep it in"))?;
        write_file(&file, &profile.write())?;
        self.refresh();
        let known = self.saved().into_iter().chain(self.find(None)).find(|game| game.file.as_ref() == Some(&file));
        known.map_or_else(|| Game::load(&file).map(Arc::new), Ok)
    }

    /// Deletes its profile, and nothing of the game's own.
    pub fn remove(&self, game: &Game) -> Result<(), FileError> {
        if let Some(file) = &game.file {
            let failure = |error| FileError::new(file.display(), transom_core::files::plain_cause(&error));
            std::fs::remove_file(file).map_err(failure)?;
        }
        self.refresh();
        Ok(())
    }

    /// Looks at the files again. What has not changed keeps its allocation.
    pub fn refresh(&self) {
        let library = &mut *self.lock();
        let (old, mut has_changed) = (std::mem::take(&mut library.saved), false);
        library.errors.clear();
        let files = library.folder.as_deref().map(entries).unwrap_or_default();
        for file in files.iter().filter(|file| file.extension().is_some_and(|ending| ending == "json")) {
            let known = old.iter().find(|game| game.file.as_ref() == Some(file) && !game.reads.is_stale());
            match known.cloned().map_or_else(|| Game::load(file).map(Arc::new).inspect(|_| has_changed = true), Ok) {
                Ok(game) => library.saved.push(game),
                Err(error) => library.errors.push(error),
            }
        }
        if let Some((path, game)) = library.forced.as_mut().filter(|(_, game)| game.reads.is_stale()) {
            match load_forced(path) {
                Ok(loaded) => (*game, has_changed) = (loaded, true),
                Err(error) => library.errors.push(error),
            }
        }
        library.definitions.retain(|_, loaded| !has_changed && !loaded.reads.is_stale());
    }

    /// The files and folders that [`Self::refresh`] looks at.
    pub fn watched(&self) -> Vec<PathBuf> {
        let library = self.lock();
        let games = library.saved.iter().chain(library.forced.iter().map(|(_, game)| game)).map(|game| &game.reads);
        let files = games.chain(library.definitions.values().map(|loaded| &loaded.reads)).flat_map(Reads::files);
        Vec::from_iter(std::collections::BTreeSet::from_iter(files.chain(&library.folder).cloned()))
    }

    /// `chosen` is a world's `_tb_def`. A class of `own` stays what it is, whatever the files say.
    pub(crate) fn definitions(
        &self,
        game: Option<&Game>,
        chosen: &str,
        roots: &[String],
        own: &Schemas,
    ) -> Arc<LoadedDefinitions> {
        // An FGD that was given for this run is the very one that is wanted.
        let has_configuration = game.is_some_and(|game| !game.profile.configuration.as_os_str().is_empty());
        let is_given =
            game.is_some_and(|game| game.is_forced && game.file.is_none() && !game.profile.definitions.is_empty());
        let chosen = if is_given && !has_configuration { "" } else { chosen };
        let roots = if chosen.is_empty() { &[] } else { roots };
        let key = (game.map(|game| game.profile.name.clone()).unwrap_or_default(), chosen.into(), roots.into());
        let load = || {
            let files = chosen_file(chosen, game, roots).map(|file| vec![file]);
            let files = files.or_else(|| Some(game?.profile.definitions.clone())).unwrap_or_default();
            let mut loaded = LoadedDefinitions::read(&files, game.and_then(|game| game.config.scale.clone()), own);
            let is_expected =
                if chosen.starts_with("builtin:") { has_configuration } else { game.is_some() && !chosen.is_empty() };
            if is_expected && chosen_file(chosen, game, roots).is_none() {
                let cause = format!("the world's {} names this, and it is not found", super::DEFINITIONS);
                loaded.errors.push(FileError::new(chosen, cause));
            }
            Arc::new(loaded)
        };
        self.lock().definitions.entry(key).or_insert_with(load).clone()
    }
}

impl Library {
    fn named(&self, name: &str) -> Option<&Arc<Game>> {
        self.saved.iter().find(|game| game.profile.name.trim().eq_ignore_ascii_case(name.trim()))
    }
}

impl LoadedDefinitions {
    pub(crate) fn none() -> Arc<Self> {
        static SHARED: LazyLock<Arc<LoadedDefinitions>> = LazyLock::new(Arc::default);
        SHARED.clone()
    }

    /// With no files, those that maps usually have.
    pub fn read(files: &[PathBuf], scale: Option<Expression>, own: &Schemas) -> Self {
        let (mut reads, mut all) = (Reads::default(), Fgd::default());
        if files.is_empty() {
            all = Fgd::read(&"usual.fgd".into(), &mut |_| Ok(include_bytes!("usual.fgd").into())).unwrap_or_default();
        }
        for file in files {
            let (folder, name) = (file.parent().unwrap_or(file), super::folders::name_of(file));
            let mut read = |path: &AssetPath| {
                let file = find_within(folder, path.as_str()).unwrap_or_else(|| folder.join(path.as_str()));
                reads.read(&file).map_err(|error| ReadError::new(error.cause))
            };
            let Fgd { classes, errors } = Fgd::read(&name.into(), &mut read)
                .unwrap_or_else(|error| Fgd { errors: vec![error], ..Fgd::default() });
            all.classes.extend(classes);
            let in_full = |error: FileError| FileError { file: root_text(&folder.join(&error.file)), ..error };
            all.errors.extend(errors.into_iter().map(in_full));
        }
        all.classes.retain(|class| class.kind == fgd::Kind::Base || own.class(&class.name).is_none());
        let classes = Definitions::new(all.classes, scale).into();
        Self { classes, errors: all.errors, are_usual: files.is_empty(), reads }
    }
}

/// `builtin:` counts from the configuration, and `external:` from the map's folder, which is among the roots, or from the
/// game's.
fn chosen_file(chosen: &str, game: Option<&Game>, roots: &[String]) -> Option<PathBuf> {
    let (place, name) = chosen.split_once(':')?;
    let mut folders = Vec::new();
    if place == "external" {
        folders.extend(roots.iter().map(PathBuf::from).chain(game.map(|game| game.profile.folder.clone())));
    }
    let known = game.into_iter().flat_map(|game| game.profile.definitions.iter().chain([&game.profile.configuration]));
    folders.extend(known.filter_map(|file| file.parent()).map(Path::to_owned));
    let (named, as_given) = (AssetPath::new(name), Some(PathBuf::from(name)).filter(|path| path.is_absolute()));
    let places =
        [name, named.file_name()].into_iter().flat_map(|name| folders.iter().map(move |folder| (folder, name)));
    let mut found = as_given.into_iter().chain(places.filter_map(|(folder, name)| find_within(folder, name)));
    found.find(|file| file.is_file()).filter(|_| fgd::EXTENSIONS.contains(&named.extension().as_str()))
}

fn load_forced(path: &Path) -> Result<Arc<Game>, FileError> {
    let extension = AssetPath::new(&root_text(path)).extension();
    let game = if extension == "json" { Game::load(&absolute(path))? } else { Game::new(Profile::detect(path)?) };
    let knows_engine = !fgd::EXTENSIONS.contains(&extension.as_str()) || game.profile.folder.is_dir();
    Ok(Arc::new(Game { is_forced: true, knows_engine, ..game }))
}

fn unused_file(folder: &Path, name: &str) -> PathBuf {
    let letters = name.chars().take(60).map(|letter| if letter.is_alphanumeric() { letter } else { '-' });
    let stem = String::from_iter(letters).to_lowercase();
    let numbered = (2..).map(|number| format!("{stem}-{number}.json"));
    let mut files = std::iter::once(format!("{stem}.json")).chain(numbered).map(|name| folder.join(name));
    files.find(|file| !file.exists()).unwrap_or_default()
}
