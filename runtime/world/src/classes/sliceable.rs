//! What is cut, and the explosions that cut it.

use transom_core::component::{BLAST, CAN_BE_CUT, DENSITY, HELD, INSIDE, JOINT_STRENGTH, MODEL, PATTERN, PIECES, RIND};
use transom_core::{AssetKind, Body, ClassSchema, Component, Signal};

use super::elements::{element_inputs, element_outputs, receive_element};
use crate::api::{Behaviour, Context};
use crate::sim::destruction::cutting::Loosening;
use crate::sim::registry::Class;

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
        MODEL.asset("Model", AssetKind::Model, "starter/models/block.dse").help("It must be closed."),
        HELD.choice("Held", &holds)
            .help("What its parts are joined to, where their faces overlap. A brush of the level anchors them."),
        DENSITY.number("Density", 300.0, 1.0..=25_000.0, "kg/m³").help("Each piece weighs by its volume."),
        JOINT_STRENGTH
            .number("Joint strength", 2000.0, 0.0..=1e6, "kPa")
            .zero_means("unbreakable")
            .help("A joint breaks under more load for its area. At 2,000 a square centimetre holds 20 kg."),
        CAN_BE_CUT.flag("Can be cut", true).help("If not, it is only joined, burnt and moved."),
        INSIDE
            .asset("Inside", AssetKind::Material, "")
            .help("What a cut shows beneath the rind. With none, it is rind throughout."),
        RIND.number("Rind", 0.03, 0.0..=100.0, "m").help("How deep its surface material goes."),
        PIECES
            .number("Pre-cut pieces", 1.0, 1.0..=64.0, "")
            .help("It starts as this many, joined. `fall_apart` frees them."),
        PATTERN.number("Pattern", 0.0, 0.0..=9999.0, "").help("Another number gives another pre-cut."),
        BLAST
            .number("Blast", 0.0, 0.0..=100.0, "m")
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
    Class::new(schema, &[Component::Model, Component::Sliceable, Component::Explosive]).behaviour(|| Sliceable)
}

struct Sliceable;

impl Behaviour for Sliceable {
    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        match input {
            "fall_apart" => context.loosen(Loosening::FallApart),
            "detach" => context.loosen(Loosening::Detach),
            "release" => context.loosen(Loosening::Release),
            "explode" if context.is_enabled() => context.explode(),
            _ => receive_element(context, input),
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}

/// No level holds one: it is a rigid body of parts.
pub(crate) fn piece() -> Class {
    Class::new(ClassSchema { body: Body::Solid, ..ClassSchema::new("piece", "Piece", "", "") }, &[])
}

pub(super) fn explosion() -> Class {
    let help = "When told, it ignites what is flammable, shatters other sliceables, breaks breakables, and throws all \
                that is loose.";
    let schema = ClassSchema {
        properties: vec![BLAST.number("Blast", 3.0, 0.1..=100.0, "m").help("How far it reaches.")],
        inputs: vec![Signal::new("explode", "Sets it off.")],
        outputs: vec![exploded()],
        ..ClassSchema::new("explosion", "Explosion", "bomb", help)
    };
    Class::new(schema, &[Component::Explosive]).behaviour(|| Explosion)
}

struct Explosion;

impl Behaviour for Explosion {
    fn receive(&mut self, context: &mut Context, _: &str, _: &str) {
        context.explode();
    }

    fn is_awake(&self) -> bool {
        false
    }
}
