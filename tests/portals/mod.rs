//! Portals: fitting them, seeing through them, and going through them.

mod passing;
mod seeing;
mod shooting;

use glam::{Vec2, Vec3};
use transom_core::Id;
use transom_level::replay::Input;
use transom_level::{Entity, Kind};
use transom_world::{TICK, World};

use crate::support::pilot::{FORWARD, Pilot};
use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;

const PANEL: &str = "starter/materials/panel_light.png";

/// Portalable all over, from (-5, 0, -5) to (5, 6, 5), with a start that faces -Z.
fn room(start: [f64; 3]) -> Yard {
    let mut yard = Yard(Vec::new());
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let (mut min, mut max) = ([-5.25, -0.25, -5.25], [5.25, 6.25, 5.25]);
        if side == 0 {
            max[axis] = min[axis] + 0.25
        } else {
            min[axis] = max[axis] - 0.25
        }
        yard.brush(min, max, PANEL);
    }
    yard.add("", at("player_start", start));
    yard
}

fn portal(position: [f64; 3], pitch: f64, yaw: f64) -> Entity {
    entity("portal", position, [pitch, yaw, 0.0])
}

/// Each entry is an event.
fn pair(yard: &mut Yard, one: Entity, other: Entity) -> [Id; 2] {
    let (first, log) = (yard.add("A", one), yard.add("Log", at("relay", [0.0; 3])));
    let ends = [first, yard.add("B", other.with("linked", first.to_value()))];
    ends.into_iter().for_each(|end| _ = yard.wire(end, "entered", log, "trigger"));
    ends
}

fn armed(yard: &Yard) -> World {
    play(&level_with(yard, &[("portal_gun", "two".into())]), &assets_with([]))
}

/// By at least a margin.
fn is_in_room(point: Vec3, margin: f32) -> bool {
    (point - Vec3::Y * 3.0).abs().cmple(Vec3::new(5.0, 3.0, 5.0) - margin).all()
}

#[test]
fn the_chamber_starts_between_facing_portals_and_is_finished_by_its_replay_with_a_fling() {
    let mut world = play(&template("chamber"), &assets_with([]));
    let frame = world.frame(&transom_world::ViewSettings::new(world.player_camera().unwrap(), 1.6));
    assert_eq!(frame.views().map(|view| view.stencil_level).max(), Some(9));
    let replay = transom_starter::Template::named("chamber").unwrap().solution.unwrap();
    let mut fastest = 0f32;
    for input in transom_level::replay::Replay::read(replay.as_bytes()).unwrap().ticks() {
        world.step(&input);
        fastest = fastest.max(world.me().velocity.with_y(0.0).length());
    }
    assert!(world.is_finished() && fastest > 14.0 && world.faults().is_empty());
    assert_eq!(
        events(&world),
        [
            "Opening.enter Hint.play",
            "Gun.taken Advice.play",
            "Button.pressed Door.open",
            "Goal.finished Player.give_gun"
        ]
    );
    assert_eq!(session(template("chamber")).document.problems(), []);
}
