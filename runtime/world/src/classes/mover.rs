//! What goes back and forth between two ends: doors, lifts and wall buttons.

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::{Body, ClassSchema, Id, Placing, PropertySchema, Signal};

use super::{enabled, frame, model, seconds, sound};
use crate::actors::{Actor, PLAYER};
use crate::class::{Behaviour, Class, Spawn};
use crate::navigation::OnGrid;
use crate::play::Act;
use crate::{TICK, World};

/// How near the player opens a door, and touches a button, in metres along each axis.
const NEAR: Vec3 = Vec3::new(1.9, 0.25, 1.9);
const TOUCH: Vec3 = Vec3::splat(0.06);
/// To the player, each second.
const CRUSH_DAMAGE: f32 = 150.0;

/// A class's names for going to the near end and to the far one: the input, and the outputs on leaving and arriving.
struct Words([[&'static str; 3]; 2]);

const DOOR: Words = Words([["close", "closing", "closed"], ["open", "opening", "opened"]]);
const LIFT: Words = Words([["lower", "lowering", "lowered"], ["raise", "raising", "raised"]]);
const BUTTON: Words = Words([["release", "", "released"], ["press", "", "pressed"]]);

fn with_default(property: PropertySchema, default: impl Into<transom_formats::Value>) -> PropertySchema {
    PropertySchema { default: default.into(), ..property }
}

fn seals() -> PropertySchema {
    PropertySchema::flag(transom_formats::visibility::SEALS, "Blocks sight", false)
        .help("While it is shut, nothing behind it is drawn. It must be opaque, and fill its doorway.")
}

pub(super) fn when_blocked() -> PropertySchema {
    let choices = [("stop", "Stops until it is free"), ("reverse", "Goes back"), ("crush", "Crushes")];
    PropertySchema::choice("when_blocked", "If blocked", &choices)
        .help("Crushing hurts the player, and dissolves a prop.")
}

/// Fires `blocked` once for each blockage, and crushes if it is meant to.
pub(super) fn handle_blocker(act: &mut Act, blocker: Option<Id>, was_blocked: &mut bool) {
    if let Some(blocker) = blocker {
        if !*was_blocked {
            act.fire_for(blocker, "blocked");
        }
        if act.text("when_blocked") == "crush" {
            act.crush(blocker, CRUSH_DAMAGE * TICK);
        }
    }
    *was_blocked = blocker.is_some();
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
        with_default(PropertySchema::choice("direction", "Direction", &ways), direction)
            .help("In its own axes. The ghost shows where it goes."),
        PropertySchema::number("distance", "Distance", distance, 0.0..=10_000.0, "m")
            .zero_means("own size")
            .help("0 is nearly its own size that way."),
        PropertySchema::number("speed", "Speed", speed, 0.01..=200.0, "m/s").help("The same both ways."),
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
        with_default(PropertySchema::choice("moved_by", "Moved by", &causes), cause).help("Wires always move it."),
        seconds("wait", "Returns after", wait).zero_means("never").help("0 leaves it there until it is told."),
        PropertySchema::flag("starts_there", &format!("Starts {there}"), false)
            .help("It rests at its far end, and returns there."),
        when_blocked(),
        enabled("Disabled, it is locked."),
        sound("sound", "Sound", noise, "When it sets off."),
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
    Class { schema: schema(base, &DOOR, own, ("wires", 0.0, "door")), spawn: |spawn| Mover::sliding(spawn, &DOOR) }
}

pub(super) fn lift() -> Class {
    let base = ClassSchema::new(
        "lift",
        "Lift",
        "arrow-up-down",
        "Carries what stands on it. It is its model, or any brushes that are tied to it.",
    );
    let at_top = PropertySchema::flag("built_there", "Built at the top", false)
        .help("Where it stands in the editor is its far end.");
    let own = [model("platform")].into_iter().chain(sliding("up", 3.0, 2.0)).chain([at_top]);
    Class { schema: schema(base, &LIFT, own, ("ride", 2.0, "door")), spawn: |spawn| Mover::sliding(spawn, &LIFT) }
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
    Class { schema: schema(base, &BUTTON, own, ("use", 3.0, "press")), spawn: |spawn| Mover::sliding(spawn, &BUTTON) }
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
        PropertySchema::choice("hinge", "Hinge", &hinges).help("It turns about its own upright axis."),
        PropertySchema::number("angle_open", "Angle", 95.0, -360.0..=360.0, "°")
            .help("Counter-clockwise, seen from above."),
        PropertySchema::number("speed", "Speed", 120.0, 1.0..=2000.0, "°/s").help("The same both ways."),
        seals(),
    ];
    let spawn = |spawn: &Spawn| {
        let (values, bounds) = (&spawn.properties, spawn.bounds);
        let (mut hinge, wide) = (bounds.center(), if bounds.size().x >= bounds.size().z { 0 } else { 2 });
        let leftward = spawn.mirrored(-Vec3::AXES[wide]) * bounds.size() / 2.0;
        match values.text("hinge") {
            "left" => hinge += leftward,
            "right" => hinge -= leftward,
            _ => hinge = Vec3::ZERO,
        }
        let angle = values.number("angle_open") * spawn.mirrored_axis(Vec3::Y).y;
        Mover::boxed(spawn, Way::Turn { hinge, radians: angle.to_radians() }, angle.abs(), &DOOR)
    };
    Class { schema: schema(base, &DOOR, own, ("use", 0.0, "door")), spawn }
}

enum Way {
    Slide(Vec3),
    Turn { hinge: Vec3, radians: f32 },
}

struct Mover {
    way: Way,
    words: &'static Words,
    /// From 0 at the near end to 1 at the far one, as is the next.
    progress: f32,
    built_at: f32,
    /// The progress of a tick.
    pace: f32,
    wants_far_end: bool,
    rests_at_far_end: bool,
    /// Whether it looks out for the player, or has to return by itself.
    watches: bool,
    return_at: Option<f64>,
    is_blocked: bool,
    activator: Option<Id>,
}

impl Mover {
    fn sliding(spawn: &Spawn, words: &'static Words) -> Box<dyn Behaviour> {
        let direction = match spawn.properties.text("direction") {
            "up" => Vec3::Y,
            "down" => Vec3::NEG_Y,
            "left" => Vec3::NEG_X,
            "right" => Vec3::X,
            "forward" => Vec3::NEG_Z,
            _ => Vec3::Z,
        };
        let own_size = spawn.bounds.size().dot(direction.abs()) * 0.96;
        let distance = Some(spawn.properties.number("distance")).filter(|it| *it > 0.0).unwrap_or(own_size);
        Self::boxed(spawn, Way::Slide(spawn.mirrored(direction) * distance), distance, words)
    }

    fn boxed(spawn: &Spawn, way: Way, length: f32, words: &'static Words) -> Box<dyn Behaviour> {
        let (values, starts_there) = (&spawn.properties, spawn.properties.flag("starts_there"));
        Box::new(Self {
            progress: starts_there.into(),
            built_at: values.flag("built_there").into(),
            pace: values.number("speed") * TICK / length.max(1e-3),
            wants_far_end: starts_there,
            rests_at_far_end: starts_there,
            watches: !matches!(values.text("moved_by"), "wires" | "use"),
            return_at: None,
            is_blocked: false,
            activator: None,
            way,
            words,
        })
    }

    fn offset(&self, progress: f32) -> Pose {
        match self.way {
            Way::Slide(whole) => Pose::from_translation(whole * (progress - self.built_at)),
            Way::Turn { hinge, radians } => {
                let turn = Quat::from_rotation_y(radians * progress);
                Pose::from_parts(hinge - turn * hinge, turn)
            }
        }
    }

    fn is_under_way(&self) -> bool {
        self.progress != f32::from(self.wants_far_end)
    }

    fn head_for(&mut self, act: &mut Act, far_end: bool) {
        if self.wants_far_end != far_end {
            (self.wants_far_end, self.return_at, self.activator) = (far_end, None, act.activator);
            act.fire(self.words.0[usize::from(far_end)][1]);
            act.sound("sound");
        }
    }

    fn is_called(&self, act: &Act) -> bool {
        let resting = self.offset(self.rests_at_far_end.into());
        match act.text("moved_by").as_str() {
            "near" => act.has_player_within(&resting, NEAR),
            "touch" => act.has_player_within(&self.offset(self.progress), TOUCH),
            "ride" => act.is_ridden(),
            _ => false,
        }
    }

    fn advance(&mut self, act: &mut Act) {
        let next = (self.progress + if self.wants_far_end { self.pace } else { -self.pace }).clamp(0.0, 1.0);
        let (blocker, share) = act.world.travel(act.id, self.offset(next));
        handle_blocker(act, blocker, &mut self.is_blocked);
        self.progress = if blocker.is_none() { next } else { self.progress + (next - self.progress) * share };
        if blocker.is_some() && act.text("when_blocked") == "reverse" {
            self.head_for(act, !self.wants_far_end);
        }
        if !self.is_under_way() {
            let far_end = self.wants_far_end;
            act.light_up(far_end);
            act.fire(self.words.0[usize::from(far_end)][2]);
            self.wait(act);
        }
    }

    fn wait(&mut self, act: &Act) {
        let wait = act.number("wait");
        let is_away = self.wants_far_end != self.rests_at_far_end && !self.is_under_way();
        self.return_at = (is_away && wait > 0.0).then(|| act.now() + f64::from(wait));
    }
}

impl Behaviour for Mover {
    fn ghosts(&self, actor: &Actor, _: &World) -> Vec<Pose> {
        let ends = [0.0, 1.0].map(|end| self.offset(end));
        ends.into_iter().filter(|end| *end != actor.offset).map(|end| actor.pose * end).collect()
    }

    fn on_grid(&self) -> OnGrid {
        if self.words.0 == DOOR.0 { OnGrid::Door } else { OnGrid::Solid }
    }

    fn is_open(&self) -> bool {
        self.progress == 1.0
    }

    fn begin(&mut self, act: &mut Act) {
        act.light_up(self.wants_far_end);
        act.world.jump_to(act.id, self.offset(self.progress));
    }

    fn is_awake(&self) -> bool {
        self.watches || self.is_under_way() || self.return_at.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        if self.watches && act.is_enabled() && self.is_called(act) {
            act.activator = Some(PLAYER);
            self.head_for(act, !self.rests_at_far_end);
            self.wait(act);
        }
        act.activator = self.activator;
        if self.return_at.is_some_and(|time| act.now() >= time) {
            self.head_for(act, self.rests_at_far_end);
        }
        if self.is_under_way() {
            self.advance(act);
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        let named = self.words.0.iter().position(|[name, ..]| *name == input).map(|end| end == 1);
        if let Some(far_end) = named.or((input == "toggle").then_some(!self.wants_far_end)).filter(|_| act.is_enabled())
        {
            self.head_for(act, far_end);
            self.wait(act);
        }
    }

    fn used(&mut self, act: &mut Act) {
        if matches!(act.text("moved_by").as_str(), "use" | "touch") && act.is_enabled() {
            let returns_by_itself = act.number("wait") > 0.0 || self.watches;
            self.head_for(act, if returns_by_itself { !self.rests_at_far_end } else { !self.wants_far_end });
        }
    }

    fn state(&self) -> String {
        let [_, going, there] = self.words.0[usize::from(self.wants_far_end)];
        if self.is_blocked {
            "blocked"
        } else if self.is_under_way() {
            going
        } else {
            there
        }
        .into()
    }
}
