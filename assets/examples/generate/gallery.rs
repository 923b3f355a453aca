//! A dozen effects at dusk, each behind a sign with its name.

use std::sync::Arc;

use glam::DVec2;
use transom_level::{Entity, Level, Object};

use crate::levels::{brush, placed};
use crate::puzzle::{Draft, at, wire};

/// Each with its height over the floor, and for one that is a burst, the seconds between those.
pub const EXHIBITS: [(&str, f64, f64); 12] = [
    ("fire", 0.25, 0.0),
    ("smoke", 0.25, 0.0),
    ("sparks", 1.25, 0.0),
    ("steam", 0.5, 0.0),
    ("impact", 1.0, 0.9),
    ("sparkle", 1.0, 0.0),
    ("fountain", 0.125, 0.0),
    ("rain", 3.5, 0.0),
    ("rocket", 0.125, 0.0),
    ("grenade", 0.125, 0.0),
    ("explosion", 1.25, 2.5),
    ("fireworks", 0.125, 0.0),
];

fn sign(name: &str, [x, y, z]: [f64; 3]) -> Object {
    let mut sign = brush(&format!("Sign: {name}"), [x - 1.0, y, z - 0.125], [x + 1.0, y + 0.5, z], "concrete");
    if let Some(brush) = sign.brush_mut() {
        brush.detail = true;
        for face in brush.faces.iter_mut().filter(|face| face.normal().z > 0.5) {
            face.material = format!("starter/signs/{name}.png").into();
            face.fit_texture(
                [[x - 1.0, y, z], [x + 1.0, y + 0.5, z]].into_iter().map(Into::into),
                DVec2::new(256.0, 64.0),
            );
        }
    }
    sign
}

pub fn level() -> Level {
    let mut draft = Draft(vec![
        brush("Floor", [-12.0, -0.5, -2.0], [12.0, 0.0, 12.0], "panel_dark"),
        brush("Terrace", [-12.0, -0.5, -8.0], [12.0, 2.5, -2.0], "panel_dark"),
    ]);
    draft.0.extend((0..5).map(|step| {
        let (top, front) = (0.5 * f64::from(step + 1), 0.5 - 0.5 * f64::from(step));
        brush("Step", [10.5, 0.0, front - 0.5], [12.0, top, front], "concrete")
    }));
    for (index, (name, height, interval)) in (0..).zip(EXHIBITS) {
        let (x, [y, z]) = (f64::from(index % 6) * 3.25 - 8.125, if index < 6 { [0.0, 1.5] } else { [2.5, -4.0] });
        draft.0.push(sign(name, [x, y, z + 1.75]));
        let title = name[..1].to_uppercase() + &name[1..];
        let emitter = draft.add(
            &title,
            at("emitter", [x, y + height, z], -60.0).with("script", format!("starter/effects/{name}.aur")),
        );
        if interval > 0.0 {
            let timer = at("timer", [x, y + 0.5, z - 1.5], 0.0).with("interval", interval);
            draft.add(&format!("{title} timer"), timer.wired(wire("elapsed", emitter, "burst")));
        }
    }
    let sun = Entity::new("sun", placed([0.0, 9.0, 8.0], -28.0, 24.0))
        .with("brightness", 0.9)
        .with("color", vec![1.0, 0.86, 0.76]);
    draft.add("", sun);
    draft.add("", Entity::new("player_start", placed([0.0, 0.0, 10.5], 8.0, 0.0)));
    let mut level = Level::from_objects(draft.0);
    let dusk =
        [("sky_color", [0.07, 0.1, 0.22]), ("horizon_color", [0.3, 0.27, 0.38]), ("ground_color", [0.1, 0.1, 0.13])];
    Arc::make_mut(&mut level.settings)
        .properties
        .extend(dusk.map(|(name, color)| (name.into(), color.to_vec().into())));
    level
}
