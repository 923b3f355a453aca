//! Every object, by kind and name.

use std::collections::{BTreeSet, HashMap};

use egui::{ScrollArea, Ui};
use lucide_icons::Icon;
use transom_document::Document;
use transom_formats::Id;
use transom_formats::level::Kind;

use super::Focus;
use crate::ui::widgets::{self, Row, object_icon};
use crate::ui::{App, chrome, commands, theme};

/// The place of its kind, and its label in lower case.
type SortKey = (u8, String);

#[derive(Default)]
pub(super) struct Outliner {
    query: String,
    keys: HashMap<Id, SortKey>,
    sorted: BTreeSet<(SortKey, Id)>,
    /// Those that match the query. Dropped when a name or the set of objects changes, and not when one moves.
    rows: Option<Vec<Id>>,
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
            let key = document.object(id).map(|object| {
                let place = match object.kind {
                    Kind::Entity(_) => 0,
                    Kind::Model(_) => 1,
                    Kind::Brush(_) => 2,
                };
                (place, object.label(document.schemas()).to_lowercase())
            });
            if key.as_ref() != self.keys.get(&id) {
                self.keys.remove(&id).map(|old| self.sorted.remove(&(old, id)));
                self.sorted.extend(key.clone().map(|key| (key, id)));
                self.keys.extend(key.map(|key| (id, key)));
                self.rows = None;
            }
        }
    }

    fn matching(&self) -> Vec<Id> {
        let found =
            self.sorted.iter().filter(|((_, label), _)| self.query.is_empty() || widgets::matches(&self.query, label));
        found.map(|(_, id)| *id).collect()
    }
}

pub(super) fn show(app: &mut App, ui: &mut Ui) {
    let wants_focus = app.level.panels.take_focus(Focus::Search);
    let (outliner, document) = (&mut app.level.panels.outliner, &app.level.session.document);
    let field = widgets::search_field(ui, &mut outliner.query, "Find object", f32::INFINITY);
    if wants_focus {
        field.request_focus();
    }
    let rows = outliner.rows.take().filter(|_| !field.changed()).unwrap_or_else(|| outliner.matching());
    if rows.is_empty() {
        widgets::empty_state(
            ui,
            Icon::ListTree,
            if outliner.query.is_empty() { "The level is empty." } else { "No object matches." },
        );
    }

    let mut area = ScrollArea::vertical();
    let selected = document.selection().first().copied();
    if std::mem::replace(&mut outliner.followed, selected) != selected
        && let Some(top) = rows.iter().position(|id| Some(*id) == selected).map(|row| row as f32 * theme::ROW_HEIGHT)
        && !(0.0..outliner.in_view.1 - theme::ROW_HEIGHT).contains(&(top - outliner.in_view.0))
    {
        area = area.vertical_scroll_offset((top - outliner.in_view.1 / 2.0).max(0.0));
    }
    let (height, mut first) = (ui.available_height(), None);
    widgets::list(ui, area, rows.len(), |ui, index| {
        first.get_or_insert(index);
        row(app, ui, &rows, index);
    });
    let outliner = &mut app.level.panels.outliner;
    outliner.in_view = (first.unwrap_or(0) as f32 * theme::ROW_HEIGHT, height);
    outliner.rows = Some(rows);
}

fn row(app: &mut App, ui: &mut Ui, rows: &[Id], index: usize) {
    let (outliner, document, id) = (&mut app.level.panels.outliner, &mut app.level.session.document, rows[index]);
    let Some(object) = document.object(id) else { return };
    let selected = document.selection().contains(&id);
    let response =
        Row { selected, ..Row::new(object_icon(object, document.schemas()), object.label(document.schemas())) }
            .show(ui);
    if response.clicked() || response.secondary_clicked() && !selected {
        let modifiers = app.keyboard.modifiers;
        match rows.iter().position(|row| Some(*row) == outliner.anchor).filter(|_| modifiers.shift) {
            Some(anchor) => document.select(rows[anchor.min(index)..=anchor.max(index)].iter().copied()),
            None if modifiers.command => document.toggle_selected(id),
            None => document.select([id]),
        }
        outliner.anchor = outliner.anchor.filter(|_| modifiers.shift).or(Some(id));
        outliner.followed = document.selection().first().copied();
        ui.request_repaint();
    }
    if response.double_clicked() {
        app.frame_selection();
    }
    response.context_menu(|ui| {
        ["Frame selection", "Rename", "Duplicate", "Delete"]
            .into_iter()
            .for_each(|name| chrome::menu_item(app, ui, commands::named(name)));
    });
}
