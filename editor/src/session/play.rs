//! A run in the editor: its world, and the past that it can be rewound to.

use transom_assets::Assets;
use transom_document::Document;
use transom_level::Level;
use transom_level::replay::Input;
use transom_scene::Scene;
use transom_world::{Timeline, World};

/// The open level as it was when Play began.
#[derive(Clone)]
pub struct BeforePlay {
    pub level: Level,
    /// How many steps of its history were done, unless it had unsaved changes.
    pub saved_at_step: Option<usize>,
}

impl BeforePlay {
    pub(super) fn of(document: &Document) -> Self {
        let saved_at_step = (!document.is_unsaved()).then(|| document.history().steps().1);
        Self { level: document.level().clone(), saved_at_step }
    }
}

pub struct Play {
    pub world: World,
    pub timeline: Timeline,
    pub before: BeforePlay,
    /// What the run calls the open level.
    own_level: String,
}

impl Play {
    pub(super) fn new(mut world: World, own_level: String, before: BeforePlay) -> Self {
        Self { timeline: Timeline::new(&mut world), world, before, own_level }
    }

    /// And not in one that the open level has led to.
    pub fn is_in_own_level(&self) -> bool {
        self.world.sim.level == self.own_level
    }

    pub fn tick(&self) -> u64 {
        self.world.entities.clock.ticks
    }

    pub fn is_replaying(&self) -> bool {
        self.timeline.is_replaying(&self.world)
    }

    pub fn advance(&mut self, seconds: f32, input: &Input) {
        self.timeline.advance(&mut self.world, seconds, input);
    }

    /// See [`Timeline::seek`].
    pub fn seek(&mut self, tick: u64, max_steps: u64) -> bool {
        self.timeline.seek(&mut self.world, tick, max_steps)
    }

    pub fn take_over(&mut self) {
        self.timeline.take_over(&self.world);
    }

    pub fn change_level(&mut self, find: impl FnOnce(&str) -> Result<(Scene, Assets), String>) {
        if self.world.change_level(find) {
            self.timeline.start_level(&mut self.world);
        }
    }
}
