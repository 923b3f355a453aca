//! Keeps the window alive through whatever takes long.
//!
//! Each command is an errand, for which the whole [`App`] goes to another thread. Nearly all are back within the frame.
//! Until one is, the window shows its last picture, how far the errand has come, and a button that cancels it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use egui::epaint::ClippedShape;
use egui::{Context, Event, Key, Ui, ViewportCommand};
use transom_document::Progress;

use super::pacing::Pacer;
use super::{App, input, theme};
use crate::recovery::Lifeboat;

/// For so many seconds of a wait, events are kept for the app, since nobody can have aimed one at Cancel yet.
const REACTION_TIME: f64 = 0.3;

pub(super) struct Errand {
    pub title: &'static str,
    pub work: Box<dyn FnOnce(&mut App) + Send>,
}

/// An errand that is being run.
struct Absence {
    title: &'static str,
    began: f64,
    progress: Arc<Progress>,
    /// The work is done, and the worlds are catching up with it.
    is_baking: Arc<AtomicBool>,
    returned: Receiver<Box<App>>,
    thread: JoinHandle<()>,
}

pub struct Window {
    /// How long an errand may hold up a frame.
    pub patience: Duration,
    /// Exactly one of these two is there.
    app: Option<Box<App>>,
    absence: Option<Absence>,
    last_picture: Vec<ClippedShape>,
    /// Those that came while the app was away.
    missed_events: Vec<Event>,
    lifeboat: Lifeboat,
}

impl Window {
    pub fn new(app: App) -> Self {
        app.context.add_plugin(Pacer::default());
        Self {
            patience: Duration::from_millis(50),
            lifeboat: app.lifeboat.clone(),
            app: Some(app.into()),
            absence: None,
            last_picture: Vec::new(),
            missed_events: Vec::new(),
        }
    }

    /// None while it is on an errand.
    pub fn app(&self) -> Option<&App> {
        self.app.as_deref()
    }

    pub fn app_mut(&mut self) -> Option<&mut App> {
        self.app.as_deref_mut()
    }

    /// Whether events are waiting for a frame of their own.
    pub fn has_backlog(context: &Context) -> bool {
        context.plugin::<Pacer>().lock().is_behind()
    }

    /// Gives the app once it has no errand left, unless one takes longer than `patience`.
    fn run_errands(&mut self, patience: Duration) -> Option<&mut App> {
        loop {
            if let Some(absence) = self.absence.take() {
                match absence.returned.recv_timeout(patience) {
                    Ok(app) => self.app = Some(app),
                    Err(RecvTimeoutError::Timeout) => {
                        self.absence = Some(absence);
                        return None;
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        self.lifeboat.launch();
                        std::panic::resume_unwind(absence.thread.join().err()?);
                    }
                }
            }
            let Some(errand) = self.app.as_mut()?.errands.pop_front() else { return self.app_mut() };
            self.absence = Some(Absence::begin(self.app.take()?, errand));
        }
    }

    /// Hands out the events, each after the errands of those before it, and draws. None if the app is away.
    fn frame(&mut self, ui: &mut Ui, events: &mut Vec<Event>) -> Option<()> {
        let (patience, was_away) = (self.patience, self.absence.is_some());
        let app = self.run_errands(patience)?;
        if !was_away {
            app.keyboard.count_frame();
        }
        input::receive_drops(app);
        let mut pending = std::mem::take(&mut self.missed_events);
        pending.append(events);
        let mut unused = Vec::new();
        loop {
            let app = self.app_mut()?;
            unused.extend(input::handle(app, std::mem::take(&mut pending)));
            if app.errands.is_empty() {
                break;
            }
            self.run_errands(patience)?;
        }
        ui.ctx().input_mut(|input| input.events = unused);
        self.app_mut()?.show(ui);
        self.last_picture = picture_of(ui.ctx());
        self.run_errands(patience);
        Some(())
    }

    fn show_absence(&mut self, ui: &Ui, events: Vec<Event>) {
        for ClippedShape { clip_rect, shape, .. } in &self.last_picture {
            ui.painter().with_clip_rect(*clip_rect).add(shape.clone());
        }
        let is_escape = |event: &Event| matches!(event, Event::Key { key: Key::Escape, pressed: true, .. });
        if let Some(absence) = &self.absence
            && (absence.show(ui.ctx()) || events.iter().any(is_escape))
        {
            absence.progress.cancel();
        }
        self.missed_events.extend(events.into_iter().filter(|event| !is_escape(event) && outlasts_a_wait(event)));
    }
}

/// Keys are typed ahead on purpose. A click was aimed at a picture that is out of date, and a held key would pile up.
fn outlasts_a_wait(event: &Event) -> bool {
    !matches!(
        event,
        Event::Key { repeat: true, .. }
            | Event::PointerButton { pressed: true, .. }
            | Event::MouseWheel { .. }
            | Event::MouseMoved(_)
    )
}

/// All that has been painted in this frame.
fn picture_of(context: &Context) -> Vec<ClippedShape> {
    let (order, transforms) = context.memory(|it| (Vec::from_iter(it.layer_ids()), it.to_global.clone()));
    context.graphics(Clone::clone).drain(&order, &transforms)
}

impl Absence {
    fn begin(mut app: Box<App>, Errand { title, work }: Errand) -> Self {
        let (progress, is_baking) = (Arc::<Progress>::default(), Arc::<AtomicBool>::default());
        let (sender, returned) = channel();
        app.document_mut().progress = progress.clone();
        app.context.request_repaint();
        let (began, has_worked) = (app.context.time(), is_baking.clone());
        let thread = std::thread::spawn(move || {
            let waiting_dialog = app.dialog.take();
            work(&mut app);
            has_worked.store(true, Ordering::Relaxed);
            if std::mem::take(&mut app.document_mut().progress).is_cancelled() {
                app.document_mut().cancel();
            }
            if app.has_dialog() {
                app.keyboard.wait_for_dialog();
            }
            if let Some(dialog) = waiting_dialog {
                dialog.enqueue(&mut app.dialog);
            }
            app.sync();
            sender.send(app).ok();
        });
        Self { title, began, progress, is_baking, returned, thread }
    }

    /// True if Cancel was clicked.
    fn show(&self, context: &Context) -> bool {
        let (is_baking, is_cancelled) = (self.is_baking.load(Ordering::Relaxed), self.progress.is_cancelled());
        let stage = match (is_cancelled, is_baking) {
            (true, _) => "Cancelling…",
            (false, true) => "Updating the view…",
            (false, false) => "Working…",
        };
        let area = egui::Area::new(egui::Id::unique("errand")).order(egui::Order::Foreground);
        let frame = egui::Frame::window(&context.global_style()).inner_margin(14);
        let card = |ui: &mut Ui| {
            ui.set_width(320.0);
            ui.heading(self.title.trim_end_matches('…'));
            if self.progress.share() > 0.0 {
                ui.add(egui::ProgressBar::new(self.progress.share()).desired_height(6.0).fill(theme::ACCENT));
            }
            let cancel = |ui: &mut Ui| ui.add_enabled(!is_baking && !is_cancelled, egui::Button::new("Cancel"));
            egui::Sides::new().show(ui, |ui| (ui.spinner(), ui.weak(stage)), cancel).1.clicked()
        };
        context.request_repaint();
        area.anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO).show(context, |ui| frame.show(ui, card).inner).inner
    }
}

impl eframe::App for Window {
    /// Runs while the window is hidden too.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        match self.app_mut() {
            Some(app) => app.keep_up(),
            None if context.input(|input| input.viewport().close_requested()) => {
                context.send_viewport_cmd(ViewportCommand::CancelClose)
            }
            None => {}
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if self.app().is_some_and(App::is_blind) {
            return;
        }
        let mut events = ui.input(|input| input.events.clone());
        if self.frame(ui, &mut events).is_none() {
            self.show_absence(ui, events);
        }
        let is_holding = self.absence.as_ref().is_some_and(|it| ui.ctx().time() - it.began < REACTION_TIME);
        ui.ctx().plugin::<Pacer>().lock().is_holding = is_holding;
        if Self::has_backlog(ui.ctx()) {
            ui.request_repaint();
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        if let Some(app) = self.app_mut() {
            app.remember_cameras();
            app.preferences.save(storage);
        }
    }

    fn auto_save_interval(&self) -> Duration {
        Duration::from_secs(5)
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::CHROME.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self) {
        if let Some(app) = self.run_errands(Duration::MAX) {
            app.close();
        }
    }
}
