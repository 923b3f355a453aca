//! A large level for benchmarks.

use glam::DVec3;
use transom_core::Transform;
use transom_level::{Brush, Entity, Kind, Level, Object, Placement};

/// Six brushes, three models and an emitter in every ten, on a square grid.
fn object(index: u64, count: u64) -> Object {
    let at = DVec3::new((index % count.isqrt()) as f64, 0.0, (index / count.isqrt()) as f64) * 3.0;
    let kind = match index % 10 {
        0..6 => Kind::Brush(Brush::cuboid(at, at + 2.0, &"starter/materials/brick.png".into())),
        6..9 => Kind::Model(Placement::new(&"starter/models/crate.dse".into(), Transform::at(at))),
        _ => Kind::Entity(Entity::new("emitter", Transform::at(at))),
    };
    Object::new("", kind)
}

pub fn level(count: u64) -> Level {
    Level::from_objects((0..count).map(|index| object(index, count)))
}
