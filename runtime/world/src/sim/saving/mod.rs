//! The state of a run between two ticks. A [`Snapshot`] stays in memory and shares what it can with the run; `state`
//! and `exact` turn one into the two halves of a saved game.

mod entity;
pub(crate) mod exact;
pub(crate) mod numbers;
mod objects;
mod run;
pub(crate) mod state;

use std::collections::BTreeMap;

use transom_core::Id;

use self::run::Run;
use super::Simulation;
use super::behaviour::Behaviours;
use super::context::types::Error;
use super::destruction::Destruction;
use super::effects::Effects;
use super::physics::Physics;
use super::saved_state::SavedState;
use super::voices::Voices;
use crate::entities::Entities;
use crate::scene::StaticScene;
use crate::scene::animation::Animator;

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub entities: Entities,
    behaviours: BTreeMap<Id, SavedState>,
    /// What belongs to no entity. With none, it stays as it is.
    scripts: Option<SavedState>,
    /// Of the models that are no entities.
    animators: BTreeMap<Id, Animator>,
    physics: Physics,
    effects: Effects,
    destruction: Destruction,
    voices: Voices,
    run: Run,
}

impl Snapshot {
    /// Fails if a game's own class cannot be saved.
    pub fn of(scene: &StaticScene, entities: &Entities, sim: &Simulation) -> Result<Self, Error> {
        Ok(Self {
            behaviours: sim.behaviours.save(entities)?,
            scripts: sim.scripts.as_ref().map(|host| host.save()).transpose()?,
            entities: entities.clone(),
            animators: scene.objects.animators().collect(),
            physics: sim.physics.clone(),
            effects: sim.effects.clone(),
            destruction: sim.destruction.clone(),
            voices: sim.voices.clone(),
            run: Run::of(sim),
        })
    }

    /// A failure changes nothing. What has been edited since is the caller's to bring up to date.
    pub fn restore(self, scene: &mut StaticScene, entities: &mut Entities, sim: &mut Simulation) -> Result<(), Error> {
        let behaviours = Behaviours::of_saved(&self.behaviours, &self.entities, &sim.registry)?;
        if let Some((host, state)) = sim.scripts.as_ref().zip(self.scripts) {
            host.load(&state)?;
        }
        self.animators.into_iter().for_each(|(id, animator)| scene.objects.continue_animator(id, animator));
        *entities = self.entities;
        entities.clock.owed = 0.0;
        (sim.behaviours, sim.physics, sim.effects) = (behaviours, self.physics, self.effects);
        // The mixer tells sounds apart by this count, so it never goes back.
        let played = sim.voices.played.max(self.voices.played);
        (sim.destruction, sim.voices, sim.voices.played) = (self.destruction, self.voices, played);
        self.run.apply(sim);
        Ok(())
    }

    /// About how much memory it takes, beyond what it shares.
    pub fn bytes(&self) -> usize {
        let world = &self.physics.world;
        let records = world.colliders.len() + world.bodies.len() + world.narrow_phase.contact_pairs().count();
        let states: usize = self.behaviours.values().chain(&self.scripts).map(SavedState::bytes).sum();
        let small = self.effects.count() + self.destruction.parts.len() + self.entities.signals.waiting_count();
        (records + self.entities.iter().count() * 2) * 600 + small * 250 + states
    }
}
