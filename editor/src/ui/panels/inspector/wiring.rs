//! An entity's wires, and what drives it.

use egui::{RichText, Ui};
use lucide_icons::Icon;
use transom_core::{ClassSchema, Id, Signal};
use transom_document::{Document, ops, query};
use transom_level::{MAX_DELAY, Target, Wire};

use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, row};
use crate::ui::panels::links::{self, Pick};
use crate::ui::theme;
use crate::ui::widgets::{self, Row, heading, object_icon};

const MAX_LISTED: usize = 100;

/// The wire whose fields show: its entity, and its index there.
pub(super) type OpenWire = Option<(Id, usize)>;

fn target_pick(document: &Document, target: &Target) -> Pick<Target> {
    let pick = |icon, text: &str| Pick::new(target.clone(), icon, text);
    match target {
        Target::Id(id) => Pick::object(document, *id, target.clone()),
        Target::Name(name) => {
            pick(Icon::TextSearch, &if name.is_empty() { "By name…".into() } else { format!("Named {name}") })
        }
        Target::Itself => pick(Icon::RotateCcw, "Itself"),
        Target::Activator => pick(Icon::Pointer, "The activator"),
        Target::Player => pick(Icon::PersonStanding, "The player"),
    }
}

/// Those that any of a wire's receivers may take.
fn inputs<'a>(document: &'a Document, sender: Id, wire: &Wire) -> Vec<&'a Signal> {
    let schemas = document.schemas();
    let classes: Vec<&ClassSchema> = match wire.to {
        Target::Player => vec![&schemas.player],
        Target::Activator => schemas.built_in("prop").into_iter().chain([&schemas.player]).collect(),
        _ => document
            .indexes()
            .links
            .receivers(sender, wire)
            .into_iter()
            .filter_map(|id| document.indexes().class_of(id))
            .collect(),
    };
    let mut seen = std::collections::HashSet::new();
    classes.into_iter().flat_map(|class| &class.inputs).filter(|input| seen.insert(&input.name)).collect()
}

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui, id: Id, open_wire: &mut OpenWire) {
    let document = ctx.document();
    let Some((class, entity)) = document.indexes().class_of(id).cloned().zip(document.indexes().entity(id).cloned())
    else {
        return;
    };
    let inherited = ops::inherited_wire_count(document, id);
    if !class.outputs.is_empty() || !entity.wires.is_empty() {
        heading(ui, "Sends");
    }
    for (index, wire) in entity.wires.iter().enumerate() {
        let Some(own) = index.checked_sub(inherited) else {
            ui.add_enabled_ui(false, |ui| summary(ctx.document(), ui, wire, false));
            continue;
        };
        let is_open = *open_wire == Some((id, index));
        let (is_removed, is_clicked) = widgets::line(ui, |ui| {
            let is_removed = widgets::small_button(ui, Icon::X, &format!("Remove wire {}", index + 1), false).clicked();
            (is_removed, summary(ctx.document(), ui, wire, is_open))
        });
        if is_removed || is_clicked {
            *open_wire = (!is_open && !is_removed).then_some((id, index));
        }
        if is_removed {
            ctx.edit_field("Remove wire", move |tx| ops::change_wires(tx, id, |wires| drop(wires.remove(own))));
        } else if let Some(edited) =
            is_open.then(|| ui.push_id(index, |ui| form(ctx.document(), ui, id, &class, wire)).inner).flatten()
        {
            ctx.edit_field("Change wire", move |tx| ops::change_wires(tx, id, |wires| wires[own] = edited.clone()));
        }
    }
    if let Some(output) = class.outputs.first() {
        let add = Pick::new((), Icon::Plus, "Add a wire to…");
        if let Some(to) = links::picker(ui, "Add a wire", add, || targets(ctx.document(), id)) {
            let wire = aimed(ctx.document(), id, Wire::new(&output.name, to, ""));
            ctx.edit_field("Add wire", move |tx| ops::change_wires(tx, id, |wires| wires.push(wire.clone())));
            *open_wire = Some((id, entity.wires.len()));
        }
    }
    drivers(ctx, ui, id);
    if !entity.wires.is_empty() && widgets::button(ui, Icon::Workflow, "Show as a graph").clicked() {
        ctx.reveal(crate::ui::layout::PanelId::Wiring);
    }
}

fn summary(document: &Document, ui: &mut Ui, wire: &Wire, selected: bool) -> bool {
    let Pick { icon, text: target, .. } = target_pick(document, &wire.to);
    let text = format!("{} → {target}: {}", wire.output, wire.input);
    let note = if wire.delay > 0.0 { format!("{} s", wire.delay) } else { String::new() };
    (Row { selected, note: &note, ..Row::new(icon, &text) })
        .show(ui)
        .on_hover_text(format!("{text}\nClick to edit."))
        .clicked()
}

fn targets(document: &Document, sender: Id) -> Vec<Pick<Target>> {
    let entities =
        links::by_label(document, document.indexes().entities().map(|(id, _)| id).filter(|id| *id != sender));
    let special = [Target::Activator, Target::Player, Target::Itself, Target::Name(String::new())];
    special
        .into_iter()
        .chain(entities.into_iter().map(Target::Id))
        .map(|target| target_pick(document, &target))
        .collect()
}

/// With an input that its target takes, if it had none.
fn aimed(document: &Document, sender: Id, wire: Wire) -> Wire {
    let offered = inputs(document, sender, &wire);
    let usual =
        document.indexes().links.receivers(sender, &wire).first().and_then(|id| ops::usual_input(document, *id));
    let fitting = offered.iter().copied().find(|input| input.name == wire.input).or(usual).or(offered.first().copied());
    Wire { input: fitting.map_or(wire.input.clone(), |input| input.name.clone()), ..wire }
}

fn signal<'a>(ui: &mut Ui, name: &str, current: &str, all: impl IntoIterator<Item = &'a Signal>) -> Option<String> {
    let combo = fields::drop_down(ui, name, current).height(400.0);
    let shown = combo.show_ui(ui, |ui| {
        let clicked = all.into_iter().filter(|signal| {
            ui.selectable_label(signal.name == current, &signal.name).on_hover_text(&signal.help).clicked()
        });
        clicked.last().map(|signal| signal.name.clone())
    });
    shown.response.accessible_name(name);
    shown.inner.flatten()
}

fn form(document: &Document, ui: &mut Ui, sender: Id, class: &ClassSchema, before: &Wire) -> Option<Wire> {
    let mut wire = before.clone();
    let frame = egui::Frame::new().fill(theme::RAISED.gamma_multiply(0.5)).corner_radius(4).inner_margin(6);
    frame.show(ui, |ui| {
        let help = class.output(&wire.output).map_or("", |output| &output.help);
        wire.output = row(ui, "When", help, |ui| signal(ui, "Output", &wire.output, &class.outputs))
            .unwrap_or(wire.output.clone());
        let Pick { icon, text, .. } = target_pick(document, &wire.to);
        let mut to = row(ui, "To", "", |ui| {
            links::picker(ui, "Target", Pick::new((), icon, &text), || targets(document, sender))
        });
        if let Target::Name(name) = &wire.to {
            let hint = "Door*";
            to = to.or(row(ui, "Name", "A * stands for any text.", |ui| {
                fields::text(ui, "Target name", Some(name), hint, &[])
            })
            .map(Target::Name));
        }
        if let Some(to) = to {
            wire = aimed(document, sender, Wire { to, ..wire.clone() });
        }
        let offered = inputs(document, sender, &wire);
        let help = offered.iter().find(|input| input.name == wire.input).map_or("", |input| &input.help);
        wire.input = row(ui, "Send", help, |ui| signal(ui, "Input", &wire.input, offered.iter().copied()))
            .unwrap_or(wire.input.clone());
        let clips = document
            .indexes()
            .links
            .receivers(sender, &wire)
            .first()
            .map(|id| links::clips_of(document, *id))
            .unwrap_or_default();
        let value = row(ui, "Value", "Empty passes on the output's own.", |ui| {
            fields::text(ui, "Wire value", Some(&wire.value), "", &clips)
        });
        wire.value = value.unwrap_or(wire.value.clone());
        let mut number = |label, help, number: Number, value| {
            row(ui, label, help, |ui| number.show(ui, ui.available_width(), Some(value))).unwrap_or(value)
        };
        wire.delay =
            number("Delay", "", Number { name: "Delay", unit: "s", speed: 0.02, range: 0.0..=MAX_DELAY }, wire.delay);
        let limit =
            Number {
                name: "Limit", unit: if wire.limit == 0 { "(none)" } else { "×" }, speed: 0.05, range: 0.0..=1e6
            };
        wire.limit =
            number("Limit", "How often it may fire: 1 for once only, and 0 for no limit.", limit, wire.limit.into())
                .round() as u32;
        ui.label(RichText::new(help).small().weak());
    });
    Some(wire).filter(|wire| wire != before)
}

fn drivers(ctx: &EditorContext, ui: &mut Ui, id: Id) {
    let document = ctx.document();
    let wired = document
        .indexes()
        .links
        .drivers(id)
        .into_iter()
        .map(|(from, wire)| (from, format!("{} → {}", wire.output, wire.input)));
    let label = |namer: Id, key: &str| Some(document.indexes().class_of(namer)?.property(key)?.label.to_lowercase());
    let (followers, namers): (Vec<_>, Vec<_>) =
        document.indexes().links.namers(id).into_iter().partition(|namer| namer.1 == ClassSchema::FOLLOWS);
    let followers = followers.into_iter().map(|(id, _)| (id, "moves with it".into())).take(MAX_LISTED).collect();
    let named = namers.into_iter().filter_map(|(namer, key)| Some((namer, format!("{} → this", label(namer, key)?))));
    let all = wired.chain(named).take(MAX_LISTED).collect();
    others(ctx, ui, "Driven by", all);
    others(ctx, ui, "Followed by", followers);
}

/// Those that only a map's keys make, since one end has no class here.
pub(super) fn key_links(ctx: &EditorContext, ui: &mut Ui, id: Id) {
    let other = |[from, to]: &[Id; 2]| match () {
        _ if *from == id => Some((*to, "its target".into())),
        _ => (*to == id).then(|| (*from, "targets it".into())),
    };
    let all = query::selection_summary(ctx.document()).key_links.iter().filter_map(other).take(MAX_LISTED).collect();
    others(ctx, ui, "Linked by keys", all);
}

/// Each with what it has to do with the selected entity.
fn others(ctx: &EditorContext, ui: &mut Ui, title: &str, all: Vec<(Id, String)>) {
    if !all.is_empty() {
        heading(ui, title);
    }
    for (index, (from, how)) in all.into_iter().enumerate() {
        let Some(object) = ctx.document().object(from) else { continue };
        let text = format!("{}: {how}", ctx.document().indexes().label_of(from));
        let row = ui.push_id((title, index), |ui| Row::new(object_icon(object, ctx.document()), &text).show(ui)).inner;
        if row.on_hover_text("Click to select it.").clicked() {
            ctx.update(move |ctx| ops::select_holder(ctx.document_mut(), from));
        }
    }
}
