//! The player's box, and how it slides through the level.

use glam::Vec3;
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{ColliderHandle, Cuboid, Pose, QueryPipeline};

use crate::clock::TICK;

/// The gap kept between the body and the world, in metres.
pub(crate) const SKIN: f32 = 0.01;
const STEEPEST_FLOOR: f32 = 46f32.to_radians();

#[derive(Clone, Copy)]
pub(super) struct Bump {
    pub collider: ColliderHandle,
    pub normal: Vec3,
}

impl Bump {
    pub fn is_floor(&self) -> bool {
        self.normal.y > STEEPEST_FLOOR.cos()
    }
}

/// A box that never turns, as in the games whose maps Transom imports: it neither slides off ledges nor up them.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub shape: Cuboid,
    pub queries: QueryPipeline<'a>,
}

pub(crate) fn pose_at(feet: Vec3, shape: &Cuboid) -> Pose {
    Pose::from_translation(feet + Vec3::Y * (shape.half_extents.y + SKIN))
}

impl Body<'_> {
    pub fn fits(&self, feet: Vec3) -> bool {
        self.queries.intersect_shape(pose_at(feet, &self.shape), &self.shape).next().is_none()
    }

    /// Where the feet end up after sliding along whatever is in the way, and what was.
    pub(super) fn slide(&self, feet: Vec3, by: Vec3) -> (Vec3, Vec<Bump>) {
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            max_slope_climb_angle: STEEPEST_FLOOR,
            min_slope_slide_angle: STEEPEST_FLOOR,
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        };
        let (mut bumps, pose) = (Vec::new(), pose_at(feet, &self.shape));
        // The controller would carry the player along with a mover, which has done that already.
        let moved = controller.move_shape(TICK * 1e-6, &self.queries, &self.shape, &pose, by, |collision| {
            bumps.push(Bump { collider: collision.handle, normal: collision.hit.normal1 })
        });
        (feet + moved.translation, bumps)
    }

    /// The same, for where they end up alone.
    pub fn slid(&self, feet: Vec3, by: Vec3) -> Vec3 {
        self.slide(feet, by).0
    }

    /// How far the body can go straight up or down, and what stops it.
    fn sweep(&self, feet: Vec3, direction: Vec3, reach: f32) -> Option<(f32, Bump)> {
        let options = ShapeCastOptions {
            max_time_of_impact: reach + SKIN,
            target_distance: 0.0,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let (collider, hit) = self.queries.cast_shape(&pose_at(feet, &self.shape), direction, &self.shape, options)?;
        // A little more than the controller's own gap, so that walking never grazes the floor or its seams.
        Some((hit.time_of_impact - SKIN * 1.5, Bump { collider, normal: hit.normal1 }))
    }

    /// The feet put on a floor that is at most `reach` below them, and that floor.
    pub(super) fn land(&self, feet: Vec3, reach: f32) -> Option<(Vec3, ColliderHandle)> {
        let (drop, bump) = self.sweep(feet, Vec3::NEG_Y, reach)?;
        bump.is_floor().then(|| (feet - Vec3::Y * drop, bump.collider))
    }

    /// The same where faces that are each too steep to stand on hold the body up between them, as in a ditch.
    pub(super) fn wedge(&self, feet: Vec3, reach: f32) -> Option<(Vec3, ColliderHandle)> {
        const PROBE: f32 = 0.05;
        // The gap to a steep face is less than the height above it.
        let gap = |bump: Bump| SKIN * 1.5 / bump.normal.y.max(0.1) - SKIN * 1.5;
        let hit = self.sweep(feet, Vec3::NEG_Y, reach.max(0.2));
        let (drop, gap) = hit.map_or((0.0, 0.0), |(drop, bump)| (drop, gap(bump)));
        let resting = Some(feet - Vec3::Y * (drop - gap)).filter(|resting| self.fits(*resting)).unwrap_or(feet);
        let (settled, mut bumps) = self.slide(resting, Vec3::NEG_Y * (PROBE + gap / 2.0));
        let (lowered, more) = self.slide(settled, Vec3::NEG_Y * PROBE);
        bumps.extend(more);
        let bearer = bumps.iter().max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))?;
        let heading = |bump: &Bump| bump.normal.with_y(0.0).normalize_or_zero();
        let is_between = bumps.iter().any(|other| heading(other).dot(heading(bearer)) < 0.7);
        // Down a slope or a gully that is too steep, it would go more than half the way.
        (is_between && settled.y - lowered.y < PROBE * 0.45).then_some((resting, bearer.collider))
    }

    /// Whether it is in the level itself, as against an entity.
    pub(super) fn is_in_wall(&self, feet: Vec3) -> bool {
        self.queries.intersect_shape(pose_at(feet, &self.shape), &self.shape).any(|(_, other)| other.parent().is_none())
    }

    /// The same move made from a step higher. The controller's own stepping misses steps met at a slant.
    pub(super) fn step_up(&self, feet: Vec3, by: Vec3, step_height: f32) -> Option<(Vec3, Vec<Bump>)> {
        let rise = self.sweep(feet, Vec3::Y, step_height + SKIN).map_or(step_height + SKIN, |(room, _)| room.max(0.0));
        let (moved, bumps) = self.slide(feet + Vec3::Y * rise, by);
        Some((self.land(moved, rise + SKIN)?.0, bumps))
    }
}
