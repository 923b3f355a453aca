use std::ops::RangeInclusive;
use std::sync::Arc;

use transom_core::Value;
use transom_core::class_file::{self, BodySpec, ClassSpec, ComponentSpec, KindSpec, PropertySpec, SignalSpec};
use transom_world::{Maker, Registry};

use crate::{Behaviour, Error};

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
        let maker: Maker = Arc::new(move || Box::new(make()));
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

    /// The AI grid leads through it, and paths go by [`Context::set_door`](crate::Context::set_door). With a flag named
    /// `seals`, it blocks sight while it is shut.
    pub fn door(mut self) -> Self {
        self.spec.components.push(ComponentSpec::Door);
        self
    }

    /// The player climbs in its volume.
    pub fn ladder(mut self) -> Self {
        self.spec.components.push(ComponentSpec::Ladder);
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

    /// Adds the property `frame`: a model that stays put while the rest [moves](crate::Context::move_to).
    pub fn frame(self, default: &str) -> Self {
        self.property("frame", KindSpec::Model, default, "A model that stays put around it.")
    }

    /// Adds a property that is a sound, which is then packed.
    pub fn sound(self, name: &str, default: &str, help: &str) -> Self {
        self.property(name, KindSpec::Sound, default, help)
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
        self.property(
            name,
            KindSpec::Choice { choices: choices.iter().map(|choice| (*choice).into()).collect() },
            (),
            help,
        )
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
        self.spec.inputs.push(SignalSpec { name: name.into(), help: help.into(), opposite: None });
        self
    }

    /// Adds an output, which wires can start from.
    pub fn output(mut self, name: &str, help: &str) -> Self {
        self.spec.outputs.push(SignalSpec { name: name.into(), help: help.into(), opposite: None });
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
    /// Refuses a name that another of yours has, and a default that is out of its range. Yours wins over a built-in
    /// class of its name, which is then called `transom:NAME`.
    pub fn add(&mut self, Class { spec, maker }: Class) -> Result<(), Error> {
        if self.specs.iter().any(|known| known.name == spec.name) {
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
