//! A model with what baking generates as plain parts, for formats that cannot refer to its source.

use transom_core::Model;
use transom_core::model::Subset;

pub fn with_baking(source: &Model) -> Model {
    let (mut model, baked) = (source.clone(), crate::models::build(source, true).unwrap_or_default());
    for (parts, lod) in model.lods.iter_mut().zip(baked.lods.iter().skip(1)).filter(|(_, lod)| lod.source == 0) {
        let part = |subset: &Subset| {
            let whole = &source.parts[subset.part as usize];
            Some(whole.with_mesh(whole.mesh.subset(&subset.indices)?))
        };
        *parts = lod.pieces.iter().flatten().filter_map(part).collect();
    }
    model.shapes.extend(baked.shapes);
    model
}
