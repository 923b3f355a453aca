use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;
use transom_core::{FileError, Problem, ProblemKind, Severity};
use transom_scene::saved_game::{SavedGame, SigningKey};
use transom_world::{Event, World, saving};

use super::scene::{self, Loaded};
use super::{Outcome, Report, number, numbers, print_problems, seconds};
use crate::Setup;
use crate::session::Purpose;

const DEFAULT_SECONDS: f32 = 10.0;
const MAX_EVENTS: usize = 200_000;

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
    /// Fail unless the goal is reached
    #[arg(long)]
    must_finish: bool,
    /// Go on from a saved game. --seconds and --replay still count from the level's start
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a saved game at the end of the run
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

fn signing_key() -> SigningKey {
    crate::setup::home().map_or_else(|_| SigningKey::random(), |home| SigningKey::kept_in(&home))
}

fn resume(scene: &Loaded, file: &Path, setup: &Setup) -> Result<World, FileError> {
    let saved = SavedGame::open(file, &signing_key())?;
    let (baked, assets) = scene.level(&saved.header.level, Purpose::Simulation).map_err(|cause| {
        FileError::new(file.display(), format!("it was saved in the level \"{}\": {cause}", saved.header.level))
    })?;
    let world = saving::load(&saved, &baked, &assets, &setup.registry)
        .map_err(|error| FileError::new(file.display(), error))?;
    if !saving::is_exact(&saved) {
        tracing::warn!("{}: another build or user wrote it, so the run does not go on bit for bit", file.display());
    }
    Ok(world)
}

impl Simulate {
    pub fn run(self, setup: &Setup) -> Outcome {
        let inputs =
            scene::inputs(self.replay.as_deref(), self.seconds.or(self.replay.is_none().then_some(DEFAULT_SECONDS)))?;
        let scene = Loaded::open(&self.scene, None, setup)?;
        print_problems(&scene.problems(setup));
        if let Some(output) = &self.save {
            self.replay
                .iter()
                .fold(scene.files(true).with_file(&self.scene), |files, file| files.with_file(file))
                .check(output)?;
        }
        let mut world = match &self.load {
            Some(file) => resume(&scene, file, setup)?,
            None => scene.world(setup, Purpose::Simulation, false).into_play(None),
        };
        let (mut events, mut count) = (Vec::new(), 0);
        for input in inputs.iter().skip(world.entities.clock.ticks as usize) {
            scene.step(&mut world, input);
            count += world.entities.signals.dropped_events + world.events().len();
            events.extend(world.take_events().into_iter().take(MAX_EVENTS - events.len()));
        }
        if let Some(output) = &self.save {
            saving::save(&world)
                .map_err(|error| FileError::new(output.display(), error))?
                .write(output, &signing_key())?;
        }
        let mut faults = world.faults().to_vec();
        if count > events.len() {
            let message = format!(
                "Only {} of the {count} events are listed: the limits are {MAX_EVENTS} in all, and 20000 in one tick",
                events.len()
            );
            faults.push(Problem::new(Severity::Warning, ProblemKind::EventsCut, message));
        }
        print_problems(&faults);
        let mut report = Report::table(json!({
        "state_hash": format!("{:016x}", world.state_hash()),
        "finished": world.is_finished(),
        "bodies": world.loose_masses().count(),
        "mass": number((world.loose_masses().map(f64::from).sum::<f64>() + world.sim.destruction.salvaged) as f32),
        "salvaged": number(world.sim.destruction.salvaged as f32),
        "player": world.player().map(|player| numbers(player.feet.as_ref())),
        }));
        let as_json = |Event { time, from, output, to, input, value }: &Event| {
            json!({
                "time": time,
                "from": from.name,
                "output": output,
                "to": to.name,
                "input": input,
                "value": value,
            })
        };
        report.json["events"] = events.iter().map(as_json).collect();
        report.json["event_count"] = count.into();
        report.json["faults"] = json!(faults);
        report.text.insert_str(
            0,
            &events.iter().map(|event| format!("{:8.2}  {}\n", event.time, super::harmless(event))).collect::<String>(),
        );
        let has_failed = self.must_finish && !world.is_finished();
        report.failure = has_failed.then(|| format!("{}: the goal was not reached", self.scene.display()));
        Ok(report)
    }
}
