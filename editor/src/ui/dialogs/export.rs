//! Exporting: what goes in and what is wrong with it, the wait, and the report.

use std::path::PathBuf;
use std::sync::mpsc::{TryRecvError, channel};
use std::sync::{Arc, OnceLock};

use egui::Ui;
use lucide_icons::Icon;
use transom_document::{Document, Refusal, level_name, with_level_ending};
use transom_formats::{FileError, Problem, write_file};

use super::{Dialog, Purpose, State, buttons, closed_if};
use crate::export::{Format, Job, Made};
use crate::shipping::{self, Sieve};
use crate::ui::panels::Panel;
use crate::ui::widgets::{self, Row, counted, problem_icon};
use crate::ui::{App, theme};

/// What is exported beside the open level, and as what.
#[derive(Clone)]
pub(in crate::ui) struct Choice {
    pub format: Format,
    others: Vec<String>,
}

/// A level that is saved beside the open one.
struct Sibling {
    name: String,
    is_ticked: bool,
    /// Found when it is first wanted.
    problems: Arc<OnceLock<Vec<Problem>>>,
}

fn open(document: &Document, name: &str) -> Result<Document, Refusal> {
    document.open_sibling(name).ok_or_else(|| Refusal(format!("The level {name} is gone")))?
}

fn check(app: &mut App, name: String, found: Arc<OnceLock<Vec<Problem>>>) {
    app.errand(&format!("Check {name}"), move |app| {
        let unreadable = |refusal| vec![Problem::new(transom_formats::Severity::Error, "unreadable", refusal)];
        let problems = |level: Document| {
            let sieve = Sieve::new(&level, Format::Pack, &[app.document().name()]);
            level.problems().into_iter().filter_map(|problem| sieve.judge(problem)).collect()
        };
        found.get_or_init(|| open(app.document(), &name).map_or_else(unreadable, problems));
        app.context.request_repaint();
        Ok(())
    });
}

pub(in crate::ui) fn choose(app: &App, mut format: Format) -> Dialog {
    let (document, last) = (app.document(), app.level.last_pack.as_ref().map(|(choice, _)| choice));
    let files = std::fs::read_dir(document.project()).into_iter().flatten().flatten().map(|entry| entry.path());
    let names = files
        .filter(|file| with_level_ending(file) == *file)
        .map(|file| level_name(&file))
        .filter(|it| *it != document.name());
    let sibling = |name: String| Sibling {
        is_ticked: last.is_some_and(|it| it.others.contains(&name)),
        name,
        problems: Arc::default(),
    };
    let mut siblings = Vec::from_iter(std::collections::BTreeSet::from_iter(names).into_iter().map(sibling));
    let led_to = Vec::from_iter(shipping::exits(document).into_iter().map(|(_, name)| name));
    Dialog::new("Export", 560.0, move |app, ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut format, Format::Pack, "Level pack")
                .on_hover_text("For transom-play, and games made with transom-runtime.");
            ui.selectable_value(&mut format, Format::Glb, "glTF")
                .on_hover_text("One level, for Blender, Godot or Bevy.");
        });
        widgets::heading(ui, "Levels");
        ui.add_enabled(false, egui::Checkbox::new(&mut true, format!("{}, as it is now", app.document().name())));
        let (mut problems, offered) = (Vec::new(), if format == Format::Pack { &mut siblings[..] } else { &mut [] });
        egui::ScrollArea::vertical().id_salt("levels").max_height(110.0).show(ui, |ui| {
            for Sibling { name, is_ticked, problems: own } in &mut *offered {
                let is_needed = led_to.contains(name);
                *is_ticked |= is_needed;
                ui.add_enabled(!is_needed, egui::Checkbox::new(is_ticked, &*name))
                    .on_disabled_hover_text("This level leads to it.");
                if *is_ticked {
                    if own.get().is_none() {
                        check(app, name.clone(), own.clone());
                    }
                    problems.extend(
                        own.get()
                            .into_iter()
                            .flatten()
                            .map(|it| (None, Problem { message: format!("{name}: {}", it.message), ..it.clone() })),
                    );
                }
            }
        });
        let sieve = Sieve::new(app.document(), format, &[app.document().name()]);
        let own = app.level.problems.iter().cloned().enumerate();
        problems.splice(..0, own.filter_map(|(index, problem)| Some((Some(index), sieve.judge(problem)?))));
        problems.sort_by_key(|(_, problem)| problem.severity);
        if let Some(index) = list_problems(ui, &problems) {
            app.reveal(Panel::Problems);
            app.go_to_problem(index);
            return State::Closed;
        }
        if problems.first().is_some_and(|(_, it)| it.is_error()) {
            return closed_if(buttons(ui, &["Close"]).is_some());
        }
        let chosen = buttons(ui, &["Choose the file…", "Cancel"]);
        if chosen == Some(0) {
            let others = offered.iter().filter(|it| it.is_ticked).map(|it| it.name.clone()).collect();
            app.ask_for_path(Purpose::Export(Choice { format, others }));
        }
        closed_if(chosen.is_some())
    })
}

/// Gives the one of the open level's that was clicked.
fn list_problems(ui: &mut Ui, problems: &[(Option<usize>, Problem)]) -> Option<usize> {
    widgets::heading(ui, "Problems");
    match problems.iter().filter(|(_, it)| it.is_error()).count() {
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
            clicked = own.filter(|_| row.clicked()).or(clicked);
        },
    );
    clicked
}

enum News {
    Step(String, f32),
    Done(Result<Made, FileError>),
}

/// Closing it cancels the export, and leaves the file as it was.
pub(in crate::ui) fn run(app: &App, choice: Choice, path: PathBuf, reports: bool) -> Result<Dialog, Refusal> {
    let others = choice.others.iter().map(|name| open(app.document(), name)).collect::<Result<Vec<_>, _>>()?;
    let job = Job::new(&Vec::from_iter([app.document()].into_iter().chain(&others)), choice.format)?;
    job.inputs().check(&path)?;
    let ((sender, news), file) = (channel(), path.clone());
    std::thread::spawn(move || {
        let step = |what: &str, share| {
            sender.send(News::Step(what.into(), share)).map_err(|_| FileError::new(file.display(), "cancelled"))
        };
        let made = job
            .run(&step)
            .and_then(|made| step("Writing", 1.0).and_then(|()| write_file(&file, &made.bytes)).map(|()| made));
        sender.send(News::Done(made)).ok();
    });
    let mut latest = (String::new(), 0.0);
    Ok(Dialog::new("Exporting", 460.0, move |app, ui| {
        loop {
            match news.try_recv() {
                Ok(News::Step(what, share)) => latest = (what, share),
                Ok(News::Done(Ok(made))) => {
                    for (root, files) in &made.outside {
                        let count = counted(files.len(), "file", "files");
                        app.log.info(format!("It took {count} from {}, outside the project", root.display()));
                    }
                    app.log.info(format!("Exported {} ({})", path.display(), size(made.bytes.len() as u64)));
                    // Ctrl+E goes on writing the pack, whatever else is exported in between.
                    if choice.format == Format::Pack {
                        app.level.last_pack = Some((choice.clone(), path.clone()));
                        app.level.missing_at_export = app.missing_assets();
                    }
                    app.dialog = reports.then(|| report(path.clone(), made));
                    return State::Closed;
                }
                Ok(News::Done(Err(error))) => return (app.alert("Not exported", error.into()), State::Closed).1,
                Err(TryRecvError::Disconnected) => {
                    return (app.alert("Not exported", "The export failed".into()), State::Closed).1;
                }
                Err(TryRecvError::Empty) => break,
            }
        }
        ui.add(egui::Label::new(&latest.0).truncate());
        ui.add(egui::ProgressBar::new(latest.1).desired_height(6.0).fill(theme::ACCENT));
        ui.ctx().request_repaint_after_secs(0.05);
        closed_if(ui.button("Cancel").clicked())
    }))
}

fn size(bytes: u64) -> String {
    if bytes < 1_000_000 { format!("{:.1} KB", bytes as f64 / 1e3) } else { format!("{:.1} MB", bytes as f64 / 1e6) }
}

fn report(path: PathBuf, Made { bytes, levels, files, sizes, losses, outside, warnings }: Made) -> Dialog {
    let mut rows = Vec::from_iter(sizes.into_iter().map(|(name, bytes)| (Icon::File, name, size(bytes))));
    let (total, title) =
        (size(bytes.len() as u64), if rows.is_empty() { "What glTF cannot carry" } else { "Size in the pack" });
    let contents = if rows.is_empty() {
        total
    } else {
        format!("{}, {}, {total}", counted(levels, "level", "levels"), counted(files, "asset file", "asset files"))
    };
    rows.extend(losses.into_iter().map(|loss| (Icon::Minus, loss.into(), String::new())));
    let mut taken = Vec::new();
    for (root, files) in outside {
        taken.push((Icon::Folder, root.display().to_string(), counted(files.len(), "file", "files")));
        taken.extend(files.into_iter().map(|file| (Icon::FileInput, file, String::new())));
    }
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

/// Each row has a text and a note. Those beyond the first `shown` are scrolled to.
fn section(ui: &mut Ui, title: &str, rows: &[(Icon, String, String)], shown: usize) {
    widgets::heading(ui, title);
    let height = rows.len().min(shown) as f32 * theme::ROW_HEIGHT;
    let area = egui::ScrollArea::vertical().id_salt(title).max_height(height).min_scrolled_height(height);
    widgets::list(ui, area, rows.len(), |ui, index| {
        let (icon, text, note) = &rows[index];
        let indent = if matches!(icon, Icon::FileInput) { 14.0 } else { 0.0 };
        Row { note, indent, ..Row::new(*icon, text) }.show(ui);
    });
}
