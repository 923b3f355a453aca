//! The palette of species, and the properties of one.

use egui::{Align2, Rect, TextStyle, Ui, vec2};
use glam::{Vec2, Vec3};
use lucide_icons::Icon;
use transom_document::tools::{Planting, Tool};
use transom_formats::level::foliage::{Footing, Sapling};
use transom_formats::level::{Foliage, Kind, Object, species};
use transom_formats::{AssetKind, Id, Overlay};

use crate::ui::dialogs::Purpose;
use crate::ui::panels::fields::{self, row};
use crate::ui::preview::{self, Preview, Wheel};
use crate::ui::widgets::{self, Row, counted, heading};
use crate::ui::{App, theme};

/// What the Inspector shows while the foliage tool is in hand.
pub(super) fn page(app: &mut App, ui: &mut Ui) {
    heading(ui, "Species");
    let document = app.document();
    let described = |(id, foliage): (Id, &Foliage)| {
        Some((document.object(id)?.label(document.schemas()).to_owned(), id, amount(foliage)))
    };
    let mut all: Vec<_> = document.species().filter_map(described).collect();
    all.sort();
    let current = all.iter().map(|it| it.1).find(|id| document.selection().contains(id)).or(all.first().map(|it| it.1));
    for (name, id, amount) in &all {
        ui.push_id(id, |ui| {
            ui.horizontal(|ui| {
                let unticked = &mut app.tools.options.painting.unticked;
                if fields::flag(ui, &format!("Paint {name}"), Some(!unticked.contains(id))).is_some()
                    && !unticked.remove(id)
                {
                    unticked.insert(*id);
                }
                let row = Row { note: amount, selected: current == Some(*id), ..Row::new(Icon::Trees, name) }.show(ui);
                if widgets::named(row, &format!("{name} species")).clicked() {
                    app.document_mut().select([*id]);
                }
            })
        });
    }
    let help = "Choose a model, drag one here from Assets, or import one while this tool is in hand.";
    let mut chosen =
        row(ui, "Add", help, |ui| fields::asset(app, ui, "Add a species", AssetKind::Model, Some(&Default::default())));
    let listing = app.document().assets().list();
    let plants =
        listing.iter().filter(|it| it.folder() == "starter/plants" && AssetKind::of(it) == Some(AssetKind::Model));
    ui.horizontal_wrapped(|ui| {
        for plant in plants.filter(|plant| all.iter().all(|(name, ..)| !name.eq_ignore_ascii_case(plant.stem()))) {
            if widgets::button(ui, Icon::Plus, plant.stem()).clicked() {
                chosen = Some(plant.clone());
            }
        }
    });
    if let Some(model) = chosen {
        app.errand("Add a species", move |app| app.document_mut().add_species(&model).map(drop));
    }

    let Some(id) = current else {
        ui.weak("Add a species to paint with.");
        return;
    };
    ui.horizontal_wrapped(|ui| {
        if widgets::button(ui, Icon::Image, "Fill from a mask…")
            .on_hover_text("Plants the ticked species where an image is light.")
            .clicked()
        {
            app.ask_for_path(Purpose::FillMask);
        }
        if widgets::button(ui, Icon::Trash2, "Remove species").clicked() {
            app.document_mut().select([id]);
            app.errand("Remove species", |app| app.document_mut().delete_selected());
        }
    });
    ui.push_id(id, |ui| show(app, ui, id));
}

fn amount(foliage: &Foliage) -> String {
    match (foliage.stem_count(), foliage.chunks.values().filter(|plot| !plot.cover.is_empty()).count()) {
        (stems, 0) => counted(stems, "plant", "plants"),
        // Counting every cell of a large meadow in each frame would be slow.
        (stems, plots) => {
            let stride = plots / 64 + 1;
            let cells = foliage.chunks.values().flat_map(|plot| plot.cover.iter().step_by(stride | 1));
            let shares = cells.map(|it| it.share as f32 / 255.0).sum::<f32>() * (stride | 1) as f32;
            format!("about {}", counted(stems + (shares * foliage.species().density) as usize, "tuft", "tufts"))
        }
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui, id: Id) {
    let Some(foliage) = app.document().object(id).and_then(Object::foliage) else { return };
    let mut one = Foliage { properties: foliage.properties.clone(), ..Foliage::default() };
    one.add(Sapling { at: Vec2::ZERO, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 });
    let is_grass = one.species().is_grass;
    if !is_grass && app.tools.options.tool != Tool::Foliage {
        ui.weak(format!("This is the whole species: {}.", amount(foliage)));
        if widgets::button(ui, Icon::TreePine, "Move or remove single trees").clicked() {
            app.tools.options.painting.planting = Planting::Single;
            app.tools.options.painting.unticked.remove(&id);
            app.tools.choose(Tool::Foliage);
        }
    }
    if !is_grass {
        bands(app, ui, Object::new("", Kind::Foliage(one.clone())));
    }
    let mut schema = species::SCHEMA.clone();
    schema.properties.retain(|it| !is_grass || !["middle", "far", "trunk", "spacing"].contains(&it.name.as_str()));
    if let Some((property, value)) = fields::form(app, ui, &schema, &one.properties) {
        let label = format!("Change {}", property.label.to_lowercase());
        let store = move |foliage: &mut Foliage| property.store(&mut foliage.properties, value.clone());
        app.edit_field(&label, move |document| document.change_foliage(id, store));
    }
}

/// A tree as each band draws it, with its triangles.
fn bands(app: &mut App, ui: &mut Ui, tree: Object) {
    let mut preview = app.level.panels.species.take().unwrap_or_else(|| {
        let mut preview = Preview::new(app);
        preview.zoom = 0.7;
        preview
    });
    // A plant's own bounds leave it room to lean any way.
    let model = tree.foliage().and_then(|it| it.species().models[0].clone());
    preview.around = model.and_then(|path| app.document().assets().model(&path).bounds(None).valid());
    preview.present(app, tree);
    let whole = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 140.0));
    preview.interact(ui, whole, "Species preview", Wheel::ScrollsThePage);
    for (band, name) in ["Near", "Middle", "Far"].into_iter().enumerate() {
        let size = vec2(whole.width() / 3.0, whole.height());
        let rect = Rect::from_min_size(whole.min + vec2(size.x * band as f32, 0.0), size);
        let triangles = preview.paint(&mut app.graphics, ui, (rect, band), None, Overlay::default());
        widgets::paint_text(ui, rect.shrink(2.0), Align2::CENTER_TOP, name, TextStyle::Small, theme::FAINT);
        widgets::paint_text(
            ui,
            rect.shrink(2.0),
            Align2::CENTER_BOTTOM,
            &preview::triangles(triangles),
            TextStyle::Small,
            theme::TEXT,
        );
    }
    app.level.panels.species = Some(preview);
}
