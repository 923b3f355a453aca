//! The field for each type of key. Each gives the key's new text.

use std::collections::BTreeSet;

use egui::{Ui, vec2};
use lucide_icons::Icon;
use transom_codecs::map::all_numbers;
use transom_core::{AssetKind, AssetPath};
use transom_document::Document;
use transom_document::tools::short;
use transom_interop::game::Key;

use super::{KeyChange, bits_in};
use crate::ui::asset_list::asset_list;
use crate::ui::context::EditorContext;
use crate::ui::panels::fields::{self, Number, shared};
use crate::ui::{theme, widgets};

/// `stored` is None where the selected objects disagree, and holds None for a key that they lack.
pub(super) fn field(
    ctx: &EditorContext,
    ui: &mut Ui,
    name: &str,
    key: &Key,
    stored: Option<Option<&str>>,
) -> Option<String> {
    let (label, shown) = (format!("Value of {name}"), stored.map(|text| text.unwrap_or(&key.default)));
    let text = |ui: &mut Ui, suggestions: &[String]| {
        fields::text(ui, &label, stored.map(Option::unwrap_or_default), &key.default, suggestions)
    };
    // Text that is not of the type, such as an instance's variable, stays text.
    let numbers = shown.map_or(Some(Vec::new()), all_numbers);
    match (key.value_type.as_str(), numbers.as_deref()) {
        _ if !key.rows.is_empty() => choices(ui, name, key, shown, text),
        ("integer" | "float", Some(number @ ([] | [_]))) => {
            let speed = if key.value_type == "integer" { 1.0 } else { 0.05 };
            let value = shown.map(|_| number.first().copied().unwrap_or_default());
            let field = Number { name: &label, unit: "", speed, range: -1e12..=1e12 };
            field.show(ui, ui.available_width(), value).map(|number| (number + 0.0).to_string())
        }
        ("boolean" | "bool", Some([] | [0.0 | 1.0])) => {
            fields::flag(ui, &label, shown.map(|text| text.trim() == "1")).map(|is_on| u8::from(is_on).to_string())
        }
        (kind, _) if kind.starts_with("color") || name.ends_with("_color") => {
            let picked = color(ui, name, kind == "color1", &numbers.clone().unwrap_or_default());
            text(ui, &[]).or(picked)
        }
        ("target_destination" | "target_name_or_class" | "filterclass", _) => text(ui, &entity_names(ctx.document())),
        ("studio" | "model", _) => asset(ctx, ui, name, AssetKind::Model, text),
        ("sprite", _) => asset(ctx, ui, name, AssetKind::Sprite, text),
        ("sound", _) => asset(ctx, ui, name, AssetKind::Sound, text),
        ("material" | "decal", _) => asset(ctx, ui, name, AssetKind::Material, text),
        _ => text(ui, &[]),
    }
}

/// Of all entities, in order.
pub(super) fn entity_names(document: &Document) -> Vec<String> {
    let names = document.indexes().usage.entities().filter_map(|id| document.object(id)).map(|object| &object.name);
    BTreeSet::from_iter(names.filter(|name| !name.is_empty())).into_iter().cloned().collect()
}

fn within<T>(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.allocate_ui(vec2(width, theme::ROW_HEIGHT), add).inner
}

/// A list, and beside it the value itself, since the list may not have them all.
fn choices(
    ui: &mut Ui,
    name: &str,
    key: &Key,
    shown: Option<&str>,
    text: impl Fn(&mut Ui, &[String]) -> Option<String>,
) -> Option<String> {
    let options = Vec::from_iter(key.rows.iter().map(|row| (row.value.clone(), row.label.clone())));
    let is_numbered = key.rows.iter().all(|row| row.value.len() <= 4);
    let width = ui.available_width();
    let listed = width - if is_numbered { 38.0 } else { width * 0.4 };
    let chosen = within(ui, listed - 2.0, |ui| fields::choice(ui, &format!("Choose {name}"), shown, &options));
    ui.add_space(2.0);
    text(ui, &[]).or(chosen)
}

/// The numbers keep their range, and a fourth, which is a brightness.
fn color(ui: &mut Ui, name: &str, is_unit_type: bool, numbers: &[f64]) -> Option<String> {
    let (channels, rest) = numbers.split_at_checked(3).unwrap_or((&[], numbers));
    let brightest = channels.iter().copied().fold(0.0, f64::max);
    let is_unit = if brightest == 0.0 { is_unit_type } else { brightest <= 1.0 };
    let full = if is_unit { 1.0 } else { 255.0 };
    let mut bytes = [0, 1, 2].map(|index| (channels.get(index).unwrap_or(&full) / full * 255.0).round() as u8);
    ui.spacing_mut().interact_size.x = 26.0;
    let is_changed = ui.color_edit_button_srgb(&mut bytes).accessible_name(format!("Choose {name}")).changed();
    ui.add_space(2.0);
    let all = bytes.iter().map(|byte| f64::from(*byte) / 255.0 * full).chain(rest.iter().copied());
    is_changed.then(|| Vec::from_iter(all.map(short)).join(" "))
}

fn asset(
    ctx: &EditorContext,
    ui: &mut Ui,
    name: &str,
    kind: AssetKind,
    text: impl Fn(&mut Ui, &[String]) -> Option<String>,
) -> Option<String> {
    let typed = within(ui, ui.available_width() - theme::ROW_HEIGHT, |ui| text(ui, &[]));
    let (document, button) =
        (ctx.document(), widgets::small_button(ui, Icon::FolderOpen, &format!("Choose {name}"), false));
    let chosen =
        fields::asset_popup(&button, |ui, query| asset_list(ui, document.assets(), kind, &AssetPath::default(), query));
    let in_games_terms = |path: AssetPath| match kind {
        AssetKind::Material => document.indexes().game.stored_material(&path).to_string(),
        // The games look for a sound under this folder.
        AssetKind::Sound => path.as_str().strip_prefix("sound/").unwrap_or(path.as_str()).into(),
        _ => path.to_string(),
    };
    typed.or(chosen.map(in_games_terms))
}

/// A tick box for each flag, and for each bit that is set and has none. A key that is absent has no bit set.
pub(super) fn flags(ui: &mut Ui, name: &str, key: &Key, stored: &[Option<&str>]) -> Option<KeyChange> {
    let values = Vec::from_iter(stored.iter().map(|text| text.map_or(0, bits_in)));
    let defined = key.rows.iter().map(|row| (bits_in(&row.value), row.label.clone(), row.help.as_str()));
    let mut all = Vec::from_iter(defined.filter(|(mask, ..)| *mask != 0));
    let named = all.iter().fold(0, |bits, (mask, ..)| bits | mask);
    let others = (0..32).map(|bit| 1 << bit).filter(|mask| values.iter().any(|value| value & !named & mask != 0));
    all.extend(others.map(|mask| (mask, format!("Flag {mask}"), "The class does not define it.")));
    all.sort_by_key(|(mask, ..)| *mask);
    if !all.is_empty() {
        widgets::heading(ui, if name == "spawnflags" { "Flags" } else { name });
    }
    let mut edit = None;
    for (mask, label, help) in all {
        let was = shared(values.iter().map(|value| value & mask == mask));
        let mut is_on = was.unwrap_or(false);
        let tick = ui.add(egui::Checkbox::new(&mut is_on, label).indeterminate(was.is_none()));
        if tick.on_hover_text(format!("{name} {mask}\n{help}").trim_end()).changed() {
            edit = Some(KeyChange::Flag { mask, is_on });
        }
    }
    edit
}
