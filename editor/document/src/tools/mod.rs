//! The viewport's tools: state machines fed with pointers and keys.
//!
//! A press starts a [`Gesture`]. A gesture is one transaction, so cancelling it restores everything.

mod clip;
mod connect;
mod decorations;
mod draw;
mod drop;
mod gizmo;
mod landscape;
mod layout;
mod measure;
mod options;
mod primitives;
mod push;
mod select;
mod texture;
mod transform;
mod vertex;
mod wireframe;

use glam::{DVec3, Vec2};
use transom_formats::level::Face;
use transom_formats::{Grid, Overlay};

pub use self::gizmo::{AXIS_COLORS, Gizmo, Handle};
pub use self::landscape::{Painting, Planting};
pub use self::layout::{GridMode, Lookout};
pub use self::options::{Grips, Keep, Options, Primitive, Snapping, Tool};
use crate::{Document, Motion, Placeable, Refusal, Viewport};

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
    measured: Option<[DVec3; 2]>,
    /// The face that was last sampled or painted, which wrapping continues from.
    source: Option<Face>,
    /// The first of two entities that are being connected.
    sender: Option<transom_formats::Id>,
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
    Fail(Refusal),
    Become(Box<dyn Gesture>),
}

type Step = Result<Flow, Refusal>;

trait Gesture: Send {
    /// A refusal leaves the gesture going, with its last valid result.
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step;

    fn released(&mut self, _context: &mut Context, _pointer: &Pointer) -> Step {
        Ok(Flow::Finish)
    }

    fn key(&mut self, _context: &mut Context, _key: GestureKey) -> Step {
        Ok(Flow::Continue)
    }

    fn draw(&self, _viewport: &Viewport, _overlay: &mut Overlay) {}

    /// What the buttons and keys do now.
    fn hint(&self) -> &'static str;

    /// The portal that it places.
    fn fitted(&self) -> Option<transom_formats::Id> {
        None
    }

    /// Its size or offset so far.
    fn readout(&self) -> Option<String> {
        None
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

    pub fn choose(&mut self, tool: Tool) {
        (self.options.tool, self.pending) = (tool, Pending::default());
    }

    pub fn press(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), Refusal> {
        if self.gesture.is_none() {
            self.pending_before = self.pending.clone();
            let context = &mut Context { document, options: &mut self.options, pending: &mut self.pending };
            self.gesture = Some(match context.options.tool {
                Tool::Select | Tool::Move | Tool::Rotate | Tool::Scale => {
                    Box::new(select::Press::start(context, pointer))
                }
                Tool::Brush if pointer.shift => Box::new(select::Press::start(context, pointer)),
                Tool::Brush => Box::new(draw::Draw::start(context, pointer)),
                Tool::Clip => Box::new(clip::Place::start(context, pointer)),
                Tool::Vertex => Box::new(vertex::Press::start(context, pointer)),
                Tool::Texture => Box::new(texture::Stroke::start(context, pointer)),
                Tool::Measure => Box::new(measure::Tape::start(context, pointer)),
                Tool::Pivot => Box::new(measure::PlacePivot),
                Tool::Connect => Box::new(connect::Press::start(context, pointer)),
                Tool::Sight => Box::new(layout::MoveLookout),
                Tool::Grid => layout::start_on_grid(context, pointer),
                Tool::Terrain | Tool::Foliage => landscape::start(context, pointer)?,
            });
        }
        self.moved(document, pointer)
    }

    /// Follows the second click's release. It opens a group, or with Shift selects a whole flat surface.
    pub fn double_click(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), Refusal> {
        if self.is_busy() || !self.options.tool.picks() {
            return Ok(());
        }
        select::double_click(document, pointer)
    }

    /// Back one level: pending points, the tool, the open group, the selection.
    pub fn step_back(&mut self, document: &mut Document) -> Result<(), Refusal> {
        let Pending { clip, corners, measured, sender, route, .. } = std::mem::take(&mut self.pending);
        if !clip.is_empty() || !corners.is_empty() || measured.is_some() || sender.is_some() || !route.is_empty() {
            return Ok(());
        }
        if !self.options.tool.picks() {
            self.choose(Tool::Move);
        } else if document.opened().is_some() {
            document.leave()?;
        } else {
            document.select([]);
            document.set_pivot(None);
        }
        Ok(())
    }

    pub fn route(&self) -> &[glam::Vec3] {
        &self.pending.route
    }

    pub fn can_cut(&self) -> bool {
        self.pending.clip.plane().is_some()
    }

    pub fn cut(&mut self, document: &mut Document) -> Result<(), Refusal> {
        self.pending.clip.cut(document, self.options.keep)?;
        self.pending.clip = clip::Points::default();
        Ok(())
    }

    /// Deletes the picked corners in the vertex tool, and else the selection.
    pub fn delete(&mut self, document: &mut Document) -> Result<(), Refusal> {
        match self.options.tool {
            Tool::Vertex => vertex::delete(document, &self.pending.corners),
            _ => document.delete_selected(),
        }
    }

    /// Moves the picked corners in the vertex tool, and else the selection.
    pub fn nudge(&mut self, document: &mut Document, offset: DVec3) -> Result<(), Refusal> {
        let Some(corners) = vertex::Corners::picked(document, &self.pending.corners) else {
            return document.move_selected("Nudge", Motion::Move(offset));
        };
        self.pending.corners = document.edit("Move corners", |document| corners.apply(document, offset))?;
        Ok(())
    }

    pub fn gizmo(&self, document: &Document, viewport: &Viewport) -> Option<Gizmo> {
        match self.options.tool {
            Tool::Vertex => vertex::gizmo(document, &self.pending.corners, viewport),
            tool => Gizmo::of_selection(document, &self.options, viewport).filter(|_| tool.picks()),
        }
    }

    /// Starts showing something under the pointer, which releasing will leave there.
    pub fn begin_drop(&mut self, document: &mut Document, placeable: &Placeable) -> Result<(), Refusal> {
        self.cancel(document);
        self.pending_before = self.pending.clone();
        self.gesture = Some(drop::start(document, placeable)?);
        Ok(())
    }

    pub fn moved(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), Refusal> {
        self.pointer = Some(*pointer);
        self.run(document, |gesture, context| gesture.moved(context, pointer))
    }

    pub fn release(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), Refusal> {
        let moved = self.moved(document, pointer);
        self.run(document, |gesture, context| gesture.released(context, pointer)).and(moved)
    }

    pub fn key(&mut self, document: &mut Document, key: GestureKey) -> Result<(), Refusal> {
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
    ) -> Result<(), Refusal> {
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
            Flow::Fail(refusal) => {
                self.gesture = None;
                document.cancel();
                return Err(refusal);
            }
            Flow::Become(next) => {
                self.gesture = Some(next);
                return self.pointer.map_or(Ok(()), |pointer| self.moved(document, &pointer));
            }
        }
        Ok(())
    }

    /// For any of the views, whichever the pointer is in.
    pub fn overlay(&self, document: &Document, viewport: &Viewport) -> Overlay {
        let Self { options, pending, .. } = self;
        // It would hide the look of a level in which nothing is being shaped or moved.
        let on_faces = self.is_busy()
            || matches!(options.tool, Tool::Brush | Tool::Clip | Tool::Vertex | Tool::Measure | Tool::Pivot);
        // On level terrain the ground's grid would flicker, and in valleys it would float.
        let grid = Some(Grid { step: options.snapping.grid as f32, on_faces })
            .filter(|_| on_faces && !options.tool.is_round_brush() || document.terrains().next().is_none());
        let mut overlay = Overlay { grid, hidden: document.unseen().clone(), ..Overlay::default() };
        wireframe::draw(document, viewport, options, &mut overlay);
        if options.show_portalable {
            wireframe::draw_portalable(document, viewport, &mut overlay);
        }
        decorations::draw(document, viewport, &mut overlay);
        let idle = self.pointer.as_ref().filter(|_| !self.is_busy());
        match (options.tool, idle) {
            (Tool::Clip, _) => pending.clip.draw(document, viewport, options.keep, &mut overlay),
            (Tool::Vertex, _) => vertex::draw(document, viewport, options.grips, &pending.corners, idle, &mut overlay),
            (Tool::Measure, _) => {
                if let Some(ends) = pending.measured {
                    measure::draw(ends, viewport, &mut overlay);
                }
            }
            (Tool::Texture, Some(pointer)) => texture::draw_target(document, pointer, &mut overlay),
            (Tool::Connect, _) => {
                if let Some(it) = &self.pointer {
                    connect::draw(document, pending.sender, it, viewport, &mut overlay);
                }
            }
            (Tool::Grid, _) => layout::draw_paint(document, &mut overlay),
            (Tool::Terrain | Tool::Foliage | Tool::Sight, _) => {}
            (_, Some(pointer)) if pointer.shift => push::draw_target(document, pointer, &mut overlay),
            _ => {}
        }
        if options.tool == Tool::Foliage {
            landscape::draw_density(document, &options.painting, viewport, &mut overlay);
        }
        if let (Tool::Terrain | Tool::Foliage, Some(pointer)) = (options.tool, &self.pointer) {
            landscape::draw_brush(document, options.tool, &options.painting, pointer, &mut overlay);
        }
        let cursor = idle.and_then(|pointer| match options.tool {
            Tool::Brush if !pointer.shift => Some(draw::start_of(document, options, pointer).0),
            Tool::Clip => Some(clip::point_at(document, options.snapping, pointer).0),
            Tool::Measure | Tool::Pivot => Some(measure::point_at(document, options.snapping, pointer)),
            _ => None,
        });
        if let Some(point) = cursor {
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
        match (&self.gesture, self.options.tool) {
            (Some(gesture), _) => gesture.hint(),
            (None, Tool::Select | Tool::Move | Tool::Rotate | Tool::Scale) => select::HINT,
            (None, Tool::Brush) => draw::HINT,
            (None, Tool::Clip) => clip::HINT,
            (None, Tool::Vertex) => vertex::HINT,
            (None, Tool::Texture) => texture::HINT,
            (None, Tool::Measure) => measure::HINT,
            (None, Tool::Connect) if self.pending.sender.is_some() => connect::SECOND_HINT,
            (None, Tool::Connect) => connect::HINT,
            (None, Tool::Sight) => layout::SIGHT_HINT,
            (None, Tool::Grid) if self.options.grid_mode == GridMode::Path => layout::PATH_HINT,
            (None, Tool::Grid) => layout::PAINT_HINT,
            (None, Tool::Pivot) => measure::PIVOT_HINT,
            (None, Tool::Terrain) => landscape::TERRAIN_HINT,
            (None, Tool::Foliage) if self.options.painting.planting == Planting::Single => landscape::SINGLE_HINT,
            (None, Tool::Foliage) => landscape::FOLIAGE_HINT,
        }
    }

    /// The portal that is being placed, which only a world can fit to a surface.
    pub fn fitted(&self) -> Option<transom_formats::Id> {
        self.gesture.as_ref()?.fitted()
    }

    pub fn readout(&self) -> Option<String> {
        self.gesture.as_ref()?.readout()
    }
}

/// A number as a designer would write it.
pub fn short(number: f64) -> String {
    ((number * 1000.0).round() / 1000.0 + 0.0).to_string()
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
}
