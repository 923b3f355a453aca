//! Skies, decals, and the materials that have more than a colour.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};
use transom_codecs::dse::Dse;
use transom_core::model::{Mesh, Part, Vertex};
use transom_core::{Properties, Texture, Value};

use crate::noise::clouds;

pub fn paint(width: u32, height: u32, color: impl Fn(Vec2) -> (Vec3, f32)) -> Texture {
    Texture::from_fn(width, height, |x, y| {
        let (color, alpha) = color(Vec2::new((x as f32 + 0.5) / width as f32, (y as f32 + 0.5) / height as f32));
        (color.extend(alpha) * 255.0).to_array().map(|channel| channel as u8)
    })
}

pub fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// By path under `starter/`.
pub fn images() -> Vec<(&'static str, Texture)> {
    let cover = |at: Vec2| clouds(at, 4, 21) * 0.8 + clouds(at, 16, 22) * 0.2;
    let cloud = |at: Vec2| {
        (Vec3::new(0.78, 0.81, 0.87).lerp(Vec3::ONE, ramp(cover(at), 0.72, 0.54)), ramp(cover(at), 0.49, 0.62))
    };
    let stain = |at: Vec2| {
        (Vec3::new(0.09, 0.075, 0.06), ramp(at.distance(Vec2::splat(0.5)) + clouds(at, 4, 23) * 0.3, 0.56, 0.3) * 0.85)
    };
    let arrow = |at: Vec2| {
        let side = (at.x - 0.5).abs();
        let inside = (at.y - 0.08 - side).min(0.48 - at.y).max((0.13 - side).min(0.92 - at.y).min(at.y - 0.4));
        (Vec3::new(0.96, 0.78, 0.16), ramp(inside, 0.0, 0.012) * ramp(clouds(at, 16, 24), 0.25, 0.42))
    };
    let hazard = |at: Vec2| {
        let stripe = ramp((((at.x + at.y) * 4.0).fract() - 0.5).abs(), 0.24, 0.26);
        (
            Vec3::splat(0.08).lerp(Vec3::new(0.95, 0.74, 0.1), stripe),
            ramp((at - 0.5).abs().max_element(), 0.5, 0.49) * ramp(clouds(at, 16, 25), 0.22, 0.36),
        )
    };
    vec![
        ("sky/clouds", paint(512, 512, cloud)),
        ("sky/dusk", paint(1024, 512, dusk)),
        ("decals/stain", paint(256, 256, stain)),
        ("decals/arrow", paint(256, 256, arrow)),
        ("decals/hazard", paint(256, 256, hazard)),
        ("surface_maps/tread_normal", relief(tread, 0.3)),
        (
            "surface_maps/brick_normal",
            relief(|x, y| crate::materials::courses(x, y, 64, 16).1.min(2) as f32 * 0.9, 1.6),
        ),
        (
            "surface_maps/paving_normal",
            relief(|x, y| crate::materials::courses(x, y, 128, 64).1.min(3) as f32 * 0.7, 1.0),
        ),
    ]
}

/// Studs that slant one way and the other by turns.
fn tread(x: u32, y: u32) -> f32 {
    let at = Vec2::new((x % 16) as f32, (y % 16) as f32) - 7.5;
    let slant = if (x / 16 + y / 16).is_multiple_of(2) { 1.0 } else { -1.0 };
    ramp(Vec2::new((at.x + at.y * slant) / 11.0, (at.x - at.y * slant) / 3.5).length(), 1.0, 0.5) * 1.5
}

/// An afterglow toward -Z, over a ring of hills.
fn dusk(at: Vec2) -> (Vec3, f32) {
    let (height, toward) = (1.0 - 2.0 * at.y, ((at.x - 0.5) * TAU).cos() * 0.5 + 0.5);
    let low = Vec3::new(0.45, 0.4, 0.56).lerp(Vec3::new(1.0, 0.62, 0.32), toward * toward);
    let sky = low.lerp(Vec3::new(0.12, 0.19, 0.38), height.max(0.0).powf(0.45));
    let hills = clouds(Vec2::new(at.x, 0.3), 12, 26) * 0.09 - 0.015;
    (
        Vec3::new(0.1, 0.11, 0.16)
            .lerp(low * 0.3, ramp(height, -0.2, 0.05))
            .lerp(sky, ramp(height, hills - 0.003, hills + 0.003)),
        1.0,
    )
}

/// The normal map of heights in texels, with some grain.
fn relief(height: impl Fn(u32, u32) -> f32, grain: f32) -> Texture {
    let at = |x: u32, y: u32| height(x % 256, y % 256) + clouds(Vec2::new(x as f32, y as f32) / 256.0, 32, 27) * grain;
    Texture::from_fn(256, 256, |x, y| {
        let normal = Vec3::new(at(x + 255, y) - at(x + 1, y), at(x, y + 1) - at(x, y + 255), 2.0).normalize();
        (normal * 127.5 + 128.0).extend(255.0).to_array().map(|channel| channel as u8)
    })
}

pub fn materials() -> Vec<(&'static str, Properties)> {
    let material =
        |entries: &[(&str, Value)]| entries.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    let rgb = |rgb: [f64; 3]| Value::from(rgb.to_vec());
    let masonry = |name: &str, roughness: f64| {
        let maps = [
            ("color_map", format!("starter/materials/{name}.png")),
            ("normal_map", format!("starter/surface_maps/{name}_normal.png")),
        ];
        material(&[&maps.map(|(key, path)| (key, path.into()))[..], &[("roughness", roughness.into())]].concat())
    };
    vec![
        ("rough_brick", masonry("brick", 0.9)),
        ("worn_paving", masonry("paving", 0.6)),
        (
            "steel",
            material(&[
                ("color", rgb([0.78, 0.8, 0.82])),
                ("metal", 1.0.into()),
                ("roughness", 0.35.into()),
                ("conductive", true.into()),
            ]),
        ),
        (
            "brass",
            material(&[
                ("color", rgb([0.96, 0.8, 0.45])),
                ("metal", 1.0.into()),
                ("roughness", 0.22.into()),
                ("conductive", true.into()),
            ]),
        ),
        ("silver", material(&[("color", rgb([0.9, 0.95, 1.0])), ("metal", 1.0.into()), ("roughness", 0.08.into())])),
        ("painted_steel", material(&[("color", rgb([0.2, 0.22, 0.26])), ("roughness", 0.45.into())])),
        ("safety_orange", material(&[("color", rgb([0.9, 0.46, 0.14])), ("roughness", 0.5.into())])),
        (
            "polished_floor",
            material(&[("color_map", "starter/materials/floor_tiles.png".into()), ("roughness", 0.3.into())]),
        ),
        (
            "tread_plate",
            material(&[
                ("color", rgb([0.45, 0.47, 0.5])),
                ("normal_map", "starter/surface_maps/tread_normal.png".into()),
                ("metal", 0.6.into()),
                ("roughness", 0.45.into()),
            ]),
        ),
        ("lamp", material(&[("glow", 6.0.into()), ("glow_color", rgb([1.0, 0.9, 0.72]))])),
        (
            "force_field",
            material(&[
                ("color", rgb([0.1, 0.5, 0.8])),
                ("opacity", "blend".into()),
                ("two_sided", true.into()),
                ("shader", "starter/shaders/mtrlgeom/field.wgsl".into()),
            ]),
        ),
    ]
}

/// A metre across, resting on the origin.
pub fn ball() -> Dse {
    let (around, down, mut mesh) = (32, 16, Mesh::default());
    for (row, column) in (0..=down).flat_map(|row| (0..=around).map(move |column| (row, column))) {
        let uv = Vec2::new(column as f32 / around as f32, row as f32 / down as f32);
        let ((sin, cos), (across, along)) = ((uv.y * PI).sin_cos(), (uv.x * TAU).sin_cos());
        let normal = Vec3::new(sin * across, cos, sin * along);
        mesh.vertices.push(Vertex::new((normal + Vec3::Y) / 2.0, normal, uv * Vec2::new(2.0, 1.0)));
        let (at, below) = (row * (around + 1) + column, (row + 1) * (around + 1) + column);
        mesh.indices.extend(
            (row < down && column < around)
                .then_some([at, below, below + 1, at, below + 1, at + 1])
                .into_iter()
                .flatten(),
        );
    }
    Dse { skins: vec![vec!["brass".into()]], lods: vec![vec![Part::new(mesh, 0)]], ..Dse::default() }
}
