//! How many particles of each type live, over time; what they cost; and the pool that they need.

use egui::{Align2, Color32, Rect, Sense, Stroke, TextStyle, Ui, pos2, vec2};
use transom_codecs::aurora::{MAX_POOL, Part, Script};
use transom_jobs::Latest;
use transom_world::TICK;
use transom_world::particles::{EffectPreview, ParticleCounts, PoolEstimate, PreviewSettings};

use super::stage::LENGTH;
use super::{ParticlesPanel, Studied, change_script};
use crate::ui::context::EditorContext;
use crate::ui::{theme, widgets};

const COLORS: [Color32; 6] = [
    Color32::from_rgb(0x6c, 0xb6, 0xff),
    Color32::from_rgb(0xff, 0xa0, 0x57),
    Color32::from_rgb(0x6f, 0xd0, 0x7f),
    Color32::from_rgb(0xd9, 0x8c, 0xff),
    Color32::from_rgb(0xf0, 0xd8, 0x5a),
    Color32::from_rgb(0x5a, 0xd8, 0xd0),
];

/// Finds the need of the latest script in the background.
#[derive(Default)]
pub(super) struct Measure {
    asked: Option<Script>,
    job: Latest<PoolEstimate>,
    found: Option<PoolEstimate>,
}

impl Measure {
    fn of(&mut self, script: &Script, staging: PreviewSettings) -> Option<PoolEstimate> {
        let is_current = self.asked.as_ref().is_some_and(|asked| {
            (&asked.types, &asked.roots, asked.lifetime) == (&script.types, &script.roots, script.lifetime)
        });
        if !is_current {
            let snapshot = self.asked.insert(script.clone()).clone();
            self.found = None;
            self.job.request("estimate particle pool", move |_| PoolEstimate::of(&snapshot, staging));
        }
        self.found = self.job.poll().and_then(Result::ok).or(self.found);
        self.found
    }
}

/// It is the timeline too. Gives the step that the pointer has gone to.
fn plot(ui: &mut Ui, rect: Rect, rehearsal: &EffectPreview) -> Option<f32> {
    let response = widgets::named(ui.allocate_rect(rect, Sense::click_and_drag()), "Timeline");
    let most =
        rehearsal.history.iter().flat_map(|counts| &counts.live).copied().max().unwrap_or(0).max(4) as f32 * 1.15;
    let at = |step: usize, count: usize| {
        pos2(
            rect.left() + rect.width() * step as f32 / LENGTH as f32,
            rect.bottom() - 2.0 - rect.height() * count as f32 / most,
        )
    };
    ui.painter().rect_filled(rect, 4.0, theme::CHROME);
    for (step, _) in rehearsal.history.windows(2).enumerate().filter(|(_, pair)| pair[0].refused != pair[1].refused) {
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(at(step, 0).x..=at(step + 1, 0).x, rect.top()..=rect.top() + 3.0),
            0.0,
            theme::ERROR,
        );
    }
    for (kind, color) in (0..rehearsal.effect().script.types.len().min(24)).zip(COLORS.into_iter().cycle()) {
        let points =
            rehearsal.history.iter().enumerate().step_by(2).map(|(step, counts)| at(step + 1, counts.live[kind]));
        ui.painter().line(points.collect(), Stroke::new(1.2, color));
    }
    ui.painter().vline(at(rehearsal.step(), 0).x, rect.y_range(), Stroke::new(1.5, theme::ACCENT));
    let time = format!("{:.2} s", rehearsal.step() as f32 * TICK);
    widgets::paint_text(ui, rect.shrink(4.0), Align2::RIGHT_BOTTOM, &time, TextStyle::Small, theme::TEXT);
    let response = response.on_hover_text("Live particles over time; red marks refusals. Drag to scrub.");
    response.interact_pointer_pos().map(|at| ((at.x - rect.left()) / rect.width()).clamp(0.0, 1.0) * LENGTH as f32)
}

fn table(ui: &mut Ui, rehearsal: &EffectPreview) {
    let (none, history) = (ParticleCounts::default(), &rehearsal.history);
    let now = rehearsal.step().checked_sub(1).and_then(|step| history.get(step)).unwrap_or(&none);
    ui.style_mut().override_text_style = Some(TextStyle::Small);
    ui.spacing_mut().interact_size = vec2(28.0, 13.0);
    egui::Grid::new("census").spacing([8.0, 1.0]).max_col_width(70.0).show(ui, |ui| {
        for title in ["Type", "Live", "Peak", "Refused"] {
            ui.weak(title);
        }
        ui.end_row();
        for ((index, kind), color) in rehearsal.effect().script.types.iter().enumerate().zip(COLORS.into_iter().cycle())
        {
            let refused = now.refused.get(index).copied().unwrap_or(0);
            ui.add(egui::Label::new(egui::RichText::new(&kind.name).color(color)).truncate());
            ui.label(now.live.get(index).unwrap_or(&0).to_string());
            ui.label(history.iter().map(|counts| counts.live[index]).max().unwrap_or(0).to_string());
            ui.colored_label(if refused > 0 { theme::ERROR } else { theme::TEXT }, refused.to_string());
            ui.end_row();
        }
    });
}

pub(super) fn show(panel: &mut ParticlesPanel, ctx: &EditorContext, ui: &mut Ui, studied: &Studied) {
    let Some(rehearsal) = &panel.stage.rehearsal else { return };
    let (upper, foot) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().bottom() - theme::ROW_HEIGHT);
    let (graph, counts) =
        upper.with_max_y(upper.bottom() - 4.0).split_left_right_at_x((upper.right() - 200.0).max(upper.left() + 60.0));
    if let Some(step) = plot(ui, graph, rehearsal) {
        (panel.stage.playhead, panel.stage.is_paused) = (step, true);
    }
    ui.scope_builder(egui::UiBuilder::new().max_rect(counts.with_min_x(counts.left() + 8.0)), |ui| {
        egui::ScrollArea::vertical().min_scrolled_height(0.0).show(ui, |ui| table(ui, rehearsal))
    });
    let (script, (time, particles)) = (&rehearsal.effect().script, rehearsal.cost);
    let (need, pool) = (panel.need.of(script, panel.stage.staging), script.pool);
    let cost = format!("{:.1} µs a step", time.as_secs_f64() * 1e6 / rehearsal.history.len().max(1) as f64);
    let each = format!("{:.0} ns for each particle", time.as_secs_f64() * 1e9 / particles.max(1) as f64);
    ui.scope_builder(
        egui::UiBuilder::new().max_rect(foot).layout(egui::Layout::left_to_right(egui::Align::Center)),
        |ui| {
            let has = if pool == MAX_POOL { "it is automatic".into() } else { format!("it has {pool}") };
            match need {
                None => ui.ctx().request_repaint_after_secs(0.1),
                Some(PoolEstimate::Unbounded) => drop(ui.label(format!("It would fill any pool; {has}."))),
                Some(PoolEstimate::Slots(slots)) => {
                    ui.label(format!("It needs a pool of {slots}; {has}."));
                    if slots != pool && studied.error.is_none() && ui.button(format!("Use {slots}")).clicked() {
                        change_script(
                            ctx,
                            studied,
                            "Change particles",
                            studied.with(Part::Script, "particles", &slots.to_string()),
                        );
                    }
                }
            }
            ui.weak(cost).on_hover_text(each);
        },
    );
}
