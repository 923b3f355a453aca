use std::mem::discriminant;

use egui::Key;
use lucide_icons::Icon;
use transom_document::Sculpt;
use transom_document::tools::{GridMode, Grips, Keep, Painting, Planting, Primitive, Tool};

use super::{CTRL, Command, Menu, PLAIN, SHIFT, submenu};
use crate::ui::App;

pub(super) fn menu() -> Menu {
    let choose = |name, icon, tool| {
        Command::new(name, icon, move |app| app.choose_tool(tool)).checked(move |app| app.tools.options.tool == tool)
    };
    let tool = |name, icon, key, tool| choose(name, icon, tool).key(PLAIN, key);
    let painter = |name, icon, key, tool| choose(name, icon, tool).key(SHIFT, key);

    let groups = vec![
        vec![
            tool("Select", Icon::MousePointer2, Key::Q, Tool::Select),
            tool("Move", Icon::Move, Key::W, Tool::Move),
            tool("Rotate", Icon::Rotate3d, Key::E, Tool::Rotate),
            tool("Scale", Icon::Scaling, Key::R, Tool::Scale),
            tool("Draw brush", Icon::Box, Key::B, Tool::Brush),
            tool("Clip brushes", Icon::Slice, Key::C, Tool::Clip),
            tool("Edit vertices", Icon::VectorSquare, Key::V, Tool::Vertex),
            tool("Paint faces", Icon::PaintRoller, Key::T, Tool::Texture),
            tool("Measure", Icon::Ruler, Key::M, Tool::Measure),
            tool("Place pivot", Icon::Locate, Key::O, Tool::Pivot),
            tool("Connect entities", Icon::Cable, Key::K, Tool::Connect),
            painter("Sculpt terrain", Icon::MountainSnow, Key::T, Tool::Terrain),
            painter("Paint foliage", Icon::Trees, Key::F, Tool::Foliage),
            choose("Place the sight marker", Icon::Telescope, Tool::Sight),
            painter("AI grid", Icon::Route, Key::G, Tool::Grid),
        ],
        [
            submenu("Brush shape", shapes()),
            submenu("Clipping", clipping()),
            submenu("Handles", grips()),
            submenu("Terrain", sculpts()),
            submenu("Foliage", plantings()),
            submenu("Round brush", sizes()),
            submenu("AI grid mode", grid_modes()),
        ]
        .into_iter()
        .flatten()
        .collect(),
        vec![
            Command::new("Snap to grid", Icon::Magnet, |app| app.tools.options.snapping.on ^= true)
                .view_key(PLAIN, Key::G)
                .checked(|app| app.tools.options.snapping.on),
            Command::new("Finer grid", Icon::Minus, |app| app.tools.options.snapping.scale_grid(0.5))
                .view_key(PLAIN, Key::OpenBracket),
            Command::new("Coarser grid", Icon::Plus, |app| app.tools.options.snapping.scale_grid(2.0))
                .view_key(PLAIN, Key::CloseBracket),
            Command::new("Local axes", Icon::Axis3d, |app| app.tools.options.local ^= true)
                .view_key(PLAIN, Key::L)
                .checked(|app| app.tools.options.local),
            Command::new("Texture lock", Icon::LockKeyhole, |app| app.document_mut().texture_lock ^= true)
                .view_key(SHIFT, Key::L)
                .checked(|app| app.document().texture_lock),
        ],
    ];
    Menu { title: "Tools", groups }
}

fn shapes() -> [Command; 5] {
    let shapes = [
        ("Draw box", Icon::Box, Primitive::Box),
        ("Draw wedge", Icon::TriangleRight, Primitive::Wedge),
        ("Draw cylinder", Icon::Cylinder, Primitive::Cylinder),
        ("Draw arch", Icon::Rainbow, Primitive::Arch),
        ("Draw stairs", Icon::ChartNoAxesColumnIncreasing, Primitive::Stairs),
    ];
    shapes.map(|(name, icon, primitive)| {
        let choose = move |app: &mut App| {
            app.choose_tool(Tool::Brush);
            app.tools.options.primitive = primitive;
        };
        Command::new(name, icon, choose).checked(move |app| app.tools.options.primitive == primitive)
    })
}

fn clipping() -> [Command; 5] {
    let is_clipping = |app: &App| app.tools.options.tool == Tool::Clip;
    let keep = |name, icon, keep| {
        Command::new(name, icon, move |app| app.tools.options.keep = keep)
            .enabled(is_clipping)
            .checked(move |app| app.tools.options.keep == keep)
    };
    [
        Command::fallible("Cut along the plane", Icon::Scissors, |app| app.tools.cut(&mut app.level.session.document))
            .key(PLAIN, Key::Enter)
            .enabled(|app| app.tools.can_cut()),
        Command::new("Cycle the kept side", Icon::RefreshCw, |app| {
            app.tools.options.keep = app.tools.options.keep.next()
        })
        .key(CTRL, Key::Enter)
        .enabled(is_clipping),
        keep("Keep back", Icon::PanelLeft, Keep::Back),
        keep("Keep front", Icon::PanelRight, Keep::Front),
        keep("Keep both", Icon::Columns2, Keep::Both),
    ]
}

fn grips() -> [Command; 3] {
    let all = [
        ("Vertex handles", Icon::CircleDot, Key::Num1, Grips::Vertices),
        ("Edge handles", Icon::Slash, Key::Num2, Grips::Edges),
        ("Face handles", Icon::Square, Key::Num3, Grips::Faces),
    ];
    all.map(|(name, icon, key, grips)| {
        let choose = move |app: &mut App| {
            app.choose_tool(Tool::Vertex);
            app.tools.options.grips = grips;
        };
        let command =
            Command::new(name, icon, choose).view_key(PLAIN, key).checked(move |app| app.tools.options.grips == grips);
        command.enabled(|app| app.tools.options.tool == Tool::Vertex)
    })
}

fn sculpts() -> [Command; 7] {
    let all = [
        ("Raise terrain", Icon::ArrowUpFromLine, Sculpt::Raise),
        ("Lower terrain", Icon::ArrowDownToLine, Sculpt::Lower),
        ("Smooth terrain", Icon::Waves, Sculpt::Smooth),
        ("Flatten terrain", Icon::Minus, Sculpt::Flatten),
        ("Roughen terrain", Icon::Activity, Sculpt::Noise),
        ("Paint terrain", Icon::Paintbrush, Sculpt::Layer(1)),
        ("Cut a hole in terrain", Icon::CircleDashed, Sculpt::CutHole),
    ];
    all.map(|(name, icon, sculpt)| {
        let choose = move |app: &mut App| {
            app.choose_tool(Tool::Terrain);
            app.tools.options.painting.sculpt = sculpt;
        };
        Command::new(name, icon, choose)
            .checked(move |app| discriminant(&app.tools.options.painting.sculpt) == discriminant(&sculpt))
    })
}

fn plantings() -> [Command; 4] {
    let all = [
        ("Plant foliage", Icon::Sprout, Planting::Plant),
        ("Erase foliage", Icon::Eraser, Planting::Erase),
        ("Thin foliage", Icon::Scissors, Planting::Thin),
        ("Place and move single trees", Icon::TreePine, Planting::Single),
    ];
    all.map(|(name, icon, planting)| {
        let choose = move |app: &mut App| {
            app.choose_tool(Tool::Foliage);
            app.tools.options.painting.planting = planting;
        };
        Command::new(name, icon, choose).checked(move |app| app.tools.options.painting.planting == planting)
    })
}

fn grid_modes() -> [Command; 3] {
    let all = [
        ("Find a path", Icon::Route, GridMode::Path),
        ("Paint cells in", Icon::SquarePlus, GridMode::PaintIn),
        ("Paint cells out", Icon::SquareMinus, GridMode::PaintOut),
    ];
    all.map(|(name, icon, mode)| {
        let choose = move |app: &mut App| {
            if app.tools.options.tool != Tool::Grid {
                app.choose_tool(Tool::Grid);
            }
            app.tools.options.grid_mode = mode;
        };
        Command::new(name, icon, choose).checked(move |app| app.tools.options.grid_mode == mode)
    })
}

fn sizes() -> [Command; 4] {
    let all = [
        ("Smaller brush", Icon::Minus, PLAIN, Key::Minus, 0.8, 0.0),
        ("Larger brush", Icon::Plus, PLAIN, Key::Equals, 1.25, 0.0),
        ("Weaker brush", Icon::Minus, SHIFT, Key::Minus, 1.0, -0.1),
        ("Stronger brush", Icon::Plus, SHIFT, Key::Equals, 1.0, 0.1),
    ];
    all.map(|(name, icon, modifiers, key, factor, step)| {
        let change = move |app: &mut App| {
            let (tool, painting) = (app.tools.options.tool, &mut app.tools.options.painting);
            painting.radius =
                ((painting.radius * factor * 10.0).round() / 10.0).clamp(Painting::RADII[0], Painting::RADII[1]);
            let amount = painting.amount_mut(tool);
            *amount = (*amount + step).clamp(0.01, 1.0);
        };
        Command::new(name, icon, change).view_key(modifiers, key).enabled(|app| app.tools.options.tool.is_round_brush())
    })
}

impl App {
    fn choose_tool(&mut self, tool: Tool) {
        self.tools.choose(tool);
        if tool.is_round_brush() {
            self.reveal(crate::ui::panels::Panel::Inspector);
        }
        if tool == Tool::Sight {
            self.reveal(crate::ui::panels::Panel::Sight);
        }
        if tool == Tool::Texture {
            self.show_materials();
        }
    }
}
