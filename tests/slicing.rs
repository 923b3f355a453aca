use std::collections::BTreeMap;

use glam::{DVec3, IVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use transom_codecs::gltf;
use transom_core::model::Mesh;
use transom_core::{Material, Model};
use transom_geometry::{Facet, Plane, Shell, ShellError};

use crate::support::solids::{blocks, shell, sphere, torus};
use crate::support::{transom, write};

fn cube() -> Mesh {
    blocks(|cell| cell == IVec3::ZERO)
}

fn letter_u() -> Mesh {
    blocks(|cell| cell.z == 0 && (cell.y == 0 || cell.x != 1))
}

fn hollow_box() -> Mesh {
    blocks(|cell| cell != IVec3::ONE)
}

fn is_closed(shell: &Shell) -> bool {
    let mut balance = BTreeMap::<_, i32>::new();
    for [from, to] in shell.facets().iter().flat_map(Facet::edges) {
        *balance.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
    }
    balance.values().all(|count| *count == 0)
}

/// Caps that overlap, or cover a hole, are made up for by others that face backwards.
fn backward_area(shell: &Shell) -> f64 {
    let areas = shell.facets().iter().filter(|facet| facet.material.is_none()).map(|facet| {
        let [a, b, c] = shell.triangle(facet);
        (b - a).cross(c - a).dot(facet.shading[0].normal.as_dvec3()) / 2.0
    });
    -areas.filter(|area| *area < 0.0).sum::<f64>()
}

fn volumes(mesh: Mesh, point: [f64; 3], normal: DVec3) -> Option<Vec<f64>> {
    let pieces = shell(mesh).unwrap().cut(&Plane::at(point.into(), normal.normalize()))?;
    assert!(pieces.iter().all(|piece| is_closed(piece) && backward_area(piece) < 1e-9));
    Some(pieces.iter().map(|piece| (piece.volume() * 1e3).round() / 1e3).collect())
}

/// Through a point within a triangle, through a corner, along an edge, or along a triangle.
fn plane_on(piece: &Shell, (manner, facet, direction): (u8, usize, [i8; 3])) -> Option<Plane> {
    let corners @ [a, b, c] = piece.triangle(&piece.facets()[facet % piece.facets().len()]);
    let direction = DVec3::from(direction.map(f64::from)).try_normalize()?;
    match manner {
        0 => Some(Plane::at(a * 0.5 + b * 0.3 + c * 0.2, direction)),
        1 => Some(Plane::at(a, direction)),
        2 => Plane::through([a, b, a + direction]),
        _ => Plane::through(corners),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ten_cuts_leave_closed_pieces_that_add_up_and_keep_holes_open(
        shape in 0..5usize,
        cuts in prop::array::uniform10((0..4u8, 0..9999usize, prop::array::uniform3(-2..=2i8))),
    ) {
        let (mesh, empty) = match shape {
            0 => (cube(), DVec3::splat(1.1)),
            1 => (sphere(8), DVec3::splat(0.9)),
            2 => (torus(8), DVec3::new(0.1, 0.01, 0.2)),
            3 => (letter_u(), DVec3::new(1.4, 1.7, 0.55)),
            _ => (hollow_box(), DVec3::new(1.4, 1.7, 1.55)),
        };
        let mut pieces = vec![shell(mesh).unwrap()];
        let whole = pieces[0].volume();
        for cut in cuts {
            let Some(plane) = plane_on(&pieces[cut.1 % pieces.len()], cut) else { continue };
            pieces = pieces.into_iter().flat_map(|piece| piece.cut(&plane).unwrap_or_else(|| vec![piece])).collect();
        }
        for piece in &pieces {
            prop_assert!(is_closed(piece) && piece.volume() > 0.0 && !piece.contains(empty));
            prop_assert!(backward_area(piece) < 1e-6, "{}", backward_area(piece));
        }
        prop_assert!((pieces.iter().map(Shell::volume).sum::<f64>() / whole - 1.0).abs() < 1e-6);
    }
}

#[test]
fn parts_come_apart_cavities_stay_and_a_plane_that_only_touches_changes_nothing() {
    assert_eq!(volumes(letter_u(), [0.0, 2.0, 0.0], DVec3::Y).unwrap(), [5.0, 1.0, 1.0]);
    assert_eq!(volumes(letter_u(), [0.0, 1.0, 0.0], DVec3::Y).unwrap(), [3.0, 2.0, 2.0]);
    assert_eq!(volumes(hollow_box(), [1.5; 3], DVec3::ONE).unwrap(), [13.0, 13.0]);
    assert_eq!(volumes(hollow_box(), [0.5; 3], DVec3::X).unwrap(), [4.5, 21.5]);
    assert_eq!(volumes(hollow_box(), [1.0; 3], DVec3::X).unwrap(), [9.0, 17.0]);
    assert_eq!(volumes(torus(16), [0.0, 0.1, 0.0], DVec3::Y).unwrap().len(), 2);
    for (point, normal) in [([2.0; 3], DVec3::Y), ([1.0; 3], DVec3::Y), ([1.0; 3], DVec3::ONE)] {
        assert_eq!(volumes(cube(), point, normal), None);
    }
}

#[test]
fn a_crossed_triangle_becomes_three_that_keep_its_shading_and_a_convex_cap_is_a_fan() {
    let mut mesh = cube();
    mesh.vertices
        .iter_mut()
        .for_each(|vertex| (vertex.uv, vertex.color[0]) = (vertex.position.truncate(), vertex.position.x as u8 * 200));
    let pieces = shell(mesh).unwrap().cut(&Plane::at(DVec3::splat(0.25), DVec3::X)).unwrap();
    let (sides, caps): (Vec<_>, Vec<_>) =
        (pieces.iter().flat_map(|piece| piece.facets().iter().map(|facet| (piece.triangle(facet), facet))))
            .partition(|(_, facet)| facet.material.is_some());
    assert_eq!((sides.len(), caps.len()), (4 + 8 * 3, 2 * 8));
    for (position, shading) in sides.iter().flat_map(|(corners, facet)| corners.iter().zip(facet.shading)) {
        assert_eq!((shading.uv, shading.color[0]), (position.as_vec3().truncate(), (position.x * 200.0) as u8));
    }
    assert!(caps.iter().all(|(corners, _)| corners[0].distance(DVec3::new(0.25, 0.5, 0.5)) < 1e-9));
}

/// No vertex stores one: the shader works it out in the same way.
fn tangent(shell: &Shell, facet: &Facet) -> Vec3 {
    let ([a, b, c], [at_a, at_b, at_c]) = (shell.triangle(facet), facet.shading.map(|shading| shading.uv));
    let (one, other) = (at_b - at_a, at_c - at_a);
    ((b - a).as_vec3() * other.y - (c - a).as_vec3() * one.y) / one.perp_dot(other)
}

#[test]
fn what_is_left_of_a_triangle_keeps_its_tangent() {
    let mut mesh = cube();
    mesh.vertices
        .iter_mut()
        .for_each(|vertex| vertex.uv = vertex.position.truncate() + vertex.position.z * glam::vec2(0.5, 2.0));
    let whole = shell(mesh).unwrap();
    let pieces = whole.cut(&Plane::at(DVec3::splat(0.4), DVec3::new(1.0, 2.0, 3.0).normalize())).unwrap();
    let sides = Vec::from_iter(pieces.iter().flat_map(|piece| piece.facets().iter().map(move |facet| (piece, facet))));
    assert!(sides.iter().filter(|(_, facet)| facet.material.is_some()).count() > whole.facets().len());
    for (piece, facet) in sides.into_iter().filter(|(_, facet)| facet.material.is_some()) {
        let parent = whole
            .facets()
            .iter()
            .find(|original| original.shading[0].normal.dot(facet.shading[0].normal) > 0.99)
            .unwrap();
        assert!(tangent(piece, facet).distance(tangent(&whole, parent)) < 1e-3);
    }
}

#[test]
fn what_is_not_closed_says_why() {
    let (mut open, mut inverted) = (cube(), cube());
    open.indices.truncate(33);
    inverted.flip_winding();
    assert!(matches!(shell(open), Err(ShellError::Open(_))));
    assert_eq!(shell(inverted), Err(ShellError::Empty));
    let hinged = blocks(|cell| cell.z == 0 && cell.x == cell.y && cell.x < 2);
    assert_eq!(shell(hinged), Err(ShellError::NonManifold(Vec3::new(1.0, 1.0, 0.5))));
}

#[test]
fn the_command_line_writes_the_pieces_and_refuses_an_open_model() {
    let (folder, mut open) = (tempfile::tempdir().unwrap(), cube());
    open.indices.truncate(33);
    for (name, mesh) in [("u.glb", letter_u()), ("open.glb", open)] {
        write(&folder.path().join(name), gltf::write(&Model::from_meshes([(mesh.into(), Material::placeholder())])));
    }
    let json = |arguments: &str| -> serde_json::Value {
        serde_json::from_slice(&transom(folder.path(), &format!("{arguments} --json")).stdout).unwrap()
    };
    let pieces = json("slice u.glb --plane 0,2,0,4 --plane -1,0,0,-1.5 -o out.glb");
    let volumes = pieces["pieces"].as_array().unwrap().iter().map(|piece| piece["volume"].as_f64().unwrap() as f32);
    assert_eq!(Vec::from_iter(volumes), [2.5, 2.5, 1.0, 1.0]);
    assert_eq!(json("inspect out.glb")["bounds"], json("inspect u.glb")["bounds"]);
    let refusal = json("slice open.glb --plane 0,1,0,0.5 -o out.glb");
    assert!(refusal["error"].as_str().unwrap().starts_with("open.glb: it cannot be cut: it is open"));
    assert_eq!(transom(folder.path(), "slice u.glb --plane 0,0,0,1 -o out.glb").status.code(), Some(2));
}
