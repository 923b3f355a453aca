//! Invariants 1 to 5 of `docs/architecture.md`. The sixth is tested with the readers.

use std::time::Duration;

use glam::{Vec2, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use transom::Session;
use transom_assets::Assets;
use transom_bake::Exported;
use transom_core::Overlay;
use transom_document::{ops, storage};
use transom_geometry::Camera;
use transom_level::replay::Input;
use transom_scene::pack::Pack;
use transom_world::{ViewSettings, World};

use crate::support::edits::{Edit, edits};
use crate::support::{GREY, SETUP, draw, scenes, session, session_in, template};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

/// The folder is its project, where prefabs go.
fn edited(start: &str, edits: &[Edit]) -> (Session, TempDir) {
    edited_with(Duration::MAX, start, edits)
}

fn edited_with(time_budget: Duration, start: &str, edits: &[Edit]) -> (Session, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut session = session_in(template(start), folder.path());
    session.time_budget = time_budget;
    for edit in edits {
        edit.apply(&mut session.document);
        session.sync();
        // As the window does, so that a list which is kept too long shows.
        session.document.problems();
    }
    (session, folder)
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let input = (-1f32..1.0, -1f32..1.0, -30f32..30.0, any::<bool>(), any::<bool>());
    proptest::collection::vec(
        input.prop_map(|(x, y, turn, jump, crouch)| Input {
            walk: Vec2::new(x, y),
            turn: Vec2::X * turn,
            jump,
            crouch,
            interact: x > 0.5,
            swap: x < -0.5,
            shoot: (y * 3.0) as u8,
        }),
        1..12,
    )
}

fn camera() -> impl Strategy<Value = Camera> {
    let point = || [-8f32..8.0, 0.5f32..5.0, -8f32..8.0].prop_map(Vec3::from);
    (point(), point()).prop_map(|(eye, target)| Camera::looking_at(eye, target))
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn saving_then_loading_gives_the_same_level_and_the_same_bytes(edits in edits()) {
        let (Session { mut document, .. }, folder) = edited("empty", &edits);
        let [first, second] = ["first", "second"].map(|name| folder.path().join(format!("{name}.level.json")));
        storage::save_as(&mut document, &first).unwrap();
        let mut loaded = storage::open(&first, &SETUP.environment).unwrap();
        prop_assert_eq!(loaded.level(), document.level());
        storage::save_as(&mut loaded, &second).unwrap();
        prop_assert_eq!(std::fs::read(first).unwrap(), std::fs::read(second).unwrap());
    }

    #[test]
    fn undoing_everything_gives_the_start_and_redoing_everything_the_end(edits in edits()) {
        let (Session { mut document, .. }, _folder) = edited("room", &edits);
        while document.redo().unwrap() {}
        let end = document.level().clone();
        while document.undo().unwrap() {}
        prop_assert_eq!(document.level(), &template("room"));
        prop_assert!(!document.is_unsaved() || document.file().project().join("prefabs").exists());
        while document.redo().unwrap() {}
        prop_assert_eq!(document.level(), &end);
    }

    #[test]
    fn what_is_patched_edit_by_edit_equals_what_is_made_from_nothing(edits in edits(), camera in camera(), waits: bool) {
        let (mut patched, folder) = edited_with(if waits { Duration::MAX } else { Duration::ZERO }, "empty", &edits);
        let mut fresh = session_in(patched.document.level().clone(), folder.path());
        [&mut patched, &mut fresh].into_iter().for_each(Session::settle);
        prop_assert_eq!(
            patched.world().baked(),
            &transom_bake::bake(
                patched.document.level(),
                &SETUP.environment.schemas,
                &patched.document.assets().fresh()
            )
        );
        prop_assert_eq!(patched.document.problems(), fresh.document.problems());
        let seen = |session: &Session| {
            let frame = session.world().frame(&ViewSettings::new(camera, 1.0));
            (
                frame
                    .main
                    .copies
                    .iter()
                    .map(|copies| {
                        (
                            copies.piece.source.clone(),
                            copies.piece.parts.iter().map(|part| part.mesh.clone()).collect::<Vec<_>>(),
                            copies.places().copied().collect::<Vec<_>>(),
                        )
                    })
                    .collect::<Vec<_>>(),
                frame.main.lights,
                frame.sun,
                frame.sky,
            )
        };
        prop_assert_eq!(seen(&patched), seen(&fresh));
    }

    #[test]
    fn play_leaves_the_level_alone_and_the_same_inputs_give_the_same_state(edits in edits(), inputs in inputs()) {
        let (mut session, folder) = edited("room", &edits);
        let (before, editing_hash) = (transom_level::write(session.document.level()), session.world().state_hash());
        let play = |session: &mut Session| {
            session.play(None);
            inputs.iter().flat_map(|input| [input; 8]).for_each(|input| session.world_mut().step(input));
            let hash = session.world().state_hash();
            session.stop();
            hash
        };
        let hash = play(&mut session);
        prop_assert_eq!((transom_level::write(session.document.level()), session.world().state_hash()), (before, editing_hash));
        prop_assert_ne!(hash, editing_hash);
        prop_assert_eq!(play(&mut session), hash);
        prop_assert_eq!(play(&mut session_in(session.document.level().clone(), folder.path())), hash);
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn neither_culling_nor_packing_changes_the_picture(edits in edits(), camera in camera()) {
        let (mut session, _folder) = edited("room", &edits);
        session.settle_light();
        let level = Exported { name: "a".into(), level: session.document.level().clone(), assets: session.document.assets().clone(), schemas: session.document.schemas().clone() };
        let pack = Pack::read(&transom_bake::pack(&[level], &Default::default()).unwrap().write()).unwrap();
        let mut packed = World::new(&pack.levels[0].1, &Assets::of_pack(&pack), &SETUP.registry);
        packed.run_for(0.75);
        let mut shipped = World::new(&session.world().baked().shipped(), session.document.assets(), &SETUP.registry);
        shipped.run_for(0.75);

        let picture = |world: &World, culling| draw(&world.frame(&ViewSettings { culling, ..ViewSettings::new(camera, 1.0) }), &Overlay::default());
        let [(culled, some), (whole, all)] = [true, false].map(|culling| picture(&shipped, culling));
        prop_assert!(some.triangles <= all.triangles);
        prop_assert!(culled == whole, "culling changed the picture");
        prop_assert!(culled == picture(&packed, true).0, "the pack looks different");
    }
}

#[test]
fn a_mirrored_mesh_faces_the_mirrored_way() {
    use glam::{DQuat, DVec3};
    use transom_level::Kind;
    use transom_level::Sheet;

    let points = vec![DVec3::X, DVec3::Y, DVec3::Z, DVec3::Y + DVec3::Z - DVec3::X];
    let sheet = Sheet::new(&GREY.into(), 2, points, vec![[0.0; 2].into(); 4]);
    let fronts = |sheet: &Sheet| {
        let corners = sheet.triangles().map(|triangle| triangle.map(|index| sheet.points[index as usize]));
        Vec::from_iter(corners.map(|[a, b, c]| (b - a).cross(c - a)))
    };
    for factors in [[-1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0; 3]].map(DVec3::from) {
        let mut document = session(scenes::level_of([Kind::Mesh(sheet.clone())])).document;
        ops::select_all(&mut document);
        let motion = transom_document::Motion::Scale { pivot: DVec3::ZERO, frame: DQuat::IDENTITY, factors };
        document.transact(|tx| ops::move_selected(tx, "Mirror", motion)).unwrap();
        let Kind::Mesh(mirrored) = &document.level().objects.values().next().unwrap().kind else { panic!("no mesh") };
        assert_eq!(fronts(mirrored), Vec::from_iter(fronts(&sheet).into_iter().map(|front| front * factors)));
    }
}
