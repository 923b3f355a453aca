//! What plays an Aurora script, and the volumes that scripts can ask about.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_formats::aurora::{CLASSIC, Dialect, Effect};
use transom_formats::{Body, ClassSchema, Outline, Placing, PropertyKind, PropertySchema, Signal, Transform};

use crate::class::{Behaviour, Class, Spawn};
use crate::effects::Emission;
use crate::play::Act;

pub(super) fn class() -> Class {
    let script = PropertyKind::Script { dialect_property: "dialect".into() };
    let dialects = [("spirit", "Spirit of Half-Life"), ("xash", "Xash (Paranoia 2)")];
    let dialects = PropertyKind::Choice(dialects.map(|(value, label)| (value.into(), label.into())).to_vec());
    let schema = ClassSchema {
        name: "emitter".into(),
        label: "Particle emitter".into(),
        help: "Plays an Aurora script. A spray with pitch and yaw 0 follows the arrow.".into(),
        icon: "sparkles".into(),
        pointer: Some(Vec3::X),
        properties: vec![
            PropertySchema::new("script", "Script", script, "starter/effects/sparks.aur")
                .help("The .aur file. It reloads whenever it is saved."),
            PropertySchema::new("dialect", "Dialect", dialects, "spirit")
                .help("The games that the script was written for. If it sprays upside down, choose the other."),
            PropertySchema::flag(CLASSIC, "Classic", false)
                .help("Warns of Transom's extensions in the script, and draws in the games' order."),
            PropertySchema::new("on", "On", PropertyKind::Flag, true).help("Whether it emits."),
            PropertySchema::number("units_per_metre", "Units per metre", 32.0, 0.1..=10_000.0, "")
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
    Class { schema, spawn: |spawn| Box::new(emission(spawn)) }
}

fn emission(spawn: &Spawn) -> Emission {
    let properties = &spawn.properties;
    let dialect = properties.text("dialect").parse().unwrap_or(Dialect::Spirit);
    let effect = properties.path("script").map_or_else(Effect::placeholder, |path| spawn.assets.effect(&path, dialect));
    Emission {
        is_classic: properties.flag(CLASSIC),
        ..Emission::new(effect, properties.number("units_per_metre"), spawn.seed)
    }
}

impl Behaviour for Emission {
    fn follow(&mut self, spawn: &Spawn) -> bool {
        let edited = emission(spawn);
        let seed = if Arc::ptr_eq(&edited.effect, &self.effect) { self.seed } else { edited.seed };
        *self = Self { seed, has_jumped: true, ..edited };
        true
    }

    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        if input == "restart" || input == "enable" && act.world.effects.is_spent(act.id) {
            self.seed = self.seed.wrapping_add(act.world.ticks + 1);
            act.set_enabled(true);
        } else if input == "burst" {
            self.bursts.push(super::number_in(value).map(|count| count as usize));
        }
    }

    fn emission(&self) -> Option<&Emission> {
        Some(self)
    }

    fn stepped(&mut self) {
        self.has_jumped = false;
        self.bursts.clear();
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
            PropertySchema::choice("zone", "Zone", &zones).help("The condition that holds in it."),
            super::enabled("Disabled, it is not there."),
        ],
        ..ClassSchema::new("particle_zone", "Particle zone", "cloud-drizzle", help)
    };
    Class { schema, spawn: |spawn| Box::new(Zone(spawn.properties.text("zone").parse().unwrap_or(1))) }
}

struct Zone(u8);

impl Behaviour for Zone {
    fn zone(&self) -> Option<u8> {
        Some(self.0)
    }
}
