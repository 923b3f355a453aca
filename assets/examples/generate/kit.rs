//! The models of the puzzle kit. Each one's second skin is lit. What goes on a wall has +Z pointing out of it.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Affine3A;
use transom_codecs::dse::Dse;
use transom_core::Properties;

use crate::shapes::Builder;
use crate::shapes::Paint::{Iron, Ivory, Orange, Stone, Teal};

pub const LAMPS: &[&str] = &["indicator_idle", "indicator_lit"];

type Shape = fn(&mut Builder);

pub fn all() -> Vec<(&'static str, Dse)> {
    build(&[
        ("door", door, LAMPS),
        ("door_frame", door_frame, LAMPS),
        ("floor_button", floor_button, LAMPS),
        ("floor_button_frame", floor_button_frame, LAMPS),
        ("wall_button", wall_button, LAMPS),
        ("wall_button_frame", wall_button_frame, LAMPS),
        ("cube", cube, LAMPS),
        ("dropper", dropper, LAMPS),
        ("launcher", launcher, &["energy"]),
        ("catcher", catcher, LAMPS),
        ("energy_ball", energy_ball, &["energy"]),
        ("fizzler_field", fizzler_field, &["force_field"]),
        ("fizzler_frame", fizzler_frame, LAMPS),
        ("ladder", ladder, &[]),
        ("portal_gun", portal_gun, LAMPS),
        ("gun_stand", gun_stand, LAMPS),
        ("cutter", cutter, &["energy"]),
        ("valve", valve, LAMPS),
        ("platform", platform, LAMPS),
    ])
}

/// Each has a name, a shape, and for each of its skins the material of what glows.
pub fn build(shapes: &[(&'static str, Shape, &[&str])]) -> Vec<(&'static str, Dse)> {
    let build = |&(name, shape, glows): &(&'static str, Shape, &[&str])| {
        let mut builder = Builder::default();
        shape(&mut builder);
        (name, builder.finish_with(glows))
    };
    shapes.iter().map(build).collect()
}

pub fn materials() -> [(&'static str, Properties); 8] {
    let glowing = |color: [f64; 3], glow: f64| {
        let (dim, color) = (color.map(|channel| channel / 2.0).to_vec().into(), color.to_vec().into());
        [("color".into(), dim), ("glow_color".into(), color), ("glow".into(), glow.into())].into()
    };
    [
        ("indicator_idle", glowing([0.2, 0.7, 1.0], 1.4)),
        ("indicator_lit", glowing([1.0, 0.6, 0.1], 2.5)),
        ("indicator_red", glowing([1.0, 0.12, 0.08], 3.0)),
        ("indicator_green", glowing([0.2, 1.0, 0.4], 1.6)),
        ("laser", glowing([1.0, 0.16, 0.1], 9.0)),
        ("screen", glowing([0.5, 0.9, 1.0], 1.2)),
        ("lamp_cool", glowing([0.85, 0.93, 1.0], 6.0)),
        ("energy", glowing([1.0, 0.86, 0.4], 6.0)),
    ]
}

pub fn solid(builder: &mut Builder, add: impl FnOnce(&mut Builder)) {
    builder.is_solid = true;
    add(builder);
    builder.is_solid = false;
}

pub fn glowing(builder: &mut Builder, add: impl FnOnce(&mut Builder)) {
    builder.glows = true;
    add(builder);
    builder.glows = false;
}

/// Adds the same at even turns about the Y axis.
pub fn around(builder: &mut Builder, count: u32, add: impl Fn(&mut Builder)) {
    let before = builder.placement;
    for index in 0..count {
        builder.placement = before * Affine3A::from_rotation_y(index as f32 / count as f32 * TAU);
        add(builder);
    }
    builder.placement = before;
}

/// From here on, up is out of the wall.
fn on_wall(builder: &mut Builder) {
    builder.placement = Affine3A::from_rotation_x(FRAC_PI_2);
}

fn door(builder: &mut Builder) {
    solid(builder, |builder| builder.block([0.0, 1.375, 0.0], [2.0, 2.75, 0.12], Iron));
    for (x, (y, height)) in [-0.52, 0.52].into_iter().flat_map(|x| [(x, (0.75, 0.9)), (x, (1.96, 1.4))]) {
        builder.block([x, y, 0.0], [0.88, height, 0.16], Ivory);
    }
    builder.block([0.0, 0.16, 0.0], [1.92, 0.18, 0.15], Orange);
    builder.placement = Affine3A::from_translation([0.0, 1.5, 0.0].into()) * Affine3A::from_rotation_x(FRAC_PI_2);
    builder.lathe(&[(0.32, -0.1), (0.36, -0.07), (0.36, 0.07), (0.32, 0.1)], Iron);
    glowing(builder, |builder| builder.lathe(&[(0.24, -0.105), (0.24, 0.105)], Iron));
    builder.lathe(&[(0.17, -0.11), (0.17, 0.11)], Iron);
}

pub fn door_frame(builder: &mut Builder) {
    around(builder, 2, |builder| {
        solid(builder, |builder| builder.block([1.15, 1.375, 0.0], [0.3, 2.75, 0.6], Iron));
        glowing(builder, |builder| builder.block([1.15, 1.5, 0.0], [0.06, 1.8, 0.62], Iron));
    });
    solid(builder, |builder| builder.block([0.0, 2.9, 0.0], [2.6, 0.3, 0.6], Iron));
    glowing(builder, |builder| builder.block([0.0, 2.9, 0.0], [0.9, 0.1, 0.62], Iron));
}

fn floor_button(builder: &mut Builder) {
    solid(builder, |builder| builder.lathe(&[(0.62, 0.07), (0.62, 0.17), (0.57, 0.2)], Orange));
    builder.lathe(&[(0.2, 0.19), (0.19, 0.203)], Ivory);
}

fn floor_button_frame(builder: &mut Builder) {
    solid(builder, |builder| builder.lathe(&[(1.0, 0.0), (1.0, 0.02), (0.8, 0.11)], Ivory));
    glowing(builder, |builder| builder.lathe(&[(0.76, 0.1), (0.75, 0.115)], Iron));
    builder.lathe(&[(0.69, 0.1), (0.68, 0.125)], Iron);
    around(builder, 4, |builder| builder.block([0.92, 0.06, 0.0], [0.3, 0.12, 0.2], Iron));
}

fn wall_button(builder: &mut Builder) {
    on_wall(builder);
    solid(builder, |builder| builder.lathe(&[(0.13, 0.06), (0.13, 0.15), (0.1, 0.18)], Orange));
}

fn wall_button_frame(builder: &mut Builder) {
    on_wall(builder);
    solid(builder, |builder| builder.block([0.0, 0.035, 0.0], [0.5, 0.07, 0.6], Ivory));
    glowing(builder, |builder| builder.lathe(&[(0.2, 0.06), (0.19, 0.085)], Iron));
    builder.lathe(&[(0.16, 0.06), (0.15, 0.1)], Iron);
}

fn cube(builder: &mut Builder) {
    const HALF: f32 = 0.3125;
    let middle = Affine3A::from_translation([0.0, HALF, 0.0].into());
    builder.hull([0.0, HALF, 0.0], [2.0 * HALF; 3]);
    builder.block([0.0, HALF, 0.0], [0.56; 3], Iron);
    for turn in [0.0, PI].map(Affine3A::from_rotation_x) {
        builder.placement = middle * turn;
        around(builder, 4, |builder| builder.block([HALF - 0.1; 3], [0.2; 3], Ivory));
    }
    let sides = [0.0, FRAC_PI_2, PI, -FRAC_PI_2].map(Affine3A::from_rotation_x);
    for turn in sides.into_iter().chain([FRAC_PI_2, -FRAC_PI_2].map(Affine3A::from_rotation_z)) {
        builder.placement = middle * turn;
        builder.lathe(&[(0.15, 0.27), (0.135, 0.3)], Stone);
        glowing(builder, |builder| builder.lathe(&[(0.095, 0.29), (0.09, 0.305)], Iron));
    }
}

/// It hangs from its origin.
fn dropper(builder: &mut Builder) {
    solid(builder, |builder| builder.block([0.0, -0.15, 0.0], [1.6, 0.3, 1.6], Iron));
    around(builder, 4, |builder| {
        solid(builder, |builder| builder.block([0.0, -0.8, 0.6], [1.1, 1.0, 0.08], Ivory));
        builder.block([0.6, -0.85, 0.6], [0.18, 1.2, 0.18], Iron);
        builder.block([0.0, -1.4, 0.62], [1.1, 0.2, 0.16], Orange);
        glowing(builder, |builder| builder.block([0.0, -0.8, 0.64], [0.12, 0.7, 0.03], Iron));
    });
}

fn mount(builder: &mut Builder) {
    on_wall(builder);
    solid(builder, |builder| builder.lathe(&[(0.75, 0.0), (0.75, 0.04), (0.66, 0.1)], Iron));
}

fn launcher(builder: &mut Builder) {
    mount(builder);
    solid(builder, |builder| builder.lathe(&[(0.52, 0.1), (0.48, 0.3), (0.32, 0.45)], Ivory));
    glowing(builder, |builder| builder.lathe(&[(0.22, 0.44), (0.2, 0.47)], Iron));
    around(builder, 3, |builder| {
        builder.block([0.0, 0.45, 0.42], [0.16, 0.7, 0.12], Orange);
        builder.block([0.0, 0.82, 0.37], [0.12, 0.14, 0.16], Iron);
    });
}

fn catcher(builder: &mut Builder) {
    mount(builder);
    builder.lathe(&[(0.58, 0.1), (0.55, 0.2), (0.46, 0.2), (0.3, 0.11)], Ivory);
    glowing(builder, |builder| builder.lathe(&[(0.28, 0.1), (0.27, 0.125)], Iron));
    around(builder, 4, |builder| {
        builder.block([0.0, 0.35, 0.5], [0.18, 0.5, 0.1], Teal);
        glowing(builder, |builder| builder.block([0.0, 0.6, 0.47], [0.12, 0.08, 0.14], Iron));
    });
}

fn energy_ball(builder: &mut Builder) {
    let profile = (0..=10).map(|ring| (0.05 + (PI - 0.1) * ring as f32 / 10.0).sin_cos());
    let profile: Vec<_> = profile.map(|(sin, cos)| (sin * 0.2, cos * -0.2)).collect();
    solid(builder, |builder| glowing(builder, |builder| builder.lathe(&profile, Iron)));
}

/// This and the next two fill the unit cube, which their entity's box stretches.
fn fizzler_field(builder: &mut Builder) {
    glowing(builder, |builder| builder.block([0.0; 3], [0.92, 1.0, 0.02], Iron));
}

fn fizzler_frame(builder: &mut Builder) {
    around(builder, 2, |builder| {
        builder.block([0.48, 0.0, 0.0], [0.04, 1.0, 1.0], Iron);
        for y in [-0.375, -0.125, 0.125, 0.375] {
            builder.block([0.465, y, 0.0], [0.05, 0.19, 0.7], Ivory);
            glowing(builder, |builder| builder.block([0.44, y, 0.0], [0.012, 0.15, 0.3], Iron));
        }
    });
}

fn ladder(builder: &mut Builder) {
    for x in [-0.44, 0.44] {
        builder.block([x, 0.0, -0.38], [0.08, 1.0, 0.2], Orange);
    }
    (0..12).for_each(|rung| builder.block([0.0, (rung as f32 + 0.5) / 12.0 - 0.5, -0.36], [0.82, 0.01, 0.08], Iron));
}

fn platform(builder: &mut Builder) {
    builder.hull([0.0, 0.125, 0.0], [2.5, 0.25, 2.5]);
    builder.block([0.0, 0.125, 0.0], [2.5, 0.25, 2.5], Iron);
    around(builder, 4, |builder| {
        builder.block([0.56, 0.22, 0.56], [1.06, 0.07, 1.06], Stone);
        glowing(builder, |builder| builder.block([0.0, 0.13, 1.245], [1.6, 0.06, 0.03], Iron));
    });
}

fn portal_gun(builder: &mut Builder) {
    builder.block([0.0, 1.08, 0.2], [0.06, 0.2, 0.09], Iron);
    builder.placement = Affine3A::from_translation([0.0, 1.22, 0.3].into()) * Affine3A::from_rotation_x(-FRAC_PI_2);
    builder.lathe(&[(0.05, 0.0), (0.1, 0.05), (0.1, 0.25), (0.07, 0.3)], Ivory);
    glowing(builder, |builder| builder.lathe(&[(0.045, 0.3), (0.045, 0.5)], Iron));
    builder.lathe(&[(0.06, 0.48), (0.085, 0.52), (0.085, 0.6), (0.05, 0.6)], Iron);
    around(builder, 2, |builder| builder.block([0.08, 0.4, 0.0], [0.025, 0.3, 0.05], Orange));
    // What the player sees of it in the hand.
    builder.lathe(&[(0.04, -0.01), (0.06, 0.015)], Iron);
    builder.lathe(&[(0.103, 0.07), (0.103, 0.09)], Iron);
    builder.block([0.0, 0.18, 0.092], [0.06, 0.15, 0.024], Iron);
    builder.block([0.0, 0.43, 0.07], [0.022, 0.28, 0.022], Iron);
    glowing(builder, |builder| builder.block([0.0, 0.18, 0.1], [0.026, 0.12, 0.016], Iron));
    around(builder, 2, |builder| {
        for along in [0.14, 0.17, 0.2] {
            builder.block([0.094, along, 0.0], [0.018, 0.012, 0.06], Iron);
        }
    });
}

fn cutter(builder: &mut Builder) {
    builder.block([0.0, 1.08, 0.18], [0.06, 0.2, 0.09], Iron);
    builder.block([0.0, 1.22, 0.08], [0.16, 0.14, 0.4], Orange);
    builder.block([0.0, 1.22, -0.14], [0.44, 0.08, 0.06], Iron);
    for x in [-0.19, 0.19] {
        builder.block([x, 1.22, -0.25], [0.06, 0.06, 0.2], Iron);
    }
    glowing(builder, |builder| builder.block([0.0, 1.22, -0.31], [0.34, 0.015, 0.015], Iron));
    // What the player sees of it in the hand.
    builder.block([0.0, 1.22, 0.254], [0.168, 0.148, 0.06], Iron);
    builder.block([0.0, 1.285, 0.08], [0.09, 0.02, 0.22], Iron);
    for z in [0.01, 0.06, 0.11, 0.16] {
        glowing(builder, |builder| builder.block([0.0, 1.292, z - 0.005], [0.05, 0.01, 0.02], Iron));
        builder.block([0.0, 1.22, z], [0.17, 0.07, 0.018], Iron);
    }
    for x in [-0.19, 0.19] {
        builder.block([x, 1.22, -0.22], [0.075, 0.075, 0.08], Ivory);
    }
}

fn valve(builder: &mut Builder) {
    on_wall(builder);
    builder.hull([0.0, 0.1, 0.0], [0.5, 0.2, 0.5]);
    builder.lathe(&[(0.24, 0.0), (0.24, 0.04), (0.05, 0.06), (0.05, 0.18)], Iron);
    glowing(builder, |builder| builder.lathe(&[(0.27, 0.0), (0.26, 0.03)], Iron));
    around(builder, 4, |builder| builder.block([0.1, 0.17, 0.0], [0.2, 0.03, 0.035], Orange));
    around(builder, 12, |builder| builder.block([0.2, 0.17, 0.0], [0.045, 0.045, 0.125], Orange));
}

fn gun_stand(builder: &mut Builder) {
    builder.lathe(&[(0.4, 0.0), (0.38, 0.05), (0.08, 0.12), (0.06, 0.8), (0.22, 0.88)], Iron);
    glowing(builder, |builder| builder.lathe(&[(0.18, 0.88), (0.17, 0.9)], Iron));
}
