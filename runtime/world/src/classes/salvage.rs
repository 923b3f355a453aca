use transom_formats::{ClassSchema, Id, PropertySchema, Signal};

use super::{enabled, sound, volume};
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;

pub(super) fn class() -> Class {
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
