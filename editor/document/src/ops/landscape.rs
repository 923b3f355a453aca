//! Terrain and foliage: adding them, and what a dab of the brush does to each.

use std::path::Path;

use glam::{Vec2, Vec3, Vec3Swizzles};
use transom_codecs::skyx;
use transom_core::{AssetPath, Id, Properties, Texture, read_file, write_file};
use transom_level::foliage::{Footing, Sapling};
use transom_level::heightmap::Heightmap;
use transom_level::terrain::LayerRule;
use transom_level::{Foliage, Kind, Object, Species, Terrain};

use super::planting;
use crate::document::{Document, Transaction};
use crate::error::EditError;

/// A model lower than this, in metres, is taken for grass.
const GRASS_HEIGHT: f32 = 1.0;
/// In metres, and less than a step.
const UNDER_A_FLOOR: f64 = 0.125;
/// The index of a new terrain's layer of rock.
const ROCK: usize = 2;
const STAND_INS: [&str; 2] = ["starter/plants/pine.dse", "starter/plants/grass.dse"];

/// One touch of a round brush.
#[derive(Clone, Copy, Debug)]
pub struct Dab {
    pub center: Vec3,
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
}

impl Dab {
    pub(super) fn area(&self) -> [Vec2; 2] {
        [-self.radius, self.radius].map(|offset| self.center.xz() + offset)
    }

    /// 1 in the middle, and 0 from the rim on.
    pub(super) fn falloff(&self, at: Vec2) -> f32 {
        let inside = (1.0 - at.distance(self.center.xz()) / self.radius).max(0.0);
        inside * inside * (3.0 - 2.0 * inside)
    }
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn properties_for(model: &AssetPath, is_grass: bool) -> Properties {
    let mut properties = Properties::from([("model".into(), model.as_str().into())]);
    if is_grass {
        properties.extend([
            ("kind".into(), "grass".into()),
            ("density".into(), 6.0.into()),
            ("align".into(), 0.7.into()),
        ]);
    }
    properties
}

fn add_one(tx: &mut Transaction, label: &str, object: Object) -> Result<Id, EditError> {
    tx.name_step(label);
    Ok(tx.add([object])?[0])
}

/// At height 0, or just under it if a floor is there, with which it would flicker.
pub fn add_terrain(tx: &mut Transaction, chunks_a_side: u32) -> Result<Id, EditError> {
    let mut terrain = Terrain { rules: vec![LayerRule::for_cliffs(ROCK)], ..Terrain::flat(chunks_a_side, 1.0) };
    let is_floor = |id| tx.shapes().solid(id).is_some_and(|solid| solid.extent()[1].y.abs() < 1e-3);
    if tx.shapes().surfaces.overlapping(terrain.bounds().grown(0.01).into()).any(is_floor) {
        terrain.position.y -= UNDER_A_FLOOR;
    }
    add_one(tx, "Add terrain", Object::new("", Kind::Terrain(terrain)))
}

pub fn add_species(tx: &mut Transaction, model: &AssetPath) -> Result<Id, EditError> {
    let size = tx.assets().model(model).bounds(None).valid().ok_or(EditError::NoMesh)?.size();
    let mut properties = properties_for(model, size.y < GRASS_HEIGHT);
    properties.insert(Species::KEEPS_OUT.into(), true.into());
    // What is taller than it is wide is taken for a tree, and else for a bush.
    if size.y > 3.0 || size.y >= GRASS_HEIGHT.max(size.x).max(size.z) {
        let radius = (f64::from(size.y) * 8.0).round().min(25.0) / 100.0;
        properties.insert("trunk".into(), radius.into());
    }
    let foliage = Foliage { properties, seed: tx.new_id().0 as u32, ..Foliage::default() };
    add_one(tx, "Add species", Object::new(model.stem(), Kind::Foliage(foliage)))
}

pub fn change_terrain(tx: &mut Transaction, id: Id, mut change: impl FnMut(&mut Terrain)) -> Result<(), EditError> {
    tx.change([id], |object| {
        if let Kind::Terrain(terrain) = &mut object.kind {
            change(terrain);
        }
    })
}

pub fn change_foliage(tx: &mut Transaction, id: Id, mut change: impl FnMut(&mut Foliage)) -> Result<(), EditError> {
    tx.change([id], |object| {
        if let Kind::Foliage(foliage) = &mut object.kind {
            change(foliage);
        }
    })
}

/// `range` has the heights of black and of white.
pub fn import_heights(tx: &mut Transaction, id: Id, file: &Path, range: [f32; 2]) -> Result<(), EditError> {
    let map = Heightmap::read(&read_file(file)?, &extension(file)).map_err(|error| error.in_file(file.display()))?;
    tx.name_step("Import heights");
    change_terrain(tx, id, |terrain| map.apply(terrain, range))
}

/// Gives the heights of black and of white.
pub fn export_heights(document: &Document, id: Id, file: &Path) -> Result<[f32; 2], EditError> {
    let (map, range) =
        Heightmap::of(document.level().get(id).and_then(|object| object.terrain()).ok_or(EditError::TerrainGone)?);
    write_file(file, &map.to_png())?;
    Ok(range)
}

/// Stretches an image over the level as the Top view shows it, and plants where it is light and opaque.
pub fn fill_from_mask(tx: &mut Transaction, species: &[Id], file: &Path) -> Result<(), EditError> {
    let mask = Texture::read(&read_file(file)?, &extension(file)).map_err(|error| error.in_file(file.display()))?;
    let bounds = tx.shapes().level_bounds().ok_or(EditError::NothingToPlantOn)?;
    let (area, size) = ([bounds.min.xz(), bounds.max.xz()], glam::UVec2::new(mask.width, mask.height));
    let share = |at: Vec2| {
        let texel = ((at - area[0]) / bounds.size().xz() * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue, alpha] = mask.at(texel.x, texel.y).map(|channel| f32::from(channel) / 255.0);
        (red + green + blue) / 3.0 * alpha
    };
    tx.name_step("Fill from mask");
    planting::plant_area(tx, species, area, |_| f32::MAX, share)
}

/// Plants all terrain wherever each species' rules allow, and clears that species from the rest of it.
pub fn fill_terrain(tx: &mut Transaction, species: &[Id], share: f32) -> Result<(), EditError> {
    let terrains = tx.indexes().landscape.terrains().filter(|(id, _)| tx.is_seen(*id));
    let areas = Vec::from_iter(terrains.map(|(_, terrain)| terrain.bounds()).map(|own| [own.min.xz(), own.max.xz()]));
    areas.first().ok_or(EditError::NoTerrain)?;
    tx.name_step("Fill by rules");
    for area in areas {
        planting::weed(tx, species, area)?;
        planting::plant_area(tx, species, area, |_| f32::MIN, |_| share)?;
    }
    Ok(())
}

/// Adds a species for each kind in a `.green`. Gives how many plants came, and the models that got a stand-in.
pub fn import_green(tx: &mut Transaction, file: &Path) -> Result<(usize, Vec<AssetPath>), EditError> {
    let kinds = skyx::read_green(&read_file(file)?).map_err(|error| error.in_file(file.display()))?;
    let (count, mut missing, mut objects) = (kinds.iter().map(|kind| kind.plants.len()).sum(), Vec::new(), Vec::new());
    for skyx::Green { name, is_grass, models, plants } in kinds {
        let mut foliage = Foliage {
            properties: properties_for(&STAND_INS[usize::from(is_grass)].into(), is_grass),
            ..Foliage::default()
        };
        for (key, model) in ["model", "middle", "far"].into_iter().zip(&models) {
            match tx.assets().find(model) {
                Some(found) => drop(foliage.properties.insert(key.into(), found.as_str().into())),
                None => missing.push(model.clone()),
            }
        }
        for skyx::Plant { root, scale, yaw } in plants {
            foliage.add(Sapling { at: root.xz(), footing: Footing::at(root.y), normal: Vec3::Y, scale, yaw });
        }
        objects.push(Object::new(if name.is_empty() { models[0].stem() } else { &name }, Kind::Foliage(foliage)));
    }
    tx.name_step("Import foliage");
    tx.add(objects).map(|_| (count, missing))
}
