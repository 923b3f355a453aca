//! What a portal costs a frame, out of view and in it. Its exit looks over a field of 10,000 models.

#[path = "../support/timing.rs"]
mod timing;

use std::hint::black_box;

use glam::{DVec3, Vec3};
use timing::{Spread, on_thread};
use transom::Setup;
use transom_assets::Assets;
use transom_core::{Id, Transform};
use transom_geometry::{Camera, Ray};
use transom_level::{Entity, Kind, Level, Object, Placement};
use transom_world::{View, ViewSettings, World};

fn world(level: &Level, setup: &Setup) -> World {
    let assets = Assets::new(vec![transom_starter::built_in()]);
    World::new(&transom_bake::bake(level, &setup.environment.schemas, &assets), &assets, &setup.registry)
}

fn repeated(mut work: impl FnMut()) -> Spread {
    Spread::of((0..301).map(|_| on_thread(&mut work).0))
}

fn report(what: &str, world: &World, camera: Camera) {
    let viewing = ViewSettings::new(camera, 16.0 / 9.0);
    let (frame, count) =
        (world.frame(&viewing), |view: &View| view.copies.iter().map(|copies| copies.places().count()).sum::<usize>());
    let (through, time) =
        (frame.through.iter().map(count).sum::<usize>(), repeated(|| drop(black_box(world.frame(&viewing)))));
    println!(
        "{what}: {} views through, {through} models in them, {} in the main view: {time}",
        frame.through.len(),
        count(&frame.main)
    );
}

fn main() {
    let (setup, far) = (Setup::new(&[]), DVec3::new(5000.0, 1.125, 0.0));
    let entry = Entity::new("portal", Transform::at(DVec3::new(0.0, 1.125, 0.0))).with("linked", Id(2).to_value());
    let exit = Entity::new("portal", Transform { rotation: DVec3::Y * 180.0, ..Transform::at(far) });
    let field = (0..10_000)
        .map(|index| far + DVec3::new(f64::from(index % 100 - 50), -0.5625, f64::from(-1 - index / 100)) * 2.0);
    let crates = field.map(|at| Kind::Model(Placement::new(&"starter/models/crate.dse".into(), Transform::at(at))));
    let level = Level::from_objects(
        [entry, exit].map(Kind::Entity).into_iter().chain(crates).map(|kind| Object::new("", kind)),
    );
    let (field, eye) = (world(&level, &setup), Vec3::new(0.0, 1.6, 5.0));
    report("out of view", &field, Camera::new(eye, 2.0, 0.0));
    report("5 m away", &field, Camera::new(eye, 0.0, 0.0));
    report("the same view with no portal around it", &field, Camera::new(eye + Vec3::X * 5000.0, 0.0, 0.0));

    let chamber = world(&transom_starter::Template::named("chamber").expect("it is built in").level(), &setup);
    chamber.player_camera().into_iter().for_each(|start| report("the chamber's start", &chamber, start));
    let into_corner = Ray { origin: Vec3::new(12.0, 2.0, 12.0), direction: Vec3::new(3.9, -2.0, 3.9).normalize() };
    println!(
        "fitting a portal into a corner: {}",
        repeated(|| _ = black_box(chamber.fit_portal(&into_corner, None, false)))
    );
}
