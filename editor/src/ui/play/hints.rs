//! What the status bar says of the buttons and keys in Play.

use crate::ui::context::EditorContext;

/// What is going on, as far as it decides which keys work.
struct Situation {
    is_in_player: bool,
    is_paused: bool,
    is_steering: bool,
    is_replaying: bool,
    holds_cutter: bool,
    has_gun: bool,
}

impl Situation {
    fn is_walking(&self) -> bool {
        self.is_steering && !self.is_replaying
    }
}

type Hint = (&'static str, fn(&Situation) -> bool);

/// A narrow window cuts the last ones off.
const HINTS: [Hint; 19] = [
    ("Your recorded input is playing", |now| now.is_steering && now.is_replaying),
    ("Move or click: take over", |now| now.is_steering && now.is_replaying),
    ("Edit as ever", |now| !now.is_in_player && now.is_paused),
    ("Edit as ever, and the game takes it at once", |now| !now.is_in_player && !now.is_paused),
    ("Clicks: cut, turn the blade", |now| now.is_walking() && now.holds_cutter),
    ("Clicks: portals", |now| now.is_walking() && now.has_gun && !now.holds_cutter),
    ("Q: other tool", |now| now.is_walking() && now.has_gun && now.holds_cutter),
    ("W A S D, Space, Ctrl: move", Situation::is_walking),
    ("E: use", Situation::is_walking),
    ("R: rewind", |now| now.is_steering),
    ("Drag the timeline: rewind", |now| !now.is_steering),
    ("F6: leave the player", |now| now.is_in_player),
    ("F6: enter the player", |now| !now.is_in_player),
    ("F7: pause", |now| !now.is_paused),
    ("F7: play on  ·  F8: step", |now| now.is_paused),
    ("Esc: stop", |_| true),
    ("N: noclip", Situation::is_walking),
    ("V: third person", |now| now.is_steering),
    ("4, 5: triggers, wires", |now| now.is_in_player),
];

pub fn hint(ctx: &EditorContext) -> String {
    let now = Situation {
        is_in_player: ctx.is_in_player(),
        is_paused: ctx.viewport.playing.is_paused,
        is_steering: ctx.is_steering(),
        is_replaying: ctx.session().play_in_progress().is_some_and(|play| play.is_replaying()),
        holds_cutter: ctx.session().world().holds_cutter(),
        has_gun: ctx.session().world().sim.gun.colours > 0,
    };
    Vec::from_iter(HINTS.iter().filter(|(_, applies)| applies(&now)).map(|(text, _)| *text)).join("  ·  ")
}
