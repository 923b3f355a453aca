//! Carries out an accepted plan.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use transom_codecs::game_config::matches;
use transom_core::files::{plain_cause, stream_file};
use transom_core::{FileError, ProblemKind, Severity};
use transom_interop::game::compile::{Action, Command};
use transom_jobs::Progress;

use super::output::Classifier;
use super::places::Places;
use super::{Accepted, Ending, Line, LineKind, Plan, process, trail};
use crate::export::is_map_name;
use crate::outputs;

const GAME_LOG: &str = "game.log";
/// How much of that is shown when the game does not start.
const MAX_LOG_BYTES: u64 = 16 << 10;
/// A run that was just stopped may still hold the folder.
const LOCK_WAIT: Duration = Duration::from_secs(2);

impl From<FileError> for Ending {
    fn from(error: FileError) -> Self {
        Self::Failed(error.to_string())
    }
}

fn failure(path: &Path) -> impl Fn(std::io::Error) -> FileError {
    move |error| FileError::new(path.display(), plain_cause(&error))
}

struct Run<'a> {
    plan: &'a Plan,
    progress: &'a Progress,
    on_line: &'a mut dyn FnMut(Line),
    /// The map that was last exported.
    map: Option<(&'a Path, Places)>,
}

impl Accepted {
    /// Cancelling ends the program that is running.
    pub fn run(&self, progress: &Progress, on_line: &mut dyn FnMut(Line)) -> Ending {
        let mut run = Run { plan: &self.0, progress, on_line, map: None };
        let ending = run.all().err().unwrap_or(Ending::Done);
        if let Ending::Failed(cause) = &ending {
            on_line(Line::new(LineKind::Problem(Severity::Error, ProblemKind::Compile), cause));
        }
        ending
    }
}

/// Empties the folder, so that nothing of an earlier run is taken for this one's. It is ours while the lock is held.
fn claim(folder: &Path) -> Result<File, FileError> {
    std::fs::create_dir_all(folder).map_err(failure(folder))?;
    let (lock, started) = (File::create(folder.with_added_extension("lock")).map_err(failure(folder))?, Instant::now());
    while let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
        if started.elapsed() > LOCK_WAIT {
            return Err(FileError::new(folder.display(), "this level is being compiled already"));
        }
        std::thread::sleep(LOCK_WAIT / 50);
    }
    // The game may still be writing its log.
    for entry in
        std::fs::read_dir(folder).map_err(failure(folder))?.flatten().filter(|entry| entry.file_name() != GAME_LOG)
    {
        let (path, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        if is_folder { std::fs::remove_dir_all(&path) } else { std::fs::remove_file(&path) }.map_err(failure(&path))?;
    }
    Ok(lock)
}

impl<'a> Run<'a> {
    fn all(&mut self) -> Result<(), Ending> {
        let Plan { actions, folder, exporter, .. } = self.plan;
        if exporter.inputs.lie_in(folder) {
            return Err(FileError::new(folder.display(), "the level lies in the folder that it is compiled in").into());
        }
        let _lock = claim(folder)?;
        for (index, action) in actions.iter().enumerate() {
            let stage = match action {
                Action::Export(_) => "Exporting".into(),
                Action::Tool { command, .. } => format!("Running {}", name_of(&command.program)),
                Action::Copy { .. } => "Copying".into(),
                Action::Launch(_) => "Launching".into(),
            };
            self.progress.begin_stage(&stage, index as f32 / actions.len() as f32).map_err(|_| Ending::Stopped)?;
            (self.on_line)(Line::new(LineKind::Step, action));
            match action {
                Action::Export(to) => self.export(to)?,
                Action::Tool { command, may_fail } => self.tool(command, *may_fail)?,
                Action::Copy { from, to } => self.copy(from, to)?,
                Action::Launch(command) => self.launch(command)?,
            }
        }
        Ok(())
    }

    fn export(&mut self, to: &'a Path) -> Result<(), FileError> {
        let mut made = self.plan.exporter.make(to, true)?;
        made.write()?;
        std::mem::take(&mut made.exported.notes).into_iter().map(Line::of_problem).for_each(&mut *self.on_line);
        self.map = Some((to, Places::new(made.bytes, made.exported)));
        Ok(())
    }

    fn tool(&mut self, command: &Command, may_fail: bool) -> Result<(), Ending> {
        let (mut classifier, name) = (Classifier::default(), name_of(&command.program));
        let beside_map = self.map.iter().flat_map(|(map, _)| trail::ENDINGS.map(|ending| map.with_extension(ending)));
        let stamp = |file: &Path| file.metadata().and_then(|metadata| metadata.modified()).ok();
        let mut trails = Vec::from_iter(beside_map.map(|file| (stamp(&file), file)));
        let mut has_leaked = false;
        let status = process::run(command, self.progress, &mut |text| {
            if let Some(file) = text.strip_prefix("Leak file written to ") {
                trails.insert(0, (None, command.folder.join(file)));
            }
            has_leaked |= text.contains("Reached occupant") || text.contains("=== LEAK") || text.contains("* leaked *");
            (self.on_line)(match classifier.severity(&text) {
                Some(severity) => {
                    let place = self.map.as_ref().map(|(_, places)| places.of_message(&text)).unwrap_or_default();
                    Line { text, kind: LineKind::Problem(severity, ProblemKind::Compile), place }
                }
                None => Line::new(LineKind::Output, text),
            });
        });
        let status = status.map_err(failure(&command.program))?.ok_or(Ending::Stopped)?;
        // A leak is no failure to most compilers, but all that follows would be wasted.
        let trail = trails.iter().filter(|(old, file)| stamp(file) != *old).find_map(|(_, file)| trail::read(file));
        if has_leaked || trail.is_some() {
            return Err(self.leak(&name, trail.unwrap_or_default()));
        }
        if status.success() || may_fail { Ok(()) } else { Err(Ending::Failed(format!("{name} failed ({status})"))) }
    }

    fn leak(&mut self, tool: &str, mut trail: Vec<glam::DVec3>) -> Ending {
        let place = |end: Option<&glam::DVec3>| Some(self.map.as_ref()?.1.at(*end?));
        // q3map2 writes it from the outside in.
        if place(trail.last()).is_some_and(|end| end.object.is_some()) {
            trail.reverse();
        }
        let advice =
            if trail.is_empty() { "It wrote no trail" } else { "Its trail leads from an entity through the hole" };
        let (text, kind) =
            (format!("{tool} found a leak. {advice}"), LineKind::Problem(Severity::Error, ProblemKind::Leak));
        let place = place(trail.first()).unwrap_or_default();
        (self.on_line)(Line { text, kind, place });
        Ending::Leaked(trail.iter().map(|point| point.as_vec3()).collect())
    }

    fn copy(&mut self, from: &Path, folder: &Path) -> Result<(), FileError> {
        let pattern = from.file_name().unwrap_or_default().to_string_lossy();
        let mut files = BTreeSet::<PathBuf>::from([from.into()]);
        if let Some(parent) = from.parent().filter(|_| pattern.contains(['*', '?'])) {
            let all = std::fs::read_dir(parent).map_err(failure(parent))?.flatten();
            files = all
                .filter(|entry| matches(&pattern, &entry.file_name().to_string_lossy()))
                .map(|entry| entry.path())
                .collect();
            files.retain(|file| file.is_file());
        }
        for file in files {
            let (mut source, to) =
                (File::open(&file).map_err(failure(&file))?, folder.join(file.file_name().unwrap_or_default()));
            self.plan.exporter.inputs.check(&to)?;
            if is_map_name(&to) {
                outputs::keep_copy_unless(&to, crate::export::map::is_own_map)?;
            }
            stream_file(&to, |out| std::io::copy(&mut source, out).map(drop))?;
        }
        Ok(())
    }

    fn launch(&mut self, command: &Command) -> Result<(), Ending> {
        let log = self.plan.folder.join(GAME_LOG);
        let status = process::launch(command, &log).map_err(failure(&command.program))?;
        let Some(status) = status.filter(|status| !status.success()) else { return Ok(()) };
        for text in process::lines_of(File::open(&log).map_err(failure(&log))?.take(MAX_LOG_BYTES)) {
            (self.on_line)(Line::new(LineKind::Output, text));
        }
        Err(Ending::Failed(format!("{} failed ({status})", name_of(&command.program))))
    }
}

fn name_of(program: &Path) -> String {
    program.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
