use glam::Vec3;
use transom_core::component::CHECKPOINT;
use transom_core::{ClassSchema, Component, ProblemKind, Signal};

use crate::api::{Behaviour, Context};
use crate::sim::registry::Class;

pub(super) fn class() -> Class {
    let help = "Where the player's feet stand when Play begins, facing along the arrow.";
    let schema = ClassSchema {
        pointer: Some(Vec3::NEG_Z),
        needs_room: true,
        warning_if_absent: Some((
            ProblemKind::NoPlayerStart,
            "The level has no player start, so a game starts at its middle.".into(),
        )),
        properties: vec![
            CHECKPOINT.flag("Checkpoint", false).help("Play does not begin here; it counts once activated."),
        ],
        inputs: vec![Signal::new("activate", "From now on, a player who dies starts again here.")],
        outputs: vec![Signal::new("player_died", "The player has died, wherever that was.")],
        ..ClassSchema::new("player_start", "Player start", "person-standing", help)
    };
    Class::new(schema, &[Component::PlayerStart]).behaviour(|| PlayerStart)
}

struct PlayerStart;

impl Behaviour for PlayerStart {
    fn receive(&mut self, context: &mut Context, _: &str, _: &str) {
        context.set_checkpoint();
    }

    fn is_awake(&self) -> bool {
        false
    }
}
