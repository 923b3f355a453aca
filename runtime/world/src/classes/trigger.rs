//! Volumes that sense what enters them, and those that also do something to it.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::{DESTINATION, ENABLED, SPEED};
use transom_core::{ClassSchema, Component, Id, ProblemKind, PropertyKind, PropertySchema, Signal};

use super::common::{enabled, seconds, sound, volume};
use super::mover::{SOUND, WAIT, crush};
use crate::api::{Behaviour, Context, Entity, Pose, Property, Senses, save_with_serde};
use crate::clock::TICK;
use crate::sim::registry::Class;

const SENSES: Property<String> = Property::new("senses");
const ONLY_NAMED: Property<String> = Property::new("only_named");
const ONCE: Property<bool> = Property::new("once");
const DAMAGE: Property<f32> = Property::new("damage");
const START: Property<String> = Property::new("start");
const LEVEL: Property<String> = Property::new("level");
const OBJECT: Property<Option<Id>> = Property::new("object");

/// What a volume senses.
pub(super) fn filter_properties(default: &str) -> [PropertySchema; 2] {
    let kinds =
        [("player", "The player"), ("props", "Props"), ("both", "The player and props"), ("balls", "Energy balls")];
    [
        PropertySchema { default: default.into(), ..SENSES.choice("Senses", &kinds) }.help("What sets it off."),
        ONLY_NAMED
            .text("Only named", PropertyKind::Text, "")
            .help("Of props, only those of this name. A * stands for any text."),
    ]
}

pub(super) fn apply_filter(context: &mut Context) {
    let (kinds, only_named) = (context.property(SENSES), context.property(ONLY_NAMED));
    let is = |kind| kinds == kind || kinds == "both";
    context.set_senses(Senses { player: is("player"), props: is("props"), balls: kinds == "balls", only_named });
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Action {
    None,
    Goal,
    Hurt,
    Push,
    Teleport,
    Remove,
    ChangeLevel,
}

fn trigger_volume(base: ClassSchema, tint: [u8; 3], senses: &str, own: Vec<PropertySchema>) -> ClassSchema {
    let shared = [
        ONCE.flag("Once", false).help("It disables itself after the first entry."),
        seconds(WAIT, "Wait", 0.0).help("After an entry, how long until it fires `enter` again."),
        enabled("Disabled, it senses nothing."),
    ];
    let base = volume(base, tint, [2.0, 2.5, 2.0]);
    ClassSchema {
        properties: own.into_iter().chain(filter_properties(senses)).chain(shared).collect(),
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
    let schema = ClassSchema { needs_wires: true, ..trigger_volume(base, [255, 150, 50], "player", Vec::new()) };
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Trigger::new(Action::None))
}

pub(super) fn goal() -> Class {
    let base = ClassSchema::new("goal", "Goal", "flag", "Entering it finishes the level.");
    let mut schema =
        trigger_volume(base, [90, 230, 120], "player", vec![sound(SOUND, "Sound", "chime", "On finishing.")]);
    schema.inputs.push(Signal::new("finish", "Finishes the level, wherever the player is."));
    schema.outputs.insert(0, Signal::new("finished", "The level is finished."));
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Trigger::new(Action::Goal))
}

pub(super) fn hurt() -> Class {
    let base = ClassSchema::new(
        "hurt",
        "Hurt trigger",
        "flame",
        "Hurts the player for as long as that is inside, and dissolves props.",
    );
    let damage = DAMAGE.number("Damage", 40.0, -1e6..=1e6, "/s").help("A negative amount heals.");
    Class::new(trigger_volume(base, [250, 70, 70], "player", vec![damage]), &[Component::Switch(ENABLED)])
        .behaviour(|| Trigger::new(Action::Hurt))
}

pub(super) fn push() -> Class {
    let base = ClassSchema::new("push", "Push trigger", "wind", "Sends what is inside along the arrow.");
    let speed =
        SPEED.number("Speed", 10.0, 0.0..=200.0, "m/s").help("What is slower along the arrow is given this speed.");
    let schema = ClassSchema { pointer: Some(Vec3::Y), ..trigger_volume(base, [80, 210, 235], "both", vec![speed]) };
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Trigger::new(Action::Push))
}

pub(super) fn teleport() -> Class {
    let base = ClassSchema::new("teleport", "Teleport", "log-in", "Sends what enters to a destination.");
    let to = DESTINATION.object("Destination", &["destination"]).help("Where it arrives.");
    Class::new(
        trigger_volume(base, [215, 110, 250], "both", vec![to]),
        &[Component::Teleport, Component::Switch(ENABLED)],
    )
    .behaviour(|| Trigger::new(Action::Teleport))
}

pub(super) fn remove() -> Class {
    let base = ClassSchema::new("remove", "Remove trigger", "trash-2", "Takes the props that enter out of the level.");
    Class::new(trigger_volume(base, [235, 90, 150], "props", Vec::new()), &[Component::Switch(ENABLED)])
        .behaviour(|| Trigger::new(Action::Remove))
}

pub(super) fn change_level() -> Class {
    let base = ClassSchema::new(
        "change_level",
        "Change level",
        "log-out",
        "Takes the player to another level, with what it carries. A level that is entered again is as it was left.",
    );
    let level = LEVEL.text("Level", PropertyKind::Level, "").help("A level in the same folder. A pack holds it too.");
    let start =
        START.text("Start", PropertyKind::Text, "").help("The name of a player start there. With none, its first.");
    let mut schema = trigger_volume(base, [245, 220, 80], "player", vec![level, start]);
    schema.inputs.push(Signal::new("go", "Changes the level, wherever the player is."));
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(|| Trigger::new(Action::ChangeLevel))
}

#[derive(Serialize, Deserialize)]
struct Trigger {
    action: Action,
    inside: usize,
    ready_at: f64,
    /// It was for one entry, and has had it. Its visitor then only seems to leave.
    is_spent: bool,
}

impl Trigger {
    fn new(action: Action) -> Self {
        Self { action, inside: 0, ready_at: 0.0, is_spent: false }
    }

    fn affect(&self, context: &mut Context, visitor: Entity) {
        match self.action {
            Action::Goal if context.finish_level() => {
                context.play_sound(&context.property(SOUND));
                context.fire("finished", "");
            }
            Action::Teleport => {
                if let Some(destination) = context.link(DESTINATION.name()) {
                    context.as_entity(destination, |context| bring(context, visitor));
                }
            }
            Action::Remove => context.remove_entity(visitor),
            Action::ChangeLevel if visitor == Entity::PLAYER => {
                context.change_level(context.property(LEVEL), context.property(START))
            }
            Action::Hurt => crush(context, visitor, context.property(DAMAGE) * TICK),
            Action::Push => {
                let (along, speed) = (context.rigid_pose().rotation * Vec3::Y, context.property(SPEED));
                context.change_velocity(visitor, |velocity| {
                    let velocity = Vec3::from(velocity);
                    (velocity + along * (speed - velocity.dot(along)).max(0.0)).into()
                });
            }
            _ => {}
        }
    }
}

impl Behaviour for Trigger {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        apply_filter(context);
    }

    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {
        self.inside = context.visitors().len();
        if entered {
            if context.time() >= self.ready_at {
                self.ready_at = context.time() + f64::from(context.property(WAIT));
                context.fire("enter", "");
            }
            self.affect(context, visitor);
            self.is_spent = context.property(ONCE);
            context.set_enabled(!self.is_spent);
        } else if !self.is_spent {
            context.fire("leave", "");
            if self.inside == 0 {
                context.fire("all_left", "");
            }
        }
    }

    fn is_awake(&self) -> bool {
        self.inside > 0 && matches!(self.action, Action::Hurt | Action::Push)
    }

    fn tick(&mut self, context: &mut Context) {
        for visitor in context.visitors() {
            self.affect(context, visitor);
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        if matches!(input, "finish" | "go") && context.is_enabled() {
            self.affect(context, Entity::PLAYER);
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
        properties: vec![OBJECT.object("Brings", &[]).help("What `bring` brings. With none, it brings the activator.")],
        inputs: vec![Signal::new("bring", "Teleports its object here: that itself, and no copy.")],
        outputs: vec![Signal::new("arrived", "Something has arrived, and is the activator.")],
        ..ClassSchema::new("destination", "Destination", "map-pin", help)
    };
    Class::new(schema, &[Component::Destination]).behaviour(|| Destination)
}

struct Destination;

fn bring(context: &mut Context, traveller: Entity) {
    if context.teleport(traveller, Pose::of(context.rigid_pose())) {
        context.fire_for(traveller, "arrived");
    } else if traveller == Entity::PLAYER {
        context.fault(ProblemKind::NoRoom, "has no room for the player, who stays behind");
    }
}

impl Behaviour for Destination {
    fn receive(&mut self, context: &mut Context, _: &str, _: &str) {
        if let Some(traveller) = context.link(OBJECT.name()).or(context.activator()) {
            bring(context, traveller);
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}
