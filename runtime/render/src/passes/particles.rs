//! Particles, as quads that face the eye. The transparent phase sorts them.

use bytemuck::{Pod, Zeroable};
use transom_world::Quad;
use wgpu::vertex_attr_array;

use crate::context::{Context, ViewId};
use crate::encoder::RenderPass;
use crate::layouts::Layouts;
use crate::pipelines::{PipelineState, Pipelines, VertexLayout, per_instance};

const QUAD: VertexLayout =
    per_instance::<QuadData>(&vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32, 3 => Uint32]);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct QuadData {
    position_and_size: [f32; 4],
    color: [f32; 4],
    angle: f32,
    image: u32,
}

pub(super) struct Particle<'a> {
    quad: &'a Quad,
    /// Its place in [`Particles::sprites`].
    sprite: usize,
}

pub(super) struct Particles {
    pipelines: Pipelines,
    /// Of the view that was last collected.
    sprites: Vec<wgpu::BindGroup>,
}

impl Particles {
    pub fn new(layouts: &Layouts) -> Self {
        let pipelines = Pipelines::new(include_str!("particles.wgsl"), Some(layouts.sprite.clone()));
        Self { pipelines, sprites: Vec::new() }
    }

    /// A view's particles, each with the distance to sort it by.
    pub fn collect<'a>(&mut self, context: &mut Context<'a>, view: ViewId) -> Vec<(f32, Particle<'a>)> {
        let (view, mut all) = (context.views[view], Vec::new());
        self.sprites.clear();
        for batch in view.particles.iter().filter(|batch| !context.overlay.hidden.contains(&batch.emitter)) {
            let sprites = Vec::from_iter(batch.effect.sprites.iter().map(|sprite| {
                let group = context.scene.sprite(sprite.as_ref()?);
                if !self.sprites.contains(group) {
                    self.sprites.push(group.clone());
                }
                self.sprites.iter().position(|known| known == group)
            }));
            let shared_position = batch.keeps_order.then(|| batch.bounds.center());
            all.extend(batch.quads.iter().filter_map(|(kind, quad)| {
                let distance = shared_position.unwrap_or(quad.position).distance(view.eye);
                Some((distance, Particle { quad, sprite: sprites[*kind]? }))
            }));
        }
        all
    }

    /// Neighbours with the same sprite share a call, whatever their emitter and blend mode.
    pub fn draw(&mut self, pass: &mut RenderPass, particles: &mut [(f32, Particle)]) {
        if particles.is_empty() {
            return;
        }
        // Light adds up in any order, so a run of additive particles is drawn sprite by sprite.
        for run in particles.chunk_by_mut(|(_, a), (_, b)| a.quad.color.w == 0.0 && b.quad.color.w == 0.0) {
            run.sort_by_key(|(_, particle)| particle.sprite);
        }
        let state = PipelineState { buffers: &[QUAD], ..PipelineState::blended("corner", "shade") };
        pass.set_pipeline(&mut self.pipelines, state);
        for run in particles.chunk_by(|(_, a), (_, b)| a.sprite == b.sprite) {
            let quads = Vec::from_iter(run.iter().map(|(_, Particle { quad, .. })| QuadData {
                position_and_size: quad.position.extend(quad.size).into(),
                color: quad.color.into(),
                angle: quad.angle,
                image: quad.image,
            }));
            pass.raw.set_bind_group(1, &self.sprites[run[0].1.sprite], &[]);
            pass.draw_instances(6, &quads);
        }
        pass.stats.particles += particles.len();
    }
}
