//! What an entity adds to the lighting or the scenery, from its components, and the baked light as they switch it.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use rapier3d::prelude::Pose;
use transom_assets::Assets;
use transom_core::component::{
    AMBIENT, BOUNCE, BRIGHTNESS, COLOR, FOG, FOG_COLOR, IMAGE, MATERIAL, OPACITY, REFLECTIONS, SHADOWS, SIZE,
    SOFT_EDGE, SPEED, TINT,
};
use transom_core::{ClassSchema, Component, Id, Lamp, Property, Resolved};
use transom_geometry::Camera;
use transom_scene::Lighting;
use transom_scene::lighting::NONE;

use super::Entities;
use crate::scene::StaticScene;
use crate::scene::components::{Clouds, SceneComponent, SkyBox, Sun, Volume};
use crate::scene::decals::Decal;

pub(super) fn scene_component(
    class: &ClassSchema,
    values: &Resolved,
    pose: &Pose,
    scale: Vec3,
    assets: &Assets,
) -> Option<SceneComponent> {
    let (position, direction) = (pose.translation, pose.rotation * Vec3::NEG_Z);
    let placement = Affine3A::from_scale_rotation_translation(scale.abs(), pose.rotation, position);
    let (color, path) =
        (|key: Property<[f32; 3]>| values.color(key.name()), |key: Property<String>| values.path(key.name()));
    class.components.iter().find_map(|component| match component {
        Component::PointLight | Component::SpotLight => Lamp::of(class, values, position, direction)
            .filter(|lamp| lamp.light != Vec3::ZERO)
            .map(SceneComponent::Light),
        Component::Sun => {
            let light = color(COLOR) * values.get(BRIGHTNESS);
            Some(SceneComponent::Sun(Sun { direction, light, casts_shadows: values.get(SHADOWS) }))
        }
        Component::LightVolume => Some(SceneComponent::Volume(Volume {
            placement,
            ambient: color(COLOR) * values.get(AMBIENT),
            bounce: values.get(BOUNCE),
            reflections: values.get(REFLECTIONS),
            fog: color(FOG_COLOR).extend(values.get(FOG) / 100.0),
            soft_edge: values.get(SOFT_EDGE),
        })),
        Component::SkyBox => Some(SceneComponent::SkyBox(SkyBox {
            image: path(IMAGE).and_then(|path| assets.sky(&path)),
            yaw: Camera::angles_of(direction).0,
            tint: color(TINT) * values.get(BRIGHTNESS),
        })),
        Component::Clouds => Some(SceneComponent::Clouds(Clouds {
            image: assets.texture(&path(IMAGE)?),
            color: color(TINT).extend(values.get(OPACITY)),
            size: values.get(SIZE),
            drift: Vec2::new(direction.x, direction.z).normalize_or(Vec2::X) * values.get(SPEED) / 240.0,
        })),
        Component::Decal => {
            let color = color(TINT).extend(values.get(OPACITY));
            Some(SceneComponent::Decal(Decal::new(placement, &assets.material(&path(MATERIAL)?), color).into()))
        }
        _ => None,
    })
}

/// The baked light, with each layer as strong as its lamps are now.
#[derive(Clone)]
pub struct LiveLighting {
    pub baked: Arc<Lighting>,
    pub strengths: Vec<Vec3>,
}

impl LiveLighting {
    pub fn of(scene: &StaticScene, entities: &Entities) -> Option<Self> {
        let (baked, time) = (scene.baked.lighting.clone()?, entities.clock.shown_time());
        let lamp = |index: usize| entities.scene_components.lamp(Id(baked.lamps[index].id));
        let strengths =
            baked.strengths(|index| lamp(index).map_or(Vec3::ZERO, |lamp| lamp.light * lamp.pattern.at(time)));
        Some(Self { baked, strengths })
    }

    /// The mean of the bounced light at a point, and the sum of what the lamps and the sun give a face turned to them.
    pub fn at(&self, entities: &Entities, point: Vec3) -> Option<[Vec3; 2]> {
        let (light, components) = (self.baked.light_at(point)?, &entities.scene_components);
        let seen = |index: u32| light.lamps.iter().find(|(own, _)| *own == index).map_or(0.0, |(_, seen)| *seen);
        let lamps = components.lamps_at(point).map(|(id, lamp, strength)| {
            lamp.light
                * lamp.pattern.at(entities.clock.time())
                * strength
                * self.baked.index_of(id, lamp).map_or(1.0, seen)
        });
        let sun =
            components.sun().map(|sun| sun.light * if self.baked.summary.has_sun == 1 { seen(NONE) } else { 1.0 });
        Some([light.cube(&self.strengths).iter().sum::<Vec3>() / 6.0, lamps.chain(sun).sum()])
    }
}
