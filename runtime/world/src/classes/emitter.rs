//! Runs an Aurora script in the script's own space (Z up, map units), and converts at the border.

use crate::portals::{Gate, first_entered};
use std::hash::Hasher;
use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::Pose;
use transom_formats::aurora::{Contents, Dialect, Effect};
use transom_formats::{Bounds, ClassSchema, PropertyKind, PropertySchema, Signal};
use transom_geometry::Ray;

use crate::class::{Behaviour, Class, Spawn};
use crate::particles::{Sampler, Source, Surroundings, System};
use crate::props::Props;
use crate::view::Stage;
use crate::{ParticleBatch, TICK};

/// From Aurora's axes to Transom's.
const Z_UP_TO_Y_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

pub(super) fn class() -> Class {
    let script = PropertyKind::Script { dialect_property: "dialect".into() };
    let dialects = [("spirit", "Spirit of Half-Life"), ("xash", "Xash (Paranoia 2, PrimeXT)")];
    let dialects = PropertyKind::Choice(dialects.map(|(value, label)| (value.into(), label.into())).to_vec());
    let schema = ClassSchema {
        name: "emitter".into(),
        label: "Particle emitter".into(),
        help: "Plays an Aurora script. A spray with pitch and yaw 0 follows the arrow.".into(),
        icon: "sparkles".into(),
        pointer: Some(Vec3::X),
        properties: vec![
            PropertySchema::new("script", "Script", script, "starter/effects/sparks.aur")
                .help("The .aur file. It reloads whenever it is saved."),
            PropertySchema::new("dialect", "Dialect", dialects, "spirit")
                .help("The games that the script was written for. If it sprays upside down, choose the other."),
            PropertySchema::new("on", "On", PropertyKind::Flag, true).help("Whether it emits."),
            PropertySchema::number("units_per_metre", "Units per metre", 32.0, 0.1..=10_000.0, "")
                .help("How many of the script's units make a metre. Fewer make the effect larger."),
        ],
        needs_room: true,
        inputs: vec![
            Signal::new("enable", "It emits.").opposite("disable"),
            Signal::new("disable", "It stops emitting."),
            Signal::new("restart", "Runs its script from the start, as for a burst."),
        ],
        ..ClassSchema::default()
    };
    Class { schema, spawn: |spawn| Box::new(Emitter::new(spawn)) }
}

struct Emitter {
    system: System,
    source: Source,
    space: Space,
    seed: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct Space {
    units_per_metre: f32,
}

impl Space {
    fn source(self, pose: &Pose, on: bool) -> Source {
        let axes = Quat::from_mat3(&Z_UP_TO_Y_UP);
        Source { position: self.to_script(pose.translation), rotation: axes.inverse() * pose.rotation * axes, on }
    }

    fn to_script(self, vector: Vec3) -> Vec3 {
        Z_UP_TO_Y_UP.transpose() * vector * self.units_per_metre
    }

    fn to_world(self, vector: Vec3) -> Vec3 {
        Z_UP_TO_Y_UP * vector / self.units_per_metre
    }
}

impl Emitter {
    fn new(spawn: &Spawn) -> Self {
        let properties = &spawn.properties;
        let dialect = properties.text("dialect").parse().unwrap_or(Dialect::Spirit);
        let effect = match properties.text("script") {
            "" => Effect::placeholder(),
            path => spawn.assets.effect(&path.into(), dialect),
        };
        let space = Space { units_per_metre: properties.number("units_per_metre") };
        let source = space.source(&Pose::from_parts(spawn.position, spawn.orientation), properties.flag("on"));
        Self { system: System::new(effect, Sampler::seeded(spawn.seed)), source, space, seed: spawn.seed }
    }
}

impl Behaviour for Emitter {
    fn follow(&mut self, spawn: &Spawn) -> bool {
        let edited = Self::new(spawn);
        // One that has run its course starts again, so that the edit shows.
        let keeps = Arc::ptr_eq(edited.system.effect(), self.system.effect())
            && edited.space == self.space
            && !self.system.is_spent();
        if keeps {
            self.source = edited.source;
            self.system.teleport(self.source.position);
        }
        keeps
    }

    fn receive(&mut self, act: &mut crate::play::Act, input: &str, _: &str) {
        if input == "restart" || input == "enable" && self.system.is_spent() {
            self.system = System::new(self.system.effect().clone(), Sampler::seeded(self.seed ^ act.now().to_bits()));
            act.set_enabled(true);
        }
    }

    fn step(&mut self, props: &Props, gates: &[Gate], pose: &Pose, enabled: bool) {
        self.source = self.space.source(pose, enabled);
        self.system.step(TICK, &self.source, &LevelSurroundings { props, gates, space: self.space });
    }

    fn is_moving(&self, enabled: bool) -> bool {
        !self.system.is_spent()
            && (enabled || self.system.slots_used() > 0 || self.system.effect().script.lifetime.is_some())
    }

    fn has_particles(&self) -> bool {
        true
    }

    fn present(&self, stage: &mut Stage) {
        let surroundings = LevelSurroundings { props: stage.props, gates: &[], space: self.space };
        let eye = self.space.to_script(stage.eye);
        let mut quads = self.system.quads(stage.blend, eye, stage.light, &surroundings);
        let mut bounds = Bounds::EMPTY;
        for (_, quad) in &mut quads {
            quad.position = self.space.to_world(quad.position);
            quad.size /= self.space.units_per_metre;
            bounds = bounds.union(Bounds::around(quad.position, quad.size.abs()));
        }
        stage.add_particles(
            bounds,
            ParticleBatch {
                emitter: stage.entity,
                center: bounds.center(),
                effect: self.system.effect().clone(),
                quads,
            },
        );
    }

    fn hash_state(&self, hasher: &mut dyn Hasher) {
        for particle in self.system.particles() {
            particle.position.extend(particle.age).to_array().iter().for_each(|it| hasher.write_u32(it.to_bits()));
        }
    }
}

struct LevelSurroundings<'a> {
    props: &'a Props,
    gates: &'a [Gate],
    space: Space,
}

impl Surroundings for LevelSurroundings<'_> {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let ray = Ray { origin: self.space.to_world(from), direction: self.space.to_world(to - from) };
        let hit = self.props.cast(&ray, 1.0)?;
        Some((from.lerp(to, hit.distance), self.space.to_script(hit.normal).normalize_or_zero()))
    }

    fn passage(&self, from: Vec3, to: Vec3) -> Option<(f32, glam::Affine3A)> {
        let (share, gate) = first_entered(self.gates, self.space.to_world(from), self.space.to_world(to))?;
        let to_world = glam::Affine3A::from_mat3(Z_UP_TO_Y_UP / self.space.units_per_metre);
        Some((share, to_world.inverse() * crate::actors::affine(&gate.passage()) * to_world))
    }

    fn contents(&self, point: Vec3) -> Contents {
        match self.space.to_world(point) {
            point if self.props.is_solid_at(point) => Contents::Solid,
            point if self.props.is_water_at(point) => Contents::Water,
            _ => Contents::Empty,
        }
    }
}
