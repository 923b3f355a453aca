//! Keeps a world in step with a level. The baker goes to another thread for whatever is not a small edit, so that the
//! interface need not wait for it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use transom_bake::{Baker, Pace, Status};
use transom_formats::{AssetRef, Assets, Changes, Level, Patch, Scene, Schemas};
use transom_world::{Registry, World};

/// A patch that costs more, in objects, would hold up a frame, so a new world is built on the baker's thread.
const MOST_IN_PLACE: usize = 10_000;

/// Freeing a large level takes a good part of a second.
pub(crate) fn drop_elsewhere(large: impl Send + 'static) {
    std::thread::spawn(move || drop(large));
}

struct Order {
    level: Level,
    schemas: Arc<Schemas>,
    changes: Changes,
    /// What the world has now.
    scene: Scene,
}

struct Baked {
    patch: Patch,
    /// To take the place of the world, with the patch in it.
    world: Option<Box<World>>,
}

/// The baker, and what it takes to make a world.
struct Oven {
    baker: Baker,
    pace: Pace,
    assets: Assets,
    registry: Registry,
}

impl Oven {
    /// `patch` is the order's, if that has been made already. None if there is no news.
    fn bake(&mut self, Order { level, schemas, changes, mut scene }: Order, patch: Option<Patch>) -> Option<Baked> {
        let world_of = |scene: &Scene| Box::new(World::new(scene, &self.assets, &self.registry));
        if changes.assets.contains(&AssetRef::classes()) {
            (self.baker, scene) = Baker::start(&level, &schemas, &self.assets, self.pace.clone());
            let patch = Patch { visibility: Some(scene.visibility.clone()), ..Patch::default() };
            return Some(Baked { patch, world: Some(world_of(&scene)) });
        }
        let patch = patch.unwrap_or_else(|| self.baker.patch(&level, &changes));
        let world = (self.baker.cost_of(&patch) > MOST_IN_PLACE).then(|| {
            scene.apply(&patch);
            world_of(&scene)
        });
        let is_news = !changes.is_empty() || !patch.models.is_empty() || patch.visibility.is_some();
        is_news.then_some(Baked { patch, world })
    }
}

/// Takes one order at a time.
pub(crate) struct Bakery {
    /// It lags behind the level until [`Self::catch_up`] has brought the changes.
    pub world: World,
    /// Exactly one of these two is there.
    oven: Option<Box<Oven>>,
    pending: Option<Pending>,
    /// Those that have not been ordered yet.
    unbaked: Changes,
    status: Status,
}

struct Pending {
    since: Instant,
    result: Receiver<(Box<Oven>, Option<Baked>)>,
}

impl Bakery {
    /// Bakes the whole level here and now.
    pub fn new(level: &Level, schemas: &Arc<Schemas>, assets: &Assets, registry: &Registry, pace: Pace) -> Self {
        let (baker, scene) = Baker::start(level, schemas, assets, pace.clone());
        Self {
            world: World::new(&scene, assets, registry),
            status: baker.status(),
            oven: Some(Oven { baker, pace, assets: assets.clone(), registry: registry.clone() }.into()),
            pending: None,
            unbaked: Changes::default(),
        }
    }

    /// As of the last bake.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Whether the world has yet to show a change, or what was baked for one.
    pub fn is_behind(&self) -> bool {
        self.pending.is_some() || !self.unbaked.is_empty()
    }

    pub fn note(&mut self, changes: &Changes) {
        self.unbaked.objects.extend(&changes.objects);
        self.unbaked.assets.extend(changes.assets.iter().cloned());
        self.unbaked.settings |= changes.settings;
    }

    /// Gives the patches that the world has taken. `patience` counts from when a bake began.
    pub fn catch_up(&mut self, level: &Level, schemas: &Arc<Schemas>, patience: Duration) -> Vec<Patch> {
        let mut patches = Vec::from_iter(self.collect(patience));
        if let Some(oven) = self.oven.take_if(|_| !self.unbaked.is_empty() || self.status.is_busy) {
            let (changes, scene) = (std::mem::take(&mut self.unbaked), self.world.baked().clone());
            self.order(oven, Order { level: level.clone(), schemas: schemas.clone(), changes, scene });
            patches.extend(self.collect(patience));
        }
        patches
    }

    fn order(&mut self, mut oven: Box<Oven>, order: Order) {
        let (sender, result) = channel();
        self.pending = Some(Pending { since: Instant::now(), result });
        // Waking another thread would take longer than baking a small edit does.
        let is_small = oven.baker.is_small(&order.level, &order.changes);
        let patch = is_small.then(|| oven.baker.patch(&order.level, &order.changes));
        let is_light = patch.as_ref().is_some_and(|patch| oven.baker.cost_of(patch) <= MOST_IN_PLACE);
        let finish = move || {
            let baked = oven.bake(order, patch);
            sender.send((oven, baked)).ok();
        };
        if is_light { finish() } else { drop(std::thread::spawn(finish)) }
    }

    fn collect(&mut self, patience: Duration) -> Option<Patch> {
        let Pending { since, result } = self.pending.as_ref()?;
        let (oven, baked) = match result.recv_timeout(patience.saturating_sub(since.elapsed())) {
            Ok(returned) => returned,
            Err(RecvTimeoutError::Timeout) => return None,
            // The work is saved on a panic of the window's thread.
            Err(RecvTimeoutError::Disconnected) => panic!("the baker's thread has panicked"),
        };
        (self.status, self.pending) = (oven.baker.status(), None);
        self.oven = Some(oven);
        let Baked { patch, world } = baked?;
        match world {
            Some(world) => drop_elsewhere(std::mem::replace(&mut self.world, *world)),
            None => self.world.apply(&patch),
        }
        Some(patch)
    }

    /// Waits for the refined visibility. None if that is no news, or the baker is away.
    pub fn settle(&mut self) -> Option<Patch> {
        let baker = &mut self.oven.as_mut()?.baker;
        let patch = baker.settle();
        self.status = baker.status();
        Some(patch).filter(|it| it.visibility.is_some()).inspect(|patch| self.world.apply(patch))
    }
}
