//! The tools that ask about a layout: the sight-line marker, and the AI grid's path and paint.

use glam::{Vec3, Vec3Swizzles};
use transom_core::{Depth, Overlay, Value};
use transom_geometry::Camera;
use transom_scene::grid::{self, WalkGrid};

use super::{Context, Flow, Gesture, Mode, Pointer, Started, Step, Tools};
use crate::document::Document;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::query;

const SIGHT_HINT: &str = "Drag: move the marker over the floor  ·  Shift+drag: turn it  ·  Esc: back";
const PATH_HINT: &str = "Click two points: see the path between them  ·  Esc: back";
const PAINT_HINT: &str = "Drag: paint cells  ·  Esc: back";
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
pub struct SightMarker {
    pub feet: Vec3,
    /// In radians.
    pub yaw: f32,
}

/// Exactly under the pointer; on a wall, a little way out from it.
fn surface(document: &Document, pointer: &Pointer) -> Vec3 {
    let (point, normal) = query::spot_under(document, &pointer.viewport, pointer.pixel, Snapping::FINE, None);
    point.as_vec3() + if normal.y.abs() < 0.3 { normal * 0.3 } else { Vec3::ZERO }
}

pub(super) struct SightTool;

impl Mode for SightTool {
    fn press(&self, _: &mut Context, _: &Pointer) -> Started {
        Ok(Box::new(MoveSightMarker))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        SIGHT_HINT
    }
}

struct MoveSightMarker;

impl Gesture for MoveSightMarker {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (point, sight_marker) = (
            query::floor_under(context.document, surface(context.document, pointer)),
            &mut context.options.sight_marker,
        );
        *sight_marker = Some(match *sight_marker {
            Some(old) if pointer.shift => SightMarker { yaw: Camera::angles_of(point - old.feet).0, ..old },
            old => SightMarker {
                feet: point,
                yaw: old.map_or(Camera::angles_of(pointer.viewport.camera.forward()).0, |marker| marker.yaw),
            },
        });
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        SIGHT_HINT
    }
}

pub(super) struct GridTool;

impl Mode for GridTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        if context.options.grid_mode != GridMode::Path {
            context.document.begin("Paint the AI grid");
            return Ok(Box::new(Paint { last: pointer.pixel }));
        }
        let route = &mut context.pending.route;
        route.truncate(route.len() % 2);
        route.push(Vec3::ZERO);
        Ok(Box::new(PlaceEnd))
    }

    fn hint(&self, tools: &Tools) -> &'static str {
        if tools.options.grid_mode == GridMode::Path { PATH_HINT } else { PAINT_HINT }
    }

    fn draw(&self, _: &Tools, document: &Document, _: &Viewport, overlay: &mut Overlay) {
        draw_paint(document, overlay);
    }
}

struct PlaceEnd;

impl Gesture for PlaceEnd {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let point = query::floor_under(context.document, surface(context.document, pointer));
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
        let values = document.schemas().settings.resolve(&document.playable().settings.properties);
        let (size, before) = (values.number(grid::CELL), transom_level::PAINTED.map(|name| values.points(name)));
        let (from, mut painted) = (std::mem::replace(&mut self.last, pointer.pixel), before.clone());
        let steps = (from.distance(pointer.pixel) / 3.0).ceil().clamp(1.0, 500.0);
        for pixel in (1..=steps as u32).map(|step| from.lerp(pointer.pixel, step as f32 / steps)) {
            let point = query::floor_under(document, surface(document, &Pointer { pixel, ..*pointer }));
            let column = WalkGrid::column_of(size, point);
            let is_here =
                |other: &Vec3| WalkGrid::column_of(size, *other) == column && (other.y - point.y).abs() < STOREY;
            painted[1 - own].retain(|other| !is_here(other));
            let middle = Vec3::from(((column.as_vec2() + 0.5) * size, point.y)).xzy();
            let is_new = !painted[own].iter().any(is_here);
            painted[own].extend(is_new.then_some(middle));
        }
        if painted == before {
            return Ok(Flow::Continue);
        }
        let schema = document.schemas().clone();
        for (name, points) in transom_level::PAINTED.into_iter().zip(&painted) {
            let rounded =
                points.iter().map(|point| Value::from_iter(((point.as_dvec3() * 1e3).round() / 1e3).to_array()));
            let value = Value::from_iter(rounded);
            document.transaction().change_settings(|settings| {
                if let Some(own) = schema.settings.property(name) {
                    own.store(&mut settings.properties, value.clone());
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
fn draw_paint(document: &Document, overlay: &mut Overlay) {
    let values = document.schemas().settings.resolve(&document.playable().settings.properties);
    let (radius, [within, without]) =
        (values.number(grid::CELL) * 0.3, transom_level::PAINTED.map(|name| values.points(name)));
    let ring = |point: Vec3, corners| Overlay::circle(point + Vec3::Y * 0.1, Vec3::Y, radius, corners);
    for point in within {
        overlay.outline(&ring(point, 8), PAINTS[0], 2.0, Depth::Tested);
    }
    for corners in without.into_iter().map(|point| ring(point, 8)) {
        for corner in [1, 3] {
            overlay.line(corners[corner], corners[corner + 4], PAINTS[1], 2.0, Depth::Tested);
        }
    }
}
