//! Translucent meshes and particles, together from far to near.

mod crossing;

use std::ops::Range;

use glam::{Affine3A, Vec3};
use transom_core::model::Mesh;
use transom_core::{Bounds, Material, Overlay};
use transom_world::{Copies, Source};

use self::crossing::Shape;
use super::opaque;
use super::particles::{Particle, Particles};
use crate::batching::{Batch, MeshPass, Submesh, is_left_out, shown_runs};
use crate::context::{Context, Phase, ViewId};
use crate::encoder::RenderPass;
use crate::gpu_scene::InstanceIndex;
use crate::layouts::Layouts;

/// With its distance from the eye.
type Sorted<T> = (f32, T);

/// One copy of something translucent.
struct Drawn<'a> {
    submesh: Submesh<'a>,
    instance: InstanceIndex,
    transform: Affine3A,
    /// In the world. None for what is always drawn whole.
    bounds: Option<Bounds>,
    /// Some of its triangles, if it has been cut up to be sorted with what it crosses.
    fragment: Option<Mesh>,
}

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
        if !mesh_pass.wireframe {
            meshes = with_crossings_sorted(meshes, context.views[view].eye);
        }
        particles.sort_by(|a, b| b.0.total_cmp(&a.0));

        let (mut meshes, mut particles) = (&meshes[..], &mut particles[..]);
        while !meshes.is_empty() || !particles.is_empty() {
            let (mesh_count, particle_count) = next_runs(meshes, particles);
            let (run, nearer) = meshes.split_at(mesh_count);
            for alike in run.chunk_by(|(_, a), (_, b)| a.fragment.is_some() == b.fragment.is_some()) {
                draw_meshes(context, pass, &mesh_pass, alike);
            }
            meshes = nearer;

            let (run, nearer) = particles.split_at_mut(particle_count);
            self.particles.draw(pass, run);
            particles = nearer;
        }
    }
}

/// They are all whole, or all fragments.
fn draw_meshes(context: &mut Context, pass: &mut RenderPass, mesh_pass: &MeshPass, meshes: &[Sorted<Drawn>]) {
    for (_, Drawn { submesh, instance, fragment, .. }) in meshes {
        fragment.iter().for_each(|fragment| mesh_pass.draw_loose(context, pass, submesh, *instance, fragment));
    }
    let whole = meshes.iter().filter(|(_, copy)| copy.fragment.is_none());
    let batch = Batch::new(pass, whole.map(|(_, copy)| (copy.submesh.clone(), [copy.instance])));
    mesh_pass.draw(context, pass, batch.as_slice());
}

/// Shapes that reach into each other give way to their fragments, in the place of the largest.
fn with_crossings_sorted(meshes: Vec<Sorted<Drawn>>, eye: Vec3) -> Vec<Sorted<Drawn>> {
    let shapes = Vec::from_iter(meshes.iter().map(|(_, Drawn { submesh, transform, bounds, .. })| Shape {
        mesh: submesh.source,
        indices: &submesh.source.indices[submesh.indices.start as usize..submesh.indices.end as usize],
        transform: *transform,
        bounds: *bounds,
    }));
    let mut replacements = Vec::from_iter(meshes.iter().map(|_| None));
    for group in crossing::groups(&shapes) {
        let radius = |member: usize| shapes[member].bounds.map_or(0.0, Bounds::radius);
        let Some(largest) = group.iter().copied().max_by(|a, b| radius(*a).total_cmp(&radius(*b))) else { continue };
        let fragments = crossing::fragments(&shapes, &group, eye).into_iter().map(|(member, fragment)| {
            let whole = &meshes[member].1;
            (meshes[largest].0, Drawn { submesh: whole.submesh.clone(), fragment: Some(fragment), ..*whole })
        });
        group.iter().for_each(|member| replacements[*member] = Some(Vec::new()));
        replacements[largest] = Some(fragments.collect());
    }
    let mut all = Vec::with_capacity(meshes.len());
    for (whole, fragments) in meshes.into_iter().zip(replacements) {
        match fragments {
            Some(fragments) => all.extend(fragments),
            None => all.push(whole),
        }
    }
    all
}

/// Of two lists from far to near: how many meshes come first, and how many particles follow before the next mesh.
fn next_runs<M, P>(meshes: &[Sorted<M>], particles: &[Sorted<P>]) -> (usize, usize) {
    let is_before = |mesh: &Sorted<M>, particle: &Sorted<P>| mesh.0.total_cmp(&particle.0).is_ge();
    let count = meshes.partition_point(|mesh| particles.first().is_none_or(|particle| is_before(mesh, particle)));
    (count, particles.partition_point(|particle| meshes.get(count).is_none_or(|mesh| !is_before(mesh, particle))))
}

fn translucent_meshes<'a>(context: &mut Context<'a>, mesh_pass: &MeshPass, id: ViewId) -> Vec<Sorted<Drawn<'a>>> {
    let (view, overlay, mut all) = (context.views[id], context.overlay, Vec::new());
    for (index, copies) in view.copies.iter().enumerate() {
        let first = context.scene.instances.firsts[id][index];
        for (part_index, part) in copies.piece.parts.iter().enumerate() {
            let Some(mut submesh) = mesh_pass.submesh(context, view, copies, part) else { continue };
            let (of_node, source) = (context.scene.instances.nodes_of(part), &copies.piece.source);
            for (indices, bounds) in shapes(copies, part_index, overlay) {
                submesh.indices = indices;
                let (center, share) = match source {
                    // Just in front of its glass.
                    Source::DecalOnGlass { center } => (*center, 1.0 - 1e-4),
                    _ => (bounds.center(), 1.0),
                };
                for (index, placed) in mesh_pass.shown(copies, overlay) {
                    all.extend(part.transforms().iter().enumerate().map(|(node, within)| {
                        let (transform, instance) = (placed.transform * *within, of_node(first.offset(index), node));
                        let bounds = submesh.is_rigid().then(|| bounds.transformed(&transform));
                        let drawn = Drawn { submesh: submesh.clone(), instance, transform, bounds, fragment: None };
                        (transform.transform_point3(center).distance(view.eye) * share, drawn)
                    }));
                }
            }
        }
    }
    all
}

/// What of a part is sorted on its own, with its bounds: each brush of a region, or else the whole.
fn shapes(copies: &Copies, part: usize, overlay: &Overlay) -> Vec<(Range<u32>, Bounds)> {
    let (runs, own) = (Vec::from_iter(shown_runs(copies, part, overlay)), &copies.piece.parts[part]);
    let with_bounds = |range: Range<u32>| {
        let corners = own.mesh.indices[range.start as usize..range.end as usize].iter();
        (range, Bounds::of(corners.map(|index| own.mesh.vertices[*index as usize].position)))
    };
    match &copies.piece.source {
        Source::Region(region) if !runs.is_empty() => {
            let shown = region.batches[part].ranges.iter().filter(|(brush, _)| !is_left_out(copies, brush, overlay));
            shown.map(|(_, range)| with_bounds(range.clone())).collect()
        }
        _ if own.instances.is_some() => runs.into_iter().map(with_bounds).collect(),
        _ => runs.into_iter().map(|run| (run, copies.piece.bounds)).collect(),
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
