//! Where a portal fits, and the gun.

use transom_geometry::Ray;
use transom_world::{PlacementError, ViewSettings};

use super::*;

fn fit(world: &World, target: [f32; 3]) -> Result<Vec3, PlacementError> {
    let origin = Vec3::new(target[0], 1.6, 3.0);
    let fit =
        world.fit_portal(&Ray { origin, direction: (Vec3::from(target) - origin).normalize() }, None, false).unwrap();
    fit.error.map_or(Ok((fit.position * 200.0).round() / 200.0), Err)
}

#[test]
fn a_portal_is_nudged_until_it_fits_or_says_why_it_cannot() {
    let mut yard = Yard::new();
    // A wall of two brushes, one that is too narrow, a dark one, and one with a knob in the middle.
    for (from, to, material) in [
        (-9.0, -8.0, PANEL),
        (-8.0, -7.0, PANEL),
        (-6.0, -5.0, PANEL),
        (-5.0, -2.0, GREY),
        (0.0, 1.25, PANEL),
        (3.0, 9.0, PANEL),
    ] {
        yard.brush([from, 0.0, -1.0], [to, 3.0, 0.0], material);
    }
    yard.brush([0.5, 1.25, 0.0], [0.75, 1.5, 0.1], PANEL);
    yard.add("", portal([5.0, 1.5, 0.0], 0.0, 0.0));
    for (x, portalable) in [(12.0, true), (16.0, false)] {
        let file = transom_level::Placement { portalable, ..model("slab.dse", [x, 0.0, 0.0]) };
        yard.push("", Kind::Model(file));
    }
    let world = play(
        &yard.level(),
        &assets_with([("slab.dse", still_model("plaster", [boxes([[[-1.0, 0.0, -1.0], [1.0, 3.0, 0.0]]])]))]),
    );
    assert_eq!(fit(&world, [-8.0, 1.5, 0.0]), Ok([-8.0, 1.5, 0.0].into()));
    assert_eq!(fit(&world, [-8.95, 0.05, 0.0]), Ok([-8.375, 1.125, 0.0].into()));
    assert_eq!(fit(&world, [-7.1, 2.9, 0.0]), Ok([-7.625, 1.875, 0.0].into()));
    assert_eq!(fit(&world, [5.9, 1.5, 0.0]), Ok([6.25, 1.5, 0.0].into()));
    assert_eq!(fit(&world, [12.9, 1.5, 0.0]), Ok([12.375, 1.5, 0.0].into()));
    assert_eq!(fit(&world, [-5.5, 1.5, 0.0]), Err(PlacementError::TooSmall));
    assert_eq!([-3.0, 16.0].map(|x| fit(&world, [x, 1.5, 0.0])), [Err(PlacementError::NotPortalable); 2]);
    assert_eq!(
        fit(&world, [0.625, 2.0, 0.0])
            .map_err(|error| matches!(error, PlacementError::Obstructed | PlacementError::TooSmall)),
        Err(true)
    );
}

fn windows(world: &World) -> Vec<bool> {
    let frame = world.frame(&ViewSettings::new(
        transom_geometry::Camera::looking_at([0.0, 2.0, 4.9].into(), [0.0, 2.0, 0.0].into()),
        3.0,
    ));
    frame
        .main
        .windows
        .iter()
        .filter(|window| matches!(window.kind, transom_world::PortalKind::Portal { .. }))
        .map(|window| window.view.is_some())
        .collect()
}

#[test]
fn a_gun_is_picked_up_and_a_fizzler_blocks_its_shots_and_closes_its_portals() {
    let mut yard = room([0.0, 0.0, 4.0]);
    yard.add("", at("portal_gun", [0.0, 0.0, 2.0]).with("colours", "one"));
    let fizzler = yard.add("", boxed("fizzler", [-5.0, 0.0, -0.1], [5.0, 6.0, 0.1]));
    let partner = yard.add("", portal([3.0, 2.0, -5.0], 0.0, 0.0).with("pairs_with_gun", true).with("enabled", false));
    let mut world = yard.play();
    world.shoot_at(1, [0.0, 2.0, -5.0]);
    assert!(world.messages().is_empty() && windows(&world).is_empty());
    world.walk_to(0.0, 2.0);
    world.shoot_at(1, [0.0, 2.0, -5.0]);
    assert!(world.messages() == ["A fizzler blocks the shot"] && windows(&world).is_empty());
    world.send(fizzler, "disable", "");
    [(1, 0.0), (2, -3.0)].into_iter().for_each(|(portal, x)| world.shoot_at(portal, [x, 2.0, -5.0]));
    assert_eq!(windows(&world), [false]);
    world.send(partner, "enable", "");
    world.run_for(0.5);
    assert_eq!(windows(&world), [true, true]);
    world.send(fizzler, "enable", "");
    world.walk_to(0.0, -1.0);
    assert_eq!(windows(&world), [false]);
}
