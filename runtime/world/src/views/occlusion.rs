//! The cells that a view really sees, found each frame by walking the openings of those that it may see.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::prelude::Pose;
use transom_core::Bounds;
use transom_geometry::{Camera, Frustum};
use transom_scene::Visibility;
use transom_scene::visibility::Link;

use crate::entities::Entities;
use crate::entities::instance::EntityInstance;
use crate::scene::StaticScene;

/// Beyond the corners of any near plane, in metres. That may cut into a wall, and show what is behind.
const EYE_RADIUS: f32 = 0.15;
/// A face lies on the very border of its cell, so boxes are grown by this.
pub const SLACK: f32 = 0.01;
/// How much wider than a door the opening that it closes may be.
const DOOR_GAP: f32 = 0.02;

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
    Not,
    Start,
    /// First by this opening, from that cell.
    Through(u32, u32),
}

pub struct Seen {
    pub visibility: Arc<Visibility>,
    pub starts: Vec<usize>,
    pub cells: Vec<Reached>,
    /// By split: whether it leads to any cell that is seen, and to any that is not.
    beneath: Vec<[bool; 2]>,
}

/// A shut door that seals.
pub struct Seal {
    pose: Pose,
    bounds: Bounds,
}

impl Seal {
    pub fn closes(&self, opening: &[Vec3]) -> bool {
        opening.iter().all(|corner| self.bounds.distance_to(self.pose.inverse_transform_point(*corner)) < DOOR_GAP)
    }
}

impl Seen {
    fn walk(
        visibility: &Arc<Visibility>,
        starts: Vec<usize>,
        camera: &Camera,
        sides: &Frustum,
        seals: &[Seal],
    ) -> Self {
        let (eye, forward, to_view) = (camera.position, camera.forward(), camera.orientation.inverse());
        let ahead = Frustum(sides.0.iter().copied().chain([forward.extend(-forward.dot(eye) - SLACK)]).collect());
        let outline = |corners: &[Vec3]| {
            let shown =
                if seals.iter().any(|seal| seal.closes(corners)) { Vec::new() } else { ahead.clip(corners.to_vec()) };
            let flat = shown
                .into_iter()
                .map(|corner| to_view * (corner - eye))
                .map(|local| local.xy() / (-local.z).max(SLACK / 2.0));
            flat.fold(Rect::NONE, |rect, point| rect.union(Rect([point - 1e-3, point + 1e-3])))
        };
        let (mut cells, mut rects) = (vec![Reached::Not; visibility.count()], vec![Rect::NONE; visibility.count()]);
        let mut outlines = vec![None; visibility.cells.openings.len()];
        for cell in &starts {
            (cells[*cell], rects[*cell]) = (Reached::Start, Rect::ALL);
        }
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
                let own = *outlines[index].get_or_insert_with(|| outline(visibility.corners(opening)));
                if let Some(grown) = own
                    .overlap(rects[cell])
                    .map(|shared| shared.union(rects[beyond]))
                    .filter(|rect| *rect != rects[beyond])
                {
                    rects[beyond] = grown;
                    if cells[beyond] == Reached::Not {
                        cells[beyond] = Reached::Through(index as u32, cell as u32);
                    }
                    waiting.push_back(beyond);
                }
            }
        }
        let mut seen = Self { visibility: visibility.clone(), starts, cells, beneath: Vec::new() };
        for split in &visibility.cells.splits {
            let [front, back] = split.sides.map(|side| seen.beneath(side));
            seen.beneath.push([front[0] | back[0], front[1] | back[1]]);
        }
        seen
    }

    pub fn has(&self, cell: usize) -> bool {
        self.cells[cell] != Reached::Not
    }

    fn beneath(&self, link: Link) -> [bool; 2] {
        match (link.split(), link.cell()) {
            (Some(split), _) => self.beneath[split],
            (_, Some(cell)) => [self.has(cell), !self.has(cell)],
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
        let is_lit = |from| (0..self.cells.len()).any(|cell| self.has(cell) && self.visibility.sees(from, cell));
        self.visibility.cells.is_open || self.visibility.cell_at(point).is_none_or(is_lit)
    }
}

/// What a view leaves things out by.
#[derive(Clone, Copy)]
pub struct Cull<'a> {
    pub frustum: &'a Frustum,
    pub seen: Option<&'a Seen>,
}

impl Cull<'_> {
    /// May say yes for a box that is not seen; never says no for one that is.
    pub fn touches(&self, bounds @ [min, max]: [Vec3; 2]) -> bool {
        self.frustum.touches(bounds) && self.seen.is_none_or(|seen| seen.touches(Bounds { min, max }))
    }

    /// Whether there is no point in testing what is in a box piece by piece.
    pub fn contains(&self, bounds @ [min, max]: [Vec3; 2]) -> bool {
        self.frustum.contains(bounds) && !self.seen.is_some_and(|seen| seen.hides_any_of(Bounds { min, max }))
    }
}

pub fn seals(entities: &Entities) -> Vec<Seal> {
    let doors = entities.seals.iter().filter_map(|id| entities.get(*id));
    let shut = doors.filter(|door| {
        door.is_present()
            && !door.appearance.hidden
            && door.shown_poses(entities.clock.blend())[0].translation.abs_diff_eq(door.pose.translation, 1e-4)
            && door.offset == Pose::IDENTITY
    });
    let seal = |door: &EntityInstance| {
        let frame = door.appearance.models[1].as_ref().map_or(Bounds::EMPTY, |frame| frame.model.bounds(None));
        let mut bounds = door.bounds.union(frame.transformed(&glam::Affine3A::from_scale(door.scale)));
        // Only its middle plane closes, or the doorway in front of the leaf would be hidden, and the leaf with it.
        let across = door.bounds.size().min_position();
        [bounds.min[across], bounds.max[across]] = [door.bounds.center()[across]; 2];
        Seal { pose: door.pose, bounds }
    };
    shut.map(seal).collect()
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
    Some(Seen::walk(visibility, starts.collect::<Option<_>>()?, camera, sides, &seals(entities)).into())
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
    Some(Seen::walk(visibility, starts, camera, sides, &seals(entities)).into())
}
