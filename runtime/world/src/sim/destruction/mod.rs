//! What can be cut, burnt and blown apart.
//!
//! A **part** is one closed piece. Parts that joints connect are one rigid **body**, which is an entity. A sliceable
//! entity is a **module**: it owns the parts that came of it, and has their wires. Modules that began joined are a
//! **structure**. Bodies only ever split, so every part stays in the level's own coordinates, and a body's
//! [`motion`] says where those have got to.

pub mod air;
pub mod blasts;
pub mod bodies;
pub mod cover;
pub mod cutter;
pub mod cutting;
pub mod elements;
pub mod joints;
pub mod meshes;
pub mod parts;
pub(crate) mod saving;
pub mod strain;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use glam::Vec3;
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::Id;

use self::elements::{Element, Thing};
use self::parts::Part;
use super::physics::Physics;
use super::{Simulation, spawning};
use crate::entities::Entities;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PartId(u64);

#[derive(Clone, Default, Serialize, Deserialize)]
struct Module {
    parts: BTreeSet<PartId>,
    /// The first module of its structure.
    structure: Option<Id>,
    /// That of its heaviest part, which the entity moves with.
    body: Option<Id>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Destruction {
    /// A saved game has them in a form of its own.
    #[serde(skip)]
    pub parts: BTreeMap<PartId, Part>,
    bodies: BTreeMap<Id, bodies::Body>,
    modules: BTreeMap<Id, Module>,
    /// Modules that have begun, and have no parts yet.
    pub waiting: Vec<Id>,
    /// Bodies whose parts or joints have changed.
    stale: BTreeSet<Id>,
    made: u64,
    /// How many of the parts have come of cuts in Play.
    #[serde(skip)]
    offcuts: usize,
    pub states: elements::States,
    pub rooms: BTreeMap<Id, air::Room>,
    blasts: Vec<blasts::Blast>,
    /// The mass that salvage volumes have taken.
    pub salvaged: f64,
}

/// A part as it is now.
#[derive(Clone, Debug, PartialEq)]
pub struct PartState {
    pub module: Id,
    pub structure: Id,
    pub body: Id,
    pub mass: f64,
    pub center: Vec3,
    pub velocity: Vec3,
    /// Whether its body is held in place.
    pub is_anchored: bool,
    /// The area of each of its joints.
    pub joints: Vec<f64>,
    pub elements: Vec<Element>,
}

/// From the level's coordinates to where a body or a module has taken them.
fn motion(entity: &EntityInstance) -> Pose {
    entity.pose * entity.rest.inverse()
}

impl Destruction {
    fn add(&mut self, part: Part) -> PartId {
        self.made += 1;
        let id = PartId(self.made);
        self.modules.entry(part.source_solid.module).or_default().parts.insert(id);
        self.offcuts += usize::from(part.is_offcut);
        self.parts.insert(id, part);
        id
    }

    /// Its joints go with it, and no other part keeps one to it.
    fn take(&mut self, id: PartId) -> Option<Part> {
        let part = self.parts.remove(&id)?;
        part.joints.iter().filter_map(|joint| joint.other).for_each(|other| self.forget_joint(other, id));
        self.modules.get_mut(&part.source_solid.module).map(|module| module.parts.remove(&id));
        self.offcuts -= usize::from(part.is_offcut);
        self.stale.insert(part.body);
        Some(part)
    }

    /// The modules that began joined to one, and that one. None for what has no parts.
    pub(crate) fn structure_of(&self, module: Id) -> Vec<Id> {
        let Some(own) = self.modules.get(&module) else { return Vec::new() };
        self.modules.iter().filter(|(_, other)| other.structure == own.structure).map(|(id, _)| *id).collect()
    }

    pub fn parts_of(&self, module: Id) -> Vec<PartId> {
        self.modules.get(&module).into_iter().flat_map(|module| &module.parts).copied().collect()
    }
}

impl Destruction {
    /// A few words on a module or an air volume.
    pub(crate) fn state_of(&self, id: Id) -> Option<String> {
        let of_module = |module: &Module| {
            let parts = || module.parts.iter().filter_map(|id| self.parts.get(id));
            let (bodies, mass) =
                (BTreeSet::from_iter(parts().map(|part| part.body)), parts().map(|part| part.mass).sum::<f64>());
            format!("{mass:.0} kg, parts: {}, bodies: {}", module.parts.len(), bodies.len())
        };
        self.modules.get(&id).map(of_module).or_else(|| Some(format!("{:.0} kPa", self.pressure_in(id)?)))
    }

    /// Beyond the poses of the bodies, which are entities.
    pub(crate) fn hash(&self, hasher: &mut dyn Hasher) {
        self.parts.values().for_each(|part| hasher.write_u64(part.mass.to_bits() ^ part.body.0));
        self.rooms.values().for_each(|room| hasher.write_u32(room.pressure.to_bits()));
        self.states.all().for_each(|(_, element)| hasher.write_u8(element as u8));
    }
}

/// Before physics steps, since queries miss a body that has been rebuilt until it has.
pub(crate) fn step_destruction(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    bodies::assemble_waiting(scene, entities, sim);
    blasts::step_blasts(scene, entities, sim);
    bodies::regroup(scene, entities, sim);
    bodies::clear_small_pieces(scene, entities, sim);
}

/// After physics has stepped. What this breaks comes loose in the next tick.
pub(crate) fn spread_elements(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation) {
    elements::step_elements(scene, entities, sim);
    air::step_air(scene, entities, sim);
}

/// When an entity has been removed: a body's parts go with it, and so do a module's.
pub(crate) fn forget(scene: &StaticScene, entities: &mut Entities, sim: &mut Simulation, id: Id) {
    let destruction = &mut sim.destruction;
    destruction.rooms.remove(&id);
    let of_body = destruction.bodies.remove(&id).into_iter().flat_map(|body| body.parts);
    let parts = Vec::from_iter(of_body.map(|(part, _)| part).chain(destruction.parts_of(id)));
    destruction.modules.remove(&id);
    elements::end_states(entities, &mut sim.destruction, Thing::Entity(id));
    for part in parts {
        elements::end_states(entities, &mut sim.destruction, Thing::Part(part));
        let Some(module) = sim.destruction.take(part).map(|part| part.source_solid.module) else { continue };
        if sim.destruction.modules.get(&module).is_some_and(|module| module.parts.is_empty()) {
            spawning::remove(scene, entities, sim, module);
        }
    }
}

pub fn motion_of(entities: &Entities, part: &Part) -> Pose {
    entities.get(part.body).map_or(Pose::IDENTITY, motion)
}

fn center_of(entities: &Entities, part: &Part) -> Vec3 {
    motion_of(entities, part).transform_point(part.center)
}

/// In Play, in the order of their making.
pub(crate) fn parts(
    entities: &Entities,
    physics: &Physics,
    destruction: &Destruction,
) -> impl Iterator<Item = PartState> {
    destruction.parts.iter().map(|(id, part)| {
        let (module, center) = (part.source_solid.module, center_of(entities, part));
        let body = entities.get(part.body).and_then(|entity| physics.body(entity));
        PartState {
            module,
            structure: destruction.modules.get(&module).and_then(|own| own.structure).unwrap_or(module),
            body: part.body,
            mass: part.mass,
            center,
            velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at_point(center)),
            is_anchored: body.is_none_or(|body| !body.is_dynamic()),
            joints: part.joints.iter().map(|joint| joint.strip.area()).collect(),
            elements: destruction.states.of(Thing::Part(*id)).collect(),
        }
    })
}
