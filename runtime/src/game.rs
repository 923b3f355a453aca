use transom_core::ProblemKind;
use transom_level::replay;
use transom_scene::Scene;
use transom_world::sim::context::types::{cast_ray, checked, receiver};
use transom_world::sim::effects;
use transom_world::{Doors, PLAYER, World};

use crate::{Classes, Entity, EntityInfo, Error, Hit, Pack, Pose, Spawn};

/// What the player does. Start from [`Input::default`], since more fields may come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// To the right and forward, each from -1 to 1.
    pub walk: [f32; 2],
    /// Degrees to the right and up since the last [`Game::advance`].
    pub turn: [f32; 2],
    /// Jumps if on the ground, and swims up while set.
    pub jump: bool,
    /// Crouches while set.
    pub crouch: bool,
    /// Presses a button, or picks up or drops a prop. Set it for one call.
    pub interact: bool,
    /// Changes between the portal gun and the cutter. Set it for one call.
    pub swap: bool,
    /// Shoots the first or the second portal; with the cutter, cuts or turns the blade. Set it for one call.
    pub shoot: [bool; 2],
}

/// A step of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// On the floor.
    pub position: [f32; 3],
    /// The teleport or the portal that leads here from the step before.
    pub jump: Option<Entity>,
    /// A door that stands here while it is shut.
    pub door: Option<Entity>,
}

/// An input that has arrived, by a wire or from [`Game::send`].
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

/// What a program has chosen to see. It is no part of a saved game.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    pub camera: Option<transom_geometry::Camera>,
    /// Of the player's own eyes, in degrees.
    pub field_of_view: Option<f32>,
}

/// A level being played. It needs no GPU.
pub struct Game {
    pub(crate) world: World,
    pub(crate) pack: Pack,
    classes: Classes,
    first_level: String,
    pub(crate) view: View,
}

impl Game {
    /// Starts the pack's first level, with the built-in classes and those of the pack's scripts.
    pub fn new(pack: &Pack) -> Self {
        Self::begin(pack, &pack.levels[0], &Classes::default())
    }

    /// Starts one of [`Pack::level_names`], or else the first. An entity whose class is neither among `classes` nor a
    /// script of the pack does nothing.
    pub fn start(pack: &Pack, level: Option<&str>, classes: &Classes) -> Result<Self, Error> {
        Ok(Self::begin(pack, pack.level(level)?, classes))
    }

    fn begin(pack: &Pack, (level, scene): &(String, Scene), classes: &Classes) -> Self {
        let registry = classes.registry.clone().with_script_host(transom_script::start_host);
        let world = World::new(scene, &pack.assets, &registry).named_level(level).into_play(None);
        Self { world, pack: pack.clone(), classes: classes.clone(), first_level: level.clone(), view: View::default() }
    }

    /// Starts the present level again from another pack, and keeps the player in place. The clock starts again, and
    /// events that have not been taken are lost.
    pub fn reload(&mut self, pack: &Pack) -> Result<(), Error> {
        let mut fresh = Self::start(pack, Some(self.level()), &self.classes)?;
        fresh.world.keep_player_of(&self.world);
        *self = Self { view: self.view, first_level: std::mem::take(&mut self.first_level), ..fresh };
        Ok(())
    }

    /// Starts again, with the level that the game began in.
    pub fn restart(&mut self) {
        let first = self.pack.levels.iter().find(|(name, _)| *name == self.first_level).unwrap_or(&self.pack.levels[0]);
        *self = Self { view: self.view, ..Self::begin(&self.pack, first, &self.classes) };
    }

    /// The name of the level that is being played.
    pub fn level(&self) -> &str {
        &self.world.sim.level
    }

    /// The inputs that have arrived since this was last called, oldest first. The latest 20,000 are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        let events = self.world.take_events();
        let event = |transom_world::Event { time, from, output, to, input, value }| Event {
            time,
            from: from.entity.map(|id| self.world.entities.handle(id)),
            output,
            to: to.entity.map(|id| self.world.entities.handle(id)),
            input,
            value,
        };
        events.into_iter().map(event).collect()
    }

    /// Sends an input, which arrives at once. Fails if the entity is gone or stored, or its class has no such input.
    pub fn send(&mut self, to: Entity, input: &str, value: &str) -> Result<(), Error> {
        receiver(&self.world.entities, to, input).map(|id| self.world.send(id, input, value))
    }

    /// All but the player, those in storage boxes too.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.world.entities.iter().map(|(id, _)| id).filter(|id| *id != PLAYER).map(|id| self.world.entities.handle(id))
    }

    /// By name, in any letter case. A `*` stands for any text.
    pub fn find(&self, name: &str) -> Vec<Entity> {
        self.world.entities.find(name)
    }

    /// None for one that is gone.
    pub fn get(&self, entity: Entity) -> Option<EntityInfo<'_>> {
        self.world.entities.info(entity)
    }

    /// Fails for an unknown class or property, a value out of range, or once 2,000 spawned entities are there.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<Entity, Error> {
        self.world.context().spawn(spawn)
    }

    /// Copies an entity, such as one in a storage box, with its wires and all that follows it.
    pub fn spawn_copy(&mut self, of: Entity, position: [f32; 3]) -> Result<Entity, Error> {
        checked(position)?;
        let rotation = self.get(of).map_or(Pose::IDENTITY, |template| template.pose()).rotation;
        self.world.context().spawn_copy(of, Pose { position, rotation })
    }

    /// The first thing within `reach` metres that would stop the player. What has just been spawned counts after the
    /// next step.
    pub fn cast_ray(&self, origin: [f32; 3], direction: [f32; 3], reach: f32) -> Option<Hit> {
        cast_ray(&self.world.entities, &self.world.sim.physics, origin, direction, reach)
    }

    /// The shortest way on the level's AI grid between the floors under two points, through what is open now and
    /// doors that open when used. None if there is none, or if the level has no AI seed or walker.
    pub fn find_path(&self, from: [f32; 3], to: [f32; 3]) -> Option<Vec<Waypoint>> {
        let path = self.world.find_path(checked(from).ok()?, checked(to).ok()?, Doors::AsTheyAre)?;
        let waypoint = |step: transom_world::Waypoint| Waypoint {
            position: step.position.into(),
            jump: step.jump.map(|id| self.world.entities.handle(id)),
            door: step.door.map(|id| self.world.entities.handle(id)),
        };
        Some(path.into_iter().map(waypoint).collect())
    }

    /// Lets real time pass, and goes on to another level of the pack when a trigger says so. The world steps at 64 Hz,
    /// by at most half a second a call, and by less while many thousands of particles live.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        let Input { walk, turn, jump, crouch, interact, shoot, swap } = *input;
        let shoot = shoot.iter().position(|pressed| *pressed).map_or(0, |index| index as u8 + 1);
        self.world.advance(
            seconds,
            &replay::Input { walk: walk.into(), turn: turn.into(), jump, crouch, interact, shoot, swap },
        );
        self.world.change_level(|name| {
            let (_, scene) =
                self.pack.levels.iter().find(|(level, _)| level == name).ok_or("the pack does not hold it")?;
            Ok((scene.clone(), self.pack.assets.clone()))
        });
    }

    /// Plays an effect once, at a place and along a direction. It emits for so many seconds; 0 is enough for a burst.
    pub fn play_effect(
        &mut self,
        effect: &crate::Effect,
        position: [f32; 3],
        direction: [f32; 3],
        seconds: f32,
    ) -> Result<(), Error> {
        let direction = glam::Vec3::from(direction).normalize_or(glam::Vec3::Y);
        let World { scene, entities, sim, .. } = &mut self.world;
        effects::fire_effect(scene, entities, sim, &effect.0, checked(position)?, direction, seconds.max(0.0));
        Ok(())
    }

    /// How many particles live, of all emitters and effects.
    pub fn particle_count(&self) -> usize {
        self.world.particle_count()
    }

    /// Why scripts have stopped, each with its file and line, oldest first.
    pub fn script_errors(&self) -> impl Iterator<Item = &str> {
        let errors = self.world.faults().iter().filter(|fault| fault.kind == ProblemKind::LuauError);
        errors.map(|fault| fault.message.as_str())
    }

    /// Whether the player has reached a goal.
    pub fn is_finished(&self) -> bool {
        self.world.is_finished()
    }

    /// Where the player's feet are: metres, right-handed, Y up.
    pub fn player_position(&self) -> [f32; 3] {
        self.world.player().map(|player| player.feet.into()).unwrap_or_default()
    }
}
