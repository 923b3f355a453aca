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

const NEXT: &str = "Choose its file…";
const SET_UP: &str = "Set up games…";

/// Asks which game it is for, and then where it goes.
pub fn new_map_dialog() -> Dialog {
    let mut chosen = 0;
    Dialog::new("New map", 440.0, move |ctx, ui| {
        let mut games = ctx.setup.environment.games.saved();
        // Its maps are `.vmf` files, which are not written.
        games.retain(|game| game.profile.engine != Engine::Source);
        ui.label(if games.is_empty() { "First set up the game that it is for." } else { "Which game is it for?" });
        for (index, Game { profile, .. }) in games.iter().map(Arc::as_ref).enumerate() {
            let row =
                Row { selected: index == chosen, note: &profile.map_format, ..Row::new(Icon::Gamepad2, &profile.name) };
            chosen = if row.show(ui).clicked() { index } else { chosen };
        }
        let labels = &[NEXT, SET_UP, "Cancel"][usize::from(games.is_empty())..];
        let answer = buttons(ui, labels).map(|index| labels[index]);
        match (answer, games.get(chosen)) {
            (Some(NEXT), Some(game)) => ask_for_path(ctx, Purpose::NewMap(game.clone())),
            (Some(SET_UP), _) => {
                ctx.open_dialog(games_dialog(ctx));
                ctx.update(|ctx| ctx.queue_dialog(new_map_dialog()));
            }
            _ => {}
        }
        closed_if(answer.is_some())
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
