//! CPU time on e1m1 for a frame of the ray-cast view, for its AI grid, and for a path across that.

#[path = "../support/timing.rs"]
mod timing;

use std::error::Error;
use std::path::Path;

use glam::Vec3;
use timing::{Spread, on_thread};
use transom::Setup;
use transom_core::Transform;
use transom_document::storage::import_map;
use transom_interop::ImportRequest;
use transom_level::{Entity, Kind, Object};
use transom_world::{Doors, Scanning, World};

fn main() -> Result<(), Box<dyn Error>> {
    let maps = std::env::var("TRANSOM_MAPS").map_err(|_| "TRANSOM_MAPS must name a folder that holds e1m1.map")?;
    let (setup, file) = (Setup::new(&[]), Path::new(&maps).join("e1m1.map"));
    let (mut document, _) = import_map(&ImportRequest::new(&file, &file, &setup.environment))?;
    // A seed wherever the map has a start, an item or a monster, so that every floor of it is flooded.
    let is_standing = |entity: &&Entity| {
        ["player_start", "item_", "monster_", "weapon_"].iter().any(|name| entity.class.starts_with(name))
    };
    let places = document
        .level()
        .objects
        .values()
        .filter_map(|object| object.entity())
        .filter(is_standing)
        .map(|entity| entity.transform.position);
    let seeds = Vec::from_iter(
        places.map(|at| Object::new("", Kind::Entity(Entity::new("ai_seed", Transform::at(at)).with("reach", 200.0)))),
    );
    document.edit("Seed", |tx| tx.add(seeds))?;
    let scene = transom_bake::bake(document.level(), document.schemas(), document.assets()).shipped();
    let world = World::new(&scene, document.assets(), &setup.registry);

    // Before Play, which floods it.
    let (time, grid) = on_thread(|| world.walk_grid().cloned());
    let world = world.into_play(None);
    let grid = grid.ok_or("there is no grid")?;
    let island_of =
        |island: u32| Vec::from_iter(grid.cells.iter().filter(|cell| cell.island == island).map(|cell| cell.center));
    let islands = grid.cells.iter().map(|cell| cell.island + 1).max().unwrap_or(0);
    let largest = (0..islands).map(island_of).max_by_key(Vec::len).ok_or("the grid is empty")?;
    println!(
        "AI grid: {time:.0?} for {} cells in {islands} islands, the largest of {}",
        grid.cells.len(),
        largest.len()
    );

    let mut random = fastrand::Rng::with_seed(12);
    let frame = |_| {
        let (eye, yaw) = (
            grid.cells[random.usize(..grid.cells.len())].center + Vec3::Y * world.eye_height(),
            random.f32() * std::f32::consts::TAU,
        );
        on_thread(|| world.scan(Scanning { eye, yaw, field_of_view: 90f32.to_radians(), columns: 320, limit: 80.0 })).0
    };
    println!("a frame of 320 columns: {}", Spread::of((0..1000).map(frame)));

    let pairs = (0..1000).map(|_| [(); 2].map(|()| largest[random.usize(..largest.len())]));
    let mut paths = Vec::from_iter(
        pairs.map(|[from, to]| on_thread(|| world.find_path(from, to, Doors::AllOpen).map_or(0, |path| path.len()))),
    );
    paths.sort_by_key(|(_, steps)| std::cmp::Reverse(*steps));
    let longest = Spread::of(paths[..100].iter().map(|path| path.0));
    println!("the 100 longest of 1,000 paths, of up to {} cells: {longest}", paths[0].1);
    Ok(())
}
