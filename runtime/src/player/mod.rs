//! A ready-made window that plays a pack, with its menus, settings and saved games.
//!
//! `window` turns the system's events into those of `controls`, and gives them to the `shell`, which needs no window.
//! A menu is plain data that the renderer draws as it does the HUD, so both have the game's font and any script.

mod controls;
#[cfg(feature = "gamepad")]
mod gamepad;
mod menu;
mod pages;
mod saves;
mod screen;
mod settings;
mod shell;
#[cfg(test)]
mod tests;
mod window;

use std::path::PathBuf;

use crate::{Error, Game};

/// Plays a game in a window, from its title screen until the player quits. Call it once, on the main thread.
///
/// `each_frame` is called after the game has advanced, and before it is drawn. It is called under a menu too, where
/// no time passes. Loading a saved game or starting anew replaces the game's entities.
pub fn play(game: Game, each_frame: impl FnMut(&mut Game)) -> Result<(), Error> {
    Player::default().play(game, each_frame)
}

/// [`play`], with choices.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Player {
    /// For testing a level beside its editor: it starts with no title screen, and goes on when the window loses the
    /// keyboard.
    pub is_preview: bool,
    /// For settings and saved games, in place of the game's folder among the user's own.
    pub folder: Option<PathBuf>,
}

impl Player {
    /// As [`play`].
    pub fn play(self, game: Game, mut each_frame: impl FnMut(&mut Game)) -> Result<(), Error> {
        let folder = self.folder.or_else(|| folder_of(&game));
        window::run(shell::Shell::new(game, folder, self.is_preview), &mut each_frame)
    }
}

/// None for a user with no home.
fn folder_of(game: &Game) -> Option<PathBuf> {
    let standard = || Some(directories::ProjectDirs::from("", "", "Transom")?.config_dir().to_owned());
    let home = std::env::var_os("TRANSOM_HOME").map(PathBuf::from).or_else(standard)?;
    Some(home.join("games").join(game.pack.presentation().file_name(&game.pack.levels[0].0)))
}
