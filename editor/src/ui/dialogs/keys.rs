//! The key sheet, in which any command can be rebound.

use egui::{Button, RichText, Ui, vec2};
use lucide_icons::Icon;

use super::{Dialog, State, closed_if};
use crate::ui::commands::{self, Command, MENUS};
use crate::ui::widgets::{self, Row, heading};
use crate::ui::{App, theme};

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

pub(in crate::ui) fn key_sheet() -> Dialog {
    let mut query = String::new();
    Dialog::new("Keys and mouse", 620.0, move |app, ui| {
        let field = widgets::search_field(ui, &mut query, "Find a command or a key", f32::INFINITY);
        if app.keyboard.rebinding.is_some() {
            field.surrender_focus()
        } else {
            field.request_focus()
        }
        let height = ui.ctx().content_rect().height() * 0.55;
        egui::ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false)
            .show(ui, |ui| list(app, ui, &query));
        ui.add_space(8.0);
        let state = widgets::line(ui, |ui| footer(app, ui));
        app.keyboard.rebinding.take_if(|_| state == State::Closed);
        state
    })
}

fn list(app: &mut App, ui: &mut Ui, query: &str) {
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
            |command: &&Command| widgets::matches(query, &format!("{} {}", command.name, command.shortcut(app)));
        let found: Vec<_> = menu.groups.iter().flatten().filter(is_wanted).collect();
        if !found.is_empty() {
            heading(ui, menu.title);
        }
        for command in found {
            widgets::line(ui, |ui| binding(app, ui, command));
        }
    }
}

fn binding(app: &mut App, ui: &mut Ui, command: &'static Command) {
    ui.add_space(10.0);
    let clear = |ui: &mut Ui| widgets::small_button(ui, Icon::X, &format!("Unbind {}", command.name), false);
    if ui.add_enabled_ui(!command.keys(app).is_empty(), clear).inner.clicked() {
        command.rebind(app, None);
    }
    let is_waiting = app.keyboard.rebinding.is_some_and(|it| it.name == command.name);
    let keys: Vec<_> = command.keys(app).iter().map(|key| commands::key_name(ui.ctx(), key)).collect();
    let text = if is_waiting { "Press a key…".into() } else { keys.join(",  ") };
    let color = if is_waiting || command.keys(app) != command.default_keys { theme::ACCENT } else { theme::TEXT };
    let button = ui.add_sized(vec2(170.0, theme::ROW_HEIGHT), Button::new(RichText::new(text).color(color)));
    if widgets::named(button, &format!("Key of {}", command.name)).clicked() {
        app.keyboard.rebinding = Some(command);
    }
    Row { sense: egui::Sense::hover(), ..Row::new(command.icon, command.name) }.show(ui);
}

fn footer(app: &mut App, ui: &mut Ui) -> State {
    let is_done = widgets::primary_button(ui, "Done").clicked();
    if ui.add_enabled(!app.preferences.keys.is_empty(), Button::new("Reset all keys")).clicked() {
        app.preferences.keys.clear();
        app.keyboard.robbed.clear();
    }
    ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| match app.keyboard.robbed.as_str() {
        "" => ui.weak("Click a key to change it."),
        robbed => ui.colored_label(theme::WARNING, format!("That key was taken from: {robbed}")),
    });
    closed_if(is_done)
}
