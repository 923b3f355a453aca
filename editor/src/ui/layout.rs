//! Which panels there are, and where they are docked.

use egui_dock::{DockState, Node, NodeIndex, Split};
use lucide_icons::Icon;
use serde::{Deserialize, Serialize};

macro_rules! panel_ids {
    ($($id:ident: $title:literal, $icon:ident;)*) => {
        /// Saved layouts hold the variants' names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum PanelId {
            $($id,)*
        }

        impl PanelId {
            pub const ALL: &[Self] = &[$(Self::$id,)*];

            pub fn title(self) -> &'static str {
                match self {
                    $(Self::$id => $title,)*
                }
            }

            pub fn icon(self) -> Icon {
                match self {
                    $(Self::$id => Icon::$icon,)*
                }
            }
        }
    };
}

panel_ids! {
    Viewport: "Viewport", View;
    Outliner: "Outliner", ListTree;
    Entities: "Entities", Puzzle;
    Inspector: "Inspector", SlidersHorizontal;
    Settings: "Level Settings", Settings;
    Assets: "Assets", FolderOpen;
    Problems: "Problems", TriangleAlert;
    Log: "Log", ScrollText;
    Layers: "Layers", Layers;
    History: "History", History;
    Find: "Find and Replace", Replace;
    Model: "Model", PersonStanding;
    Material: "Material", Palette;
    Uv: "UV", Grid2x2;
    Events: "Events", Zap;
    Wiring: "Wiring", Workflow;
    Particles: "Particles", Sparkles;
    Script: "Script", FileCode;
    Sight: "Sight Lines", Telescope;
    Compile: "Compile", Hammer;
    Profiler: "Profiler", Gauge;
}

pub fn default_layout() -> DockState<PanelId> {
    let mut layout = DockState::new(vec![PanelId::Viewport, PanelId::Model, PanelId::Particles]);
    let tree = layout.main_surface_mut();
    let [rest, _] =
        tree.split_right(NodeIndex::root(), 0.79, vec![PanelId::Inspector, PanelId::Material, PanelId::Settings]);
    let [middle, left] = tree.split_left(rest, 0.2, vec![PanelId::Outliner]);
    tree.split_below(left, 0.55, vec![PanelId::Entities, PanelId::Layers]);
    tree.split_below(
        middle,
        0.69,
        vec![
            PanelId::Assets,
            PanelId::Problems,
            PanelId::Events,
            PanelId::Sight,
            PanelId::Find,
            PanelId::History,
            PanelId::Log,
        ],
    );
    layout
}

/// Brings a panel to the front, opening it if it was closed.
pub fn reveal(layout: &mut DockState<PanelId>, panel: PanelId) {
    match layout.find_tab(&panel) {
        Some(path) => drop(layout.set_active_tab(path)),
        None => reopen(layout, panel),
    }
}

/// Beside a panel that it shares a place with by default, else in a window of its own.
fn reopen(layout: &mut DockState<PanelId>, panel: PanelId) {
    // These are edited while their effect is watched, so they go beside the level.
    if let Some(viewport) =
        layout.find_tab(&PanelId::Viewport).filter(|_| matches!(panel, PanelId::Script | PanelId::Uv | PanelId::Wiring))
    {
        layout.split(viewport.node_path(), Split::Right, 0.5, Node::leaf(panel));
        return;
    }
    // These are seldom needed, and have no place until they are asked for.
    let (usual, like) =
        (default_layout(), if matches!(panel, PanelId::Compile | PanelId::Profiler) { PanelId::Log } else { panel });
    let mut neighbours =
        usual.iter_leaves().filter(|(_, leaf)| leaf.tabs.contains(&like)).flat_map(|(_, leaf)| &leaf.tabs);
    match neighbours
        .find_map(|neighbour| layout.find_tab(neighbour))
        .and_then(|path| layout.leaf_mut(path.node_path()).ok())
    {
        Some(leaf) => leaf.append_tab(panel),
        None => drop(layout.add_window(vec![panel])),
    }
}
