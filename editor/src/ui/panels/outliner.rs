//! Every object, as a tree of layers and groups, by kind and name.

use std::collections::{BTreeSet, HashMap, HashSet};

use egui::{Rect, ScrollArea, Sense, Ui, vec2};
use lucide_icons::Icon;
use transom_document::Document;
use transom_document::tools::short;
use transom_formats::Id;
use transom_formats::level::{Kind, Object};

use super::Focus;
use crate::ui::widgets::{self, Row, object_icon};
use crate::ui::{App, chrome, commands, theme};

const INDENT: f32 = 14.0;

/// Its parent, the place of its kind, and its label in lower case.
type SortKey = (Option<Id>, u8, String);

/// The selection, while it is being dragged onto a group or a layer.
pub(super) struct DraggedRows;

#[derive(Default)]
pub(super) struct Outliner {
    query: String,
    keys: HashMap<Id, SortKey>,
    sorted: BTreeSet<(SortKey, Id)>,
    unfolded: HashSet<Id>,
    /// Each with its depth. Dropped when a name or the set of objects changes, and not when one moves.
    rows: Option<Vec<(Id, u8)>>,
    /// Where a Shift+click's range starts.
    anchor: Option<Id>,
    /// The selected object that the list last scrolled to.
    followed: Option<Id>,
    /// The top and the height of the part that is in view.
    in_view: (f32, f32),
}

impl Outliner {
    pub fn new(document: &Document) -> Self {
        let mut outliner = Self::default();
        outliner.follow(document, document.level().objects.keys().copied());
        outliner
    }

    pub fn follow(&mut self, document: &Document, changed: impl Iterator<Item = Id>) {
        for id in changed {
            let key = document.level().get(id).map(|object| {
                let place = match object.kind {
                    _ if object.is_layer() => 0,
                    Kind::Group(_) | Kind::Prefab(_) | Kind::Terrain(_) | Kind::Foliage(_) => 1,
                    Kind::Entity(_) => 2,
                    Kind::Model(_) => 3,
                    Kind::Brush(_) | Kind::Mesh(_) => 4,
                };
                (
                    object.parent.filter(|parent| document.owns(*parent)),
                    place,
                    object.label(document.schemas()).to_lowercase(),
                )
            });
            if key.as_ref() != self.keys.get(&id) {
                self.keys.remove(&id).map(|old| self.sorted.remove(&(old, id)));
                self.sorted.extend(key.clone().map(|key| (key, id)));
                self.keys.extend(key.map(|key| (id, key)));
                self.rows = None;
            }
        }
    }

    fn children(&self, parent: Option<Id>) -> impl Iterator<Item = Id> {
        let from_first = self.sorted.range(((parent, 0, String::new()), Id(0))..);
        from_first.take_while(move |(key, _)| key.0 == parent).map(|(_, id)| *id)
    }

    /// A search gives a flat list.
    fn matching(&self) -> Vec<(Id, u8)> {
        let (query, mut rows) = (self.query.to_lowercase(), Vec::new());
        if query.trim().is_empty() {
            self.add_rows(None, 0, &mut rows);
            return rows;
        }
        let found =
            self.sorted.iter().filter(|((.., label), _)| query.split_whitespace().all(|word| label.contains(word)));
        found.map(|(_, id)| (*id, 0)).collect()
    }

    fn add_rows(&self, parent: Option<Id>, depth: u8, rows: &mut Vec<(Id, u8)>) {
        for id in self.children(parent) {
            rows.push((id, depth));
            if self.unfolded.contains(&id) {
                self.add_rows(Some(id), depth + 1, rows);
            }
        }
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let wants_focus = app.level.panels.take_focus(Focus::Search);
    let (outliner, document) = (&mut app.level.panels.outliner, &app.level.session.document);
    let field = widgets::search_field(ui, &mut outliner.query, "Find object", f32::INFINITY);
    if wants_focus {
        field.request_focus();
    }
    let selected = document.selection().first().copied();
    let newly_selected = selected.filter(|_| std::mem::replace(&mut outliner.followed, selected) != selected);
    for (above, _) in newly_selected.into_iter().flat_map(|id| document.tree().lineage(id).skip(1)) {
        outliner.rows.take_if(|_| !outliner.unfolded.contains(&above));
        outliner.unfolded.insert(above);
    }
    let rows = outliner.rows.take().filter(|_| !field.changed()).unwrap_or_else(|| outliner.matching());
    if rows.is_empty() {
        widgets::empty_state(
            ui,
            Icon::ListTree,
            if outliner.query.is_empty() { "The level is empty." } else { "No object matches." },
        );
    }
    let mut area = ScrollArea::vertical().id_salt(app.level.work.project());
    if field.changed() {
        area = area.vertical_scroll_offset(0.0);
    }
    if let Some(row) = newly_selected.and_then(|id| rows.iter().position(|(row, _)| *row == id))
        && let top = row as f32 * theme::ROW_HEIGHT
        && !(0.0..outliner.in_view.1 - theme::ROW_HEIGHT).contains(&(top - outliner.in_view.0))
    {
        area = area.vertical_scroll_offset((top - outliner.in_view.1 / 2.0).max(0.0));
    }
    let (height, mut is_refolded) = (ui.available_height(), false);
    let top = widgets::list(ui, area, rows.len(), |ui, index| is_refolded |= row(app, ui, &rows, index));
    let outliner = &mut app.level.panels.outliner;
    outliner.in_view = (top, height);
    outliner.rows = Some(rows).filter(|_| !is_refolded);
}

/// True if it was folded or unfolded.
fn row(app: &mut App, ui: &mut Ui, rows: &[(Id, u8)], index: usize) -> bool {
    let (outliner, document, (id, depth)) =
        (&mut app.level.panels.outliner, &mut app.level.session.document, rows[index]);
    let Some(object) = document.object(id) else { return false };
    let (selected, is_layer, label) =
        (document.selection().contains(&id), object.is_layer(), object.label(document.schemas()));
    let state = if !document.is_seen(id) { Some("hidden") } else { document.is_locked(id).then_some("locked") };
    // Brushes, and the entities that they make, are seldom named, and their sizes tell them apart.
    let tied = document.tree().children(id).take(if object.entity().is_some() { usize::MAX } else { 0 });
    let brushes = tied.chain([id]).filter(|id| document.solid(*id).is_some());
    let size = document.extent_of(brushes).map(|[min, max]| (max - min).to_array());
    let size = size.map(|sides| sides.map(|side| short((side * 100.0).round() / 100.0)).join("×")).unwrap_or_default();
    let (indent, icon) = (INDENT * f32::from(depth + 1), object_icon(object, document.schemas()));
    let response = Row {
        selected,
        indent,
        note: state.unwrap_or(&size),
        faint: state.is_some(),
        sense: Sense::click_and_drag(),
        ..Row::new(icon, label)
    }
    .show(ui);
    let mut folds = is_layer && response.clicked();
    if outliner.children(Some(id)).next().is_some() {
        let place =
            Rect::from_min_size(response.rect.min + vec2(indent - INDENT, 0.0), vec2(INDENT + 3.0, theme::ROW_HEIGHT));
        let chevron = if outliner.unfolded.contains(&id) { Icon::ChevronDown } else { Icon::ChevronRight };
        widgets::paint_icon(ui, place.center(), chevron, 12.0, theme::FAINT);
        folds |= widgets::named(ui.interact(place, response.id.with("fold"), Sense::click()), &format!("Fold {label}"))
            .clicked();
    }
    if folds && !outliner.unfolded.remove(&id) {
        outliner.unfolded.insert(id);
    }
    if !is_layer && (response.clicked() || (response.secondary_clicked() || response.drag_started()) && !selected) {
        let modifiers = app.keyboard.modifiers;
        match rows.iter().position(|(row, _)| Some(*row) == outliner.anchor).filter(|_| modifiers.shift) {
            Some(anchor) => document.select(rows[anchor.min(index)..=anchor.max(index)].iter().map(|(id, _)| *id)),
            None if modifiers.command => document.toggle_selected(id),
            None => document.select([id]),
        }
        outliner.anchor = outliner.anchor.filter(|_| modifiers.shift).or(Some(id));
        outliner.followed = document.selection().first().copied();
        ui.request_repaint();
    }
    if !is_layer {
        response.dnd_set_drag_payload(DraggedRows);
    }
    accept_drop(app, ui, &response, id);
    if response.double_clicked() && !is_layer {
        app.frame_selection();
    }
    if !is_layer {
        response.context_menu(|ui| menu(app, ui, id));
    }
    folds
}

/// Onto a group, a layer or a brush entity, into it; onto anything else, beside it.
fn accept_drop(app: &mut App, ui: &Ui, row: &egui::Response, id: Id) {
    let document = app.document_mut();
    if document.is_affected(id) || row.dnd_hover_payload::<DraggedRows>().is_none() {
        return;
    }
    ui.painter().rect_stroke(row.rect, 4.0, (1.0, theme::ACCENT), egui::StrokeKind::Inside);
    if let Some(object) = document.object(id).filter(|_| row.dnd_release_payload::<DraggedRows>().is_some()) {
        let holds = object.group().is_some() || object.entity().is_some() && document.tree().has_children(id);
        // A model holds only its occluders.
        let is_model = |object: &Object| matches!(object.kind, Kind::Model(_));
        let above = document.tree().lineage(id).skip(1).find(|(_, object)| !is_model(object));
        let parent = if holds { Some(id) } else { above.map(|(id, _)| id) };
        app.errand("Move", move |app| app.document_mut().move_selected_into(parent));
    }
}

fn menu(app: &mut App, ui: &mut Ui, id: Id) {
    for name in ["Frame selection", "Rename", "Duplicate", "Delete", "Group", "Ungroup", "Hide", "Isolate"] {
        chrome::menu_item(app, ui, commands::named(name));
    }
    if !app.document().is_seen(id) && widgets::button(ui, Icon::Eye, "Show").clicked() {
        let lineage: Vec<Id> = app.document().tree().lineage(id).map(|(id, _)| id).collect();
        let family = app.document().tree().families([id]);
        app.document_mut().set_hidden(lineage.into_iter().chain(family).collect(), false);
    }
}
