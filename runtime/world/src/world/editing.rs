//! Keeps the parts in step with the baked scene, as patches arrive.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use transom_core::{AssetKind, AssetRef, Bounds, Id};
use transom_scene::{Patch, Region, RegionId, SceneKind, SceneObject};

use super::{World, playing};
use crate::scene::settings::Settings;
use crate::sim::{editing, portals, spawning};

impl World {
    /// Costs what the patch holds, not what the level does; only a reloaded asset looks at every object.
    pub fn apply(&mut self, patch: &Patch) {
        if !patch.objects.is_empty() || !patch.models.is_empty() || patch.settings.is_some() {
            self.sim.spoil_recording("models were still being baked, or the level changed");
        }
        let had_baking: Vec<_> = patch
            .models
            .iter()
            .map(|(path, _)| path)
            .filter(|path| self.scene.baked.models.contains_key(*path))
            .collect();
        self.scene.baked.apply(patch);
        self.cache = Mutex::default();
        if let Some(news) = &patch.visibility
            && !patch.is_refining
        {
            self.scene.lit_by.clone_from(news);
        }
        if let Some(settings) = &patch.settings {
            self.scene.setting_values = self.sim.registry.schemas().settings.resolve(settings);
            self.scene.settings = Settings::new(&self.scene.setting_values);
            self.sim.physics.world.gravity = Vec3::NEG_Y * self.scene.settings.gravity;
            self.sim.navigation.flood_again();
        }
        // An entity that begins in Play may need its faces.
        for (id, region) in &patch.regions {
            self.set_region(*id, region.as_ref());
        }
        for (id, object) in &patch.objects {
            self.set_object(*id, object.as_ref());
        }
        if self.sim.is_playing && !patch.objects.is_empty() {
            let [_, models] = spawning::in_storage(&self.scene, &self.entities);
            for id in models {
                playing::store_model(self, id);
                self.sim.physics.sync(id, &self.scene.objects, &self.scene.assets);
            }
        }
        let mut changed = patch.assets.clone();
        changed.extend(
            patch
                .models
                .iter()
                .filter(|(path, baked)| baked.is_some() || had_baking.contains(&path))
                .map(|(path, _)| AssetRef::new(AssetKind::Model, path)),
        );
        if !changed.is_empty() {
            for (id, region) in self
                .scene
                .baked
                .regions
                .iter()
                .filter(|(_, region)| region.references().any(|asset| changed.contains(&asset)))
            {
                self.scene.regions.set(*id, Some(region), &self.scene.assets);
            }
            let schemas = self.sim.registry.schemas().clone();
            for (id, object) in &self.scene.baked.objects.clone() {
                let is_stored = self.sim.is_playing
                    && matches!(object.kind, SceneKind::Model(_))
                    && self.scene.objects.get(*id).is_none();
                if !is_stored && object.references(&schemas).iter().any(|asset| changed.contains(asset)) {
                    self.set_object(*id, Some(object));
                }
            }
        }
        portals::refresh_portals(&self.scene, &self.entities, &mut self.sim);
    }

    pub(super) fn set_object(&mut self, id: Id, object: Option<&Arc<SceneObject>>) {
        let (before, now) = (self.scene.objects.index.get(id), self.entities.clock.time());
        self.scene.objects.set(id, object, &self.scene.baked, &self.scene.assets, now);
        let kind = object.map(|object| &object.kind);
        let terrain = if let Some(SceneKind::Terrain(terrain)) = kind { Some(terrain) } else { None };
        match self.scene.terrains.set(id, terrain, &self.scene.assets) {
            Some(changed) => {
                changed.iter().for_each(|place| self.invalidate([Some((*place).into()), None]));
                self.scene.foliage.follow_terrain(&changed, &self.scene.terrains);
            }
            None => self.invalidate([before, self.scene.objects.index.get(id)]),
        }
        let foliage =
            if let Some(SceneKind::Foliage(foliage, far)) = kind { Some((foliage, far.as_ref())) } else { None };
        if foliage.is_some() || object.is_none() {
            self.sim.navigation.flood_again();
        }
        self.scene.foliage.set(id, foliage, &self.scene.assets, &self.scene.terrains);
        if self.sim.is_playing {
            self.sim.physics.sync(id, &self.scene.objects, &self.scene.assets);
            editing::edit_entity(&self.scene, &mut self.entities, &mut self.sim, id);
        } else {
            spawning::set_entity(&self.scene, &mut self.entities, &mut self.sim, id, object);
        }
    }

    fn set_region(&mut self, id: RegionId, region: Option<&Arc<Region>>) {
        let before = self.scene.regions.index.get(id);
        self.scene.regions.set(id, region, &self.scene.assets);
        self.invalidate_looks([before, self.scene.regions.index.get(id)]);
    }

    /// What collides in these places has changed.
    fn invalidate(&mut self, places: [Option<[Vec3; 2]>; 2]) {
        self.invalidate_looks(places);
        places.into_iter().flatten().for_each(|[min, max]| self.sim.navigation.invalidate(Bounds { min, max }));
    }

    /// The surfaces in these places have changed, so the decals there must be cut anew, and the grass grown.
    fn invalidate_looks(&mut self, places: [Option<[Vec3; 2]>; 2]) {
        for place in places.into_iter().flatten().map(|[min, max]| Bounds { min, max }) {
            self.entities
                .scene_components
                .decals(|[min, max]| place.touches(Bounds { min, max }))
                .for_each(|(_, decal)| decal.forget());
            self.scene.foliage.invalidate(place);
        }
    }
}
