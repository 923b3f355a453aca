//! Entities that only pass signals on.

use transom_formats::{ClassSchema, PropertySchema, Signal};

use super::{enabled, number_in, seconds};
use crate::TICK;
use crate::class::{Behaviour, Class};
use crate::play::Act;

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
    Class { schema, spawn: |_| Box::new(Relay) }
}

struct Relay;

impl Behaviour for Relay {
    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        match input {
            "trigger" if act.is_enabled() => act.fire_with("triggered", value),
            "cancel" => act.world.play.signals.cancel_from(act.id),
            _ => {}
        }
    }
}

pub(super) fn auto() -> Class {
    let schema = ClassSchema {
        outputs: vec![Signal::new("started", "Play has begun, or it has come out of storage.")],
        ..logic("auto", "Auto", "power", "Fires once, when the level starts.")
    };
    Class { schema, spawn: |_| Box::new(Auto) }
}

struct Auto;

impl Behaviour for Auto {
    fn begin(&mut self, act: &mut Act) {
        act.fire_for(crate::PLAYER, "started");
    }
}

pub(super) fn timer() -> Class {
    let schema = ClassSchema {
        properties: vec![
            seconds("interval", "Interval", 2.0).help("From being enabled, and from each firing."),
            seconds("random", "Random extra", 0.0).help("Up to this much is added each time."),
            PropertySchema::flag("repeats", "Repeats", true).help("Off, it disables itself on firing."),
            enabled("Whether it runs."),
        ],
        inputs: vec![
            Signal::new("enable", "Starts it from the full interval.").opposite("disable"),
            Signal::new("disable", "Stops it."),
        ],
        outputs: vec![Signal::new("elapsed", "The interval has passed.")],
        ..logic("timer", "Timer", "timer", "Fires after a time, once or again and again.")
    };
    Class { schema, spawn: |spawn| Box::new(Timer { ticks_left: None, random: fastrand::Rng::with_seed(spawn.seed) }) }
}

struct Timer {
    ticks_left: Option<u32>,
    random: fastrand::Rng,
}

impl Behaviour for Timer {
    fn begin(&mut self, act: &mut Act) {
        let seconds = act.number("interval") + act.number("random") * self.random.f32();
        self.ticks_left = act.is_enabled().then_some(((seconds / TICK).round() as u32).max(1));
    }

    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        self.begin(act);
    }

    fn is_awake(&self) -> bool {
        self.ticks_left.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        self.ticks_left = self.ticks_left.map(|left| left - 1);
        if self.ticks_left == Some(0) {
            act.fire("elapsed");
            act.set_enabled(act.flag("repeats"));
            self.begin(act);
        }
    }

    fn state(&self) -> String {
        self.ticks_left.map(|left| format!("{:.1} s left", left as f32 * TICK)).unwrap_or_default()
    }
}

pub(super) fn counter() -> Class {
    let number = |name, label, default| PropertySchema::number(name, label, default, -1e6..=1e6, "");
    let schema = ClassSchema {
        properties: vec![
            number("goal", "Goal", 3.0).help("What it must get up to."),
            number("start", "Start", 0.0).help("What it begins with."),
            enabled("Disabled, it does not count."),
        ],
        inputs: vec![
            Signal::new("add", "Adds the value, or else 1.").opposite("subtract"),
            Signal::new("subtract", "Takes away the value, or else 1."),
            Signal::new("set", "Sets it to the value, or else back to its start."),
        ],
        outputs: vec![
            Signal::new("reached", "It has got up to its goal.").opposite("fell_below"),
            Signal::new("fell_below", "It is below its goal again."),
            Signal::new("changed", "Its count, which is the value, has changed."),
        ],
        ..logic("counter", "Counter", "hash", "Counts up and down, and fires at a goal.")
    };
    Class { schema, spawn: |spawn| Box::new(Counter(spawn.properties.number("start"))) }
}

struct Counter(f32);

impl Behaviour for Counter {
    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        let (before, amount, goal) = (self.0, number_in(value), act.number("goal"));
        self.0 = match input {
            _ if !act.is_enabled() => return,
            "add" => before + amount.unwrap_or(1.0),
            "subtract" => before - amount.unwrap_or(1.0),
            "set" => amount.unwrap_or(act.number("start")),
            _ => return,
        };
        if self.0 != before {
            act.fire_with("changed", &self.0.to_string());
        }
        if (self.0 >= goal) != (before >= goal) {
            act.fire(if self.0 >= goal { "reached" } else { "fell_below" });
        }
    }

    fn state(&self) -> String {
        format!("count {}", self.0)
    }
}

pub(super) fn branch() -> Class {
    let schema = ClassSchema {
        properties: vec![PropertySchema::flag("value", "True", false).help("What it holds at first.")],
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
    Class { schema, spawn: |spawn| Box::new(Branch(spawn.properties.flag("value"))) }
}

struct Branch(bool);

impl Behaviour for Branch {
    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        match input {
            "test" => act.fire(&self.state()),
            "toggle" => self.0 ^= true,
            "set" => self.0 = number_in(value) != Some(0.0) && !value.trim().eq_ignore_ascii_case("false"),
            _ => self.0 = input == "set_true",
        }
    }

    fn state(&self) -> String {
        self.0.to_string()
    }
}

pub(super) fn gate() -> Class {
    let pair = |line| {
        let clear = format!("clear_{line}");
        [Signal::new(&format!("set_{line}"), "Sets a line.").opposite(&clear), Signal::new(&clear, "Clears it.")]
    };
    let schema = ClassSchema {
        properties: vec![
            PropertySchema::choice("needs", "Needs", &[("all", "All lines"), ("any", "Any line")])
                .help("What makes it true."),
            PropertySchema::number("lines", "Lines", 2.0, 1.0..=GATE_INPUTS as f64, "")
                .help("How many of its lines count."),
        ],
        inputs: (1..=GATE_INPUTS).flat_map(pair).collect(),
        outputs: vec![
            Signal::new("true", "It has become true.").opposite("false"),
            Signal::new("false", "It has become false."),
        ],
        ..logic("gate", "Gate", "merge", "Fires when all of its lines are set, or any of them.")
    };
    Class { schema, spawn: |_| Box::new(Gate([false; GATE_INPUTS])) }
}

struct Gate([bool; GATE_INPUTS]);

impl Gate {
    fn is_true(&self, act: &Act) -> bool {
        let mut lines = self.0.iter().take(act.number("lines").round() as usize);
        if act.text("needs") == "all" { lines.all(|line| *line) } else { lines.any(|line| *line) }
    }
}

impl Behaviour for Gate {
    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        let Some((verb, Ok(line))) = input.split_once('_').map(|(verb, line)| (verb, line.parse::<usize>())) else {
            return;
        };
        let before = self.is_true(act);
        self.0[line - 1] = verb == "set";
        if self.is_true(act) != before {
            act.fire(if before { "false" } else { "true" });
        }
    }

    fn state(&self) -> String {
        let set: Vec<_> =
            (1..).zip(self.0).filter(|(_, is_set)| *is_set).map(|(line, _): (u8, _)| line.to_string()).collect();
        if set.is_empty() { "no line set".into() } else { format!("set: {}", set.join(", ")) }
    }
}
