use glam::Vec3;
use serde::{Deserialize, Serialize};
use transom_core::component::ENABLED;
use transom_core::{ClassSchema, Component, Placing, Signal};

use super::common::{enabled, frame, sound};
use super::mover::SOUND;
use super::prop::CATCH;
use crate::api::{Behaviour, Context, Entity, Pose, Senses, save_with_serde};
use crate::sim::registry::Class;

/// Where a ball comes to rest.
const SEAT: Vec3 = Vec3::new(0.0, 0.0, 0.35);
const BALLS: Senses = Senses { player: false, props: false, balls: true, only_named: String::new() };

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        needs_wires: true,
        placing: Placing { faces_surface: true, ..Placing::default() },
        properties: vec![
            frame("catcher"),
            enabled("Disabled, a ball bounces off it."),
            sound(SOUND, "Sound", "catch", "On catching."),
        ],
        inputs: vec![Signal::new("reset", "Dissolves its ball, so that it can catch another.")],
        outputs: vec![
            Signal::new("caught", "It has caught a ball.").opposite("emptied"),
            Signal::new("emptied", "Its ball is gone."),
        ],
        ..ClassSchema::new(
            "catcher",
            "Ball catcher",
            "target",
            "Catches an energy ball and keeps it, so that its launcher makes no other.",
        )
    };
    Class::new(schema, &[Component::Frame, Component::Collider(None), Component::Switch(ENABLED)])
        .behaviour(Catcher::default)
}

#[derive(Default, Serialize, Deserialize)]
struct Catcher {
    scale: Vec3,
    ball: Option<Entity>,
}

impl Behaviour for Catcher {
    save_with_serde!();

    fn spawned(&mut self, context: &mut Context) {
        self.scale = context.own().map_or(Vec3::ONE, |own| Vec3::from(own.scale()).abs());
        context.set_sensor(
            (Vec3::new(-0.35, -0.35, 0.1) * self.scale).into(),
            (Vec3::new(0.35, 0.35, 0.6) * self.scale).into(),
        );
        context.set_senses(BALLS);
    }

    fn touched(&mut self, context: &mut Context, ball: Entity, entered: bool) {
        if entered && self.ball.is_none() {
            self.ball = Some(ball);
            context.set_senses(Senses::NOTHING);
            context.notify(ball, CATCH);
            self.tick(context);
            context.set_skin(1);
            context.play_sound(&context.property(SOUND));
            context.fire("caught", "");
        }
    }

    fn is_awake(&self) -> bool {
        self.ball.is_some()
    }

    fn tick(&mut self, context: &mut Context) {
        match self.ball.filter(|ball| context.get(*ball).is_some_and(|ball| ball.is_present())) {
            Some(ball) => context.force(
                ball,
                Pose::of(context.rigid_pose() * Pose::at((SEAT * self.scale).into()).rigid()),
                Pose::IDENTITY,
            ),
            None => {
                self.ball = None;
                context.set_senses(BALLS);
                context.set_skin(0);
                context.fire("emptied", "");
            }
        }
    }

    fn receive(&mut self, context: &mut Context, input: &str, _: &str) {
        if let Some(ball) = self.ball
            && input == "reset"
        {
            context.dissolve(ball);
        }
    }

    fn state(&self) -> String {
        if self.ball.is_some() { "holds a ball" } else { "empty" }.into()
    }
}
