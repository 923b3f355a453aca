use std::collections::BTreeSet;
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::{AssetRef, FileError, Schemas};
use transom_level::Level;
use transom_scene::Scene;
use transom_scene::pack::Pack;

/// All that an export needs of a level. Cloning it is free.
#[derive(Clone)]
pub struct Exported {
    pub name: String,
    pub level: Level,
    pub assets: Assets,
    pub schemas: Arc<Schemas>,
}

impl Exported {
    /// From nothing and with the files as they are now, so that it owes nothing to the editing that led to it.
    pub fn shipped(&self) -> (Scene, Assets) {
        let assets = self.assets.fresh();
        let mut scene = crate::bake(&self.level, &self.schemas, &assets).shipped();
        // The models of excluded objects are baked too.
        let used = BTreeSet::from_iter(scene.references(&self.schemas).into_iter().map(|asset| asset.path));
        for unused in scene.models.clone().keys().filter(|path| !used.contains(*path)) {
            scene.models.remove_mut(unused);
        }
        (transom_assets::packing::scene_without_own_paths(scene, &self.schemas, &assets), assets)
    }
}

/// `on_step` is told what comes next and the share that is done. Its error stops the export.
pub fn pack(levels: &[Exported], on_step: &dyn Fn(&str, f32) -> Result<(), FileError>) -> Result<Pack, FileError> {
    let (mut pack, mut size) = (Pack::default(), 0);
    for (index, level @ Exported { name, schemas, .. }) in levels.iter().enumerate() {
        if pack.levels.iter().any(|(earlier, _)| earlier == name) {
            return Err(FileError::new(name, "two of the levels have this name"));
        }
        let step = |what: &str, share: f32| on_step(what, (index as f32 + share) / levels.len() as f32);
        step(&format!("Baking {name}"), 0.0)?;
        let (scene, assets) = level.shipped();
        let (used, mut gathered) = (scene.references(schemas), BTreeSet::new());
        for (done, asset) in used.iter().chain([&AssetRef::classes()]).enumerate() {
            step(&format!("Gathering {}", asset.path), 0.6 + 0.4 * done as f32 / (used.len() + 1) as f32)?;
            for path in transom_assets::packing::files_of(asset, &assets) {
                if !gathered.insert(path.clone()) {
                    continue;
                }
                let bytes = transom_assets::packing::file_without_own_paths(&path, assets.read(&path)?, &assets);
                if !pack.files.contains_key(&path) {
                    size += bytes.len() as u64;
                    Pack::check_size(size).map_err(|error| error.in_file("the pack"))?;
                }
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
