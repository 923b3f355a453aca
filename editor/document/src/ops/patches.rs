//! Making and refining Quake 3's curved surfaces. The vertex tool reshapes them.

use glam::{DVec2, DVec3};
use transom_core::AssetPath;
use transom_interop::map::{Control, new_patch, patch_size, refined_patch};
use transom_level::{Kind, Object, Sheet};

use super::plain;
use crate::document::Transaction;
use crate::error::EditError;
use crate::query;

/// Of control points each way, as Quake 3's compiler allows.
const MAX_SIDE: usize = 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchForm {
    Cylinder,
    /// Half of one.
    EndCap,
    /// A quarter.
    Bevel,
}

/// With its front toward `outward` at its first corner.
fn facing(material: &AssetPath, rows: &[Vec<Control>], outward: DVec3) -> Kind {
    let mut sheet = new_patch(material, rows);
    let [along, down] = [1, sheet.columns].map(|next| sheet.points[next] - sheet.points[0]);
    if along.cross(down).dot(outward) < 0.0 {
        sheet.flip();
    }
    Kind::Mesh(sheet)
}

/// Over each selected face of four corners. It bulges, or it would be lost in the face.
pub fn patch_faces(tx: &mut Transaction) -> Result<(), EditError> {
    let patch = |&(id, index)| {
        let (face, solid) = (tx.indexes().face((id, index))?, tx.shapes().solid(id)?);
        let [a, b, c, d] = Vec::from_iter(solid.polygon(index)).try_into().ok()?;
        let bulge = face.normal() * a.distance(b).min(a.distance(d)) / 2.0;
        let control = |down: f64, along: f64| {
            let flat = a.lerp(b, along).lerp(d.lerp(c, along), down);
            (flat + if (down, along) == (0.5, 0.5) { bulge } else { DVec3::ZERO }, face.texel_at(flat))
        };
        let rows = [0.0, 0.5, 1.0].map(|down| [0.0, 0.5, 1.0].map(|along| control(down, along)).to_vec());
        Some(Object::new("", facing(&face.material, &rows, face.normal())))
    };
    let patches: Option<Vec<_>> = tx.selected_faces().iter().map(patch).collect();
    let patches = patches.filter(|all| !all.is_empty()).ok_or(EditError::NoQuads)?;
    tx.name_step("Make a patch");
    tx.add(patches).map(drop)
}

/// Replaces each selected brush by an upright patch that fills its box.
pub fn patch_brushes(tx: &mut Transaction, form: PatchForm) -> Result<(), EditError> {
    tx.name_step("Make a patch");
    plain::make_shapes_plain(tx)?;
    let outline: &[[f64; 2]] = match form {
        PatchForm::Cylinder => &[
            [0.0, 0.5],
            [0.0, 1.0],
            [0.5, 1.0],
            [1.0, 1.0],
            [1.0, 0.5],
            [1.0, 0.0],
            [0.5, 0.0],
            [0.0, 0.0],
            [0.0, 0.5],
        ],
        PatchForm::EndCap => &[[0.0, 0.0], [0.0, 1.0], [0.5, 1.0], [1.0, 1.0], [1.0, 0.0]],
        PatchForm::Bevel => &[[0.0, 0.0], [0.0, 1.0], [1.0, 1.0]],
    };
    let texel = query::usual_texel(tx);
    let patch = |id| {
        let (object, [min, max]) = (tx.object(id)?, tx.shapes().extent_of([id])?);
        let row = |height: f64| {
            let points = outline.iter().map(|[x, z]| min + (max - min) * DVec3::new(*x, height, *z));
            let controls = points.scan((0.0, None), |(run, last), point: DVec3| {
                // A quarter circle is this share of the two sides around it.
                *run +=
                    last.replace(point).map_or(0.0, |last: DVec3| last.distance(point)) * std::f64::consts::FRAC_PI_4;
                Some((point, DVec2::new(*run, -point.y) / texel))
            });
            Vec::from_iter(controls)
        };
        let kind = facing(&object.brush()?.faces.first()?.material, &[0.0, 0.5, 1.0].map(row), DVec3::NEG_X);
        Some((id, Object { kind, ..object.clone() }))
    };
    tx.put(Vec::from_iter(query::selected_brushes(tx).into_iter().filter_map(patch)))
}

fn change_meshes(tx: &mut Transaction, change: impl Fn(&Sheet) -> Result<Sheet, EditError>) -> Result<(), EditError> {
    let mut objects = query::copies_of(tx, tx.affected());
    for (_, object) in &mut objects {
        if let Kind::Mesh(sheet) = &mut object.kind {
            *sheet = change(sheet)?;
        }
    }
    tx.put(objects)
}

/// Gives the selected patches more control points, and keeps their surfaces.
pub fn refine_patches(tx: &mut Transaction, along_rows: bool) -> Result<(), EditError> {
    tx.name_step("Subdivide patch");
    change_meshes(tx, |sheet| {
        let refined = refined_patch(sheet, along_rows).ok_or(EditError::NotAPatch)?;
        let fits = patch_size(&refined).is_some_and(|size| size.iter().all(|side| *side <= MAX_SIDE));
        if fits { Ok(refined) } else { Err(EditError::PatchTooFine(MAX_SIDE)) }
    })
}

pub fn flip_meshes(tx: &mut Transaction) -> Result<(), EditError> {
    tx.name_step("Flip patch");
    change_meshes(tx, |sheet| {
        let mut flipped = sheet.clone();
        flipped.flip();
        Ok(flipped)
    })
}
