//! The handles of a selected shape or array.

use glam::{DVec3, Vec3};
use transom_core::{Depth, Id, Overlay, Rgba};
use transom_level::array::{COUNT, Layout};
use transom_level::parameters::THICKNESS;
use transom_level::shape::Form;
use transom_level::{Array, Kind, Object, Shape};

use super::gizmo::HOT;
use super::vertex::{GRAB, IDLE};
use super::{Context, Flow, Gesture, GestureKey, Pointer, Step, Tools, decorations};
use crate::document::Document;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::query;

const PARAMETER: Rgba = [110, 190, 255, 255];

#[derive(Clone, Copy, PartialEq)]
enum Sets {
    /// The size along one of a shape's own axes. The opposite side stays.
    Size(usize),
    Thickness,
    Offset,
    Count,
}

#[derive(Clone, Copy, PartialEq)]
struct Handle {
    sets: Sets,
    position: DVec3,
    /// None if it moves in a plane.
    direction: Option<DVec3>,
}

/// How far a point has been dragged: along a direction, or else level, or across an orthographic view.
pub(super) fn dragged(from: &Pointer, to: &Pointer, held: DVec3, direction: Option<DVec3>) -> Option<DVec3> {
    let normal = if from.viewport.is_flat() { Vec3::AXES[from.viewport.depth_axis()] } else { Vec3::Y };
    let [from, to] = [from, to].map(|pointer| {
        let ray = pointer.viewport.ray(pointer.pixel);
        match direction {
            Some(direction) => Some(direction * f64::from(ray.along_line(held.as_vec3(), direction.as_vec3())?)),
            None => ray.on_plane(held.as_vec3(), normal).map(Vec3::as_dvec3),
        }
    });
    Some(to? - from?)
}

fn of_shape(shape: &Shape) -> Vec<Handle> {
    let (turn, size) = (shape.transform.orientation(), shape.transform.scale);
    let handle = |sets, share: DVec3, direction: DVec3| Handle {
        sets,
        position: shape.transform.position + turn * (share * size),
        direction: Some(turn * (direction * size.signum())),
    };
    let sides = [0, 2].into_iter().flat_map(|axis| [1.0, -1.0].map(|sign| (axis, DVec3::AXES[axis] * sign)));
    let mut handles = Vec::from_iter(sides.map(|(axis, side)| handle(Sets::Size(axis), (side + DVec3::Y) / 2.0, side)));
    handles.push(handle(Sets::Size(1), DVec3::Y, DVec3::Y));
    if shape.form == Form::Arch {
        let thickness = f64::from(shape.form.schema().get(THICKNESS, &shape.properties));
        handles.push(handle(Sets::Thickness, DVec3::new(0.0, 1.0 - thickness / size.y.abs(), 0.5), DVec3::NEG_Y));
    }
    handles
}

fn of_array(array: &Array) -> Vec<Handle> {
    let offset = Handle { sets: Sets::Offset, position: array.origin + array.offset, direction: None };
    let end = array.origin + array.offset * (array.count() as f64 - 0.5);
    match array.layout {
        Layout::Line => {
            vec![offset, Handle { sets: Sets::Count, position: end, direction: array.offset.try_normalize() }]
        }
        Layout::Circle => vec![offset],
        Layout::Spline => Vec::new(),
    }
}

fn of_selection(document: &Document) -> Option<(Id, &Object, Vec<Handle>)> {
    let (id, object) = document.selected().next().filter(|_| document.selection().len() == 1)?;
    Some((id, object, object.shape().map(of_shape).or_else(|| object.array().map(of_array))?))
}

fn under(handles: &[Handle], pointer: &Pointer) -> Option<Handle> {
    let gap = |handle: &Handle| Some(pointer.viewport.project(handle.position.as_vec3())?.distance(pointer.pixel));
    // One that moves toward the eye cannot be dragged.
    let toward_eye = |handle: &Handle| pointer.viewport.camera.toward_eye(handle.position.as_vec3()).as_dvec3();
    let moves =
        |handle: &&Handle| handle.direction.is_none_or(|direction| direction.dot(toward_eye(handle)).abs() < 0.99);
    let near =
        handles.iter().filter(moves).filter_map(|handle| Some((gap(handle).filter(|gap| *gap <= GRAB)?, *handle)));
    near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
}

pub(super) fn draw(tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
    let Some((_, object, handles)) = of_selection(document) else { return };
    let hot = tools.hovering().and_then(|pointer| under(&handles, pointer));
    for handle in handles {
        if let Some(array) = object.array() {
            overlay.line(array.origin.as_vec3(), handle.position.as_vec3(), IDLE, 1.0, Depth::OnTop);
        }
        let own = if matches!(handle.sets, Sets::Thickness | Sets::Count) { PARAMETER } else { IDLE };
        decorations::dot(handle.position.as_vec3(), viewport, if hot == Some(handle) { HOT } else { own }, overlay);
    }
}

pub(super) struct Drag {
    id: Id,
    original: Object,
    handle: Handle,
    from: Pointer,
    readout: Option<String>,
}

impl Drag {
    /// None unless the pointer is on a handle.
    pub fn start(document: &mut Document, from: &Pointer) -> Option<Self> {
        let (id, object, handles) = of_selection(document)?;
        let mut handle = under(&handles, from)?;
        handle.direction = handle.direction.or(from.shift.then_some(DVec3::Y));
        let original = object.clone();
        document.begin(if original.shape().is_some() { "Reshape" } else { "Change array" });
        Some(Self { id, original, handle, from: *from, readout: None })
    }
}

impl Gesture for Drag {
    fn moved(&mut self, Context { document, options, .. }: &mut Context, pointer: &Pointer) -> Step {
        let Handle { sets, position, direction } = self.handle;
        let Some(offset) = dragged(&self.from, pointer, position, direction) else { return Ok(Flow::Continue) };
        let (mut object, snapping, units) = (self.original.clone(), options.snapping, query::units(document));
        let direction = direction.unwrap_or_default();
        let distance = offset.dot(direction);
        let readout = match (&mut object.kind, sets) {
            (Kind::Shape(Shape { transform, .. }), Sets::Size(axis)) => {
                let old = transform.scale[axis];
                let growth = snapping.length(distance).max(snapping.step().min(old.abs()) - old.abs());
                transform.scale[axis] += growth * old.signum();
                if axis != 1 {
                    transform.position += (direction * growth * 0.5 * 1e9).round() / 1e9;
                }
                units.size_text(transform.scale)
            }
            (Kind::Shape(shape), _) => {
                let old = f64::from(shape.form.schema().get(THICKNESS, &shape.properties));
                let finer = Snapping { grid: snapping.grid / 2.0, ..snapping };
                let thickness = finer.length(old + distance).clamp(0.02, 64.0);
                shape.properties.insert(THICKNESS.name().into(), thickness.into());
                units.length(thickness)
            }
            (Kind::Array(array), Sets::Count) => {
                let count =
                    (array.count() as f64 + distance / array.offset.length().max(1e-3)).round().clamp(1.0, 1000.0);
                array.properties.insert(COUNT.name().into(), (count as u32).into());
                format!("× {count}")
            }
            (Kind::Array(array), _) => {
                array.offset += snapping.point(offset);
                units.offset_text(array.offset)
            }
            _ => return Ok(Flow::Continue),
        };
        document.transaction().put([(self.id, object)])?;
        self.readout = Some(readout);
        Ok(Flow::Continue)
    }

    fn key(&mut self, context: &mut Context, key: GestureKey) -> Step {
        if let (GestureKey::Axis(axis), Sets::Offset) = (key, self.handle.sets) {
            self.handle.direction = Some(DVec3::AXES[query::units(context.document).axis(axis)]);
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "G: snap on or off  ·  Esc or right-click: cancel"
    }

    fn readout(&self) -> Option<String> {
        self.readout.clone()
    }
}
