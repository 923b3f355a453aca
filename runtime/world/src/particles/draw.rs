//! From particles to quads in the world.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use transom_codecs::aurora::{DrawCondition, Effect, RenderMode};
use transom_core::{Bounds, Dialect, Id};

use super::{Particle, ParticleSimulation, Space, Surroundings};

/// What one emitter shows.
pub struct ParticleBatch {
    pub emitter: Id,
    pub bounds: Bounds,
    pub effect: Arc<Effect>,
    /// They are drawn as they are listed, and not from far to near.
    pub keeps_order: bool,
    /// Newest first, each with the particle type whose sprite it shows.
    pub quads: Vec<(usize, Quad)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    pub position: Vec3,
    /// From the centre to a corner.
    pub size: f32,
    /// In radians; the image is upright at -45 degrees.
    pub angle: f32,
    pub image: u32,
    /// Multiplies the premultiplied texel. An alpha of 0 adds light.
    pub color: Vec4,
}

/// How a simulation is shown.
pub(crate) struct ParticleDrawParams<'a, S> {
    pub space: Space,
    /// How far the present lies from the step before last (0) to the last (1).
    pub blend: f32,
    /// In seconds, for sprites that play by themselves.
    pub time: f32,
    pub surroundings: &'a S,
}

impl ParticleSimulation {
    /// Those that have a size, each with where it shows.
    fn shown(&self, blend: f32) -> impl Iterator<Item = (Particle<'_>, Vec3)> {
        let dialect = self.effect().script.dialect;
        let placed =
            self.particles().map(move |particle| (particle, particle.previous_position.lerp(particle.position, blend)));
        // Too much drag diverges, in the games too.
        placed.filter(move |(particle, at)| {
            (particle.size > 0.0 || particle.size < 0.0 && dialect == Dialect::Spirit)
                && (*at * particle.size).is_finite()
        })
    }

    /// By system, in the world.
    pub(crate) fn bounds(&self, space: Space, blend: f32) -> Vec<Bounds> {
        let mut all = vec![Bounds::EMPTY; self.capacity()];
        for (particle, position) in self.shown(blend) {
            let own = &mut all[particle.system.index()];
            *own = own.union(Bounds::around(position, particle.size.abs()));
        }
        all.into_iter().map(|bounds| bounds.transformed(&space.matrix())).collect()
    }

    /// By system, each as strongly as it is wanted, from 0 to 1.
    pub(crate) fn quads(
        &self,
        strengths: &[f32],
        params: &ParticleDrawParams<impl Surroundings>,
    ) -> Vec<Vec<(usize, Quad)>> {
        let (Effect { script, sprites }, ParticleDrawParams { space, surroundings, .. }) = (&**self.effect(), params);
        let mut shown =
            Vec::from_iter(self.shown(params.blend).filter(|(particle, _)| strengths[particle.system.index()] > 0.0));
        shown.sort_by_cached_key(|(particle, _)| std::cmp::Reverse(particle.serial()));
        let mut all = vec![Vec::new(); self.capacity()];
        for (particle, at) in shown {
            let light = if script.lit { surroundings.light(at) } else { Vec3::ONE };
            let (position, size, angle) =
                (space.to_world(at), particle.size / space.units_per_metre, particle.angle.trunc().to_radians());
            for (layer, sprite) in
                particle.layers(script).filter_map(|layer| Some((layer, sprites[layer.kind].as_ref()?)))
            {
                let kind = &script.types[layer.kind];
                let shows = match kind.draw_condition {
                    DrawCondition::Always => true,
                    DrawCondition::In(contents) => surroundings.contents(at) == contents,
                    DrawCondition::Spotlight => surroundings.is_in_spotlight(at),
                };
                let color =
                    blend_factors(script.dialect, kind.render_mode, layer.color.truncate() * light, layer.color.w)
                        * strengths[particle.system.index()];
                let image = sprite.image_index(layer.frame, params.time) as u32;
                all[particle.system.index()]
                    .extend(shows.then_some((layer.kind, Quad { position, size, angle, image, color })));
            }
        }
        all
    }
}

/// Every mode as one premultiplied blend: what to multiply the texel's colour by, and its coverage.
fn blend_factors(dialect: Dialect, mode: RenderMode, color: Vec3, alpha: f32) -> Vec4 {
    let saturate = |color: Vec3| color.clamp(Vec3::ZERO, Vec3::ONE);
    let opacity = alpha.clamp(0.0, 1.0);
    match (dialect, mode) {
        (Dialect::Spirit, RenderMode::Additive) => saturate(color * alpha).extend(0.0),
        (Dialect::Spirit, RenderMode::Texture) => saturate(color * alpha).extend(1.0),
        (Dialect::Xash, RenderMode::Additive) => (saturate(color) * opacity).extend(0.0),
        (_, RenderMode::Solid | RenderMode::Texture) => (saturate(color) * opacity).extend(opacity),
    }
}
