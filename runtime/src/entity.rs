use glam::Vec3;
use transom_formats::{Id, MAX_COORDINATE, Transform, Value, level};
use transom_world::{Described, PLAYER, World};

use crate::Error;

/// Names an entity of the level that is being played. It stays harmless to use once the entity is gone, as all but the
/// player are after a change of level or a reload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    id: Id,
    /// The serial of its world. The player is of all.
    world: Option<u64>,
}

impl Entity {
    /// The player, who takes inputs such as `hurt`, and touches volumes.
    pub const PLAYER: Self = Self { id: PLAYER, world: None };

    pub(crate) fn of(world: &World) -> impl Fn(Id) -> Self + Copy + use<> {
        let serial = world.serial();
        move |id| Self { id, world: (id != PLAYER).then_some(serial) }
    }

    pub(crate) fn id_in(self, world: &World) -> Option<Id> {
        self.world.is_none_or(|serial| serial == world.serial()).then_some(self.id)
    }
}

/// An entity as it is now. A property that is absent, or of another type, gives None.
pub struct EntityInfo<'a>(Described<'a>, &'a World);

impl<'a> EntityInfo<'a> {
    /// Empty if it has none.
    pub fn name(&self) -> &'a str {
        self.0.name
    }

    /// Such as `sliding_door`.
    pub fn class(&self) -> &'a str {
        self.0.class
    }

    /// Of its origin.
    pub fn position(&self) -> [f32; 3] {
        self.0.position.into()
    }

    /// False once it has been sent `disable`, or if it starts so.
    pub fn is_enabled(&self) -> bool {
        self.0.is_enabled
    }

    /// A property that is on or off.
    pub fn flag(&self, property: &str) -> Option<bool> {
        self.0.property(property)?.as_bool()
    }

    /// A property that is a number.
    pub fn number(&self, property: &str) -> Option<f64> {
        self.0.property(property)?.as_f64()
    }

    /// A property that is text, a choice, or the path of an asset.
    pub fn text(&self, property: &str) -> Option<&'a str> {
        self.0.text(property)
    }

    /// A property that is a colour: sRGB, from 0 to 1.
    pub fn color(&self, property: &str) -> Option<[f32; 3]> {
        let [red, green, blue] = [0, 1, 2].map(|index| Some(self.0.property(property)?.get(index)?.as_f64()? as f32));
        Some([red?, green?, blue?])
    }

    /// A property that names an entity.
    pub fn link(&self, property: &str) -> Option<Entity> {
        Id::of_value(self.0.property(property)?.as_ref()).map(Entity::of(self.1))
    }
}

/// An input that has arrived, by a wire or from [`Game::send`](crate::Game::send).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// In seconds since the game began.
    pub time: f64,
    /// None if the game sent it, or if that level has been left.
    pub from: Option<Entity>,
    /// Empty if it came by no wire.
    pub output: String,
    /// None if that level has been left.
    pub to: Option<Entity>,
    /// As the receiver's class names it.
    pub input: String,
    /// Often empty.
    pub value: String,
}

/// Where a ray has met something that would stop the player.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// None for a brush, a model or terrain.
    pub entity: Option<Entity>,
    /// In metres.
    pub distance: f32,
    /// In the world.
    pub point: [f32; 3],
}

pub(crate) fn cast_ray(world: &World, origin: [f32; 3], direction: [f32; 3], reach: f32) -> Option<Hit> {
    let (origin, direction) = (checked(origin).ok()?, Vec3::from(direction).try_normalize()?);
    let (entity, distance) = world.cast(origin, direction, Some(reach).filter(|it| *it > 0.0)?.min(f32::MAX))?;
    Some(Hit { entity: entity.map(Entity::of(world)), distance, point: (origin + direction * distance).into() })
}

pub(crate) fn checked(position: [f32; 3]) -> Result<Vec3, Error> {
    let is_near = position.iter().all(|it| f64::from(it.abs()) <= MAX_COORDINATE);
    is_near.then_some(position.into()).ok_or_else(|| Error::new("a position must be within 100 km of the origin"))
}

pub(crate) fn describe(world: &World, entity: Entity) -> Option<EntityInfo<'_>> {
    Some(EntityInfo(world.describe(entity.id_in(world)?)?, world))
}

/// Its id, if it can take the input now.
pub(crate) fn receiver(world: &World, to: Entity, input: &str) -> Result<Id, Error> {
    match describe(world, to) {
        None => Err(Error::new("that entity is gone")),
        Some(EntityInfo(it, _)) if it.is_stored => Err(Error::new("that entity is in a storage box")),
        Some(EntityInfo(it, _)) if !it.takes(input) => {
            Err(Error::new(format!("{} has no input \"{input}\"", it.class)))
        }
        Some(_) => Ok(to.id),
    }
}

/// An entity that is yet to be made, by [`Game::spawn`](crate::Game::spawn).
#[derive(Clone, Debug)]
pub struct Spawn(pub(crate) level::Entity);

impl Spawn {
    /// With its class's defaults. A pack holds only the models that its levels use, so keep one in a storage box.
    pub fn new(class: &str, position: [f32; 3]) -> Self {
        Self(level::Entity::new(class, Transform::at(Vec3::from(position).as_dvec3())))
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

    /// Sets a property that is text, a choice, or the path of an asset.
    pub fn text(self, property: &str, value: &str) -> Self {
        self.with(property, value)
    }
}
