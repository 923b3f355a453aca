//! What a brush's flags and roles need in a game, and the sky that closes an open level.

use glam::DVec3;
use transom_core::{Role, Transform};
use transom_level::Brush;

use super::own::placed_box;
use crate::game::Engine;
use crate::map::brushes::{QUAKE2_ORIGIN, flags, set_flags};
use crate::map::keys::Keys;
use crate::map::new::walls_around;
use crate::map_keys;

/// In metres: how far the sky stays from the level beside and below it, and above it. Then its thickness.
const SKY_MARGINS: [f64; 2] = [4.0, 8.0];
const SKY_THICKNESS: f64 = 1.0;

/// The entity that a brush of the world must be in, to be what it is. `Err` if the game has none.
pub(super) fn holder(brush: &Brush, engine: Engine) -> Result<Option<Keys>, &'static str> {
    let (content, is_valve) = (brush.content(), engine == Engine::HalfLife);
    let is_ghost = !brush.solid && content.collides();
    let wall = || Keys::of_class(if is_ghost { "func_illusionary" } else { "func_wall" });
    Ok(Some(match (engine, content) {
        (Engine::Quake3, _) if is_ghost => return Err("a brush that is not solid"),
        (Engine::Quake3, Role::Glass | Role::Water | Role::Cutout) => {
            return Err("glass, water or a cutout without a shader");
        }
        (Engine::HalfLife, Role::Glass) => wall().with("rendermode", "2").with("renderamt", "100"),
        (Engine::HalfLife, Role::Cutout) => wall().with("rendermode", "4").with("renderamt", "255"),
        (Engine::Quake, Role::Glass) => wall().with("alpha", "0.4"),
        _ if is_ghost && is_valve => wall(),
        _ if is_ghost => Keys::of_class("func_detail_illusionary"),
        (Engine::Quake, Role::Cutout) => Keys::of_class("func_detail_fence"),
        (Engine::Quake2 | Engine::Quake3, _) => return Ok(None),
        _ if brush.detail => Keys::of_class("func_detail"),
        _ => return Ok(None),
    }))
}

/// Whether the class of the group that it came in still says what a brush is.
pub(super) fn suits(brush: &Brush, class: &str) -> bool {
    class.starts_with("func_detail") && brush.detail && brush.solid != class.contains("illusionary")
}

/// As Quake 2 and 3 have it.
pub(super) fn mark_detail(brush: &mut Brush) {
    for face in &mut brush.faces {
        if brush.detail || flags(face).is_some() {
            let [contents, surface, value] = flags(face).unwrap_or_default();
            let detail = i64::from(brush.detail) * map_keys::DETAIL_BIT;
            set_flags(face, [contents & !map_keys::DETAIL_BIT | detail, surface, value]);
        }
    }
}

pub(super) fn origin(pivot: DVec3, engine: Engine) -> Brush {
    let texture = match engine {
        Engine::Quake2 => "e1u1/origin",
        Engine::Quake3 => "common/origin",
        _ => "origin",
    };
    let mut brush = placed_box([DVec3::splat(-0.25), DVec3::splat(0.25)], &Transform::at(pivot), texture);
    if engine == Engine::Quake2 {
        brush.faces.iter_mut().for_each(|face| set_flags(face, [QUAKE2_ORIGIN, 0, 0]));
    }
    brush
}

/// Six walls around a box, on the grid of whole metres.
pub(super) fn sky([min, max]: [DVec3; 2]) -> impl Iterator<Item = Brush> {
    let [beside, above] = SKY_MARGINS;
    let (min, max) = (min.floor() - beside, max.ceil() + DVec3::new(beside, above, beside));
    walls_around([min, max], SKY_THICKNESS).map(|[from, to]| Brush::cuboid(from, to, &"starter/tools/sky.png".into()))
}
