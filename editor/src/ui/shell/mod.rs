//! The window: it owns the editor's state and the panels, and runs a frame.

mod chrome;
mod dock;
mod input;
mod job_card;
mod pacing;
mod start;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use egui::{Context, Key, Pos2, Ui, ViewportCommand};
use glam::Vec3;
use tracing::{Dispatch, dispatcher, error};
use transom_document::tools::Tools;
use transom_document::{Document, Facing, Viewport, ops, query};
use transom_jobs::Job;
use transom_render::{Gpu, GpuError};
use wgpu::rwh::{HasDisplayHandle, RawDisplayHandle};

use self::dock::Dock;
use self::input::InputQueue;
use self::pacing::Pacer;
use crate::recovery::WorkFolder;
use crate::ui::context::EditorContext;
use crate::ui::files::{self, Leave};
use crate::ui::graphics::Graphics;
use crate::ui::preferences::Preferences;
use crate::ui::typing::FocusChange;
use crate::ui::{camera, commands, dialogs, play, prompts, theme};
use crate::watch::Watcher;
use crate::{Autosave, Session, Setup};

const DOUBLE_CLICK_SECONDS: f64 = 0.35;

/// It never leaves the interface's thread.
pub struct App {
    pub(super) ctx: EditorContext,
    dock: Dock,
    input: InputQueue,
    sound: play::Sound,
    watcher: Option<Watcher>,
    title: String,
    /// Feeds the Log panel. It is this window's own, since tests run several in one process.
    subscriber: Dispatch,
    /// Nothing more can be shown or asked.
    is_device_lost: Arc<AtomicBool>,
}

/// Saves the work as soon as the device is lost, on whichever thread learns of it. Gives the flag that is then set.
fn flush_on_device_loss(device: &wgpu::Device, autosave: Autosave) -> Arc<AtomicBool> {
    let is_lost = Arc::new(AtomicBool::new(false));
    let flag = is_lost.clone();
    let give_up = move |cause: String| {
        if !flag.swap(true, Ordering::Relaxed) {
            eprintln!("error: {cause}");
            autosave.flush();
        }
    };
    let on_loss = give_up.clone();
    device.set_device_lost_callback(move |_, cause| on_loss(format!("the graphics device was lost ({cause})")));
    device.on_uncaptured_error(Arc::new(move |error| give_up(GpuError(error.to_string()).to_string())));
    is_lost
}

impl App {
    /// Opens on the start screen. `home` is where autosaves go.
    pub fn new(creation: &eframe::CreationContext, setup: Setup, home: PathBuf) -> Result<Self, GpuError> {
        let state = creation.wgpu_render_state.as_ref().ok_or_else(|| GpuError("the window has none".into()))?;
        Gpu { device: state.device.clone(), queue: state.queue.clone() }.checked()?;
        let egui = creation.egui_ctx.clone();
        theme::install(&egui);
        egui.add_plugin(Pacer::default());
        // A slow frame between a press and its release must not spoil the click.
        egui.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);

        let mut preferences = Preferences::load(creation.storage);
        commands::migrate_bindings(&mut preferences.keys);
        let recovery = files::recovery_dialog(WorkFolder::abandoned(&home));
        let mut ctx = EditorContext::new(egui, Graphics::new(state, &home), preferences, setup, home.clone());
        ctx.dialogs.get_mut().extend(recovery);
        let display = creation.display_handle().map(|display| display.as_raw());
        ctx.viewport.is_on_x11 = matches!(display, Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_)));
        ctx.autosave.flush_on_panic();
        // It looks for files on drives that may be slow to answer.
        Job::spawn("prune backups", move |_| crate::backups::prune(&home)).detach();
        Ok(Self {
            dock: Dock::default(),
            input: InputQueue::default(),
            sound: play::Sound::default(),
            watcher: None,
            title: String::new(),
            subscriber: ctx.log.subscriber(),
            is_device_lost: flush_on_device_loss(&state.device, ctx.autosave.clone()),
            ctx,
        })
    }

    fn watch_assets(&mut self) {
        let (context, roots) = (
            self.ctx.egui.clone(),
            [query::asset_roots(self.document()), self.document().environment.games.watched()].concat(),
        );
        self.watcher.take_if(|watcher| watcher.roots != roots);
        let watcher = self.watcher.get_or_insert_with(|| Watcher::new(roots, move || context.request_repaint()));
        if let Some(failure) = watcher.take_failure() {
            error!("{failure}");
        }
        if self.ctx.job.is_none() && watcher.take_changed() {
            files::reload_assets(self.ctx.document_mut());
            files::follow_map_file(&mut self.ctx);
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        let ctx = &mut self.ctx;
        if let Some(conflict) = ops::take_prefab_conflict(ctx.document_mut()) {
            ctx.queue_dialog(prompts::prefab_conflict(conflict));
        }
        ctx.sync();
        ctx.topic.take();
        if ctx.on_start_screen {
            start::show(ctx, ui);
        } else {
            chrome::show(ctx, ui);
            self.dock.show(ctx, ui);
        }
        match &ctx.job {
            Some(job) => job_card::show(job, ui.ctx()),
            None => dialogs::show(ctx),
        }
        self.follow_typing();
        self.ctx.keyboard.is_typing = ui.ctx().text_edit_focused();
        self.ctx.keyboard.popup_is_open = ui.ctx().any_popup_open();
    }

    /// Ends the undo step of a field that has been left. That follows the edits which the frame's widgets queued.
    fn follow_typing(&mut self) {
        let ctx = &mut self.ctx;
        let Some(FocusChange { has_left_field, objection }) = ctx.typing.follow_focus(&ctx.egui) else { return };
        let commit_for_next_field = |ctx: &mut EditorContext| {
            if ctx.typing.field.is_some() && !ctx.tools.is_busy() {
                ctx.document_mut().commit();
            }
        };
        if !has_left_field {
            return commit_for_next_field(ctx);
        }
        let is_escaped = ctx.egui.input(|input| input.key_pressed(Key::Escape));
        let typed_step = if ctx.tools.is_busy() { None } else { ctx.document().history().editing().map(str::to_owned) };
        ctx.queue(move |ctx| {
            let refusal = objection.or(ctx.typing.refusal.take());
            // What was typed on the way to a refused value goes too, unless the click that left began another edit.
            if is_escaped || refusal.is_some() && ctx.document().history().editing() == typed_step.as_deref() {
                ctx.document_mut().cancel();
            }
            commit_for_next_field(ctx);
            if is_escaped { Ok(()) } else { refusal.map_or(Ok(()), Err) }
        });
    }

    fn end_frame(&mut self) {
        let ctx = &mut self.ctx;
        let is_midway =
            ctx.tools.is_busy() || ctx.keyboard.is_typing || ctx.egui.input(|input| input.pointer.any_down());
        if !is_midway && ctx.job.is_none() {
            ctx.document_mut().commit();
        }
        ctx.sync();
        self.sound.follow(ctx);
        files::offer_level(ctx);
        let mark = if ctx.document().is_unsaved() { "*" } else { "" };
        let title = if ctx.on_start_screen {
            "Transom".into()
        } else {
            format!("{}{mark} - Transom", ctx.document().file().name())
        };
        if title != self.title {
            ctx.egui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    /// Runs while the window is hidden too.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        let _log = dispatcher::set_default(&self.subscriber);
        if self.is_device_lost.load(Ordering::Relaxed) {
            return context.send_viewport_cmd(ViewportCommand::Close);
        }
        if context.input(|input| input.viewport().close_requested()) && !self.ctx.is_quitting {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.ctx.update(|ctx| files::leave(ctx, Leave::Quit));
        }
        self.input.run_actions(&mut self.ctx);
        if self.ctx.job.is_some() {
            context.request_repaint();
        }
        self.watch_assets();
        if let Some(cause) = self.ctx.autosave.take_failure() {
            error!("Autosave failed: {cause}");
        }
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let _log = dispatcher::set_default(&self.subscriber);
        if self.is_device_lost.load(Ordering::Relaxed) {
            return;
        }
        // Clicks are timed by the frames that hand them out, and a double click may be spread over three.
        let delay = DOUBLE_CLICK_SECONDS + 2.0 * f64::from(frame.info().cpu_usage.unwrap_or_default());
        ui.ctx().options_mut(|options| options.input_options.max_double_click_delay = delay);
        self.input.handle(&mut self.ctx, &mut self.dock.viewport);
        self.show(ui);
        self.input.run_actions(&mut self.ctx);
        self.end_frame();
        ui.ctx().with_plugin(|pacer: &mut Pacer| {
            // During a job, events must get through to its Cancel button.
            pacer.is_holding = self.input.is_waiting() && self.ctx.job.is_none();
            if self.ctx.is_in_player() {
                pacer.stop_settling();
            }
        });
        if self.has_backlog() || self.input.is_waiting() {
            ui.request_repaint();
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        camera::remember(&mut self.ctx);
        self.ctx.preferences.save(storage);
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

    /// The system may end the program without a request to close, as on macOS. Unsaved work then stays for recovery.
    fn on_exit(&mut self) {
        let _log = dispatcher::set_default(&self.subscriber);
        let ctx = &mut self.ctx;
        // Only a job that is replacing a file is waited for.
        while let Some(job) = &ctx.job {
            job.progress().cancel();
            ctx.finish_job(Duration::MAX);
        }
        if ctx.is_quitting || !ctx.document().is_unsaved() {
            ctx.autosave.forget();
            ctx.level.work.discard();
        } else {
            ctx.autosave.follow(&mut ctx.level.work, &ctx.level.session.document);
            ctx.autosave.flush();
        }
    }
}

/// For tests and benchmarks, which drive the window from outside.
impl App {
    /// How long a frame waits for a job, or for uploads to the GPU.
    pub fn set_time_budget(&mut self, time_budget: Duration) {
        self.ctx.time_budget = time_budget;
    }

    pub fn session(&self) -> &Session {
        self.ctx.session()
    }

    pub fn document(&self) -> &Document {
        self.ctx.document()
    }

    pub fn document_mut(&mut self) -> &mut Document {
        self.ctx.document_mut()
    }

    pub fn tools(&self) -> &Tools {
        &self.ctx.tools
    }

    pub fn device(&self) -> wgpu::Device {
        self.ctx.graphics.borrow().renderer.gpu().device.clone()
    }

    pub fn has_dialog(&self) -> bool {
        self.ctx.has_dialog()
    }

    /// Whether events are waiting for a frame of their own.
    pub fn has_backlog(&self) -> bool {
        self.ctx.egui.plugin::<Pacer>().lock().is_behind()
    }

    pub fn is_in_player(&self) -> bool {
        self.ctx.is_in_player()
    }

    /// The active pane's camera, and the size of its picture.
    pub fn view(&self) -> Viewport {
        self.ctx.view()
    }

    pub fn set_camera(&mut self, camera: &transom_geometry::Camera) {
        self.ctx.level.viewpoint.go_to(camera);
    }

    /// Where a point of the level is in the window, as a pane shows it.
    pub fn in_pane(&self, facing: Facing, point: Vec3) -> Option<Pos2> {
        camera::project(&self.ctx, facing, point)
    }

    /// As the active pane shows it.
    pub fn on_screen(&self, point: Vec3) -> Option<Pos2> {
        self.in_pane(self.ctx.viewport.active, point)
    }

    /// How often the world has been drawn.
    pub fn repaints(&self) -> u64 {
        self.dock.viewport.repaints
    }
}
