use glam::{UVec2, Vec2, Vec3};
use transom_core::{Id, Overlay};
use transom_geometry::Camera;
use transom_level::{Kind, Terrain};
use transom_world::ViewSettings;

use super::shows;
use crate::support::scenes::{block, differences, frame, model, world_with};
use crate::support::{CRATE, GREY, draw};

/// 128 m a side, with a ridge along X that is 14 m high.
fn ridge(hole_at: Option<UVec2>) -> Terrain {
    let mut terrain = Terrain::flat(2, 1.0);
    terrain.change_all(|place, _, sample| {
        sample.set_height((30.0 - (place.y as f32 - 56.0).abs()).clamp(0.0, 14.0) + (place.x as f32 * 0.2).sin());
        sample.hole = hole_at.is_some_and(|hole| place.x.abs_diff(hole.x) < 4 && place.y > 30).into();
    });
    terrain
}

#[test]
fn a_ridge_hides_what_is_behind_it_but_not_from_above_or_through_a_hole() {
    let is_shown = |hole, eye| {
        let world = world_with([], [Kind::Model(model(CRATE, [0.0, 1.0, -50.0])), Kind::Terrain(ridge(hole))]);
        shows(&frame(&world, eye, [0.0, 1.0, -50.0]), Id(1))
    };
    assert!(!is_shown(None, [3.0, 3.0, 40.0]) && is_shown(None, [3.0, 90.0, 40.0]));
    assert!(is_shown(Some(UVec2::splat(64)), [3.0, 3.0, 40.0]));
}

#[test]
fn an_opaque_brush_hides_outdoors_though_it_is_detail_and_glass_does_not() {
    let is_shown = |material| {
        let Kind::Brush(mut wall) = block([-5.0, 0.0, 0.0], [5.0, 4.0, 1.0], material) else { unreachable!() };
        wall.detail = true;
        let world = world_with([], [Kind::Model(model(CRATE, [0.0, 0.0, -5.0])), Kind::Brush(wall)]);
        shows(&frame(&world, [0.0, 1.0, 6.0], [0.0, 1.0, 0.0]), Id(1))
    };
    assert_eq!([GREY, "starter/tools/glass.png"].map(is_shown), [false, true]);
}

#[test]
fn sixty_cameras_outdoors_see_the_same_with_culling_and_without() {
    let (mut random, ground) = (fastrand::Rng::with_seed(5), ridge(None));
    let mut on_ground = |height: f32| {
        let at = Vec2::new(random.f32(), random.f32()) * 120.0 - 60.0;
        Vec3::new(at.x, ground.surface(at).unwrap().0 + height * random.f32(), at.y)
    };
    let mut objects = vec![Kind::Terrain(ground.clone())];
    for _ in 0..150 {
        let [corner, place] = [on_ground(0.0), on_ground(1.0)].map(|point| point.as_dvec3());
        let Kind::Brush(mut wall) = block(corner.into(), (corner + glam::DVec3::new(6.0, 4.0, 1.0)).into(), GREY)
        else {
            unreachable!()
        };
        wall.detail = true;
        objects.extend([Kind::Brush(wall), Kind::Model(model(CRATE, place.into()))]);
    }
    let (world, mut models) = (world_with([], objects), [0; 2]);
    for index in 0..60 {
        let on = ViewSettings::new(Camera::looking_at(on_ground(3.0) + Vec3::Y * 0.3, on_ground(3.0)), 1.0);
        let frames = [on, ViewSettings { occlusion: false, ..on }].map(|viewing| world.frame(&viewing));
        let [one, other] = frames.each_ref().map(|frame| draw(frame, &Overlay::default()).0);
        assert!(one == other, "camera {index}: {} pixels differ", differences(&one, &other));
        models = [0, 1].map(|side| models[side] + 150 - frames[side].main.culled.models_out_of_view);
    }
    assert!(models[0] * 3 < models[1] * 2, "{models:?}");
}
