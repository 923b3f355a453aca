//! `new`, `import`, `check` and `play`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tracing::warn;
use transom_core::ProblemKind;
use transom_document::{Document, ops, storage};
use transom_level::ENDING;
use transom_starter::{TEMPLATES, Template};

use super::scene::{self, Loaded};
use super::{Outcome, Report, ending_in, print_problems};
use crate::export::Exporter;
use crate::outputs::Inputs;
use crate::setup::FileKind;
use crate::{Setup, backups};

pub(super) fn template(name: &str) -> Result<&'static Template, String> {
    let names = || TEMPLATES.iter().map(|template| template.name).collect::<Vec<_>>().join(", ");
    Template::named(name).ok_or_else(|| format!("the templates are {}", names()))
}

#[derive(Args)]
pub(super) struct New {
    /// The project's folder; made if it does not exist
    dir: PathBuf,
    /// empty, showcase, room, forest, valley, works, chamber, gallery, salvage or facility
    #[arg(long, value_name = "NAME", value_parser = template, default_value = "empty")]
    template: &'static Template,
}

impl New {
    pub fn run(self, setup: &Setup) -> Outcome {
        let path = self.dir.join(format!("{}{ENDING}", self.template.name));
        if path.exists() {
            return Err(format!("{}: it exists already, and is left as it is", path.display()).into());
        }
        let project = std::path::absolute(&self.dir)?;
        let mut document = Document::new(self.template.create_in(&project)?, &project, &setup.environment);
        for asset in self.template.editable {
            ops::editable_location(&mut document, &(*asset).into())?;
        }
        storage::save_as(&mut document, &path)?;
        super::merge::write_attributes(&self.dir)?;
        let solution = self.dir.join(format!("solution{}", transom_level::replay::ENDING));
        if !solution.exists()
            && let Some(text) = self.template.solution
        {
            transom_core::write_file(&solution, text.as_bytes())?;
        }
        Ok(Report::new(json!({ "level": path.to_string_lossy() }), format!("Wrote {}", path.display())))
    }
}

#[derive(Args)]
pub(super) struct Import {
    /// A .map, a .vmf, a .lvl, a model or a particle script
    file: PathBuf,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL", value_parser = ending_in(&["json"]))]
    output: PathBuf,
    /// The clip that the model plays (default: its first)
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
}

impl Import {
    pub fn run(self, setup: &Setup) -> Outcome {
        if !matches!(FileKind::of(&self.file), FileKind::Asset | FileKind::Map) {
            return Err(format!("{}: import takes a map, a model or a particle script", self.file.display()).into());
        }
        let mut document = scene::document(&self.file, self.clip.as_deref(), setup)?;
        let notes = document.problems().into_iter().filter(|problem| problem.kind.name().starts_with("import"));
        let notes = Vec::from_iter(notes);
        Inputs::of(&document).with_file(&self.file).check(&self.output)?;
        if let Err(error) = crate::setup::home().and_then(|home| backups::keep(&home, &self.output)) {
            warn!("no backup was kept: {error}");
        }
        storage::save_as(&mut document, &self.output)?;
        // Some notes are of a map's translation, which ends with the map.
        let mut problems = document.problems();
        problems.extend(Vec::from_iter(notes.into_iter().filter(|note| !problems.contains(note))));
        print_problems(&problems);
        Ok(Report::new(json!({ "problems": problems }), format!("Wrote {}", self.output.display())))
    }
}

#[derive(Args)]
pub(super) struct Check {
    /// A level, a pack, a map, a model or a particle script
    scene: PathBuf,
}

impl Check {
    pub fn run(self, setup: &Setup) -> Outcome {
        let problems = match Loaded::open(&self.scene, None, setup) {
            Ok(scene) => {
                let mut problems = scene.problems(setup);
                if let Loaded::Level(own) = &scene {
                    problems.extend(transom_bake::dark_room_problems(&own.playable(), own.schemas(), own.assets()));
                }
                problems
            }
            Err(refusal) => {
                vec![transom_core::Problem::new(transom_core::Severity::Error, ProblemKind::Unreadable, refusal)]
            }
        };
        print_problems(&problems);
        let errors = problems.iter().filter(|problem| problem.is_error()).count();
        let text = format!("errors: {errors}, warnings: {}", problems.len() - errors);
        let failure = (errors > 0).then(|| format!("{}: it has errors", self.scene.display()));
        Ok(Report { failure, ..Report::new(json!({ "problems": problems }), text) })
    }
}

#[derive(Args)]
pub(super) struct Play {
    /// A level, a pack, a map, a model or a particle script
    scene: PathBuf,
}

impl Play {
    pub fn run(self, setup: &Setup) -> Outcome {
        let scene = Loaded::open(&self.scene, None, setup)?;
        print_problems(&scene.problems(setup));
        // A level goes through a pack, so that what is played is what would ship.
        let pack = match scene {
            Loaded::Level(document) => {
                transom_runtime::Pack::from_bytes(&Exporter::for_playing(&document)?.run(&Default::default())?.bytes)?
            }
            Loaded::Pack(_) => transom_runtime::Pack::open(&self.scene)?,
        };
        transom_runtime::play(transom_runtime::Game::new(&pack), |_| {})?;
        Ok(Report::new(json!({}), ""))
    }
}
