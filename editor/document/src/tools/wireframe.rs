//! The edges of brushes: the whole drawing in an orthographic view, and a faint guide in 3D.

use glam::{DVec3, Vec2, Vec3};
use transom_core::{Bounds, Depth, Id, Overlay, Rgba};

use super::{AXIS_COLORS, Options};
use crate::document::Document;
use crate::index::shapes::Shape;
use crate::model::units::Units;
use crate::model::viewport::Viewport;

const STRUCTURE: Rgba = [196, 204, 218, 190];
const DETAIL: Rgba = [120, 205, 150, 190];
const TIED: Rgba = [205, 140, 240, 220];
const VOLUME: Rgba = [240, 150, 90, 200];
const SPLINE: Rgba = [120, 215, 255, 170];
const LOCKED: Rgba = [110, 120, 140, 130];
const SEAM: Rgba = [0, 0, 0, 70];
/// In 3D, edges are drawn out to this many metres.
const REACH: f32 = 32.0;

pub(super) fn draw(document: &Document, viewport: &Viewport, options: &Options, overlay: &mut Overlay) {
    let (eye, is_flat) = (viewport.camera.position, viewport.is_flat());
    if is_flat {
        grid(viewport, options.snapping.grid as f32, crate::query::units(document), overlay);
    }
    let smallest = viewport.pixel_size(eye) * 2.0;
    let is_wanted = |eye: Vec3, [min, max]: [Vec3; 2]| {
        if is_flat {
            (max - min).max_element() > smallest
        } else {
            eye.clamp(min, max).distance_squared(eye) < REACH * REACH
        }
    };
    let views = crate::query::views(document, viewport);
    let views = Vec::from_iter(views.iter().map(|view| (view.camera.position, view.frustum())));
    let is_in_view = |bounds| views.iter().any(|(eye, frustum)| is_wanted(*eye, bounds) && frustum.touches(bounds));
    let ids = document.shapes().surfaces.matching(is_in_view);
    for (id, shape) in ids.filter(|id| document.is_seen(*id)).filter_map(|id| Some((id, document.shapes().shape(id)?)))
    {
        let (color, depth) = match shape {
            Shape::Curve(_) if !document.tree().has_children(id) => (SPLINE, Depth::OnTop),
            _ if is_flat => (color_of(document, id), Depth::OnTop),
            Shape::Brush { is_volume: true, .. } if !document.indexes().is_sensing(id) => (VOLUME, Depth::Tested),
            Shape::Brush { is_volume: false, .. }
                if options.show_edges && !crate::query::is_along_spline(document, id) =>
            {
                (SEAM, Depth::Tested)
            }
            _ => continue,
        };
        match shape {
            // The far side only repeats the near one.
            Shape::Brush { solid, .. } if is_flat => {
                for (face, _) in solid.sides().filter(|(_, plane)| plane.normal[viewport.depth_axis()] > 1e-6) {
                    let corners = solid.polygon(face).map(DVec3::as_vec3);
                    corners
                        .clone()
                        .zip(corners.cycle().skip(1))
                        .for_each(|(from, to)| overlay.line(from, to, color, 1.0, depth));
                }
            }
            _ => shape.edges().for_each(|[from, to]| overlay.line(from, to, color, 1.0, depth)),
        }
    }
}

/// Light on what a portal can be shot onto, and dark on all other faces.
pub(super) fn draw_portalable(document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
    const LIGHT: Rgba = [120, 215, 255, 90];
    let (frustum, eye) = (viewport.frustum(), viewport.camera.position);
    let is_near = |[min, max]: [Vec3; 2]| !viewport.is_flat() && eye.clamp(min, max).distance(eye) < REACH * 3.0;
    for id in document
        .shapes()
        .surfaces
        .matching(|bounds| is_near(bounds) && frustum.touches(bounds))
        .filter(|id| document.is_seen(*id) && !document.shapes().is_volume(*id))
    {
        for face in document.shapes().faces_of(id) {
            let color =
                if document.indexes().face(face).is_some_and(|face| face.portalable) { LIGHT } else { [0, 0, 0, 70] };
            overlay.polygon(&super::decorations::corners(document, face), color, Depth::Tested);
        }
        if document
            .object(id)
            .is_some_and(|object| matches!(&object.kind, transom_level::Kind::Model(placement) if placement.portalable))
        {
            for triangle in document.shapes().shape(id).into_iter().flat_map(Shape::still_triangles) {
                overlay.polygon(&triangle, LIGHT, Depth::Tested);
            }
        }
    }
}

fn color_of(document: &Document, id: Id) -> Rgba {
    match () {
        _ if document.indexes().is_locked(id) => LOCKED,
        _ if document.shapes().is_volume(id) => VOLUME,
        _ if document.tree().lineage(id).any(|(_, above)| above.entity().is_some()) => TIED,
        _ if document.indexes().brush(id).is_none_or(|brush| brush.detail) => DETAIL,
        _ => STRUCTURE,
    }
}

/// Behind everything. Lines that would crowd together are left out.
fn grid(viewport: &Viewport, step: f32, units: Units, overlay: &mut Overlay) {
    let far = |pixel| viewport.ray(pixel).at(transom_geometry::Camera::FLAT_DEPTH * 0.99);
    let (Bounds { min, max }, depth) = (Bounds::of([Vec2::ZERO, viewport.size].map(far)), viewport.depth_axis());
    let step = step * 2f32.powf((viewport.pixel_size(min) * 6.0 / step).log2().ceil().max(0.0));
    for axis in (0..3).filter(|axis| *axis != depth) {
        for index in (min[axis] / step).ceil() as i64..=(max[axis] / step).floor() as i64 {
            let [r, g, b, _] = AXIS_COLORS[units.axis(3 - axis - depth)];
            let color = if index == 0 { [r, g, b, 130] } else { [255, 255, 255, if index % 4 == 0 { 22 } else { 9 }] };
            let [mut from, mut to] = [min, max];
            (from[axis], to[axis]) = (index as f32 * step, index as f32 * step);
            overlay.line(from, to, color, 1.0, Depth::Tested);
        }
    }
}
