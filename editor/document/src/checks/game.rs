//! What is wrong with a level's game: its profile, its definitions and its archives.

use transom_core::{Problem, ProblemKind};

use super::objects::warning;
use crate::index::Indexes;

/// `lacks_textures` says whether a WAD that is not found has been missed.
pub(super) fn game_problems(indexes: &Indexes, lacks_textures: bool) -> Vec<Problem> {
    let (level, mut problems) = (&indexes.game, Vec::new());
    let mut errors = Vec::from_iter(level.definitions.errors.iter().map(ToString::to_string));
    match (&level.game, &level.name) {
        (Some(game), _) => {
            let profile = &game.profile;
            errors.extend(game.error.as_ref().map(ToString::to_string));
            if !profile.folder.as_os_str().is_empty() && !profile.folder.is_dir() {
                errors.push(format!("{}: the folder of {} does not exist", profile.folder.display(), profile.name));
            }
            if game.config.archive_format == "dkpak" {
                errors.push(format!("The archives of {} cannot be read: unpack them into its folder", profile.name));
            }
        }
        (None, Some(name)) => {
            errors.extend(level.profile_errors.iter().map(ToString::to_string));
            let message = format!("The game \"{name}\" has no profile, so its own classes and models are unknown");
            problems.push(warning(ProblemKind::UnknownGame, message));
        }
        (None, None) => {}
    }
    problems.extend(errors.into_iter().map(|error| warning(ProblemKind::BrokenGame, error)));
    let damage = indexes.assets.root_errors();
    problems.extend(damage.iter().map(|error| warning(ProblemKind::BrokenArchive, error.to_string())));
    for (name, _) in level.wads.iter().rev().filter(|(_, found)| lacks_textures && found.is_none()) {
        problems.push(warning(ProblemKind::MissingWad, format!("The WAD {name}, which the world names, is not found")));
    }
    problems
}
