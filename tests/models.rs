//! Levels of detail, segments, translucent shapes, instancing, physics shapes, clips and conversion.

use glam::{DVec3, Vec3};
use transom::Session;
use transom_bake::BakeMode;
use transom_core::model::setup::Physics;
use transom_core::{Id, Model, Overlay};
use transom_document::{Document, EditError, ops};
use transom_level::{Kind, Placement};
use transom_world::{ViewSettings, World};

use crate::support::scenes::*;
use crate::support::*;

const CUBE: [[f32; 3]; 2] = [[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]];

fn triangles(world: &World, viewing: &ViewSettings) -> usize {
    let each = |copies: &transom_world::Copies| {
        copies.places().count() * copies.piece.parts.iter().map(|part| part.mesh.triangle_count()).sum::<usize>()
    };
    world.frame(viewing).main.copies.iter().map(each).sum()
}

fn away(metres: f32) -> ViewSettings {
    viewing([0.0, 0.5, metres], [0.0, 0.5, 0.0])
}

#[test]
fn a_files_own_lod_takes_over_by_its_size_and_holds_across_the_border() {
    let levels = [boxes([CUBE, CUBE]), boxes([CUBE])];
    let world = world_with([("a.dse", still_model("plaster", levels))], [Kind::Model(model("a.dse", [0.0; 3]))]);
    let counts = [0.9, 1.01, 1.1, 1.01, 0.99, 0.9].map(|share| triangles(&world, &away(45.0 * share)));
    assert_eq!(counts, [24, 24, 12, 12, 12, 24]);
}

#[test]
fn generated_and_chosen_lods_switch_at_their_distances() {
    let lods = r#""lods": [{"from": 3, "generated": 0.05}, {"from": 6, "model": "starter/models/crate.dse"}]"#;
    let files = [("ball.dse", built_in("starter/models/ball.dse")), ("ball.dse.setup", setup(lods))];
    let balls = [[-0.6, 0.0, -0.2], [0.6, 0.0, -2.0], [3.3, 0.0, -5.5]].map(|at| Kind::Model(model("ball.dse", at)));
    let world = world_with(files.clone(), balls.into_iter().chain([floor(), sun()]));
    assert_looks_like("lods", &picture(&frame(&world, [0.0, 1.0, 2.0], [0.0, 0.5, -2.0])));

    let world = world_with(files, [Kind::Model(model("ball.dse", [0.0; 3]))]);
    let [near, middle, far] = [2.0, 5.0, 9.0].map(|metres| triangles(&world, &away(metres)));
    let of_crate = assets_with([]).model(&CRATE.into()).as_collider().triangles.len();
    assert!(middle > 8 && middle < near / 5 && far == of_crate, "{near}, {middle}, {far}");
}

#[test]
fn a_segmented_landscape_submits_under_two_fifths_of_itself_for_the_same_picture() {
    let land = ("land.dse", still_model("paving", [hills(100.0, 224)]));
    let placed = || [Kind::Model(Placement { solid: false, ..model("land.dse", [0.0; 3]) })];
    assert!(assets_with([land.clone()]).model(&"land.dse".into()).wants_segments());
    let whole = world_with([land.clone()], placed());
    let split = world_with([land, ("land.dse.setup", setup(r#""segmented": true"#))], placed());
    for target in [[0.0, 1.0, -9.0], [9.0, 1.0, 9.0], [-9.0, 1.0, 4.0]] {
        let mut viewing = viewing([0.0, 2.0, 0.0], target);
        viewing.camera.field_of_view = 90f32.to_radians();
        let [all, some] = [&whole, &split].map(|world| draw(&world.frame(&viewing), &Overlay::default()));
        assert_eq!((all.1.triangles, differences(&all.0, &some.0)), (100_352, 0));
        assert!(some.1.triangles <= 40_000, "{} triangles", some.1.triangles);
    }
}

#[test]
fn ten_thousand_copies_take_a_few_draw_calls() {
    let copy = |index: u32| {
        Kind::Model(model("a.dse", [f64::from(index % 100) * 3.0 - 150.0, 0.0, f64::from(index / 100) * -3.0]))
    };
    let world = world_with([("a.dse", still_model("plaster", [boxes([CUBE])]))], (0..10_000).map(copy));
    let stats = draw(&frame(&world, [0.0, 300.0, 0.0], [0.0, 0.0, -150.0]), &Overlay::default()).1;
    assert!(stats.triangles == 120_000 && stats.draw_calls <= 10, "{stats:?}");
}

#[test]
fn panes_of_one_model_are_sorted_one_by_one_with_a_glass_brush_between() {
    let tinted = |color| material(&format!(r#""color": {color}, "alpha": 0.7, "opacity": "blend", "unlit": true"#));
    let panes = boxes([[[-1.2, 0.0, -1.1], [0.4, 1.6, -1.0]], [[-0.4, 0.8, 1.0], [1.2, 2.0, 1.1]]]);
    let files = [
        ("red.material", tinted("[1, 0, 0]")),
        ("green.material", tinted("[0, 1, 0]")),
        ("a.dse", still_model("red", [panes])),
    ];
    let world = world_with(
        files,
        [Kind::Model(model("a.dse", [0.0; 3])), block([-0.9, 0.3, 0.0], [0.9, 1.8, 0.1], "green.material")],
    );
    // From either side the order is red, green, red. Drawn as one, the model would put green first or last.
    for (side, name) in [(4.0, "sorting_front"), (-4.0, "sorting_back")] {
        let frame = frame(&world, [0.0, 1.2, side], [0.0, 1.2, 0.0]);
        let picture = picture(&frame);
        let [red, green, _] = color_at(&frame, &picture, [0.0, 1.2, 0.0]);
        assert!(red > green && green > 45, "{red} red and {green} green");
        assert_looks_like(name, &picture);
    }
}

/// Two posts and a lintel, 4 m wide and 3 m high.
fn gate() -> File {
    let beams = [
        [[-2.0, 0.0, -0.3], [-1.4, 2.5, 0.3]],
        [[1.4, 0.0, -0.3], [2.0, 2.5, 0.3]],
        [[-2.0, 2.5, -0.3], [2.0, 3.0, 0.3]],
    ];
    ("gate.dse", still_model("plaster", [boxes(beams)]))
}

/// Whether the player gets past the origin, walking toward -Z at `x`.
fn passes(files: Vec<File>, obstacle: Placement, x: f64) -> bool {
    let start = Kind::Entity(entity("player_start", [x, 0.0, 2.0], [0.0; 3]));
    let mut world = world_with(files, [floor(), start, Kind::Model(obstacle)]).into_play(None);
    (0..80).for_each(|_| world.step(&transom_level::replay::Input { walk: glam::Vec2::Y, ..Default::default() }));
    world.player().unwrap().feet.z < -0.5
}

#[test]
fn each_physics_shape_collides_as_it_should() {
    let kinds = [
        (r#""own""#, true),
        (r#""triangles""#, true),
        (r#""box""#, false),
        (r#""hull""#, false),
        (r#""decomposition""#, true),
        (r#"{"simplified": 0.9}"#, true),
    ];
    for (physics, is_open) in kinds {
        let files = vec![gate(), ("gate.dse.setup", setup(&format!(r#""physics": {physics}"#)))];
        assert_eq!(
            [0.0, 1.7].map(|x| passes(files.clone(), model("gate.dse", [0.0; 3]), x)),
            [is_open, false],
            "{physics}"
        );
    }
    let files = vec![gate(), ("gate.dse.setup", setup(&format!(r#""physics": {{"model": "{CRATE}"}}"#)))];
    assert_eq!([0.0, 1.7].map(|x| passes(files.clone(), model("gate.dse", [0.0; 3]), x)), [false, true]);
}

#[test]
fn a_mirrored_and_stretched_model_draws_and_collides_on_its_other_side() {
    let post = (
        "a.dse",
        still_model("brick", [boxes([[[0.5, 0.0, -0.4], [1.0, 2.0, 0.4]], [[1.0, 1.5, -0.4], [1.5, 2.0, 0.4]]])]),
    );
    let mut mirrored = model("a.dse", [0.0; 3]);
    mirrored.transform.scale = DVec3::new(-1.5, 1.0, 1.0);
    let world = world_with(
        [post.clone()],
        [floor(), sun(), Kind::Model(model("a.dse", [0.0; 3])), Kind::Model(mirrored.clone())],
    );
    let frame = frame(&world, [0.0, 2.6, 4.0], [-0.3, 1.0, 0.0]);
    let picture = picture(&frame);
    let [front, other] = [[0.75, 1.0, 0.4], [-1.1, 1.0, 0.4]].map(|point| color_at(&frame, &picture, point)[0]);
    assert!(front.abs_diff(other) < 40, "both fronts face the sun alike: {front} and {other}");
    assert_looks_like("mirrored", &picture);
    for physics in ["own", "hull"] {
        let files = vec![post.clone(), ("a.dse.setup", setup(&format!(r#""physics": "{physics}""#)))];
        assert_eq!([1.1, -1.1].map(|x| passes(files.clone(), mirrored.clone(), x)), [true, false]);
    }
}

#[test]
fn slow_shapes_are_built_in_the_background_and_then_come_from_the_cache() -> Result<(), EditError> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("gate.dse"), gate().1);
    let open = || {
        let document =
            Document::new(level_of([Kind::Model(model("gate.dse", [0.0; 3]))]), folder.path(), &SETUP.environment);
        Session::new(document, &SETUP.registry, BakeMode::Background { cache: Some(folder.path().join(".cache")) })
    };
    let shapes =
        |session: &Session| session.world().baked().models.values().map(|model| model.shapes.len()).sum::<usize>();
    let mut first = open();
    ops::change_setup(&mut first.document.transaction(), &"gate.dse".into(), |setup| {
        setup.physics = Physics::Decomposition
    })?;
    first.sync();
    assert!(first.baker_status().has_stand_ins);
    wait_until("the shapes are built", || (first.sync(), !first.is_baking()).1);
    let second = open();
    assert!(shapes(&first) >= 3 && !second.baker_status().has_stand_ins && shapes(&second) == shapes(&first));
    Ok(())
}

fn furthest(one: impl Iterator<Item = Vec3>, other: impl Iterator<Item = Vec3>) -> f32 {
    one.zip(other).map(|(a, b)| a.distance(b)).fold(0.0, f32::max)
}

#[test]
fn a_change_of_clip_fades_from_the_old_pose_to_the_new() -> Result<(), EditError> {
    let mut session = session(level_of([Kind::Model(Placement { clip: "walk".into(), ..model(FIGURE, [0.0; 3]) })]));
    let figure = session.document.assets().model(&FIGURE.into());
    session.world_mut().run_for(0.25);

    ops::follow_clip_name(&mut session.document.transaction(), &FIGURE.into(), "walk", "wave")?;
    session.sync();
    let mut gaps = |seconds| {
        session.world_mut().run_for(seconds);
        let (pose, time) = (session.world().pose_of(Id(1)).unwrap(), session.world().time());
        ["walk", "wave"]
            .map(|clip| furthest(figure.positions(&pose), figure.positions(&figure.pose(figure.find_clip(clip), time))))
    };
    let [at_first, midway, at_last] = [0.0, 0.125, 0.25].map(&mut gaps);
    assert!(
        at_first[0] < 0.05 && midway[0].min(midway[1]) > 0.1 && at_last[1] < 0.05,
        "{at_first:?}, {midway:?}, {at_last:?}"
    );
    Ok(())
}

#[test]
fn an_activity_picks_among_its_clips_the_same_way_each_time() {
    let clips = r#""clips": {"idle": {"activity": "ACT_WAIT"}, "wave": {"activity": "act_wait"}}"#;
    let files = [("a.dse", built_in(FIGURE)), ("a.dse.setup", setup(clips))];
    let figure = assets_with(files.clone()).model(&"a.dse".into());
    let waving =
        || {
            let mut world = world_with(
                files.clone(),
                (0..20).map(|_| Kind::Model(Placement { clip: "ACT_WAIT".into(), ..model("a.dse", [0.0; 3]) })),
            );
            world.run_for(0.5);
            let wave = figure.pose(figure.find_clip("wave"), 0.5);
            Vec::from_iter((1..=20).filter(|id| {
                furthest(figure.positions(&world.pose_of(Id(*id)).unwrap()), figure.positions(&wave)) < 0.1
            }))
        };
    assert!((3..18).contains(&waving().len()) && waving() == waving(), "{:?}", waving());
}

#[test]
fn a_figure_converted_to_glb_and_back_poses_within_a_millimetre() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("a.dse"), built_in(FIGURE));
    for files in ["a.dse b.glb", "b.glb c.dse"] {
        assert!(transom(folder.path(), &format!("convert {files}")).status.success());
    }
    let assets = session_in(level_of([]), folder.path()).document.assets().clone();
    let [first, last] = ["a.dse", "c.dse"].map(|path| assets.model(&path.into()));
    let corners = |model: &Model, clip: &str, time| {
        let (points, triangles) = model.triangles(&model.pose(Some(model.find_clip(clip).unwrap()), time));
        triangles.into_iter().flatten().map(move |index| points[index as usize])
    };
    for (clip, time) in [("idle", 0.7), ("walk", 0.31), ("wave", 0.9)] {
        assert!(furthest(corners(&first, clip, time), corners(&last, clip, time)) < 1e-3, "{clip}");
    }
    assert_eq!(last.skins[0][0].texture.as_ref().unwrap().texels, first.skins[0][0].texture.as_ref().unwrap().texels);
}
