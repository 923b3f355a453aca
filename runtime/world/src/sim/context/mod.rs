//! What a behaviour is handed: the one way in which built-in classes and those of games act on a level.

mod kit;
pub mod motion;
mod player;
mod presentation;
pub mod types;

use transom_core::{Bounds, ClassSchema, Id, Problem, Property, PropertyValue};

use self::types::{Error, Hit, Spawn, Trace, checked, receiver};
use super::navigation::paths::Doors;
use super::player::Start;
use super::{Simulation, delivery, spawning};
use crate::entities::components::Senses;
use crate::entities::handle::{Entity, EntityInfo, Pose};
use crate::entities::{Entities, PLAYER};
use crate::scene::StaticScene;

/// What a [`Behaviour`](super::behaviour::Behaviour) sees of the level, and acts on it with.
///
/// A call that names an entity which is gone does nothing. Nor does one with a pose or a velocity that is not finite.
pub struct Context<'a> {
    pub(crate) scene: &'a StaticScene,
    pub(crate) entities: &'a mut Entities,
    pub(crate) sim: &'a mut Simulation,
    pub(crate) id: Id,
    pub(crate) activator: Option<Id>,
}

impl Context<'_> {
    /// The length of a step, in seconds.
    pub const TICK: f32 = crate::clock::TICK;

    /// The entity whose behaviour this is.
    pub fn entity(&self) -> Entity {
        self.entities.handle(self.id)
    }

    /// In seconds since the game began.
    pub fn time(&self) -> f64 {
        self.entities.clock.time()
    }

    /// How many steps have been made since the game began.
    pub fn ticks(&self) -> u64 {
        self.entities.clock.ticks
    }

    /// Its own, and the same in every run, so that no entity's randomness depends on the others.
    pub fn seed(&self) -> u64 {
        self.id.0
    }

    /// Its own entity, or any other. None for one that is gone.
    pub fn get(&self, entity: Entity) -> Option<EntityInfo<'_>> {
        self.entities.info(entity)
    }

    /// Its own entity, until it has removed that.
    pub fn own(&self) -> Option<EntityInfo<'_>> {
        self.get(self.entity())
    }

    /// By name, in any letter case. A `*` stands for any text.
    pub fn find(&self, name: &str) -> Vec<Entity> {
        self.entities.find(name)
    }

    /// All but the player, those in storage boxes too, in an order that is the same in every run.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.iter().filter(|(id, _)| *id != PLAYER).map(|(id, _)| self.entities.handle(id))
    }

    /// The one of this level that has an [id](Entity::id). It may be gone.
    pub fn entity_with_id(&self, id: u64) -> Entity {
        self.entities.handle(Id(id))
    }

    /// One of its own properties; zero, false or empty if its class has no such one.
    pub fn property<T: PropertyValue>(&self, key: Property<T>) -> T {
        self.entities.get(self.id).map(|own| own.get(key)).unwrap_or_default()
    }

    /// One of its own properties that names an entity.
    pub fn link(&self, property: &str) -> Option<Entity> {
        self.own()?.link(property)
    }

    /// False once it has been sent `disable`, or if it starts so.
    pub fn is_enabled(&self) -> bool {
        self.entities.get(self.id).is_some_and(|own| own.enabled)
    }

    /// As the inputs `enable` and `disable` do, but it receives neither.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.entities.set_enabled(self.id, enabled);
    }

    /// Who set off this chain of events. Outputs pass it on.
    pub fn activator(&self) -> Option<Entity> {
        self.activator.map(|id| self.entities.handle(id))
    }

    /// For the rest of this call.
    pub fn set_activator(&mut self, activator: Option<Entity>) {
        self.activator = activator.and_then(|activator| self.entities.id_of(activator));
    }

    /// Sets off the wires from one of its class's outputs.
    pub fn fire(&mut self, output: &str, value: &str) {
        self.entities.fire(self.id, output, value, self.activator);
    }

    /// The same with no value, and another for the activator.
    pub fn fire_for(&mut self, activator: Entity, output: &str) {
        let activator = self.entities.id_of(activator);
        self.entities.fire(self.id, output, "", activator);
    }

    /// Calls back what it has fired along wires with a delay.
    pub fn cancel_fired(&mut self) {
        self.entities.signals.cancel_from(self.id);
    }

    /// Sends an input, which arrives at once. A behaviour that is in the middle of a call, as this one is, receives it
    /// within a tick. Fails if the entity is gone or stored, or its class has no such input.
    pub fn send(&mut self, to: Entity, input: &str, value: &str) -> Result<(), Error> {
        receiver(self.entities, to, input)
            .map(|to| delivery::tell(self.scene, self.entities, self.sim, Some(self.id), to, input, value))
    }

    /// One that can be spawned, with the types of its properties.
    #[doc(hidden)]
    pub fn class(&self, name: &str) -> Option<&ClassSchema> {
        Some(&self.sim.registry.class(name)?.schema)
    }

    /// Fails for an unknown class or property, a value out of range, or once 2,000 spawned entities are there.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<Entity, Error> {
        spawning::spawn(self.scene, self.entities, self.sim, spawn.0)
            .map(|id| self.entities.handle(id))
            .map_err(Error::new)
    }

    /// Copies an entity, such as one in a storage box, with its wires and all that follows it.
    pub fn spawn_copy(&mut self, of: Entity, pose: Pose) -> Result<Entity, Error> {
        let template = self.entities.id_of(of).filter(|id| *id != PLAYER);
        let copy = template
            .zip(pose.checked())
            .and_then(|(id, pose)| spawning::copy(self.scene, self.entities, self.sim, id, pose));
        copy.map(|id| self.entities.handle(id))
            .ok_or_else(|| Error::new("that entity is gone, or there are too many copies"))
    }

    /// Takes its own entity out of the level. What it has fired still arrives.
    pub fn remove(&mut self) {
        spawning::remove(self.scene, self.entities, self.sim, self.id);
    }

    /// The same for any entity but the player.
    pub fn remove_entity(&mut self, entity: Entity) {
        if let Some(id) = self.entities.id_of(entity) {
            spawning::remove(self.scene, self.entities, self.sim, id);
        }
    }

    /// Any entity but the player shrinks away, touching nothing, and is then removed.
    pub fn dissolve(&mut self, entity: Entity) {
        if let Some(id) = self.entities.id_of(entity) {
            spawning::dissolve(self.entities, self.sim, id);
        }
    }

    /// The first thing within `reach` metres that would stop the player. What has just been spawned counts after the
    /// next step.
    pub fn cast_ray(&self, origin: [f32; 3], direction: [f32; 3], reach: f32) -> Option<Hit> {
        types::cast_ray(self.entities, &self.sim.physics, origin, direction, reach)
    }

    /// A ray as light goes: through portals, to the first solid thing, which may be the player or what it holds. Up to
    /// the first portal it passes through `ignored`, such as what it starts from.
    pub fn trace_ray(&self, origin: [f32; 3], direction: [f32; 3], reach: f32, ignored: Option<Entity>) -> Trace {
        let ignored = ignored.and_then(|entity| self.entities.id_of(entity));
        types::trace_ray(self.entities, self.sim, origin, direction, reach, ignored).unwrap_or_default()
    }

    /// The points of the shortest way on the level's AI grid between the floors under two points. None if there is
    /// none, or if the level has no AI seed or walker.
    pub fn path_between(&self, from: [f32; 3], to: [f32; 3]) -> Option<Vec<[f32; 3]>> {
        let path = self.find_path(checked(from).ok()?, checked(to).ok()?, Doors::AsTheyAre)?;
        Some(path.iter().map(|step| step.position.into()).collect())
    }

    /// The player starts again where its entity is now, and whoever runs the game is asked to save it.
    pub fn set_checkpoint(&mut self) {
        (self.sim.start, self.sim.has_reached_checkpoint) = (Start::at(&self.rigid_pose()), true);
    }

    /// As reaching a goal does. False if it was finished already.
    pub fn finish_level(&mut self) -> bool {
        !std::mem::replace(&mut self.sim.finished, true)
    }

    /// Lists a problem among the faults of the run, on the first entity that has it.
    #[doc(hidden)]
    pub fn report(&mut self, problem: Problem) {
        if !self.entities.faults.all().iter().any(|known| known.message == problem.message) {
            let object = self.entities.get(self.id).map(|own| own.original);
            self.entities.faults.add_problem(Problem { object, ..problem });
        }
    }

    /// What its volume notices from now on.
    pub fn set_senses(&mut self, senses: Senses) {
        if let Some(own) = self.entities.get_mut(self.id) {
            own.senses = senses;
        }
    }

    /// Makes a box in its own axes its volume, whatever its body is.
    pub fn set_sensor(&mut self, min: [f32; 3], max: [f32; 3]) {
        if let (Ok(min), Ok(max), Some(own)) = (checked(min), checked(max), self.entities.get_mut(self.id)) {
            own.set_sensor(Bounds { min: min.min(max), max: min.max(max) });
            self.entities.refresh(self.id);
        }
    }

    /// What it senses now, in an order that is the same in every run.
    pub fn visitors(&self) -> Vec<Entity> {
        self.sim.triggers.inside(self.id).map(|id| self.entities.handle(id)).collect()
    }
}
