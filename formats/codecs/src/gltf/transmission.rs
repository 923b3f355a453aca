//! Glass as a blended material. Blending cannot tint what lies behind, so the stronger its colour, the more it covers.

use glam::Vec3;
use transom_core::texture::srgb_to_linear;
use transom_core::{Material, Opacity, Texture};

/// Of clear glass, which would else show no reflections, and of glass that passes none of some colour.
const ALPHAS: [f32; 2] = [0.2, 0.75];

/// `passed` is the share of the light that goes through.
fn alpha(passed: f32, color: Vec3) -> f32 {
    let of_glass = ALPHAS[1] + (ALPHAS[0] - ALPHAS[1]) * color.min_element().clamp(0.0, 1.0);
    1.0 - passed.clamp(0.0, 1.0) * (1.0 - of_glass)
}

/// The red of `map` multiplies `factor`. Its maps are taken to lie as its colour map does.
pub(super) fn convert(material: &mut Material, factor: f32, map: Option<&Texture>) {
    if factor <= 0.0 || material.metal >= 1.0 && material.surface_map.is_none() {
        return;
    }
    let cutoff = match std::mem::replace(&mut material.opacity, Opacity::Blended) {
        Opacity::Opaque => Some(0.0),
        Opacity::Cutout(cutoff) => Some(cutoff),
        Opacity::Blended => None,
    };
    // Metal lets nothing through.
    let alpha_of = |color: glam::Vec4, passed: f32, metal: f32| {
        let covered = cutoff.map_or(color.w, |cutoff| (color.w >= cutoff).into());
        covered * alpha(factor * passed * (1.0 - material.metal * metal), color.truncate())
    };
    let maps = [material.texture.as_deref(), map, material.surface_map.as_deref()].map(|map| map.map(Texture::full));
    let Some(size) = maps.iter().flatten().map(|map| map.full_size()).next() else {
        material.color.w = alpha_of(material.color, 1.0, 1.0);
        return;
    };
    let to_linear: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
    let blended = Texture::from_fn(size.x, size.y, |x, y| {
        let [[red, green, blue, own], [passed, ..], [_, _, metal, _]] = maps
            .each_ref()
            .map(|map| map.as_ref().map_or([255; 4], |map| map.at(x * map.width / size.x, y * map.height / size.y)));
        let [own, passed, metal] = [own, passed, metal].map(|byte| f32::from(byte) / 255.0);
        let color =
            Vec3::from([red, green, blue].map(|byte| to_linear[usize::from(byte)])).extend(own) * material.color;
        [red, green, blue, (alpha_of(color, passed, metal) * 255.0).round() as u8]
    });
    (material.texture, material.color.w) = (Some(blended.into()), 1.0);
}
