//! Choosing a file or a folder. The system's dialog may be missing without saying so, so a path can always be typed.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use egui::Ui;
use lucide_icons::Icon;
use tracing::info;
use transom_core::{AssetKind, AssetPath, AssetRef, Id, class_file, model, texture};
use transom_document::storage::saves_as_map;
use transom_document::{EditError, absolute, has_map_ending, ops, with_level_ending};
use transom_interop::game::Game;
use transom_level::{heightmap, replay};

use super::opening::{Leave, leave};
use super::shipping::{self, ShipChoice};
use super::{exporting, importing, saving};
use crate::export::shipment::is_zip_name;
use crate::export::{Format, is_map_name};
use crate::outputs::Inputs;
use crate::ui::context::{EditorContext, ExportChoice, PanelMessage};
use crate::ui::dialogs::{Form, answer, focused_field};
use crate::ui::layout::PanelId;
use crate::ui::{camera, widgets};

pub enum Purpose {
    Open,
    NewMap(Arc<Game>),
    /// And what to do once saved.
    Save(Option<Leave>),
    /// A map, even if it could be saved as one.
    SaveAsLevel,
    Import,
    Export(ExportChoice),
    Ship(ShipChoice),
    AddClasses,
    ExportMap,
    ExportFgd,
    SaveModel(AssetPath),
    SaveReplay,
    AddRoot,
    AddArchive,
    ImportHeights(Id),
    ExportHeights(Id),
    FillMask,
}

impl Purpose {
    /// The dialog's title, and its button.
    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("Open a level", "Open level"),
            Self::NewMap(_) => ("Where the new map goes", "Create map"),
            Self::Save(_) => ("Save the level", "Save level"),
            Self::SaveAsLevel => ("Save the map as a level", "Save level"),
            Self::Import => ("Import a map, model, script or image", "Import file"),
            Self::Export(_) => ("Export to a file", "Export"),
            Self::Ship(choice) if choice.is_zip => ("Ship to a zip", "Ship"),
            Self::Ship(_) => ("Ship to a folder", "Ship"),
            Self::AddClasses => ("Add your game's entity classes", "Add classes"),
            Self::SaveReplay => ("Save the last run as a replay", "Save replay"),
            Self::SaveModel(_) => ("Save the model as a DSE", "Save model"),
            Self::ExportMap => ("Export a map for a compiler", "Export"),
            Self::ExportFgd => ("Export the entity classes as an FGD", "Export"),
            Self::ImportHeights(_) => ("Import a 16-bit heightmap", "Import heights"),
            Self::ExportHeights(_) => ("Export a 16-bit heightmap", "Export"),
            Self::FillMask => ("Fill with the ticked species, where an image is light", "Fill"),
            Self::AddArchive => ("Add a WAD or an archive", "Add it"),
            Self::AddRoot => ("Add a folder of assets, a WAD or an archive", "Add folder"),
        }
    }

    fn carry_out(&self, ctx: &mut EditorContext, path: PathBuf) -> Result<(), EditError> {
        if self.imports() {
            ctx.preferences.import_folder = absolute(&path).parent().map(Path::to_owned);
        }
        match self {
            // It is not asked about as a file that exists, so it needs the questions of an ordinary save.
            Self::Save(then) if ctx.document().file().path() == Some(&path) => saving::save(ctx, then.clone()),
            Self::Save(then) => saving::save_to(ctx, path, then.clone())?,
            Self::SaveAsLevel => saving::save_to(ctx, path, None)?,
            Self::Export(choice) => exporting::export(ctx, choice.clone(), path, true),
            Self::Ship(choice) => shipping::ship(ctx, choice.clone(), path)?,
            Self::AddClasses => {
                let [added, replaced] = ctx.document_mut().transact(|tx| ops::add_classes(tx, &path))?;
                let replaced = if replaced == 0 { String::new() } else { format!(", and updated {replaced}") };
                let added = widgets::counted(added, "class", "classes");
                info!("Added {added} under {}{replaced}", class_file::GROUP);
                ctx.show_in(PanelId::Entities, PanelMessage::FindClasses(class_file::GROUP));
            }
            Self::SaveReplay => exporting::save_replay(ctx, &path)?,
            Self::ImportHeights(id) => {
                let range @ [black, white] = ctx.tools.options.painting.height_range;
                ctx.document_mut().transact(|tx| ops::import_heights(tx, *id, &path, range))?;
                // The ground may have risen over the camera.
                if let Some(bounds) = ctx.document().shapes().bounds_of([*id]) {
                    camera::frame(ctx, bounds);
                }
                info!("Imported heights from {black} to {white} m");
            }
            Self::ExportHeights(id) => {
                let range @ [black, white] = ops::export_heights(ctx.document(), *id, &path)?;
                ctx.tools.options.painting.height_range = range;
                info!("Wrote {}: black is {black} m, and white {white} m", path.display());
            }
            Self::FillMask => {
                let ticked = ctx.tools.options.painting.ticked(ctx.document());
                ctx.document_mut().transact(|tx| ops::fill_from_mask(tx, &ticked, &path))?
            }
            Self::SaveModel(model) => exporting::save_model(ctx, model, path),
            Self::ExportMap => exporting::export_map(ctx, path)?,
            Self::ExportFgd => super::games::export_fgd(ctx, &path)?,
            Self::Open => leave(ctx, Leave::Open(path)),
            Self::NewMap(game) => super::new_map::create(ctx, game, path)?,
            Self::Import => importing::receive_file(ctx, &path),
            Self::AddRoot | Self::AddArchive => importing::add_root(ctx, &path)?,
        }
        Ok(())
    }

    fn imports(&self) -> bool {
        !self.writes() && !matches!(self, Self::Open)
    }

    fn writes(&self) -> bool {
        matches!(
            self,
            Self::Save(_)
                | Self::SaveAsLevel
                | Self::NewMap(_)
                | Self::Export(_)
                | Self::Ship(_)
                | Self::SaveReplay
                | Self::ExportMap
                | Self::ExportFgd
                | Self::SaveModel(_)
                | Self::ExportHeights(_)
        )
    }
}

struct Chooser {
    purpose: Purpose,
    /// Where a bare name counts from.
    folder: PathBuf,
    text: String,
    refusal: Option<EditError>,
    /// The existing file that the designer has been warned about.
    warned: Option<PathBuf>,
    /// The system's dialog has given nothing. The start screen has no status bar to say so.
    has_browsed: bool,
}

pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|extension| endings.iter().any(|ending| extension.eq_ignore_ascii_case(ending)))
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_default()
}

pub fn ask_for_path(ctx: &EditorContext, purpose: Purpose) {
    let known =
        ctx.document().file().path().or(ctx.preferences.recent.first().map(PathBuf::as_path)).and_then(Path::parent);
    let last = if purpose.imports() { ctx.preferences.import_folder.as_deref() } else { None };
    let folder = last.into_iter().chain(known).find(|folder| folder.is_dir()).map_or_else(home, Path::to_owned);
    let suggestion = match purpose {
        Purpose::Save(_) if saves_as_map(ctx.document()) => folder.join(ctx.document().file().name() + ".map"),
        // A level's folder is searched for assets, so the home folder makes a poor one.
        Purpose::Save(_) if folder == home() => {
            with_level_ending(&folder.join("Transom levels").join(ctx.document().file().name()))
        }
        Purpose::Save(_) | Purpose::SaveAsLevel => with_level_ending(&folder.join(ctx.document().file().name())),
        Purpose::Export(ref choice) => {
            let last = ctx.level.last_pack.as_ref().map(|last| last.path.with_extension(choice.format.extension()));
            last.unwrap_or(folder.join(format!("{}.{}", ctx.document().file().name(), choice.format.extension())))
        }
        Purpose::Ship(ref choice) => {
            let ending = if choice.is_zip { ".zip" } else { "" };
            folder.join("shipped").join(format!("{}{ending}", shipping::game_name(ctx.document())))
        }
        Purpose::ExportHeights(_) => folder.join(format!("{}_heights.png", ctx.document().file().name())),
        Purpose::SaveReplay => folder.join(format!("solution{}", replay::ENDING)),
        Purpose::ExportMap => folder.join(format!("{}.map", ctx.document().file().name())),
        Purpose::NewMap(_) if folder == home() => folder.join("Transom levels/untitled.map"),
        Purpose::NewMap(_) => folder.join("untitled.map"),
        Purpose::ExportFgd => folder.join("transom.fgd"),
        Purpose::SaveModel(ref model) => folder.join(format!("{}_saved.dse", model.stem())),
        _ => folder.join(""),
    };
    let text = suggestion.display().to_string();
    ctx.open_dialog(Chooser { purpose, folder, text, refusal: None, warned: None, has_browsed: false }.into_dialog());
}

impl Form for Chooser {
    const WIDTH: f32 = 560.0;

    fn title(&self) -> &'static str {
        self.purpose.words().0
    }

    fn show(&mut self, _: &EditorContext, ui: &mut Ui) -> Option<bool> {
        let mut accepted = false;
        ui.horizontal(|ui| {
            let (length, name) = (self.text.chars().count(), self.parts().1);
            let start = length.saturating_sub(name.chars().count());
            let stem = start..start + name.split('.').next().unwrap_or_default().chars().count();
            if focused_field(ui, &mut self.text, "Path", ui.available_width() - 100.0, stem).changed() {
                self.refusal = None;
            }
            if widgets::button(ui, Icon::FolderOpen, "Browse…").clicked() {
                accepted = self.browse();
            }
        });
        let folder = self.parts().0;
        if self.refusal.is_none() {
            ui.weak(match (folder.is_absolute() && !folder.exists(), self.purpose.writes()) {
                (true, true) => "This folder will be made.",
                (true, false) => "There is no such folder.",
                (false, _) if self.has_browsed => NOTHING_CHOSEN,
                (false, _) => "Type or paste a path, or browse for it.",
            });
        }
        let verb = if self.warned.is_some() && self.refusal.is_some() { "Replace" } else { self.purpose.words().1 };
        answer(ui, verb, self.refusal.as_ref()).or(accepted.then_some(true))
    }

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        let path = self.chosen(ctx)?;
        self.purpose.carry_out(ctx, path)
    }

    fn refusal(&mut self) -> &mut Option<EditError> {
        &mut self.refusal
    }
}

/// With `~`, the quotes that "Copy as path" adds, and a whole path after a suggested folder understood.
pub(super) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    let restart = text.rfind("//").max(text.rfind("/~/")).filter(|at| *at > 0);
    let text = restart.map_or(text, |at| &text[at + 1..]);
    shellexpand::tilde(text).as_ref().into()
}

impl Chooser {
    fn typed(&self) -> PathBuf {
        self.folder.join(typed_path(&self.text))
    }

    /// The folder, and the file name after it.
    fn parts(&self) -> (PathBuf, String) {
        let typed = self.typed();
        match (typed.parent(), typed.file_name()) {
            (Some(folder), Some(name)) if !typed.is_dir() => (folder.to_owned(), name.to_string_lossy().into_owned()),
            _ => (typed, String::new()),
        }
    }

    /// True if the system's dialog gave a path.
    fn browse(&mut self) -> bool {
        let (folder, name) = self.parts();
        let dialog = rfd::FileDialog::new().set_title(self.purpose.words().0).set_directory(folder).set_file_name(name);
        let importable: Vec<_> = model::EXTENSIONS
            .into_iter()
            .chain(texture::EXTENSIONS)
            .chain(transom_core::FONT_EXTENSIONS)
            .chain([
                "aur", "spr", "map", "vmf", "lvl", "wad", "pak", "pk3", "prefab", "green", "wav", "ogg", "mp3", "flac",
            ])
            .collect();
        let chosen = match self.purpose {
            Purpose::Open => dialog.add_filter("Levels and maps", &["json", "map", "vmf", "lvl"]).pick_file(),
            Purpose::SaveModel(_) => dialog.add_filter("DSE model", &["dse"]).save_file(),
            Purpose::ExportMap | Purpose::NewMap(_) => dialog.add_filter("Map", &["map"]).save_file(),
            Purpose::Save(_) if has_map_ending(&self.typed()) => dialog.add_filter("Map", &["map"]).save_file(),
            Purpose::Save(_) | Purpose::SaveAsLevel => dialog.add_filter("Transom level", &["json"]).save_file(),
            Purpose::ExportFgd => dialog.add_filter("FGD", &["fgd"]).save_file(),
            Purpose::Import => dialog.add_filter("Maps, models, scripts and images", &importable).pick_file(),
            Purpose::Export(ref choice) => dialog.add_filter("Export", &[choice.format.extension()]).save_file(),
            Purpose::AddArchive => dialog.add_filter("WADs and archives", &["wad", "pak", "pk3"]).pick_file(),
            Purpose::AddClasses => dialog.add_filter("Class file", &["json"]).pick_file(),
            Purpose::Ship(ref choice) if choice.is_zip => dialog.add_filter("Zip", &["zip"]).save_file(),
            Purpose::AddRoot | Purpose::Ship(_) => dialog.pick_folder(),
            Purpose::SaveReplay => dialog.add_filter("Replay", &["json"]).save_file(),
            Purpose::ImportHeights(_) => dialog.add_filter("Heightmaps", &heightmap::EXTENSIONS).pick_file(),
            Purpose::ExportHeights(_) => dialog.add_filter("16-bit PNG", &["png"]).save_file(),
            Purpose::FillMask => dialog.add_filter("Images", &texture::EXTENSIONS).pick_file(),
        };
        (self.has_browsed, self.refusal) = (chosen.is_none(), None);
        // The system has asked about replacing it.
        self.warned.clone_from(&chosen);
        chosen.map(|path| self.text = path.display().to_string()).is_some()
    }

    /// What is typed, with its ending. A file that exists is refused once.
    fn chosen(&mut self, ctx: &EditorContext) -> Result<PathBuf, EditError> {
        let typed = self.typed();
        let names_folder = typed.is_dir() || self.text.trim().is_empty() || self.text.ends_with(['/', MAIN_SEPARATOR]);
        let path = match self.purpose {
            Purpose::AddRoot => typed,
            Purpose::Ship(ref choice) if !choice.is_zip && !self.text.trim().is_empty() => typed,
            _ if names_folder => return Err(EditError::IsAFolder),
            Purpose::Save(_) if saves_as_map(ctx.document()) && !has_ending(&typed, &["json"]) => {
                if has_map_ending(&typed) { typed } else { typed.with_added_extension("map") }
            }
            Purpose::Save(_) | Purpose::SaveAsLevel => with_level_ending(&typed),
            Purpose::SaveReplay if !typed.to_string_lossy().to_lowercase().ends_with(replay::ENDING) => {
                typed.with_added_extension(&replay::ENDING[1..])
            }
            Purpose::Export(ref choice) if Format::of(&typed) != Some(choice.format) => {
                typed.with_added_extension(choice.format.extension())
            }
            Purpose::Ship(_) if !is_zip_name(&typed) => typed.with_added_extension("zip"),
            Purpose::SaveModel(_) if !has_ending(&typed, &["dse"]) => typed.with_added_extension("dse"),
            Purpose::ExportFgd if !has_ending(&typed, &["fgd"]) => typed.with_added_extension("fgd"),
            Purpose::ExportHeights(_) if !has_ending(&typed, &["png"]) => typed.with_added_extension("png"),
            Purpose::ExportMap | Purpose::NewMap(_) if !is_map_name(&typed) => typed.with_added_extension("map"),
            Purpose::Open | Purpose::Import if !typed.exists() => {
                return Err(EditError::NoSuchFile(typed));
            }
            _ => typed,
        };
        let path = absolute(&path);
        match &self.purpose {
            Purpose::Save(_) | Purpose::SaveAsLevel => {}
            // They replace nothing, short of an earlier shipment.
            Purpose::Ship(_) | Purpose::NewMap(_) => return Ok(path),
            Purpose::SaveModel(model) => Inputs::of(ctx.document())
                .with_asset(&AssetRef { kind: AssetKind::Model, path: model.clone() }, ctx.document().assets())
                .check(&path)?,
            purpose if purpose.writes() => Inputs::of(ctx.document()).check(&path)?,
            _ => {}
        }
        let is_own = [ctx.document().file().path(), ctx.level.last_pack.as_ref().map(|last| last.path.as_path())]
            .contains(&Some(&path));
        if self.warned.take().as_ref() != Some(&path) && self.purpose.writes() && path.exists() && !is_own {
            self.warned = Some(path.clone());
            return Err(EditError::WouldReplace(path));
        }
        Ok(path)
    }
}

/// The system's dialog gives nothing if it is cancelled, and also if there is none.
const NOTHING_CHOSEN: &str = "Nothing was chosen. If no file dialog opened, type the path.";

/// Says in the status bar if the system's dialog gave nothing.
pub(super) fn browsed(chosen: Option<PathBuf>) -> Option<PathBuf> {
    if chosen.is_none() {
        info!("{NOTHING_CHOSEN}");
    }
    chosen
}
