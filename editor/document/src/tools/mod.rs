//! The viewport's tools: state machines fed with pointers and keys.
//!
//! A press starts a [`Gesture`]. A gesture is one transaction, so cancelling it restores everything.

mod bevel;
mod blend;
mod clip;
mod connect;
mod decorations;
mod draw;
mod drop;
mod gizmo;
mod handles;
mod landscape;
mod layout;
mod measure;
mod options;
mod primitives;
mod push;
mod select;
mod spline;
mod stroke;
mod texture;
mod transform;
mod vertex;
mod wireframe;

use glam::{DVec3, Vec2};
use transom_core::{Grid, Overlay};
use transom_level::{Face, Motion};

pub use self::gizmo::{AXIS_COLORS, Gizmo, Handle};
pub use self::landscape::{Painting, Planting};
pub use self::layout::{GridMode, SightMarker};
pub use self::options::{Grips, Keep, Options, Primitive};
use crate::document::Document;
use crate::error::EditError;
use crate::model::units::Units;
pub use crate::model::units::short;
use crate::model::viewport::Viewport;
use crate::ops::{self, Placeable};
use crate::query;

/// Declares [`Tool`], and which [`Mode`] is behind each.
macro_rules! tools {
    ($($name:ident => $mode:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tool {
            $($name,)*
        }

        impl Tool {
            fn mode(self) -> &'static dyn Mode {
                match self {
                    $(Self::$name => &$mode,)*
                }
            }
        }
    };
}

tools! {
    Select => select::SelectTool,
    Move => select::SelectTool,
    Rotate => select::SelectTool,
    Scale => select::SelectTool,
    Brush => draw::BrushTool,
    Clip => clip::ClipTool,
    Vertex => vertex::VertexTool,
    Bevel => bevel::BevelTool,
    Spline => spline::SplineTool,
    Texture => texture::TextureTool,
    Blend => blend::BlendTool,
    Measure => measure::MeasureTool,
    Pivot => measure::PivotTool,
    Connect => connect::ConnectTool,
    Terrain => landscape::TerrainTool,
    Foliage => landscape::FoliageTool,
    Sight => layout::SightTool,
    Grid => layout::GridTool,
}

impl Tool {
    pub fn is_round_brush(self) -> bool {
        matches!(self, Self::Terrain | Self::Foliage | Self::Blend)
    }

    /// Whether a click selects.
    pub fn picks(self) -> bool {
        matches!(self, Self::Select | Self::Move | Self::Rotate | Self::Scale)
    }
}

/// What a tool does between gestures.
trait Mode {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started;

    /// What the buttons and keys do now.
    fn hint(&self, tools: &Tools) -> &'static str;

    fn draw(&self, _tools: &Tools, _document: &Document, _viewport: &Viewport, _overlay: &mut Overlay) {}

    /// The snapped point that a press would take, which is marked with a cross.
    fn cursor(&self, _document: &Document, _options: &Options, _pointer: &Pointer) -> Option<DVec3> {
        None
    }

    fn gizmo(&self, _tools: &Tools, _document: &Document, _viewport: &Viewport) -> Option<Gizmo> {
        None
    }

    /// Whether the grid is drawn on faces even while nothing is being dragged.
    fn shows_grid(&self) -> bool {
        false
    }
}

type Started = Result<Box<dyn Gesture>, EditError>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub viewport: Viewport,
    pub pixel: Vec2,
    pub ctrl: bool,
    pub shift: bool,
    /// The key that snaps to the corners of brushes is held.
    pub to_corner: bool,
    /// While [`Tools::fitted`] is being placed: where it fits under the pointer, if it does.
    pub fit: Option<(glam::Vec3, glam::Quat)>,
}

/// A key pressed during a gesture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GestureKey {
    Axis(usize),
    Typed(char),
    Backspace,
    Enter,
}

/// What a tool keeps from one gesture to the next, until another tool is chosen.
#[derive(Clone, Default)]
struct Pending {
    clip: clip::Points,
    /// The picked corners of the selected brushes.
    corners: Vec<DVec3>,
    /// What is picked to be bevelled.
    elements: Vec<bevel::Element>,
    /// The index of the picked point of the selected spline.
    point: Option<usize>,
    measured: Option<[DVec3; 2]>,
    /// The face that was last sampled or painted, which wrapping continues from.
    source: Option<Face>,
    /// The first of two entities that are being connected.
    sender: Option<transom_core::Id>,
    /// The ends of a path on the AI grid.
    route: Vec<glam::Vec3>,
}

struct Context<'a> {
    document: &'a mut Document,
    options: &'a mut Options,
    pending: &'a mut Pending,
}

enum Flow {
    Continue,
    Finish,
    /// It is over, and did nothing.
    Fail(EditError),
    Become(Box<dyn Gesture>),
}

type Step = Result<Flow, EditError>;

trait Gesture: Send {
    /// An error leaves the gesture going, with its last valid result.
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step;

    fn released(&mut self, _context: &mut Context, _pointer: &Pointer) -> Step {
        Ok(Flow::Finish)
    }

    /// Time passes, whether or not the pointer moves.
    fn held(&mut self, _context: &mut Context, _seconds: f32) -> Step {
        Ok(Flow::Continue)
    }

    fn key(&mut self, _context: &mut Context, _key: GestureKey) -> Step {
        Ok(Flow::Continue)
    }

    fn draw(&self, _viewport: &Viewport, _overlay: &mut Overlay) {}

    /// What the buttons and keys do now.
    fn hint(&self) -> &'static str;

    /// The portal that it places.
    fn fitted(&self) -> Option<transom_core::Id> {
        None
    }

    /// Its size or offset so far.
    fn readout(&self) -> Option<String> {
        None
    }
}

/// A press that has done all that it does.
struct Click;

impl Gesture for Click {
    fn moved(&mut self, _: &mut Context, _: &Pointer) -> Step {
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        ""
    }
}

#[derive(Default)]
pub struct Tools {
    pub options: Options,
    pending: Pending,
    /// As it was when the gesture began.
    pending_before: Pending,
    gesture: Option<Box<dyn Gesture>>,
    /// Where the pointer last was, if over the viewport.
    pointer: Option<Pointer>,
}

impl Tools {
    pub fn is_busy(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn pointer(&self) -> Option<&Pointer> {
        self.pointer.as_ref()
    }

    /// The pointer, while no gesture has it.
    fn hovering(&self) -> Option<&Pointer> {
        if self.is_busy() { None } else { self.pointer() }
    }

    pub fn choose(&mut self, tool: Tool) {
        (self.options.tool, self.pending) = (tool, Pending::default());
    }

    pub fn press(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), EditError> {
        if self.gesture.is_none() {
            self.pending_before = self.pending.clone();
            let context = &mut Context { document, options: &mut self.options, pending: &mut self.pending };
            self.gesture = Some(context.options.tool.mode().press(context, pointer)?);
        }
        self.moved(document, pointer)
    }

    /// Follows the second click's release. It opens a group, or with Shift selects a whole flat surface.
    pub fn double_click(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), EditError> {
        if self.is_busy() || !self.options.tool.picks() {
            return Ok(());
        }
        select::double_click(document, pointer)
    }

    /// Back one level: pending points, the tool, the open group, the selection.
    pub fn step_back(&mut self, document: &mut Document) -> Result<(), EditError> {
        let Pending { clip, corners, elements, measured, sender, route, .. } = std::mem::take(&mut self.pending);
        let has_points = !clip.is_empty() || !corners.is_empty() || !elements.is_empty() || !route.is_empty();
        if has_points || measured.is_some() || sender.is_some() {
            return Ok(());
        }
        if self.options.tool == Tool::Spline && query::selected_spline(document).is_some() {
            document.select([]);
        } else if !self.options.tool.picks() {
            self.choose(Tool::Move);
        } else if document.opened().is_some() {
            ops::close_group(document)?;
        } else {
            document.select([]);
            ops::set_pivot(document, None);
        }
        Ok(())
    }

    pub fn route(&self) -> &[glam::Vec3] {
        &self.pending.route
    }

    /// The index of the picked point of the selected spline.
    pub fn spline_point(&self) -> Option<usize> {
        self.pending.point
    }

    pub fn can_cut(&self) -> bool {
        self.pending.clip.plane().is_some()
    }

    pub fn cut(&mut self, document: &mut Document) -> Result<(), EditError> {
        self.pending.clip.cut(document, self.options.keep)?;
        self.pending.clip = clip::Points::default();
        Ok(())
    }

    /// Deletes the picked corners or the picked point of a spline, and else the selection.
    pub fn delete(&mut self, document: &mut Document) -> Result<(), EditError> {
        match self.options.tool {
            Tool::Vertex => vertex::delete(document, &self.pending.corners),
            Tool::Spline => spline::delete(document, &mut self.pending.point),
            _ => document.transact(ops::delete_selected),
        }
    }

    /// Moves the picked corners in the vertex tool, and else the selection.
    pub fn nudge(&mut self, document: &mut Document, offset: DVec3) -> Result<(), EditError> {
        let Some(corners) = vertex::Corners::picked(document, &self.pending.corners) else {
            return document.transact(|tx| ops::move_selected(tx, "Nudge", Motion::Move(offset)));
        };
        self.pending.corners = document.edit("Move corners", |tx| corners.apply(tx, offset))?;
        Ok(())
    }

    pub fn gizmo(&self, document: &Document, viewport: &Viewport) -> Option<Gizmo> {
        self.options.tool.mode().gizmo(self, document, viewport)
    }

    /// Starts showing something under the pointer, which releasing will leave there.
    pub fn begin_drop(&mut self, document: &mut Document, placeable: &Placeable) -> Result<(), EditError> {
        self.cancel(document);
        self.pending_before = self.pending.clone();
        self.gesture = Some(drop::start(document, placeable)?);
        Ok(())
    }

    pub fn moved(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), EditError> {
        self.pointer = Some(*pointer);
        self.run(document, |gesture, context| gesture.moved(context, pointer))
    }

    /// Lets time pass for the gesture.
    pub fn hold(&mut self, document: &mut Document, seconds: f32) -> Result<(), EditError> {
        self.run(document, |gesture, context| gesture.held(context, seconds))
    }

    pub fn release(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), EditError> {
        let moved = self.moved(document, pointer);
        self.run(document, |gesture, context| gesture.released(context, pointer)).and(moved)
    }

    pub fn key(&mut self, document: &mut Document, key: GestureKey) -> Result<(), EditError> {
        self.run(document, |gesture, context| gesture.key(context, key))?;
        self.pointer.map_or(Ok(()), |pointer| self.moved(document, &pointer))
    }

    pub fn pointer_left(&mut self) {
        self.pointer = None;
    }

    pub fn cancel(&mut self, document: &mut Document) {
        if self.gesture.take().is_some() {
            self.pending = std::mem::take(&mut self.pending_before);
            document.cancel();
        }
    }

    fn run(
        &mut self,
        document: &mut Document,
        event: impl FnOnce(&mut dyn Gesture, &mut Context) -> Step,
    ) -> Result<(), EditError> {
        let Some(gesture) = &mut self.gesture else { return Ok(()) };
        match event(
            gesture.as_mut(),
            &mut Context { document, options: &mut self.options, pending: &mut self.pending },
        )? {
            Flow::Continue => {}
            Flow::Finish => {
                self.gesture = None;
                document.commit();
            }
            Flow::Fail(error) => {
                self.gesture = None;
                document.cancel();
                return Err(error);
            }
            Flow::Become(next) => {
                self.gesture = Some(next);
                return self.pointer.map_or(Ok(()), |pointer| self.moved(document, &pointer));
            }
        }
        Ok(())
    }

    /// For any of the views, whichever the pointer is in.
    pub fn overlay(&self, document: &Document, viewport: &Viewport, markers: &[query::Marker]) -> Overlay {
        let (options, mode) = (&self.options, self.options.tool.mode());
        // It would hide the look of a level in which nothing is being shaped or moved.
        let on_faces = self.is_busy() || mode.shows_grid();
        // On level terrain the ground's grid would flicker, and in valleys it would float.
        let has_grid =
            on_faces && !options.tool.is_round_brush() || document.indexes().landscape.terrains().next().is_none();
        let is_z_up = query::units(document).axis(2) == 1;
        let grid = has_grid.then_some(Grid { step: options.snapping.grid as f32, on_faces, is_z_up });
        let mut overlay =
            Overlay { grid, hidden: document.indexes().visibility.unseen().clone(), ..Overlay::default() };
        wireframe::draw(document, viewport, options, &mut overlay);
        if options.show_portalable {
            wireframe::draw_portalable(document, viewport, &mut overlay);
        }
        // The tint helps to pick. Materials are chosen and aligned in the panels, and with these two tools.
        let is_tinted = self.pointer.is_some() && !matches!(options.tool, Tool::Texture | Tool::Blend);
        decorations::draw(document, viewport, markers, is_tinted, &mut overlay);
        mode.draw(self, document, viewport, &mut overlay);
        let idle = self.hovering();
        if let Some(point) = idle.and_then(|pointer| mode.cursor(document, options, pointer)) {
            decorations::cross(point, viewport, decorations::SELECTED, &mut overlay);
        }
        match (&self.gesture, self.gizmo(document, viewport)) {
            (Some(gesture), _) => gesture.draw(viewport, &mut overlay),
            (None, Some(gizmo)) if idle.is_none_or(|pointer| !pointer.shift) => {
                let here = idle.filter(|pointer| pointer.viewport.camera == viewport.camera);
                gizmo.draw(viewport, here.and_then(|pointer| gizmo.handle_at(viewport, pointer.pixel)), &mut overlay);
            }
            _ => {}
        }
        overlay
    }

    pub fn hint(&self) -> &'static str {
        self.gesture.as_ref().map_or_else(|| self.options.tool.mode().hint(self), |gesture| gesture.hint())
    }

    /// The portal that is being placed, which only a world can fit to a surface.
    pub fn fitted(&self) -> Option<transom_core::Id> {
        self.gesture.as_ref()?.fitted()
    }

    pub fn readout(&self) -> Option<String> {
        self.gesture.as_ref()?.readout()
    }
}

/// What has been typed during a gesture, in place of dragging.
#[derive(Default)]
struct Typed(String);

impl Typed {
    fn key(&mut self, key: GestureKey) {
        match key {
            GestureKey::Typed(digit @ ('0'..='9' | '.' | '-')) => self.0.push(digit),
            GestureKey::Typed(',') => self.0.push('.'),
            GestureKey::Backspace => drop(self.0.pop()),
            _ => {}
        }
    }

    fn value(&self) -> Option<f64> {
        self.0.parse().ok()
    }

    /// In metres.
    fn length(&self, units: Units) -> Option<f64> {
        Some(self.value()? / units.per_metre())
    }
}

#[cfg(test)]
mod tests {
    use transom_core::Id;

    use super::*;
    use crate::testing::{cube, document, viewport};

    #[test]
    fn cancelling_a_stroke_restores_the_level() {
        let (mut document, mut tools, viewport) = (document([cube(0.0)]), Tools::default(), viewport());
        let pointer =
            Pointer { viewport, pixel: viewport.size / 2.0, ctrl: false, shift: false, to_corner: false, fit: None };
        tools.choose(Tool::Texture);
        tools.press(&mut document, &pointer).unwrap();
        assert_ne!(document.object(Id(1)), Some(&cube(0.0)));
        tools.cancel(&mut document);
        assert_eq!(document.object(Id(1)), Some(&cube(0.0)));
    }
}
