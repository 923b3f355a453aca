//! What goes into a context's calls, and comes out of them.

use std::fmt;

use glam::Vec3;
use rapier3d::prelude::Ray;
use transom_core::{Id, MAX_COORDINATE, Transform, Value};

use crate::entities::Entities;
use crate::entities::handle::Entity;
use crate::sim::physics::{ALL_BODIES, AS_PLAYER, Physics};
use crate::sim::{Simulation, portals};

/// What went wrong, in words fit to show a player.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    #[doc(hidden)]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Where a ray has met something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// None for a brush, a model or terrain.
    pub entity: Option<Entity>,
    /// In metres.
    pub distance: f32,
    /// In the world.
    pub point: [f32; 3],
    /// Of the surface there.
    pub normal: [f32; 3],
}

/// The way that a ray has gone, through any portals.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// Its distance is that along the whole way.
    pub hit: Option<Hit>,
    /// At its end.
    pub direction: [f32; 3],
    /// The two ends of each straight piece: one, and another for each portal.
    pub segments: Vec<[[f32; 3]; 2]>,
}

pub fn checked(position: [f32; 3]) -> Result<Vec3, Error> {
    let is_near = position.iter().all(|metres| f64::from(metres.abs()) <= MAX_COORDINATE);
    is_near.then_some(position.into()).ok_or_else(|| Error::new("a position must be within 100 km of the origin"))
}

/// An entity that is yet to be made, by a game or a behaviour.
#[derive(Clone, Debug)]
pub struct Spawn(pub(crate) transom_level::Entity);

impl Spawn {
    /// With its class's defaults. A pack holds only the models that its levels use, so keep one in a storage box.
    pub fn new(class: &str, position: [f32; 3]) -> Self {
        Self(transom_level::Entity::new(class, Transform::at(Vec3::from(position).as_dvec3())))
    }

    /// Turns it to the left, in degrees from facing -Z.
    pub fn yaw(mut self, degrees: f32) -> Self {
        self.0.transform.rotation.y = degrees.into();
        self
    }

    fn with(self, property: &str, value: impl Into<Value>) -> Self {
        Self(self.0.with(property, value))
    }

    /// Sets a property that is on or off.
    pub fn flag(self, property: &str, value: bool) -> Self {
        self.with(property, value)
    }

    /// Sets a property that is a number.
    pub fn number(self, property: &str, value: f64) -> Self {
        self.with(property, value)
    }

    /// Sets a property that is a colour: sRGB, from 0 to 1.
    pub fn color(self, property: &str, value: [f32; 3]) -> Self {
        self.with(property, value.to_vec())
    }

    /// Sets a property that names an entity.
    pub fn link(self, property: &str, value: Entity) -> Self {
        self.with(property, value.id.to_value())
    }

    /// Sets a property that is text, a choice, or the path of an asset.
    pub fn text(self, property: &str, value: &str) -> Self {
        self.with(property, value)
    }
}

/// The first thing within `reach` metres that would stop the player.
pub fn cast_ray(
    entities: &Entities,
    physics: &Physics,
    origin: [f32; 3],
    direction: [f32; 3],
    reach: f32,
) -> Option<Hit> {
    let (origin, direction) = (checked(origin).ok()?, Vec3::from(direction).try_normalize()?);
    let reach = (reach > 0.0).then_some(reach.min(f32::MAX))?;
    let (id, distance, normal) = physics.cast_among(AS_PLAYER, None, &Ray::new(origin, direction), reach)?;
    let entity = entities.get(id).is_some().then(|| entities.handle(id));
    Some(Hit { entity, distance, point: (origin + direction * distance).into(), normal: normal.into() })
}

/// Through portals, to the first body of any kind. None for a ray that makes no sense.
pub(super) fn trace_ray(
    entities: &Entities,
    sim: &Simulation,
    origin: [f32; 3],
    direction: [f32; 3],
    reach: f32,
    mut ignored: Option<Id>,
) -> Option<Trace> {
    let (origin, direction) = (checked(origin).ok()?, Vec3::from(direction).try_normalize()?);
    let (reach, mut normal) = ((reach > 0.0).then_some(reach.min(MAX_COORDINATE as f32))?, Vec3::ZERO);
    let traced = portals::trace_with(sim, origin, direction, reach, |origin, direction, reach| {
        let (id, distance, found) =
            sim.physics.cast_among(ALL_BODIES, ignored.take(), &Ray::new(origin, direction), reach)?;
        normal = found;
        Some((id, distance))
    });
    let [_, end] = *traced.segments.last()?;
    let hit = traced.hit.map(|id| {
        let entity = entities.get(id).is_some().then(|| entities.handle(id));
        Hit { entity, distance: traced.distance, point: end.into(), normal: normal.into() }
    });
    let segments = traced.segments.iter().map(|ends| ends.map(Into::into)).collect();
    Some(Trace { hit, direction: (traced.passage.rotation * direction).into(), segments })
}

/// Its id, if it can take the input now.
pub fn receiver(entities: &Entities, to: Entity, input: &str) -> Result<Id, Error> {
    let instance = entities.info(to).ok_or_else(|| Error::new("that entity is gone"))?.instance;
    if instance.stored {
        return Err(Error::new("that entity is in a storage box"));
    }
    instance
        .class
        .input(input)
        .map(|_| to.id)
        .ok_or_else(|| Error::new(format!("{} has no input \"{input}\"", instance.class.name)))
}
