//! Scenes made in code, with no baker.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use transom_assets::Assets;
use transom_core::*;
use transom_level::Entity;
use transom_level::replay::Input;
use transom_scene::{Scene, SceneKind, SceneObject};
use transom_world::{Inspected, Registry, World};

/// The side of a cube, in metres.
pub const CUBE: f32 = 0.625;

#[derive(Default)]
pub struct Stage(Vec<SceneObject>);

pub fn corners(min: [f32; 3], max: [f32; 3]) -> Collider {
    Collider::hull(Bounds { min: min.into(), max: max.into() }.corners().to_vec())
}

pub fn at(class: &str, position: [f32; 3]) -> Entity {
    Entity::new(class, Transform::at(Vec3::from(position).as_dvec3())).with("model", "").with("frame", "")
}

pub fn scaled(mut entity: Entity, scale: [f64; 3]) -> Entity {
    entity.transform.scale = DVec3::from(scale);
    entity
}

impl Stage {
    /// With a floor whose top is at 0, and a start.
    pub fn with_start(feet: [f32; 3]) -> Self {
        let mut stage = Self::default();
        stage.solid(corners([-100.0, -1.0, -100.0], [100.0, 0.0, 100.0]));
        stage.add(at("player_start", feet));
        stage
    }

    fn push(&mut self, object: SceneObject) -> Id {
        self.0.push(object);
        Id(self.0.len() as u64)
    }

    pub fn solid(&mut self, collider: Collider) -> Id {
        self.push(SceneObject::new("", SceneKind::Collider(collider)))
    }

    pub fn add(&mut self, entity: Entity) -> Id {
        self.push(SceneObject::new("", SceneKind::Entity(entity)))
    }

    /// An entity that is one brush.
    pub fn tie(&mut self, entity: Entity, min: [f32; 3], max: [f32; 3]) -> Id {
        let brushes = vec![(Id(u64::from(u32::MAX) + self.0.len() as u64), corners(min, max))];
        self.push(SceneObject { brushes, ..SceneObject::new("", SceneKind::Entity(entity)) })
    }

    pub fn cube_of(&mut self, prop: Entity, side: f32) -> Id {
        let (foot, half) = (prop.transform.position.as_vec3(), Vec3::new(side, 0.0, side) / 2.0);
        self.tie(prop, (foot - half).into(), (foot + half + Vec3::Y * side).into())
    }

    /// Its origin is the middle of its underside.
    pub fn cube(&mut self, foot: [f32; 3]) -> Id {
        self.cube_of(at("prop", foot), CUBE)
    }

    pub fn play(self) -> World {
        let scene =
            Scene { objects: (1..).map(Id).zip(self.0.into_iter().map(Arc::new)).collect(), ..Scene::default() };
        World::new(&scene, &Assets::new(Vec::new()), &Registry::default()).into_play(None)
    }
}

pub fn now(world: &World, id: Id) -> Inspected {
    world.inspect(id).remove(0)
}

pub fn feet(world: &World) -> Vec3 {
    world.player().unwrap().feet
}

pub fn hold(world: &mut World, ticks: usize, input: Input) {
    (0..ticks).for_each(|_| world.step(&input));
}
