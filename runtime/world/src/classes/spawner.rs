//! What copies a stored entity into the level: the plain spawner, the cube dropper and the ball launcher.

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{ClassSchema, Id, Placing, PropertyKind, PropertySchema, Signal, Value};

use super::{enabled, frame, seconds, sound};
use crate::class::{Behaviour, Class, Physique, Spawn};
use crate::play::Act;

const MAX_CAP: f64 = 500.0;

/// What the three differ in.
struct Preset {
    stored: &'static str,
    frame: &'static str,
    sound: &'static str,
    direction: Vec3,
    mouth: f64,
    speed: f64,
    /// It keeps one copy in the level.
    is_dispenser: bool,
}

const PLAIN: Preset = Preset {
    stored: "prop",
    frame: "",
    sound: "",
    direction: Vec3::NEG_Z,
    mouth: 0.0,
    speed: 0.0,
    is_dispenser: false,
};
const DROPPER: Preset =
    Preset { frame: "dropper", sound: "drop", direction: Vec3::NEG_Y, mouth: 0.9, is_dispenser: true, ..PLAIN };
const LAUNCHER: Preset = Preset {
    stored: "energy_ball",
    frame: "launcher",
    sound: "launch",
    direction: Vec3::Z,
    mouth: 0.75,
    speed: 4.0,
    is_dispenser: true,
};

fn schema(base: ClassSchema, preset: &Preset) -> ClassSchema {
    let cap = if preset.is_dispenser { 1.0 } else { 16.0 };
    ClassSchema {
        pointer: Some(preset.direction),
        properties: vec![
            PropertySchema::new("template", "Copies", PropertyKind::Stored(preset.stored.into()), Value::Null).help(
                "An entity or a model in a storage box. What follows that is copied too, with the wires between them.",
            ),
            PropertySchema::flag("at_start", "At the start", preset.is_dispenser)
                .help("It makes one as soon as it is enabled."),
            PropertySchema::flag("replaces", "Replaces", preset.is_dispenser)
                .help("It makes another when one is gone."),
            PropertySchema::number("cap", "At most", cap, 1.0..=MAX_CAP, "")
                .help("How many of its copies may be there at once."),
            PropertySchema::flag("recycles", "Recycles", preset.is_dispenser)
                .help("At its cap, it dissolves the oldest to make room."),
            seconds("pause", "Pause", if preset.is_dispenser { 0.5 } else { 0.0 })
                .help("From one being gone to the next being made."),
            PropertySchema::number("speed", "Speed", preset.speed, 0.0..=200.0, "m/s")
                .help("That a copy is given, along the arrow."),
            PropertySchema::number("mouth", "Mouth", preset.mouth, 0.0..=100.0, "m")
                .help("How far along the arrow a copy's middle appears. At 0 its origin is at the spawner's."),
            frame(preset.frame),
            enabled("Disabled, it makes nothing."),
            sound("sound", "Sound", preset.sound, "For each copy."),
        ],
        inputs: vec![Signal::new("spawn", "Makes a copy."), Signal::new("dissolve_all", "Dissolves all its copies.")],
        outputs: vec![
            Signal::new("spawned", "It has made a copy, which is the activator."),
            Signal::new("lost", "One of its copies is gone."),
        ],
        ..base
    }
}

pub(super) fn plain() -> Class {
    let base = ClassSchema::new("spawner", "Spawner", "copy-plus", "Copies a stored entity into the level.");
    Class { schema: schema(ClassSchema { needs_room: true, ..base }, &PLAIN), spawn: |spawn| spawner(spawn, &PLAIN) }
}

pub(super) fn dropper() -> Class {
    let base = ClassSchema::new(
        "dropper",
        "Cube dropper",
        "package-open",
        "Drops a copy of a stored cube, and another whenever that is gone.",
    );
    let placing = Placing { hangs: 4.5, ..Placing::default() };
    Class { schema: schema(ClassSchema { placing, ..base }, &DROPPER), spawn: |spawn| spawner(spawn, &DROPPER) }
}

pub(super) fn launcher() -> Class {
    let base = ClassSchema::new(
        "launcher",
        "Ball launcher",
        "send",
        "Launches a copy of a stored energy ball, and another whenever that is gone.",
    );
    let placing = Placing { faces_surface: true, ..Placing::default() };
    Class { schema: schema(ClassSchema { placing, ..base }, &LAUNCHER), spawn: |spawn| spawner(spawn, &LAUNCHER) }
}

fn spawner(spawn: &Spawn, preset: &Preset) -> Box<dyn Behaviour> {
    let owed = spawn.properties.flag("at_start").into();
    Box::new(Spawner { direction: preset.direction, copies: Vec::new(), owed, ready_at: 0.0 })
}

struct Spawner {
    direction: Vec3,
    /// Oldest first. One that is dissolving still counts.
    copies: Vec<Id>,
    owed: usize,
    ready_at: f64,
}

impl Spawner {
    fn make(&mut self, act: &mut Act) {
        let Some((template, middle)) =
            act.link("template").and_then(|id| Some((id, act.world.actors.get(id)?.bounds.center())))
        else {
            return act.fault("no-template", "has nothing to copy");
        };
        let mouth = act.number("mouth") * act.actor().map_or(1.0, |actor| actor.scale.dot(self.direction.abs()));
        let place =
            act.pose() * Pose::from_translation(if mouth > 0.0 { self.direction * mouth - middle } else { Vec3::ZERO });
        let Some(copy) = act.world.copy(template, place) else {
            return act.fault("spawner-cap", "makes no more, since the level is full of copies");
        };
        let velocity = place.rotation * self.direction * act.number("speed");
        act.world.change_velocity(copy, |_| velocity);
        self.copies.push(copy);
        act.sound("sound");
        act.fire_for(copy, "spawned");
    }

    fn cap(act: &Act) -> usize {
        act.number("cap").round() as usize
    }
}

impl Behaviour for Spawner {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Driven)
    }

    fn is_awake(&self) -> bool {
        self.owed > 0 || !self.copies.is_empty()
    }

    fn tick(&mut self, act: &mut Act) {
        let lost = self.copies.extract_if(.., |copy| act.world.actors.get(*copy).is_none()).count();
        (0..lost).for_each(|_| act.fire("lost"));
        if lost > 0 {
            self.ready_at = act.now() + f64::from(act.number("pause"));
            self.owed = if act.flag("replaces") { self.owed.max(lost) } else { self.owed };
        }
        if self.owed > 0 && self.copies.len() < Self::cap(act) && act.is_enabled() && act.now() >= self.ready_at {
            self.owed -= 1;
            self.make(act);
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        let is_present = |copy: &Id| act.world.actors.get(*copy).is_some_and(|it| it.is_present());
        let present: Vec<Id> = self.copies.iter().copied().filter(is_present).collect();
        match input {
            "dissolve_all" => {
                for copy in present {
                    act.world.dissolve(copy);
                }
            }
            "spawn" if !act.is_enabled() => {}
            "spawn" if present.len() + self.owed < Self::cap(act) => self.owed += 1,
            "spawn" if act.flag("recycles") => {
                self.owed += usize::from(!present.is_empty());
                if let Some(oldest) = present.first() {
                    act.world.dissolve(*oldest);
                }
            }
            "spawn" => act.fault("spawner-cap", &format!("is at its cap of {}, and makes no more", Self::cap(act))),
            _ => {}
        }
    }

    fn state(&self) -> String {
        format!("{} out, {} to come", self.copies.len(), self.owed)
    }
}
