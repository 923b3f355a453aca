//! Cuts a level into charts, and keeps those of the objects that an edit has not touched.
//!
//! A brush's face is cut by the solids that touch it, so no texel lies in a solid or is filtered across a wall.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use transom_core::{Bounds, Id, Role};
use transom_geometry::{Plane, Solid, SpatialIndex, extent_of};
use transom_jobs::{Cancelled, Progress};
use transom_level::{Brush, Face, Kind};
use transom_scene::lighting::facing_of;

use super::chart::{Chart, Facet, Surface};
use super::density::{Density, tiles};
use super::inputs::{Inputs, Item, Paint, Paints};
use super::meshes;
use crate::smoothing::leans_toward;

/// With no size set, texels are half a metre up to this many, and else a metre. So few get more rays too.
const MOST_FINE_TEXELS: f64 = 30_000.0;
/// In metres.
const MIN_TEXEL: f32 = 0.0625;
const MAX_TEXELS: f64 = 4_000_000.0;
const MAX_FACES: usize = 1_000_000;
/// A face this near to a solid's side, in metres, lies against it.
const GAP: f64 = 0.004;
/// Beyond this, what is left of a tile is cut no further.
const MAX_PIECES_A_TILE: usize = 1024;

struct Entry {
    item: Item,
    /// Of its surfaces that are drawn: each area, and any texel size of its own.
    areas: Vec<(f64, Option<f32>)>,
    charts: Vec<Arc<Chart>>,
}

#[derive(Default)]
pub(super) struct Cutter {
    entries: BTreeMap<Id, Entry>,
    brushes: SpatialIndex<Id>,
    paints: Paints,
    reloads: u64,
    pub density: Density,
    /// The models that have charts.
    pub models: BTreeSet<Id>,
    /// How many faces there are, if too many. Else 0.
    pub refused_faces: usize,
}

impl Cutter {
    /// `coarseness` multiplies all sizes. False if no chart can have changed.
    pub fn update(&mut self, inputs: &Inputs, coarseness: f32, progress: &Progress) -> Result<bool, Cancelled> {
        let has_reloads = self.reloads != inputs.reloads;
        if has_reloads {
            *self = Self { reloads: inputs.reloads, ..Self::default() };
        }
        self.models = meshes::large_models(inputs);
        let is_cut = |(id, item): &(&Id, &Item)| match item.object.kind {
            Kind::Brush(_) | Kind::Mesh(_) | Kind::Terrain(_) => true,
            _ => self.models.contains(id),
        };
        let wanted: BTreeMap<&Id, &Item> = inputs.items.iter().filter(is_cut).collect();
        let is_kept =
            |id: &Id, entry: &Entry| wanted.get(id).is_some_and(|own| Arc::ptr_eq(&own.object, &entry.item.object));
        let gone = Vec::from_iter(self.entries.extract_if(.., |id, entry| !is_kept(id, entry)).map(|(id, _)| id));
        let mut places = Vec::from_iter(gone.iter().filter_map(|id| self.brushes.get(*id)));
        gone.iter().for_each(|id| self.brushes.set(*id, None));
        let mut stale = BTreeSet::from_iter(wanted.keys().map(|id| **id).filter(|id| !self.entries.contains_key(id)));
        for id in &stale {
            progress.check()?;
            self.add(*id, wanted[id].clone(), inputs);
            places.extend(self.brushes.get(*id));
        }
        let (density, faces) = (self.choose_density(inputs, coarseness), self.face_count());
        let refused_faces = if faces > MAX_FACES { faces } else { 0 };
        if (density, refused_faces) == (self.density, self.refused_faces) {
            stale.extend(places.into_iter().flat_map(|place| self.brushes.overlapping(place)));
        } else {
            stale.extend(self.entries.keys());
        }
        (self.density, self.refused_faces) = (density, refused_faces);
        let cut = stale.par_iter().map(|id| progress.check().map(|()| (*id, self.cut(*id, inputs))));
        for (id, charts) in cut.collect::<Result<Vec<_>, _>>()? {
            self.entries.entry(id).and_modify(|entry| entry.charts = charts);
        }
        Ok(has_reloads || !gone.is_empty() || !stale.is_empty())
    }

    pub fn charts(&self) -> impl Iterator<Item = &Arc<Chart>> {
        self.entries.values().flat_map(|entry| &entry.charts)
    }

    /// The largest texel, if some surface has far larger ones than the level asks for. Else 0.
    pub fn coarsened_to(&self) -> f32 {
        let texels =
            self.areas().map(|(area, own)| (self.density.texel_for(area, own), own.unwrap_or(self.density.texel)));
        let coarsened = texels.filter(|(texel, wanted)| self.density.scale > 1.0 || *texel > wanted * 16.0);
        coarsened.fold(0.0, |largest, (texel, _)| texel.max(largest))
    }

    /// A mesh or a model counts as one.
    pub fn face_count(&self) -> usize {
        self.areas().count()
    }

    fn areas(&self) -> impl Iterator<Item = (f64, Option<f32>)> {
        self.entries.values().flat_map(|entry| entry.areas.iter().copied())
    }

    fn add(&mut self, id: Id, item: Item, inputs: &Inputs) {
        let areas = match (&item.object.kind, &item.solid) {
            (Kind::Brush(brush), Some(solid)) => {
                self.brushes.set(id, Some(Bounds::of(solid.extent().map(DVec3::as_vec3)).grown(0.02).into()));
                brush.faces.iter().for_each(|face| self.paints.learn(&face.material, face.role, inputs));
                let drawn = solid.sides().filter(|(index, _)| brush.faces[*index].role.is_drawn_in_game());
                drawn.map(|(index, _)| (solid.area(index), own_texel(&brush.faces[index]))).collect()
            }
            (Kind::Mesh(sheet), _) => {
                self.paints.learn(&sheet.material, Role::of_material(sheet.material.as_str()), inputs);
                vec![(meshes::area(&meshes::of_sheet(sheet, &self.paints)), None)]
            }
            (Kind::Model(model), _) => vec![(meshes::area(&meshes::of_model(model, &inputs.assets)), None)],
            _ => Vec::new(),
        };
        self.entries.insert(id, Entry { item, areas, charts: Vec::new() });
    }

    fn choose_density(&self, inputs: &Inputs, coarseness: f32) -> Density {
        let count = |density: Density| {
            self.areas().map(|(area, own)| area / f64::from(density.texel_for(area, own)).powi(2)).sum::<f64>()
        };
        let texel = match inputs.texel {
            0.0 if count(Density { texel: 0.5, scale: 1.0, rays: 1.0 }) <= MOST_FINE_TEXELS => 0.5,
            0.0 => 1.0,
            set => set.max(MIN_TEXEL),
        };
        let mut density = Density { texel, scale: coarseness, rays: if coarseness > 1.0 { 0.34 } else { 1.0 } };
        while count(density) > MAX_TEXELS {
            density.scale *= 2.0;
        }
        let has_terrain = self.entries.values().any(|entry| entry.item.object.terrain().is_some());
        if coarseness == 1.0 && !has_terrain && density.texel < 1.0 && count(density) <= MOST_FINE_TEXELS {
            density.rays = 2.5;
        }
        density
    }

    fn cut(&self, id: Id, inputs: &Inputs) -> Vec<Arc<Chart>> {
        let Entry { item, areas, .. } = &self.entries[&id];
        let mesh = |triangles: Vec<_>| meshes::charts(&triangles, self.density.texel_for(areas[0].0, None), 0.02, None);
        let charts = match (&item.object.kind, &item.solid) {
            _ if self.refused_faces > 0 => Vec::new(),
            (Kind::Brush(brush), Some(solid)) => self.cut_brush(id, brush, solid),
            (Kind::Mesh(sheet), _) => mesh(meshes::of_sheet(sheet, &self.paints)),
            (Kind::Model(model), _) => mesh(meshes::of_model(model, &inputs.assets)),
            (Kind::Terrain(terrain), _) => meshes::terrain_charts(terrain, self.density, &inputs.assets),
            _ => Vec::new(),
        };
        charts.into_iter().map(Arc::new).collect()
    }

    fn blocks(&self, brush: &Brush) -> bool {
        let is_opaque = |face: &Face| match face.role {
            Role::Solid => self.paints.get(&face.material, face.role).is_opaque,
            role => matches!(role, Role::Nodraw | Role::Sky | Role::Skip),
        };
        matches!(brush.content(), Role::Solid | Role::Nodraw | Role::Sky) && brush.faces.iter().all(is_opaque)
    }

    fn cut_brush(&self, id: Id, brush: &Brush, solid: &Solid) -> Vec<Chart> {
        let (blocks, mut charts) = (self.blocks(brush), Vec::new());
        let mut near = Vec::from_iter(self.brushes.get(id).into_iter().flat_map(|own| self.brushes.overlapping(own)));
        near.sort_unstable();
        let hides = |other: Id| {
            let Item { object, solid } = &self.entries.get(&other)?.item;
            let (theirs, solid) = object.brush().zip(solid.as_deref())?;
            let hides = self.blocks(theirs) || [theirs, brush].iter().all(|own| own.content() == Role::Water);
            (hides && other != id).then(|| (solid, solid.extent()))
        };
        let near = Vec::from_iter(near.into_iter().filter_map(hides));
        for (index, plane) in solid.sides() {
            let face = &brush.faces[index];
            let surface = match face.role {
                role if role.is_drawn_in_game() => Surface::Drawn,
                Role::Sky if blocks => Surface::Sky,
                _ if blocks => Surface::Nodraw,
                _ => continue,
            };
            let (paint, own) = (self.paints.get(&face.material, face.role), facing_of(plane.normal.as_vec3()));
            let texel = self.density.texel_for(solid.area(index), own_texel(face));
            // The shader looks a chart up by its smooth normal.
            let is_smooth = brush.smooth > 0.0 && face.role.is_drawn_in_game();
            for facing in (0..6).filter(|facing| *facing == own || is_smooth && leans_toward(plane.normal, *facing)) {
                let blocks = (blocks || paint.is_opaque) && facing == own;
                let paint = if facing == own { paint } else { Paint { glow: Vec3::ZERO, ..paint } };
                for (_, tile) in tiles(solid.polygon(index).collect(), facing / 2, texel) {
                    let [min, max] = extent_of(tile.iter().copied());
                    let touching =
                        near.iter().filter(|(_, [low, high])| (low.cmple(max + GAP) & high.cmpge(min - GAP)).all());
                    let pieces = touching.fold(vec![tile], |pieces, (other, _)| subtract(pieces, plane, other));
                    charts.extend(pieces.into_iter().filter_map(|corners| {
                        Chart::new(
                            &[Facet { corners, normal: plane.normal, paint, blocks }],
                            surface,
                            facing,
                            texel,
                            0.0,
                        )
                    }));
                }
            }
        }
        charts
    }
}

fn own_texel(face: &Face) -> Option<f32> {
    (face.light_texel > 0.0).then(|| (face.light_texel as f32).max(MIN_TEXEL))
}

/// What is left of the pieces of a face outside a solid.
fn subtract(pieces: Vec<Vec<DVec3>>, face: &Plane, solid: &Solid) -> Vec<Vec<DVec3>> {
    if pieces.len() > MAX_PIECES_A_TILE {
        return pieces;
    }
    let mut left = Vec::with_capacity(pieces.len() + 4);
    for piece in pieces {
        let is_against = |side: &Plane| {
            side.normal.dot(face.normal) < -0.9999 && piece.iter().all(|corner| side.height_of(*corner).abs() < GAP)
        };
        let mut sides = Vec::from_iter(solid.sides().map(|(_, side)| side).filter(|side| !is_against(side)));
        let is_clear = |side: &&Plane| piece.iter().all(|corner| side.height_of(*corner) > -1e-4);
        if sides.iter().any(is_clear) {
            left.push(piece);
            continue;
        }
        // Cuts along the axes first leave the fewest slivers.
        sides.sort_by(|a, b| b.normal.abs().max_element().total_cmp(&a.normal.abs().max_element()));
        let (mut inside, mut outside) = (piece.clone(), Vec::new());
        for side in sides {
            if inside.iter().any(|corner| side.height_of(*corner) > 1e-4) {
                outside.push(side.flipped().keep_behind(inside.clone()));
                inside = side.keep_behind(inside);
            }
        }
        if inside.len() > 2 { left.extend(outside.into_iter().filter(|part| part.len() > 2)) } else { left.push(piece) }
    }
    left
}

/// Charts that are near each other in this order are near in space, and the order owes nothing to ids.
pub(super) fn sort_key(chart: &Chart) -> (u64, u64) {
    let cell = (chart.bounds.center() / 2.0 + Vec3::splat(65_536.0)).as_u64vec3();
    let spread = |bits: u64| (0..17).map(|bit| (bits >> bit & 1) << (bit * 3)).sum::<u64>();
    (spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2, chart.key)
}
