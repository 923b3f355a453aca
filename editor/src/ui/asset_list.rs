//! Sorting assets onto shelves, and a list to choose one from.

use egui::{Ui, vec2};
use transom_assets::Assets;
use transom_core::{AssetKind, AssetPath};

use crate::ui::widgets::{self, Row, asset_icon};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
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
    pub const ALL: [(Option<Self>, &str); 8] = [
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
    pub fn of(path: &AssetPath) -> Option<Self> {
        let is_in = |names: &[&str]| path.folder().to_lowercase().split('/').any(|folder| names.contains(&folder));
        Some(match AssetKind::of(path)? {
            // These are placed as entities, from the palette.
            AssetKind::Model if path.folder() == "starter/kit" => Self::Parts,
            // A game's compiled levels, which are too large to be meant as models.
            AssetKind::Model if path.extension() == "bsp" && is_in(&["maps"]) && !path.stem().starts_with("b_") => {
                return None;
            }
            AssetKind::Model => Self::Models,
            AssetKind::Prefab => Self::Prefabs,
            AssetKind::Sound => Self::Sounds,
            AssetKind::Effect(_) => Self::Effects,
            AssetKind::Material if is_in(&["decals"]) => Self::Decals,
            AssetKind::Material if path.extension() == "material" => Self::Materials,
            AssetKind::Material if !is_in(&["sprites", "surface_maps", "sky", "signs", "gfx", "gfx-wad"]) => {
                Self::Materials
            }
            _ => Self::Parts,
        })
    }

    /// Whether a file can be chosen where an asset of a kind is wanted.
    pub fn offers(kind: AssetKind, path: &AssetPath) -> bool {
        match kind {
            AssetKind::Texture | AssetKind::Sky => {
                transom_core::texture::EXTENSIONS.contains(&path.extension().as_str())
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

/// A searchable list of the assets of one kind. Gives the one that was clicked, or on Enter the first.
pub fn asset_list(
    ui: &mut Ui,
    assets: &Assets,
    kind: AssetKind,
    current: &AssetPath,
    query: &mut String,
) -> Option<AssetPath> {
    widgets::search_field(ui, query, &format!("Find {}", kind.noun()), f32::INFINITY).request_focus();
    let listing = assets.list();
    let suits = |path: &&AssetPath| widgets::matches(query, path.as_str()) && Shelf::offers(kind, path);
    let mut found: Vec<_> = listing.iter().filter(suits).collect();
    // A file that has only moved is the likeliest choice.
    let is_unlikely = |path: &AssetPath| kind == AssetKind::Sky && !widgets::matches("sky", path.as_str());
    found.sort_by_key(|path| (!path.file_name().eq_ignore_ascii_case(current.file_name()), is_unlikely(path)));
    let entered = ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter));
    let mut chosen = if entered { found.first().copied().cloned() } else { None };
    ui.allocate_ui(vec2(ui.available_width(), 242.0), |ui| {
        ui.set_height(242.0);
        widgets::list(ui, egui::ScrollArea::vertical(), found.len(), |ui, index| {
            let path = found[index];
            let row =
                Row { note: path.folder(), selected: path == current, ..Row::new(asset_icon(kind), path.file_name()) }
                    .show(ui);
            if widgets::named(row, path.as_str()).clicked() {
                chosen = Some(path.clone());
            }
        });
    });
    chosen
}
