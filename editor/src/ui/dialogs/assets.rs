//! Questions about asset files.

use std::sync::Arc;
use transom_document::Refusal;

use transom_document::import::LoneAsset;
use transom_formats::{AssetPath, AssetRef};

use super::form::prompt;
use super::{Dialog, Purpose, buttons, closed_if, some_lines};
use crate::ui::App;
use crate::ui::panels::asset_list;
use crate::ui::widgets::counted;

/// For a file from outside every root. Several dropped at once are asked about in turn.
pub(in crate::ui) fn offer_copy(app: &mut App, lone: LoneAsset) -> Result<(), Refusal> {
    let destinations = Vec::from_iter(app.document().files_to_copy(&lone)?.iter().map(AssetPath::to_string));
    let lone = Arc::new(lone);
    let dialog = Dialog::new("Copy into the project?", 500.0, move |app, ui| {
        let outcome = match destinations.len() {
            0 => "The project has a copy already, which will be used.".into(),
            count => format!("Copying adds {} to the project:", counted(count, "file", "files")),
        };
        ui.label(format!("{} lies outside this level's asset roots. {outcome}", lone.asset.path.file_name()));
        some_lines(ui, &destinations);
        let chosen = buttons(ui, &["Copy into project", "Cancel", "Use it where it is"]);
        if let Some(choice @ (0 | 2)) = chosen {
            let (import, lone) = (if choice == 0 { copy } else { link }, lone.clone());
            app.errand("Import", move |app| app.alerting("Cannot import", |app| import(app, &lone)));
        }
        closed_if(chosen.is_some())
    });
    dialog.enqueue(&mut app.dialog);
    Ok(())
}

fn copy(app: &mut App, lone: &LoneAsset) -> Result<(), Refusal> {
    let path = app.document_mut().copy_in(lone)?;
    app.log.info(format!("Copied {path} into the project"));
    app.adopt(&path)
}

fn link(app: &mut App, lone: &LoneAsset) -> Result<(), Refusal> {
    let known = app.document().assets().folders();
    lone.roots.iter().filter(|root| !known.contains(root)).try_for_each(|root| app.add_root(root))?;
    let path = app.document().asset_path_of(&lone.roots[0].join(lone.asset.path.as_str()));
    app.adopt(&path.ok_or_else(|| {
        Refusal(format!("Another asset root has a {} of its own, which hides this one", lone.asset.path))
    })?)
}

pub(in crate::ui) fn rename(path: AssetPath) -> Dialog {
    let words =
        ["New name", "The levels, prefabs, materials, setups and scripts that name the file follow.", "Rename file"];
    prompt("Rename asset", words, path.file_name().into(), move |app, name| {
        let new = app.document_mut().rename_asset(&path, name)?;
        app.log.info(format!("Renamed {path} to {new}"));
        app.show_asset(&new);
        Ok(())
    })
}

pub(in crate::ui) fn relink(missing: AssetRef) -> Dialog {
    let mut query = String::new();
    Dialog::new("Relink", 480.0, move |app, ui| {
        ui.label(format!("Choose the {} that takes the place of {}.", missing.kind.noun(), missing.path));
        let replacement = asset_list(ui, app.document().assets(), missing.kind, &missing.path, &mut query);
        if let Some(replacement) = replacement.clone() {
            let missing = missing.path.clone();
            app.errand("Relink", move |app| app.document_mut().relink(&missing, &replacement));
        }
        let chosen = buttons(ui, &["Add the folder that holds it…", "Cancel"]);
        if chosen == Some(0) {
            app.ask_for_path(Purpose::AddRoot);
        }
        closed_if(chosen.is_some() || replacement.is_some())
    })
}
