//! How the import of a map went.

use transom_core::ProblemKind;
use transom_document::storage;
use transom_interop::MapSummary;

use super::chooser::{Purpose, ask_for_path};
use crate::ui::context::{Dialog, EditorContext};
use crate::ui::dialogs::{buttons, closed_if};
use crate::ui::layout::PanelId;
use crate::ui::theme;
use crate::ui::widgets::counted;

/// A map that is edited in place and has lost nothing gets only a message, since that is opened day after day.
pub fn import_report(ctx: &EditorContext, name: String, summary: MapSummary) -> Option<Dialog> {
    let is_in_place = storage::saves_as_map(ctx.document());
    if is_in_place && summary.repaired + summary.skipped + ctx.level.missing_assets() == 0 {
        let MapSummary { dialect, conversion, brushes, entities, .. } = summary;
        let kept = [counted(brushes, "brush", "brushes"), counted(entities, "entity", "entities")].join(" and ");
        tracing::info!("Opened {name} whole: {dialect}, {conversion}; {kept}");
        return None;
    }
    Some(Dialog::new(if is_in_place { "Opened the map" } else { "Imported as a new level" }, 480.0, move |ctx, ui| {
        let MapSummary { dialect, ref conversion, brushes, meshes, entities, repaired, skipped } = summary;
        let of_kind = |kind: ProblemKind| ctx.level.problems.iter().filter(move |problem| problem.kind == kind);
        let missing = of_kind(ProblemKind::MissingTexture)
            .map(|problem| &problem.file)
            .collect::<std::collections::HashSet<_>>()
            .len();
        let (unknown, errors) = (
            of_kind(ProblemKind::UnknownClass).count(),
            ctx.level.problems.iter().filter(|problem| problem.is_error()).count(),
        );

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
            Some(1) => ctx.reveal(PanelId::Problems),
            Some(2) => ask_for_path(ctx, Purpose::AddRoot),
            _ => {}
        }
        closed_if(chosen.is_some())
    }))
}
