mod problems;

use std::time::Duration;

use transom_bake::{Pace, Status};
use transom_document::{Document, Refusal};
use transom_formats::replay::Input;
use transom_formats::visibility::{Leak, TooComplex};
use transom_formats::{Assets, Changes, Patch, Problem, Scene};
use transom_geometry::Camera;
use transom_world::{Registry, World};

pub(crate) use self::problems::problems_from_nothing;
use crate::bakery::Bakery;

/// The one-way flow from a document, through the baker, to the worlds that show it.
pub struct Session {
    pub document: Document,
    /// How long [`Self::sync`] waits for a bake. After that the worlds lag behind the document until a later call.
    pub patience: Duration,
    /// With the world that is edited.
    bakery: Bakery,
    registry: Registry,
    playing: Option<World>,
    /// As Play left it.
    played: Option<World>,
    revision: u64,
    leak: Option<Leak>,
    too_complex: Option<TooComplex>,
}

impl Session {
    pub fn new(mut document: Document, registry: &Registry, pace: Pace) -> Self {
        document.take_changes();
        let bakery = Bakery::new(document.level(), document.schemas(), document.assets(), registry, pace);
        Self {
            patience: Duration::MAX,
            registry: registry.clone(),
            playing: None,
            played: None,
            revision: 0,
            // A small level's visibility may be ready in its first scene, and then no patch brings it.
            leak: bakery.world.baked().visibility.as_ref().and_then(|it| it.leak.clone()),
            too_complex: bakery.world.baked().visibility.as_ref().and_then(|it| it.too_complex.clone()),
            bakery,
            document,
        }
    }

    /// Passes the document's changes on to the worlds, and gives them.
    pub fn sync(&mut self) -> Changes {
        let changes = self.document.take_changes();
        self.bakery.note(&changes);
        // A world in play cannot be built anew elsewhere, so it is patched as part of the edit.
        self.catch_up(if self.is_playing() { Duration::MAX } else { self.patience });
        changes
    }

    /// Until the worlds show every edit that has been passed on, or the document's work is cancelled.
    pub fn wait_for_bake(&mut self) -> Result<(), Refusal> {
        while self.is_behind() {
            self.document.progress.enter("Updating the view…", 0.1)?;
            std::thread::sleep(Duration::from_millis(5));
            self.catch_up(Duration::ZERO);
        }
        Ok(())
    }

    /// Waits until visibility is refined.
    pub fn settle(&mut self) {
        self.sync();
        self.catch_up(Duration::MAX);
        if let Some(patch) = self.bakery.settle() {
            self.follow(patch);
        }
    }

    fn catch_up(&mut self, patience: Duration) {
        for patch in self.bakery.catch_up(self.document.level(), self.document.schemas(), patience) {
            self.follow(patch);
        }
    }

    /// After the edited world has taken it.
    fn follow(&mut self, patch: Patch) {
        self.revision += 1;
        if let Some(news) = patch.visibility.as_ref().filter(|it| it.is_some() || !patch.is_refining) {
            self.leak = news.as_ref().and_then(|it| it.leak.clone());
            self.too_complex = news.as_ref().and_then(|it| it.too_complex.clone());
        }
        if let Some(playing) = self.playing.as_mut().filter(|it| !it.sim.has_changed_level) {
            playing.apply(&patch.shipped());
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
        let mut problems = problems::problems(&self.document, self.leak(), Some(&self.bakery.world));
        problems.extend(self.too_complex().map(TooComplex::problem));
        problems
    }

    /// As of the last bake.
    pub fn baker_status(&self) -> Status {
        self.bakery.status()
    }

    /// Whether the worlds have yet to show an edit, or what was baked for one.
    pub fn is_behind(&self) -> bool {
        self.bakery.is_behind()
    }

    /// Grows with every change to what the worlds hold.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether a stand-in shows for something that is still being baked.
    pub fn is_baking(&self) -> bool {
        self.is_behind() || self.bakery.status().is_busy
    }

    /// Builds a second world from the same scene, so that the level is never touched.
    pub fn play(&mut self, from: Option<&Camera>) -> Result<(), Refusal> {
        self.wait_for_bake()?;
        let scene = Scene { grid: self.bakery.world.walk_grid().cloned(), ..self.bakery.world.baked().shipped() };
        let (assets, registry, from) = (self.document.assets().clone(), self.registry.clone(), from.copied());
        self.playing = Some(self.document.progress.abandoning(move |progress| {
            progress.enter("Building the world…", 0.3)?;
            let world = World::new(&scene, &assets, &registry);
            progress.enter("Starting its physics…", 0.6)?;
            Ok(world.into_play(from.as_ref()))
        })?);
        Ok(())
    }

    pub fn stop(&mut self) {
        self.played = self.playing.take().or(self.played.take());
    }

    /// Lets time pass in the world that the viewport shows.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        self.world_mut().advance(seconds, input);
        self.change_level();
    }

    /// Goes on to the level that Play has asked for, if it has.
    pub fn change_level(&mut self) {
        if let Some(world) = &mut self.playing {
            world.change_level(|name| playable(&self.document, name));
        }
    }

    /// The world that is being played, or else the last that was.
    pub fn run(&self) -> Option<&World> {
        self.playing.as_ref().or(self.played.as_ref())
    }

    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// The one that the viewport shows.
    pub fn world(&self) -> &World {
        self.playing.as_ref().unwrap_or(&self.bakery.world)
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.playing.as_mut().unwrap_or(&mut self.bakery.world)
    }
}

/// A level that a document leads to: itself as it is now, or another as it is saved.
pub(crate) fn playable(from: &Document, name: &str) -> Result<(Scene, Assets), String> {
    let ship = |it: &Document| {
        let (level, schemas, assets) = (it.level().clone(), it.schemas().clone(), it.assets().clone());
        from.progress.abandoning(move |_| Ok((transom_bake::bake(&level, &schemas, &assets).shipped(), assets)))
    };
    let shipped = match name == from.name() {
        true => ship(from),
        false => from.open_sibling(name).ok_or("no such level is saved beside this one")?.and_then(|it| ship(&it)),
    };
    shipped.map_err(|refusal| refusal.0)
}
