//! The state that panels, dialogs and commands share.
//!
//! A panel or a dialog gets `&EditorContext`, so it can only read, and queues actions for what it wants changed. An
//! action or a command gets `&mut EditorContext`, and runs on the interface's thread between widgets' passes.

mod actions;
mod jobs;
mod keyboard;
mod level;
mod messages;
mod outline;
mod viewport;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use egui::{DragAndDrop, TextureId};
use glam::Vec2;
use transom_core::AssetPath;
use transom_document::tools::Tools;
use transom_document::{Document, Facing, Units, Viewport};
use transom_level::Level;
use transom_world::Quality;

use self::actions::Action;
pub use self::actions::report;
pub use self::jobs::{Failure, ModalJob, job_card_layer};
pub use self::keyboard::Keyboard;
pub use self::level::{OpenLevel, bake_mode};
pub use self::messages::{Dialog, DialogState, PanelMessage};
pub use self::outline::Outline;
pub use self::viewport::{Navigation, Playing, Shows, ViewportState};
use super::graphics::Graphics;
use super::log::Log;
use super::preferences::Preferences;
pub use super::preferences::{ExportChoice, LastPack};
use super::typing::Typing;
use crate::recovery::WorkFolder;
use crate::{Autosave, Session, Setup};

pub struct EditorContext {
    pub egui: egui::Context,
    pub setup: Setup,
    /// Where autosaves and backups go.
    pub home: PathBuf,
    pub preferences: Preferences,
    pub level: OpenLevel,
    pub tools: Tools,
    pub viewport: ViewportState,
    pub keyboard: Keyboard,
    pub typing: Typing,
    /// What was last copied, for where the system has no clipboard.
    pub clipboard: String,
    pub log: Log,
    pub autosave: Autosave,
    /// Previews draw through it while they only read the rest.
    pub graphics: RefCell<Graphics>,
    /// The place in the manual about what is under the pointer, such as `logic.md#wires`.
    pub topic: RefCell<Option<String>>,
    pub on_start_screen: bool,
    pub is_quitting: bool,
    /// How long a frame waits for a job, or for uploads to the GPU.
    pub time_budget: Duration,
    /// While there is one, the level is not edited, and actions wait.
    pub job: Option<ModalJob>,
    /// The first is shown.
    pub dialogs: RefCell<VecDeque<Dialog>>,
    pub panel_messages: RefCell<Vec<PanelMessage>>,
    actions: RefCell<VecDeque<Action>>,
}

impl EditorContext {
    /// On the start screen, with an empty level behind it.
    pub fn new(
        egui: egui::Context,
        graphics: Graphics,
        preferences: Preferences,
        mut setup: Setup,
        home: PathBuf,
    ) -> Self {
        setup.environment.games = setup.environment.games.at_home(Some(&home));
        let work = WorkFolder::create(&home);
        let blank = Document::new(Level::default(), &work.project(), &setup.environment);
        let to_wake = egui.clone();
        Self {
            level: OpenLevel::new(Session::new(blank, &setup.registry, bake_mode(&home)), work),
            autosave: Autosave::start(move || to_wake.request_repaint()),
            egui,
            setup,
            home,
            preferences,
            tools: Tools::default(),
            viewport: ViewportState::default(),
            keyboard: Keyboard::default(),
            typing: Typing::default(),
            clipboard: String::new(),
            log: Log::default(),
            graphics: graphics.into(),
            topic: RefCell::default(),
            on_start_screen: true,
            is_quitting: false,
            time_budget: Duration::from_millis(25),
            job: None,
            dialogs: RefCell::default(),
            panel_messages: RefCell::default(),
            actions: RefCell::default(),
        }
    }

    pub fn session(&self) -> &Session {
        &self.level.session
    }

    pub fn document(&self) -> &Document {
        &self.level.session.document
    }

    pub fn document_mut(&mut self) -> &mut Document {
        &mut self.level.session.document
    }

    /// How the open level shows its lengths.
    pub fn units(&self) -> Units {
        transom_document::query::units(self.document())
    }

    pub fn quality(&self) -> Quality {
        let chosen = Quality::ALL.into_iter().find(|quality| quality.name() == self.preferences.quality);
        chosen.unwrap_or_else(|| self.graphics.borrow().renderer.gpu().default_quality())
    }

    /// Says where F1 leads while the pointer is in a part of the window. A smaller part says so after a larger.
    pub fn explain(&self, ui: &egui::Ui, rect: egui::Rect, topic: impl FnOnce() -> String) {
        if ui.rect_contains_pointer(rect) {
            self.topic.replace(Some(topic()));
        }
    }

    /// None until it is ready.
    pub fn thumbnail(&self, path: &AssetPath) -> Option<TextureId> {
        let (mut thumbnails, mut graphics) = (self.level.thumbnails.borrow_mut(), self.graphics.borrow_mut());
        thumbnails.of_asset(path, self.document(), &self.setup.registry, &mut graphics, &self.egui)
    }

    /// The active pane's camera, and the size of its picture.
    pub fn view(&self) -> Viewport {
        self.view_of(self.viewport.active)
    }

    pub fn view_of(&self, facing: Facing) -> Viewport {
        let rect = self.viewport.rect_of(facing);
        let size = Vec2::new(rect.width(), rect.height()).max(Vec2::ONE);
        let camera = self.level.flat_views.camera(facing, size).unwrap_or_else(|| self.level.viewpoint.camera());
        Viewport::new(camera, size, self.session().world().time())
    }

    /// Whether the picture is the player's.
    pub fn is_in_player(&self) -> bool {
        self.session().is_playing() && !self.viewport.playing.is_outside
    }

    /// Whether the mouse is the player's too.
    pub fn is_steering(&self) -> bool {
        self.is_in_player() && !self.viewport.playing.is_paused
    }

    /// Play is no obstacle, while the mouse is free and the run is in the open level.
    pub fn can_edit(&self) -> bool {
        self.session().play_in_progress().is_none_or(|play| play.is_in_own_level() && !self.is_steering())
    }

    /// Cancels whatever the mouse is doing.
    pub fn cancel_gesture(&mut self) {
        self.tools.cancel(&mut self.level.session.document);
        self.viewport.navigation = None;
        if std::mem::take(&mut self.viewport.is_dropping) {
            DragAndDrop::clear_payload(&self.egui);
            self.egui.stop_dragging();
        }
    }

    /// Passes the document's changes on to autosave, the worlds and the panels.
    pub fn sync(&mut self) {
        self.autosave.follow(&mut self.level.work, &self.level.session.document);
        let changes = self.level.sync(self.time_budget);
        if !changes.is_empty() {
            self.send(PanelMessage::Changed(changes));
        }
        if self.level.update_problems() {
            self.egui.request_repaint();
        }
        if self.level.is_compiling() {
            // Each frame takes time from the compiler.
            self.egui.request_repaint_after(Duration::from_millis(250));
        }
        if self.session().is_baking() {
            self.egui.request_repaint_after(Duration::from_millis(50));
        }
    }
}
