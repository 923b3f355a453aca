//! What a run can change of an entity, as plain data.

use glam::Vec3;
use rapier3d::prelude::Pose;
use serde::{Deserialize, Serialize};
use transom_core::model::is_sane;
use transom_core::{Bounds, Pattern};

use super::components::{Beam, Mover, Senses};
use super::instance::EntityInstance;
use crate::scene::animation::Animator;
use crate::scene::components::SceneComponent;

#[derive(Serialize, Deserialize)]
pub struct EntityState {
    pose: Pose,
    offset: Pose,
    previous: [Pose; 2],
    enabled: bool,
    stored: bool,
    firings: Vec<(u32, f64)>,
    touched_at: f64,
    mover: Mover,
    senses: Senses,
    sensor: Option<Bounds>,
    message: Option<String>,
    prompt: Option<String>,
    beam: Option<Box<Beam>>,
    skin: u32,
    hidden: bool,
    fading_since: Option<f64>,
    animator: Option<Animator>,
    light: Option<Vec3>,
    pattern: Option<String>,
    emitter: Option<EmitterState>,
}

#[derive(Serialize, Deserialize)]
struct EmitterState {
    seed: u64,
    has_jumped: bool,
    bursts: Vec<Option<usize>>,
}

pub(crate) fn is_usable(pose: &Pose) -> bool {
    is_sane(pose.translation) && (pose.rotation.length() - 1.0).abs() < 0.1
}

impl EntityState {
    pub fn of(entity: &EntityInstance) -> Self {
        let lamp =
            if let Some(SceneComponent::Light(lamp)) = entity.scene_component.as_deref() { Some(lamp) } else { None };
        Self {
            pose: entity.pose,
            offset: entity.offset,
            previous: entity.previous,
            enabled: entity.enabled,
            stored: entity.stored,
            firings: entity.firings.clone(),
            touched_at: entity.touched_at,
            mover: entity.mover.clone(),
            senses: entity.senses.clone(),
            sensor: entity.sensor,
            message: entity.message.clone(),
            prompt: entity.prompt.clone(),
            beam: entity.beam.clone(),
            skin: entity.appearance.skin,
            hidden: entity.appearance.hidden,
            fading_since: entity.appearance.fading_since,
            animator: entity.appearance.animator.clone(),
            light: lamp.map(|lamp| lamp.light),
            pattern: lamp.map(|lamp| lamp.pattern.name().into()),
            emitter: entity.emitter.as_ref().map(|emitter| EmitterState {
                seed: emitter.seed,
                has_jumped: emitter.has_jumped,
                bursts: emitter.bursts.clone(),
            }),
        }
    }

    pub fn is_usable(&self) -> bool {
        [self.pose, self.offset].iter().chain(&self.previous).chain(&self.mover.stops).all(is_usable)
            && self.sensor.is_none_or(|sensor| is_sane(sensor.min) && is_sane(sensor.max))
            && self.beam.iter().flat_map(|beam| beam.segments.as_flattened()).all(|end| end.is_finite())
            && self.light.is_none_or(Vec3::is_finite)
    }

    /// To an entity that has just been made. What no longer fits its wires or its model stays as it was made.
    pub fn apply(self, entity: &mut EntityInstance) {
        (entity.pose, entity.offset, entity.previous) = (self.pose, self.offset, self.previous);
        (entity.enabled, entity.stored, entity.touched_at) = (self.enabled, self.stored, self.touched_at);
        (entity.mover, entity.senses, entity.message) = (self.mover, self.senses, self.message);
        (entity.prompt, entity.beam) = (self.prompt, self.beam);
        if self.firings.len() == entity.firings.len() {
            entity.firings = self.firings;
        }
        if let Some(sensor) = self.sensor {
            entity.set_sensor(sensor);
        }
        let appearance = &mut entity.appearance;
        (appearance.skin, appearance.hidden, appearance.fading_since) = (self.skin, self.hidden, self.fading_since);
        if let Some(((animator, model), saved)) = appearance.animated_mut().zip(self.animator) {
            animator.continue_from(saved, model);
        }
        if let Some(SceneComponent::Light(lamp)) = entity.scene_component.as_deref_mut() {
            lamp.light = self.light.unwrap_or(lamp.light);
            lamp.pattern = self.pattern.as_deref().and_then(Pattern::named).unwrap_or(lamp.pattern);
        }
        if let Some((emitter, saved)) = entity.emitter.as_mut().zip(self.emitter) {
            (emitter.seed, emitter.has_jumped, emitter.bursts) = (saved.seed, saved.has_jumped, saved.bursts);
        }
    }
}
