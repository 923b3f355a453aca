//! `new`, `import`, `check`, `export` and `play`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use transom_assets::{TEMPLATES, Template};
use transom_document::Document;
use transom_formats::level::ENDING;

use super::scene::{self, Loaded};
use super::{Outcome, Report, print_problems};
use crate::export::{Format, Job};
use crate::setup::FileKind;
use crate::{Setup, Watcher, export};

pub(super) fn template(name: &str) -> Result<&'static Template, String> {
    let names = || TEMPLATES.iter().map(|template| template.name).collect::<Vec<_>>().join(", ");
    Template::named(name).ok_or_else(|| format!("the templates are {}", names()))
}

#[derive(Args)]
pub(super) struct New {
    /// The project's folder; made if it does not exist
    dir: PathBuf,
    /// empty, room, forest, works, chamber, gallery or salvage
    #[arg(long, value_name = "NAME", value_parser = template, default_value = "empty")]
    template: &'static Template,
}

impl New {
    pub fn run(self, setup: &Setup) -> Outcome {
        let path = self.dir.join(format!("{}{ENDING}", self.template.name));
        if path.exists() {
            return Err(format!("{}: it exists already, and is left as it is", path.display()).into());
        }
        let mut document = Document::new(self.template.level(), &std::path::absolute(&self.dir)?, &setup.environment);
        for asset in self.template.editable {
            document.editable_location(&(*asset).into())?;
        }
        document.save_as(&path)?;
        super::merge::write_attributes(&self.dir)?;
        let solution = self.dir.join(format!("solution{}", transom_formats::replay::ENDING));
        if let Some(text) = self.template.solution.filter(|_| !solution.exists()) {
            transom_formats::write_file(&solution, text.as_bytes())?;
        }
        Ok(Report::new(json!({ "level": path.to_string_lossy() }), format!("Wrote {}", path.display())))
    }
}

fn with_ending(text: &str, kind: FileKind, complaint: &'static str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| FileKind::of(path) == kind).ok_or(complaint)
}

#[derive(Args)]
pub(super) struct Import {
    /// A .map, a .vmf, a model or a particle script
    file: PathBuf,
    /// The level to write
    #[arg(short, long, value_name = "LEVEL", value_parser = |text: &str| with_ending(text, FileKind::Level, "a level's name ends in .level.json"))]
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
        document.save_as(&self.output)?;
        let problems = document.problems();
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
            Ok(scene) => scene.problems(setup),
            Err(refusal) => {
                vec![transom_formats::Problem::new(transom_formats::Severity::Error, "unreadable", refusal)]
            }
        };
        print_problems(&problems);
        let errors = problems.iter().filter(|problem| problem.is_error()).count();
        let text = format!("errors: {errors}, warnings: {}", problems.len() - errors);
        Ok(Report { failed: errors > 0, ..Report::new(json!({ "problems": problems }), text) })
    }
}

#[derive(Args)]
pub(super) struct Export {
    /// The levels; a game starts with the first. Those that they lead to are added
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// The .tpack, .glb or .map to write
    #[arg(short, long, value_name = "OUT", value_parser = export_path)]
    output: PathBuf,
    /// Go on running, and export again whenever a level or an asset is saved
    #[arg(long)]
    watch: bool,
}

fn export_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_known = |path: &PathBuf| Format::of(path).is_some() || export::is_map_name(path);
    Some(PathBuf::from(text)).filter(is_known).ok_or("the name must end in .tpack, .glb or .map")
}

impl Export {
    pub fn run(self, setup: &Setup) -> Outcome {
        if !self.watch {
            return self.export(&self.open(setup)?);
        }
        Format::of(&self.output).ok_or("--watch is for a .tpack or a .glb")?;
        let (sender, changes) = std::sync::mpsc::channel();
        let mut watcher: Option<Watcher> = None;
        loop {
            let opened = self.open(setup);
            let own = self.levels.iter().filter_map(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
            let roots =
                opened.iter().flatten().flat_map(|it| it.assets().folders()).filter(|it| it.is_dir()).chain(own);
            let (roots, sender) = (Vec::from_iter(std::collections::BTreeSet::from_iter(roots)), sender.clone());
            watcher.take_if(|it| opened.is_ok() && it.roots != roots);
            watcher.get_or_insert_with(|| Watcher::new(roots, move || sender.send(()).unwrap_or_default()));
            match opened.map_err(Into::into).and_then(|documents| self.export(&documents)) {
                Ok(report) if report.text.is_empty() => {}
                Ok(report) => eprintln!("{}", report.text),
                Err(error) => eprintln!("error: {error}"),
            }
            changes.recv()?;
            changes.try_iter().count();
        }
    }

    fn open(&self, setup: &Setup) -> Result<Vec<Document>, transom_document::Refusal> {
        self.levels.iter().map(|path| scene::document(path, None, setup)).collect()
    }

    fn export(&self, documents: &[Document]) -> Outcome {
        let problems: Vec<_> = documents.iter().flat_map(crate::session::problems_from_nothing).collect();
        let Some(format) = Format::of(&self.output) else {
            print_problems(&problems);

            let [document] = documents else {
                return Err(format!("{}: a .map holds one level", self.output.display()).into());
            };
            if let Some(warning) = export::write_map(document, &self.output)? {
                eprintln!("warning: {warning}");
            }
            return Ok(Report::new(json!({ "problems": problems }), format!("Wrote {}", self.output.display())));
        };
        let job = Job::new(&Vec::from_iter(documents), format).inspect_err(|_| print_problems(&problems))?;
        let export::Made { bytes, levels, files, losses, .. } = job.run(&|_, _| Ok(()))?;
        // Writing it again would wake the watcher again.
        if self.watch && std::fs::read(&self.output).is_ok_and(|old| old == bytes) {
            return Ok(Report::new(json!({}), ""));
        }
        print_problems(&problems);
        transom_formats::write_file(&self.output, &bytes)?;
        for loss in &losses {
            eprintln!("warning: glTF cannot carry {loss}");
        }
        let counts =
            if format == Format::Pack { format!("levels: {levels}, asset files: {files}, ") } else { String::new() };
        let text = format!("Wrote {} ({counts}{} bytes)", self.output.display(), bytes.len());
        Ok(Report::new(json!({ "files": files, "bytes": bytes.len(), "problems": problems, "lost": losses }), text))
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
                transom_runtime::Pack::from_bytes(&Job::for_playing(&document)?.run(&|_, _| Ok(()))?.bytes)?
            }
            Loaded::Pack(_) => transom_runtime::Pack::open(&self.scene)?,
        };
        transom_runtime::play(transom_runtime::Game::new(&pack), |_| {})?;
        Ok(Report::new(json!({}), ""))
    }
}
