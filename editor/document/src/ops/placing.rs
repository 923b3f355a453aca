//! Putting assets and entities on the surface under the pointer.

use glam::{DVec3, Vec2, Vec3};
use transom_codecs::map::UNITS_PER_METRE;
use transom_core::component::{BRIGHTNESS, FALLOFF, RADIUS, RANGE};
use transom_core::{AssetKind, AssetPath, Bounds, Falloff, Id, PropertyKind, Transform};
use transom_geometry::Camera;
use transom_interop::game::{Definition, Key};
use transom_interop::map_keys;
use transom_level::{Entity, Instance, Kind, Object, Placement};

use crate::document::{Document, Transaction};
use crate::error::EditError;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::query;

/// What can be dragged into the level.
#[derive(Clone, Debug, PartialEq)]
pub enum Placeable {
    Asset(AssetPath),
    Class(String),
}

/// The object that dropping this would make, at the origin.
pub fn instantiate(document: &Document, placeable: &Placeable) -> Result<Object, EditError> {
    let path = match placeable {
        Placeable::Asset(path) => path,
        Placeable::Class(name) if let Some(class) = document.indexes().definition(name) => {
            return match class.is_solid {
                true => Err(EditError::NeedsBrushes(name.clone())),
                false => Ok(Object::new("", Kind::Entity(games_entity(document, class)))),
            };
        }
        Placeable::Class(name) => {
            let transform = document.schemas().class(name).map(|class| class.placing.transform).unwrap_or_default();
            return Ok(Object::new("", Kind::Entity(Entity::new(name, transform))));
        }
    };
    match AssetKind::of(path) {
        Some(AssetKind::Model) => {
            let model = document.assets().model(path);
            if model.parts.is_empty() {
                return Err(EditError::OnlyAnimation(path.clone()));
            }
            Ok(Object::new("", Kind::Model(Placement::new(path, Transform::default()))))
        }
        Some(AssetKind::Effect(_)) => {
            let mut properties = document
                .schemas()
                .classes
                .iter()
                .flat_map(|class| class.properties.iter().map(move |property| (class, property)));
            let (class, property) = (properties
                .find(|(_, property)| matches!(property.kind, PropertyKind::Script { .. })))
            .ok_or(EditError::NoEmitterClass)?;
            let mut entity = Entity::new(&class.name, Transform::default());
            property.store(&mut entity.properties, path.as_str().into());
            Ok(Object::new(path.stem(), Kind::Entity(entity)))
        }
        Some(AssetKind::Sound) => {
            let entity = Entity::new(document.schemas().built_in_name("sound"), Transform::default())
                .with("sound", path.as_str());
            Ok(Object::new(path.stem(), Kind::Entity(entity)))
        }
        Some(AssetKind::Prefab) => Ok(Object::new("", Kind::Prefab(Instance::new(path, Transform::default())))),
        Some(AssetKind::Material) => Err(EditError::MaterialNotPlaceable),
        Some(AssetKind::Shader) => Err(EditError::ShaderNotPlaceable),
        _ => Err(EditError::SpriteNotPlaceable(path.clone())),
    }
}

/// At the origin, and facing as one with no angle does. Its defaults are the game's to apply, unless the game's
/// configuration says otherwise; but no game sets a flag by itself.
pub(super) fn games_entity(document: &Document, class: &Definition) -> Entity {
    let sets_defaults = document.indexes().game.game.as_ref().is_some_and(|game| game.config.sets_defaults);
    let default = |key: &Key| match key.value_type.as_str() {
        "flags" => {
            let masks = key.rows.iter().filter(|row| row.is_on).filter_map(|row| row.value.parse::<u32>().ok());
            masks.reduce(|all, mask| all | mask).filter(|all| *all > 0).map(|all| all.to_string())
        }
        _ => Some(key.default.clone()).filter(|default| sets_defaults && !default.is_empty()),
    };
    let keys = class.keys().iter().filter(|key| !["origin", "targetname", "classname"].contains(&key.name.as_str()));
    let properties = keys.filter_map(|key| Some((key.name.clone(), default(key)?.into()))).collect();
    let rotation = map_keys::rotation_of(&properties);
    Entity { properties, ..Entity::new(&class.name, Transform { rotation, ..Transform::default() }) }
}

/// Adds an entity of a built-in class that is a box, just large enough to hold the selection.
pub fn enclose_selected(tx: &mut Transaction, class: &str) -> Result<(), EditError> {
    let [min, max] = tx.shapes().extent_of(tx.affected()).ok_or(EditError::NothingToEnclose)?;
    let entity = Entity::new(
        tx.schemas().built_in_name(class),
        Transform { scale: (max - min).max(DVec3::splat(0.25)), ..Transform::at(min.midpoint(max)) },
    );
    tx.name_step("Enclose");
    tx.add([Object::new("", Kind::Entity(entity))]).map(drop)
}

/// A point light that is bright enough for a room, and reaches all of it.
pub fn add_lamp(tx: &mut Transaction, at: Vec3, room: Bounds) -> Result<(), EditError> {
    let (size, round) = (f64::from(room.size().length()), |number: f64| (number * 4.0).round() / 4.0);
    let transform = Transform::at(at.as_dvec3().map(round));
    let lamp = if tx.is_map() {
        // Its strength is also how many units it reaches.
        Entity::new("light", transform).with("light", (size * UNITS_PER_METRE).round().clamp(200.0, 800.0).to_string())
    } else {
        Entity::new(tx.schemas().built_in_name("point_light"), transform)
            .with(FALLOFF.name(), Falloff::InverseSquare.name())
            .with(RADIUS.name(), 0.5)
            .with(BRIGHTNESS.name(), round(size * size / 16.0).clamp(0.5, 40.0))
            .with(RANGE.name(), round(size * 1.5).clamp(4.0, 60.0))
    };
    tx.name_step("Add a lamp");
    let added = tx.add([Object::new("", Kind::Entity(lamp))])?;
    tx.select(added);
    Ok(())
}

/// Adds or moves object `id` to rest on what is under a pixel. A portal goes to `fit`, if there is one.
pub(crate) fn place(
    tx: &mut Transaction,
    id: Id,
    mut object: Object,
    viewport: &Viewport,
    pixel: Vec2,
    fit: Option<(Vec3, glam::Quat)>,
    snapping: Snapping,
) -> Result<(), EditError> {
    let (mut point, normal) = query::spot_under(tx, viewport, pixel, snapping, Some(id));
    if let Kind::Model(placement) = &object.kind
        && let Some(bounds) = tx.assets().model(&placement.model).bounds(None).valid()
    {
        let axis = normal.abs().max_position();
        let touching = if normal[axis] > 0.0 { bounds.min } else { bounds.max };
        // An origin that is nearly at that side was meant to be on it, whatever scale the model is given later.
        let is_aside = touching[axis].abs() > bounds.size()[axis] * 0.005;
        // One that is far too large would be pushed out of sight, and stay there once it is given its scale.
        let room = if viewport.is_flat() { f32::MAX } else { viewport.camera.position.distance(point.as_vec3()) };
        if is_aside && touching[axis].abs() < room {
            point[axis] -= Snapping::FINE.length(touching[axis].into());
        }
    }
    if let Some(class) = object.entity().and_then(|entity| tx.indexes().definition(&entity.class)) {
        let (axis, [one, other]) =
            (normal.abs().max_position(), class.size.map(|corner| map_keys::position_of(corner.into())));
        point[axis] -= if normal[axis] > 0.0 { one.min(other) } else { one.max(other) }[axis];
    }
    let placing = object
        .entity()
        .and_then(|entity| tx.schemas().class(&entity.class))
        .map(|class| class.placing)
        .unwrap_or_default();
    if let Some(transform) = object.transform_mut() {
        transform.position = point + Snapping::FINE.point(normal.as_dvec3() * placing.clearance);
        if placing.hangs > 0.0 && normal.y > 0.7 {
            let up = transom_geometry::Ray { origin: point.as_vec3() + Vec3::Y * 0.1, direction: Vec3::Y };
            let ceiling =
                query::cast(tx, &up, 0.0, |other| other != id).map(|hit| tx.shapes().onto_surface(&hit, point, 1).y);
            transform.position.y =
                ceiling.filter(|y| *y < point.y + placing.hangs * 2.0).unwrap_or(point.y + placing.hangs);
        }
        if placing.faces_surface {
            transform.set_orientation(Camera::looking_at(Vec3::ZERO, -normal).orientation.as_dquat());
        }
        if placing.fits_surface
            && let Some((position, orientation)) = fit
        {
            transform.position = (position.as_dvec3() * 1e4).round() / 1e4 + 0.0;
            transform.set_orientation(orientation.as_dquat());
        }
    }
    let parent = object.parent.or(tx.home());
    tx.put([(id, object.under(parent))])?;
    tx.select([id]);
    Ok(())
}
