//! Going on to another level. Only the program around a world knows where levels come from.

use transom_formats::{Assets, Scene};

use super::carrying::Held;
use crate::World;

impl World {
    /// The level that a trigger has asked for, until [`Self::change_level`] is called.
    pub fn next_level(&self) -> Option<&str> {
        self.play.next_level.as_deref()
    }

    /// Goes on to the level that a trigger has asked for, if one has. Time stands still until this is called.
    pub fn change_level(&mut self, find: impl FnOnce(&str) -> Result<(Scene, Assets), String>) {
        let Some(name) = self.play.next_level.take() else { return };
        let (scene, assets) = match find(&name) {
            Ok(found) => found,
            Err(cause) => {
                return self.play.fault(
                    "missing-level",
                    None,
                    format!("Cannot go on to the level \"{name}\": {cause}"),
                );
            }
        };
        let next = World { owed: self.owed, ..World::at_tick(self.ticks, &scene, &assets, &self.registry) };
        let left = std::mem::replace(self, next.into_play(None));
        if let Some(held) = left.play.held
            && let Some(id) = self.unpack(left.pack_up(held.id), false)
        {
            let held = Held { through: None, ..held };
            self.play.held = Some(Held { id, ..held });
            self.bring_held();
            self.hold(Held { id, ..held });
        }
        let (old, new) = (left.play, &mut self.play);
        new.gun.colours = new.gun.colours.max(old.gun.colours);
        new.cutter = if old.cutter.is_owned { old.cutter } else { new.cutter };
        if old.died_at.is_none() {
            new.player.health = old.player.health.min(self.settings.player_health);
        }
        (new.recording, new.third_person, new.finished) = (old.recording, old.third_person, old.finished);
        (new.signals.events, new.faults, new.voices.played) =
            (old.signals.events, old.faults, old.voices.played + new.voices.played);
        // Their ids are those of the level that was left.
        for event in &mut new.signals.events {
            (event.from.object, event.to.object, event.from.actor, event.to.actor) = (None, None, None, None);
        }
        self.levels_entered = left.levels_entered + 1;
    }

    /// Whether the level that Play began in has been left.
    pub fn has_changed_level(&self) -> bool {
        self.levels_entered > 0
    }
}
