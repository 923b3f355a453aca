//! CPU time of the interface's thread for whole frames of the window among many objects, while the camera turns.
#![allow(clippy::unwrap_used)]

#[path = "../support/crowd.rs"]
mod crowd;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod support;
#[path = "../support/timing.rs"]
mod timing;

use std::sync::Arc;

use egui::{Event, PointerButton, vec2};
use glam::DVec3;
use support::driver::Driver;
use timing::{Spread, on_thread};
use transom_core::{Id, Transform};
use transom_level::{Entity, Kind, Object};

const FRAMES: usize = 40;
/// In which meshes are uploaded, and emitters wake.
const FIRST_FRAMES: usize = 40;

/// In a level with a goal, the editor's camera begins at the player start.
fn open(count: u64, feet: DVec3, yaw: f64) -> Driver {
    let mut level = crowd::level(count);
    // A bake of its light would take both cores for the whole run.
    Arc::make_mut(&mut level.settings).properties.insert("lighting".into(), "flat".into());
    let start = Entity::new("player_start", Transform { rotation: DVec3::Y * yaw, ..Transform::at(feet) });
    let sun = Entity::new("sun", Transform { rotation: [-50.0, 30.0, 0.0].into(), ..Transform::at(DVec3::Y * 9.0) });
    for (id, entity) in (count + 1..).zip([start, sun, Entity::new("goal", Transform::at(DVec3::Y * 4.0))]) {
        level.objects.insert_mut(Id(id), Object::new("", Kind::Entity(entity)).into());
    }
    let mut editor = Driver::with("Empty");
    support::write(&editor.path("a.level.json"), transom_level::write(&level));
    editor.drop_file("a.level.json");
    editor.wait_until("it opens", |editor| editor.document().level().objects.size() as u64 > count);
    while editor.app().session().is_baking() {
        std::thread::sleep(std::time::Duration::from_secs(1));
        editor.harness.step();
    }
    editor
}

fn turn(editor: &mut Driver, degrees_down: f32, case: &str) {
    let mut pointer = editor.find("Level view");
    editor.move_to(pointer);
    editor.button(PointerButton::Secondary, true);
    editor.move_to(pointer + vec2(0.0, 10.0));
    pointer.y += 10.0 * degrees_down / -editor.app().view().camera.forward().y.asin().to_degrees();
    editor.move_to(pointer);
    let (repaints, mut time) = (editor.app().repaints(), editor.harness.ctx.time());
    let frame = |index: usize| {
        time += 1.0 / 60.0;
        let input = editor.harness.input_mut();
        input.events.push(Event::PointerMoved(pointer + vec2(index as f32 / 2.0, 0.0)));
        input.time = Some(time);
        let (taken, _) = on_thread(|| editor.harness.step());
        editor.app().device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        taken
    };
    let times = Vec::from_iter((0..FIRST_FRAMES + FRAMES).map(frame)).split_off(FIRST_FRAMES);
    assert!(editor.app().repaints() - repaints >= FRAMES as u64);
    println!("{case}: {}", Spread::of(times));
    editor.button(PointerButton::Secondary, false);
}

fn main() {
    let is_wanted = |case: &str| std::env::args().nth(1).is_none_or(|only| only == "--bench" || case.contains(&only));
    let cases = [
        ("inside 100,000", 100_000, DVec3::new(473.5, 0.0, 473.5), 20.0, 0.0),
        ("all of 100,000", 100_000, DVec3::new(474.0, 700.0, 1400.0), 5.0, 40.0),
        ("a corner of 10,000", 10_000, DVec3::new(59.5, 4.0, 59.5), 45.0, 10.0),
        ("a corner of 100,000", 100_000, DVec3::new(59.5, 4.0, 59.5), 45.0, 10.0),
    ];
    for (case, count, feet, yaw, degrees_down) in cases.into_iter().filter(|case| is_wanted(case.0)) {
        turn(&mut open(count, feet, yaw), degrees_down, case);
    }
}
