//! The jointer, which finds where parts lie against one another and against the level.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use transom_core::component::HELD;
use transom_core::{Bounds, Id};
use transom_geometry::{Plane, Polygon, Shell, SpatialIndex};
use transom_scene::SceneKind;

use super::parts::{self, Shells};
use super::{Destruction, PartId};
use crate::entities::Entities;
use crate::scene::StaticScene;

/// Faces that are nearer than this, in metres, touch.
const GAP: f64 = 0.005;
/// In square metres. A smaller strip holds nothing.
pub(crate) const LEAST_STRIP: f64 = 1e-5;

/// Both of its parts have a copy.
#[derive(Clone, Serialize, Deserialize)]
pub struct Joint {
    /// None for the level.
    pub other: Option<PartId>,
    pub strip: Arc<Polygon>,
}

/// What the jointer needs of a part or of a brush.
struct Faces {
    all: Vec<(Polygon, Bounds)>,
    bounds: Bounds,
    is_convex: bool,
}

impl Faces {
    fn new(shell: &Shell, is_convex: bool) -> Self {
        let reach = |corners: &[DVec3]| Bounds::of(corners.iter().map(|corner| corner.as_vec3())).grown(GAP as f32);
        let all =
            shell.faces().into_iter().map(|face| (reach(&face.corners), face)).map(|(bounds, face)| (face, bounds));
        Self { all: all.collect(), bounds: reach(&shell.extent()), is_convex }
    }

    fn near(&self, other: &Self) -> impl Iterator<Item = &(Polygon, Bounds)> + use<'_> {
        let reach = other.bounds;
        self.all.iter().filter(move |(_, bounds)| bounds.touches(reach))
    }

    /// What of its surface lies within another.
    fn sunk_in(&self, other: &Self) -> Vec<Polygon> {
        let inner = || other.all.iter().map(|(face, _)| Plane { distance: face.plane.distance - GAP, ..face.plane });
        if !other.is_convex {
            return Vec::new();
        }
        self.near(other).filter_map(|(face, _)| face.within(inner())).collect()
    }

    fn strips(&self, other: &Self) -> Vec<Polygon> {
        let (theirs, mut strips) = (Vec::from_iter(other.near(self)), Vec::new());
        for (face, bounds) in self.near(other) {
            strips.extend(
                theirs.iter().filter(|other| other.1.touches(*bounds)).filter_map(|other| face.overlap(&other.0, GAP)),
            );
        }
        strips.retain(|strip| strip.area() > LEAST_STRIP);
        let may_be_sunk = self.bounds.overlap(other.bounds).size().min_element() > GAP as f32 * 3.0;
        for (one, other) in [(self, other), (other, self)] {
            if strips.is_empty() && may_be_sunk {
                strips.extend(one.sunk_in(other).into_iter().filter(|strip| strip.area() > LEAST_STRIP));
            }
        }
        strips
    }
}

impl Destruction {
    pub(super) fn join(&mut self, one: PartId, other: Option<PartId>, strip: Polygon) {
        let strip = Arc::new(strip);
        for (own, other) in [(Some(one), other), (other, Some(one))] {
            if let Some(part) = own.and_then(|id| self.parts.get_mut(&id)) {
                part.joints.push(Joint { other, strip: strip.clone() });
            }
        }
    }

    pub(super) fn forget_joint(&mut self, of: PartId, to: PartId) {
        if let Some(part) = self.parts.get_mut(&of) {
            part.joints.retain(|joint| joint.other != Some(to));
        }
    }

    /// The sets of parts that hang together, among some that nothing else is joined to.
    pub(super) fn islands(&self, mut left: BTreeSet<PartId>) -> Vec<Vec<PartId>> {
        let flood = || {
            let (mut island, mut next) = (vec![left.pop_first()?], 0);
            while let Some(id) = island.get(next).copied() {
                let joints = self.parts.get(&id).into_iter().flat_map(|part| &part.joints);
                island.extend(joints.filter_map(|joint| joint.other).filter(|other| left.remove(other)));
                next += 1;
            }
            Some(island)
        };
        std::iter::from_fn(flood).collect()
    }
}

/// Adds the parts of some modules, joined, and gives them. A copy that was made in Play is joined only in itself.
pub fn join_parts(
    scene: &StaticScene,
    entities: &Entities,
    modules: &[Id],
    destruction: &mut Destruction,
) -> BTreeSet<PartId> {
    let (mut shells, mut of_level) = (Shells::default(), HashMap::default());
    let (mut index, mut known) = (SpatialIndex::default(), Vec::<(PartId, Id, bool, Faces)>::new());
    for (module, entity) in modules.iter().filter_map(|id| Some((*id, entities.get(*id)?))) {
        let held = if entity.pose == entity.rest { entity.text(HELD) } else { "loose" };
        for mut part in parts::make_parts(scene, module, entity, &mut shells).into_iter().flatten() {
            let faces = Faces::new(&part.shell, part.source_solid.skin.is_convex());
            part.is_pinned = held == "anchored";
            let id = destruction.add(part);
            let mut near = Vec::from_iter(index.overlapping(faces.bounds.into()));
            near.sort_unstable();
            for (other, its_module, joins, theirs) in near.into_iter().map(|index: usize| &known[index]) {
                if *its_module == module || *joins && held != "loose" {
                    for strip in faces.strips(theirs) {
                        destruction.join(id, Some(*other), strip);
                    }
                }
            }
            let near = (held == "touching").then(|| scene.objects.index.overlapping(faces.bounds.into()));
            for brush in BTreeSet::from_iter(near.into_iter().flatten()) {
                let theirs = of_level.entry(brush).or_insert_with(|| faces_of_level(scene, brush));
                theirs.iter().flat_map(|brush| faces.strips(brush)).for_each(|strip| destruction.join(id, None, strip));
            }
            index.set(known.len(), Some(faces.bounds.into()));
            known.push((id, module, held != "loose", faces));
        }
    }
    known.into_iter().map(|(id, ..)| id).collect()
}

/// None for what is no brush.
fn faces_of_level(scene: &StaticScene, id: Id) -> Option<Faces> {
    match &scene.objects.get(id)?.source.kind {
        SceneKind::Collider(hull) if hull.triangles.is_empty() => {
            Some(Faces::new(&Shell::bare(&hull.points).ok()?, true))
        }
        _ => None,
    }
}
