//! Editors for values. Each takes None where the selected objects disagree, and gives a value when it was changed.

use std::cell::Cell;
use std::sync::Arc;

use egui::{Align, Align2, Color32, DragValue, Galley, Layout, Sense, Ui, vec2};
use lucide_icons::Icon;
use transom_core::{AssetKind, AssetPath, ClassSchema, Dialect, Properties, PropertyKind, PropertySchema, Value};
use transom_document::tools::{AXIS_COLORS, short};
use transom_document::{EditError, Units};

use super::links;
use crate::ui::asset_list::{Shelf, asset_list};
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::EditorContext;
use crate::ui::typing::{as_typed, object_to};
use crate::ui::widgets::{self, asset_icon, fitted};
use crate::ui::{files, theme};

pub(super) const MIXED: &str = "mixed";
/// In points. A narrower field needs all its room for an asset's name.
const ROOM_FOR_AN_ICON: f32 = 160.0;

/// The value that all have, if they agree.
pub(super) fn shared<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// A label on the left, and what `add` makes in the rest of the line.
pub(super) fn row<T>(ui: &mut Ui, label: &str, help: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    let line = vec2(ui.available_width(), theme::ROW_HEIGHT);
    let contents = |ui: &mut Ui| {
        let (rect, _) = ui.allocate_exact_size(vec2((line.x * 0.3).clamp(60.0, 140.0), line.y), Sense::hover());
        let text = fitted(ui, label, rect.width(), theme::FAINT);
        ui.painter().galley(Align2::LEFT_CENTER.align_size_within_rect(text.size(), rect).min, text, theme::FAINT);
        let made = ui.push_id(label, add).inner;
        // Last, since it would not be hovered beneath the field.
        if !help.is_empty() {
            ui.interact(ui.min_rect(), ui.next_auto_id(), Sense::hover()).on_hover_text(help);
        }
        made
    };
    ui.allocate_ui_with_layout(line, Layout::left_to_right(Align::Center), contents).inner
}

/// For the text of a button or a drop-down, in which `taken` points go to other things. It keeps a row's height.
pub(super) fn fitted_within(ui: &mut Ui, text: &str, taken: f32, color: Color32) -> Arc<Galley> {
    ui.spacing_mut().button_padding.y = 0.0;
    ui.spacing_mut().interact_size.y = theme::ROW_HEIGHT;
    fitted(ui, text, ui.available_width() - taken - 2.0 * ui.spacing().button_padding.x, color)
}

pub(super) struct Number<'a> {
    pub name: &'a str,
    pub unit: &'a str,
    /// For each point that it is dragged.
    pub speed: f64,
    pub range: std::ops::RangeInclusive<f64>,
}

fn number_in(text: &str) -> Option<f64> {
    text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

impl Number<'_> {
    pub fn show(&self, ui: &mut Ui, width: f32, value: Option<f64>) -> Option<f64> {
        let typed = Cell::new(None);
        let (response, edited) = as_typed(ui, self.name, value.unwrap_or(self.range.start().max(0.0)), |ui, edited| {
            let field = (DragValue::new(edited)
                .speed(self.speed)
                .range(self.range.clone())
                .clamp_existing_to_range(false))
            .max_decimals(6)
            .clip_text(true)
            .suffix(if self.unit.is_empty() || value.is_none() { String::new() } else { format!(" {}", self.unit) })
            .custom_formatter(|number, _| if value.is_some() { short(number) } else { MIXED.into() })
            .custom_parser(|text| {
                typed.set(Some(self.objection(text)));
                self.parse(text, value)
            });
            ui.add_sized([width, theme::ROW_HEIGHT], field)
        });
        if let Some(objection) = typed.take() {
            object_to(&response, objection);
        }
        response.changed().then_some(edited)
    }

    /// Why the field will not hold what was typed.
    fn objection(&self, text: &str) -> Option<EditError> {
        let (field, least, most) = (self.name.into(), *self.range.start(), *self.range.end());
        match number_in(text) {
            Some(typed) if typed < least => Some(EditError::NumberTooSmall { field, least: short(least) }),
            Some(typed) if typed > most => Some(EditError::NumberTooLarge { field, most: short(most) }),
            None if !["", MIXED].contains(&text.trim()) => Some(EditError::NotANumber { field, text: text.into() }),
            _ => None,
        }
    }

    /// None for text that is to change nothing.
    fn parse(&self, text: &str, value: Option<f64>) -> Option<f64> {
        let typed = number_in(text)?;
        // Leaving a field that shows a rounded number must not round the number.
        let is_new = value.is_none_or(|value| short(value) != short(typed) || text.len() > short(value).len());
        // Neither the 0 of 0.5 nor a minus sign may flatten a brush.
        let is_too_small = *self.range.start() > 0.0 && typed < *self.range.start();
        (is_new && !is_too_small).then_some(typed)
    }

    /// A labelled line of three. Gives the axis that was changed.
    pub fn triple(&self, ui: &mut Ui, help: &str, value: impl Fn(usize) -> Option<f64>) -> Option<(usize, f64)> {
        self.several(ui, help, &["X", "Y", "Z"], value)
    }

    /// The same for lengths. This field's range and speed, `metres` and what it gives are all in the level's own terms. A
    /// size has no signs.
    pub fn lengths(
        &self,
        ui: &mut Ui,
        help: &str,
        units: Units,
        metres: impl Fn(usize) -> Option<f64>,
    ) -> Option<(usize, f64)> {
        let is_size = *self.range.start() >= 0.0;
        let factor = |axis: usize| units.per_metre() * if is_size { 1.0 } else { units.sign(axis) };
        let range = self.range.start() * units.per_metre()..=self.range.end() * units.per_metre();
        let shown = Number { range, speed: self.speed * units.per_metre(), ..*self };
        let (axis, value) =
            shown.triple(ui, help, |axis| Some(metres(units.axis(axis))? * factor(units.axis(axis)) + 0.0))?;
        Some((units.axis(axis), value / factor(units.axis(axis)) + 0.0))
    }

    pub fn several(
        &self,
        ui: &mut Ui,
        help: &str,
        axes: &[&str],
        value: impl Fn(usize) -> Option<f64>,
    ) -> Option<(usize, f64)> {
        row(ui, self.name, help, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.spacing_mut().button_padding.x = 3.0;
            let width = ((ui.available_width() + 3.0) / axes.len() as f32 - 3.0).floor().max(20.0);
            ui.spacing_mut().interact_size.x = width;
            let edits = axes.iter().enumerate().filter_map(|(axis, letter)| {
                let (left, [r, g, b, _]) = (ui.cursor().min.x, AXIS_COLORS[axis]);
                let name = format!("{} {letter}", self.name);
                let edit = Number { name: &name, range: self.range.clone(), ..*self }.show(ui, width, value(axis));
                let stripe = egui::Rect::from_x_y_ranges(left..=left + 2.0, ui.min_rect().shrink(3.0).y_range());
                ui.painter().rect_filled(stripe, 1.0, egui::Color32::from_rgb(r, g, b));
                edit.map(|edit| (axis, edit))
            });
            edits.last()
        })
    }
}

pub(super) fn flag(ui: &mut Ui, name: &str, value: Option<bool>) -> Option<bool> {
    let mut edited = value.unwrap_or(false);
    ui.add(egui::Checkbox::without_text(&mut edited).indeterminate(value.is_none()))
        .accessible_name(name)
        .changed()
        .then_some(edited)
}

pub(super) fn drop_down(ui: &mut Ui, name: &str, shown: &str) -> egui::ComboBox<'static> {
    let shown = fitted_within(ui, shown, ui.spacing().icon_width + ui.spacing().icon_spacing, theme::TEXT);
    egui::ComboBox::from_id_salt(name).width(ui.available_width()).selected_text(shown)
}

/// `options` are values with their labels.
pub(super) fn choice(ui: &mut Ui, name: &str, value: Option<&str>, options: &[(String, String)]) -> Option<String> {
    let label = value
        .map_or(MIXED, |value| options.iter().find(|(option, _)| option == value).map_or(value, |(_, label)| label));
    let combo = drop_down(ui, name, label).show_ui(ui, |ui| {
        let clicked: Vec<_> = options
            .iter()
            .filter(|(option, label)| ui.selectable_label(value == Some(option), label).clicked())
            .collect();
        clicked.first().map(|(option, _)| option.clone())
    });
    combo.response.accessible_name(name);
    combo.inner.flatten()
}

/// With a list to choose from, if there are suggestions.
pub(super) fn text(ui: &mut Ui, name: &str, value: Option<&str>, hint: &str, suggestions: &[String]) -> Option<String> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let room = if suggestions.is_empty() { 0.0 } else { theme::ROW_HEIGHT };
    let (field, edited) = as_typed(ui, name, value.unwrap_or_default().to_owned(), |ui, edited| {
        // One line, which wraps where it is long.
        let field = egui::TextEdit::multiline(edited)
            .desired_rows(1)
            .align(Align2::LEFT_CENTER)
            .return_key(None)
            .hint_text(value.map_or(MIXED, |_| hint))
            .desired_width(ui.available_width() - room);
        ui.add(field)
    });
    if field.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        field.surrender_focus();
    }
    let list = |ui: &mut Ui| suggestions.iter().filter(|suggestion| ui.button(*suggestion).clicked()).last().cloned();
    let button = (!suggestions.is_empty())
        .then(|| widgets::small_button(ui, Icon::ChevronDown, &format!("Choose {name}"), false));
    let chosen = button.and_then(|button| {
        egui::Popup::menu(&button).show(|ui| egui::ScrollArea::vertical().max_height(300.0).show(ui, list).inner)?.inner
    });
    chosen.or(field.changed().then(|| edited.replace(['\r', '\n'], " ")))
}

/// A swatch that opens a picker, and the same in hexadecimal.
fn color(ui: &mut Ui, name: &str, value: Option<[u8; 3]>) -> Option<[u8; 3]> {
    const HEX_WIDTH: f32 = 76.0;
    ui.spacing_mut().interact_size.x = (ui.available_width() - HEX_WIDTH - ui.spacing().item_spacing.x).max(16.0);
    let mut bytes = value.unwrap_or([128; 3]);
    let is_picked = ui.color_edit_button_srgb(&mut bytes).accessible_name(name).changed();
    let stored = value.map(|[red, green, blue]| format!("#{red:02X}{green:02X}{blue:02X}")).unwrap_or_default();
    let (field, text) = as_typed(ui, &format!("{name} in hex"), stored, |ui, text| {
        let hint = if value.is_none() { MIXED } else { "" };
        ui.add(egui::TextEdit::singleline(text).hint_text(hint).align(Align2::LEFT_CENTER).desired_width(f32::INFINITY))
    });
    let typed = egui::Color32::from_hex(&format!("#{}", text.trim().trim_start_matches('#'))).ok();
    let is_wrong = typed.is_none() && (value.is_some() || !text.is_empty());
    object_to(&field, is_wrong.then_some(EditError::Invalid("a colour is three or six hex digits, as in #FFAB29")));
    let typed = typed.filter(|_| field.changed()).map(|color| color.to_srgba_unmultiplied());
    typed.map(|[red, green, blue, _]| [red, green, blue]).or(is_picked.then_some(bytes))
}

/// For a name that others follow, and so must not pass through their names on the way. Gives it once it has been entered.
pub(super) fn entered_text(ui: &mut Ui, name: &str, value: &str, hint: &str) -> Option<String> {
    let (field, text) = as_typed(ui, name, value.to_owned(), |ui, text| {
        ui.add(egui::TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY))
    });
    let is_entered = field.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (is_entered && text.trim() != value).then(|| text.trim().to_owned())
}

pub(super) fn asset(
    ctx: &EditorContext,
    ui: &mut Ui,
    name: &str,
    kind: AssetKind,
    value: Option<&AssetPath>,
) -> Option<AssetPath> {
    let (assets, current) = (ctx.document().assets().clone(), value.cloned().unwrap_or_default());
    let failure = value
        .filter(|path| !path.is_empty())
        .and_then(|path| assets.report(&transom_core::AssetRef::new(kind, path)).failure.clone());
    let stem = value.map_or(MIXED, |path| if path.is_empty() { "None" } else { path.stem() });
    let (has_icon, color) =
        (ui.available_width() > ROOM_FOR_AN_ICON, if failure.is_some() { theme::ERROR } else { theme::TEXT });
    let text = fitted_within(ui, stem, if has_icon { 56.0 } else { 36.0 }, color);
    let mut contents = egui::Atoms::new((egui::WidgetText::from(text), egui::Atom::grow()));
    if has_icon {
        contents.push_left(widgets::icon(asset_icon(kind)).color(theme::FAINT));
    }
    let button = egui::Button::new(contents).truncate();
    ui.spacing_mut().item_spacing.x = 2.0;
    let response = widgets::named(ui.add_sized([ui.available_width() - 30.0, theme::ROW_HEIGHT], button), name);
    let response = response.on_hover_text(failure.map_or_else(|| current.to_string(), |failure| failure.message));

    let open =
        |ui: &mut Ui| widgets::icon_button(ui, Icon::ExternalLink, &format!("Open {} externally", kind.noun()), false);
    if ui
        .add_enabled_ui(assets.find(&current).is_some(), open)
        .inner
        .on_hover_text("Open in another program. Saving there reloads it here.")
        .clicked()
    {
        files::open_externally(ctx, current.clone());
    }
    let chosen = asset_popup(&response, |ui, query| asset_list(ui, &assets, kind, &current, query));
    let dropped = response.dnd_release_payload::<transom_document::Placeable>().and_then(|payload| match &*payload {
        transom_document::Placeable::Asset(path) if Shelf::offers(kind, path) => Some(path.clone()),
        _ => None,
    });
    chosen.or(dropped)
}

/// Under a button, a `list` that is given what is being searched for.
pub(super) fn asset_popup(
    button: &egui::Response,
    list: impl FnOnce(&mut Ui, &mut String) -> Option<AssetPath>,
) -> Option<AssetPath> {
    let popup = egui::Popup::menu(button).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).width(340.0);
    let shown = popup.show(|ui| {
        let kept = ui.data(|data| data.get_temp(button.id)).filter(|_| !button.clicked());
        let mut query = kept.unwrap_or_default();
        let chosen = list(ui, &mut query).inspect(|_| ui.close());
        ui.data_mut(|data| data.insert_temp::<String>(button.id, query));
        chosen
    });
    shown?.inner
}

/// With a button that empties it.
pub(super) fn optional_asset(
    ctx: &EditorContext,
    ui: &mut Ui,
    name: &str,
    kind: AssetKind,
    value: Option<&AssetPath>,
) -> Option<AssetPath> {
    ui.spacing_mut().item_spacing.x = 0.0;
    let can_clear = value.is_none_or(|path| !path.is_empty());
    let size = vec2(ui.available_width() - if can_clear { theme::ROW_HEIGHT } else { 0.0 }, theme::ROW_HEIGHT);
    let chosen = ui.allocate_ui(size, |ui| asset(ctx, ui, name, kind, value)).inner;
    let is_cleared = can_clear && widgets::small_button(ui, Icon::X, &format!("Clear {name}"), false).clicked();
    chosen.or(is_cleared.then(AssetPath::default))
}

/// Every property of a schema, under the headings of their groups. Gives the one that was changed.
pub(super) fn form(
    ctx: &EditorContext,
    ui: &mut Ui,
    schema: &ClassSchema,
    stored: &Properties,
) -> Option<(PropertySchema, Value)> {
    let mut edit = None;
    for group in schema.properties.chunk_by(|a, b| a.group == b.group) {
        widgets::heading(ui, &group[0].group);
        for entry in group {
            edit = property(ctx, ui, entry, Some(&entry.value(stored))).map(|value| (entry.clone(), value)).or(edit);
        }
    }
    edit
}

/// The line for a property of a class, or for a level setting.
pub(super) fn property(
    ctx: &EditorContext,
    ui: &mut Ui,
    property: &PropertySchema,
    value: Option<&Value>,
) -> Option<Value> {
    let name = property.label.as_str();
    row(ui, name, &property.help, |ui| match &property.kind {
        PropertyKind::Flag => flag(ui, name, value.and_then(Value::as_bool)).map(Value::from),
        PropertyKind::Number { min, max, unit } => {
            let speed = (property.default.as_f64().unwrap_or(1.0).abs() / 100.0).max(0.005);
            let (value, zero) = (value.and_then(Value::as_f64), property.zero.map(|meaning| format!("({meaning})")));
            let unit = if value == Some(0.0) { zero.as_ref().unwrap_or(unit) } else { unit };
            let field = Number { name, unit, speed: if property.is_whole { 0.1 } else { speed }, range: *min..=*max };
            let edited = field.show(ui, ui.available_width(), value);
            edited.map(|number| if property.is_whole { number.round() } else { number }.into())
        }
        PropertyKind::Color => {
            let byte = |channel: &Value| (channel.as_f64().unwrap_or_default() * 255.0).round() as u8;
            let edited = color(ui, name, value.map(|value| [0, 1, 2].map(|index| byte(&value[index]))));
            edited.map(|bytes| bytes.iter().map(|byte| (f64::from(*byte) / 0.255).round() / 1000.0).collect())
        }
        PropertyKind::Choice(options) => choice(ui, name, value.and_then(Value::as_str), options).map(Value::from),
        PropertyKind::Asset(kind) => {
            let path = value.and_then(Value::as_str).map(AssetPath::new);
            optional_asset(ctx, ui, name, *kind, path.as_ref()).map(|path| path.as_str().into())
        }
        PropertyKind::Text => text(ui, name, value.and_then(Value::as_str), "", &[]).map(Value::from),
        PropertyKind::Level | PropertyKind::Clip | PropertyKind::Bone => {
            let names = links::suggestions(ctx.document(), &property.kind);
            text(ui, name, value.and_then(Value::as_str), "", &names).map(Value::from)
        }
        PropertyKind::Points | PropertyKind::Rectangles => {
            let count = value.and_then(Value::as_array).map_or(0, Vec::len);
            if property.kind == PropertyKind::Points {
                ui.label(widgets::counted(count, "cell", "cells"));
            } else {
                text_button(ctx, ui, CommandId::UV_VIEW, &widgets::counted(count, "trim", "trims"));
            }
            (count > 0 && widgets::named(ui.button("Clear"), &format!("Clear {name}")).clicked())
                .then(|| property.default.clone())
        }
        PropertyKind::Object(_) | PropertyKind::Stored(_) => links::property(ctx.document(), ui, property, value),
        PropertyKind::Script { .. } => {
            let path = value.and_then(Value::as_str).map(AssetPath::new);
            asset(ctx, ui, name, AssetKind::Effect(Dialect::Spirit), path.as_ref()).map(|path| path.as_str().into())
        }
    })
}
