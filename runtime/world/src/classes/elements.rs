//! The signals of fire, cold and current, and their source.

use transom_core::component::ENABLED;
use transom_core::{ClassSchema, Component, Signal};

use super::common::{enabled, volume};
use crate::api::{Behaviour, Context, Property};
use crate::sim::destruction::elements::Element;
use crate::sim::registry::Class;

const ELEMENT: Property<String> = Property::new("element");

/// How often a source sends its element out, in ticks.
const PULSE: u64 = 16;

pub(super) fn element_inputs() -> [Signal; 3] {
    let helps = [
        "Sets it alight, if it is flammable.",
        "Puts it out, or else freezes it, if it is freezable.",
        "Sends one pulse of current through it, if it is conductive.",
    ];
    Element::ALL.map(|element| Signal::new(element.rule().signals[0], helps[element as usize]))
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

pub(super) fn receive_element(context: &mut Context, input: &str) {
    let element = Element::ALL.into_iter().find(|element| element.rule().signals[0] == input);
    if let Some(element) = element {
        context.expose(element);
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
        ELEMENT.choice("Element", &elements).help("It spreads from here through the materials that take it."),
        enabled("Disabled, it gives off nothing."),
    ];
    Class::new(ClassSchema { properties, ..volume(base, [250, 240, 80], [0.5; 3]) }, &[Component::Switch(ENABLED)])
        .behaviour(|| ElementSource)
}

struct ElementSource;

impl Behaviour for ElementSource {
    fn tick(&mut self, context: &mut Context) {
        if context.is_enabled() && context.ticks() % PULSE == 2 {
            context.spread(match context.property(ELEMENT).as_str() {
                "fire" => Element::Burning,
                "cold" => Element::Freezing,
                _ => Element::Electrified,
            });
        }
    }
}
