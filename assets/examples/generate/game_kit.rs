//! The models of the classes in `starter/scripts`, and the facility's machines. Each faces -Z, and beams run 1 m up.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Affine3A;
use transom_codecs::dse::Dse;

use crate::kit::{self, LAMPS, around, glowing, solid};
use crate::shapes::Builder;
use crate::shapes::Paint::{self, Iron, Ivory, Orange, Stone, Teal};

const RED: &str = "indicator_red";
const GREEN: &str = "indicator_green";
const ALARM: &[&str] = &["indicator_idle", RED];
/// The three colours of keys, and that of a door that is unlocked.
const LOCKS: &[&str] = &[RED, "indicator_idle", "indicator_lit", GREEN];

pub fn all() -> Vec<(&'static str, Dse)> {
    kit::build(&[
        ("laser", laser, &["laser", "steel"]),
        ("laser_beam", |builder| beam(builder, 0.018), &["laser"]),
        ("sight_beam", |builder| beam(builder, 0.004), &[RED]),
        ("laser_stand", stand, LAMPS),
        ("laser_mirror", mirror, &["silver"]),
        ("laser_receiver", receiver, &["indicator_idle", GREEN]),
        ("medkit", medkit, &[GREEN]),
        ("key_card", key_card, &LOCKS[..3]),
        ("locked_door", locked_door, LOCKS),
        ("locked_door_frame", locked_door_frame, LOCKS),
        ("checkpoint", checkpoint, &["indicator_idle", GREEN]),
        ("turret", turret, ALARM),
        ("turret_legs", turret_legs, &[]),
        ("chaser", chaser, ALARM),
        ("terminal", terminal, &["screen", GREEN]),
        ("reactor_core", reactor_core, &["energy", "indicator_idle"]),
        ("reactor_frame", reactor_frame, &["indicator_lit", "indicator_idle"]),
        ("pipe", pipe, &[]),
    ])
}

fn placed(builder: &mut Builder, placement: Affine3A, add: impl FnOnce(&mut Builder)) {
    let before = builder.placement;
    builder.placement = before * placement;
    add(builder);
    builder.placement = before;
}

/// From a point, with up along -Z.
fn forward(from: [f32; 3]) -> Affine3A {
    Affine3A::from_translation(from.into()) * Affine3A::from_rotation_x(-FRAC_PI_2)
}

/// About a point, by radians toward +Z.
fn tilted(at: [f32; 3], radians: f32) -> Affine3A {
    Affine3A::from_translation(at.into()) * Affine3A::from_rotation_x(radians)
}

fn ball(builder: &mut Builder, height: f32, radius: f32, paint: Paint) {
    let rings = (0..=8).map(|ring| (0.1 + (PI - 0.2) * ring as f32 / 8.0).sin_cos());
    builder.lathe(&Vec::from_iter(rings.map(|(sin, cos)| (sin * radius, height - cos * radius))), paint);
}

fn stand(builder: &mut Builder) {
    solid(builder, |builder| builder.lathe(&[(0.4, 0.0), (0.4, 0.05), (0.3, 0.13)], Iron));
    solid(builder, |builder| builder.lathe(&[(0.17, 0.13), (0.11, 0.3), (0.11, 0.52), (0.16, 0.58)], Ivory));
    glowing(builder, |builder| builder.lathe(&[(0.165, 0.58), (0.165, 0.605)], Iron));
    builder.lathe(&[(0.18, 0.605), (0.18, 0.64), (0.1, 0.67)], Iron);
    around(builder, 4, |builder| builder.block([0.0, 0.07, 0.33], [0.14, 0.13, 0.2], Orange));
}

fn laser(builder: &mut Builder) {
    stand(builder);
    for x in [-0.22, 0.22] {
        builder.block([x, 0.86, 0.0], [0.05, 0.44, 0.2], Orange);
    }
    builder.block([0.0, 0.68, 0.0], [0.48, 0.06, 0.2], Iron);
    placed(builder, forward([0.0, 1.0, 0.42]), |builder| {
        solid(builder, |builder| builder.lathe(&[(0.12, 0.0), (0.19, 0.08), (0.19, 0.55), (0.14, 0.62)], Ivory));
        glowing(builder, |builder| builder.lathe(&[(0.07, 0.62), (0.07, 0.8), (0.04, 0.92)], Iron));
        for along in [0.64, 0.71, 0.78] {
            builder.lathe(&[(0.125, along), (0.125, along + 0.035)], Iron);
        }
        builder.lathe(&[(0.1, 0.84), (0.07, 0.9)], Iron);
        builder.lathe(&[(0.2, 0.14), (0.2, 0.2)], Iron);
    });
}

fn beam(builder: &mut Builder, radius: f32) {
    builder.placement = forward([0.0; 3]);
    glowing(builder, |builder| builder.lathe(&[(radius, 0.0), (radius, 1.0)], Iron));
}

fn mirror(builder: &mut Builder) {
    builder.hull([0.0, 1.05, 0.0], [0.8, 0.76, 0.03]);
    glowing(builder, |builder| builder.block([0.0, 1.05, 0.0], [0.72, 0.66, 0.03], Iron));
    around(builder, 2, |builder| builder.block([0.38, 1.05, 0.0], [0.06, 0.5, 0.08], Orange));
    around(builder, 2, |builder| builder.block([0.37, 1.05, 0.0], [0.04, 0.74, 0.05], Iron));
    for y in [0.7, 1.4] {
        builder.block([0.0, y, 0.0], [0.78, 0.05, 0.05], Iron);
    }
}

fn receiver(builder: &mut Builder) {
    stand(builder);
    builder.lathe(&[(0.1, 0.66), (0.24, 0.76), (0.24, 0.8)], Ivory);
    solid(builder, |builder| glowing(builder, |builder| ball(builder, 1.0, 0.2, Iron)));
    builder.lathe(&[(0.24, 1.2), (0.24, 1.24), (0.1, 1.32)], Ivory);
    builder.placement = Affine3A::from_rotation_y(PI / 4.0);
    around(builder, 4, |builder| builder.block([0.0, 1.0, 0.24], [0.05, 0.5, 0.05], Teal));
}

fn medkit(builder: &mut Builder) {
    builder.block([0.0, 0.4, 0.0], [0.46, 0.32, 0.16], Ivory);
    builder.block([0.0, 0.6, 0.0], [0.2, 0.03, 0.04], Iron);
    around(builder, 2, |builder| {
        builder.block([0.2, 0.4, 0.0], [0.08, 0.34, 0.18], Teal);
        builder.block([0.085, 0.575, 0.0], [0.03, 0.05, 0.04], Iron);
    });
    for size in [[0.2, 0.065, 0.172], [0.065, 0.2, 0.174]] {
        glowing(builder, |builder| builder.block([0.0, 0.4, 0.0], size, Iron));
    }
}

fn key_card(builder: &mut Builder) {
    builder.placement = Affine3A::from_translation([0.0, 0.4, 0.0].into()) * Affine3A::from_rotation_z(0.3);
    builder.block([0.0; 3], [0.42, 0.27, 0.025], Ivory);
    glowing(builder, |builder| builder.block([0.0, 0.065, 0.0], [0.425, 0.09, 0.03], Iron));
    builder.block([-0.12, -0.055, 0.0], [0.09, 0.075, 0.032], Orange);
    for y in [-0.035, -0.075] {
        builder.block([0.07, y, 0.0], [0.2, 0.018, 0.03], Iron);
    }
}

fn locked_door(builder: &mut Builder) {
    solid(builder, |builder| builder.block([0.0, 1.375, 0.0], [2.0, 2.75, 0.12], Iron));
    for y in [0.55, 2.25] {
        builder.block([0.0, y, 0.0], [1.84, 0.8, 0.17], Stone);
    }
    around(builder, 2, |builder| {
        builder.block([0.66, 1.4, 0.0], [0.52, 0.74, 0.17], Stone);
        glowing(builder, |builder| builder.block([0.6, 1.4, 0.0], [0.56, 0.06, 0.18], Iron));
    });
    builder.block([0.0, 1.4, 0.0], [0.62, 0.74, 0.2], Ivory);
    builder.block([0.0, 1.4, 0.0], [0.46, 0.58, 0.21], Iron);
    // A padlock.
    glowing(builder, |builder| {
        builder.block([0.0, 1.32, 0.0], [0.28, 0.22, 0.225], Iron);
        builder.block([0.0, 1.57, 0.0], [0.18, 0.04, 0.22], Iron);
        around(builder, 2, |builder| builder.block([0.075, 1.49, 0.0], [0.04, 0.16, 0.221], Iron));
    });
}

fn locked_door_frame(builder: &mut Builder) {
    kit::door_frame(builder);
    around(builder, 2, |builder| {
        builder.block([1.15, 1.3, 0.32], [0.22, 0.34, 0.08], Ivory);
        builder.block([1.15, 1.23, 0.35], [0.15, 0.025, 0.04], Iron);
        glowing(builder, |builder| builder.block([1.15, 1.36, 0.35], [0.14, 0.09, 0.03], Iron));
    });
}

fn checkpoint(builder: &mut Builder) {
    builder.lathe(&[(0.85, 0.0), (0.8, 0.03)], Iron);
    glowing(builder, |builder| builder.lathe(&[(0.7, 0.02), (0.69, 0.036)], Iron));
    builder.lathe(&[(0.64, 0.02), (0.62, 0.042)], Iron);
    around(builder, 4, |builder| builder.block([0.76, 0.025, 0.0], [0.26, 0.05, 0.16], Ivory));
    // Chevrons, for the way that the player will face.
    for (z, side) in [-0.25, 0.05].into_iter().flat_map(|z| [(z, -1.0), (z, 1.0)]) {
        let arm = Affine3A::from_translation([0.0, 0.04, z].into()) * Affine3A::from_rotation_y(side * PI / 4.0);
        placed(builder, arm, |builder| {
            glowing(builder, |builder| builder.block([0.0, 0.0, 0.16], [0.08, 0.014, 0.4], Iron))
        });
    }
}

fn turret(builder: &mut Builder) {
    builder.hull([0.0, 1.0, 0.0], [0.5, 0.46, 0.5]);
    ball(builder, 1.0, 0.24, Ivory);
    builder.block([0.0, 1.3, 0.1], [0.015, 0.24, 0.015], Iron);
    for x in [-0.27, 0.27] {
        builder.block([x, 1.0, 0.02], [0.1, 0.26, 0.36], Orange);
        for y in [0.94, 1.06] {
            placed(builder, forward([x, y, -0.15]), |builder| {
                builder.lathe(&[(0.025, 0.0), (0.025, 0.2), (0.035, 0.21), (0.035, 0.27)], Iron)
            });
        }
    }
    builder.placement = forward([0.0, 1.0, -0.18]);
    builder.lathe(&[(0.14, 0.0), (0.12, 0.08)], Iron);
    glowing(builder, |builder| builder.lathe(&[(0.08, 0.07), (0.05, 0.1)], Iron));
}

fn turret_legs(builder: &mut Builder) {
    builder.hull([0.0, 0.37, 0.0], [0.4, 0.74, 0.4]);
    builder.lathe(&[(0.05, 0.42), (0.12, 0.5), (0.12, 0.62), (0.07, 0.68), (0.07, 0.8)], Iron);
    around(builder, 3, |builder| {
        placed(builder, tilted([0.0, 0.3, 0.27], -0.6), |builder| {
            builder.block([0.0; 3], [0.05, 0.7, 0.05], Iron);
            builder.block([0.0, 0.12, 0.01], [0.09, 0.36, 0.08], Ivory);
        });
        builder.block([0.0, 0.02, 0.47], [0.12, 0.04, 0.16], Iron);
    });
}

fn chaser(builder: &mut Builder) {
    builder.hull([0.0, 0.8, 0.0], [0.6, 1.1, 0.6]);
    ball(builder, 0.26, 0.26, Iron);
    builder.lathe(&[(0.33, 0.26), (0.35, 0.34), (0.24, 0.56)], Orange);
    glowing(builder, |builder| builder.lathe(&[(0.2, 0.56), (0.2, 0.61)], Iron));
    builder.lathe(&[(0.22, 0.61), (0.32, 0.85), (0.3, 0.98), (0.14, 1.04)], Ivory);
    builder.block([0.0, 0.8, 0.28], [0.3, 0.34, 0.14], Iron);
    builder.lathe(&[(0.07, 1.03), (0.07, 1.12)], Iron);
    builder.block([0.0, 1.21, -0.02], [0.4, 0.22, 0.34], Ivory);
    builder.block([0.0, 1.21, -0.16], [0.35, 0.14, 0.1], Iron);
    glowing(builder, |builder| builder.block([0.0, 1.21, -0.2], [0.28, 0.05, 0.04], Iron));
    for x in [-0.38, 0.38] {
        builder.block([x, 0.9, 0.0], [0.16, 0.2, 0.22], Orange);
        builder.block([x, 0.74, 0.02], [0.07, 0.26, 0.08], Iron);
        placed(builder, forward([x, 0.64, 0.08]), |builder| {
            builder.lathe(&[(0.04, 0.0), (0.065, 0.05), (0.065, 0.3), (0.03, 0.34)], Ivory);
            glowing(builder, |builder| builder.lathe(&[(0.025, 0.34), (0.008, 0.52)], Iron));
        });
    }
}

fn terminal(builder: &mut Builder) {
    builder.hull([0.0, 0.75, 0.0], [0.9, 1.5, 0.5]);
    builder.block([0.0, 0.04, 0.0], [0.8, 0.08, 0.55], Iron);
    builder.block([0.0, 0.5, 0.06], [0.56, 0.9, 0.3], Ivory);
    for y in [0.25, 0.33, 0.41] {
        builder.block([0.0, y, -0.08], [0.4, 0.03, 0.04], Iron);
    }
    placed(builder, tilted([0.0, 0.95, -0.12], -0.25), |builder| {
        builder.block([0.0; 3], [0.9, 0.07, 0.42], Ivory);
        for (column, z) in (-4..=4).flat_map(|column| [(column, -0.1), (column, -0.02)]) {
            let paint = if column == -4 { Orange } else { Iron };
            builder.block([column as f32 * 0.08, 0.04, z], [0.06, 0.025, 0.06], paint);
        }
    });
    builder.placement = tilted([0.0, 1.28, 0.14], 0.2);
    builder.block([0.0; 3], [0.9, 0.6, 0.09], Ivory);
    builder.block([0.0, 0.0, -0.02], [0.8, 0.5, 0.07], Iron);
    for (line, width) in (0..).zip([0.3, 0.66, 0.52, 0.6, 0.2]) {
        let center = [0.34 - width / 2.0, 0.17 - f32::from(line as u8) * 0.085, -0.05];
        glowing(builder, |builder| builder.block(center, [width, 0.035, 0.02], Iron));
    }
}

fn reactor_core(builder: &mut Builder) {
    glowing(builder, |builder| builder.lathe(&[(0.25, 1.0), (0.42, 1.5), (0.42, 3.7), (0.25, 4.2)], Iron));
    for y in [1.6, 2.6, 3.6] {
        builder.lathe(&[(0.5, y - 0.1), (0.62, y - 0.05), (0.62, y + 0.05), (0.5, y + 0.1)], Iron);
        around(builder, 3, |builder| builder.block([0.0, y, 0.78], [0.1, 0.08, 0.45], Iron));
    }
    around(builder, 3, |builder| builder.block([0.0, 2.6, 1.0], [0.34, 2.5, 0.1], Ivory));
}

fn reactor_frame(builder: &mut Builder) {
    solid(builder, |builder| builder.lathe(&[(2.2, 0.0), (2.2, 0.25), (1.8, 0.7)], Iron));
    glowing(builder, |builder| builder.lathe(&[(1.7, 0.7), (1.68, 0.78)], Iron));
    solid(builder, |builder| builder.lathe(&[(1.6, 0.7), (1.55, 1.1), (1.3, 1.25)], Ivory));
    builder.lathe(&[(1.2, 1.25), (1.15, 1.3)], Iron);
    builder.lathe(&[(0.7, 4.4), (1.55, 4.7), (1.6, 5.1)], Ivory);
    glowing(builder, |builder| builder.lathe(&[(1.66, 5.1), (1.66, 5.18)], Iron));
    builder.lathe(&[(1.9, 5.18), (1.9, 5.5), (0.8, 6.1), (0.8, 8.0)], Iron);
    builder.placement = Affine3A::from_rotation_y(PI / 4.0);
    around(builder, 4, |builder| {
        solid(builder, |builder| builder.block([0.0, 2.75, 1.85], [0.3, 5.3, 0.3], Iron));
        for y in [0.7, 4.9] {
            builder.block([0.0, y, 1.9], [0.44, 0.9, 0.5], Orange);
        }
    });
}

/// A pair, 4 m long about its origin.
fn pipe(builder: &mut Builder) {
    for (x, radius, paint) in [(-0.16, 0.13, Stone), (0.16, 0.09, Orange)] {
        placed(builder, forward([x, 0.0, 2.0]), |builder| {
            builder.lathe(&[(radius, 0.0), (radius, 4.0)], paint);
            for along in [0.9, 2.9] {
                builder.lathe(&[(radius + 0.025, along), (radius + 0.025, along + 0.2)], Iron);
            }
        });
    }
    for z in [-1.0, 1.0] {
        builder.block([0.0, 0.16, z], [0.66, 0.18, 0.08], Iron);
    }
}
