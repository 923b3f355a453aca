use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use egui::{Context, Ui, ViewportCommand};
use transom_bake::Pace;
use transom_document::tools::Tools;
use transom_document::{Document, FlatViews, Refusal, Viewpoint};
use transom_formats::{Level, Problem};
use transom_render::{Gpu, GpuError};
use transom_world::Quality;

use super::dialogs::{self, Dialog};
use super::errand::Errand;
use super::graphics::Graphics;
use super::input::Keyboard;
use super::log::Log;
use super::opening::Leave;
use super::panels::{self, Panels};
use super::preferences::{Bookmarks, Preferences};
use super::thumbnails::Thumbnails;
use super::typing::Typing;
use super::viewport::ViewportPanel;
use super::{chrome, start, theme};
use crate::recovery::WorkFolder;
use crate::watch::Watcher;
use crate::{Autosave, Session, Setup};

pub struct App {
    pub(super) context: Context,
    pub(super) setup: Setup,
    pub(super) home: PathBuf,
    pub(super) preferences: Preferences,
    pub(super) graphics: Graphics,
    pub(super) log: Log,
    pub(super) keyboard: Keyboard,
    pub(super) typing: Typing,
    pub(super) tools: Tools,
    pub(super) viewport: ViewportPanel,
    pub(super) dialog: Option<Dialog>,
    pub(super) on_start_screen: bool,
    pub(super) is_quitting: bool,
    /// What was last copied, for where the system has no clipboard.
    pub(super) clipboard: String,
    pub(super) level: OpenLevel,
    title: String,
    pub(super) autosave: Autosave,
    pub(super) errands: VecDeque<Errand>,
    /// How long a bake, or uploads to the GPU, may hold up a frame.
    pub(super) patience: Duration,
    /// The graphics device has been lost, so nothing more can be shown or asked.
    is_blind: Arc<AtomicBool>,
}

/// Everything that begins and ends with one level.
pub(super) struct OpenLevel {
    pub session: Session,
    pub work: WorkFolder,
    pub viewpoint: Viewpoint,
    pub flat_views: FlatViews,
    pub bookmarks: Bookmarks,
    pub culling: super::viewport::Culling,
    pub panels: Panels,
    pub thumbnails: Thumbnails,
    pub problems: Vec<Problem>,
    /// The designer knows that another editor has the level open.
    pub knows_of_rival: bool,
    pub last_pack: Option<(dialogs::export::Choice, PathBuf)>,
    /// How many assets the last pack lacked.
    pub missing_at_export: usize,
    /// The revision that the problems are of, whether the world lagged behind it, the entity that leaked, and
    /// whether the PVS was given up.
    checked: Option<(u64, bool, Option<transom_formats::Id>, bool)>,
    watcher: Option<Watcher>,
}

pub(super) fn background(home: &Path) -> Pace {
    Pace::Background { cache: Some(home.join("cache")) }
}

impl OpenLevel {
    pub fn new(session: Session, panels: Panels, work: WorkFolder) -> Self {
        Self {
            panels,
            session,
            work,
            viewpoint: Viewpoint::default(),
            flat_views: FlatViews::default(),
            bookmarks: Bookmarks::new(),
            culling: Default::default(),
            thumbnails: Thumbnails::default(),
            problems: Vec::new(),
            last_pack: None,
            missing_at_export: 0,
            knows_of_rival: false,
            checked: None,
            watcher: None,
        }
    }
}

impl App {
    /// Opens on the start screen. `home` is where autosaves go.
    pub fn new(creation: &eframe::CreationContext, setup: Setup, home: PathBuf) -> Result<Self, GpuError> {
        let state = creation.wgpu_render_state.as_ref().ok_or_else(|| GpuError("the window has none".into()))?;
        Gpu { device: state.device.clone(), queue: state.queue.clone() }.checked()?;
        theme::install(&creation.egui_ctx);
        let dialog = dialogs::recover(WorkFolder::abandoned(&home));
        let work = WorkFolder::create(&home);
        let blank = Document::new(Level::default(), &work.project(), &setup.environment);
        let panels = Panels::new(&blank);
        let (context, is_blind) = (creation.egui_ctx.clone(), Arc::new(AtomicBool::new(false)));
        let autosave = Autosave::start(move || context.request_repaint());
        autosave.flush_on_panic();
        // It looks for files on drives that may be slow to answer.
        let own_home = home.clone();
        std::thread::spawn(move || crate::backups::prune(&own_home));
        let (last_resort, blind) = (autosave.clone(), is_blind.clone());
        let give_up = move |cause: String| {
            if !blind.swap(true, Ordering::Relaxed) {
                eprintln!("error: {cause}");
                last_resort.flush();
            }
        };
        let on_loss = give_up.clone();
        state
            .device
            .set_device_lost_callback(move |_, cause| on_loss(format!("the graphics device was lost ({cause})")));
        state.device.on_uncaptured_error(Arc::new(move |error| give_up(GpuError(error.to_string()).to_string())));
        Ok(Self {
            context: creation.egui_ctx.clone(),
            preferences: Preferences::load(creation.storage),
            graphics: Graphics::new(state),
            log: Log::default(),
            keyboard: Keyboard::default(),
            typing: Typing::default(),
            tools: Tools::default(),
            viewport: ViewportPanel::default(),
            dialog,
            on_start_screen: true,
            is_quitting: false,
            clipboard: String::new(),
            level: OpenLevel::new(Session::new(blank, &setup.registry, background(&home)), panels, work),
            title: String::new(),
            autosave,
            errands: VecDeque::new(),
            patience: Duration::MAX,
            is_blind,
            setup,
            home,
        })
    }

    pub fn session(&self) -> &Session {
        &self.level.session
    }

    pub fn document(&self) -> &Document {
        &self.level.session.document
    }

    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.level.session.document
    }

    pub fn device(&self) -> &wgpu::Device {
        &self.graphics.renderer.gpu().device
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub(super) fn quality(&self) -> Quality {
        let chosen = Quality::ALL.into_iter().find(|quality| quality.name() == self.preferences.quality);
        chosen.unwrap_or_else(|| self.graphics.renderer.gpu().default_quality())
    }

    /// Tells the designer of a refusal.
    pub(super) fn report<T>(&mut self, result: Result<T, Refusal>) -> Option<T> {
        result.map_err(|refusal| self.log.error(refusal)).ok()
    }

    /// For what may take long. It is run before the next event is handed out, and a refusal is reported.
    pub fn errand(&mut self, title: &str, work: impl FnOnce(&mut Self) -> Result<(), Refusal> + Send + 'static) {
        self.errands.push_back(Errand::new(title, work));
    }

    /// Passes the document's changes on to the worlds and the panels.
    pub(super) fn sync(&mut self) {
        let level = &mut self.level;
        self.autosave.follow(&mut level.work, &level.session.document);
        if let Some(conflict) = level.session.document.take_prefab_conflict() {
            dialogs::prefab_conflict(conflict).enqueue(&mut self.dialog);
        }
        level.session.patience = self.patience;
        let changes = level.session.sync();
        if level.session.is_baking() {
            self.context.request_repaint_after(Duration::from_millis(50));
        }
        let document = &level.session.document;
        // Here it is part of the errand, where the first panel to ask would hold up its frame.
        document.survey();
        level.panels.follow(document, &changes);
        level.thumbnails.forget(&changes.assets);
        let state = (
            document.revision(),
            level.session.is_behind(),
            level.session.leak().map(|leak| leak.entity),
            level.session.too_complex().is_some(),
        );
        if level.checked.replace(state) != Some(state) {
            level.problems = level.session.problems();
            self.context.request_repaint();
        }
    }

    fn watch_assets(&mut self) {
        let (context, roots) = (self.context.clone(), self.document().roots());
        self.level.watcher.take_if(|watcher| watcher.roots != roots);
        let watcher = self.level.watcher.get_or_insert_with(|| Watcher::new(roots, move || context.request_repaint()));
        if let Some(failure) = watcher.take_failure() {
            self.log.error(failure);
        }
        // They would pile up while the window is hidden.
        if self.errands.is_empty() && watcher.take_changed() {
            self.errand("Reload assets", |app| {
                app.reload_assets();
                Ok(())
            });
        }
    }

    fn reload_assets(&mut self) {
        let document = &mut self.level.session.document;
        for asset in document.reload_assets().iter().filter(|asset| document.used_assets().contains_key(asset)) {
            match &document.assets().report(asset).failure {
                Some(failure) => self.log.error(&failure.message),
                None => self.log.info(format!("Reloaded {}", asset.path)),
            }
        }
    }

    fn update_title(&mut self) {
        let mark = if self.document().is_unsaved() { "*" } else { "" };
        let title =
            if self.on_start_screen { "Transom".into() } else { format!("{}{mark} - Transom", self.document().name()) };
        if title != self.title {
            self.context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    pub(super) fn is_blind(&self) -> bool {
        self.is_blind.load(Ordering::Relaxed)
    }

    /// What must go on whether the window is drawn or not.
    pub(super) fn keep_up(&mut self) {
        let context = self.context.clone();
        if self.is_blind() {
            return context.send_viewport_cmd(ViewportCommand::Close);
        }
        if context.input(|input| input.viewport().close_requested()) && !self.is_quitting {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.leave(Leave::Quit);
        }
        self.watch_assets();
        if let Some(error) = self.autosave.take_failure() {
            self.log.error(format!("Autosave failed: {error}"));
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        self.sync();
        if self.on_start_screen {
            start::show(self, ui);
        } else {
            chrome::show(self, ui);
            (self.graphics.patience, self.graphics.is_loading) = (self.patience, false);
            panels::show(self, ui);
            if self.graphics.is_loading {
                self.context.request_repaint();
            }
        }
        dialogs::show(self);

        self.follow_typing();
        self.keyboard.is_typing = self.context.text_edit_focused();
        self.keyboard.popup_is_open = self.context.any_popup_open();
    }

    /// Once the errands that the widgets started are done.
    pub(super) fn end_frame(&mut self) {
        if !self.tools.is_busy() && !self.keyboard.is_typing && !self.context.input(|input| input.pointer.any_down()) {
            self.document_mut().commit();
        }
        self.sync();
        self.update_title();
    }

    /// Unsaved work that nobody chose to drop stays for recovery.
    pub(super) fn close(&mut self) {
        if self.is_quitting || !self.document().is_unsaved() {
            self.autosave.forget();
            self.level.work.discard();
        } else {
            self.autosave.follow(&mut self.level.work, &self.level.session.document);
            self.autosave.flush();
        }
    }
}
