//! The player's health, items, objectives and messages.

use super::Context;
use super::types::Error;
use crate::entities::handle::{Entity, Pose};
use crate::sim::{cameras, life};

impl Context<'_> {
    /// It is 0 while the player is dead.
    pub fn player_health(&self) -> f32 {
        self.sim.player.health
    }

    /// What the player starts with, and cannot be healed beyond.
    pub fn full_health(&self) -> f32 {
        self.scene.settings.player_health
    }

    /// Where the player's eyes are. They look along their own -Z.
    pub fn player_eyes(&self) -> Pose {
        let eyes = cameras::eyes(self.scene, self.entities, self.sim);
        Pose { position: eyes.position.into(), rotation: eyes.orientation.into() }
    }

    /// A negative amount heals.
    pub fn hurt_player(&mut self, amount: f32) {
        life::hurt(self.scene, self.entities, self.sim, amount);
    }

    /// Sends the input `hurt` with the amount, as the player and a breakable take it. False for an entity that has no
    /// such input, and so cannot be harmed.
    pub fn hurt(&mut self, entity: Entity, amount: f32) -> bool {
        if entity == Entity::PLAYER {
            // Not as an input, since harm that comes in every tick would flood the log of those.
            self.hurt_player(amount);
            return true;
        }
        amount.is_finite() && self.send(entity, "hurt", &amount.to_string()).is_ok()
    }

    /// How many of an item the player has. Items go along from level to level.
    pub fn item_count(&self, item: &str) -> u32 {
        self.sim.player_state.items.get(item).copied().unwrap_or(0)
    }

    /// The HUD lists an item by this name. Fails for a name that is empty or has over 64 bytes, and for a 65th kind.
    pub fn give_item(&mut self, item: &str, count: u32) -> Result<(), Error> {
        self.sim.player_state.give(item, count).map_err(Error::new)
    }

    /// False, and takes none, if the player has too few.
    pub fn take_item(&mut self, item: &str, count: u32) -> bool {
        self.sim.player_state.take(item, count)
    }

    /// Adds an objective to the HUD, or ticks off the one with this text. Fails for a text that is empty or has over
    /// 256 bytes, and if 32 are open.
    pub fn set_objective(&mut self, text: &str, is_done: bool) -> Result<(), Error> {
        self.sim.player_state.set_objective(text, is_done).map_err(Error::new)
    }

    /// Takes an objective off the HUD.
    pub fn remove_objective(&mut self, text: &str) {
        self.sim.player_state.objectives.retain(|objective| objective.text != text);
    }

    /// For up to 10 minutes. Of more than four, the oldest goes. Fails for a text that is empty or has over 1024 bytes.
    pub fn show_message(&mut self, text: &str, seconds: f32) -> Result<(), Error> {
        let now = self.time();
        self.sim.player_state.show(text, now, seconds).map_err(Error::new)
    }
}
