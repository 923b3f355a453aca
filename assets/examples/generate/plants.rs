//! Trees, a bush and grass: trunks as tubes, and leaves as cut-out cards.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use transom_codecs::dse::Dse;
use transom_core::model::{Mesh, Part, Vertex};
use transom_core::{Properties, Texture};

use crate::noise::{clouds, random, smooth};
use crate::scenery::paint;

/// Whether a point lies within a stroke that tapers to its tip, and if so how far along.
fn on_stroke(at: Vec2, from: Vec2, to: Vec2, width: impl Fn(f32) -> f32) -> Option<f32> {
    let along = (at - from).dot(to - from) / from.distance_squared(to);
    ((0.0..=1.0).contains(&along) && at.distance(from.lerp(to, along)) < width(along)).then_some(along)
}

fn card(base: Vec3, count: u32, stroke: impl Fn(u32, Vec2) -> Option<Vec3>) -> Texture {
    paint(256, 256, |at| (0..count).find_map(|index| stroke(index, at)).map_or((base, 0.0), |color| (color, 1.0)))
}

fn leaves(dark: Vec3, light: Vec3, length: f32) -> Texture {
    card(dark.lerp(light, 0.5), (1.9 / (length * length)) as u32, |leaf, at| {
        let chance = |seed| random(leaf, 0, seed);
        let from = Vec2::from_angle(chance(1) * TAU) * chance(2).sqrt() * (0.49 - length) + 0.5;
        let to = from + ((from - 0.5).normalize() + Vec2::from_angle(chance(3) * TAU) * 0.9).normalize() * length;
        let along = on_stroke(at, from, to, |along| (along * TAU / 2.0).sin() * length * 0.27)?;
        Some(dark.lerp(light, chance(4) * 0.7 + along * 0.3))
    })
}

fn needles() -> Texture {
    let (dark, light) = (Vec3::new(0.1, 0.22, 0.13), Vec3::new(0.27, 0.42, 0.2));
    card(dark.lerp(light, 0.4), 46, |twig, at| {
        let (up, side) = ((twig / 2) as f32 / 23.0, if twig % 2 == 0 { -1.0 } else { 1.0 });
        let reach = (1.0 - up * 0.8) * (up * 5.0 + 0.35).min(1.0) * (0.36 + 0.14 * random(twig, 0, 5));
        let from = Vec2::new(0.5, 0.98 - up * 0.84);
        let fringe = 0.012 + 0.026 * smooth(at, [96, 96], 6);
        let along = on_stroke(at, from, from + Vec2::new(side * reach, -0.06 - reach * 0.45), |along| {
            fringe * (1.1 - along * 0.7)
        })?;
        Some(dark.lerp(light, along * 0.7 + 0.3 * smooth(at, [64, 64], 7)))
    })
}

fn blades() -> Texture {
    let (dark, light) = (Vec3::new(0.25, 0.36, 0.13), Vec3::new(0.55, 0.64, 0.28));
    card(dark.lerp(light, 0.5), 34, |blade, at| {
        let chance = |seed| random(blade, 1, seed);
        let (up, foot) = ((1.0 - at.y) / (0.45 + 0.53 * chance(1)), 0.22 + 0.56 * chance(2));
        let middle = foot + ((foot - 0.5) * 0.45 + (chance(3) - 0.5) * 0.18) * up * up;
        (up < 1.0 && (at.x - middle).abs() < 0.013 * (1.0 - up * up))
            .then(|| dark.lerp(light, up * 0.75 + chance(4) * 0.25))
    })
}

/// By path under `starter/`.
pub fn images() -> Vec<(&'static str, Texture)> {
    let bark =
        |at: Vec2| Vec3::new(0.36, 0.28, 0.21) * (0.55 + 0.5 * smooth(at, [24, 4], 31) + 0.3 * clouds(at, 16, 32));
    let birch = |at: Vec2| {
        if smooth(at, [6, 28], 33) + clouds(at, 8, 34) * 0.4 > 1.0 {
            Vec3::splat(0.2)
        } else {
            Vec3::new(0.84, 0.82, 0.76) * (0.85 + 0.2 * clouds(at, 8, 35))
        }
    };
    let ground = |dark: [f32; 3], light: [f32; 3], seed: u32| {
        let share = move |at| (clouds(at, 4, seed) * 0.9 + clouds(at, 32, seed + 5) * 1.1 - 0.5).clamp(0.0, 1.0);
        paint(256, 256, |at| (Vec3::from(dark).lerp(light.into(), share(at)), 1.0))
    };
    vec![
        ("plants/parts/bark", paint(128, 128, |at| (bark(at), 1.0))),
        ("plants/parts/birch_bark", paint(128, 128, |at| (birch(at), 1.0))),
        ("plants/parts/oak_leaves", leaves(Vec3::new(0.16, 0.3, 0.1), Vec3::new(0.4, 0.54, 0.19), 0.12)),
        ("plants/parts/birch_leaves", leaves(Vec3::new(0.36, 0.48, 0.14), Vec3::new(0.68, 0.72, 0.27), 0.085)),
        ("plants/parts/needles", needles()),
        ("plants/parts/blades", blades()),
        ("ground/meadow", ground([0.23, 0.33, 0.13], [0.42, 0.51, 0.22], 40)),
        ("ground/dirt", ground([0.37, 0.29, 0.2], [0.6, 0.51, 0.38], 50)),
        ("ground/rock", ground([0.3, 0.3, 0.3], [0.62, 0.6, 0.56], 60)),
        ("ground/forest_floor", ground([0.17, 0.18, 0.1], [0.38, 0.33, 0.18], 70)),
    ]
}

/// Those of the cards. A trunk's image is material enough.
pub fn materials() -> [(&'static str, Properties); 4] {
    ["oak_leaves", "birch_leaves", "needles", "blades"].map(|name| {
        let entries = [
            ("color_map", format!("{name}.png").into()),
            ("opacity", "cutout".into()),
            ("two_sided", true.into()),
            ("roughness", 1.0.into()),
        ];
        (name, entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    })
}

#[derive(Default)]
struct Tree {
    wood: Mesh,
    leaves: Mesh,
}

impl Tree {
    fn limb(&mut self, from: Vec3, to: Vec3, radii: [f32; 2], sides: u32) {
        let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
        let corner = |side: u32, end: usize| {
            let share = side as f32 / sides as f32;
            let normal = turn * Quat::from_rotation_y(share * TAU) * Vec3::Z;
            Vertex::new(
                [from, to][end] + normal * radii[end],
                normal,
                Vec2::new(share, from.distance(to) * end as f32 * 0.7),
            )
        };
        (0..sides).for_each(|side| {
            self.wood.push_polygon([corner(side, 0), corner(side + 1, 0), corner(side + 1, 1), corner(side, 1)])
        });
    }

    /// From the middle of its foot. Its normals point away from `heart`, so that a crown is lit as one mass.
    fn card(&mut self, foot: Vec3, along: Vec3, across: Vec3, heart: Vec3) {
        self.leaves.push_polygon([Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|uv| {
            let position = foot + across * (uv.x - 0.5) + along * (1.0 - uv.y);
            Vertex::new(
                position,
                ((position - heart).normalize() + Vec3::Y * 0.5).normalize(),
                uv.clamp(Vec2::splat(0.01), Vec2::splat(0.99)),
            )
        }));
    }

    fn parts(self) -> Vec<Part> {
        let parts = [self.wood, self.leaves].into_iter().enumerate().filter(|(_, mesh)| !mesh.indices.is_empty());
        parts.map(|(material, mesh)| Part::new(mesh, material)).collect()
    }
}

fn scattered(index: u32, seed: u32) -> Vec3 {
    let (height, around) = (random(index, 2, seed) * 2.0 - 1.0, Vec2::from_angle(random(index, 3, seed) * TAU));
    Vec3::new(around.x, 0.0, around.y) * (1.0 - height * height).sqrt() + Vec3::Y * height
}

/// `detail` is 1 for the model, and less for its LOD, whose fewer cards are larger.
fn pine(detail: f32) -> Tree {
    let (mut tree, count) = (Tree::default(), (120.0 * detail) as u32);
    tree.limb(Vec3::NEG_Y * 0.5, Vec3::Y * 12.0, [0.26, 0.02], (8.0 * detail) as u32 + 1);
    for bough in 0..count {
        let (up, out) = (bough as f32 / (count - 1) as f32, Quat::from_rotation_y(bough as f32 * 2.4) * Vec3::X);
        let (foot, length) = (Vec3::Y * (2.8 + up * 9.2), (3.1 - up * 2.3) * (0.8 + 0.3 * random(bough, 4, 1)));
        let along = (out + Vec3::Y * (up.powi(8) * 2.0 - 0.5)).normalize() * length;
        let across = Quat::from_axis_angle(along.normalize(), (random(bough, 4, 2) - 0.5) * 1.7) * out.cross(Vec3::Y);
        tree.card(foot, along, across * length * 0.8 / detail.sqrt(), foot - Vec3::Y * 1.5);
    }
    tree
}

fn broadleaf(heart: f32, crown: Vec3, trunk: f32, card: f32, count: f32, detail: f32) -> Tree {
    let (mut tree, heart) = (Tree::default(), Vec3::Y * heart);
    if trunk > 0.0 {
        let fork = Vec3::new(0.15, heart.y - crown.y * 0.8, 0.1);
        tree.limb(Vec3::NEG_Y * 0.5, fork, [trunk * 1.25, trunk * 0.8], (8.0 * detail) as u32 + 1);
        tree.limb(fork - Vec3::Y * 0.1, heart + Vec3::Y * crown.y * 0.7, [trunk * 0.8, 0.02], 5);
        for limb in 0..(7.0 * detail) as u32 {
            let out = Quat::from_rotation_y(limb as f32 * 2.4) * Vec3::new(0.8, random(limb, 5, 1) * 0.7 - 0.2, 0.0);
            tree.limb(fork.lerp(heart, limb as f32 * 0.1), heart + out * crown, [trunk * 0.45, 0.02], 4);
        }
    }
    for index in 0..(count * detail) as u32 {
        let (out, side) = (scattered(index, 1), card / detail.powf(0.4));
        let middle = heart + out * crown * (0.45 + 0.55 * random(index, 6, 1).sqrt());
        let (along, across) = (out + scattered(index, 2) * 0.9).normalize().any_orthonormal_pair();
        tree.card(middle - along * side / 2.0, along * side, across * side, heart);
    }
    tree
}

fn grass() -> Tree {
    let mut tuft = Tree::default();
    for turn in (0..3).map(|card| Quat::from_rotation_y(card as f32 * TAU / 3.0)) {
        tuft.card(
            turn * Vec3::new(0.0, -0.02, 0.05),
            turn * Vec3::new(0.0, 0.45, 0.12),
            turn * Vec3::X * 0.75,
            Vec3::NEG_Y * 3.0,
        );
    }
    tuft
}

pub fn all() -> [(&'static str, Dse); 5] {
    let model = |materials: [&str; 2], details: &[f32], grow: &dyn Fn(f32) -> Tree| Dse {
        skins: vec![materials.map(String::from).to_vec()],
        lods: details.iter().map(|detail| grow(*detail).parts()).collect(),
        ..Dse::default()
    };
    let both = &[1.0, 0.4];
    [
        ("pine", model(["bark", "needles"], both, &pine)),
        (
            "oak",
            model(["bark", "oak_leaves"], both, &|detail| {
                broadleaf(6.0, Vec3::new(3.4, 2.7, 3.4), 0.32, 2.2, 130.0, detail)
            }),
        ),
        (
            "birch",
            model(["birch_bark", "birch_leaves"], both, &|detail| {
                broadleaf(6.8, Vec3::new(1.7, 3.3, 1.7), 0.13, 1.6, 90.0, detail)
            }),
        ),
        (
            "bush",
            model(["bark", "oak_leaves"], both, &|detail| {
                broadleaf(0.55, Vec3::new(0.7, 0.5, 0.7), 0.0, 0.9, 36.0, detail)
            }),
        ),
        ("grass", model(["bark", "blades"], &[1.0], &|_| grass())),
    ]
}
