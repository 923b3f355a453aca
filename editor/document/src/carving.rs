//! Commands that turn brushes into other brushes.

use glam::DVec3;
use transom_formats::Id;
use transom_formats::level::{Brush, Kind, Motion, Object};

use crate::{Document, Refusal, csg};

impl Document {
    pub fn brush(&self, id: Id) -> Option<&Brush> {
        self.object(id)?.brush()
    }

    /// Puts pieces in a brush's place, and gives their ids. The first keeps the brush's own.
    pub(crate) fn replace_brush(&mut self, id: Id, pieces: Vec<Brush>) -> Result<Vec<Id>, Refusal> {
        let Some(old) = self.object(id).cloned() else { return Ok(Vec::new()) };
        if pieces.is_empty() {
            return self.delete(vec![id]).map(|()| Vec::new());
        }
        let ids: Vec<Id> = (0..pieces.len()).map(|index| if index == 0 { id } else { self.new_id() }).collect();
        let objects = pieces.into_iter().map(|piece| Object::new(&old.name, Kind::Brush(piece)).under(old.parent));
        self.put(ids.iter().copied().zip(objects))?;
        Ok(ids)
    }

    /// One transaction that replaces each brush by its pieces, and selects those.
    pub(crate) fn replace_brushes(&mut self, label: &str, results: Vec<(Id, Vec<Brush>)>) -> Result<(), Refusal> {
        self.edit(label, |document| document.put_pieces(results).map(drop))
    }

    fn put_pieces(&mut self, results: Vec<(Id, Vec<Brush>)>) -> Result<Vec<Id>, Refusal> {
        let mut pieces = Vec::new();
        for (id, brushes) in results {
            pieces.extend(self.replace_brush(id, brushes)?);
        }
        self.select_units(pieces.clone());
        Ok(pieces)
    }

    /// A room is often drawn around the player start, whose feet its new floor would bury.
    fn lift_onto(&mut self, floor: Id, thickness: f64) -> Result<(), Refusal> {
        let Some([min, max]) = self.extent_of([floor]).filter(|[min, max]| max.y - min.y < thickness + 1e-6) else {
            return Ok(());
        };
        let buried = |id: Id| {
            let at = self.entity(id).filter(|_| !self.tree.has_children(id))?.transform.position;
            let is_inside = at.cmpge(min - 1e-6).all() && at.cmplt(max).all();
            (is_inside && self.class_of(id)?.needs_room && self.is_editable(id)).then_some((id, max.y - at.y))
        };
        let near = self.shapes.entities.overlapping([min.as_vec3(), max.as_vec3()]);
        for (id, rise) in Vec::from_iter(near.filter_map(buried)) {
            self.apply_motion([id], Motion::Move(DVec3::Y * rise))?;
        }
        Ok(())
    }

    /// Carves the selected brushes out of all that they overlap, and removes them. Volumes are left alone.
    pub fn subtract_selected(&mut self) -> Result<(), Refusal> {
        let cutters = self.selected_brushes();
        let mut results = std::collections::BTreeMap::<Id, Vec<Brush>>::new();
        for (cutter, bounds) in cutters.iter().filter_map(|id| Some((self.brush(*id)?, self.bounds_of([*id])?))) {
            // Upright faces first, so that a doorway leaves two jambs and a lintel.
            let faces: Vec<_> = csg::level_first(cutter).into_iter().rev().collect();
            let near = self.shapes.surfaces.overlapping(bounds.into());
            for id in near.filter(|id| self.is_editable(*id) && !self.is_affected(*id)) {
                let Some(brush) = self.brush(id).filter(|brush| !brush.is_volume()) else { continue };
                if csg::subtract(brush, &faces).is_some() {
                    let pieces = results.remove(&id).unwrap_or_else(|| vec![brush.clone()]).into_iter();
                    let carved = pieces.flat_map(|piece| csg::subtract(&piece, &faces).unwrap_or_else(|| vec![piece]));
                    results.insert(id, carved.collect());
                }
            }
        }
        if results.is_empty() {
            return Err("Select a brush that overlaps the ones it is to be cut out of".into());
        }
        self.replace_brushes(
            "Subtract",
            results.into_iter().chain(cutters.into_iter().map(|id| (id, Vec::new()))).collect(),
        )
    }

    pub fn hollow_selected(&mut self, thickness: f64) -> Result<(), Refusal> {
        let hollowed = |id: Id| Some((id, csg::hollow(self.brush(id)?, thickness)?));
        let results: Option<Vec<_>> = self.selected_brushes().into_iter().map(hollowed).collect();
        let too_thin = || Refusal(format!("A brush is too thin for walls of {thickness} m; choose a finer grid"));
        let results = results.ok_or_else(too_thin)?;
        self.edit("Hollow", |document| {
            document.put_pieces(results)?.into_iter().try_for_each(|piece| document.lift_onto(piece, thickness))
        })
    }

    /// Replaces the selected brushes by their convex hull, or bridges the selected faces with a new brush.
    pub fn merge_selected(&mut self) -> Result<(), Refusal> {
        let (ids, faces) = (self.selected_brushes(), self.selected_faces());
        if ids.len() + faces.len() < 2 {
            return Err("Select at least two brushes or faces to merge".into());
        }
        let models: Vec<_> =
            ids.iter().chain(faces.iter().map(|(id, _)| id)).filter_map(|id| self.brush(*id)).collect();
        let of_brushes = ids.iter().filter_map(|id| self.solid(*id)).flat_map(|solid| solid.vertices.iter().copied());
        let of_faces = faces.iter().filter_map(|(id, face)| Some(self.solid(*id)?.polygon(*face))).flatten();
        let merged = csg::hull(&models, of_brushes.chain(of_faces))?;
        let Some((first, rest)) = ids.split_first() else {
            return self.edit("Merge", |document| document.add([Object::new("", Kind::Brush(merged))]).map(drop));
        };
        let results = std::iter::once((*first, vec![merged])).chain(rest.iter().map(|id| (*id, Vec::new())));
        self.replace_brushes("Merge", results.collect())
    }

    /// The parts of a brush behind a plane and in front of it.
    pub(crate) fn halves(&self, id: Id, [a, b, c]: [DVec3; 3]) -> [Option<Brush>; 2] {
        [[a, b, c], [a, c, b]].map(|points| {
            let brush = self.brush(id)?;
            csg::behind(brush, csg::face_like(&brush.faces, points)?)
        })
    }
}
