//! Exporting lq_e1m1 again after one move, and loading its pack: with baked light, and with none.

#[path = "../support/timing.rs"]
mod timing;

use std::path::Path;
use std::time::Instant;

use cpu_time::ProcessTime;
use timing::Spread;
use transom::Setup;
use transom::export::{Exporter, Format};
use transom_document::{Motion, Placeable, ops};
use transom_level::Settings;
use transom_runtime::{Game, Pack};
use transom_scene::lighting::{LIGHTING, LightModel};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let maps = std::env::var("TRANSOM_MAPS").map_err(|_| "TRANSOM_MAPS must name the folder of maps")?;
    let (folder, setup) = (tempfile::tempdir()?, Setup::new(&[]));
    let mut document = transom_document::storage::import_map(
        &Path::new(&maps).join("lq_e1m1.map"),
        &[],
        folder.path(),
        &setup.environment,
    )?
    .0;
    let (prop, path) = (ops::instantiate(&document, &Placeable::Class("prop".into()))?, folder.path().join("a.tpack"));
    let ids = document.edit("Add", |tx| tx.add([prop]))?;
    for model in [LightModel::Quake, LightModel::Flat] {
        let set =
            |settings: &mut Settings| drop(settings.properties.insert(LIGHTING.name().into(), model.name().into()));
        document.edit("Lighting", |tx| tx.change_settings(set))?;
        let [mut wall, mut cpu, mut loading] = [const { Vec::new() }; 3];
        for _ in 0..7 {
            document.edit("Move", |tx| ops::apply_motion(tx, ids.clone(), Motion::Move(glam::DVec3::X)))?;
            let (started, used) = (Instant::now(), ProcessTime::now());
            transom_core::write_file(
                &path,
                &Exporter::new(&[&document], Format::Pack)?.run(&Default::default())?.bytes,
            )?;
            wall.push(started.elapsed());
            cpu.push(used.elapsed());
            let used = ProcessTime::now();
            let game = Game::new(&Pack::open(&path)?);
            loading.push(used.elapsed());
            drop(game);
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
