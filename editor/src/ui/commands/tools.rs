use egui::Key;
use lucide_icons::Icon;
use transom_document::tools::{Grips, Keep, Primitive, Tool};

use super::{CTRL, Command, Menu, PLAIN, SHIFT, submenu};
use crate::ui::App;

pub(super) fn menu() -> Menu {
    let tool = |name, icon, key, tool| {
        Command::new(name, icon, move |app| app.choose_tool(tool))
            .key(PLAIN, key)
            .checked(move |app| app.tools.options.tool == tool)
    };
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
        ],
        [submenu("Brush shape", shapes()), submenu("Clipping", clipping()), submenu("Handles", grips())]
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

impl App {
    fn choose_tool(&mut self, tool: Tool) {
        self.tools.choose(tool);
        if tool == Tool::Texture {
            self.show_materials();
        }
    }
}
