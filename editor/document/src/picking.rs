//! What lies under the pointer.

use glam::{DVec3, Vec2, Vec3};
use transom_formats::{Bounds, Id};
use transom_geometry::{Camera, Frustum, Ray, RayHit};

use crate::shapes::Shape;
use crate::{Document, FaceId};

/// More icons than this would only hide the level.
const MAX_MARKERS: usize = 200;
/// In metres for each point.
const CROWDED_FROM: f32 = 0.06;
/// How near an edge the pointer must be, in points.
const EDGE_REACH: f32 = 6.0;
/// How near a corner it must be to snap there.
const CORNER_REACH: f32 = 16.0;

/// A camera and the size of its picture, in interface points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub camera: Camera,
    pub size: Vec2,
    /// How long clips have been playing, so that a figure is picked in the pose that it shows.
    pub time: f64,
}

impl Viewport {
    pub fn ray(&self, pixel: Vec2) -> Ray {
        self.camera.ray(pixel, self.size)
    }

    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        self.camera.project(point, self.size)
    }

    pub fn pixel_size(&self, point: Vec3) -> f32 {
        self.camera.pixel_size(point, self.size)
    }

    /// Orthographic.
    pub fn is_flat(&self) -> bool {
        self.camera.flat_height.is_some()
    }

    /// The world axis that it most nearly looks along.
    pub fn depth_axis(&self) -> usize {
        self.camera.forward().abs().max_position()
    }

    pub(crate) fn frustum(&self) -> Frustum {
        self.camera.frustum_of([Vec2::ZERO, self.size], self.size)
    }

    fn frustum_around(&self, pixel: Vec2, reach: f32) -> Frustum {
        self.camera.frustum_of([pixel - reach, pixel + reach], self.size)
    }

    /// A point in front of everything, for drawing at a pixel.
    pub(crate) fn in_front(&self, pixel: Vec2) -> Vec3 {
        self.ray(pixel).at(if self.is_flat() { 64.0 } else { 1.0 })
    }

    pub(crate) fn depth_of(&self, point: Vec3) -> f32 {
        (point - self.camera.position).dot(self.camera.forward())
    }

    /// The point of a segment that shows nearest a pixel, and how many points away it shows.
    pub(crate) fn nearest_on(&self, [from, to]: [Vec3; 2], pixel: Vec2) -> Option<(Vec3, f32)> {
        let along = self.ray(pixel).along_line(from, (to - from).try_normalize()?).unwrap_or(0.0);
        let point = from.lerp(to, (along / from.distance(to)).clamp(0.0, 1.0));
        Some((point, self.project(point)?.distance(pixel)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub id: Id,
    pub point: Vec3,
    pub normal: Vec3,
    /// Of a brush.
    pub face: Option<usize>,
}

impl Hit {
    pub fn face_id(&self) -> Option<FaceId> {
        self.face.map(|face| (self.id, face))
    }
}

/// An entity's icon on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub id: Id,
    pub position: Vec3,
    pub pixel: Vec2,
}

impl Marker {
    pub const RADIUS: f32 = 13.0;
}

impl Document {
    /// Whether a tool may change it.
    pub(crate) fn is_editable(&self, id: Id) -> bool {
        self.owns(id) && self.is_seen(id) && !self.is_locked(id)
    }

    fn hit(&self, id: Id, ray: &Ray, time: f64) -> Option<(f32, Hit)> {
        let (RayHit { distance, normal }, face) = self.shape(id)?.cast(ray, time)?;
        Some((distance, Hit { id, point: ray.at(distance), normal, face }))
    }

    /// The nearest surface along a ray, of those that show and that `counts`. A volume counts only while selected.
    pub fn cast(&self, ray: &Ray, time: f64, counts: impl Fn(Id) -> bool) -> Option<Hit> {
        self.cast_with_volumes(ray, time, |id| (!self.is_volume(id) || self.is_affected(id)) && counts(id))
    }

    /// Whether a ray meets anything but one object within some distance, whatever is hidden or selected.
    pub(crate) fn meets_other_than(&self, own: Id, ray: &Ray, reach: f32) -> bool {
        let mut near = self.shapes.surfaces.crossed(ray, reach).filter(|id| *id != own && !self.is_volume(*id));
        near.any(|id| self.hit(id, ray, 0.0).is_some_and(|(distance, _)| distance <= reach))
    }

    pub(crate) fn cast_with_volumes(&self, ray: &Ray, time: f64, counts: impl Fn(Id) -> bool) -> Option<Hit> {
        let blocks = |id: Id| self.is_seen(id) && counts(id);
        let mut nearest: Option<(f32, Hit)> = None;
        for (entry, id) in self.shapes.surfaces.along(ray, f32::MAX).into_iter().filter(|(_, id)| blocks(*id)) {
            if nearest.is_some_and(|(distance, _)| distance < entry) {
                break;
            }
            // Of faces in one plane, the selected one wins.
            let wins = |distance: f32| {
                nearest.is_none_or(|(best, _)| distance < best || distance == best && self.is_affected(id))
            };
            nearest = self.hit(id, ray, time).filter(|(distance, _)| wins(*distance)).or(nearest);
        }
        nearest.map(|(_, hit)| hit)
    }

    /// At most `reach`. The brushes within `subject` are what is to be seen, and no walls.
    pub fn distance_to_wall(&self, ray: &Ray, reach: f32, subject: Bounds) -> f32 {
        let is_part = |corner: &DVec3| subject.distance_to(corner.as_vec3()) < 0.01;
        let walls = self.shapes.surfaces.crossed(ray, reach).filter(|id| self.is_seen(*id) && !self.is_volume(*id));
        let walls = walls.filter_map(|id| self.solid(id)).filter(|solid| !solid.extent().iter().all(is_part));
        walls.filter_map(|solid| solid.cast(ray)).map(|(hit, _)| hit.distance).fold(reach, f32::min)
    }

    /// Whether a point is in sight from the camera. In an orthographic view everything is.
    fn is_in_sight(&self, viewport: &Viewport, point: Vec3, slack: f32) -> bool {
        let Some(pixel) = viewport.project(point).filter(|_| !viewport.is_flat()) else { return true };
        let (ray, depth) = (viewport.ray(pixel), viewport.depth_of(point) - slack);
        let hides = |id: Id| {
            self.solid(id).is_some()
                && self.hit(id, &ray, viewport.time).is_some_and(|(_, hit)| viewport.depth_of(hit.point) <= depth)
                && self.is_seen(id)
                && !self.is_volume(id)
        };
        !self.shapes.surfaces.crossed(&ray, ray.origin.distance(point)).any(hides)
    }

    /// The entities whose icons show, nearest first: those in view that are selected or that no brush hides.
    pub fn markers(&self, viewport: &Viewport) -> Vec<Marker> {
        let (frustum, eye) = (viewport.frustum(), viewport.camera.position);
        let marker = |id| {
            let position = self.shape(id).filter(|_| self.is_seen(id))?.bounds().center();
            Some(Marker { id, position, pixel: viewport.project(position)? })
        };
        let mut markers: Vec<_> =
            self.shapes.entities.matching(|bounds| frustum.touches(bounds)).filter_map(marker).collect();
        markers.sort_by(|a, b| {
            a.position.distance_squared(eye).total_cmp(&b.position.distance_squared(eye)).then(a.id.cmp(&b.id))
        });
        // From afar, a drawing would be buried under them.
        if viewport.is_flat() && viewport.pixel_size(eye) > CROWDED_FROM && markers.len() > MAX_MARKERS / 8 {
            markers.retain(|marker| self.is_affected(marker.id));
        }
        markers.truncate(MAX_MARKERS);
        markers.retain(|marker| self.is_affected(marker.id) || self.is_in_sight(viewport, marker.position, 0.6));
        markers
    }

    /// The volumes that have an edge in sight by a pixel.
    fn volumes_at(&self, viewport: &Viewport, pixel: Vec2) -> Vec<Hit> {
        let frustum = viewport.frustum_around(pixel, EDGE_REACH);
        let by_edge = |id: Id| {
            let near = self.shape(id)?.edges().filter_map(|edge| viewport.nearest_on(edge, pixel));
            let (point, distance) = near
                .filter(|(point, distance)| *distance <= EDGE_REACH && self.is_in_sight(viewport, *point, 0.05))
                .min_by(|a, b| a.1.total_cmp(&b.1))?;
            let face = self.hit(id, &viewport.ray(pixel), viewport.time).and_then(|(_, hit)| hit.face);
            Some((distance, Hit { id, point, normal: Vec3::Y, face }))
        };
        let volumes = self
            .shapes
            .surfaces
            .matching(|bounds| frustum.touches(bounds))
            .filter(|id| self.is_volume(*id) && self.is_seen(*id));
        sorted(volumes.filter_map(by_edge).collect())
    }

    /// With no depth to go by, the smallest comes first: else a ceiling would hide a whole room.
    fn surfaces_by_size(&self, viewport: &Viewport, pixel: Vec2) -> Vec<Hit> {
        let ray = viewport.ray(pixel);
        let sized = |(_, id): (f32, Id)| {
            let (size, depth) = (self.shape(id)?.bounds().size(), viewport.depth_axis());
            let (distance, hit) = self.hit(id, &ray, viewport.time).filter(|_| self.is_seen(id))?;
            Some((size[(depth + 1) % 3] * size[(depth + 2) % 3] * (1.0 + distance * 1e-6), hit))
        };
        sorted(self.shapes.surfaces.along(&ray, f32::MAX).into_iter().filter_map(sized).collect())
    }

    /// Everything under a pixel that is not locked: icons, then the edges of volumes, then surfaces from near to far.
    pub fn under(&self, viewport: &Viewport, pixel: Vec2) -> impl Iterator<Item = Hit> {
        let icons = self.markers(viewport).into_iter().filter(|marker| marker.pixel.distance(pixel) <= Marker::RADIUS);
        let icon =
            |it: Marker| (it.pixel.distance(pixel), Hit { id: it.id, point: it.position, normal: Vec3::Y, face: None });
        let mut first = sorted(icons.map(icon).collect());
        let is_flat = viewport.is_flat();
        first.extend(if is_flat { self.surfaces_by_size(viewport, pixel) } else { self.volumes_at(viewport, pixel) });
        let (ray, time, mut passed) =
            (viewport.ray(pixel), viewport.time, Vec::from_iter(first.iter().map(|hit| hit.id)));
        let rest = std::iter::from_fn(move || {
            self.cast(&ray, time, |id| !is_flat && !passed.contains(&id)).inspect(|hit| passed.push(hit.id))
        });
        first.into_iter().chain(rest).filter(|hit| !self.is_locked(hit.id))
    }

    /// What clicks could select under a pixel, each once.
    pub fn units_under(&self, viewport: &Viewport, pixel: Vec2) -> Vec<Id> {
        let mut seen = std::collections::HashSet::new();
        self.under(viewport, pixel).take(64).map(|hit| self.unit_of(hit.id)).filter(|unit| seen.insert(*unit)).collect()
    }

    /// Selects the next object under a pixel, behind or in front of the one that is selected.
    pub fn step_selection(&mut self, viewport: &Viewport, pixel: Vec2, deeper: bool) {
        let ids = self.units_under(viewport, pixel);
        let current = ids.iter().position(|id| self.selection().contains(id));
        let next = current.map_or(0, |current| if deeper { current + 1 } else { current.saturating_sub(1) });
        if let Some(id) = ids.get(next) {
            self.select([*id]);
        }
    }

    /// What clicks could select that lies wholly inside a rectangle of pixels.
    pub fn within(&self, viewport: &Viewport, corners: [Vec2; 2]) -> Vec<Id> {
        let frustum = viewport.camera.frustum_of(corners, viewport.size);
        let near = [&self.shapes.surfaces, &self.shapes.entities]
            .map(|index| index.matching(|bounds| frustum.touches(bounds)));
        let inside = |id: Id| match self.shape(id) {
            Some(Shape::Brush { solid, .. }) => {
                solid.vertices.iter().all(|vertex| frustum.contains([vertex.as_vec3(); 2]))
            }
            Some(shape @ Shape::Entity(_)) => frustum.contains([shape.bounds().center(); 2]),
            other => other.is_none_or(|shape| frustum.contains(shape.bounds().into())),
        };
        let shown = near.into_iter().flatten().filter(|id| self.is_seen(*id) && self.shape(*id).is_some());
        let units: std::collections::BTreeSet<Id> = shown.map(|id| self.unit_of(id)).collect();
        units.into_iter().filter(|unit| self.tree.families([*unit]).into_iter().all(inside)).collect()
    }

    /// The brush corner in sight that shows nearest a pixel, if any is near.
    pub fn corner_near(&self, viewport: &Viewport, pixel: Vec2, counts: impl Fn(Id) -> bool) -> Option<DVec3> {
        let frustum = viewport.frustum_around(pixel, CORNER_REACH);
        let ids = self
            .shapes
            .surfaces
            .matching(|bounds| frustum.touches(bounds))
            .filter(|id| self.is_seen(*id) && counts(*id));
        let corners = ids.filter_map(|id| self.solid(id)).flat_map(|solid| &solid.vertices);
        let shown = corners.filter_map(|corner| Some((viewport.project(corner.as_vec3())?.distance(pixel), *corner)));
        let mut near: Vec<_> = shown.filter(|(distance, _)| *distance <= CORNER_REACH).collect();
        near.sort_by(|a, b| {
            a.0.total_cmp(&b.0).then(viewport.depth_of(a.1.as_vec3()).total_cmp(&viewport.depth_of(b.1.as_vec3())))
        });
        let is_unblocked = |corner: &DVec3| {
            let blocker =
                viewport.project(corner.as_vec3()).and_then(|at| self.cast(&viewport.ray(at), viewport.time, &counts));
            viewport.is_flat()
                || blocker.is_none_or(|hit| viewport.depth_of(hit.point) + 0.1 > viewport.depth_of(corner.as_vec3()))
        };
        near.into_iter().map(|(_, corner)| corner).find(is_unblocked)
    }
}

fn sorted(mut hits: Vec<(f32, Hit)>) -> Vec<Hit> {
    hits.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id)));
    hits.into_iter().map(|(_, hit)| hit).collect()
}
