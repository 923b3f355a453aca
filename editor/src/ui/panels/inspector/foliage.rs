//! The palette of species, and the properties of one.

use egui::{Align2, Rect, TextStyle, Ui, vec2};
use glam::{Vec2, Vec3};
use lucide_icons::Icon;
use transom_core::{AssetKind, Id, Overlay};
use transom_document::ops;
use transom_document::tools::{Planting, Tool};
use transom_level::foliage::{Footing, Sapling};
use transom_level::{Foliage, Kind, Object, species};

use crate::ui::context::EditorContext;
use crate::ui::files::{self, Purpose};
use crate::ui::panels::fields::{self, row};
use crate::ui::preview::{self, Preview, Wheel};
use crate::ui::theme;
use crate::ui::widgets::{self, Row, counted, heading};

/// What the Inspector shows while the foliage tool is in hand.
pub(super) fn page(ctx: &EditorContext, ui: &mut Ui, preview: &mut Option<Preview>) {
    heading(ui, "Species");
    let document = ctx.document();
    let described = |(id, foliage): (Id, &Foliage)| {
        Some((document.object(id)?.label(document.schemas()).to_owned(), id, amount(foliage)))
    };
    let mut all: Vec<_> = document.indexes().landscape.species().filter_map(described).collect();
    all.sort();
    let current = all
        .iter()
        .map(|species| species.1)
        .find(|id| document.selection().contains(id))
        .or(all.first().map(|species| species.1));
    for (name, id, amount) in &all {
        ui.push_id(id, |ui| {
            ui.horizontal(|ui| {
                let (species, is_ticked) = (*id, !ctx.tools.options.painting.unticked.contains(id));
                if let Some(is_ticked) = fields::flag(ui, &format!("Paint {name}"), Some(is_ticked)) {
                    ctx.update(move |ctx| {
                        let unticked = &mut ctx.tools.options.painting.unticked;
                        if is_ticked {
                            unticked.remove(&species)
                        } else {
                            unticked.insert(species)
                        };
                    });
                }
                let row = Row { note: amount, selected: current == Some(*id), ..Row::new(Icon::Trees, name) }.show(ui);
                if widgets::named(row, &format!("{name} species")).clicked() {
                    ctx.update(move |ctx| ctx.document_mut().select([species]));
                }
            })
        });
    }
    let help = "Choose a model, drag one here from Assets, or import one while this tool is in hand.";
    let mut chosen =
        row(ui, "Add", help, |ui| fields::asset(ctx, ui, "Add a species", AssetKind::Model, Some(&Default::default())));
    let listing = ctx.document().assets().list();
    let plants = listing
        .iter()
        .filter(|path| path.folder() == "starter/plants" && AssetKind::of(path) == Some(AssetKind::Model));
    ui.horizontal_wrapped(|ui| {
        for plant in plants.filter(|plant| all.iter().all(|(name, ..)| !name.eq_ignore_ascii_case(plant.stem()))) {
            if widgets::button(ui, Icon::Plus, plant.stem()).clicked() {
                chosen = Some(plant.clone());
            }
        }
    });
    if let Some(model) = chosen {
        ctx.edit(move |document| document.transact(|tx| ops::add_species(tx, &model)).map(drop));
    }

    let Some(id) = current else {
        ui.weak("Add a species to paint with.");
        return;
    };
    ui.horizontal_wrapped(|ui| {
        let help = "Plants the ticked species on all terrain, wherever their slopes, heights and layers allow, and nowhere else.";
        if widgets::button(ui, Icon::PaintBucket, "Fill by rules").on_hover_text(help).clicked() {
            let (ticked, share) = (ctx.tools.options.painting.ticked(document), ctx.tools.options.painting.density);
            ctx.edit(move |document| document.transact(|tx| ops::fill_terrain(tx, &ticked, share)));
        }
        if widgets::button(ui, Icon::Image, "Fill from a mask…")
            .on_hover_text("Plants the ticked species where an image is light.")
            .clicked()
        {
            files::ask_for_path(ctx, Purpose::FillMask);
        }
        if widgets::button(ui, Icon::Trash2, "Remove species").clicked() {
            ctx.update(move |ctx| ctx.document_mut().select([id]));
            ctx.edit(|document| document.transact(ops::delete_selected));
        }
    });
    ui.push_id(id, |ui| show(ctx, ui, id, preview));
}

fn amount(foliage: &Foliage) -> String {
    match (foliage.stem_count(), foliage.chunks.values().filter(|plot| !plot.cover.is_empty()).count()) {
        (stems, 0) => counted(stems, "plant", "plants"),
        // Counting every cell of a large meadow in each frame would be slow.
        (stems, plots) => {
            let stride = plots / 64 + 1;
            let cells = foliage.chunks.values().flat_map(|plot| plot.cover.iter().step_by(stride | 1));
            let shares = cells.map(|cell| cell.share as f32 / 255.0).sum::<f32>() * (stride | 1) as f32;
            format!("about {}", counted(stems + (shares * foliage.species().density) as usize, "tuft", "tufts"))
        }
    }
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, id: Id, preview: &mut Option<Preview>) {
    let Some(foliage) = ctx.document().object(id).and_then(Object::foliage) else { return };
    let mut one = Foliage { properties: foliage.properties.clone(), ..Foliage::default() };
    one.add(Sapling { at: Vec2::ZERO, footing: Footing::at(0.0), normal: Vec3::Y, scale: 1.0, yaw: 0.0 });
    let is_grass = one.species().is_grass;
    if !is_grass && ctx.tools.options.tool != Tool::Foliage {
        ui.weak(format!("This is the whole species: {}.", amount(foliage)));
        if widgets::button(ui, Icon::TreePine, "Move or remove single trees").clicked() {
            ctx.update(move |ctx| {
                ctx.tools.options.painting.planting = Planting::Single;
                ctx.tools.options.painting.unticked.remove(&id);
                ctx.tools.choose(Tool::Foliage);
            });
        }
    }
    if !is_grass {
        bands(ctx, ui, preview, Object::new("", Kind::Foliage(one.clone())));
    }
    let mut schema = species::SCHEMA.clone();
    schema
        .properties
        .retain(|property| !is_grass || !["middle", "far", "trunk", "spacing"].contains(&property.name.as_str()));
    if let Some((property, value)) = fields::form(ctx, ui, &schema, &one.properties) {
        let label = format!("Change {}", property.label.to_lowercase());
        let store = move |foliage: &mut Foliage| property.store(&mut foliage.properties, value.clone());
        ctx.edit_field(&label, move |tx| ops::change_foliage(tx, id, store));
    }
}

/// A tree as each band draws it, with its triangles.
fn bands(ctx: &EditorContext, ui: &mut Ui, preview: &mut Option<Preview>, tree: Object) {
    let preview = preview.get_or_insert_with(|| {
        let mut preview = Preview::new(ctx);
        preview.zoom = 0.7;
        preview
    });
    // A plant's own bounds leave it room to lean any way.
    let model = tree.foliage().and_then(|foliage| foliage.species().models[0].clone());
    preview.around = model.and_then(|path| ctx.document().assets().model(&path).bounds(None).valid());
    preview.present(ctx, tree);
    let whole = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 140.0));
    preview.interact(ui, whole, "Species preview", Wheel::ScrollsThePage);
    for (band, name) in ["Near", "Middle", "Far"].into_iter().enumerate() {
        let size = vec2(whole.width() / 3.0, whole.height());
        let rect = Rect::from_min_size(whole.min + vec2(size.x * band as f32, 0.0), size);
        let triangles = preview.paint(ctx, ui, (rect, band), None, Overlay::default());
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
}
