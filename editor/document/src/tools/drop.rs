//! Dragging an asset or a class in from a panel. The result shows all along, and releasing keeps it.

use transom_formats::level::Object;
use transom_formats::{AssetKind, AssetPath, Id};

use super::{Context, Flow, Gesture, Pointer, Step};
use crate::{Document, Placeable, Refusal};

pub(super) fn start(document: &mut Document, placeable: &Placeable) -> Result<Box<dyn Gesture>, Refusal> {
    if let Placeable::Asset(path) = placeable
        && AssetKind::of(path) == Some(AssetKind::Material)
    {
        return Ok(Box::new(Paint { material: path.clone(), painted: None }));
    }
    let object = document.instantiate(placeable)?;
    document.begin(&format!("Place {}", object.label(&document.schemas().clone())));
    Ok(Box::new(Place { id: document.new_id(), object }))
}

struct Place {
    id: Id,
    object: Object,
}

impl Gesture for Place {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        context.document.place(self.id, self.object.clone(), pointer, context.options.snapping).map(|()| Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "Release: place it here  ·  Esc: cancel"
    }
}

struct Paint {
    material: AssetPath,
    painted: Option<(Id, Option<usize>)>,
}

impl Gesture for Paint {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let document = &mut *context.document;
        let hit = super::texture::target(document, pointer);
        let target = hit.map(|hit| (hit.id, hit.face.filter(|_| pointer.shift)));
        if std::mem::replace(&mut self.painted, target) != target {
            document.cancel();
            document.begin("Paint");
            target.map_or(Ok(()), |(id, face)| document.paint(id, face, &self.material))?;
        }
        Ok(Flow::Continue)
    }

    fn released(&mut self, context: &mut Context, _: &Pointer) -> Step {
        context.options.material = self.material.clone();
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        "Release on a brush: paint it  ·  Shift: paint one face  ·  Esc: cancel"
    }
}
