//! A material of an MTL library.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use transom_core::model::Links;
use transom_core::texture::{Mapping, Sampler, Wrap, srgb_to_linear};
use transom_core::{AssetPath, Material, Opacity, Texture};

/// Among a material's other statements, the path of its library. No statement has a space in its name.
pub(super) const LIBRARY: &str = "its library";
/// How many texels high a bump map's white stands above its black.
const BUMP_HEIGHT: f32 = 4.0;

/// What follows `map_Kd` and its like.
struct Statement<'a> {
    file: &'a str,
    mapping: Mapping,
    bump_scale: f32,
}

impl<'a> Statement<'a> {
    /// Options come first, and the file's name is all the rest.
    fn read(mut rest: &'a str) -> Self {
        let split = |text: &'a str| text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()));
        let (mut scale, mut offset, mut bump_scale, mut wrap) = (Vec2::ONE, Vec2::ZERO, 1.0, Wrap::Repeat);
        while let Some((option, after)) = split(rest).filter(|(word, _)| word.starts_with('-')) {
            let (most, are_numbers) = match option {
                "-s" | "-o" | "-t" => (3, true),
                "-mm" => (2, true),
                "-bm" | "-boost" | "-texres" => (1, true),
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => (1, false),
                _ => break,
            };
            let mut values = Vec::new();
            rest = after;
            while let Some((word, after)) =
                split(rest).filter(|(word, _)| values.len() < most && (!are_numbers || word.parse::<f32>().is_ok()))
            {
                values.push(word);
                rest = after;
            }
            let number = |at: usize, default| {
                values
                    .get(at)
                    .and_then(|word| word.parse().ok())
                    .filter(|number: &f32| number.is_finite())
                    .unwrap_or(default)
            };
            match option {
                "-s" => scale = Vec2::new(number(0, 1.0), number(1, 1.0)),
                "-o" => offset = Vec2::new(number(0, 0.0), number(1, 0.0)),
                "-bm" => bump_scale = number(0, 1.0),
                "-clamp" if values == ["on"] => wrap = Wrap::Clamp,
                _ => {}
            }
        }
        // OBJ counts v from the bottom.
        let transform =
            Affine2::from_scale_angle_translation(scale, 0.0, Vec2::new(offset.x, 1.0 - scale.y - offset.y));
        let mapping =
            Mapping { transform, sampler: Sampler { wrap: [wrap; 2], is_nearest: false }, ..Mapping::default() };
        Self { file: rest.trim().trim_matches('"'), mapping, bump_scale }
    }
}

pub(super) fn read(source: &tobj::Material, links: &mut dyn Links) -> Material {
    let other = |name: &str| source.unknown_param.get(name).map(String::as_str);
    let statements = [
        source.diffuse_texture.as_deref(),
        other("norm").or(source.normal_texture.as_deref()),
        source.dissolve_texture.as_deref(),
        other("map_Ke"),
    ];
    let statements = statements.map(|statement| statement.map(Statement::read));
    let library = AssetPath::new(other(LIBRARY).unwrap_or_default());
    let [color, bumps, mask, glow_map] =
        statements.each_ref().map(|map| map.as_ref().map(|map| links.texture(library.sibling(map.file).as_str())));
    let [of_color, of_bumps, of_mask, of_glow] = statements.each_ref().map(|map| map.as_ref().map(|map| map.mapping));

    let linear = |rgb: [f32; 3]| Vec3::from(rgb).map(srgb_to_linear);
    let tint = source.diffuse.filter(|_| color.is_none()).map_or(Vec3::ONE, linear);
    let number = |name: &str| other(name)?.parse::<f32>().ok().filter(|number| (0.0..=1.0).contains(number));
    let alpha = source.dissolve.unwrap_or(1.0);
    // Exporters write black beside a map.
    let glow = Vec3::from(source.emissive.unwrap_or_default()).clamp(Vec3::ZERO, Vec3::splat(100.0));
    Material {
        color: tint.extend(alpha),
        opacity: match mask {
            _ if alpha < 1.0 => Opacity::Blended,
            Some(_) => Opacity::Cutout(0.5),
            None => Opacity::Opaque,
        },
        texture: masked(color, mask),
        normal_map: bumps.and_then(normals),
        normal_strength: statements[1].as_ref().map_or(1.0, |map| map.bump_scale),
        glow: if glow_map.is_some() && glow == Vec3::ZERO { Vec3::ONE } else { glow },
        glow_map: glow_map.filter(is_found),
        roughness: number("Pr").unwrap_or(Material::default().roughness),
        metal: number("Pm").unwrap_or(0.0),
        mappings: [of_color.or(of_mask), of_bumps, None, of_glow, None].map(Option::unwrap_or_default),
        ..Material::default()
    }
}

fn is_found(texture: &Arc<Texture>) -> bool {
    !Arc::ptr_eq(texture, &Texture::placeholder())
}

/// A mask gives its alpha if it has any, and else its brightness.
fn masked(color: Option<Arc<Texture>>, mask: Option<Arc<Texture>>) -> Option<Arc<Texture>> {
    let is_other = |mask: &Arc<Texture>| color.as_ref().is_none_or(|color| !Arc::ptr_eq(color, mask));
    let Some(mask) = mask.filter(is_found).filter(is_other) else { return color };
    let (mask, color) = (mask.full(), color.as_ref().map(|color| color.full()));
    let channel = if mask.texels.iter().any(|texel| texel[3] < 255) { 3 } else { 1 };
    let size = color.as_ref().unwrap_or(&mask).full_size();
    Some(Arc::new(Texture::from_fn(size.x, size.y, |x, y| {
        let [red, green, blue, _] = color.as_ref().map_or([255; 4], |color| color.at(x, y));
        [red, green, blue, mask.at(x * mask.width / size.x, y * mask.height / size.y)[channel]]
    })))
}

/// The format means heights by a bump map, but Blender and others put a normal map there, which is never grey.
pub(crate) fn normals(bumps: Arc<Texture>) -> Option<Arc<Texture>> {
    if bumps.texels.iter().any(|[red, _, blue, _]| red.abs_diff(*blue) > 24) {
        return Some(bumps).filter(is_found);
    }
    let heights = bumps.full();
    let (width, height) = (heights.width, heights.height);
    let at = |x: u32, y: u32| f32::from(heights.at(x % width, y % height)[1]) / 255.0 * BUMP_HEIGHT;
    Some(Arc::new(Texture::from_fn(width, height, |x, y| {
        let normal =
            Vec3::new(at(x + width - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + height - 1), 2.0).normalize();
        (normal * 127.5 + 128.0).extend(255.0).to_array().map(|channel| channel as u8)
    })))
}
