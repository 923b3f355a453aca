//! The solution of the showcase. Its level is made in the editor, from the templates Valley and Facility.

use glam::Vec3;
use transom_world::World;

use crate::facility;
use crate::pilot::{FORWARD, Pilot};
use crate::puzzle::Site;

/// Where the facility's origin is in the valley.
const STATION: Vec3 = Vec3::new(30.0, 4.5, -60.0);

pub fn solve(world: &mut World) {
    valley(world);
    let site = &mut Site { world, origin: STATION };
    yard(site);
    test_hall(site);
    turbine_hall(site);
    facility::solve_at(site);
}

fn valley(world: &mut World) {
    for (x, z) in [(-21.5, 33.0), (-26.5, 20.0), (-25.4, 14.6), (-27.0, 5.0), (-21.0, 0.0), (16.5, -1.25)] {
        world.walk_to(x, z);
    }
    // The blade is turned upright for the bars, and then level again.
    let (lower, upper) = ([19.25, 5.25, -1.5], [19.625, 6.0, -1.5]);
    for (button, bar) in [(2, lower), (2, lower), (1, lower), (1, upper), (2, upper), (2, upper)] {
        world.shoot_at(button, bar);
    }
    world.run_for(1.0);
    for (x, z) in [(18.0, 0.0), (28.0, 0.0), (35.0, -5.0)] {
        world.walk_to(x, z);
    }
}

fn yard(site: &mut Site) {
    site.walk_to(1.5, 43.0);
    site.walk_to(4.0, 38.0);
    site.shoot_at(1, [5.0, 2.5, 35.0]);
    site.world.run_for(2.0);
    site.walk_to(0.0, 34.0);
}

fn test_hall(site: &mut Site) {
    site.walk_to(0.0, 27.0);
    site.shoot_at(1, [-7.875, 1.2, 24.25]);
    site.shoot_at(2, [5.5, 5.7, 13.125]);
    site.walk_to(-7.0, 24.25);
    site.face([-12.0, 1.6, 24.25]);
    site.world.hold(FORWARD, 0.45);
    site.world.run_for(0.5);
    site.use_at([7.25, 4.8, 14.5]);
    for (x, z) in [(5.5, 17.5), (0.5, 17.75), (-2.0, 17.75)] {
        site.walk_to(x, z);
    }
    site.use_at([-3.5, 1.2, 17.75]);
    for (x, z) in [(-2.0, 16.0), (-6.0, 16.0), (-7.0, 17.75)] {
        site.walk_to(x, z);
    }
}

fn turbine_hall(site: &mut Site) {
    site.walk_to(-12.5, 18.5);
    site.shoot_at(1, [-11.5, 2.75, 29.875]);
    site.shoot_at(2, [-23.875, 2.75, 21.5]);
    site.face([-8.5, 3.5, 21.5]);
    site.world.run_for(7.5);

    site.shoot_at(1, [-15.0, 8.75, 13.125]);
    site.walk_to(-22.625, 17.0);
    site.walk_to(-22.625, 14.5);
    site.face([-18.0, 4.0, 26.0]);
    site.world.run_for(3.5);
    site.walk_to(-19.5, 15.75);
    site.shoot_at(2, [-19.5, 0.0625, 18.5]);
    site.face([-19.5, 8.6, 30.0]);
    site.world.hold(FORWARD, 0.2);
    site.world.run_for(2.5);

    site.walk_to(-18.0, 28.75);
    site.use_at([-18.0, 5.25, 30.0]);
    for (x, z) in [(-15.0, 21.0), (-10.0, 17.75), (-7.0, 17.75), (-5.5, 15.75), (0.0, 15.0), (0.0, 10.0)] {
        site.walk_to(x, z);
    }
}
