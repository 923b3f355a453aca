//! Exporting: what goes in and what is wrong with it, the jobs, and the report.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};

use egui::Ui;
use lucide_icons::Icon;
use tracing::info;
use transom_core::{AssetPath, Problem, ProblemKind, Severity, write_file};
use transom_document::{Document, EditError, level_name, storage, with_level_ending};
use transom_jobs::{Job, Progress, drop_in_background};
use transom_level::replay::Replay;

use super::chooser::{Purpose, ask_for_path};
use crate::export::map::MapExporter;
use crate::export::shipping::{self, Outside, Sieve};
use crate::export::{self, Exporter, Format, Made};
use crate::ui::context::{Dialog, DialogState, EditorContext, ExportChoice, Failure, LastPack};
use crate::ui::dialogs::{alert_on_failure, buttons, closed_if};
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, Row, counted, problem_icon};
use crate::ui::{camera, theme};

/// A level that is saved beside the open one.
struct Sibling {
    name: String,
    is_ticked: bool,
    /// Started when it is first ticked.
    check: Option<Job<Result<Vec<Problem>, EditError>>>,
    problems: Vec<Problem>,
}

/// Opens a sibling on any thread.
fn sibling_opener(document: &Document, name: &str) -> impl FnOnce() -> Result<Document, EditError> + use<> {
    let file = document.file().sibling_level(name).ok_or_else(|| EditError::LevelGone(name.into()));
    let environment = document.environment.clone();
    move || Ok(storage::open(&file?, &environment)?)
}

impl Sibling {
    fn update_problems(&mut self, ctx: &EditorContext) {
        let check = self.check.get_or_insert_with(|| {
            let (open, exported) = (sibling_opener(ctx.document(), &self.name), [ctx.document().file().name()]);
            Job::spawn("check level", move |_| {
                let level = open()?;
                let sieve = Sieve::new(&level, Format::Pack, &exported);
                Ok(level.problems().into_iter().filter_map(|problem| sieve.judge(problem)).collect())
            })
        });
        if !check.is_finished() {
            ctx.egui.request_repaint_after_secs(0.05);
        }
        let unreadable = |cause: String| vec![Problem::new(Severity::Error, ProblemKind::Unreadable, cause)];
        self.problems = match check.poll_within(ctx.time_budget) {
            None => return,
            Some(Ok(Ok(problems))) => problems,
            Some(Ok(Err(refusal))) => unreadable(refusal.to_string()),
            Some(Err(fault)) => unreadable(fault.to_string()),
        };
        for problem in &mut self.problems {
            problem.message = format!("{}: {}", self.name, problem.message);
        }
    }
}

/// The levels that may be exported with the open one, and the problems of those that are.
pub(super) struct LevelList {
    siblings: Vec<Sibling>,
    led_to: Vec<String>,
}

impl LevelList {
    pub fn new(ctx: &EditorContext) -> Self {
        let (document, last) = (ctx.document(), ctx.level.last_pack.as_ref().map(|last| &last.choice));
        let files =
            std::fs::read_dir(document.file().project()).into_iter().flatten().flatten().map(|entry| entry.path());
        let names = files
            .filter(|file| with_level_ending(file) == *file)
            .map(|file| level_name(&file))
            .filter(|name| *name != document.file().name());
        let sibling = |name: String| Sibling {
            is_ticked: last.is_some_and(|choice| choice.others.contains(&name)),
            name,
            check: None,
            problems: Vec::new(),
        };
        Self {
            siblings: BTreeSet::from_iter(names).into_iter().map(sibling).collect(),
            led_to: shipping::exits(document).into_iter().map(|(_, name)| name).collect(),
        }
    }

    /// Gives whether an error blocks the export; or None if the designer has gone to a problem.
    pub fn show(&mut self, ctx: &EditorContext, ui: &mut Ui, format: Format) -> Option<bool> {
        widgets::heading(ui, "Levels");
        ui.add_enabled(
            false,
            egui::Checkbox::new(&mut true, format!("{}, as it is now", ctx.document().file().name())),
        );
        let (mut problems, offered) =
            (Vec::new(), if format == Format::Pack { &mut self.siblings[..] } else { &mut [] });
        egui::ScrollArea::vertical().id_salt("levels").max_height(110.0).show(ui, |ui| {
            for sibling in offered {
                let is_needed = self.led_to.contains(&sibling.name);
                sibling.is_ticked |= is_needed;
                ui.add_enabled(!is_needed, egui::Checkbox::new(&mut sibling.is_ticked, &sibling.name))
                    .on_disabled_hover_text("This level leads to it.");
                if sibling.is_ticked {
                    sibling.update_problems(ctx);
                    problems.extend(sibling.problems.iter().map(|problem| (None, problem.clone())));
                }
            }
        });
        let sieve = Sieve::new(ctx.document(), format, &[ctx.document().file().name()]);
        let own = ctx.level.problems.iter().cloned().enumerate();
        problems.splice(..0, own.filter_map(|(index, problem)| Some((Some(index), sieve.judge(problem)?))));
        problems.sort_by_key(|(_, problem)| problem.severity);
        if let Some(index) = list_problems(ui, &problems) {
            ctx.reveal(PanelId::Problems);
            ctx.update(move |ctx| camera::go_to_problem(ctx, index));
            return None;
        }
        Some(problems.first().is_some_and(|(_, problem)| problem.is_error()))
    }

    pub fn ticked(&self, format: Format) -> Vec<String> {
        let ticked = self.siblings.iter().filter(|sibling| format == Format::Pack && sibling.is_ticked);
        ticked.map(|sibling| sibling.name.clone()).collect()
    }
}

pub fn export_dialog(ctx: &EditorContext, mut format: Format) -> Dialog {
    let mut levels = LevelList::new(ctx);
    Dialog::new("Export", 560.0, move |ctx, ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut format, Format::Pack, "Level pack")
                .on_hover_text("For transom-play, and games made with transom-runtime.");
            ui.selectable_value(&mut format, Format::Glb, "glTF")
                .on_hover_text("One level, for Blender, Godot or Bevy.");
        });
        let Some(is_blocked) = levels.show(ctx, ui, format) else { return DialogState::Closed };
        if is_blocked {
            return closed_if(buttons(ui, &["Close"]).is_some());
        }
        let chosen = buttons(ui, &["Choose the file…", "Cancel"]);
        if chosen == Some(0) {
            ask_for_path(ctx, Purpose::Export(ExportChoice { format, others: levels.ticked(format) }));
        }
        closed_if(chosen.is_some())
    })
}

/// Gives the one of the open level's that was clicked.
fn list_problems(ui: &mut Ui, problems: &[(Option<usize>, Problem)]) -> Option<usize> {
    widgets::heading(ui, "Problems");
    match problems.iter().filter(|(_, problem)| problem.is_error()).count() {
        0 if problems.is_empty() => return (ui.colored_label(theme::GO, "None."), None).1,
        0 => ui.weak("Warnings do not stop an export. Click one to go to it."),
        errors => ui.colored_label(
            theme::ERROR,
            format!("{} must be mended first. Click one to go to it.", counted(errors, "error", "errors")),
        ),
    };
    let (mut clicked, height) = (None, problems.len().min(8) as f32 * theme::ROW_HEIGHT);
    widgets::list(
        ui,
        egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height),
        problems.len(),
        |ui, index| {
            let ((own, problem), (symbol, tint)) = (&problems[index], problem_icon(&problems[index].1));
            let row = Row { tint, ..Row::new(symbol, &problem.message) }.show(ui).on_hover_text(&problem.message);
            if row.clicked() {
                clicked = *own;
            }
        },
    );
    clicked
}

/// With no questions, unless it is the first time, something now blocks it, or more assets are missing than then.
pub fn export_again(ctx: &mut EditorContext) {
    // The export reads every file anew, watched or not.
    ctx.document_mut().reload_assets();
    let ask = |ctx: &EditorContext| ctx.open_dialog(export_dialog(ctx, Format::Pack));
    match ctx.level.last_pack.clone() {
        Some(last) if ctx.level.missing_assets() <= last.missing_assets => {
            export(ctx, last.choice, last.path, false);
            ctx.catch(Ok(()), move |ctx, failure| {
                if let Failure::Refused(_) = failure {
                    ask(ctx);
                }
            });
        }
        _ => ask(ctx),
    }
}

/// Two jobs: one opens the other levels, and once all are checked together, one bakes and writes them.
pub fn export(ctx: &mut EditorContext, choice: ExportChoice, path: PathBuf, shows_report: bool) {
    gather(ctx, "Exporting", &choice.clone(), move |ctx, exporter| {
        exporter.inputs().check(&path)?;
        write_export(ctx, exporter, choice, path, shows_report);
        alert_on_failure(ctx, "Not exported", Ok(()));
        Ok(())
    });
}

/// Opens the other levels in a job, checks all together, and goes on with their exporter.
pub(super) fn gather(
    ctx: &mut EditorContext,
    title: &str,
    choice: &ExportChoice,
    then: impl FnOnce(&mut EditorContext, Exporter) -> Result<(), EditError> + Send + 'static,
) {
    let (document, format) = (ctx.document(), choice.format);
    let exits = if format == Format::Pack { shipping::exits(document) } else { Vec::new() };
    let led_to = exits.into_iter().map(|(_, name)| name).filter(|name| document.file().sibling_level(name).is_some());
    let mut known = BTreeSet::from([document.file().name()]);
    let names = choice.others.iter().cloned().chain(led_to).filter(|name| known.insert(name.clone()));
    let openers = Vec::from_iter(names.map(|name| sibling_opener(document, &name)));
    let open_others = move |progress: &Progress| {
        progress.begin_stage("Reading the other levels…", 0.0)?;
        let mut others = openers.into_iter().map(|open| open()).collect::<Result<Vec<_>, _>>()?;
        others.extend(export::reached_beyond(&Vec::from_iter(&others), known)?);
        // Checking loads their assets, which would otherwise stall a frame.
        others.iter().for_each(|level| drop(level.problems()));
        Ok(others)
    };
    ctx.start_job(title, open_others, move |ctx, others| {
        let exporter = Exporter::new(&Vec::from_iter([ctx.document()].into_iter().chain(&others)), format)?;
        drop_in_background(others);
        let exporter = exporter.with_home(Some(&ctx.home));
        then(ctx, exporter)
    });
}

fn write_export(ctx: &mut EditorContext, exporter: Exporter, choice: ExportChoice, path: PathBuf, shows_report: bool) {
    let file = path.clone();
    let write = move |progress: &Progress| -> Result<Made, Box<dyn Error>> {
        let made = exporter.run(progress)?;
        progress.begin_stage("Writing", 1.0)?;
        progress.commit()?;
        write_file(&file, &made.bytes)?;
        Ok(made)
    };
    ctx.start_job("Exporting", write, move |ctx, made| {
        for (root, files) in &made.outside {
            info!("It took {} from {}, outside the project", counted(files.len(), "file", "files"), root.display());
        }
        info!("Exported {} ({})", path.display(), size(made.bytes.len() as u64));
        // Ctrl+E goes on writing the pack, whatever else is exported in between.
        if choice.format == Format::Pack {
            let missing_assets = ctx.level.missing_assets();
            ctx.level.last_pack = Some(LastPack { choice, path: path.clone(), missing_assets });
        }
        if shows_report {
            ctx.open_dialog(report_dialog(path, made));
        }
        Ok(())
    });
}

pub fn export_map(ctx: &mut EditorContext, path: PathBuf) -> Result<(), EditError> {
    let exporter = MapExporter::new(ctx.document())?;
    let write = move |progress: &Progress| {
        let mut made = exporter.make(&path, false)?;
        export::commit(progress, &path)?;
        made.write()?;
        let files = Vec::from_iter(made.files().iter().map(|file| file.display().to_string()));
        Ok((files, made.exported.notes))
    };
    ctx.start_job("Exporting", write, |ctx, (files, notes)| {
        info!("Exported {}", files.join(" and "));
        if !notes.is_empty() {
            ctx.open_dialog(map_report_dialog(files, notes));
        }
        Ok(())
    });
    Ok(())
}

fn map_report_dialog(files: Vec<String>, notes: Vec<Problem>) -> Dialog {
    Dialog::new("Exported", 620.0, move |ctx, ui| {
        files.iter().for_each(|file| drop(ui.label(file)));
        widgets::heading(ui, "What the game does not get as it is");
        let mut clicked = None;
        egui::ScrollArea::vertical().max_height(280.0).show(ui, |ui| {
            for note in &notes {
                let (symbol, tint) = problem_icon(note);
                if (Row { tint, wraps: true, ..Row::new(symbol, &note.message) }).show(ui).clicked() {
                    clicked = note.object.map(|_| note.clone());
                }
            }
        });
        let is_done = buttons(ui, &["Done"]).is_some() || clicked.is_some();
        if let Some(note) = clicked {
            ctx.update(move |ctx| camera::go_to(ctx, &note));
        }
        closed_if(is_done)
    })
}

pub fn save_model(ctx: &mut EditorContext, model: &AssetPath, path: PathBuf) {
    let (model, file) = (ctx.document().assets().model(model), path.clone());
    let convert = move |progress: &Progress| Ok(export::convert_model(&model, &file, progress)?);
    ctx.start_job("Save the model", convert, move |_, conversion| {
        let warnings = String::from_iter(conversion.warnings().map(|warning| format!("; {warning}")));
        info!("Saved {}{warnings}", path.display());
        Ok(())
    });
}

/// Of the last run.
pub fn replay(ctx: &EditorContext) -> Result<&Replay, EditError> {
    let recording = ctx.session().run().ok_or(EditError::NotPlayed)?.recording();
    recording.map_err(|reason| EditError::NotRepeatable(reason.to_string()))
}

pub fn save_replay(ctx: &EditorContext, path: &Path) -> Result<(), EditError> {
    write_file(path, &replay(ctx)?.write())?;
    info!("Saved {}. Repeat it with: transom simulate LEVEL --replay FILE", path.display());
    Ok(())
}

pub(super) fn size(bytes: u64) -> String {
    if bytes < 1_000_000 { format!("{:.1} KB", bytes as f64 / 1e3) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

fn report_dialog(path: PathBuf, Made { bytes, levels, files, sizes, losses, outside, warnings }: Made) -> Dialog {
    let mut rows = Vec::from_iter(sizes.into_iter().map(|(name, bytes)| (Icon::File, name, size(bytes))));
    let (total, title) =
        (size(bytes.len() as u64), if rows.is_empty() { "What glTF cannot carry" } else { "Size in the pack" });
    let contents = if rows.is_empty() {
        total
    } else {
        format!("{}, {}, {total}", counted(levels, "level", "levels"), counted(files, "asset file", "asset files"))
    };
    rows.extend(losses.into_iter().map(|loss| (Icon::Minus, loss.into(), String::new())));
    let taken = outside_rows(outside);
    Dialog::new("Exported", 560.0, move |_, ui| {
        ui.label(path.display().to_string());
        ui.weak(&contents);
        for warning in &warnings {
            ui.colored_label(theme::WARNING, &warning.message);
        }
        if !taken.is_empty() {
            section(ui, "Taken from outside the project", &taken, 5);
        }
        section(ui, title, &rows, if taken.is_empty() { 12 } else { 7 });
        closed_if(buttons(ui, &["Done"]).is_some())
    })
}

pub(super) fn outside_rows(outside: Outside) -> Vec<(Icon, String, String)> {
    let mut rows = Vec::new();
    for (root, files) in outside {
        rows.push((Icon::Folder, root.display().to_string(), counted(files.len(), "file", "files")));
        rows.extend(files.into_iter().map(|file| (Icon::FileInput, file, String::new())));
    }
    rows
}

/// Each row has a text and a note. Those beyond the first `shown` are scrolled to.
pub(super) fn section(ui: &mut Ui, title: &str, rows: &[(Icon, String, String)], shown: usize) {
    widgets::heading(ui, title);
    // Half a row shows that there is more.
    let height = (rows.len() as f32).min(shown as f32 + 0.5) * theme::ROW_HEIGHT;
    let area = egui::ScrollArea::vertical().id_salt(title).max_height(height).min_scrolled_height(height);
    widgets::list(ui, area, rows.len(), |ui, index| {
        let (icon, text, note) = &rows[index];
        let indent = if matches!(icon, Icon::FileInput) { 14.0 } else { 0.0 };
        Row { note, indent, ..Row::new(*icon, text) }.show(ui);
    });
}
