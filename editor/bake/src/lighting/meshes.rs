//! Charts for meshes, terrain and large models. Each holds the triangles of a tile that face one way.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use transom_assets::Assets;
use transom_core::model::Mesh;
use transom_core::{Id, Opacity, Role};
use transom_geometry::extent_of;
use transom_level::{Kind, Placement, Sheet, Terrain};
use transom_scene::lighting::facing_of;

use super::chart::{Chart, Facet, Surface};
use super::density::{Density, tiles};
use super::inputs::{Inputs, Paint, Paints};
use crate::smoothing::leans_toward;

/// A still model at least this large two ways, in metres, blocks light and gets a lightmap.
const LARGE_MODEL: f32 = 0.9;
/// Of large models together, as is the next. The smallest of them give way, and take their light from probes.
const MAX_MODEL_TRIANGLES: usize = 500_000;
const MAX_MODELS: usize = 4096;
const MAX_TERRAIN_TEXELS: f32 = 16_384.0;
/// Triangles further apart than this along a chart's axis, in metres, are not one surface.
const LAYER_GAP: f64 = 0.05;

pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    normals: [Vec3; 3],
    pub paint: Paint,
}

impl Triangle {
    /// As long as twice its area.
    pub fn cross(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }
}

pub(super) fn area(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|triangle| triangle.cross().length() / 2.0).sum()
}

/// `paint` is given the index of a vertex.
fn of_mesh(mesh: &Mesh, paint: impl Fn(u32) -> Paint) -> Vec<Triangle> {
    let triangle = |corners: [u32; 3]| {
        let vertices = corners.map(|corner| mesh.vertices[corner as usize]);
        let (positions, normals) = (vertices.map(|own| own.position.as_dvec3()), vertices.map(|own| own.normal));
        Triangle { corners: positions, normals, paint: paint(corners[0]) }
    };
    mesh.triangles().map(triangle).collect()
}

pub(super) fn of_sheet(sheet: &Sheet, paints: &Paints) -> Vec<Triangle> {
    let role = Role::of_material(sheet.material.as_str());
    let paint = paints.get(&sheet.material, role);
    if role.is_drawn_in_game() { of_mesh(&crate::meshing::sheet_mesh(sheet), |_| paint) } else { Vec::new() }
}

pub(super) fn of_model(placement: &Placement, assets: &Assets) -> Vec<Triangle> {
    let (model, mut triangles) = (assets.model(&placement.model), Vec::new());
    let own = placement.material.as_ref().map(|path| assets.material(path));
    for part in model.parts.iter().filter(|part| !part.mesh.is_skinned()) {
        let (mut mesh, paint) = (
            Arc::unwrap_or_clone(part.flattened()),
            Paint::of(own.as_ref().unwrap_or(model.material(part, placement.skin))),
        );
        mesh.transform(&placement.transform.matrix());
        let tint = |[red, green, blue, _]: [u8; 4]| Vec3::from([red, green, blue].map(f32::from)) / 255.0;
        let tinted = |vertex: u32| Paint { albedo: paint.albedo * tint(mesh.vertices[vertex as usize].color), ..paint };
        triangles.extend(of_mesh(&mesh, tinted));
    }
    triangles
}

pub(super) fn large_models(inputs: &Inputs) -> BTreeSet<Id> {
    let mut known = HashMap::default();
    let measure = |(id, item): (&Id, &super::inputs::Item)| {
        let Kind::Model(placement) = &item.object.kind else { return None };
        let (size, triangles) = (*known.entry(placement.model.clone()).or_insert_with(|| {
            let model = inputs.assets.model(&placement.model);
            let count = |wanted: &dyn Fn(Opacity) -> bool| -> usize {
                let parts = model.parts.iter().filter(|part| wanted(model.material(part, 0).opacity));
                parts.map(|part| part.triangle_count()).sum()
            };
            let (all, leaves) = (count(&|_| true), count(&|opacity| matches!(opacity, Opacity::Cutout(_))));
            (!model.is_skinned() && leaves * 5 < all).then(|| (model.bounds(None).size(), all))
        }))?;
        let size = size * placement.transform.scale.abs().as_vec3();
        let middle = size.element_sum() - size.max_element() - size.min_element();
        let is_large = middle >= LARGE_MODEL && !inputs.is_stored(placement.transform.position.as_vec3());
        is_large.then_some((middle, triangles, *id))
    };
    let mut large = Vec::from_iter(inputs.items.iter().filter_map(measure));
    large.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = MAX_MODEL_TRIANGLES;
    large.retain(|(_, triangles, _)| left.checked_sub(*triangles).map(|rest| left = rest).is_some());
    large.into_iter().take(MAX_MODELS).map(|(.., id)| id).collect()
}

/// Terrain is lit from above alone, four times as coarsely as brushes and on fewer triangles than it is drawn with.
pub(super) fn terrain_charts(terrain: &Terrain, density: Density, assets: &Assets) -> Vec<Chart> {
    let area = terrain.cells().as_vec2().element_product() * terrain.spacing.powi(2);
    let mut texel = density.texel * 4.0;
    while area / texel.powi(2) > MAX_TERRAIN_TEXELS {
        texel *= 2.0;
    }
    texel *= density.scale;
    let step = 1 << (texel / terrain.spacing / 2.0).max(1.0).log2().min(4.0) as u32;
    let layers = Vec::from_iter(terrain.layers.iter().map(|layer| Paint::of(&assets.material(layer)).albedo));
    let paint = |mesh: &Mesh, vertex: u32| {
        let weights = Terrain::weights_in(mesh, vertex);
        let albedo = layers.iter().zip(weights).map(|(layer, weight)| *layer * weight).sum::<Vec3>();
        Paint { albedo: albedo / weights.iter().sum::<f32>().max(1e-3), is_opaque: true, ..Paint::default() }
    };
    let of_chunk = |index: usize| {
        let mesh = terrain.mesh(index, if terrain.chunks[index].has_holes { 1 } else { step });
        let triangles = of_mesh(&mesh, |vertex| paint(&mesh, vertex));
        charts(&triangles, texel, texel / 2.0, Some(facing_of(Vec3::Y)))
    };
    (0..terrain.chunks.len()).into_par_iter().flat_map_iter(of_chunk).collect()
}

/// The shader looks a chart up by its smooth normal, so a triangle is in the charts of all its corners' facings.
pub(super) fn charts(triangles: &[Triangle], texel: f32, slack: f32, only_facing: Option<usize>) -> Vec<Chart> {
    let mut by_tile = BTreeMap::<_, Vec<Facet>>::new();
    for triangle in triangles {
        let Some(normal) = triangle.cross().try_normalize() else { continue };
        let own = only_facing.unwrap_or(facing_of(normal.as_vec3()));
        let is_wanted = |facing: &usize| {
            let is_looked_up = || triangle.normals.iter().any(|smooth| facing_of(*smooth) == *facing);
            *facing == own || only_facing.is_none() && leans_toward(normal, *facing) && is_looked_up()
        };
        for facing in (0..6).filter(is_wanted) {
            let (paint, blocks) = (triangle.paint, triangle.paint.is_opaque && facing == own);
            for (place, corners) in tiles(triangle.corners.into(), facing / 2, texel) {
                by_tile.entry((facing, place)).or_default().push(Facet { corners, normal, paint, blocks });
            }
        }
    }
    let mut charts = Vec::new();
    for ((facing, _), mut facets) in by_tile {
        let depths = |facet: &Facet| extent_of(facet.corners.iter().copied()).map(|corner| corner[facing / 2]);
        facets.sort_by(|a, b| depths(a)[0].total_cmp(&depths(b)[0]));
        let mut rest = &facets[..];
        while let Some(first) = rest.first() {
            let mut end = depths(first)[1];
            let joined = rest.iter().map(depths).take_while(|[min, max]| {
                let joins = *min <= end + LAYER_GAP;
                end = end.max(*max);
                joins
            });
            let (layer, beyond) = rest.split_at(joined.count());
            // Of polygons that lie over one another, the first is sampled, so the outermost must come first.
            let layer = Vec::from_iter(
                (0..layer.len())
                    .map(|index| layer[if facing % 2 == 0 { layer.len() - 1 - index } else { index }].clone()),
            );
            charts.extend(Chart::new(&layer, Surface::Drawn, facing, texel, slack));
            rest = beyond;
        }
    }
    charts
}
