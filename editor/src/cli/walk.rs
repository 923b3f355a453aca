use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::scene::{self, Loaded};
use super::{Outcome, Report, print_problems, seconds, size_within};
use crate::Setup;
use crate::session::Purpose;
use crate::terminal::{self, MAX_SIDE, Picture, Style};

/// Most are about looks, which a terminal does not show.
const PROBLEMS_SHOWN: usize = 3;

#[derive(Args)]
pub(super) struct Walk {
    /// A level, a pack, a map, a model or a particle script
    scene: PathBuf,
    /// Print one frame, and end
    #[arg(long)]
    frame: bool,
    /// Of that frame
    #[arg(long, value_name = "COLSxROWS", value_parser = size_within::<{ MAX_SIDE as u32 }>, default_value = "80x24", requires = "frame")]
    size: [u32; 2],
    /// Play for this long first
    #[arg(long, value_name = "S", value_parser = seconds)]
    time: Option<f32>,
    /// Play this input first: for --time, or else to its end
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Use ASCII alone (default: unless the locale is UTF-8)
    #[arg(long)]
    ascii: bool,
}

impl Walk {
    pub fn run(self, setup: &Setup, json: bool) -> Outcome {
        if !(self.frame || std::io::stdout().is_terminal()) {
            return Err("walk needs a terminal; --frame prints one picture without".into());
        }
        let scene = Loaded::open(&self.scene, None, setup)?;
        let problems = scene.problems(setup);
        print_problems(problems.iter().take(PROBLEMS_SHOWN));
        if problems.len() > PROBLEMS_SHOWN {
            eprintln!("and {} more, which `transom check` lists", problems.len() - PROBLEMS_SHOWN);
        }
        let mut world = scene.world(setup, Purpose::Simulation, false).into_play(None);
        for input in &scene::inputs(self.replay.as_deref(), self.time)? {
            scene.step(&mut world, input);
        }
        let style = Style {
            has_color: !json && supports_color::on(supports_color::Stream::Stdout).is_some(),
            is_ascii: self.ascii || !supports_unicode::supports_unicode(),
        };
        if self.frame {
            let lines = Picture::of(&world, self.size.map(|side| side as usize), style, "").lines();
            return Ok(Report { text: lines.join("\n"), ..Report::new(json!({ "lines": lines }), "") });
        }
        terminal::play(&mut world, style, |world, input| scene.step(world, input))
            .map_err(|cause| format!("the terminal failed: {cause}"))?;
        Ok(Report::new(json!({ "finished": world.is_finished() }), ""))
    }
}
