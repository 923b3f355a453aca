//! What an entity adds to the lighting or the scenery, from its components.

use glam::{Affine3A, Vec2, Vec3};
use rapier3d::prelude::Pose;
use transom_assets::Assets;
use transom_core::component::{
    AMBIENT, BOUNCE, BRIGHTNESS, COLOR, CONE, FOG, FOG_COLOR, IMAGE, MATERIAL, OPACITY, RANGE, REFLECTIONS, SHADOWS,
    SIZE, SOFT_EDGE, SOFTNESS, SPEED, TINT,
};
use transom_core::{ClassSchema, Component, Property, Resolved};
use transom_geometry::Camera;

use crate::scene::components::{Clouds, Light, SceneComponent, SkyBox, Sun, Volume};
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
    let local_light = |cone| {
        let (light, range, casts_shadows) =
            (color(COLOR) * values.get(BRIGHTNESS), values.get(RANGE), values.get(SHADOWS));
        let light = Light { position, direction, light, range, cone, casts_shadows, first_shadow: None, cell: None };
        (light.light != Vec3::ZERO).then_some(SceneComponent::Light(light))
    };
    class.components.iter().find_map(|component| match component {
        Component::PointLight => local_light(None),
        Component::SpotLight => {
            let outer = values.get(CONE).to_radians() / 2.0;
            local_light(Some([outer * (1.0 - values.get(SOFTNESS)).min(0.99), outer]))
        }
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
