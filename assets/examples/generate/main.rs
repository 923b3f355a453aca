//! Writes the starter content, the template levels but for the showcase, and their solutions into this crate's folder.

mod chamber;
mod cuttable;
mod facility;
mod figure;
mod forest;
mod gallery;
mod game_kit;
mod kit;
mod levels;
mod materials;
mod noise;
#[path = "../../../tests/support/pilot.rs"]
mod pilot;
mod plants;
mod props;
mod puzzle;
mod salvage;
mod scenery;
mod shapes;
mod showcase;
mod sounds;
mod sprites;
mod stonework;
mod tools;
mod valley;
mod works;

use std::path::Path;
use std::sync::Arc;

use transom_assets::{Assets, Folder};
use transom_codecs::dse;
use transom_core::{material, write_file};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let starter = home.join("content/starter");
    for (name, texture) in materials::all() {
        write_file(&starter.join(format!("materials/{name}.png")), &texture.to_png())?;
    }
    for name in gallery::EXHIBITS.map(|(name, ..)| name).into_iter().chain(facility::ROOMS) {
        write_file(&starter.join(format!("signs/{name}.png")), &tools::sign(name).to_png())?;
    }
    for name in facility::ROOMS {
        write_file(&starter.join(format!("signs/{name}_lit.material")), &material::write(&facility::lit_sign(name)))?;
    }
    for (name, texture) in tools::all() {
        write_file(&starter.join(format!("tools/{name}.png")), &texture.to_png())?;
    }
    for (name, texture) in scenery::images().into_iter().chain(plants::images()).chain(cuttable::images()) {
        write_file(&starter.join(format!("{name}.png")), &texture.to_png())?;
    }
    for (name, properties) in scenery::materials().into_iter().chain(kit::materials()).chain(cuttable::materials()) {
        write_file(&starter.join(format!("materials/{name}.material")), &material::write(&properties))?;
    }
    for (path, texture) in stonework::images() {
        write_file(&starter.join(format!("{path}.png")), &texture.to_png())?;
    }
    for (path, properties) in stonework::materials() {
        write_file(&starter.join(format!("{path}.material")), &material::write(&properties))?;
    }
    for (name, properties) in plants::materials() {
        write_file(&starter.join(format!("plants/parts/{name}.material")), &material::write(&properties))?;
    }
    for (name, model) in plants::all() {
        write_file(&starter.join(format!("plants/{name}.dse")), &dse::write(&model)?)?;
    }
    for (name, model) in kit::all().into_iter().chain(game_kit::all()) {
        write_file(&starter.join(format!("kit/{name}.dse")), &dse::write(&model)?)?;
    }
    for (name, sound) in sounds::all() {
        write_file(&starter.join(format!("sounds/{name}.wav")), &sound.to_wav())?;
    }
    for (name, bytes) in sprites::all() {
        write_file(&starter.join("sprites").join(name), &bytes)?;
    }
    write_file(&starter.join(format!("models/{}.png", shapes::PALETTE_NAME)), &shapes::palette().to_png())?;
    for (name, model) in props::all()
        .into_iter()
        .chain([("figure", figure::build()), ("ball", scenery::ball())])
        .chain(forest::models())
        .chain(cuttable::models())
    {
        write_file(&starter.join(format!("models/{name}.dse")), &dse::write(&model)?)?;
    }
    for (name, template) in [
        ("empty", levels::empty()),
        ("room", levels::room()),
        ("forest", forest::level()),
        ("valley", valley::level(&home.join("content"))?),
        ("works", works::level()),
        ("chamber", chamber::level()),
        ("gallery", gallery::level()),
        ("salvage", salvage::level()),
        ("facility/facility", facility::level()),
    ] {
        write_file(&home.join(format!("templates/{name}{}", transom_level::ENDING)), &transom_level::write(&template))?;
    }
    let showcase = transom_level::read(include_bytes!("../../templates/showcase.level.json"));
    let showcase = showcase.map_err(|error| error.in_file("showcase.level.json"))?;
    let sources = ["templates/facility", "content"].map(|folder| Arc::new(Folder(home.join(folder))) as _);
    let assets = Assets::new(sources.into()).with_script_reader(Some(transom_script::read_class));
    for (name, level, solve) in [
        ("works", works::level(), works::solve as fn(&mut _)),
        ("chamber", chamber::level(), chamber::solve),
        ("salvage", salvage::level(), salvage::solve),
        ("facility/solution", facility::level(), facility::solve),
        ("showcase", showcase, showcase::solve),
    ] {
        write_file(
            &home.join(format!("templates/{name}.replay.json")),
            &puzzle::record(&level, &assets, solve)?.write(),
        )?;
    }
    Ok(())
}
