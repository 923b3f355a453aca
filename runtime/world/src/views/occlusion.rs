//! The cells that a view really sees, found each frame by walking the openings of those that it may see.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::Pose;
use transom_core::Bounds;
use transom_core::component::SEALS;
use transom_geometry::{Camera, Frustum};
use transom_scene::Visibility;
use transom_scene::visibility::Link;

use super::occluders::Occluders;
use crate::entities::Entities;
use crate::entities::instance::{EntityInstance, affine};
use crate::scene::StaticScene;

/// Beyond the corners of any near plane, in metres. That may cut into a wall, and show what is behind.
pub(super) const EYE_RADIUS: f32 = 0.15;
/// A face lies on the very border of its cell, so boxes are grown by this.
pub const SLACK: f32 = 0.01;
/// How much wider than a door the opening that it closes may be, if the designer says that it does, and if not.
const DOOR_GAPS: [f32; 2] = [0.02, 0.001];

/// Of directions from an eye, each as where it meets the plane one metre ahead.
#[derive(Clone, Copy, PartialEq)]
struct Rect([Vec2; 2]);

impl Rect {
    const ALL: Self = Self([Vec2::NEG_INFINITY, Vec2::INFINITY]);
    const NONE: Self = Self([Vec2::INFINITY, Vec2::NEG_INFINITY]);

    fn union(self, Self([min, max]): Self) -> Self {
        Self([self.0[0].min(min), self.0[1].max(max)])
    }

    fn overlap(self, Self([min, max]): Self) -> Option<Self> {
        Some(Self([self.0[0].max(min), self.0[1].min(max)])).filter(|Self([min, max])| min.cmplt(*max).all())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reached {
    Start,
    /// First by this opening, from that cell.
    Through(u32, u32),
}

pub struct Seen {
    pub visibility: Arc<Visibility>,
    pub starts: Vec<usize>,
    pub cells: HashMap<usize, Reached>,
    /// By split, how many cells that are seen it leads to.
    beneath: Vec<u32>,
}

/// The middle plane of a shut door that seals.
struct Seal {
    pose: Pose,
    /// In its own axes, and in the world.
    own: Bounds,
    bounds: Bounds,
}

pub struct Seals(Vec<Seal>);

impl Seals {
    /// Of the doors whose boxes pass a test.
    pub fn of(entities: &Entities, test: impl Fn([Vec3; 2]) -> bool) -> Self {
        let doors = entities.seals.iter().filter_map(|id| entities.get(*id));
        let shut = doors.filter(|door| {
            door.is_present()
                && door.offset == Pose::IDENTITY
                && !door.appearance.hidden
                && door.shown_poses(entities.clock.blend())[0].translation.abs_diff_eq(door.pose.translation, 1e-4)
        });
        let seal = |door: &EntityInstance| {
            let frame = door.appearance.models[1].as_ref().map_or(Bounds::EMPTY, |frame| frame.model.bounds(None));
            let mut own = door.bounds.union(frame.transformed(&glam::Affine3A::from_scale(door.scale)));
            test(own.transformed(&affine(&door.pose)).into()).then_some(())?;
            // Only its middle plane closes, or the doorway in front of the leaf would be hidden, and the leaf with it.
            let (across, is_stated) = (door.bounds.size().min_position(), door.get(SEALS));
            [own.min[across], own.max[across]] = [door.bounds.center()[across]; 2];
            let own = own.grown(DOOR_GAPS[usize::from(!is_stated)]);
            let bounds = own.transformed(&affine(&door.pose));
            (is_stated || door.appearance.material_override.is_none()).then_some(Seal { pose: door.pose, own, bounds })
        };
        Self(shut.filter_map(seal).collect())
    }

    /// Two leaves close an opening between them.
    pub fn close(&self, opening: &[Vec3]) -> bool {
        let around = Bounds::of(opening.iter().copied());
        let mut near = self.0.iter().filter(|seal| seal.bounds.touches(around)).peekable();
        near.peek().is_some() && near.fold(vec![opening.to_vec()], |left, seal| seal.subtracted_from(left)).is_empty()
    }
}

impl Seal {
    fn subtracted_from(&self, polygons: Vec<Vec<Vec3>>) -> Vec<Vec<Vec3>> {
        let inside = Frustum(self.own.planes().map(|plane| -plane).into()).transformed(&affine(&self.pose));
        let mut left = Vec::new();
        for mut polygon in polygons {
            for side in &inside.0 {
                left.extend(Some(Frustum(vec![-*side]).clip(polygon.clone())).filter(|piece| piece.len() > 2));
                polygon = Frustum(vec![*side]).clip(polygon);
            }
        }
        left
    }
}

impl Seen {
    fn walk(visibility: &Arc<Visibility>, starts: Vec<usize>, camera: &Camera, sides: &Frustum, seals: &Seals) -> Self {
        let (eye, forward, to_view) = (camera.position, camera.forward(), camera.orientation.inverse());
        let ahead = Frustum(sides.0.iter().copied().chain([forward.extend(-forward.dot(eye) - SLACK)]).collect());
        let outline = |corners: &[Vec3]| {
            let shown = if seals.close(corners) { Vec::new() } else { ahead.clip(corners.to_vec()) };
            let flat = shown
                .into_iter()
                .map(|corner| to_view * (corner - eye))
                .map(|local| local.xy() / (-local.z).max(SLACK / 2.0));
            flat.fold(Rect::NONE, |rect, point| rect.union(Rect([point - 1e-3, point + 1e-3])))
        };
        let mut cells = HashMap::from_iter(starts.iter().map(|cell| (*cell, Reached::Start)));
        let mut rects = HashMap::from_iter(starts.iter().map(|cell| (*cell, Rect::ALL)));
        let mut outlines = HashMap::default();
        let mut waiting = std::collections::VecDeque::from(starts.clone());
        while let Some(cell) = waiting.pop_front() {
            for (index, beyond) in visibility.exits(cell) {
                let opening = &visibility.cells.openings[index];
                let side = if opening.between.sides[0] == Link::to_cell(cell) { 1.0 } else { -1.0 };
                if opening.between.height_of(eye) * side < -SLACK
                    || !starts.iter().any(|start| visibility.sees(*start, beyond))
                {
                    continue;
                }
                let own = *outlines.entry(index).or_insert_with(|| outline(visibility.corners(opening)));
                let Some(shared) = own.overlap(rects[&cell]) else { continue };
                let known = rects.entry(beyond).or_insert(Rect::NONE);
                if std::mem::replace(known, known.union(shared)) != *known {
                    cells.entry(beyond).or_insert(Reached::Through(index as u32, cell as u32));
                    waiting.push_back(beyond);
                }
            }
        }
        let mut beneath = vec![0; visibility.cells.splits.len()];
        cells.keys().flat_map(|cell| visibility.splits_above(*cell)).for_each(|split| beneath[split] += 1);
        Self { visibility: visibility.clone(), starts, cells, beneath }
    }

    pub fn has(&self, cell: usize) -> bool {
        self.cells.contains_key(&cell)
    }

    /// Whether it leads to any cell that is seen, and to any that is not.
    fn beneath(&self, link: Link) -> [bool; 2] {
        match (link.split(), link.cell().map(|cell| self.has(cell))) {
            (Some(split), _) => [self.beneath[split] > 0, self.beneath[split] < self.visibility.cells_under(split)],
            (_, Some(is_seen)) => [is_seen, !is_seen],
            _ => [false; 2],
        }
    }

    pub fn touches(&self, bounds: Bounds) -> bool {
        let cells = &self.visibility.cells;
        cells.is_open && cells.extent.union(bounds) != cells.extent
            || self.visibility.any_touched(bounds.grown(SLACK), |link| self.beneath(link)[0])
    }

    pub fn hides_any_of(&self, bounds: Bounds) -> bool {
        self.visibility.any_touched(bounds, |link| self.beneath(link)[1])
    }

    /// Whether a light at a point may shine into any cell that is seen.
    pub fn is_lit_from(&self, point: Vec3) -> bool {
        let is_lit = |from| self.cells.keys().any(|cell| self.visibility.sees(from, *cell));
        self.visibility.cells.is_open || self.visibility.cell_at(point).is_none_or(is_lit)
    }
}

/// What a view leaves things out by.
#[derive(Clone, Copy)]
pub struct Cull<'a> {
    pub frustum: &'a Frustum,
    pub seen: Option<&'a Seen>,
    pub occluders: Option<&'a Occluders>,
}

impl Cull<'_> {
    /// May say yes for a box that is not seen; never says no for one that is.
    pub fn touches(&self, bounds @ [min, max]: [Vec3; 2]) -> bool {
        self.frustum.touches(bounds)
            && !self.occluders.is_some_and(|occluders| occluders.hides(Bounds { min, max }))
            && self.seen.is_none_or(|seen| seen.touches(Bounds { min, max }))
    }

    /// Whether there is no point in testing what is in a box piece by piece.
    pub fn contains(&self, bounds @ [min, max]: [Vec3; 2]) -> bool {
        self.frustum.contains(bounds)
            && !self.occluders.is_some_and(|occluders| occluders.hides_part_of(Bounds { min, max }))
            && !self.seen.is_some_and(|seen| seen.hides_any_of(Bounds { min, max }))
    }
}

/// None where cells say nothing: from outside the level, and from in or right against a wall.
pub(super) fn seen_from(
    scene: &StaticScene,
    entities: &Entities,
    camera: &Camera,
    sides: &Frustum,
) -> Option<Arc<Seen>> {
    let visibility =
        scene.baked.visibility.as_ref().filter(|visibility| visibility.cell_at(camera.position).is_some())?;
    let starts = visibility.touched(Bounds::around(camera.position, EYE_RADIUS)).into_iter().map(Link::cell);
    Some(
        Seen::walk(
            visibility,
            starts.collect::<Option<_>>()?,
            camera,
            sides,
            &Seals::of(entities, |bounds| sides.touches(bounds)),
        )
        .into(),
    )
}

/// For a view that begins at a surface, which faces along its own +Z.
pub(super) fn seen_beyond(
    scene: &StaticScene,
    entities: &Entities,
    portal_kind: &glam::Affine3A,
    half: Vec2,
    camera: &Camera,
    sides: &Frustum,
) -> Option<Arc<Seen>> {
    let just_ahead = portal_kind.transform_point3(Vec3::Z * SLACK * 2.0);
    let visibility = scene.baked.visibility.as_ref().filter(|visibility| visibility.cell_at(just_ahead).is_some())?;
    let around = Bounds { min: -half.extend(0.0), max: half.extend(EYE_RADIUS) }.transformed(portal_kind);
    let starts = visibility.touched(around).into_iter().filter_map(Link::cell).collect();
    Some(Seen::walk(visibility, starts, camera, sides, &Seals::of(entities, |bounds| sides.touches(bounds))).into())
}
