//! A map's keys, which are all text, as the typed fields that their class's definition asks for.

mod outputs;
mod values;

use std::collections::BTreeSet;

use egui::{RichText, TextEdit, Ui};
use lucide_icons::Icon;
use transom_core::{Properties, Value};
use transom_interop::game::{Definition, Key};
use transom_interop::map_keys;

use super::fields::{self, MIXED, row, shared};
use crate::ui::context::EditorContext;
use crate::ui::theme;
use crate::ui::typing::{as_typed, focus_next};
use crate::ui::widgets::{self, heading};

#[derive(Clone)]
pub(super) enum KeyChange {
    Set(Value),
    Remove,
    /// Each object keeps its other bits.
    Flag {
        mask: u32,
        is_on: bool,
    },
}

/// A key, and what becomes of it.
pub(super) type KeyEdit = (String, KeyChange);

fn bits_in(text: &str) -> u32 {
    text.trim().parse::<f64>().unwrap_or_default() as i64 as u32
}

impl KeyChange {
    pub fn apply(&self, keys: &mut Properties, key: &str) {
        let old = keys.remove(key);
        let new = match self {
            Self::Set(value) => value.clone(),
            Self::Remove => return,
            Self::Flag { mask, is_on } => {
                let others = old.as_ref().and_then(Value::as_str).map_or(0, bits_in) & !mask;
                (if *is_on { others | mask } else { others }).to_string().into()
            }
        };
        keys.insert(key.into(), new);
    }
}

/// What an object holds outside its keys, and shows elsewhere.
pub(super) const HELD_BY_AN_ENTITY: &[&str] = &["classname", "targetname", "origin"];

/// Of one or several objects of a class, which may be unknown. The keys in `held` get no field unless they are stored.
pub(super) fn show(
    ctx: &EditorContext,
    ui: &mut Ui,
    class: Option<&Definition>,
    all: &[&Properties],
    held: &[&str],
) -> Option<KeyEdit> {
    // A key that repeats is a list, which only the free fields can show.
    let is_text = |key: &str| all.iter().all(|stored| stored.get(key).is_none_or(Value::is_string));
    let defined = class.iter().flat_map(|class| class.keys()).filter(|key| !held.contains(&key.name.as_str()));
    let mut typed = Vec::from_iter(defined.map(|key| (stored_name(key, all), key)).filter(|(name, _)| is_text(name)));
    typed.sort_by_key(|(_, key)| key.value_type == "flags");
    let mut edit = None;
    for (name, key) in &typed {
        edit = ui.push_id(name, |ui| typed_key(ctx, ui, name, key, all)).inner.or(edit);
    }
    let has_outputs = outputs::are_offered(class, all);
    let is_free = |key: &str| {
        key != "classname"
            && !(has_outputs && key == map_keys::CONNECTIONS)
            && typed.iter().all(|(name, _)| *name != key)
    };
    if !typed.is_empty() && all.iter().flat_map(|stored| stored.keys()).any(|key| is_free(key)) {
        heading(ui, "Other keys");
    }
    edit = free(ui, all, is_free).or(edit);
    edit = new_key(ui, class, all).or(edit);
    if let ([one], true) = (all, has_outputs) {
        edit = outputs::show(ctx, ui, class, one).or(edit);
    }
    edit
}

/// A map may spell a key in another letter case than its definition does.
fn stored_name<'a>(key: &'a Key, all: &[&'a Properties]) -> &'a str {
    let names = || all.iter().flat_map(|stored| stored.keys());
    let found = names().find(|name| **name == key.name).or(names().find(|name| name.eq_ignore_ascii_case(&key.name)));
    found.unwrap_or(&key.name)
}

/// A key that is not stored shows its default, faintly.
fn typed_key(ctx: &EditorContext, ui: &mut Ui, name: &str, key: &Key, all: &[&Properties]) -> Option<KeyEdit> {
    let texts = Vec::from_iter(all.iter().map(|stored| stored.get(name).and_then(Value::as_str)));
    if key.value_type == "flags" {
        return values::flags(ui, name, key, &texts).map(|change| (name.into(), change));
    }
    let (is_set, shown) = (texts.iter().any(Option::is_some), shared(texts.iter().copied()));
    let default = if key.default.is_empty() { String::new() } else { format!("\nDefault: {}", key.default) };
    let help = format!("{name}: {}\n{}{default}", key.label, key.help).replace("\n\n", "\n");
    // One that would be cut off says less than the key's own name.
    let label = if key.label.is_empty() || key.label.chars().count() > 12 { name } else { &key.label };
    row(ui, label, help.trim_end_matches([' ', ':', '\n']), |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        let size = egui::vec2(ui.available_width() - theme::ROW_HEIGHT, theme::ROW_HEIGHT);
        let edited = ui.allocate_ui(size, |ui| {
            ui.set_width(size.x);
            ui.multiply_opacity(if is_set { 1.0 } else { 0.6 });
            values::field(ctx, ui, name, key, shown)
        });
        let is_removed = is_set && widgets::small_button(ui, Icon::X, &format!("Remove {name}"), false).clicked();
        edited.inner.map(|text| KeyChange::Set(text.into())).or(is_removed.then_some(KeyChange::Remove))
    })
    .map(|value| (name.into(), value))
}

/// A value that is no text, such as a key that repeats, is edited as JSON.
pub(super) fn free(ui: &mut Ui, all: &[&Properties], is_shown: impl Fn(&str) -> bool) -> Option<KeyEdit> {
    let names: BTreeSet<&String> = all.iter().flat_map(|stored| stored.keys()).filter(|key| is_shown(key)).collect();
    let edits = names.into_iter().filter_map(|key| {
        let value = shared(all.iter().map(|stored| stored.get(key))).flatten();
        let is_text = value.is_none_or(Value::is_string);
        let stored =
            value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).unwrap_or_default();
        let edit = row(ui, key, key, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let (field, text) = as_typed(ui, &format!("Value of {key}"), stored, |ui, text| {
                let field = TextEdit::singleline(text).hint_text(if value.is_none() { MIXED } else { "" });
                ui.add(field.desired_width(ui.available_width() - 24.0))
            });
            let is_changed = field.changed();
            let is_removed = widgets::small_button(ui, Icon::X, &format!("Remove {key}"), false).clicked();
            let parsed = || match serde_json::from_str(&text) {
                Ok(json) if !is_text => json,
                _ => text.as_str().into(),
            };
            is_changed.then(|| KeyChange::Set(parsed())).or(is_removed.then_some(KeyChange::Remove))
        });
        edit.map(|value| (key.clone(), value))
    });
    edits.last()
}

/// One that the class defines begins with its default.
fn new_key(ui: &mut Ui, class: Option<&Definition>, all: &[&Properties]) -> Option<KeyEdit> {
    let key = fields::entered_text(ui, "New key", "", "Add a key, then Enter")?;
    let default = class.and_then(|class| class.key(&key)).map_or("", |defined| &defined.default).to_owned();
    let is_new = key != "classname" && !all.iter().any(|stored| stored.contains_key(&key));
    if is_new {
        focus_next(ui, format!("Value of {key}"));
    }
    is_new.then(|| (key, KeyChange::Set(default.into())))
}

pub(super) fn help(ui: &mut Ui, class: Option<&Definition>) {
    let help =
        class.map_or("This class is unknown: it does nothing here, and keeps all its keys.", |class| &class.help);
    ui.label(RichText::new(help).small().weak());
}

/// The same for keys that are kept together in one value, which this gives whole.
pub(super) fn nested(ctx: &EditorContext, ui: &mut Ui, class: &str, keys: &Value, held: &[&str]) -> Option<Value> {
    let mut keys: Properties = keys.as_object()?.clone().into_iter().collect();
    let class = ctx.document().indexes().game.definitions.classes.class(class);
    let (key, change) = show(ctx, ui, class, &[&keys], held)?;
    change.apply(&mut keys, &key);
    Some(keys.into_iter().collect())
}
