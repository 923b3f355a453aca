//! Closed models to cut, and the materials of their outsides and insides.

use glam::{Affine3A, Vec2, Vec3};
use transom_codecs::dse::Dse;
use transom_core::model::{Mesh, Part};
use transom_core::{Bounds, Properties, Texture, Value};

use crate::noise::{clouds, random};
use crate::scenery::{ball, paint, ramp};
use crate::shapes::{Builder, Paint};

pub fn models() -> [(&'static str, Dse); 3] {
    let block = Mesh::cuboid(Bounds { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.0, 0.5) });
    let mut melon = Mesh::clone(&ball().lods[0][0].mesh);
    let lying = Affine3A::from_rotation_z(std::f32::consts::FRAC_PI_2) * Affine3A::from_translation(Vec3::NEG_Y * 0.5);
    melon.transform(
        &(Affine3A::from_translation(Vec3::Y * 0.25) * Affine3A::from_scale(Vec3::new(0.66, 0.5, 0.5)) * lying),
    );
    let mut tank = Builder::default();
    let profile =
        [(0.25, 0.0), (0.5, 0.12), (0.6, 0.35), (0.6, 1.35), (0.5, 1.58), (0.25, 1.7), (0.14, 1.7), (0.14, 1.85)];
    tank.lathe(&profile, Paint::Orange);
    let of = |mesh: Mesh, material: &str| Dse {
        skins: vec![vec![material.into()]],
        lods: vec![vec![Part::new(mesh, 0)]],
        ..Dse::default()
    };
    [
        ("block", of(block, "wood")),
        ("melon", of(melon, "melon_skin")),
        ("tank", Dse { skins: vec![vec!["fuel".into()]], ..tank.finish() }),
    ]
}

/// How far a point is from the nearest of some dots that are strewn one to a cell, in cells.
fn from_dots(at: Vec2, cells: Vec2, seed: u32) -> (f32, f32) {
    let (cell, within) = ((at * cells).as_uvec2(), (at * cells).fract());
    let dot = Vec2::new(random(cell.x, cell.y, seed), random(cell.x, cell.y, seed + 1)) * 0.5 + 0.25;
    (within.distance(dot), random(cell.x, cell.y, seed + 2))
}

pub fn images() -> [(&'static str, Texture); 4] {
    let skin = |at: Vec2| {
        let stripe = ((at.x * 6.0 + clouds(at, 8, 31) * 0.5).fract() - 0.5).abs();
        (Vec3::new(0.09, 0.3, 0.1).lerp(Vec3::new(0.45, 0.68, 0.28), ramp(stripe, 0.2, 0.32)), 1.0)
    };
    let flesh = |at: Vec2| {
        let (distance, luck) = from_dots(at, Vec2::splat(24.0), 32);
        let red = Vec3::new(0.95, 0.2, 0.25).lerp(Vec3::new(1.0, 0.4, 0.4), clouds(at, 32, 35));
        (red.lerp(Vec3::new(0.1, 0.05, 0.04), ramp(distance, 0.2, 0.1) * f32::from(luck > 0.45)), 1.0)
    };
    let foam = |at: Vec2| {
        (Vec3::new(0.98, 0.8, 0.3) * (0.55 + 0.45 * ramp(from_dots(at, Vec2::splat(32.0), 36).0, 0.1, 0.4)), 1.0)
    };
    let stars = |at: Vec2| {
        let (distance, luck) = from_dots(at, Vec2::new(256.0, 128.0), 39);
        let glow = Vec3::new(0.05, 0.06, 0.1).lerp(Vec3::new(0.15, 0.15, 0.26), ramp(clouds(at, 4, 42), 0.35, 0.75));
        (glow.lerp(Vec3::ONE, ramp(distance, 0.17, 0.03) * luck.powi(12) * ramp((at.y - 0.5).abs(), 0.45, 0.35)), 1.0)
    };
    [
        ("surface_maps/melon_skin", paint(256, 128, skin)),
        ("surface_maps/melon_flesh", paint(256, 256, flesh)),
        ("surface_maps/foam", paint(256, 256, foam)),
        ("sky/stars", paint(2048, 1024, stars)),
    ]
}

pub fn materials() -> [(&'static str, Properties); 6] {
    let material = |map: &str, more: &[(&str, Value)]| {
        let map = (!map.is_empty()).then(|| ("color_map".into(), format!("starter/{map}.png").into()));
        more.iter().map(|(key, value)| ((*key).to_owned(), value.clone())).chain(map).collect()
    };
    let [flammable, freezable] = ["flammable", "freezable"].map(|name| (name, Value::from(true)));
    [
        ("wood", material("materials/planks", std::slice::from_ref(&flammable))),
        ("fuel", material("", &[flammable, ("color", vec![0.85, 0.16, 0.1].into()), ("roughness", 0.4.into())])),
        ("hull", material("materials/panel_light", &[freezable.clone(), ("roughness", 0.5.into())])),
        ("foam", material("surface_maps/foam", &[("parallax", 0.02.into())])),
        ("melon_skin", material("surface_maps/melon_skin", &[freezable, ("roughness", 0.35.into())])),
        ("melon_flesh", material("surface_maps/melon_flesh", &[("roughness", 0.3.into()), ("parallax", 0.02.into())])),
    ]
}
