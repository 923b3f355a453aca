use glam::Vec3;
use transom_formats::ClassSchema;
use transom_geometry::Camera;

use crate::Start;
use crate::class::{Behaviour, Class};

pub(super) fn class() -> Class {
    let schema = ClassSchema {
        name: "player_start".into(),
        label: "Player start".into(),
        help: "Where the player's feet stand when Play begins, facing along the arrow.".into(),
        icon: "person-standing".into(),
        pointer: Some(Vec3::NEG_Z),
        warning_if_absent: Some((
            "no-player-start",
            "The level has no player start, so a game starts at its middle.".into(),
        )),
        ..ClassSchema::default()
    };
    Class {
        schema,
        spawn: |spawn| {
            let (yaw, pitch) = Camera::angles_of(spawn.orientation * Vec3::NEG_Z);
            Box::new(PlayerStart(Start { feet: spawn.position, yaw, pitch }))
        },
    }
}

struct PlayerStart(Start);

impl Behaviour for PlayerStart {
    fn start(&self) -> Option<Start> {
        Some(self.0)
    }
}
