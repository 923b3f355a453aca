//! Where the time and the memory of the 3D view's picture go.

use std::time::Duration;

use egui::{Align2, Rect, Sense, TextStyle, Ui, vec2};
use lucide_icons::Icon;
use transom_core::Id;
use transom_document::query;

use super::Panel;
use crate::profile::{Cost, Profile};
use crate::ui::context::EditorContext;
use crate::ui::widgets::{self, Row, object_icon};
use crate::ui::{camera, theme};

/// Narrower columns go below one another, in points.
const LEAST_COLUMN: f32 = 170.0;
const LINE_HEIGHT: f32 = 17.0;
const VALUE_WIDTH: f32 = 52.0;

pub(super) struct ProfilerPanel;

impl Panel for ProfilerPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        ctx.viewport.is_profiled.set(true);
        let Some(profile) = &ctx.viewport.profile else {
            ui.request_repaint_after(Duration::from_millis(250));
            return widgets::empty_state(ui, Icon::Gauge, "Show the 3D view to see what its picture costs.");
        };
        let sections: [fn(&EditorContext, &mut Ui, &Profile); 4] = [times, counts, memory, costliest];
        let across = [4, 2].into_iter().find(|count| ui.available_width() >= *count as f32 * LEAST_COLUMN).unwrap_or(1);
        ui.spacing_mut().item_spacing = vec2(16.0, 0.0);
        for row in sections.chunks(across) {
            ui.columns(across, |columns| row.iter().zip(columns).for_each(|(section, ui)| section(ctx, ui, profile)));
        }
    }

    fn works_in_play(&self) -> bool {
        true
    }

    fn scrolls(&self) -> bool {
        true
    }
}

/// A name, and values toward the right, over a bar that is this share of the line.
fn line(ui: &mut Ui, name: &str, values: &[String], share: f32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::hover());
    ui.painter().rect_filled(
        rect.with_max_x(rect.left() + rect.width() * share).shrink2(vec2(0.0, 1.0)),
        2.0,
        theme::HOVER,
    );
    let (mut room, mut letters) = (rect.shrink2(vec2(3.0, 0.0)), name.chars());
    for value in values.iter().rev() {
        let own = widgets::paint_text(ui, room, Align2::RIGHT_CENTER, value, TextStyle::Small, theme::TEXT);
        room = Rect::from_min_max(room.min, room.max - vec2(own.width().max(VALUE_WIDTH), 0.0));
    }
    let name = String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    widgets::paint_text(ui, room, Align2::LEFT_CENTER, &name, TextStyle::Small, theme::TEXT);
    widgets::named(response, &format!("{name}: {}", values.join(", ")));
}

fn times(ctx: &EditorContext, ui: &mut Ui, profile: &Profile) {
    let is_software = ctx.graphics.borrow().renderer.gpu().is_software();
    let text = |time: Option<Duration>| time.map_or(String::new(), |time| format!("{:.2}", time.as_secs_f32() * 1e3));
    let (cpu, gpu) = (profile.cpu_time(), profile.gpu_time());
    widgets::heading(ui, "Time in ms");
    line(ui, "", &["CPU".into(), if is_software { "Software" } else { "GPU" }.into()], 0.0);
    line(ui, "all", &[text(Some(cpu)), gpu.map_or("unknown".into(), |gpu| text(Some(gpu)))], 0.0);
    let longest = cpu.max(gpu.unwrap_or_default()).max(Duration::from_micros(1));
    for pass in &profile.passes {
        let own = pass.cpu.max(pass.gpu.unwrap_or_default());
        if own >= Duration::from_micros(5) {
            line(ui, pass.name, &[text(Some(pass.cpu)), text(pass.gpu)], own.div_duration_f32(longest));
        }
    }
}

fn counts(_: &EditorContext, ui: &mut Ui, profile: &Profile) {
    widgets::heading(ui, "Counts");
    for (name, count) in &profile.counts {
        line(ui, name, &[widgets::grouped(*count)], 0.0);
    }
}

fn memory(_: &EditorContext, ui: &mut Ui, profile: &Profile) {
    for (heading, kinds) in [("GPU memory in MB", &profile.gpu_memory), ("Main memory in MB", &profile.cpu_memory)] {
        widgets::heading(ui, heading);
        let most = kinds.iter().map(|(_, bytes)| *bytes).max().unwrap_or(0).max(1);
        for (name, bytes) in kinds {
            line(ui, name, &[format!("{:.1}", *bytes as f64 / 1e6)], *bytes as f32 / most as f32);
        }
    }
}

fn costliest(ctx: &EditorContext, ui: &mut Ui, profile: &Profile) {
    let document = ctx.document();
    widgets::heading(ui, "Costliest: triangles");
    for &Cost { id, triangles, particles } in &profile.costliest {
        let Some(object) = document.object(id) else { continue };
        let note = match particles {
            0 => widgets::counted(triangles, "triangle", "triangles"),
            _ => widgets::counted(particles, "particle", "particles"),
        };
        let (label, short) = (object.label(document.schemas()), widgets::grouped(triangles));
        let short = if particles == 0 { &short } else { &note };
        let row =
            Row { note: short, selected: document.is_affected(id), ..Row::new(object_icon(object, document), label) };
        let response =
            ui.push_id(id, |ui| row.show(ui)).inner.on_hover_text("Click to select it. Double-click to go there.");
        let response = widgets::named(response, &format!("{label}: {note}"));
        if response.clicked() {
            let frames = response.double_clicked();
            ctx.update(move |ctx| select(ctx, id, frames));
        }
    }
}

fn select(ctx: &mut EditorContext, id: Id, frames: bool) {
    let own = query::holder_of(ctx.document(), id);
    ctx.document_mut().select(own);
    if frames {
        camera::frame_selection(ctx);
    }
}
