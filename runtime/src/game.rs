use transom_formats::{Scene, replay};
use transom_world::{Registry, World};

use crate::{Error, Pack};

/// What the player does. Start from [`Input::default`], since more fields may come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// To the right and forward, each from -1 to 1.
    pub walk: [f32; 2],
    /// Degrees to the right and up since the last [`Game::advance`].
    pub turn: [f32; 2],
    /// Jumps if on the ground, and swims up while set.
    pub jump: bool,
    /// Crouches while set.
    pub crouch: bool,
    /// Presses a button, or picks up or drops a prop. Set it for one call.
    pub interact: bool,
    /// Shoots the first or the second portal. Set it for one call.
    pub shoot: [bool; 2],
}

/// A level being played. It needs no GPU.
pub struct Game {
    pub(crate) world: World,
    pack: Pack,
}

impl Game {
    /// Starts the pack's first level.
    pub fn new(pack: &Pack) -> Self {
        Self::start(pack, &pack.levels[0].1)
    }

    /// Starts one of [`Pack::level_names`].
    pub fn with_level(pack: &Pack, name: &str) -> Result<Self, Error> {
        let level = pack.levels.iter().find(|(level, _)| level == name);
        level
            .map(|(_, scene)| Self::start(pack, scene))
            .ok_or_else(|| Error::new(format!("the pack has no level \"{name}\"")))
    }

    fn start(pack: &Pack, scene: &Scene) -> Self {
        Self {
            world: World::new(scene, &pack.assets, &Registry::default()).into_play(None),
            pack: Pack { levels: pack.levels.clone(), assets: pack.assets.clone() },
        }
    }

    /// Lets real time pass, and goes on to another level of the pack when a trigger says so. The world steps at 64 Hz, by at most half a second a call.
    pub fn advance(&mut self, seconds: f32, input: &Input) {
        let Input { walk, turn, jump, crouch, interact, shoot } = *input;
        let shoot = shoot.iter().position(|it| *it).map_or(0, |index| index as u8 + 1);
        self.world
            .advance(seconds, &replay::Input { walk: walk.into(), turn: turn.into(), jump, crouch, interact, shoot });
        self.world.change_level(|name| {
            let (_, scene) =
                self.pack.levels.iter().find(|(level, _)| level == name).ok_or("the pack does not hold it")?;
            Ok((scene.clone(), self.pack.assets.clone()))
        });
    }

    /// Plays an effect once, at a place and along a direction. It emits for so many seconds; 0 is enough for a burst.
    pub fn fire(&mut self, effect: &crate::Effect, position: [f32; 3], direction: [f32; 3], seconds: f32) {
        self.world.fire_effect(&effect.0, position.into(), direction.into(), seconds);
    }

    /// How many particles live, of all emitters and effects.
    pub fn particle_count(&self) -> usize {
        self.world.particle_count()
    }

    /// Whether the player has reached a goal.
    pub fn is_finished(&self) -> bool {
        self.world.is_finished()
    }

    /// Where the player's feet are: metres, right-handed, Y up.
    pub fn player_position(&self) -> [f32; 3] {
        self.world.player().map(|player| player.feet.into()).unwrap_or_default()
    }
}
