use egui::Key;
use lucide_icons::Icon;
use transom_document::tools::Tool;

use super::{CTRL, Command, Menu, PLAIN, SHIFT};
use crate::ui::panels::{self, Panel};
use crate::ui::{App, dialogs};

pub(super) fn tools_menu() -> Menu {
    let tool = |name, icon, key, tool| {
        Command::new(name, icon, move |app| app.tools.options.tool = tool)
            .view_key(PLAIN, key)
            .checked(move |app| app.tools.options.tool == tool)
    };
    let groups = vec![
        vec![
            tool("Select", Icon::MousePointer2, Key::Q, Tool::Select),
            tool("Move", Icon::Move, Key::W, Tool::Move),
            tool("Rotate", Icon::Rotate3d, Key::E, Tool::Rotate),
            tool("Scale", Icon::Scaling, Key::R, Tool::Scale),
            tool("Draw brush", Icon::Box, Key::B, Tool::Brush),
        ],
        vec![
            (Command::new("Snap to grid", Icon::Magnet, |app| app.tools.options.snapping.on ^= true)
                .view_key(PLAIN, Key::G))
            .checked(|app| app.tools.options.snapping.on),
            Command::new("Finer grid", Icon::Minus, |app| app.tools.options.snapping.scale_grid(0.5))
                .view_key(PLAIN, Key::OpenBracket),
            Command::new("Coarser grid", Icon::Plus, |app| app.tools.options.snapping.scale_grid(2.0))
                .view_key(PLAIN, Key::CloseBracket),
            (Command::new("Local axes", Icon::Axis3d, |app| app.tools.options.local ^= true).view_key(PLAIN, Key::L))
                .checked(|app| app.tools.options.local),
        ],
    ];
    Menu { title: "Tools", groups }
}

pub(super) fn menu() -> Menu {
    let groups = vec![
        vec![Command::new("Frame selection", Icon::Focus, App::frame_selection).key(PLAIN, Key::F)],
        vec![
            Command::new("Show grid", Icon::Grid3x3, |app| app.preferences.show_grid ^= true)
                .checked(|app| app.preferences.show_grid),
            (Command::new("Game view", Icon::Eye, |app| app.viewport.game_view ^= true).view_key(PLAIN, Key::Num0))
                .checked(|app| app.viewport.game_view),
            Command::new("Animate while editing", Icon::Film, |app| app.preferences.animate ^= true)
                .checked(|app| app.preferences.animate),
            Command::new("Antialiasing", Icon::Blend, |app| app.preferences.antialias ^= true)
                .checked(|app| app.preferences.antialias),
        ],
    ];
    Menu { title: "View", groups }
}

pub(super) fn play_menu() -> Menu {
    let commands = vec![
        Command::new("Play from the start", Icon::Play, |app| app.play(false)).key(PLAIN, Key::F5),
        Command::new("Play from the camera", Icon::Video, |app| app.play(true)).key(SHIFT, Key::F5),
    ];
    Menu { title: "Play", groups: vec![commands] }
}

pub(super) fn window_menu() -> Menu {
    let groups = vec![
        vec![
            Command::new("Command palette", Icon::Command, |app| app.dialog = Some(dialogs::palette()))
                .key(CTRL, Key::P)
                .always(),
        ],
        Panel::ALL
            .into_iter()
            .map(|panel| Command::new(panel.title(), panel.icon(), move |app| app.reveal(panel)))
            .collect(),
        vec![Command::new("Reset layout", Icon::LayoutDashboard, |app| {
            app.preferences.layout = panels::default_layout()
        })],
    ];
    Menu { title: "Window", groups }
}
