//! One cut of a mesh of 10,000 triangles, caps included.

#[path = "../support/solids.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod solids;

use divan::Bencher;
use glam::DVec3;
use transom_core::model::Mesh;
use transom_geometry::Plane;

fn main() {
    divan::main();
}

/// From lying flat, where the torus's section has a hole, to upright.
fn cut(bencher: Bencher, mesh: Mesh) {
    let shell = solids::shell(mesh).expect("it is closed");
    let mut angles = (0..200).map(|step| f64::from(step) / 200.0 * std::f64::consts::FRAC_PI_2).cycle();
    bencher.with_inputs(|| angles.next().unwrap_or_default()).bench_local_values(|angle| {
        shell
            .cut(&Plane { normal: DVec3::new(angle.sin(), angle.cos(), 0.0), distance: 0.1 })
            .expect("the plane meets it")
    });
}

#[divan::bench(sample_count = 200)]
fn sphere(bencher: Bencher) {
    cut(bencher, solids::sphere(72));
}

#[divan::bench(sample_count = 200)]
fn torus(bencher: Bencher) {
    cut(bencher, solids::torus(71));
}
