//! What can be cut, burnt and blown apart.
//!
//! A **part** is one closed piece. Parts that joints connect are one rigid **body**, which is an actor. A sliceable
//! entity is a **module**: it owns the parts that came of it, and has their wires. Modules that began joined are a
//! **structure**. Bodies only ever split, so every part stays in the level's own coordinates, and a body's
//! [`motion`] says where those have got to.

mod air;
mod blasts;
mod bodies;
mod cover;
mod cutter;
mod cutting;
mod drawing;
mod elements;
mod joints;
mod looks;
mod parts;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;

use glam::Vec3;
use rapier3d::prelude::Pose;
use transom_formats::Id;

pub(crate) use self::cutter::Cutter;
pub(crate) use self::cutting::Loosening;
pub use self::elements::Element;
pub(crate) use self::elements::Thing;
use self::parts::Part;
use crate::World;
use crate::actors::Actor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PartId(u64);

#[derive(Default)]
struct Module {
    parts: BTreeSet<PartId>,
    /// The first module of its structure.
    structure: Option<Id>,
    /// That of its heaviest part, which the entity moves with.
    body: Option<Id>,
}

#[derive(Default)]
pub(crate) struct Matter {
    parts: BTreeMap<PartId, Part>,
    bodies: BTreeMap<Id, bodies::Body>,
    modules: BTreeMap<Id, Module>,
    /// Modules that have begun, and have no parts yet.
    pub waiting: Vec<Id>,
    /// Bodies whose parts or joints have changed.
    stale: BTreeSet<Id>,
    made: u64,
    /// How many of the parts have come of cuts in Play.
    offcuts: usize,
    states: elements::States,
    rooms: BTreeMap<Id, air::Room>,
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
fn motion(actor: &Actor) -> Pose {
    actor.pose * actor.rest.inverse()
}

impl Matter {
    fn add(&mut self, part: Part) -> PartId {
        self.made += 1;
        let id = PartId(self.made);
        self.modules.entry(part.stock.module).or_default().parts.insert(id);
        self.offcuts += usize::from(part.is_offcut);
        self.parts.insert(id, part);
        id
    }

    /// Its joints go with it, and no other part keeps one to it.
    fn take(&mut self, id: PartId) -> Option<Part> {
        let part = self.parts.remove(&id)?;
        part.joints.iter().filter_map(|joint| joint.other).for_each(|other| self.forget_joint(other, id));
        self.modules.get_mut(&part.stock.module).map(|module| module.parts.remove(&id));
        self.offcuts -= usize::from(part.is_offcut);
        self.stale.insert(part.body);
        Some(part)
    }

    pub fn parts_of(&self, module: Id) -> Vec<PartId> {
        self.modules.get(&module).into_iter().flat_map(|it| &it.parts).copied().collect()
    }
}

impl World {
    /// Before physics steps, since queries miss a body that has been rebuilt until it has.
    pub(crate) fn step_matter(&mut self) {
        self.assemble_waiting();
        self.step_blasts();
        self.regroup();
        self.clear_small_pieces();
    }

    /// After physics has stepped. What this breaks comes loose in the next tick.
    pub(crate) fn spread_through_matter(&mut self) {
        self.step_elements();
        self.step_air();
    }

    /// When an actor has been removed: a body's parts go with it, and so do a module's.
    pub(crate) fn forget_matter(&mut self, id: Id) {
        let matter = &mut self.play.matter;
        matter.rooms.remove(&id);
        let of_body = matter.bodies.remove(&id).into_iter().flat_map(|body| body.parts);
        let parts = Vec::from_iter(of_body.map(|(part, _)| part).chain(matter.parts_of(id)));
        matter.modules.remove(&id);
        self.end_states(Thing::Actor(id));
        for part in parts {
            self.end_states(Thing::Part(part));
            let Some(module) = self.play.matter.take(part).map(|part| part.stock.module) else { continue };
            if self.play.matter.modules.get(&module).is_some_and(|it| it.parts.is_empty()) {
                self.remove(module);
            }
        }
    }

    fn motion_of(&self, part: &Part) -> Pose {
        self.actors.get(part.body).map_or(Pose::IDENTITY, motion)
    }

    fn center_of(&self, part: &Part) -> Vec3 {
        self.motion_of(part).transform_point(part.center)
    }

    /// In Play, in the order of their making.
    pub fn parts(&self) -> impl Iterator<Item = PartState> {
        let matter = &self.play.matter;
        matter.parts.iter().map(|(id, part)| {
            let (module, center) = (part.stock.module, self.center_of(part));
            let body = self.actors.get(part.body).and_then(|actor| self.play.physics.body(actor));
            PartState {
                module,
                structure: matter.modules.get(&module).and_then(|it| it.structure).unwrap_or(module),
                body: part.body,
                mass: part.mass,
                center,
                velocity: body.map_or(Vec3::ZERO, |body| body.velocity_at_point(center)),
                is_anchored: body.is_none_or(|body| !body.is_dynamic()),
                joints: part.joints.iter().map(|joint| joint.strip.area()).collect(),
                elements: matter.states.of(Thing::Part(*id)).collect(),
            }
        })
    }

    /// In kilograms.
    pub fn salvaged_mass(&self) -> f64 {
        self.play.matter.salvaged
    }

    /// A few words on a module or an air volume.
    pub(crate) fn matter_state(&self, id: Id) -> Option<String> {
        let matter = &self.play.matter;
        let of_module = |module: &Module| {
            let parts = || module.parts.iter().filter_map(|id| matter.parts.get(id));
            let (bodies, mass) =
                (BTreeSet::from_iter(parts().map(|it| it.body)), parts().map(|it| it.mass).sum::<f64>());
            format!("{mass:.0} kg, parts: {}, bodies: {}", module.parts.len(), bodies.len())
        };
        matter.modules.get(&id).map(of_module).or_else(|| Some(format!("{:.0} kPa", self.pressure_in(id)?)))
    }

    /// Beyond the poses of the bodies, which are actors.
    pub(crate) fn hash_matter(&self, hasher: &mut dyn Hasher) {
        let matter = &self.play.matter;
        matter.parts.values().for_each(|part| hasher.write_u64(part.mass.to_bits() ^ part.body.0));
        matter.rooms.values().for_each(|room| hasher.write_u32(room.pressure.to_bits()));
        matter.states.all().for_each(|(_, element)| hasher.write_u8(element as u8));
    }
}
