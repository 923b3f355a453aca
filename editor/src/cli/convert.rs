use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use tracing::warn;
use transom_core::{AssetKind, AssetPath, Model, Problem};
use transom_interop::LoneAsset;

use super::{Outcome, Report, print_problems};
use crate::outputs::Inputs;
use crate::{Setup, export};

#[derive(Args)]
pub(super) struct Convert {
    /// A .dse, .glb, .gltf or .obj; its setup is applied
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The .dse or .glb to write; a DSE's materials and images go beside it
    #[arg(value_name = "OUT", value_parser = super::ending_in(&["dse", "glb"]))]
    output: PathBuf,
}

/// With its problems, which are printed too. Refuses an `output` that the model is made from.
pub(super) fn load_model(
    file: &Path,
    output: &Path,
    setup: &Setup,
) -> Result<(Arc<Model>, Vec<Problem>), Box<dyn std::error::Error>> {
    if AssetKind::of(&AssetPath::new(&file.to_string_lossy())) != Some(AssetKind::Model) {
        return Err(format!("{}: it is not a model (.dse, .gltf, .glb or .obj)", file.display()).into());
    }
    let LoneAsset { asset, assets, .. } = LoneAsset::new(file, &setup.environment)?;
    let report = assets.report(&asset);
    if let Some(failure) = &report.failure {
        return Err(failure.message.clone().into());
    }
    Inputs::default().with_file(file).with_asset(&asset, &assets).check(output)?;
    print_problems(&report.problems);
    Ok((assets.model(&asset.path), report.problems.iter().cloned().collect()))
}

impl Convert {
    pub fn run(self, setup: &Setup) -> Outcome {
        let (model, problems) = load_model(&self.input, &self.output, setup)?;
        let conversion = export::convert_model(&model, &self.output, &Default::default())?;
        for warning in conversion.warnings() {
            warn!("{warning}");
        }
        let kept = Vec::from_iter(conversion.kept.iter().map(|file| file.to_string_lossy()));
        Ok(Report::new(
            json!({ "problems": problems, "lost": conversion.lost.as_slice(), "kept": kept }),
            format!("Wrote {}", self.output.display()),
        ))
    }
}
