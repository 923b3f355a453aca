//! What the level means to particles.

use glam::{Affine3A, Vec3};
use rapier3d::prelude::{Aabb, QueryFilter};
use transom_codecs::aurora::Contents;
use transom_core::component::ZONE;
use transom_core::{Bounds, Component};
use transom_geometry::Ray;
use transom_scene::lighting::LightModel;

use crate::entities::Entities;
use crate::entities::instance::{EntityInstance, affine};
use crate::entities::lighting::LiveLighting;
use crate::particles::{Space, Surroundings};
use crate::scene::StaticScene;
use crate::scene::components::Sun;
use crate::sim::portals::first_entered;
use crate::sim::{Simulation, navigation};

/// A world, in a script's space.
pub(super) struct Level<'a> {
    pub scene: &'a StaticScene,
    pub entities: &'a Entities,
    pub sim: &'a Simulation,
    pub space: Space,
}

impl Surroundings for Level<'_> {
    fn trace(&self, from: Vec3, to: Vec3) -> Option<(Vec3, Vec3)> {
        let ray = Ray { origin: self.space.to_world(from), direction: self.space.to_world(to - from) };
        let hit = if self.sim.is_playing {
            self.sim.physics.cast_from_outside(&ray, 1.0)
        } else {
            let of_entities = navigation::cast_at_solids(self.scene, self.entities, self.sim, &ray, 1.0);
            self.scene
                .objects
                .cast(&ray, 1.0)
                .into_iter()
                .chain(of_entities)
                .min_by(|a, b| a.distance.total_cmp(&b.distance))
        }?;
        Some((from.lerp(to, hit.distance), self.space.to_script(hit.normal).normalize_or_zero()))
    }

    fn is_clear(&self, bounds: Bounds) -> bool {
        let Bounds { min, max } = bounds.transformed(&self.space.matrix());
        if self.sim.is_playing {
            let mut near =
                self.sim.physics.world.intersect_aabb_conservative(Aabb::new(min, max), QueryFilter::default());
            return near.next().is_none();
        }
        let indexes = [&self.scene.objects.index, &self.sim.navigation.solids];
        indexes.iter().all(|index| index.overlapping([min, max]).next().is_none())
    }

    fn has_portals(&self) -> bool {
        !self.sim.portals.is_empty()
    }

    fn passage(&self, from: Vec3, to: Vec3) -> Option<Affine3A> {
        let (_, portal) = first_entered(&self.sim.portals, self.space.to_world(from), self.space.to_world(to))?;
        Some(self.space.matrix().inverse() * affine(&portal.passage()) * self.space.matrix())
    }

    fn contents(&self, point: Vec3) -> Contents {
        let (point, props) = (self.space.to_world(point), &self.scene.objects);
        let volumes = self.entities.volumes.overlapping([point; 2]).filter_map(|id| self.entities.get(id));
        let holds = |zone: &&EntityInstance| {
            zone.enabled
                && zone.has(Component::ParticleZone)
                && zone.volume().is_some_and(|shape| shape.contains_point(&zone.pose, point))
        };
        let zones = volumes.filter(holds).map(|zone| zone.text(ZONE).parse().unwrap_or(1));
        match zones.min() {
            _ if props.is_solid_at(point) => Contents::Solid,
            Some(zone) => Contents::Special(zone),
            None if props.is_water_at(point) => Contents::Water,
            None => Contents::Empty,
        }
    }

    fn is_in_spotlight(&self, point: Vec3) -> bool {
        self.entities.scene_components.lamps_at(self.space.to_world(point)).any(|(_, lamp, _)| lamp.cone.is_some())
    }

    fn light(&self, point: Vec3) -> Vec3 {
        let (point, components) = (self.space.to_world(point), &self.entities.scene_components);
        let StaticScene { objects: props, settings, .. } = self.scene;
        let volume = components.ambient_at(point);
        let baked = LiveLighting::of(self.scene, self.entities).and_then(|live| live.at(self.entities, point));
        let unbaked = || {
            let is_open = |sun: &Sun| props.cast(&Ray { origin: point, direction: -sun.direction }, 100.0).is_none();
            let lamps = components.lamps_at(point).map(|(_, lamp, strength)| lamp.light * strength);
            let sky = (settings.sky.zenith + settings.sky.horizon) * 0.3 * settings.sky.ambient;
            [
                volume.map_or(sky, |_| Vec3::ZERO),
                lamps.chain(components.sun().filter(is_open).map(|sun| sun.light)).sum(),
            ]
        };
        let [around, direct] = baked.unwrap_or_else(unbaked);
        let light = (around + volume.unwrap_or_default() + direct * 0.5).max(Vec3::splat(settings.min_light));
        // Particles are blended in sRGB, in which Quake's light is already.
        light.powf(if settings.light_model == LightModel::Quake { 1.0 } else { 1.0 / 2.2 }).min(Vec3::ONE)
    }
}
