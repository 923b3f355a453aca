//! Views through portals, mirrors and monitors.

use transom_core::{Bounds, Depth, Overlay, Texture};
use transom_world::{Quality, ViewSettings};

use super::*;

const MAGENTA: &str = "magenta.material";

fn assets() -> transom_assets::Assets {
    let unlit = |color: &str| material(&format!(r#""color": {color}, "unlit": true"#));
    assets_with([
        (MAGENTA, unlit("[1, 0, 1]")),
        ("red.material", unlit("[1, 0, 0]")),
        ("smoke.aur", blob_script([0, 1, 0]).into()),
    ])
}

fn magenta(picture: &Texture) -> usize {
    picture.texels.iter().filter(|[r, g, b, _]| r.min(b).saturating_sub(*g) > 60).count()
}

#[test]
fn crossing_by_millimetres_shows_nothing_of_what_is_behind_the_wall_and_no_jump() {
    let ways = [
        (0.0, Vec2::Y, Quality::Low),
        (90.0, Vec2::X, Quality::Low),
        (180.0, Vec2::NEG_Y, Quality::Low),
        (-40.0, Vec2::from_angle(130f32.to_radians()), Quality::Medium),
    ];
    for (yaw, walk, quality) in ways {
        let mut yard = room([0.1, 0.0, -4.6]);
        yard.object(Id(7)).transform_mut().unwrap().rotation.y = yaw;
        yard.brush([-5.0, -1.0, -7.0], [5.0, 7.0, -5.01], MAGENTA);
        yard.brush([5.01, -1.0, -5.0], [7.0, 7.0, 5.0], MAGENTA);
        yard.push("", Kind::Model(model(CRATE, [2.0, 0.0, -2.0])));
        yard.add("", at("point_light", [3.0, 3.0, 0.0]).with("range", 14.0));
        pair(
            &mut yard,
            portal([0.0, 1.125, -5.0], 0.0, 0.0),
            portal([5.0, 1.125, 1.0], 0.0, -90.0).with("color", vec![1.0, 0.55, 0.12]),
        );
        let outside = ["sky_color", "horizon_color", "ground_color"].map(|name| (name, vec![1.0, 0.0, 1.0].into()));
        let mut world = play(&level_with(&yard, &[&outside[..], &[("ambient", 0.0.into())]].concat()), &assets());
        let (input, mut last) = (Input { walk: walk * 0.144 / 5.0, ..Input::default() }, None::<(Vec3, Texture)>);
        while world.me().feet.z > -4.93 {
            world.step(&input);
        }
        world.advance(1.0 / 144.0, &input);
        let mut jumps = 0;
        for step in 0..145 {
            world.advance(1.0 / 144.0, &input);
            let camera = world.player_camera().unwrap();
            if quality > Quality::Low && !(60..95).contains(&step) {
                continue;
            }
            let shown = picture(&world.frame(&ViewSettings { quality, ..ViewSettings::new(camera, 1.0) }));
            assert_eq!(magenta(&shown), 0, "at {} facing {yaw}", camera.position);
            if let Some((eye, before)) =
                last.replace((camera.position, shown.clone())).filter(|(eye, _)| eye.distance(camera.position) > 0.0011)
            {
                jumps += 1;
                let changed = differences(&before, &shown);
                assert!(
                    eye.distance(camera.position) > 1.0 && changed < 256,
                    "{changed} texels from {eye} to {} facing {yaw}",
                    camera.position
                );
            }
        }
        assert_eq!(jumps, 1, "facing {yaw}");
    }
}

fn facing_portals(settings: &[(&str, transom_core::Value)]) -> World {
    let mut yard = room([0.2, 0.0, -2.5]);
    yard.add("", at("point_light", [0.0, 4.0, 0.0]).with("range", 14.0));
    yard.add("", at("prop", [0.1, 0.0, -4.9]));
    pair(&mut yard, portal([0.0, 1.125, -5.0], 0.0, 0.0), portal([0.0, 1.125, 5.0], 0.0, 180.0));
    let mut world = play(&level_with(&yard, settings), &assets());
    world.run_for(0.25);
    world
}

#[test]
fn facing_portals_show_nine_views_and_no_tenth_and_keep_to_their_budget() {
    let seen = |world: &World| world.frame(&ViewSettings::new(world.player_camera().unwrap(), 1.0));
    let frame = seen(&facing_portals(&[]));
    assert_eq!(Vec::from_iter(frame.through.iter().map(|view| view.stencil_level)), Vec::from_iter(1..=9));
    assert!(matches!(frame.through[8].windows[..], [last] if last.view.is_none()));
    assert!(frame.through.windows(2).all(|pair| pair[1].scissor[0].cmpgt(pair[0].scissor[0]).all()));
    assert_looks_like("facing_portals", &picture(&frame));
    assert_eq!(seen(&facing_portals(&[("portal_depth", 3.into())])).through.len(), 3);
    assert_eq!(seen(&facing_portals(&[("portal_views", 5.into())])).through.len(), 5);
    let world = facing_portals(&[]);
    let unculled =
        world.frame(&ViewSettings { culling: false, ..ViewSettings::new(world.player_camera().unwrap(), 1.0) });
    assert!(picture(&unculled) == picture(&frame));
}

#[test]
fn what_straddles_is_drawn_on_both_sides_in_one_pose() {
    let mut world = facing_portals(&[]);
    world.walk_to(-0.1, -4.85);
    let view = world.frame(&ViewSettings { culling: false, ..viewing([4.0, 3.0, 0.0], [0.0; 3]) }).main;
    let halves: Vec<_> = view.copies.iter().filter(|copies| copies.pose.is_some()).collect();
    let [near, far] = halves[..] else { panic!("{} parts", halves.len()) };
    assert!(std::sync::Arc::ptr_eq(near.pose.as_ref().unwrap(), far.pose.as_ref().unwrap()));
    assert!((near.clip_plane.unwrap().z + far.clip_plane.unwrap().z).abs() < 1e-4);
}

#[test]
fn smoke_behind_a_pillar_in_the_far_room_stays_hidden_and_only_what_is_in_the_outline_is_submitted() {
    for has_pillar in [false, true] {
        let mut yard = room([0.0, 0.0, -3.0]);
        yard.brush([90.0, -1.0, -30.0], [110.0, 0.0, 0.0], GREY);
        yard.add("", at("emitter", [100.0, 1.6, -12.0]).with("script", "smoke.aur"));
        yard.brush([98.5, 0.0, -8.0], [101.5, if has_pillar { 4.0 } else { 0.1 }, -7.0], GREY);
        let [inside, outside] = [100.5, 106.0].map(|x| yard.push("", Kind::Model(model(CRATE, [x, 0.0, -5.0]))));
        pair(&mut yard, portal([0.0, 1.125, -5.0], 0.0, 0.0), portal([100.0, 1.125, 0.0], 0.0, 180.0));
        let mut world = play(&yard.level(), &assets());
        world.run_for(0.5);
        let seen = frame(&world, [0.0, 1.6, -3.0], [0.0, 1.6, -5.0]);
        assert_eq!(count_color(&picture(&seen), [0, 1, 0]) > 50, !has_pillar);
        let submitted: Vec<Id> =
            seen.through[0].copies.iter().flat_map(|copies| copies.places()).map(|place| place.id).collect();
        assert!(submitted.contains(&inside) && !submitted.contains(&outside));
        assert!(frame(&world, [0.0, 1.6, -3.0], [0.0, 1.6, 5.0]).through.is_empty());
    }
}

#[test]
fn a_mirror_shows_the_room_reversed_and_a_monitor_shows_its_camera() {
    let mut yard = room([0.0, 0.0, 4.0]);
    yard.brush([1.0, 0.0, 1.0], [2.0, 3.0, 2.0], "red.material");
    yard.push("", Kind::Model(model(FIGURE, [-1.0, 0.0, -3.0])));
    yard.add("", at("point_light", [0.0, 4.0, -3.0]).with("range", 14.0));
    yard.add("", boxed("mirror", [-2.5, 0.0, -5.0], [2.5, 3.0, -4.97]));
    let camera = yard.add("", entity("camera", [1.5, 1.5, 4.5], [0.0; 3]));
    yard.add("", boxed("monitor", [-1.5, 3.25, -5.0], [1.5, 5.0, -4.97]).with("camera", camera.to_value()));
    let world = play(&yard.level(), &assets());
    let seen = frame(&world, [0.0, 2.0, 0.0], [0.0, 2.5, -5.0]);
    let shown = picture(&seen);
    let is_red = |point| matches!(color_at(&seen, &shown, point), [200..=255, 0..60, 0..60]);
    assert!(
        is_red([1.5, 1.5, -11.5])
            && !is_red([-1.5, 1.5, -11.5])
            && is_red([0.0, 4.1, -5.0])
            && !is_red([1.3, 4.1, -5.0])
    );
    assert_looks_like("mirror_and_monitor", &shown);
}

#[test]
fn marks_show_through_a_portal_unless_they_lie_behind_its_exit() {
    let mut yard = room([0.0, 0.0, -3.0]);
    pair(&mut yard, portal([0.0, 1.125, -5.0], 0.0, 0.0), portal([5.0, 1.125, 3.0], 0.0, -90.0));
    let world = play(&yard.level(), &assets());
    let frame = world.frame(&ViewSettings::new(world.player_camera().unwrap(), 1.0));
    let shown_at = |x: f32| {
        let mut overlay = Overlay::default();
        overlay.wire_box(Bounds::around(Vec3::new(x, 1.5, 3.0), 0.1), [255, 0, 255, 255], 3.0, Depth::Tested);
        magenta(&draw(&frame, &overlay).0)
    };
    assert!(shown_at(4.0) > 20);
    assert_eq!(shown_at(5.5), 0);
}
