//! Outputs on their way to inputs, and the log of those that have arrived.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::{Id, ProblemKind};
use transom_level::{Target, Wire};
use transom_scene::SceneObject;

use super::instance::EntityInstance;
use super::{Entities, PLAYER};
use crate::clock::TICK;

/// Loops with a delay that branch would fill any memory.
const MAX_WAITING: usize = 50_000;
/// No chain of wires without a delay is followed further.
const MAX_CHAIN: usize = 512;
const MAX_EVENTS: usize = 20_000;

/// The sender or the receiver of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventEndpoint {
    /// The entity of the level that it is, or is a copy of.
    pub object: Option<Id>,
    /// The entity itself, copy or not.
    pub entity: Option<Id>,
    pub name: String,
}

impl EventEndpoint {
    pub(crate) fn of(id: Id, instance: &EntityInstance) -> Self {
        Self {
            entity: Some(id),
            object: Some(instance.original).filter(|id| *id != PLAYER),
            name: instance.label().into(),
        }
    }
}

/// An input that has arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// In seconds.
    pub time: f64,
    pub from: EventEndpoint,
    pub output: String,
    pub to: EventEndpoint,
    pub input: String,
    pub value: String,
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { from, output, to, input, value, .. } = self;
        let text = format!("{}: {output}", from.name);
        write!(f, "{}  →  {}", text.trim_end_matches([':', ' ']), format!("{}: {input} {value}", to.name).trim_end())
    }
}

#[derive(Clone)]
pub struct Message {
    pub(crate) sender: Id,
    pub(crate) from: EventEndpoint,
    pub(crate) source: Arc<SceneObject>,
    pub(crate) wire: usize,
    pub(crate) value: String,
    pub(crate) activator: Option<Id>,
    /// The delivery of this same tick that led to it.
    pub(crate) cause: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Signals {
    /// By the tick that each is due in, and then in order of sending.
    pub(crate) waiting: BTreeMap<(u64, u64), Message>,
    sent: u64,
    /// Since the queue was last empty.
    pub(crate) delivered: Vec<Message>,
    /// Inputs for those that were acting when they came: the receiver, the activator, the input and its value.
    pub(crate) postponed: Vec<(Id, Option<Id>, String, String)>,
    pub events: VecDeque<Event>,
    /// How many have made room for later ones before they were taken.
    pub dropped_events: usize,
}

impl Signals {
    pub fn take_events(&mut self) -> VecDeque<Event> {
        self.dropped_events = 0;
        std::mem::take(&mut self.events)
    }

    pub(crate) fn log(&mut self, event: Event) {
        self.dropped_events += self.events.drain(..self.events.len().saturating_sub(MAX_EVENTS - 1)).len();
        self.events.push_back(event);
    }

    pub(crate) fn send(&mut self, due: u64, message: Message) {
        self.sent += 1;
        self.waiting.insert((due, self.sent), message);
    }

    pub fn cancel_from(&mut self, sender: Id) {
        self.waiting.retain(|_, message| message.sender != sender);
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// The entities of the loop that a message would close, or of a chain that is too long.
    pub(crate) fn loop_of(&self, message: &Message) -> Option<BTreeSet<&str>> {
        let causes = || {
            std::iter::successors(message.cause.and_then(|index| self.delivered.get(index)), |earlier| {
                self.delivered.get(earlier.cause?)
            })
        };
        let is_same = |earlier: &Message| (earlier.sender, earlier.wire) == (message.sender, message.wire);
        let length = causes().enumerate().position(|(depth, earlier)| is_same(earlier) || depth == MAX_CHAIN)?;
        Some(causes().take(length + 1).map(|earlier| earlier.from.name.as_str()).collect())
    }
}

impl Entities {
    pub(crate) fn fire(&mut self, id: Id, output: &str, value: &str, activator: Option<Id>) {
        let now = self.clock.time();
        let Some(instance) = self.all.get_mut(&id).map(|slot| Arc::make_mut(&mut slot.entity)) else { return };
        let (source, signals) = (instance.source.clone(), &mut self.signals);
        let wires = source.entity().into_iter().flat_map(|entity| &entity.wires).enumerate();
        for (index, wire) in wires.filter(|(_, wire)| wire.output == output) {
            let count = instance.firings[index].0;
            if wire.limit != 0 && count >= wire.limit {
                continue;
            }
            if signals.waiting.len() >= MAX_WAITING {
                let message =
                    format!("{} fires while {MAX_WAITING} signals are waiting, so no more are sent", instance.label());
                return self.faults.add(ProblemKind::WireFlood, Some(instance.original), message);
            }
            instance.firings[index] = (count.saturating_add(1), now);
            let delay = (wire.delay / f64::from(TICK)).ceil() as u64;
            let message = Message {
                sender: id,
                from: EventEndpoint::of(id, instance),
                source: source.clone(),
                wire: index,
                value: if wire.value.is_empty() { value } else { &wire.value }.into(),
                activator,
                cause: if delay == 0 { signals.delivered.len().checked_sub(1) } else { None },
            };
            signals.send(self.clock.ticks + delay, message);
        }
    }

    /// Those that a wire reaches now.
    pub fn receivers(&self, wire: &Wire, sender: Id, activator: Option<Id>) -> Vec<Id> {
        match &wire.to {
            Target::Id(id) => vec![*id],
            Target::Name(pattern) => self.names.matching(pattern),
            Target::Itself => vec![sender],
            Target::Activator => Vec::from_iter(activator),
            Target::Player => vec![PLAYER],
        }
    }
}
