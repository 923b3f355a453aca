//! Large maps, block-compressed: on disk for the editor, and in packs for games.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use transom_assets::Assets;
use transom_core::texture::{BlockCache, BlockFormat, Blocks};
use transom_core::{AssetKind, Material, Schemas};
use transom_jobs::{Cancelled, Progress};
use transom_scene::Scene;
use transom_scene::pack::PackedBlocks;

use crate::cache;

const CACHE_EXTENSION: &str = "blocks";

/// A folder, which may be emptied at any time.
pub struct BlockFolder(pub PathBuf);

impl BlockCache for BlockFolder {
    fn get(&self, key: u128) -> Option<Vec<u8>> {
        cache::read(&self.0, key, CACHE_EXTENSION)
    }

    fn keep(&self, key: u128, file: &dyn Fn() -> Vec<u8>) {
        cache::keep(&self.0, key, CACHE_EXTENSION, &file());
    }
}

fn materials_of(scene: &Scene, schemas: &Schemas, assets: &Assets) -> Vec<Material> {
    let of_assets = scene.references(schemas).into_iter().flat_map(|asset| match asset.kind {
        AssetKind::Model => assets.model(&asset.path).skins.concat(),
        AssetKind::Material => vec![assets.material(&asset.path)],
        _ => Vec::new(),
    });
    let faces = scene.regions.values().flat_map(|region| &region.batches).map(|batch| &batch.key);
    let of_faces = faces.map(|key| key.dress(&assets.material(&key.material)));
    of_assets.map(|material| Material::clone(&material)).chain(of_faces).collect()
}

/// Adds those of a scene. The assets are the pack's own, since a key is of a file as it is shipped.
pub fn add_blocks(
    blocks: &mut PackedBlocks,
    (scene, schemas): (&Scene, &Schemas),
    assets: &Assets,
    cache: Option<&dyn BlockCache>,
    progress: &Progress,
) -> Result<(), Cancelled> {
    let (materials, mut seen) = (materials_of(scene, schemas, assets), HashSet::new());
    let maps = materials.iter().flat_map(Material::maps_with_uses).filter_map(|(map, usage)| Some((map?, usage)));
    let large = Vec::from_iter(
        maps.filter(|(map, usage)| seen.insert((Arc::as_ptr(map), *usage)) && BlockFormat::of(map, *usage).is_some()),
    );
    for (done, (map, usage)) in large.iter().enumerate() {
        progress.begin_stage("Compressing textures", done as f32 / large.len() as f32)?;
        let key = Blocks::key(map, *usage);
        if !blocks.0.contains_key(&key) {
            blocks.0.extend(Blocks::of(map, *usage, cache).map(|made| (key, made.to_file().into())));
        }
    }
    Ok(())
}
