//! Particles in a saved game. Only the same build takes them back: for any other, emitters start again.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_assets::Assets;
use transom_codecs::aurora::Effect;
use transom_core::{AssetPath, Dialect, Id};
use xxhash_rust::xxh3::xxh3_64;

use super::Effects;
use super::systems::{Running, Shared, SimulationKey};
use crate::particles::{ParticleSimulation, Space};

#[derive(Serialize, Deserialize)]
struct SavedSimulation {
    key: SimulationKey,
    path: AssetPath,
    is_xash: bool,
    /// Particles mean nothing to a script that has changed.
    script: u64,
    simulation: ParticleSimulation,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedEffects {
    simulations: Vec<SavedSimulation>,
    running: BTreeMap<Result<Id, u64>, Running>,
    fired: u64,
}

fn hash_of(effect: &Effect) -> u64 {
    xxh3_64(format!("{:?}", effect.script).as_bytes())
}

impl SavedEffects {
    /// Without the effects that a game has built in code, which no file names.
    pub fn of(effects: Effects, assets: &Assets) -> Self {
        let systems = std::mem::take(&mut *effects.systems());
        let saved = |(key, Shared { simulation, .. }): (SimulationKey, Shared)| {
            let (path, dialect) = assets.source_of_effect(simulation.effect())?;
            let script = hash_of(simulation.effect());
            Some(SavedSimulation { key, path, is_xash: dialect == Dialect::Xash, script, simulation })
        };
        let simulations = systems.shared.into_iter().filter_map(saved).collect();
        Self { simulations, running: systems.running.into_iter().collect(), fired: systems.fired }
    }

    pub fn into_effects(self, assets: &Assets) -> Effects {
        let (effects, mut keys) = (Effects::default(), BTreeMap::new());
        let mut systems = effects.systems();
        systems.fired = self.fired;
        for SavedSimulation { key, path, is_xash, script, simulation } in self.simulations {
            let effect = assets.effect(&path, if is_xash { Dialect::Xash } else { Dialect::Spirit });
            if hash_of(&effect) == script {
                let (new_key, space) =
                    ((Arc::as_ptr(&effect).addr(), key.1), Space { units_per_metre: f32::from_bits(key.1) });
                systems.shared.insert(new_key, Shared::new(space, simulation.with_effect(effect)));
                keys.insert(key, new_key);
            }
        }
        for (owner, mut running) in self.running {
            let Some(key) = keys.get(&running.key) else { continue };
            running.key = *key;
            systems.insert(owner, running);
        }
        drop(systems);
        effects
    }
}
