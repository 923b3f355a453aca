//! Rewinding a run: its input is recorded, snapshots are kept along the way, and any moment is a few ticks from one.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;

use transom_level::replay::{Input, Replay};

use super::{World, playing, saving};
use crate::entities::signals::Event;
use crate::sim::saving::Snapshot;

/// Of all snapshots together. Beyond it, they are thinned out.
const MAX_BYTES: usize = 256 << 20;
/// In ticks, between snapshots: at the least, and at the most for being slow to take.
const INTERVAL: RangeInclusive<u64> = 64..=1920;
/// A snapshot takes about a millisecond for so many bytes, and is taken that many seconds apart.
const BYTES_A_SECOND: usize = 2 << 20;

struct Keyframe {
    snapshot: Snapshot,
    bytes: usize,
    /// As the timeline had it then.
    revision: u64,
    /// Those since the keyframe before.
    events: Vec<Event>,
    /// Or why no replay could repeat the run up to here.
    recording: Result<(), &'static str>,
}

/// The past of a run in the level that it is in, and after a rewind its recorded future.
pub struct Timeline {
    first_tick: u64,
    /// For each tick from the first.
    inputs: Vec<Input>,
    keyframes: BTreeMap<u64, Keyframe>,
    /// Doubles when the keyframes are thinned out.
    spacing: u64,
    /// As of the last look at the world.
    interventions: u64,
    /// Grows with each intervention that has been noticed.
    revision: u64,
}

fn now(world: &World) -> u64 {
    world.entities.clock.ticks
}

impl Timeline {
    pub fn new(world: &mut World) -> Self {
        let (first_tick, interventions) = (now(world), world.sim.interventions);
        let mut made =
            Self { first_tick, inputs: Vec::new(), keyframes: BTreeMap::new(), spacing: 1, interventions, revision: 0 };
        made.keep(world);
        made
    }

    /// After a change of level, which cannot be rewound.
    pub fn start_level(&mut self, world: &mut World) {
        (self.keyframes, self.spacing, self.interventions) = (BTreeMap::new(), 1, world.sim.interventions);
        self.keep(world);
    }

    /// The ticks that can be gone to.
    pub fn range(&self) -> RangeInclusive<u64> {
        let end = self.first_tick + self.inputs.len() as u64;
        self.keyframes.keys().next().copied().unwrap_or(end)..=end
    }

    /// Whether the next tick's input is the recorded one.
    pub fn is_replaying(&self, world: &World) -> bool {
        now(world) < *self.range().end()
    }

    /// Forgets the recorded future, so that the player's input counts again.
    pub fn take_over(&mut self, world: &World) {
        self.inputs.truncate(now(world).saturating_sub(self.first_tick) as usize);
        self.keyframes.split_off(&(now(world) + 1));
    }

    /// As [`World::advance`], with the recorded input for as long as there is any. It stops at the end of that.
    pub fn advance(&mut self, world: &mut World, seconds: f32, input: &Input) {
        self.notice_interventions(world);
        let was_replaying = self.is_replaying(world);
        let last = self.keyframes.range(..=now(world)).next_back();
        if last.is_some_and(|(_, keyframe)| keyframe.revision != self.revision) {
            // What is played on from before an edit may go another way than it did.
            self.keyframes.split_off(&now(world));
            self.keep(world);
        }
        let input = if was_replaying { Input::default() } else { *input };
        playing::run_ticks(world, seconds, &input, |world, input| {
            if !was_replaying {
                self.inputs.push(*input);
            }
            self.step(world);
        });
    }

    /// Goes toward a tick, stepping at most so many times. True once it can get no nearer.
    pub fn seek(&mut self, world: &mut World, tick: u64, max_steps: u64) -> bool {
        self.notice_interventions(world);
        let tick = tick.clamp(*self.range().start(), *self.range().end());
        let nearest = self.keyframes.range(..=tick).next_back().map(|(at, _)| *at);
        if let Some(at) = nearest.filter(|at| !(*at..=tick).contains(&now(world))) {
            self.restore(world, at);
        }
        for _ in 0..tick.saturating_sub(now(world)).min(max_steps) {
            self.step(world);
        }
        // A checkpoint that is only passed on the way is not saved.
        (world.entities.clock.owed, world.sim.has_reached_checkpoint) = (0.0, false);
        now(world) >= tick || world.sim.next_level.is_some()
    }

    fn step(&mut self, world: &mut World) {
        let input = self.inputs.get(now(world).saturating_sub(self.first_tick) as usize);
        let Some(input) = input.filter(|_| world.sim.next_level.is_none()) else { return };
        world.step(input);
        let is_due = |(at, last): (&u64, &Keyframe)| {
            let interval = (last.bytes / BYTES_A_SECOND) as u64 * INTERVAL.start();
            now(world) >= at + interval.clamp(*INTERVAL.start(), *INTERVAL.end()) * self.spacing
        };
        if self.keyframes.last_key_value().is_none_or(is_due) {
            self.keep(world);
        }
    }

    /// An edit or an input by hand is not in the recording. What came after it before is no longer this run's future,
    /// and a snapshot of it keeps it in the past.
    fn notice_interventions(&mut self, world: &mut World) {
        if now(world) > *self.range().end() {
            // It has been stepped past the recording.
            *self = Self::new(world);
        }
        if std::mem::replace(&mut self.interventions, world.sim.interventions) != self.interventions {
            self.revision += 1;
            self.keyframes.split_off(&now(world));
            // A drag intervenes in every frame.
            let is_recent = |at: &u64| now(world) - at < *INTERVAL.start() / 4;
            if self.keyframes.len() > 1 && self.keyframes.keys().next_back().is_some_and(is_recent) {
                self.keyframes.pop_last();
            }
            self.keep(world);
        }
    }

    fn keep(&mut self, world: &mut World) {
        let since = self.keyframes.last_key_value().map(|(_, last)| last.snapshot.entities.clock.time());
        let log = std::mem::take(&mut world.entities.signals.events);
        let snapshot = Snapshot::of(&world.scene, &world.entities, &world.sim);
        let is_old = |event: &Event| since.is_some_and(|since| event.time <= since);
        let events = log.range(log.partition_point(is_old)..).cloned().collect();
        world.entities.signals.events = log;
        // Only a game's class in Rust can fail, and the editor has none.
        let Ok(snapshot) = snapshot else { return };
        let (bytes, recording) = (snapshot.bytes(), world.recording().map(drop));
        self.keyframes.insert(now(world), Keyframe { snapshot, bytes, revision: self.revision, events, recording });
        if self.keyframes.len() > 2 && self.bytes() > MAX_BYTES {
            self.thin_out();
        }
    }

    /// About how much memory its snapshots take.
    pub fn bytes(&self) -> usize {
        self.keyframes.values().map(|keyframe| keyframe.bytes + keyframe.events.len() * 300).sum()
    }

    /// Drops every other keyframe but the first and the last.
    fn thin_out(&mut self) {
        let (last, mut index) = (self.keyframes.len() - 1, 0..);
        self.keyframes.retain(|_, _| index.next().is_some_and(|index| index % 2 == 0 || index == last));
        self.spacing *= 2;
    }

    fn restore(&mut self, world: &mut World, tick: u64) {
        let Some(keyframe) = self.keyframes.get(&tick) else { return };
        let mut replay = Replay::default();
        self.inputs[..(tick - self.first_tick) as usize].iter().for_each(|input| replay.push(*input));
        let is_whole = if self.first_tick == 0 { keyframe.recording } else { Err("it began from a saved game") };
        // A script that has been reloaded spoils the past too.
        world.sim.recording = is_whole.and(world.recording().map(drop)).map(|()| replay);
        if saving::restore(world, keyframe.snapshot.clone()).is_ok() {
            let past = self.keyframes.range(..=tick).flat_map(|(_, keyframe)| &keyframe.events);
            world.entities.signals.events = VecDeque::new();
            past.for_each(|event| world.entities.signals.log(event.clone()));
        }
        self.interventions = world.sim.interventions;
    }
}
