use egui::Key;
use lucide_icons::Icon;
use transom_document::Facing;
use transom_formats::{Shading, Tint};
use transom_overlays::CellColors;
use transom_world::Quality;

use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT, name, submenu};
use crate::ui::panels::{self, Panel};
use crate::ui::{App, dialogs};

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

pub(super) fn menu() -> Menu {
    let facing = |facing: Facing| {
        let icon = if facing == Facing::Perspective { Icon::Box } else { Icon::Square };
        Command::new(name(format!("{} view", facing.name())), icon, move |app| app.viewport.show_only(facing))
            .checked(move |app| app.viewport.is_only(facing))
    };
    let layouts = [
        Command::new("Next view", Icon::SkipForward, |app| app.viewport.show_next()).view_key(PLAIN, Key::Space),
        Command::new("Four views", Icon::Grid2x2, |app| app.viewport.is_split ^= true)
            .view_key(SHIFT, Key::Space)
            .checked(|app| app.viewport.is_split),
    ];
    let store = |(slot, key): (usize, Key)| {
        Command::new(name(format!("Store bookmark {slot}")), Icon::BookmarkPlus, move |app| app.store_bookmark(slot))
            .view_key(CTRL_SHIFT, key)
    };
    let recall = |(slot, key): (usize, Key)| {
        let command =
            Command::new(name(format!("Go to bookmark {slot}")), Icon::Bookmark, move |app| app.go_to_bookmark(slot));
        command.view_key(CTRL, key).enabled(move |app| app.level.bookmarks.contains_key(&slot))
    };
    let bookmarks = [
        submenu("Go to bookmark", (1..).zip(DIGITS).map(recall)),
        submenu("Store bookmark", (1..).zip(DIGITS).map(store)),
    ];
    let groups = vec![
        Facing::ALL.map(facing).into_iter().chain(layouts).collect(),
        bookmarks.into_iter().flatten().collect(),
        [
            submenu("Shading", shadings()),
            submenu("Overlays", overlays().map(Command::in_play_too)),
            submenu("Visibility", visibility()),
            submenu("Quality", qualities()),
        ]
        .into_iter()
        .flatten()
        .collect(),
        vec![
            Command::new("Frame selection", Icon::Focus, App::frame_selection)
                .key(PLAIN, Key::F)
                .in_play_too()
                .enabled(|app| !app.is_in_player()),
            Command::fallible("Go to the player start", Icon::PersonStanding, |app| {
                let camera = app.session().world().player_camera().ok_or("The level has no player start")?;
                app.level.viewpoint.go_to(&camera);
                Ok(())
            }),
        ],
        vec![
            Command::new("Show grid", Icon::Grid3x3, |app| app.preferences.show_grid ^= true)
                .checked(|app| app.preferences.show_grid),
            Command::new("Show brush edges", Icon::Cuboid, |app| app.tools.options.show_edges ^= true)
                .checked(|app| app.tools.options.show_edges),
            (Command::new("Game view", Icon::Eye, |app| app.viewport.game_view ^= true).view_key(PLAIN, Key::Num0))
                .checked(|app| app.viewport.game_view)
                .in_play_too(),
            Command::new("Animate while editing", Icon::Film, |app| app.preferences.animate ^= true)
                .checked(|app| app.preferences.animate),
            Command::new("Antialiasing", Icon::Blend, |app| app.preferences.antialias ^= true)
                .checked(|app| app.preferences.antialias),
        ],
    ];
    Menu { title: "View", groups }
}

fn shadings() -> [Command; 4] {
    let all = [
        ("Lit", Icon::Sun, Shading::Lit),
        ("Unlit", Icon::Image, Shading::Unlit),
        ("Normals", Icon::Axis3d, Shading::Normals),
        ("Wireframe", Icon::Triangle, Shading::Wireframe),
    ];
    all.map(|(name, icon, shading)| {
        Command::new(name, icon, move |app| app.viewport.shows.shading = shading)
            .checked(move |app| app.viewport.shows.shading == shading)
    })
}

fn overlays() -> [Command; 11] {
    let tint = |name, icon, tint| {
        let toggle = move |app: &mut App| {
            app.viewport.shows.tint = if app.viewport.shows.tint == tint { Tint::None } else { tint }
        };
        Command::new(name, icon, toggle).checked(move |app| app.viewport.shows.tint == tint)
    };
    [
        Command::new("Show triggers and nodraw", Icon::Layers2, |app| app.viewport.shows.hides_tools ^= true)
            .view_key(PLAIN, Key::Num4)
            .checked(|app| !app.viewport.shows.hides_tools),
        Command::new("Show wiring", Icon::Workflow, |app| app.viewport.shows.hides_wires ^= true)
            .view_key(PLAIN, Key::Num5)
            .checked(|app| !app.viewport.shows.hides_wires),
        Command::new("Show portal surfaces", Icon::RectangleVertical, |app| app.tools.options.show_portalable ^= true)
            .view_key(SHIFT, Key::P)
            .checked(|app| app.tools.options.show_portalable),
        Command::new("Show hulls and physics shapes", Icon::Hexagon, |app| app.viewport.shows.hulls ^= true)
            .view_key(PLAIN, Key::Num6)
            .checked(|app| app.viewport.shows.hulls),
        Command::new("Show joints", Icon::Link, |app| app.viewport.shows.joints ^= true)
            .view_key(SHIFT, Key::Num6)
            .checked(|app| app.viewport.shows.joints),
        Command::new("Show pressure", Icon::Wind, |app| app.viewport.shows.pressure ^= true)
            .checked(|app| app.viewport.shows.pressure),
        Command::new("Show fire, cold and current", Icon::Zap, |app| app.viewport.shows.states ^= true)
            .checked(|app| app.viewport.shows.states),
        Command::new("Show the AI grid", Icon::Route, |app| app.viewport.shows.walk_grid ^= true)
            .checked(|app| app.viewport.shows.walk_grid),
        tint("Show levels of detail", Icon::Radar, Tint::Lods).view_key(PLAIN, Key::Num7),
        tint("Show segments", Icon::LayoutGrid, Tint::Segments).view_key(SHIFT, Key::Num7),
        Command::new("Show statistics", Icon::Gauge, |app| app.viewport.shows.statistics ^= true)
            .key(PLAIN, Key::F3)
            .checked(|app| app.viewport.shows.statistics),
    ]
}

fn visibility() -> [Command; 6] {
    let cells = |name, icon, colors| {
        let toggle = move |app: &mut App| {
            app.viewport.shows.cells = Some(colors).filter(|it| app.viewport.shows.cells != Some(*it))
        };
        Command::new(name, icon, toggle).checked(move |app| app.viewport.shows.cells == Some(colors)).in_play_too()
    };
    let follow = |name, key, onward| {
        let command = Command::new(name, Icon::Footprints, move |app| app.follow_leak(onward));
        command.view_key(PLAIN, key).repeating().enabled(|app| app.session().leak().is_some())
    };
    [
        cells("Show the PVS", Icon::Boxes, CellColors::Sight).view_key(PLAIN, Key::Num8),
        cells("Show the heat map", Icon::Flame, CellColors::Heat).view_key(SHIFT, Key::Num8),
        Command::new("Freeze culling", Icon::Snowflake, App::toggle_frozen_culling)
            .view_key(PLAIN, Key::Num9)
            .checked(|app| app.level.culling.frozen.is_some())
            .in_play_too(),
        Command::new("Cull from outside too", Icon::ScanEye, |app| app.level.culling.as_in_game ^= true)
            .checked(|app| app.level.culling.as_in_game)
            .in_play_too(),
        follow("Follow the leak", Key::Period, true),
        follow("Go back along the leak", Key::Comma, false),
    ]
}

fn qualities() -> [Command; 3] {
    [("Low quality", Quality::Low), ("Medium quality", Quality::Medium), ("High quality", Quality::High)].map(
        |(name, quality)| {
            Command::new(name, Icon::Sparkle, move |app| app.preferences.quality = quality.name().into())
                .checked(move |app| app.quality() == quality)
        },
    )
}

pub(super) fn window_menu() -> Menu {
    let groups = vec![
        vec![
            Command::new("Command palette", Icon::Command, |app| app.dialog = Some(dialogs::palette()))
                .key(CTRL, Key::P)
                .always()
                .in_play_too()
                .enabled(|app| !app.is_steering()),
            Command::new("Keys and mouse…", Icon::Keyboard, |app| app.dialog = Some(dialogs::key_sheet()))
                .key(PLAIN, Key::F1)
                .always(),
        ],
        Panel::ALL
            .into_iter()
            .map(|panel| Command::new(panel.title(), panel.icon(), move |app| app.reveal(panel)).in_play_too())
            .collect(),
        vec![Command::new("Reset layout", Icon::LayoutDashboard, |app| {
            app.preferences.layout = panels::default_layout()
        })],
    ];
    Menu { title: "Window", groups }
}
