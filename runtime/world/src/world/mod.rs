//! The owner of the parts.

mod editing;
mod levels;
mod playing;
mod queries;
pub(crate) mod rewind;
pub mod saving;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use transom_assets::Assets;
use transom_scene::Scene;

use crate::clock::Clock;
use crate::entities::Entities;
use crate::scene::StaticScene;
use crate::sim::registry::Registry;
use crate::sim::scripts::ScriptHost;
use crate::sim::{Simulation, portals};

/// A running scene. Without a player it is the editor's view, in which only clips and particles move.
pub struct World {
    pub scene: StaticScene,
    pub entities: Entities,
    pub sim: Simulation,
    cache: Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl World {
    pub fn new(baked: &Scene, assets: &Assets, registry: &Registry) -> Self {
        Self::continuing(Clock::default(), registry.script_host.map(|start| start()), baked, assets, registry)
    }

    /// With what lasts from level to level.
    fn continuing(
        clock: Clock,
        scripts: Option<Arc<dyn ScriptHost>>,
        baked: &Scene,
        assets: &Assets,
        registry: &Registry,
    ) -> Self {
        let scene = StaticScene::new(baked, assets, registry.schemas());
        let sim = Simulation::new(registry.clone(), assets, scripts, scene.settings.gravity);
        let mut made = Self { scene, entities: Entities::new(clock), sim, cache: Mutex::default() };
        for (id, object) in &baked.objects {
            made.set_object(*id, Some(object));
        }
        for (id, region) in &baked.regions {
            made.scene.regions.set(*id, Some(region), assets);
        }
        made.scene.objects.index.prepare();
        made.scene.regions.index.prepare();
        portals::refresh_portals(&made.scene, &made.entities, &mut made.sim);
        made
    }

    /// As saved games and triggers call it.
    pub fn named_level(mut self, name: impl Into<String>) -> Self {
        self.sim.level = name.into();
        self
    }

    pub fn baked(&self) -> &Scene {
        &self.scene.baked
    }

    /// What a tool has worked out from the level. One value of each type is kept, until the next patch.
    pub fn cached<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let known = cache().get(&TypeId::of::<T>()).and_then(|value| value.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let value = Arc::new(make());
            cache().insert(TypeId::of::<T>(), value.clone());
            value
        })
    }
}
