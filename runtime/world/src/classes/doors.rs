//! The classes of what goes back and forth between two ends: doors, lifts and wall buttons.

use transom_core::component::{ENABLED, SEALS};
use transom_core::{Body, ClassSchema, Component, Placing, PropertySchema, Signal};

use super::common::{enabled, frame, model, seconds, sound};
use super::mover::{
    ANGLE_OPEN, BUILT_THERE, BUTTON, DIRECTION, DISTANCE, DOOR, HINGE, LIFT, MOVED_BY, Mover, SOUND, SPEED,
    STARTS_THERE, WAIT, WHEN_BLOCKED, Words,
};
use crate::sim::registry::Class;

fn with_default(property: PropertySchema, default: impl Into<transom_core::Value>) -> PropertySchema {
    PropertySchema { default: default.into(), ..property }
}

fn seals() -> PropertySchema {
    SEALS
        .flag("Blocks sight", false)
        .help("While it is shut, nothing behind it is drawn. Opaque brushes that fill their doorway do this anyway.")
}

pub(super) fn when_blocked() -> PropertySchema {
    let choices = [("stop", "Stops until it is free"), ("reverse", "Goes back"), ("crush", "Crushes")];
    WHEN_BLOCKED.choice("If blocked", &choices).help("Crushing hurts the player, and dissolves a prop.")
}

fn sliding(direction: &str, distance: f64, speed: f64) -> [PropertySchema; 3] {
    let ways = [
        ("up", "Up"),
        ("down", "Down"),
        ("left", "Left"),
        ("right", "Right"),
        ("forward", "Forward"),
        ("back", "Back"),
    ];
    [
        with_default(DIRECTION.choice("Direction", &ways), direction)
            .help("In its own axes. The ghost shows where it goes."),
        DISTANCE
            .number("Distance", distance, 0.0..=10_000.0, "m")
            .zero_means("own size")
            .help("0 is nearly its own size that way."),
        SPEED.number("Speed", speed, 0.01..=200.0, "m/s").help("The same both ways."),
    ]
}

fn schema(
    base: ClassSchema,
    words: &Words,
    own: impl IntoIterator<Item = PropertySchema>,
    (cause, wait, noise): (&str, f64, &str),
) -> ClassSchema {
    let Words([[back, leaving, home], [go, going, there]]) = *words;
    let causes = [
        ("wires", "Wires only"),
        ("near", "A player nearby"),
        ("use", "The use key"),
        ("touch", "A touch or the use key"),
        ("ride", "A player on it"),
    ];
    let shared = [
        with_default(MOVED_BY.choice("Moved by", &causes), cause).help("Wires always move it."),
        seconds(WAIT, "Returns after", wait).zero_means("never").help("0 leaves it there until it is told."),
        STARTS_THERE.flag(&format!("Starts {there}"), false).help("It rests at its far end, and returns there."),
        when_blocked(),
        enabled("Disabled, it is locked."),
        sound(SOUND, "Sound", noise, "When it sets off."),
    ];
    let outputs = [
        Signal::new(there, "It has got to its far end.").opposite(home),
        Signal::new(home, "It is back."),
        Signal::new(going, "It has set off."),
        Signal::new(leaving, "It has set off back."),
        Signal::new("blocked", "Something is in its way, and is the activator."),
    ];
    ClassSchema {
        body: Body::Solid,
        properties: own.into_iter().chain(shared).collect(),
        inputs: vec![
            Signal::new(go, "Moves it to its far end.").opposite(back),
            Signal::new(back, "Moves it to its near end."),
            Signal::new("toggle", "Moves it to the other end."),
        ],
        outputs: outputs.into_iter().filter(|output| !output.name.is_empty()).collect(),
        ..base
    }
}

pub(super) fn sliding_door() -> Class {
    let base = ClassSchema::new(
        "sliding_door",
        "Door",
        "door-closed",
        "Slides open. It is its model, or any brushes that are tied to it.",
    );
    let own = [model("door"), frame("door_frame")].into_iter().chain(sliding("up", 0.0, 4.0)).chain([seals()]);
    Class::new(
        schema(base, &DOOR, own, ("wires", 0.0, "door")),
        &[Component::Model, Component::Frame, Component::Switch(ENABLED), Component::Door],
    )
    .behaviour(|| Mover::sliding(&DOOR))
}

pub(super) fn lift() -> Class {
    let base = ClassSchema::new(
        "lift",
        "Lift",
        "arrow-up-down",
        "Carries what stands on it. It is its model, or any brushes that are tied to it.",
    );
    let at_top = BUILT_THERE.flag("Built at the top", false).help("Where it stands in the editor is its far end.");
    let own = [model("platform")].into_iter().chain(sliding("up", 3.0, 2.0)).chain([at_top]);
    Class::new(
        schema(base, &LIFT, own, ("ride", 2.0, "door")),
        &[Component::Model, Component::Lift, Component::Switch(ENABLED)],
    )
    .behaviour(|| Mover::sliding(&LIFT))
}

pub(super) fn wall_button() -> Class {
    let help = "The player presses it with the use key. It is its model, or any brushes that are tied to it.";
    let placing = Placing { faces_surface: true, ..Placing::default() };
    let base = ClassSchema {
        placing,
        needs_wires: true,
        ..ClassSchema::new("wall_button", "Wall button", "circle-dot", help)
    };
    let own = [model("wall_button"), frame("wall_button_frame")].into_iter().chain(sliding("forward", 0.05, 0.6));
    Class::new(
        schema(base, &BUTTON, own, ("use", 3.0, "press")),
        &[Component::Model, Component::Frame, Component::Switch(ENABLED)],
    )
    .behaviour(|| Mover::sliding(&BUTTON))
}

pub(super) fn turning_door() -> Class {
    let base = ClassSchema::new(
        "turning_door",
        "Turning door",
        "door-open",
        "Swings open. It is its model, or any brushes that are tied to it.",
    );
    let hinges = [("left", "At one edge"), ("right", "At the other edge"), ("origin", "At its origin")];
    let own = [
        model("door"),
        frame("door_frame"),
        HINGE.choice("Hinge", &hinges).help("It turns about its own upright axis."),
        ANGLE_OPEN.number("Angle", 95.0, -360.0..=360.0, "°").help("Counter-clockwise, seen from above."),
        SPEED.number("Speed", 120.0, 1.0..=2000.0, "°/s").help("The same both ways."),
        seals(),
    ];
    Class::new(
        schema(base, &DOOR, own, ("use", 0.0, "door")),
        &[Component::Model, Component::Frame, Component::Switch(ENABLED), Component::Door],
    )
    .behaviour(|| Mover::hinged(&DOOR))
}
