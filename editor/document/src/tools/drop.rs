//! Dragging an asset or a class in from a panel. The result shows all along, and releasing keeps it.

use transom_formats::level::{Kind, Object};
use transom_formats::{AssetKind, AssetPath, Id};

use super::{Context, Flow, Gesture, Pointer, Step};
use crate::{Document, Placeable, Refusal};

pub(super) fn start(document: &mut Document, placeable: &Placeable) -> Result<Box<dyn Gesture>, Refusal> {
    if let Placeable::Asset(path) = placeable
        && AssetKind::of(path) == Some(AssetKind::Material)
    {
        if path.folder().rsplit('/').next().is_some_and(|folder| folder.eq_ignore_ascii_case("decals")) {
            let mut object = document.instantiate(&Placeable::Class("decal".into()))?;
            if let Some(it) = object.properties_mut() {
                it.insert("material".into(), path.as_str().into());
            }
            document.begin("Place decal");
            return Ok(Box::new(Place::new(document, object)));
        }
        return Ok(Box::new(Paint { material: path.clone(), painted: Default::default(), model: None }));
    }
    let object = document.instantiate(placeable)?;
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
    let (id, object) = document.selected().next().filter(|_| document.selection().len() == 1)?;
    let place = Place { id, object: Object::clone(object), fits_surface: document.class_of(id)?.placing.fits_surface };
    place.fits_surface.then(|| {
        document.begin("Move");
        Box::new(place) as _
    })
}

impl Place {
    fn new(document: &mut Document, mut object: Object) -> Self {
        let class = object.entity().and_then(|entity| document.schemas().class(&entity.class));
        // Events and problems go by names, so what can send gets one of its own.
        if let Some(class) = class.filter(|class| !class.outputs.is_empty() && object.name.is_empty()) {
            object.name = document.unused_name(&class.label, &mut Default::default());
        }
        Self { fits_surface: class.is_some_and(|it| it.placing.fits_surface), id: document.new_id(), object }
    }
}

impl Gesture for Place {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        context.document.place(self.id, self.object.clone(), pointer, context.options.snapping).map(|()| Flow::Continue)
    }

    fn fitted(&self) -> Option<Id> {
        self.fits_surface.then_some(self.id)
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        context.document.supply_template(self.id).map(|()| Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        "Release: place it here  ·  Esc: cancel"
    }
}

struct Paint {
    material: AssetPath,
    painted: (Vec<Id>, Option<usize>),
    /// The one under the pointer. Its setup is a file, so it changes only on release.
    model: Option<AssetPath>,
}

impl Gesture for Paint {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let document = &mut *context.document;
        let nearest = document.cast(&pointer.viewport.ray(pointer.pixel), pointer.viewport.time, |_| true);
        self.model = nearest.and_then(|hit| match &document.object(hit.id)?.kind {
            Kind::Model(placement) => Some(placement.model.clone()),
            _ => None,
        });
        let hit = super::texture::target(document, pointer, &self.painted.0).filter(|_| self.model.is_none());
        let face = hit.and_then(|hit| hit.face).filter(|_| pointer.shift);
        // As a click selects a whole group, so a drop paints one.
        let whole =
            |id: Id| Some(document.unit_of(id)).filter(|unit| document.owns(id) && document.owns(*unit)).unwrap_or(id);
        let ids = document.tree().families(hit.map(|hit| if face.is_some() { hit.id } else { whole(hit.id) }));
        let target =
            (ids.into_iter().filter(|id| document.owns(*id) || hit.is_some_and(|hit| hit.id == *id)).collect(), face);
        if self.painted != target {
            self.painted = target;
            document.cancel();
            document.begin("Paint");
            self.painted.0.iter().try_for_each(|id| document.paint(*id, face, &self.material))?;
        }
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        context.options.material = self.material.clone();
        if let Some(model) = &self.model {
            let names = context.document.assets().model_file(model).material_names.clone();
            let replaced = names.into_iter().map(|name| (name, self.material.clone())).collect();
            context.document.begin(&format!("Paint every {}", model.stem()));
            context.document.change_setup(model, |setup| setup.materials = replaced)?;
        }
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        if self.model.is_some() {
            "Release: give it to every copy of this model  ·  Esc: cancel"
        } else {
            "Release on a brush or a model: paint it  ·  Shift: paint one face  ·  Esc: cancel"
        }
    }
}
