use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::json;
use tracing::warn;
use transom_core::{AssetKind, AssetPath, Model, Problem};
use transom_document::{has_map_ending, storage};
use transom_interop::LoneAsset;

use super::{Outcome, Report, print_problems};
use crate::outputs::Inputs;
use crate::{Setup, backups, export};

#[derive(Args)]
pub(super) struct Convert {
    /// A .dse, .glb, .gltf, .fbx or .obj, whose setup is applied; or a .map
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The .dse or .glb to write, with a DSE's materials and images beside it; or for a map, the .map
    #[arg(value_name = "OUT", value_parser = super::ending_in(&["dse", "glb", "map"]))]
    output: PathBuf,
}

/// With its problems, which are printed too. Refuses an `output` that the model is made from.
pub(super) fn load_model(
    file: &Path,
    output: &Path,
    setup: &Setup,
) -> Result<(Arc<Model>, Vec<Problem>), Box<dyn std::error::Error>> {
    if AssetKind::of(&AssetPath::new(&file.to_string_lossy())) != Some(AssetKind::Model) {
        return Err(format!("{}: it is not a model (.dse, .gltf, .glb, .fbx or .obj)", file.display()).into());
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
    /// As the editor opens and saves it.
    fn map(self, setup: &Setup) -> Outcome {
        if !has_map_ending(&self.input) || !has_map_ending(&self.output) {
            return Err(
                "a .map converts only to a .map; `import` makes a level of one, and `export` one of a level".into()
            );
        }
        let (mut document, _) = setup.open_map(&self.input, &self.input, &Default::default())?;
        Inputs::of(&document).check(&self.output)?;
        let problems = document.problems();
        print_problems(&problems);
        if let Err(error) = crate::setup::home().and_then(|home| backups::keep(&home, &self.output)) {
            warn!("no backup was kept: {error}");
        }
        storage::save_as(&mut document, &self.output)?;
        Ok(Report::new(json!({ "problems": problems }), format!("Wrote {}", self.output.display())))
    }

    pub fn run(self, setup: &Setup) -> Outcome {
        if has_map_ending(&self.input) || has_map_ending(&self.output) {
            return self.map(setup);
        }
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
