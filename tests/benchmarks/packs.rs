//! Exporting lq_e1m1 again after one move, and loading its pack: with baked light, and with none.

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;

use timing::{Spread, on_process, on_wall};
use transom::Setup;
use transom::export::{Exporter, Format};
use transom_document::storage::import_map;
use transom_document::{Motion, Placeable, ops};
use transom_interop::ImportRequest;
use transom_runtime::{Game, Pack};
use transom_scene::lighting::{LIGHTING, LightModel};

fn main() -> Result<(), Box<dyn Error>> {
    let maps = std::env::var("TRANSOM_MAPS").map_err(|_| "TRANSOM_MAPS must name the folder of maps")?;
    let (folder, setup) = (tempfile::tempdir()?, Setup::new(&[]));
    let mut document =
        import_map(&ImportRequest::new(&Path::new(&maps).join("lq_e1m1.map"), folder.path(), &setup.environment))?.0;
    let (prop, path) = (ops::instantiate(&document, &Placeable::Class("prop".into()))?, folder.path().join("a.tpack"));
    let ids = document.edit("Add", |tx| tx.add([prop]))?;
    for model in [LightModel::Quake, LightModel::Flat] {
        document.edit("Lighting", |tx| tx.set_setting(LIGHTING.name(), model.name()))?;
        let [mut wall, mut cpu, mut loading] = [const { Vec::new() }; 3];
        for _ in 0..7 {
            document.edit("Move", |tx| ops::apply_motion(tx, ids.clone(), Motion::Move(glam::DVec3::X)))?;
            let export = || -> Result<(), Box<dyn Error>> {
                let pack = Exporter::new(&[&document], Format::Pack)?.run(&Default::default())?;
                Ok(transom_core::write_file(&path, &pack.bytes)?)
            };
            let (used, (waited, exported)) = on_process(|| on_wall(export));
            exported?;
            wall.push(waited);
            cpu.push(used);
            let (used, game) = on_process(|| Pack::open(&path).map(|pack| Game::new(&pack)));
            game?;
            loading.push(used);
        }
        println!(
            "{} lighting: exporting again: {:.1?}, {:.1?} of CPU; loading into a world: {:.1?}",
            model.name(),
            Spread::of(wall).median(),
            Spread::of(cpu).median(),
            Spread::of(loading).median()
        );
    }
    Ok(())
}
