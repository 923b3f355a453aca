//! Work for which the whole [`App`] goes to another thread, and the card that shows while it is away.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use egui::{Context, LayerId, Rect, Ui};
use transom_document::{Progress, Refusal};

use super::cancelling::Before;
use super::{App, theme};

type Work = Box<dyn FnOnce(&mut App) -> Result<(), Refusal> + Send>;

pub(super) struct Errand {
    title: String,
    work: Work,
}

impl Errand {
    pub fn new(title: &str, work: impl FnOnce(&mut App) -> Result<(), Refusal> + Send + 'static) -> Self {
        Self { title: title.into(), work: Box::new(work) }
    }
}

/// With the errands that it starts, so that one Cancel stops them all.
fn run(app: &mut App, work: Work) {
    let later = std::mem::take(&mut app.errands);
    let result = work(app);
    app.report(result);
    for errand in std::mem::take(&mut app.errands) {
        run(app, errand.work);
    }
    app.errands = later;
}

pub(super) fn card_layer() -> LayerId {
    LayerId::new(egui::Order::Foreground, egui::Id::unique("errand"))
}

/// An errand that is being run.
pub(super) struct Absence {
    title: String,
    pub began: f64,
    pub before: Before,
    /// Once it has been shown.
    pub cancel_button: Option<Rect>,
    pub progress: Arc<Progress>,
    pub returned: Receiver<Box<App>>,
    pub thread: JoinHandle<()>,
}

impl Absence {
    pub fn begin(mut app: Box<App>, Errand { title, work }: Errand) -> Self {
        let progress = Arc::<Progress>::default();
        let (sender, returned) = channel();
        app.document_mut().progress = progress.clone();
        app.context.request_repaint();
        let (began, before, reported) = (app.context.time(), Before::of(&app), progress.clone());
        let thread = std::thread::spawn(move || {
            let waiting_dialog = app.dialog.take();
            run(&mut app, work);
            if reported.enter("Updating the view…", 1.0).is_ok() {
                app.sync();
            }
            if std::mem::take(&mut app.document_mut().progress).is_cancelled() {
                before.go_back(&mut app);
            }
            if app.has_dialog() {
                app.keyboard.wait_for_dialog();
            }
            if let Some(dialog) = waiting_dialog {
                dialog.enqueue(&mut app.dialog);
            }
            sender.send(app).ok();
        });
        Self { title, began, before, cancel_button: None, progress, returned, thread }
    }

    /// True if Cancel was clicked.
    pub fn show(&mut self, context: &Context) -> bool {
        let stage = match self.progress.is_cancelled() {
            true => "Cancelling…".into(),
            false => self.progress.stage().unwrap_or_else(|| "Working…".into()),
        };
        let area = egui::Area::new(card_layer().id).order(card_layer().order);
        let frame = egui::Frame::window(&context.global_style()).inner_margin(14);
        let card = |ui: &mut Ui| {
            ui.set_width(320.0);
            ui.heading(self.title.trim_end_matches('…'));
            ui.add(egui::ProgressBar::new(self.progress.share()).desired_height(6.0).fill(theme::ACCENT));
            let cancel = |ui: &mut Ui| ui.add_enabled(!self.progress.is_cancelled(), egui::Button::new("Cancel"));
            egui::Sides::new().shrink_left().wrap().show(ui, |ui| (ui.spinner(), ui.weak(stage)), cancel).1
        };
        context.request_repaint();
        let area = area.anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO);
        let button = area.show(context, |ui| frame.show(ui, card).inner).inner;
        self.cancel_button = Some(button.rect);
        button.clicked()
    }
}
