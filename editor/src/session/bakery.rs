//! The baker's own thread, so that the interface need not wait for the bake of a vast edit.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use transom_bake::{Baker, Pace, Status};
use transom_formats::{AssetRef, Assets, Changes, Level, Patch, Scene, Schemas};
use transom_world::{Registry, World};

/// A patch that costs more, in objects, would hold up a frame, so a new world is built on the baker's thread.
const MOST_IN_PLACE: usize = 10_000;

pub(super) enum Order {
    /// `scene` is what the world has now.
    Patch { level: Level, schemas: Arc<Schemas>, changes: Changes, scene: Scene },
    /// Waits for the refined visibility.
    Settle,
}

pub(super) struct Baked {
    pub patch: Patch,
    /// To take the place of the world, with the patch in it.
    pub world: Option<Box<World>>,
}

struct Oven {
    baker: Baker,
    pace: Pace,
    assets: Assets,
    registry: Registry,
}

impl Oven {
    /// None if there is no news.
    fn bake(&mut self, order: Order) -> Option<Baked> {
        let Order::Patch { level, schemas, changes, mut scene } = order else {
            let patch = self.baker.settle();
            return patch.visibility.is_some().then_some(Baked { patch, world: None });
        };
        let world_of = |scene: &Scene| Box::new(World::new(scene, &self.assets, &self.registry));
        if changes.assets.contains(&AssetRef::classes()) {
            (self.baker, scene) = Baker::start(&level, &schemas, &self.assets, self.pace.clone());
            let patch = Patch { visibility: Some(scene.visibility.clone()), ..Patch::default() };
            return Some(Baked { patch, world: Some(world_of(&scene)) });
        }
        let patch = self.baker.patch(&level, &changes);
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
    orders: Sender<Order>,
    results: Receiver<(Option<Baked>, Status)>,
    pending: Option<Pending>,
    status: Status,
}

struct Pending {
    since: Instant,
    has_edits: bool,
}

impl Bakery {
    pub fn open(baker: Baker, pace: Pace, assets: Assets, registry: Registry) -> Self {
        let ((orders, inbox), (outbox, results), status) = (channel(), channel(), baker.status());
        let mut oven = Oven { baker, pace, assets, registry };
        std::thread::spawn(move || {
            for order in inbox {
                outbox.send((oven.bake(order), oven.baker.status())).ok();
            }
        });
        Self { orders, results, pending: None, status }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn is_free(&self) -> bool {
        self.pending.is_none()
    }

    pub fn has_edits(&self) -> bool {
        self.pending.as_ref().is_some_and(|it| it.has_edits)
    }

    pub fn order(&mut self, order: Order) {
        let has_edits = matches!(&order, Order::Patch { changes, .. } if !changes.is_empty());
        self.pending = Some(Pending { since: Instant::now(), has_edits });
        self.orders.send(order).ok();
    }

    /// `patience` counts from when the order was given.
    pub fn collect(&mut self, patience: Duration) -> Option<Baked> {
        match self.results.recv_timeout(patience.saturating_sub(self.pending.as_ref()?.since.elapsed())) {
            Ok((baked, status)) => {
                (self.pending, self.status) = (None, status);
                baked
            }
            Err(RecvTimeoutError::Timeout) => None,
            // The work is saved on a panic of the window's thread.
            Err(RecvTimeoutError::Disconnected) => panic!("the baker's thread has panicked"),
        }
    }
}
