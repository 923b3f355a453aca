//! The bars around the panels: menus, tools and status.

use std::time::Duration;

use egui::{Align, Button, Frame, Layout, Margin, Response, RichText, Ui};
use lucide_icons::Icon;

use super::commands::{self, Command, MENUS};
use super::panels::Panel;
use super::widgets::{self, counted, divider, icon, icon_button};
use super::{App, theme};

const TOOLBAR: &[&[&str]] = &[
    &["Save", "Undo", "Redo"],
    &["Select", "Move", "Rotate", "Scale"],
    &["Draw brush", "Clip brushes", "Edit vertices", "Paint faces", "Measure", "Place pivot"],
    &["Sculpt terrain", "Paint foliage", "Connect entities", "Place the sight marker", "AI grid"],
    &["Texture lock", "Local axes", "Snap to grid"],
];
const VIEW_TOOLS: &[&str] = &[
    "Frame selection",
    "Show grid",
    "Show triggers and nodraw",
    "Show wiring",
    "Show portal surfaces",
    "Show statistics",
    "Show hulls and physics shapes",
    "Game view",
];
/// How long the status bar shows a message, in seconds.
const MESSAGE_SECONDS: f32 = 5.0;

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let bar = |vertical| Frame::new().inner_margin(Margin::symmetric(8, vertical));
    let editable = !app.session().is_playing();
    egui::Panel::top("menus").frame(bar(3)).show_separator_line(false).show(ui, |ui| {
        menus(app, ui);
        ui.horizontal(|ui| toolbar(app, ui, editable));
    });
    egui::Panel::bottom("status")
        .frame(bar(2))
        .show_separator_line(false)
        .show(ui, |ui| ui.horizontal(|ui| status(app, ui)));
}

fn menus(app: &mut App, ui: &mut Ui) {
    egui::MenuBar::new().ui(ui, |ui| {
        widgets::mark(ui, 18.0);
        ui.spacing_mut().button_padding.x = 6.0;
        for menu in MENUS.iter() {
            ui.menu_button(menu.title, |ui| {
                ui.set_min_width(230.0);
                ui.spacing_mut().item_spacing.y = 2.0;
                for (index, group) in menu.groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    group.chunk_by(|a, b| a.submenu == b.submenu).for_each(|commands| menu_items(app, ui, commands));
                }
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if app.document().is_unsaved() {
                ui.label(RichText::new("Unsaved").small().color(theme::ACCENT));
            }
            let name = ui.weak(app.document().name());
            if let Some(path) = app.document().path() {
                name.clone().on_hover_text(path.display().to_string());
            }
        });
    });
}

fn menu_items(app: &mut App, ui: &mut Ui, commands: &'static [Command]) {
    let mut items = |ui: &mut Ui| commands.iter().for_each(|command| menu_item(app, ui, command));
    let Some(title) = commands[0].submenu else { return items(ui) };
    let arrow = icon(Icon::ChevronRight).color(theme::FAINT);
    let button = Button::new((icon(commands[0].icon).color(theme::FAINT), title)).gap(8.0).right_text(arrow);
    let (response, _) = egui::containers::menu::SubMenuButton::from_button(button).ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        items(ui);
    });
    widgets::named(response, title);
}

pub(super) fn menu_item(app: &mut App, ui: &mut Ui, command: &'static Command) {
    let symbol = match command.is_checked(app) {
        Some(true) => icon(Icon::Check).color(theme::ACCENT),
        _ => icon(command.icon).color(theme::FAINT),
    };
    let button = Button::new((symbol, command.name)).gap(8.0).shortcut_text(command.shortcut(app));
    if widgets::named(ui.add_enabled(command.is_enabled(app), button), command.name).clicked() {
        command.run(app);
        ui.close();
    }
}

pub(super) fn with_tip(app: &App, response: Response, command: &Command) -> Response {
    let shortcut = command.shortcut(app);
    let tip = if shortcut.is_empty() { command.name.into() } else { format!("{}  ({shortcut})", command.name) };
    response.on_hover_text(&tip).on_disabled_hover_text(tip)
}

pub(super) fn tool_button(app: &mut App, ui: &mut Ui, name: &str) {
    let command = commands::named(name);
    let button = |ui: &mut Ui| icon_button(ui, command.icon, command.name, command.is_checked(app) == Some(true));
    if with_tip(app, ui.add_enabled_ui(command.is_enabled(app), button).inner, command).clicked() {
        command.run(app);
    }
}

/// A command as a button with a text of its own.
pub(super) fn text_button(app: &mut App, ui: &mut Ui, name: &str, text: &str) {
    let command = commands::named(name);
    let button = match command.is_checked(app) {
        Some(checked) => Button::new(text).selected(checked),
        None => Button::new(text),
    };
    if with_tip(app, widgets::named(ui.add_enabled(command.is_enabled(app), button), name), command).clicked() {
        command.run(app);
    }
}

fn toolbar(app: &mut App, ui: &mut Ui, editable: bool) {
    ui.spacing_mut().item_spacing.x = 2.0;

    ui.add_enabled_ui(editable, |ui| {
        for (index, group) in TOOLBAR.iter().enumerate() {
            if index > 0 {
                divider(ui);
            }
            for name in *group {
                tool_button(app, ui, name);
            }
        }
        grid_size(app, ui);
    });
    divider(ui);
    // In a narrow window Play and Export come first; the rest are in the View menu.
    let room = ((ui.available_width() - 240.0) / 30.0) as usize;
    VIEW_TOOLS.iter().take(room).for_each(|name| tool_button(app, ui, name));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let labelled = |app: &mut App, ui: &mut Ui, name, text, color| {
            let command = commands::named(name);
            let button = ui.add_enabled(
                editable,
                Button::new((icon(command.icon).color(color), text)).min_size(egui::vec2(0.0, 26.0)),
            );
            if with_tip(app, widgets::named(button, name), command).clicked() {
                command.run(app);
            }
        };
        labelled(app, ui, "Export pack", "Export", theme::TEXT);
        divider(ui);
        for name in ["Simulate", "Play from the camera"] {
            tool_button(app, ui, name);
        }
        if editable {
            labelled(app, ui, "Play from the start", "Play", theme::GO);
        } else if widgets::named(ui.button((icon(Icon::Square).color(theme::ERROR), "Stop")), "Stop").clicked() {
            app.stop_playing();
        }
    });
}

fn grid_size(app: &mut App, ui: &mut Ui) {
    let name = |grid: f64| if grid < 0.25 { format!("1/{} m", 1.0 / grid) } else { format!("{grid} m") };
    let grid = &mut app.tools.options.snapping.grid;
    let combo = egui::ComboBox::from_id_salt("grid size").width(70.0).height(400.0).selected_text(name(*grid)).show_ui(
        ui,
        |ui| {
            for size in (-6..=6).map(|power| 2f64.powi(power)) {
                ui.selectable_value(grid, size, name(size));
            }
        },
    );
    combo.response.accessible_name("Grid size").on_hover_text("Grid size  ([ and ])");
}

fn status(app: &mut App, ui: &mut Ui) {
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let errors = app.level.problems.iter().filter(|problem| problem.is_error()).count();
        let counts = [
            (Icon::TriangleAlert, app.level.problems.len() - errors, theme::WARNING, "warning"),
            (Icon::CircleX, errors, theme::ERROR, "error"),
        ];
        for (symbol, count, color, noun) in counts {
            let color = if count == 0 { theme::FAINT } else { color };
            let button =
                Button::new((icon(symbol).size(12.0).color(color), RichText::new(count.to_string()).color(color)))
                    .frame(false);
            let name = counted(count, noun, &format!("{noun}s"));
            if widgets::named(ui.add(button), &name).on_hover_text(name).clicked() {
                app.reveal(Panel::Problems);
            }
        }
        ui.add_space(8.0);
        let (selected, all) =
            (app.document().selection().len(), counted(app.document().level().objects.size(), "object", "objects"));
        ui.weak(match (selected, app.document().selected_faces().len()) {
            (0, 0) => all,
            (0, faces) => format!("{} selected", counted(faces, "face", "faces")),
            _ => format!("{} of {all} selected", widgets::grouped(selected)),
        });
        if app.graphics.is_loading || app.session().is_behind() {
            ui.label(RichText::new("Updating the view…").color(theme::ACCENT));
        } else if let Some(share) = app.session().baker_status().visibility {
            ui.label(RichText::new(format!("Visibility {:.0}%", share * 100.0)).color(theme::ACCENT));
        } else if app.session().is_baking() {
            ui.label(RichText::new("Baking models…").color(theme::ACCENT));
        }
        if !app.preferences.animate {
            let button = Button::new(RichText::new("Animation is off").color(theme::ACCENT)).frame(false);
            app.preferences.animate = ui.add(button).on_hover_text("Click to animate while editing").clicked();
        }
        if let hidden @ 1.. = app.document().hidden_count() {
            let button = Button::new(RichText::new(format!("{hidden} hidden")).color(theme::ACCENT)).frame(false);
            if ui.add(button).on_hover_text("Click to show all").clicked() {
                app.document_mut().show_all();
            }
        }
        ui.add_space(8.0);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(status_text(app)).truncate())
        });
    });
}

/// The newest message while it is fresh, else what the buttons do now.
fn status_text(app: &App) -> RichText {
    let is_busy = app.tools.is_busy() || app.viewport.is_navigating();
    if let Some(entry) = app.log.entries.back().filter(|entry| entry.is_error || !is_busy)
        && let Some(left) = Duration::from_secs_f32(MESSAGE_SECONDS).checked_sub(entry.at.elapsed())
    {
        app.context.request_repaint_after(left);
        return RichText::new(&entry.text).color(if entry.is_error { theme::ERROR } else { theme::TEXT });
    }
    RichText::new(app.hint()).color(theme::FAINT)
}
