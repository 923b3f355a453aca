//! The bars around the panels: menus, tools and status.

use std::time::Duration;

use egui::{Align, Button, Frame, Layout, Margin, RichText, Ui};
use lucide_icons::Icon;
use transom_document::ops;

use crate::ui::command_id::CommandId;
use crate::ui::commands::{self, Command, MENUS, tool_button};
use crate::ui::context::{EditorContext, Navigation};
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, counted, divider, icon};
use crate::ui::{play, theme};

const TOOLBAR: &[&[CommandId]] = &[
    &[CommandId::SAVE, CommandId::UNDO, CommandId::REDO],
    &[CommandId::SELECT, CommandId::MOVE, CommandId::ROTATE, CommandId::SCALE],
    &[
        CommandId::DRAW_BRUSH,
        CommandId::CLIP_BRUSHES,
        CommandId::EDIT_VERTICES,
        CommandId::BEVEL,
        CommandId::EDIT_SPLINES,
        CommandId::PAINT_FACES,
        CommandId::PAINT_BLEND,
        CommandId::MEASURE,
        CommandId::PLACE_PIVOT,
    ],
    &[
        CommandId::SCULPT_TERRAIN,
        CommandId::PAINT_FOLIAGE,
        CommandId::CONNECT_ENTITIES,
        CommandId::PLACE_THE_SIGHT_MARKER,
        CommandId::AI_GRID,
    ],
    &[CommandId::TEXTURE_LOCK, CommandId::LOCAL_AXES, CommandId::SNAP_TO_GRID],
];
const VIEW_TOOLS: &[CommandId] = &[
    CommandId::FRAME_SELECTION,
    CommandId::SHOW_GRID,
    CommandId::SHOW_TRIGGERS_AND_NODRAW,
    CommandId::SHOW_WIRING,
    CommandId::SHOW_PORTAL_SURFACES,
    CommandId::SHOW_STATISTICS,
    CommandId::SHOW_HULLS_AND_PHYSICS_SHAPES,
    CommandId::GAME_VIEW,
];
/// How long the status bar shows a message, in seconds.
const MESSAGE_SECONDS: f32 = 5.0;

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui) {
    let bar = |vertical| Frame::new().inner_margin(Margin::symmetric(8, vertical));
    egui::Panel::top("menus").frame(bar(3)).show_separator_line(false).show(ui, |ui| {
        menus(ctx, ui);
        ui.horizontal(|ui| toolbar(ctx, ui));
    });
    egui::Panel::bottom("status")
        .frame(bar(2))
        .show_separator_line(false)
        .show(ui, |ui| ui.horizontal(|ui| status(ctx, ui)));
}

fn menus(ctx: &EditorContext, ui: &mut Ui) {
    egui::MenuBar::new().ui(ui, |ui| {
        widgets::mark(ui, 18.0);
        ui.spacing_mut().button_padding.x = 6.0;
        for menu in MENUS.iter() {
            ui.menu_button(menu.title, |ui| {
                ui.set_min_width(230.0);
                ui.spacing_mut().item_spacing.y = 2.0;
                scrolling(ui, |ui| {
                    for (index, group) in menu.groups.iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        group
                            .chunk_by(|a, b| a.submenu == b.submenu)
                            .for_each(|commands| menu_items(ctx, ui, commands));
                    }
                });
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ctx.document().is_unsaved() {
                ui.label(RichText::new("Unsaved").small().color(theme::ACCENT));
            }
            let name = ui.weak(ctx.document().file().name());
            if let Some(path) = ctx.document().file().path() {
                name.clone().on_hover_text(path.display().to_string());
            }
        });
    });
}

/// For a menu that is taller than the window.
fn scrolling(ui: &mut Ui, items: impl FnOnce(&mut Ui)) {
    let room = ui.content_rect().height() - 48.0;
    egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, items);
}

fn menu_items(ctx: &EditorContext, ui: &mut Ui, commands: &'static [Command]) {
    let items = |ui: &mut Ui| commands.iter().for_each(|command| command.menu_item(ctx, ui));
    let Some(title) = commands[0].submenu else { return items(ui) };
    let arrow = icon(Icon::ChevronRight).color(theme::FAINT);
    let button = Button::new((icon(commands[0].icon).color(theme::FAINT), title)).gap(8.0).right_text(arrow);
    let (response, _) = egui::containers::menu::SubMenuButton::from_button(button).ui(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        scrolling(ui, items);
    });
    widgets::named(response, title);
}

fn toolbar(ctx: &EditorContext, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 2.0;

    ui.add_enabled_ui(ctx.can_edit(), |ui| {
        for (index, group) in TOOLBAR.iter().enumerate() {
            if index > 0 {
                divider(ui);
            }
            for id in *group {
                tool_button(ctx, ui, *id);
            }
        }
        grid_size(ctx, ui);
    });
    divider(ui);
    // In a narrow window Play and Export come first; the rest are in the View menu.
    let room = ((ui.available_width() - 240.0) / 30.0) as usize;
    VIEW_TOOLS.iter().take(room).for_each(|id| tool_button(ctx, ui, *id));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let labelled = |ui: &mut Ui, id, text, color| {
            let Some(command) = commands::get(id) else { return };
            let button = ui.add_enabled(
                ctx.can_edit(),
                Button::new((icon(command.icon).color(color), text)).min_size(egui::vec2(0.0, 26.0)),
            );
            command.run_on_click(ctx, widgets::named(button, command.label));
        };
        if ctx.document().is_map() && ctx.document().indexes().game.game.is_some() {
            labelled(ui, CommandId::COMPILE_AND_RUN, "Compile", theme::TEXT);
        } else {
            labelled(ui, CommandId::EXPORT_PACK, "Export", theme::TEXT);
        }
        divider(ui);
        for id in [CommandId::SIMULATE, CommandId::PLAY_FROM_THE_CAMERA] {
            tool_button(ctx, ui, id);
        }
        if !ctx.session().is_playing() {
            labelled(ui, CommandId::PLAY_FROM_THE_START, "Play", theme::GO);
        } else if widgets::named(ui.button((icon(Icon::Square).color(theme::ERROR), "Stop")), "Stop").clicked() {
            ctx.update(play::stop_and_ask);
        }
    });
}

fn grid_size(ctx: &EditorContext, ui: &mut Ui) {
    let units = ctx.units();
    let name = |grid: f64| match grid * units.per_metre() {
        size if size < 0.25 => format!("1/{} {}", 1.0 / size, units.symbol()),
        _ => units.length(grid),
    };
    let grid = ctx.tools.options.snapping.grid;
    let combo = egui::ComboBox::from_id_salt("grid size").width(70.0).height(400.0).selected_text(name(grid)).show_ui(
        ui,
        |ui| {
            for size in (-6..=6).map(|power| 2f64.powi(power)) {
                if ui.selectable_label(grid == size, name(size)).clicked() {
                    ctx.update(move |ctx| ctx.tools.options.snapping.grid = size);
                }
            }
        },
    );
    combo.response.accessible_name("Grid size").on_hover_text("Grid size  ([ and ])");
}

fn status(ctx: &EditorContext, ui: &mut Ui) {
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let errors = ctx.level.problems.iter().filter(|problem| problem.is_error()).count();
        let counts = [
            (Icon::TriangleAlert, ctx.level.problems.len() - errors, theme::WARNING, "warning"),
            (Icon::CircleX, errors, theme::ERROR, "error"),
        ];
        for (symbol, count, color, noun) in counts {
            let color = if count == 0 { theme::FAINT } else { color };
            let button =
                Button::new((icon(symbol).size(12.0).color(color), RichText::new(count.to_string()).color(color)))
                    .frame(false);
            let name = counted(count, noun, &format!("{noun}s"));
            if widgets::named(ui.add(button), &name).on_hover_text(name).clicked() {
                ctx.reveal(PanelId::Problems);
            }
        }
        ui.add_space(8.0);
        let (selected, all) =
            (ctx.document().selection().len(), counted(ctx.document().level().objects.size(), "object", "objects"));
        ui.weak(match (selected, ctx.document().selected_faces().len()) {
            (0, 0) => all,
            (0, faces) => format!("{} selected", counted(faces, "face", "faces")),
            _ => format!("{} of {all} selected", widgets::grouped(selected)),
        });
        if ctx.graphics.borrow().is_loading || ctx.session().is_behind() {
            ui.label(RichText::new("Updating the view…").color(theme::ACCENT));
        } else if let Some(share) = ctx.session().baker_status().visibility {
            ui.label(RichText::new(format!("Visibility {:.0}%", share * 100.0)).color(theme::ACCENT));
        } else if let Some(share) = ctx.session().baker_status().light {
            ui.label(RichText::new(format!("Light {:.0}%", share * 100.0)).color(theme::ACCENT));
        } else if ctx.session().is_baking() {
            ui.label(RichText::new("Baking models…").color(theme::ACCENT));
        }
        if !ctx.preferences.animate {
            let button = Button::new(RichText::new("Animation is off").color(theme::ACCENT)).frame(false);
            if ui.add(button).on_hover_text("Click to animate while editing").clicked() {
                ctx.update(|ctx| ctx.preferences.animate = true);
            }
        }
        if let hidden @ 1.. = ctx.document().indexes().visibility.hidden_count() {
            let button = Button::new(RichText::new(format!("{hidden} hidden")).color(theme::ACCENT)).frame(false);
            if ui.add(button).on_hover_text("Click to show all").clicked() {
                ctx.update(move |ctx| ops::show_all(ctx.document_mut()));
            }
        }
        ui.add_space(8.0);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(egui::Label::new(status_text(ctx)).truncate())
        });
    });
}

/// The newest message while it is fresh, else what the buttons do now.
fn status_text(ctx: &EditorContext) -> RichText {
    let is_busy = ctx.tools.is_busy() || ctx.viewport.is_navigating();
    if let Some(entry) = ctx.log.entries().back().filter(|entry| entry.is_error || !is_busy)
        && let Some(left) = Duration::from_secs_f32(MESSAGE_SECONDS).checked_sub(entry.at.elapsed())
    {
        ctx.egui.request_repaint_after(left);
        return RichText::new(&entry.text).color(if entry.is_error { theme::ERROR } else { theme::TEXT });
    }
    let hint = match &ctx.viewport.navigation {
        None if ctx.session().is_playing() && (ctx.is_in_player() || ctx.tools.options.tool.picks() && !is_busy) => {
            &play::hint(ctx)
        }
        Some(Navigation::Look { .. }) => "W A S D: fly  ·  E, Q: up, down  ·  Shift: faster  ·  Wheel: set the speed",
        _ => ctx.tools.hint(),
    };
    RichText::new(hint).color(theme::FAINT)
}
