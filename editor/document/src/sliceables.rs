//! Marking brushes and models as things to cut.

use std::sync::Arc;

use transom_formats::level::{Entity, Kind, Object};
use transom_formats::{AssetPath, Assets, Component, Id, Model, Problem, Schemas, Severity};
use transom_geometry::{Shell, ShellError};

use crate::{Document, Refusal};

const CLASS: &str = "sliceable";
const PRECUT_PIECES: f64 = 8.0;

/// Why models cannot be cut. Each is looked at once, since a drag checks its object at every step.
#[derive(Default)]
pub(crate) struct Closedness(Vec<(Arc<Model>, Option<ShellError>)>);

impl Closedness {
    pub fn problem(&mut self, object: &Object, schemas: &Schemas, assets: &Assets) -> Option<Problem> {
        let entity = object.entity()?;
        let path =
            schemas.class(&entity.class).filter(|class| class.has(Component::Sliceable))?.model(&entity.properties);
        let (cause, path) = (self.fault(path.as_ref()?, assets)?, path?);
        let message =
            format!("{} stays whole and in place, since {path} cannot be cut: {cause}", object.label(schemas));
        Some(Problem::new(Severity::Warning, "not-closed", message))
    }

    fn fault(&mut self, path: &AssetPath, assets: &Assets) -> Option<ShellError> {
        let model = assets.model(path);
        if let Some((_, fault)) = self.0.iter().find(|(known, _)| Arc::ptr_eq(known, &model)) {
            return *fault;
        }
        let (points, triangles) = model.triangles(&model.pose(None, 0.0));
        let corners = |triangle: [u32; 3]| (triangle.map(|it| (points[it as usize], Default::default())), 0);
        let fault = Shell::new(triangles.into_iter().map(corners)).err();
        self.0.retain(|(known, _)| Arc::strong_count(known) > 1);
        self.0.push((model, fault));
        fault
    }
}

impl Document {
    /// Each selected model becomes a sliceable, and the selected brushes together become one. Gives all that are
    /// selected now, within the open transaction.
    fn mark_sliceable(&mut self) -> Result<Vec<Id>, Refusal> {
        let is_sliceable = |object: &Object| object.entity().is_some_and(|it| it.class == CLASS);
        self.change_selected(|object| {
            if let Kind::Model(placement) = &object.kind {
                if object.name.is_empty() {
                    object.name = placement.model.stem().into();
                }
                object.kind =
                    Kind::Entity(Entity::new(CLASS, placement.transform).with("model", placement.model.as_str()));
            }
        })?;
        let mut marked = Vec::from_iter(self.selected().filter(|(_, it)| is_sliceable(it)).map(|(id, _)| id));
        let brushes = Vec::from_iter(self.selected_brushes().into_iter().filter(|id| self.entity_of(*id).is_none()));
        if let Some([min, max]) = self.extent_of(brushes.iter().copied()) {
            let entity = Entity::new(CLASS, transom_formats::Transform::at(min.midpoint(max))).with("model", "");
            self.gather(brushes, Object::new("", Kind::Entity(entity)))?;
            marked.extend(self.selection());
        }
        self.select(marked.iter().copied());
        if marked.is_empty() {
            Err("Select models, or brushes that are tied to no other entity".into())
        } else {
            Ok(marked)
        }
    }

    pub fn make_selected_sliceable(&mut self) -> Result<(), Refusal> {
        self.edit("Make sliceable", |document| document.mark_sliceable().map(drop))
    }

    /// Each time in another pattern.
    pub fn precut_selected(&mut self) -> Result<(), Refusal> {
        self.edit("Pre-cut", |document| {
            document.mark_sliceable()?.into_iter().try_for_each(|id| {
                let number = |key: &str| document.entity(id)?.properties.get(key)?.as_f64();
                match number("pieces").filter(|count| *count > 1.0) {
                    Some(_) => {
                        document.set_property(id, "pattern", ((number("pattern").unwrap_or(0.0) + 1.0) % 1e4).into())
                    }
                    None => document.set_property(id, "pieces", PRECUT_PIECES.into()),
                }
            })
        })
    }
}
