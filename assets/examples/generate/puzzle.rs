//! What the puzzle templates are built and solved with.

use glam::{DVec3, Vec3};
use transom_assets::Assets;
use transom_core::{Id, Transform};
use transom_level::replay::Replay;
use transom_level::{Entity, Kind, Level, Object, Target, Wire};
use transom_world::{Registry, World};

use crate::levels::placed;
use crate::pilot::Pilot;

#[derive(Default)]
pub struct Draft(pub Vec<Object>);

impl Draft {
    /// A glowing panel under a point of a ceiling, and the spot light that does most of its work.
    pub fn ceiling_lamp(&mut self, [x, y, z]: [f64; 3], brightness: f64) {
        self.0.push(crate::levels::brush(
            "Ceiling lamp",
            [x - 0.5, y - 0.125, z - 0.25],
            [x + 0.5, y, z + 0.25],
            "lamp.material",
        ));
        let spot = Entity::new("spot_light", placed([x, y - 0.25, z], -90.0, 0.0)).with("falloff", "inverse_square");
        self.add("", spot.with("brightness", brightness).with("range", 16.0).with("cone", 150.0).with("softness", 0.7));
    }

    pub fn add(&mut self, name: &str, entity: Entity) -> Id {
        self.0.push(Object::new(name, Kind::Entity(entity)));
        Id(self.0.len() as u64)
    }

    pub fn say(&mut self, name: &str, position: [f64; 3], caption: &str) -> Id {
        self.add(name, at("voice_line", position, 0.0).with("caption", caption))
    }
}

pub fn at(class: &str, position: [f64; 3], yaw: f64) -> Entity {
    Entity::new(class, placed(position, 0.0, yaw))
}

pub fn volume(class: &str, min: [f64; 3], max: [f64; 3]) -> Entity {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    Entity::new(class, Transform { scale: max - min, ..Transform::at(min.midpoint(max)) })
}

pub fn wire(output: &str, to: Id, input: &str) -> Wire {
    Wire::new(output, Target::Id(to), input)
}

pub fn decal(name: &str, position: [f64; 3], size: [f64; 2]) -> Entity {
    let transform = Transform { scale: DVec3::new(size[0], size[1], 0.25), ..placed(position, -90.0, 0.0) };
    Entity::new("decal", transform).with("material", format!("starter/decals/{name}.png"))
}

/// Plays a building by its own coordinates, wherever it stands.
pub struct Site<'a> {
    pub world: &'a mut World,
    pub origin: Vec3,
}

impl Site<'_> {
    pub fn walk_to(&mut self, x: f32, z: f32) {
        self.world.walk_to(self.origin.x + x, self.origin.z + z);
    }

    pub fn face(&mut self, point: [f32; 3]) {
        self.world.face(self.origin + Vec3::from(point));
    }

    pub fn use_at(&mut self, point: [f32; 3]) {
        self.world.use_at(self.origin + Vec3::from(point));
    }

    pub fn shoot_at(&mut self, button: u8, point: [f32; 3]) {
        self.world.shoot_at(button, self.origin + Vec3::from(point));
    }
}

pub fn record(level: &Level, assets: &Assets, play: fn(&mut World)) -> Result<Replay, String> {
    let registry = Registry::default().with_script_host(transom_script::start_host);
    let scene = transom_bake::bake(level, &registry.schemas().with(assets.classes().iter()), assets).shipped();
    let mut world = World::new(&scene, assets, &registry).into_play(None);
    play(&mut world);
    match world.recording() {
        Ok(replay) if world.is_finished() => Ok(replay.clone()),
        other => Err(format!(
            "the solution fails at {}: {:?}, after {:#?} {:#?}",
            world.me().feet,
            other.err(),
            world.events(),
            world.entities.faults.all()
        )),
    }
}
