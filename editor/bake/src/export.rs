use std::sync::Arc;

use transom_formats::pack::Pack;
use transom_formats::{Assets, FileError, Level, Schemas};

pub struct Exported<'a> {
    pub name: String,
    pub level: &'a Level,
    pub assets: &'a Assets,
}

/// Bakes from nothing and reads the files as they are now, so that a pack owes nothing to the editing that led to it.
pub fn pack(levels: &[Exported], schemas: &Arc<Schemas>) -> Result<Pack, FileError> {
    let mut pack = Pack::default();
    for Exported { name, level, assets } in levels {
        if pack.levels.iter().any(|(earlier, _)| earlier == name) {
            return Err(FileError::new(name, "two of the levels have this name"));
        }
        let assets = assets.fresh();
        let scene = crate::bake(level, schemas, &assets).shipped();
        for asset in &scene.references(schemas) {
            for path in assets.report(asset).files() {
                let bytes = assets.read(path)?;
                if *pack.files.entry(path.clone()).or_insert_with(|| bytes.clone()) != bytes {
                    return Err(FileError::new(
                        path,
                        format!("{name} and an earlier level mean different files by this path"),
                    ));
                }
            }
        }
        pack.levels.push((name.clone(), scene));
    }
    Ok(pack)
}
