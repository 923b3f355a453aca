//! Questions about the level's objects and assets.

use egui::Ui;
use tracing::info;
use transom_core::{AssetPath, AssetRef, Id, class_file};
use transom_document::{EditError, Keep, PrefabConflict, Transaction, Usage, ops};

use crate::ui::asset_list::asset_list;
use crate::ui::context::{Dialog, EditorContext, PanelMessage};
use crate::ui::dialogs::{Form, answer, buttons, closed_if, focused_field, prompt, some_lines};
use crate::ui::files::{self, Purpose};
use crate::ui::game_classes;
use crate::ui::layout::PanelId;
use crate::ui::widgets::{self, Row, counted};

fn class_name(text: &str) -> Result<&str, EditError> {
    let name = Some(text.trim()).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace));
    name.ok_or(EditError::BadClassName)
}

#[derive(Default)]
struct Tie {
    text: String,
    /// The class that was chosen, which what was typed may only have found.
    class: String,
    refusal: Option<EditError>,
}

/// One of Transom's classes, or of the level's game.
struct TieChoice<'a> {
    name: &'a str,
    label: &'a str,
    help: &'a str,
    group: &'a str,
    icon: lucide_icons::Icon,
}

pub fn tie() -> Dialog {
    Tie::default().into_dialog()
}

impl Form for Tie {
    const WIDTH: f32 = 460.0;

    fn title(&self) -> &'static str {
        "Tie to an entity"
    }

    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) -> Option<bool> {
        ui.weak("The brushes become its body. Choose a class, or type any name for a .map.");
        focused_field(ui, &mut self.text, "Class", f32::INFINITY, 0..0);
        let text = self.text.trim();
        let (indexes, mut clicked) = (ctx.document().indexes(), None);
        let of_game = indexes
            .definitions()
            .filter(|class| class.is_solid && (indexes.game.is_map || indexes.game.game.is_some()));
        let of_game = Vec::from_iter(of_game.map(|class| TieChoice {
            name: &class.name,
            label: &class.name,
            help: &class.help,
            group: "",
            icon: game_classes::icon(class),
        }));
        let own =
            Vec::from_iter(indexes.schemas.classes.iter().filter(|class| class.body.owns_brushes()).map(|class| {
                TieChoice {
                    name: &class.name,
                    label: &class.label,
                    help: &class.help,
                    group: &class.group,
                    icon: widgets::class_icon(class),
                }
            }));
        let all = if indexes.game.is_map { [of_game, own] } else { [own, of_game] }.into_iter().flatten();
        let found =
            Vec::from_iter(all.filter(|class| widgets::matches(text, &format!("{} {}", class.label, class.name))));
        ui.allocate_ui(egui::vec2(ui.available_width(), 286.0), |ui| {
            ui.set_height(286.0);
            widgets::list(ui, egui::ScrollArea::vertical(), found.len(), |ui, index| {
                let class = &found[index];
                let row = Row { note: class.group, ..Row::new(class.icon, class.label) }.show(ui);
                let is_clicked =
                    widgets::named(row, &format!("Tie to {}", class.label)).on_hover_text(class.help).clicked();
                clicked = is_clicked.then_some(class.name).or(clicked);
            });
        });
        let exact = found.iter().find(|class| class.name == text || class.label.eq_ignore_ascii_case(text));
        let nearest = if text.is_empty() { None } else { found.first() };
        let typed = exact.or(nearest).map_or(text, |class| class.name);
        self.class = clicked.unwrap_or(typed).into();
        answer(ui, "Tie", self.refusal.as_ref()).or(clicked.map(|_| true))
    }

    fn accept(&mut self, ctx: &mut EditorContext) -> Result<(), EditError> {
        ctx.document_mut().transact(|tx| ops::tie_selected(tx, class_name(&self.class)?))
    }

    fn refusal(&mut self) -> &mut Option<EditError> {
        &mut self.refusal
    }
}

pub fn make_prefab(name: String) -> Dialog {
    let words =
        ["Prefab name", "The selection goes into a file under prefabs/, which any level can place.", "Make prefab"];
    prompt("Make a prefab", words, name, |ctx, name| {
        let path = ctx.level.session.document.transact(|tx| ops::make_prefab(tx, name, ctx.tools.options.snapping))?;
        info!("Made {path}. Drag it in for more; double-click any copy to edit them all.");
        ctx.show_asset(&path);
        Ok(())
    })
}

pub fn new_script() -> Dialog {
    let words = ["Class name", "Makes a working entity class in Luau, as a file under scripts/.", "Make script"];
    prompt("New script", words, "spinner".into(), |ctx, name| {
        let definitions = (&transom_script::DEFINITIONS_FILE.into(), &*transom_script::definitions());
        let make =
            |tx: &mut Transaction| ops::new_class_script(tx, name.trim(), transom_script::example_class, definitions);
        let path = ctx.document_mut().transact(make)?;
        info!("Made {path}. Drag its class in from Entities.");
        ctx.show_in(PanelId::Entities, PanelMessage::FindClasses(class_file::GROUP));
        ctx.show_in(PanelId::Script, PanelMessage::OpenLuau(path, None));
        Ok(())
    })
}

pub fn new_folder() -> Dialog {
    let words =
        ["Folder name", "It goes in the folder that Assets shows. New assets are then made in it.", "Make folder"];
    prompt("New folder", words, "art".into(), |ctx, name| {
        let folder = ops::create_folder(ctx.document(), ctx.level.asset_folder.as_deref().unwrap_or_default(), name)?;
        info!("Made {}", ctx.document().file().project().join(&folder).display());
        ctx.level.asset_folder = Some(folder);
        ctx.reveal(PanelId::Assets);
        Ok(())
    })
}

pub fn rename_layer(id: Id, name: String) -> Dialog {
    prompt("Rename layer", ["Layer name", "Layers are listed by name.", "Rename layer"], name, move |ctx, name| {
        ctx.document_mut().edit("Rename layer", |tx| tx.change([id], |layer| layer.name = name.trim().into()))
    })
}

pub fn replace(usage: Usage) -> Dialog {
    const SCOPE: &str = "Within the selection, or with nothing selected, in the whole level and its prefabs.";
    fn apply(ctx: &mut EditorContext, usage: &Usage, with: &str) -> Result<(), EditError> {
        let replaced = ctx.document_mut().transact(|tx| ops::replace_usage(tx, usage, with))?;
        let prefabs = match replaced.prefabs {
            0 => String::new(),
            count => format!(" and {}", counted(count, "prefab", "prefabs")),
        };
        info!("Replaced it in {}{prefabs}", counted(replaced.objects, "object", "objects"));
        Ok(())
    }
    let asset = match usage.clone() {
        Usage::Asset(asset) => asset,
        Usage::Class(class) => {
            let words = ["New class", SCOPE, "Replace class"];
            return prompt("Replace a class", words, class, move |ctx, with| apply(ctx, &usage, class_name(with)?));
        }
    };
    let mut query = String::new();
    Dialog::new("Replace", 480.0, move |ctx, ui| {
        ui.label(format!("Choose the {} that takes the place of {}.", asset.kind.noun(), asset.path));
        ui.weak(SCOPE);
        let chosen = asset_list(ui, ctx.document().assets(), asset.kind, &asset.path, &mut query);
        if let Some(with) = chosen.clone() {
            let usage = usage.clone();
            ctx.queue(move |ctx| apply(ctx, &usage, with.as_str()));
        }
        closed_if(buttons(ui, &["Cancel"]).is_some() || chosen.is_some())
    })
}

pub fn rename_asset(path: AssetPath) -> Dialog {
    let words =
        ["New name", "The levels, prefabs, materials, setups and scripts that name the file follow.", "Rename file"];
    prompt("Rename asset", words, path.file_name().into(), move |ctx, name| {
        let new = ctx.document_mut().transact(|tx| ops::rename_asset(tx, &path, name))?;
        info!("Renamed {path} to {new}");
        ctx.show_asset(&new);
        Ok(())
    })
}

pub fn relink(missing: AssetRef) -> Dialog {
    let mut query = String::new();
    Dialog::new("Relink", 480.0, move |ctx, ui| {
        ui.label(format!("Choose the {} that takes the place of {}.", missing.kind.noun(), missing.path));
        let replacement = asset_list(ui, ctx.document().assets(), missing.kind, &missing.path, &mut query);
        if let Some(replacement) = replacement.clone() {
            let missing = missing.path.clone();
            ctx.edit(move |document| document.transact(|tx| ops::relink(tx, &missing, &replacement)));
        }
        let chosen = buttons(ui, &["Add the folder that holds it…", "Cancel"]);
        if chosen == Some(0) {
            files::ask_for_path(ctx, Purpose::AddRoot);
        }
        closed_if(chosen.is_some() || replacement.is_some())
    })
}

pub fn prefab_conflict(conflict: PrefabConflict) -> Dialog {
    Dialog::new("The prefab has changed on disk", 520.0, move |ctx, ui| {
        let (trouble, lines, outcome) = match &conflict.details {
            Ok(lines) => ("You have both changed:", &lines[..], "All other changes of both are kept."),
            Err(cause) => ("It cannot be read now:", std::slice::from_ref(cause), "The other is dropped."),
        };
        ui.label(format!("{} was changed outside Transom while you were editing it. {trouble}", conflict.prefab));
        some_lines(ui, lines);
        ui.add_space(6.0);
        ui.label(format!("Choose whose version to keep. {outcome} Undo takes the choice back."));
        let chosen = buttons(ui, &["Go on editing", "Keep mine", "Keep theirs"]);
        if let Some(choice @ 1..) = chosen {
            let (conflict, keep) = (conflict.clone(), if choice == 1 { Keep::Mine } else { Keep::Theirs });
            ctx.edit(move |document| ops::settle_prefab_conflict(document, &conflict, keep));
        }
        closed_if(chosen.is_some())
    })
}
