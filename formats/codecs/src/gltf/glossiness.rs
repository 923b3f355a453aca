//! Specular-glossiness materials as the metal-roughness ones that reflect the same light.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use serde_json::Value;
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Material, Texture};

use super::extensions::{number, numbers};

/// What anything but metal reflects, seen head on.
const DIELECTRIC: f32 = 0.04;

/// The base colour, and how metallic it is.
fn as_metal(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    // With a base b: scattered = b (1 - m), and specular = 0.04 (1 - m) + b m. That leaves a quadratic in m.
    let (linear, constant) =
        (brightness(scattered) + brightness(specular) - 2.0 * DIELECTRIC, DIELECTRIC - brightness(specular));
    let root = ((linear * linear - 4.0 * DIELECTRIC * constant).max(0.0).sqrt() - linear) / (2.0 * DIELECTRIC);
    let metal = if constant >= 0.0 { 0.0 } else { root.clamp(0.0, 1.0) };
    let (of_dielectric, of_metal) =
        (scattered / (1.0 - metal).max(1e-4), (specular - DIELECTRIC * (1.0 - metal)) / metal.max(1e-4));
    (of_dielectric.lerp(of_metal, metal * metal).clamp(Vec3::ZERO, Vec3::ONE), metal)
}

/// The material has the diffuse map as its colour map, and the other as its surface map.
pub(super) fn convert(material: &mut Material, factors: &Value) {
    let diffuse = Vec4::from(numbers(&factors["diffuseFactor"], [1.0; 4]));
    let specular =
        Vec3::from(numbers(&factors["specularFactor"], [1.0; 3])).extend(number(&factors["glossinessFactor"], 1.0));
    if material.surface_map.is_none()
        && (material.texture.is_none() || specular.truncate().max_element() <= DIELECTRIC * 2.0)
    {
        let (base, metal) = as_metal(diffuse.truncate(), specular.truncate());
        (material.color, material.metal, material.roughness) = (base.extend(diffuse.w), metal, 1.0 - specular.w);
        return;
    }
    let maps = [&material.texture, &material.surface_map].map(|map| map.as_ref().map(|map| map.full()));
    let size = maps.iter().flatten().map(|map| map.full_size()).fold(glam::UVec2::ONE, glam::UVec2::max);
    let to_linear: [f32; 256] = std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0));
    let at = |which: usize, x: u32, y: u32| {
        maps[which].as_ref().map_or(Vec4::ONE, |map| {
            let [red, green, blue, alpha] = map.at(x * map.width / size.x, y * map.height / size.y);
            Vec3::from([red, green, blue].map(|byte| to_linear[usize::from(byte)])).extend(f32::from(alpha) / 255.0)
        })
    };
    let (byte, mut surface) = (|share: f32| (share * 255.0).round() as u8, Vec::new());
    let color = Texture::from_fn(size.x, size.y, |x, y| {
        let (diffuse, specular) = (at(0, x, y) * diffuse, at(1, x, y) * specular);
        let (base, metal) = as_metal(diffuse.truncate(), specular.truncate());
        surface.push([255, byte(1.0 - specular.w), byte(metal), 255]);
        base.map(linear_to_srgb).extend(diffuse.w).to_array().map(byte)
    });
    let mapping = material.mappings[if material.texture.is_some() { 0 } else { 2 }];
    (material.mappings[0], material.mappings[2]) = (mapping, mapping);
    (material.color, material.metal, material.roughness) = (Vec4::ONE, 1.0, 1.0);
    (material.texture, material.surface_map) =
        (Some(Arc::new(color)), Some(Texture::new(size.x, size.y, surface).into()));
}
