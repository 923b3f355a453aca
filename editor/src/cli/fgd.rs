use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tracing::warn;
use transom_core::{AssetRef, write_file};
use transom_interop::game::own_fgd;
use transom_level::Settings;

use super::{Outcome, Report, print_problems};
use crate::Setup;

#[derive(Args)]
pub(super) struct Fgd {
    /// A project's folder, or one of its levels, whose own classes are written too
    project: Option<PathBuf>,
    /// The .fgd to write
    #[arg(short, long, value_parser = super::ending_in(&["fgd"]))]
    output: PathBuf,
}

impl Fgd {
    pub fn run(self, setup: &Setup) -> Outcome {
        let environment = &setup.environment;
        let assets = match &self.project {
            Some(folder) if folder.is_dir() => environment.assets_for(folder, &Settings::default()),
            Some(level) => transom_document::storage::open(level, environment)?.assets().clone(),
            None => {
                transom_assets::Assets::new(environment.sources.clone()).with_script_reader(environment.script_reader)
            }
        };
        let problems = assets.report(&AssetRef::classes()).problems.clone();
        print_problems(&problems);
        if let Some(error) = problems.iter().find(|problem| problem.is_error()) {
            return Err(error.message.clone().into());
        }
        let fgd = own_fgd(&environment.schemas.with(assets.classes().iter()));
        write_file(&self.output, fgd.text.as_bytes())?;
        for class in &fgd.left_out {
            warn!("The class \"{class}\" is left out, since an FGD cannot hold its name");
        }
        Ok(Report::new(
            json!({ "classes": fgd.classes, "left_out": fgd.left_out }),
            format!("Wrote {} classes to {}", fgd.classes, self.output.display()),
        ))
    }
}
