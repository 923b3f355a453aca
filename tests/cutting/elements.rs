use transom_world::{Element, PLAYER};

use super::*;

/// Blocks of a metre in a row along X, a module each, with a source at the left end.
fn row(materials: &[&str], element: &str) -> (Yard, Id) {
    let mut yard = Yard::new();
    for (x, material) in (0..).map(f64::from).zip(materials) {
        let id = yard.module(&format!("{x}"), &[[[x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]]], material);
        yard.listen(id, &["ignited", "frozen", "electrified"]);
    }
    let source = yard.add("", boxed("element_source", [-0.5, 0.25, 0.25], [0.1, 0.75, 0.75]).with("element", element));
    (yard, source)
}

fn having(world: &World, element: Element) -> Vec<bool> {
    let mut parts = Vec::from_iter(world.parts());
    parts.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    parts.iter().map(|part| part.elements.contains(&element)).collect()
}

#[test]
fn fire_runs_along_wood_stops_at_steel_and_burns_out() {
    let mut world = row(&[WOOD, WOOD, WOOD, STEEL, WOOD], "fire").0.play();
    world.run_for(0.5);
    assert_eq!(having(&world, Element::Burning), [true, false, false, false, false]);
    world.run_for(4.0);
    assert_eq!(having(&world, Element::Burning), [true, true, true, false, false]);
    assert!(world.particle_count() > 20);
    world.run_for(8.0);
    assert_eq!(
        (having(&world, Element::Burning), heard(&world).join(" ")),
        (vec![false; 5], "0.ignited 1.ignited 2.ignited".into())
    );
}

#[test]
fn current_runs_along_steel_stops_at_wood_at_a_cut_and_with_its_source_and_hurts_the_player() {
    let (yard, source) = row(&[STEEL, STEEL, STEEL, WOOD, STEEL], "current");
    let mut world = yard.play();
    world.run_for(3.0);
    assert_eq!((having(&world, Element::Electrified), heard(&world).len()), (vec![true, true, true, false, false], 3));
    world.walk_to(0.5, 1.0);
    assert!(world.sim.destruction.elements_of(PLAYER) == [Element::Electrified] && world.me().health < 100.0);
    assert!(world.messages().contains(&"Electrified".into()));
    world.walk_to(0.5, 4.0);
    let second = world.parts().nth(1).unwrap().module;
    world.slice(second, Vec3::X * 1.5, Vec3::X);
    world.run_for(1.5);
    assert_eq!(having(&world, Element::Electrified), [true, true, false, false, false, false]);
    world.send(source, "disable", "");
    world.run_for(1.0);
    assert_eq!(having(&world, Element::Electrified), [false; 6]);
}

#[test]
fn cold_spreads_puts_out_fire_and_makes_a_cut_shatter() {
    let mut world = row(&[HULL, HULL, WOOD], "cold").0.play();
    let modules = Vec::from_iter(world.parts().map(|part| part.module));
    world.send(modules[2], "ignite", "");
    assert_eq!(having(&world, Element::Burning), [false, false, true]);
    world.send(modules[2], "freeze", "");
    world.run_for(2.0);
    assert_eq!(
        [Element::Freezing, Element::Burning].map(|element| having(&world, element)),
        [[true, true, false], [false; 3]]
    );
    world.slice(modules[1], Vec3::Y * 0.5, Vec3::Y);
    assert_eq!(parts_of(&world, modules[1]).len(), 8);
}

#[test]
fn the_cutter_lights_fuel_whose_blast_ignites_wood_and_shatters_steel_within_its_reach() {
    let mut yard = Yard::new();
    let tank = yard.add("Tank", at("sliceable", [0.0; 3]).with("model", "starter/models/tank.dse").with("blast", 3.0));
    yard.listen(tank, &["exploded"]);
    let [wood, steel, far] = [(-2.5, WOOD), (1.5, STEEL), (6.0, STEEL)]
        .map(|(x, material)| yard.module("", &[[[x, 0.0, -0.5], [x + 1.0, 1.0, 0.5]]], material));
    let wall = yard.add("Wall", at("breakable", [0.0, 0.0, -2.0]));
    yard.listen(wall, &["broken"]);
    let mut world = yard.play_with(&[("cutter", true.into())]);
    let whole = mass(&world);
    world.shoot_at(1, [0.0, 1.0, 0.0]);
    world.run_for(1.0);
    assert_eq!((parts_of(&world, tank).len(), heard(&world).len()), (2, 0));
    world.run_for(1.5);
    assert_eq!(heard(&world), ["Tank.exploded", "Wall.broken"]);
    let [wood, steel, far] = [wood, steel, far].map(|id| parts_of(&world, id));
    assert!(wood.len() == 1 && wood[0].elements == [Element::Burning] && far.len() == 1);
    assert!(steel.len() > 1 && steel.iter().all(|part| !part.is_anchored && part.center.x > 2.0), "{steel:#?}");
    world.run_for(10.0);
    assert!((mass(&world) / whole - 1.0).abs() < 1e-4 && heard(&world).len() == 2);
}
