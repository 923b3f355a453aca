//! Keeps the window alive through whatever takes long.
//!
//! Each command, and each edit of a field, is an errand. Nearly all are back within the frame.
//! Until one is, the window shows its last picture, how far the errand has come, and a button that cancels it.

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use egui::epaint::ClippedShape;
use egui::{Context, Event, Ui, ViewportCommand};

use super::cancelling::{Afterglow, REACTION_TIME, is_escape};
use super::errand::{Absence, Errand};
use super::opening::Leave;
use super::pacing::Pacer;
use super::{App, input, theme};
use crate::Autosave;

pub struct Window {
    /// How long an errand may hold up a frame.
    pub patience: Duration,
    /// Exactly one of these two is there.
    app: Option<Box<App>>,
    absence: Option<Absence>,
    afterglow: Option<Afterglow>,
    last_picture: Vec<ClippedShape>,
    /// Those that came while the app was away.
    missed_events: Vec<Event>,
    /// For files that were dropped meanwhile, and for a request to close.
    missed_errands: Vec<Errand>,
    autosave: Autosave,
}

impl Window {
    pub fn new(app: App) -> Self {
        app.context.add_plugin(Pacer::default());
        // A slow frame between a press and its release must not spoil the click.
        app.context.options_mut(|it| it.input_options.max_click_duration = f64::INFINITY);
        Self {
            patience: Duration::from_millis(50),
            autosave: app.autosave.clone(),
            app: Some(app.into()),
            absence: None,
            afterglow: None,
            last_picture: Vec::new(),
            missed_events: Vec::new(),
            missed_errands: Vec::new(),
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
                    Ok(app) => {
                        self.afterglow = Afterglow::of(&absence, &app).or(self.afterglow.take());
                        self.app = Some(app);
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        self.absence = Some(absence);
                        return None;
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        self.autosave.flush();
                        std::panic::resume_unwind(absence.thread.join().err()?);
                    }
                }
            }
            let app = self.app.as_mut()?;
            // Half, so that an errand that gives up on its bake is still back within the frame.
            app.patience = self.patience / 2;
            let Some(errand) = app.errands.pop_front() else { return self.app_mut() };
            self.absence = Some(Absence::begin(self.app.take()?, errand));
        }
    }

    /// Hands out the events, each after the errands of those before it, and draws. None if the app is away.
    fn frame(&mut self, ui: &mut Ui, events: &mut Vec<Event>) -> Option<()> {
        let (patience, was_away) = (self.patience, self.absence.is_some());
        self.missed_errands.extend(input::drops(ui.ctx()));
        self.run_errands(patience)?;
        let app = self.app.as_mut()?;
        if !was_away {
            app.keyboard.count_frame();
        }
        app.errands.extend(self.missed_errands.drain(..));
        let mut pending = std::mem::take(&mut self.missed_events);
        pending.append(events);
        self.afterglow = self.afterglow.take().and_then(|it| it.catch(app, &mut pending));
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
        if let Some(app) = self.run_errands(patience) {
            app.end_frame();
        }
        Some(())
    }

    fn show_absence(&mut self, ui: &Ui, events: Vec<Event>) {
        for ClippedShape { clip_rect, shape, .. } in &self.last_picture {
            ui.painter().with_clip_rect(*clip_rect).add(shape.clone());
        }
        // A field that is not shown would lose the keyboard, and what is being typed would become commands.
        if let Some(field) = ui.memory(|memory| memory.focused()) {
            ui.interact(egui::Rect::ZERO, field, egui::Sense::focusable_noninteractive());
        }
        if let Some(absence) = &mut self.absence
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

impl eframe::App for Window {
    /// Runs while the window is hidden too.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        match self.app_mut() {
            Some(app) => app.keep_up(),
            None if context.input(|input| input.viewport().close_requested()) => {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
                self.missed_errands.push(Errand::new("Quit", |app| {
                    app.leave(Leave::Quit);
                    Ok(())
                }));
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
        // Until someone can have aimed at Cancel, events are kept for the app.
        let is_holding = self.absence.as_ref().is_some_and(|it| ui.ctx().time() - it.began < REACTION_TIME)
            || self.app().is_some_and(|app| app.keyboard.has_waiting_events());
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

    /// The system may end the program without a request to close, as on macOS.
    fn on_exit(&mut self) {
        // It may not wait for an errand either.
        if self.absence.is_some() {
            self.autosave.flush();
        }
        if let Some(app) = self.run_errands(Duration::MAX) {
            app.close();
        }
    }
}
