use egui::Key;
use lucide_icons::Icon;
use transom_document::ops;
use transom_starter::TEMPLATES;

use super::{CTRL, CTRL_SHIFT, Command, Menu};
use crate::export::Format;
use crate::ui::files::{self, Leave, Purpose};
use crate::ui::prompts;

pub(super) fn menu() -> Menu {
    let groups = vec![
        vec![
            Command::new("file.new_level", "New level", Icon::FilePlus, |ctx| {
                files::leave(ctx, Leave::New(&TEMPLATES[0]))
            })
            .key(CTRL, Key::N)
            .always(),
            Command::new("file.new_map", "New map…", Icon::FilePlus2, |ctx| ctx.open_dialog(files::new_map_dialog()))
                .always(),
            Command::new("file.open", "Open…", Icon::FolderOpen, |ctx| files::ask_for_path(ctx, Purpose::Open))
                .key(CTRL, Key::O)
                .always(),
            Command::new("file.templates_and_recent_levels", "Templates and recent levels", Icon::House, |ctx| {
                files::leave(ctx, Leave::Close)
            }),
        ],
        vec![
            Command::new("file.save", "Save", Icon::Save, |ctx| files::save(ctx, None)).key(CTRL, Key::S),
            Command::new("file.save_as", "Save as…", Icon::SaveAll, |ctx| {
                files::ask_for_path(ctx, Purpose::Save(None))
            })
            .key(CTRL_SHIFT, Key::S),
            Command::new("file.save_as_level", "Save as a level…", Icon::FileJson, |ctx| {
                files::ask_for_path(ctx, Purpose::SaveAsLevel)
            })
            .enabled(|ctx| ctx.document().is_map()),
            Command::fallible("file.convert_to_valve", "Convert to Valve 220", Icon::Grid2x2, |ctx| {
                ctx.document_mut().transact(ops::convert_to_valve)
            })
            .enabled(|ctx| ops::can_convert_to_valve(ctx.document())),
            Command::new("file.restore_a_backup", "Restore a backup…", Icon::History, |ctx| {
                ctx.open_dialog(files::restore_dialog(ctx))
            }),
        ],
        vec![
            Command::new("file.import", "Import…", Icon::Import, |ctx| files::ask_for_path(ctx, Purpose::Import))
                .key(CTRL, Key::I)
                .always(),
            Command::new("file.add_asset_root", "Add asset root…", Icon::FolderPlus, |ctx| {
                files::ask_for_path(ctx, Purpose::AddRoot)
            }),
            Command::new("file.add_entity_classes", "Add entity classes…", Icon::Puzzle, |ctx| {
                files::ask_for_path(ctx, Purpose::AddClasses)
            }),
            Command::new("file.games", "Games…", Icon::Gamepad2, |ctx| ctx.open_dialog(files::games_dialog(ctx)))
                .always(),
            Command::new("file.new_folder", "New folder…", Icon::FolderPlus, |ctx| {
                ctx.open_dialog(prompts::new_folder())
            }),
            Command::fallible("file.new_material", "New material", Icon::Palette, |ctx| {
                files::new_material(ctx, None).map(drop)
            }),
            Command::fallible("file.new_particle_script", "New particle script", Icon::Sparkles, files::new_script),
            Command::new("file.new_script", "New script…", Icon::FileCode, |ctx| {
                ctx.open_dialog(prompts::new_script())
            }),
        ],
        vec![
            Command::new("file.export_pack", "Export pack", Icon::Package, files::export_again).key(CTRL, Key::E),
            Command::new("file.export_pack_as", "Export pack as…", Icon::PackagePlus, |ctx| {
                ctx.open_dialog(files::export_dialog(ctx, Format::Pack))
            })
            .key(CTRL_SHIFT, Key::E),
            Command::new("file.export_gltf", "Export glTF…", Icon::Box, |ctx| {
                ctx.open_dialog(files::export_dialog(ctx, Format::Glb))
            }),
            Command::new("file.export_map", "Export .map…", Icon::FileOutput, |ctx| {
                files::ask_for_path(ctx, Purpose::ExportMap)
            }),
            Command::new("file.export_fgd", "Export classes as FGD…", Icon::FileCode, |ctx| {
                files::ask_for_path(ctx, Purpose::ExportFgd)
            }),
            Command::new("file.ship", "Ship…", Icon::Rocket, |ctx| ctx.open_dialog(files::ship_dialog(ctx))),
        ],
        vec![
            Command::new("file.quit", "Quit", Icon::LogOut, |ctx| files::leave(ctx, Leave::Quit))
                .key(CTRL, Key::Q)
                .always(),
        ],
    ];
    Menu { title: "File", groups }
}
