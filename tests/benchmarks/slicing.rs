//! One cut of a mesh of 10,000 triangles, caps included.

#[path = "../support/solids.rs"]
#[expect(dead_code, reason = "the tests use more of it")]
mod solids;

use cpu_time::ProcessTime;
use glam::DVec3;
use transom_geometry::Plane;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, mesh) in [("sphere", solids::sphere(72)), ("torus", solids::torus(71))] {
        let (shell, mut times) = (solids::shell(mesh)?, Vec::new());
        // From lying flat, where the torus's section has a hole, to upright.
        for angle in (0..200).map(|step| f64::from(step) / 200.0 * std::f64::consts::FRAC_PI_2) {
            let plane = Plane { normal: DVec3::new(angle.sin(), angle.cos(), 0.0), distance: 0.1 };
            let start = ProcessTime::now();
            std::hint::black_box(shell.cut(&plane).ok_or("the plane misses")?);
            times.push(start.elapsed());
        }
        times.sort();
        println!("{name}, {} triangles: median {:.2?}, p99 {:.2?}", shell.facets().len(), times[100], times[197]);
    }
    Ok(())
}
