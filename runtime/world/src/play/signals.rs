//! Outputs on their way to inputs, and the log of those that have arrived.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use transom_formats::level::{Target, Wire};
use transom_formats::{Id, SceneObject};

use crate::actors::{Actor, PLAYER};
use crate::{TICK, World};

/// Loops with a delay that branch would fill any memory.
const MAX_WAITING: usize = 50_000;
const MAX_DELIVERIES_A_TICK: usize = 20_000;
/// No chain of wires without a delay is followed further.
const MAX_CHAIN: usize = 512;
const MAX_EVENTS: usize = 20_000;

/// The sender or the receiver of an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Party {
    /// The entity of the level that it is, or is a copy of.
    pub object: Option<Id>,
    /// The entity itself, copy or not.
    pub actor: Option<Id>,
    pub name: String,
}

impl Party {
    fn of(id: Id, actor: &Actor) -> Self {
        Self { actor: Some(id), object: Some(actor.original).filter(|id| *id != PLAYER), name: actor.label().into() }
    }
}

/// An input that has arrived.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// In seconds.
    pub time: f64,
    pub from: Party,
    pub output: String,
    pub to: Party,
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

struct Message {
    sender: Id,
    from: Party,
    source: Arc<SceneObject>,
    wire: usize,
    value: String,
    activator: Option<Id>,
    /// The delivery of this same tick that led to it.
    cause: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Signals {
    /// By the tick that each is due in, and then in order of sending.
    waiting: BTreeMap<(u64, u64), Message>,
    sent: u64,
    /// Since the queue was last empty.
    delivered: Vec<Message>,
    /// Inputs for those that were acting when they came: the receiver, the activator, the input and its value.
    postponed: Vec<(Id, Option<Id>, String, String)>,
    pub events: VecDeque<Event>,
    /// How many have made room for later ones before they were taken.
    dropped_events: usize,
}

impl Signals {
    pub fn cancel_from(&mut self, sender: Id) {
        self.waiting.retain(|_, message| message.sender != sender);
    }

    pub fn waiting_count(&self) -> usize {
        self.waiting.len()
    }

    /// The entities of the loop that a message would close, or of a chain that is too long.
    fn loop_of(&self, message: &Message) -> Option<BTreeSet<&str>> {
        let causes = || {
            std::iter::successors(message.cause.and_then(|it| self.delivered.get(it)), |it| {
                self.delivered.get(it.cause?)
            })
        };
        let is_same = |earlier: &Message| (earlier.sender, earlier.wire) == (message.sender, message.wire);
        let length = causes().enumerate().position(|(depth, earlier)| is_same(earlier) || depth == MAX_CHAIN)?;
        Some(causes().take(length + 1).map(|it| it.from.name.as_str()).collect())
    }
}

impl World {
    pub fn fire(&mut self, id: Id, output: &str, value: &str, activator: Option<Id>) {
        let now = self.time();
        let Some(actor) = self.actors.get_mut(id) else { return };
        let (source, signals) = (actor.source.clone(), &mut self.play.signals);
        let wires = source.entity().into_iter().flat_map(|entity| &entity.wires).enumerate();
        for (index, wire) in wires.filter(|(_, wire)| wire.output == output) {
            let count = actor.firings[index].0;
            if wire.limit != 0 && count >= wire.limit {
                continue;
            }
            if signals.waiting.len() >= MAX_WAITING {
                let message =
                    format!("{} fires while {MAX_WAITING} signals are waiting, so no more are sent", actor.label());
                return self.play.fault("wire-flood", Some(actor.original), message);
            }
            actor.firings[index] = (count.saturating_add(1), now);
            let delay = (wire.delay / f64::from(TICK)).ceil() as u64;
            let message = Message {
                sender: id,
                from: Party::of(id, actor),
                source: source.clone(),
                wire: index,
                value: if wire.value.is_empty() { value } else { &wire.value }.into(),
                activator,
                cause: signals.delivered.len().checked_sub(1).filter(|_| delay == 0),
            };
            signals.sent += 1;
            signals.waiting.insert((self.ticks + delay, signals.sent), message);
        }
    }

    /// Those that a wire reaches now.
    pub(crate) fn receivers(&self, wire: &Wire, sender: Id, activator: Option<Id>) -> Vec<Id> {
        match &wire.to {
            Target::Id(id) => vec![*id],
            Target::Name(pattern) => self.actors.names.matching(pattern),
            Target::Itself => vec![sender],
            Target::Activator => Vec::from_iter(activator),
            Target::Player => vec![PLAYER],
        }
    }

    /// Delivers all that is due, and all that this leads to at once.
    pub(super) fn deliver(&mut self) {
        for (to, activator, input, value) in std::mem::take(&mut self.play.signals.postponed) {
            self.act(to, activator, |behaviour, act| behaviour.receive(act, &input, &value));
        }
        let mut received = 0;
        while let Some(message) =
            self.play.signals.waiting.first_entry().filter(|it| it.key().0 <= self.ticks).map(|it| it.remove())
        {
            let (signals, Message { sender, wire, activator, .. }) = (&self.play.signals, &message);
            let (from, source, value, activator) =
                (message.from.clone(), message.source.clone(), message.value.clone(), *activator);
            let Some(wire) = source.entity().map(|entity| &entity.wires[*wire]) else { continue };
            if let Some(names) = signals.loop_of(&message) {
                let names = names.into_iter().take(8).collect::<Vec<_>>().join(", ");
                self.play.fault(
                    "wire-loop",
                    from.object,
                    format!("A loop of wires with no delay was cut off: {names}"),
                );
            } else if received >= MAX_DELIVERIES_A_TICK {
                self.play.signals.waiting.retain(|(due, _), _| *due > self.ticks);
                let message = format!(
                    "{} and others sent over {MAX_DELIVERIES_A_TICK} signals at once; the rest were dropped",
                    from.name
                );
                self.play.fault("wire-flood", from.object, message);
            } else {
                let receivers = self.receivers(wire, *sender, activator);
                received += receivers.len().max(1);
                self.play.signals.delivered.push(message);
                for to in receivers {
                    self.receive(&from, &wire.output, to, &wire.input, &value, activator);
                }
            }
        }
        self.play.signals.delivered.clear();
    }

    fn receive(&mut self, from: &Party, output: &str, to: Id, input: &str, value: &str, activator: Option<Id>) {
        let (time, receiver) = (self.time(), self.actors.get(to));
        let Some(actor) = receiver.filter(|it| !it.stored && it.class.schema.input(input).is_some()) else {
            return;
        };
        let (events, was_enabled) = (&mut self.play.signals.events, actor.enabled);
        self.play.signals.dropped_events += events.drain(..events.len().saturating_sub(MAX_EVENTS - 1)).len();
        events.push_back(Event {
            time,
            from: from.clone(),
            output: output.into(),
            to: Party::of(to, actor),
            input: input.into(),
            value: value.into(),
        });
        let input = match input {
            "remove" => return self.remove(to),
            "switch" if was_enabled => "disable",
            "switch" => "enable",
            other => other,
        };
        if let "enable" | "disable" = input {
            self.set_enabled(to, input == "enable");
        }
        if self.actors.get(to).is_some_and(|it| it.behaviour.is_none()) {
            return self.play.signals.postponed.push((to, activator, input.into(), value.into()));
        }
        self.act(to, activator, |behaviour, act| behaviour.receive(act, input, value));
    }

    pub(crate) fn set_enabled(&mut self, id: Id, enabled: bool) {
        if let Some(actor) = self.actors.get_mut(id) {
            actor.enabled = enabled;
        }
        self.refresh_actor(id);
    }

    /// Sends an input from outside the level, with the player for the activator. It arrives at once.
    pub fn send(&mut self, to: Id, input: &str, value: &str) {
        self.play.spoil_recording("an input was sent by hand");
        self.tell(None, to, input, value);
        self.deliver();
    }

    /// The same from within a behaviour: what it leads to arrives later in the tick.
    pub fn tell(&mut self, from: Option<Id>, to: Id, input: &str, value: &str) {
        let sender = from.and_then(|id| Some(Party::of(id, self.actors.get(id)?)));
        let sender = sender.unwrap_or(Party { actor: None, object: None, name: "By hand".into() });
        self.receive(&sender, "", to, input, value, from.or(Some(PLAYER)));
    }

    /// Oldest first. Only the latest are kept.
    pub fn events(&self) -> &VecDeque<Event> {
        &self.play.signals.events
    }

    /// How many earlier ones [`Self::events`] lacks.
    pub fn dropped_events(&self) -> usize {
        self.play.signals.dropped_events
    }

    pub fn take_events(&mut self) -> VecDeque<Event> {
        self.play.signals.dropped_events = 0;
        std::mem::take(&mut self.play.signals.events)
    }
}
