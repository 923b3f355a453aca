//! One way into every reader.

use transom_codecs::{fgd, map, skyx, wad};
use transom_core::{AssetKind, AssetRef, CubeMap, class_file};
use transom_level::heightmap::Heightmap;
use transom_level::replay;
use transom_scene::pack;

use crate::fixtures::assets;

/// Reads a file and uses what comes of it. Gives the message if it is refused.
pub fn read(name: &str, bytes: &[u8]) -> Result<(), String> {
    let refused = |error: transom_core::ReadError| error.in_file(name).to_string();
    let Some(kind) = AssetKind::of(&name.into()) else {
        return match name {
            "a.green" => skyx::read_green(bytes).map(drop).map_err(refused),
            "a.json" | "b.json" => {
                transom_level::read(bytes).map(|level| drop(transom_level::write(&level))).map_err(refused)
            }
            "a.setup" => transom_core::model::Setup::read(bytes).map(drop).map_err(refused),
            "a.map" => map::read_map(bytes).map(|map| drop(map::write_map(&map.entities))).map_err(refused),
            "a.fgd" => {
                fgd::Fgd::read(&name.into(), &mut |_| Ok(bytes.to_vec())).map(drop).map_err(|error| error.to_string())
            }
            "a.vmf" => map::read_vmf(bytes).map(drop).map_err(refused),
            "a.wad" | "b.wad" => wad::read(bytes).map(drop).map_err(refused),
            "a.tpack" => pack::Pack::read(bytes).map(drop).map_err(refused),
            "cube.sky" | "panorama.sky" => CubeMap::read(bytes, "png").map(drop).map_err(refused),
            "raw.heights" | "png.heights" => Heightmap::read(bytes, "r16")
                .map(|heights| heights.apply(&mut transom_level::Terrain::flat(1, 1.0), [0.0, 50.0]))
                .map_err(refused),
            "a.lvl" => {
                skyx::sections(bytes).iter().for_each(|section| drop(section.numbers("origin")));
                Ok(())
            }
            "classes.json" => class_file::read(bytes).map(drop).map_err(refused),
            _ => replay::Replay::read(bytes).map(drop).map_err(refused),
        };
    };
    let assets = assets([(name, bytes.to_vec())]);
    match kind {
        AssetKind::Model => {
            let model = assets.model(&name.into());
            for clip in (0..model.clips.len()).map(Some).chain([None]) {
                model.bounds(clip);
                model.triangles(&model.pose(clip, 0.3));
            }
        }
        AssetKind::Sprite => {
            let sprite = assets.sprite(&name.into());
            assert!(sprite.image_index(1.5, 0.2) < sprite.images.len());
        }
        _ => {}
    }
    let report = assets.report(&AssetRef::new(kind, &name.into()));
    report
        .problems
        .iter()
        .find(|problem| problem.kind.name().starts_with("broken"))
        .map_or(Ok(()), |problem| Err(problem.message.clone()))
}
