//! Drawing a brush: drag its footprint on a surface, then move and click for its height.

use glam::{DVec3, Vec3};
use transom_core::{Id, Overlay, UvAxis};
use transom_level::{Group, Kind, Object};

use super::select::{DRAG_THRESHOLD, SelectTool};
use super::{
    Context, Flow, Gesture, GestureKey, Mode, Options, Pointer, Started, Step, Tools, Typed, handles, primitives, push,
};
use crate::document::Document;
use crate::error::EditError;
use crate::model::units::Units;
use crate::model::viewport::Viewport;
use crate::query;

const HINT: &str = "Drag: draw a footprint  ·  Shift+drag: push or pull a face  ·  Right-drag: look, with \
                               W A S D to fly  ·  Esc: leave the tool";

pub(super) struct BrushTool;

impl Mode for BrushTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        if let Some(drag) = handles::Drag::start(context.document, pointer) {
            return Ok(Box::new(drag));
        }
        if pointer.shift { SelectTool.press(context, pointer) } else { Ok(Box::new(Draw::start(context, pointer))) }
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        push::draw_target(tools, document, overlay);
        handles::draw(tools, document, viewport, overlay);
    }

    fn cursor(&self, document: &Document, options: &Options, pointer: &Pointer) -> Option<DVec3> {
        (!pointer.shift).then(|| start_of(document, options, pointer).0)
    }

    fn shows_grid(&self) -> bool {
        true
    }
}

/// Where a footprint would start, the normal there, and how high the brush is unless that is dragged.
/// An orthographic view shows no depth, so there a brush is as deep as the selection.
fn start_of(document: &Document, options: &Options, pointer: &Pointer) -> (DVec3, Vec3, f64) {
    let viewport = &pointer.viewport;
    if !viewport.is_flat() {
        let (point, normal) = query::spot_under(document, viewport, pointer.pixel, options.snapping, None);
        return (point, normal, options.height);
    }
    let (axis, mut point) =
        (viewport.depth_axis(), options.snapping.point(viewport.ray(pointer.pixel).origin.as_dvec3()));
    let span = document
        .shapes()
        .extent_of(query::selected_brushes(document))
        .map(|[min, max]| (min[axis], max[axis] - min[axis]));
    let (base, height) = span.unwrap_or((0.0, options.height));
    point[axis] = base;
    (point, Vec3::AXES[axis], height)
}

struct Draw {
    /// Of the brush or the shape, or in a map, of the group of its pieces.
    id: Id,
    pieces: Vec<Id>,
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
    units: Units,
}

impl Draw {
    pub fn start(context: &mut Context, pointer: &Pointer) -> Self {
        let (corner, normal, height) = start_of(context.document, context.options, pointer);
        let axis = normal.abs().max_position();
        context.document.begin("Draw brush");
        Self {
            id: context.document.new_id(),
            pieces: Vec::new(),
            corner,
            opposite: corner,
            axis,
            outward: normal[axis].signum().into(),
            height,
            pressed: *pointer,
            released: None,
            has_footprint: false,
            typed: Typed::default(),
            units: query::units(context.document),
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
        let dragged = match along(from).zip(along(pointer)) {
            Some((from, to)) if !seen_along_axis => to - from,
            _ => (from.pixel.y - pointer.pixel.y) * viewport.pixel_size(base),
        };
        let snapped = options.snapping.length(dragged.into());
        self.height = match self.typed.length(self.units).filter(|typed| *typed != 0.0) {
            Some(typed) => typed,
            None if pointer.pixel.distance(from.pixel) < DRAG_THRESHOLD => options.height,
            None if snapped == 0.0 => options.snapping.step().copysign(dragged.into()),
            None => snapped,
        };
    }

    fn put(&mut self, context: &mut Context) -> Step {
        let Context { document, options, .. } = context;
        let kind = primitives::build(options, self.corner, self.opposite + self.up() * self.height, self.axis)?;
        let material = document.indexes().game.stored_material(&options.material);
        let (role, texel) = (query::role_for(document, &material), query::usual_texel(document));
        let (mut whole, mut objects) = (Object::new("", kind).under(document.home()), Vec::new());
        // A map holds only plain brushes.
        if whole.shape().is_some() && document.is_map() {
            objects.extend(whole.parts(self.id).map_err(EditError::Invalid)?.into_iter().map(|(_, part)| part));
            whole = match objects.len() {
                1 => objects.remove(0),
                _ => Object::new(whole.label(document.schemas()), Kind::Group(Group::default())),
            }
            .under(whole.parent);
        }
        for face in objects.iter_mut().chain([&mut whole]).filter_map(Object::brush_mut).flat_map(|own| &mut own.faces)
        {
            [face.u, face.v] = UvAxis::world_aligned(face.points).map(|uv| UvAxis { scale: texel, ..uv });
            (face.material, face.role) = (material.clone(), role);
        }
        if let Kind::Shape(shape) = &mut whole.kind {
            shape.role = role;
        }
        let count = objects.len();
        self.pieces.drain(count.min(self.pieces.len())..).try_for_each(|id| document.transaction().remove(id))?;
        self.pieces.resize_with(count, || document.new_id());
        document
            .transaction()
            .put(std::iter::once((self.id, whole)).chain(self.pieces.iter().copied().zip(objects)))?;
        document.select([self.id]);
        Ok(Flow::Continue)
    }
}

impl Gesture for Draw {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        match self.released {
            Some(from) => self.follow_height(&from, pointer, context.options),
            None => self.follow_footprint(pointer, context.options),
        }
        if self.has_footprint { self.put(context) } else { Ok(Flow::Continue) }
    }

    fn released(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        if !self.has_footprint || pointer.viewport.is_flat() {
            return Ok(Flow::Finish);
        }
        if self.released.replace(*pointer).is_none() {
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
        self.height = self
            .typed
            .length(self.units)
            .filter(|typed| *typed != 0.0)
            .unwrap_or(if self.released.is_some() { context.options.height } else { self.height });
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
        self.has_footprint.then(|| self.units.size_text(self.size()))
    }
}
