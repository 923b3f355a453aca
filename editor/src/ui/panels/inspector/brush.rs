//! Brushes, whatever holds them, and their faces.

use egui::Ui;
use glam::{DQuat, DVec3};
use transom_core::{AssetKind, Id, MAX_COORDINATE, Role};
use transom_document::storage::saves_as_map;
use transom_document::{FaceView, Motion, ops, query};
use transom_level::{Brush, Face, Kind};

use super::{ANYWHERE, own_transform};
use crate::ui::command_id::CommandId;
use crate::ui::commands::{text_button, tool_button};
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row, shared};
use crate::ui::widgets::{counted, heading};

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui) {
    bounds(ctx, ui);
    let document = ctx.document();
    let own = query::selection_summary(document)
        .affected
        .iter()
        .filter(|id| query::is_edited_with_selection(document, **id) && document.shapes().solid(**id).is_some());
    let brushes = Vec::from_iter(own.filter_map(|id| document.indexes().brush(*id)));
    // In a map its class says what an entity's brushes are.
    let is_of_entity = |id: &Id| document.tree().owner(*id).is_some();
    if brushes.is_empty()
        || saves_as_map(document) && query::selection_summary(document).affected.iter().any(is_of_entity)
    {
        return;
    }
    let (detail, solid) =
        (shared(brushes.iter().map(|brush| brush.detail)), shared(brushes.iter().map(|brush| brush.solid)));
    // A tick under water or a trigger would be untrue.
    let can_collide = brushes.iter().any(|brush| brush.content().collides());
    let help = "Detail neither seals the level nor divides it for visibility. The rest is structural.";
    flag(ctx, ui, ["Detail", help], detail, |brush| &mut brush.detail);
    if can_collide {
        flag(ctx, ui, ["Collides", "Off lets everything pass. Water and triggers never collide."], solid, |brush| {
            &mut brush.solid
        });
    }
    let (angle, help) =
        (shared(brushes.iter().map(|brush| brush.smooth)), "Faces that meet at up to this angle are shaded as one.");
    let smooth = Number {
        name: "Smooth",
        unit: if angle == Some(0.0) { "(flat)" } else { "°" },
        speed: 0.5,
        range: 0.0..=Brush::MAX_SMOOTH,
    };
    if !saves_as_map(document)
        && let Some(angle) = row(ui, smooth.name, help, |ui| smooth.show(ui, ui.available_width(), angle))
    {
        ctx.edit_field(smooth.name, move |tx| {
            tx.change(query::selected_brushes(tx), |object| {
                object.brush_mut().into_iter().for_each(|brush| brush.smooth = angle)
            })
        });
    }
}

fn flag(
    ctx: &EditorContext,
    ui: &mut Ui,
    [name, help]: [&str; 2],
    value: Option<bool>,
    field: fn(&mut Brush) -> &mut bool,
) {
    if let Some(on) = row(ui, name, help, |ui| fields::flag(ui, name, value)) {
        ctx.edit_field(name, move |tx| {
            tx.change(query::selected_brushes(tx), |object| {
                object.brush_mut().into_iter().for_each(|brush| *field(brush) = on)
            })
        });
    }
}

fn bounds(ctx: &EditorContext, ui: &mut Ui) {
    let (document, survey) = (ctx.document(), query::selection_summary(ctx.document()));
    let boxed = survey.selected.iter().filter(|id| own_transform(document, **id).is_none());
    let extent =
        |id: &Id| survey.holders.get(id).map(|(_, extent)| *extent).or_else(|| document.shapes().extent_of([*id]));
    let extents = Vec::from_iter(boxed.filter_map(extent));
    let kind = if let [id] = survey.selected[..] { document.object(id).map(|object| &object.kind) } else { None };
    let has_own_fields = matches!(kind, Some(Kind::Terrain(_) | Kind::Spline(_) | Kind::Array(_)));
    if extents.is_empty() || has_own_fields {
        return;
    }
    heading(ui, "Bounds");
    // The corner that is least along the axes as they are shown.
    let units = ctx.units();
    let least = move |[min, max]: [DVec3; 2]| if units.sign(2) < 0.0 { min.with_z(max.z) } else { min };
    let corner = Number { name: "Corner", unit: "", speed: 0.02, range: ANYWHERE };
    let corner = corner.lengths(ui, &format!("Its least X, Y and Z, in {}.", units.name()), units, |axis| {
        shared(extents.iter().map(|extent| least(*extent)[axis]))
    });
    let size = Number { name: "Size", unit: "", speed: 0.02, range: 0.001..=MAX_COORDINATE };
    let help = format!("In {}. The corner stays where it is, and textures do not stretch.", units.name());
    let size = size.lengths(ui, &help, units, |axis| shared(extents.iter().map(|[min, max]| (*max - *min)[axis])));
    let Some((axis, value)) = corner.or(size) else { return };
    let motion = move |[min, max]: [DVec3; 2]| match corner {
        Some(_) => Motion::Move(DVec3::AXES[axis] * (value - least([min, max])[axis])),
        None => {
            let factors = DVec3::ONE + DVec3::AXES[axis] * (value / (max - min)[axis] - 1.0);
            Motion::Scale { pivot: least([min, max]), frame: DQuat::IDENTITY, factors }
        }
    };
    ctx.edit_field(if corner.is_some() { "Move" } else { "Resize" }, move |tx| {
        let boxed = tx.selection().iter().copied().filter(|id| own_transform(tx, *id).is_none());
        let extents = boxed.filter_map(|id| Some((id, tx.shapes().extent_of(tx.tree().families([id]))?)));
        Vec::from_iter(extents).into_iter().try_for_each(|(id, extent)| match corner {
            Some(_) => ops::apply_motion(tx, [id], motion(extent)),
            None => ops::resize(tx, id, motion(extent)),
        })
    });
}

fn change_faces(ctx: &EditorContext, label: &str, change: impl Fn(&mut Face, &FaceView) + 'static) {
    ctx.edit_field(label, |tx| ops::change_faces(tx, query::affected_faces(tx), change));
}

/// The selected faces, or all those of the selected brushes.
pub(super) fn faces(ctx: &EditorContext, ui: &mut Ui) {
    let (document, ids) = (ctx.document(), &query::selection_summary(ctx.document()).faces);
    let of_meshes = (query::selection_summary(document).selected.iter()).filter_map(|id| {
        if let Kind::Mesh(sheet) = &document.object(*id)?.kind { Some(&sheet.material) } else { None }
    });
    let found = Vec::from_iter(ids.iter().filter_map(|id| document.indexes().face(*id)));
    let faces = || found.iter().copied();
    let mut materials = faces().map(|face| &face.material).chain(of_meshes).peekable();
    if materials.peek().is_none() {
        return;
    }
    let (material, role) = (shared(materials).cloned(), shared(faces().map(|face| face.role.name())));
    let numbers: [Read; 5] = [
        |face| face.u.offset,
        |face| face.v.offset,
        |face| face.u.texel_size(),
        |face| face.v.texel_size(),
        |face| (face.texture_angle() * 1e4).round() / 1e4,
    ];
    type Read = fn(&Face) -> f64;
    let [offset_u, offset_v, scale_u, scale_v, angle] = numbers.map(|read| shared(faces().map(read)));
    let texel = query::usual_texel(document);
    let scales = [scale_u, scale_v].map(|size| size.map(|size| size / texel));

    let has_faces = !ids.is_empty();
    heading(
        ui,
        &match (has_faces, query::selection_summary(document).is_vast) {
            (false, _) => "Mesh".into(),
            (true, true) => "Faces".into(),
            (true, false) => counted(ids.len(), "face", "faces"),
        },
    );
    if let Some(material) =
        row(ui, "Material", "", |ui| fields::asset(ctx, ui, "Material", AssetKind::Material, material.as_ref()))
    {
        ctx.edit_field("Paint", move |tx| ops::paint_selected(tx, &material));
    }
    if !has_faces {
        return;
    }
    let roles = Role::ALL.map(|role| (role.name().to_owned(), role.name()[..1].to_uppercase() + &role.name()[1..]));
    let help = "How it is drawn and whether it collides. Painting sets it from the material's name.";
    let chosen = row(ui, "Role", help, |ui| fields::choice(ui, "Role", role, &roles));
    if let Some(role) = Role::ALL.into_iter().find(|role| Some(role.name()) == chosen.as_deref()) {
        change_faces(ctx, "Change role", move |face, _| face.role = role);
    }
    let offset = Number { name: "Offset", unit: "", speed: 0.5, range: -1e9..=1e9 };
    if let Some((axis, value)) = offset.several(ui, "In texels.", &["U", "V"], |axis| [offset_u, offset_v][axis]) {
        change_faces(ctx, "Offset texture", move |face, _| [&mut face.u, &mut face.v][axis].offset = value);
    }
    let scale =
        Number { name: if document.is_map() { "Scale" } else { "Tiling" }, unit: "", speed: 0.01, range: -1e4..=1e4 };
    let help = format!("The texture's scale: 1 is {} texels a metre.", texel.recip());
    if let Some((axis, value)) = scale.several(ui, &help, &["U", "V"], |axis| scales[axis]) {
        change_faces(ctx, "Scale texture", move |face, _| {
            let uv = if axis == 0 { &mut face.u } else { &mut face.v };
            uv.scale = value * texel * uv.axis.length();
        });
    }
    let turn = Number { name: "Turn", unit: "°", speed: 1.0, range: -360.0..=360.0 };
    if let Some(value) = row(ui, "Turn", "Counter-clockwise.", |ui| turn.show(ui, ui.available_width(), angle)) {
        change_faces(ctx, "Turn texture", move |face, view| {
            face.turn_texture(view.center, value - face.texture_angle())
        });
    }
    let (help, size) = ("The size of its lightmap's texels.", shared(faces().map(|face| face.light_texel)));
    let unit = if size == Some(0.0) { "(the level's)" } else { "m" };
    let texel = Number { name: "Light texel", unit, speed: 0.01, range: 0.0..=Face::MAX_LIGHT_TEXEL };
    if !saves_as_map(document)
        && let Some(value) = row(ui, "Light texel", help, |ui| texel.show(ui, ui.available_width(), size))
    {
        change_faces(ctx, "Change light texel", move |face, _| face.light_texel = value);
    }
    row(ui, "", "", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        text_button(ctx, ui, CommandId::FIT_TEXTURE, "Fit");
        text_button(ctx, ui, CommandId::RESET_TEXTURE, "Reset");
        for id in
            [CommandId::FLIP_TEXTURE_ACROSS, CommandId::FLIP_TEXTURE_UPSIDE_DOWN, CommandId::TURN_TEXTURE_90_RIGHT]
        {
            tool_button(ctx, ui, id);
        }
    });
    row(ui, "", "", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        text_button(ctx, ui, CommandId::UV_VIEW, "UV view");
        if faces().any(|face| !document.assets().material(&face.material).trims.is_empty()) {
            text_button(ctx, ui, CommandId::FIT_TRIM, "Fit trim");
        }
    });
}
