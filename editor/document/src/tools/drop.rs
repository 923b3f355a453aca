//! Dragging an asset or a class in from a panel. The result shows all along, and releasing keeps it.

use transom_core::component::MATERIAL;
use transom_core::{AssetKind, AssetPath, Id};
use transom_level::{Kind, Object};

use super::{Context, Flow, Gesture, Pointer, Started, Step};
use crate::document::Document;
use crate::ops::{self, Placeable};
use crate::query;

pub(super) fn start(document: &mut Document, placeable: &Placeable) -> Started {
    if let Placeable::Asset(path) = placeable
        && AssetKind::of(path) == Some(AssetKind::Material)
    {
        if path.folder().rsplit('/').next().is_some_and(|folder| folder.eq_ignore_ascii_case("decals")) {
            let mut object =
                ops::instantiate(document, &Placeable::Class(document.schemas().built_in_name("decal").into()))?;
            if let Some(properties) = object.properties_mut() {
                properties.insert(MATERIAL.name().into(), path.as_str().into());
            }
            document.begin("Place decal");
            return Ok(Box::new(Place::new(document, object)));
        }
        return Ok(Box::new(Paint { material: path.clone(), painted: Default::default() }));
    }
    let object = ops::instantiate(document, placeable)?;
    document.begin(&format!("Place {}", object.label(&document.schemas().clone())));
    Ok(Box::new(Place::new(document, object)))
}

struct Place {
    id: Id,
    object: Object,
    fits_surface: bool,
}

/// Dragging a lone portal by its face slides it over the surfaces under the pointer.
pub(super) fn slide(document: &mut Document) -> Option<Box<dyn Gesture>> {
    if document.selection().len() != 1 {
        return None;
    }
    let (id, object) = document.selected().next()?;
    let place = Place {
        id,
        object: Object::clone(object),
        fits_surface: document.indexes().class_of(id)?.placing.fits_surface,
    };
    place.fits_surface.then(|| {
        document.begin("Move");
        Box::new(place) as _
    })
}

impl Place {
    fn new(document: &mut Document, mut object: Object) -> Self {
        let class = object.entity().and_then(|entity| document.schemas().class(&entity.class));
        // Events and problems go by names, so what can send, or is named after its file, gets one of its own.
        if let Some(class) = class.filter(|class| !class.outputs.is_empty() || !object.name.is_empty()) {
            let wanted = if object.name.is_empty() { &class.label } else { &object.name };
            object.name = document.indexes().usage.unused_name(wanted, &mut Default::default());
        }
        Self { fits_surface: class.is_some_and(|class| class.placing.fits_surface), id: document.new_id(), object }
    }
}

impl Gesture for Place {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (Pointer { viewport, pixel, fit, .. }, snapping) = (pointer, context.options.snapping);
        ops::place(&mut context.document.transaction(), self.id, self.object.clone(), viewport, *pixel, *fit, snapping)
            .map(|()| Flow::Continue)
    }

    fn fitted(&self) -> Option<Id> {
        self.fits_surface.then_some(self.id)
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        ops::add_lights_and_cameras(&mut context.document.transaction(), self.id)?;
        ops::supply_template(&mut context.document.transaction(), self.id).map(|()| Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        "Release: place it here  ·  Esc: cancel"
    }
}

struct Paint {
    material: AssetPath,
    painted: (Vec<Id>, Option<usize>),
}

impl Paint {
    fn paint(&mut self, document: &mut Document, target: (Vec<Id>, Option<usize>)) -> Step {
        if self.painted != target {
            self.painted = target;
            document.cancel();
            document.begin("Paint");
            let (ids, face) = &self.painted;
            ids.iter().try_for_each(|id| ops::paint(&mut document.transaction(), *id, *face, &self.material))?;
        }
        Ok(Flow::Continue)
    }
}

impl Gesture for Paint {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let document = &mut *context.document;
        let nearest = query::cast(document, &pointer.viewport.ray(pointer.pixel), pointer.viewport.time, |_| true);
        let is_model = |id| document.object(id).is_some_and(|object| matches!(object.kind, Kind::Model(_)));
        if let Some(hit) = nearest.filter(|hit| is_model(hit.id)) {
            return self.paint(document, (vec![hit.id], None));
        }
        let hit = super::texture::target(document, pointer, &self.painted.0);
        let face = if pointer.shift { hit.and_then(|hit| hit.face) } else { None };
        // As a click selects a whole group, so a drop paints one.
        let whole = |id: Id| {
            Some(query::unit_of(document, id)).filter(|unit| document.owns(id) && document.owns(*unit)).unwrap_or(id)
        };
        let mut ids = Vec::from_iter(
            document.tree().families(hit.map(|hit| if face.is_some() { hit.id } else { whole(hit.id) })),
        );
        ids.retain(|id| !is_model(*id));
        let target =
            (ids.into_iter().filter(|id| document.owns(*id) || hit.is_some_and(|hit| hit.id == *id)).collect(), face);
        self.paint(document, target)
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        context.options.material = self.material.clone();
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        "Release on a brush or a model: paint it  ·  Shift: paint one face  ·  Esc: cancel"
    }
}
