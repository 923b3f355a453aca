//! What a picture cost, for the Profiler panel and for `render --frames`.

use std::time::Duration;

use foldhash::HashMap;
use transom_core::Id;
use transom_render::{PassTime, Renderer, Stats, Target};
use transom_scene::Lighting;
use transom_world::{Frame, Source, World};

const MOST_LISTED: usize = 20;

pub struct Profile {
    /// The first is culling.
    pub passes: Vec<PassTime>,
    pub counts: Vec<(&'static str, usize)>,
    /// In bytes, as is the next.
    pub gpu_memory: Vec<(&'static str, u64)>,
    pub cpu_memory: Vec<(&'static str, u64)>,
    /// Over the picture and the views through its portals. The costliest comes first.
    pub costliest: Vec<Cost>,
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub id: Id,
    pub triangles: usize,
    pub particles: usize,
}

impl Profile {
    /// Of the frame that a renderer has just drawn.
    pub fn of(
        world: &World,
        frame: &Frame,
        culling: Duration,
        drawn: &Stats,
        renderer: &mut Renderer,
        target: &Target,
    ) -> Self {
        let culling = PassTime { name: "culling", cpu: culling, gpu: None };
        let [awake, asleep] = world.sim.effects.awake_and_asleep();
        let counts = vec![
            ("draw calls", drawn.draw_calls),
            ("triangles", drawn.triangles),
            ("views", frame.views().count()),
            ("shadows redrawn", drawn.shadows),
            ("uploads", drawn.uploads),
            ("lights", frame.main.lights.len()),
            ("particles", drawn.particles),
            ("emitters awake", awake),
            ("emitters asleep", asleep),
        ];
        Self {
            passes: [&[culling], renderer.pass_times()].concat(),
            counts,
            gpu_memory: renderer.memory(target).into(),
            cpu_memory: cpu_memory(world),
            costliest: costliest(frame),
        }
    }

    /// The GPU's times come later than the rest.
    pub fn follow(&mut self, renderer: &mut Renderer) {
        self.passes[1..].iter_mut().zip(renderer.pass_times()).for_each(|(own, latest)| own.gpu = latest.gpu);
    }

    pub fn cpu_time(&self) -> Duration {
        self.passes.iter().map(|pass| pass.cpu).sum()
    }

    /// None if the device cannot tell.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.passes.iter().filter_map(|pass| pass.gpu).reduce(|sum, time| sum + time)
    }
}

fn bytes<T>(items: &[T]) -> u64 {
    size_of_val(items) as u64
}

fn cpu_memory(world: &World) -> Vec<(&'static str, u64)> {
    let baked = world.baked();
    let batches = baked.regions.values().flat_map(|region| &region.batches);
    let of_light = |Lighting { charts, tree, edges, entries, texels, masks, .. }: &Lighting| {
        bytes(charts) + bytes(tree) + bytes(edges) + bytes(entries) + bytes(texels) + bytes(masks)
    };
    let of_pvs = baked.visibility.as_ref().map_or(0, |pvs| {
        let cells = &pvs.cells;
        bytes(&pvs.rows.words)
            + bytes(&cells.splits)
            + bytes(&cells.openings)
            + bytes(&cells.floors)
            + bytes(&cells.corners)
    });
    let mut kinds = vec![
        ("brush meshes", batches.map(|batch| bytes(&batch.mesh.vertices) + bytes(&batch.mesh.indices)).sum()),
        ("lightmaps", baked.lighting.as_deref().map_or(0, of_light)),
        ("PVS", of_pvs),
    ];
    kinds.extend(memory_stats::memory_stats().map(|process| ("whole process", process.physical_mem as u64)));
    kinds
}

fn costliest(frame: &Frame) -> Vec<Cost> {
    let mut costs = HashMap::<Id, [usize; 2]>::default();
    let mut add = |id, kind: usize, count| costs.entry(id).or_default()[kind] += count;
    for view in std::iter::once(&frame.main).chain(&frame.through) {
        let plants = view.plants.iter().map(|planted| (&planted.copies, planted.plants.len()));
        for (copies, times) in view.copies.iter().map(|copies| (copies, 1)).chain(plants) {
            if let Source::Region(region) = &copies.piece.source {
                let ranges = region.batches.iter().filter(|batch| !batch.key.covered).flat_map(|batch| &batch.ranges);
                let shown = ranges.filter(|(id, _)| copies.unseen.binary_search(id).is_err());
                shown.for_each(|(id, range)| add(*id, 0, range.len() / 3));
            } else {
                let parts = copies.piece.parts.iter();
                let triangles: usize = parts.map(|part| part.mesh.indices.len() / 3 * part.transforms().len()).sum();
                copies.places().for_each(|placed| add(placed.id, 0, triangles * times));
            }
        }
        view.particles.iter().for_each(|batch| add(batch.emitter, 1, batch.quads.len()));
    }
    // What no object of the level is, such as an effect that was fired.
    costs.remove(&Id(0));
    let mut costs =
        Vec::from_iter(costs.into_iter().map(|(id, [triangles, particles])| Cost { id, triangles, particles }));
    // A particle is stepped, sorted and blended, which is worth many triangles.
    costs.sort_unstable_by_key(|cost| (std::cmp::Reverse(cost.triangles + cost.particles * 20), cost.id));
    costs.truncate(MOST_LISTED);
    costs
}
