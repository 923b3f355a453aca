//! Questions about the level's objects.

use egui::Ui;
use transom_document::{Refusal, Usage};
use transom_formats::{ClassSchema, Id};

use super::form::{Form, answer, prompt};
use super::{Dialog, buttons, closed_if, focused_field};
use crate::ui::App;
use crate::ui::panels::asset_list;
use crate::ui::widgets::{self, Row, counted};

fn class_name(text: &str) -> Result<&str, Refusal> {
    let name = Some(text.trim()).filter(|name| !name.is_empty() && !name.contains(char::is_whitespace));
    Ok(name.ok_or("A class is one word, such as func_door")?)
}

#[derive(Default)]
struct Tie {
    text: String,
    /// The class that was chosen, which what was typed may only have found.
    class: String,
    refusal: Option<Refusal>,
}

pub(in crate::ui) fn tie() -> Dialog {
    Tie::default().into_dialog()
}

impl Form for Tie {
    const WIDTH: f32 = 460.0;

    fn title(&self) -> &'static str {
        "Tie to an entity"
    }

    fn show(&mut self, app: &App, ui: &mut Ui) -> Option<bool> {
        ui.weak("The brushes become its body. Choose a class, or type any name for a .map.");
        focused_field(ui, &mut self.text, "Class", f32::INFINITY, 0..0);
        let text = self.text.trim();
        let suits =
            |it: &&ClassSchema| it.body.owns_brushes() && widgets::matches(text, &format!("{} {}", it.label, it.name));
        let (found, mut clicked) = (Vec::from_iter(app.document().schemas().classes.iter().filter(suits)), None);
        ui.allocate_ui(egui::vec2(ui.available_width(), 286.0), |ui| {
            ui.set_height(286.0);
            widgets::list(ui, egui::ScrollArea::vertical(), found.len(), |ui, index| {
                let class = found[index];
                let row = Row { note: &class.group, ..Row::new(widgets::class_icon(class), &class.label) }.show(ui);
                let is_clicked =
                    widgets::named(row, &format!("Tie to {}", class.label)).on_hover_text(&class.help).clicked();
                clicked = is_clicked.then_some(class.name.as_str()).or(clicked);
            });
        });
        let exact = found.iter().find(|it| it.name == text || it.label.eq_ignore_ascii_case(text));
        let typed = exact.or(found.first().filter(|_| !text.is_empty())).map_or(text, |it| &it.name);
        self.class = clicked.unwrap_or(typed).into();
        answer(ui, "Tie", self.refusal.as_ref()).or(clicked.map(|_| true))
    }

    fn accept(&mut self, app: &mut App) -> Result<(), Refusal> {
        app.document_mut().tie_selected(class_name(&self.class)?)
    }

    fn refusal(&mut self) -> &mut Option<Refusal> {
        &mut self.refusal
    }
}

pub(in crate::ui) fn make_prefab(name: String) -> Dialog {
    let words =
        ["Prefab name", "The selection goes into a file under prefabs/, which any level can place.", "Make prefab"];
    prompt("Make a prefab", words, name, |app, name| {
        let path = app.level.session.document.make_prefab(name, app.tools.options.snapping)?;
        app.log.info(format!("Made {path}. Drag it in for more; double-click any copy to edit them all."));
        app.show_asset(&path);
        Ok(())
    })
}

pub(in crate::ui) fn rename_layer(id: Id, name: String) -> Dialog {
    prompt("Rename layer", ["Layer name", "Layers are listed by name.", "Rename layer"], name, move |app, name| {
        app.document_mut()
            .edit("Rename layer", |document| document.change([id], |layer| layer.name = name.trim().into()))
    })
}

pub(in crate::ui) fn replace(usage: Usage) -> Dialog {
    const SCOPE: &str = "Within the selection, or with nothing selected, in the whole level.";
    fn apply(app: &mut App, usage: &Usage, with: &str) -> Result<(), Refusal> {
        let count = app.document_mut().replace(usage, with)?;
        let left = match app.document().users_in_prefabs(usage) {
            0 => String::new(),
            left => format!("; {left} more are in prefabs, which are changed by opening them"),
        };
        app.log.info(format!("Replaced it in {}{left}", counted(count, "object", "objects")));
        Ok(())
    }
    let asset = match usage.clone() {
        Usage::Asset(asset) => asset,
        Usage::Class(class) => {
            let words = ["New class", SCOPE, "Replace class"];
            return prompt("Replace a class", words, class, move |app, with| apply(app, &usage, class_name(with)?));
        }
    };
    let mut query = String::new();
    Dialog::new("Replace", 480.0, move |app, ui| {
        ui.label(format!("Choose the {} that takes the place of {}.", asset.kind.noun(), asset.path));
        ui.weak(SCOPE);
        let chosen = asset_list(ui, app.document().assets(), asset.kind, &asset.path, &mut query);
        if let Some(with) = chosen.clone() {
            let usage = usage.clone();
            app.errand("Replace", move |app| apply(app, &usage, with.as_str()));
        }
        closed_if(buttons(ui, &["Cancel"]).is_some() || chosen.is_some())
    })
}
