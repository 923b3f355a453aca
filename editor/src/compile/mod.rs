//! Compiles a level with the user's own programs, by the steps of its game's profile.

mod acceptance;
mod background;
mod output;
mod places;
mod process;
mod run;
mod trail;

use std::path::{Path, PathBuf};

use transom_core::FileError;
use transom_document::{Document, EditError};
use transom_interop::game::compile::{Action, PlanError, Step, Variables, plain_name};
use transom_interop::game::{self, Game};
use transom_interop::map_keys;

pub use self::background::Compilation;
pub use self::output::{Ending, Line, LineKind};
use crate::export::map::MapExporter;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the level has no game profile to be compiled for")]
    NoGame,
    #[error("the profile has no preset \"{name}\", only {known}")]
    NoPreset { name: String, known: String },
    #[error("the preset has no step that launches the game")]
    NoLaunch,
    #[error("the mod \"{0}\" is no plain name of a folder")]
    BadMod(String),
    #[error(transparent)]
    Step(#[from] PlanError),
    #[error(transparent)]
    Level(#[from] EditError),
}

/// A snapshot of a level, and exactly what would be done with it. Making one runs nothing.
pub struct Plan {
    pub actions: Vec<Action>,
    /// The one that the level is compiled in, which is emptied first.
    pub folder: PathBuf,
    home: PathBuf,
    exporter: MapExporter,
}

/// A plan whose every action the user has accepted. Nothing else can be run.
pub struct Accepted(Plan);

/// The game's base folder, its mods, and those that the map's world names.
fn mods(game: &Game, document: &Document) -> Result<Vec<String>, Refusal> {
    let world = document.level().settings.properties.get(map_keys::WORLD);
    let of_map = world.and_then(|world| world.get(game::MODS)?.as_str()).unwrap_or_default();
    let of_map = of_map.split(';').map(str::trim).filter(|name| !name.is_empty());
    let is_plain = |name: &str| {
        !name.starts_with('.') && name.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter))
    };
    if let Some(name) = of_map.clone().find(|name| !is_plain(name)) {
        return Err(Refusal::BadMod(name.into()));
    }
    Ok([&game.profile.base].into_iter().chain(&game.profile.mods).cloned().chain(of_map.map(str::to_owned)).collect())
}

impl Plan {
    /// With no `preset`, the first. Steps that launch the game are left out unless it `launches`.
    pub fn new(document: &Document, preset: Option<&str>, launches: bool, home: &Path) -> Result<Self, Refusal> {
        let game = document.environment.game(&document.level().settings).ok_or(Refusal::NoGame)?;
        let (settings, file) = (&game.profile.compile, document.file());
        let presets = settings.presets_for(game.profile.engine);
        let chosen = presets.iter().find(|own| preset.is_none_or(|name| own.name.eq_ignore_ascii_case(name)));
        let chosen = chosen.ok_or_else(|| Refusal::NoPreset {
            name: preset.unwrap_or_default().into(),
            known: Vec::from_iter(presets.iter().map(|preset| preset.name.as_str())).join(", "),
        })?;
        let is_launch = |step: &Step| matches!(step, Step::Launch { .. });
        if launches && !chosen.steps.iter().any(is_launch) {
            return Err(Refusal::NoLaunch);
        }
        let (name, path) = (plain_name(&file.name()), file.path().unwrap_or(Path::new("")));
        let hash = xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes()) as u32;
        let folder = home.join("compiled").join(format!("{name}-{hash:08x}"));
        let variables = Variables {
            programs: &settings.programs,
            map_name: &name,
            map_folder: path.parent().unwrap_or(&folder),
            work: &folder,
            game_folder: &game.profile.folder,
            mods: mods(&game, document)?,
        };
        let steps = chosen.steps.iter().filter(|step| launches || !is_launch(step));
        let actions = steps.map(|step| variables.plan(step)).collect::<Result<_, _>>()?;
        Ok(Self { actions, folder, home: home.to_owned(), exporter: MapExporter::new(document)? })
    }

    pub fn is_accepted(&self, action: &Action) -> bool {
        acceptance::is_accepted(&self.home, action)
    }

    /// It changes with any of the actions.
    pub fn code(&self) -> String {
        acceptance::code(&self.home, &self.actions)
    }

    /// Gives itself back if the user has yet to accept something.
    pub fn accepted(self) -> Result<Accepted, Box<Self>> {
        if self.actions.iter().all(|action| self.is_accepted(action)) { Ok(Accepted(self)) } else { Err(self.into()) }
    }

    /// For when the user has been shown the actions, and has agreed.
    pub fn accept(self) -> Result<Accepted, FileError> {
        self.actions.iter().try_for_each(|action| acceptance::accept(&self.home, action))?;
        Ok(Accepted(self))
    }
}
