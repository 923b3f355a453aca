//! Exactness of transforms, and what baking makes of brushes.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use transom_core::Id;
use transom_document::{Document, Motion, ops, query};
use transom_geometry::convex_hull;
use transom_level::{Brush, Face, Kind, Level, Object};
use transom_scene::Scene;

use crate::support::*;

fn block(from: [f64; 3], to: [f64; 3], material: &str) -> Object {
    Object::new("", Kind::Brush(Brush::cuboid(from.into(), to.into(), &material.into())))
}

fn wedge(at: DVec3) -> Level {
    let corners = [[0.0, 0.0], [3.0, 0.0], [3.0, 1.25]]
        .into_iter()
        .flat_map(|[x, y]| [0.0, 1.75].map(|z| at + DVec3::new(x, y, z)));
    let faces = convex_hull(&corners.collect::<Vec<_>>()).into_iter().map(|points| Face::new(points, &GREY.into()));
    Level::from_objects([Object::new("", Kind::Brush(Brush::new(faces.collect())))])
}

#[test]
fn a_wedge_turned_400_times_and_saved_50_times_has_not_changed_by_one_bit() {
    for (at, axis) in [DVec3::ZERO, DVec3::splat(4000.0)].into_iter().flat_map(|at| DVec3::AXES.map(|axis| (at, axis)))
    {
        let (mut document, start) = (session(wedge(at)).document, transom_level::write(&wedge(at)));
        document.select([Id(1)]);
        for turn in 1..=400 {
            document
                .transact(|tx| {
                    ops::move_selected(
                        tx,
                        "Turn",
                        Motion::Turn { pivot: query::pivot(tx).unwrap(), axis, degrees: 90.0 },
                    )
                })
                .unwrap();
            assert_eq!(
                transom_level::write(document.level()) == start,
                turn % 4 == 0,
                "turn {turn} about {axis} at {at}"
            );
        }
        let loaded = (0..50)
            .fold(document.level().clone(), |level, _| transom_level::read(&transom_level::write(&level)).unwrap());
        assert_eq!(format!("{:?}", loaded.get(Id(1))), format!("{:?}", wedge(at).get(Id(1))));
    }
}

fn volume(document: &Document) -> f64 {
    document.level().objects.keys().filter_map(|id| document.shapes().solid(*id)).map(|solid| solid.volume()).sum()
}

proptest! {
    #![proptest_config(crate::invariants::config(128))]

    #[test]
    fn with_texture_lock_every_point_keeps_its_texel(motion in edits::motion()) {
        let before = wedge(DVec3::ONE).get(Id(1)).unwrap().clone();
        for lock in [true, false] {
            let after = motion.applied_to(&before, lock);
            let faces = before.brush().unwrap().faces.iter().zip(&after.brush().unwrap().faces);
            let slip = faces.map(|(old, new)| {
                old.texel_at(old.points[1]).distance(new.texel_at(motion.affine().transform_point3(old.points[1])))
            });
            prop_assert_eq!(slip.fold(0.0, f64::max) < 1e-6, lock);
        }
    }

    #[test]
    fn subtracting_takes_away_exactly_the_cutters_volume(turn in [-1f64..1.0, -1f64..1.0, 0.1f64..1.0]) {
        let (axis, radians) = DQuat::from_scaled_axis(turn.into()).to_axis_angle();
        let cutter = Motion::Turn { pivot: DVec3::ZERO, axis, degrees: radians.to_degrees() }
            .applied_to(&block([-1.0; 3], [1.0; 3], GREY), true);
        let halves = [block([-4.0; 3], [0.0, 4.0, 4.0], GREY), block([0.0, -4.0, -4.0], [4.0; 3], GREY)];
        let mut document = session(Level::from_objects([cutter].into_iter().chain(halves))).document;
        document.select([Id(1)]);
        document.transact(ops::subtract_selected).unwrap();
        prop_assert!((volume(&document) - 504.0).abs() < 1e-6);
    }
}

fn triangles(scene: &Scene) -> usize {
    scene.shipped().regions.values().flat_map(|region| &region.batches).map(|batch| batch.mesh.triangle_count()).sum()
}

#[test]
fn baking_drops_covered_and_tool_faces_and_keeps_what_collides() {
    let beside = |material: &str| {
        let level =
            Level::from_objects([block([0.0; 3], [1.0; 3], GREY), block([1.0, 0.0, 0.0], [2.0, 1.0, 1.0], material)]);
        let scene = session(level).world().baked().clone();
        (triangles(&scene) / 2, scene.objects.size())
    };
    let tools = ["nodraw", "clip", "sky", "trigger", "hint", "water", "glass"]
        .map(|name| beside(&format!("starter/tools/{name}.png")));
    assert_eq!(beside(GREY), (10, 2));
    assert_eq!(tools, [(6, 2), (6, 2), (6, 2), (6, 1), (6, 1), (11, 2), (11, 2)]);
}

#[test]
fn a_brush_that_becomes_see_through_uncovers_its_neighbour() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pane.material");
    write(&file, scenes::material(r#""color": [1, 1, 1]"#));
    let blocks = [block([0.0; 3], [1.0; 3], GREY), block([1.0, 0.0, 0.0], [2.0, 1.0, 1.0], "pane.material")];
    let mut session = session_in(Level::from_objects(blocks), folder.path());
    assert_eq!(triangles(session.world().baked()) / 2, 10);
    write(&file, scenes::material(r#""opacity": "blend""#));
    session.document.reload_assets();
    session.sync();
    assert_eq!(triangles(session.world().baked()) / 2, 11);
}

#[test]
fn an_edit_rebuilds_only_the_batches_that_it_touches() {
    let row = (0..40)
        .map(f64::from)
        .map(|x| block([x * 2.0, 0.0, 0.0], [x * 2.0 + 1.0, 1.0, 1.0], if x % 2.0 == 0.0 { GREY } else { "b" }));
    let mut session = session(Level::from_objects(row));
    let meshes = |scene: &Scene| {
        Vec::from_iter(scene.regions.values().flat_map(|region| &region.batches).map(|batch| batch.mesh.clone()))
    };
    let before = meshes(session.world().baked());
    session.document.select([Id(20)]);
    session.document.transact(|tx| ops::move_selected(tx, "Move", Motion::Move(DVec3::Y))).unwrap();
    session.sync();
    let after = meshes(session.world().baked());
    assert_eq!(
        (after.len(), before.iter().zip(&after).filter(|(a, b)| !std::sync::Arc::ptr_eq(a, b)).count()),
        (10, 1)
    );
}
