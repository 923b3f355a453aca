use egui::Key;
use lucide_icons::Icon;
use transom_starter::TEMPLATES;

use super::{CTRL, CTRL_SHIFT, Command, Menu};
use crate::export::Format;
use crate::ui::dialogs;
use crate::ui::dialogs::Purpose;
use crate::ui::opening::Leave;

pub(super) fn menu() -> Menu {
    let groups = vec![
        vec![
            Command::new("New level", Icon::FilePlus, |app| app.leave(Leave::New(&TEMPLATES[0])))
                .key(CTRL, Key::N)
                .always(),
            Command::new("Open…", Icon::FolderOpen, |app| app.ask_for_path(Purpose::Open)).key(CTRL, Key::O).always(),
            Command::new("Templates and recent levels", Icon::House, |app| app.leave(Leave::Close)),
        ],
        vec![
            Command::new("Save", Icon::Save, |app| app.save_then(None)).key(CTRL, Key::S),
            Command::new("Save as…", Icon::SaveAll, |app| app.ask_for_path(Purpose::Save(None)))
                .key(CTRL_SHIFT, Key::S),
            Command::new("Restore a backup…", Icon::History, |app| app.dialog = Some(dialogs::restore(app))),
        ],
        vec![
            Command::new("Import…", Icon::Import, |app| app.ask_for_path(Purpose::Import)).key(CTRL, Key::I).always(),
            Command::new("Add asset root…", Icon::FolderPlus, |app| app.ask_for_path(Purpose::AddRoot)),
            Command::new("Add entity classes…", Icon::Puzzle, |app| app.ask_for_path(Purpose::AddClasses)),
            Command::fallible("New material", Icon::Palette, |app| app.new_material(None).map(drop)),
            Command::fallible("New particle script", Icon::Sparkles, |app| app.new_script()),
        ],
        vec![
            Command::new("Export pack", Icon::Package, |app| app.export_again()).key(CTRL, Key::E),
            Command::new("Export pack as…", Icon::PackagePlus, |app| {
                app.dialog = Some(dialogs::export::choose(app, Format::Pack))
            })
            .key(CTRL_SHIFT, Key::E),
            Command::new("Export glTF…", Icon::Box, |app| {
                app.dialog = Some(dialogs::export::choose(app, Format::Glb))
            }),
            Command::new("Export .map…", Icon::FileOutput, |app| app.ask_for_path(Purpose::ExportMap)),
        ],
        vec![Command::new("Quit", Icon::LogOut, |app| app.leave(Leave::Quit)).key(CTRL, Key::Q).always()],
    ];
    Menu { title: "File", groups }
}
