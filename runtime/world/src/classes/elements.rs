//! The signals of fire, cold and current, and their source.

use transom_formats::{ClassSchema, PropertySchema, Signal};

use super::{enabled, volume};
use crate::class::{Behaviour, Class, Spawn};
use crate::matter::Element;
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
