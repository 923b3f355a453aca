//! Volumes that sense what enters them, and those that also do something to it.

use glam::Vec3;
use transom_formats::level::Names;
use transom_formats::{ClassSchema, Id, PropertyKind, PropertySchema, Signal};

use super::{enabled, seconds, sound};
use crate::TICK;
use crate::actors::PLAYER;
use crate::class::{Behaviour, Class, Spawn, Visitor};
use crate::play::Act;

/// What a volume senses.
pub(super) struct Filter {
    kinds: String,
    pattern: String,
}

impl Filter {
    pub fn properties(default: &str) -> [PropertySchema; 2] {
        let kinds =
            [("player", "The player"), ("props", "Props"), ("both", "The player and props"), ("balls", "Energy balls")];
        [
            PropertySchema { default: default.into(), ..PropertySchema::choice("senses", "Senses", &kinds) }
                .help("What sets it off."),
            PropertySchema::text("only_named", "Only named", "")
                .help("Of props, only those of this name. A * stands for any text."),
        ]
    }

    pub fn new(spawn: &Spawn) -> Self {
        Self { kinds: spawn.properties.text("senses").into(), pattern: spawn.properties.text("only_named").into() }
    }

    pub fn accepts(&self, kind: Visitor, name: &str) -> bool {
        match (kind, self.kinds.as_str()) {
            (Visitor::Player, kinds) => matches!(kinds, "player" | "both"),
            (Visitor::Prop, "props" | "both") | (Visitor::Ball, "balls") => {
                self.pattern.is_empty() || Names::fits(&self.pattern, name)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Goal,
    Hurt,
    Push,
    Teleport,
    Remove,
    ChangeLevel,
}

fn volume(base: ClassSchema, tint: [u8; 3], senses: &str, own: Vec<PropertySchema>) -> ClassSchema {
    let shared = [
        PropertySchema::flag("once", "Once", false).help("It disables itself after the first entry."),
        seconds("wait", "Wait", 0.0).help("After an entry, how long until it fires `enter` again."),
        enabled("Disabled, it senses nothing."),
    ];
    let base = super::volume(base, tint, [2.0, 2.5, 2.0]);
    ClassSchema {
        properties: own.into_iter().chain(Filter::properties(senses)).chain(shared).collect(),
        outputs: vec![
            Signal::new("enter", "Something has entered, and is the activator.").opposite("all_left"),
            Signal::new("leave", "Something has left, and is the activator."),
            Signal::new("all_left", "The last has left."),
        ],
        ..base
    }
}

pub(super) fn plain() -> Class {
    let base =
        ClassSchema::new("trigger", "Trigger", "square-dashed-mouse-pointer", "Fires when something enters or leaves.");
    let schema = ClassSchema { needs_wires: true, ..volume(base, [255, 150, 50], "player", Vec::new()) };
    Class { schema, spawn: |spawn| trigger(spawn, Effect::None) }
}

pub(super) fn goal() -> Class {
    let base = ClassSchema::new("goal", "Goal", "flag", "Entering it finishes the level.");
    let mut schema = volume(base, [90, 230, 120], "player", vec![sound("sound", "Sound", "chime", "On finishing.")]);
    schema.inputs.push(Signal::new("finish", "Finishes the level, wherever the player is."));
    schema.outputs.insert(0, Signal::new("finished", "The level is finished."));
    Class { schema, spawn: |spawn| trigger(spawn, Effect::Goal) }
}

pub(super) fn hurt() -> Class {
    let base = ClassSchema::new(
        "hurt",
        "Hurt trigger",
        "flame",
        "Hurts the player for as long as that is inside, and dissolves props.",
    );
    let damage = PropertySchema::number("damage", "Damage", 40.0, -1e6..=1e6, "/s").help("A negative amount heals.");
    Class { schema: volume(base, [250, 70, 70], "player", vec![damage]), spawn: |spawn| trigger(spawn, Effect::Hurt) }
}

pub(super) fn push() -> Class {
    let base = ClassSchema::new("push", "Push trigger", "wind", "Sends what is inside along the arrow.");
    let speed = PropertySchema::number("speed", "Speed", 10.0, 0.0..=200.0, "m/s")
        .help("What is slower along the arrow is given this speed.");
    let schema = ClassSchema { pointer: Some(Vec3::Y), ..volume(base, [80, 210, 235], "both", vec![speed]) };
    Class { schema, spawn: |spawn| trigger(spawn, Effect::Push) }
}

pub(super) fn teleport() -> Class {
    let base = ClassSchema::new("teleport", "Teleport", "log-in", "Sends what enters to a destination.");
    let to = PropertySchema::object("destination", "Destination", &["destination"]).help("Where it arrives.");
    Class { schema: volume(base, [215, 110, 250], "both", vec![to]), spawn: |spawn| trigger(spawn, Effect::Teleport) }
}

pub(super) fn remove() -> Class {
    let base = ClassSchema::new("remove", "Remove trigger", "trash-2", "Takes the props that enter out of the level.");
    Class { schema: volume(base, [235, 90, 150], "props", Vec::new()), spawn: |spawn| trigger(spawn, Effect::Remove) }
}

pub(super) fn change_level() -> Class {
    let base = ClassSchema::new(
        "change_level",
        "Change level",
        "log-out",
        "Takes the player to another level's start, with what it carries.",
    );
    let level = PropertySchema::new("level", "Level", PropertyKind::Level, "")
        .help("A level in the same folder. A pack holds it too.");
    let mut schema = volume(base, [245, 220, 80], "player", vec![level]);
    schema.inputs.push(Signal::new("go", "Changes the level, wherever the player is."));
    Class { schema, spawn: |spawn| trigger(spawn, Effect::ChangeLevel) }
}

fn trigger(spawn: &Spawn, effect: Effect) -> Box<dyn Behaviour> {
    Box::new(Trigger { filter: Filter::new(spawn), effect, inside: 0, ready_at: 0.0, is_spent: false })
}

struct Trigger {
    filter: Filter,
    effect: Effect,
    inside: usize,
    ready_at: f64,
    /// It was for one entry, and has had it. Its visitor then only seems to leave.
    is_spent: bool,
}

impl Trigger {
    fn affect(&self, act: &mut Act, visitor: Id) {
        match self.effect {
            Effect::Goal if !act.world.play.finished => {
                act.world.play.finished = true;
                act.sound("sound");
                act.fire("finished");
            }
            Effect::Teleport => {
                if let Some(destination) = act.link("destination") {
                    act.world.act(destination, Some(visitor), |_, act| bring(act, visitor));
                }
            }
            Effect::Remove => act.world.remove(visitor),
            Effect::ChangeLevel if visitor == PLAYER => act.world.play.next_level = Some(act.text("level")),
            Effect::Hurt => act.crush(visitor, act.number("damage") * TICK),
            Effect::Push => {
                let (along, speed) = (act.pose().rotation * Vec3::Y, act.number("speed"));
                act.world
                    .change_velocity(visitor, |velocity| velocity + along * (speed - velocity.dot(along)).max(0.0));
            }
            _ => {}
        }
    }
}

impl Behaviour for Trigger {
    fn senses(&self, kind: Visitor, name: &str) -> bool {
        self.filter.accepts(kind, name)
    }

    fn touched(&mut self, act: &mut Act, visitor: Id, entered: bool) {
        self.inside = act.visitors().len();
        if entered {
            if act.now() >= self.ready_at {
                self.ready_at = act.now() + f64::from(act.number("wait"));
                act.fire("enter");
            }
            self.affect(act, visitor);
            self.is_spent = act.flag("once");
            act.set_enabled(!self.is_spent);
        } else if !self.is_spent {
            act.fire("leave");
            if self.inside == 0 {
                act.fire("all_left");
            }
        }
    }

    fn is_awake(&self) -> bool {
        self.inside > 0 && matches!(self.effect, Effect::Hurt | Effect::Push)
    }

    fn tick(&mut self, act: &mut Act) {
        for visitor in act.visitors() {
            self.affect(act, visitor);
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        if matches!(input, "finish" | "go") && act.is_enabled() {
            self.affect(act, PLAYER);
        }
    }

    fn state(&self) -> String {
        format!("{} inside", self.inside)
    }
}

pub(super) fn destination() -> Class {
    let help = "Where a teleport sends things, facing along the arrow. It can also bring an object out of storage.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        properties: vec![
            PropertySchema::object("object", "Brings", &[])
                .help("What `bring` brings. With none, it brings the activator."),
        ],
        inputs: vec![Signal::new("bring", "Teleports its object here: that itself, and no copy.")],
        outputs: vec![Signal::new("arrived", "Something has arrived, and is the activator.")],
        ..ClassSchema::new("destination", "Destination", "map-pin", help)
    };
    Class { schema, spawn: |_| Box::new(Destination) }
}

struct Destination;

fn bring(act: &mut Act, traveller: Id) {
    if act.world.actors.get(traveller).is_some() {
        if traveller != PLAYER {
            act.world.teleport(traveller, act.pose());
        } else if !act.world.teleport_player(act.pose()) {
            return act.fault("no-room", "has no room for the player, who stays behind");
        }
        act.fire_for(traveller, "arrived");
    }
}

impl Behaviour for Destination {
    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        if let Some(traveller) = act.link("object").or(act.activator) {
            bring(act, traveller);
        }
    }
}
