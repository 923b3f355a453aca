use transom_bake::{Baker, Pace};
use transom_document::Document;
use transom_formats::replay::Input;
use transom_formats::visibility::Leak;
use transom_formats::{AssetRef, Assets, Changes, ClassSchema, Patch, Problem, Scene, Severity};
use transom_geometry::Camera;
use transom_world::{Registry, World};

/// The one-way flow from a document, through the baker, to the worlds that show it.
pub struct Session {
    pub document: Document,
    baker: Baker,
    registry: Registry,
    pace: Pace,
    editing: World,
    playing: Option<World>,
    /// As Play left it.
    played: Option<World>,
    revision: u64,
    leak: Option<Leak>,
}

/// A small level's visibility may be ready in its first scene, and then no patch brings it.
fn first_verdict(scene: &Scene) -> Option<Leak> {
    scene.visibility.as_ref()?.leak.clone()
}

impl Session {
    pub fn new(mut document: Document, registry: &Registry, pace: Pace) -> Self {
        document.take_changes();
        let (baker, scene) = Baker::start(document.level(), document.schemas(), document.assets(), pace.clone());
        let editing = World::new(&scene, document.assets(), registry);
        Self {
            document,
            baker,
            registry: registry.clone(),
            pace,
            editing,
            playing: None,
            played: None,
            revision: 0,
            leak: first_verdict(&scene),
        }
    }

    /// Brings the worlds up to date with the document, and gives what had changed.
    pub fn sync(&mut self) -> Changes {
        let changes = self.document.take_changes();
        if changes.assets.contains(&AssetRef::classes()) {
            let (document, scene);
            document = &self.document;
            (self.baker, scene) =
                Baker::start(document.level(), document.schemas(), document.assets(), self.pace.clone());
            (self.editing, self.revision) = (World::new(&scene, document.assets(), &self.registry), self.revision + 1);
            self.leak = first_verdict(&scene);
        } else if !changes.is_empty() || self.baker.is_busy() {
            let patch = self.baker.patch(self.document.level(), &changes);
            self.apply(patch, !changes.is_empty());
        }
        changes
    }

    /// Waits until visibility is refined.
    pub fn settle(&mut self) {
        self.sync();
        let patch = self.baker.settle();
        self.apply(patch, false);
    }

    fn apply(&mut self, patch: Patch, was_edited: bool) {
        if !was_edited && patch.models.is_empty() && patch.visibility.is_none() {
            return;
        }
        self.revision += 1;
        if let Some(news) = patch.visibility.as_ref().filter(|it| it.is_some() || !patch.is_refining) {
            self.leak = news.as_ref().and_then(|it| it.leak.clone());
        }
        self.editing.apply(&patch);
        if let Some(playing) = self.playing.as_mut().filter(|it| !it.has_changed_level()) {
            playing.apply(&patch.shipped());
        }
    }

    /// The latest verdict, which stands while an edit is baked.
    pub fn leak(&self) -> Option<&Leak> {
        self.leak.as_ref()
    }

    pub fn problems(&self) -> Vec<Problem> {
        problems(&self.document, self.leak(), Some(&self.editing))
    }

    pub fn baker(&self) -> &Baker {
        &self.baker
    }

    /// Grows with every change to what the worlds hold.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether a stand-in shows for something that is still being baked.
    pub fn is_baking(&self) -> bool {
        self.baker.is_busy()
    }

    /// Builds a second world from the same scene, so that the level is never touched.
    pub fn play(&mut self, from: Option<&Camera>) {
        let scene = Scene { grid: self.editing.walk_grid().cloned(), ..self.editing.scene().shipped() };
        self.playing = Some(World::new(&scene, self.document.assets(), &self.registry).into_play(from));
    }

    pub fn stop(&mut self) {
        self.played = self.playing.take().or(self.played.take());
    }

    /// Lets time pass in the world that the viewport shows.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        self.world_mut().advance(seconds, input);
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
    let ship =
        |it: &Document| (transom_bake::bake(it.level(), it.schemas(), it.assets()).shipped(), it.assets().clone());
    if name == from.name() {
        return Ok(ship(from));
    }
    let other = from.open_sibling(name).ok_or("no such level is saved beside this one")?;
    other.map(|it| ship(&it)).map_err(|error| error.to_string())
}

/// Those of a document, its leak, and those that only a world can find.
fn problems(document: &Document, leak: Option<&Leak>, world: Option<&World>) -> Vec<Problem> {
    let mut problems = document.problems();
    let first_warning = problems.partition_point(Problem::is_error);
    problems.splice(first_warning..first_warning, leak.map(|leak| leak.problem(document.label_of(leak.entity))));
    problems.extend(document.assets().classes().iter().filter_map(icon_problem));
    problems.extend(world.into_iter().flat_map(World::grid_problems));
    problems
}

fn icon_problem(class: &ClassSchema) -> Option<Problem> {
    let ClassSchema { name, icon, .. } = class;
    let message = || format!("classes.json: the icon \"{icon}\" of \"{name}\" is not one of Lucide's");
    (!icon.is_empty() && lucide_icons::Icon::try_from(icon.as_str()).is_err())
        .then(|| Problem::new(Severity::Warning, "unknown-icon", message()))
}

/// The same, where nothing has been baked.
pub(crate) fn problems_from_nothing(document: &Document) -> Vec<Problem> {
    let (level, schemas, assets) = (document.level(), document.schemas(), document.assets());
    let registry = Registry::default();
    let has_grid = document.entities().any(|(_, class)| registry.seeds_grid(&class.name));
    let world = has_grid.then(|| World::new(&transom_bake::bake(level, schemas, assets), assets, &registry));
    problems(document, transom_bake::leak(level, schemas, assets).as_ref(), world.as_ref())
}
