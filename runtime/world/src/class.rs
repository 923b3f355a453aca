//! Entity classes: a schema for the editor, and a behaviour for the world.

use crate::fixtures::Fixture;
use std::hash::Hasher;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use transom_formats::{Assets, ClassSchema, Resolved, Schemas};

use crate::props::Props;
use crate::view::Stage;
use crate::{Start, classes, settings};

/// An entity as the level has it.
pub(crate) struct Spawn<'a> {
    pub position: Vec3,
    pub orientation: Quat,
    /// Its size, for a class whose outline is a box.
    pub scale: Vec3,
    pub properties: Resolved,
    pub assets: &'a Assets,
    /// Its own, so that no entity's randomness depends on the others.
    pub seed: u64,
}

impl Spawn<'_> {
    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    /// From the unit cube about the origin to its box.
    pub fn placement(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale.abs(), self.orientation, self.position)
    }
}

/// An entity that is a fixture and nothing more.
impl Behaviour for Option<Fixture> {
    fn fixture(&self) -> Option<Fixture> {
        self.clone()
    }
}

pub(crate) trait Behaviour: Send + Sync {
    /// Follows an edit or a reload while keeping its state. False asks to be spawned afresh instead.
    fn follow(&mut self, _spawn: &Spawn) -> bool {
        false
    }

    fn step(&mut self, _props: &Props) {}

    /// Whether stepping could change how it looks.
    fn is_moving(&self) -> bool {
        false
    }

    /// Adds what it shows to a view.
    fn present(&self, _stage: &mut Stage) {}

    fn start(&self) -> Option<Start> {
        None
    }

    /// What it adds to the lighting or the scenery.
    fn fixture(&self) -> Option<Fixture> {
        None
    }

    /// Whatever stepping changes.
    fn hash_state(&self, _hasher: &mut dyn Hasher) {}
}

pub(crate) struct Class {
    pub schema: ClassSchema,
    pub spawn: fn(&Spawn) -> Box<dyn Behaviour>,
}

/// The classes that a world can spawn.
#[derive(Clone)]
pub struct Registry {
    classes: Arc<[Class]>,
    schemas: Arc<Schemas>,
}

impl Default for Registry {
    fn default() -> Self {
        let classes: Arc<[Class]> = classes::all().into();
        let schemas =
            Schemas { classes: classes.iter().map(|it| it.schema.clone()).collect(), settings: settings::schema() };
        Self { classes, schemas: Arc::new(schemas) }
    }
}

impl Registry {
    pub fn schemas(&self) -> &Arc<Schemas> {
        &self.schemas
    }

    pub(crate) fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.schema.name == name)
    }
}
