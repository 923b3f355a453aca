//! The handles for moving, turning and scaling: where they are, which is under the pointer, and how they look.

use glam::{DQuat, DVec3, Vec2, Vec3};
use transom_core::{Depth, Overlay, Rgba};

use super::{Options, Tool};
use crate::document::Document;
use crate::model::units::Units;
use crate::model::viewport::Viewport;
use crate::query;

pub const AXIS_COLORS: [Rgba; 3] = [[240, 84, 92, 255], [132, 208, 74, 255], [74, 144, 255, 255]];
pub(super) const HOT: Rgba = [255, 226, 92, 255];
const NEUTRAL: Rgba = [235, 238, 245, 255];
/// In interface points.
pub(super) const ARM: f32 = 88.0;
const GRAB: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Axis(usize),
    /// Across the axis of this number.
    Plane(usize),
    Ring(usize),
    Uniform,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gizmo {
    pub tool: Tool,
    pub pivot: DVec3,
    pub frame: DQuat,
    /// Of an arm, in metres.
    pub(super) length: f32,
    /// Its arms have the colours and the directions of the axes that are shown.
    pub(super) units: Units,
}

impl Gizmo {
    pub fn of_selection(document: &Document, options: &Options, viewport: &Viewport) -> Option<Self> {
        let pivot = if matches!(options.tool, Tool::Rotate | Tool::Scale) {
            query::pivot(document)
        } else {
            query::selection_origin(document)
        }?;
        // A model scales only along its own axes.
        let is_local = (options.local || options.tool == Tool::Scale) && document.selection().len() == 1;
        let lone = document.selected().next().and_then(|(_, object)| object.transform());
        let frame = match lone {
            Some(transform) if is_local => transform.orientation(),
            _ => DQuat::IDENTITY,
        };
        Some(Self { tool: options.tool, frame, ..Self::for_moving(pivot, query::units(document), viewport) })
    }

    pub(super) fn for_moving(pivot: DVec3, units: Units, viewport: &Viewport) -> Self {
        Self {
            tool: Tool::Move,
            pivot,
            frame: DQuat::IDENTITY,
            length: viewport.pixel_size(pivot.as_vec3()) * ARM,
            units,
        }
    }

    pub fn axis(&self, index: usize) -> DVec3 {
        self.frame * DVec3::AXES[index]
    }

    /// What dragging the selection itself does.
    pub(super) fn body_handle(&self, viewport: &Viewport) -> Handle {
        match self.tool {
            Tool::Rotate => Handle::Ring(if viewport.is_flat() { viewport.depth_axis() } else { 1 }),
            Tool::Scale => Handle::Uniform,
            // Along the ground, unless that is seen edge-on.
            _ if self.facing(viewport, 1) > 0.12 => Handle::Plane(1),
            _ => Handle::Plane(if self.facing(viewport, 0) > self.facing(viewport, 2) { 0 } else { 2 }),
        }
    }

    /// 1 if an axis points at the eye, and 0 if it lies across the view.
    pub(super) fn facing(&self, viewport: &Viewport, axis: usize) -> f32 {
        viewport.camera.toward_eye(self.pivot.as_vec3()).dot(self.axis(axis).as_vec3()).abs()
    }

    /// Those that can be used from here: an arrow seen along itself or a plane seen edge-on cannot.
    pub fn handles(&self, viewport: &Viewport) -> Vec<Handle> {
        let arms = (0..3).filter(|axis| self.facing(viewport, *axis) < 0.985).map(Handle::Axis);
        match self.tool {
            Tool::Move => {
                (0..3).filter(|axis| self.facing(viewport, *axis) > 0.2).map(Handle::Plane).chain(arms).collect()
            }
            Tool::Rotate if viewport.is_flat() => vec![self.body_handle(viewport)],
            Tool::Rotate => (0..3).map(Handle::Ring).collect(),
            Tool::Scale => std::iter::once(Handle::Uniform).chain(arms).collect(),
            _ => Vec::new(),
        }
    }

    /// A handle as a line through points.
    pub fn path(&self, viewport: &Viewport, handle: Handle) -> Vec<Vec3> {
        let pivot = self.pivot.as_vec3();
        let arm = |axis: usize| (self.axis(axis % 3) * self.units.sign(axis % 3)).as_vec3() * self.length;
        match handle {
            Handle::Axis(axis) => vec![pivot + arm(axis) * 0.2, pivot + arm(axis)],
            Handle::Plane(axis) => {
                let corners = [(0.25, 0.25), (0.48, 0.25), (0.48, 0.48), (0.25, 0.48), (0.25, 0.25)];
                corners.map(|(u, v)| pivot + arm(axis + 1) * u + arm(axis + 2) * v).to_vec()
            }
            Handle::Ring(axis) => {
                let mut ring = Overlay::circle(pivot, self.axis(axis).as_vec3(), self.length * 0.85, 64);
                ring.push(ring[0]);
                ring
            }
            Handle::Uniform => self.square(viewport, pivot, 0.07).to_vec(),
        }
    }

    fn square(&self, viewport: &Viewport, center: Vec3, size: f32) -> [Vec3; 5] {
        let (right, up) = (viewport.camera.right() * self.length * size, viewport.camera.up() * self.length * size);
        [right + up, up - right, -right - up, right - up, right + up].map(|corner| center + corner)
    }

    /// The far half of a ring is neither drawn nor grabbed, unless the ring faces the eye.
    fn segments(&self, viewport: &Viewport, handle: Handle) -> Vec<[Vec3; 2]> {
        let pivot = self.pivot.as_vec3();
        let is_near = |point: Vec3| (point - pivot).dot(viewport.camera.toward_eye(pivot)) > -0.25 * self.length;
        let path = self.path(viewport, handle);
        path.windows(2)
            .map(|pair| [pair[0], pair[1]])
            .filter(|[from, _]| !matches!(handle, Handle::Ring(_)) || is_near(*from))
            .collect()
    }

    pub fn handle_at(&self, viewport: &Viewport, pixel: Vec2) -> Option<Handle> {
        let distance = |handle: Handle| {
            let segments = self.segments(viewport, handle).into_iter();
            let segments: Vec<[Vec2; 2]> =
                segments.filter_map(|[a, b]| Some([viewport.project(a)?, viewport.project(b)?])).collect();
            let turn = |[a, b]: &[Vec2; 2]| (*b - *a).perp_dot(pixel - *a) > 0.0;
            let is_filled = matches!(handle, Handle::Plane(_) | Handle::Uniform) && segments.len() == 4;
            if is_filled && segments.iter().all(|side| turn(side) == turn(&segments[0])) {
                return 0.0;
            }
            segments.iter().map(|[a, b]| distance_to_segment(pixel, *a, *b)).fold(f32::MAX, f32::min)
        };
        let near = self
            .handles(viewport)
            .into_iter()
            .map(|handle| (distance(handle), handle))
            .filter(|(distance, _)| *distance <= GRAB);
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, handle)| handle)
    }

    pub(super) fn draw(&self, viewport: &Viewport, hot: Option<Handle>, overlay: &mut Overlay) {
        for handle in self.handles(viewport) {
            let color = match handle {
                _ if hot == Some(handle) => HOT,
                Handle::Axis(axis) | Handle::Plane(axis) | Handle::Ring(axis) => AXIS_COLORS[self.units.axis(axis)],
                Handle::Uniform => NEUTRAL,
            };
            let mut path = self.path(viewport, handle);
            match handle {
                Handle::Axis(_) if self.tool == Tool::Scale => {
                    overlay.polygon(&self.square(viewport, path[1], 0.06), color, Depth::OnTop)
                }
                Handle::Axis(_) => {
                    let neck = path[1].lerp(path[0], 0.25);
                    overlay.cone(neck, std::mem::replace(&mut path[1], neck), self.length * 0.065, color, Depth::OnTop);
                }
                Handle::Plane(_) | Handle::Uniform => {
                    overlay.polygon(&path, [color[0], color[1], color[2], 90], Depth::OnTop)
                }
                Handle::Ring(_) => {}
            }
            let (segments, width) = match handle {
                Handle::Axis(_) => (vec![[path[0], path[1]]], 2.5),
                Handle::Ring(_) => (self.segments(viewport, handle), 2.5),
                _ => (self.segments(viewport, handle), 1.2),
            };
            for [from, to] in segments {
                overlay.line(from, to, color, width, Depth::OnTop);
            }
        }
    }
}

fn distance_to_segment(point: Vec2, a: Vec2, b: Vec2) -> f32 {
    let along = ((point - a).dot(b - a) / a.distance_squared(b).max(1e-6)).clamp(0.0, 1.0);
    point.distance(a.lerp(b, along))
}
