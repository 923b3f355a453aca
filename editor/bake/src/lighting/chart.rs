//! A chart: polygons that face one way, cut by a lattice of the world into patches, which gather and bounce light.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3};
use transom_core::Bounds;
use xxhash_rust::xxh3::Xxh3;

use super::inputs::Paint;
use super::polygon;

/// A chart is at most this many texels a side.
pub(super) const TILE: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Surface {
    /// It is drawn, and takes light.
    Drawn,
    /// It only blocks.
    Nodraw,
    Sky,
}

/// A convex polygon of the world, on its way into a chart.
#[derive(Clone)]
pub(super) struct Facet {
    pub corners: Vec<DVec3>,
    pub normal: DVec3,
    pub paint: Paint,
    pub blocks: bool,
}

pub(super) struct Polygon {
    pub corners: Vec<Vec2>,
    /// The same, a little smaller, so that no ray starts in the wall beside it.
    pub inner: Vec<Vec2>,
    pub normal: Vec3,
    /// Its dot product with (u, v, 1) is the coordinate along the chart's axis.
    height: Vec3,
    pub paint: Paint,
    pub blocks: bool,
}

impl Polygon {
    /// How far a point is outside it, squared. A point on a mesh's inner edge is inside, or what lies under would take it.
    pub fn miss(&self, point: Vec2) -> f32 {
        (polygon::nearest(&self.corners, point).distance_squared(point) - 1e-8).max(0.0)
    }
}

/// Where a ray starts: a little above a surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub position: Vec3,
    pub normal: Vec3,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    /// As a share of its cell. With 0, it is not there.
    pub coverage: f32,
    pub albedo: Vec3,
    pub glow: Vec3,
    pub sites: [Site; 4],
}

pub(super) struct Chart {
    /// Of its shape and lattice, and not of its paint.
    pub key: u64,
    pub surface: Surface,
    pub facing: usize,
    pub texel: f32,
    /// The lattice point at its least corner.
    pub corner: IVec2,
    pub origin: Vec2,
    pub cells: UVec2,
    pub polygons: Vec<Polygon>,
    pub bounds: Bounds,
    /// In square metres.
    pub area: f32,
    /// 0 for a piece of a brush. Else how far the mesh that is drawn may lie from these polygons.
    pub slack: f32,
    patches: OnceLock<Vec<Patch>>,
}

/// The axes that are U and V, for a chart along a third.
pub(super) fn uv_axes(axis: usize) -> [usize; 2] {
    [(axis + 1) % 3, (axis + 2) % 3]
}

/// What rounding may amount to around a point, in metres.
pub(super) fn rounding_at(point: Vec3) -> f32 {
    point.abs().max_element() * 2.5e-7
}

impl Chart {
    /// None if nothing of the facets is wide enough to matter.
    pub fn new(facets: &[Facet], surface: Surface, facing: usize, texel: f32, slack: f32) -> Option<Self> {
        let (axis, [u, v]) = (facing / 2, uv_axes(facing / 2));
        let [min, max] = transom_geometry::extent_of(facets.iter().flat_map(|facet| &facet.corners).copied());
        let (flat, size) = (|point: DVec3| DVec2::new(point[u], point[v]), f64::from(texel));
        let corner = (flat(min) / size + 1e-4).floor();
        let cells = ((flat(max) / size - 1e-4).ceil() - corner).max(DVec2::ONE).as_uvec2();
        let (origin, bounds) = (corner * size, Bounds { min: min.as_vec3(), max: max.as_vec3() });
        let mut hasher = Xxh3::with_seed(u64::from(texel.to_bits()) << 8 | (facing as u64) << 2 | surface as u64);
        let polygon_of = |Facet { corners, normal, paint, blocks }: &Facet| {
            let mut own = Vec::from_iter(corners.iter().map(|point| (flat(*point) - origin).as_vec2()));
            if polygon::area(&own) < 0.0 {
                own.reverse();
            }
            let (area, around) = (polygon::area(&own), polygon::sides(&own).map(|(a, b)| a.distance(b)).sum::<f32>());
            if area <= 5e-5 * around {
                return None;
            }
            let inset = (0.01 + 4.0 * rounding_at(bounds.max)).min(area / around * 0.8);
            let mut inner = polygon::clipped(&own, polygon::edges(&own).map(|edge| edge + Vec3::Z * inset));
            if polygon::area(&inner) <= 0.0 {
                inner = vec![polygon::center(&own)];
            }
            let slope = -flat(*normal) / normal[axis];
            let height = slope.extend(corners[0][axis] - slope.dot(flat(corners[0]) - origin)).as_vec3();
            hasher.update(bytemuck::cast_slice(corners));
            hasher.update(&[u8::from(*blocks)]);
            Some(Polygon { corners: own, inner, normal: normal.as_vec3(), height, paint: *paint, blocks: *blocks })
        };
        let mut polygons = Vec::from_iter(facets.iter().filter_map(polygon_of));
        polygons.shrink_to_fit();
        (!polygons.is_empty()).then(|| Self {
            key: hasher.digest(),
            area: polygons.iter().map(|own| polygon::area(&own.corners) / own.normal[axis].abs()).sum(),
            corner: corner.as_ivec2(),
            origin: origin.as_vec2(),
            patches: OnceLock::new(),
            surface,
            facing,
            texel,
            cells,
            polygons,
            bounds,
            slack,
        })
    }

    pub fn axis(&self) -> usize {
        self.facing / 2
    }

    pub fn is_flat(&self) -> bool {
        self.slack == 0.0
    }

    pub fn patch_count(&self) -> usize {
        self.cells.element_product() as usize
    }

    pub fn uv_of(&self, point: Vec3) -> Vec2 {
        Vec2::from(uv_axes(self.axis()).map(|axis| point[axis])) - self.origin
    }

    /// The index of the patch at a point, or of the nearest.
    pub fn patch_at(&self, point: Vec3) -> u32 {
        let cell = (self.uv_of(point) / self.texel).as_uvec2().min(self.cells - 1);
        cell.y * self.cells.x + cell.x
    }

    /// On a polygon's plane.
    pub fn point(&self, polygon: &Polygon, at: Vec2) -> Vec3 {
        let (height, Vec2 { x: u, y: v }) = (polygon.height.dot(at.extend(1.0)), self.origin + at);
        [Vec3::new(height, u, v), Vec3::new(v, height, u), Vec3::new(u, v, height)][self.axis()]
    }

    pub fn site(&self, polygon: &Polygon, at: Vec2) -> Site {
        let point = self.point(polygon, at);
        Site { position: point + polygon.normal * (0.003 + 3.0 * rounding_at(point)), normal: polygon.normal }
    }

    /// In the middle of its largest polygon.
    pub fn middle(&self) -> Site {
        let by_area = |a: &&Polygon, b: &&Polygon| polygon::area(&a.corners).total_cmp(&polygon::area(&b.corners));
        let largest = self.polygons.iter().max_by(by_area);
        largest.map(|largest| self.site(largest, polygon::center(&largest.inner))).unwrap_or_default()
    }

    /// The polygon of a brush, or a rectangle around a mesh.
    pub fn outline(&self) -> Vec<Vec2> {
        if self.is_flat() {
            return self.polygons[0].corners.clone();
        }
        let [min, max] = [self.bounds.min, self.bounds.max].map(|corner| self.uv_of(corner));
        vec![min, min.with_x(max.x), max, min.with_y(max.y)]
    }

    /// A normal, a distance along it, and how far from that plane it may be drawn.
    pub fn slab(&self) -> (Vec3, f32, f32) {
        let (first, axis) = (&self.polygons[0], self.axis());
        match self.is_flat() {
            true => (first.normal, first.normal.dot(self.point(first, first.corners[0])), 0.0),
            false => (Vec3::AXES[axis], self.bounds.center()[axis], self.bounds.size()[axis] / 2.0 + self.slack),
        }
    }

    /// The points of a lattice `step` metres apart that lie around a polygon, up to a last one.
    pub fn lattice_around(polygon: &Polygon, step: f32, last: UVec2) -> impl Iterator<Item = UVec2> + use<> {
        let [min, max] = polygon::extent(polygon.corners.iter().copied()).map(|corner| corner / step);
        let [min, max] = [(min + 1e-3).floor(), (max - 1e-3).ceil()].map(|corner| corner.as_uvec2().min(last));
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| UVec2::new(x, y)))
    }

    /// Row by row. Made when first needed, since the outside of a level never needs them.
    pub fn patches(&self) -> &[Patch] {
        self.patches.get_or_init(|| {
            let mut patches = vec![Patch::default(); self.patch_count()];
            let mut extents = vec![[Vec2::INFINITY, Vec2::NEG_INFINITY]; patches.len()];
            let mut parts = Vec::new();
            for own in &self.polygons {
                for cell in Self::lattice_around(own, self.texel, self.cells - 1) {
                    let square = [cell, cell + 1].map(|corner| corner.as_vec2() * self.texel);
                    let part = polygon::clipped(&own.corners, polygon::box_edges(square));
                    let coverage = polygon::area(&part) / (self.texel * self.texel);
                    if coverage > 1e-7 {
                        let index = (cell.y * self.cells.x + cell.x) as usize;
                        let patch = &mut patches[index];
                        patch.coverage += coverage;
                        patch.albedo = patch.albedo.lerp(own.paint.albedo, coverage / patch.coverage);
                        patch.glow = patch.glow.lerp(own.paint.glow, coverage / patch.coverage);
                        let [min, max] = polygon::extent(part);
                        extents[index] = [extents[index][0].min(min), extents[index][1].max(max)];
                        parts.push((index, own));
                    }
                }
            }
            let mut misses = vec![[f32::MAX; 4]; patches.len()];
            for (index, own) in parts {
                let [min, max] = extents[index];
                for (site, share) in SITE_SHARES.into_iter().enumerate() {
                    let wanted = min + (max - min) * share;
                    let miss = if self.is_flat() { 0.0 } else { own.miss(wanted) };
                    if miss < misses[index][site] {
                        misses[index][site] = miss;
                        patches[index].sites[site] = self.site(own, polygon::nearest(&own.inner, wanted));
                    }
                }
            }
            patches
        })
    }
}

/// A rotated grid, so that an edge along either axis passes the sites one at a time.
pub(super) const SITE_SHARES: [Vec2; 4] =
    [Vec2::new(0.375, 0.125), Vec2::new(0.875, 0.375), Vec2::new(0.625, 0.875), Vec2::new(0.125, 0.625)];
