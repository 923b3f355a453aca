//! Bevelling edges and corners, and insetting faces, by dragging them.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2};
use transom_core::{Depth, Id, Overlay, Rgba};
use transom_geometry::Solid;
use transom_level::{Brush, Kind, Object};

use super::gizmo::HOT;
use super::select::DRAG_THRESHOLD;
use super::vertex::{PICKED, handles_of};
use super::{Context, Flow, Gesture, GestureKey, Grips, Mode, Pointer, Started, Step, Tools, Typed, decorations};
use crate::document::Document;
use crate::error::EditError;
use crate::model::bevel;
use crate::model::snapping::Snapping;
use crate::model::units::Units;
use crate::model::viewport::Viewport;
use crate::query;

const HINT: &str = "Drag an edge, a corner or a face: bevel or inset it  ·  Ctrl+click: pick several  ·  \
                    Shift+drag: all of the selection's  ·  Esc: back";
/// In points.
const REACH: f32 = 12.0;
/// A bevel is much narrower than what it is on, so it snaps to this share of the grid.
const FINER: f64 = 0.125;

/// A brush, and the corners of one of its corners, edges or faces.
pub(super) type Element = (Id, Vec<DVec3>);

pub(super) struct BevelTool;

impl Mode for BevelTool {
    fn press(&self, context: &mut Context, pointer: &Pointer) -> Started {
        let Context { document, options, pending } = context;
        let (grips, picked) = (options.bevel_grips, &mut pending.elements);
        let Some(held) = element_at(document, grips, pointer) else {
            picked.clear();
            return Ok(Box::new(super::Click));
        };
        if !document.is_editable(held.0) {
            return Err(if query::is_generated(document, held.0) { EditError::NotPlain } else { EditError::Locked });
        }
        match picked.iter().position(|other| *other == held) {
            Some(index) if pointer.ctrl => drop(picked.remove(index)),
            None if pointer.ctrl => picked.push(held.clone()),
            None => *picked = vec![held.clone()],
            Some(_) => {}
        }
        if pointer.ctrl {
            return Ok(Box::new(super::Click));
        }
        let mut brushes = BTreeMap::new();
        for (id, corners) in if pointer.shift { all_with(document, grips, held.0) } else { picked.clone() } {
            let Some((object, solid)) = document.object(id).zip(document.shapes().solid(id)) else { continue };
            let subject = || Subject { object: object.clone(), solid: solid.clone(), elements: Vec::new() };
            brushes.entry(id).or_insert_with(subject).elements.push(corners);
        }
        document.begin(if grips == Grips::Faces { "Inset" } else { "Bevel" });
        let middle = (held.1.iter().sum::<DVec3>() / held.1.len() as f64).as_vec3();
        let (from, scale, units) = (pointer.pixel, pointer.viewport.pixel_size(middle), query::units(document));
        Ok(Box::new(Drag { brushes, added: Vec::new(), from, scale, typed: Typed::default(), units, width: 0.0 }))
    }

    fn hint(&self, _: &Tools) -> &'static str {
        HINT
    }

    fn draw(&self, tools: &Tools, document: &Document, viewport: &Viewport, overlay: &mut Overlay) {
        let mut mark = |(_, corners): &Element, color: Rgba| match corners[..] {
            [corner] => decorations::dot(corner.as_vec3(), viewport, color, overlay),
            _ => overlay.outline(&Vec::from_iter(corners.iter().map(|at| at.as_vec3())), color, 3.0, Depth::OnTop),
        };
        let Some(pointer) = tools.hovering() else { return };
        tools.pending.elements.iter().for_each(|element| mark(element, PICKED));
        match element_at(document, tools.options.bevel_grips, pointer) {
            Some((id, _)) if pointer.shift => {
                all_with(document, tools.options.bevel_grips, id).iter().for_each(|element| mark(element, HOT))
            }
            hot => hot.iter().for_each(|element| mark(element, HOT)),
        }
    }
}

/// All those of a brush, and if it is selected, of the other selected ones.
fn all_with(document: &Document, grips: Grips, id: Id) -> Vec<Element> {
    let ids = if document.is_affected(id) { query::selected_brushes(document) } else { vec![id] };
    let solids = ids.into_iter().filter_map(|id| Some((id, document.shapes().solid(id)?)));
    solids.flat_map(|(id, solid)| handles_of(solid, grips).into_iter().map(move |corners| (id, corners))).collect()
}

fn element_at(document: &Document, grips: Grips, pointer: &Pointer) -> Option<Element> {
    let (viewport, shapes) = (&pointer.viewport, document.shapes());
    let hit = query::hits_under(document, viewport, pointer.pixel).find_map(|hit| hit.face_id());
    if grips == Grips::Faces {
        return hit.and_then(|(id, face)| Some((id, shapes.solid(id)?.polygon(face).collect())));
    }
    let frustum = viewport.frustum_around(pointer.pixel, REACH);
    let near = shapes.surfaces.matching(|bounds| frustum.touches(bounds)).filter(|id| document.is_seen(*id));
    let measured = |id: Id, corners: Vec<DVec3>| {
        let (point, distance) = match corners[..] {
            [from, to] => viewport.nearest_on([from, to].map(DVec3::as_vec3), pointer.pixel)?,
            _ => (corners[0].as_vec3(), viewport.project(corners[0].as_vec3())?.distance(pointer.pixel)),
        };
        // Brushes that meet share edges.
        let rank = (distance.round() as u32, !document.is_affected(id), hit.is_none_or(|(under, _)| under != id));
        let is_near = distance <= REACH && query::is_in_sight(document, viewport, point, 0.05);
        is_near.then(|| (rank, viewport.depth_of(point), (id, corners)))
    };
    let all = near.filter_map(|id| Some((id, shapes.solid(id)?)));
    let all = all.flat_map(|(id, solid)| handles_of(solid, grips).into_iter().filter_map(move |own| measured(id, own)));
    all.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., element)| element)
}

/// A brush as it was at the start.
struct Subject {
    object: Object,
    solid: Solid,
    elements: Vec<Vec<DVec3>>,
}

impl Subject {
    /// The first takes its place.
    fn pieces(&self, brush: &Brush, grips: Grips, width: f64, segments: u32) -> Result<Vec<Brush>, EditError> {
        let (solid, corners) = (&self.solid, self.elements.concat());
        match grips {
            Grips::Vertices => Ok(vec![bevel::bevel_corners(brush, solid, &corners, width, segments)?]),
            Grips::Edges => Ok(vec![bevel::bevel_edges(brush, solid, corners.as_chunks().0, width, segments)?]),
            Grips::Faces => {
                let face = (0..solid.faces.len()).find(|face| solid.polygon(*face).eq(corners.iter().copied()));
                bevel::inset(brush, solid, face.ok_or(EditError::OneInset)?, width)
            }
        }
    }
}

struct Drag {
    brushes: BTreeMap<Id, Subject>,
    /// The ids of an inset's frame.
    added: Vec<Id>,
    from: Vec2,
    /// In metres for each point that the pointer goes.
    scale: f32,
    typed: Typed,
    units: Units,
    width: f64,
}

impl Gesture for Drag {
    fn moved(&mut self, Context { document, options, pending }: &mut Context, pointer: &Pointer) -> Step {
        let (dragged, snapping) = (pointer.pixel.distance(self.from), options.snapping);
        let finer = Snapping {
            grid: snapping.grid * if options.bevel_grips == Grips::Faces { 0.5 } else { FINER },
            ..snapping
        };
        let snapped = finer.length((dragged * self.scale).into()).max(finer.step().max(0.004));
        let typed = self.typed.length(self.units).filter(|typed| *typed > 0.0);
        let width = typed.unwrap_or(if dragged < DRAG_THRESHOLD { self.width } else { snapped });
        if width == self.width {
            return Ok(Flow::Continue);
        }
        let (mut results, mut frame) = (Vec::new(), Vec::new());
        for (id, subject) in &self.brushes {
            let Some(brush) = subject.object.brush() else { continue };
            let pieces = subject.pieces(brush, options.bevel_grips, width, options.bevel_segments)?;
            // A map has no smooth shading.
            let smooth = |piece: &Brush| if document.is_map() { brush.smooth } else { piece.smooth };
            let pieces = pieces.into_iter().map(|piece| Kind::Brush(Brush { smooth: smooth(&piece), ..piece }));
            let mut objects = pieces.map(|kind| Object { kind, ..subject.object.clone() });
            results.extend(objects.next().map(|object| (*id, object)));
            frame.extend(objects);
        }
        self.added.resize_with(frame.len(), || document.new_id());
        document.transaction().put(results.into_iter().chain(self.added.iter().copied().zip(frame)))?;
        document.prune_selection();
        pending.elements.clear();
        self.width = width;
        Ok(Flow::Continue)
    }

    /// The inset faces are left selected, to be pushed or painted.
    fn released(&mut self, Context { document, .. }: &mut Context, _: &Pointer) -> Step {
        let middle = |(id, subject): (&Id, &Subject)| {
            let is_in_it = |plane: &transom_geometry::Plane| {
                subject.elements.concat().iter().all(|corner| plane.height_of(*corner).abs() < 1e-5)
            };
            Some((*id, document.shapes().solid(*id)?.planes.iter().position(is_in_it)?))
        };
        if !self.added.is_empty() {
            document.select_faces(Vec::from_iter(self.brushes.iter().filter_map(middle)));
        }
        Ok(Flow::Finish)
    }

    fn key(&mut self, _: &mut Context, key: GestureKey) -> Step {
        self.typed.key(key);
        Ok(if key == GestureKey::Enter { Flow::Finish } else { Flow::Continue })
    }

    fn hint(&self) -> &'static str {
        "Drag further: wider  ·  Type a width, then Enter  ·  G: snap on or off  ·  Esc or right-click: cancel"
    }

    fn readout(&self) -> Option<String> {
        (self.width > 0.0).then(|| self.units.length(self.width))
    }
}
