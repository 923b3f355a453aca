//! Fields that name another object, or a part of one.

use egui::Ui;
use lucide_icons::Icon;
use transom_core::{ClassSchema, Id, PropertyKind, PropertySchema, Value};
use transom_document::{Document, level_name, storage_boxes, with_level_ending};
use transom_level::{Kind, Spline};

use super::fields::MIXED;
use crate::ui::theme;
use crate::ui::widgets::{self, Row, object_icon};

/// A line of a [`picker`].
pub(super) struct Pick<T> {
    pub value: T,
    pub icon: Icon,
    pub text: String,
    pub note: String,
}

impl<T> Pick<T> {
    pub fn new(value: T, icon: Icon, text: &str) -> Self {
        Self { value, icon, text: text.into(), note: String::new() }
    }

    /// Its place tells it from others of the same name.
    pub fn object(document: &Document, id: Id, value: T) -> Self {
        let icon = document.object(id).map_or(Icon::CircleX, |object| object_icon(object, document));
        let note = document
            .indexes()
            .center_of(id)
            .map(|at| format!("{:.0}, {:.0}, {:.0}", at.x, at.y, at.z).replace("-0", "0"));
        Self { note: note.unwrap_or_default(), ..Self::new(value, icon, document.indexes().label_of(id)) }
    }
}

/// A button that opens a searchable list, which is made only then.
pub(super) fn picker<T>(ui: &mut Ui, name: &str, shown: Pick<()>, all: impl FnOnce() -> Vec<Pick<T>>) -> Option<T> {
    let color = if shown.icon.unicode() == Icon::CircleX.unicode() { theme::ERROR } else { theme::TEXT };
    let text = egui::WidgetText::from(super::fields::fitted_within(ui, &shown.text, 24.0, color));
    let atoms = (widgets::icon(shown.icon).color(theme::FAINT), text, egui::Atom::grow());
    let response = widgets::named(
        ui.add_sized([ui.available_width(), theme::ROW_HEIGHT], egui::Button::new(atoms).truncate()),
        name,
    );
    let popup = egui::Popup::menu(&response).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).width(300.0);
    let list = |ui: &mut Ui| {
        let mut query: String = if response.clicked() {
            String::new()
        } else {
            ui.data(|data| data.get_temp(response.id)).unwrap_or_default()
        };
        widgets::search_field(ui, &mut query, "Find", f32::INFINITY).request_focus();
        let mut found: Vec<_> = all().into_iter().filter(|pick| widgets::matches(&query, &pick.text)).collect();
        ui.data_mut(|data| data.insert_temp(response.id, query));
        let mut chosen = (ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Enter))
            && !found.is_empty())
        .then_some(0);
        ui.allocate_ui(egui::vec2(ui.available_width(), 242.0), |ui| {
            ui.set_height(242.0);
            widgets::list(ui, egui::ScrollArea::vertical(), found.len(), |ui, index| {
                let Pick { icon, text, note, .. } = &found[index];
                chosen = (Row { note, ..Row::new(*icon, text) }).show(ui).clicked().then_some(index).or(chosen);
            });
        });
        chosen.map(|index| found.swap_remove(index).value).inspect(|_| ui.close())
    };
    popup.show(list)?.inner
}

pub(super) fn by_label(document: &Document, ids: impl Iterator<Item = Id>) -> Vec<Id> {
    let mut ids: Vec<_> = ids.collect();
    ids.sort_by_cached_key(|id| document.indexes().label_of(*id).to_lowercase());
    ids
}

pub(super) fn property(
    document: &Document,
    ui: &mut Ui,
    property: &PropertySchema,
    value: Option<&Value>,
) -> Option<Value> {
    let shown = match value.map(Id::of_value) {
        Some(Some(id)) => Pick::object(document, id, ()),
        other => Pick::new((), Icon::Minus, other.map_or(MIXED, |_| "None")),
    };
    picker(ui, &property.label, shown, || {
        let entities = document.indexes().entities().filter(|(id, class)| match &property.kind {
            PropertyKind::Object(classes) => classes.is_empty() || classes.contains(&class.name),
            _ => storage_boxes::is_stored(document.indexes(), *id),
        });
        let models = document
            .level()
            .objects
            .iter()
            .filter(|(_, object)| matches!(object.kind, Kind::Model(_)))
            .map(|(id, _)| *id);
        let models = models.take(if property.name == ClassSchema::FOLLOWS { 2000 } else { 0 });
        let takes_stored = match &property.kind {
            PropertyKind::Object(classes) => classes.is_empty() && property.name != ClassSchema::FOLLOWS,
            _ => true,
        };
        let stored = if takes_stored { storage_boxes::stored_objects(document.indexes()) } else { Default::default() };
        let models = models.chain(stored.into_iter().filter(|id| document.indexes().entity(*id).is_none()));
        let takes_splines = matches!(&property.kind, PropertyKind::Object(classes) if classes.iter().any(|class| class == Spline::CLASS));
        let splines = document.indexes().landscape.splines().filter(|_| takes_splines);
        let ids =
            entities.map(|(id, _)| id).chain(models).chain(splines).filter(|id| !document.selection().contains(id));
        let objects = by_label(document, ids).into_iter().map(|id| Pick::object(document, id, id.to_value()));
        std::iter::once(Pick::new(Value::Null, Icon::Minus, "None")).chain(objects).collect()
    })
}

pub(super) fn clips_of(document: &Document, id: Id) -> Vec<String> {
    let model = document.indexes().model_of(id);
    model.iter().flat_map(|model| &model.clips).map(|clip| clip.name.clone()).collect()
}

/// What a property of the first selected entity could name.
pub(super) fn suggestions(document: &Document, kind: &PropertyKind) -> Vec<String> {
    let Some(&id) = document.selection().first() else { return Vec::new() };
    match kind {
        PropertyKind::Clip => clips_of(document, id),
        PropertyKind::Bone => {
            let model = document
                .indexes()
                .entity(id)
                .and_then(|entity| document.indexes().model_of(entity.link(ClassSchema::FOLLOWS)?));
            model.iter().flat_map(|model| &model.skeleton.bones).map(|bone| bone.name.clone()).collect()
        }
        _ => {
            let files =
                std::fs::read_dir(document.file().project()).into_iter().flatten().flatten().map(|entry| entry.path());
            let names: std::collections::BTreeSet<_> =
                files.filter(|file| with_level_ending(file) == *file).map(|file| level_name(&file)).collect();
            names.into_iter().collect()
        }
    }
}
