//! The functions that scripts call. One table of them makes the bindings, the type definitions and the reference.

mod arguments;
pub mod binding;
mod game;
mod own;
mod player;

use std::collections::BTreeMap;
use std::sync::Mutex;

use glam::{Quat, Vec3};
use transom_core::{PropertyKind, PropertySchema};
use transom_world::api::{Context, EntityInfo, Pose};

use self::arguments::Arguments;
use crate::budget::Budget;
use crate::data::Data;
use crate::state::{EntityState, GameValues};

/// All that a running callback can reach.
pub struct Call<'a, 'world> {
    pub context: &'a mut Context<'world>,
    pub state: &'a mut EntityState,
    pub budget: &'a Budget,
    pub values: &'a Mutex<GameValues>,
    pub callbacks: &'a BTreeMap<String, mlua::Function>,
    /// The classes that the running one has said it makes.
    pub spawns: &'a [String],
}

impl Call<'_, '_> {
    /// For work that grows with the level or the arguments. An overrun lasts, so the next step ends the callback.
    fn spend(&self, steps: u64) -> Result<(), String> {
        self.budget.spend(steps).map_err(|overrun| overrun.to_string())
    }

    fn own(&self) -> Result<EntityInfo<'_>, String> {
        self.context.own().ok_or_else(|| "its entity has been removed".into())
    }
}

pub struct Function {
    /// `self`, or a global table.
    pub owner: &'static str,
    pub name: &'static str,
    /// These two are in Luau's notation for types.
    pub parameters: &'static str,
    pub result: &'static str,
    pub help: &'static str,
    /// What a call is charged, beside the size of its result.
    pub steps: u64,
    run: fn(&mut Call, &mut Arguments) -> Result<Data, String>,
}

pub fn functions() -> impl Iterator<Item = &'static Function> {
    own::FUNCTIONS.iter().chain(player::FUNCTIONS).chain(game::FUNCTIONS)
}

pub fn properties(entity: &EntityInfo) -> Data {
    Data::record(entity.schema().properties.iter().map(|schema| (schema.name.as_str(), property(entity, schema))))
}

fn property(entity: &EntityInfo, PropertySchema { name, kind, .. }: &PropertySchema) -> Data {
    match kind {
        PropertyKind::Flag => entity.flag(name).into(),
        PropertyKind::Number { .. } => entity.number(name).into(),
        PropertyKind::Color => entity.color(name).into(),
        PropertyKind::Object(_) | PropertyKind::Stored(_) => entity.link(name).into(),
        _ => entity.text(name).into(),
    }
}

/// Scripts turn things by a yaw: degrees to the left from facing -Z.
fn upright(position: [f32; 3], yaw: f32) -> Pose {
    Pose { position, rotation: Quat::from_rotation_y(yaw.to_radians()).into() }
}

fn yaw_of(pose: Pose) -> f32 {
    let ahead = Quat::from_array(pose.rotation) * Vec3::NEG_Z;
    (-ahead.x).atan2(-ahead.z).to_degrees()
}
