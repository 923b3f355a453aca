//! The properties of the selection. With several objects, an edit goes to all that have that property.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::Ui;
use glam::{DQuat, DVec3};
use lucide_icons::Icon;
use transom_document::Motion;
use transom_document::tools::short;
use transom_formats::level::{Kind, Object, Placement};
use transom_formats::{AssetKind, ClassSchema, MAX_COORDINATE, Transform};

use super::Focus;
use super::fields::{self, MIXED, Number, row, shared};
use crate::ui::widgets::{self, counted, heading, object_icon};
use crate::ui::{App, theme};

const ANYWHERE: std::ops::RangeInclusive<f64> = -MAX_COORDINATE..=MAX_COORDINATE;

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let document = app.document();
    let objects: Vec<Arc<Object>> =
        document.selection().iter().filter_map(|id| document.level().get(*id).cloned()).collect();
    if objects.is_empty() {
        return widgets::empty_state(ui, Icon::MousePointerClick, "Select something to edit it.");
    }
    // Another selection gets other widgets, so that a half-typed value never lands on it.
    let identity = (document.selection().first().copied(), document.selection().last().copied(), objects.len());
    ui.push_id(identity, |ui| {
        name(app, ui, &objects);
        transform(app, ui, &objects);
        brushes(app, ui, &objects);
        models(app, ui, &objects);
        let classes = objects
            .iter()
            .filter_map(|it| if let Kind::Entity(entity) = &it.kind { Some(entity.class.as_str()) } else { None });
        let schemas = app.document().schemas().clone();
        for class in classes.collect::<BTreeSet<_>>() {
            match schemas.class(class) {
                Some(class) => drop(ui.push_id(&class.name, |ui| entities(app, ui, &objects, class))),
                None => unknown_class(ui, class),
            }
        }
    });
}

fn name(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    let schemas = app.document().schemas().clone();
    let common = shared(objects.iter().map(|object| &object.name));
    let mut text = common.cloned().unwrap_or_default();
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
        let field = egui::TextEdit::singleline(&mut text)
            .hint_text(hint)
            .margin(egui::Margin::symmetric(6, 5))
            .desired_width(f32::INFINITY);
        let response = ui.add(field).accessible_name("Name");
        if app.level.panels.take_focus(Focus::Name) {
            widgets::focus_and_select(&response, 0..text.chars().count());
        }
        if response.changed() {
            app.edit_field("Rename", |document| document.change_selected(|object| object.name.clone_from(&text)));
        }
    });
    if objects.len() > 1 {
        ui.weak(format!("{} objects. A change goes to all that have the property.", objects.len()));
    }
}

fn transform(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    type Part = fn(&mut Transform) -> &mut DVec3;
    type Applies = fn(&Object) -> bool;
    let scales = |object: &Object| matches!(object.kind, Kind::Model(_));
    let parts: [(Number, Part, Applies); 3] = [
        (Number { name: "Position", unit: "", speed: 0.02, range: ANYWHERE }, |it| &mut it.position, |_| true),
        (Number { name: "Rotation", unit: "", speed: 1.0, range: -360.0..=360.0 }, |it| &mut it.rotation, |_| true),
        (Number { name: "Scale", unit: "", speed: 0.01, range: -1e4..=1e4 }, |it| &mut it.scale, scales),
    ];
    if objects.iter().any(|object| object.transform().is_some()) {
        heading(ui, "Transform");
    }
    for (number, part, applies) in parts {
        let values =
            || objects.iter().filter(|object| applies(object)).filter_map(|object| object.transform().copied());
        if values().next().is_some()
            && let Some((axis, value)) = number.triple(ui, |axis| shared(values().map(|mut it| part(&mut it)[axis])))
        {
            let set = |object: &mut Object| {
                let applies = applies(object);
                object.transform_mut().into_iter().filter(|_| applies).for_each(|it| part(it)[axis] = value);
            };
            app.edit_field(number.name, |document| document.change_selected(set));
        }
    }
}

fn brushes(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    let faces = || {
        objects
            .iter()
            .filter_map(|it| if let Kind::Brush(brush) = &it.kind { Some(&brush.faces) } else { None })
            .flatten()
    };
    let document = app.document();
    let solids = document.selection().iter().filter_map(|id| Some((*id, document.solid(*id)?.extent())));
    let extents: Vec<_> = solids.collect();
    if extents.is_empty() {
        return;
    }
    heading(ui, "Brush");
    let corner = Number { name: "Corner", unit: "", speed: 0.02, range: ANYWHERE };
    let corner = corner.triple(ui, |axis| shared(extents.iter().map(|(_, [min, _])| min[axis])));
    let size = Number { name: "Size", unit: "", speed: 0.02, range: 0.001..=MAX_COORDINATE };
    let size = size.triple(ui, |axis| shared(extents.iter().map(|(_, [min, max])| (*max - *min)[axis])));
    if let Some((axis, value)) = corner.or(size) {
        let motion = |[min, max]: [DVec3; 2]| match corner {
            Some(_) => Motion::Move(DVec3::AXES[axis] * (value - min[axis])),
            None => {
                let factors = DVec3::ONE + DVec3::AXES[axis] * (value / (max - min)[axis] - 1.0);
                Motion::Scale { pivot: min, frame: DQuat::IDENTITY, factors }
            }
        };
        app.edit_field(if corner.is_some() { "Move" } else { "Resize" }, |document| {
            let moved = extents
                .iter()
                .filter_map(|(id, extent)| Some((*id, motion(*extent).applied_to(document.object(*id)?))));
            document.put(moved.collect::<Vec<_>>())
        });
    }
    let material = shared(faces().map(|face| &face.material));
    if let Some(material) =
        row(ui, "Material", "", |ui| fields::asset(app, ui, "Material", AssetKind::Material, material))
    {
        app.edit_field("Paint", |document| extents.iter().try_for_each(|(id, _)| document.paint(*id, None, &material)));
    }
}

fn change_models(app: &mut App, label: &str, change: impl Fn(&mut Placement)) {
    let change = |object: &mut Object| {
        if let Kind::Model(placement) = &mut object.kind {
            change(placement);
        }
    };
    app.edit_field(label, |document| document.change_selected(change));
}

fn models(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>]) {
    let all =
        || objects.iter().filter_map(|it| if let Kind::Model(placement) = &it.kind { Some(placement) } else { None });
    let Some(first) = all().next() else { return };
    heading(ui, "Model");
    let path = shared(all().map(|it| &it.model));
    if let Some(path) = row(ui, "File", "", |ui| fields::asset(app, ui, "Model file", AssetKind::Model, path)) {
        change_models(app, "Change model", |it| (it.model, it.clip) = (path.clone(), String::new()));
    }
    let model = app.document().assets().model(&first.model);
    if path.is_some() && !(model.clips.is_empty() && first.clip.is_empty()) {
        let clips = model.clips.iter().map(|clip| (clip.name.clone(), clip.name.clone()));
        let options: Vec<_> = std::iter::once((String::new(), "None (rest pose)".into())).chain(clips).collect();
        let clip = shared(all().map(|it| it.clip.as_str()));
        if let Some(clip) =
            row(ui, "Clip", "The animation that it plays.", |ui| fields::choice(ui, "Clip", clip, &options))
        {
            change_models(app, "Change clip", |it| it.clip.clone_from(&clip));
        }
    }
    if path.is_some() && model.skins.len() > 1 {
        let number = Number { name: "Skin", unit: "", speed: 0.05, range: 0.0..=model.skins.len() as f64 - 1.0 };
        let skin = shared(all().map(|it| f64::from(it.skin)));
        if let Some(skin) =
            row(ui, "Skin", "Which set of materials it wears.", |ui| number.show(ui, ui.available_width(), skin))
        {
            change_models(app, "Change skin", |it| it.skin = skin.round() as u32);
        }
    }
    let help = "Whether the player and particles collide with it.";
    if let Some(solid) = row(ui, "Solid", help, |ui| fields::flag(ui, "Solid", shared(all().map(|it| it.solid)))) {
        change_models(app, "Change solidity", |it| it.solid = solid);
    }
    if let Some(bounds) = model.bounds(None).valid().filter(|_| objects.len() == 1) {
        let size = (bounds.size().as_dvec3() * first.transform.scale.abs())
            .to_array()
            .map(|side| short((side * 100.0).round() / 100.0));
        let facts = format!("{} m  ·  {}", size.join(" × "), counted(model.stored_triangles, "triangle", "triangles"));
        ui.label(egui::RichText::new(facts).small().weak());
    }
}

fn entities(app: &mut App, ui: &mut Ui, objects: &[Arc<Object>], class: &ClassSchema) {
    let all = || {
        objects
            .iter()
            .filter_map(|it| if let Kind::Entity(entity) = &it.kind { Some(entity) } else { None })
            .filter(|it| it.class == class.name)
    };
    heading(ui, &class.label);
    for property in &class.properties {
        if let Some(value) = fields::property(app, ui, property, shared(all().map(|it| property.value(&it.properties))))
        {
            let set = |object: &mut Object| match &mut object.kind {
                Kind::Entity(entity) if entity.class == class.name => {
                    property.store(&mut entity.properties, value.clone())
                }
                _ => {}
            };
            app.edit_field(&format!("Change {}", property.label.to_lowercase()), |document| {
                document.change_selected(set)
            });
        }
    }
    ui.label(egui::RichText::new(&class.help).small().weak());
}

fn unknown_class(ui: &mut Ui, class: &str) {
    heading(ui, class);
    ui.weak("This class is unknown. Its properties are kept as they are.");
}
