use glam::{Vec3, Vec4};
use transom_formats::aurora::{Dialect, DrawCondition, RenderMode};

use super::{Surroundings, System};
use crate::Quad;

impl System {
    /// What to draw, in order, each with its particle type. `blend` is how far the present lies from the step
    /// before last (0) to the last (1); `light` is what a script with a `lightmodel` is lit by.
    pub fn quads(&self, blend: f32, eye: Vec3, light: Vec3, surroundings: &impl Surroundings) -> Vec<(usize, Quad)> {
        let script = &self.effect.script;
        let light = if script.lit { light } else { Vec3::ONE };
        let mut quads = Vec::with_capacity(self.slots_used);
        // Newest first, so that in Spirit the oldest ends up on top.
        for particle in self.particles.iter().rev() {
            let position = particle.previous_position.lerp(particle.position, blend);
            let has_size = particle.size > 0.0 || particle.size < 0.0 && script.dialect == Dialect::Spirit;
            // Too much drag diverges, in the games too.
            if !has_size || !(position * particle.size).is_finite() {
                continue;
            }
            for layer in particle.layers() {
                let kind = &script.types[layer.kind];
                let Some(sprite) = &self.effect.sprites[layer.kind] else { continue };
                let shown = match kind.draw_condition {
                    DrawCondition::Always => true,
                    DrawCondition::In(contents) => surroundings.contents(position) == contents,
                    DrawCondition::Spotlight => false,
                };
                if shown {
                    let color =
                        blend_factors(script.dialect, kind.render_mode, layer.color.truncate() * light, layer.color.w);
                    let image = sprite.image_index(layer.frame, self.age) as u32;
                    let angle = particle.angle.trunc().to_radians();
                    quads.push((layer.kind, Quad { position, size: particle.size, angle, image, color }));
                }
            }
        }
        if script.dialect == Dialect::Xash {
            quads.sort_by(|(_, a), (_, b)| {
                b.position.distance_squared(eye).total_cmp(&a.position.distance_squared(eye))
            });
        }
        quads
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
