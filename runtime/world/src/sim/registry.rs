//! The classes that a world can spawn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::{ClassSchema, Component, Schemas};

use super::behaviour::Behaviour;
use super::scripts::ScriptHost;
use crate::scene::settings;

/// Gives each entity of a class its own behaviour.
pub type Maker = Arc<dyn Fn() -> Box<dyn Behaviour> + Send + Sync>;

#[derive(Clone)]
pub struct Class {
    pub schema: Arc<ClassSchema>,
    /// With none, its entities have their components and do nothing else.
    pub make: Option<Maker>,
}

impl Class {
    pub(crate) fn new(schema: ClassSchema, components: &[Component]) -> Self {
        Self { schema: ClassSchema { components: components.into(), ..schema }.into(), make: None }
    }

    pub(crate) fn behaviour<B: Behaviour>(self, make: fn() -> B) -> Self {
        Self { make: Some(Arc::new(move || Box::new(make()))), ..self }
    }
}

/// How a saved game names a class. A project's own may have any name, so those that only Play makes have none.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum ClassName {
    Player,
    Debris,
    Piece,
    Listed(String),
}

/// The default one has the built-in classes.
#[derive(Clone)]
pub struct Registry {
    /// In the order of their schemas.
    classes: Arc<[Class]>,
    schemas: Arc<Schemas>,
    /// No level holds one of these three: Play makes them.
    pub(crate) player: Class,
    pub(crate) debris: Class,
    pub(crate) piece: Class,
    /// Called once for each game. With none, classes in Luau do nothing.
    pub(crate) script_host: Option<fn() -> Arc<dyn ScriptHost>>,
}

impl Registry {
    pub(crate) fn new(classes: Vec<Class>, [player, debris, piece]: [Class; 3]) -> Self {
        let schemas = Schemas {
            classes: classes.iter().map(|class| ClassSchema::clone(&class.schema)).collect(),
            settings: settings::schema(),
            player: ClassSchema::clone(&player.schema),
        };
        Self { classes: classes.into(), schemas: schemas.into(), player, debris, piece, script_host: None }
    }

    pub fn with_script_host(self, start: fn() -> Arc<dyn ScriptHost>) -> Self {
        Self { script_host: Some(start), ..self }
    }

    pub fn schemas(&self) -> &Arc<Schemas> {
        &self.schemas
    }

    /// With a game's or a project's classes, as [`Schemas::with`] adds them.
    pub fn with(self, more: impl IntoIterator<Item = (ClassSchema, Option<Maker>)>) -> Self {
        let more = Vec::from_iter(more);
        if more.is_empty() {
            return self;
        }
        let schemas = self.schemas.with(more.iter().map(|(schema, _)| schema));
        let class = |(index, schema): (usize, &ClassSchema)| {
            let added = || more.iter().find(|(added, _)| added.name == schema.name)?.1.clone();
            Class {
                schema: schema.clone().into(),
                make: self.classes.get(index).map_or_else(added, |known| known.make.clone()),
            }
        };
        Self { classes: schemas.classes.iter().enumerate().map(class).collect(), schemas, ..self }
    }

    pub(crate) fn class(&self, name: &str) -> Option<&Class> {
        let named = |name: &str| self.classes.iter().find(|class| class.schema.name == name);
        named(name).or_else(|| named(&self.schemas.class(name)?.name))
    }

    pub(crate) fn name_of(&self, schema: &Arc<ClassSchema>) -> ClassName {
        let made_in_play = [ClassName::Player, ClassName::Debris, ClassName::Piece];
        let is_it = |name: &ClassName| self.named(name).is_some_and(|class| Arc::ptr_eq(&class.schema, schema));
        made_in_play.into_iter().find(is_it).unwrap_or_else(|| ClassName::Listed(schema.name.clone()))
    }

    pub(crate) fn named(&self, name: &ClassName) -> Option<&Class> {
        match name {
            ClassName::Player => Some(&self.player),
            ClassName::Debris => Some(&self.debris),
            ClassName::Piece => Some(&self.piece),
            ClassName::Listed(name) => self.class(name),
        }
    }

    pub(crate) fn built_in(&self, name: &str) -> Option<&Class> {
        self.class(&self.schemas.built_in(name)?.name)
    }
}
