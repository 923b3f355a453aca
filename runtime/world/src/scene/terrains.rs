//! Terrain as it is drawn and collided with.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::shape::{HeightField, HeightFieldCellStatus, HeightFieldFlags};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::{Pose, SharedShape};
use transom_assets::Assets;
use transom_core::{Bounds, Id, Material, Model};
use transom_level::Terrain;
use transom_level::terrain::CELLS;

use super::pieces::{Piece, Source};

/// Each has cells twice as wide as the one before, and takes over twice as far away.
const LEVELS: usize = 5;
/// Where the second takes over, in cells.
const FIRST_SWITCH: f32 = 110.0;
const LEVEL_IN_DRAWINGS: usize = 2;
/// In cells. No level of detail sinks below the lowest sample of a square of this side.
const BLOCK: u32 = 1 << (LEVELS - 1);

type Meshes = Mutex<[Option<Arc<Piece>>; LEVELS]>;

struct Drawn {
    terrain: Terrain,
    material: Arc<Material>,
    /// By chunk, each made when first seen.
    meshes: Vec<Meshes>,
    /// The same, for [`blocks_under`].
    lowest: Vec<OnceLock<Vec<Bounds>>>,
    /// The chunks that may have their fullest mesh.
    in_full: Mutex<BTreeSet<usize>>,
}

#[derive(Default)]
pub struct Terrains(BTreeMap<Id, Drawn>);

/// Round the cells of a chunk whose shape differs.
fn reshaped(before: &Terrain, now: &Terrain, index: usize) -> Bounds {
    let places = (0..=CELLS).flat_map(|z| (0..=CELLS).map(move |x| UVec2::new(x, z)));
    let both = places.map(|own| (own, [before, now].map(|terrain| terrain.chunks[index].at(own))));
    let moved = both.filter(|(_, [old, new])| (old.height(), old.hole) != (new.height(), new.hole));
    Bounds::of(
        moved.flat_map(|(own, samples)| samples.map(|sample| now.point(now.corner_of(index) + own, sample.height()))),
    )
    .grown(now.spacing)
}

/// Each is flat, and lies at the lowest sample of a block.
fn blocks_under(terrain: &Terrain, index: usize) -> Vec<Bounds> {
    let square = |side: u32| (0..side * side).map(move |at| UVec2::new(at % side, at / side));
    let under = |corner: UVec2| {
        let heights = square(BLOCK + 1).map(|own| terrain.chunks[index].at(corner + own).height());
        let lowest = heights.fold(f32::MAX, f32::min);
        Bounds::of([corner, corner + BLOCK].map(|place| terrain.point(terrain.corner_of(index) + place, lowest)))
    };
    square(CELLS / BLOCK).map(|block| under(block * BLOCK)).collect()
}

impl Terrains {
    /// For a terrain, gives boxes round what has changed shape.
    pub fn set(&mut self, id: Id, terrain: Option<&Terrain>, assets: &Assets) -> Option<Vec<Bounds>> {
        let old = self.0.remove(&id);
        let Some(terrain) = terrain else { return old.map(|old| vec![old.terrain.bounds()]) };
        let sources = Vec::from_iter(terrain.layers.iter().map(|layer| assets.material(layer)));
        let layout = |terrain: &Terrain| (terrain.position, terrain.spacing, terrain.cells());
        let is_alike = |old: &Drawn| layout(&old.terrain) == layout(terrain) && old.terrain.rules == terrain.rules;
        // The GPU keeps its copy of the layers for as long as this lives.
        let is_current = |layers: &Arc<Vec<_>>| layers.iter().map(Arc::as_ptr).eq(sources.iter().map(Arc::as_ptr));
        let kept =
            old.as_ref().map(|old| old.material.clone()).filter(|old| old.layers.as_ref().is_some_and(is_current));
        let (changed, drawn) = match old {
            Some(mut old) if kept.is_some() && is_alike(&old) => {
                let mut changed = Vec::new();
                for (index, chunk) in terrain.chunks.iter().enumerate() {
                    if !Arc::ptr_eq(chunk, &old.terrain.chunks[index]) {
                        (old.meshes[index], old.lowest[index]) = Default::default();
                        changed.extend(reshaped(&old.terrain, terrain, index).valid());
                    }
                }
                // A neighbour's normals come from samples beyond its border.
                let column =
                    |place: &Bounds| Bounds { min: place.min.with_y(f32::MIN), max: place.max.with_y(f32::MAX) };
                let is_near = |chunk: Bounds| changed.iter().any(|place| chunk.touches(column(place)));
                for index in (0..terrain.chunks.len()).filter(|index| is_near(terrain.chunk_bounds(*index))) {
                    old.meshes[index] = Meshes::default();
                }
                (changed, Drawn { terrain: terrain.clone(), ..old })
            }
            old => {
                let roughness = sources.iter().map(|layer| layer.roughness).fold(1.0, f32::min);
                let material = kept.unwrap_or_else(|| {
                    Material { layers: Some(sources.into()), roughness, ..Material::default() }.into()
                });
                let (meshes, lowest) = terrain.chunks.iter().map(|_| <(Meshes, OnceLock<_>)>::default()).unzip();
                let changed = old.map_or(Bounds::EMPTY, |old| old.terrain.bounds()).union(terrain.bounds());
                (vec![changed], Drawn { terrain: terrain.clone(), material, meshes, lowest, in_full: Mutex::default() })
            }
        };
        self.0.insert(id, drawn);
        Some(changed)
    }

    /// The fullest mesh of every chunk ever visited would add up.
    pub fn forget_far_from(&self, eyes: &[Vec3]) {
        for drawn in self.0.values() {
            let is_far = |index: &usize| eyes.iter().all(|eye| drawn.level_of(*index, Some(*eye)) > 1);
            let far = Vec::from_iter(lock(&drawn.in_full).extract_if(.., is_far));
            for index in far {
                lock(&drawn.meshes[index])[0] = None;
            }
        }
    }

    pub fn surface(&self, at: Vec2) -> Option<(f32, Vec3)> {
        self.0.values().find_map(|drawn| drawn.terrain.surface(at))
    }

    /// Boxes under the ground that are so large against their distance, and boxes around its holes. Only from above a
    /// terrain must a line to one of the first cross its surface.
    pub(crate) fn occluders(
        &self,
        eye: Vec3,
        least: f32,
        shows: impl Fn([Vec3; 2]) -> bool,
    ) -> (Vec<Bounds>, Vec<Bounds>) {
        let (mut boxes, mut holes) = (Vec::new(), Vec::new());
        let is_below = |drawn: &&Drawn| drawn.terrain.surface(eye.xz()).is_some_and(|(height, _)| height + 0.2 < eye.y);
        for Drawn { terrain, lowest, .. } in self.0.values().filter(is_below) {
            let (foot, block) = (terrain.bounds().min.y, BLOCK as f32 * terrain.spacing);
            for (index, chunk) in terrain.chunks.iter().enumerate() {
                let bounds = terrain.chunk_bounds(index);
                let (column, distance) = (Bounds { min: bounds.min.with_y(foot), ..bounds }, bounds.distance_to(eye));
                if chunk.has_holes {
                    holes.extend(shows(bounds.into()).then_some(bounds));
                } else if bounds.size().x < least * distance || bounds.max.y < foot + 1.0 || !shows(column.into()) {
                    continue;
                } else if block < least * distance {
                    boxes.push(Bounds { max: bounds.max.with_y(bounds.min.y), ..column });
                } else {
                    let blocks = lowest[index].get_or_init(|| blocks_under(terrain, index));
                    boxes.extend(blocks.iter().map(|own| Bounds { min: own.min.with_y(foot), ..*own }));
                }
            }
        }
        boxes.retain(|own| own.size().y >= 1.0 && shows((*own).into()));
        (boxes, holes)
    }

    /// The chunks that `shows`, at their detail from an eye, or with none as a drawing needs them.
    pub fn pieces(&self, eye: Option<Vec3>, shows: impl Fn([Vec3; 2]) -> bool) -> Vec<(Id, Arc<Piece>)> {
        let chunks =
            self.0.iter().flat_map(|(id, drawn)| (0..drawn.meshes.len()).map(move |index| (*id, drawn, index)));
        let shown = chunks.filter(|(_, drawn, index)| shows(drawn.terrain.chunk_bounds(*index).into()));
        shown.map(|(id, drawn, index)| (id, drawn.piece(index, eye))).collect()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drawn {
    fn level_of(&self, index: usize, eye: Option<Vec3>) -> usize {
        let terrain = &self.terrain;
        let from = |eye| (terrain.chunk_bounds(index).distance_to(eye) / (terrain.spacing * FIRST_SWITCH) * 2.0).log2();
        let level = eye.map_or(LEVEL_IN_DRAWINGS, |eye| (from(eye) as usize).min(LEVELS - 1));
        if terrain.chunks[index].has_holes { 0 } else { level }
    }

    fn piece(&self, index: usize, eye: Option<Vec3>) -> Arc<Piece> {
        let terrain = &self.terrain;
        let level = self.level_of(index, eye);
        let mut meshes = lock(&self.meshes[index]);
        let make = || {
            lock(&self.in_full).extend((level == 0).then_some(index));
            let model = Model::from_meshes([(terrain.mesh(index, 1 << level).into(), self.material.clone())]);
            Arc::new(Piece::whole(model.into(), Source::Terrain { level }))
        };
        meshes[level].get_or_insert_with(make).clone()
    }
}

pub(crate) fn collider(terrain: &Terrain) -> (Pose, SharedShape) {
    let (cells, sample) = (terrain.cells(), |z: usize, x: usize| terrain.sample(UVec2::new(x as u32, z as u32)));
    let heights = Array2::from_fn(cells.y as usize + 1, cells.x as usize + 1, |z, x| sample(z, x).height());
    let scale = Vec3::new(cells.x as f32 * terrain.spacing, 1.0, cells.y as f32 * terrain.spacing);
    let mut field = HeightField::with_flags(heights, scale, HeightFieldFlags::FIX_INTERNAL_EDGES);
    for index in (0..terrain.chunks.len()).filter(|index| terrain.chunks[*index].has_holes) {
        let places = (0..CELLS * CELLS).map(|cell| terrain.corner_of(index) + UVec2::new(cell % CELLS, cell / CELLS));
        for place in places.filter(|place| terrain.sample(*place).hole != 0) {
            field.set_cell_status(place.y as usize, place.x as usize, HeightFieldCellStatus::CELL_REMOVED);
        }
    }
    (Pose::from_translation(terrain.point(cells / 2, 0.0)), SharedShape::new(field))
}
