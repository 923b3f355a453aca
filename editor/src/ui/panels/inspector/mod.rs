//! The properties of the selection. With several objects, an edit goes to all that have that property.

mod brush;
mod camera;
mod entity;
mod foliage;
mod live;
mod model;
mod parameters;
mod prefab;
mod terrain;
mod wiring;

use std::sync::Arc;

use egui::Ui;
use glam::DVec3;
use lucide_icons::Icon;
use transom_core::{AssetKind, Id, MAX_COORDINATE, Transform};
use transom_document::storage::saves_as_map;
use transom_document::tools::{Painting, Tool};
use transom_document::{Document, Units, ops, query};
use transom_level::Object;

use super::Panel;
use super::fields::{self, MIXED, Number, row, shared};
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::preview::Preview;
use crate::ui::theme;
use crate::ui::typing::as_typed;
use crate::ui::widgets::{self, heading, object_icon};

const ANYWHERE: std::ops::RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;

#[derive(Default)]
pub(super) struct InspectorPanel {
    focuses_name: bool,
    open_wire: wiring::OpenWire,
    /// For the inputs that are sent by hand in Play.
    input_value: String,
    /// Of a tree in its three bands.
    preview: Option<Preview>,
    camera: camera::CameraPreview,
}

impl Panel for InspectorPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        if ctx.session().is_playing() {
            live::show(ctx, ui, &mut self.input_value);
            if !ctx.can_edit() || ctx.document().selection().is_empty() && ctx.tools.options.tool.picks() {
                return;
            }
            heading(ui, "In the level");
        }
        if ctx.tools.options.tool.is_round_brush() {
            round_brush(ctx, ui);
        }
        match ctx.tools.options.tool {
            Tool::Terrain => return terrain::page(ctx, ui),
            Tool::Foliage => return foliage::page(ctx, ui, &mut self.preview),
            Tool::Blend => return blend(ctx, ui),
            _ => {}
        }
        let document = ctx.document();
        let objects: Vec<Arc<Object>> = query::selection_summary(document)
            .selected
            .iter()
            .filter_map(|id| document.level().get(*id).cloned())
            .collect();
        if let Some(first) = document.selected_faces().first() {
            return drop(ui.push_id((*first, document.selected_faces().len()), |ui| {
                brush::faces(ctx, ui);
                portalable(ctx, ui)
            }));
        }
        if objects.is_empty() {
            return widgets::empty_state(ui, Icon::MousePointerClick, "Select something to edit it.");
        }
        // Another selection gets other widgets, so that a half-typed value never lands on it.
        let identity =
            (document.selection().first().copied(), document.selection().last().copied(), document.selection().len());
        ui.push_id(identity, |ui| {
            name(ctx, ui, &objects, std::mem::take(&mut self.focuses_name));
            if let (Some(id), _, 1) = identity {
                self.camera.show(ctx, ui, id);
                if let Some(class) = document.indexes().class_of(id) {
                    ctx.explain(ui, ui.clip_rect(), || crate::ui::help::of_class(class));
                }
            }
            layer(ctx, ui);
            transform(ctx, ui);
            parameters::show(ctx, ui, &objects);
            // Its source is edited by itself.
            if objects.iter().all(|object| object.array().is_some()) {
                return;
            }
            brush::show(ctx, ui);
            portalable(ctx, ui);
            model::show(ctx, ui, &objects);
            if let (Some(id), _, 1) = identity {
                wiring::show(ctx, ui, id, &mut self.open_wire);
                wiring::key_links(ctx, ui, id);
            }
            entity::show(ctx, ui, &objects);
            prefab::show(ctx, ui, &mut self.open_wire);
            if let (Some(id), _, 1) = identity {
                terrain::show(ctx, ui, id);
                foliage::show(ctx, ui, id, &mut self.preview);
            }
            brush::faces(ctx, ui);
        });
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        self.focuses_name |= matches!(message, PanelMessage::FocusName);
        if let &PanelMessage::OpenWire(id, index) = message {
            self.open_wire = Some((id, index));
        }
        if let (PanelMessage::Changed(changes), Some(preview)) = (message, &mut self.preview) {
            preview.follow(changes);
        }
    }

    fn works_in_play(&self) -> bool {
        true
    }

    fn scrolls(&self) -> bool {
        true
    }
}

fn portalable(ctx: &EditorContext, ui: &mut Ui) {
    let all: Vec<bool> = query::portalabilities(ctx.document()).collect();
    let field = || {
        row(ui, "Portalable", "Whether the gun can shoot a portal onto it (P).", |ui| {
            fields::flag(ui, "Portalable", shared(all.iter().copied()))
        })
    };
    if let Some(on) = (!all.is_empty() && !saves_as_map(ctx.document())).then(field).flatten() {
        ctx.edit(move |document| document.transact(|tx| ops::set_portalable(tx, on)));
    }
}

fn round_brush(ctx: &EditorContext, ui: &mut Ui) {
    let (tool, mut painting) = (ctx.tools.options.tool, ctx.tools.options.painting.clone());
    heading(ui, "Brush");
    let [least, most] = Painting::RADII.map(f64::from);
    let radius = Number { name: "Radius", unit: "m", speed: 0.1, range: least..=most };
    let share = Number { name: "Strength", unit: "%", speed: 0.5, range: 1.0..=100.0 };
    let mut field = |number: Number, scale: f64, value: &mut f32| {
        let edited =
            row(ui, number.name, "", |ui| number.show(ui, ui.available_width(), Some(f64::from(*value) * scale)));
        *value = edited.map_or(*value, |number| (number / scale) as f32);
    };
    field(radius, 1.0, painting.radius_mut(tool));
    field(share, 100.0, painting.amount_mut(tool));
    set_painting(ctx, painting);
}

fn blend(ctx: &EditorContext, ui: &mut Ui) {
    let (painting, help) =
        (&ctx.tools.options.painting, "A face has one such material: the last that was painted on it.");
    let field = |ui: &mut Ui| fields::asset(ctx, ui, "Blend material", AssetKind::Material, Some(&painting.blend));
    if let Some(blend) = row(ui, "Material", help, field) {
        set_painting(ctx, Painting { blend, ..painting.clone() });
    }
}

fn set_painting(ctx: &EditorContext, painting: Painting) {
    if painting != ctx.tools.options.painting {
        ctx.update(|ctx| ctx.tools.options.painting = painting);
    }
}

fn name(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>], takes_focus: bool) {
    let schemas = ctx.document().schemas().clone();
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
                shared(objects.iter().map(|object| object_icon(object, ctx.document()).unicode()))
                    .and_then(|glyph| glyph.try_into().ok())
                    .unwrap_or(Icon::Layers),
            )
            .size(18.0)
            .color(theme::ACCENT),
        );
        let (response, text) = as_typed(ui, "Name", text, |ui, text| {
            let field = egui::TextEdit::singleline(text).hint_text(hint).margin(egui::Margin::symmetric(6, 5));
            ui.add(field.desired_width(f32::INFINITY))
        });
        if takes_focus {
            widgets::focus_and_select(&response, 0..text.chars().count());
        }
        if response.changed() {
            ctx.edit_field("Rename", move |tx| ops::change_selected(tx, |object| object.name.clone_from(&text)));
        }
    });
    if let count @ 2.. = ctx.document().selection().len() {
        ui.weak(format!(
            "{}. A change goes to all that have the property.",
            widgets::counted(count, "object", "objects")
        ));
    }
    if query::selection_summary(ctx.document()).is_vast {
        ui.weak("So much is selected that the values shown are those of a sample.");
    }
}

/// None for what is placed by its bounds instead: a brush, a mesh, or what holds other objects.
fn own_transform(document: &Document, id: Id) -> Option<Transform> {
    if document.tree().is_container(id) { None } else { document.object(id)?.transform().copied() }
}

fn transform(ctx: &EditorContext, ui: &mut Ui) {
    type Part = fn(&mut Transform) -> &mut DVec3;
    let (units, up) = (ctx.units(), ["X", "Y", "Z"][ctx.units().axis(1)]);
    let of_position = format!("In {}. {up} is up.", units.name());
    let is_of_shapes = ctx.document().selected().all(|(_, object)| object.shape().is_some());
    let (scale, of_scale) = if is_of_shapes {
        ("Size", "In metres, along its own axes.")
    } else {
        ("Scale", "A factor along each of its own axes.")
    };
    let parts: [(Number, &str, Part); 3] = [
        (Number { name: "Position", unit: "", speed: 0.02, range: ANYWHERE }, &of_position, |transform| {
            &mut transform.position
        }),
        (
            Number { name: "Rotation", unit: "", speed: 1.0, range: -360.0..=360.0 },
            "In degrees, about X, Y and Z.",
            |transform| &mut transform.rotation,
        ),
        (Number { name: scale, unit: "", speed: 0.01, range: -1e4..=1e4 }, of_scale, |transform| &mut transform.scale),
    ];
    let document = ctx.document();
    if !query::selection_summary(document).selected.iter().any(|id| own_transform(document, *id).is_some()) {
        return;
    }
    heading(ui, "Transform");
    for (number, help, part) in parts {
        let (document, is_scale) = (ctx.document(), number.name == "Scale");
        let of = move |document: &Document, id: Id| {
            let object = document.object(id)?;
            let has_part = !is_scale || object.entity().is_none() || document.indexes().has_scale(object);
            if has_part { own_transform(document, id) } else { None }
        };
        let values = Vec::from_iter(
            query::selection_summary(document).selected.iter().filter_map(|id| Some(*part(&mut of(document, *id)?))),
        );
        let value = |axis: usize| shared(values.iter().map(|value| value[axis]));
        let edit = match (number.name, units) {
            _ if values.is_empty() => None,
            ("Position", _) => number.lengths(ui, help, units, value),
            ("Rotation", Units::Map) => {
                angles(ctx, ui);
                None
            }
            _ => number.triple(ui, help, |axis| value(units.axis(axis))).map(|(axis, value)| (units.axis(axis), value)),
        };
        if let Some((axis, value)) = edit {
            ctx.edit_field(number.name, move |tx| {
                let ids = tx.selection().iter().copied().filter(|id| of(tx, *id).is_some()).collect();
                ops::change_transforms(tx, ids, |transform| part(transform)[axis] = value)
            });
        }
    }
}

/// A rotation as a map has it.
fn angles(ctx: &EditorContext, ui: &mut Ui) {
    let (document, field) = (ctx.document(), Number { name: "Angles", unit: "", speed: 1.0, range: -360.0..=360.0 });
    let transforms = query::selection_summary(document).selected.iter().filter_map(|id| own_transform(document, *id));
    let all = Vec::from_iter(transforms.map(|transform| Units::angles_of(&transform)));
    let help = "Pitch, yaw and roll, in degrees. With a yaw of 0 it faces along X.";
    if let Some((part, degrees)) =
        field.several(ui, help, &["pitch", "yaw", "roll"], |part| shared(all.iter().map(|own| own[part])))
    {
        ctx.edit_field("Rotation", move |tx| {
            let ids = tx.selection().iter().copied().filter(|id| own_transform(tx, *id).is_some()).collect();
            ops::change_transforms(tx, ids, |transform| {
                let mut angles = Units::angles_of(transform);
                angles[part] = degrees;
                transform.set_orientation(Units::orientation_of(angles));
            })
        });
    }
}

/// Which layer the selection is on.
fn layer(ctx: &EditorContext, ui: &mut Ui) {
    let document = ctx.document();
    let layers = document.indexes().groups.layers();
    if layers.is_empty() {
        return;
    }
    let named = layers.iter().map(|(id, layer)| (id.to_string(), layer.label(document.schemas()).to_owned()));
    let options: Vec<_> = std::iter::once((String::new(), "Default".into())).chain(named).collect();
    let of = |id: &Id| document.tree().lineage(*id).find(|(_, object)| object.is_layer()).map(|(id, _)| id);
    let current = shared(query::selection_summary(document).selected.iter().map(of))
        .map(|layer| layer.map(|id| id.to_string()).unwrap_or_default());
    if let Some(chosen) = row(ui, "Layer", "", |ui| fields::choice(ui, "On layer", current.as_deref(), &options)) {
        let layer = layers.iter().map(|(id, _)| *id).find(|id| id.to_string() == chosen);
        ctx.edit(move |document| document.transact(|tx| ops::move_selected_into(tx, layer)));
    }
}
