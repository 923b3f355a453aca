//! One entity as it is now.

use std::sync::{Arc, LazyLock, OnceLock};

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{MassProperties, Pose, RigidBodyHandle, SharedShape};
use transom_core::{Bounds, ClassSchema, Component, Id, Property, PropertyValue, Transform};
use transom_level::Entity;
use transom_scene::SceneObject;

use super::appearance::{self, Appearance};
use super::components::{Beam, BodyType, DynamicBody, Emitter, Mover, PortalKind, Senses};
use super::lighting::scene_component;
use super::{Entities, shapes};
use crate::scene::StaticScene;
use crate::scene::components::SceneComponent;

#[derive(Clone)]
pub struct EntityInstance {
    pub source: Arc<SceneObject>,
    /// The entity of the level that it is, or is a copy of.
    pub original: Id,
    pub class: Arc<ClassSchema>,
    /// Where the level has it.
    pub rest: Pose,
    /// In a mirror image, X is negative.
    pub scale: Vec3,
    pub pose: Pose,
    /// Of its moving part, in its own axes.
    pub offset: Pose,
    /// Its [`Self::poses`] a tick ago.
    pub previous: [Pose; 2],
    /// Around its moving part, in its own axes.
    pub bounds: Bounds,
    pub appearance: Appearance,
    pub body_type: BodyType,
    pub portal_kind: Option<PortalKind>,
    /// Where the level has it.
    pub scene_component: Option<Box<SceneComponent>>,
    pub emitter: Option<Box<Emitter>>,
    pub mover: Mover,
    pub senses: Senses,
    /// What the player is told of it, at the foot of the picture.
    pub message: Option<String>,
    /// What the use key does to it, in the HUD's words.
    pub prompt: Option<String>,
    pub beam: Option<Box<Beam>>,
    pub carrier: Option<Id>,
    pub enabled: bool,
    pub stored: bool,
    /// For each wire, how often it has fired, and when last.
    pub firings: Vec<(u32, f64)>,
    pub touched_at: f64,
    /// For the moving part and the frame, as are the next.
    pub bodies: [Option<RigidBodyHandle>; 2],
    /// Where it is not to be worked out from its shape.
    pub inertia: Option<MassProperties>,
    /// It collides as its model's own triangles, as a model that is no entity does.
    pub is_concave: bool,
    pub(super) solids: OnceLock<[Option<SharedShape>; 2]>,
    pub(super) sensor: Option<Bounds>,
    pub(super) volume: OnceLock<Option<SharedShape>>,
}

pub fn affine(pose: &Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.translation)
}

impl EntityInstance {
    /// As the level stores it.
    pub fn data(&self) -> &Entity {
        static NONE: LazyLock<Entity> = LazyLock::new(|| Entity::new("", Transform::default()));
        self.source.entity().unwrap_or(&NONE)
    }

    pub fn label(&self) -> &str {
        if self.source.name.is_empty() { &self.class.label } else { &self.source.name }
    }

    pub fn has(&self, component: Component) -> bool {
        self.class.has(component)
    }

    /// The type's default for a property that its class lacks.
    pub fn get<T: PropertyValue>(&self, key: Property<T>) -> T {
        self.class.get(key, &self.data().properties)
    }

    /// As [`Self::get`], without a copy.
    pub fn text(&self, key: Property<String>) -> &str {
        self.class
            .property(key.name())
            .and_then(|property| property.as_text(&self.data().properties))
            .unwrap_or_default()
    }

    /// Of the moving part, and of the frame.
    pub fn poses(&self) -> [Pose; 2] {
        [self.pose * self.offset, self.pose]
    }

    pub fn is_frame(&self, body: Option<RigidBodyHandle>) -> bool {
        body.is_some() && body == self.bodies[1]
    }

    pub fn shown_poses(&self, blend: f32) -> [Pose; 2] {
        let now = self.poses();
        [0, 1].map(|part| {
            if self.previous[part] == now[part] { now[part] } else { self.previous[part].lerp(&now[part], blend) }
        })
    }

    pub fn center(&self) -> Vec3 {
        self.poses()[0].transform_point(self.bounds.center())
    }

    pub fn loose(&self) -> Option<DynamicBody> {
        if let BodyType::Dynamic(loose) = self.body_type { Some(loose) } else { None }
    }

    /// Neither stored nor on its way out.
    pub fn is_present(&self) -> bool {
        !self.stored && self.appearance.fading_since.is_none()
    }
}

/// With the components that its class declares. None for an object that is no entity.
pub(crate) fn instantiate(
    scene: &StaticScene,
    entities: &Entities,
    id: Id,
    source: &Arc<SceneObject>,
    class: &Arc<ClassSchema>,
) -> Option<EntityInstance> {
    let data = source.entity()?;
    let (transform, values) = (&data.transform, class.resolve(&data.properties));
    let rest = Pose::from_parts(transform.position.as_vec3(), transform.orientation().as_quat());
    let signed = transform.scale.abs().with_x(transform.scale.x).as_vec3();
    let scale = if class.has_scale() { signed } else { Vec3::ONE };
    let appearance = appearance::appearance_of(scene, entities, id, class, &data.properties);
    let bounds = shapes::bounds(source, class, &appearance, &rest, scale);
    let carrier = data.link(ClassSchema::FOLLOWS).filter(|carrier| *carrier != id);
    let body_type = match BodyType::of(class, &values, bounds) {
        BodyType::Dynamic(_) if carrier.is_some() => BodyType::Kinematic,
        own => own,
    };
    Some(EntityInstance {
        source: source.clone(),
        original: id,
        class: class.clone(),
        enabled: class.starts_enabled(&data.properties),
        portal_kind: PortalKind::of(class, &values),
        scene_component: scene_component(class, &values, &rest, scale, &scene.assets).map(Box::new),
        emitter: class.has(Component::Emitter).then(|| Emitter::of(&values, &scene.assets, id.0).into()),
        mover: Mover::default(),
        senses: if class.has(Component::Trigger) { Senses::PLAYER_AND_PROPS } else { Senses::NOTHING },
        message: None,
        prompt: None,
        beam: None,
        sensor: None,
        pose: rest,
        offset: Pose::IDENTITY,
        previous: [rest; 2],
        stored: false,
        firings: vec![(0, f64::NEG_INFINITY); data.wires.len()],
        touched_at: f64::NEG_INFINITY,
        bodies: [None; 2],
        inertia: None,
        is_concave: false,
        solids: OnceLock::new(),
        volume: OnceLock::new(),
        rest,
        scale,
        bounds,
        appearance,
        body_type,
        carrier,
    })
}
