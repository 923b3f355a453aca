//! Layers: which one new objects go to, and each one's switches.

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_core::Id;
use transom_document::ops;
use transom_level::Group;

use super::Panel;
use super::outliner::DraggedRows;
use crate::ui::command_id::CommandId;
use crate::ui::commands::text_button;
use crate::ui::context::EditorContext;
use crate::ui::prompts;
use crate::ui::widgets::{self, Row};

type Switch = fn(&mut Group) -> &mut bool;

/// From right to left: the verb, the icons for off and on, and the field.
const SWITCHES: [(&str, [Icon; 2], Switch); 3] = [
    ("Exclude from export", [Icon::Package, Icon::PackageX], |group| &mut group.excluded),
    ("Lock", [Icon::LockOpen, Icon::Lock], |group| &mut group.locked),
    ("Hide", [Icon::Eye, Icon::EyeOff], |group| &mut group.hidden),
];

pub(super) struct LayersPanel;

impl Panel for LayersPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        ui.horizontal(|ui| {
            text_button(ctx, ui, CommandId::NEW_LAYER, "New layer");
            text_button(ctx, ui, CommandId::MOVE_TO_CURRENT_LAYER, "Move here");
        });
        let layers: Vec<_> = std::iter::once(None)
            .chain(ctx.document().indexes().groups.layers().into_iter().map(|(id, _)| Some(id)))
            .collect();
        widgets::list(ui, ScrollArea::vertical(), layers.len(), |ui, index| {
            ui.spacing_mut().item_spacing.x = 0.0;
            widgets::line(ui, |ui| row(ctx, ui, layers[index]));
        });
    }
}

/// None is the default layer.
fn row(ctx: &EditorContext, ui: &mut Ui, layer: Option<Id>) {
    let object = layer.and_then(|id| ctx.document().object(id));
    let name = object.map_or("Default", |object| object.label(ctx.document().schemas())).to_owned();
    if let Some((id, mut group)) = layer.zip(object.and_then(|object| object.group()).cloned()) {
        for (verb, icons, switch) in SWITCHES {
            let on = *switch(&mut group);
            if widgets::small_button(ui, icons[usize::from(on)], &format!("{verb}: {name}"), on).clicked() {
                let label = format!("{verb}: {}", if on { "off" } else { "on" });
                ctx.edit(move |document| {
                    document.transact(|tx| ops::change_group(tx, &label, id, |group| *switch(group) = !on))
                });
            }
        }
    }
    let row = Row { selected: ctx.document().current_layer() == layer, ..Row::new(Icon::Layers, &name) }.show(ui);
    let row = widgets::named(row, &format!("{name} layer"))
        .on_hover_text("Click: new objects go here. Right-click for more.");
    if row.clicked() {
        ctx.update(move |ctx| ops::set_current_layer(ctx.document_mut(), layer));
    }
    let (mut renames, mut takes_selection) = (row.double_clicked(), row.dnd_release_payload::<DraggedRows>().is_some());
    row.context_menu(|ui| {
        if widgets::button(ui, Icon::SquareDashedMousePointer, "Select its objects").clicked() {
            let on_it = ctx.document().level().objects.iter().filter(|(_, object)| object.parent == layer);
            let ids = Vec::from_iter(on_it.map(|(id, _)| *id));
            ctx.update(move |ctx| ctx.document_mut().select(ids));
        }
        takes_selection |= widgets::button(ui, Icon::FolderInput, "Move the selection here").clicked();
        if let Some(id) = layer {
            renames |= widgets::button(ui, Icon::PencilLine, "Rename layer…").clicked();
            if widgets::button(ui, Icon::Trash2, "Remove layer, keeping its objects").clicked() {
                ctx.edit(move |document| document.transact(|tx| ops::remove_layer(tx, id)));
            }
        }
    });
    if takes_selection {
        ctx.edit(move |document| document.transact(|tx| ops::move_selected_into(tx, layer)));
    }
    if renames && let Some(id) = layer {
        ctx.open_dialog(prompts::rename_layer(id, name));
    }
}
