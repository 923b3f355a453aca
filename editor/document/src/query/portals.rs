//! Pointing at what shows through open portals.

use std::f32::consts::PI;

use glam::{Affine3A, Vec2, Vec3};
use transom_core::component::{HEIGHT, LINKED, PORTAL_HEIGHT, PORTAL_WIDTH, WIDTH, portal_half_size};
use transom_core::{Bounds, Component, Id};
use transom_geometry::Ray;

use super::picking::{Marker, hits_under, is_in_sight, markers};
use super::selection;
use crate::checks::logic::portals_linked_to;
use crate::document::Document;
use crate::model::viewport::{Hit, Viewport};

/// No click goes through more portals.
const MAX_HOPS: usize = 4;
/// A click this many metres from an opening's edge, or nearer, picks the portal itself.
const RIM: f32 = 0.1;
/// A portal lies in its wall, and wins against it by this many metres.
const SLACK: f32 = 0.05;

/// One that faces the camera.
struct OpenPortal {
    id: Id,
    /// From its own axes, in which it faces +Z.
    placement: Affine3A,
    half: Vec2,
    /// The view through it.
    beyond: Viewport,
}

impl OpenPortal {
    fn new(document: &Document, viewport: &Viewport, id: Id) -> Option<Self> {
        let indexes = document.indexes();
        let usual = [PORTAL_WIDTH, PORTAL_HEIGHT]
            .map(|key| document.schemas().settings.get(key, &document.level().settings.properties));
        let end = |id: Id| {
            let (entity, class) = indexes.entity(id).zip(indexes.class_of(id))?;
            let (transform, own) = (entity.transform, [WIDTH, HEIGHT].map(|key| class.get(key, &entity.properties)));
            let placement =
                Affine3A::from_rotation_translation(transform.orientation().as_quat(), transform.position.as_vec3());
            (class.has(Component::Portal) && class.starts_enabled(&entity.properties))
                .then(|| (placement, portal_half_size(own, usual)))
        };
        let (placement, half) = end(id)?;
        if placement.inverse().transform_point3(viewport.camera.position).z <= 0.0
            || !viewport.frustum().touches(Bounds::around(placement.translation.into(), half.length()).into())
        {
            return None;
        }
        let partners = indexes.entity(id)?.link(LINKED.name()).into_iter().chain(portals_linked_to(indexes, id));
        let (exit, exit_half) = partners.filter(|other| *other != id).find_map(end)?;
        let passage = exit * Affine3A::from_rotation_y(PI) * placement.inverse();
        let ((_, rotation, translation), normal) =
            (passage.to_scale_rotation_translation(), exit.transform_vector3(Vec3::Z));
        let clip_plane = Some(normal.extend(-normal.dot(exit.translation.into()) - SLACK));
        let beyond = Viewport { camera: viewport.camera.moved(rotation, translation), clip_plane, ..*viewport };
        Some(Self { id, placement, half: half.min(exit_half), beyond })
    }

    /// Where a ray meets it or its rim, and how far inside its edge that is.
    fn entered_by(&self, ray: &Ray) -> Option<(Vec3, f32)> {
        let point = ray.on_plane(self.placement.translation.into(), self.placement.transform_vector3(Vec3::Z))?;
        let inset = (self.half - self.placement.inverse().transform_point3(point).truncate().abs()).min_element();
        (inset >= -RIM).then_some((point, inset))
    }
}

fn open_portals(document: &Document, viewport: &Viewport) -> Vec<OpenPortal> {
    let classes = document.schemas().classes.iter().filter(|class| class.has(Component::Portal) && !viewport.is_flat());
    let portals = classes.filter_map(|class| document.indexes().usage.classes.get(class.name.as_str())).flatten();
    portals.filter(|id| document.is_seen(**id)).filter_map(|id| OpenPortal::new(document, viewport, *id)).collect()
}

/// A viewport, and those that its portals show.
pub(crate) fn views(document: &Document, viewport: &Viewport) -> Vec<Viewport> {
    [*viewport].into_iter().chain(open_portals(document, viewport).into_iter().map(|portal| portal.beyond)).collect()
}

/// The view that a click on a pixel lands in, and the portal if it lands on one's rim.
fn follow_click(document: &Document, mut viewport: Viewport, pixel: Vec2) -> (Viewport, Option<Hit>) {
    for _ in 0..MAX_HOPS {
        let ray = viewport.ray(pixel);
        let entered =
            open_portals(document, &viewport).into_iter().filter_map(|own| Some((own.entered_by(&ray)?, own)));
        let Some(((point, inset), portal)) =
            entered.min_by(|a, b| viewport.depth_of(a.0.0).total_cmp(&viewport.depth_of(b.0.0)))
        else {
            break;
        };
        let is_in_front = |hit: Hit| hit.point.distance(ray.origin) < point.distance(ray.origin) - SLACK;
        if markers(document, &viewport).iter().any(|marker| marker.pixel.distance(pixel) <= Marker::RADIUS)
            || hits_under(document, &viewport, pixel).next().is_some_and(is_in_front)
        {
            break;
        }
        if inset < RIM {
            let rim = Hit { id: portal.id, point, normal: portal.placement.transform_vector3(Vec3::Z), face: None };
            return (viewport, (!document.indexes().is_locked(portal.id)).then_some(rim));
        }
        viewport = portal.beyond;
    }
    (viewport, None)
}

/// As [`hits_under`], but through portals. It is for clicks: a drag needs points of the view that it moves in.
pub fn clicked(document: &Document, viewport: &Viewport, pixel: Vec2) -> impl Iterator<Item = Hit> {
    let (viewport, rim) = follow_click(document, *viewport, pixel);
    rim.into_iter().chain(hits_under(document, &viewport, pixel))
}

/// What clicks could select under a pixel, each once.
pub fn units_under(document: &Document, viewport: &Viewport, pixel: Vec2) -> Vec<Id> {
    let mut seen = std::collections::HashSet::new();
    clicked(document, viewport, pixel)
        .take(64)
        .map(|hit| selection::unit_of(document, hit.id))
        .filter(|unit| seen.insert(*unit))
        .collect()
}

/// The icons that show through portals, each at the place where it seems to be.
pub fn markers_through_portals(document: &Document, viewport: &Viewport) -> Vec<Marker> {
    let of_portal = |portal: OpenPortal| {
        markers(document, &portal.beyond).into_iter().filter_map(move |marker| {
            let ray = viewport.ray(marker.pixel);
            let (point, _) = portal.entered_by(&ray).filter(|(_, inset)| *inset > RIM)?;
            let position = ray.at(marker.position.distance(portal.beyond.camera.position));
            is_in_sight(document, viewport, point, SLACK).then_some(Marker { position, ..marker })
        })
    };
    open_portals(document, viewport).into_iter().flat_map(of_portal).collect()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use transom_core::{ClassSchema, Transform};
    use transom_level::{Entity, Kind, Object};

    use super::*;
    use crate::testing::{cube, document_with, relay, viewport};

    #[test]
    fn clicks_and_icons_go_through_a_portal_and_its_rim_picks_it() {
        let portal = |x: f64, z: f64, yaw: f64| {
            let transform = Transform { rotation: DVec3::Y * yaw, ..Transform::at(DVec3::new(x, 0.0, z)) };
            Object::new("", Kind::Entity(Entity::new("portal", transform).with("linked", Id(1).to_value())))
        };
        // The first faces the camera. From the second the view goes on along X, with a cube behind it and one ahead.
        let objects = [portal(-5.0, 0.0, -90.0), portal(200.0, 0.0, 90.0), cube(198.0), cube(205.0), relay("", 203.0)];
        let mut class = ClassSchema::new("portal", "Portal", "", "");
        class.components.push(Component::Portal);
        class.properties.push(LINKED.object("", &["portal"]));
        class.properties.extend([WIDTH, HEIGHT].map(|key| key.number("", 2.0, 0.0..=9.0, "m")));
        let (document, viewport) = (document_with(objects, [class]), viewport());
        let pixel = viewport.size / 2.0 + Vec2::X * 16.0;
        assert_eq!(units_under(&document, &viewport, pixel), [Id(4)]);
        assert_eq!(Vec::from_iter(markers_through_portals(&document, &viewport).iter().map(|icon| icon.id)), [Id(5)]);
        assert_eq!(units_under(&document, &viewport, viewport.project(Vec3::new(-5.0, 0.0, 0.95)).unwrap())[0], Id(1));
    }
}
