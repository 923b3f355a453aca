//! The asset browser.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use egui::epaint::RectShape;
use egui::text::LayoutJob;
use egui::{Align, Color32, Layout, Rect, Sense, Stroke, StrokeKind, Ui, vec2};
use lucide_icons::Icon;
use tracing::info;
use transom_assets::Assets;
use transom_core::{AssetKind, AssetPath};
use transom_document::storage::saves_as_map;
use transom_document::{Document, Placeable, ops};

use super::material::set_current_material;
use super::{Panel, entities, settings};
use crate::ui::asset_list::Shelf;
use crate::ui::command_id::CommandId;
use crate::ui::commands::{self, tool_button};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::files::Purpose;
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, Row, WHOLE_IMAGE, asset_icon};
use crate::ui::{files, placing, prompts, theme};

const TILE: egui::Vec2 = vec2(76.0, 88.0);
const PICTURE: f32 = 58.0;
const ICON_BUTTON: f32 = 30.0;
const ADD_WAD: &str = "Add WAD…";
const MATERIAL_HELP: &str =
    "Click: make it current, and paint the selected faces. Drag: paint a brush. Double-click: paint the selection.";

type Paths = Arc<[AssetPath]>;

#[derive(Default)]
pub(super) struct AssetsPanel {
    query: String,
    shelf: Option<Shelf>,
    /// That the tiles are of.
    folder: Option<String>,
    selected: Option<AssetPath>,
    scroll_to_selected: bool,
    /// The listing that the tiles were chosen from, and those tiles.
    tiles: Option<(Paths, Paths)>,
}

impl AssetsPanel {
    fn tiles(&mut self, document: &Document) -> Paths {
        let listing = document.assets().list();
        self.tiles.take_if(|(source, _)| !Arc::ptr_eq(source, &listing));
        let choose = || {
            let (surfaces, game) = (surfaces(document.assets(), &listing), &document.indexes().game.game);
            let is_offered =
                |path: &&AssetPath| game.as_ref().is_none_or(|game| game.offers(path.sibling(path.stem()).as_str()));
            // A game has thousands of textures, and its map uses few.
            let used = document.indexes().usage.used_assets().keys().filter(|_| document.is_map());
            let used = HashSet::<_>::from_iter(used.map(|asset| asset.path.as_str().to_lowercase()));
            let rank = |path: &AssetPath| {
                let is_used = used.contains(&document.indexes().game.stored_material(path).as_str().to_lowercase());
                (!is_used, path.folder() != "wad", path.as_str().starts_with("starter/"))
            };
            let shelved = listing
                .iter()
                .chain(&surfaces)
                .filter(is_offered)
                .filter_map(|path| Some((Shelf::of(path)?, rank(path), path)));
            let is_found = |path: &AssetPath| {
                let archive = document.assets().root_file_of(path).unwrap_or_default();
                widgets::matches(&self.query, &format!("{path} {}", archive.file_name().unwrap_or_default().display()))
            };
            let wanted = |(shelf, _, path): &(Shelf, _, &AssetPath)| {
                self.shelf.is_none_or(|chosen| chosen == *shelf)
                    && self.folder.as_ref().is_none_or(|folder| is_within(path, folder))
                    && (self.query.is_empty() || is_found(path))
            };
            let mut found: Vec<_> = shelved.filter(wanted).collect();
            found.sort();
            (listing.clone(), found.into_iter().map(|(_, _, path)| path.clone()).collect())
        };
        let tiles = self.tiles.take().unwrap_or_else(choose);
        self.tiles.insert(tiles).1.clone()
    }
}

fn is_within(path: &AssetPath, folder: &str) -> bool {
    path.as_str().strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Quake 3's shaders that have no image of their own name, each under a name that such an image would have.
fn surfaces(assets: &Assets, listing: &[AssetPath]) -> Vec<AssetPath> {
    let mut names = assets.surface_names();
    if !names.is_empty() {
        let taken =
            HashSet::<_>::from_iter(listing.iter().map(|path| path.sibling(path.stem()).as_str().to_lowercase()));
        names.retain(|name| name.starts_with("textures/") && !taken.contains(name));
    }
    names.into_iter().map(|name| format!("{name}.tga").into()).collect()
}

impl Panel for AssetsPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        ui.horizontal(|ui| header(self, ctx, ui));
        if self.folder != ctx.level.asset_folder {
            (self.folder, self.tiles) = (ctx.level.asset_folder.clone(), None);
        }
        let tiles = self.tiles(ctx.document());
        if tiles.is_empty() {
            return widgets::empty_state(
                ui,
                Icon::Search,
                &match &self.folder {
                    Some(folder) => {
                        format!("Nothing in {folder} matches. New materials and particle scripts go there.")
                    }
                    None => "No asset matches. Drop files on the window, or add an asset root.".into(),
                },
            );
        }
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        let columns = (((ui.available_width() - 8.0) / (TILE.x + 2.0)) as usize).max(1);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        if std::mem::take(&mut self.scroll_to_selected) {
            let index = tiles.iter().position(|path| Some(path) == self.selected.as_ref()).unwrap_or(0);
            area = area.vertical_scroll_offset((index / columns) as f32 * (TILE.y + 2.0));
        }
        area.show_rows(ui, TILE.y, tiles.len().div_ceil(columns), |ui, rows| {
            for row in tiles.chunks(columns).skip(rows.start).take(rows.len()) {
                ui.horizontal(|ui| row.iter().for_each(|path| tile(self, ctx, ui, path)));
            }
        });
    }

    fn receive(&mut self, ctx: &EditorContext, message: &PanelMessage) {
        match message {
            PanelMessage::ShowAsset(path) => {
                if ctx.level.asset_folder.as_ref().is_some_and(|folder| !is_within(path, folder)) {
                    ctx.update(|ctx| ctx.level.asset_folder = None);
                }
                let shelf = self.shelf.filter(|shelf| Shelf::of(path) == Some(*shelf));
                *self = Self { shelf, selected: Some(path.clone()), scroll_to_selected: true, ..Self::default() };
            }
            PanelMessage::ShowMaterials if self.shelf != Some(Shelf::Materials) => {
                *self = Self { shelf: Some(Shelf::Materials), ..Self::default() };
            }
            _ => {}
        }
    }
}

/// Of a button for each shelf, and of those on the right that always show.
fn header_width(ui: &Ui, is_map: bool) -> f32 {
    let (font, spacing) = (egui::TextStyle::Button.resolve(ui.style()), ui.spacing());
    let button = |name: &str| {
        let text = ui.painter().layout_no_wrap(name.into(), font.clone(), theme::TEXT).size().x;
        text + spacing.button_padding.x * 2.0 + spacing.item_spacing.x
    };
    let names = Shelf::ALL.iter().map(|(_, name)| *name).chain(is_map.then_some(ADD_WAD));
    names.map(button).sum::<f32>() + 2.0 * ICON_BUTTON
}

fn header(panel: &mut AssetsPanel, ctx: &EditorContext, ui: &mut Ui) {
    let changed = widgets::search_field(ui, &mut panel.query, "Find asset", 110.0).changed();
    ui.spacing_mut().item_spacing.x = 2.0;
    let (before, is_narrow) = (panel.shelf, ui.available_width() < header_width(ui, saves_as_map(ctx.document())));
    let mut shelves = |ui: &mut Ui| {
        for (shelf, name) in Shelf::ALL {
            ui.selectable_value(&mut panel.shelf, shelf, name);
        }
    };
    if is_narrow {
        let shown = Shelf::ALL.iter().find(|(shelf, _)| *shelf == before).map_or("", |(_, name)| name);
        egui::ComboBox::from_id_salt("Kind of asset").width(80.0).selected_text(shown).show_ui(ui, shelves);
    } else {
        shelves(ui);
    }
    if changed || panel.shelf != before {
        panel.tiles = None;
    }
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let roots = widgets::icon_button(ui, Icon::FolderTree, "Asset roots", false).on_hover_text("Asset roots");
        egui::Popup::menu(&roots).width(380.0).show(|ui| settings::roots(ctx, ui));
        let folder = ctx.level.asset_folder.as_deref();
        let button = widgets::icon_button(ui, Icon::Folder, "Folders", folder.is_some());
        egui::Popup::menu(&button.on_hover_text(folder.unwrap_or("Folders"))).width(280.0).show(|ui| folders(ctx, ui));
        if saves_as_map(ctx.document()) {
            if ui.button(ADD_WAD).on_hover_text("Or a .pak or a .pk3").clicked() {
                files::ask_for_path(ctx, Purpose::AddArchive);
            }
            return;
        }
        // In a narrow panel they are left to the File menu.
        let room = (ui.available_width() / ICON_BUTTON) as usize;
        for id in [CommandId::IMPORT, CommandId::NEW_PARTICLE_SCRIPT, CommandId::NEW_MATERIAL].into_iter().take(room) {
            tool_button(ctx, ui, id);
        }
    });
}

fn folders(ctx: &EditorContext, ui: &mut Ui) {
    commands::menu_item(ctx, ui, CommandId::NEW_FOLDER);
    ui.separator();
    let (listing, current) = (ctx.document().assets().list(), ctx.level.asset_folder.as_deref());
    let mut all = BTreeSet::from_iter(listing.iter().map(AssetPath::folder).chain(current));
    all.extend(all.clone().into_iter().flat_map(|folder| folder.match_indices('/').map(|(end, _)| &folder[..end])));
    let mut all = Vec::from_iter(all.into_iter().filter(|folder| !folder.is_empty()));
    all.sort_by_key(|folder| (folder.starts_with("starter"), Vec::from_iter(folder.split('/'))));
    let row = |ui: &mut Ui, index: usize| {
        let folder = index.checked_sub(1).map(|index| all[index]);
        let name = folder.and_then(|folder| folder.rsplit('/').next()).unwrap_or("All folders");
        let indent = folder.map_or(0, |folder| folder.matches('/').count()) as f32 * 14.0;
        if (Row { indent, selected: folder == current, ..Row::new(Icon::Folder, name) }).show(ui).clicked() {
            let folder = folder.map(str::to_owned);
            ctx.update(|ctx| ctx.level.asset_folder = folder);
        }
    };
    let height = (all.len() + 1).min(14) as f32 * theme::ROW_HEIGHT;
    ui.allocate_ui(vec2(ui.available_width(), height), |ui| {
        ui.set_height(height);
        widgets::list(ui, egui::ScrollArea::vertical(), all.len() + 1, row)
    });
}

fn tile(panel: &mut AssetsPanel, ctx: &EditorContext, ui: &mut Ui, path: &AssetPath) {
    let Some(kind) = AssetKind::of(path) else { return };
    let (_, rect) = ui.allocate_space(TILE);
    let response =
        widgets::named(ui.interact(rect, egui::Id::unique(("asset", path)), Sense::click_and_drag()), path.file_name());
    let selected = panel.selected.as_ref() == Some(path);
    if selected || response.hovered() {
        ui.painter().rect_filled(rect, 5.0, if selected { theme::SELECTED } else { theme::RAISED });
    }
    let frame = Rect::from_center_size(rect.center_top() + vec2(0.0, 4.0 + PICTURE / 2.0), egui::Vec2::splat(PICTURE));
    ui.painter().rect_filled(frame, 4.0, theme::CHROME);
    match ctx.thumbnail(path) {
        Some(texture) => {
            ui.painter().add(RectShape::filled(frame, 4.0, Color32::WHITE).with_texture(texture, WHOLE_IMAGE));
        }
        None => widgets::paint_icon(ui, frame.center(), asset_icon(kind), 22.0, theme::FAINT),
    }
    if ctx.tools.options.material == *path {
        ui.painter().rect_stroke(frame, 4.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
    }
    let name = LayoutJob { halign: Align::Center, ..widgets::small_lines(ui, path.stem(), TILE.x - 4.0, theme::TEXT) };
    ui.painter().galley(frame.center_bottom() + vec2(0.0, 3.0), ui.painter().layout_job(name), theme::TEXT);

    if response.clicked() || response.secondary_clicked() || response.drag_started() {
        panel.selected = Some(path.clone());
        if kind == AssetKind::Model {
            ctx.send(PanelMessage::ChooseModel(path.clone()));
        } else if matches!(kind, AssetKind::Effect(_)) {
            ctx.send(PanelMessage::ChooseScript(path.clone()));
        }
    }
    if response.clicked() && Shelf::of(path) == Some(Shelf::Materials) {
        set_current_material(ctx, path.clone());
    }
    let paints = response.double_clicked() || response.clicked() && !ctx.document().selected_faces().is_empty();
    if Shelf::of(path) == Some(Shelf::Materials) && paints {
        ctx.queue(commands::paint_selection);
    } else {
        entities::placeable(ctx, &response, Placeable::Asset(path.clone()), asset_icon(kind), path.stem());
    }
    response.context_menu(|ui| menu(ctx, ui, path, kind));
    response.on_hover_ui(|ui| {
        ui.label(path.as_str());
        ui.weak(match kind {
            AssetKind::Material if Shelf::of(path) == Some(Shelf::Decals) => "Drag it onto a surface.",
            AssetKind::Shader => "Choose it in the Material panel.",
            AssetKind::Material => MATERIAL_HELP,
            AssetKind::Sprite => "Name this path in a script's sprite key.",
            _ => "Drag it into the viewport. Right-click for more.",
        });
    });
}

fn menu(ctx: &EditorContext, ui: &mut Ui, path: &AssetPath, kind: AssetKind) {
    let is_on_disk = ctx.document().assets().location(path).is_some();
    if kind == AssetKind::Model && widgets::button(ui, Icon::PersonStanding, "Open in the Model panel").clicked() {
        ctx.reveal(PanelId::Model);
    }
    if matches!(kind, AssetKind::Effect(_))
        && widgets::button(ui, Icon::Sparkles, "Open in the Particles panel").clicked()
    {
        ctx.show_in(PanelId::Particles, PanelMessage::ChooseScript(path.clone()));
    }
    if kind == AssetKind::Material && widgets::button(ui, Icon::Palette, "Open in the Material panel").clicked() {
        set_current_material(ctx, path.clone());
        ctx.reveal(PanelId::Material);
    }
    if kind.is_placeable() && widgets::button(ui, Icon::Plus, "Place in the level").clicked() {
        let placeable = Placeable::Asset(path.clone());
        ctx.queue(move |ctx| placing::place(ctx, &placeable));
    }
    if widgets::button(ui, Icon::ExternalLink, if is_on_disk { "Open externally" } else { "Copy to project and open" })
        .clicked()
    {
        files::open_externally(ctx, path.clone());
    }
    if widgets::button(ui, Icon::CopyPlus, "Duplicate file").clicked() {
        let path = path.clone();
        ctx.queue(move |ctx| {
            let copy = ctx.document_mut().transact(|tx| ops::duplicate_asset(tx, &path))?;
            info!("Made {copy}");
            ctx.show_asset(&copy);
            Ok(())
        });
    }
    let rename = ui.add_enabled_ui(is_on_disk, |ui| widgets::button(ui, Icon::PencilLine, "Rename file…")).inner;
    if rename.on_disabled_hover_text("A built-in asset cannot be renamed; duplicate it first.").clicked() {
        ctx.open_dialog(prompts::rename_asset(path.clone()));
    }
    if widgets::button(ui, Icon::Copy, "Copy path").clicked() {
        ui.copy_text(path.to_string());
    }
}
