//! One way into every reader.

use transom_codecs::{archive, fgd, game_config, map, skyx, surface_script, wad};
use transom_core::{AssetKind, AssetRef, CubeMap, class_file};
use transom_level::heightmap::Heightmap;
use transom_level::replay;
use transom_scene::pack;

use crate::fixtures::{assets, game_files};

/// With a key added to each entity, and every brush and patch written anew.
fn rewrite_map(text: &map::MapText) {
    let draft = |(entity, old): (usize, &map::MapEntity)| {
        let place = |solid| Some(map::Place { entity, solid });
        let brushes = (0..).zip(&old.brushes).map(|(at, brush)| map::SolidDraft::Brush(place(at), brush.clone()));
        let patches = (old.brushes.len()..).zip(&old.patches);
        let patches = patches.map(|(at, patch)| map::SolidDraft::Patch(place(at), patch.clone()));
        let keys = vec![("added".into(), "1".into())];
        map::EntityDraft { source: Some((entity, old.keys.clone())), keys, solids: brushes.chain(patches).collect() }
    };
    let entities = text.file.entities.iter().enumerate().map(draft).collect();
    text.rewritten(&map::Draft { alignment: map::Alignment::Valve220, game: Some("Other"), entities });
}

fn read_definitions(name: &str, bytes: &[u8]) -> Result<(), transom_core::FileError> {
    let classes = fgd::Fgd::read(&name.into(), &mut |_| Ok(bytes.to_vec()))?.classes;
    for class in fgd::Definitions::new(classes, None).classes() {
        drop((class.keys(), class.inputs(), class.model(&[("k".into(), "2".into())].into())));
    }
    Ok(())
}

fn read_archive(bytes: &[u8]) -> Result<(), transom_core::ReadError> {
    let mut archive = archive::Archive::open(std::io::Cursor::new(bytes))?;
    for path in Vec::from_iter(archive.paths().cloned()) {
        assert!(path.stays_inside());
        archive.read(&path).unwrap()?;
    }
    archive.errors.pop().map_or(Ok(()), Err)
}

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
            "a.map" => map::MapText::read(bytes.into()).map(|map| rewrite_map(&map)).map_err(refused),
            "a.fgd" | "b.fgd" | "a.def" | "a.ent" => read_definitions(name, bytes).map_err(|error| error.to_string()),
            "a.cfg" => {
                let tags = game_config::GameConfig::read(bytes).map_err(refused)?.texture_tags;
                assert!(
                    tags.iter().filter(|(_, pattern)| game_config::matches(pattern, "a/*water")).count() <= tags.len()
                );
                Ok(())
            }
            "a.shader" => {
                let surfaces = surface_script::read(bytes);
                assert!(surfaces.iter().filter_map(|surface| surface.role()).count() <= bytes.len());
                Ok(())
            }
            "a.pak" | "a.pk3" => read_archive(bytes).map_err(refused),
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
    let assets = assets([(name, bytes.to_vec()), ("pics/colormap.pcx", game_files::pcx())]);
    match kind {
        AssetKind::Model => {
            assets.model(&transom_assets::path_of_frame(&name.into(), 1));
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
