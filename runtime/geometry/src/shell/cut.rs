//! Cutting a shell by a plane.
//!
//! Each side is made by itself, and takes a point on the plane to lie just beyond it. So no triangle is a special case,
//! and the rim is whole loops by construction, wherever the plane runs.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use glam::{DVec2, DVec3};

use super::cap::{self, Corner};
use super::{Facet, Shading, Shell};
use crate::{Islands, Plane};

impl Shell {
    /// The closed pieces behind the plane and then those in front, or none if all of it lies on one side.
    pub fn cut(&self, plane: &Plane) -> Option<Vec<Self>> {
        let snapped = |height: f64| if height.abs() < Plane::THICKNESS { 0.0 } else { height };
        let heights = Vec::from_iter(self.points.iter().map(|point| snapped(plane.height_of(*point))));
        if heights.iter().all(|height| *height >= 0.0) || heights.iter().all(|height| *height <= 0.0) {
            return None;
        }
        let depths = Vec::from_iter(heights.iter().map(|height| -height));
        let sides = [self.behind(plane, &heights), self.behind(&plane.flipped(), &depths)];
        Some(sides.into_iter().flat_map(Self::into_pieces).collect())
    }

    /// The lines along which a cut would open its surface.
    pub fn section(&self, plane: &Plane) -> impl Iterator<Item = [DVec3; 2]> {
        self.facets.iter().filter_map(|facet| {
            let mut crossings = facet.edges().into_iter().filter_map(|ends| {
                let [from, to] = ends.map(|end| self.point(end));
                let (leaving, arriving) = (plane.height_of(from), plane.height_of(to));
                ((leaving < 0.0) != (arriving < 0.0)).then(|| from.lerp(to, leaving / (leaving - arriving)))
            });
            Some([crossings.next()?, crossings.next()?])
        })
    }

    /// The edges where its caps meet what is left of its first surface.
    pub fn rim(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let edges = |of_caps: bool| {
            self.facets.iter().filter(move |facet| facet.material.is_none() == of_caps).flat_map(Facet::edges)
        };
        let of_caps = HashSet::<_>::from_iter(edges(true));
        edges(false)
            .filter(move |[from, to]| of_caps.contains(&[*to, *from]))
            .map(|ends| ends.map(|end| self.point(end)))
    }

    fn behind(&self, plane: &Plane, heights: &[f64]) -> Self {
        let count =
            self.facets.iter().filter(|facet| facet.corners.iter().any(|point| heights[*point as usize] < 0.0)).count();
        let kept = Self { points: self.points.clone(), facets: Vec::with_capacity(count + count / 4) };
        let mut side = Side { kept, heights, crossings: HashMap::default(), rim: Vec::new(), same: Vec::new() };
        for facet in &self.facets {
            side.clip(facet);
        }
        side.merge_crossings();
        side.capped(plane)
    }
}

struct Side<'a> {
    kept: Shell,
    heights: &'a [f64],
    /// The point where an edge leaves, by its inner and its outer end.
    crossings: HashMap<[u32; 2], u32>,
    /// The cap's edges.
    rim: Vec<[u32; 2]>,
    /// Crossings of neighbouring edges that end at one point on the plane.
    same: Vec<[u32; 2]>,
}

impl Side<'_> {
    fn clip(&mut self, facet: &Facet) {
        let is_kept = facet.corners.map(|corner| self.heights[corner as usize] < 0.0);
        // The corner that is alone on its side.
        let Some(lone) = (0..3).find(|corner| {
            is_kept[*corner] != is_kept[(corner + 1) % 3] && is_kept[*corner] != is_kept[(corner + 2) % 3]
        }) else {
            return self.kept.facets.extend(is_kept[0].then_some(*facet));
        };
        let [a, b, c] =
            [0, 1, 2].map(|step| (lone + step) % 3).map(|corner| (facet.corners[corner], facet.shading[corner]));
        if is_kept[lone] {
            let (leaving, returning) = (self.crossing(a, b), self.crossing(a, c));
            self.rim.push([returning.0, leaving.0]);
            return self.add([a, leaving, returning], facet);
        }
        let (leaving, returning) = (self.crossing(c, a), self.crossing(b, a));
        self.add([b, c, leaving], facet);
        if self.heights[a.0 as usize] == 0.0 {
            self.same.push([leaving.0, returning.0]);
        } else {
            self.rim.push([returning.0, leaving.0]);
            self.add([b, leaving, returning], facet);
        }
    }

    fn add(&mut self, corners: [(u32, Shading); 3], like: &Facet) {
        self.kept.facets.push(Facet {
            corners: corners.map(|corner| corner.0),
            shading: corners.map(|corner| corner.1),
            ..*like
        });
    }

    fn crossing(&mut self, inner: (u32, Shading), outer: (u32, Shading)) -> (u32, Shading) {
        let [below, above] = [inner.0, outer.0].map(|point| self.heights[point as usize].abs());
        let (share, rest) = (below / (below + above), above / (below + above));
        // Written alike for both ends, so that the two sides get the same bits.
        let point = self.kept.point(inner.0) * rest + self.kept.point(outer.0) * share;
        let index = *self.crossings.entry([inner.0, outer.0]).or_insert_with(|| self.kept.add_point(point));
        (index, inner.1.blended(outer.1, share as f32))
    }

    /// Only neighbours merge: where the solid touches itself at a point, its surface stays apart there.
    fn merge_crossings(&mut self) {
        if self.same.is_empty() {
            return;
        }
        let mut islands = Islands::new(self.kept.points.len());
        for [one, other] in &self.same {
            islands.join(*one as usize, *other as usize);
        }
        let corners = self.kept.facets.iter_mut().flat_map(|facet| &mut facet.corners);
        corners.chain(self.rim.as_flattened_mut()).for_each(|point| *point = islands.root(*point as usize) as u32);
    }

    fn loops(&self) -> Vec<Vec<u32>> {
        let mut onward = BTreeMap::<u32, Vec<u32>>::new();
        for [from, to] in &self.rim {
            onward.entry(*from).or_default().push(*to);
        }
        let follow = |[start, _]: &[u32; 2]| {
            let mut at = *start;
            Vec::from_iter(std::iter::from_fn(|| onward.get_mut(&at)?.pop().inspect(|next| at = *next)))
        };
        // A loop of two is an edge that only touches the plane, and has closed by itself.
        self.rim.iter().map(follow).filter(|ring| ring.len() > 2).collect()
    }

    fn capped(mut self, plane: &Plane) -> Shell {
        let (u, v) = plane.normal.any_orthonormal_pair();
        let flat = |point: DVec3| DVec2::new(u.dot(point), v.dot(point));
        let corner = |point: u32| Corner { point, at: flat(self.kept.point(point)) };
        let loops = self.loops().into_iter().map(|ring| ring.into_iter().map(corner).collect()).collect();
        let triangles =
            cap::triangles(loops, |at| self.kept.add_point(plane.normal * plane.distance + u * at.x + v * at.y));
        let shading =
            |corner: Corner| Shading { normal: plane.normal.as_vec3(), uv: corner.at.as_vec2(), color: [255; 4] };
        let facet = |corners: [Corner; 3]| Facet {
            corners: corners.map(|corner| corner.point),
            shading: corners.map(shading),
            material: None,
        };
        self.kept.facets.extend(triangles.into_iter().map(facet));
        self.kept
    }
}
