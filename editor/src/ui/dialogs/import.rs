//! Importing a map: the wait, and the report.

use std::path::Path;
use std::sync::mpsc::{TryRecvError, channel};

use transom_document::Refusal;
use transom_document::import::MapSummary;

use super::{Dialog, Purpose, buttons, closed_if};
use crate::recovery::WorkFolder;
use crate::ui::panels::Panel;
use crate::ui::widgets::counted;
use crate::ui::{App, theme};

/// The work goes on in the background, and cancelling only drops its result.
pub(in crate::ui) fn import_map(app: &App, file: &Path) -> Dialog {
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (setup, file, work) = (app.setup.clone(), file.to_owned(), WorkFolder::create(&app.home));
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        let imported = setup.import_map(&file, &work.project());
        // Checking loads the textures, which would otherwise stall the first frame.
        imported.iter().for_each(|(document, _)| drop(document.problems()));
        sender.send((imported, work)).map_err(|unwanted| { unwanted.0.1 }.discard()).ok();
    });
    Dialog::new("Importing", 400.0, move |app, ui| {
        match receiver.try_recv() {
            Ok((Ok((document, summary)), work)) => {
                app.switch_to(document, work, false);
                app.dialog = Some(report(name.clone(), summary));
            }
            Ok((Err(refusal), mut work)) => {
                work.discard();
                app.alert("Cannot import", refusal);
            }
            Err(TryRecvError::Disconnected) => {
                app.alert("Cannot import", Refusal(format!("{name}: the import failed")))
            }
            Err(TryRecvError::Empty) => {
                ui.horizontal(|ui| (ui.spinner(), ui.label(format!("Reading {name} and its textures…"))));
                return closed_if(buttons(ui, &["Cancel"]).is_some());
            }
        }
        closed_if(true)
    })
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
