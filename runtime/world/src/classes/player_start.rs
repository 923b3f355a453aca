use glam::Vec3;
use transom_formats::{ClassSchema, PropertySchema, Signal};

use crate::Start;
use crate::class::{Behaviour, Class};
use crate::play::Act;

pub(super) fn class() -> Class {
    let help = "Where the player's feet stand when Play begins, facing along the arrow.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        warning_if_absent: Some((
            "no-player-start",
            "The level has no player start, so a game starts at its middle.".into(),
        )),
        properties: vec![
            PropertySchema::flag("checkpoint", "Checkpoint", false)
                .help("Play does not begin here; it counts once activated."),
        ],
        inputs: vec![Signal::new("activate", "From now on, a player who dies starts again here.")],
        outputs: vec![Signal::new("player_died", "The player has died, wherever that was.")],
        ..ClassSchema::new("player_start", "Player start", "person-standing", help)
    };
    Class { schema, spawn: |spawn| Box::new(PlayerStart { is_checkpoint: spawn.properties.flag("checkpoint") }) }
}

struct PlayerStart {
    is_checkpoint: bool,
}

impl Behaviour for PlayerStart {
    fn is_start(&self) -> bool {
        !self.is_checkpoint
    }

    fn receive(&mut self, act: &mut Act, _: &str, _: &str) {
        act.world.play.start = Start::at(&act.pose());
    }
}
