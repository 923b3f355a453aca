//! What is drawn for the selection and for entities, whatever the tool, and the marks that tools share.

use glam::{DVec3, Vec3, Vec3Swizzles};
use transom_codecs::map::{UNITS_PER_METRE, numbers};
use transom_core::component::{CONE, RANGE};
use transom_core::{Bounds, Depth, Id, Outline, Overlay, OverlayLine, Rgba};
use transom_interop::game::Definition;
use transom_level::{Entity, Foliage, Kind};

use super::short;
use crate::document::Document;
use crate::index::shapes::{ENTITY_RADIUS, Shape};
use crate::model::selection::FaceId;
use crate::model::units::Units;
use crate::model::viewport::Viewport;
use crate::query::{self, Marker};

pub(super) const SELECTED: Rgba = [255, 171, 41, 255];
const GENERATED: Rgba = [255, 171, 41, 170];
const SELECTED_BEHIND: Rgba = [255, 171, 41, 50];
const SELECTED_TINT: Rgba = [255, 130, 0, 44];
const ARROW: Rgba = [235, 240, 250, 200];
const CONTAINER: Rgba = [110, 190, 255, 220];
const REACH: Rgba = [255, 210, 110, 220];
const KEY_LINK: Rgba = [120, 190, 255, 230];
const PLAIN_HULL: [u8; 3] = [153; 3];
const PIVOT: Rgba = [255, 110, 220, 255];
/// An entity of an unknown class is named while its box is at least this many points wide.
const NAMED_FROM: f32 = 18.0;
/// Of a vast selection, only what is at least this many points across is marked.
const MARKED_FROM: f32 = 20.0;
/// In metres, for the trees of a selected species.
const RINGED_WITHIN: f32 = 60.0;
const MAX_RINGS: usize = 2000;

/// With no tint the selection has only its edges, and its materials can be judged.
pub(super) fn draw(
    document: &Document,
    viewport: &Viewport,
    markers: &[Marker],
    is_tinted: bool,
    overlay: &mut Overlay,
) {
    let summary = query::selection_summary(document);
    let mut marked = if summary.is_vast { prominent(document, viewport) } else { summary.affected.clone() };
    // A spline is marked by its curve.
    marked.retain(|id| !query::is_along_spline(document, *id));
    for (id, shape) in marked.iter().filter_map(|id| Some((*id, document.shapes().shape(*id)?))) {
        // Brushes show their edges, or a floor would swallow the outline of all that stands on it.
        if matches!(shape, Shape::Model { .. }) || matches!(shape, Shape::Entity(entity) if !entity.models.is_empty()) {
            overlay.outlined.push(id);
        }
        if matches!(shape, Shape::Terrain(_)) {
            overlay.wire_box(shape.bounds(), SELECTED, 1.5, Depth::Tested);
        }
        // A wall's edges are often buried in its neighbours.
        if is_tinted
            && !viewport.is_flat()
            && !summary.is_vast
            && let Some(solid) = document.shapes().solid(id)
        {
            for (index, _) in
                solid.sides().filter(|(_, plane)| plane.height_of(viewport.camera.position.as_dvec3()) > 0.0)
            {
                overlay.polygon(&corners(document, (id, index)), SELECTED_TINT, Depth::Tested);
            }
        }
        let is_on_top = viewport.is_flat() || matches!(shape, Shape::Curve(_));
        let (color, width) = if query::is_generated(document, id) { (GENERATED, 1.0) } else { (SELECTED, 2.0) };
        for [from, to] in shape.edges() {
            overlay.line(from, to, color, width, if is_on_top { Depth::OnTop } else { Depth::Tested });
            overlay.line(from, to, SELECTED_BEHIND, 1.0, Depth::OnTop);
        }
    }
    for foliage in marked.iter().filter_map(|id| document.object(*id)?.foliage()) {
        trees(document, foliage, viewport, overlay);
    }
    for id in document.selected_faces() {
        if is_tinted {
            face(document, *id, SELECTED, Depth::Tested, overlay);
        } else {
            overlay.outline(&corners(document, *id), SELECTED, 2.0, Depth::Tested);
        }
    }
    let opened = document.opened().and_then(|id| document.shapes().bounds_of(document.tree().families([id])));
    let holders =
        summary.holders.iter().filter(|(id, _)| document.object(**id).is_some_and(|own| own.spline().is_none()));
    for bounds in holders.map(|(_, (bounds, _))| *bounds).chain(opened) {
        overlay.wire_box(bounds.grown(viewport.pixel_size(bounds.center()) * 4.0), CONTAINER, 1.0, Depth::OnTop);
    }
    if let Some(extent) = summary.extent {
        if summary.is_vast {
            overlay.wire_box(Bounds::of(extent.map(DVec3::as_vec3)), SELECTED, 2.0, Depth::OnTop);
        }
        if summary
            .affected
            .iter()
            .any(|id| document.shapes().solid(*id).is_some() && !query::is_along_spline(document, *id))
        {
            dimensions(extent, query::units(document), viewport, overlay);
        }
    }
    if !summary.is_vast {
        for entity in summary.selected.iter().filter_map(|id| document.indexes().entity(*id)) {
            reach(document, entity, overlay);
        }
    }
    for ends in &summary.key_links {
        if let [Some(from), Some(to)] = ends.map(|id| document.indexes().center_of(id)) {
            arrow(from, to, viewport, overlay);
        }
    }
    if let Some(pivot) = query::custom_pivot(document) {
        cross(pivot, viewport, PIVOT, overlay);
    }
    for marker in markers {
        entity(document, marker.id, marker.position, viewport, overlay);
    }
}

/// A ring round the foot of each that is near.
fn trees(document: &Document, foliage: &Foliage, viewport: &Viewport, overlay: &mut Overlay) {
    let eye = viewport.camera.position.xz();
    let near = foliage.saplings([eye - RINGED_WITHIN, eye + RINGED_WITHIN]);
    let (species, near) = (foliage.species(), near.filter(|tree| tree.at.distance(eye) < RINGED_WITHIN));
    for tree in near.take(MAX_RINGS).filter(|tree| query::is_standing(document, &species, tree)) {
        let Some((root, _)) = document.indexes().landscape.pose_of(&tree, 0.0) else { continue };
        let ring = Overlay::circle(root + Vec3::Y * 0.3, Vec3::Y, tree.scale, 12);
        overlay.outline(&ring, SELECTED, 2.0, Depth::Tested);
        overlay.outline(&ring, SELECTED_BEHIND, 1.0, Depth::OnTop);
    }
}

/// Its head is near the start, where it is seen even if the other end is rooms away.
fn arrow(from: Vec3, to: Vec3, viewport: &Viewport, overlay: &mut Overlay) {
    let tip = from + ((to - from) * 0.55).clamp_length_max(2.0);
    let length = viewport.pixel_size(tip) * 14.0;
    overlay.line(from, to, KEY_LINK, 2.0, Depth::OnTop);
    overlay.cone(tip - (to - from).normalize_or(Vec3::Y) * length, tip, length / 3.0, KEY_LINK, Depth::OnTop);
}

/// The affected objects that are in view and look large, in id order.
fn prominent(document: &Document, viewport: &Viewport) -> Vec<Id> {
    let (frustum, eye) = (viewport.frustum(), viewport.camera.position);
    let looks_large =
        |[min, max]: [Vec3; 2]| min.distance(max) > viewport.pixel_size(eye.clamp(min, max)) * MARKED_FROM;
    let in_view = document.shapes().surfaces.matching(|bounds| frustum.touches(bounds) && looks_large(bounds));
    let mut ids = Vec::from_iter(in_view.filter(|id| document.is_affected(*id)));
    ids.sort_unstable();
    ids
}

/// Each side's length, by the lower edge that is nearest the eye.
fn dimensions([min, max]: [DVec3; 2], units: Units, viewport: &Viewport, overlay: &mut Overlay) {
    let (center, half) = (min.midpoint(max).as_vec3(), (max - min).as_vec3() / 2.0);
    let toward = viewport.camera.toward_eye(center);
    let right = viewport.camera.right().map(|lean| if lean < -1e-3 { -1.0 } else { 1.0 });
    for axis in 0..3 {
        let mut side =
            if axis == 1 { right } else { toward.map(|lean| if lean < -1e-3 { -1.0 } else { 1.0 }).with_y(-1.0) };
        side[axis] = 0.0;
        let (edge, along) = (center + side * half, Vec3::AXES[axis] * half);
        let shown = viewport.project(edge - along).zip(viewport.project(edge + along)).map(|(a, b)| a.distance(b));
        if shown.is_none_or(|length| length > 24.0) {
            overlay.labels.push((
                edge + side * viewport.pixel_size(edge) * 14.0,
                short((max[axis] - min[axis]) * units.per_metre()),
            ));
        }
    }
}

fn entity(document: &Document, id: Id, position: Vec3, viewport: &Viewport, overlay: &mut Overlay) {
    let Some(object) = document.object(id) else { return };
    let Kind::Entity(entity) = &object.kind else { return };
    let (is_selected, pixel) = (document.is_affected(id), viewport.pixel_size(position));
    let color = if is_selected { SELECTED } else { ARROW };
    let point = |direction: Vec3, overlay: &mut Overlay| {
        let along = entity.transform.orientation().as_quat() * direction * pixel;
        overlay.line(position + along * 11.0, position + along * 34.0, color, 1.5, Depth::OnTop);
        overlay.cone(position + along * 33.0, position + along * 43.0, 3.5 * pixel, color, Depth::OnTop);
    };
    if let Some(Shape::Entity(shape)) = document.shapes().shape(id)
        && let Some((bounds, class)) = shape.hull.zip(document.indexes().definition(&entity.class))
    {
        if is_selected || shape.models.is_empty() {
            hull(bounds, class, is_selected, viewport, overlay);
        }
        let is_turned = ["angle", "angles", "mangle"].iter().any(|key| entity.properties.contains_key(*key));
        if is_selected || is_turned && shape.models.is_empty() && bounds.size().max_element() / pixel >= NAMED_FROM {
            point(Vec3::NEG_Z, overlay);
        }
        return;
    }
    match document.schemas().class(&entity.class).map(|class| class.pointer) {
        Some(Some(pointer)) => point(pointer, overlay),
        Some(None) => {}
        None => {
            overlay.wire_box(Bounds::around(position, ENTITY_RADIUS), color, 1.0, Depth::Tested);
            if is_selected || 2.0 * ENTITY_RADIUS / pixel >= NAMED_FROM {
                overlay
                    .labels
                    .push((position + viewport.camera.up() * (ENTITY_RADIUS + 14.0 * pixel), entity.class.clone()));
            }
        }
    }
}

/// The box of one of a game's classes, in its colour, and named while it looks large.
fn hull(bounds: Bounds, class: &Definition, is_selected: bool, viewport: &Viewport, overlay: &mut Overlay) {
    let ([red, green, blue], pixel) = (class.color.unwrap_or(PLAIN_HULL), viewport.pixel_size(bounds.center()));
    if is_selected {
        overlay.wire_box(bounds, SELECTED, 2.0, Depth::Tested);
        overlay.wire_box(bounds, SELECTED_BEHIND, 1.0, Depth::OnTop);
    } else {
        overlay.wire_box(bounds, [red, green, blue, 255], 1.5, Depth::Tested);
        let corners = bounds.corners();
        for side in [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]] {
            overlay.polygon(&side.map(|corner| corners[corner]), [red, green, blue, 28], Depth::Tested);
        }
    }
    if is_selected || bounds.size().max_element() / pixel >= 2.0 * NAMED_FROM {
        let top = bounds.center().with_y(bounds.max.y) + viewport.camera.up() * 14.0 * pixel;
        overlay.labels.push((top, class.name.clone()));
    }
}

/// The space that an entity acts on.
fn reach(document: &Document, entity: &Entity, overlay: &mut Overlay) {
    for key in document.indexes().definition(&entity.class).into_iter().flat_map(Definition::radius_keys) {
        let Some([radius]) = entity.properties.get(key).and_then(|text| numbers(text.as_str()?)) else { continue };
        for axis in Vec3::AXES {
            let ring =
                Overlay::circle(entity.transform.position.as_vec3(), axis, (radius / UNITS_PER_METRE) as f32, 48);
            overlay.outline(&ring, REACH, 1.0, Depth::Tested);
        }
    }
    let Some(class) = document.schemas().class(&entity.class) else { return };
    let (values, placement) = (class.resolve(&entity.properties), entity.transform.matrix());
    let (position, range, first) = (Vec3::from(placement.translation), values.get(RANGE), overlay.lines.len());
    match class.outline {
        Outline::None => {}
        // Its shape has these edges.
        Outline::Box if class.body != transom_core::Body::None => {}
        Outline::Box => overlay.turned_box(&placement, REACH, 1.5, Depth::Tested),
        Outline::Sphere => {
            for axis in Vec3::AXES {
                overlay.outline(&Overlay::circle(position, axis, range, 48), REACH, 1.0, Depth::Tested);
            }
        }
        Outline::Cone => {
            let (forward, (sin, cos)) =
                (placement.transform_vector3(Vec3::NEG_Z).normalize(), (values.get(CONE).to_radians() / 2.0).sin_cos());
            let rim = Overlay::circle(position + forward * range * cos, forward, range * sin, 48);
            overlay.outline(&rim, REACH, 1.0, Depth::Tested);
            rim.iter().step_by(6).for_each(|point| overlay.line(position, *point, REACH, 1.0, Depth::Tested));
        }
    }
    let behind =
        overlay.lines[first..].iter().map(|line| OverlayLine { color: SELECTED_BEHIND, depth: Depth::OnTop, ..*line });
    overlay.lines.extend(behind.collect::<Vec<_>>());
}

pub(super) fn corners(document: &Document, (id, face): FaceId) -> Vec<Vec3> {
    let solid = document.shapes().solid(id).filter(|solid| face < solid.faces.len());
    solid.into_iter().flat_map(|solid| solid.polygon(face)).map(DVec3::as_vec3).collect()
}

pub(super) fn face(document: &Document, face: FaceId, color: Rgba, depth: Depth, overlay: &mut Overlay) {
    let (corners, [r, g, b, _]) = (corners(document, face), color);
    overlay.polygon(&corners, [r, g, b, 36], depth);
    overlay.outline(&corners, color, 2.0, depth);
}

pub(super) fn cross(point: DVec3, viewport: &Viewport, color: Rgba, overlay: &mut Overlay) {
    let point = point.as_vec3();
    for along in Vec3::AXES.map(|axis| axis * viewport.pixel_size(point) * 12.0) {
        overlay.line(point - along, point + along, color, 2.0, Depth::OnTop);
    }
}

/// A handle, with a dark rim so that it shows on any material.
pub(super) fn dot(point: Vec3, viewport: &Viewport, color: Rgba, overlay: &mut Overlay) {
    for (radius, color) in [(5.5, [20, 22, 26, 255]), (4.0, color)] {
        let circle = Overlay::circle(point, viewport.camera.forward(), viewport.pixel_size(point) * radius, 10);
        overlay.polygon(&circle, color, Depth::OnTop);
    }
}
