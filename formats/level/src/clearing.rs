//! The places that plants keep out of. They stay in the level, and show again once the place is free.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use transom_core::{Component, Schemas};

use crate::foliage::{Cover, Footing, PLOT, Plot, PlotId, span};
use crate::terrain::{Area, Corridor, Stretch};
use crate::{Kind, Object, Species};

/// How far from a wall plants keep, in metres.
const MARGIN: f32 = 0.35;
const GRASS_VERGE: f32 = 0.3;
/// Along a side of a plot: the tiles for which clearings are sorted out before any plant is tried.
const TILES: i32 = 8;
/// How far above its root a tree and a tuft need room.
const HEADROOM: [f32; 2] = [2.5, 0.4];
/// A brush whose top is this near a root is level with it.
const FLUSH: f32 = 0.05;

pub enum Clearing {
    /// With the verge that trees keep beside it.
    Stretch(Stretch, f32),
    /// What lies behind all of these planes.
    Convex(Vec<Vec4>),
}

impl Clearing {
    /// That of a brush which the game draws, or of an exclusion volume.
    pub fn of(object: &Object, schemas: &Schemas) -> Option<Self> {
        match &object.kind {
            Kind::Brush(brush) if brush.content().is_drawn_in_game() => {
                let planes = brush.faces.iter().map(|face| {
                    let margin = if face.normal().y.abs() < 0.5 { MARGIN } else { 0.0 };
                    face.normal().as_vec3().extend(-face.normal().dot(face.points[0]) as f32 - margin)
                });
                Some(Self::Convex(planes.collect()))
            }
            Kind::Entity(entity) if schemas.class(&entity.class)?.has(Component::FoliageExclusion) => {
                let to_own = glam::Mat4::from(entity.transform.matrix().inverse()).transpose();
                let sides = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
                Some(Self::Convex(sides.map(|side| to_own * side.extend(-0.5)).collect()))
            }
            _ => None,
        }
    }

    pub fn along(corridor: &Corridor, area: Area) -> impl Iterator<Item = Self> {
        corridor.stretches_in(area).map(|stretch| Self::Stretch(*stretch, corridor.verge()))
    }

    /// False only if it holds no plant within a radius of a place.
    fn may_reach(&self, at: Vec2, radius: f32) -> bool {
        match self {
            Self::Stretch(stretch, verge) => stretch.comes_within(at, radius + verge.max(GRASS_VERGE)),
            Self::Convex(_) => true,
        }
    }

    /// Whether a plant there is left out. `height` is of the ground, and is only asked for if it matters.
    pub fn holds(&self, is_grass: bool, at: Vec2, footing: Footing, height: impl FnOnce() -> Option<f32>) -> bool {
        let planes = match self {
            Self::Stretch(stretch, verge) => {
                return footing == Footing::TERRAIN
                    && stretch.distance_to_edge(at) < if is_grass { GRASS_VERGE } else { *verge };
            }
            Self::Convex(planes) => planes,
        };
        // The heights between which the upright line through the root is inside.
        let (mut bottom, mut top) = (f32::MIN, f32::MAX);
        for plane in planes {
            let outside = plane.truncate().xz().dot(at) + plane.w;
            match plane.y {
                up if up > 1e-6 => top = top.min(-outside / up),
                down if down < -1e-6 => bottom = bottom.max(-outside / down),
                _ if outside > 0.0 => return false,
                _ => {}
            }
        }
        // Such a brush is a floor over the terrain, or else what the plant stands on.
        let (low, high) = (if footing == Footing::TERRAIN { -0.001 } else { FLUSH }, HEADROOM[usize::from(is_grass)]);
        bottom < top && footing.height().or_else(height).is_some_and(|root| root + low < top && root + high > bottom)
    }
}

impl Plot {
    pub fn area(id: PlotId) -> Area {
        [0, 1].map(|offset| ((IVec2::from(id) + offset) * PLOT).as_vec2())
    }

    /// Without the plants that are in any of the clearings. `ground` gives the terrain's height.
    pub fn cleared(
        self: &Arc<Self>,
        id: PlotId,
        species: &Species,
        clearings: &[Clearing],
        ground: impl Fn(Vec2) -> Option<f32>,
    ) -> Arc<Self> {
        if clearings.is_empty() {
            return self.clone();
        }
        let (corner, side) = (Self::area(id)[0], (PLOT / TILES) as f32);
        let by_tile = Vec::from_iter(span([IVec2::ZERO, IVec2::splat(TILES - 1)]).map(|tile| {
            let center = corner + (tile.as_vec2() + 0.5) * side;
            Vec::from_iter(clearings.iter().filter(|clearing| clearing.may_reach(center, side * 0.71)))
        }));
        let is_cleared = |at: Vec2, footing: Footing| {
            let tile = ((at - corner) / side).as_ivec2().min(IVec2::splat(TILES - 1));
            by_tile[(tile.y * TILES + tile.x) as usize]
                .iter()
                .any(|clearing| clearing.holds(species.is_grass, at, footing, || ground(at)))
        };
        let mut plot = Self::clone(self);
        plot.stems.retain(|stem| !is_cleared(stem.place_in(id), stem.footing));
        for (index, cover) in (0..).zip(&mut plot.cover).filter(|(_, cover)| cover.share > 0) {
            if is_cleared(corner + IVec2::new(index % PLOT, index / PLOT).as_vec2() + 0.5, cover.footing) {
                *cover = Cover::BARE;
            }
        }
        if plot == **self { self.clone() } else { plot.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_floor_that_is_flush_with_the_terrain_clears_it_and_a_buried_one_does_not() {
        let floor = |top: f32| Clearing::Convex(vec![Vec3::Y.extend(-top), Vec3::NEG_Y.extend(top - 0.5)]);
        let clears = |top: f32| floor(top).holds(true, Vec2::ZERO, Footing::TERRAIN, || Some(0.0));
        assert_eq!([-0.02, 0.0, 0.03, 0.5, 1.0].map(clears), [false, true, true, true, false]);
    }
}
