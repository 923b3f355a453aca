//! Cliffs, gravel, masonry, a trim sheet and water: surfaces whose colour and relief come from one function.

use glam::{DVec2, IVec2, Vec2, Vec3};
use transom_core::{Material, Properties, Texture, Value, material};

use crate::noise::{clouds, random, smooth};
use crate::scenery::{paint, ramp};

/// A colour, and a height as a share of the image's width.
type Relief = (Vec3, f32);

const STONE: Vec3 = Vec3::new(0.72, 0.67, 0.58);
const TRIMS: [[f32; 4]; 7] = [
    [0.0, 0.0, 1.0, 0.125],
    [0.0, 0.125, 1.0, 0.1875],
    [0.0, 0.1875, 1.0, 0.25],
    [0.0, 0.25, 1.0, 0.5],
    [0.0, 0.5, 0.25, 1.0],
    [0.25, 0.5, 0.75, 1.0],
    [0.75, 0.5, 1.0, 1.0],
];

/// For scattered points that tile: a number for the nearest, its distance, and how much further the next is.
fn cells(at: Vec2, count: [u32; 2], seed: u32) -> (f32, f32, f32) {
    let sides = glam::UVec2::from(count);
    let (scaled, mut nearest) = (at * sides.as_vec2(), [(f32::MAX, 0.0); 2]);
    for cell in transom_level::foliage::span([-1, 1].map(|offset| scaled.floor().as_ivec2() + IVec2::splat(offset))) {
        let wrapped = cell.rem_euclid(sides.as_ivec2()).as_uvec2();
        let [x, y, own] = [0, 1, 2].map(|index| random(wrapped.x, wrapped.y, seed + index));
        let found = (scaled.distance(cell.as_vec2() + Vec2::new(x, y)), own);
        nearest =
            if found.0 < nearest[0].0 { [found, nearest[0]] } else { [nearest[0], (found.0.min(nearest[1].0), 0.0)] };
    }
    (nearest[0].1, nearest[0].0, nearest[1].0 - nearest[0].0)
}

fn cliff(at: Vec2) -> Relief {
    let bent = at + Vec2::new(clouds(at, 6, 101) - 0.5, clouds(at, 4, 102) - 0.5) * 0.09;
    let ((slab, _, gap), (chip, _, crack)) = (cells(bent, [4, 7], 103), cells(bent, [13, 21], 107));
    let (strata, grain) = (smooth(bent, [2, 46], 111), clouds(at, 32, 112));
    let shade =
        (0.72 + 0.22 * slab + 0.12 * chip + 0.16 * strata + 0.3 * (grain - 0.5)) * (0.62 + 0.38 * ramp(gap, 0.0, 0.09));
    let color = Vec3::new(0.5, 0.49, 0.47).lerp(Vec3::new(0.6, 0.53, 0.43), ramp(clouds(at, 3, 113), 0.35, 0.65));
    let height = ramp(gap, 0.0, 0.3) * (0.006 + 0.012 * slab)
        + ramp(crack, 0.0, 0.3) * chip * 0.004
        + strata * 0.002
        + grain * 0.004;
    (color * shade, height)
}

fn gravel(at: Vec2) -> Relief {
    let (own, distance, gap) = cells(at, [22, 22], 120);
    let pebble = ramp(gap, 0.02, 0.2) * ramp(distance, 0.4 + 0.4 * own, 0.25);
    let stone = Vec3::new(0.62, 0.6, 0.56).lerp(Vec3::new(0.5, 0.44, 0.36), (own * 7.0).fract()) * (0.8 + 0.35 * own);
    (Vec3::new(0.44, 0.39, 0.31).lerp(stone, pebble) * (0.85 + 0.3 * clouds(at, 16, 124)), pebble * 0.008)
}

/// Blocks in courses: a number for the block, and the distance to its joints as a share of the image.
fn block(at: Vec2, courses: f32, across: f32) -> (f32, f32) {
    let row = (at.y * courses).floor();
    let along = (at.x + random(row as u32, 0, 130)) * across
        + 0.5 * smooth(Vec2::new(at.x, (row + 0.5) / courses), [5, 97], 131);
    let to_joint = |place: f32, count: f32| (0.5 - (place.fract() - 0.5).abs()) / count;
    (
        random(row as u32, along as u32 % across as u32, 132),
        to_joint(along, across).min(to_joint(at.y * courses, courses)),
    )
}

fn weathered(at: Vec2, (color, height): Relief) -> Relief {
    let grain = clouds(at, 32, 133);
    (color * (0.74 + 0.26 * clouds(at, 4, 134) + 0.22 * grain), height + grain * 0.002)
}

fn masonry(at: Vec2, courses: f32, across: f32) -> Relief {
    let (own, joint) = block(at, courses, across);
    let face = ramp(joint + (clouds(at, 24, 135) - 0.5) * 0.008, 0.001, 0.007);
    let color = STONE.lerp(Vec3::new(0.62, 0.61, 0.59), (own * 5.0).fract()) * (0.82 + 0.26 * own);
    weathered(at, ((STONE * 0.55).lerp(color, face), face * (0.004 + 0.002 * own)))
}

fn slate(at: Vec2) -> Relief {
    let ((own, joint), down) = (block(at, 10.0, 10.0), (at.y * 10.0).fract());
    let shade = (0.75 + 0.4 * own) * (0.6 + 0.4 * ramp(joint, 0.0, 0.008)) * (0.75 + 0.3 * down);
    weathered(at, (Vec3::new(0.34, 0.38, 0.45) * shade, down * 0.012))
}

fn trims(at: Vec2) -> Relief {
    let index = TRIMS.iter().position(|[_, _, right, bottom]| at.x < *right && at.y < *bottom).unwrap_or_default();
    let [left, top, right, bottom] = TRIMS[index];
    let Vec2 { x, y } = (at - Vec2::new(left, top)) / Vec2::new(right - left, bottom - top);
    let carved = |depth: f32| (STONE * 1.12 * (0.6 + 0.4 * depth), depth * 0.012);
    let round = |share: f32| (1.0 - (share.fract() * 2.0 - 1.0).powi(2)).sqrt();
    let border = (0.5 - (x - 0.5).abs()).min((0.5 - (y - 0.5).abs()) * (bottom - top) / (right - left));
    let relief = match index {
        0 => carved(if y < 0.25 {
            1.0
        } else if y < 0.75 {
            0.3 + 0.55 * ramp(y, 0.75, 0.3)
        } else {
            0.2 + 0.7 * round(y * 4.0)
        }),
        1 => carved(if y < 0.25 { 1.0 } else { 0.15 + 0.8 * ramp(round(x * 20.0), 0.7, 0.8) * ramp(y, 0.9, 0.8) }),
        2 => carved(0.45 + 0.55 * round(y)),
        3 => return masonry(at, 8.0, 3.0),
        4 => {
            let opening = Vec2::new(x - 0.5, (0.55 - y * 2.0).max(0.0)).length().max(y - 0.6);
            let bars = ramp(round(x * 6.0).min(round(y * 12.0)), 0.6, 0.4);
            let glass = (Vec3::new(0.05, 0.07, 0.1).lerp(Vec3::splat(0.16), bars), 0.0);
            if opening < 0.28 { glass } else { carved(0.5 + 0.5 * ramp(opening, 0.28, 0.36) * ramp(border, 0.0, 0.05)) }
        }
        5 => {
            let shield = (0.3 * ramp(y, 0.9, 0.3).sqrt() - (x - 0.5).abs()).min(y - 0.18);
            let is_chevron = (y - 0.38 - (x - 0.5).abs() * 0.9).abs() < 0.06;
            let arms = (
                if is_chevron { Vec3::new(0.9, 0.74, 0.3) } else { Vec3::new(0.55, 0.14, 0.12) },
                ramp(shield, 0.0, 0.03) * 0.012 + 0.006,
            );
            if shield > 0.004 { arms } else { carved(0.5 + 0.5 * ramp(border, 0.09, 0.06)) }
        }
        _ => {
            let (plank, is_strap) = (ramp(round(x * 5.0), 0.2, 0.5), (round(y * 2.0) > 0.98));
            let wood = Vec3::new(0.42, 0.28, 0.16) * (0.5 + 0.3 * plank + 0.35 * smooth(at, [160, 8], 140));
            if is_strap { (Vec3::splat(0.17), 0.006) } else { (wood, plank * 0.003) }
        }
    };
    weathered(at, relief)
}

/// Its path under `starter/`, the side of its images, its size in metres, and what it looks like.
type Surface = (&'static str, u32, f64, fn(Vec2) -> Relief);

const SURFACES: [Surface; 5] = [
    ("ground/cliff", 512, 11.0, cliff),
    ("ground/gravel", 256, 2.0, gravel),
    ("materials/ashlar", 512, 4.0, |at| masonry(at, 10.0, 5.0)),
    ("materials/slate", 256, 2.5, slate),
    ("materials/stone_trims", 512, 4.0, trims),
];

fn map_path(path: &str, map: &str) -> String {
    format!("surface_maps/{}_{map}", path.rsplit('/').next().unwrap_or(path))
}

/// By path under `starter/`.
pub fn images() -> Vec<(String, Texture)> {
    let moss = |at: Vec2| {
        let color = Vec3::new(0.2, 0.3, 0.1).lerp(Vec3::new(0.42, 0.5, 0.18), clouds(at, 8, 150));
        (color * (0.7 + 0.6 * clouds(at, 48, 151)), 1.0)
    };
    let snow = |at: Vec2| (Vec3::new(0.82, 0.86, 0.93).lerp(Vec3::splat(0.97), clouds(at, 6, 152)), 1.0);
    let mut all = vec![("ground/moss".into(), paint(256, 256, moss)), ("ground/snow".into(), paint(128, 128, snow))];
    for (path, side, _, surface) in SURFACES {
        let normal = |at: Vec2| {
            let step = 1.0 / side as f32;
            let height = |offset: Vec2| surface((at + offset * step).rem_euclid(Vec2::ONE)).1;
            let normal =
                Vec3::new(height(Vec2::NEG_X) - height(Vec2::X), height(Vec2::Y) - height(Vec2::NEG_Y), 2.0 * step);
            // Coarse steps keep the file small.
            ((normal.normalize() * 24.0).round() / 48.0 + 0.502, 1.0)
        };
        all.push((map_path(path, "color"), paint(side, side, |at| (surface(at).0, 1.0))));
        all.push((map_path(path, "normal"), paint(side, side, normal)));
    }
    all
}

/// By path under `starter/`.
pub fn materials() -> Vec<(&'static str, Properties)> {
    let named = |entries: Vec<(&str, Value)>| {
        Properties::from_iter(entries.into_iter().map(|(key, value)| (key.into(), value)))
    };
    let surface = |(path, _, size, _): Surface| {
        let maps = [("color_map", "color"), ("normal_map", "normal")];
        let mut entries = maps.map(|(key, map)| (key, format!("starter/{}.png", map_path(path, map)).into())).to_vec();
        entries.extend([("size", size.into()), ("roughness", 0.85.into())]);
        let trims = TRIMS
            .map(|trim| trim.map(f64::from))
            .map(|[left, top, right, bottom]| [DVec2::new(left, top), DVec2::new(right, bottom)]);
        entries.extend(path.ends_with("trims").then(|| (material::TRIMS, Material::trims_value(&trims))));
        (path, named(entries))
    };
    let water = |color: [f64; 3], clarity: f64, waves: f64, flow: f64| {
        let numbers = [("clarity", clarity), ("waves", waves), ("flow", flow), ("roughness", 0.06)];
        let entries = numbers.map(|(key, number)| (key, number.into()));
        named([vec![("water", true.into()), ("color", color.to_vec().into())], entries.into()].concat())
    };
    let waters = [
        ("materials/river", water([0.1, 0.3, 0.3], 2.5, 0.16, 0.8)),
        ("materials/lake", water([0.08, 0.26, 0.36], 4.0, 0.15, 0.0)),
    ];
    SURFACES.map(surface).into_iter().chain(waters).collect()
}
