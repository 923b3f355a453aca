//! Sends the baker to another thread for whatever is not a small edit, so that the interface need not wait for it.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use transom_bake::{Baker, Pace, Status};
use transom_formats::{AssetRef, Assets, Changes, Level, Patch, Scene, Schemas};
use transom_world::{Registry, World};

/// A patch that costs more, in objects, would hold up a frame, so a new world is built on the baker's thread.
const MOST_IN_PLACE: usize = 10_000;

pub(super) struct Order {
    pub level: Level,
    pub schemas: Arc<Schemas>,
    pub changes: Changes,
    /// What the world has now.
    pub scene: Scene,
}

pub(super) struct Baked {
    pub patch: Patch,
    /// To take the place of the world, with the patch in it.
    pub world: Option<Box<World>>,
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
pub(super) struct Bakery {
    /// Exactly one of these two is there.
    oven: Option<Box<Oven>>,
    pending: Option<Pending>,
    status: Status,
}

struct Pending {
    since: Instant,
    result: Receiver<(Box<Oven>, Option<Baked>)>,
}

impl Bakery {
    pub fn new(baker: Baker, pace: Pace, assets: Assets, registry: Registry) -> Self {
        Self { status: baker.status(), oven: Some(Oven { baker, pace, assets, registry }.into()), pending: None }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn is_free(&self) -> bool {
        self.oven.is_some()
    }

    /// Only while it is free.
    pub fn order(&mut self, order: Order) {
        let Some(mut oven) = self.oven.take() else { return };
        let (sender, result) = channel();
        self.pending = Some(Pending { since: Instant::now(), result });
        // Waking another thread would take longer than baking a small edit does.
        let patch = oven.baker.is_small(&order.changes).then(|| oven.baker.patch(&order.level, &order.changes));
        let is_light = patch.as_ref().is_some_and(|patch| oven.baker.cost_of(patch) <= MOST_IN_PLACE);
        let finish = move || {
            let baked = oven.bake(order, patch);
            sender.send((oven, baked)).ok();
        };
        if is_light { finish() } else { drop(std::thread::spawn(finish)) }
    }

    /// `patience` counts from when the order was given.
    pub fn collect(&mut self, patience: Duration) -> Option<Baked> {
        let Pending { since, result } = self.pending.as_ref()?;
        match result.recv_timeout(patience.saturating_sub(since.elapsed())) {
            Ok((oven, baked)) => {
                (self.status, self.pending) = (oven.baker.status(), None);
                self.oven = Some(oven);
                baked
            }
            Err(RecvTimeoutError::Timeout) => None,
            // The work is saved on a panic of the window's thread.
            Err(RecvTimeoutError::Disconnected) => panic!("the baker's thread has panicked"),
        }
    }

    /// Waits for the refined visibility. None if that is no news, or it is not free.
    pub fn settle(&mut self) -> Option<Baked> {
        let baker = &mut self.oven.as_mut()?.baker;
        let patch = baker.settle();
        self.status = baker.status();
        patch.visibility.is_some().then_some(Baked { patch, world: None })
    }
}
