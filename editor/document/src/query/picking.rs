//! What lies under the pointer.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DVec3, Vec2, Vec3};
use transom_core::{Bounds, Id};
use transom_geometry::Ray;

use super::selection;
use crate::document::Document;
use crate::index::shapes::Shape;
use crate::model::selection::FaceId;
use crate::model::snapping::Snapping;
use crate::model::viewport::{Hit, Viewport};

/// More icons than this would only hide the level.
const MAX_MARKERS: usize = 200;
/// In metres for each point.
const CROWDED_FROM: f32 = 0.06;
/// How near an edge the pointer must be, in points.
const EDGE_REACH: f32 = 6.0;
/// How near a corner it must be to snap there.
const CORNER_REACH: f32 = 16.0;
/// With nothing under the pointer, things are put this many metres away.
const ARMS_LENGTH: f32 = 8.0;

/// An entity's icon on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub id: Id,
    pub position: Vec3,
    pub pixel: Vec2,
}

impl Marker {
    pub const RADIUS: f32 = 13.0;
    /// In metres. Further away only a selected entity has one.
    pub const REACH: f32 = 100.0;
}

/// The nearest surface along a ray, of those that show and that `counts`. A volume counts only while selected.
pub fn cast(document: &Document, ray: &Ray, time: f64, counts: impl Fn(Id) -> bool) -> Option<Hit> {
    cast_with_volumes(document, ray, time, |id| {
        (!document.shapes().is_volume(id) || document.is_affected(id)) && counts(id)
    })
}

pub(crate) fn cast_with_volumes(document: &Document, ray: &Ray, time: f64, counts: impl Fn(Id) -> bool) -> Option<Hit> {
    let blocks = |id: Id| document.is_seen(id) && counts(id);
    let mut nearest: Option<(f32, Hit)> = None;
    for (entry, id) in document.shapes().surfaces.along(ray, f32::MAX).into_iter().filter(|(_, id)| blocks(*id)) {
        if nearest.is_some_and(|(distance, _)| distance < entry) {
            break;
        }
        // Of faces in one plane, the selected one wins.
        let wins = |distance: f32| {
            nearest.is_none_or(|(best, _)| distance < best || distance == best && document.is_affected(id))
        };
        nearest = document.shapes().hit(id, ray, time).filter(|(distance, _)| wins(*distance)).or(nearest);
    }
    nearest.map(|(_, hit)| hit)
}

/// At most `reach`. The brushes within `subject` are what is to be seen, and no walls.
pub fn distance_to_wall(document: &Document, ray: &Ray, reach: f32, subject: Bounds) -> f32 {
    let is_part = |corner: &DVec3| subject.distance_to(corner.as_vec3()) < 0.01;
    let walls = document
        .shapes()
        .surfaces
        .crossed(ray, reach)
        .filter(|id| document.is_seen(*id) && !document.shapes().is_volume(*id));
    let walls = walls.filter_map(|id| document.shapes().solid(id)).filter(|solid| !solid.extent().iter().all(is_part));
    walls.filter_map(|solid| solid.cast(ray)).map(|(hit, _)| hit.distance).fold(reach, f32::min)
}

/// Whether a camera there would be in a brush or under terrain, or within `margin` of that.
pub fn is_buried(document: &Document, point: Vec3, margin: f32) -> bool {
    let near = document.shapes().surfaces.overlapping(Bounds::around(point, margin).into());
    let holds = |id: Id| match document.shapes().shape(id) {
        Some(Shape::Brush { solid, is_volume: false }) => {
            solid.sides().all(|(_, plane)| plane.height_of(point.as_dvec3()) < f64::from(margin))
        }
        _ => false,
    };
    let is_wall = |id: &Id| {
        document.object(*id).and_then(|object| object.brush()).is_some_and(|brush| brush.content().collides())
    };
    near.filter(|id| document.is_seen(*id)).filter(is_wall).any(holds) || is_under_terrain(document, point, margin)
}

/// A point less than `margin` over the terrain counts as under it.
pub fn is_under_terrain(document: &Document, point: Vec3, margin: f32) -> bool {
    let is_under = |(id, _)| {
        let from_above = |shape: &Shape| {
            let origin = point.with_y(shape.bounds().max.y + 1.0);
            Some(origin.y - shape.cast(&Ray { origin, direction: Vec3::NEG_Y }, 0.0)?.0.distance)
        };
        document.shapes().shape(id).and_then(from_above).is_some_and(|ground| point.y < ground + margin)
    };
    document.indexes().landscape.terrains().any(is_under)
}

/// Whether a point is in sight from the camera. In an orthographic view everything is.
pub(crate) fn is_in_sight(document: &Document, viewport: &Viewport, point: Vec3, slack: f32) -> bool {
    if viewport.is_flat() {
        return true;
    }
    let Some(pixel) = viewport.project(point) else { return true };
    let (ray, depth) = (viewport.ray(pixel), viewport.depth_of(point) - slack);
    let hides = |id: Id| {
        document.shapes().solid(id).is_some()
            && document
                .shapes()
                .hit(id, &ray, viewport.time)
                .is_some_and(|(_, hit)| viewport.depth_of(hit.point) <= depth)
            && document.is_seen(id)
            && !document.shapes().is_volume(id)
    };
    !document.shapes().surfaces.crossed(&ray, ray.origin.distance(point)).any(hides)
}

/// What the name of a game's class begins with, such as `monster`.
pub fn class_family(class: &str) -> &str {
    class.trim_start_matches('_').split('_').next().unwrap_or_default()
}

/// Its group in the palette.
fn icon_kind<'a>(document: &'a Document, class: &'a str) -> &'a str {
    document.schemas().class(class).map_or_else(|| class_family(class), |class| &class.group)
}

/// The kinds that icons are filtered by, each with its number of entities.
pub fn icon_kinds(document: &Document) -> BTreeMap<&str, usize> {
    let mut kinds = BTreeMap::new();
    for (class, users) in &document.indexes().usage.classes {
        *kinds.entry(icon_kind(document, class)).or_default() += users.len();
    }
    kinds
}

/// The entities whose icons show, nearest first: those in view that are selected or that no brush hides.
pub fn markers(document: &Document, viewport: &Viewport) -> Vec<Marker> {
    let (frustum, eye) = (viewport.frustum(), viewport.camera.position);
    let marker = |id| {
        let position = document.shapes().shape(id)?.bounds().center();
        Some(Marker { id, position, pixel: viewport.project(position)? })
    };
    let is_near = |[min, max]: [Vec3; 2]| viewport.is_flat() || Bounds { min, max }.distance_to(eye) < Marker::REACH;
    let near = document.shapes().entities.matching(|bounds| is_near(bounds) && frustum.touches(bounds));
    let in_view =
        |id: &Id| document.shapes().entities.get(*id).is_some_and(|own| !is_near(own) && frustum.touches(own));
    let far = document.selection().iter().copied().take(MAX_MARKERS).filter(in_view);
    let is_wanted = |id: &Id| {
        let (indexes, is_selected) = (document.indexes(), document.selection().contains(id));
        let kind = indexes.entity(*id).map_or("", |entity| icon_kind(document, &entity.class));
        document.is_seen(*id) && (is_selected || indexes.visibility.shows_icons_of(kind))
    };
    let mut markers = Vec::from_iter(near.chain(far).filter(is_wanted).filter_map(marker));
    markers.sort_by(|a, b| {
        a.position.distance_squared(eye).total_cmp(&b.position.distance_squared(eye)).then(a.id.cmp(&b.id))
    });
    // From afar, a drawing would be buried under them.
    if viewport.is_flat() && viewport.pixel_size(eye) > CROWDED_FROM && markers.len() > MAX_MARKERS / 8 {
        markers.retain(|marker| document.is_affected(marker.id));
    }
    markers.truncate(MAX_MARKERS);
    markers.retain(|marker| document.is_affected(marker.id) || is_in_sight(document, viewport, marker.position, 0.6));
    markers
}

/// The volumes that have an edge in sight by a pixel.
fn volumes_at(document: &Document, viewport: &Viewport, pixel: Vec2) -> Vec<Hit> {
    let frustum = viewport.frustum_around(pixel, EDGE_REACH);
    let by_edge = |id: Id| {
        let near = document.shapes().shape(id)?.edges().filter_map(|edge| viewport.nearest_on(edge, pixel));
        let (point, distance) = near
            .filter(|(point, distance)| *distance <= EDGE_REACH && is_in_sight(document, viewport, *point, 0.05))
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        let face = document.shapes().hit(id, &viewport.ray(pixel), viewport.time).and_then(|(_, hit)| hit.face);
        Some((distance, Hit { id, point, normal: Vec3::Y, face }))
    };
    let volumes = document
        .shapes()
        .surfaces
        .matching(|bounds| frustum.touches(bounds))
        .filter(|id| document.shapes().is_volume(*id) && document.is_seen(*id));
    sorted(volumes.filter_map(by_edge).collect())
}

/// With no depth to go by, the smallest comes first: else a ceiling would hide a whole room.
fn surfaces_by_size(document: &Document, viewport: &Viewport, pixel: Vec2) -> Vec<Hit> {
    let ray = viewport.ray(pixel);
    let sized = |(_, id): (f32, Id)| {
        let (size, depth) = (document.shapes().shape(id)?.bounds().size(), viewport.depth_axis());
        let (distance, hit) = document.shapes().hit(id, &ray, viewport.time)?;
        Some((size[(depth + 1) % 3] * size[(depth + 2) % 3] * (1.0 + distance * 1e-6), hit))
    };
    sorted(
        document
            .shapes()
            .surfaces
            .along(&ray, f32::MAX)
            .into_iter()
            .filter(|(_, id)| document.is_seen(*id))
            .filter_map(sized)
            .collect(),
    )
}

/// Everything under a pixel that is not locked: icons, then the edges of volumes, then surfaces from near to far.
pub fn hits_under<'a>(document: &'a Document, viewport: &Viewport, pixel: Vec2) -> impl Iterator<Item = Hit> + use<'a> {
    let icons = markers(document, viewport).into_iter().filter(|marker| marker.pixel.distance(pixel) <= Marker::RADIUS);
    let icon = |icon: Marker| {
        (icon.pixel.distance(pixel), Hit { id: icon.id, point: icon.position, normal: Vec3::Y, face: None })
    };
    let mut first = sorted(icons.map(icon).collect());
    let is_flat = viewport.is_flat();
    let mut by_edge = volumes_at(document, viewport, pixel);
    if is_flat {
        by_edge.retain(|hit| matches!(document.shapes().shape(hit.id), Some(Shape::Curve(_))));
        by_edge.extend(surfaces_by_size(document, viewport, pixel));
    }
    first.extend(by_edge);
    let (ray, time, mut passed) = (viewport.ray(pixel), viewport.time, Vec::from_iter(first.iter().map(|hit| hit.id)));
    let rest = std::iter::from_fn(move || {
        cast(document, &ray, time, |id| !is_flat && !passed.contains(&id)).inspect(|hit| passed.push(hit.id))
    });
    first.into_iter().chain(rest).filter(|hit| !document.indexes().is_locked(hit.id))
}

/// What clicks could select that lies wholly inside a rectangle of pixels.
pub fn objects_within(document: &Document, viewport: &Viewport, corners: [Vec2; 2]) -> Vec<Id> {
    let frustum = viewport.camera.frustum_of(corners, viewport.size);
    let near = [&document.shapes().surfaces, &document.shapes().entities]
        .map(|index| index.matching(|bounds| frustum.touches(bounds)));
    let inside = |id: Id| match document.shapes().shape(id) {
        Some(Shape::Brush { solid, .. }) => solid.vertices.iter().all(|vertex| frustum.contains([vertex.as_vec3(); 2])),
        Some(shape @ Shape::Entity(_)) => frustum.contains([shape.bounds().center(); 2]),
        other => other.is_none_or(|shape| frustum.contains(shape.bounds().into())),
    };
    let shown = near.into_iter().flatten().filter(|id| document.is_seen(*id) && document.shapes().shape(*id).is_some());
    let units: std::collections::BTreeSet<Id> = shown.map(|id| selection::unit_of(document, id)).collect();
    units.into_iter().filter(|unit| document.tree().families([*unit]).into_iter().all(inside)).collect()
}

/// The brush corner in sight that shows nearest a pixel, if any is near.
pub fn corner_near(
    document: &Document,
    viewport: &Viewport,
    pixel: Vec2,
    counts: impl Fn(Id) -> bool,
) -> Option<DVec3> {
    let frustum = viewport.frustum_around(pixel, CORNER_REACH);
    let ids = document
        .shapes()
        .surfaces
        .matching(|bounds| frustum.touches(bounds))
        .filter(|id| document.is_seen(*id) && counts(*id));
    let corners = ids.filter_map(|id| document.shapes().solid(id)).flat_map(|solid| &solid.vertices);
    let shown = corners.filter_map(|corner| Some((viewport.project(corner.as_vec3())?.distance(pixel), *corner)));
    let mut near: Vec<_> = shown.filter(|(distance, _)| *distance <= CORNER_REACH).collect();
    near.sort_by(|a, b| {
        a.0.total_cmp(&b.0).then(viewport.depth_of(a.1.as_vec3()).total_cmp(&viewport.depth_of(b.1.as_vec3())))
    });
    let is_unblocked = |corner: &DVec3| {
        let blocker =
            viewport.project(corner.as_vec3()).and_then(|at| cast(document, &viewport.ray(at), viewport.time, &counts));
        viewport.is_flat()
            || blocker.is_none_or(|hit| viewport.depth_of(hit.point) + 0.1 > viewport.depth_of(corner.as_vec3()))
    };
    near.into_iter().map(|(_, corner)| corner).find(is_unblocked)
}

fn sorted(mut hits: Vec<(f32, Hit)>) -> Vec<Hit> {
    hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    hits.into_iter().map(|(_, hit)| hit).collect()
}

/// The snapped point under a pixel and the normal there: on a surface, else on the ground grid, else in the air.
pub fn spot_under(
    document: &Document,
    viewport: &Viewport,
    pixel: Vec2,
    snapping: Snapping,
    ignored: Option<Id>,
) -> (DVec3, Vec3) {
    let ray = viewport.ray(pixel);
    let is_ignored = |id: Id| ignored.is_some_and(|ignored| id == ignored || document.indexes().is_inside(id, ignored));
    if let Some(hit) = cast(document, &ray, viewport.time, |id| !is_ignored(id) && !document.shapes().is_volume(id)) {
        return (document.shapes().snapped_on(&hit, snapping), hit.normal);
    }
    let normal = if viewport.is_flat() { -ray.direction } else { Vec3::Y };
    let is_near = |point: &Vec3| viewport.is_flat() || point.distance(ray.origin) < 50.0 + 20.0 * ray.origin.y.abs();
    let point = ray.on_plane(Vec3::ZERO, normal).filter(is_near).unwrap_or(ray.at(ARMS_LENGTH));
    (snapping.point(point.as_dvec3()), normal)
}

/// What a spline's point can rest on: not water, nor what `spline` makes, and terrain as it is without roads and rivers.
pub(crate) fn ground_for_spline(document: &Document, ray: &Ray, spline: Option<Id>) -> Option<Hit> {
    let holds = |id: Id| {
        Some(document.tree().source_of(id)) != spline
            && document.object(id).is_some_and(|object| {
                object.terrain().is_none() && object.brush().is_none_or(|brush| brush.content().collides())
            })
    };
    let terrains = document.indexes().landscape.terrains().filter(|(id, _)| document.is_seen(*id));
    let on_terrain = terrains.filter_map(|(id, _)| {
        let (distance, normal) = document.level().get(id)?.terrain()?.cast(ray.origin, ray.direction)?;
        Some(Hit { id, point: ray.at(distance), normal, face: None })
    });
    let hits = on_terrain.chain(cast(document, ray, 0.0, holds));
    hits.min_by(|a, b| a.point.distance(ray.origin).total_cmp(&b.point.distance(ray.origin)))
}

/// The floor under a point, or the point itself if there is none.
pub fn floor_under(document: &Document, point: Vec3) -> Vec3 {
    let down = transom_geometry::Ray { origin: point + Vec3::Y * 0.05, direction: Vec3::NEG_Y };
    cast(document, &down, 0.0, |id| !document.shapes().is_volume(id)).map_or(point, |hit| hit.point)
}

/// The faces that lie in a face's plane and are joined to it through touching brushes.
pub fn coplanar_surface(document: &Document, start: FaceId) -> BTreeSet<FaceId> {
    let outline = |(id, face): FaceId| {
        Some(Bounds::of(document.shapes().solid(id)?.polygon(face).map(DVec3::as_vec3)).grown(0.005))
    };
    let (mut found, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(face) = pending.pop() {
        let Some(bounds) = outline(face) else { continue };
        if !found.insert(face) {
            continue;
        }
        let near = document.shapes().surfaces.overlapping(bounds.into()).filter(|id| document.is_editable(*id));
        let touches = |other| bounds.touches(other);
        pending
            .extend(document.shapes().coplanar_faces(start, near).filter(|face| outline(*face).is_some_and(touches)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::units_under;
    use crate::testing::{cube, document, viewport};

    #[test]
    fn hits_come_near_to_far_and_skip_what_is_hidden() {
        let (mut document, viewport) = (document([cube(4.0), cube(0.0)]), viewport());
        assert_eq!(units_under(&document, &viewport, viewport.size / 2.0), [Id(2), Id(1)]);
        document.set_hidden(vec![Id(2)], true);
        assert_eq!(units_under(&document, &viewport, viewport.size / 2.0), [Id(1)]);
    }
}
