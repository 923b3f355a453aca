//! Lights, shadows, the sky and decals, checked at known points and against reference pictures.

use glam::DVec3;
use transom_core::Texture;
use transom_level::Kind;
use transom_world::{Quality, ViewSettings};

use crate::support::scenes::*;
use crate::support::*;

const WHITE: &str = "starter/materials/plaster.png";
const BALL: &str = "starter/models/ball.dse";

fn pillar() -> Kind {
    block([-0.5, 0.0, -0.5], [0.5, 2.0, 0.5], WHITE)
}

/// A room of 8 by 3 by 8 m under the sun, with a volume that makes it indoors.
fn sealed_room() -> Vec<Kind> {
    let mut volume = entity("light_volume", [0.0, 1.5, 0.0], [0.0; 3]);
    volume.transform.scale = DVec3::new(8.5, 3.5, 8.5);
    let walls = [
        [[-5.0, 3.0, -5.0], [5.0, 4.0, 5.0]],
        [[-5.0, 0.0, -5.0], [-4.0, 3.0, 5.0]],
        [[4.0, 0.0, -5.0], [5.0, 3.0, 5.0]],
        [[-4.0, 0.0, -5.0], [4.0, 3.0, -4.0]],
        [[-4.0, 0.0, 4.0], [4.0, 3.0, 5.0]],
    ];
    walls.map(|[min, max]| block(min, max, WHITE)).into_iter().chain([floor(), sun(), Kind::Entity(volume)]).collect()
}

#[test]
fn the_sun_casts_a_shadow_at_every_quality() {
    let world = world_with([], [floor(), pillar(), sun()]);
    for quality in Quality::ALL {
        let frame = world.frame(&ViewSettings { quality, ..viewing([-1.0, 4.0, 4.0], [-0.5, 0.0, 0.0]) });
        let picture = picture(&frame);
        let [shaded, lit] = [[-1.5, 0.0, -0.8], [1.3, 0.0, 0.8]].map(|point| color_at(&frame, &picture, point)[0]);
        assert!(lit > shaded + 30 && shaded > 40, "{quality:?}: {lit} in the sun and {shaded} out of it");
        assert_looks_like(&format!("sun_{}", quality.name()), &picture);
    }
}

#[test]
fn a_sealed_room_is_dark_until_a_light_makes_even_its_corners_and_metal_readable() {
    let mut objects = sealed_room();
    objects.extend([pillar(), Kind::Model(model(BALL, [1.5, 0.0, 0.5]))]);
    let look = |objects: &[Kind]| frame(&world_with([], objects.to_vec()), [0.0, 1.8, 3.8], [0.0, 0.8, 0.0]);
    assert!(picture(&look(&objects)).texels.iter().all(|texel| texel[..3].iter().all(|channel| *channel < 8)));

    objects.push(Kind::Entity(entity("point_light", [1.5, 2.2, 1.5], [0.0; 3])));
    let frame = look(&objects);
    let picture = picture(&frame);
    let red = |point| color_at(&frame, &picture, point)[0];
    let [lit, shaded, corner, metal] =
        [[0.2, 0.0, 1.3], [-1.2, 0.0, -1.2], [-3.8, 2.8, -4.0], [1.4, 0.3, 0.95]].map(red);
    assert!(lit > shaded + 30 && corner > 25 && metal > 25, "{lit}, {shaded}, {corner}, {metal}");
    assert_looks_like("point_light", &picture);
}

#[test]
fn a_spot_light_keeps_to_its_cone_and_casts_a_shadow() {
    let mut objects = sealed_room();
    let spot = entity("spot_light", [0.0, 2.9, 0.0], [-90.0, 0.0, 0.0]).with("cone", 90.0).with("softness", 0.1);
    objects.extend([Kind::Entity(spot), block([0.2, 1.0, -0.3], [0.8, 1.1, 0.3], WHITE)]);
    let frame = frame(&world_with([], objects), [0.0, 2.5, 3.9], [0.0; 3]);
    let picture = picture(&frame);
    let [lit, shaded, outside] =
        [[-0.8, 0.0, 0.1], [0.8, 0.0, 0.1], [-1.5, 0.0, -3.4]].map(|point| color_at(&frame, &picture, point)[0]);
    assert!(lit > shaded + 40 && lit > outside + 40, "{lit}, {shaded}, {outside}");
    assert_looks_like("spot_light", &picture);
}

#[test]
fn each_of_500_lights_shines_on_its_own_patch() {
    let place = |index: u32| [f64::from(index % 25) * 2.0 - 24.0, 0.3, f64::from(index / 25) * 2.0 - 19.0];
    let light = |index| {
        let color = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]][index as usize % 2];
        Kind::Entity(
            entity("point_light", place(index), [0.0; 3])
                .with("range", 1.2)
                .with("brightness", 6.0)
                .with("color", color),
        )
    };
    let world = world_with([], (0..500).map(light).chain([block([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0], GREY)]));
    let frame = frame(&world, [0.0, 46.0, 0.1], [0.0; 3]);
    let picture = picture(&frame);
    assert_eq!(frame.main.lights.len(), 500);
    for index in 0..500 {
        let [x, _, z] = place(index).map(|coordinate| coordinate as f32);
        let color = color_at(&frame, &picture, [x, 0.0, z]);
        assert!(color[index as usize % 2] > color[1 - index as usize % 2] + 20, "light {index}: {color:?}");
    }
}

#[test]
fn a_sky_box_turns_and_tints_and_clouds_drift() {
    let ahead_is_red =
        Texture::from_fn(64, 32, |x, _| if (16..48).contains(&x) { [255, 0, 0, 255] } else { [0, 255, 0, 255] });
    let sky = |yaw, tint: [f64; 3]| {
        let skybox = entity("skybox", [0.0; 3], [0.0, yaw, 0.0]).with("image", "sky.png").with("tint", tint);
        let world = world_with([("sky.png", ahead_is_red.to_png())], [Kind::Entity(skybox)]);
        let frame = frame(&world, [0.0; 3], [0.0, 0.2, -1.0]);
        color_at(&frame, &picture(&frame), [0.0, 2.0, -10.0]).map(|channel| channel > 128)
    };
    assert_eq!(
        [sky(0.0, [1.0; 3]), sky(180.0, [1.0; 3]), sky(0.0, [0.0, 1.0, 0.0])],
        [[true, false, false], [false, true, false], [false; 3]]
    );

    let mut world = world_with([], [sun(), Kind::Entity(entity("clouds", [0.0; 3], [0.0; 3]).with("speed", 100.0))]);
    let look = |world: &_| picture(&frame(world, [0.0; 3], [1.0, 0.6, 0.6]));
    let first = look(&world);
    assert_looks_like("sky", &first);
    world.run_for(0.5);
    assert!(differences(&first, &look(&world)) > 1000);
}

#[test]
fn a_decal_follows_a_step_and_stays_in_its_box() {
    let mut decal = entity("decal", [0.0, 0.25, 0.0], [-70.0, 0.0, 0.0]).with("material", "red.material");
    decal.transform.scale = DVec3::new(2.0, 2.0, 2.0);
    let step = block([-3.0, 0.0, -3.0], [3.0, 0.5, 0.0], WHITE);
    let files = [("red.material", material(r#""color": [1, 0, 0]"#))];
    let frame = frame(&world_with(files, [floor(), step, sun(), Kind::Entity(decal)]), [1.0, 3.0, 3.0], [0.0; 3]);
    let picture = picture(&frame);
    let is_red = |point| matches!(color_at(&frame, &picture, point), [100..=255, 0..60, _]);
    let points = [[0.0, 0.5, -0.5], [0.0, 0.0, 0.5], [0.0, 0.25, 0.0], [1.3, 0.0, 0.5], [0.0, 0.5, -1.5]];
    assert_eq!(points.map(is_red), [true, true, true, false, false]);
    assert_looks_like("decal", &picture);
}

#[test]
fn at_a_grazing_angle_a_decal_covers_its_floor_and_stays_behind_a_wall() {
    let mut decal = entity("decal", [0.0, 0.0, -40.0], [-90.0, 0.0, 0.0]).with("material", "red.material");
    decal.transform.scale = DVec3::new(8.0, 80.0, 0.5);
    let green_floor = || block([-4.0, -1.0, -80.0], [4.0, 0.0, 0.5], "green.material");
    let files = [("red.material", "[1, 0, 0]"), ("green.material", "[0, 1, 0]")]
        .map(|(name, color)| (name, material(&format!(r#""color": {color}, "unlit": true"#))));
    let walled = world_with(
        files.clone(),
        [green_floor(), block([-4.0, 0.0, 0.0], [4.0, 30.0, 0.5], WHITE), Kind::Entity(decal.clone())],
    );
    for step in 1..=30 {
        let seen = picture(&frame(&walled, [0.0, step as f32 * 0.02, 6.0], [0.0, 0.003 * step as f32, 0.0]));
        assert_eq!(count_color(&seen, [1, 0, 0]), 0, "at step {step}");
    }
    decal.transform.scale = DVec3::new(9.0, 82.0, 0.5);
    let open = world_with(files, [green_floor(), Kind::Entity(decal)]);
    for eye in [[0.3, 0.5, -1.0], [1.0, 2.0, -1.0], [1.0, 60.0, -5.0], [0.0, 300.0, -30.0]] {
        let seen = picture(&frame(&open, eye, [0.0, 0.0, -40.0]));
        assert!(count_color(&seen, [1, 0, 0]) > 50 && count_color(&seen, [0, 1, 0]) == 0, "from {eye:?}");
    }
}

#[test]
fn a_polished_floor_indoors_mirrors_the_light_on_a_wall() {
    let mut objects = sealed_room();
    let spot = entity("spot_light", [0.0, 1.5, 0.0], [0.0; 3]).with("cone", 30.0).with("brightness", 6.0);
    objects.extend([Kind::Entity(spot), block([-4.0, 0.0, -4.0], [4.0, 0.05, 4.0], "mirror.material")]);
    let files = [("mirror.material", material(r#""metal": 1, "roughness": 0.1"#))];
    let frame = frame(&world_with(files, objects), [0.0, 1.5, 2.0], [0.0, 0.0, -3.0]);
    let picture = picture(&frame);
    let [mirrored, beside] = [[0.0, 0.05, -1.0], [1.4, 0.05, -1.0]].map(|point| color_at(&frame, &picture, point)[0]);
    assert!(mirrored > beside + 40, "{mirrored} and {beside}");
    assert_looks_like("polished_floor", &picture);
}
