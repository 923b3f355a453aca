use super::*;

/// A cabin of 3 by 2.5 by 3 m in a vacuum, with a cube in it. Its front, toward +Z, is left to the test.
fn cabin() -> (Yard, Id, Id) {
    let mut yard = Yard::new();
    let walls = [
        [[-1.75, 0.0, -1.75], [-1.5, 2.5, 1.75]],
        [[1.5, 0.0, -1.75], [1.75, 2.5, 1.75]],
        [[-1.5, 0.0, -1.75], [1.5, 2.5, -1.5]],
        [[-1.75, 2.5, -1.75], [1.75, 2.75, 1.75]],
    ];
    yard.module("Cabin", &walls, HULL);
    let air = yard.add("Air", boxed("air", [-1.5, 0.0, -1.5], [1.5, 2.5, 1.5]));
    yard.listen(air, &["breached", "levelled"]);
    let cube = yard.add("", at("prop", [0.0, 1.0, -0.5]));
    (yard, air, cube)
}

const FRONT: [[f64; 3]; 2] = [[-1.5, 0.0, 1.5], [1.5, 2.5, 1.75]];

fn in_vacuum(yard: &Yard) -> World {
    let mut world = yard.play_with(&[("gravity", 0.0.into()), ("outside_pressure", 0.0.into())]);
    world.run_for(1.0);
    world
}

#[test]
fn a_breached_cabin_empties_tears_its_rim_and_pulls_a_cube_and_the_player_toward_the_hole() {
    let (mut yard, air, cube) = cabin();
    let front = yard.module("Front", &[FRONT], HULL);
    *yard.object(Id(2)).transform_mut().unwrap() = transom_core::Transform::at([1.0, 0.2, -1.0].into());
    let mut world = in_vacuum(&yard);
    let (whole, feet) = (mass(&world), world.me().feet);
    assert_eq!(world.pressure_in(air), Some(100.0));
    world.slice(front, Vec3::Y * 1.25, Vec3::Y);
    world.run_for(1.0);
    assert!(
        parts_of(&world, front).iter().any(|part| !part.is_anchored && part.velocity.z > 2.0),
        "{:?}",
        parts_of(&world, front)
    );
    assert!(
        now(&world, cube).position.z > 0.3 && world.me().feet.z > feet.z + 0.3,
        "{:?} {:?}",
        now(&world, cube),
        world.me()
    );
    world.run_for(7.0);
    assert_eq!(
        (world.pressure_in(air), heard(&world)),
        (Some(0.0), vec!["Air.breached".into(), "Air.levelled".into()])
    );
    assert!((mass(&world) / whole - 1.0).abs() < 1e-4);
}

#[test]
fn a_valve_or_a_door_vents_it_safely_and_a_cut_after_that_tears_nothing() {
    for class in ["valve", "sliding_door"] {
        let (mut yard, air, cube) = cabin();
        let front = yard.module("Front", &[FRONT], HULL);
        let vent = if class == "valve" { yard.add("", at(class, [0.0, 1.0, 1.75])) } else { front };
        yard.object(vent).entity_mut().unwrap().class = class.into();
        yard.set(vent, "frame", "");
        let mut world = in_vacuum(&yard);
        let count = world.parts().count();
        assert_eq!(world.pressure_in(air), Some(100.0));
        world.send(vent, "open", "");
        world.run_for(6.0);
        assert_eq!((world.pressure_in(air), heard(&world)), (Some(0.0), vec!["Air.levelled".into()]));
        let cut = world.slice(front, Vec3::Y, Vec3::Y);
        world.run_for(0.5);
        assert_eq!((world.parts().count(), now(&world, cube).velocity), (count + usize::from(cut), Vec3::ZERO));
    }
}

#[test]
fn with_no_gravity_the_player_flies_where_it_looks_and_stays_there() {
    let mut world = in_vacuum(&Yard::new());
    world.fly_to([3.0, 6.0, 2.0]);
    world.run_for(2.0);
    assert!(world.player_camera().unwrap().position.distance(Vec3::new(3.0, 6.0, 2.0)) < 0.2);
}

#[test]
fn two_rooms_level_by_their_volumes() {
    let (mut yard, air, _) = cabin();
    let front = yard.module("Front", &[FRONT], HULL);
    let beyond = yard.add("", boxed("air", [-1.5, 0.0, 1.75], [1.5, 2.5, 7.75]).with("pressure", 70.0));
    for [min, max] in [
        [[-2.5, 0.0, 1.75], [-1.5, 2.5, 7.75]],
        [[1.5, 0.0, 1.75], [2.5, 2.5, 7.75]],
        [[-2.5, 2.5, 1.75], [2.5, 3.0, 7.75]],
        [[-2.5, 0.0, 7.75], [2.5, 3.0, 8.0]],
    ] {
        yard.brush(min, max, GREY);
    }
    let mut world = in_vacuum(&yard);
    world.send(front, "remove", "");
    world.run_for(2.0);
    assert_eq!([air, beyond].map(|id| world.pressure_in(id).unwrap().round()), [80.0; 2]);
}

#[test]
fn air_finds_a_hole_of_any_size_and_leaves_by_it_as_fast_as_it_is_large() {
    let left_with = |side: f64| {
        let (mut yard, air, _) = cabin();
        let ([x, y], [right, top]) = ([0.29, 1.1], [0.29 + side, 1.1 + side]);
        for [[x0, y0], [x1, y1]] in
            [[[-1.5, 0.0], [x, 2.5]], [[right, 0.0], [1.5, 2.5]], [[x, 0.0], [1.5, y]], [[x, top], [1.5, 2.5]]]
        {
            yard.brush([x0, y0, 1.5], [x1, y1, 1.75], GREY);
        }
        in_vacuum(&yard).pressure_in(air).unwrap()
    };
    let left = [0.0, 1.0 / 32.0, 0.1, 0.25].map(left_with);
    assert!(left[0] == 100.0 && left.is_sorted_by(|more, less| more > less), "{left:?}");
}

#[test]
fn a_door_that_is_ajar_lets_air_out() {
    let (mut yard, air, _) = cabin();
    let front = yard.module("Front", &[FRONT], HULL);
    yard.object(front).entity_mut().unwrap().class = "sliding_door".into();
    yard.set(front, "frame", "");
    yard.set(front, "distance", 0.04);
    let mut world = in_vacuum(&yard);
    assert_eq!(world.pressure_in(air), Some(100.0));
    world.send(front, "open", "");
    world.run_for(2.0);
    assert!((50.0..90.0).contains(&world.pressure_in(air).unwrap()), "{:?}", world.pressure_in(air));
}
