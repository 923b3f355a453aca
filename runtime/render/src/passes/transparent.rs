//! Translucent meshes and particles, together from far to near.

use std::ops::Range;

use glam::Vec3;
use transom_core::{Bounds, Material, Overlay};
use transom_world::{Copies, Source};

use super::opaque;
use super::particles::{Particle, Particles};
use crate::batching::{MeshPass, Submesh, is_left_out, shown_runs};
use crate::context::{Context, Phase, ViewId};
use crate::encoder::RenderPass;
use crate::gpu_scene::InstanceIndex;
use crate::layouts::Layouts;

/// With its distance from the eye.
type Sorted<T> = (f32, T);

pub(super) struct Transparent {
    particles: Particles,
}

impl Transparent {
    pub fn new(layouts: &Layouts) -> Self {
        Self { particles: Particles::new(layouts) }
    }
}

impl Phase for Transparent {
    fn draw(&mut self, context: &mut Context, pass: &mut RenderPass, view: ViewId) {
        let editing = context.frame.editing;
        let accepts =
            |source: &_, material: &Material| (editing || !material.editor_only) && opaque::is_sorted(source, material);
        let mesh_pass = opaque::shaded(context, &accepts);
        let mut meshes = translucent_meshes(context, &mesh_pass, view);
        let mut particles: Vec<Sorted<Particle>> = self.particles.collect(context, view);
        meshes.sort_by(|a, b| b.0.total_cmp(&a.0));
        particles.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut meshes, mut particles) = (&meshes[..], &mut particles[..]);
        while !meshes.is_empty() || !particles.is_empty() {
            let (mesh_count, particle_count) = next_runs(meshes, particles);
            let (run, nearer) = meshes.split_at(mesh_count);
            let batches = Vec::from_iter(run.chunk_by(|(_, a), (_, b)| a.0 == b.0).filter_map(|copies| {
                let instances = Vec::from_iter(copies.iter().map(|(_, (_, instance))| *instance));
                Some((copies[0].1.0.clone(), pass.vertices.push(&instances)?))
            }));
            mesh_pass.draw(context, pass, &batches);
            meshes = nearer;

            let (run, nearer) = particles.split_at_mut(particle_count);
            self.particles.draw(pass, run);
            particles = nearer;
        }
    }
}

/// Of two lists from far to near: how many meshes come first, and how many particles follow before the next mesh.
fn next_runs<M, P>(meshes: &[Sorted<M>], particles: &[Sorted<P>]) -> (usize, usize) {
    let is_before = |mesh: &Sorted<M>, particle: &Sorted<P>| mesh.0.total_cmp(&particle.0).is_ge();
    let count = meshes.partition_point(|mesh| particles.first().is_none_or(|particle| is_before(mesh, particle)));
    (count, particles.partition_point(|particle| meshes.get(count).is_none_or(|mesh| !is_before(mesh, particle))))
}

fn translucent_meshes<'a>(
    context: &mut Context<'a>,
    mesh_pass: &MeshPass,
    id: ViewId,
) -> Vec<Sorted<(Submesh<'a>, InstanceIndex)>> {
    let (view, overlay, mut all) = (context.views[id], context.overlay, Vec::new());
    for (index, copies) in view.copies.iter().enumerate() {
        let first = context.scene.instances.firsts[id][index];
        for (part_index, part) in copies.piece.parts.iter().enumerate() {
            let Some(mut submesh) = mesh_pass.submesh(context, view, copies, part) else { continue };
            for (indices, center) in shapes(copies, part_index, overlay) {
                submesh.indices = indices;
                all.extend(mesh_pass.shown(copies, overlay).map(|(index, placed)| {
                    let distance = placed.transform.transform_point3(center).distance(view.eye);
                    (distance, (submesh.clone(), first.offset(index)))
                }));
            }
        }
    }
    all
}

/// What of a part is sorted on its own, with its middle: each brush of a region, or else the whole.
fn shapes(copies: &Copies, part: usize, overlay: &Overlay) -> Vec<(Range<u32>, Vec3)> {
    let runs = shown_runs(copies, part, overlay);
    match &copies.piece.source {
        Source::Region(region) if !runs.is_empty() => {
            let batch = &region.batches[part];
            let middle = |range: &Range<u32>| {
                let corners = batch.mesh.indices[range.start as usize..range.end as usize].iter();
                Bounds::of(corners.map(|index| batch.mesh.vertices[*index as usize].position)).center()
            };
            let shown = batch.ranges.iter().filter(|(brush, _)| !is_left_out(copies, brush, overlay));
            shown.map(|(_, range)| (range.clone(), middle(range))).collect()
        }
        _ => runs.into_iter().map(|run| (run, copies.piece.bounds.center())).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn meshes_and_particles_take_turns_from_far_to_near_and_a_tie_goes_to_the_mesh() {
        let runs = |meshes: &[f32], particles: &[f32]| {
            let [meshes, particles] = [meshes, particles].map(|all| Vec::from_iter(all.iter().map(|far| (*far, ()))));
            next_runs(&meshes, &particles)
        };
        assert_eq!(runs(&[9.0, 7.0, 2.0], &[7.0, 3.0, 2.0, 1.0]), (2, 2));
        assert_eq!([runs(&[1.0], &[5.0]), runs(&[1.0], &[]), runs(&[], &[1.0])], [(0, 1), (1, 0), (0, 1)]);
        assert_eq!([runs(&[f32::NAN], &[1.0]), runs(&[1.0], &[f32::NAN])], [(1, 1), (0, 1)]);
    }
}
