//! Where brushes meet flush, nothing shows through.

use std::collections::BTreeMap;

use glam::Vec3;
use transom_core::Texture;
use transom_level::Kind;
use transom_world::World;

use crate::support::scenes::*;
use crate::support::*;

/// Strips that are laid like planks and are of several depths, with some that overlap them. Only their tops are green.
fn planks() -> Vec<Kind> {
    let (mut random, mut all) = (fastrand::Rng::with_seed(22), Vec::new());
    let mut add = |min: [f64; 3], max: [f64; 3]| {
        let Kind::Brush(mut brush) = block(min, max, "red.material") else { unreachable!() };
        brush.faces.iter_mut().find(|face| face.normal().y > 0.5).unwrap().material = "green.material".into();
        all.push(Kind::Brush(brush));
    };
    for x in (-24..24).map(|strip| f64::from(strip) / 4.0) {
        let joints = [-6.0, -f64::from(random.u8(1..20)) / 4.0, f64::from(random.u8(1..20)) / 4.0, 6.0];
        for ends in joints.windows(2) {
            add([x, -f64::from(random.u8(1..4)) / 2.0, ends[0]], [x + 0.25, 0.0, ends[1]]);
        }
        add([x / 2.0 + 0.1, -2.0, joints[1] + 0.1], [x / 2.0 + 0.7, 0.0, joints[1] + 0.9]);
    }
    all
}

fn world_of(brushes: Vec<Kind>) -> World {
    let flat = |color: &str| material(&format!(r#""color": {color}, "unlit": true"#));
    world_with([("red.material", flat("[1, 0, 0]")), ("green.material", flat("[0, 1, 0]"))], brushes)
}

#[test]
fn no_sample_of_a_flush_floor_shows_a_hidden_face_or_the_sky() {
    let world = world_of(planks());
    let strays = |picture: Texture| picture.texels.len() - count_color(&picture, [0, 1, 0]);
    let views = (0..60).map(|step| {
        let (sine, cosine) = (step as f32 * 0.41).sin_cos();
        strays(picture(&frame(&world, [sine, 3.0 + cosine * 0.5, cosine], [0.1, 0.0, 0.2])))
    });
    assert_eq!(views.sum::<usize>(), 0);
}

#[test]
fn every_edge_within_a_flush_floor_is_shared_and_notches_take_nothing_from_a_brush() {
    let brushes = Vec::from_iter(planks().into_iter().enumerate().filter(|(index, _)| index % 4 < 3));
    let world = world_of(brushes.into_iter().map(|(_, brush)| brush).collect());
    let (mut unmatched, mut volumes) = (BTreeMap::new(), BTreeMap::new());
    for batch in world.baked().regions.values().flat_map(|region| &region.batches) {
        for (id, range) in &batch.ranges {
            for triangle in batch.mesh.indices[range.start as usize..range.end as usize].as_chunks::<3>().0 {
                let corners @ [a, b, c] = triangle.map(|index| batch.mesh.vertices[index as usize].position);
                *volumes.entry(*id).or_insert(0.0) += a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0;
                let is_outer = |[from, to]: &[Vec3; 2]| from.midpoint(*to).abs().max_element() == 6.0;
                let is_top = corners.iter().all(|corner| corner.y == 0.0);
                for edge in [[a, b], [b, c], [c, a]].into_iter().filter(|edge| is_top && !is_outer(edge)) {
                    let [from, to] = edge.map(|end| (end * 1e5).round().as_ivec3().to_array());
                    *unmatched.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
                }
            }
        }
    }
    assert!(unmatched.len() > 500 && unmatched.values().all(|count| *count == 0));
    // Each is a whole number of thirty-seconds of a cubic metre.
    assert!(volumes.values().all(|volume| *volume > 0.0 && (volume * 32.0 - (volume * 32.0).round()).abs() < 1e-4));
}
