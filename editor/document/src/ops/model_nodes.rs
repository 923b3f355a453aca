//! Entities for the lights and cameras that a model's file holds.

use glam::{Quat, Vec3};
use transom_core::component::{BRIGHTNESS, COLOR, CONE, FALLOFF, FIELD_OF_VIEW, RANGE, SOFTNESS};
use transom_core::model::{CameraNode, LightKind, LightNode};
use transom_core::texture::linear_to_srgb;
use transom_core::{Falloff, Id, Model, Property, Schemas, Transform};
use transom_level::{Entity, Group, Kind, Object, Placement};

use crate::document::Transaction;
use crate::error::EditError;

/// A lamp that its file gives no range ends where it is this faint.
const FAINTEST: f32 = 0.005;

fn rounded(number: f32) -> f64 {
    (f64::from(number) * 1e4).round() / 1e4
}

/// Within what the class allows.
fn with_number(entity: Entity, key: Property<f32>, number: f32, schemas: &Schemas) -> Entity {
    let asked = entity.with(key.name(), rounded(number));
    let allowed = schemas.class(&asked.class).map_or(number, |class| class.get(key, &asked.properties));
    asked.with(key.name(), rounded(allowed))
}

pub(crate) fn entities_of(model: &Model, placement: &Placement, schemas: &Schemas) -> Vec<Object> {
    let entity = |class: &str, position: Vec3, rotation: Quat| {
        let mut transform = Transform::at(placement.transform.matrix().transform_point3(position).as_dvec3());
        transform.set_orientation(placement.transform.orientation() * rotation.as_dquat());
        Entity::new(schemas.built_in_name(class), transform)
    };
    let light = |light: &LightNode| {
        let lamp = |class: &str| {
            let lamp =
                entity(class, light.position, light.rotation).with(FALLOFF.name(), Falloff::InverseSquare.name());
            with_number(lamp, RANGE, light.range.unwrap_or((light.brightness / FAINTEST).sqrt()), schemas)
        };
        let plain = match light.kind {
            LightKind::Sun => entity("sun", light.position, light.rotation),
            LightKind::Point => lamp("point_light"),
            LightKind::Spot([inner, outer]) => {
                let wide = with_number(lamp("spot_light"), CONE, outer.to_degrees() * 2.0, schemas);
                with_number(wide, SOFTNESS, 1.0 - inner / outer, schemas)
            }
        };
        let tinted = plain.with(COLOR.name(), light.color.to_array().map(|channel| rounded(linear_to_srgb(channel))));
        Object::new(&light.name, Kind::Entity(with_number(tinted, BRIGHTNESS, light.brightness, schemas)))
    };
    let camera = |camera: &CameraNode| {
        let mut own = entity("camera", camera.position, camera.rotation);
        if let Some(angle) = camera.field_of_view {
            own = with_number(own, FIELD_OF_VIEW, angle.to_degrees(), schemas);
        }
        Object::new(&camera.name, Kind::Entity(own))
    };
    model.lights.iter().map(light).chain(model.cameras.iter().map(camera)).collect()
}

/// A placed model that has any is grouped with them. A map's game has other classes, so it gets none.
pub(crate) fn add_lights_and_cameras(tx: &mut Transaction, id: Id) -> Result<(), EditError> {
    let Some(Kind::Model(placement)) = tx.object(id).map(|object| &object.kind) else { return Ok(()) };
    let entities = entities_of(&tx.assets().model(&placement.model), placement, tx.schemas());
    if entities.is_empty() || tx.is_map() {
        return Ok(());
    }
    let group = Object::new(placement.model.stem(), Kind::Group(Group::default()));
    let members = [vec![id], tx.add(entities)?].concat();
    super::gather(tx, members, group)
}
