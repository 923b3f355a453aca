//! Cutting the selected brushes along a plane through two or three points.

use glam::{DVec3, Vec3};
use transom_core::{Depth, Overlay, Rgba};
use transom_geometry::{Plane, Shell, Solid};

use super::select::DRAG_THRESHOLD;
use super::{Context, Flow, Gesture, Keep, Mode, Options, Pointer, Started, Step, Tools, decorations};
use crate::document::Document;
use crate::error::EditError;
use crate::model::snapping::Snapping;
use crate::model::viewport::Viewport;
use crate::{ops, query};

const HINT: &str = "Click or drag: place up to three points  ·  Drag a point: move it  ·  Ctrl+Enter: keep \
                               the other side, or both  ·  Enter: cut  ·  Esc: back";
const KEPT: Rgba = [120, 225, 140, 255];
const REMOVED: Rgba = [255, 80, 70, 255];
const SECTION: Rgba = [255, 170, 40, 255];
const GRAB: f32 = 9.0;

pub(super) struct ClipTool;

impl Mode for ClipTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        Ok(Box::new(Place::start(context, pointer)))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        tools.pending.clip.draw(document, viewport, tools.options.keep, overlay);
    }

    fn cursor(&self, document: &Document, options: &Options, pointer: &Pointer) -> Option<DVec3> {
        Some(point_at(document, options.snapping, pointer).0)
    }

    fn shows_grid(&self) -> bool {
        true
    }
}

/// A snapped point on the selection if that is under the pointer, and the direction that a cut from there takes.
fn point_at(document: &Document, snapping: Snapping, pointer: &Pointer) -> (DVec3, Vec3) {
    let (viewport, ray) = (&pointer.viewport, pointer.viewport.ray(pointer.pixel));
    if viewport.is_flat() {
        let (mut point, axis) = (snapping.point(ray.origin.as_dvec3()), viewport.depth_axis());
        point[axis] = document.shapes().extent_of(document.affected()).map_or(0.0, |[_, max]| max[axis]);
        return (point, -ray.direction);
    }
    let (point, normal) = match query::cast(document, &ray, viewport.time, |id| document.is_affected(id)) {
        Some(hit) => (document.shapes().snapped_on(&hit, snapping), hit.normal),
        None => query::spot_under(document, viewport, pointer.pixel, snapping, None),
    };
    let corner = pointer.to_corner.then(|| query::corner_near(document, viewport, pointer.pixel, |_| true)).flatten();
    (corner.unwrap_or(point), Vec3::AXES[normal.abs().max_position()] * normal.signum())
}

#[derive(Clone, Default)]
pub(super) struct Points(Vec<(DVec3, Vec3)>);

impl Points {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// With two points, it goes straight into the surface that they were put on.
    pub fn plane(&self) -> Option<[DVec3; 3]> {
        let points = match self.0[..] {
            [(a, first), (b, second)] => {
                let lean = |normal: Vec3| normal.as_dvec3().dot(b - a).abs();
                [a, b, a - if lean(second) < lean(first) { second } else { first }.as_dvec3()]
            }
            [(a, _), (b, _), (c, _)] => [a, b, c],
            _ => return None,
        };
        Plane::through(points).map(|_| points)
    }

    pub fn cut(&self, document: &mut Document, keep: Keep) -> Result<(), EditError> {
        let plane = self.plane().ok_or(EditError::NoClipPlane)?;
        let halves: Vec<_> = query::selected_brushes(document)
            .into_iter()
            .map(|id| (id, ops::split_brush(document, id, plane)))
            .collect();
        if !halves.iter().any(|(_, halves)| halves.iter().all(Option::is_some)) {
            return Err(EditError::ClipMisses);
        }
        let kept = |halves: [Option<_>; 2]| {
            halves.into_iter().zip(kept_sides(keep)).filter_map(|(half, is_kept)| if is_kept { half } else { None })
        };
        let results = halves.into_iter().map(|(id, halves)| (id, kept(halves).collect())).collect();
        document.edit("Clip", |tx| ops::put_pieces(tx, results).map(drop))
    }

    pub fn draw(&self, document: &Document, viewport: &Viewport, keep: Keep, overlay: &mut Overlay) {
        for halves in self.plane().iter().flat_map(|plane| {
            query::selected_brushes(document).into_iter().map(|id| ops::split_brush(document, id, *plane))
        }) {
            for (half, kept) in halves.into_iter().zip(kept_sides(keep)) {
                let Some(solid) = half.and_then(|half| Solid::new(half.planes()).ok()) else { continue };
                let color @ [r, g, b, _] = if kept { KEPT } else { REMOVED };
                solid
                    .edges()
                    .for_each(|[from, to]| overlay.line(from.as_vec3(), to.as_vec3(), color, 1.5, Depth::OnTop));
                if kept {
                    continue;
                }
                for (face, _) in solid.sides() {
                    overlay.polygon(
                        &Vec::from_iter(solid.polygon(face).map(DVec3::as_vec3)),
                        [r, g, b, 70],
                        Depth::Tested,
                    );
                }
            }
        }
        let solids = query::selected_brushes(document).into_iter().filter_map(|id| document.shapes().solid(id));
        let shells = solids.filter_map(|solid| {
            Shell::bare(&Vec::from_iter(solid.vertices.iter().map(|vertex| vertex.as_vec3()))).ok()
        });
        for (plane, shell) in self.plane().and_then(Plane::through).into_iter().cycle().zip(shells) {
            shell
                .section(&plane)
                .for_each(|[from, to]| overlay.line(from.as_vec3(), to.as_vec3(), SECTION, 3.0, Depth::OnTop));
        }
        let points: Vec<Vec3> = self.0.iter().map(|(point, _)| point.as_vec3()).collect();
        overlay.outline(&points, [255; 4], 1.5, Depth::OnTop);
        for point in points {
            decorations::dot(point, viewport, [255; 4], overlay);
        }
    }
}

/// Behind the plane, and in front of it.
fn kept_sides(keep: Keep) -> [bool; 2] {
    [keep != Keep::Front, keep != Keep::Back]
}

/// Putting a point down, or moving one.
struct Place {
    from: Pointer,
    index: usize,
    /// Dragging away from a first point draws the second.
    starts_line: bool,
    has_moved: bool,
}

impl Place {
    pub fn start(context: &mut Context, pointer: &Pointer) -> Self {
        let Context { document, options, pending } = context;
        if query::selected_brushes(document).is_empty() {
            let brush = query::hits_under(document, &pointer.viewport, pointer.pixel).find(|hit| hit.face.is_some());
            document.select(brush.map(|hit| hit.id));
        }
        let points = &mut pending.clip.0;
        let is_grabbed = |point: DVec3| {
            pointer.viewport.project(point.as_vec3()).is_some_and(|at| at.distance(pointer.pixel) < GRAB)
        };
        let grabbed = points.iter().position(|(point, _)| is_grabbed(*point));
        if grabbed.is_none() {
            if points.len() == 3 {
                points.clear();
            }
            points.push(point_at(document, options.snapping, pointer));
        }
        let starts_line = grabbed.is_none() && points.len() == 1;
        Self { from: *pointer, index: grabbed.unwrap_or(points.len() - 1), starts_line, has_moved: false }
    }
}

impl Gesture for Place {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        self.has_moved |= pointer.pixel.distance(self.from.pixel) >= DRAG_THRESHOLD;
        if self.has_moved {
            let (point, points) =
                (point_at(context.document, context.options.snapping, pointer), &mut context.pending.clip.0);
            if std::mem::take(&mut self.starts_line) {
                self.index = 1;
                points.push(point);
            }
            if let Some(moved) = points.get_mut(self.index) {
                *moved = point;
            }
        }
        Ok(Flow::Continue)
    }

    fn hint(&self) -> &'static str {
        "Release: leave the point here  ·  G: snap on or off  ·  Hold V: snap to corners  ·  Esc: cancel"
    }
}
