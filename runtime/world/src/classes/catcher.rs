use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::{Bounds, ClassSchema, Id, Placing, Signal};

use super::prop::CATCH;
use super::{enabled, frame, sound};
use crate::class::{Behaviour, Class, Physique, Visitor};
use crate::play::Act;

/// Where a ball comes to rest.
const SEAT: Vec3 = Vec3::new(0.0, 0.0, 0.35);

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        needs_wires: true,
        placing: Placing { faces_surface: true, ..Placing::default() },
        properties: vec![
            frame("catcher"),
            enabled("Disabled, a ball bounces off it."),
            sound("sound", "Sound", "catch", "On catching."),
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
    Class { schema, spawn: |spawn| Box::new(Catcher { scale: spawn.scale.abs(), ball: None }) }
}

struct Catcher {
    scale: Vec3,
    ball: Option<Id>,
}

impl Behaviour for Catcher {
    fn physique(&self) -> Option<Physique> {
        Some(Physique::Driven)
    }

    fn sensor(&self) -> Option<Bounds> {
        Some(Bounds { min: Vec3::new(-0.35, -0.35, 0.1) * self.scale, max: Vec3::new(0.35, 0.35, 0.6) * self.scale })
    }

    fn senses(&self, kind: Visitor, _: &str) -> bool {
        kind == Visitor::Ball && self.ball.is_none()
    }

    fn touched(&mut self, act: &mut Act, ball: Id, entered: bool) {
        if entered && self.ball.is_none() {
            self.ball = Some(ball);
            act.world.act(ball, None, |behaviour, act| behaviour.receive(act, CATCH, ""));
            self.tick(act);
            act.light_up(true);
            act.sound("sound");
            act.fire("caught");
        }
    }

    fn is_awake(&self) -> bool {
        self.ball.is_some()
    }

    fn tick(&mut self, act: &mut Act) {
        match self.ball.filter(|ball| act.world.actors.get(*ball).is_some_and(|it| it.is_present())) {
            Some(ball) => act.world.force(ball, act.pose() * Pose::from_translation(SEAT * self.scale), Pose::IDENTITY),
            None => {
                self.ball = None;
                act.light_up(false);
                act.fire("emptied");
            }
        }
    }

    fn receive(&mut self, act: &mut Act, input: &str, _: &str) {
        self.ball.into_iter().filter(|_| input == "reset").for_each(|ball| act.world.dissolve(ball));
    }

    fn state(&self) -> String {
        if self.ball.is_some() { "holds a ball" } else { "empty" }.into()
    }
}
