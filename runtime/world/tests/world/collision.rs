use glam::{DQuat, DVec3, Vec2, Vec3};
use transom_core::Collider;
use transom_level::replay::Input;

use crate::stage::*;

#[test]
fn a_wide_floor_and_a_long_beam_hold_the_player_up() {
    for [x, y, z] in [[150.0, 0.25, 150.0], [500.0, 0.5, 0.25], [90_000.0, 0.001, 90_000.0]] {
        let mut stage = Stage::default();
        stage.solid(corners([-x, -y, -z], [x, 0.0, z]));
        stage.add(at("player_start", [0.0, 1.0, 0.0]));
        let mut world = stage.play();
        world.run_for(1.0);
        assert!(feet(&world).abs_diff_eq(Vec3::Y * 0.005, 1e-3), "{x} {y} {z}: {}", feet(&world));
    }
}

/// A prism, a frustum or a pyramid upside down, whose top is level and has its middle at the origin. Also the reach of
/// that top along X and Z.
fn random_brush(random: &mut fastrand::Rng, narrowest: f64) -> (Vec<DVec3>, DVec3) {
    let size = DVec3::from([(); 3].map(|()| match random.u8(..4) {
        0 => 1.0 / 64.0,
        1 => 2000.0,
        _ => (random.f64() * 17.0 - 6.0).exp2().min(2000.0),
    }))
    .max(DVec3::new(narrowest, 0.0, narrowest));
    let (sides, taper) = ([3, 4, 4, 4, 5, 6, 8, 24][random.usize(..8)], [0.0, 0.5, 1.0, 1.0][random.usize(..4)]);
    let circle = Vec::from_iter((0..sides).map(|side| {
        let (sin, cos) = ((f64::from(side) + 0.5) / f64::from(sides) * std::f64::consts::TAU).sin_cos();
        DVec3::new(cos, 0.0, sin)
    }));
    // Stretched to the size that was drawn, which a polygon within a circle falls short of.
    let [min, max] = [DVec3::min, DVec3::max].map(|extreme| circle.iter().copied().reduce(extreme).unwrap());
    let ring = circle.iter().map(|corner| (corner - min.midpoint(max)) / (max - min).with_y(1.0) * size);
    (ring.flat_map(|corner| [corner, corner * taper - DVec3::Y * size.y]).collect(), size / 4.0)
}

#[test]
fn a_player_and_a_cube_rest_on_top_of_any_brush() {
    let mut failures = Vec::new();
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        // At 95 km a corner is only placed to 8 mm, which leaves nothing of a top that is much narrower.
        let (points, reach) = random_brush(&mut random, if seed % 3 == 2 { 0.125 } else { 0.0 });
        let mut spread = || DVec3::from([(); 3].map(|()| random.f64() * 2.0 - 1.0));
        let (origin, spot, turn) = (spread(), (spread() * reach * 0.6).with_y(0.0), spread());
        let origin =
            origin * [DVec3::ZERO, DVec3::splat(2000.0), DVec3::new(95_000.0, 100.0, 95_000.0)][seed as usize % 3];
        // A cube would topple off a sloping edge, or off one whose place is too coarse.
        let is_broad = reach.x.min(reach.z) > 1.0;
        let rotation = DQuat::from_rotation_y(if seed % 5 == 0 { 0.0 } else { turn.y * 3.0 })
            * DQuat::from_rotation_x(if is_broad && seed % 2 == 0 { turn.x * 0.3 } else { 0.0 });
        let place = |point: DVec3| (origin + rotation * point).as_vec3();
        let (top, up) = (place(spot), (rotation * DVec3::Y).as_vec3());
        let grain = top.abs().max_element() * f32::EPSILON;
        let height_of = |point: Vec3| (point - top).dot(up);
        let drop = (top + Vec3::Y * (0.2 + turn.z.abs() as f32)).into();
        for is_player in [true, false] {
            let mut stage = Stage::default();
            stage.solid(Collider::hull(points.iter().copied().map(place).collect()));
            stage.add(at("player_start", if is_player { drop } else { (top + Vec3::Y * 500.0).into() }));
            let is_narrow = reach.x.min(reach.z) < 0.25;
            // Contacts are springs, on which a whole cube would keel over on a ridge of a finger's width.
            let side = if reach.x.min(reach.z) * 4.0 < 0.125 { 0.125 } else { CUBE };
            let foot = if is_narrow { (place(DVec3::ZERO) + Vec3::Y * 0.005).into() } else { drop };
            let cube = (!is_player).then(|| stage.cube_of(at("prop", foot), side));
            let mut world = stage.play();
            world.run_for(2.0);
            let (gap, is_still) = match cube.map(|cube| now(&world, cube)) {
                Some(cube) => (height_of(cube.center) - side / 2.0, cube.velocity.length() < 0.05),
                None => {
                    let lowest = 0.29 * (up.x.abs() + up.z.abs());
                    (height_of(feet(&world)) - lowest - 0.005, world.player().unwrap().grounded)
                }
            };
            if gap.abs() > 0.005 + grain || !is_still {
                failures
                    .push(format!("seed {seed}, player {is_player}: {gap} m off {} at {top} {is_still}", reach * 4.0));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn the_player_walks_evenly_over_a_vast_ramp_and_along_a_vast_wall() {
    let mut stage = Stage::default();
    let slab = corners([-1000.0, -0.02, -1000.0], [1000.0, 0.0, 1000.0]).points;
    stage.solid(Collider::hull(slab.iter().map(|point| point.with_y(point.y - point.z * 0.2)).collect()));
    stage.solid(corners([1.0, -500.0, -1000.0], [1.02, 500.0, 1000.0]));
    stage.add(at("player_start", [0.0, 0.1, 0.0]));
    let mut world = stage.play();
    world.run_for(0.5);
    for _ in 0..256 {
        world.step(&Input { walk: Vec2::new(0.3, 1.0), ..Input::default() });
        let feet = feet(&world);
        assert!(feet.x < 0.71 && (feet.y + (feet.z - 0.29) * 0.2 - 0.005).abs() < 0.005, "{feet}");
    }
    assert!(feet(&world).z < -17.0, "{}", feet(&world));
}

#[test]
fn a_cube_slides_over_a_mesh_as_over_a_brush() {
    let quad = |[a, b, c, d]: [[f32; 3]; 4]| [a, b, c, a, c, d].map(Vec3::from);
    let tile = |x: f32, z: f32, side: f32| {
        quad([[x, 0.0, z], [x, 0.0, z + side], [x + side, 0.0, z + side], [x + side, 0.0, z]])
    };
    let rows = || (-40..2).map(|row| row as f32);
    let tiles = Vec::from_iter(rows().flat_map(|z| [-1.0, 0.0].map(|x| tile(x, z, 1.0))).flatten());
    let wall = |z: f32| quad([[0.7, 0.0, z], [0.7, 1.0, z], [0.7, 1.0, z + 1.0], [0.7, 0.0, z + 1.0]]);
    let buried = |z: f32| quad([[-1.0, 0.0, z], [1.0, 0.0, z], [1.0, -1.0, z], [-1.0, -1.0, z]]);
    let meshes = [
        tiles.iter().copied().chain(rows().flat_map(wall)).collect(),
        tiles.iter().copied().chain(rows().flat_map(buried)).collect(),
        tiles.iter().chain(tiles.iter().rev()).copied().collect(),
        tile(-1000.0, -1005.0, 2000.0).to_vec(),
    ];
    let slide = |floor: Collider| {
        let mut stage = Stage::default();
        stage.solid(floor);
        stage.add(at("player_start", [-0.6, 0.0, 1.5]));
        let cube = stage.cube_of(at("prop", [0.3, 0.1, 0.0]).with("friction", 0.05), CUBE);
        let mut world = stage.play();
        world.run_for(1.0);
        world.send(cube, "launch", "6");
        world.run_for(10.0);
        now(&world, cube).position
    };
    let on_brush = slide(corners([-1.0, -1.0, -30.0], [1.0, 0.0, 2.0]));
    assert!(on_brush.z < -19.0, "{on_brush}");
    for (index, points) in meshes.into_iter().enumerate() {
        let triangles =
            (0..Vec::len(&points) as u32 / 3).map(|first| [0, 1, 2].map(|corner| first * 3 + corner)).collect();
        let on_mesh = slide(Collider { points, triangles });
        assert!(on_mesh.distance(on_brush) < 0.5, "{index}: {on_mesh}, not {on_brush}");
    }
}

#[test]
fn thousands_of_props_at_one_spot_are_cut_down_to_a_named_limit() {
    let mut stage = Stage::with_start([0.0, 0.0, 5.0]);
    (0..3000).for_each(|_| _ = stage.cube([0.0, 1.0, 0.0]));
    let mut world = stage.play();
    world.run_for(1.0);
    assert_eq!(world.loose_masses().count(), 16);
    assert_eq!(world.faults()[0].message, "At most 16 props may begin at one spot; 2984 more are left out");
}
