//! The viewport's tools: state machines fed with pointers and keys.
//!
//! A press starts a [`Gesture`]. A gesture is one transaction, so cancelling it restores everything.

mod decorations;
mod draw_box;
mod drop;
mod gizmo;
mod select;
mod transform;

use glam::{DVec3, Vec2};
use transom_formats::{AssetPath, Grid, Overlay};

pub use self::gizmo::{AXIS_COLORS, Gizmo, Handle};
use crate::{Document, Placeable, Refusal, Viewport};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Move,
    Rotate,
    Scale,
    Brush,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub viewport: Viewport,
    pub pixel: Vec2,
    pub ctrl: bool,
    pub shift: bool,
}

/// A key pressed during a gesture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GestureKey {
    Axis(usize),
    Typed(char),
    Backspace,
    Enter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Snapping {
    /// A power of two, in metres.
    pub grid: f64,
    pub on: bool,
}

impl Snapping {
    /// About a millimetre: what lengths are rounded to with snapping off.
    pub const FINE: Self = Self { grid: 1.0 / 1024.0, on: true };

    pub fn step(self) -> f64 {
        if self.on { self.grid } else { Self::FINE.grid }
    }

    pub fn length(self, length: f64) -> f64 {
        (length / self.step()).round() * self.step() + 0.0
    }

    pub fn point(self, point: DVec3) -> DVec3 {
        point.map(|coordinate| self.length(coordinate))
    }

    pub fn scale_grid(&mut self, factor: f64) {
        self.grid = (self.grid * factor).clamp(1.0 / 64.0, 64.0);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub tool: Tool,
    pub snapping: Snapping,
    /// Gizmos follow a lone object's own axes.
    pub local: bool,
    /// For new brushes.
    pub material: AssetPath,
    /// Of the last brush drawn.
    pub height: f64,
}

impl Default for Options {
    fn default() -> Self {
        let material = "starter/materials/measure_grey.png".into();
        Self { tool: Tool::Move, snapping: Snapping { grid: 0.25, on: true }, local: false, material, height: 0.25 }
    }
}

struct Context<'a> {
    document: &'a mut Document,
    options: &'a mut Options,
}

enum Flow {
    Continue,
    Finish,
    Become(Box<dyn Gesture>),
}

type Step = Result<Flow, Refusal>;

trait Gesture {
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

    /// Its size or offset so far.
    fn readout(&self) -> Option<String> {
        None
    }
}

#[derive(Default)]
pub struct Tools {
    pub options: Options,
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

    pub fn press(&mut self, document: &mut Document, pointer: &Pointer) -> Result<(), Refusal> {
        if self.gesture.is_none() {
            self.gesture = Some(match self.options.tool {
                Tool::Brush => Box::new(draw_box::DrawBox::start(document, &self.options, pointer)),
                _ => Box::new(select::Press::start(document, &self.options, pointer)),
            });
        }
        self.moved(document, pointer)
    }

    /// Starts showing something under the pointer, which releasing will leave there.
    pub fn begin_drop(&mut self, document: &mut Document, placeable: &Placeable) -> Result<(), Refusal> {
        self.cancel(document);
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
            document.cancel();
        }
    }

    fn run(
        &mut self,
        document: &mut Document,
        event: impl FnOnce(&mut dyn Gesture, &mut Context) -> Step,
    ) -> Result<(), Refusal> {
        let Some(gesture) = &mut self.gesture else { return Ok(()) };
        match event(gesture.as_mut(), &mut Context { document, options: &mut self.options })? {
            Flow::Continue => {}
            Flow::Finish => {
                self.gesture = None;
                document.commit();
            }
            Flow::Become(next) => {
                self.gesture = Some(next);
                return self.pointer.map_or(Ok(()), |pointer| self.moved(document, &pointer));
            }
        }
        Ok(())
    }

    pub fn overlay(&self, document: &Document, viewport: &Viewport) -> Overlay {
        let grid = Some(Grid { step: self.options.snapping.grid as f32 });
        let mut overlay = Overlay { grid, ..Overlay::default() };
        decorations::draw(document, viewport, &mut overlay);
        match (&self.gesture, &self.pointer) {
            (Some(gesture), _) => gesture.draw(viewport, &mut overlay),
            (None, Some(pointer)) if self.options.tool == Tool::Brush => {
                draw_box::draw_cursor(document, &self.options, pointer, &mut overlay)
            }
            (None, pointer) => {
                if let Some(gizmo) = Gizmo::of_selection(document, &self.options, viewport) {
                    gizmo.draw(
                        viewport,
                        pointer.and_then(|pointer| gizmo.handle_at(viewport, pointer.pixel)),
                        &mut overlay,
                    );
                }
            }
        }
        overlay
    }

    pub fn hint(&self) -> &'static str {
        match (&self.gesture, self.options.tool) {
            (Some(gesture), _) => gesture.hint(),
            (None, Tool::Brush) => {
                "Drag: draw a footprint  ·  Right-drag: look, with W A S D to fly  ·  Esc: leave the tool"
            }
            (None, _) => select::HINT,
        }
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
