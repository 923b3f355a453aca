//! Commands as buttons and menu items.

use egui::{Button, Response, Ui};
use lucide_icons::Icon;

use super::{Command, get};
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, icon, icon_button};
use crate::ui::{help, theme};

impl Command {
    pub fn menu_item(&'static self, ctx: &EditorContext, ui: &mut Ui) {
        let symbol = match self.is_checked(ctx) {
            Some(true) => icon(Icon::Check).color(theme::ACCENT),
            _ => icon(self.icon).color(theme::FAINT),
        };
        let button = Button::new((symbol, self.label)).gap(8.0).shortcut_text(self.shortcut(ctx));
        if widgets::named(ui.add_enabled(self.is_enabled(ctx), button), self.label).clicked() {
            self.run(ctx);
            ui.close();
        }
    }

    /// Gives the button a tooltip too.
    pub fn run_on_click(&'static self, ctx: &EditorContext, button: Response) {
        if button.contains_pointer() {
            ctx.topic.replace(Some(help::of_command(self.id).into()));
        }
        let shortcut = self.shortcut(ctx);
        let tip = if shortcut.is_empty() { self.label.into() } else { format!("{}  ({shortcut})", self.label) };
        if button.on_hover_text(&tip).on_disabled_hover_text(tip).clicked() {
            self.run(ctx);
        }
    }
}

pub fn menu_item(ctx: &EditorContext, ui: &mut Ui, id: CommandId) {
    let Some(command) = get(id) else { return };
    command.menu_item(ctx, ui);
}

/// With its icon alone.
pub fn tool_button(ctx: &EditorContext, ui: &mut Ui, id: CommandId) {
    let Some(command) = get(id) else { return };
    let button = |ui: &mut Ui| icon_button(ui, command.icon, command.label, command.is_checked(ctx) == Some(true));
    command.run_on_click(ctx, ui.add_enabled_ui(command.is_enabled(ctx), button).inner);
}

/// With a text of its own.
pub fn text_button(ctx: &EditorContext, ui: &mut Ui, id: CommandId, text: &str) {
    let Some(command) = get(id) else { return };
    let button = match command.is_checked(ctx) {
        Some(checked) => Button::new(text).selected(checked),
        None => Button::new(text),
    };
    command.run_on_click(ctx, widgets::named(ui.add_enabled(command.is_enabled(ctx), button), command.label));
}

/// With its icon and its label.
pub fn labelled_button(ctx: &EditorContext, ui: &mut Ui, id: CommandId) {
    let Some(command) = get(id) else { return };
    if widgets::button(ui, command.icon, command.label).clicked() {
        command.run(ctx);
    }
}
