//! Groups charts into rooms, by which of them see each other. The outside of a sealed level is one, and is not lit.

use glam::Vec3;
use rayon::prelude::*;
use transom_geometry::Islands;

use super::chart::Surface;
use super::tracer::{Fan, Seen, Tracer};

/// A room is named by one of its charts.
pub(super) type Room = usize;

#[derive(Default)]
pub(super) struct Rooms {
    /// For each chart, and last for the void around the level.
    of_charts: Vec<Room>,
    pub rays: usize,
}

impl Rooms {
    pub fn new(tracer: &Tracer) -> Self {
        let void = tracer.charts.len();
        let seen: Vec<Vec<Option<usize>>> = (tracer.charts.par_iter())
            .map(|chart| {
                let rays = if chart.surface == Surface::Drawn { 6 + (chart.area as usize).min(26) } else { 0 };
                let (site, fan) = (chart.middle(), Fan::new(chart.key, rays));
                (0..rays).map(|ray| seen_from(tracer, site.position, fan.above(&site, ray))).collect()
            })
            .collect();
        let mut islands = Islands::new(void + 1);
        for (chart, others) in seen.iter().enumerate() {
            others.iter().flatten().for_each(|other| islands.join(chart, *other));
        }
        Self { of_charts: (0..=void).map(|chart| islands.root(chart)).collect(), rays: seen.iter().map(Vec::len).sum() }
    }

    pub fn of_chart(&self, chart: usize) -> Room {
        self.of_charts[chart]
    }

    pub fn outside(&self) -> Room {
        self.of_charts[self.of_charts.len() - 1]
    }

    /// Those that are seen from a point. None from inside a wall.
    pub fn around(&self, tracer: &Tracer, point: Vec3) -> Vec<Room> {
        let fan = Fan::new(0, 16);
        let seen = (0..fan.count).filter_map(|ray| seen_from(tracer, point, fan.around(ray)));
        let mut rooms = Vec::from_iter(seen.map(|chart| self.of_charts[chart]));
        rooms.sort_unstable();
        rooms.dedup();
        rooms
    }

    /// Whether entities stand inside it, and none outside.
    pub fn is_sealed(&self, occupied: &[Room]) -> bool {
        !occupied.is_empty() && !occupied.contains(&self.outside())
    }
}

/// A chart that takes light, or the void.
fn seen_from(tracer: &Tracer, origin: Vec3, direction: Vec3) -> Option<usize> {
    match tracer.look(origin, direction) {
        Seen::Sky { is_void } => is_void.then_some(tracer.charts.len()),
        Seen::Face { chart, is_front, .. } => {
            (is_front && tracer.charts[chart].surface == Surface::Drawn).then_some(chart)
        }
    }
}
