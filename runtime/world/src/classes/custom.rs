//! The classes that a game brings.

use std::sync::Arc;

use transom_formats::{ClassSchema, Id};

use crate::World;
use crate::class::{Behaviour, Class, Visitor};
use crate::play::Act;

#[derive(Clone, Copy)]
pub enum Call<'a> {
    Begin,
    Tick,
    Receive { input: &'a str, value: &'a str },
    Touched { visitor: Id, entered: bool },
}

/// What one entity does. It is handed the world, its own id, and the activator.
pub type Hook = Box<dyn FnMut(&mut World, Id, Option<Id>, Call) + Send + Sync>;
pub type Maker = Arc<dyn Fn() -> Hook + Send + Sync>;

pub(crate) fn class(schema: ClassSchema) -> Class {
    Class { schema, spawn: |spawn| spawn.maker.map_or(Box::new(()), |make| Box::new(Custom(make()))) }
}

struct Custom(Hook);

impl Custom {
    fn call(&mut self, act: &mut Act, call: Call) {
        (self.0)(act.world, act.id, act.activator, call);
    }
}

impl Behaviour for Custom {
    fn begin(&mut self, act: &mut Act) {
        self.call(act, Call::Begin);
    }

    fn is_awake(&self) -> bool {
        true
    }

    fn tick(&mut self, act: &mut Act) {
        self.call(act, Call::Tick);
    }

    fn receive(&mut self, act: &mut Act, input: &str, value: &str) {
        self.call(act, Call::Receive { input, value });
    }

    fn senses(&self, kind: Visitor, _: &str) -> bool {
        matches!(kind, Visitor::Player | Visitor::Prop)
    }

    fn touched(&mut self, act: &mut Act, visitor: Id, entered: bool) {
        self.call(act, Call::Touched { visitor, entered });
    }
}
