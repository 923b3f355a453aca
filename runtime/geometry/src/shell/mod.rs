//! Closed meshes of any shape, which a plane cuts into more of them.

pub(crate) mod cap;
mod cut;
mod measure;
mod skin;

use foldhash::{HashMap, HashSet};
use glam::{DAffine3, DVec3, I64Vec3, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

pub use self::skin::Skin;
use crate::{Islands, hull_mesh};

/// Corners nearer to each other than this, in metres, are one point.
const WELD_DISTANCE: f64 = 1e-5;
/// In cubic metres. What has less is rounding error.
const LEAST_VOLUME: f64 = 1e-15;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ShellError {
    #[error("it is open at the edge around {0:.3}")]
    Open(Vec3),
    #[error("more than two triangles share the edge around {0:.3}, or two there face opposite ways")]
    NonManifold(Vec3),
    #[error("it has no volume, or is inside out")]
    Empty,
}

/// What a triangle has of its own at a corner, so that a seam in it is no gap in the shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shading {
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: [u8; 4],
}

impl Shading {
    fn blended(self, other: Self, share: f32) -> Self {
        let [from, to] = [self, other].map(|shading| Vec4::from(shading.color.map(f32::from)));
        Self {
            normal: self.normal.lerp(other.normal, share).normalize_or(self.normal),
            uv: self.uv.lerp(other.uv, share),
            color: from.lerp(to, share).round().to_array().map(|channel| channel as u8),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facet {
    /// Indices of points, counter-clockwise from outside.
    pub corners: [u32; 3],
    pub shading: [Shading; 3],
    /// The caller's own number for it, or none on a cap.
    pub material: Option<u32>,
}

impl Facet {
    pub fn edges(&self) -> [[u32; 2]; 3] {
        [0, 1, 2].map(|side| [self.corners[side], self.corners[(side + 1) % 3]])
    }
}

/// Every edge is run once in each direction. Cavities face inwards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    points: Vec<DVec3>,
    facets: Vec<Facet>,
}

impl Shell {
    /// Whether one that has been read from a file is closed, and has a volume.
    pub fn is_usable(&self) -> bool {
        let edges = || self.facets.iter().flat_map(Facet::edges);
        let all = HashSet::<_>::from_iter(edges());
        self.points.iter().all(|point| point.is_finite())
            && edges().all(|[from, to]| (from as usize) < self.points.len() && all.contains(&[to, from]))
            && self.volume() > 0.0
    }

    /// From triangles, each with a number for its material.
    pub fn new(triangles: impl IntoIterator<Item = ([(Vec3, Shading); 3], u32)>) -> Result<Self, ShellError> {
        let (mut shell, mut cells) = (Self::default(), HashMap::default());
        for (own, material) in triangles {
            let corners @ [a, b, c] = own.map(|(position, _)| shell.weld(position.as_dvec3(), &mut cells));
            if a != b && b != c && c != a {
                shell.facets.push(Facet {
                    corners,
                    shading: own.map(|(_, shading)| shading),
                    material: Some(material),
                });
            }
        }
        let mut edges = Vec::from_iter(shell.facets.iter().flat_map(Facet::edges));
        edges.sort_unstable();
        let middle = |edge: [u32; 2]| shell.point(edge[0]).midpoint(shell.point(edge[1])).as_vec3();
        if let Some(twice) = edges.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(ShellError::NonManifold(middle(twice[0])));
        }
        if let Some(lone) = edges.iter().find(|[from, to]| edges.binary_search(&[*to, *from]).is_err()) {
            return Err(ShellError::Open(middle(*lone)));
        }
        if shell.volume() > LEAST_VOLUME { Ok(shell) } else { Err(ShellError::Empty) }
    }

    /// The convex hull of some points. `dress` gives each triangle its shading and its material.
    pub fn around(points: &[Vec3], dress: impl Fn([Vec3; 3]) -> ([Shading; 3], u32)) -> Result<Self, ShellError> {
        let (corners, triangles) = hull_mesh(points).ok_or(ShellError::Empty)?;
        Self::new(triangles.into_iter().map(|indices| {
            let triangle = indices.map(|index| corners[index as usize]);
            let (shading, material) = dress(triangle);
            ([0, 1, 2].map(|corner| (triangle[corner], shading[corner])), material)
        }))
    }

    /// The same, for its shape alone.
    pub fn bare(points: &[Vec3]) -> Result<Self, ShellError> {
        Self::around(points, |_| Default::default())
    }

    pub fn transformed(mut self, by: &DAffine3) -> Self {
        let normals = by.matrix3.inverse().transpose().as_mat3();
        if by.matrix3.determinant() < 0.0 {
            for facet in &mut self.facets {
                facet.corners.swap(1, 2);
                facet.shading.swap(1, 2);
            }
        }
        for point in &mut self.points {
            *point = by.transform_point3(*point);
        }
        for shading in self.facets.iter_mut().flat_map(|facet| &mut facet.shading) {
            shading.normal = (normals * shading.normal).normalize_or(Vec3::Y);
        }
        self
    }

    /// With its caps set back by some distance, as a blade of that thickness would leave it.
    pub fn with_kerf(&self, kerf: f64) -> Self {
        let mut shifts = vec![DVec3::ZERO; self.points.len()];
        for facet in self.facets.iter().filter(|facet| facet.material.is_none()) {
            let normal = facet.shading[0].normal.as_dvec3();
            for corner in facet.corners {
                let shift = &mut shifts[corner as usize];
                *shift += normal * (kerf - shift.dot(normal));
            }
        }
        Self {
            points: self.points.iter().zip(shifts).map(|(point, shift)| point - shift).collect(),
            facets: self.facets.clone(),
        }
    }

    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    fn weld(&mut self, point: DVec3, cells: &mut HashMap<I64Vec3, Vec<u32>>) -> u32 {
        // A cell is twice the distance wide, so that all within reach lie in two along each axis.
        let cell = |point: DVec3| (point / (2.0 * WELD_DISTANCE)).floor().as_i64vec3();
        let least = cell(point - WELD_DISTANCE);
        let around = (0..8).filter_map(|octant| {
            cells.get(&least.wrapping_add(I64Vec3::new(octant & 1, octant >> 1 & 1, octant >> 2)))
        });
        let known = around.flatten().copied().find(|index| self.point(*index).abs_diff_eq(point, WELD_DISTANCE));
        known.unwrap_or_else(|| {
            let index = self.add_point(point);
            cells.entry(cell(point)).or_default().push(index);
            index
        })
    }

    fn add_point(&mut self, point: DVec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    pub fn point(&self, index: u32) -> DVec3 {
        self.points[index as usize]
    }

    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    pub fn triangle(&self, facet: &Facet) -> [DVec3; 3] {
        facet.corners.map(|corner| self.point(corner))
    }

    pub fn volume(&self) -> f64 {
        let Some(first) = self.facets.first() else { return 0.0 };
        let apex = self.point(first.corners[0]);
        let triangles = self.facets.iter().map(|facet| self.triangle(facet));
        triangles.map(|[a, b, c]| (a - apex).dot((b - a).cross(c - a))).sum::<f64>() / 6.0
    }

    /// By the solid angle that its triangles fill, which needs no ray and so no luck.
    pub fn contains(&self, point: DVec3) -> bool {
        let half_angles = self.facets.iter().map(|facet| {
            let [a, b, c] = self.triangle(facet).map(|corner| (corner - point).normalize_or_zero());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        });
        half_angles.sum::<f64>() > std::f64::consts::PI
    }

    /// The parts that do not hang together, each with the cavities in it.
    fn into_pieces(self) -> Vec<Self> {
        let measured = self.surfaces().into_iter().map(|surface| (surface.volume(), surface));
        let (mut pieces, cavities): (Vec<_>, Vec<_>) =
            measured.filter(|(volume, _)| volume.abs() > LEAST_VOLUME).partition(|(volume, _)| *volume > 0.0);
        let owners = Vec::from_iter(cavities.iter().map(|(room, cavity)| {
            let on_wall = cavity.triangle(&cavity.facets[0]).iter().sum::<DVec3>() / 3.0;
            let around =
                pieces.iter().enumerate().filter(|(_, (volume, piece))| *volume > -room && piece.contains(on_wall));
            around.min_by(|(_, one), (_, other)| one.0.total_cmp(&other.0)).map_or(0, |(index, _)| index)
        }));
        for (owner, (_, cavity)) in owners.into_iter().zip(cavities) {
            if let Some((_, piece)) = pieces.get_mut(owner) {
                piece.append(&cavity);
            }
        }
        pieces.into_iter().map(|(_, piece)| piece).collect()
    }

    /// The connected ones, with only the points that they use.
    fn surfaces(mut self) -> Vec<Self> {
        let mut islands = Islands::new(self.points.len());
        for [a, b, c] in self.facets.iter().map(|facet| facet.corners.map(|point| point as usize)) {
            islands.join(a, b);
            islands.join(a, c);
        }
        let (mut surfaces, mut by_root) = (Vec::<Self>::new(), vec![None; self.points.len()]);
        let mut renumbered = vec![None; self.points.len()];
        // Most often there is one, whose facets then need no copying.
        self.facets.retain_mut(|facet| {
            let place = *by_root[islands.root(facet.corners[0] as usize)].get_or_insert_with(|| {
                surfaces.push(Self::default());
                surfaces.len() - 1
            });
            let surface = &mut surfaces[place];
            facet.corners = (facet.corners).map(|old| {
                *renumbered[old as usize].get_or_insert_with(|| surface.add_point(self.points[old as usize]))
            });
            surface.facets.extend((place > 0).then_some(*facet));
            place == 0
        });
        if let Some(first) = surfaces.first_mut() {
            first.facets = self.facets;
        }
        surfaces
    }

    fn append(&mut self, other: &Self) {
        let first = self.points.len() as u32;
        self.points.extend(&other.points);
        self.facets
            .extend(other.facets.iter().map(|facet| Facet { corners: facet.corners.map(|own| first + own), ..*facet }));
    }
}
