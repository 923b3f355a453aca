use egui::Key;
use lucide_icons::Icon;
use transom_core::{LightView, Shading, Tint};
use transom_document::{Facing, ops};
use transom_overlays::CellColors;
use transom_world::Quality;

use super::key_sheet::key_sheet;
use super::layouts::layouts;
use super::palette::palette;
use super::{CTRL, CTRL_SHIFT, Command, Menu, PLAIN, SHIFT, leak, submenu};
use crate::ui::camera;
use crate::ui::command_id::CommandId;
use crate::ui::context::EditorContext;
use crate::ui::layout::{self, PanelId};
use crate::ui::{help, play};

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

pub(super) fn menu() -> Menu {
    let facing = |facing: Facing| {
        let icon = if facing == Facing::Perspective { Icon::Box } else { Icon::Square };
        Command::new(CommandId::of_view(facing).0, leak(format!("{} view", facing.name())), icon, move |ctx| {
            if facing != Facing::Perspective {
                play::leave_player(ctx);
            }
            ctx.viewport.show_only(facing)
        })
        .checked(move |ctx| ctx.viewport.is_only(facing))
    };
    let layouts = [
        Command::new("view.next_view", "Next view", Icon::SkipForward, |ctx| ctx.viewport.show_next())
            .view_key(PLAIN, Key::Space),
        Command::new("view.four_views", "Four views", Icon::Grid2x2, |ctx| {
            ctx.viewport.is_split = ctx.is_in_player() || !ctx.viewport.is_split;
            play::leave_player(ctx);
        })
        .view_key(SHIFT, Key::Space)
        .checked(|ctx| ctx.viewport.is_split && !ctx.is_in_player()),
    ];
    let store = |(slot, key): (usize, Key)| {
        Command::new(
            leak(format!("view.store_bookmark_{slot}")),
            leak(format!("Store bookmark {slot}")),
            Icon::BookmarkPlus,
            move |ctx| camera::store_bookmark(ctx, slot),
        )
        .view_key(CTRL_SHIFT, key)
    };
    let recall = |(slot, key): (usize, Key)| {
        let command = Command::new(
            leak(format!("view.go_to_bookmark_{slot}")),
            leak(format!("Go to bookmark {slot}")),
            Icon::Bookmark,
            move |ctx| camera::go_to_bookmark(ctx, slot),
        );
        command.view_key(CTRL, key).enabled(move |ctx| ctx.level.bookmarks.contains_key(&slot))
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
            submenu("Light", light().map(Command::in_play_too)),
            submenu("Overlays", overlays().map(Command::in_play_too)),
            submenu("Visibility", visibility()),
            submenu("Quality", qualities()),
        ]
        .into_iter()
        .flatten()
        .collect(),
        vec![
            Command::new("view.frame_selection", "Frame selection", Icon::Focus, camera::frame_selection)
                .key(PLAIN, Key::F)
                .in_play_too()
                .enabled(|ctx| !ctx.is_in_player()),
            Command::fallible("view.go_to_the_player_start", "Go to the player start", Icon::PersonStanding, |ctx| {
                let camera = ctx.session().world().player_camera().ok_or(transom_document::EditError::NoPlayerStart)?;
                ctx.level.viewpoint.go_to(&camera);
                Ok(())
            }),
        ],
        vec![
            Command::new("view.cut_away", "Cut away roofs", Icon::PanelTopDashed, |ctx| {
                let height = ctx.document().indexes().visibility.cut_height().xor(Some(camera::usual_cut_height(ctx)));
                ops::set_cut_height(ctx.document_mut(), height)
            })
            .view_key(SHIFT, Key::Num4)
            .checked(|ctx| ctx.document().indexes().visibility.cut_height().is_some()),
            toggle!("view.show_grid", "Show grid", Icon::Grid3x3, preferences.show_grid),
            toggle!("view.show_brush_edges", "Show brush edges", Icon::Cuboid, tools.options.show_edges),
            toggle!("view.game_view", "Game view", Icon::Eye, viewport.game_view)
                .view_key(PLAIN, Key::Num0)
                .in_play_too(),
            toggle!("view.animate_while_editing", "Animate while editing", Icon::Film, preferences.animate),
            toggle!("view.antialiasing", "Antialiasing", Icon::Blend, preferences.antialias),
        ],
    ];
    Menu { title: "View", groups }
}

fn shadings() -> [Command; 4] {
    let all = [
        ("view.lit", "Lit", Icon::Sun, Shading::Lit),
        ("view.unlit", "Unlit", Icon::Image, Shading::Unlit),
        ("view.normals", "Normals", Icon::Axis3d, Shading::Normals),
        ("view.wireframe", "Wireframe", Icon::Triangle, Shading::Wireframe),
    ];
    all.map(|(id, label, icon, shading)| {
        Command::new(id, label, icon, move |ctx| ctx.viewport.shows.shading = shading)
            .checked(move |ctx| ctx.viewport.shows.shading == shading)
    })
}

fn light() -> [Command; 5] {
    let view = |id, label, icon, view| {
        let toggle = move |ctx: &mut EditorContext| {
            let shows = &mut ctx.viewport.shows;
            (shows.light_view, shows.shading) =
                (if shows.light_view == view { LightView::Full } else { view }, Shading::Lit);
        };
        Command::new(id, label, icon, toggle).checked(move |ctx| ctx.viewport.shows.light_view == view)
    };
    [
        view("view.light_only", "Light only", Icon::Lightbulb, LightView::LightOnly),
        view("view.bounce_only", "Bounce only", Icon::CornerDownRight, LightView::BounceOnly),
        view("view.texel_density", "Texel density", Icon::Grid3x3, LightView::Texels),
        toggle!("view.show_probes", "Show probes", Icon::Grip, viewport.shows.probes),
        Command::new("view.work_light", "Work light in dark rooms", Icon::Flashlight, |ctx| {
            ctx.viewport.shows.hides_work_light ^= true
        })
        .checked(|ctx| !ctx.viewport.shows.hides_work_light),
    ]
}

fn overlays() -> [Command; 11] {
    let tint = |id, label, icon, tint| {
        let toggle = move |ctx: &mut EditorContext| {
            ctx.viewport.shows.tint = if ctx.viewport.shows.tint == tint { Tint::None } else { tint }
        };
        Command::new(id, label, icon, toggle).checked(move |ctx| ctx.viewport.shows.tint == tint)
    };
    [
        Command::new("view.show_triggers_and_nodraw", "Show triggers and nodraw", Icon::Layers2, |ctx| {
            let is_in_player = ctx.is_in_player();
            ctx.viewport.shows.tools.switch(is_in_player)
        })
        .view_key(PLAIN, Key::Num4)
        .checked(|ctx| ctx.viewport.shows.tools.are_shown(ctx.is_in_player())),
        Command::new("view.show_wiring", "Show wiring", Icon::Workflow, |ctx| {
            let is_in_player = ctx.is_in_player();
            ctx.viewport.shows.wires.switch(is_in_player)
        })
        .view_key(PLAIN, Key::Num5)
        .checked(|ctx| ctx.viewport.shows.wires.are_shown(ctx.is_in_player())),
        toggle!(
            "view.show_portal_surfaces",
            "Show portal surfaces",
            Icon::RectangleVertical,
            tools.options.show_portalable
        )
        .view_key(SHIFT, Key::P),
        toggle!(
            "view.show_hulls_and_physics_shapes",
            "Show hulls and physics shapes",
            Icon::Hexagon,
            viewport.shows.hulls
        )
        .view_key(PLAIN, Key::Num6),
        toggle!("view.show_joints", "Show joints", Icon::Link, viewport.shows.joints).view_key(SHIFT, Key::Num6),
        toggle!("view.show_pressure", "Show pressure", Icon::Wind, viewport.shows.pressure),
        toggle!("view.show_fire_cold_and_current", "Show fire, cold and current", Icon::Zap, viewport.shows.states),
        toggle!("view.show_the_ai_grid", "Show the AI grid", Icon::Route, viewport.shows.walk_grid),
        tint("view.show_levels_of_detail", "Show levels of detail", Icon::Radar, Tint::Lods).view_key(PLAIN, Key::Num7),
        tint("view.show_segments", "Show segments", Icon::LayoutGrid, Tint::Segments).view_key(SHIFT, Key::Num7),
        toggle!("view.show_statistics", "Show statistics", Icon::Gauge, viewport.shows.statistics).key(PLAIN, Key::F3),
    ]
}

fn visibility() -> [Command; 6] {
    let cells = |id, label, icon, colors| {
        let toggle = move |ctx: &mut EditorContext| {
            ctx.viewport.shows.cells = Some(colors).filter(|colors| ctx.viewport.shows.cells != Some(*colors))
        };
        Command::new(id, label, icon, toggle).checked(move |ctx| ctx.viewport.shows.cells == Some(colors)).in_play_too()
    };
    let follow = |id, label, key, onward| {
        let command = Command::new(id, label, Icon::Footprints, move |ctx| camera::follow_leak(ctx, onward));
        command.view_key(PLAIN, key).repeating().enabled(|ctx| ctx.level.leak_trail().is_some())
    };
    [
        cells("view.show_the_pvs", "Show the PVS", Icon::Boxes, CellColors::Sight).view_key(PLAIN, Key::Num8),
        cells("view.show_the_heat_map", "Show the heat map", Icon::Flame, CellColors::Heat).view_key(SHIFT, Key::Num8),
        Command::new("view.freeze_culling", "Freeze culling", Icon::Snowflake, |ctx| {
            ctx.level.culling.frozen = ctx.level.culling.frozen.xor(Some(camera::in_3d(ctx)))
        })
        .view_key(PLAIN, Key::Num9)
        .checked(|ctx| ctx.level.culling.frozen.is_some())
        .in_play_too(),
        toggle!("view.cull_from_outside_too", "Cull from outside too", Icon::ScanEye, level.culling.as_in_game)
            .in_play_too(),
        follow("view.follow_the_leak", "Follow the leak", Key::Period, true),
        follow("view.go_back_along_the_leak", "Go back along the leak", Key::Comma, false),
    ]
}

fn qualities() -> [Command; 3] {
    [
        ("view.low_quality", "Low quality", Quality::Low),
        ("view.medium_quality", "Medium quality", Quality::Medium),
        ("view.high_quality", "High quality", Quality::High),
    ]
    .map(|(id, label, quality)| {
        Command::new(id, label, Icon::Sparkle, move |ctx| ctx.preferences.quality = quality.name().into())
            .checked(move |ctx| ctx.quality() == quality)
    })
}

pub(super) fn window_menu() -> Menu {
    let groups = vec![
        vec![
            Command::new("window.command_palette", "Command palette", Icon::Command, |ctx| ctx.open_dialog(palette()))
                .key(CTRL, Key::P)
                .always()
                .in_play_too()
                .enabled(|ctx| !ctx.is_steering()),
            Command::new("window.keys_and_mouse", "Keys and mouse…", Icon::Keyboard, |ctx| {
                ctx.open_dialog(key_sheet())
            })
            .key(SHIFT, Key::F1)
            .always(),
            Command::fallible("window.manual", "Manual", Icon::BookOpen, help::open)
                .key(PLAIN, Key::F1)
                .always()
                .in_play_too(),
        ],
        PanelId::ALL
            .iter()
            .map(|&panel| {
                Command::new(
                    leak(format!("window.{panel:?}").to_lowercase()),
                    panel.title(),
                    panel.icon(),
                    move |ctx| ctx.reveal(panel),
                )
                .in_play_too()
            })
            .collect(),
        vec![
            toggle!("window.maximise", "Maximise the viewport", Icon::Maximize2, viewport.is_maximised)
                .key(CTRL, Key::Space)
                .in_play_too()
                .enabled(|ctx| !ctx.is_steering()),
            Command::new("window.layouts", "Saved layouts…", Icon::LayoutTemplate, |ctx| ctx.open_dialog(layouts())),
            Command::new("window.reset_layout", "Reset layout", Icon::LayoutDashboard, |ctx| {
                (ctx.preferences.layout, ctx.viewport.is_maximised) = (layout::default_layout(), false)
            }),
        ],
    ];
    Menu { title: "Window", groups }
}
