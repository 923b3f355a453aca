use std::collections::BTreeSet;
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::{FileError, Schemas};
use transom_jobs::{Cancelled, Progress};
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
    pub fn shipped(&self, progress: &Progress) -> Result<(Scene, Assets), Cancelled> {
        let assets = self.assets.fresh();
        let baked = crate::bake_with_light(&self.level, &self.schemas, &assets, progress)?;
        let mut scene = baked.shipped();
        // The models of excluded objects are baked too.
        let used = BTreeSet::from_iter(scene.references(&self.schemas).into_iter().map(|asset| asset.path));
        for unused in scene.models.clone().keys().filter(|path| !used.contains(*path)) {
            scene.models.remove_mut(unused);
        }
        Ok((transom_assets::packing::scene_without_own_paths(scene, &self.schemas, &assets), assets))
    }
}

pub fn pack(levels: &[Exported], progress: &Progress) -> Result<Pack, FileError> {
    let (mut pack, mut size) = (Pack::default(), 0);
    let stopped = |cancelled| FileError::new("the export", cancelled);
    for level @ Exported { name, schemas, .. } in levels {
        if pack.levels.iter().any(|(earlier, _)| earlier == name) {
            return Err(FileError::new(name, "two of the levels have this name"));
        }
        let step = |what: &str, share: f32| progress.begin_stage(what, share).map_err(stopped);
        step(&format!("Baking {name}"), 0.0)?;
        let (scene, assets) = level.shipped(progress).map_err(stopped)?;
        let used = Vec::from_iter(scene.references(schemas).into_iter().chain(assets.class_assets()));
        let mut gathered = BTreeSet::new();
        for (done, asset) in used.iter().enumerate() {
            step(&format!("Gathering {}", asset.path), done as f32 / used.len() as f32)?;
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
