//! Plays a world as a player would, by its input alone. The generator records the templates' solutions with it too.

use glam::{Vec2, Vec3};
use transom_geometry::Camera;
use transom_level::replay::Input;
use transom_world::{Player, TICK, World};

pub trait Pilot {
    fn me(&self) -> Player;
    fn hold(&mut self, input: Input, seconds: f32);
    fn face(&mut self, point: impl Into<Vec3>);
    /// Straight there, or for as long as that should take.
    fn walk_to(&mut self, x: f32, z: f32);
    /// With no gravity, until the eyes are there.
    fn fly_to(&mut self, point: impl Into<Vec3>);
    fn use_at(&mut self, point: impl Into<Vec3>);
    fn shoot_at(&mut self, portal: u8, point: impl Into<Vec3>);
}

pub const FORWARD: Input =
    Input { walk: Vec2::Y, turn: Vec2::ZERO, jump: false, crouch: false, interact: false, shoot: 0, swap: false };

impl Pilot for World {
    fn me(&self) -> Player {
        self.player().cloned().unwrap_or_default()
    }

    fn hold(&mut self, input: Input, seconds: f32) {
        (0..(seconds / TICK).round() as u32).for_each(|_| self.step(&input));
    }

    fn face(&mut self, point: impl Into<Vec3>) {
        const SECONDS: f32 = 0.25;
        let (me, eye) = (self.me(), self.player_camera().map_or(Vec3::ZERO, |camera| camera.position));
        let (yaw, pitch) = Camera::angles_of(point.into() - eye);
        let right = ((me.yaw - yaw).to_degrees() + 180.0).rem_euclid(360.0) - 180.0;
        let turn = Vec2::new(right, (pitch - me.pitch).to_degrees()) * TICK / SECONDS;
        self.hold(Input { turn: (turn * 256.0).round() / 256.0, ..Input::default() }, SECONDS);
    }

    fn walk_to(&mut self, x: f32, z: f32) {
        let goal = Vec3::new(x, self.player_camera().map_or(0.0, |camera| camera.position.y), z);
        self.face(goal);
        let way = (goal - self.me().feet).with_y(0.0);
        for _ in 0..((way.length() / 3.0 + 0.5) / TICK) as u32 {
            // It slides on for about this long.
            let stop = self.me().feet + self.me().velocity * 0.06;
            if (goal - stop).dot(way) > 0.0 {
                self.step(&FORWARD);
            }
        }
        self.run_for(0.4);
    }

    fn fly_to(&mut self, point: impl Into<Vec3>) {
        // It drifts on for about a third of a second.
        let stop = |world: &Self| {
            world.player_camera().map_or(Vec3::ZERO, |camera| camera.position) + world.me().velocity / 3.0
        };
        let goal = point.into();
        let way = goal - stop(self);
        self.face(goal);
        for _ in 0..((way.length() / 3.0 + 0.5) / TICK) as u32 {
            if (goal - stop(self)).dot(way) > 0.0 {
                self.step(&FORWARD);
            }
        }
        self.run_for(1.0);
    }

    fn shoot_at(&mut self, portal: u8, point: impl Into<Vec3>) {
        self.face(point);
        self.step(&Input { shoot: portal, ..Input::default() });
        self.run_for(0.25);
    }

    fn use_at(&mut self, point: impl Into<Vec3>) {
        self.face(point);
        self.run_for(0.25);
        self.step(&Input { interact: true, ..Input::default() });
        self.run_for(0.25);
    }
}
