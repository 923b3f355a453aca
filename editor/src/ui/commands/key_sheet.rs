//! The key sheet, in which any command can be rebound.

use egui::{Button, RichText, Ui, vec2};
use lucide_icons::Icon;

use super::{Command, MENUS, key_name};
use crate::ui::context::{Dialog, DialogState, EditorContext};
use crate::ui::dialogs::closed_if;
use crate::ui::theme;
use crate::ui::widgets::{self, Row, heading};

/// What cannot be rebound.
const FIXED: [(&str, &str); 15] = [
    ("Select; add or remove", "Click; Ctrl+click"),
    ("Select a face; add or remove one", "Shift+click; Ctrl+Shift+click"),
    ("Open a group; select a flat surface", "Double-click; Shift+double-click"),
    ("Transform, or box select; duplicate", "Drag; Ctrl+drag"),
    ("Push or pull a face; extrude it", "Shift+drag; Ctrl+Shift+drag"),
    ("Select what lies deeper or nearer", "Ctrl+wheel"),
    ("Look, or pan an orthographic view", "Right-drag"),
    ("Fly; up and down; faster", "Right button with W A S D; E Q; Shift"),
    ("Orbit", "Middle-drag, Alt+right-drag, or the compass"),
    ("Pan", "Shift+middle-drag, Ctrl+right-drag"),
    ("Dolly or zoom", "Wheel"),
    ("In a drag: an axis; an exact value", "X Y Z; a number and Enter"),
    ("In a drag: snap on or off; snap to corners", "G; hold V"),
    ("In Play: walk; jump; crouch; use; portals", "W A S D; Space; Ctrl; E; the buttons"),
    ("Cancel a drag, or go back one level", "Esc"),
];

pub fn key_sheet() -> Dialog {
    let mut query = String::new();
    Dialog::new("Keys and mouse", 620.0, move |ctx, ui| {
        let field = widgets::search_field(ui, &mut query, "Find a command or a key", f32::INFINITY);
        if ctx.keyboard.rebinding.is_some() {
            field.surrender_focus()
        } else {
            field.request_focus()
        }
        let height = ui.ctx().content_rect().height() * 0.55;
        egui::ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .show(ui, |ui| list(ctx, ui, &query));
        ui.add_space(8.0);
        let state = widgets::line(ui, |ui| footer(ctx, ui));
        if state == DialogState::Closed {
            ctx.update(|ctx| ctx.keyboard.rebinding = None);
        }
        state
    })
}

fn list(ctx: &EditorContext, ui: &mut Ui, query: &str) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let fixed: Vec<_> =
        FIXED.iter().filter(|(action, input)| widgets::matches(query, &format!("{action} {input}"))).collect();
    if !fixed.is_empty() {
        heading(ui, "In the viewport");
    }
    for (action, input) in fixed {
        Row { note: input, sense: egui::Sense::hover(), ..Row::new(Icon::Mouse, action) }.show(ui);
    }
    for menu in MENUS.iter() {
        let is_wanted =
            |command: &&Command| widgets::matches(query, &format!("{} {}", command.label, command.shortcut(ctx)));
        let found: Vec<_> = menu.groups.iter().flatten().filter(is_wanted).collect();
        if !found.is_empty() {
            heading(ui, menu.title);
        }
        for command in found {
            widgets::line(ui, |ui| binding(ctx, ui, command));
        }
    }
}

fn binding(ctx: &EditorContext, ui: &mut Ui, command: &'static Command) {
    ui.add_space(10.0);
    let clear = |ui: &mut Ui| widgets::small_button(ui, Icon::X, &format!("Unbind {}", command.label), false);
    if ui.add_enabled_ui(!command.keys(&ctx.preferences.keys).is_empty(), clear).inner.clicked() {
        ctx.update(|ctx| drop(command.rebind(&mut ctx.preferences.keys, None)));
    }
    let is_waiting = ctx.keyboard.rebinding == Some(command.id);
    let keys: Vec<_> = command.keys(&ctx.preferences.keys).iter().map(|key| key_name(ui.ctx(), key)).collect();
    let text = if is_waiting { "Press a key…".into() } else { keys.join(",  ") };
    let color = if is_waiting || command.keys(&ctx.preferences.keys) != command.default_keys {
        theme::ACCENT
    } else {
        theme::TEXT
    };
    let button = ui.add_sized(vec2(170.0, theme::ROW_HEIGHT), Button::new(RichText::new(text).color(color)));
    if widgets::named(button, &format!("Key of {}", command.label)).clicked() {
        ctx.update(|ctx| ctx.keyboard.rebinding = Some(command.id));
    }
    Row { sense: egui::Sense::hover(), ..Row::new(command.icon, command.label) }.show(ui);
}

fn footer(ctx: &EditorContext, ui: &mut Ui) -> DialogState {
    let is_done = widgets::primary_button(ui, "Done").clicked();
    if ui.add_enabled(!ctx.preferences.keys.is_empty(), Button::new("Reset all keys")).clicked() {
        ctx.update(|ctx| {
            ctx.preferences.keys.clear();
            ctx.keyboard.unbound.clear();
        });
    }
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| match ctx.keyboard.unbound.as_str() {
        "" => ui.weak("Click a key to change it."),
        unbound => ui.colored_label(theme::WARNING, format!("That key was taken from: {unbound}")),
    });
    closed_if(is_done)
}
