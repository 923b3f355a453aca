use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::export::report_outside;
use super::{Outcome, Report, print_problems, scene};
use crate::Setup;
use crate::export::shipment::{self, Shipment, Shipped};
use crate::export::{self, Exporter, Format};
use crate::session::problems_from_nothing;

#[derive(Args)]
pub(super) struct Ship {
    /// The levels; the game starts with the first, and has its title. Those that they lead to are added
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// The folder or the .zip to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The transom-play to ship, such as one built for another system [default: the one beside this program]
    #[arg(long, value_name = "PROGRAM")]
    player: Option<PathBuf>,
}

impl Ship {
    pub fn run(self, setup: &Setup) -> Outcome {
        let given = self.levels.iter().map(|path| scene::document(path, None, setup)).collect::<Result<Vec<_>, _>>()?;
        let reached = export::reached_from(&Vec::from_iter(&given))?;
        let all = Vec::from_iter(given.iter().chain(&reached));
        let problems = export::problems(&all, Format::Pack, problems_from_nothing);
        let mut problems = Vec::from_iter(problems.into_iter().map(|(_, problem)| problem));
        print_problems(&problems);
        let exporter = match Exporter::new(&all, Format::Pack) {
            Ok(exporter) => exporter.with_home(crate::setup::home().ok().as_deref()),
            Err(refusal) => {
                let failure = Some(refusal.to_string());
                return Ok(Report { failure, ..Report::new(json!({ "problems": problems }), "") });
            }
        };
        let shipment = Shipment::new(exporter, &self.player.unwrap_or_else(shipment::default_player), &self.output)?;
        let Shipped { pack, files, bytes } = shipment.write(&Default::default())?;
        print_problems(&pack.warnings);
        problems.extend(pack.warnings);
        let program = &files[0].0;
        let json = json!({
            "files": files.len(),
            "bytes": bytes,
            "problems": problems,
            "program": program,
            "outside": report_outside(&pack.outside),
        });
        Ok(Report::new(json, format!("Wrote {} ({bytes} bytes). Players start \"{program}\"", self.output.display())))
    }
}
