use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::Quat;
use transom_formats::class_file::{self, BodySpec, ClassSpec, KindSpec, PropertySpec, SignalSpec};
use transom_formats::{Id, Value};
use transom_world::{Call, Maker, Registry, World};

use crate::Error;
use crate::entity::{self, Entity, EntityInfo, Hit, Spawn};

/// What an entity of your own class does. Each entity has one of its own.
#[allow(unused_variables)]
pub trait Behaviour: Send + Sync + 'static {
    /// When the level begins, or when the entity is spawned or leaves storage.
    fn begin(&mut self, context: &mut Context) {}

    /// 64 times a second.
    fn tick(&mut self, context: &mut Context) {}

    /// One of its class's inputs has arrived.
    fn receive(&mut self, context: &mut Context, input: &str, value: &str) {}

    /// The player or a prop has entered or left its volume.
    fn touched(&mut self, context: &mut Context, visitor: Entity, entered: bool) {}
}

/// What a [`Behaviour`] sees of the level, and acts on it with.
pub struct Context<'a> {
    world: &'a mut World,
    id: Id,
    activator: Option<Id>,
}

impl Context<'_> {
    /// The entity whose behaviour this is.
    pub fn entity(&self) -> Entity {
        Entity::of(self.world)(self.id)
    }

    /// In seconds since the game began.
    pub fn time(&self) -> f64 {
        self.world.time()
    }

    /// Its own entity, or any other. None for one that is gone.
    pub fn get(&self, entity: Entity) -> Option<EntityInfo<'_>> {
        entity::describe(self.world, entity)
    }

    /// Sets off the wires from one of its class's outputs.
    pub fn fire(&mut self, output: &str, value: &str) {
        self.world.fire(self.id, output, value, self.activator);
    }

    /// As [`Game::send`](crate::Game::send). A behaviour that is in the middle of a call, as this one is, receives it
    /// within a tick.
    pub fn send(&mut self, to: Entity, input: &str, value: &str) -> Result<(), Error> {
        entity::receiver(self.world, to, input).map(|to| self.world.tell(Some(self.id), to, input, value))
    }

    /// Puts its own entity somewhere, turned so many degrees to the left from facing -Z.
    pub fn place(&mut self, position: [f32; 3], yaw: f32) -> Result<(), Error> {
        let rotation = Some(Quat::from_rotation_y(yaw.to_radians())).filter(|it| it.is_finite());
        entity::checked(position).map(|position| self.world.place(self.id, position, rotation))
    }

    /// Takes its own entity out of the level. What it has fired still arrives.
    pub fn remove(&mut self) {
        self.world.remove(self.id);
    }

    /// As [`Game::spawn`](crate::Game::spawn).
    pub fn spawn(&mut self, spawn: Spawn) -> Result<Entity, Error> {
        self.world.spawn(spawn.0).map(Entity::of(self.world)).map_err(Error::new)
    }

    /// As [`Game::cast_ray`](crate::Game::cast_ray).
    pub fn cast_ray(&self, origin: [f32; 3], direction: [f32; 3], reach: f32) -> Option<Hit> {
        entity::cast_ray(self.world, origin, direction, reach)
    }
}

/// An entity class of your own: what the editor shows of it, and what it does.
///
/// It takes the input `remove`, and with a flag named `enabled`, also `enable`, `disable` and `switch`.
pub struct Class {
    spec: ClassSpec,
    maker: Maker,
}

impl Class {
    /// `make` gives each entity its behaviour.
    pub fn new<B: Behaviour>(name: &str, help: &str, make: impl Fn() -> B + Send + Sync + 'static) -> Self {
        let maker: Maker = Arc::new(move || {
            let mut behaviour = make();
            Box::new(move |world, id, activator, call| {
                let entity = Entity::of(world);
                let context = &mut Context { world, id, activator };
                match call {
                    Call::Begin => behaviour.begin(context),
                    Call::Tick => behaviour.tick(context),
                    Call::Receive { input, value } => behaviour.receive(context, input, value),
                    Call::Touched { visitor, entered } => behaviour.touched(context, entity(visitor), entered),
                }
            })
        });
        Self { spec: ClassSpec { name: name.into(), help: help.into(), ..ClassSpec::default() }, maker }
    }

    /// Its model, or the brushes that are tied to it, stop the player.
    pub fn solid(mut self) -> Self {
        self.spec.body = BodySpec::Solid;
        self
    }

    /// Its box, or the brushes that are tied to it, sense what enters.
    pub fn volume(mut self) -> Self {
        self.spec.body = BodySpec::Volume;
        self
    }

    fn property(mut self, name: &str, kind: KindSpec, default: impl Into<Value>, help: &str) -> Self {
        self.spec.properties.push(PropertySpec { name: name.into(), kind, default: default.into(), help: help.into() });
        self
    }

    /// Adds the property `model`, which is how it looks.
    pub fn model(self, default: &str) -> Self {
        self.property("model", KindSpec::Model, default, "How it looks.")
    }

    /// Adds a property that is on or off.
    pub fn flag(self, name: &str, default: bool, help: &str) -> Self {
        self.property(name, KindSpec::Flag, default, help)
    }

    /// Adds a property that is a number.
    pub fn number(self, name: &str, default: f64, range: RangeInclusive<f64>, help: &str) -> Self {
        self.property(name, KindSpec::Number { min: Some(*range.start()), max: Some(*range.end()) }, default, help)
    }

    /// Adds a property that is text.
    pub fn text(self, name: &str, default: &str, help: &str) -> Self {
        self.property(name, KindSpec::Text, default, help)
    }

    /// Adds a property that is one of some words, by default the first.
    pub fn choice(self, name: &str, choices: &[&str], help: &str) -> Self {
        self.property(name, KindSpec::Choice { choices: choices.iter().map(|it| (*it).into()).collect() }, (), help)
    }

    /// Adds a property that is a colour: sRGB, from 0 to 1.
    pub fn color(self, name: &str, default: [f32; 3], help: &str) -> Self {
        self.property(name, KindSpec::Color, default.to_vec(), help)
    }

    /// Adds a property that names another entity.
    pub fn link(self, name: &str, help: &str) -> Self {
        self.property(name, KindSpec::Entity, (), help)
    }

    /// Adds an input, which wires can send.
    pub fn input(mut self, name: &str, help: &str) -> Self {
        self.spec.inputs.push(SignalSpec { name: name.into(), help: help.into() });
        self
    }

    /// Adds an output, which wires can start from.
    pub fn output(mut self, name: &str, help: &str) -> Self {
        self.spec.outputs.push(SignalSpec { name: name.into(), help: help.into() });
        self
    }
}

/// The built-in classes, and yours.
///
/// ```
/// use transom_runtime::{Behaviour, Class, Classes, Context, Game, Pack, Spawn};
///
/// struct Fuse(f64);
///
/// impl Behaviour for Fuse {
///     fn tick(&mut self, context: &mut Context) {
///         self.0 += 1.0 / 64.0;
///         if context.get(context.entity()).and_then(|it| it.number("length")) < Some(self.0) {
///             context.fire("burnt", "");
///             context.remove();
///         }
///     }
/// }
///
/// let mut classes = Classes::default();
/// let fuse = Class::new("fuse", "Burns down.", || Fuse(0.0));
/// classes.add(fuse.number("length", 3.0, 0.0..=60.0, "In seconds.").output("burnt", "It has burnt down."))?;
/// assert!(classes.to_json().contains("burnt"));
///
/// # let pack = Pack::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/yard.tpack"))?;
/// let mut game = Game::start(&pack, None, &classes)?;
/// let fuse = game.spawn(Spawn::new("fuse", [0.0; 3]).number("length", 0.2))?;
/// game.advance(0.25, &Default::default());
/// assert!(game.get(fuse).is_none());
/// # Ok::<(), transom_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Classes {
    pub(crate) registry: Registry,
    specs: Vec<ClassSpec>,
}

impl Classes {
    /// Refuses a name that is taken or begins with `transom_`, and a default that is out of its range.
    pub fn add(&mut self, Class { spec, maker }: Class) -> Result<(), Error> {
        if self.registry.schemas().class(&spec.name).is_some() {
            return Err(Error::new(format!("there is a class \"{}\" already", spec.name)));
        }
        let schema = spec.schema().map_err(|error| Error::new(error.cause))?;
        self.registry = self.registry.clone().with([(schema, Some(maker))]);
        self.specs.push(spec);
        Ok(())
    }

    /// Yours, for the editor. Save it as `classes.json` in the level's folder.
    pub fn to_json(&self) -> String {
        String::from_utf8_lossy(&class_file::write(self.specs.clone())).into_owned()
    }
}
