//! How games name an entity, and what they can read of it.

use std::borrow::Cow;

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose as RigidPose;
use serde::{Deserialize, Serialize};
use transom_core::component::{CURVE, CURVE_IS_LOOP, CURVE_LENGTH};
use transom_core::{ClassSchema, Id, MAX_COORDINATE, Property, PropertyValue, Value};
use transom_geometry::Camera;

use super::instance::EntityInstance;
use super::{Entities, PLAYER};

/// Names an entity of the level that is being played. It stays harmless to use once the entity is gone, as all but the
/// player are after a change of level or a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Entity {
    pub(crate) id: Id,
    /// The serial of its world. The player is of all.
    world: Option<u64>,
}

impl Entity {
    /// The player, who takes inputs such as `hurt`, and touches volumes.
    pub const PLAYER: Self = Self { id: PLAYER, world: None };

    /// The same in every run of a level, for keeping in plain data. [`Context::entity_with_id`] takes it back.
    ///
    /// [`Context::entity_with_id`]: crate::api::Context::entity_with_id
    pub fn id(self) -> u64 {
        self.id.0
    }
}

impl Entities {
    pub fn handle(&self, id: Id) -> Entity {
        Entity { id, world: (id != PLAYER).then_some(self.serial) }
    }

    /// None for an entity of another world.
    pub(crate) fn id_of(&self, handle: Entity) -> Option<Id> {
        handle.world.is_none_or(|serial| serial == self.serial).then_some(handle.id)
    }

    pub fn info(&self, handle: Entity) -> Option<EntityInfo<'_>> {
        Some(EntityInfo { instance: self.get(self.id_of(handle)?)?, entities: self })
    }

    /// A `*` stands for any text.
    pub fn find(&self, name: &str) -> Vec<Entity> {
        self.names.matching(name).into_iter().map(|id| self.handle(id)).collect()
    }
}

/// A position and a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self::at([0.0; 3]);

    /// Not turned.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    pub(crate) fn of(pose: RigidPose) -> Self {
        Self { position: pose.translation.into(), rotation: pose.rotation.into() }
    }

    pub(crate) fn rigid(self) -> RigidPose {
        RigidPose::from_parts(self.position.into(), Quat::from_array(self.rotation))
    }

    /// None for what physics could not work with. An offset may span the whole level.
    pub(crate) fn checked(self) -> Option<RigidPose> {
        let is_near = self.position.iter().all(|metres| f64::from(metres.abs()) <= MAX_COORDINATE * 4.0);
        let is_unit = (Quat::from_array(self.rotation).length_squared() - 1.0).abs() < 0.01;
        (is_near && is_unit).then(|| self.rigid())
    }
}

/// An entity as it is now. A property that is absent, or of another type, gives None.
pub struct EntityInfo<'a> {
    pub(crate) instance: &'a EntityInstance,
    entities: &'a Entities,
}

impl<'a> EntityInfo<'a> {
    /// Empty if it has none.
    pub fn name(&self) -> &'a str {
        &self.instance.source.name
    }

    /// Such as `sliding_door`.
    pub fn class(&self) -> &'a str {
        &self.instance.class.name
    }

    /// Of its origin, wherever its moving part has taken that.
    pub fn position(&self) -> [f32; 3] {
        self.instance.poses()[0].translation.into()
    }

    /// Of its frame. Its moving part is at [`Self::offset`] from there.
    pub fn pose(&self) -> Pose {
        Pose::of(self.instance.pose)
    }

    /// Of its moving part, in its own axes.
    pub fn offset(&self) -> Pose {
        Pose::of(self.instance.offset)
    }

    /// In a mirror image, X is negative.
    pub fn scale(&self) -> [f32; 3] {
        self.instance.scale.into()
    }

    /// The least and the greatest corner of its brushes, its box or its model, in its own axes.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        [self.instance.bounds.min.into(), self.instance.bounds.max.into()]
    }

    /// In kilograms. None for what physics does not move.
    pub fn mass(&self) -> Option<f32> {
        Some(self.instance.loose()?.mass)
    }

    /// False once it has been sent `disable`, or if it starts so.
    pub fn is_enabled(&self) -> bool {
        self.instance.enabled
    }

    /// Neither in a storage box nor dissolving.
    pub fn is_present(&self) -> bool {
        self.instance.is_present()
    }

    /// Of a door: whether it is out of the way.
    pub fn is_open(&self) -> bool {
        self.instance.mover.is_open
    }

    /// Its class, with the types of its properties.
    #[doc(hidden)]
    pub fn schema(&self) -> &'a ClassSchema {
        &self.instance.class
    }

    fn value(&self, name: &str) -> Option<Cow<'a, Value>> {
        let stored = &self.instance.data().properties;
        self.instance
            .class
            .property(name)
            .map(|property| property.value(stored))
            .or(stored.get(name).map(Cow::Borrowed))
    }

    /// A property, by its typed key.
    pub fn property<T: PropertyValue>(&self, key: Property<T>) -> Option<T> {
        T::from_value(self.value(key.name())?.as_ref())
    }

    /// A property that is on or off.
    pub fn flag(&self, property: &str) -> Option<bool> {
        self.value(property)?.as_bool()
    }

    /// A property that is a number.
    pub fn number(&self, property: &str) -> Option<f64> {
        self.value(property)?.as_f64()
    }

    /// A property that is text, a choice, or the path of an asset.
    pub fn text(&self, property: &str) -> Option<&'a str> {
        let stored = &self.instance.data().properties;
        self.instance
            .class
            .property(property)
            .map_or_else(|| stored.get(property)?.as_str(), |schema| schema.as_text(stored))
    }

    /// A property that is a colour: sRGB, from 0 to 1.
    pub fn color(&self, property: &str) -> Option<[f32; 3]> {
        PropertyValue::from_value(self.value(property)?.as_ref())
    }

    /// Of a spline, in metres: endless for a loop. None for any other entity.
    pub fn spline_length(&self) -> Option<f32> {
        self.property(CURVE_LENGTH)
            .map(|length| if self.property(CURVE_IS_LOOP) == Some(true) { f32::INFINITY } else { length })
    }

    /// The point of a spline so many metres from its start, facing along it. None for any other entity.
    pub fn spline_pose(&self, metres: f32) -> Option<Pose> {
        let (points, length) =
            (self.instance.data().properties.get(CURVE)?.as_array()?, self.property(CURVE_LENGTH)?.max(1e-3));
        let is_loop = self.property(CURVE_IS_LOOP) == Some(true);
        let at = |metres: f32| {
            let metres = if is_loop { metres.rem_euclid(length) } else { metres.clamp(0.0, length) };
            let step = metres / length * points.len().checked_sub(1)? as f32;
            let point = |index: usize| Some(Vec3::from(<[f32; 3]>::from_value(points.get(index).or(points.last())?)?));
            Some(point(step as usize)?.lerp(point(step as usize + 1)?, step.fract()))
        };
        let ahead = (at(metres + 0.5)? - at(metres - 0.5)?).normalize_or(Vec3::NEG_Z);
        Some(Pose { position: at(metres)?.into(), rotation: Camera::looking_at(Vec3::ZERO, ahead).orientation.into() })
    }

    /// A property that names an entity.
    pub fn link(&self, property: &str) -> Option<Entity> {
        Id::of_value(self.value(property)?.as_ref()).map(|id| self.entities.handle(id))
    }
}
