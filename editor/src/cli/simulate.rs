use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use transom_formats::read_file;
use transom_formats::replay::{Input, Replay};
use transom_world::TICK;

use super::scene::Loaded;
use super::{Outcome, Report, number, numbers, print_problems, seconds};
use crate::Setup;

const DEFAULT_SECONDS: f32 = 10.0;
const LONGEST_REPLAY_SECONDS: f32 = 86_400.0;

#[derive(Args)]
pub(super) struct Simulate {
    /// A level, a pack, a map, a model or a particle script
    scene: PathBuf,
    /// How long to play (default: as long as the replay, or 10)
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f32>,
    /// The player's input; without one, or after its end, the player stands still
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

impl Simulate {
    pub fn run(self, setup: &Setup) -> Outcome {
        let read = |path: &PathBuf| Replay::read(&read_file(path)?).map_err(|error| error.in_file(path.display()));
        let replay = self.replay.as_ref().map(read).transpose()?;
        let replay_seconds =
            replay.as_ref().map(|replay| (replay.tick_count() as f32 * TICK).min(LONGEST_REPLAY_SECONDS));
        let ticks = (self.seconds.or(replay_seconds).unwrap_or(DEFAULT_SECONDS) / TICK).round() as usize;

        let scene = Loaded::open(&self.scene, None, setup)?;
        print_problems(&scene.problems(setup));
        let mut world = scene.world(setup, false).into_play(None);
        let inputs = replay.iter().flat_map(Replay::ticks).chain(std::iter::repeat(Input::default()));
        inputs.take(ticks).for_each(|input| world.step(&input));
        Ok(Report::table(json!({
            "state_hash": format!("{:016x}", world.state_hash()),
            // No class has a goal or an output, so no level can finish or fire an event.
            "finished": false,
            "events": [],
            "bodies": world.loose_masses().count(),
            "mass": number(world.loose_masses().fold(0.0, |sum, mass| sum + mass)),
            "player": world.player().map(|player| numbers(player.feet.as_ref())),
        })))
    }
}
