//! Saving and loading each template that has a solution, and rewinding five minutes of it.

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;

use timing::milliseconds;
use transom::{Session, Setup};
use transom_document::Document;
use transom_level::replay::Replay;
use transom_scene::saved_game::{SavedGame, SigningKey};
use transom_starter::TEMPLATES;
use transom_world::{TICK, saving};

const RUN_TICKS: u64 = 5 * 60 * 64 + 63;
const SAVES: usize = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let setup = Setup::new(&[]);
    println!("Worst times in ms. A save includes the write and its sync, and a load the read and a new world.");
    for (template, solution) in TEMPLATES.iter().filter_map(|template| Some((template, template.solution?))) {
        let folder = tempfile::tempdir()?;
        let document = Document::new(template.create_in(folder.path())?, folder.path(), &setup.environment);
        let (mut session, file) =
            (Session::new(document, &setup.registry, Default::default()), folder.path().join("a.tsave"));
        let inputs = Vec::from_iter(Replay::read(solution.as_bytes()).map_err(|error| error.cause)?.ticks());
        let (mut save, mut load, mut bytes) = (0f64, 0f64, 0);
        let key = SigningKey::random();
        session.play(None);
        for part in inputs.chunks(inputs.len().div_ceil(SAVES)) {
            part.iter().for_each(|input| session.advance(TICK, input));
            let (saving, saved) = milliseconds(|| saving::save(session.world()).map(|saved| saved.write(&file, &key)));
            saved??;
            let (loading, loaded) =
                milliseconds(|| SavedGame::open(&file, &key).map(|saved| session.saved_world_builder(saved)()));
            if loaded??.state_hash() != session.world().state_hash() {
                return Err(format!("{} has loaded as another game", template.name).into());
            }
            (save, load, bytes) = (save.max(saving), load.max(loading), bytes.max(file.metadata()?.len()));
        }
        (inputs.len() as u64..RUN_TICKS).for_each(|_| session.advance(TICK, &Default::default()));
        let (play, mut rewind) = (session.play_in_progress_mut().ok_or("Play has ended")?, 0f64);
        // Each is as far from a snapshot as any can be. The first is five minutes back.
        for tick in (63..inputs.len() as u64).step_by(64) {
            play.seek(RUN_TICKS, u64::MAX);
            rewind = rewind.max(milliseconds(|| play.seek(tick, u64::MAX)).0);
        }
        println!(
            "{:10} save {save:5.1}  load {load:5.1}  file {:4} kB  rewind {rewind:5.1}  snapshots {} MB",
            template.name,
            bytes / 1000,
            play.timeline.bytes() >> 20
        );
    }
    Ok(())
}
