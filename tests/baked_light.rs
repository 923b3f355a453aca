//! Bounced light, measured in the linear pictures that the renderer draws.

use glam::{DQuat, DVec3, Vec3};
use proptest::prelude::*;
use transom::Session;
use transom::export::Format;
use transom_bake::BakeMode;
use transom_core::component::FALLOFF;
use transom_core::texture::{linear_to_srgb, srgb_to_linear};
use transom_core::{Falloff, Id, Overlay, ProblemKind, Transform};
use transom_document::storage::import_map;
use transom_document::{Document, Motion, ops};
use transom_interop::ImportRequest;
use transom_level::{Entity, Kind, Level, Object, Placement, Terrain};
use transom_scene::pack::Pack;
use transom_world::{Quality, ViewSettings, World};

use crate::support::edits::edits;
use crate::support::scenes::*;
use crate::support::*;

/// Its albedo is 0.5.
const CHALK: &str = "chalk.material";
const PLASTER: &str = "starter/materials/plaster.png";

fn files() -> Vec<File> {
    vec![
        (CHALK, material(r#""color": [0.73536, 0.73536, 0.73536], "roughness": 1"#)),
        ("red.material", material(r#""color": [0.9, 0.1, 0.1], "roughness": 1"#)),
        ("mirror.material", material(r#""metal": 1, "roughness": 0.05"#)),
        ("furnace.material", material(r#""color": [0.73536, 0.73536, 0.73536], "roughness": 1, "glow": 0.25"#)),
        ("cube.dse", still_model(CHALK, [boxes([[[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]]])])),
        ("red_cube.dse", still_model("red.material", [boxes([[[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]]])])),
        ("wall.dse", still_model(CHALK, [boxes([[[-0.1, -0.1, -4.1], [0.1, 3.1, 4.1]]])])),
    ]
}

/// 8 by 3 by 8 m inside, about a point of its floor. Its walls meet only along their inner edges.
fn room_at(middle: [f64; 3], material: &str) -> Vec<Kind> {
    let walls = [
        [[-5.0, -1.0, -5.0], [5.0, 0.0, 5.0]],
        [[-5.0, 3.0, -5.0], [5.0, 4.0, 5.0]],
        [[-4.25, 0.0, -4.0], [-4.0, 3.0, 4.0]],
        [[4.0, 0.0, -4.0], [4.25, 3.0, 4.0]],
        [[-4.0, 0.0, -4.25], [4.0, 3.0, -4.0]],
        [[-4.0, 0.0, 4.0], [4.0, 3.0, 4.25]],
    ];
    let moved = |corner: [f64; 3]| (DVec3::from(corner) + DVec3::from(middle)).to_array();
    walls.map(|[min, max]| block(moved(min), moved(max), material)).into()
}

fn room() -> Vec<Kind> {
    room_at([0.0; 3], CHALK)
}

fn lamp(position: [f64; 3]) -> Entity {
    entity("point_light", position, [0.0; 3])
        .with("color", [1.0; 3])
        .with("falloff", "inverse_square")
        .with("range", 100)
}

fn lit(level: &Level) -> World {
    let assets = assets_with(files());
    let scene = transom_bake::bake_with_light(level, &SETUP.environment.schemas, &assets, &Default::default()).unwrap();
    World::new(&scene, &assets, &SETUP.registry)
}

fn lit_with(objects: impl IntoIterator<Item = Vec<Kind>>) -> World {
    lit(&level_of(objects.into_iter().flatten()))
}

fn with_setting(mut level: Level, key: &str, value: impl Into<transom_core::Value>) -> Level {
    std::sync::Arc::make_mut(&mut level.settings).properties.insert(key.into(), value.into());
    level
}

/// What leaves a point toward an eye.
fn light_of(world: &World, eye: [f32; 3], point: [f32; 3]) -> Vec3 {
    draw_light(&frame(world, eye, point), &Overlay::default())[80 * 160 + 80].into()
}

fn brightest(world: &World, viewing: &ViewSettings) -> f32 {
    draw_light(&world.frame(viewing), &Overlay::default()).into_iter().flatten().fold(0.0, f32::max)
}

#[track_caller]
fn assert_near(measured: f32, right: f32, share: f32) {
    assert!((measured / right - 1.0).abs() <= share, "{measured} is not within {share} of {right}");
}

#[test]
fn a_sealed_room_is_black_under_a_bright_sky_at_any_quality_and_far_out() {
    for x in [0.0, 10_000.3] {
        let inside = vec![sun(), Kind::Model(model("cube.dse", [x + 3.4, 0.0, -3.4]))];
        let world = lit(&with_setting(level_of([room_at([x, 0.0, 0.0], PLASTER), inside].concat()), "ambient", 5));
        for (quality, height) in [(Quality::Low, 0.0), (Quality::High, 3.0)] {
            let looking = viewing([x as f32 - 3.0, 1.5, 3.0], [x as f32 + 4.0, height, -4.0]);
            assert!(brightest(&world, &ViewSettings { quality, ..looking }) < 1e-4, "at {x} m and {quality:?}");
        }
        assert!(light_of(&world, [x as f32, 9.0, 3.0], [x as f32, 4.0, 0.0]).min_element() > 0.3);
    }
}

#[test]
fn a_lamp_behind_a_thin_wall_adds_nothing_with_200_nearer_lamps_in_view() {
    let Kind::Brush(mut thin) = block([1.1, -0.5, -6.0], [1.1625, 3.5, 6.0], CHALK) else { unreachable!() };
    thin.detail = true;
    for face in &mut thin.faces {
        face.points = face.points.map(|point| DQuat::from_rotation_y(0.1) * point);
    }
    let near = (0..200).map(|index| {
        let at = [-3.0 + f64::from(index % 10) * 0.3, 0.2, -3.0 + f64::from(index / 10) * 0.3];
        Kind::Entity(entity("point_light", at, [0.0; 3]).with("range", 0.4))
    });
    let ours = Vec::from_iter(near.chain([Kind::Brush(thin), Kind::Model(model("cube.dse", [0.5, 0.0, 0.0]))]));
    let behind = vec![Kind::Entity(lamp([2.5, 1.5, 0.0]).with("brightness", 50))];
    let [without, with] = [lit_with([room(), ours.clone()]), lit_with([room(), ours, behind])];
    for quality in [Quality::Low, Quality::High] {
        let looking = ViewSettings { quality, ..viewing([-3.9, 2.5, 0.3], [1.0, 0.0, 0.0]) };
        assert!(with.frame(&looking).main.lights.len() > 150);
        let [before, after] = [&without, &with].map(|world| draw_light(&world.frame(&looking), &Overlay::default()));
        let added = before.iter().flatten().zip(after.iter().flatten()).map(|(before, after)| after - before * 1.01);
        let most = added.fold(0.0, f32::max);
        assert!(most < 1e-3, "it adds {most} at {quality:?}");
    }
    assert!(light_of(&with, [3.0, 2.0, 1.0], [2.5, 0.0, 0.0]).x > 5.0);
}

#[test]
fn a_large_model_is_a_wall() {
    let world = lit_with([room(), vec![Kind::Model(model("wall.dse", [0.0; 3])), Kind::Entity(lamp([2.0, 1.5, 0.0]))]]);
    let sides = [1.0, -1.0].map(|side| light_of(&world, [side * 3.0, 1.5, 0.5], [side * 0.1, 1.5, 0.0]).x);
    assert!(sides[0] > 0.25 && sides[1] < 0.002, "{sides:?}");
}

#[test]
fn a_cube_on_a_floor_is_as_bright_as_a_brush_of_its_shape() {
    let light = vec![Kind::Entity(lamp([2.0, 2.4, 1.5]))];
    let prop = entity("prop", [-1.0, 0.0, 0.0], [0.0; 3]).with("model", "cube.dse");
    let cubes = [
        block([-1.5, 0.0, -0.5], [-0.5, 1.0, 0.5], CHALK),
        Kind::Model(model("cube.dse", [-1.0, 0.0, 0.0])),
        Kind::Entity(prop),
    ];
    let [brush, model, prop] = cubes.map(|cube| {
        let world = lit_with([room(), light.clone(), vec![cube]]);
        [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::Z, Vec3::NEG_Z].map(|side| {
            let point = Vec3::new(-1.0, 0.5, 0.0) + side * 0.5;
            light_of(&world, (point + side + 0.1).into(), point.into()).x
        })
    });
    model.into_iter().zip(brush).for_each(|(model, brush)| assert_near(model, brush, 0.2));
    // What moves does not darken the floor behind it, so its far sides are brighter.
    assert_near(prop.iter().sum(), brush.iter().sum(), 0.2);
}

#[test]
fn a_furnace_is_even_and_a_lamp_follows_the_inverse_square() {
    let furnace = lit_with([room_at([0.0; 3], "furnace.material")]);
    for point in [[0.0, 0.0, 0.0], [3.9, 2.9, -4.0], [-4.0, 1.0, 1.0]] {
        assert_near(light_of(&furnace, [0.5, 1.5, 1.0], point).x, 0.5, 0.03);
    }
    let open = level_of([block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0], CHALK), Kind::Entity(lamp([0.0, 5.0, 0.0]))]);
    assert_near(light_of(&lit(&with_setting(open, "ambient", 0)), [3.0, 3.0, 0.0], [0.0; 3]).x, 0.5 * 2.0 / 25.0, 0.03);
}

#[test]
fn colour_bleeds_and_a_floor_of_many_brushes_has_no_seams() {
    let rest = [
        &room()[1..],
        &[block([3.5, 0.0, -4.0], [4.0, 3.0, 4.0], "red.material"), Kind::Entity(lamp([2.0, 2.0, 0.0]))],
    ]
    .concat();
    let strip = |index: i32| {
        block([f64::from(index) * 0.2 - 5.0, -1.0, -5.0], [f64::from(index + 1) * 0.2 - 5.0, 0.0, 5.0], CHALK)
    };
    let [whole, strips] =
        [room()[..1].to_vec(), (0..50).map(strip).collect()].map(|floor| lit_with([floor, rest.clone()]));
    for x in [-3.0, -0.21, -0.19, 1.0, 3.2] {
        assert_near(
            light_of(&strips, [0.0, 2.0, 3.0], [x, 0.0, 1.0]).x,
            light_of(&whole, [0.0, 2.0, 3.0], [x, 0.0, 1.0]).x,
            0.04,
        );
    }
    let beside = light_of(&whole, [0.0, 2.0, 3.0], [3.2, 0.0, 0.0]);
    assert!(beside.x > beside.y * 1.25, "{beside}");
}

#[test]
fn terrain_is_shaded_from_the_sky_by_a_roof() {
    let world =
        lit_with([vec![Kind::Terrain(Terrain::flat(1, 1.0)), block([-8.0, 2.0, -8.0], [8.0, 2.5, 8.0], CHALK)]]);
    let [under, open] = [0.0, 24.0].map(|x| light_of(&world, [x, 1.5, 1.0], [x, 0.0, 0.0]).y);
    assert!(under > 0.0 && under < open * 0.3, "{under} and {open}");
}

#[test]
fn the_ground_keeps_its_own_light_over_a_model_that_is_sunk_in_it() {
    // The top of each slopes out of the ground at its middle.
    let places = [-15.0, -5.0, 5.0, 15.0];
    let slab = |z: f64| {
        let at = Transform::at(DVec3::new(0.0, -1.0, z));
        let transform = Transform { rotation: DVec3::Z * 10.0, scale: DVec3::new(6.0, 1.0, 6.0), ..at };
        Kind::Model(Placement::new(&"cube.dse".into(), transform))
    };
    let world = lit_with([places.map(slab).into(), vec![Kind::Terrain(Terrain::flat(1, 1.0))]]);
    let ground_at = |x: f32, z: f32| light_of(&world, [x, 3.0, z + 0.1], [x, 0.0, z]).y;
    for z in places.into_iter().flat_map(|z| [z as f32 - 1.0, z as f32 + 1.0]) {
        let (over, bare) = (ground_at(-2.0, z), ground_at(-20.0, z));
        assert!(over > bare * 0.4, "{over} against {bare} at {z}");
    }
}

#[test]
fn a_polished_floor_mirrors_a_model_in_the_room() {
    let floor = block([-4.0, 0.0, -4.0], [4.0, 0.05, 4.0], "mirror.material");
    let things =
        vec![floor, Kind::Model(model("red_cube.dse", [0.0, 1.0, -3.4])), Kind::Entity(lamp([0.0, 2.0, -1.0]))];
    let world = lit_with([room(), things]);
    let [mirrored, beside] = [0.0, 2.0].map(|x| light_of(&world, [x, 1.5, 2.0], [x, 0.05, -0.9]));
    assert!(mirrored.x > mirrored.y * 3.0 && beside.y > 0.02 && beside.x < beside.y * 1.3, "{mirrored} and {beside}");
}

#[test]
fn wires_fade_dim_and_recolour_a_lamp_in_a_pack_and_its_bounce_follows() {
    let objects =
        room_at([0.0; 3], PLASTER).into_iter().chain([Kind::Entity(entity("player_start", [3.0, 0.0, 3.0], [0.0; 3]))]);
    let spot = entity("spot_light", [0.0, 2.5, 0.0], [-90.0, 0.0, 0.0]).with("color", [1.0; 3]).with("brightness", 8);
    let level =
        Level::from_objects(objects.map(|kind| Object::new("", kind)).chain([Object::new("Lamp", Kind::Entity(spot))]));
    let pack = Pack::read(&exported(&session(level).document, Format::Pack)).unwrap();
    let mut world =
        World::new(&pack.levels[0].1, &transom_assets::Assets::of_pack(&pack), &SETUP.registry).into_play(None);
    let mut ceiling_after = |input: &str, value: &str, seconds: f32| {
        world.send(world.named("Lamp")[0], input, value);
        world.run_for(seconds);
        light_of(&world, [0.0, 1.0, 2.0], [1.0, 3.0, 0.0])
    };
    let full = ceiling_after("enable", "", 0.0);
    assert!(full.min_element() > 0.02, "{full}");
    assert_eq!(ceiling_after("disable", "", 0.0), Vec3::ZERO);
    assert_near(ceiling_after("fade_in", "2", 1.0).x, full.x / 2.0, 0.03);
    assert_near(ceiling_after("dim", "0.25", 1.5).x, full.x / 4.0, 0.03);
    let green = ceiling_after("recolor", "#00ff00", 1.5);
    assert!(green.x < 1e-5 && green.y > 0.0, "{green}");
    assert_eq!(ceiling_after("set_pattern", "slow_strobe", 1.0), Vec3::ZERO);
    assert!(ceiling_after("set_pattern", "steady", 0.0).y > 0.0);
    assert_eq!(ceiling_after("fade_out", "", 1.5), Vec3::ZERO);
}

#[test]
fn exposure_adapts_to_a_dim_room_where_the_level_asks_for_it() {
    let level = level_of([room(), vec![Kind::Entity(lamp([0.0, 2.0, 0.0]).with("brightness", 0.2))]].concat());
    let exposure = |level: &Level| frame(&lit(level), [3.0, 1.5, 3.0], [0.0; 3]).sky.exposure;
    assert_eq!([exposure(&level), exposure(&with_setting(level, "adaptation", 1))], [1.0, 8.0]);
}

#[test]
fn packs_are_the_same_on_any_number_of_threads() {
    let document = session(template("room")).document;
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| exported(&document, Format::Pack))
    });
    assert!(one == two && one == eight && Pack::read(&one).unwrap().levels[0].1.lighting.is_some());
}

proptest! {
    #![proptest_config(crate::invariants::config(12))]

    #[test]
    fn light_that_is_patched_edit_by_edit_settles_to_that_baked_from_nothing(edits in edits()) {
        let folder = tempfile::tempdir().unwrap();
        let mut session = session_in(template("room"), folder.path());
        for edit in &edits {
            session.settle_light();
            edit.apply(&mut session.document);
        }
        session.settle_light();
        let document = &session.document;
        let (fresh, _) = transom_bake::lighting(document.level(), document.schemas(), &document.assets().fresh());
        prop_assert!(fresh.is_some() && session.lighting() == fresh.as_ref());
    }
}

#[test]
fn an_edit_traces_only_what_it_may_have_changed() {
    let crates = (0..400).map(|index| DVec3::new(f64::from(index % 20) * 3.0, 0.0, f64::from(index / 20) * 3.0));
    let crates = crates.map(|corner| block(corner.into(), (corner + 1.0).into(), PLASTER));
    let first =
        [Kind::Entity(entity("point_light", [2.0, 2.0, 2.0], [0.0; 3])), block([-1.0; 3], [60.0, 0.0, 60.0], PLASTER)];
    let mut session = session(level_of(first.into_iter().chain(crates)));
    let mut rays_after = |edit: &dyn Fn(&mut Document)| {
        edit(&mut session.document);
        session.settle_light();
        session.baker_status().light_effort.rays
    };
    let shift = |id| {
        move |document: &mut Document| {
            document.edit("Move", |tx| ops::apply_motion(tx, [Id(id)], Motion::Move(DVec3::X * 0.25))).unwrap()
        }
    };
    let brighten = |document: &mut Document| {
        document.edit("Set", |tx| ops::set_property(tx, Id(1), "brightness", 5.into())).unwrap()
    };
    let all = rays_after(&|_| {});
    let [brightened, lamp, brush] = [rays_after(&brighten), rays_after(&shift(1)), rays_after(&shift(200))];
    assert!(
        brightened == 0 && lamp > 0 && lamp < all / 50 && brush > 0 && brush < all / 10,
        "{brightened}, {lamp}, {brush} of {all}"
    );
}

#[test]
fn a_leak_that_opens_or_shuts_traces_the_outside_and_keeps_the_other_rooms() {
    let rooms = (0..4).map(|index| f64::from(index) * 12.0);
    let rooms = rooms.flat_map(|x| [room_at([x, 0.0, 0.0], PLASTER), vec![Kind::Entity(lamp([x, 2.0, 0.0]))]]);
    let mut session = session(with_setting(level_of(rooms.flatten()), "texel_size", 1));
    session.settle_light();
    let sealed = session.baker_status().light_effort.rays;
    for by in [-0.5, 0.5] {
        session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(3)], Motion::Move(DVec3::X * by))).unwrap();
        session.settle_light();
        let (document, traced) = (&session.document, session.baker_status().light_effort.rays);
        let (fresh, effort) = transom_bake::lighting(document.level(), document.schemas(), document.assets());
        assert!(fresh.is_some() && session.lighting() == fresh.as_ref());
        assert_eq!(effort.rays > sealed * 2, by < 0.0, "the outside is lit only while it leaks");
        assert!(traced + sealed / 2 < effort.rays, "{traced} of {}, and {sealed} inside", effort.rays);
    }
}

#[test]
fn another_falloff_lights_a_room_about_as_much_and_is_undone_in_one_step() {
    let mut session = session(level_of(room()));
    let document = &mut session.document;
    let room = transom_core::Bounds { min: Vec3::new(-4.0, 0.0, -4.0), max: Vec3::new(4.0, 3.0, 4.0) };
    document.transact(|tx| ops::add_lamp(tx, Vec3::Y * 2.0, room)).unwrap();
    let (id, level) = (*document.selection().first().unwrap(), document.level().clone());
    let on_wall = |level: &Level| light_of(&lit(level), [0.0, 1.5, 2.0], [4.0, 1.5, 1.0]).x;
    let before = on_wall(&level);
    for falloff in [Falloff::Smooth, Falloff::Inverse, Falloff::Linear, Falloff::None] {
        document.edit("Set", |tx| ops::set_falloff(tx, id, falloff)).unwrap();
        assert_eq!(
            document
                .schemas()
                .class("point_light")
                .unwrap()
                .get(FALLOFF, &document.indexes().entity(id).unwrap().properties),
            falloff.name()
        );
        assert_near(on_wall(document.level()), before, 0.3);
        document.undo().unwrap();
        assert_eq!(document.level(), &level);
    }
}

#[test]
fn old_light_stays_until_the_new_is_ready_and_a_reopened_level_has_its_own_from_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let level = with_setting(
        level_of([room_at([0.0; 3], PLASTER), vec![Kind::Entity(lamp([0.0, 2.0, 0.0]))]].concat()),
        "texel_size",
        0.125,
    );
    let open = || {
        let document = Document::new(level.clone(), folder.path(), &SETUP.environment);
        Session::new(document, &SETUP.registry, BakeMode::Background { cache: Some(folder.path().join("cache")) })
    };
    let mut first = open();
    wait_until("the light is baked", || (first.sync(), !first.is_baking()).1);
    let baked = first.lighting().cloned().unwrap();
    let kept = || {
        std::fs::read_dir(folder.path().join("cache"))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .find(|file| file.extension().is_some_and(|ending| ending == "light"))
    };
    wait_until("it is kept", || kept().is_some());
    // What only the cache could give.
    let mut marked = transom_scene::Lighting::clone(&baked);
    marked.summary.crowded_charts = 7;
    write(&kept().unwrap(), marked.write());
    let mut second = open();
    wait_until("there is light", || (second.sync(), second.lighting().is_some()).1);
    assert!(**second.lighting().unwrap() == marked);

    first.document.edit("Move", |tx| ops::apply_motion(tx, [Id(3)], Motion::Move(DVec3::X))).unwrap();
    wait_until("it is baked again", || (first.sync(), assert!(first.lighting().is_some()), !first.is_baking()).2);
    assert!(first.lighting() != Some(&baked));
}

#[test]
fn a_dark_room_is_a_problem_and_has_a_work_light_in_the_editor_alone() {
    let world = lit_with([room(), vec![sun(), Kind::Entity(entity("player_start", [0.0; 3], [0.0; 3]))]]);
    let problems = world.baked().lighting.as_ref().unwrap().problems();
    assert_eq!(Vec::from_iter(problems.iter().map(|problem| problem.kind)), [ProblemKind::DarkRoom]);
    let frame = frame(&world, [0.0, 1.5, 3.0], [0.0; 3]);
    let [game, editor] =
        [false, true].map(|work_light| draw_light(&frame, &Overlay { work_light, ..Overlay::default() })[9000][2]);
    assert!(game == 0.0 && editor > 0.1, "{game} and {editor}");
}

#[test]
fn the_outside_of_a_level_with_no_ambient_light_has_the_work_light() {
    let inside = [lamp([0.0, 2.0, 0.0]), entity("player_start", [0.0; 3], [0.0; 3])].map(Kind::Entity);
    let world = lit(&with_setting(level_of(room().into_iter().chain(inside)), "ambient", 0));
    let frame = frame(&world, [0.0, 9.0, 3.0], [0.0, 4.0, 0.0]);
    let [game, editor] = [false, true]
        .map(|work_light| draw_light(&frame, &Overlay { work_light, ..Overlay::default() })[80 * 160 + 80][2]);
    assert!(game < 0.01 && editor > 0.1, "{game} and {editor}");
}

#[test]
fn check_reports_a_room_with_no_lamp() {
    let folder = tempfile::tempdir().unwrap();
    let start = Kind::Entity(entity("player_start", [0.0; 3], [0.0; 3]));
    for (light, is_dark) in [(sun(), true), (Kind::Entity(lamp([0.0, 2.0, 0.0])), false)] {
        let level = level_of([room_at([0.0; 3], PLASTER), vec![start.clone(), light]].concat());
        write(&folder.path().join("a.level.json"), transom_level::write(&level));
        let output = transom(folder.path(), "check a.level.json --json");
        assert!(output.status.success());
        assert_eq!(String::from_utf8_lossy(&output.stdout).contains(ProblemKind::DarkRoom.name()), is_dark);
    }
}

#[test]
fn a_room_whose_lamp_starts_off_has_the_work_light_and_is_no_problem() {
    let (lamp, start) = (lamp([0.0, 2.0, 0.0]).with("on", false), entity("player_start", [0.0; 3], [0.0; 3]));
    let world = lit_with([room(), vec![Kind::Entity(lamp), Kind::Entity(start)]]);
    assert_eq!(world.baked().lighting.as_ref().unwrap().problems(), []);
    let overlay = Overlay { work_light: true, ..Overlay::default() };
    assert!(draw_light(&frame(&world, [0.0, 1.5, 3.0], [0.0; 3]), &overlay)[9000][2] > 0.1);
}

#[test]
fn vast_faces_and_crowds_of_lamps_are_lit_coarsely_and_say_so() {
    let limits = |level: Level| {
        let lighting = transom_bake::lighting(&level, &SETUP.environment.schemas, &assets_with([])).0.unwrap();
        lighting.problems().iter().filter(|problem| problem.kind == ProblemKind::LightLimit).count()
    };
    assert_eq!(limits(level_of([sun()])), 0);
    assert_eq!(limits(level_of([block([-5e4, -1.0, -5e4], [5e4, 0.0, 5e4], GREY), sun()])), 1);
    assert_eq!(
        limits(with_setting(level_of([block([-400.0, -1.0, -400.0], [400.0, 0.0, 400.0], GREY)]), "texel_size", 0.001)),
        1
    );
    let lamps =
        (0..10_000).map(|index| Kind::Entity(lamp([f64::from(index % 100) * 0.1, 2.0, f64::from(index / 100) * 0.1])));
    assert_eq!(limits(level_of(lamps.chain([floor()]))), 1);
}

#[test]
fn no_damaged_light_is_read_unless_it_can_be_sampled() {
    let bytes =
        lit_with([room(), vec![Kind::Entity(lamp([0.0, 2.0, 0.0]))]]).baked().lighting.as_ref().unwrap().write();
    let (mut random, mut refused) = (fastrand::Rng::with_seed(22), 0);
    for _ in 0..1500 {
        let mut damaged = bytes.clone();
        damaged[random.usize(..bytes.len())] = random.u8(..);
        match transom_scene::Lighting::read(&damaged) {
            Ok(lighting) => {
                _ = lighting.light_at(Vec3::Y).map(|light| light.cube(&vec![Vec3::ONE; lighting.layers.len()]))
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 20 && transom_scene::Lighting::read(&bytes[..bytes.len() - 1]).is_err(), "{refused}");
}

#[test]
fn quakes_lamps_add_up_as_displayed_values() {
    let folder = tempfile::tempdir().unwrap();
    let floor = "{\n( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) chalk 0 0 0 1 1\n( 0 0 -16 ) ( 1 0 -16 ) ( 0 1 -16 ) chalk 0 0 0 1 1\n\
        ( -256 0 0 ) ( -256 1 0 ) ( -256 0 1 ) chalk 0 0 0 1 1\n( 256 0 0 ) ( 256 0 1 ) ( 256 1 0 ) chalk 0 0 0 1 1\n\
        ( 0 -256 0 ) ( 0 -256 1 ) ( 1 -256 0 ) chalk 0 0 0 1 1\n( 0 256 0 ) ( 1 256 0 ) ( 0 256 1 ) chalk 0 0 0 1 1\n}";
    let light_with = |lights: &[&str]| {
        let lights = String::from_iter(
            lights.iter().map(|keys| format!("{{\n\"classname\" \"light\"\n\"origin\" \"0 0 128\"\n{keys}\n}}\n")),
        );
        let file = folder.path().join("a.map");
        write(&file, format!("{{\n\"classname\" \"worldspawn\"\n{floor}\n}}\n{lights}"));
        let document = import_map(&ImportRequest::new(&file, &file, &SETUP.environment)).unwrap().0;
        let overlay = Overlay { light_view: transom_core::LightView::LightOnly, ..Overlay::default() };
        draw_light(&frame(&lit(document.level()), [0.0, 2.0, 1.0], [0.0; 3]), &overlay)[80 * 160 + 80][0]
    };
    let shown = |light: f32| srgb_to_linear(linear_to_srgb(0.8) * light / 256.0);
    assert_near(light_with(&[""]), shown(300.0 - 128.0), 0.03);
    assert_near(light_with(&["", "\"light\" \"100\"\n\"delay\" \"2\""]), shown(172.0 + 100.0), 0.03);
    assert_near(light_with(&["\"light\" \"400\"\n\"delay\" \"5\""]), shown(100.0), 0.03);
}

#[test]
fn the_command_line_reports_on_light_and_writes_it_linear() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("furnace.material"), files().swap_remove(3).1);
    write(
        &folder.path().join("a.level.json"),
        transom_level::write(&with_setting(level_of(room_at([0.0; 3], "furnace.material")), "exposure", 4)),
    );
    let report: serde_json::Value =
        serde_json::from_slice(&transom(folder.path(), "light a.level.json --threads 1 --json").stdout).unwrap();
    assert!(["texels", "probes", "rays"].iter().all(|key| report[key].as_u64() > Some(10)), "{report}");
    assert!(
        transom(folder.path(), "render a.level.json -o a.hdr --size 4x4 --eye 0,1,0 --target 1,1,0").status.success()
    );
    let picture = std::fs::read(folder.path().join("a.hdr")).unwrap();
    let [red, _, _, exponent] = picture[picture.len() - 4..] else { unreachable!() };
    assert_near(f32::from(red) * 2f32.powi(i32::from(exponent) - 136), 0.5, 0.03);
}

#[test]
fn a_still_shadow_is_drawn_once() {
    let level = level_of([
        floor(),
        sun(),
        Kind::Entity(entity("point_light", [0.0, 2.0, 0.0], [0.0; 3])),
        block([1.0, 0.0, 0.0], [2.0, 1.0, 1.0], GREY),
    ]);
    let mut session = session(level);
    let mut renderer = transom_render::Renderer::new(&transom_render::Gpu::headless().unwrap());
    let canvas = transom_render::Canvas::new(renderer.gpu(), [160, 160], false);
    let mut draw = |session: &Session, eye: [f32; 3]| {
        let frame = frame(session.world(), eye, [0.0; 3]);
        let stats = renderer.draw(&frame, &Overlay::default(), &canvas.target, &canvas.view);
        assert!(canvas.read(renderer.gpu()).unwrap() == picture(&frame));
        stats.shadows
    };
    // The sun's two cascades follow the camera, and the lamp's six tiles do not.
    assert_eq!([[0.0, 4.0, 5.0], [0.0, 4.0, 5.0], [3.0, 4.0, 5.0]].map(|eye| draw(&session, eye)), [8, 0, 2]);
    session.document.edit("Move", |tx| ops::apply_motion(tx, [Id(4)], Motion::Move(DVec3::Z))).unwrap();
    session.sync();
    assert!(draw(&session, [3.0, 4.0, 5.0]) > 2);
}
