use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use transom_jobs::Progress;

use super::{Outcome, Report, harmless, scene};
use crate::compile::{Ending, Line, LineKind, Plan, Refusal};
use crate::{Setup, setup};

/// A compiler can warn of every face.
const MAX_PROBLEMS: usize = 1000;

#[derive(Args)]
pub(super) struct Compile {
    /// A .map or a level
    #[arg(value_name = "MAP")]
    map: PathBuf,
    /// Which of the profile's presets; else its first
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Then launch the game
    #[arg(long)]
    launch: bool,
    /// Accept the commands that an earlier try has printed with this code
    #[arg(long, value_name = "CODE")]
    accept: Option<String>,
}

impl Compile {
    pub fn run(self, setup: &Setup) -> Outcome {
        let document = scene::document(&self.map, None, setup)?;
        let plan = Plan::new(&document, self.preset.as_deref(), self.launch, &setup::home()?).map_err(|refusal| {
            let advice = match refusal {
                Refusal::NoGame => "; name one with --game",
                Refusal::Step(_) => "; see \"compile\" in the game's profile, or Set up in the editor's Compile panel",
                _ => "",
            };
            format!("{}: {refusal}{advice}", self.map.display())
        })?;
        let folder = plan.folder.clone();
        let accepted = match plan.accepted() {
            Ok(accepted) => accepted,
            Err(plan) if self.accept == Some(plan.code()) => plan.accept()?,
            Err(plan) => return Ok(refusal(&plan)),
        };
        let mut problems = Vec::new();
        let ending = accepted.run(&Progress::default(), &mut |line: Line| {
            eprintln!("{}{}", if line.kind == LineKind::Step { "> " } else { "" }, harmless(&line.text));
            let room =
                |problem: &transom_core::Problem| problems.len() < MAX_PROBLEMS * (1 + usize::from(problem.is_error()));
            problems.extend(line.problem().filter(room));
        });
        let failure = match ending {
            Ending::Done => None,
            Ending::Failed(cause) => Some(cause),
            Ending::Leaked(_) => Some(format!("{} leaks", self.map.display())),
            Ending::Stopped => Some("it was stopped".into()),
        };
        let text = if failure.is_none() { format!("Compiled in {}", folder.display()) } else { String::new() };
        Ok(Report { failure, ..Report::new(json!({ "problems": problems, "folder": folder.to_string_lossy() }), text) })
    }
}

fn refusal(plan: &Plan) -> Report {
    let commands = Vec::from_iter(plan.actions.iter().map(ToString::to_string));
    eprintln!("{}", harmless(format!("In {}, this would:\n  {}", plan.folder.display(), commands.join("\n  "))));
    let code = plan.code();
    Report {
        failure: Some(format!("nothing was run. If you trust these commands, run it again with --accept {code}")),
        ..Report::new(json!({ "problems": [], "commands": commands, "accept": code }), "")
    }
}
