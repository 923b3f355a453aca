use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::scene::document;
use super::{Outcome, Report, print_problems};
use crate::Setup;

#[derive(Args)]
pub(super) struct Light {
    /// A level or a map
    scene: PathBuf,
    /// How many threads to use (default: one for each core)
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
}

impl Light {
    pub fn run(self, setup: &Setup) -> Outcome {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, |count| count.get().into())).build()?;
        let document = document(&self.scene, None, setup)?;
        let (level, schemas, assets) = (&document.playable(), document.schemas(), document.assets());
        let (lighting, effort) = threads.install(|| transom_bake::lighting(level, schemas, assets));
        let lighting = lighting.unwrap_or_default();
        let problems = lighting.problems();
        print_problems(&problems);
        let (texels, probes, rays) = (lighting.texel_count(), lighting.probes.all.len(), effort.rays);
        let text = format!("{texels} texels, {probes} probes, {rays} rays");
        Ok(Report::new(json!({ "texels": texels, "probes": probes, "rays": rays, "problems": problems }), text))
    }
}
