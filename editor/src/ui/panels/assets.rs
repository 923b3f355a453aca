//! The asset browser.

use std::sync::Arc;

use egui::epaint::RectShape;
use egui::text::LayoutJob;
use egui::{Align, Color32, Layout, Rect, Sense, Stroke, StrokeKind, Ui, vec2};
use lucide_icons::Icon;
use transom_document::{Placeable, Refusal};
use transom_formats::{AssetKind, AssetPath};

use super::{Panel, entities, settings};
use crate::ui::widgets::{self, WHOLE_IMAGE, asset_icon};
use crate::ui::{App, chrome, dialogs, theme};

const TILE: egui::Vec2 = vec2(76.0, 88.0);
const PICTURE: f32 = 58.0;
const MATERIAL_HELP: &str =
    "Click: make it current, and paint the selected faces. Drag: paint a brush. Double-click: paint the selection.";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shelf {
    Models,
    Prefabs,
    Effects,
    Materials,
    Decals,
    Sounds,
    /// Sprites, maps, skies and shaders: what other assets are made of.
    Parts,
}

impl Shelf {
    const ALL: [(Option<Self>, &str); 8] = [
        (None, "All"),
        (Some(Self::Models), "Models"),
        (Some(Self::Prefabs), "Prefabs"),
        (Some(Self::Effects), "Effects"),
        (Some(Self::Materials), "Materials"),
        (Some(Self::Decals), "Decals"),
        (Some(Self::Sounds), "Sounds"),
        (Some(Self::Parts), "Other"),
    ];

    /// An image can be meant as several things; its folder says which.
    fn of(path: &AssetPath) -> Option<Self> {
        let is_in = |names: &[&str]| path.folder().to_lowercase().split('/').any(|folder| names.contains(&folder));
        Some(match AssetKind::of(path)? {
            // These are placed as entities, from the palette.
            AssetKind::Model if path.folder() == "starter/kit" => Self::Parts,
            AssetKind::Model => Self::Models,
            AssetKind::Prefab => Self::Prefabs,
            AssetKind::Sound => Self::Sounds,
            AssetKind::Effect(_) => Self::Effects,
            AssetKind::Material if is_in(&["decals"]) => Self::Decals,
            AssetKind::Material if !is_in(&["sprites", "surface_maps", "sky", "signs"]) => Self::Materials,
            _ => Self::Parts,
        })
    }

    /// Whether a file can be chosen where an asset of a kind is wanted.
    pub fn offers(kind: AssetKind, path: &AssetPath) -> bool {
        match kind {
            AssetKind::Texture | AssetKind::Sky => {
                transom_formats::texture::EXTENSIONS.contains(&path.extension().as_str())
            }
            AssetKind::Material => matches!(Self::of(path), Some(Self::Materials | Self::Decals)),
            AssetKind::Effect(_) => Self::of(path) == Some(Self::Effects),
            AssetKind::ModelFile => AssetKind::of(path) == Some(AssetKind::Model),
            AssetKind::Sprite => {
                Self::of(path) == Some(Self::Parts)
                    && !matches!(AssetKind::of(path), Some(AssetKind::Shader | AssetKind::Model))
            }
            _ => AssetKind::of(path) == Some(kind),
        }
    }
}

type Paths = Arc<[AssetPath]>;

#[derive(Default)]
pub(super) struct Browser {
    query: String,
    shelf: Option<Shelf>,
    selected: Option<AssetPath>,
    scroll_to_selected: bool,
    /// The listing that the tiles were chosen from, and those tiles.
    tiles: Option<(Paths, Paths)>,
}

impl Browser {
    fn tiles(&mut self, listing: Paths) -> Paths {
        self.tiles.take_if(|(source, _)| !Arc::ptr_eq(source, &listing));
        let choose = || {
            let shelved =
                listing.iter().filter_map(|path| Some((Shelf::of(path)?, path.as_str().starts_with("starter/"), path)));
            let wanted = |(shelf, _, path): &(Shelf, bool, &AssetPath)| {
                self.shelf.is_none_or(|it| it == *shelf) && widgets::matches(&self.query, path.as_str())
            };
            let mut found: Vec<_> = shelved.filter(wanted).collect();
            found.sort();
            (listing.clone(), found.into_iter().map(|(_, _, path)| path.clone()).collect())
        };
        let tiles = self.tiles.take().unwrap_or_else(choose);
        self.tiles.insert(tiles).1.clone()
    }
}

impl App {
    pub(in crate::ui) fn show_asset(&mut self, path: &AssetPath) {
        let shelf = self.level.panels.assets.shelf.filter(|shelf| Shelf::of(path) == Some(*shelf));
        self.level.panels.assets =
            Browser { shelf, selected: Some(path.clone()), scroll_to_selected: true, ..Browser::default() };
        self.reveal(Panel::Assets);
    }

    pub(in crate::ui) fn show_materials(&mut self) {
        if self.level.panels.assets.shelf != Some(Shelf::Materials) {
            self.level.panels.assets = Browser { shelf: Some(Shelf::Materials), ..Browser::default() };
        }
        self.reveal(Panel::Assets);
    }

    /// With the current material.
    pub(in crate::ui) fn paint_selection(&mut self) -> Result<(), Refusal> {
        self.level.session.document.edit("Paint", |document| document.paint_selected(&self.tools.options.material))
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| header(app, ui));
    let browser = &mut app.level.panels.assets;
    let tiles = browser.tiles(app.level.session.document.assets().list());
    if tiles.is_empty() {
        return widgets::empty_state(
            ui,
            Icon::Search,
            "No asset matches. Drop files on the window, or add an asset root.",
        );
    }
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    let columns = (((ui.available_width() - 8.0) / (TILE.x + 2.0)) as usize).max(1);
    let mut area = egui::ScrollArea::vertical().auto_shrink(false);
    if std::mem::take(&mut browser.scroll_to_selected) {
        let index = tiles.iter().position(|path| Some(path) == browser.selected.as_ref()).unwrap_or(0);
        area = area.vertical_scroll_offset((index / columns) as f32 * (TILE.y + 2.0));
    }
    area.show_rows(ui, TILE.y, tiles.len().div_ceil(columns), |ui, rows| {
        for row in tiles.chunks(columns).skip(rows.start).take(rows.len()) {
            ui.horizontal(|ui| row.iter().for_each(|path| tile(app, ui, path)));
        }
    });
}

fn header(app: &mut App, ui: &mut Ui) {
    let browser = &mut app.level.panels.assets;
    let mut changed = widgets::search_field(ui, &mut browser.query, "Find asset", 110.0).changed();
    ui.spacing_mut().item_spacing.x = 2.0;
    for (shelf, name) in Shelf::ALL {
        changed |= ui.selectable_value(&mut browser.shelf, shelf, name).changed();
    }
    browser.tiles.take_if(|_| changed);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let roots = widgets::icon_button(ui, Icon::FolderTree, "Asset roots", false).on_hover_text("Asset roots");
        egui::Popup::menu(&roots).width(380.0).show(|ui| settings::roots(app, ui));
        for name in ["Import…", "New particle script", "New material"] {
            chrome::tool_button(app, ui, name);
        }
    });
}

fn tile(app: &mut App, ui: &mut Ui, path: &AssetPath) {
    let Some(kind) = AssetKind::of(path) else { return };
    let (_, rect) = ui.allocate_space(TILE);
    let response =
        widgets::named(ui.interact(rect, egui::Id::unique(("asset", path)), Sense::click_and_drag()), path.file_name());
    let selected = app.level.panels.assets.selected.as_ref() == Some(path);
    if selected || response.hovered() {
        ui.painter().rect_filled(rect, 5.0, if selected { theme::SELECTED } else { theme::RAISED });
    }
    let frame = Rect::from_center_size(rect.center_top() + vec2(0.0, 4.0 + PICTURE / 2.0), egui::Vec2::splat(PICTURE));
    ui.painter().rect_filled(frame, 4.0, theme::CHROME);
    match app.thumbnail(path) {
        Some(texture) => {
            ui.painter().add(RectShape::filled(frame, 4.0, Color32::WHITE).with_texture(texture, WHOLE_IMAGE));
        }
        None => widgets::paint_icon(ui, frame.center(), asset_icon(kind), 22.0, theme::FAINT),
    }
    if app.tools.options.material == *path {
        ui.painter().rect_stroke(frame, 4.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
    }
    let name = LayoutJob { halign: Align::Center, ..widgets::small_lines(ui, path.stem(), TILE.x - 4.0, theme::TEXT) };
    ui.painter().galley(frame.center_bottom() + vec2(0.0, 3.0), ui.painter().layout_job(name), theme::TEXT);

    if response.clicked() || response.secondary_clicked() || response.drag_started() {
        app.level.panels.assets.selected = Some(path.clone());
        if kind == AssetKind::Model {
            app.level.panels.model.choose(path);
        } else if matches!(kind, AssetKind::Effect(_)) {
            app.level.panels.particles.choose(path);
        }
    }
    if response.clicked() && Shelf::of(path) == Some(Shelf::Materials) {
        app.tools.options.material = path.clone();
    }
    let paints = response.double_clicked() || response.clicked() && !app.document().selected_faces().is_empty();
    if Shelf::of(path) == Some(Shelf::Materials) && paints {
        app.errand("Paint", |app| app.paint_selection());
    } else {
        entities::placeable(app, &response, Placeable::Asset(path.clone()), asset_icon(kind), path.stem());
    }
    response.context_menu(|ui| menu(app, ui, path, kind));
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

fn menu(app: &mut App, ui: &mut Ui, path: &AssetPath, kind: AssetKind) {
    let is_on_disk = app.document().assets().location(path).is_some();
    if kind == AssetKind::Model && widgets::button(ui, Icon::PersonStanding, "Open in the Model panel").clicked() {
        app.reveal(Panel::Model);
    }
    if matches!(kind, AssetKind::Effect(_))
        && widgets::button(ui, Icon::Sparkles, "Open in the Particles panel").clicked()
    {
        app.edit_script(path);
    }
    if kind == AssetKind::Material && widgets::button(ui, Icon::Palette, "Open in the Material panel").clicked() {
        app.tools.options.material = path.clone();
        app.reveal(Panel::Material);
    }
    if kind.is_placeable() && widgets::button(ui, Icon::Plus, "Place in the level").clicked() {
        let placeable = Placeable::Asset(path.clone());
        app.errand("Place", move |app| app.place(&placeable));
    }
    if widgets::button(ui, Icon::ExternalLink, if is_on_disk { "Open externally" } else { "Copy to project and open" })
        .clicked()
    {
        app.open_externally(path.clone());
    }
    if widgets::button(ui, Icon::CopyPlus, "Duplicate file").clicked() {
        let path = path.clone();
        app.errand("Duplicate the file", move |app| {
            let copy = app.document_mut().duplicate_asset(&path)?;
            app.log.info(format!("Made {copy}"));
            app.show_asset(&copy);
            Ok(())
        });
    }
    let rename = ui.add_enabled_ui(is_on_disk, |ui| widgets::button(ui, Icon::PencilLine, "Rename file…")).inner;
    if rename.on_disabled_hover_text("A built-in asset cannot be renamed; duplicate it first.").clicked() {
        app.dialog = Some(dialogs::rename(path.clone()));
    }
    if widgets::button(ui, Icon::Copy, "Copy path").clicked() {
        ui.copy_text(path.to_string());
    }
}
