use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use transom_scene::saved_game::{self, SigningKey};
use transom_world::{TICK, saving};

use crate::{Error, Game};

/// In the folder where the editor has it too.
static KEY: LazyLock<SigningKey> = LazyLock::new(|| {
    let standard = || Some(directories::ProjectDirs::from("", "", "Transom")?.data_local_dir().to_owned());
    let home = std::env::var_os("TRANSOM_HOME").map(PathBuf::from).or_else(standard);
    home.map_or_else(SigningKey::random, |home| SigningKey::kept_in(&home))
});

/// All of a game at one moment, as a `.tsave` file holds it. Later builds load it too, and so does a pack whose levels
/// have been edited since.
///
/// Its file is signed with a key that is made in the user's data folder for Transom, or in `TRANSOM_HOME`. Anyone else's
/// is checked and loads too, but does not resume bit for bit.
#[derive(Clone)]
pub struct SavedGame(saved_game::SavedGame);

impl SavedGame {
    /// Refuses one that is damaged, or newer than this runtime.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        saved_game::SavedGame::open(path.as_ref(), &KEY).map(Self).map_err(Error::new)
    }

    /// Makes its folder if need be. A failure leaves the old file whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.0.write(path.as_ref(), &KEY).map_err(Error::new)
    }

    /// As [`SavedGame::open`], for a game that keeps its saves elsewhere.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        saved_game::SavedGame::from_bytes(bytes, &KEY)
            .map(Self)
            .map_err(|error| Error::new(error.in_file("saved game")))
    }

    /// What its file holds.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes(&KEY)
    }

    /// The name of the level that it was saved in.
    pub fn level(&self) -> &str {
        &self.0.header.level
    }

    /// In seconds since the game began.
    pub fn time(&self) -> f64 {
        self.0.header.ticks as f64 * f64::from(TICK)
    }
}

impl Game {
    /// Fails if one of your classes keeps state and has no [`Behaviour::save`](crate::Behaviour::save).
    ///
    /// ```
    /// # use transom_runtime::{Game, Input, Pack, SavedGame};
    /// # let pack = Pack::open(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/yard.tpack"))?;
    /// let mut game = Game::new(&pack);
    /// let (bytes, feet) = (game.save()?.to_bytes(), game.player_position());
    /// let mut input = Input::default();
    /// input.walk = [0.0, 1.0];
    /// game.advance(0.5, &input);
    /// game.load(&SavedGame::from_bytes(&bytes)?)?;
    /// assert_eq!(game.player_position(), feet);
    /// # Ok::<(), transom_runtime::Error>(())
    /// ```
    pub fn save(&self) -> Result<SavedGame, Error> {
        saving::save(&self.world).map(SavedGame)
    }

    /// Goes on from a saved game, in whichever level of the pack that was saved. A failure changes nothing.
    pub fn load(&mut self, saved: &SavedGame) -> Result<(), Error> {
        let found = self.pack.levels.iter().find(|(name, _)| name == saved.level());
        let (_, scene) = found.ok_or_else(|| Error::new(format!("the pack has no level \"{}\"", saved.level())))?;
        self.world = saving::load(&saved.0, scene, &self.pack.assets, &self.world.sim.program)?;
        Ok(())
    }

    /// Whether the player has reached a checkpoint since this was last called. It is the moment to save.
    pub fn take_checkpoint(&mut self) -> bool {
        std::mem::take(&mut self.world.sim.has_reached_checkpoint)
    }
}
