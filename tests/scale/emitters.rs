use glam::Vec3;
use transom_core::Id;
use transom_level::Kind;
use transom_world::{Frame, Quad, World};

use crate::support::scenes::{assets_with, floor, frame, world_with};
use crate::support::yard::{Yard, at, play};

const FIRE: &str = "starter/effects/fire.aur";

fn look(world: &World) -> Frame {
    frame(world, [0.0, 1.0, 6.0], [0.0, 1.0, 0.0])
}

fn look_away(world: &World) -> Frame {
    frame(world, [0.0, 1.0, 60.0], [0.0, 1.0, 99.0])
}

fn quads(frame: &Frame) -> Vec<Quad> {
    frame.main.particles.iter().flat_map(|batch| &batch.quads).map(|quad| quad.1).collect()
}

fn run_watched(world: &mut World, seconds: f32, watch: fn(&World) -> Frame) {
    for _ in 0..(seconds * 16.0) as u32 {
        world.run_for(1.0 / 16.0);
        watch(world);
    }
}

#[test]
fn an_unseen_emitter_sleeps_and_wakes_as_if_it_had_run() {
    let sparks = || world_with([], [floor(), Kind::Entity(at("emitter", [0.0, 1.0, 0.0]))]);
    let (mut watched, mut unseen) = (sparks(), sparks());
    run_watched(&mut watched, 1.5, look);
    run_watched(&mut unseen, 1.5, look_away);
    assert_eq!([&watched, &unseen].map(|world| world.sim.effects.awake_and_asleep()), [[1, 0], [0, 1]]);
    assert!(!unseen.is_moving() && quads(&look(&unseen)) == quads(&look(&watched)) && unseen.is_moving());

    run_watched(&mut watched, 20.0, look);
    run_watched(&mut unseen, 20.0, look_away);
    assert_eq!(unseen.sim.effects.count(), 0);
    let [ran, woken] = [&watched, &unseen].map(|world| quads(&look(world)));
    let middle = |quads: &[Quad]| quads.iter().map(|quad| quad.position).sum::<Vec3>() / quads.len() as f32;
    assert!(ran.len().abs_diff(woken.len()) < 10 && middle(&ran).distance(middle(&woken)) < 0.5);
    assert!(woken.iter().all(|quad| quad.position.y >= 0.0));
}

#[test]
fn one_that_is_switched_off_in_its_sleep_wakes_with_its_last_particles() {
    let mut yard = Yard::new();
    let id = yard.add("", at("emitter", [0.0, 1.0, 0.0]).with("script", FIRE));
    let left_after = |seconds| {
        let mut world = yard.play();
        world.run_for(5.0);
        world.send(id, "disable", "");
        world.run_for(seconds);
        quads(&look(&world)).len()
    };
    let [all, some, none] = [0.0, 0.5, 1.0].map(left_after);
    assert!(all > 40 && (1..all / 2).contains(&some) && none == 0, "{all} {some} {none}");
}

#[test]
fn a_run_has_one_hash_wherever_the_camera_looks() {
    let mut yard = Yard::new();
    yard.add("", at("emitter", [0.0, 1.0, 0.0]));
    yard.add("", at("prop", [1.0, 3.0, 0.0]));
    let hashes = [look, look_away].map(|watch| {
        let mut world = play(&yard.level(), &assets_with([]));
        run_watched(&mut world, 3.0, watch);
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn of_thousands_in_view_the_nearest_are_drawn_and_the_clock_keeps_time() {
    let fire =
        |index: u32| at("emitter", [f64::from(index % 50) - 25.0, 0.0, -f64::from(index / 50)]).with("script", FIRE);
    let mut world = world_with([], (0..5000).map(|index| Kind::Entity(fire(index))));
    world.run_for(1.0);
    let shown = look(&world).main.particles;
    assert!((100..400).contains(&shown.len()) && shown.iter().any(|batch| batch.emitter == Id(26)), "{}", shown.len());
    assert!(world.particle_count() > 100_000);
    world.advance(0.5, &Default::default());
    assert_eq!(world.time(), 1.5);
}
