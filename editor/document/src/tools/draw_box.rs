//! Drawing a box: drag its footprint on a surface, then move and click for its height.

use glam::{DVec3, Vec3};
use transom_formats::level::{Brush, Kind, Object};
use transom_formats::{Depth, Id, Overlay};

use super::decorations::SELECTED;
use super::select::DRAG_THRESHOLD;
use super::{Context, Flow, Gesture, GestureKey, Options, Pointer, Step, Typed, short};
use crate::Document;

pub(super) struct DrawBox {
    id: Id,
    corner: DVec3,
    opposite: DVec3,
    /// The axis that height is measured along, and which way along it is away from the surface.
    axis: usize,
    outward: f64,
    height: f64,
    pressed: Pointer,
    /// Where the footprint was let go of.
    released: Option<Pointer>,
    has_footprint: bool,
    typed: Typed,
}

impl DrawBox {
    pub fn start(document: &mut Document, options: &Options, pointer: &Pointer) -> Self {
        let (corner, normal) = document.spot(&pointer.viewport, pointer.pixel, options.snapping, None);
        let axis = normal.abs().max_position();
        document.begin("Draw brush");
        Self {
            id: document.new_id(),
            corner,
            opposite: corner,
            axis,
            outward: normal[axis].signum().into(),
            height: options.height,
            pressed: *pointer,
            released: None,
            has_footprint: false,
            typed: Typed::default(),
        }
    }

    fn up(&self) -> DVec3 {
        DVec3::AXES[self.axis] * self.outward
    }

    fn size(&self) -> DVec3 {
        (self.opposite + self.up() * self.height - self.corner).abs()
    }

    fn follow_footprint(&mut self, pointer: &Pointer, options: &Options) {
        self.has_footprint |= pointer.pixel.distance(self.pressed.pixel) >= DRAG_THRESHOLD;
        let Some(point) = pointer.viewport.ray(pointer.pixel).on_plane(self.corner.as_vec3(), self.up().as_vec3())
        else {
            return;
        };
        for axis in (0..3).filter(|axis| *axis != self.axis) {
            let exact = f64::from(point[axis]);
            let snapped = options.snapping.length(exact);
            let thinnest = self.corner[axis] + options.snapping.step().copysign(exact - self.corner[axis]);
            self.opposite[axis] = if snapped == self.corner[axis] { thinnest } else { snapped };
        }
    }

    fn follow_height(&mut self, from: &Pointer, pointer: &Pointer, options: &Options) {
        let (base, viewport) = (self.opposite.as_vec3(), &pointer.viewport);
        let along = |pointer: &Pointer| pointer.viewport.ray(pointer.pixel).along_line(base, self.up().as_vec3());
        let seen_along_axis = viewport.camera.toward_eye(base)[self.axis].abs() > 0.95;
        let dragged = match along(from).zip(along(pointer)).filter(|_| !seen_along_axis) {
            Some((from, to)) => to - from,
            None => (from.pixel.y - pointer.pixel.y) * viewport.pixel_size(base),
        };
        let snapped = options.snapping.length(dragged.into());
        self.height = match self.typed.value().filter(|typed| *typed != 0.0) {
            Some(typed) => typed,
            None if pointer.pixel.distance(from.pixel) < DRAG_THRESHOLD => options.height,
            None if snapped == 0.0 => options.snapping.step().copysign(dragged.into()),
            None => snapped,
        };
    }

    fn put(&self, context: &mut Context) -> Step {
        let brush = Brush::cuboid(self.corner, self.opposite + self.up() * self.height, &context.options.material);
        context.document.put([(self.id, Object::new("", Kind::Brush(brush)))])?;
        context.document.select([self.id]);
        Ok(Flow::Continue)
    }
}

impl Gesture for DrawBox {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        match self.released {
            Some(from) => self.follow_height(&from, pointer, context.options),
            None => self.follow_footprint(pointer, context.options),
        }
        if self.has_footprint { self.put(context) } else { Ok(Flow::Continue) }
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        if self.has_footprint && self.released.is_none() {
            self.released = Some(*pointer);
            return Ok(Flow::Continue);
        }
        context.options.height = self.height;
        Ok(Flow::Finish)
    }

    fn key(&mut self, context: &mut Context, key: GestureKey) -> Step {
        if key != GestureKey::Enter || !self.has_footprint {
            self.typed.key(key);
            return Ok(Flow::Continue);
        }
        self.height = self.typed.value().filter(|typed| *typed != 0.0).unwrap_or(context.options.height);
        self.put(context)?;
        context.options.height = self.height;
        Ok(Flow::Finish)
    }

    fn hint(&self) -> &'static str {
        match self.released {
            Some(_) => {
                "Move, then click: set the height  ·  Enter: the previous height, or one that you type  ·  Esc: cancel"
            }
            None => "Release: go on to the height  ·  G: snap on or off  ·  Esc: cancel",
        }
    }

    fn readout(&self) -> Option<String> {
        self.has_footprint.then(|| format!("{} m", self.size().to_array().map(short).join(" × ")))
    }
}

/// A cross where a footprint would start.
pub(super) fn draw_cursor(document: &Document, options: &Options, pointer: &Pointer, overlay: &mut Overlay) {
    let (point, normal) = document.spot(&pointer.viewport, pointer.pixel, options.snapping, None);
    let (point, axis) = (point.as_vec3(), normal.abs().max_position());
    for along in [1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * pointer.viewport.pixel_size(point) * 14.0) {
        overlay.line(point - along, point + along, SELECTED, 2.0, Depth::OnTop);
    }
}
