use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};
use tracing::warn;
use transom_document::{Document, query};

use super::{Outcome, Report, ending_in, harmless, print_problems, scene};
use crate::export::map::MapExporter;
use crate::export::shipping::Outside;
use crate::export::{self, Exporter, Format};
use crate::outputs::Inputs;
use crate::session::problems_from_nothing;
use crate::{Setup, Watcher};

#[derive(Args)]
pub(super) struct Export {
    /// The levels; a game starts with the first. Those that they lead to are added
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// The .tpack, .glb or .map to write
    #[arg(short, long, value_name = "OUT", value_parser = ending_in(&["tpack", "glb", "map"]))]
    output: PathBuf,
    /// Go on running, and export again whenever a level or an asset is saved
    #[arg(long)]
    watch: bool,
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
            let roots = opened.iter().flatten().flat_map(query::asset_roots).chain(own);
            let (roots, sender) = (Vec::from_iter(std::collections::BTreeSet::from_iter(roots)), sender.clone());
            if watcher.as_ref().is_none_or(|watcher| opened.is_ok() && watcher.roots != roots) {
                // The export waits for its first wake, or it would be made twice.
                watcher = Some(Watcher::new(roots, move || sender.send(()).unwrap_or_default()));
            } else {
                match opened.map_err(Into::into).and_then(|documents| self.export(&documents)) {
                    Ok(report) if report.text.is_empty() => {}
                    Ok(report) => eprintln!("{}", report.text),
                    Err(error) => eprintln!("error: {error}"),
                }
            }
            changes.recv()?;
            changes.try_iter().count();
            if let Some(failure) = watcher.as_ref().and_then(Watcher::take_failure) {
                warn!("{failure}");
            }
        }
    }

    fn open(&self, setup: &Setup) -> Result<Vec<Document>, transom_document::EditError> {
        self.levels.iter().map(|path| scene::document(path, None, setup)).collect()
    }

    fn export(&self, documents: &[Document]) -> Outcome {
        self.levels.iter().fold(Inputs::default(), |inputs, file| inputs.with_file(file)).check(&self.output)?;
        let format = Format::of(&self.output);
        let reached =
            if format == Some(Format::Pack) { export::reached_from(&Vec::from_iter(documents))? } else { Vec::new() };
        let all = Vec::from_iter(documents.iter().chain(&reached));
        let Some(format) = format else {
            let [document] = documents else {
                return Err(format!("{}: a .map holds one level", self.output.display()).into());
            };
            let mut problems = problems_from_nothing(document);
            print_problems(&problems);
            let mut made = MapExporter::new(document)?.make(&self.output, false)?;
            made.write()?;
            print_problems(&made.exported.notes);
            problems.append(&mut made.exported.notes);
            let beside = made.files().into_iter().skip(1).filter_map(|wad| wad.file_name());
            let text = beside
                .fold(format!("Wrote {}", self.output.display()), |text, wad| format!("{text} and {}", wad.display()));
            return Ok(Report::new(json!({ "problems": problems }), text));
        };
        let problems = export::problems(&all, format, problems_from_nothing);
        let mut problems = Vec::from_iter(problems.into_iter().map(|(_, problem)| problem));
        let exporter = Exporter::new(&all, format).inspect_err(|_| print_problems(&problems))?;
        let exporter = exporter.with_home(crate::setup::home().ok().as_deref());
        exporter.inputs().check(&self.output)?;
        let export::Made { bytes, levels, files, losses, outside, warnings, .. } = exporter.run(&Default::default())?;
        problems.extend(warnings);
        // Writing it again would wake the watcher again.
        if self.watch && std::fs::read(&self.output).is_ok_and(|old| old == bytes) {
            return Ok(Report::new(json!({}), ""));
        }
        print_problems(&problems);
        transom_core::write_file(&self.output, &bytes)?;
        for loss in &losses {
            warn!("glTF cannot carry {loss}");
        }
        let counts =
            if format == Format::Pack { format!("levels: {levels}, asset files: {files}, ") } else { String::new() };
        let text = format!("Wrote {} ({counts}{} bytes)", self.output.display(), bytes.len());
        let json = json!({
            "files": files,
            "bytes": bytes.len(),
            "problems": problems,
            "lost": losses,
            "outside": report_outside(&outside),
        });
        Ok(Report::new(json, text))
    }
}

/// Prints a note for each place outside the project that files came from, and gives the same as JSON.
pub(super) fn report_outside(outside: &Outside) -> Value {
    for (root, files) in outside {
        let files = Vec::from_iter(files.iter().map(String::as_str)).join(", ");
        eprintln!("{}", harmless(format!("note: taken from {}, outside the project: {files}", root.display())));
    }
    outside.iter().map(|(root, files)| json!({ "root": root.to_string_lossy(), "files": files })).collect()
}
