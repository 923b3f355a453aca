//! Layers: which one new objects go to, and each one's switches.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;

use transom_formats::Id;
use transom_formats::level::Group;

use super::outliner::DraggedRows;
use crate::ui::widgets::{self, Row};
use crate::ui::{App, chrome, dialogs};

type Switch = fn(&mut Group) -> &mut bool;

/// From right to left: the verb, the icons for off and on, and the field.
const SWITCHES: [(&str, [Icon; 2], Switch); 3] = [
    ("Exclude from export", [Icon::Package, Icon::PackageX], |group| &mut group.excluded),
    ("Lock", [Icon::LockOpen, Icon::Lock], |group| &mut group.locked),
    ("Hide", [Icon::Eye, Icon::EyeOff], |group| &mut group.hidden),
];

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    ui.horizontal(|ui| {
        chrome::text_button(app, ui, "New layer", "New layer");
        chrome::text_button(app, ui, "Move to current layer", "Move here");
    });
    let layers: Vec<_> =
        std::iter::once(None).chain(app.document().layers().into_iter().map(|(id, _)| Some(id))).collect();
    widgets::list(ui, ScrollArea::vertical(), layers.len(), |ui, index| {
        ui.spacing_mut().item_spacing.x = 0.0;
        widgets::line(ui, |ui| row(app, ui, layers[index]));
    });
}

/// None is the default layer.
fn row(app: &mut App, ui: &mut Ui, layer: Option<Id>) {
    let object = layer.and_then(|id| app.document().object(id));
    let name = object.map_or("Default", |object| object.label(app.document().schemas())).to_owned();
    if let Some((id, mut group)) = layer.zip(object.and_then(|object| object.group()).cloned()) {
        for (verb, icons, switch) in SWITCHES {
            let on = *switch(&mut group);
            if widgets::small_button(ui, icons[usize::from(on)], &format!("{verb}: {name}"), on).clicked() {
                let label = format!("{verb}: {}", if on { "off" } else { "on" });
                app.errand(&label.clone(), move |app| {
                    app.document_mut().change_group(&label, id, |group| *switch(group) = !on)
                });
            }
        }
    }
    let row = Row { selected: app.document().current_layer() == layer, ..Row::new(Icon::Layers, &name) }.show(ui);
    let row = widgets::named(row, &format!("{name} layer"))
        .on_hover_text("Click: new objects go here. Right-click for more.");
    if row.clicked() {
        app.document_mut().set_current_layer(layer);
    }
    let (mut renames, mut takes_selection) = (row.double_clicked(), row.dnd_release_payload::<DraggedRows>().is_some());
    row.context_menu(|ui| {
        if widgets::button(ui, Icon::SquareDashedMousePointer, "Select its objects").clicked() {
            app.errand("Select", move |app| {
                let on_it = app.document().level().objects.iter().filter(|(_, object)| object.parent == layer);
                let ids = Vec::from_iter(on_it.map(|(id, _)| *id));
                app.document_mut().select(ids);
                Ok(())
            });
        }
        takes_selection |= widgets::button(ui, Icon::FolderInput, "Move the selection here").clicked();
        if let Some(id) = layer {
            renames |= widgets::button(ui, Icon::PencilLine, "Rename layer…").clicked();
            if widgets::button(ui, Icon::Trash2, "Remove layer, keeping its objects").clicked() {
                app.errand("Remove the layer", move |app| app.document_mut().remove_layer(id));
            }
        }
    });
    if takes_selection {
        app.errand("Move to a layer", move |app| app.document_mut().move_selected_into(layer));
    }
    if let Some(id) = layer.filter(|_| renames) {
        app.dialog = Some(dialogs::rename_layer(id, name));
    }
}
