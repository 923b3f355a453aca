//! What must go along when something is moved.

use glam::{DQuat, DVec3, IVec2, Vec2, Vec3};
use transom_core::Id;
use transom_document::{Document, Motion, ops, query};
use transom_level::foliage::{Cover, Footing};
use transom_level::{Foliage, Kind, Level, Terrain};

use crate::support::scenes::*;
use crate::support::*;

fn height(at: Vec2) -> f32 {
    at.x * 0.25 + at.y * 0.125
}

/// A slope with one hole, a tree on it and one at a height of its own, and a square metre of grass. All are selected.
fn landscape(project: &std::path::Path) -> Document {
    let mut terrain = Terrain::flat(1, 1.0);
    terrain.change_all(|_, at, sample| {
        sample.set_height(height(at));
        sample.hole = u32::from(at == Vec2::new(20.0, 10.0));
    });
    let mut foliage = Foliage::default();
    for (at, footing) in [(Vec2::new(10.0, 4.0), Footing::TERRAIN), (Vec2::new(11.0, 5.0), Footing::at(7.0))] {
        foliage.add(foliage.species().sapling(at, footing, Vec3::Y, [0.5; 2]));
    }
    foliage.set_cover(IVec2::new(3, 5), Cover { footing: Footing::TERRAIN, share: 9 });
    let mut document =
        Document::new(level_of([Kind::Terrain(terrain), Kind::Foliage(foliage)]), project, &SETUP.environment);
    document.select([Id(1), Id(2)]);
    document
}

#[track_caller]
fn assert_moved(document: &Document, motion: Motion) {
    let all = Vec::from_iter(document.tree().families(document.level().objects.keys().copied()));
    let terrain = all.iter().find_map(|id| document.object(*id)?.terrain()).unwrap();
    let foliage = all.iter().find_map(|id| document.object(*id)?.foliage()).unwrap();
    let moved = |x: f32, y: f32, z: f32| motion.affine().transform_point3(Vec3::new(x, y, z).as_dvec3()).as_vec3();
    let flat = |point: Vec3| Vec2::new(point.x, point.z);
    for at in [Vec2::new(10.0, 4.0), Vec2::new(-25.3, 17.1), Vec2::new(29.0, -29.0)] {
        let point = moved(at.x, height(at), at.y);
        assert!((terrain.surface(flat(point)).unwrap().0 - point.y).abs() < 0.01, "{at} {motion:?}");
    }
    assert_eq!(terrain.surface(flat(moved(34.0, 0.0, 0.0))), None);
    let trees = Vec::from_iter(foliage.saplings([Vec2::splat(-1e3), Vec2::splat(1e3)]));
    for (point, has_height) in [(moved(10.0, 0.0, 4.0), false), (moved(11.0, 7.0, 5.0), true)] {
        let tree = trees.iter().find(|tree| tree.at.distance(flat(point)) < 0.01).unwrap();
        assert_eq!(tree.footing, if has_height { Footing::at(point.y) } else { Footing::TERRAIN });
    }
    if !matches!(motion, Motion::Turn { degrees: 30.0, .. }) {
        assert_eq!(terrain.surface(flat(moved(20.5, 0.0, 10.5))), None);
        assert_eq!(foliage.cover(flat(moved(3.5, 0.0, 5.5)).floor().as_ivec2()).share, 9);
    }
}

fn turn(axis: DVec3, degrees: f64) -> Motion {
    Motion::Turn { pivot: DVec3::new(2.0, 0.0, 3.0), axis, degrees }
}

#[test]
fn terrain_and_plants_move_turn_mirror_and_scale_with_their_group_or_prefab() {
    let scale = |factors| Motion::Scale { pivot: DVec3::ZERO, frame: DQuat::IDENTITY, factors };
    let motions = [
        Motion::Move(DVec3::new(40.0, 2.0, -7.0)),
        turn(DVec3::Y, 90.0),
        turn(DVec3::Y, 30.0),
        scale(DVec3::new(-1.0, 1.0, 1.0)),
        scale(DVec3::splat(2.0)),
    ];
    for (motion, is_prefab) in motions.into_iter().flat_map(|motion| [(motion, false), (motion, true)]) {
        let project = tempfile::tempdir().unwrap();
        let mut document = landscape(project.path());
        if is_prefab {
            document.transact(|tx| ops::make_prefab(tx, "hill", transom_document::Snapping::FINE)).unwrap();
        } else {
            document.transact(ops::group_selected).unwrap();
        }
        assert_moved(&document, Motion::Move(DVec3::ZERO));
        document.transact(|tx| ops::move_selected(tx, "Move", motion)).unwrap();
        assert_moved(&document, motion);
    }
}

#[test]
fn four_quarter_turns_give_the_terrain_back_and_a_tilt_is_refused() {
    let mut document = landscape("none".as_ref());
    let before: Level = document.level().clone();
    assert!(
        document
            .transact(|tx| ops::move_selected(tx, "Tilt", turn(DVec3::X, 15.0)))
            .unwrap_err()
            .to_string()
            .contains("cannot be tilted")
    );
    assert!(*document.level() == before);
    for _ in 0..4 {
        document.transact(|tx| ops::move_selected(tx, "Turn", turn(DVec3::Y, 90.0))).unwrap();
    }
    assert!(document.level().get(Id(1)) == before.get(Id(1)));
}

#[test]
fn occluders_go_wherever_their_model_goes() {
    let mut document = session(level_of([Kind::Model(model(CRATE, [0.0; 3]))])).document;
    let occluders = |document: &Document| {
        let brushes = document.level().objects.iter().filter(|(_, object)| object.brush().is_some());
        Vec::from_iter(brushes.map(|(id, _)| *id))
    };
    let is_inside = |document: &Document| {
        let [model, brushes] = [vec![Id(1)], occluders(document)].map(|ids| document.shapes().bounds_of(ids).unwrap());
        brushes.min.cmpge(model.min).all() && brushes.max.cmple(model.max).all()
    };
    document.select([Id(1)]);
    let count = document.transact(ops::fit_occluders).unwrap();
    assert_eq!((document.transact(ops::fit_occluders), occluders(&document).len()), (Ok(count), count));
    assert_eq!(query::selected_brushes(&document), []);
    document.transact(|tx| ops::move_selected(tx, "Move", Motion::Move(DVec3::X * 9.0))).unwrap();
    assert!(is_inside(&document));
    document.transact(|tx| ops::duplicate_selected(tx, DVec3::Z * 5.0)).unwrap();
    assert_eq!(occluders(&document).len(), 2 * count);
    document.transact(ops::delete_selected).unwrap();
    document.select(occluders(&document));
    document.transact(ops::delete_selected).unwrap();
    assert_eq!(Vec::from_iter(document.level().objects.keys()), [&Id(1)]);
}
