//! Shows how far a job has come, and keeps the pointer from everything but Cancel.

use egui::{Align2, Button, Color32, Context, Modal, ProgressBar, Sides, Ui, Vec2};

use crate::ui::context::{ModalJob, job_card_layer};
use crate::ui::theme;

pub fn show(job: &ModalJob, context: &Context) {
    let (progress, id) = (job.progress(), job_card_layer().id);
    let stage = Some(progress.stage()).filter(|stage| !stage.is_empty()).unwrap_or_else(|| "Working…".into());
    let modal = Modal::new(id)
        .area(Modal::default_area(id).anchor(Align2::CENTER_CENTER, Vec2::ZERO))
        .frame(egui::Frame::window(&context.global_style()).inner_margin(14))
        .backdrop_color(Color32::TRANSPARENT);
    let shown = modal.show(context, |ui| {
        ui.set_width(320.0);
        ui.heading(&job.title);
        ui.add(ProgressBar::new(progress.fraction()).desired_height(6.0).fill(theme::ACCENT));
        let cancel = |ui: &mut Ui| ui.add_enabled(!progress.is_committed(), Button::new("Cancel"));
        Sides::new().shrink_left().wrap().show(ui, |ui| (ui.spinner(), ui.weak(stage)), cancel).1
    });
    if shown.inner.clicked() {
        progress.cancel();
    }
}
