//! From inputs to light, reusing all that an earlier run has left which still holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use foldhash::HashMap;
use rayon::prelude::*;
use transom_core::Bounds;
use transom_jobs::{Cancelled, Progress};
use transom_scene::Lighting;
use transom_scene::lighting::{BakedLamp, LightModel, NONE, Probes, Received, Summary};
use xxhash_rust::xxh3::Xxh3;

use super::assembly::{self, Layers};
use super::chart::{Chart, Surface};
use super::cutting::Cutter;
use super::direct::{Shadows, Sources};
use super::inputs::Inputs;
use super::rays::{BLACK, FIRST_PATCH, GONE, Rays, Target, Targets};
use super::reflections::{Reflections, small_models};
use super::rooms::{Room, Rooms};
use super::seams::Seams;
use super::solve::{LitChart, Solver};
use super::tracer::{Changed, Tracer};
use super::tree::Tree;

/// Changing the method changes this, so that no stale cache is read.
const METHOD: u64 = 1;
/// A level with more patches gets a rough bake first.
const MOST_PATCHES_AT_ONCE: usize = 150_000;
/// On average. A face has at least one patch, so with fewer a rough bake would save little.
const FEWEST_PATCHES_A_FACE: usize = 6;

/// What a run had to do anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LightEffort {
    pub rays: usize,
}

#[derive(Default)]
struct Traced {
    rays: Option<Rays>,
    shadows: Shadows,
}

/// The geometry that the last run traced against.
#[derive(Default)]
struct Level {
    tracer: Tracer,
    rooms: Rooms,
    /// For each chart its first patch, or [`BLACK`] if it is not lit.
    firsts: Vec<Target>,
    traced: Vec<Traced>,
    /// Of the charts that are drawn.
    tree: Tree,
    /// Multiplies the number of rays.
    quality: f32,
}

#[derive(Default)]
pub(super) struct Compiler {
    /// With fewer rays and larger texels.
    is_rough: bool,
    cutter: Cutter,
    /// Of the charts with their paint, of the small models, and of the lights.
    keys: [u128; 3],
    /// The same for the last run.
    baked_keys: Option<[u128; 3]>,
    level: Level,
    seams: Seams,
    reflections: Reflections,
    reflected_by_hand: Vec<Bounds>,
    lighting: Option<Arc<Lighting>>,
    /// Whether the last run gave other light than the one before.
    pub has_changed: bool,
    pub effort: LightEffort,
}

impl Compiler {
    pub fn rough() -> Self {
        Self { is_rough: true, ..Self::default() }
    }

    /// Cuts what has changed. Gives a key for all that the light depends on.
    pub fn prepare(&mut self, inputs: &Inputs, progress: &Progress) -> Result<u128, Cancelled> {
        let digest = |fill: &dyn Fn(&mut Xxh3)| {
            let mut hasher = Xxh3::with_seed(METHOD);
            fill(&mut hasher);
            hasher.digest128()
        };
        let is_flat = inputs.lights.model == LightModel::Flat;
        if !is_flat && self.cutter.update(inputs, if self.is_rough { 4.0 } else { 1.0 }, progress)? {
            self.keys[0] = digest(&|hasher| {
                for chart in self.cutter.charts() {
                    hasher.update(&chart.key.to_le_bytes());
                    for paint in chart.polygons.iter().map(|polygon| polygon.paint) {
                        hasher.update(bytemuck::cast_slice(&[paint.albedo, paint.glow + f32::from(paint.is_glossy)]));
                    }
                }
                self.cutter.models.iter().for_each(|id| hasher.update(&id.0.to_le_bytes()));
            });
        }
        self.keys[1] = digest(&|hasher| {
            for model in small_models(inputs, |id| self.cutter.models.contains(id)) {
                hasher.update(model.model.as_str().as_bytes());
                hasher.update(bytemuck::cast_slice(&model.transform.matrix().to_cols_array()));
                hasher.update(&model.skin.to_le_bytes());
                hasher.update(model.material.as_ref().map_or("", |path| path.as_str()).as_bytes());
            }
        });
        self.keys[2] = digest(&|hasher| hasher.update(format!("{:?}", inputs.lights).as_bytes()));
        let key = digest(&|hasher| hasher.update(bytemuck::cast_slice(&self.keys)));
        // A small model may have been reloaded. The count means nothing to the next opening, and so to the cache.
        self.keys[1] ^= u128::from(inputs.reloads);
        Ok(key)
    }

    /// A rough bake, for a level whose real one takes long. Small faces cannot be lit more roughly, so a level of those gets none.
    pub fn preview(&self, inputs: &Inputs, progress: &Progress) -> Option<Arc<Lighting>> {
        let patches: usize = self.cutter.charts().map(|chart| chart.patch_count()).sum();
        if patches <= MOST_PATCHES_AT_ONCE.max(self.cutter.face_count() * FEWEST_PATCHES_A_FACE) {
            return None;
        }
        let mut rough = Self::rough();
        rough.prepare(inputs, progress).ok()?;
        rough.run(inputs, progress).ok()?
    }

    /// After [`Self::prepare`]. None where lighting is flat.
    pub fn run(&mut self, inputs: &Inputs, progress: &Progress) -> Result<Option<Arc<Lighting>>, Cancelled> {
        let before = self.baked_keys.replace(self.keys);
        (self.effort, self.has_changed) = (LightEffort::default(), before != Some(self.keys));
        if inputs.lights.model == LightModel::Flat {
            *self = Self { has_changed: self.has_changed, baked_keys: self.baked_keys, ..Self::default() };
        } else if self.has_changed {
            let [new_charts, new_models] = [0, 1].map(|part| before.is_none_or(|keys| keys[part] != self.keys[part]));
            self.lighting = Some(self.bake(inputs, new_charts, new_models, progress)?.into());
        }
        Ok(self.lighting.clone())
    }

    fn bake(
        &mut self,
        inputs: &Inputs,
        new_charts: bool,
        new_models: bool,
        progress: &Progress,
    ) -> Result<Lighting, Cancelled> {
        let lights = &inputs.lights;
        progress.begin_stage("Baking light", 0.0)?;
        if self.level.quality != self.cutter.density.rays {
            self.level = Level { quality: self.cutter.density.rays, ..Level::default() };
        }
        let old_charts = self.level.tracer.charts.clone();
        if new_charts || old_charts.is_empty() {
            self.level.tracer = Tracer::new(self.cutter.charts());
            progress.check()?;
            self.level.rooms = Rooms::new(&self.level.tracer);
            progress.check()?;
            self.level.tree = Tree::new(&Vec::from_iter(self.level.drawn().map(|(_, chart)| chart)));
            self.effort.rays += self.level.rooms.rays;
        }
        let occupied = self.level.rooms_around(&lights.occupants);
        let is_sealed = self.level.rooms.is_sealed(&occupied);
        let edit = self.level.renumber(&old_charts, is_sealed);
        let sources = Sources::new(lights, &self.level.tracer, |chart| self.level.firsts[chart] != BLACK);
        self.effort.rays += self.level.trace(&sources, edit.as_ref(), progress);
        progress.begin_stage("Baking light", 0.8)?;

        let (level, charts) = (&self.level, self.level.lit_charts());
        if edit.is_some() {
            self.seams = Seams::new(&charts);
        }
        let mut lighting = Lighting {
            summary: Summary {
                has_sun: lights.sun.is_some().into(),
                coarsened_to: if self.is_rough { 0.0 } else { self.cutter.coarsened_to() },
                crowded_charts: charts.iter().filter(|own| own.shadows.is_crowded && !self.is_rough).count() as u32,
                refused_faces: self.cutter.refused_faces as u32,
            },
            layers: lights.layers.clone(),
            ..Lighting::default()
        };
        if charts.is_empty() {
            return Ok(lighting);
        }
        lighting.lamps = lights.lamps.iter().map(|still| BakedLamp::new(still.id, &still.lamp, still.layer)).collect();
        lighting.models = self.cutter.models.iter().map(|id| id.0).collect();
        let (solver, mut layers) = (Solver::new(&charts, &sources, lights), Vec::new());
        layers.resize_with(charts.len(), Layers::default);
        for layer in 0..lights.layers.len() as u32 {
            progress.begin_stage("Baking light", 0.8 + 0.2 * layer as f32 / lights.layers.len() as f32)?;
            let solved = solver.solve(layer);
            Layers::add(&mut layers, &mut lighting.texels, layer, self.seams.spread(&charts, &solved), solved);
        }
        let slots = level.assemble(&mut lighting, inputs, (&charts, layers), &sources, &occupied);
        let within = charts.iter().map(|own| own.chart.bounds.grown(1.0)).reduce(Bounds::union);
        let Probes { all, walls, .. } = std::mem::take(&mut lighting.probes);
        lighting.probes = Probes::new(all, walls, if is_sealed { within } else { None });

        let has_moved =
            std::mem::replace(&mut self.reflected_by_hand, lights.reflections.clone()) != lights.reflections;
        if (edit.is_some() || new_charts || new_models || has_moved) && !self.is_rough {
            let models = small_models(inputs, |id| self.cutter.models.contains(id));
            self.reflections = Reflections::new(inputs, &level.tracer, &charts, &models);
            self.effort.rays += self.reflections.rays();
        }
        self.reflections.add_to(&mut lighting, lights, &level.tracer, &slots);
        Ok(lighting)
    }
}

/// How the charts differ from those of the last run.
struct Edit {
    /// What each old target is called now.
    renumbered: Vec<Target>,
    changed: Changed,
}

impl Level {
    fn drawn(&self) -> impl Iterator<Item = (usize, &Chart)> {
        self.tracer.charts.iter().map(Arc::as_ref).enumerate().filter(|(_, chart)| chart.surface == Surface::Drawn)
    }

    fn rooms_around(&self, points: &[glam::Vec3]) -> Vec<Room> {
        points.iter().flat_map(|point| self.rooms.around(&self.tracer, *point)).collect()
    }

    /// Numbers the patches of the charts to light, and carries over what was traced for them. None if all is as it was.
    fn renumber(&mut self, old_charts: &[Arc<Chart>], is_sealed: bool) -> Option<Edit> {
        let (mut firsts, mut next) = (vec![BLACK; self.tracer.charts.len()], FIRST_PATCH);
        for (index, chart) in
            self.drawn().filter(|(index, _)| !is_sealed || self.rooms.of_chart(*index) != self.rooms.outside())
        {
            firsts[index] = next;
            next += chart.patch_count() as u32;
        }
        let old_firsts = std::mem::replace(&mut self.firsts, firsts);
        let mut added: HashMap<_, usize> = self.tracer.charts.iter().map(|chart| chart.key).zip(0..).collect();
        let (mut renumbered, mut places, mut has_switched) = (Vec::from_iter(0..FIRST_PATCH), Vec::new(), false);
        let old_traced = std::mem::take(&mut self.traced);
        self.traced.resize_with(self.firsts.len(), Traced::default);
        for ((chart, old_first), traced) in old_charts.iter().zip(old_firsts).zip(old_traced) {
            let patches = 0..if old_first == BLACK { 0 } else { chart.patch_count() as u32 };
            let Some(now) = added.remove(&chart.key) else {
                renumbered.extend(patches.map(|_| GONE));
                places.push(chart.bounds);
                continue;
            };
            // A leak that opens or shuts switches the whole outside on or off, but moves nothing that rays pass.
            match (old_first, self.firsts[now]) {
                (BLACK, BLACK) => {}
                (BLACK, _) => (renumbered[BLACK as usize], has_switched) = (GONE, true),
                (_, BLACK) => {
                    renumbered.extend(patches.map(|_| BLACK));
                    has_switched = true;
                }
                (_, first) => {
                    renumbered.extend(patches.map(|patch| first + patch));
                    self.traced[now] = traced;
                }
            }
        }
        let added = BTreeSet::from_iter(added.into_values());
        places.extend(added.into_iter().map(|index| self.tracer.charts[index].bounds));
        (has_switched || !places.is_empty()).then(|| Edit { renumbered, changed: Changed::new(places.into_iter()) })
    }

    /// Gives how many rays that took. Once it is cancelled it leaves the rest undone.
    fn trace(&mut self, sources: &Sources, edit: Option<&Edit>, progress: &Progress) -> usize {
        let (tracer, unchanged) = (&self.tracer, Changed::default());
        let (targets, done) = (Targets { tracer, firsts: &self.firsts, quality: self.quality }, AtomicUsize::new(0));
        let of_chart = |(index, Traced { rays: slot, shadows }): (usize, &mut Traced)| {
            if done.fetch_add(1, Relaxed) % 64 == 0 {
                progress.set_fraction(0.8 * done.load(Relaxed) as f32 / tracer.charts.len() as f32);
            }
            if targets.firsts[index] == BLACK || progress.is_cancelled() {
                return 0;
            }
            let chart = &tracer.charts[index];
            let (rays, traced) = match (slot.take(), edit) {
                (None, _) => Rays::new(chart, &targets),
                (Some(rays), None) => (rays, 0),
                (Some(mut rays), Some(edit)) => {
                    let traced = rays.update(chart, &targets, &edit.renumbered, &edit.changed);
                    (rays, traced)
                }
            };
            traced
                + shadows.update(
                    chart,
                    slot.insert(rays),
                    sources,
                    tracer,
                    edit.map_or(&unchanged, |edit| &edit.changed),
                )
        };
        self.traced.par_iter_mut().with_max_len(64).enumerate().map(of_chart).sum()
    }

    fn lit_charts(&self) -> Vec<LitChart<'_>> {
        let lit = |(index, chart)| {
            let Traced { rays, shadows } = &self.traced[index];
            Some(LitChart { index, chart, first: self.firsts[index], rays: rays.as_ref()?, shadows })
        };
        self.drawn().filter_map(lit).collect()
    }

    /// Gives each chart's index in the lighting.
    fn assemble(
        &self,
        lighting: &mut Lighting,
        inputs: &Inputs,
        (charts, layers): (&[LitChart], Vec<Layers>),
        sources: &Sources,
        occupied: &[Room],
    ) -> Vec<u32> {
        let mut slots = vec![NONE; self.firsts.len()];
        for (index, chart) in self.drawn() {
            slots[index] = lighting.charts.len() as u32;
            lighting.charts.push(assembly::shape_of(chart, &mut lighting.edges));
        }
        let with_unbaked_lamps = self.rooms_around(&inputs.lights.unbaked);
        let rooms_lit_by = |counts: &dyn Fn(u32) -> bool| {
            let lit = charts.iter().zip(&layers).filter(|(own, layers)| layers.lights(own, sources, counts));
            BTreeSet::from_iter(lit.map(|(own, _)| self.rooms.of_chart(own.index)).chain(with_unbaked_lamps.clone()))
        };
        let lit_rooms = rooms_lit_by(&|layer| layer == 0 || inputs.lights.layers[layer as usize].at_start > 0.0);
        // A room whose lamps start off needs the work light, but is no problem.
        let with_lamps = rooms_lit_by(&|_| true);
        let occupied = Vec::from_iter(occupied.iter().copied().filter(|room| !with_lamps.contains(room)));
        let mut dark = BTreeMap::<Room, Vec<&Chart>>::new();
        for (own, layers) in charts.iter().zip(layers) {
            let room = self.rooms.of_chart(own.index);
            let is_dark = !inputs.lights.is_never_dark && !lit_rooms.contains(&room);
            if is_dark {
                dark.entry(room).or_default().push(own.chart);
            }
            let received = assembly::add_chart(
                lighting,
                own,
                layers,
                sources,
                if is_dark { Received::DARK } else { Received::LIT },
            );
            lighting.charts[slots[own.index] as usize].light = received;
        }
        lighting.masks.resize(lighting.masks.len().next_multiple_of(4), 0);
        lighting.dark_rooms = assembly::dark_rooms(&self.tracer, dark, &occupied);
        (lighting.tree, lighting.members) = (self.tree.nodes.clone(), self.tree.members.clone());
        slots
    }
}
