//! Every object, as a tree of layers and groups, by kind and name.

use std::collections::HashSet;
use std::rc::Rc;

use egui::{Rect, ScrollArea, Sense, Ui, vec2};
use lucide_icons::Icon;
use transom_core::Id;
use transom_document::tools::short;
use transom_document::{ops, query};
use transom_level::{Kind, Object};

use super::Panel;
use crate::ui::command_id::CommandId;
use crate::ui::commands::menu_item;
use crate::ui::context::{EditorContext, Outline, PanelMessage};
use crate::ui::widgets::{self, Row, object_icon};
use crate::ui::{camera, theme};

const INDENT: f32 = 14.0;
/// So many siblings with one label share a row, until that is unfolded.
const FOLDED_FROM: usize = 4;

/// A row of the list.
#[derive(Clone)]
struct Entry {
    id: Id,
    depth: u8,
    /// All that the row stands for, if it is several. `id` is then the first.
    alike: Option<Rc<[Id]>>,
}

impl Entry {
    fn ids(&self) -> &[Id] {
        self.alike.as_deref().unwrap_or(std::slice::from_ref(&self.id))
    }
}

/// The selection, while it is being dragged onto a group or a layer.
pub(super) struct DraggedRows;

#[derive(Default)]
pub(super) struct OutlinerPanel {
    query: String,
    wants_focus: bool,
    unfolded: HashSet<Id>,
    /// A row of several is unfolded if any of them is here.
    listed: HashSet<Id>,
    /// Dropped when they are out of date.
    rows: Option<Vec<Entry>>,
    /// The revision of the outline that they are of.
    revision: u64,
    /// Where a Shift+click's range starts.
    anchor: Option<Id>,
    /// The selected object that the list last scrolled to.
    followed: Option<Id>,
    /// A selection that is made in the list does not scroll it.
    was_clicked: bool,
    /// The top and the height of the part that is in view.
    in_view: (f32, f32),
}

impl OutlinerPanel {
    /// A search gives a flat list.
    fn matching(&self, outline: &Outline) -> Vec<Entry> {
        if !self.query.trim().is_empty() {
            return outline.search(&self.query).map(|id| Entry { id, depth: 0, alike: None }).collect();
        }
        let mut rows = Vec::new();
        self.add_rows(outline, None, 0, &mut rows);
        rows
    }

    fn add_rows(&self, outline: &Outline, parent: Option<Id>, depth: u8, rows: &mut Vec<Entry>) {
        for run in outline.runs(parent) {
            let is_shared = run.len() >= FOLDED_FROM;
            if is_shared {
                rows.push(Entry { id: run[0], depth, alike: Some(run[..].into()) });
            }
            if is_shared && !run.iter().any(|id| self.listed.contains(id)) {
                continue;
            }
            let depth = depth.saturating_add(is_shared.into());
            for id in run {
                rows.push(Entry { id, depth, alike: None });
                if self.unfolded.contains(&id) {
                    self.add_rows(outline, Some(id), depth.saturating_add(1), rows);
                }
            }
        }
    }
}

impl Panel for OutlinerPanel {
    fn show(&mut self, ctx: &EditorContext, ui: &mut Ui) {
        let (document, outline) = (ctx.document(), &ctx.level.outline);
        let field = widgets::search_field(ui, &mut self.query, "Find object", f32::INFINITY);
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        let selected = document.selection().first().copied();
        let newly_selected =
            if std::mem::take(&mut self.was_clicked) || selected == self.followed { None } else { selected };
        self.followed = selected.or(self.followed);
        let mut is_stale =
            std::mem::replace(&mut self.revision, outline.revision) != outline.revision || field.changed();
        for (above, _) in newly_selected.into_iter().flat_map(|id| document.tree().lineage(id).skip(1)) {
            is_stale |= self.unfolded.insert(above) | self.listed.insert(above);
        }
        is_stale |= newly_selected.is_some_and(|id| document.selection().len() == 1 && self.listed.insert(id));
        let rows = match self.rows.take() {
            Some(rows) if !is_stale => rows,
            _ => self.matching(outline),
        };
        if rows.is_empty() {
            widgets::empty_state(
                ui,
                Icon::ListTree,
                if self.query.is_empty() { "The level is empty." } else { "No object matches." },
            );
        }
        let mut area = ScrollArea::vertical().id_salt(ctx.level.work.project());
        if field.changed() {
            area = area.vertical_scroll_offset(0.0);
        }
        if let Some(row) = newly_selected.and_then(|id| rows.iter().rposition(|row| row.id == id))
            && let top = row as f32 * theme::ROW_HEIGHT
            && !(0.0..self.in_view.1 - theme::ROW_HEIGHT).contains(&(top - self.in_view.0))
        {
            let last = rows.len() as f32 * theme::ROW_HEIGHT - ui.available_height();
            area = area.vertical_scroll_offset((top - self.in_view.1 / 2.0).min(last).max(0.0));
        }
        let (height, mut is_refolded) = (ui.available_height(), false);
        let top = widgets::list(ui, area, rows.len(), |ui, index| {
            is_refolded |= match rows[index].alike {
                Some(_) => shared_row(self, ctx, ui, &rows, index),
                None => row(self, ctx, ui, &rows, index),
            }
        });
        self.in_view = (top, height);
        self.rows = (!is_refolded).then_some(rows);
    }

    fn receive(&mut self, _: &EditorContext, message: &PanelMessage) {
        self.wants_focus |= matches!(message, PanelMessage::FocusSearch);
    }

    fn works_in_play(&self) -> bool {
        true
    }
}

/// True if it was clicked.
fn chevron(ui: &Ui, row: &egui::Response, indent: f32, is_unfolded: bool, label: &str) -> bool {
    let place = Rect::from_min_size(row.rect.min + vec2(indent - INDENT, 0.0), vec2(INDENT + 3.0, theme::ROW_HEIGHT));
    let icon = if is_unfolded { Icon::ChevronDown } else { Icon::ChevronRight };
    widgets::paint_icon(ui, place.center(), icon, 12.0, theme::FAINT);
    widgets::named(ui.interact(place, row.id.with("fold"), Sense::click()), &format!("Fold {label}")).clicked()
}

/// For several objects with one label. True if it was folded or unfolded.
fn shared_row(outliner: &mut OutlinerPanel, ctx: &EditorContext, ui: &mut Ui, rows: &[Entry], index: usize) -> bool {
    let (document, entry) = (ctx.document(), &rows[index]);
    let Some(object) = document.object(entry.id) else { return false };
    let (label, note) = (Outline::label(document, object), format!("×{}", widgets::grouped(entry.ids().len())));
    let selected = entry.ids().iter().take(100).all(|id| document.selection().contains(id));
    let indent = INDENT * (f32::from(entry.depth) + 1.0);
    let row = Row { selected, indent, note: &note, ..Row::new(object_icon(object, document), label) }.show(ui);
    if widgets::named(row.clone(), &format!("{label} {note}")).clicked() {
        let (mut ids, adds) = (entry.ids().to_vec(), ctx.keyboard.modifiers.command);
        ids.extend(document.selection().iter().filter(|_| adds));
        ctx.update(|ctx| ctx.document_mut().select(ids));
        outliner.was_clicked = true;
    }
    let is_unfolded = rows.get(index + 1).is_some_and(|next| next.id == entry.id);
    let folds = chevron(ui, &row, indent, is_unfolded, label) || row.double_clicked();
    if folds && is_unfolded {
        outliner.listed = &outliner.listed - &HashSet::from_iter(entry.ids().iter().copied());
    } else if folds {
        outliner.listed.insert(entry.id);
    }
    folds
}

/// True if it was folded or unfolded.
fn row(outliner: &mut OutlinerPanel, ctx: &EditorContext, ui: &mut Ui, rows: &[Entry], index: usize) -> bool {
    let (document, Entry { id, depth, .. }) = (ctx.document(), rows[index].clone());
    let Some(object) = document.object(id) else { return false };
    let (selected, is_layer, label) =
        (document.selection().contains(&id), object.is_layer(), Outline::label(document, object));
    let state = match document.is_seen(id) {
        false if document.indexes().visibility.is_cut_away(id) => Some("cut away"),
        false => Some("hidden"),
        true => document.indexes().is_locked(id).then_some("locked"),
    };
    // Brushes, and the entities that they make, are seldom named, and their sizes tell them apart.
    let tied = document.tree().children(id).take(if object.entity().is_some() { usize::MAX } else { 0 });
    let brushes = tied.chain([id]).filter(|id| document.shapes().solid(*id).is_some());
    let size =
        document.shapes().extent_of(brushes).map(|[min, max]| query::units(document).point(max - min).abs().to_array());
    let size = size.map(|sides| sides.map(|side| short((side * 100.0).round() / 100.0)).join("×")).unwrap_or_default();
    // A map's names, such as t1, say little.
    let class =
        object.entity().filter(|_| document.is_map() && !object.name.is_empty()).map(|entity| entity.class.as_str());
    let (indent, icon) = (INDENT * (f32::from(depth) + 1.0), object_icon(object, document));
    let response = Row {
        selected,
        indent,
        note: state.or(class).unwrap_or(&size),
        faint: state.is_some(),
        sense: Sense::click_and_drag(),
        ..Row::new(icon, label)
    }
    .show(ui);
    let mut folds = is_layer && response.clicked();
    if ctx.level.outline.children(Some(id)).next().is_some() {
        folds |= chevron(ui, &response, indent, outliner.unfolded.contains(&id), label);
    }
    if folds && !outliner.unfolded.remove(&id) {
        outliner.unfolded.insert(id);
    }
    if !is_layer && (response.clicked() || (response.secondary_clicked() || response.drag_started()) && !selected) {
        let modifiers = ctx.keyboard.modifiers;
        let anchor = if modifiers.shift { outliner.anchor } else { None };
        let range = rows.iter().rposition(|row| Some(row.id) == anchor).map(|from| from.min(index)..=from.max(index));
        let ids = range.map(|range| Vec::from_iter(rows[range].iter().flat_map(Entry::ids).copied()));
        ctx.update(move |ctx| match ids {
            Some(ids) => ctx.document_mut().select(ids),
            None if modifiers.command => ops::toggle_selected(ctx.document_mut(), id),
            None => ctx.document_mut().select([id]),
        });
        outliner.anchor = anchor.or(Some(id));
        outliner.was_clicked = true;
    }
    if !is_layer {
        response.dnd_set_drag_payload(DraggedRows);
    }
    accept_drop(ctx, ui, &response, id);
    if response.double_clicked() && !is_layer {
        ctx.update(camera::frame_selection);
    }
    if !is_layer {
        response.context_menu(|ui| menu(ctx, ui, id));
    }
    folds
}

/// Onto a group, a layer or a brush entity, into it; onto anything else, beside it.
fn accept_drop(ctx: &EditorContext, ui: &Ui, row: &egui::Response, id: Id) {
    let document = ctx.document();
    if document.is_affected(id) || row.dnd_hover_payload::<DraggedRows>().is_none() {
        return;
    }
    ui.painter().rect_stroke(row.rect, 4.0, (1.0, theme::ACCENT), egui::StrokeKind::Inside);
    if let Some(object) = document.object(id)
        && row.dnd_release_payload::<DraggedRows>().is_some()
    {
        let holds = object.group().is_some()
            || object.array().is_some()
            || object.entity().is_some() && document.tree().has_children(id);
        // A model holds only its occluders.
        let is_model = |object: &Object| matches!(object.kind, Kind::Model(_));
        let above = document.tree().lineage(id).skip(1).find(|(_, object)| !is_model(object));
        let parent = if holds { Some(id) } else { above.map(|(id, _)| id) };
        ctx.edit(move |document| document.transact(|tx| ops::move_selected_into(tx, parent)));
    }
}

fn menu(ctx: &EditorContext, ui: &mut Ui, id: Id) {
    for command in [
        CommandId::FRAME_SELECTION,
        CommandId::RENAME,
        CommandId::DUPLICATE,
        CommandId::DELETE,
        CommandId::GROUP,
        CommandId::UNGROUP,
        CommandId::HIDE,
        CommandId::ISOLATE,
    ] {
        menu_item(ctx, ui, command);
    }
    if !ctx.document().is_seen(id) && widgets::button(ui, Icon::Eye, "Show").clicked() {
        let lineage: Vec<Id> = ctx.document().tree().lineage(id).map(|(id, _)| id).collect();
        let family = ctx.document().tree().families([id]);
        ctx.update(move |ctx| ctx.document_mut().set_hidden(lineage.into_iter().chain(family).collect(), false));
    }
}
