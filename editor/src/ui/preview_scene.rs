//! The level and the lighting that previews and thumbnails show an object in.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_core::{Material, Model, Transform};
use transom_level::{Entity, Kind, Level, Object, Placement};
use transom_scene::lighting::{LIGHTING, LightModel};
use transom_world::{Frame, Piece};

/// What a material is shown on.
pub fn ball() -> Object {
    Object::new("", Kind::Model(Placement::new(&"starter/models/ball.dse".into(), Transform::default())))
}

pub fn stage(subject: Object) -> Level {
    let sun = Entity::new("sun", Transform { rotation: DVec3::new(-40.0, 200.0, 0.0), ..Transform::default() });
    let mut level = Level::from_objects([subject, Object::new("", Kind::Entity(sun.with("shadows", false)))]);
    Arc::make_mut(&mut level.settings).properties.insert(LIGHTING.name().into(), LightModel::Flat.name().into());
    level
}

/// Gives a frame a studio's light and a plain backdrop, and puts a material on all that is in it.
pub fn dress(frame: &mut Frame, material: Option<Arc<Material>>) {
    (frame.sky.zenith, frame.sky.horizon, frame.sky.ground) =
        (Vec3::splat(0.9), Vec3::new(0.1, 0.11, 0.135), Vec3::new(0.05, 0.056, 0.07));
    (frame.sky.ambient, frame.flat) = (1.6, true);
    for (copies, material) in frame.main.copies.iter_mut().zip(material.iter().cycle()) {
        let model = Model::from_meshes(copies.piece.parts.iter().map(|part| (part.flattened(), material.clone())));
        copies.piece = Arc::new(Piece {
            parts: model.parts.clone(),
            model: model.into(),
            bounds: copies.piece.bounds,
            source: copies.piece.source.clone(),
        });
    }
}
