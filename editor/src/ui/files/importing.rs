//! Bringing files into the project, and making new ones.

use std::path::Path;
use std::sync::Arc;

use tracing::{error, info};
use transom_core::{AssetKind, AssetPath, AssetRef};
use transom_document::tools::Tool;
use transom_document::{Document, EditError, Placeable, ops, query};
use transom_interop::LoneAsset;

use super::chooser::has_ending;
use super::opening::{Leave, leave};
use crate::setup::FileKind;
use crate::ui::context::{Dialog, EditorContext, PanelMessage};
use crate::ui::dialogs::{alert_on_failure, buttons, closed_if, some_lines};
use crate::ui::layout::PanelId;
use crate::ui::widgets::counted;
use crate::ui::{placing, play};

/// A file or folder that was dropped on the window, or chosen for import.
pub fn receive_file(ctx: &mut EditorContext, path: &Path) {
    play::stop(ctx);
    if ctx.on_start_screen || FileKind::of(path) != FileKind::Asset {
        return leave(ctx, Leave::Open(path.to_owned()));
    }
    let result = import(ctx, path);
    alert_on_failure(ctx, "Cannot import", result);
}

fn import(ctx: &mut EditorContext, path: &Path) -> Result<(), EditError> {
    if path.is_dir() || transom_assets::is_root_file(path) {
        add_root(ctx, path)
    } else if has_ending(path, &["green"]) {
        import_green(ctx.document_mut(), path)
    } else if let Some(asset) = query::asset_path_of(ctx.document(), path) {
        adopt(ctx, &asset)
    } else {
        let (file, environment) = (path.to_owned(), ctx.setup.environment.clone());
        ctx.start_job("Import", move |_| Ok(LoneAsset::new(&file, &environment)?), offer_copy);
        Ok(())
    }
}

fn import_green(document: &mut Document, file: &Path) -> Result<(), EditError> {
    let (count, missing) = document.transact(|tx| ops::import_green(tx, file))?;
    let stand_ins: String = missing.iter().map(|model| format!("; {model} is missing and has a stand-in")).collect();
    info!("Imported {}{stand_ins}", counted(count, "plant", "plants"));
    Ok(())
}

pub fn add_root(ctx: &mut EditorContext, folder: &Path) -> Result<(), EditError> {
    ctx.document_mut().transact(|tx| ops::add_root(tx, folder))?;
    let still = match ctx.level.missing_assets() {
        0 => String::new(),
        count => format!("; {} still missing", counted(count, "asset is", "assets are")),
    };
    info!("Added the asset root {}{still}", folder.display());
    ctx.reveal(PanelId::Assets);
    Ok(())
}

/// Shows a new asset in its panel, and places it if it can stand in a level. The foliage tool takes a model for a
/// species.
fn adopt(ctx: &mut EditorContext, asset: &AssetPath) -> Result<(), EditError> {
    ctx.show_asset(asset);
    match AssetKind::of(asset) {
        Some(AssetKind::Model) if ctx.tools.options.tool == Tool::Foliage => {
            ctx.document_mut().transact(|tx| ops::add_species(tx, asset)).map(drop)
        }
        Some(kind) if kind.is_placeable() => placing::place(ctx, &Placeable::Asset(asset.clone())),
        _ => Ok(()),
    }
}

/// For a file from outside every root. Several dropped at once are asked about in turn.
fn offer_copy(ctx: &mut EditorContext, lone: LoneAsset) -> Result<(), EditError> {
    // Its other files are not known, and would be left behind.
    let report = lone.assets.report(&lone.asset);
    let failure = report.failure.as_ref().filter(|failure| !failure.kind.is_missing_asset());
    if let Some(failure) = failure.filter(|_| lone.asset.kind == AssetKind::Model) {
        alert_on_failure(ctx, "Cannot import", Err(EditError::BrokenAsset(failure.message.clone())));
        return Ok(());
    }
    let destinations = Vec::from_iter(ops::files_to_copy(ctx.document(), &lone)?.iter().map(AssetPath::to_string));
    let lone = Arc::new(lone);
    let dialog = Dialog::new("Copy into the project?", 500.0, move |ctx, ui| {
        let outcome = match destinations.len() {
            0 => "The project has a copy already, which will be used.".into(),
            count => format!("Copying adds {} to the project:", counted(count, "file", "files")),
        };
        ui.label(format!("{} lies outside this level's asset roots. {outcome}", lone.asset.path.file_name()));
        some_lines(ui, &destinations);
        let chosen = buttons(ui, &["Copy into project", "Cancel", "Use it where it is"]);
        if let Some(choice @ (0 | 2)) = chosen {
            let (import, lone) = (if choice == 0 { copy } else { link }, lone.clone());
            ctx.update(move |ctx| {
                let result = import(ctx, &lone);
                alert_on_failure(ctx, "Cannot import", result);
            });
        }
        closed_if(chosen.is_some())
    });
    ctx.queue_dialog(dialog);
    Ok(())
}

fn copy(ctx: &mut EditorContext, lone: &LoneAsset) -> Result<(), EditError> {
    let path = ctx.document_mut().transact(|tx| ops::copy_in(tx, lone))?;
    info!("Copied {path} into the project");
    adopt(ctx, &path)
}

fn link(ctx: &mut EditorContext, lone: &LoneAsset) -> Result<(), EditError> {
    let known = ctx.document().assets().folders();
    lone.roots.iter().filter(|root| !known.contains(root)).try_for_each(|root| add_root(ctx, root))?;
    let path = query::asset_path_of(ctx.document(), &lone.roots[0].join(lone.asset.path.as_str()));
    adopt(ctx, &path.ok_or_else(|| EditError::HiddenByRoot(lone.asset.path.clone()))?)
}

/// Like another, or plain.
pub fn new_material(ctx: &mut EditorContext, like: Option<&AssetPath>) -> Result<AssetPath, EditError> {
    let folder = ctx.level.folder_for_new("materials");
    let path = ctx.document_mut().transact(|tx| ops::new_material(tx, like, &folder))?;
    ctx.tools.options.material = path.clone();
    ctx.show_asset(&path);
    ctx.reveal(PanelId::Material);
    Ok(path)
}

pub fn new_script(ctx: &mut EditorContext) -> Result<(), EditError> {
    let wanted = format!("{}/new.aur", ctx.level.folder_for_new("effects")).into();
    let path =
        ctx.document_mut().transact(|tx| ops::create_asset(tx, &wanted, transom_starter::NEW_SCRIPT.as_bytes()))?;
    info!("Made {path}. Drag it into the level; right-click it to rename it.");
    ctx.show_asset(&path);
    ctx.show_in(PanelId::Particles, PanelMessage::ChooseScript(path));
    Ok(())
}

/// A built-in asset is first copied into the project.
pub fn open_externally(ctx: &EditorContext, asset: AssetPath) {
    ctx.edit(move |document| {
        let (location, extension) = (ops::editable_location(document, &asset)?, asset.extension());
        info!("Opening {}", location.display());
        open::that_detached(&location).map_err(|_| EditError::NoProgram { extension, file: location })
    });
}

pub fn reload_assets(document: &mut Document) {
    let changed = document.reload_assets();
    let is_used = |asset: &&AssetRef| match asset.kind {
        AssetKind::ClassScript => document.assets().find(&asset.path).is_some(),
        _ => document.indexes().usage.used_assets().contains_key(asset),
    };
    for asset in changed.iter().filter(is_used) {
        match &document.assets().report(asset).failure {
            Some(failure) => error!("{}", failure.message),
            None => info!("Reloaded {}", asset.path),
        }
    }
}
