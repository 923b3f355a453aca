//! What plants can stand on within an area, gathered once so that thousands can be dropped on it.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use transom_geometry::{Ray, Solid};
use transom_level::Terrain;
use transom_level::foliage::{Footing, span};

use crate::document::Document;
use crate::index::shapes::Shape;

/// The side of the squares that surfaces are filed by, in metres.
const SQUARE: f32 = 2.0;
/// Rays start this high, where a float still tells millimetres apart.
const SKY: f32 = 2000.0;

enum Surface<'a> {
    Solid(&'a Solid),
    Triangle([Vec3; 3]),
}

pub(crate) struct Ground<'a> {
    terrains: Vec<&'a Terrain>,
    squares: HashMap<IVec2, Vec<Surface<'a>>>,
}

pub(crate) struct Foothold {
    pub height: f32,
    pub footing: Footing,
    pub normal: Vec3,
}

fn square_of(at: Vec2) -> IVec2 {
    (at / SQUARE).floor().as_ivec2()
}

impl<'a> Ground<'a> {
    pub fn new(document: &'a Document, [min, max]: [Vec2; 2]) -> Self {
        let (mut terrains, mut squares) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let mut file = |[low, high]: [Vec3; 2], surface: &dyn Fn() -> Surface<'a>| {
            span([low.xz().max(min), high.xz().min(max)].map(square_of))
                .for_each(|square| squares.entry(square).or_default().push(surface()));
        };
        let ids = document
            .shapes()
            .surfaces
            .overlapping([Vec3::new(min.x, f32::MIN, min.y), Vec3::new(max.x, f32::MAX, max.y)]);
        for shape in ids
            .filter(|id| document.is_seen(*id) && !document.shapes().is_volume(*id))
            .filter(|id| document.indexes().brush(*id).is_none_or(|brush| brush.content().collides()))
            .filter_map(|id| document.shapes().shape(id))
        {
            match shape {
                Shape::Terrain(terrain) => terrains.push(&**terrain),
                Shape::Brush { solid, .. } => file(shape.bounds().into(), &|| Surface::Solid(solid)),
                _ => {
                    for triangle @ [a, b, c] in shape.still_triangles() {
                        file([a.min(b).min(c), a.max(b).max(c)], &|| Surface::Triangle(triangle));
                    }
                }
            }
        }
        Self { terrains, squares }
    }

    /// Whether most of the terrain there wears a layer.
    pub fn wears(&self, layer: usize, at: Vec2) -> bool {
        self.terrains.iter().any(|terrain| terrain.surface(at).is_some() && terrain.share_of(layer, at) >= 0.5)
    }

    /// The highest surface that is not above the ceiling. Terrain counts wherever it is.
    pub fn under(&self, at: Vec2, ceiling: f32) -> Option<Foothold> {
        let ray = Ray { origin: Vec3::new(at.x, ceiling.min(SKY), at.y), direction: Vec3::NEG_Y };
        let hits = self.squares.get(&square_of(at)).into_iter().flatten().filter_map(|surface| {
            let hit = match surface {
                Surface::Solid(solid) => solid.cast(&ray)?.0,
                Surface::Triangle(corners) => ray.on_triangle(*corners)?,
            };
            let height = ray.at(hit.distance).y;
            Some(Foothold { height, footing: Footing::at(height), normal: hit.normal * hit.normal.y.signum() })
        });
        let on_terrain = self.terrains.iter().filter_map(|terrain| terrain.surface(at));
        let on_terrain = on_terrain.map(|(height, normal)| Foothold { height, footing: Footing::TERRAIN, normal });
        hits.chain(on_terrain).max_by(|a, b| a.height.total_cmp(&b.height))
    }
}
