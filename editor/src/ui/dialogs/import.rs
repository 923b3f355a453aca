//! Opening what takes a while: the wait, and for a map, the report.

use std::path::Path;
use std::sync::mpsc::{TryRecvError, channel};

use transom_document::import::MapSummary;
use transom_document::{Document, Refusal};

use super::{Dialog, Purpose, buttons, closed_if};
use crate::recovery::WorkFolder;
use crate::ui::app::background;
use crate::ui::panels::Panel;
use crate::ui::widgets::counted;
use crate::ui::{App, theme};
use crate::{Session, Setup};

/// Reads and bakes a level in the background. Cancelling only drops the result. `then` gives the next question, if any.
fn opening<T: Send + 'static>(
    app: &App,
    file: &Path,
    read: impl FnOnce(&Setup, &Path, &Path) -> Result<(Document, T), Refusal> + Send + 'static,
    then: impl Fn(String, T) -> Option<Dialog> + Send + 'static,
) -> Dialog {
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (setup, file, work, pace) =
        (app.setup.clone(), file.to_owned(), WorkFolder::create(&app.home), background(&app.home));
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let opened = read(&setup, &file, &work.project())
            .map(|(document, more)| (Session::new(document, &setup.registry, pace), more));
        // Checking loads the textures, which would otherwise stall the first frame.
        if let Ok((session, _)) = &opened {
            session.problems();
        }
        sender.send((opened, work)).map_err(|unwanted| { unwanted.0.1 }.discard()).ok();
    });
    Dialog::new("Opening", 400.0, move |app, ui| {
        ui.horizontal(|ui| (ui.spinner(), ui.label(format!("Reading {name} and its textures…"))));
        match receiver.try_recv() {
            Ok((Ok((session, more)), work)) => {
                app.switch_to(session, work, false);
                if let Some(next) = then(name.clone(), more) {
                    next.enqueue(&mut app.dialog);
                }
            }
            Ok((Err(refusal), mut work)) => {
                work.discard();
                app.alert("Cannot open", refusal);
            }
            Err(TryRecvError::Disconnected) => app.alert("Cannot open", Refusal(format!("{name}: reading it failed"))),
            Err(TryRecvError::Empty) => return closed_if(buttons(ui, &["Cancel"]).is_some()),
        }
        closed_if(true)
    })
}

pub(in crate::ui) fn import_map(app: &mut App, file: &Path) -> Dialog {
    app.preferences.remember(&std::path::absolute(file).unwrap_or_else(|_| file.to_owned()));
    opening(app, file, Setup::import_map, |name, summary| Some(report(name, summary)))
}

pub(in crate::ui) fn open_level(app: &App, file: &Path) -> Dialog {
    opening(app, file, |setup, file, _| Ok((Document::open(file, &setup.environment)?, ())), |_, ()| None)
}

fn report(name: String, summary: MapSummary) -> Dialog {
    Dialog::new("Imported as a new level", 480.0, move |app, ui| {
        let MapSummary { dialect, ref conversion, brushes, meshes, entities, repaired, skipped } = summary;
        let of_kind = |kind: &'static str| app.level.problems.iter().filter(move |problem| problem.kind == kind);
        let missing = of_kind("missing-texture").map(|it| &it.file).collect::<std::collections::HashSet<_>>().len();
        let (unknown, errors) =
            (of_kind("unknown-class").count(), app.level.problems.iter().filter(|it| it.is_error()).count());

        let kept = [
            counted(brushes, "brush", "brushes"),
            counted(meshes, "mesh", "meshes"),
            counted(entities, "entity", "entities"),
        ];
        let rows = [
            ("File", name.clone(), false),
            ("Dialect", dialect.into(), false),
            ("Scale and axes", conversion.clone(), false),
            ("Kept", kept.join(", "), false),
            ("Repaired", counted(repaired, "brush", "brushes"), repaired > 0),
            ("Skipped", skipped.to_string(), skipped > 0),
            ("Errors in Problems", errors.to_string(), errors > 0),
            ("Unknown classes", format!("{unknown}, kept with all their keys"), false),
            (
                "Missing textures",
                if missing > 0 { format!("{missing}, kept by name with their alignment") } else { "0".into() },
                missing > 0,
            ),
        ];
        egui::Grid::new("report").spacing([18.0, 2.0]).show(ui, |ui| {
            for (label, value, is_warning) in rows {
                ui.weak(label);
                ui.colored_label(if is_warning { theme::WARNING } else { theme::TEXT }, value);
                ui.end_row();
            }
        });
        let labels = ["Start editing", "Show problems", "Find the textures…"];
        let chosen = buttons(ui, &labels[..if missing > 0 { 3 } else { 2 }]);
        match chosen {
            Some(1) => app.reveal(Panel::Problems),
            Some(2) => app.ask_for_path(Purpose::AddRoot),
            _ => {}
        }
        closed_if(chosen.is_some())
    })
}
