//! Sliceables in Play: cuts, joints, air and elements.

mod air;
mod editing;
mod elements;
mod pieces;
mod structures;

use glam::Vec3;
use transom_core::Id;
use transom_world::{PartState, World};

use crate::support::pilot::Pilot;
use crate::support::scenes::*;
use crate::support::yard::*;
use crate::support::*;

const WOOD: &str = "starter/materials/wood.material";
const STEEL: &str = "starter/materials/steel.material";
const HULL: &str = "starter/materials/hull.material";

impl Yard {
    /// A sliceable with a part for each box.
    fn module(&mut self, name: &str, boxes: &[[[f64; 3]; 2]], material: &str) -> Id {
        let id = self.add(name, at("sliceable", boxes[0][0]).with("model", ""));
        for [min, max] in boxes {
            let brush = self.brush(*min, *max, material);
            self.object(brush).parent = Some(id);
        }
        id
    }

    fn set(&mut self, id: Id, key: &str, value: impl Into<transom_core::Value>) {
        self.object(id).entity_mut().unwrap().properties.insert(key.into(), value.into());
    }

    fn play_with(&self, settings: &[(&str, transom_core::Value)]) -> World {
        play(&level_with(self, settings), &assets_with([]))
    }

    /// Hears these outputs of an entity, so that they show among the events.
    fn listen(&mut self, id: Id, outputs: &[&str]) {
        let relay = self.add("Ear", at("relay", [0.0, 9.0, 0.0]));
        outputs.iter().for_each(|output| _ = self.wire(id, output, relay, "trigger"));
    }
}

fn heard(world: &World) -> Vec<String> {
    world
        .events()
        .iter()
        .filter(|event| event.to.name == "Ear")
        .map(|event| format!("{}.{}", event.from.name, event.output))
        .collect()
}

/// From left to right.
fn parts_of(world: &World, module: Id) -> Vec<PartState> {
    let mut parts = Vec::from_iter(world.parts().filter(|part| part.module == module));
    parts.sort_by(|a, b| a.center.x.total_cmp(&b.center.x));
    parts
}

fn mass(world: &World) -> f64 {
    world.parts().map(|part| part.mass).sum()
}

fn bodies(world: &World) -> usize {
    std::collections::BTreeSet::from_iter(world.parts().map(|part| part.body)).len()
}
