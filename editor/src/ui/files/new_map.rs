//! Beginning a `.map` for a game.

use std::path::PathBuf;
use std::sync::Arc;

use lucide_icons::Icon;
use transom_core::{FileError, write_file};
use transom_document::EditError;
use transom_interop::game::{Engine, Game};

use super::chooser::{Purpose, ask_for_path};
use super::games::games_dialog;
use super::opening::{Leave, leave};
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{buttons, closed_if};
use crate::ui::widgets::Row;

/// Asks which game it is for, and then where it goes.
pub fn new_map_dialog() -> Dialog {
    Dialog::new("New map", 420.0, |ctx, ui| {
        let mut games = ctx.setup.environment.games.saved();
        // Its maps are `.vmf` files, which are not written.
        games.retain(|game| game.profile.engine != Engine::Source);
        ui.label(if games.is_empty() { "First set up the game that it is for." } else { "Which game is it for?" });
        let is_clicked = |game: &Arc<Game>| {
            Row { note: &game.profile.map_format, ..Row::new(Icon::Gamepad2, &game.profile.name) }.show(ui).clicked()
        };
        let chosen = games.into_iter().filter(is_clicked).last();
        let button = buttons(ui, &["Set up games…", "Cancel"]);
        let is_done = chosen.is_some() || button.is_some();
        match chosen {
            Some(game) => ask_for_path(ctx, Purpose::NewMap(game)),
            None if button == Some(0) => ctx.open_dialog(games_dialog(ctx)),
            None => {}
        }
        closed_if(is_done)
    })
}

pub(super) fn create(ctx: &mut EditorContext, game: &Game, path: PathBuf) -> Result<(), EditError> {
    if path.exists() {
        return Err(FileError::new(path.display(), "it exists already; open it, or choose another name").into());
    }
    write_file(&path, &transom_interop::map::new_map(&game.profile).map_err(|error| error.in_file(path.display()))?)?;
    leave(ctx, Leave::Open(path));
    Ok(())
}
