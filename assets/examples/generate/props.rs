use transom_codecs::dse::Dse;

use crate::shapes::Builder;
use crate::shapes::Paint::{DarkWood, Ember, Iron, Stone, Teal, Wood};

pub fn all() -> [(&'static str, Dse); 5] {
    let build = |shape: fn(&mut Builder)| {
        let mut builder = Builder::default();
        shape(&mut builder);
        builder.finish()
    };
    [
        ("crate", build(wooden_crate)),
        ("barrel", build(barrel)),
        ("brazier", build(brazier)),
        ("pillar", build(pillar)),
        ("bench", build(bench)),
    ]
}

fn wooden_crate(builder: &mut Builder) {
    for plank in 0..4 {
        builder.block([0.0, 0.155 + plank as f32 * 0.23, 0.0], [0.92, 0.23, 0.92], Wood);
    }
    for (a, b) in [(-0.44, -0.44), (-0.44, 0.44), (0.44, -0.44), (0.44, 0.44)] {
        builder.block([a, 0.5, b], [0.12, 1.0, 0.12], DarkWood);
        builder.block([0.0, 0.5 + a, b], [0.8, 0.11, 0.11], DarkWood);
        builder.block([b, 0.5 + a, 0.0], [0.11, 0.11, 0.8], DarkWood);
    }
}

fn barrel(builder: &mut Builder) {
    builder.lathe(&[(0.3, 0.0), (0.3, 0.88)], Teal);
    for y in [0.0, 0.29, 0.57, 0.86] {
        builder.lathe(&[(0.315, y), (0.315, y + 0.04), (0.28, y + 0.04), (0.28, y + 0.01)], Iron);
    }
}

fn brazier(builder: &mut Builder) {
    builder.lathe(
        &[(0.34, 0.0), (0.34, 0.06), (0.1, 0.16), (0.07, 0.5), (0.3, 0.62), (0.5, 0.88), (0.45, 0.88), (0.36, 0.74)],
        Iron,
    );
    builder.lathe(&[(0.38, 0.75), (0.3, 0.82), (0.1, 0.87)], Ember);
}

fn pillar(builder: &mut Builder) {
    builder.block([0.0, 0.1, 0.0], [0.7, 0.2, 0.7], Stone);
    builder.lathe(&[(0.31, 0.2), (0.31, 0.28), (0.25, 0.36), (0.21, 2.66), (0.29, 2.74), (0.29, 2.82)], Stone);
    builder.block([0.0, 2.91, 0.0], [0.66, 0.18, 0.66], Stone);
}

fn bench(builder: &mut Builder) {
    for z in [-0.16, 0.0, 0.16] {
        builder.block([0.0, 0.42, z], [1.8, 0.06, 0.14], Wood);
    }
    for x in [-0.7, 0.7] {
        builder.block([x, 0.195, 0.0], [0.1, 0.39, 0.42], Iron);
    }
}
