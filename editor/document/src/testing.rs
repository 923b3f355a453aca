//! Small levels for unit tests. They have no asset files.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use transom_core::{ClassSchema, Id, Schemas, Signal, Transform};
use transom_geometry::Camera;
use transom_interop::Environment;
use transom_level::{Brush, Entity, Kind, Level, Object};

use crate::document::Document;
use crate::model::viewport::Viewport;

/// Its one class is "relay".
pub fn environment() -> Environment {
    let (inputs, outputs) = (vec![Signal::new("trigger", "")], vec![Signal::new("triggered", "")]);
    let relay = ClassSchema { inputs, outputs, needs_room: true, ..ClassSchema::new("relay", "Relay", "", "") };
    Environment { schemas: Arc::new(Schemas { classes: vec![relay], ..Schemas::default() }), ..Environment::default() }
}

/// The objects have the ids 1, 2 and so on.
pub fn document(objects: impl IntoIterator<Item = Object>) -> Document {
    document_with(objects, [])
}

/// With more classes.
pub fn document_with(
    objects: impl IntoIterator<Item = Object>,
    classes: impl IntoIterator<Item = ClassSchema>,
) -> Document {
    let mut environment = environment();
    Arc::make_mut(&mut environment.schemas).classes.extend(classes);
    let objects = (1..).map(Id).zip(objects.into_iter().map(Arc::new)).collect();
    Document::new(Level { objects, ..Level::default() }, "nowhere".as_ref(), &environment)
}

/// Two metres wide.
pub fn cube(x: f64) -> Object {
    let center = DVec3::X * x;
    Object::new("", Kind::Brush(Brush::cuboid(center - 1.0, center + 1.0, &"grey.png".into())))
}

pub fn relay(name: &str, x: f64) -> Object {
    Object::new(name, Kind::Entity(Entity::new("relay", Transform::at(DVec3::X * x))))
}

/// Looks along the X axis, from its negative side.
pub fn viewport() -> Viewport {
    Viewport::new(Camera::looking_at(Vec3::NEG_X * 10.0, Vec3::ZERO), Vec2::splat(400.0), 0.0)
}
