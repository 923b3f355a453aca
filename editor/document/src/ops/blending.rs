//! Painting a second material over faces and meshes.

use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, DVec4, FloatExt, IVec2, Vec3};
use transom_core::{AssetPath, Bounds, UvAxis};
use transom_geometry::Solid;
use transom_level::foliage::span;
use transom_level::terrain::smoothstep;
use transom_level::{Blend, Face, Kind, Sheet};

use super::landscape::Dab;
use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

/// Between a blend's weights, in metres.
const SPACING: f64 = 0.25;
/// A face that is turned further from the painted one is on the other side of a wall.
const LEAST_FACING: f64 = -0.5;

/// The points of a blend's grid that a dab may reach, each with where it lies.
type Nodes = Vec<(IVec2, DVec3)>;

/// Lays `material` over what is under a dab, or with None wipes it off. `normal` is of the surface there.
pub fn blend(tx: &mut Transaction, dab: Dab, normal: Vec3, material: Option<&AssetPath>) -> Result<(), EditError> {
    let near = tx.shapes().surfaces.overlapping(Bounds::around(dab.center, dab.radius).into());
    let mut objects = query::copies_of(tx, near.filter(|id| tx.is_editable(*id)));
    for (id, object) in &mut objects {
        match (&mut object.kind, tx.shapes().solid(*id)) {
            (Kind::Brush(brush), Some(solid)) => {
                let is_painted = |face: &&mut Face| {
                    face.role.is_drawn_in_game() && face.normal().dot(normal.as_dvec3()) > LEAST_FACING
                };
                for face in brush.faces.iter_mut().filter(is_painted) {
                    let grid = face.blend.as_ref().map_or_else(|| grid_on(face, solid), |blend| blend.grid);
                    let nodes = nodes_of_face(face, solid, grid, dab);
                    dab_on(&mut face.blend, grid, nodes, dab, material);
                }
            }
            (Kind::Mesh(sheet), _) => {
                let grid = sheet.blend.as_ref().map_or_else(|| grid_over(sheet), |blend| blend.grid);
                let nodes = nodes_of_sheet(sheet, grid, dab);
                dab_on(&mut sheet.blend, grid, nodes, dab, material);
            }
            _ => {}
        }
    }
    tx.put(objects)
}

fn dab_on(stored: &mut Option<Arc<Blend>>, grid: [DVec4; 2], nodes: Nodes, dab: Dab, material: Option<&AssetPath>) {
    let share = |point: DVec3| smoothstep(dab.radius, 0.0, point.as_vec3().distance(dab.center)) * dab.strength;
    for (node, share) in nodes.into_iter().map(|(node, point)| (node, share(point))).filter(|(_, share)| *share > 0.0) {
        if let Some(material) = material {
            let blend = Arc::make_mut(stored.get_or_insert_with(|| Blend::new(material, grid).into()));
            blend.material.clone_from(material);
            blend.set_weight(node, f32::from(blend.weight(node)).lerp(255.0, share * 0.6).ceil() as u8);
        } else if let Some(blend) = stored.as_mut().map(Arc::make_mut) {
            blend.set_weight(node, (f32::from(blend.weight(node)) * (1.0 - share)) as u8);
        }
    }
    stored.take_if(|blend| blend.weights.is_empty());
}

/// In line with that of a neighbour in the same plane.
fn grid_on(face: &Face, solid: &Solid) -> [DVec4; 2] {
    let along = UvAxis::world_aligned(face.points)[0].axis.reject_from(face.normal()).normalize();
    [along, face.normal().cross(along)]
        .map(|axis| (axis / SPACING).extend(-(solid.center().dot(axis) / SPACING).round()))
}

fn nodes_of_face(face: &Face, solid: &Solid, grid: [DVec4; 2], dab: Dab) -> Nodes {
    let (center, radius, normal) = (dab.center.as_dvec3(), f64::from(dab.radius), face.normal());
    let rows = DMat3::from_cols(grid[0].truncate(), grid[1].truncate(), normal).transpose();
    let (height, origin) = (normal.dot(face.points[0]), DVec2::new(grid[0].w, grid[1].w));
    if (normal.dot(center) - height).abs() > radius || rows.determinant().abs() < 1e-9 {
        return Vec::new();
    }
    let place = |point: DVec3| (rows * point).truncate() + origin;
    let [low, high] = solid
        .vertices
        .iter()
        .map(|corner| place(*corner))
        .fold([DVec2::MAX, DVec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    let (reach, back) = (DVec2::from(grid.map(|axis| axis.truncate().length())) * radius, rows.inverse());
    let corners = [(place(center) - reach).max(low).floor(), (place(center) + reach).min(high).ceil()];
    let nodes = span(corners.map(|corner| corner.as_ivec2())).take(transom_level::blend::MAX_WEIGHTS);
    let nodes = nodes.map(|node| (node, back * (node.as_dvec2() - origin).extend(height)));
    nodes.filter(|(_, point)| solid.planes.iter().all(|plane| plane.height_of(*point) < 1.5 * SPACING)).collect()
}

fn grid_over(sheet: &Sheet) -> [DVec4; 2] {
    let count = |next: usize| (sheet.points[0].distance(sheet.points[next]) / SPACING).ceil().clamp(1.0, 16.0);
    [DVec4::X * count(1), DVec4::Y * count(sheet.columns)]
}

fn nodes_of_sheet(sheet: &Sheet, grid: [DVec4; 2], dab: Dab) -> Nodes {
    let (scale, origin) = (DVec2::new(grid[0].x, grid[1].y), DVec2::new(grid[0].w, grid[1].w));
    let last = IVec2::new(sheet.columns as i32, (sheet.points.len() / sheet.columns) as i32) - 2;
    let (mut nodes, reached) = (std::collections::BTreeMap::new(), Bounds::around(dab.center, dab.radius));
    for cell in span([IVec2::ZERO, last]).filter(|_| scale.abs().cmple(DVec2::splat(16.0)).all()) {
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|offset| sheet.points[(cell + offset).y as usize * sheet.columns + (cell + offset).x as usize]);
        if Bounds::of([a, b, c, d].map(DVec3::as_vec3)).touches(reached) {
            let [one, other] = [cell, cell + 1].map(|corner| corner.as_dvec2() * scale + origin);
            for node in span([one.min(other).ceil(), one.max(other).floor()].map(|corner| corner.as_ivec2())) {
                let within = (node.as_dvec2() - origin) / scale - cell.as_dvec2();
                nodes.insert(node.to_array(), a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.y));
            }
        }
    }
    nodes.into_iter().map(|(node, point)| (node.into(), point)).collect()
}
