//! What plays an Aurora script, and the volumes that scripts can ask about.

use glam::{DVec3, Vec3};
use transom_core::component::{CLASSIC, DIALECT, ENABLED, ON, SCRIPT, UNITS_PER_METRE, ZONE};
use transom_core::{Body, ClassSchema, Component, Outline, Placing, PropertyKind, Signal, Transform, parse_number};

use super::common::enabled;
use crate::api::{Behaviour, Context};
use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let script = PropertyKind::Script { dialect_property: DIALECT.name().into() };
    let dialects = [("spirit", "Spirit of Half-Life"), ("xash", "Xash (Paranoia 2)")];
    let dialects = PropertyKind::Choice(dialects.map(|(value, label)| (value.into(), label.into())).to_vec());
    let schema = ClassSchema {
        name: "emitter".into(),
        label: "Particle emitter".into(),
        help: "Plays an Aurora script. A spray with pitch and yaw 0 follows the arrow.".into(),
        icon: "sparkles".into(),
        pointer: Some(Vec3::X),
        properties: vec![
            SCRIPT
                .text("Script", script, "starter/effects/sparks.aur")
                .help("The .aur file. It reloads whenever it is saved."),
            DIALECT
                .text("Dialect", dialects, "spirit")
                .help("The games that the script was written for. If it sprays upside down, choose the other."),
            CLASSIC
                .flag("Classic", false)
                .help("Warns of Transom's extensions in the script, and draws in the games' order."),
            ON.flag("On", true).help("Whether it emits."),
            UNITS_PER_METRE
                .number("Units per metre", 32.0, 0.1..=10_000.0, "")
                .help("How many of the script's units make a metre. Fewer make the effect larger."),
        ],
        needs_room: true,
        inputs: vec![
            Signal::new("enable", "It emits.").opposite("disable"),
            Signal::new("disable", "It stops emitting."),
            Signal::new(
                "burst",
                "Sets off its script's bursts, or a second's worth of its spray, on or off. A value is the count.",
            ),
            Signal::new("restart", "Runs its script from the start."),
        ],
        ..ClassSchema::default()
    };
    Class::new(schema, &[Component::Emitter, Component::Switch(ON)]).behaviour(|| Emitter)
}

struct Emitter;

impl Behaviour for Emitter {
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {
        let (restarts, now) = (input == "restart" || input == "enable" && context.is_emitter_spent(), context.ticks());
        let Some(emitter) = context.emitter() else { return };
        if restarts {
            emitter.seed = emitter.seed.wrapping_add(now + 1);
            context.set_enabled(true);
        } else if input == "burst" {
            emitter.bursts.push(parse_number(value).map(|count| count as usize));
        }
    }

    fn is_awake(&self) -> bool {
        false
    }
}

pub(super) fn zone() -> Class {
    let help = "Particles whose drawcondition is special1, 2 or 3 show only in such a zone: its box, or any brushes \
                that are tied to it.";
    let zones = [("1", "special1"), ("2", "special2"), ("3", "special3")];
    let schema = ClassSchema {
        body: Body::Volume([120, 220, 220]),
        outline: Outline::Box,
        placing: Placing {
            transform: Transform { scale: DVec3::splat(2.0), ..Transform::default() },
            clearance: 1.0,
            ..Placing::default()
        },
        properties: vec![
            ZONE.choice("Zone", &zones).help("The condition that holds in it."),
            enabled("Disabled, it is not there."),
        ],
        ..ClassSchema::new("particle_zone", "Particle zone", "cloud-drizzle", help)
    };
    Class::new(schema, &[Component::ParticleZone, Component::Switch(ENABLED)])
}
