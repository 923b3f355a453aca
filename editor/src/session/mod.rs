mod bakery;
mod problems;

use std::time::Duration;

use transom_bake::{Baker, Pace, Status};
use transom_document::{Document, Refusal};
use transom_formats::replay::Input;
use transom_formats::visibility::Leak;
use transom_formats::{Assets, Changes, Problem, Scene};
use transom_geometry::Camera;
use transom_world::{Registry, World};

use self::bakery::{Baked, Bakery, Order};
pub(crate) use self::problems::problems_from_nothing;

/// The one-way flow from a document, through the baker, to the worlds that show it.
pub struct Session {
    pub document: Document,
    /// How long [`Self::sync`] waits for a bake. After that the worlds lag behind the document until a later call.
    pub patience: Duration,
    bakery: Bakery,
    /// Those that came while the baker was at work.
    unbaked: Changes,
    registry: Registry,
    editing: World,
    playing: Option<World>,
    /// As Play left it.
    played: Option<World>,
    revision: u64,
    leak: Option<Leak>,
}

/// Freeing a large level takes a good part of a second.
pub(crate) fn drop_elsewhere(large: impl Send + 'static) {
    std::thread::spawn(move || drop(large));
}

impl Session {
    pub fn new(mut document: Document, registry: &Registry, pace: Pace) -> Self {
        document.take_changes();
        let (baker, scene) = Baker::start(document.level(), document.schemas(), document.assets(), pace.clone());
        Self {
            patience: Duration::MAX,
            bakery: Bakery::new(baker, pace, document.assets().clone(), registry.clone()),
            unbaked: Changes::default(),
            registry: registry.clone(),
            editing: World::new(&scene, document.assets(), registry),
            playing: None,
            played: None,
            revision: 0,
            // A small level's visibility may be ready in its first scene, and then no patch brings it.
            leak: scene.visibility.as_ref().and_then(|it| it.leak.clone()),
            document,
        }
    }

    /// Passes the document's changes on to the worlds, and gives them.
    pub fn sync(&mut self) -> Changes {
        let changes = self.document.take_changes();
        self.unbaked.objects.extend(&changes.objects);
        self.unbaked.assets.extend(changes.assets.iter().cloned());
        self.unbaked.settings |= changes.settings;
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
        if let Some(baked) = self.bakery.settle() {
            self.apply(baked);
        }
    }

    fn catch_up(&mut self, patience: Duration) {
        self.collect(patience);
        if self.bakery.is_free() && (!self.unbaked.is_empty() || self.bakery.status().is_busy) {
            self.bakery.order(Order {
                level: self.document.level().clone(),
                schemas: self.document.schemas().clone(),
                changes: std::mem::take(&mut self.unbaked),
                scene: self.editing.scene().clone(),
            });
            self.collect(patience);
        }
    }

    fn collect(&mut self, patience: Duration) {
        if let Some(baked) = self.bakery.collect(patience) {
            self.apply(baked);
        }
    }

    fn apply(&mut self, Baked { patch, world }: Baked) {
        self.revision += 1;
        if let Some(news) = patch.visibility.as_ref().filter(|it| it.is_some() || !patch.is_refining) {
            self.leak = news.as_ref().and_then(|it| it.leak.clone());
        }
        match world {
            Some(world) => drop_elsewhere(std::mem::replace(&mut self.editing, *world)),
            None => self.editing.apply(&patch),
        }
        if let Some(playing) = self.playing.as_mut().filter(|it| !it.has_changed_level()) {
            playing.apply(&patch.shipped());
        }
    }

    /// The latest verdict, which stands while an edit is baked.
    pub fn leak(&self) -> Option<&Leak> {
        self.leak.as_ref()
    }

    pub fn problems(&self) -> Vec<Problem> {
        problems::problems(&self.document, self.leak(), Some(&self.editing))
    }

    /// As of the last bake.
    pub fn baker_status(&self) -> Status {
        self.bakery.status()
    }

    /// Whether the worlds have yet to show an edit, or what was baked for one.
    pub fn is_behind(&self) -> bool {
        !self.bakery.is_free() || !self.unbaked.is_empty()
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
        let scene = Scene { grid: self.editing.walk_grid().cloned(), ..self.editing.scene().shipped() };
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
        self.playing.as_ref().unwrap_or(&self.editing)
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.playing.as_mut().unwrap_or(&mut self.editing)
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
