//! What copies a stored entity into the level: the plain spawner, the cube dropper and the ball launcher.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{AT_START, ENABLED, SPEED, TEMPLATE};
use transom_core::{ClassSchema, Component, Placing, ProblemKind, Signal};

use super::common::{enabled, frame, seconds, sound};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Entity, Pose, Property, save_with_serde};
use crate::sim::registry::Class;

const REPLACES: Property<bool> = Property::new("replaces");
const CAP: Property<f32> = Property::new("cap");
const RECYCLES: Property<bool> = Property::new("recycles");
const MOUTH: Property<f32> = Property::new("mouth");
const PAUSE: Property<f32> = Property::new("pause");

const COMPONENTS: &[Component] =
    &[Component::Spawner, Component::Frame, Component::Collider(None), Component::Switch(ENABLED)];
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
            TEMPLATE.stored("Copies", preset.stored).help(
                "An entity or a model in a storage box. What follows that is copied too, with the wires between them.",
            ),
            AT_START.flag("At the start", preset.is_dispenser).help("It makes one as soon as it is enabled."),
            REPLACES.flag("Replaces", preset.is_dispenser).help("It makes another when one is gone."),
            CAP.number("At most", cap, 1.0..=MAX_CAP, "").help("How many of its copies may be there at once."),
            RECYCLES.flag("Recycles", preset.is_dispenser).help("At its cap, it dissolves the oldest to make room."),
            seconds(PAUSE, "Pause", if preset.is_dispenser { 0.5 } else { 0.0 })
                .help("From one being gone to the next being made."),
            SPEED.number("Speed", preset.speed, 0.0..=200.0, "m/s").help("That a copy is given, along the arrow."),
            MOUTH
                .number("Mouth", preset.mouth, 0.0..=100.0, "m")
                .help("How far along the arrow a copy's middle appears. At 0 its origin is at the spawner's."),
            frame(preset.frame),
            enabled("Disabled, it makes nothing."),
            sound(SOUND, "Sound", preset.sound, "For each copy."),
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
    Class::new(schema(ClassSchema { needs_room: true, ..base }, &PLAIN), COMPONENTS).behaviour(|| Spawner::new(&PLAIN))
}

pub(super) fn dropper() -> Class {
    let base = ClassSchema::new(
        "dropper",
        "Cube dropper",
        "package-open",
        "Drops a copy of a stored cube, and another whenever that is gone.",
    );
    let placing = Placing { hangs: 4.5, ..Placing::default() };
    Class::new(schema(ClassSchema { placing, ..base }, &DROPPER), COMPONENTS).behaviour(|| Spawner::new(&DROPPER))
}

pub(super) fn launcher() -> Class {
    let base = ClassSchema::new(
        "launcher",
        "Ball launcher",
        "send",
        "Launches a copy of a stored energy ball, and another whenever that is gone.",
    );
    let placing = Placing { faces_surface: true, ..Placing::default() };
    Class::new(schema(ClassSchema { placing, ..base }, &LAUNCHER), COMPONENTS).behaviour(|| Spawner::new(&LAUNCHER))
}

#[derive(Serialize, Deserialize)]
struct Spawner {
    direction: Vec3,
    /// Oldest first. One that is dissolving still counts.
    copies: Vec<Entity>,
    owed: usize,
    ready_at: f64,
}

impl Spawner {
    fn new(preset: &Preset) -> Self {
        Self { direction: preset.direction, copies: Vec::new(), owed: 0, ready_at: 0.0 }
    }

    fn make(&mut self, context: &mut Context) {
        let Some((template, [min, max])) =
            context.link(TEMPLATE.name()).and_then(|entity| Some((entity, context.get(entity)?.bounds())))
        else {
            return context.fault(ProblemKind::NoTemplate, "has nothing to copy");
        };
        let middle = Vec3::from(min).midpoint(max.into());
        let mouth = context.property(MOUTH)
            * context.own().map_or(1.0, |own| Vec3::from(own.scale()).dot(self.direction.abs()));
        let ahead = if mouth > 0.0 { self.direction * mouth - middle } else { Vec3::ZERO };
        let place = context.rigid_pose() * Pose::at(ahead.into()).rigid();
        let Ok(copy) = context.spawn_copy(template, Pose::of(place)) else {
            return context.fault(ProblemKind::SpawnerCap, "makes no more, since the level is full of copies");
        };
        let velocity = place.rotation * self.direction * context.property(SPEED);
        context.change_velocity(copy, |_| velocity.into());
        self.copies.push(copy);
        context.play_sound(&context.property(SOUND));
        context.fire_for(copy, "spawned");
    }

    fn cap(context: &Context) -> usize {
        context.property(CAP).round() as usize
    }
}

impl Behaviour for Spawner {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.owed = context.property(AT_START).into();
    }

    fn is_awake(&self) -> bool {
        self.owed > 0 || !self.copies.is_empty()
    }

    fn tick(&mut self, context: &mut Context) {
        let lost = self.copies.extract_if(.., |copy| context.get(*copy).is_none()).count();
        (0..lost).for_each(|_| context.fire("lost", ""));
        if lost > 0 {
            self.ready_at = context.time() + f64::from(context.property(PAUSE));
            self.owed = if context.property(REPLACES) { self.owed.max(lost) } else { self.owed };
        }
        if self.owed > 0
            && self.copies.len() < Self::cap(context)
            && context.is_enabled()
            && context.time() >= self.ready_at
        {
            self.owed -= 1;
            self.make(context);
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        let is_present = |copy: &Entity| context.get(*copy).is_some_and(|copy| copy.is_present());
        let present: Vec<Entity> = self.copies.iter().copied().filter(is_present).collect();
        match input {
            "dissolve_all" => {
                for copy in present {
                    context.dissolve(copy);
                }
            }
            "spawn" if !context.is_enabled() => {}
            "spawn" if present.len() + self.owed < Self::cap(context) => self.owed += 1,
            "spawn" if context.property(RECYCLES) => {
                self.owed += usize::from(!present.is_empty());
                if let Some(oldest) = present.first() {
                    context.dissolve(*oldest);
                }
            }
            "spawn" => context
                .fault(ProblemKind::SpawnerCap, &format!("is at its cap of {}, and makes no more", Self::cap(context))),
            _ => {}
        }
    }

    fn state(&self) -> String {
        format!("{} out, {} to come", self.copies.len(), self.owed)
    }
}
