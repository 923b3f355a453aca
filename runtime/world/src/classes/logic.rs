//! Entities that only pass signals on.

use serde::{Deserialize, Serialize};
use transom_core::component::ENABLED;
use transom_core::{ClassSchema, Component, Parameter, Signal, parse_number};

use super::common::{enabled, seconds};
use crate::api::{Behaviour, Context, Entity, Property, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const REPEATS: Property<bool> = Property::new("repeats");
const VALUE: Property<bool> = Property::new("value");
const NEEDS: Property<String> = Property::new("needs");
const LINES: Property<f32> = Property::new("lines");
const INTERVAL: Property<f32> = Property::new("interval");
const RANDOM: Property<f32> = Property::new("random");
const START: Property<f32> = Property::new("start");
const GOAL: Property<f32> = Property::new("goal");

const GATE_INPUTS: usize = 6;

fn logic(name: &str, label: &str, icon: &str, help: &str) -> ClassSchema {
    ClassSchema { needs_wires: true, ..ClassSchema::new(name, label, icon, help) }
}

pub(super) fn relay() -> Class {
    let schema = ClassSchema {
        properties: vec![enabled("Disabled, it passes nothing on.")],
        inputs: vec![
            Signal::new("trigger", "Fires it, with the same value.").echo("triggered"),
            Signal::new("cancel", "Calls back what it has sent with a delay."),
        ],
        outputs: vec![Signal::new("triggered", "It was triggered while enabled.")],
        ..logic(
            "relay",
            "Relay",
            "git-fork",
            "Passes a signal on, so that one wire can drive many, or be switched off.",
        )
    };
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Relay)
}

struct Relay;

impl Behaviour for Relay {
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        match input {
            "trigger" if context.is_enabled() => context.fire("triggered", value),
            "cancel" => context.cancel_fired(),
            _ => {}
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn auto() -> Class {
    let schema = ClassSchema {
        outputs: vec![Signal::new("started", "Play has begun, or it has come out of storage.")],
        ..logic("auto", "Auto", "power", "Fires once, when the level starts.")
    };
    Class::new(schema, &[]).behaviour(|| Auto)
}

struct Auto;

impl Behaviour for Auto {
    fn begin(&mut self, context: &mut Context) {
        context.fire_for(Entity::PLAYER, "started");
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn timer() -> Class {
    let schema = ClassSchema {
        properties: vec![
            seconds(INTERVAL, "Interval", 2.0).help("From being enabled, and from each firing."),
            seconds(RANDOM, "Random extra", 0.0).help("Up to this much is added each time."),
            REPEATS.flag("Repeats", true).help("Off, it disables itself on firing."),
            enabled("Whether it runs."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it from the full interval.").opposite("disable"),
            Signal::new("disable", "Stops it."),
        ],
        outputs: vec![Signal::new("elapsed", "The interval has passed.")],
        ..logic("timer", "Timer", "timer", "Fires after a time, once or again and again.")
    };
    Class::new(schema, &[Component::Switch(ENABLED)])
        .behaviour(|| Timer { ticks_left: None, random: fastrand::Rng::with_seed(0) })
}

#[derive(Serialize, Deserialize)]
struct Timer {
    ticks_left: Option<u32>,
    #[serde(with = "crate::random")]
    random: fastrand::Rng,
}

impl Behaviour for Timer {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.random.seed(context.seed());
    }

    fn begin(&mut self, context: &mut Context) {
        let seconds = context.property(INTERVAL) + context.property(RANDOM) * self.random.f32();
        self.ticks_left = context.is_enabled().then_some(((seconds / TICK).round() as u32).max(1));
    }

    fn receive(&mut self, context: &mut Context, _: &str, _: &str) {
        self.begin(context);
    }

    fn is_awake(&self) -> bool {
        self.ticks_left.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        self.ticks_left = self.ticks_left.map(|left| left.saturating_sub(1));
        if self.ticks_left == Some(0) {
            context.fire("elapsed", "");
            context.set_enabled(context.property(REPEATS));
            self.begin(context);
        }
    }

    fn state(&self) -> String {
        self.ticks_left.map(|left| format!("{:.1} s left", left as f32 * TICK)).unwrap_or_default()
    }
}

pub(super) fn counter() -> Class {
    let number = |key: Property<f32>, label, default| key.number(label, default, -1e6..=1e6, "");
    let schema = ClassSchema {
        properties: vec![
            number(GOAL, "Goal", 3.0).help("What it must get up to."),
            number(START, "Start", 0.0).help("What it begins with."),
            enabled("Disabled, it does not count."),
        ],
        inputs: vec![
            Signal::new("add", "Adds the value, or else 1.").takes(Parameter::Number).opposite("subtract"),
            Signal::new("subtract", "Takes away the value, or else 1.").takes(Parameter::Number),
            Signal::new("set", "Sets it to the value, or else back to its start."),
        ],
        outputs: vec![
            Signal::new("reached", "It has got up to its goal.").opposite("fell_below"),
            Signal::new("fell_below", "It is below its goal again."),
            Signal::new("changed", "Its count, which is the value, has changed."),
        ],
        ..logic("counter", "Counter", "hash", "Counts up and down, and fires at a goal.")
    };
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Counter(0.0))
}

#[derive(Serialize, Deserialize)]
struct Counter(f32);

impl Behaviour for Counter {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.0 = context.property(START);
    }

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        let (before, amount, goal) = (self.0, parse_number(value), context.property(GOAL));
        self.0 = match input {
            _ if !context.is_enabled() => return,
            "add" => before + amount.unwrap_or(1.0),
            "subtract" => before - amount.unwrap_or(1.0),
            "set" => amount.unwrap_or(context.property(START)),
            _ => return,
        };
        if self.0 != before {
            context.fire("changed", &self.0.to_string());
        }
        if (self.0 >= goal) != (before >= goal) {
            context.fire(if self.0 >= goal { "reached" } else { "fell_below" }, "");
        }
    }

    fn state(&self) -> String {
        format!("count {}", self.0)
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn branch() -> Class {
    let schema = ClassSchema {
        properties: vec![VALUE.flag("True", false).help("What it holds at first.")],
        inputs: vec![
            Signal::new("test", "Fires `true` or `false`."),
            Signal::new("set_true", "Makes it true.").opposite("set_false"),
            Signal::new("set_false", "Makes it false."),
            Signal::new("set", "Makes it true, unless the value is 0 or \"false\"."),
            Signal::new("toggle", "Makes it the other."),
        ],
        outputs: vec![
            Signal::new("true", "It was tested, and is true.").opposite("false"),
            Signal::new("false", "It was tested, and is false."),
        ],
        ..logic("branch", "Branch", "split", "Holds true or false, and fires one of two outputs when tested.")
    };
    Class::new(schema, &[]).behaviour(|| Branch(false))
}

#[derive(Serialize, Deserialize)]
struct Branch(bool);

impl Behaviour for Branch {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.0 = context.property(VALUE);
    }

    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        match input {
            "test" => context.fire(&self.state(), ""),
            "toggle" => self.0 ^= true,
            "set" => self.0 = parse_number(value) != Some(0.0) && !value.trim().eq_ignore_ascii_case("false"),
            _ => self.0 = input == "set_true",
        }
    }

    fn state(&self) -> String {
        self.0.to_string()
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn logic_gate() -> Class {
    let pair = |line| {
        let clear = format!("clear_{line}");
        [Signal::new(&format!("set_{line}"), "Sets a line.").opposite(&clear), Signal::new(&clear, "Clears it.")]
    };
    let schema = ClassSchema {
        properties: vec![
            NEEDS.choice("Needs", &[("all", "All lines"), ("any", "Any line")]).help("What makes it true."),
            LINES.number("Lines", 2.0, 1.0..=GATE_INPUTS as f64, "").help("How many of its lines count."),
        ],
        inputs: (1..=GATE_INPUTS).flat_map(pair).collect(),
        outputs: vec![
            Signal::new("true", "It has become true.").opposite("false"),
            Signal::new("false", "It has become false."),
        ],
        ..logic("gate", "Gate", "merge", "Fires when all of its lines are set, or any of them.")
    };
    Class::new(schema, &[]).behaviour(|| LogicGate([false; GATE_INPUTS]))
}

#[derive(Serialize, Deserialize)]
struct LogicGate([bool; GATE_INPUTS]);

impl LogicGate {
    fn is_true(&self, context: &Context) -> bool {
        let mut lines = self.0.iter().take(context.property(LINES).round() as usize);
        if context.property(NEEDS) == "all" { lines.all(|line| *line) } else { lines.any(|line| *line) }
    }
}

impl Behaviour for LogicGate {
    save_with_serde!();

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let Some((verb, Ok(line))) = input.split_once('_').map(|(verb, line)| (verb, line.parse::<usize>())) else {
            return;
        };
        let before = self.is_true(context);
        self.0[line - 1] = verb == "set";
        if self.is_true(context) != before {
            context.fire(if before { "false" } else { "true" }, "");
        }
    }

    fn state(&self) -> String {
        let set: Vec<_> =
            (1..).zip(self.0).filter(|(_, is_set)| *is_set).map(|(line, _): (u8, _)| line.to_string()).collect();
        if set.is_empty() { "no line set".into() } else { format!("set: {}", set.join(", ")) }
    }

    fn is_awake(&self) -> bool {
        false
    }
}
