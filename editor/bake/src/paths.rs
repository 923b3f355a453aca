//! A spline as a game has it: a path point that holds the whole curve.

use transom_core::component::{CURVE, CURVE_IS_LOOP, CURVE_LENGTH};
use transom_core::{Schemas, Transform, Value};
use transom_level::{Entity, Spline};

/// Between the points of a curve, in metres, unless that would give more than the next.
const STEP: f64 = 0.25;
const MAX_STEPS: f64 = 8192.0;

pub(crate) fn path_point(spline: &Spline, schemas: &Schemas) -> Entity {
    let curve = spline.curve();
    let steps = (curve.length() / STEP).ceil().clamp(1.0, MAX_STEPS);
    let point = |step: u32| {
        let point = curve.at(curve.length() * f64::from(step) / steps).0;
        Value::from(((point * 1e4).round() / 1e4).to_array().to_vec())
    };
    let mut entity = Entity::new(schemas.built_in_name("path_point"), Transform::at(curve.stations[0].position));
    entity
        .properties
        .extend(schemas.class(&entity.class).map(|class| class.resolve(&entity.properties).0).unwrap_or_default());
    let points = Value::from_iter((0..=steps as u32).map(point));
    entity.with(CURVE, points).with(CURVE_LENGTH.name(), curve.length()).with(CURVE_IS_LOOP.name(), curve.is_loop)
}
