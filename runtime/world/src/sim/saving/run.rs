//! The parts of a simulation that are plain data as they stand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use transom_core::Id;
use transom_level::replay::Input;

use crate::entities::state::is_usable;
use crate::sim::Simulation;
use crate::sim::carrying::Held;
use crate::sim::destruction::cutter::Cutter;
use crate::sim::player::{Player, Start};
use crate::sim::player_state::PlayerState;
use crate::sim::portals::PortalEnd;
use crate::sim::portals::gun::Gun;
use crate::sim::saved_state::SavedState;
use crate::sim::spawning::Copies;
use crate::sim::triggers::TriggerSystem;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Run {
    triggers: TriggerSystem,
    portals: Vec<PortalEnd>,
    pub player: Player,
    player_state: PlayerState,
    start: Start,
    held: Option<Held>,
    gun: Gun,
    cutter: Cutter,
    cutscene: Option<Id>,
    died_at: Option<f64>,
    finished: bool,
    adaptation: Option<f32>,
    level: String,
    next_level: Option<String>,
    entrance: String,
    pub left_levels: BTreeMap<String, Arc<SavedState>>,
    copies: Copies,
    removed: BTreeSet<Id>,
}

impl Run {
    pub fn of(sim: &Simulation) -> Self {
        // Every field is named, so that a new one must be saved here or in the snapshot, or else be listed as not.
        let Simulation {
            triggers,
            portals,
            player,
            player_state,
            start,
            held,
            gun,
            cutter,
            cutscene,
            died_at,
            finished,
            adaptation,
            level,
            next_level,
            entrance,
            left_levels,
            copies,
            removed,
            // In the snapshot.
            behaviours: _,
            scripts: _,
            physics: _,
            effects: _,
            destruction: _,
            voices: _,
            // Of the program and the level, or of whoever is playing.
            is_playing: _,
            registry: _,
            program: _,
            navigation: _,
            pending: _,
            third_person: _,
            has_reached_checkpoint: _,
            recording: _,
            interventions: _,
        } = sim;
        Self {
            triggers: triggers.clone(),
            portals: portals.clone(),
            player: player.clone(),
            player_state: player_state.clone(),
            start: *start,
            held: *held,
            gun: *gun,
            cutter: *cutter,
            cutscene: *cutscene,
            died_at: *died_at,
            finished: *finished,
            adaptation: *adaptation,
            level: level.clone(),
            next_level: next_level.clone(),
            entrance: entrance.clone(),
            left_levels: left_levels.clone(),
            copies: copies.clone(),
            removed: removed.clone(),
        }
    }

    pub fn is_usable(&self) -> bool {
        self.player.is_usable()
            && self.start.is_usable()
            && self.portals.iter().flat_map(|portal| portal.poses.iter().chain(&portal.previous)).all(is_usable)
            && self.held.is_none_or(|held| held.grip.is_normalized())
            && self.gun.colours <= 2
            && self.gun.miss.is_none_or(|(_, colour, _)| colour < 2)
            && self.cutter.roll < 4
    }

    pub fn apply(self, sim: &mut Simulation) {
        (sim.triggers, sim.portals, sim.player, sim.start) = (self.triggers, self.portals, self.player, self.start);
        (sim.player_state, sim.held, sim.gun, sim.cutter) = (self.player_state, self.held, self.gun, self.cutter);
        (sim.cutscene, sim.died_at, sim.finished) = (self.cutscene, self.died_at, self.finished);
        (sim.level, sim.next_level, sim.entrance) = (self.level, self.next_level, self.entrance);
        (sim.left_levels, sim.copies, sim.removed) = (self.left_levels, self.copies, self.removed);
        (sim.adaptation, sim.pending, sim.has_reached_checkpoint) = (self.adaptation, Input::default(), false);
    }
}
