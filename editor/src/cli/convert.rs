use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use transom_document::import::LoneAsset;
use transom_formats::{AssetKind, AssetPath};

use super::{Outcome, Report, print_problems};
use crate::{Setup, export};

#[derive(Args)]
pub(super) struct Convert {
    /// A .dse, .glb, .gltf or .obj; its setup is applied
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The .dse or .glb to write; a DSE's materials and images go beside it
    #[arg(value_name = "OUT", value_parser = output)]
    output: PathBuf,
}

fn output(text: &str) -> Result<PathBuf, &'static str> {
    ["dse", "glb"]
        .contains(&AssetPath::new(text).extension().as_str())
        .then(|| text.into())
        .ok_or("the name must end in .dse or .glb")
}

impl Convert {
    pub fn run(self, setup: &Setup) -> Outcome {
        let LoneAsset { asset, assets, .. } = LoneAsset::new(&self.input, &setup.environment)?;
        if asset.kind != AssetKind::Model {
            return Err(format!("{}: convert takes a model", self.input.display()).into());
        }
        let report = assets.report(&asset);
        if let Some(failure) = &report.failure {
            return Err(failure.message.clone().into());
        }
        print_problems(&report.problems);
        let lost = export::write_model(&assets.model(&asset.path), &self.output)?;
        lost.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(Report::new(
            json!({ "problems": report.problems, "lost": Vec::from_iter(lost) }),
            format!("Wrote {}", self.output.display()),
        ))
    }
}
