//! The docked panels.

mod assets;
mod entities;
mod events;
mod fields;
mod find;
mod history;
mod inspector;
mod layers;
mod links;
mod material;
mod messages;
mod model;
mod outliner;
mod particles;
mod settings;
mod sight;

use egui::{Ui, WidgetText};
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};
use lucide_icons::Icon;
use serde::{Deserialize, Serialize};
use transom_document::Document;
use transom_formats::Changes;
use transom_formats::level::Kind;

pub(super) use self::fields::asset_list;
pub(super) use self::sight::draw_sight_lines;
use super::{App, theme, viewport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Panel {
    Viewport,
    Outliner,
    Entities,
    Inspector,
    Settings,
    Assets,
    Problems,
    Log,
    Layers,
    History,
    Find,
    Model,
    Material,
    Events,
    Particles,
    Sight,
}

impl Panel {
    pub const ALL: [Self; 16] = [
        Self::Viewport,
        Self::Outliner,
        Self::Entities,
        Self::Inspector,
        Self::Settings,
        Self::Assets,
        Self::Problems,
        Self::Log,
        Self::Layers,
        Self::History,
        Self::Find,
        Self::Model,
        Self::Material,
        Self::Events,
        Self::Particles,
        Self::Sight,
    ];

    pub fn title(self) -> &'static str {
        self.title_and_icon().0
    }

    pub fn icon(self) -> Icon {
        self.title_and_icon().1
    }

    fn title_and_icon(self) -> (&'static str, Icon) {
        match self {
            Self::Viewport => ("Viewport", Icon::View),
            Self::Outliner => ("Outliner", Icon::ListTree),
            Self::Entities => ("Entities", Icon::Puzzle),
            Self::Inspector => ("Inspector", Icon::SlidersHorizontal),
            Self::Settings => ("Level Settings", Icon::Settings),
            Self::Assets => ("Assets", Icon::FolderOpen),
            Self::Problems => ("Problems", Icon::TriangleAlert),
            Self::Events => ("Events", Icon::Zap),
            Self::Particles => ("Particles", Icon::Sparkles),
            Self::Sight => ("Sight Lines", Icon::Telescope),
            Self::Log => ("Log", Icon::ScrollText),
            Self::Layers => ("Layers", Icon::Layers),
            Self::Model => ("Model", Icon::PersonStanding),
            Self::Material => ("Material", Icon::Palette),
            Self::History => ("History", Icon::History),
            Self::Find => ("Find and Replace", Icon::Replace),
        }
    }
}

/// A field that a command wants the keyboard to go to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Focus {
    Name,
    Search,
}

/// What the panels remember about the open level.
pub(super) struct Panels {
    outliner: outliner::Outliner,
    assets: assets::Browser,
    model: model::ModelPanel,
    particles: particles::ParticlesPanel,
    material: material::MaterialPanel,
    sight: sight::SightPanel,
    /// Of a tree in its three bands.
    species: Option<super::preview::Preview>,
    class_query: String,
    usage_query: String,
    event_query: String,
    /// For the inputs that are sent by hand.
    input_value: String,
    /// The wire whose fields show: its entity, and its place among that one's wires.
    open_wire: Option<(transom_formats::Id, usize)>,
    /// The problem that F4 went to last.
    problem: Option<usize>,
    problem_query: String,
    focus: Option<Focus>,
    /// Selecting another object brings the Inspector forward.
    inspected: Option<transom_formats::Id>,
    is_inspected_changed: bool,
    /// That object's. The Model and Particles panels follow when one is replaced.
    inspected_assets: Vec<transom_formats::AssetRef>,
    /// The layout cannot change while it is being shown.
    to_reveal: Vec<Panel>,
}

impl Panels {
    pub fn new(document: &Document) -> Self {
        let outliner = outliner::Outliner::new(document);
        Self {
            outliner,
            assets: Default::default(),
            model: Default::default(),
            particles: Default::default(),
            material: Default::default(),
            sight: Default::default(),
            species: None,
            class_query: String::new(),
            usage_query: String::new(),
            event_query: String::new(),
            input_value: String::new(),
            open_wire: None,
            problem: None,
            problem_query: String::new(),
            focus: None,
            inspected: None,
            is_inspected_changed: false,
            inspected_assets: Vec::new(),
            to_reveal: Vec::new(),
        }
    }

    pub fn follow(&mut self, document: &Document, changes: &Changes) {
        self.outliner.follow(document, changes.objects.iter().copied());
        self.is_inspected_changed |= self.inspected.is_some_and(|id| changes.objects.contains(&id));
        self.model
            .preview
            .iter_mut()
            .chain(&mut self.material.preview)
            .chain(&mut self.species)
            .for_each(|preview| preview.follow(changes));
    }

    fn take_focus(&mut self, field: Focus) -> bool {
        self.focus.take_if(|wanted| *wanted == field).is_some()
    }
}

impl App {
    /// Brings a panel to the front, opening it if it was closed.
    pub(super) fn reveal(&mut self, panel: Panel) {
        self.level.panels.to_reveal.push(panel);
        self.context.request_repaint();
    }

    pub(super) fn find_classes(&mut self, query: &str) {
        self.level.panels.class_query = query.into();
        self.reveal(Panel::Entities);
    }

    pub(super) fn focus(&mut self, panel: Panel, field: Focus) {
        self.reveal(panel);
        self.level.panels.focus = Some(field);
    }
}

pub(super) fn default_layout() -> DockState<Panel> {
    let mut layout = DockState::new(vec![Panel::Viewport, Panel::Model, Panel::Particles]);
    let tree = layout.main_surface_mut();
    let [rest, _] = tree.split_right(NodeIndex::root(), 0.79, vec![Panel::Inspector, Panel::Material, Panel::Settings]);
    let [middle, left] = tree.split_left(rest, 0.2, vec![Panel::Outliner]);
    tree.split_below(left, 0.55, vec![Panel::Entities, Panel::Layers]);
    tree.split_below(
        middle,
        0.69,
        vec![Panel::Assets, Panel::Problems, Panel::Events, Panel::Sight, Panel::Find, Panel::History, Panel::Log],
    );
    layout
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let mut layout = std::mem::replace(&mut app.preferences.layout, DockState::new(Vec::new()));
    for panel in std::mem::take(&mut app.level.panels.to_reveal) {
        match layout.find_tab(&panel) {
            Some(path) => drop(layout.set_active_tab(path)),
            None => reopen(&mut layout, panel),
        }
    }
    follow_selection(app, &mut layout);
    app.viewport.assume_hidden();
    let mut tabs = Tabs { app, closed: None };
    (DockArea::new(&mut layout).style(theme::dock(ui.style())))
        .show_close_buttons(false)
        .show_leaf_close_all_buttons(false)
        .show_leaf_collapse_buttons(false)
        .show_inside(ui, &mut tabs);
    tabs.closed.and_then(|panel| layout.find_tab(&panel)).map(|path| layout.remove_tab(path));
    app.preferences.layout = layout;
}

fn follow_selection(app: &mut App, layout: &mut DockState<Panel>) {
    let (document, panels) = (&app.level.session.document, &mut app.level.panels);
    let selected = document.selection().first().or(document.selected_faces().first().map(|(id, _)| id)).copied();
    let is_another = std::mem::replace(&mut panels.inspected, selected) != selected;
    if !std::mem::take(&mut panels.is_inspected_changed) && !is_another {
        return;
    }
    let object = selected.and_then(|id| document.object(id));
    let assets = Vec::from_iter(object.into_iter().flat_map(|it| it.references(document.schemas())));
    let has_other_assets = std::mem::replace(&mut panels.inspected_assets, assets) != panels.inspected_assets;
    let Some(id) = selected.filter(|_| is_another || has_other_assets) else { return };
    if is_another {
        layout.find_tab(&Panel::Inspector).map(|path| layout.set_active_tab(path));
    }
    app.choose_script_of(id);
    let model = app.document().object(id).and_then(|object| match &object.kind {
        Kind::Model(placement) => Some(placement.model.clone()),
        Kind::Foliage(foliage) => foliage.species().models[0].clone(),
        _ => None,
    });
    if let Some(model) = model {
        app.level.panels.model.choose(&model);
    }
}

/// Beside a panel that it shares a place with by default, else in a window of its own.
fn reopen(layout: &mut DockState<Panel>, panel: Panel) {
    let usual = default_layout();
    let mut neighbours =
        usual.iter_leaves().filter(|(_, leaf)| leaf.tabs.contains(&panel)).flat_map(|(_, leaf)| &leaf.tabs);
    match neighbours
        .find_map(|neighbour| layout.find_tab(neighbour))
        .and_then(|path| layout.leaf_mut(path.node_path()).ok())
    {
        Some(leaf) => leaf.append_tab(panel),
        None => drop(layout.add_window(vec![panel])),
    }
}

struct Tabs<'a> {
    app: &'a mut App,
    closed: Option<Panel>,
}

impl TabViewer for Tabs<'_> {
    type Tab = Panel;

    fn id(&mut self, panel: &mut Panel) -> egui::Id {
        egui::Id::unique(*panel)
    }

    fn title(&mut self, panel: &mut Panel) -> WidgetText {
        match (*panel, self.app.level.problems.len()) {
            (Panel::Problems, count @ 1..) => format!("Problems ({count})").into(),
            _ => panel.title().into(),
        }
    }

    fn ui(&mut self, ui: &mut Ui, panel: &mut Panel) {
        let app = &mut *self.app;
        if app.session().is_playing()
            && !matches!(
                panel,
                Panel::Viewport | Panel::Log | Panel::Events | Panel::Inspector | Panel::Outliner | Panel::Sight
            )
        {
            ui.disable();
        }
        match panel {
            Panel::Viewport => viewport::show(app, ui),
            Panel::Outliner => outliner::show(app, ui),
            Panel::Entities => entities::show(app, ui),
            Panel::Inspector => inspector::show(app, ui),
            Panel::Settings => settings::show(app, ui),
            Panel::Assets => assets::show(app, ui),
            Panel::Problems => messages::problems(app, ui),
            Panel::Log => messages::log(app, ui),
            Panel::Events => events::show(app, ui),
            Panel::Layers => layers::show(app, ui),
            Panel::History => history::show(app, ui),
            Panel::Find => find::show(app, ui),
            Panel::Model => model::show(app, ui),
            Panel::Sight => sight::show(app, ui),
            Panel::Particles => particles::show(app, ui),
            Panel::Material => material::show(app, ui),
        }
    }

    /// In place of a cross on every tab.
    fn context_menu(&mut self, ui: &mut Ui, panel: &mut Panel, _: egui_dock::NodePath) {
        if self.is_closeable(panel) && ui.button("Close").clicked() {
            self.closed = Some(*panel);
        }
    }

    fn on_tab_button(&mut self, panel: &mut Panel, response: &egui::Response) {
        super::widgets::named(response.clone(), &format!("{} tab", panel.title()));
    }

    fn is_closeable(&self, panel: &Panel) -> bool {
        *panel != Panel::Viewport
    }

    fn scroll_bars(&self, panel: &Panel) -> [bool; 2] {
        [false, matches!(panel, Panel::Inspector | Panel::Settings | Panel::Entities | Panel::Material)]
    }

    fn clear_background(&self, panel: &Panel) -> bool {
        *panel != Panel::Viewport
    }

    fn tab_style_override(&self, panel: &Panel, style: &egui_dock::TabStyle) -> Option<egui_dock::TabStyle> {
        let mut edge_to_edge = style.clone();
        edge_to_edge.tab_body.inner_margin = egui::Margin::ZERO;
        (*panel == Panel::Viewport).then_some(edge_to_edge)
    }
}
