//! Plays a pack, through nothing but the runtime's public interface.

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};

use transom_runtime::{Error, Game, Pack, Player};

const USAGE: &str = "Usage: transom-play [--watch] PACK\n\nPlays a .tpack, and with --watch loads it again whenever it \
                     changes. W A S D walk, Space jumps, Ctrl crouches, E uses, the mouse buttons shoot portals or \
                     cut, Q changes tool, F5 saves, F9 loads, Esc pauses. With no PACK it plays the game.tpack \
                     beside it, as a shipped game does.";
/// At a pack that is watched.
const LOOK_EVERY: Duration = Duration::from_millis(200);

fn stamp_of(path: &OsStr) -> Option<(SystemTime, u64)> {
    std::fs::metadata(path).and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

fn play(path: &OsStr, watches: bool) -> Result<(), Error> {
    let (mut stamp, mut looked) = (stamp_of(path), Instant::now());
    let mut reported = 0;
    let mut player = Player::default();
    player.is_preview = watches;
    player.play(Game::new(&Pack::open(path)?), |game| {
        game.script_errors().skip(reported).for_each(|error| eprintln!("error: {error}"));
        reported = game.script_errors().count();
        if !watches || looked.elapsed() < LOOK_EVERY {
            return;
        }
        looked = Instant::now();
        if std::mem::replace(&mut stamp, stamp_of(path)) != stamp {
            match Pack::open(path).and_then(|pack| game.reload(&pack)) {
                Ok(()) => {
                    reported = 0;
                    eprintln!("Reloaded");
                }
                Err(error) => eprintln!("warning: not reloaded: {error}"),
            }
        }
    })
}

/// None for the editor's own player. A shipped one gets the path even if the pack is gone, so that it says so.
fn shipped_pack() -> Option<OsString> {
    let own = std::env::current_exe().and_then(|own| own.canonicalize()).ok()?;
    let pack = own.with_file_name(Pack::SHIPPED_NAME);
    (pack.exists() || own.file_stem()? != "transom-play").then(|| pack.into())
}

fn main() -> ExitCode {
    let (watches, arguments): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--watch");
    let arguments = if arguments.is_empty() { Vec::from_iter(shipped_pack()) } else { arguments };
    match arguments.as_slice() {
        [flag] if flag == "--help" || flag == "-h" => println!("{USAGE}"),
        [path] => {
            if let Err(error) = play(path, !watches.is_empty()) {
                eprintln!("error: {error}");
                return ExitCode::FAILURE;
            }
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
