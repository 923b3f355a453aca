use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use transom_document::Document;

use super::{Outcome, Report, ending_in, print_problems, scene};
use crate::export::{self, Format, Job};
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
            let roots = opened.iter().flatten().flat_map(Document::roots).chain(own);
            let (roots, sender) = (Vec::from_iter(std::collections::BTreeSet::from_iter(roots)), sender.clone());
            if watcher.as_ref().is_none_or(|it| opened.is_ok() && it.roots != roots) {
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
                eprintln!("warning: {failure}");
            }
        }
    }

    fn open(&self, setup: &Setup) -> Result<Vec<Document>, transom_document::Refusal> {
        self.levels.iter().map(|path| scene::document(path, None, setup)).collect()
    }

    fn export(&self, documents: &[Document]) -> Outcome {
        let format = Format::of(&self.output);
        let reached =
            if format == Some(Format::Pack) { export::reached_from(&Vec::from_iter(documents))? } else { Vec::new() };
        let all = Vec::from_iter(documents.iter().chain(&reached));
        let problems: Vec<_> = all.iter().copied().flat_map(crate::session::problems_from_nothing).collect();
        let Some(format) = format else {
            print_problems(&problems);
            let [document] = documents else {
                return Err(format!("{}: a .map holds one level", self.output.display()).into());
            };
            if let Some(warning) = export::write_map(document, &self.output)? {
                eprintln!("warning: {warning}");
            }
            return Ok(Report::new(json!({ "problems": problems }), format!("Wrote {}", self.output.display())));
        };
        let job = Job::new(&all, format).inspect_err(|_| print_problems(&problems))?;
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
