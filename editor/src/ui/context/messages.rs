//! Reaching the panels and the dialogs without depending on them.

use egui::Ui;
use transom_core::{AssetPath, Id};
use transom_scene::Changes;

use super::EditorContext;
use crate::ui::layout::PanelId;

/// Every panel gets every message before it is next shown, hidden or not.
pub enum PanelMessage {
    /// The panels start afresh.
    LevelOpened,
    Changed(Changes),
    Reveal(PanelId),
    /// This object has been selected, or uses other assets now.
    Inspect(Id),
    ShowAsset(AssetPath),
    ShowMaterials,
    ChooseModel(AssetPath),
    ChooseScript(AssetPath),
    GoToScriptLine(u32),
    /// With the line to go to.
    OpenLuau(AssetPath, Option<u32>),
    FindClasses(&'static str),
    /// An entity, and the index of the wire whose fields are to show.
    OpenWire(Id, usize),
    FocusName,
    FocusSearch,
}

#[derive(PartialEq)]
pub enum DialogState {
    Open,
    Closed,
}

type DialogBody = Box<dyn FnMut(&EditorContext, &mut Ui) -> DialogState>;

/// A modal question.
pub struct Dialog {
    pub title: &'static str,
    pub width: f32,
    pub body: DialogBody,
}

impl Dialog {
    pub fn new(
        title: &'static str,
        width: f32,
        body: impl FnMut(&EditorContext, &mut Ui) -> DialogState + 'static,
    ) -> Self {
        Self { title, width, body: Box::new(body) }
    }
}

impl EditorContext {
    pub fn send(&self, message: PanelMessage) {
        self.panel_messages.borrow_mut().push(message);
    }

    /// Brings a panel to the front, opening it if it was closed.
    pub fn reveal(&self, panel: PanelId) {
        self.send(PanelMessage::Reveal(panel));
        self.egui.request_repaint();
    }

    /// Sends a message, and reveals the panel that it is meant for.
    pub fn show_in(&self, panel: PanelId, message: PanelMessage) {
        self.send(message);
        self.reveal(panel);
    }

    pub fn show_asset(&self, path: &AssetPath) {
        self.show_in(PanelId::Assets, PanelMessage::ShowAsset(path.clone()));
    }

    pub fn has_dialog(&self) -> bool {
        !self.dialogs.borrow().is_empty()
    }

    /// Ahead of any that are waiting.
    pub fn open_dialog(&self, dialog: Dialog) {
        self.dialogs.borrow_mut().push_front(dialog);
        self.egui.request_repaint();
    }

    /// After those that are waiting.
    pub fn queue_dialog(&self, dialog: Dialog) {
        self.dialogs.borrow_mut().push_back(dialog);
        self.egui.request_repaint();
    }
}
