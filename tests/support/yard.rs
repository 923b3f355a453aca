//! Levels with entities, made in code and played.

use glam::DVec3;
use transom_core::{Id, Transform};
use transom_level::{Entity, Kind, Level, Object, Target, Wire};
use transom_world::{Inspected, World};

use super::scenes::*;
use super::*;

/// A level in the making: a floor of 40 by 40 m, and a start at (0, 0, 10) that faces the origin.
pub struct Yard(pub Vec<Object>);

impl Yard {
    pub fn new() -> Self {
        let mut yard = Self(Vec::new());
        yard.brush([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0], GREY);
        yard.add("", at("player_start", [0.0, 0.0, 10.0]));
        yard
    }

    pub fn push(&mut self, name: &str, kind: Kind) -> Id {
        self.0.push(Object::new(name, kind));
        Id(self.0.len() as u64)
    }

    pub fn add(&mut self, name: &str, entity: Entity) -> Id {
        self.push(name, Kind::Entity(entity))
    }

    pub fn brush(&mut self, min: [f64; 3], max: [f64; 3], material: &str) -> Id {
        self.push("", block(min, max, material))
    }

    pub fn object(&mut self, id: Id) -> &mut Object {
        &mut self.0[id.0 as usize - 1]
    }

    pub fn wire(&mut self, from: Id, output: &str, to: Id, input: &str) -> &mut Wire {
        let wires = &mut self.object(from).entity_mut().unwrap().wires;
        wires.push(Wire::new(output, Target::Id(to), input));
        wires.last_mut().unwrap()
    }

    /// A storage box at (30, 0, 0), and an entity in it.
    pub fn store(&mut self, name: &str, class: &str) -> Id {
        self.add("Store", boxed("storage_box", [28.0, 0.0, -2.0], [32.0, 3.0, 2.0]));
        self.add(name, at(class, [30.0, 0.5, 0.0]))
    }

    pub fn level(&self) -> Level {
        Level::from_objects(self.0.clone())
    }

    pub fn play(&self) -> World {
        play(&self.level(), &assets_with([]))
    }
}

pub fn play(level: &Level, assets: &transom_assets::Assets) -> World {
    let scene = transom_bake::bake(level, &SETUP.environment.schemas, assets).shipped();
    World::new(&scene, assets, &SETUP.registry).into_play(None)
}

pub fn at(class: &str, position: [f64; 3]) -> Entity {
    Entity::new(class, Transform::at(position.into()))
}

pub fn boxed(class: &str, min: [f64; 3], max: [f64; 3]) -> Entity {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    Entity::new(class, Transform { scale: max - min, ..Transform::at(min.midpoint(max)) })
}

#[track_caller]
pub fn now(world: &World, id: Id) -> Inspected {
    world.inspect(id).into_iter().find(|inspected| inspected.id == id).unwrap()
}

pub fn copies(world: &World, id: Id) -> Vec<Inspected> {
    world.inspect(id).into_iter().filter(|inspected| inspected.id != id).collect()
}

/// Each as "sender.output receiver.input".
pub fn events(world: &World) -> Vec<String> {
    let by_wire = world.events().iter().filter(|event| !event.output.is_empty());
    by_wire.map(|event| format!("{}.{} {}.{}", event.from.name, event.output, event.to.name, event.input)).collect()
}

pub fn level_with(yard: &Yard, settings: &[(&str, transom_core::Value)]) -> Level {
    let mut level = yard.level();
    std::sync::Arc::make_mut(&mut level.settings)
        .properties
        .extend(settings.iter().map(|(key, value)| ((*key).into(), value.clone())));
    level
}
