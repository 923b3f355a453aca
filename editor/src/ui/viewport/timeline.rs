//! The bar below the picture in Play: where the run is in time, and the means to rewind it.

use egui::{Align, Align2, Button, Layout, Margin, Rect, Sense, TextStyle, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;
use transom_world::{Event, TICK};

use crate::session::Play;
use crate::ui::command_id::CommandId;
use crate::ui::commands::{self, tool_button};
use crate::ui::context::EditorContext;
use crate::ui::{play, theme, widgets};

pub(super) const HEIGHT: f32 = 32.0;
/// The events within so many points of the pointer are named, up to so many.
const NAMING_REACH: f32 = 4.0;
const MAX_NAMED: usize = 8;

pub(super) fn show(ctx: &EditorContext, ui: &mut Ui) {
    let Some(run) = ctx.session().play_in_progress() else { return };
    egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 3)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.horizontal(|ui| {
            ui.set_height(HEIGHT - 6.0);
            tool_button(ctx, ui, CommandId::REWIND);
            if let Some(pause) = commands::get(CommandId::PAUSE) {
                let (symbol, name) =
                    if ctx.viewport.playing.is_paused { (Icon::Play, "Play on") } else { (Icon::Pause, "Pause") };
                pause.run_on_click(ctx, widgets::icon_button(ui, symbol, name, false));
            }
            tool_button(ctx, ui, CommandId::STEP_ONE_TICK);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 8.0;
                if let Some(command) = commands::get(CommandId::TAKE_OVER) {
                    let button = ui.add_enabled(command.is_enabled(ctx), Button::new(command.label));
                    command.run_on_click(ctx, button);
                }
                let [now, end] = [run.tick(), *run.timeline.range().end()].map(|tick| play::clock(tick as f32 * TICK));
                let (rect, _) = ui.allocate_exact_size(vec2(104.0, 20.0), Sense::hover());
                widgets::paint_text(
                    ui,
                    rect,
                    Align2::RIGHT_CENTER,
                    &format!("{now} / {end}"),
                    TextStyle::Body,
                    theme::TEXT,
                );
                track(ctx, ui, run);
            });
        });
    });
}

/// What has been played is bright, what is recorded beyond that is dim, and each event is a mark.
fn track(ctx: &EditorContext, ui: &mut Ui, run: &Play) {
    let (whole, response) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::click_and_drag());
    let (rail, range) = (Rect::from_center_size(whole.center(), vec2(whole.width() - 16.0, 4.0)), run.timeline.range());
    let (first, length) = (*range.start() as f32, (range.end() - range.start()).max(1) as f32);
    let x_of = |tick: f32| rail.left() + rail.width() * ((tick - first) / length).clamp(0.0, 1.0);
    let (painter, now) = (ui.painter(), x_of(ctx.viewport.playing.seeking.unwrap_or(run.tick()) as f32));
    painter.rect_filled(rail, 2.0, theme::HOVER);
    painter.rect_filled(rail.with_max_x(now), 2.0, theme::GO);
    let marks = run.world.events().iter().map(|event| event.time as f32 / TICK).filter(|tick| *tick >= first);
    let mut marks = Vec::from_iter(marks.map(|tick| x_of(tick).round()));
    marks.dedup();
    for x in marks {
        painter.vline(x, rail.top() - 6.0..=rail.top() - 2.0, (1.0, theme::ACCENT));
    }
    painter.circle_filled(pos2(now, rail.center().y), if response.hovered() { 7.0 } else { 6.0 }, theme::TEXT);
    response.widget_info(|| WidgetInfo::slider(true, (run.tick() as f32 * TICK).into(), "Timeline"));
    if let Some(pointer) = response.interact_pointer_pos() {
        let tick = range.start() + (((pointer.x - rail.left()) / rail.width()).clamp(0.0, 1.0) * length).round() as u64;
        ctx.update(move |ctx| play::rewind_to(ctx, tick));
    }
    let Some(pointer) = response.hover_pos() else { return };
    let is_near = |event: &&Event| {
        let tick = event.time as f32 / TICK;
        tick >= first && (x_of(tick) - pointer.x).abs() <= NAMING_REACH
    };
    let near = Vec::from_iter(run.world.events().iter().filter(is_near));
    response.on_hover_ui_at_pointer(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for event in near.iter().take(MAX_NAMED) {
            ui.label(format!("{}  {:.120}", play::clock(event.time as f32), event.to_string()));
        }
        if near.is_empty() {
            ui.label("Drag to rewind the run. Point at a mark to see its event.");
        } else if near.len() > MAX_NAMED {
            ui.weak(format!("and {} more", near.len() - MAX_NAMED));
        }
    });
}
