//! When and where a round brush makes its dabs.

use glam::Vec3;

use crate::ops::Dab;

pub(super) const HINT: &str = "Release: keep the stroke  ·  Esc: cancel";
/// Between the dabs of a stroke, as a share of the radius.
const DAB_GAP: f32 = 0.25;
/// How long the pointer rests before dabs go on there, and then between them, in seconds.
const WAITS: [f32; 2] = [0.3, 0.08];
/// Of those dabs, against the stroke's.
const RESTING_STRENGTH: f32 = 0.35;

/// Spaces dabs evenly along a stroke, however fast the pointer goes.
#[derive(Default)]
pub(super) struct Path {
    last: Option<Dab>,
    /// None in the frame of a dab, whose time passed before it.
    rested: Option<f32>,
}

impl Path {
    pub fn dabs_to(&mut self, point: Vec3, radius: f32, strength: f32) -> Vec<Dab> {
        let (gap, from) = (radius * DAB_GAP, self.last.map_or(point, |last| last.center));
        let steps = from.distance(point) / gap;
        // A pointer that slides off a ridge on to far ground has not crossed what lies between.
        let centers = if self.last.is_none() || steps > 64.0 {
            vec![point]
        } else {
            (1..=steps as u32).map(|step| from.move_towards(point, step as f32 * gap)).collect()
        };
        let dabs = Vec::from_iter(centers.into_iter().map(|center| Dab { center, radius, strength }));
        if let Some(last) = dabs.last() {
            *self = Self { last: Some(*last), rested: None };
        }
        dabs
    }

    /// As many a second however slow the frames are, down to one a second.
    pub fn dabs_at_rest(&mut self, seconds: f32) -> Vec<Dab> {
        let rested = self.rested.map_or(0.0, |rested| rested + seconds.min(1.0));
        let count = ((rested - WAITS[0]) / WAITS[1]).ceil().max(0.0);
        self.rested = Some(rested - count * WAITS[1]);
        let dab = self.last.map(|dab| Dab { strength: dab.strength * RESTING_STRENGTH, ..dab });
        dab.into_iter().cycle().take(count as usize).collect()
    }
}
