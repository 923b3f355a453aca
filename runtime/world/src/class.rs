//! Entity classes: a schema for the editor, and a behaviour for the world.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::{Assets, Bounds, ClassSchema, Id, Resolved, Schemas};

use crate::actors::Actor;
use crate::classes::custom::{self, Maker};
use crate::effects::Emission;
use crate::fixtures::Fixture;
use crate::navigation::OnGrid;
use crate::play::Act;
use crate::{World, classes, settings};

/// An entity as the level has it.
pub(crate) struct Spawn<'a> {
    pub position: Vec3,
    pub orientation: Quat,
    /// Its size, for a class whose outline is a box.
    pub scale: Vec3,
    /// Around its brushes, or else its model, in its own axes.
    pub bounds: Bounds,
    pub properties: Resolved,
    pub assets: &'a Assets,
    /// Its own, so that no entity's randomness depends on the others.
    pub seed: u64,
    /// Of a class that a game has registered.
    pub maker: Option<&'a Maker>,
}

impl Spawn<'_> {
    pub fn forward(&self) -> Vec3 {
        self.orientation * Vec3::NEG_Z
    }

    /// From the unit cube about the origin to its box.
    pub fn placement(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale.abs(), self.orientation, self.position)
    }

    /// Turns a direction or a point of its own axes into that of its mirror image, if it is one. A mirror image is
    /// the original flipped left for right, and then turned.
    pub fn mirrored(&self, vector: Vec3) -> Vec3 {
        vector.with_x(vector.x * self.scale.x.signum())
    }

    /// The same for an axis to turn about: a mirror image turns the other way.
    pub fn mirrored_axis(&self, axis: Vec3) -> Vec3 {
        self.mirrored(axis) * self.scale.x.signum()
    }

    pub fn is_enabled(&self) -> bool {
        ClassSchema::SWITCHES.iter().all(|name| self.properties.0.get(*name).is_none_or(|value| value != false))
    }
}

/// An entity that is a fixture and nothing more.
impl Behaviour for Option<Fixture> {
    fn fixture(&self) -> Option<Fixture> {
        self.clone()
    }
}

/// An entity that only marks a place.
impl Behaviour for () {}

/// How an entity takes part in physics.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Physique {
    Ghost,
    /// Only its behaviour moves it.
    Driven,
    Loose(Loose),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Loose {
    pub kind: Visitor,
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
    pub can_be_carried: bool,
}

impl Loose {
    pub fn sensed_as(&self) -> Visitor {
        if self.kind == Visitor::Shard { Visitor::Prop } else { self.kind }
    }
}

/// What moves about, as volumes tell it apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visitor {
    Player,
    Prop,
    /// It is round and weightless.
    Ball,
    /// A prop in all but that it passes through others of its kind, so that hundreds cost little.
    Shard,
    /// Neither volumes nor the player notice it.
    Debris,
}

/// The methods that take an [`Act`] are called only in Play.
pub(crate) trait Behaviour: Send + Sync {
    /// Follows an edit or a reload while keeping its state. False asks to be spawned afresh instead.
    fn follow(&mut self, _spawn: &Spawn) -> bool {
        false
    }

    /// The particles that it gives off, while editing too.
    fn emission(&self) -> Option<&Emission> {
        None
    }

    /// The world has acted on its emission.
    fn stepped(&mut self) {}

    /// Which of the special draw conditions holds in its volume.
    fn zone(&self) -> Option<u8> {
        None
    }

    /// Whether Play begins here.
    fn is_start(&self) -> bool {
        false
    }

    /// What it adds to the lighting or the scenery, while it is enabled.
    fn fixture(&self) -> Option<Fixture> {
        None
    }

    /// In place of what its schema's body implies.
    fn physique(&self) -> Option<Physique> {
        None
    }

    /// A box in its own axes that it senses in, though it is no volume.
    fn sensor(&self) -> Option<Bounds> {
        None
    }

    fn senses(&self, _kind: Visitor, _name: &str) -> bool {
        false
    }

    fn pane(&self) -> Option<crate::Pane> {
        None
    }

    /// Whether its volume blocks the gun's shots.
    fn stops_portals(&self) -> bool {
        false
    }

    fn is_ladder(&self) -> bool {
        false
    }

    fn on_grid(&self) -> OnGrid {
        OnGrid::Solid
    }

    /// Whether the AI grid spreads from here, as far as its property `reach` says.
    fn is_seed(&self) -> bool {
        false
    }

    /// Of a door: whether it is out of the way.
    fn is_open(&self) -> bool {
        false
    }

    /// Where its moving part can go.
    fn ghosts(&self, _actor: &Actor, _world: &World) -> Vec<Pose> {
        Vec::new()
    }

    /// When Play begins, or when it leaves storage.
    fn begin(&mut self, _act: &mut Act) {}

    /// Whether it wants [`Self::tick`].
    fn is_awake(&self) -> bool {
        false
    }

    fn tick(&mut self, _act: &mut Act) {}

    /// Any input of its schema. By now the world has done what `enable`, `disable` and `switch` say, and a switch
    /// comes as one of the other two.
    fn receive(&mut self, _act: &mut Act, _input: &str, _value: &str) {}

    /// Something that it senses has entered or left.
    fn touched(&mut self, _act: &mut Act, _visitor: Id, _entered: bool) {}

    /// The player has pressed the use key on it.
    fn used(&mut self, _act: &mut Act) {}

    /// A few words on its state, for debugging.
    fn state(&self) -> String {
        String::new()
    }

    /// What the player is told of it, at the foot of the picture.
    fn message(&self) -> Option<String> {
        None
    }
}

pub(crate) struct Class {
    pub schema: ClassSchema,
    pub spawn: fn(&Spawn) -> Box<dyn Behaviour>,
}

/// The classes that a world can spawn.
#[derive(Clone)]
pub struct Registry {
    classes: Arc<[Arc<Class>]>,
    pub(crate) player: Arc<Class>,
    pub(crate) debris: Arc<Class>,
    pub(crate) piece: Arc<Class>,
    schemas: Arc<Schemas>,
    pub(crate) makers: HashMap<String, Maker>,
}

impl Default for Registry {
    fn default() -> Self {
        let grouped = classes::all()
            .into_iter()
            .flat_map(|(group, all)| all.into_iter().map(|it| Class { schema: it.schema.completed(group), ..it }));
        let (classes, player): (Arc<[_]>, _) = (grouped.map(Arc::new).collect(), classes::player::class());
        let schemas = Schemas {
            classes: classes.iter().map(|it| it.schema.clone()).collect(),
            settings: settings::schema(),
            player: player.schema.clone(),
        };
        Self {
            classes,
            player: player.into(),
            debris: classes::breakable::debris().into(),
            piece: classes::sliceable::piece().into(),
            schemas: schemas.into(),
            makers: HashMap::new(),
        }
    }
}

impl Registry {
    /// Whether the AI grid is flooded from entities of this class.
    pub fn seeds_grid(&self, class: &str) -> bool {
        self.schemas().class(class).is_some_and(|it| it.property("reach").is_some())
    }

    pub fn schemas(&self) -> &Arc<Schemas> {
        &self.schemas
    }

    /// With more classes, but for any whose names are taken. One with no maker has its looks and its body, and does
    /// nothing.
    pub fn with(mut self, more: impl IntoIterator<Item = (ClassSchema, Option<Maker>)>) -> Self {
        let new = Vec::from_iter(more.into_iter().filter(|(schema, _)| self.class(&schema.name).is_none()));
        if !new.is_empty() {
            self.makers.extend(new.iter().filter_map(|(schema, maker)| Some((schema.name.clone(), maker.clone()?))));
            self.schemas = self.schemas.with(new.iter().map(|it| &it.0));
            self.classes =
                self.classes.iter().cloned().chain(new.into_iter().map(|it| custom::class(it.0).into())).collect();
        }
        self
    }

    pub(crate) fn class(&self, name: &str) -> Option<&Arc<Class>> {
        self.classes.iter().find(|class| class.schema.name == name)
    }
}
