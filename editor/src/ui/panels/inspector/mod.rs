//! The properties of the selection. With several objects, an edit goes to all that have that property.

mod brush;
pub(super) mod entity;
mod foliage;
mod live;
mod model;
mod prefab;
mod terrain;
mod wiring;

use std::sync::Arc;

use egui::Ui;
use glam::DVec3;
use lucide_icons::Icon;
use transom_document::Document;
use transom_document::tools::Tool;
use transom_formats::level::Object;
use transom_formats::{Id, MAX_COORDINATE, Transform};

use super::Focus;
use super::fields::{self, MIXED, Number, row, shared};
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, heading, object_icon};
use crate::ui::{App, theme};

const ANYWHERE: std::ops::RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    if app.session().is_playing() {
        return live::show(app, ui);
    }
    if app.tools.options.tool.is_round_brush() {
        round_brush(app, ui);
    }
    match app.tools.options.tool {
        Tool::Terrain => return terrain::page(app, ui),
        Tool::Foliage => return foliage::page(app, ui),
        _ => {}
    }
    let document = app.document();
    let objects: Vec<Arc<Object>> =
        document.survey().selected.iter().filter_map(|id| document.level().get(*id).cloned()).collect();
    if let Some(first) = document.selected_faces().first() {
        return drop(ui.push_id((*first, document.selected_faces().len()), |ui| {
            brush::faces(app, ui);
            portalable(app, ui)
        }));
    }
    if objects.is_empty() {
        return widgets::empty_state(ui, Icon::MousePointerClick, "Select something to edit it.");
    }
    // Another selection gets other widgets, so that a half-typed value never lands on it.
    let identity =
        (document.selection().first().copied(), document.selection().last().copied(), document.selection().len());
    ui.push_id(identity, |ui| {
        name(app, ui, &objects);
        layer(app, ui);
        transform(app, ui);
        brush::show(app, ui);
        portalable(app, ui);
        model::show(app, ui, &objects);
        if let (Some(id), _, 1) = identity {
            wiring::show(app, ui, id);
            wiring::key_links(app, ui, id);
        }
        entity::show(app, ui, &objects);
        prefab::show(app, ui);
        if let (Some(id), _, 1) = identity {
            terrain::show(app, ui, id);
            foliage::show(app, ui, id);
        }
        brush::faces(app, ui);
    });
}

fn portalable(app: &mut App, ui: &mut Ui) {
    let all: Vec<bool> = app.document().portalabilities().collect();
    let field = || {
        row(ui, "Portalable", "Whether the gun can shoot a portal onto it (P).", |ui| {
            fields::flag(ui, "Portalable", shared(all.iter().copied()))
        })
    };
    if let Some(on) = (!all.is_empty()).then(field).flatten() {
        app.errand("Set portalability", move |app| app.document_mut().set_portalable(on));
    }
}

fn round_brush(app: &mut App, ui: &mut Ui) {
    let (tool, painting) = (app.tools.options.tool, &mut app.tools.options.painting);
    heading(ui, "Brush");
    let [least, most] = transom_document::tools::Painting::RADII.map(f64::from);
    let radius = Number { name: "Radius", unit: "m", speed: 0.1, range: least..=most };
    let share = Number { name: "Strength", unit: "%", speed: 0.5, range: 1.0..=100.0 };
    let mut field = |number: Number, scale: f64, value: &mut f32| {
        let edited =
            row(ui, number.name, "", |ui| number.show(ui, ui.available_width(), Some(f64::from(*value) * scale)));
        *value = edited.map_or(*value, |it| (it / scale) as f32);
    };
    field(radius, 1.0, &mut painting.radius);
    field(share, 100.0, painting.amount_mut(tool));
}

fn name(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    let schemas = app.document().schemas().clone();
    let common = shared(objects.iter().map(|object| &object.name));
    let text = common.cloned().unwrap_or_default();
    let hint = if objects.len() == 1 {
        objects[0].label(&schemas)
    } else if common.is_some() {
        "Name"
    } else {
        MIXED
    };
    ui.horizontal(|ui| {
        ui.label(
            widgets::icon(
                shared(objects.iter().map(|it| object_icon(it, &schemas).unicode()))
                    .and_then(|it| it.try_into().ok())
                    .unwrap_or(Icon::Layers),
            )
            .size(18.0)
            .color(theme::ACCENT),
        );
        let (response, text) = as_typed(ui, "Name", text, |ui, text| {
            let field = egui::TextEdit::singleline(text).hint_text(hint).margin(egui::Margin::symmetric(6, 5));
            ui.add(field.desired_width(f32::INFINITY))
        });
        if app.level.panels.take_focus(Focus::Name) {
            widgets::focus_and_select(&response, 0..text.chars().count());
        }
        if response.changed() {
            app.edit_field("Rename", move |document| document.change_selected(|object| object.name.clone_from(&text)));
        }
    });
    if let count @ 2.. = app.document().selection().len() {
        ui.weak(format!(
            "{}. A change goes to all that have the property.",
            widgets::counted(count, "object", "objects")
        ));
    }
    if app.document().survey().is_vast {
        ui.weak("So much is selected that the values shown are those of a sample.");
    }
}

/// None for what is placed by its bounds instead: a brush, a mesh, or what holds other objects.
fn own_transform(document: &Document, id: Id) -> Option<Transform> {
    let object = document.object(id).filter(|_| !document.tree().is_container(id))?;
    object.transform().copied()
}

fn transform(app: &mut App, ui: &mut Ui) {
    type Part = fn(&mut Transform) -> &mut DVec3;
    let parts: [(Number, &str, Part); 3] = [
        (Number { name: "Position", unit: "", speed: 0.02, range: ANYWHERE }, "In metres. Y is up.", |it| {
            &mut it.position
        }),
        (
            Number { name: "Rotation", unit: "", speed: 1.0, range: -360.0..=360.0 },
            "In degrees, about X, Y and Z.",
            |it| &mut it.rotation,
        ),
        (
            Number { name: "Scale", unit: "", speed: 0.01, range: -1e4..=1e4 },
            "A factor along each of its own axes.",
            |it| &mut it.scale,
        ),
    ];
    let document = app.document();
    if !document.survey().selected.iter().any(|id| own_transform(document, *id).is_some()) {
        return;
    }
    heading(ui, "Transform");
    for (number, help, part) in parts {
        let (document, is_scale) = (app.document(), number.name == "Scale");
        let of = move |document: &Document, id: Id| {
            let object = document.object(id)?;
            own_transform(document, id).filter(|_| !is_scale || object.entity().is_none() || document.has_scale(object))
        };
        let values =
            Vec::from_iter(document.survey().selected.iter().filter_map(|id| Some(*part(&mut of(document, *id)?))));
        if !values.is_empty()
            && let Some((axis, value)) = number.triple(ui, help, |axis| shared(values.iter().map(|it| it[axis])))
        {
            app.edit_field(number.name, move |document| {
                let ids = document.selection().iter().copied().filter(|id| of(document, *id).is_some()).collect();
                document.change_transforms(ids, |it| part(it)[axis] = value)
            });
        }
    }
}

/// Which layer the selection is on.
fn layer(app: &mut App, ui: &mut Ui) {
    let document = app.document();
    let layers = document.layers();
    if layers.is_empty() {
        return;
    }
    let named = layers.iter().map(|(id, layer)| (id.to_string(), layer.label(document.schemas()).to_owned()));
    let options: Vec<_> = std::iter::once((String::new(), "Default".into())).chain(named).collect();
    let of = |id: &Id| document.tree().lineage(*id).find(|(_, object)| object.is_layer()).map(|(id, _)| id);
    let current = shared(document.survey().selected.iter().map(of))
        .map(|layer| layer.map(|id| id.to_string()).unwrap_or_default());
    if let Some(chosen) = row(ui, "Layer", "", |ui| fields::choice(ui, "On layer", current.as_deref(), &options)) {
        let layer = layers.iter().map(|(id, _)| *id).find(|id| id.to_string() == chosen);
        app.errand("Move to a layer", move |app| app.document_mut().move_selected_into(layer));
    }
}
