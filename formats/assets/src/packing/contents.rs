//! Which of an asset's files are shipped.

use std::collections::BTreeSet;

use transom_codecs::links::ObjLinks;
use transom_core::{AssetKind, AssetPath, AssetRef, class_script};

use crate::Assets;

/// Those that decode as what they are used as. A level can name any file at all, and must not carry it off.
pub fn files_of(asset: &AssetRef, assets: &Assets) -> BTreeSet<AssetPath> {
    let report = assets.report(asset);
    let broken = report.problems.iter().filter(|problem| problem.kind.is_broken_asset());
    let broken = broken.filter_map(|problem| problem.file.clone());
    let models = report.files().filter(|file| file.extension() == "obj");
    let left_out = broken.chain(models.flat_map(|model| false_libraries(model, assets)));
    let left_out = BTreeSet::from_iter(left_out.filter_map(|file| assets.find(&file)));
    // A scene asks for those of the kit's classes that it uses.
    let is_wanted = |file: &AssetPath| asset.kind != AssetKind::Classes || !class_script::is_of_kit(file);
    report.files().filter(|file| !left_out.contains(*file) && is_wanted(file)).cloned().collect()
}

/// The files that an OBJ takes for material libraries, and that define no material.
fn false_libraries(model: &AssetPath, assets: &Assets) -> Vec<AssetPath> {
    let Ok(bytes) = assets.read(model) else { return Vec::new() };
    let has_materials = |library: &AssetPath| {
        assets.read(library).is_ok_and(|bytes| {
            let text = encoding_rs::UTF_8.decode(&bytes).0.replace('\r', "\n");
            tobj::load_mtl_buf(&mut text.as_bytes()).is_ok_and(|(materials, _)| !materials.is_empty())
        })
    };
    let libraries = ObjLinks::of(&bytes, &|_| None).libraries;
    libraries.iter().map(|name| model.sibling(name.as_str())).filter(|library| !has_materials(library)).collect()
}
