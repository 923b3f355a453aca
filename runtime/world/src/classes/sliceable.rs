//! What is cut, what acts on it, and where its pieces end up.

use glam::{DVec3, Vec3};
use transom_formats::{AssetKind, Body, ClassSchema, Id, Outline, Placing, PropertySchema, Signal, Transform};

use super::{enabled, model, number_in, sound};
use crate::class::{Behaviour, Class, Physique, Spawn, Visitor};
use crate::matter::{Element, Loosening};
use crate::play::Act;

/// How often a source sends its element out, in ticks.
const PULSE: u64 = 16;

pub(super) fn element_inputs() -> [Signal; 3] {
    let helps = [
        "Sets it alight, if it is flammable.",
        "Puts it out, or else freezes it, if it is freezable.",
        "Sends one pulse of current through it, if it is conductive.",
    ];
    Element::ALL.map(|it| Signal::new(it.rule().signals[0], helps[it as usize]))
}

pub(super) fn element_outputs() -> impl Iterator<Item = Signal> {
    Element::ALL.into_iter().flat_map(|element| {
        let ([_, began, ended], word) = (element.rule().signals, element.rule().word.to_lowercase());
        [
            Signal::new(began, &format!("Some of it is {word}.")).opposite(ended),
            Signal::new(ended, &format!("None of it is {word} any more.")),
        ]
    })
}

pub(super) fn receive_element(act: &mut Act, input: &str) {
    let element = Element::ALL.into_iter().find(|it| it.rule().signals[0] == input);
    if let Some(element) = element {
        act.world.expose_entity(act.id, element);
    }
}

fn exploded() -> Signal {
    Signal::new("exploded", "It has gone off.")
}

pub(super) fn class() -> Class {
    let help = "The cutter cuts it along any plane. Its model is one part, and so is each brush that is tied to it.";
    let holds = [
        ("touching", "By all that it touches"),
        ("parts", "By other sliceables"),
        ("anchored", "Anchored in place"),
        ("loose", "Loose"),
    ];
    let properties = vec![
        PropertySchema::asset("model", "Model", AssetKind::Model, "starter/models/block.dse")
            .help("It must be closed."),
        PropertySchema::choice("held", "Held", &holds)
            .help("What its parts are joined to, where their faces overlap. A brush of the level anchors them."),
        PropertySchema::number("density", "Density", 300.0, 1.0..=25_000.0, "kg/m³")
            .help("Each piece weighs by its volume."),
        PropertySchema::flag("can_be_cut", "Can be cut", true).help("If not, it is only joined, burnt and moved."),
        PropertySchema::asset("inside", "Inside", AssetKind::Material, "")
            .help("What a cut shows beneath the rind. With none, it is rind throughout."),
        PropertySchema::number("rind", "Rind", 0.03, 0.0..=100.0, "m").help("How deep its surface material goes."),
        PropertySchema::number("pieces", "Pre-cut pieces", 1.0, 1.0..=64.0, "")
            .help("It starts as this many, joined. `fall_apart` frees them."),
        PropertySchema::number("pattern", "Pattern", 0.0, 0.0..=9999.0, "")
            .help("Another number gives another pre-cut."),
        PropertySchema::number("blast", "Blast", 0.0, 0.0..=100.0, "m")
            .help("Above 0 it is fuel, and explodes this far soon after it catches fire."),
    ];
    let inputs = [
        Signal::new("fall_apart", "Breaks all its joints."),
        Signal::new("detach", "Breaks its joints to everything else."),
        Signal::new("release", "Frees its whole structure from the level and from its anchors."),
        Signal::new("explode", "Sets it off at once, if it is fuel."),
    ];
    let outputs = [
        Signal::new("freed", "Some of it has come loose."),
        Signal::new("cut", "A part of it has been cut."),
        exploded(),
        Signal::new("removed", "The last of it is gone."),
    ];
    let schema = ClassSchema {
        body: Body::Solid,
        properties,
        inputs: inputs.into_iter().chain(element_inputs()).collect(),
        outputs: outputs.into_iter().chain(element_outputs()).collect(),
        ..ClassSchema::new("sliceable", "Sliceable", "slice", help)
    };
    Class { schema, spawn: |_| Box::new(Sliceable) }
}

struct Sliceable;

impl Behaviour for Sliceable {
    fn begin(&mut self, act: &mut Act) {
        act.world.play.matter.waiting.push(act.id);
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        match input {
            "fall_apart" => act.world.loosen(act.id, Loosening::FallApart),
            "detach" => act.world.loosen(act.id, Loosening::Detach),
            "release" => act.world.loosen(act.id, Loosening::Release),
            "explode" if act.is_enabled() => act.world.explode(act.id, 0.0),
            _ => receive_element(act, input),
        }
    }
}

/// No level holds one: it is a rigid body of parts.
pub(crate) fn piece() -> Class {
    Class {
        schema: ClassSchema { body: Body::Solid, ..ClassSchema::new("piece", "Piece", "", "") },
        spawn: |_| Box::new(()),
    }
}

pub(super) fn explosion() -> Class {
    let help = "When told, it ignites what is flammable, shatters other sliceables, breaks breakables, and throws all \
                that is loose.";
    let schema = ClassSchema {
        properties: vec![PropertySchema::number("blast", "Blast", 3.0, 0.1..=100.0, "m").help("How far it reaches.")],
        inputs: vec![Signal::new("explode", "Sets it off.")],
        outputs: vec![exploded()],
        ..ClassSchema::new("explosion", "Explosion", "bomb", help)
    };
    Class { schema, spawn: |_| Box::new(Explosion) }
}

struct Explosion;

impl Behaviour for Explosion {
    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        act.world.explode(act.id, 0.0);
    }
}

fn volume(base: ClassSchema, tint: [u8; 3], size: [f64; 3]) -> ClassSchema {
    let transform = Transform { scale: DVec3::from(size), ..Transform::default() };
    ClassSchema {
        help: format!("{} It is its box, or any brushes that are tied to it.", base.help),
        body: Body::Volume(tint),
        outline: Outline::Box,
        placing: Placing { transform, clearance: size[1] / 2.0, ..Placing::default() },
        ..base
    }
}

pub(super) fn source() -> Class {
    let base = ClassSchema::new(
        "element_source",
        "Element source",
        "zap",
        "Keeps what touches it burning, freezing or electrified.",
    );
    let elements = [("current", "Current"), ("fire", "Fire"), ("cold", "Cold")];
    let properties = vec![
        PropertySchema::choice("element", "Element", &elements)
            .help("It spreads from here through the materials that take it."),
        enabled("Disabled, it gives off nothing."),
    ];
    let spawn = |spawn: &Spawn| -> Box<dyn Behaviour> {
        Box::new(match spawn.properties.text("element") {
            "fire" => Element::Burning,
            "cold" => Element::Freezing,
            _ => Element::Electrified,
        })
    };
    Class { schema: ClassSchema { properties, ..volume(base, [250, 240, 80], [0.5; 3]) }, spawn }
}

impl Behaviour for Element {
    fn is_awake(&self) -> bool {
        true
    }

    fn tick(&mut self, act: &mut Act) {
        let now = act.world.ticks;
        let shape = act
            .actor()
            .filter(|it| it.enabled && now % PULSE == 2)
            .and_then(|it| Some((it.pose, it.volume()?.clone())));
        if let Some(shape) = shape {
            act.world.spread(&[shape], *self, now);
        }
    }
}

pub(super) fn air() -> Class {
    let help = "Air at a pressure of its own, which a hole in its walls lets out. Fit it to the inside of a room.";
    let schema = ClassSchema {
        properties: vec![
            PropertySchema::number("pressure", "Pressure", 100.0, 0.0..=1000.0, "kPa")
                .help("That of the outside is a level setting."),
        ],
        inputs: vec![Signal::new("fill", "Sets its pressure to the value, or else to what it began with.")],
        outputs: vec![
            Signal::new("levelled", "Air has stopped flowing in or out."),
            Signal::new("breached", "Air is flowing through a broken wall, for the first time."),
        ],
        ..volume(ClassSchema::new("air", "Air volume", "wind", help), [140, 220, 255], [3.0, 2.5, 3.0])
    };
    Class { schema, spawn: |_| Box::new(Air) }
}

struct Air;

impl Behaviour for Air {
    fn begin(&mut self, act: &mut Act) {
        self.receive(act, "fill", "");
    }

    fn receive(&mut self, act: &mut Act, _: &str, value: &str) {
        act.world.set_pressure(act.id, number_in(value).unwrap_or(act.number("pressure")).clamp(0.0, 1000.0));
    }
}

pub(super) fn valve() -> Class {
    let help = "Open, it safely levels the air before it with that behind its wall. The use key turns it.";
    let schema = ClassSchema {
        pointer: Some(Vec3::Z),
        placing: Placing { faces_surface: true, ..Placing::default() },
        properties: vec![model("valve"), sound("sound", "Sound", "hiss", "On being opened.")],
        inputs: vec![Signal::new("open", "Opens it.").opposite("close"), Signal::new("close", "Closes it.")],
        outputs: vec![
            Signal::new("opened", "It has been opened.").opposite("closed"),
            Signal::new("closed", "It has been closed."),
        ],
        ..ClassSchema::new("valve", "Valve", "circle-gauge", help)
    };
    Class { schema, spawn: |_| Box::new(Valve { is_open: false }) }
}

struct Valve {
    is_open: bool,
}

impl Behaviour for Valve {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Driven)
    }

    fn used(&mut self, act: &mut Act) {
        self.receive(act, if self.is_open { "close" } else { "open" }, "");
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        if std::mem::replace(&mut self.is_open, input == "open") != self.is_open {
            act.light_up(self.is_open);
            act.fire(if self.is_open { "opened" } else { "closed" });
            if self.is_open {
                act.sound("sound");
            }
        }
    }

    fn is_awake(&self) -> bool {
        self.is_open
    }

    fn tick(&mut self, act: &mut Act) {
        let pose = act.pose();
        if act.world.vent([0.3, -0.8].map(|ahead| pose.transform_point(Vec3::Z * ahead)))
            && act.world.ticks.is_multiple_of(32)
        {
            act.world.fire_setting_effect(
                "air_effect",
                pose.transform_point(Vec3::NEG_Y * 0.2),
                pose.rotation * Vec3::NEG_Y,
                0.25,
            );
        }
    }

    fn state(&self) -> String {
        if self.is_open { "open" } else { "closed" }.into()
    }
}

pub(super) fn salvage() -> Class {
    let help = "Takes the pieces and props that enter, and totals their mass.";
    let schema = ClassSchema {
        properties: vec![
            PropertySchema::number("quota", "Quota", 100.0, 0.0..=1e9, "kg")
                .help("The player is shown how much of it is met."),
            sound("sound", "Sound", "catch", "For each piece."),
            enabled("Disabled, it takes nothing."),
        ],
        outputs: vec![
            Signal::new("quota_met", "The total has reached the quota."),
            Signal::new("salvaged", "It has taken something. The value is the total."),
        ],
        ..volume(ClassSchema::new("salvage", "Salvage volume", "recycle", help), [120, 235, 130], [3.0, 2.0, 3.0])
    };
    Class { schema, spawn: |spawn| Box::new(Salvage { total: 0.0, quota: spawn.properties.number("quota") }) }
}

struct Salvage {
    total: f32,
    quota: f32,
}

impl Behaviour for Salvage {
    fn senses(&self, kind: Visitor, _: &str) -> bool {
        kind == Visitor::Prop
    }

    fn touched(&mut self, act: &mut Act, visitor: Id, entered: bool) {
        let Some(loose) = act.world.actors.get(visitor).and_then(|it| it.loose()).filter(|_| entered) else { return };
        let was_short = self.total < self.quota;
        self.total += loose.mass;
        act.world.play.matter.salvaged += f64::from(loose.mass);
        act.world.remove(visitor);
        act.sound("sound");
        act.fire_with("salvaged", &format!("{:.1}", self.total));
        if was_short && self.total >= self.quota {
            act.fire("quota_met");
        }
    }

    fn state(&self) -> String {
        format!("{:.0} kg", self.total)
    }

    fn message(&self) -> Option<String> {
        (self.quota > 0.0).then(|| format!("Salvaged {:.0} of {:.0} kg", self.total.floor(), self.quota))
    }
}
