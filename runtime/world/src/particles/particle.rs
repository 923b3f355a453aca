use glam::{Quat, Vec3, Vec4};
use transom_formats::aurora::{Dialect, ParticleType, Ramp, Script};

use super::{Sampler, Surroundings, direction};

/// A bounce leaves a particle this far off the surface, in script units, so that its next trace starts outside.
const CLEARANCE: f32 = 1.0 / 32.0;

/// One sprite on a particle's quad.
#[derive(Clone, Debug)]
pub struct Layer {
    /// An index of the script's types.
    pub kind: usize,
    pub frame: f32,
    pub color: Vec4,
    frame_rate: f32,
    color_rate: Vec4,
}

#[derive(Clone, Debug)]
pub struct Particle {
    pub layer: Layer,
    pub overlays: Vec<Layer>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub age: f32,
    /// From the centre to a corner.
    pub size: f32,
    pub angle: f32,
    pub(super) previous_position: Vec3,
    pub(super) next_spray: f32,
    pub(super) is_main: bool,
    pub(super) is_dead: bool,
    lifetime: f32,
    size_rate: f32,
    angle_rate: f32,
    gravity: f32,
    drag: f32,
    wind: Vec3,
}

/// A ramp's starting value and its change a second.
fn start_ramp(ramp: &Ramp, per_life: f32, sampler: &mut Sampler) -> (f32, f32) {
    let start = sampler.sample(ramp.start);
    match ramp.end {
        Some(end) => (start, (sampler.sample(end) - start) * per_life),
        None => (start, sampler.sample(ramp.rate)),
    }
}

impl Layer {
    fn born(script: &Script, kind: usize, per_life: f32, sampler: &mut Sampler) -> Self {
        let (frame, frame_rate) = start_ramp(&script.types[kind].frame, per_life, sampler);
        let color = script.types[kind].color.each_ref().map(|ramp| start_ramp(ramp, per_life, sampler));
        Self { kind, frame, frame_rate, color: color.map(|it| it.0).into(), color_rate: color.map(|it| it.1).into() }
    }
}

impl Particle {
    /// At the origin and at rest, with as many of its overlays as `spare_slots` allows.
    pub(super) fn born(script: &Script, index: usize, spare_slots: usize, entity: Quat, sampler: &mut Sampler) -> Self {
        let kind = &script.types[index];
        let lifetime = sampler.sample(kind.lifetime);
        let per_life =
            if lifetime > 0.0 || lifetime < 0.0 && script.dialect == Dialect::Spirit { 1.0 / lifetime } else { 1.0 };
        let (size, size_rate) = start_ramp(&kind.size, per_life, sampler);
        let overlays = std::iter::successors(kind.overlay, |overlay| script.types[*overlay].overlay).take(spare_slots);
        Self {
            layer: Layer::born(script, index, per_life, sampler),
            overlays: overlays.map(|overlay| Layer::born(script, overlay, per_life, sampler)).collect(),
            position: Vec3::ZERO,
            previous_position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            age: 0.0,
            size,
            size_rate,
            angle: sampler.sample(kind.angle),
            angle_rate: sampler.sample(kind.angle_rate),
            // A rate of 0 gives infinity: never.
            next_spray: 1.0 / (sampler.sample(kind.spray_rate) + 0.0),
            is_main: false,
            is_dead: false,
            lifetime,
            gravity: sampler.sample(kind.gravity),
            drag: sampler.sample(kind.drag),
            wind: match sampler.sample(kind.wind_strength) {
                0.0 => Vec3::ZERO,
                strength => direction::wind(script.dialect, sampler.sample(kind.wind_yaw), entity) * strength,
            },
        }
    }

    /// Its own, then its overlays.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::once(&self.layer).chain(&self.overlays)
    }

    pub(super) fn has_expired(&self) -> bool {
        self.lifetime >= 0.0 && self.age > self.lifetime
    }

    pub(super) fn travel(
        &mut self,
        dt: f32,
        kind: &ParticleType,
        sampler: &mut Sampler,
        surroundings: &impl Surroundings,
    ) {
        self.velocity += (self.velocity - self.wind) * (-self.drag * dt);
        self.velocity.z += self.gravity * dt;
        let from = self.position;
        self.position += self.velocity * dt;
        if let Some((_, passage)) = surroundings.passage(from, self.position) {
            [self.position, self.previous_position] = [self.position, from].map(|it| passage.transform_point3(it));
            return self.velocity = passage.transform_vector3(self.velocity);
        }
        if !kind.collides || surroundings.passage(from, self.position + self.velocity * dt).is_some() {
            return;
        }
        // The games trace only the next move, and so let particles sink; this traces the one just made as well.
        if let Some((point, normal)) = surroundings.trace(from, self.position + self.velocity * dt) {
            let into = normal * self.velocity.dot(normal);
            let (friction, bounce) = (sampler.sample(kind.bounce_friction), sampler.sample(kind.bounce));
            self.position = point + normal * CLEARANCE;
            self.velocity = (self.velocity - into) * (1.0 - friction) - into * bounce;
        }
    }

    pub(super) fn advance_ramps(&mut self, dt: f32) {
        self.size += self.size_rate * dt;
        for layer in std::iter::once(&mut self.layer).chain(&mut self.overlays) {
            layer.frame += layer.frame_rate * dt;
            layer.color += layer.color_rate * dt;
        }
        if self.angle_rate != 0.0 {
            self.angle += self.angle_rate * dt;
            if !(0.0..=360.0).contains(&self.angle) {
                self.angle = self.angle.rem_euclid(360.0);
            }
        }
    }
}
