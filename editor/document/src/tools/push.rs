//! Pushing and pulling faces, and extruding them as new brushes.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};
use transom_core::{Depth, Id, Overlay};
use transom_level::{Kind, Object};

use super::gizmo::HOT;
use super::{Context, Flow, Gesture, GestureKey, Pointer, Step, Tools, Typed, decorations};
use crate::document::Document;
use crate::error::EditError;
use crate::model::csg;
use crate::model::selection::FaceId;
use crate::model::units::Units;
use crate::query;

/// How near the outline of the selection the pointer must be to take a face that is out of sight, in points.
const OUTLINE_REACH: f32 = 14.0;

/// The face that is turned away or edge-on at the nearest edge of some brushes' outlines.
fn beyond_outline(document: &Document, pointer: &Pointer, brushes: &[Id]) -> Option<(FaceId, Vec3)> {
    let viewport = &pointer.viewport;
    let candidates =
        brushes.iter().filter_map(|id| Some((*id, document.shapes().solid(*id)?))).flat_map(|(id, solid)| {
            let shows = move |face: usize| {
                viewport.camera.toward_eye(solid.face_center(face).as_vec3()).dot(solid.planes[face].normal.as_vec3())
                    > 1e-3
            };
            solid.seams().filter(move |(_, [a, b])| shows(*a) != shows(*b)).filter_map(move |(edge, [a, b])| {
                let (point, distance) = viewport.nearest_on(edge.map(DVec3::as_vec3), pointer.pixel)?;
                Some((distance, (id, if shows(a) { b } else { a }), point))
            })
        });
    let nearest = candidates.filter(|(distance, ..)| *distance <= OUTLINE_REACH).min_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, face, point)| (face, point))
}

/// The faces that a drag from here would move, the one under the pointer first, and the point that it would hold.
fn target(document: &Document, pointer: &Pointer) -> Option<(Vec<FaceId>, Vec3)> {
    let (viewport, brushes) = (&pointer.viewport, query::selected_brushes(document));
    let hit =
        query::hits_under(document, viewport, pointer.pixel).find(|hit| hit.face.is_some() && document.owns(hit.id));
    let facing = if viewport.is_flat() { None } else { hit.and_then(|hit| Some((hit.face_id()?, hit.point))) };
    let of_selection =
        facing.filter(|((id, _), _)| brushes.contains(id)).or_else(|| beyond_outline(document, pointer, &brushes));
    let (face, held) = of_selection.or(facing).or_else(|| beyond_outline(document, pointer, &[hit?.id]))?;
    let others: Vec<FaceId> = match document.selected_faces() {
        faces if faces.contains(&face) => faces.iter().copied().collect(),
        _ if of_selection.is_some() => document.shapes().coplanar_faces(face, brushes.into_iter()).collect(),
        _ => Vec::new(),
    };
    Some((std::iter::once(face).chain(others.into_iter().filter(|other| *other != face)).collect(), held))
}

/// While Shift is held.
pub(super) fn draw_target(tools: &Tools, document: &Document, overlay: &mut Overlay) {
    let Some(pointer) = tools.hovering().filter(|pointer| pointer.shift) else { return };
    for face in target(document, pointer).into_iter().flat_map(|(faces, _)| faces) {
        decorations::face(document, face, HOT, Depth::OnTop, overlay);
    }
}

pub(super) struct Push {
    from: Pointer,
    held: Vec3,
    normal: DVec3,
    /// How far the held face lies along its normal.
    start: f64,
    originals: BTreeMap<Id, (Object, Vec<usize>)>,
    /// When extruding, an id for each face's new brush.
    extrusions: Option<Vec<Id>>,
    typed: Typed,
    units: Units,
    distance: f64,
}

impl Push {
    pub fn start(document: &mut Document, from: &Pointer) -> Option<Self> {
        let (faces, held) = target(document, from)?;
        let plane = document.shapes().solid(faces[0].0)?.planes[faces[0].1];
        let mut originals = BTreeMap::new();
        for (id, face) in &faces {
            originals.entry(*id).or_insert((document.object(*id)?.clone(), Vec::new())).1.push(*face);
        }
        document.begin(if from.ctrl { "Extrude" } else { "Push face" });
        if !document.selected_faces().contains(&faces[0]) && !document.is_affected(faces[0].0) {
            document.select([faces[0].0]);
        }
        let extrusions = from.ctrl.then(|| faces.iter().map(|_| document.new_id()).collect());
        let (normal, start) = (plane.normal, plane.distance);
        Some(Self {
            from: *from,
            held,
            normal,
            start,
            originals,
            extrusions,
            typed: Typed::default(),
            units: query::units(document),
            distance: 0.0,
        })
    }

    fn dragged(&self, pointer: &Pointer) -> f64 {
        let (viewport, normal) = (&pointer.viewport, self.normal.as_vec3());
        let along = |pointer: &Pointer| pointer.viewport.ray(pointer.pixel).along_line(self.held, normal);
        // Seen squarely, the face comes nearer as the pointer goes down.
        let is_square_on = viewport.camera.toward_eye(self.held).dot(normal).abs() > 0.97;
        if is_square_on {
            return ((pointer.pixel.y - self.from.pixel.y) * viewport.pixel_size(self.held)).into();
        }
        along(&self.from).zip(along(pointer)).map_or(self.distance, |(from, to)| (to - from).into())
    }

    /// None if a brush would vanish.
    fn results(&self, distance: f64) -> Option<Vec<(Id, Object)>> {
        let (mut results, mut new_ids) = (Vec::new(), self.extrusions.iter().flatten());
        for (id, (object, faces)) in &self.originals {
            let (brush, with) = (object.brush()?, |brush| Object { kind: Kind::Brush(brush), ..object.clone() });
            let pushed = |faces: &[usize], distance: f64| {
                let moved = |(index, face)| {
                    if faces.contains(&index) { csg::pushed(face, distance) } else { Clone::clone(face) }
                };
                csg::with_faces(brush, brush.faces.iter().enumerate().map(moved).collect())
            };
            // Extruding inward splits the brush, and outward adds to it.
            let own_distance = if self.extrusions.is_some() { distance.min(0.0) } else { distance };
            results.push((*id, with(pushed(faces, own_distance)?)));
            if distance == 0.0 {
                continue;
            }
            for (face, new_id) in faces.iter().zip(new_ids.by_ref()) {
                let floor = csg::pushed(&brush.faces[*face], own_distance).flipped();
                results.push((*new_id, with(csg::behind(&pushed(&[*face], distance.max(0.0))?, floor)?)));
            }
        }
        Some(results)
    }
}

impl Gesture for Push {
    fn moved(&mut self, context: &mut Context, pointer: &Pointer) -> Step {
        let (document, snapping) = (&mut *context.document, context.options.snapping);
        let others = |id: Id| {
            !self.originals.contains_key(&id) && !self.extrusions.iter().flatten().any(|extruded| *extruded == id)
        };
        let corner =
            pointer.to_corner.then(|| query::corner_near(document, &pointer.viewport, pointer.pixel, others)).flatten();
        // A face that lies along the grid lands on it; a slanted one moves by whole steps.
        let offset = if self.normal.abs().max_element() == 1.0 { self.start } else { 0.0 };
        let snapped = snapping.length(offset + self.dragged(pointer)) - offset;
        let distance = self
            .typed
            .length(self.units)
            .or(corner.map(|corner| corner.dot(self.normal) - self.start))
            .unwrap_or(snapped);
        if distance == self.distance {
            return Ok(Flow::Continue);
        }
        document.transaction().put(self.results(distance).ok_or(EditError::PushedThrough)?)?;
        self.distance = distance;
        match &self.extrusions {
            Some(ids) if distance != 0.0 => document.select(ids.iter().copied()),
            Some(ids) => {
                ids.iter().try_for_each(|id| document.transaction().remove(*id))?;
                document.select(self.originals.keys().copied());
            }
            None => document.prune_selection(),
        }
        Ok(Flow::Continue)
    }

    fn key(&mut self, _: &mut Context, key: GestureKey) -> Step {
        self.typed.key(key);
        Ok(if key == GestureKey::Enter { Flow::Finish } else { Flow::Continue })
    }

    fn hint(&self) -> &'static str {
        "Type a distance, then Enter  ·  G: snap on or off  ·  Hold V: snap to corners  ·  Esc or right-click: cancel"
    }

    fn readout(&self) -> Option<String> {
        Some(self.units.length(self.distance))
    }
}
