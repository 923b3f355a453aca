use glam::Vec3;
use transom_formats::{AssetKind, Body, ClassSchema, PropertySchema, Signal};

use super::{model, seconds, sound};
use crate::class::{Behaviour, Class, Loose, Physique, Spawn, Visitor};
use crate::play::Act;

/// In kilograms a cubic metre.
const DEBRIS_DENSITY: f32 = 600.0;

fn lasts() -> PropertySchema {
    seconds("lasts", "Debris lasts", 6.0).zero_means("for ever").help("0 leaves it lying.")
}

pub(super) fn class() -> Class {
    let help = "Collapses when told: each brush that is tied to it falls as a piece, or else its model does.";
    let crate_model =
        PropertySchema::asset("model", "Model", AssetKind::Model, "starter/models/crate.dse").help(&model("").help);
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![crate_model, lasts(), sound("sound", "Sound", "collapse", "When it breaks.")],
        inputs: vec![Signal::new("break", "Breaks it.")],
        outputs: vec![Signal::new("broken", "It has broken.")],
        ..ClassSchema::new("breakable", "Breakable", "brick-wall", help)
    };
    Class { schema, spawn: |spawn| Box::new(Breakable(fastrand::Rng::with_seed(spawn.seed))) }
}

struct Breakable(fastrand::Rng);

impl Behaviour for Breakable {
    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        act.fire("broken");
        act.sound("sound");
        for piece in act.world.shatter(act.id) {
            let mut jolt = || Vec3::new(self.0.f32(), self.0.f32(), self.0.f32()) * 2.0 - 1.0;
            if let Some(body) = act.world.actors.get(piece).and_then(|actor| act.world.play.physics.body_mut(actor)) {
                body.set_linvel(jolt(), true);
                body.set_angvel(jolt() * 1.5, true);
            }
        }
    }
}

/// No level holds one: breaking makes them.
pub(crate) fn debris() -> Class {
    let schema = ClassSchema {
        body: Body::Solid,
        properties: vec![model(""), lasts()],
        ..ClassSchema::new("debris", "Debris", "", "")
    };
    let spawn = |spawn: &Spawn| -> Box<dyn Behaviour> {
        Box::new(Debris {
            mass: (spawn.bounds.size().element_product() * DEBRIS_DENSITY).clamp(1.0, 500.0),
            ends_at: None,
        })
    };
    Class { schema, spawn }
}

struct Debris {
    mass: f32,
    ends_at: Option<f64>,
}

impl Behaviour for Debris {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Loose(Loose {
            kind: Visitor::Debris,
            mass: self.mass,
            friction: 0.6,
            bounce: 0.1,
            can_be_carried: false,
        }))
    }

    fn begin(&mut self, act: &mut Act) {
        self.ends_at = Some(act.number("lasts")).filter(|lasts| *lasts > 0.0).map(|lasts| act.now() + f64::from(lasts));
    }

    fn is_awake(&self) -> bool {
        self.ends_at.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        if self.ends_at.take_if(|time| act.now() >= *time).is_some() {
            act.world.dissolve(act.id);
        }
    }
}
