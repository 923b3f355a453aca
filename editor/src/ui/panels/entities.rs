//! The palette of entity classes.

use std::collections::BTreeMap;

use egui::{Response, Sense, Ui};
use lucide_icons::Icon;
use transom_document::storage::saves_as_map;
use transom_document::{Placeable, ops};
use transom_interop::game::{Definition, Engine};

use super::Panel;
use crate::ui::context::{EditorContext, PanelMessage};
use crate::ui::widgets::{self, Row, class_icon};
use crate::ui::{game_classes, placing, theme};

/// A search opens all that it finds, and a game may have thousands of classes.
const MAX_FOUND: usize = 200;

#[derive(Default)]
pub(super) struct EntitiesPanel {
    query: String,
}

impl Panel for EntitiesPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        widgets::search_field(ui, &mut self.query, "Find entity class", f32::INFINITY);
        let (schemas, query) = (ctx.document().schemas().clone(), self.query.clone());
        let game = ctx.document().indexes().game.game.as_ref().filter(|game| game.knows_engine);
        let takes_own_classes =
            !saves_as_map(ctx.document()) || game.is_none_or(|game| game.profile.engine == Engine::Other);
        let found: Vec<_> = schemas
            .classes
            .iter()
            .filter(|_| takes_own_classes)
            .filter(|class| widgets::matches(&query, &format!("{} {} {}", class.label, class.name, class.group)))
            .collect();
        ui.spacing_mut().item_spacing.y = 1.0;
        let is_found = |class: &&Definition| {
            widgets::matches(&query, &class.name) || query.len() > 2 && widgets::matches(&query, &class.help)
        };
        let (level, of_game) =
            (&ctx.document().indexes().game, Vec::from_iter(ctx.document().indexes().definitions().filter(is_found)));
        let is_games_first = level.is_map && !of_game.is_empty();
        if is_games_first {
            games_classes(ctx, ui, &of_game, &query);
            if !found.is_empty() {
                widgets::heading(ui, "Transom");
            }
        }
        for (index, group) in found.chunk_by(|a, b| a.group == b.group).enumerate() {
            let header = egui::CollapsingHeader::new(&group[0].group)
                .id_salt((&group[0].group, is_games_first))
                .default_open(index == 0 && !is_games_first);
            // Searching opens them all, and leaves them as they were.
            let header = if query.is_empty() { header } else { header.id_salt((index, "found")).open(Some(true)) };
            header.show_unindented(ui, |ui| group.iter().for_each(|class| class_row(ctx, ui, class)));
        }
        // The usual classes are for maps, which alone can play them.
        let is_games_last = !level.is_map && level.game.is_some() && !of_game.is_empty();
        if is_games_last {
            games_classes(ctx, ui, &of_game, &query);
        }
        ui.add_space(4.0);
        ui.label(
            egui::RichText::new(if found.is_empty() && !is_games_first && !is_games_last {
                "No class matches."
            } else {
                "Drag one into the viewport."
            })
            .small()
            .weak(),
        );
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        if let PanelMessage::FindClasses(query) = message {
            self.query = query.to_string();
        }
    }

    fn scrolls(&self) -> bool {
        true
    }
}

/// Under the first words of their names. Those that share theirs with no other come last.
fn games_classes(ctx: &EditorContext, ui: &mut Ui, classes: &[&Definition], query: &str) {
    let is_searching = !query.is_empty();
    let game = ctx.document().indexes().game.game.as_ref();
    widgets::heading(ui, game.map_or("Map", |game| &game.profile.name));
    let mut families = BTreeMap::<&str, Vec<&Definition>>::new();
    for class in classes.iter().take(if is_searching { MAX_FOUND } else { usize::MAX }) {
        families.entry(transom_document::query::class_family(&class.name)).or_default().push(class);
    }
    let (mut large, lone): (Vec<_>, Vec<_>) = families.into_iter().partition(|(_, all)| all.len() > 1 || is_searching);
    large.sort_by_key(|(family, _)| !family.starts_with(query));
    let others = Vec::from_iter(lone.into_iter().flat_map(|(_, one)| one));
    for (family, all) in large.into_iter().chain([("others", others)]).filter(|(_, all)| !all.is_empty()) {
        let header = egui::CollapsingHeader::new(family).id_salt((family, "of the game", is_searching));
        header
            .open(is_searching.then_some(true))
            .show_unindented(ui, |ui| all.iter().for_each(|class| definition_row(ctx, ui, class)));
    }
}

fn definition_row(ctx: &EditorContext, ui: &mut Ui, class: &Definition) {
    let (icon, note) = (game_classes::icon(class), if class.is_solid { "brushes" } else { "" });
    let sense = if class.is_solid { Sense::click() } else { Sense::click_and_drag() };
    let row =
        Row { sense, note, indent: 10.0, tint: game_classes::tint(class), ..Row::new(icon, &class.name) }.show(ui);
    let row = widgets::named(row, &format!("{} class", class.name)).on_hover_ui(|ui| {
        game_classes::describe(ui, class);
        let model =
            class.model(&Default::default()).filter(|model| ctx.document().assets().find(&model.path).is_some());
        if let Some(picture) = model.and_then(|model| ctx.thumbnail(&model.path)) {
            ui.image((picture, egui::Vec2::splat(112.0)));
        }
        ui.weak(match class.is_solid {
            true => "Select brushes, and double-click to tie them to it.",
            false => "Drag it into the viewport, or double-click.",
        });
    });
    if !class.is_solid {
        placeable(ctx, &row, Placeable::Class(class.name.clone()), icon, &class.name);
    } else if row.double_clicked() {
        let name = class.name.clone();
        ctx.edit(move |document| document.transact(|tx| ops::tie_selected(tx, &name)));
    }
}

fn class_row(ctx: &EditorContext, ui: &mut Ui, class: &transom_core::ClassSchema) {
    let row =
        Row { sense: Sense::click_and_drag(), indent: 10.0, ..Row::new(class_icon(class), &class.label) }.show(ui);
    let row = widgets::named(row, &format!("{} class", class.label))
        .on_hover_text(format!("{}\nDrag it into the viewport, or double-click.", class.help));
    ctx.explain(ui, row.rect, || crate::ui::help::of_class(class));
    placeable(ctx, &row, Placeable::Class(class.name.clone()), class_icon(class), &class.label);
}

/// Lets a widget be dragged into the level, or double-clicked into the middle of the view.
pub(super) fn placeable(ctx: &EditorContext, response: &Response, placeable: Placeable, icon: Icon, label: &str) {
    if response.double_clicked() {
        ctx.queue(move |ctx| placing::place(ctx, &placeable));
    } else if response.drag_started_by(egui::PointerButton::Primary) {
        egui::DragAndDrop::set_payload(&response.ctx, placeable);
    }
    // Over the viewport the thing itself follows the pointer.
    if response.dragged() && !ctx.tools.is_busy() && egui::DragAndDrop::has_any_payload(&response.ctx) {
        let tip = egui::Tooltip::always_open(
            response.ctx.clone(),
            response.layer_id,
            response.id,
            egui::PopupAnchor::Pointer,
        );
        tip.gap(14.0).show(|ui| {
            ui.horizontal(|ui| {
                ui.label(widgets::icon(icon).color(theme::ACCENT));
                ui.label(label);
            })
        });
    }
}
