//! The blend tool: strokes of a second material.

use glam::Vec3;
use transom_core::{Depth, Overlay};

use super::decorations::SELECTED;
use super::stroke::Path;
use super::{Context, Flow, Gesture, Mode, Pointer, Started, Step, Tools, texture};
use crate::document::Document;
use crate::error::EditError;
use crate::model::viewport::Viewport;
use crate::ops::{self, Dab};
use crate::query;

const HINT: &str = "Drag: paint the blend material on faces and meshes  ·  Shift: wipe it off  ·  \
                    - and =: radius; with Shift, strength";

pub(super) struct BlendTool;

impl Mode for BlendTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        if texture::target(context.document, pointer, &[])
            .is_some_and(|hit| query::is_generated(context.document, hit.id))
        {
            return Err(EditError::NotPlain);
        }
        context.document.begin(if pointer.shift { "Wipe blend" } else { "Paint blend" });
        Ok(Box::new(Stroke { wipes: pointer.shift, normal: Vec3::Y, path: Path::default() }))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, _: &Viewport, overlay: &mut Overlay) {
        let hit = tools.pointer().and_then(|pointer| texture::target(document, pointer, &[]));
        if let Some(hit) = hit.filter(|hit| document.is_editable(hit.id)) {
            let ring = Overlay::circle(hit.point, hit.normal, tools.options.painting.blend_radius, 48);
            overlay.outline(&ring, SELECTED, 2.0, Depth::OnTop);
        }
    }
}

struct Stroke {
    wipes: bool,
    /// Of the surface that the pointer was last on.
    normal: Vec3,
    path: Path,
}

impl Stroke {
    fn apply(&self, context: &mut Context, dabs: impl IntoIterator<Item = Dab>) -> Step {
        let material = Some(&context.options.painting.blend).filter(|_| !self.wipes);
        for dab in dabs {
            ops::blend(&mut context.document.transaction(), dab, self.normal, material)?;
        }
        Ok(Flow::Continue)
    }
}

impl Gesture for Stroke {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let Some(hit) = texture::target(context.document, pointer, &[]) else { return Ok(Flow::Continue) };
        self.normal = hit.normal;
        let painting = &context.options.painting;
        let dabs = self.path.dabs_to(hit.point, painting.blend_radius, painting.strength);
        self.apply(context, dabs)
    }

    fn held(&mut self, context: &mut Context, seconds: f32) -> Step {
        let dabs = self.path.dabs_at_rest(seconds);
        self.apply(context, dabs)
    }

    fn hint(&self) -> &'static str {
        super::stroke::HINT
    }
}
