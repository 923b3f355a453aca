//! Owns the panels, lays them out, and passes messages to them.

use std::collections::HashMap;

use egui::{Ui, WidgetText};
use egui_dock::{DockArea, DockState, TabViewer};
use transom_core::{AssetRef, Id};

use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::layout::{self, PanelId};
use crate::ui::panels::{self, Panel};
use crate::ui::viewport::ViewportPanel;
use crate::ui::{help, theme, widgets};

pub struct Dock {
    pub viewport: ViewportPanel,
    /// What these remember is about the open level.
    panels: HashMap<PanelId, Box<dyn Panel>>,
    inspected: Inspected,
}

/// The first selected object.
#[derive(Default)]
struct Inspected {
    id: Option<Id>,
    has_changed: bool,
    assets: Vec<AssetRef>,
}

impl Default for Dock {
    fn default() -> Self {
        Self { viewport: ViewportPanel::default(), panels: panels::all(), inspected: Inspected::default() }
    }
}

impl Dock {
    pub fn show(&mut self, ctx: &mut EditorContext, ui: &mut Ui) {
        self.deliver_messages(ctx);
        self.follow_selection(ctx);
        self.viewport.assume_hidden();
        let graphics = ctx.graphics.get_mut();
        (graphics.time_budget, graphics.is_loading) = (ctx.time_budget, false);

        if ctx.viewport.is_maximised {
            egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ctx, ui));
        } else {
            self.show_tabs(ctx, ui);
        }
        if ctx.graphics.get_mut().is_loading {
            ui.request_repaint();
        }
    }

    fn show_tabs(&mut self, ctx: &mut EditorContext, ui: &mut Ui) {
        let mut layout = std::mem::replace(&mut ctx.preferences.layout, DockState::new(Vec::new()));
        let mut tabs = Tabs { dock: self, ctx, closed: None };
        (DockArea::new(&mut layout).style(theme::dock(ui.style())))
            .show_close_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .show_inside(ui, &mut tabs);
        tabs.closed.and_then(|panel| layout.find_tab(&panel)).map(|path| layout.remove_tab(path));
        ctx.preferences.layout = layout;
    }

    fn deliver_messages(&mut self, ctx: &mut EditorContext) {
        for message in ctx.panel_messages.take() {
            match &message {
                PanelMessage::LevelOpened => {
                    (self.panels, self.inspected) = (panels::all(), Inspected::default());
                    self.viewport.forget_pictures();
                }
                PanelMessage::Reveal(panel) => {
                    ctx.viewport.is_maximised &= *panel == PanelId::Viewport;
                    layout::reveal(&mut ctx.preferences.layout, *panel)
                }
                PanelMessage::Changed(changes) => {
                    self.inspected.has_changed |= self.inspected.id.is_some_and(|id| changes.objects.contains(&id));
                }
                _ => {}
            }
            self.broadcast(ctx, &message);
        }
    }

    fn broadcast(&mut self, ctx: &EditorContext, message: &PanelMessage) {
        self.panels.values_mut().for_each(|panel| panel.receive(ctx, message));
    }

    /// Selecting another object brings the Inspector forward. Other panels follow its assets.
    fn follow_selection(&mut self, ctx: &mut EditorContext) {
        let (document, inspected) = (&ctx.level.session.document, &mut self.inspected);
        let selected = document.selection().first().or(document.selected_faces().first().map(|(id, _)| id)).copied();
        let is_another = std::mem::replace(&mut inspected.id, selected) != selected;
        if !std::mem::take(&mut inspected.has_changed) && !is_another {
            return;
        }
        let object = selected.and_then(|id| document.object(id));
        let assets = Vec::from_iter(object.into_iter().flat_map(|object| object.references(document.schemas())));
        let has_other_assets = std::mem::replace(&mut inspected.assets, assets) != inspected.assets;
        let Some(id) = selected else { return };
        if is_another {
            let layout = &mut ctx.preferences.layout;
            layout.find_tab(&PanelId::Inspector).map(|path| layout.set_active_tab(path));
        }
        if is_another || has_other_assets {
            self.broadcast(ctx, &PanelMessage::Inspect(id));
        }
    }
}

struct Tabs<'a> {
    dock: &'a mut Dock,
    ctx: &'a mut EditorContext,
    closed: Option<PanelId>,
}

impl TabViewer for Tabs<'_> {
    type Tab = PanelId;

    fn id(&mut self, panel: &mut PanelId) -> egui::Id {
        egui::Id::unique(*panel)
    }

    fn title(&mut self, panel: &mut PanelId) -> WidgetText {
        match (*panel, self.ctx.level.problems.len()) {
            (PanelId::Problems, count @ 1..) => format!("Problems ({count})").into(),
            _ => panel.title().into(),
        }
    }

    fn ui(&mut self, ui: &mut Ui, id: &mut PanelId) {
        let Some(panel) = self.dock.panels.get_mut(id) else { return self.dock.viewport.show(self.ctx, ui) };
        self.ctx.explain(ui, ui.clip_rect(), || help::of_panel(*id).into());
        if !self.ctx.can_edit() && !panel.works_in_play() {
            ui.disable();
        }
        panel.show(self.ctx, ui);
    }

    /// In place of a cross on every tab.
    fn context_menu(&mut self, ui: &mut Ui, panel: &mut PanelId, _: egui_dock::NodePath) {
        if self.is_closeable(panel) && ui.button("Close").clicked() {
            self.closed = Some(*panel);
        }
    }

    fn on_tab_button(&mut self, panel: &mut PanelId, response: &egui::Response) {
        widgets::named(response.clone(), &format!("{} tab", panel.title()));
    }

    fn is_closeable(&self, panel: &PanelId) -> bool {
        *panel != PanelId::Viewport
    }

    fn scroll_bars(&self, panel: &PanelId) -> [bool; 2] {
        [false, self.dock.panels.get(panel).is_some_and(|panel| panel.scrolls())]
    }

    fn clear_background(&self, panel: &PanelId) -> bool {
        *panel != PanelId::Viewport
    }

    fn tab_style_override(&self, panel: &PanelId, style: &egui_dock::TabStyle) -> Option<egui_dock::TabStyle> {
        let mut edge_to_edge = style.clone();
        edge_to_edge.tab_body.inner_margin = egui::Margin::ZERO;
        (*panel == PanelId::Viewport).then_some(edge_to_edge)
    }
}
