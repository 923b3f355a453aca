mod play;
mod problems;

use std::sync::Arc;
use std::time::Duration;

use transom_assets::Assets;
use transom_bake::{BakeMode, Baker, Status};
use transom_core::{AssetKind, Problem, ProblemKind, Schemas};
use transom_document::{Document, storage};
use transom_geometry::Camera;
use transom_jobs::Progress;
use transom_level::Level;
use transom_level::replay::Input;
use transom_scene::saved_game::SavedGame;
use transom_scene::visibility::{Leak, TooComplex};
use transom_scene::{Changes, Lighting, Patch, Scene};
use transom_world::{Registry, World, saving};

pub use self::play::{BeforePlay, Play};
pub(crate) use self::problems::problems_from_nothing;
use crate::bake_scheduler::BakeScheduler;

/// The one-way flow from a document, through the baker, to the worlds that show it.
pub struct Session {
    pub document: Document,
    /// How long [`Self::sync`] waits for a bake. After that the worlds lag behind the document until a later call.
    pub time_budget: Duration,
    /// With the world that is edited.
    scheduler: BakeScheduler,
    registry: Registry,
    playing: Option<Play>,
    /// As Play left it.
    played: Option<World>,
    revision: u64,
    leak: Option<Leak>,
    too_complex: Option<TooComplex>,
}

impl Session {
    pub fn new(mut document: Document, registry: &Registry, mode: BakeMode) -> Self {
        document.take_changes();
        let scheduler = BakeScheduler::new(&document.playable(), &document, registry, mode);
        Self {
            time_budget: Duration::MAX,
            registry: registry.clone(),
            playing: None,
            played: None,
            revision: 0,
            // A small level's visibility may be ready in its first scene, and then no patch brings it.
            leak: scheduler.world.baked().visibility.as_ref().and_then(|visibility| visibility.leak.clone()),
            too_complex: scheduler
                .world
                .baked()
                .visibility
                .as_ref()
                .and_then(|visibility| visibility.too_complex.clone()),
            scheduler,
            document,
        }
    }

    /// Passes the document's changes on to the worlds, and gives them.
    pub fn sync(&mut self) -> Changes {
        let changes = self.document.take_changes();
        self.scheduler.note(&changes);
        // A world in play cannot be built anew elsewhere, so it is patched as part of the edit.
        self.catch_up(if self.is_playing() { Duration::MAX } else { self.time_budget });
        if changes.assets.iter().any(|asset| matches!(asset.kind, AssetKind::ClassScript | AssetKind::Classes)) {
            self.reload_scripts();
        }
        changes
    }

    fn reload_scripts(&mut self) {
        if let Some(playing) = &mut self.playing {
            playing.world.reload_scripts(self.document.assets());
        } else if let Some(played) = &mut self.played {
            played.entities.faults.forget(ProblemKind::LuauError);
        }
    }

    /// What has stopped scripts in this run or the last, since a script was last saved.
    pub fn script_errors(&self) -> impl Iterator<Item = &Problem> {
        self.run().into_iter().flat_map(World::faults).filter(|fault| fault.kind == ProblemKind::LuauError)
    }

    /// A function that blocks until the running bake is done. None if there is none.
    pub(crate) fn bake_completion(&self) -> Option<impl FnOnce() + Send + use<>> {
        self.scheduler.completion()
    }

    /// Waits until visibility is refined.
    pub fn settle(&mut self) {
        self.sync();
        self.catch_up(Duration::MAX);
        if let Some(patch) = self.scheduler.settle(Baker::settle) {
            self.follow(patch);
        }
    }

    /// The same, and until the light is final.
    pub fn settle_light(&mut self) {
        self.settle();
        if let Some(patch) = self.scheduler.settle(|baker| baker.settle_light(&Progress::default()).unwrap_or_default())
        {
            self.follow(patch);
        }
    }

    /// As last baked.
    pub fn lighting(&self) -> Option<&Arc<Lighting>> {
        self.scheduler.world.baked().lighting.as_ref()
    }

    fn catch_up(&mut self, time_budget: Duration) {
        for patch in self.scheduler.catch_up(&self.document.playable(), self.document.schemas(), time_budget) {
            self.follow(patch);
        }
    }

    /// After the edited world has taken it.
    fn follow(&mut self, patch: Patch) {
        self.revision += 1;
        if let Some(news) = patch.visibility.as_ref().filter(|visibility| visibility.is_some() || !patch.is_refining) {
            self.leak = news.as_ref().and_then(|visibility| visibility.leak.clone());
            self.too_complex = news.as_ref().and_then(|visibility| visibility.too_complex.clone());
        }
        if let Some(Play { world, .. }) = self.playing.as_mut().filter(|play| play.is_in_own_level()) {
            if !patch.objects.is_empty() || patch.settings.is_some() {
                // Flooded where all is as the level has it.
                world.scene.baked.grid = self.scheduler.world.walk_grid().cloned();
            }
            world.apply(&patch.shipped());
        }
    }

    /// The latest verdict, which stands while an edit is baked.
    pub fn leak(&self) -> Option<&Leak> {
        self.leak.as_ref()
    }

    /// Why there is no PVS, if it was given up.
    pub fn too_complex(&self) -> Option<&TooComplex> {
        self.too_complex.as_ref()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.script_errors().cloned());
        problems.extend(problems::problems(&self.document, self.leak(), Some(&self.scheduler.world)));
        problems.extend(self.too_complex().map(TooComplex::problem).map(problems::without_ids));
        problems.extend(self.lighting().into_iter().flat_map(|lighting| lighting.problems()));
        problems
    }

    /// As of the last bake.
    pub fn baker_status(&self) -> Status {
        self.scheduler.status()
    }

    /// Whether the worlds have yet to show an edit, or what was baked for one.
    pub fn is_behind(&self) -> bool {
        self.scheduler.is_behind()
    }

    /// Grows with every change to what the worlds hold.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether anything is still being baked.
    pub fn is_baking(&self) -> bool {
        self.is_behind() || self.scheduler.status().is_busy
    }

    /// Waits for any bake, and starts Play on this thread.
    pub fn play(&mut self, from: Option<&Camera>) {
        self.catch_up(Duration::MAX);
        let world = self.play_world_builder(from.copied())();
        self.begin_play(world);
    }

    /// Gives, on any thread, the scene as it is now and as a game has it.
    fn scene_for_play(&self) -> impl FnOnce() -> Scene + Send + use<> {
        let (scene, grid) = (self.scheduler.world.baked().clone(), self.scheduler.world.walk_grid().cloned());
        move || Scene { grid, ..scene.shipped() }
    }

    /// Builds, on any thread, a second world from that. So Play never touches the level.
    pub(crate) fn play_world_builder(&self, from: Option<Camera>) -> impl FnOnce() -> World + Send + use<> {
        let (scene, name) = (self.scene_for_play(), self.document.file().name().to_string());
        let (assets, registry) = (self.document.assets().clone(), self.registry.clone());
        move || World::new(&scene(), &assets, &registry).named_level(name).into_play(from.as_ref())
    }

    /// The same, for a world that goes on from a saved game.
    pub fn saved_world_builder(&self, saved: SavedGame) -> impl FnOnce() -> Result<World, String> + Send + use<> {
        let own = (saved.header.level == self.document.file().name()).then(|| self.scene_for_play());
        let other = level_loader(&self.document, &saved.header.level, Purpose::Picture);
        let (assets, registry) = (self.document.assets().clone(), self.registry.clone());
        move || {
            let (scene, assets) = own.map_or_else(other, |scene| Ok((scene(), assets)))?;
            saving::load(&saved, &scene, &assets, &registry).map_err(|error| error.to_string())
        }
    }

    pub fn begin_play(&mut self, world: World) {
        let before = self.playing.take().map_or_else(|| BeforePlay::of(&self.document), |play| play.before);
        self.playing = Some(Play::new(world, self.document.file().name().to_string(), before));
    }

    pub fn stop(&mut self) {
        self.played = self.playing.take().map(|play| play.world).or(self.played.take());
    }

    /// Lets time pass in the world that the viewport shows.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        let Some(play) = &mut self.playing else { return self.scheduler.world.advance(seconds, input) };
        play.advance(seconds, input);
        play.change_level(|name| level_loader(&self.document, name, Purpose::Picture)());
    }

    pub fn play_in_progress(&self) -> Option<&Play> {
        self.playing.as_ref()
    }

    pub fn play_in_progress_mut(&mut self) -> Option<&mut Play> {
        self.playing.as_mut()
    }

    /// The world that is being played, or else the last that was.
    pub fn run(&self) -> Option<&World> {
        self.playing.as_ref().map(|play| &play.world).or(self.played.as_ref())
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// The one that the viewport shows.
    pub fn world(&self) -> &World {
        self.playing.as_ref().map_or(&self.scheduler.world, |play| &play.world)
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.playing.as_mut().map_or(&mut self.scheduler.world, |play| &mut play.world)
    }
}

/// What a scene is baked for. Only pictures need light.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Simulation,
    Picture,
}

impl Purpose {
    pub fn bake(self, level: &Level, schemas: &Arc<Schemas>, assets: &Assets) -> Scene {
        match self {
            Self::Simulation => transom_bake::bake(level, schemas, assets),
            // Nobody else has this progress to cancel it by.
            Self::Picture => {
                transom_bake::bake_with_light(level, schemas, assets, &Progress::default()).unwrap_or_default()
            }
        }
    }
}

/// Bakes, on any thread, a level that a document leads to: itself as it is now, or another as it is saved.
pub(crate) fn level_loader(
    from: &Document,
    name: &str,
    purpose: Purpose,
) -> impl FnOnce() -> Result<(Scene, Assets), String> + use<> {
    let snapshot = |document: &Document| (document.playable(), document.schemas().clone(), document.assets().clone());
    let own = (name == from.file().name()).then(|| snapshot(from));
    let (file, environment) = (from.file().sibling_level(name), from.environment.clone());
    move || {
        let (level, schemas, assets) = match own {
            Some(own) => own,
            None => {
                let file = file.ok_or("no such level is saved beside this one")?;
                snapshot(&storage::open(&file, &environment).map_err(|error| error.to_string())?)
            }
        };
        Ok((purpose.bake(&level, &schemas, &assets).shipped(), assets))
    }
}
