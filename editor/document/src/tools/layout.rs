//! The tools that ask about a layout: the sight-line marker, and the AI grid's path and paint.

use glam::{Vec3, Vec3Swizzles};
use transom_formats::grid::{self, WalkGrid};
use transom_formats::{Depth, Overlay, Value};
use transom_geometry::Camera;

use super::{Context, Flow, Gesture, Pointer, Step};
use crate::Document;

pub(super) const SIGHT_HINT: &str = "Drag: move the marker over the floor  ·  Shift+drag: turn it  ·  Esc: back";
pub(super) const PATH_HINT: &str = "Click two points: see the path between them  ·  Esc: back";
pub(super) const PAINT_HINT: &str = "Drag: paint cells  ·  Esc: back";
const PAINTS: [[u8; 4]; 2] = [[120, 255, 140, 255], [255, 80, 70, 255]];
/// Dabs that are nearer in height than this, in metres, are on one floor.
const STOREY: f32 = 1.0;

/// What the AI grid tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridMode {
    Path,
    PaintIn,
    PaintOut,
}

/// Where sight lines are taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookout {
    pub feet: Vec3,
    /// In radians.
    pub yaw: f32,
}

/// Exactly under the pointer; on a wall, a little way out from it.
fn surface(document: &Document, pointer: &Pointer) -> Vec3 {
    let (point, normal) = document.spot(&pointer.viewport, pointer.pixel, super::Snapping::FINE, None);
    point.as_vec3() + if normal.y.abs() < 0.3 { normal * 0.3 } else { Vec3::ZERO }
}

impl Document {
    /// The floor under a point, or the point itself if there is none.
    pub fn floor_under(&self, point: Vec3) -> Vec3 {
        let down = transom_geometry::Ray { origin: point + Vec3::Y * 0.05, direction: Vec3::NEG_Y };
        self.cast(&down, 0.0, |id| !self.is_volume(id)).map_or(point, |hit| hit.point)
    }
}

pub(super) struct MoveLookout;

impl Gesture for MoveLookout {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (point, lookout) =
            (context.document.floor_under(surface(context.document, pointer)), &mut context.options.lookout);
        *lookout = Some(match *lookout {
            Some(old) if pointer.shift => Lookout { yaw: Camera::angles_of(point - old.feet).0, ..old },
            old => Lookout {
                feet: point,
                yaw: old.map_or(Camera::angles_of(pointer.viewport.camera.forward()).0, |it| it.yaw),
            },
        });
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        SIGHT_HINT
    }
}

pub(super) fn start_on_grid(context: &mut Context, pointer: &Pointer) -> Box<dyn Gesture> {
    if context.options.grid_mode != GridMode::Path {
        context.document.begin("Paint the AI grid");
        return Box::new(Paint { last: pointer.pixel });
    }
    let route = &mut context.pending.route;
    route.truncate(route.len() % 2);
    route.push(Vec3::ZERO);
    Box::new(PlaceEnd)
}

struct PlaceEnd;

impl Gesture for PlaceEnd {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let point = context.document.floor_under(surface(context.document, pointer));
        if let Some(end) = context.pending.route.last_mut() {
            *end = point;
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        PATH_HINT
    }
}

struct Paint {
    last: glam::Vec2,
}

impl Gesture for Paint {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (document, own) = (&mut *context.document, usize::from(context.options.grid_mode == GridMode::PaintOut));
        let values = document.schemas().settings.resolve(&document.level().settings.properties);
        let (size, before) = (values.number(grid::CELL), grid::PAINTED.map(|name| values.points(name)));
        let (from, mut painted) = (std::mem::replace(&mut self.last, pointer.pixel), before.clone());
        let steps = (from.distance(pointer.pixel) / 3.0).ceil().clamp(1.0, 500.0);
        for pixel in (1..=steps as u32).map(|step| from.lerp(pointer.pixel, step as f32 / steps)) {
            let point = document.floor_under(surface(document, &Pointer { pixel, ..*pointer }));
            let column = WalkGrid::column_of(size, point);
            let is_here = |it: &Vec3| WalkGrid::column_of(size, *it) == column && (it.y - point.y).abs() < STOREY;
            painted[1 - own].retain(|it| !is_here(it));
            let middle = Vec3::from(((column.as_vec2() + 0.5) * size, point.y)).xzy();
            let is_new = !painted[own].iter().any(is_here);
            painted[own].extend(is_new.then_some(middle));
        }
        let schema = document.schemas().clone();
        for (name, points) in grid::PAINTED.into_iter().zip(&painted).filter(|_| painted != before) {
            let rounded =
                points.iter().map(|point| Value::from_iter(((point.as_dvec3() * 1e3).round() / 1e3).to_array()));
            let value = Value::from_iter(rounded);
            document.change_settings(|it| {
                if let Some(own) = schema.settings.property(name) {
                    own.store(&mut it.properties, value.clone());
                }
            })?;
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        PAINT_HINT
    }
}

/// A ring on each cell that is painted in, and a cross on each that is painted out.
pub(super) fn draw_paint(document: &Document, overlay: &mut Overlay) {
    let values = document.schemas().settings.resolve(&document.level().settings.properties);
    let (radius, [within, without]) = (values.number(grid::CELL) * 0.3, grid::PAINTED.map(|name| values.points(name)));
    let ring = |point: Vec3, corners| Overlay::circle(point + Vec3::Y * 0.1, Vec3::Y, radius, corners);
    for point in within {
        overlay.outline(&ring(point, 8), PAINTS[0], 2.0, Depth::Tested);
    }
    for corners in without.into_iter().map(|point| ring(point, 8)) {
        for it in [1, 3] {
            overlay.line(corners[it], corners[it + 4], PAINTS[1], 2.0, Depth::Tested);
        }
    }
}
