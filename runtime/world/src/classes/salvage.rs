use serde::{Deserialize, Serialize};
use transom_core::component::ENABLED;
use transom_core::{ClassSchema, Component, Signal};

use super::common::{enabled, sound, volume};
use super::mover::SOUND;
use crate::api::{Behaviour, Context, Entity, Property, Senses, save_with_serde};
use crate::sim::registry::Class;

const QUOTA: Property<f32> = Property::new("quota");

pub(super) fn class() -> Class {
    let help = "Takes the pieces and props that enter, and totals their mass.";
    let schema = ClassSchema {
        properties: vec![
            QUOTA.number("Quota", 100.0, 0.0..=1e9, "kg").help("The player is shown how much of it is met."),
            sound(SOUND, "Sound", "catch", "For each piece."),
            enabled("Disabled, it takes nothing."),
        ],
        outputs: vec![
            Signal::new("quota_met", "The total has reached the quota."),
            Signal::new("salvaged", "It has taken something. The value is the total."),
        ],
        ..volume(ClassSchema::new("salvage", "Salvage volume", "recycle", help), [120, 235, 130], [3.0, 2.0, 3.0])
    };
    Class::new(schema, &[Component::Switch(ENABLED)]).behaviour(Salvage::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Salvage {
    total: f32,
    quota: f32,
}

impl Salvage {
    fn message(&self) -> Option<String> {
        (self.quota > 0.0).then(|| format!("Salvaged {:.0} of {:.0} kg", self.total.floor(), self.quota))
    }
}

impl Behaviour for Salvage {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.quota = context.property(QUOTA);
        context.set_senses(Senses { props: true, ..Senses::NOTHING });
        context.set_message(self.message());
    }

    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {
        let (true, Some(mass)) = (entered, context.get(visitor).and_then(|visitor| visitor.mass())) else { return };
        let was_short = self.total < self.quota;
        self.total += mass;
        context.add_salvage(mass);
        context.remove_entity(visitor);
        context.set_message(self.message());
        context.play_sound(&context.property(SOUND));
        context.fire("salvaged", &format!("{:.1}", self.total));
        if was_short && self.total >= self.quota {
            context.fire("quota_met", "");
        }
    }

    fn state(&self) -> String {
        format!("{:.0} kg", self.total)
    }

    fn is_awake(&self) -> bool {
        false
    }
}
