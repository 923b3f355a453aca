use std::collections::BTreeSet;
use std::path::Path;

use tracing::warn;
use transom_assets::Assets;
use transom_core::{FileError, Problem, read_file};
use transom_document::{Document, EditError, storage};
use transom_level::replay::{Input, Replay};
use transom_scene::Scene;
use transom_scene::pack::Pack;
use transom_world::{TICK, World};

use crate::Setup;
use crate::outputs::Inputs;
use crate::session::Purpose;
use crate::setup::FileKind;

/// How long a command may play: a day.
pub(super) const MAX_TICKS: u32 = (86_400.0 / TICK) as u32;

/// What SCENE names: a level, a pack, or anything that `import` takes.
pub(super) enum Loaded {
    Level(Box<Document>),
    Pack(Pack),
}

/// A level, or a lone file shown in one.
pub(super) fn document(path: &Path, clip: Option<&str>, setup: &Setup) -> Result<Document, EditError> {
    match FileKind::of(path) {
        FileKind::Level => Ok(storage::open(path, &setup.environment)?),
        FileKind::Pack => Err(transom_core::FileError::new(
            path.display(),
            "a pack is baked already, and is no level to edit or export",
        )
        .into()),
        // No folder lies under a file, so the level has no project, and only the roots that it is given.
        FileKind::Asset => setup.import(path, clip, path),
        FileKind::Map => Ok(setup.open_map(path, path, &Default::default())?.0),
    }
}

impl Loaded {
    pub fn open(path: &Path, clip: Option<&str>, setup: &Setup) -> Result<Self, EditError> {
        match FileKind::of(path) {
            FileKind::Pack => Ok(Self::Pack(Pack::open(path)?)),
            _ => Ok(Self::Level(document(path, clip, setup)?.into())),
        }
    }

    pub fn problems(&self, setup: &Setup) -> Vec<Problem> {
        match self {
            Self::Level(document) => crate::session::problems_from_nothing(document),
            Self::Pack(pack) => {
                let (assets, scenes) = (transom_script::assets_of(pack), pack.levels.iter().map(|(_, scene)| scene));
                let schemas = setup.environment.schemas.with(assets.classes().iter());
                let used = scenes.flat_map(|scene| scene.references(&schemas)).chain(assets.class_assets());
                let used = BTreeSet::from_iter(used);
                let problems: BTreeSet<_> =
                    used.iter().flat_map(|asset| assets.report(asset).problems.clone()).collect();
                problems.into_iter().collect()
            }
        }
    }

    /// The files of a level, and if it is played, of those that it leads to.
    pub fn files(&self, is_played: bool) -> Inputs {
        let Self::Level(document) = self else { return Inputs::default() };
        let reached = if is_played { crate::export::reached_from(&[document]).unwrap_or_default() } else { Vec::new() };
        reached.iter().map(Inputs::of).fold(Inputs::of(document), Inputs::and)
    }

    /// One tick of Play, which may lead to another level.
    pub fn step(&self, world: &mut World, input: &Input) {
        let purpose = if world.baked().lighting.is_some() { Purpose::Picture } else { Purpose::Simulation };
        world.step(input);
        world.change_level(|name| self.level(name, purpose));
    }

    /// One that it leads to, or itself.
    pub fn level(&self, name: &str, purpose: Purpose) -> Result<(Scene, Assets), String> {
        match self {
            Self::Level(document) => crate::session::level_loader(document, name, purpose)(),
            Self::Pack(pack) => {
                let (_, scene) =
                    pack.levels.iter().find(|(level, _)| level == name).ok_or("the pack does not hold it")?;
                Ok((scene.clone(), transom_script::assets_of(pack)))
            }
        }
    }

    /// Of a pack, its first level. Only a level still has what the editor alone shows.
    pub fn world(&self, setup: &Setup, purpose: Purpose, as_edited: bool) -> World {
        match self {
            Self::Level(document) => {
                let scene = purpose.bake(&document.playable(), document.schemas(), document.assets());
                World::new(&if as_edited { scene } else { scene.shipped() }, document.assets(), &setup.registry)
                    .named_level(document.file().name())
            }
            Self::Pack(pack) => World::new(&pack.levels[0].1, &transom_script::assets_of(pack), &setup.registry)
                .named_level(&pack.levels[0].0),
        }
    }
}

/// The input of each tick: a replay's, and after that none. With no `seconds`, for as long as the replay lasts.
pub(super) fn inputs(replay: Option<&Path>, seconds: Option<f32>) -> Result<Vec<Input>, FileError> {
    let read = |path: &Path| {
        let bytes = read_file(path)?;
        let replay = Replay::read(&bytes).map_err(|error| error.in_file(path.display()))?;
        for warning in Replay::misspellings(&bytes) {
            warn!("{}", warning.in_file(path.display()));
        }
        let ticks = replay.tick_count();
        if seconds.is_none() && ticks > MAX_TICKS.into() {
            let cause = format!("it lasts {ticks} ticks, and the limit is {MAX_TICKS}, which is 86400 seconds");
            return Err(FileError::new(path.display(), cause));
        }
        Ok(replay)
    };
    let replay = replay.map(read).transpose()?.unwrap_or_default();
    let ticks = seconds.map_or(replay.tick_count() as usize, |seconds| (seconds / TICK).round() as usize);
    Ok(replay.ticks().chain(std::iter::repeat(Input::default())).take(ticks).collect())
}
