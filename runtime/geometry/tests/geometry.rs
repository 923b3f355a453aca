#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use transom_geometry::{Camera, Ray, Solid, SolidError, SpatialIndex};

fn cuboid(min: DVec3, max: DVec3) -> Vec<[DVec3; 3]> {
    let faces = (0..3).flat_map(|axis| {
        let [u, v] = [1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
        [[min, min + v, min + u], [max, max - u, max - v]]
    });
    faces.collect()
}

#[test]
fn a_box_far_from_the_origin_has_exact_corners() {
    let (min, max) = (DVec3::new(4000.0, -0.25, 90_000.0), DVec3::new(4000.015625, 3.0, 90_001.0));
    let solid = Solid::new(cuboid(min, max)).unwrap();
    assert_eq!((solid.vertices.len(), solid.edges().count(), solid.extent()), (8, 12, [min, max]));
    for (face, plane) in solid.planes.iter().enumerate() {
        let corners: Vec<_> = solid.polygon(face).collect();
        assert_eq!((corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize(), plane.normal);
    }
}

#[test]
fn what_is_no_solid_says_why_and_spare_planes_do_no_harm() {
    let unit = cuboid(DVec3::ZERO, DVec3::ONE);
    assert_eq!(Solid::new(unit[1..].to_vec()), Err(SolidError::Open));
    assert_eq!(Solid::new(cuboid(DVec3::ZERO, DVec3::new(1.0, 0.0, 1.0))), Err(SolidError::Empty));
    assert_eq!(Solid::new([[DVec3::ZERO, DVec3::X, DVec3::X * 2.0]]), Err(SolidError::CollinearPoints));
    let spare = Solid::new([unit.clone(), vec![unit[0]], cuboid(DVec3::NEG_ONE, DVec3::splat(2.0))].concat()).unwrap();
    assert_eq!(spare.faces.iter().filter(|face| !face.is_empty()).count(), 6);
}

#[test]
fn rays_hit_solids_from_outside_and_triangles_from_both_sides() {
    let solid = Solid::new(cuboid(DVec3::ZERO, DVec3::ONE)).unwrap();
    let down = |origin| Ray { origin, direction: Vec3::NEG_Y };
    let (hit, face) = solid.cast(&down(Vec3::new(0.5, 3.0, 0.5))).unwrap();
    assert_eq!((hit.distance, hit.normal, face), (2.0, Vec3::Y, 3));
    assert_eq!([Vec3::splat(0.5), Vec3::new(2.0, 3.0, 0.5)].map(|origin| solid.cast(&down(origin))), [None, None]);
    for corners in [[Vec3::ZERO, Vec3::X, Vec3::Z], [Vec3::ZERO, Vec3::Z, Vec3::X]] {
        assert_eq!(
            down(Vec3::new(0.2, 3.0, 0.2)).on_triangle(corners).map(|hit| (hit.distance, hit.normal)),
            Some((3.0, Vec3::Y))
        );
        assert_eq!(down(Vec3::new(0.6, 3.0, 0.6)).on_triangle(corners), None);
    }
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    [-reach..reach, -reach..reach, -reach..reach].prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_pixels_ray_projects_back_to_it(eye in point(50.0), target in point(50.0), x in 0f32..800.0, y in 0f32..600.0) {
        let (camera, size, pixel) = (Camera::looking_at(eye, target), Vec2::new(800.0, 600.0), Vec2::new(x, y));
        let point = camera.ray(pixel, size).at(10.0);
        prop_assert!(camera.project(point, size).unwrap().distance(pixel) < 0.05);
        prop_assert!(camera.frustum_of([pixel - 1.0, pixel + 1.0], size).contains([point; 2]));
        prop_assert!(!camera.frustum_of([pixel + 1.0, pixel + 9.0], size).touches([point; 2]));
    }

    #[test]
    fn the_index_agrees_with_a_plain_list(edits in proptest::collection::vec((0u8..24, proptest::option::weighted(0.7, point(20.0))), 0..120), at in point(20.0)) {
        let (mut index, mut list) = (SpatialIndex::default(), BTreeMap::new());
        for (key, center) in edits {
            index.set(key, center.map(|center| [center - 3.0, center + 3.0]));
            list.insert(key, center);
            let mut found: Vec<u8> = index.overlapping([at - 9.0, at + 9.0]).collect();
            found.sort();
            let near = list
                .iter()
                .filter(|(_, center)| center.is_some_and(|center: Vec3| (center - at).abs().max_element() <= 12.0));
            prop_assert_eq!(found, near.map(|(key, _)| *key).collect::<Vec<_>>());
            for center in list.values().flatten() {
                let [min, max] = index.extent().unwrap();
                prop_assert!(min.cmple(*center).all() && max.cmpge(*center).all());
            }
        }
    }
}

#[test]
fn a_hull_is_closed_and_holds_its_points_however_thin() {
    for size in [Vec3::ONE, Vec3::new(2000.0, 1.0 / 64.0, 2000.0), Vec3::new(0.001, 90_000.0, 0.02)] {
        let lattice = (0..125).map(|index| Vec3::new((index % 5) as f32, (index / 5 % 5) as f32, (index / 25) as f32));
        let cloud = Vec::from_iter(lattice.map(|point| point / 4.0 * size));
        let volume = transom_geometry::Shell::bare(&cloud).unwrap().volume();
        assert!((volume / f64::from(size.element_product()) - 1.0).abs() < 1e-5, "{size}: {volume}");
    }
    assert_eq!(transom_geometry::hull_mesh(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]), None);
}
