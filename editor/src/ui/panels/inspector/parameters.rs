//! Shapes, splines and arrays, whose parameters stay editable; and patches.

use std::sync::Arc;

use egui::Ui;
use lucide_icons::Icon;
use transom_core::{ClassSchema, Id, Properties, PropertySchema};
use transom_document::ops;
use transom_document::tools::Tool;
use transom_interop::map::patch_size;
use transom_level::array::Layout;
use transom_level::parameters::SIDES;
use transom_level::spline::{HEIGHT, PROFILE, Point, Purpose, WIDTH};
use transom_level::{Array, Kind, Object, Spline};

use super::ANYWHERE;
use crate::ui::command_id::CommandId;
use crate::ui::commands::{labelled_button, text_button};
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row, shared};
use crate::ui::widgets::{self, counted, heading};

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, objects: &[Arc<Object>]) {
    if let (Some(id), [object]) = (ctx.document().selection().first(), objects) {
        match &object.kind {
            Kind::Spline(own) => spline(ctx, ui, *id, own),
            Kind::Array(own) => array(ctx, ui, *id, own),
            Kind::Mesh(sheet) => patch_size(sheet).into_iter().for_each(|size| patch(ctx, ui, size)),
            _ => {}
        }
    }
    let all = objects.iter().map(|object| object.parameters().filter(|_| object.foliage().is_none()));
    let all: Vec<_> = all.collect::<Option<_>>().unwrap_or_default();
    let Some(schema) = shared(all.iter().map(|(schema, _)| &schema.name)).map(|_| all[0].0) else { return };
    for group in schema.properties.chunk_by(|a, b| a.group == b.group) {
        heading(ui, &group[0].group);
        for property in group.iter().filter(|property| all.iter().any(|own| applies(property, *own))) {
            let value = shared(all.iter().map(|(_, stored)| property.value(stored)));
            if let Some(value) = fields::property(ctx, ui, property, value.as_deref()) {
                ctx.edit_field(&format!("Change {}", property.label.to_lowercase()), move |tx| {
                    ops::set_parameter(tx, tx.selection().clone(), &property.name, &value)
                });
            }
        }
    }
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        if objects.iter().any(|object| object.array().is_some()) {
            text_button(ctx, ui, CommandId::OPEN_GROUP_OR_PREFAB, "Edit the source");
        }
        if ops::can_make_plain(ctx.document()) {
            labelled_button(ctx, ui, CommandId::MAKE_PLAIN);
        }
    });
}

/// Only a pipe has sides, and only the other profiles a height.
fn applies(property: &PropertySchema, (schema, stored): (&ClassSchema, &Properties)) -> bool {
    let unused: &[&str] = match schema.get(PROFILE, stored).as_str() {
        "" => &[],
        "pipe" => &[HEIGHT.name()],
        "own" => &[SIDES.name(), WIDTH.name(), HEIGHT.name()],
        _ => &[SIDES.name()],
    };
    !unused.contains(&property.name.as_str())
}

fn spline(ctx: &EditorContext, ui: &mut Ui, id: Id, spline: &Spline) {
    let length = ctx.units().rough_length(spline.curve().length() as f32);
    heading(ui, &format!("Spline of {}, {length}", counted(spline.points.len(), "point", "points")));
    let purposes = Purpose::ALL.map(|purpose| (purpose.schema().name.clone(), purpose.schema().label.clone()));
    let schema = spline.purpose.schema();
    let chosen = row(ui, "Use", &schema.help, |ui| fields::choice(ui, "Use", Some(&schema.name), &purposes));
    if let Some(purpose) = Purpose::ALL.into_iter().find(|purpose| Some(&purpose.schema().name) == chosen.as_ref()) {
        ctx.edit(move |document| document.transact(|tx| ops::set_purpose(tx, id, purpose)));
    }
    if let Some(closed) =
        row(ui, "Closed", "Its last point leads to its first.", |ui| fields::flag(ui, "Closed", Some(spline.closed)))
    {
        ctx.edit_field("Close spline", move |tx| ops::change_spline(tx, id, |spline| spline.closed = closed));
    }
    ui.horizontal_wrapped(|ui| {
        if ctx.tools.options.tool != Tool::Spline {
            text_button(ctx, ui, CommandId::EDIT_SPLINES, "Edit points");
        }
        if widgets::button(ui, Icon::ArrowDownToLine, "Lay on the ground").clicked() {
            ctx.edit(move |document| document.transact(|tx| ops::lay_on_ground(tx, id)));
        }
        if widgets::button(ui, Icon::ArrowLeftRight, "Reverse").clicked() {
            ctx.edit(move |document| {
                document.edit("Reverse spline", |tx| ops::change_spline(tx, id, |spline| spline.points.reverse()))
            });
        }
    });
    let picked = ctx.tools.spline_point().and_then(|index| Some((index, spline.points.get(index)?)));
    let Some((index, before)) = picked else { return };
    heading(ui, &format!("Point {}", index + 1));
    let (mut point, position) = (before.clone(), Number { name: "Point", unit: "", speed: 0.02, range: ANYWHERE });
    if let Some((axis, value)) = position.lengths(ui, "", ctx.units(), |axis| Some(before.position[axis])) {
        point.position[axis] = value;
    }
    let corner =
        row(ui, "Corner", "The curve turns sharply here.", |ui| fields::flag(ui, "Corner", Some(point.corner)));
    point.corner = corner.unwrap_or(point.corner);
    if spline.purpose.shapes_ground() {
        let width = Number { name: "Width here", unit: "×", speed: 0.01, range: Point::WIDTHS };
        let edited = row(ui, width.name, "", |ui| width.show(ui, ui.available_width(), Some(point.width)));
        point.width = edited.unwrap_or(point.width);
    }
    if point != *before {
        ctx.edit_field("Change point", move |tx| {
            ops::change_spline(tx, id, |spline| {
                spline.points.get_mut(index).into_iter().for_each(|own| own.clone_from(&point))
            })
        });
    }
}

fn array(ctx: &EditorContext, ui: &mut Ui, id: Id, array: &Array) {
    let (name, help) = match array.layout {
        Layout::Line => ("Offset", "From each copy to the next."),
        Layout::Circle => ("Centre", "From the source."),
        Layout::Spline => return,
    };
    let offset = Number { name, unit: "", speed: 0.02, range: ANYWHERE };
    if let Some((axis, value)) = offset.lengths(ui, help, ctx.units(), |axis| Some(array.offset[axis])) {
        ctx.edit_field("Change array", move |tx| {
            tx.change([id], |object| {
                if let Kind::Array(array) = &mut object.kind {
                    array.offset[axis] = value;
                }
            })
        });
    }
}

fn patch(ctx: &EditorContext, ui: &mut Ui, [columns, rows]: [usize; 2]) {
    heading(ui, &format!("Patch of {columns} × {rows} control points"));
    ui.horizontal_wrapped(|ui| {
        text_button(ctx, ui, CommandId::EDIT_VERTICES, "Reshape");
        text_button(ctx, ui, CommandId::MORE_PATCH_COLUMNS, "More columns");
        text_button(ctx, ui, CommandId::MORE_PATCH_ROWS, "More rows");
        text_button(ctx, ui, CommandId::FLIP_PATCH, "Flip");
    });
}
