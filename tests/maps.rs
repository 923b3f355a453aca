//! Importing .map and .vmf, and exporting .map.

use std::path::Path;

use glam::{DVec2, DVec3, Vec2};
use proptest::prelude::*;
use serde_json::json;
use transom_core::{Id, Role};
use transom_document::Document;
use transom_document::storage::import_map;
use transom_interop::{ImportRequest, MapSummary};
use transom_level::replay::Input;
use transom_level::{Kind, Object};

use crate::support::map_text::{brush as map_box, exported, keys as map_keys};
use crate::support::*;

pub const MAP: &str = include_str!("data/dialects.map");
const VMF: &str = include_str!("data/hammer.vmf");

fn import_in(folder: &Path, name: &str, text: impl AsRef<[u8]>) -> Option<(Document, MapSummary)> {
    std::fs::write(folder.join(name), text).unwrap();
    import_map(&ImportRequest::new(&folder.join(name), &folder.join("project"), &SETUP.environment)).ok()
}

fn import(name: &str, text: impl AsRef<[u8]>) -> (Document, MapSummary) {
    import_in(tempfile::tempdir().unwrap().path(), name, text).unwrap()
}

#[track_caller]
fn find(document: &Document, test: impl Fn(&Object) -> bool) -> (Id, &Object) {
    document.level().objects.iter().map(|(id, object)| (*id, object.as_ref())).find(|(_, object)| test(object)).unwrap()
}

#[track_caller]
fn labelled<'a>(document: &'a Document, label: &str) -> (Id, &'a Object) {
    find(document, |object| object.label(document.schemas()) == label)
}

fn with_material(document: &Document, material: &str) -> Id {
    find(document, |object| object.brush().is_some_and(|brush| brush.faces[0].material.as_str() == material)).0
}

fn lineage(document: &Document, id: Id) -> Vec<&str> {
    document.tree().lineage(id).map(|(_, object)| object.label(document.schemas())).collect()
}

fn notes(document: &Document) -> Vec<String> {
    document
        .problems()
        .into_iter()
        .filter(|problem| problem.kind.name().starts_with("import"))
        .map(|problem| problem.message)
        .collect()
}

/// The points and the first triangle's normal of the level's first mesh.
fn mesh(document: &Document) -> (Id, Vec<DVec3>, DVec3) {
    let (id, Object { kind: Kind::Mesh(sheet), .. }) = find(document, |object| object.kind_name() == "mesh") else {
        unreachable!()
    };
    let [a, b, c] = sheet.triangles().next().unwrap().map(|corner| sheet.points[corner as usize]);
    (id, sheet.points.clone(), (b - a).cross(c - a))
}

#[test]
fn every_dialect_becomes_editable_objects_in_metres() {
    let (document, summary) = import("a.map", MAP);
    assert_eq!((summary.brushes, summary.meshes, summary.entities, notes(&document).len()), (4, 1, 3, 1));
    assert!(notes(&document)[0].starts_with("Connections that do nothing"), "its trigger wakes a monster");
    let floor = with_material(&document, "STONE");
    assert_eq!(document.shapes().extent_of([floor]), Some([DVec3::new(-8.0, -0.5, -8.0), DVec3::new(8.0, 0.0, 8.0)]));
    assert_eq!(
        document.indexes().face((floor, 0)).unwrap().texel_at(DVec3::new(1.0, 0.0, -2.0)),
        DVec2::new(40.0, 16.0)
    );
    assert!(document.indexes().brush(with_material(&document, "common/caulk")).unwrap().detail);
    let (_, points, normal) = mesh(&document);
    assert!(
        points.len() == 25 && points.contains(&DVec3::new(-2.0, 0.5, 0.0)) && normal.y > 0.0,
        "{points:?} {normal}"
    );

    let trigger = with_material(&document, "wall");
    assert_eq!(lineage(&document, trigger), ["Trigger brush", "Trigger", "Gate", "Props"]);
    assert!(
        document.indexes().is_locked(trigger) && document.indexes().brush(trigger).unwrap().content() == Role::Trigger
    );
    assert_eq!(document.indexes().face((with_material(&document, "{grate"), 0)).unwrap().role, Role::Cutout);
    let ogre = labelled(&document, "ogre").1.entity().unwrap();
    assert_eq!((ogre.transform.position, &ogre.properties["item"]), (DVec3::new(2.0, 0.75, 1.0), &json!(["a", "b"])));
    let start = labelled(&document, "Player start").1.transform().unwrap();
    assert_eq!((start.position, start.rotation), (DVec3::Z * 4.0, DVec3::ZERO));
    assert_eq!(document.level().settings.properties["player_height"], 1.75);
}

#[test]
fn a_round_trip_keeps_planes_uvs_and_keys() {
    let (first, _) = import("a.map", MAP);
    let (second, _) = import("a.map", exported(&first));
    let described = |document: &Document| {
        let objects = document.level().objects.iter().filter(|(_, object)| object.kind_name() != "mesh");
        let mut lines: Vec<_> =
            objects.map(|(id, object)| format!("{:?} {:?}", lineage(document, *id), object.kind)).collect();
        lines.sort();
        lines
    };
    assert_eq!((described(&first), &first.level().settings), (described(&second), &second.level().settings));
    assert_eq!(mesh(&first).1, mesh(&second).1, "a patch that is straight one way is still a patch");
}

#[test]
fn an_export_keeps_a_role_that_no_name_tells_and_leaves_out_an_excluded_group() {
    let mut wall = transom_level::Brush::cuboid(DVec3::ZERO, DVec3::ONE, &GREY.into());
    wall.faces.iter_mut().for_each(|face| face.role = Role::Clip);
    let level = transom_level::Level::from_objects([
        Object::new("Notes", Kind::Group(transom_level::Group { excluded: true, ..Default::default() })),
        Object::new("", scenes::floor()).under(Some(Id(1))),
        Object::new("", Kind::Brush(wall)),
    ]);
    let (again, _) = import("keep.map", exported(&session(level).document));
    let roles = Vec::from_iter(again.level().objects.values().filter_map(|object| Some(object.brush()?.content())));
    assert_eq!((roles, again.file().name().as_str()), (vec![Role::Clip], "keep"));
}

#[test]
fn one_bad_brush_or_value_costs_only_itself_and_is_reported_with_its_line() {
    let top = "( -256 -256 0 ) ( -256 256 0 ) ( 256 256 0 ) STONE 8 0 90 2 2\n";
    let added = |face: &str| MAP.replace(top, &format!("{top}{face}"));
    let cases = [
        (added(top), [4, 1, 0], "line 6: this brush is repaired: a plane that repeats"),
        (
            added("( 0 0 0 ) ( 1 1 1 ) ( 2 2 2 ) a 0 0 0 1 1\n"),
            [4, 1, 0],
            "line 6: this brush is repaired: a face whose",
        ),
        (MAP.replace(top, ""), [3, 0, 1], "line 6: this brush is skipped: its faces do not enclose it"),
        (
            MAP.replace(top, &top.replace(" 0 )", " -16 )")),
            [3, 0, 1],
            "line 6: this brush is skipped: it has no volume",
        ),
        (
            MAP.replace(top, &top.replace("( 256", "( far")),
            [3, 0, 1],
            "line 7: \"far\" is not a number; the brush is skipped",
        ),
        (
            MAP.replace(top, &top.replace("2 2", "2,5 2")),
            [4, 0, 0],
            "line 7: \"2,5\" is not a number, and is read as 2.5",
        ),
        (
            MAP.replace("\"270\"", "\"south\""),
            [4, 0, 0],
            "angle \"south\" of monster_ogre is not a number; the text is kept",
        ),
        (MAP[..MAP.find("wall").unwrap()].into(), [3, 0, 1], "the file is cut off here"),
    ];
    for (text, counts, note) in cases {
        let (document, summary) = import("a.map", text);
        assert_eq!([summary.brushes, summary.repaired, summary.skipped], counts, "{note}");
        assert!(
            notes(&document).iter().any(|message| message.starts_with("a.map, line") && message.contains(note)),
            "{note}: {:?}",
            notes(&document)
        );
        assert!(document.problems().iter().all(|problem| !problem.is_error()));
    }
}

#[test]
fn hammer_files_keep_visgroups_hidden_objects_displacements_and_instances() {
    let folder = tempfile::tempdir().unwrap();
    let instance = |file: &str| {
        format!(
            "entity\n{{\n\"classname\" \"func_instance\"\n\"file\" \"{file}\"\n\"targetname\" \"gate\"\n\"origin\" \
             \"320 0 0\"\n\"angles\" \"0 90 0\"\n\"replace01\" \"$health 5\"\n}}\n"
        )
    };
    write(&folder.path().join("parts/Inner.vmf"), VMF.replace("\"relay\"", "\"inner\"") + &instance("a.vmf"));
    let text = VMF.to_owned() + &instance("parts\\inner.vmf") + &instance("lost.vmf");
    let (document, summary) = import_in(folder.path(), "a.vmf", text).unwrap();
    assert_eq!((summary.brushes, summary.meshes), (2, 2));
    let (ground, points, normal) = mesh(&document);
    assert_eq!(lineage(&document, ground), ["Mesh", "Ground"]);
    assert!(points.len() == 25 && points.contains(&DVec3::new(3.0, 1.0, -1.0)) && normal.y > 0.0, "{points:?}");
    let hidden = with_material(&document, "tools/toolsnodraw");
    let shipped = transom_bake::bake(document.level(), document.schemas(), document.assets()).shipped();
    assert!(
        !document.is_seen(hidden) && !shipped.objects.contains_key(&hidden) && shipped.objects.contains_key(&ground)
    );

    let inner = labelled(&document, "gate-inner").1.entity().unwrap();
    assert_eq!(
        (inner.transform.position, &inner.properties["imported"]["health"]),
        (DVec3::new(10.0, 0.0, -1.0), &json!("5"))
    );
    assert_eq!(
        inner.properties["imported"]["connections"],
        json!([["OnTrigger", "gate-door,Open,,0,-1"], ["OnTrigger", "!self,Kill,,1,-1"]])
    );
    let notes = notes(&document);
    assert!(
        notes.len() == 3 && notes[0].contains("holds itself") && notes[1].contains("\"lost.vmf\" is not found"),
        "{notes:?}"
    );
}

#[test]
fn the_player_crosses_seams_and_climbs_a_maps_steps_and_water_is_no_wall() {
    let (document, _) = import("a.map", MAP);
    let mut session = session(document.level().clone());
    let block = |from: [f64; 3], to: [f64; 3], material: &str| {
        Object::new("", Kind::Brush(transom_level::Brush::cuboid(from.into(), to.into(), &material.into())))
    };
    // Two brushes side by side for each step, so that the player runs along a seam and across others.
    let steps = (0..16).map(|index| {
        let (step, side) = (f64::from(index / 2), f64::from(index % 2));
        block([side - 1.0, 0.0, 2.0 - step * 0.5], [side, (step + 1.0).min(5.0) * 0.5625, 1.5 - step * 0.5], "STONE")
    });
    let water = block([-1.0, 0.0, 2.5], [1.0, 3.0, 3.0], "*water1");
    session.document.edit("Add", |tx| tx.add(steps.chain([water]))).unwrap();
    session.sync();
    session.play(None);
    (0..42).for_each(|_| session.world_mut().step(&Input { walk: Vec2::Y, ..Input::default() }));
    let player = session.world().player().unwrap();
    assert!(
        (player.feet.y - 5.0 * 0.5625).abs() < 0.03 && player.feet.z < -1.0 && player.velocity.z < -9.5,
        "{player:?}"
    );
}

#[test]
fn the_command_line_inspects_imports_and_exports_maps() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| crate::command_line::json_of(folder.path(), arguments);
    write(&folder.path().join("a.MAP"), MAP);
    write(&folder.path().join("a.vmf"), VMF);
    let counts = |file: &str| {
        ["entities", "brushes", "faces", "connections"]
            .map(|key| run(&format!("inspect {file}"))[key].as_u64().unwrap())
    };
    assert_eq!((counts("a.MAP"), counts("a.vmf")), ([6, 4, 24, 0], [1, 2, 12, 2]));
    run("import a.MAP -o out/a.level.json");
    run("export out/a.level.json -o b.map");
    run("export out/a.level.json -o b.tpack");
    assert_eq!(counts("b.map"), counts("a.MAP"));
}

proptest! {
    #![proptest_config(crate::invariants::config(300))]

    #[test]
    fn whatever_a_damaged_map_becomes_can_be_saved_opened_and_baked(
        edits in proptest::collection::vec((any::<prop::sample::Index>(), "[-0-9e.,\"{}() \n]{0,4}"), 1..6),
    ) {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("a.map", MAP), ("a.vmf", VMF)] {
            let mut text = text.to_owned();
            for (place, damage) in &edits {
                let at = place.index(text.len());
                text.replace_range(at..=at, damage);
            }
            if let Some((document, _)) = import_in(folder.path(), name, text) {
                prop_assert_eq!(&transom_level::read(&transom_level::write(document.level())).unwrap(), document.level());
                transom_bake::bake(document.level(), document.schemas(), document.assets());
            }
        }
    }
}

#[test]
fn an_import_keeps_the_built_in_classes_whose_names_the_project_has_taken() {
    let folder = tempfile::tempdir().unwrap();
    let classes = r#"{"format": "transom-classes", "format_version": 1, "classes": [{"name": "player_start"}]}"#;
    std::fs::create_dir(folder.path().join("project")).unwrap();
    std::fs::write(folder.path().join("project/classes.json"), classes).unwrap();
    let (document, _) = import_in(folder.path(), "a.map", MAP).unwrap();
    find(&document, |object| object.entity().is_some_and(|entity| entity.class == "transom:player_start"));
    assert!(document.problems().iter().all(|problem| problem.kind.name() != "no-player-start"));
}

fn lamps(document: &Document) -> Vec<transom_core::Lamp> {
    let lamp = |(id, class): (transom_core::Id, &transom_core::ClassSchema)| {
        let entity = document.indexes().entity(id)?;
        let direction = entity.transform.orientation().as_quat() * glam::Vec3::NEG_Z;
        transom_core::Lamp::of(
            class,
            &class.resolve(&entity.properties),
            entity.transform.position.as_vec3(),
            direction,
        )
    };
    document.indexes().entities().filter_map(lamp).collect()
}

#[test]
fn ericws_surface_lights_and_suns_shine_and_what_is_ignored_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let room = [
        map_box([-16, -16, 128], [272, 144, 144], "GLOW"),
        map_box([-16, -16, -16], [272, 144, 0], "wall"),
        map_box([-16, -16, 0], [0, 144, 128], "wall"),
        map_box([256, -16, 0], [272, 144, 128], "wall"),
        map_box([0, -16, 0], [256, 0, 128], "wall"),
        map_box([0, 128, 0], [256, 144, 128], "wall"),
    ];
    let lights = [
        "_surface=glow, _surface_spotlight=1, angle=100, _softangle=25, light=128, _color=128 64 0",
        "_sun=1, light=128, mangle=0 -90 0",
        "_sunlight2=1, light=115.2",
        "light=-100",
        "_nostaticlight=1",
    ];
    let lights =
        lights.map(|keys| format!("{{\n{}}}\n", map_keys(&format!("classname=light, origin=64 64 64, {keys}"))));
    let world = map_keys("classname=worldspawn, _dirt=1, _gamma=0");
    let text = format!("{{\n{world}{}}}\n{}", room.concat(), lights.concat());
    let (document, _) = import_in(folder.path(), "a.map", &text).unwrap();

    // Only the two pieces of the ceiling that are seen from inside.
    let mut lamps = lamps(&document);
    lamps.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
    assert_eq!(
        Vec::from_iter(lamps.iter().map(|lamp| lamp.position.to_array())),
        [[2.0, 3.9375, -2.0], [6.0, 3.9375, -2.0]]
    );
    assert!(lamps[0].direction.y < -0.999 && lamps[0].light.abs_diff_eq(glam::Vec3::new(0.251, 0.1255, 0.0), 2e-3));
    assert_eq!(lamps[0].cone.unwrap().map(|angle| (angle.to_degrees() * 2.0).round()), [25.0, 100.0]);
    let suns =
        document.level().objects.values().filter_map(|object| object.entity()).filter(|entity| entity.class == "sun");
    assert_eq!(Vec::from_iter(suns.map(|sun| sun.properties["brightness"].clone())), [0.5]);
    assert_eq!(document.level().settings.properties["ambient"], 1.0);
    let problems = document.problems();
    assert!(
        problems.iter().any(|problem| problem.message.ends_with("without these: _dirt, negative lights")),
        "{problems:?}"
    );

    assert_eq!(String::from_utf8(exported(&document)).unwrap().matches("\"classname\"").count(), 6);
}

#[test]
fn sources_lights_halve_at_their_distance_and_its_sky_gives_the_ambient_light() {
    let folder = tempfile::tempdir().unwrap();
    let entities = [
        "classname=light, _light=255 255 255 510, _fifty_percent_distance=64, _zero_percent_distance=256",
        "classname=light, _light=255 255 255 510, _fifty_percent_distance=32, _zero_percent_distance=640",
        "classname=light, _light=255 255 255 510, _fifty_percent_distance=64, _zero_percent_distance=256, _hardfalloff=1",
        "classname=light_environment, _light=255 255 255 400, _ambient=255 0 128 510",
    ];
    let text = entities.map(|keys| format!("entity\n{{\n{}}}\n", map_keys(&format!("origin=0 0 0, {keys}")))).concat();
    let (document, _) =
        import_in(folder.path(), "a.vmf", format!("world\n{{\n{}}}\n{text}", map_keys("classname=worldspawn")))
            .unwrap();
    let lamps = lamps(&document);
    for (lamp, metres, right) in [(0, 2.0, 1.0), (1, 1.0, 1.0), (2, 2.0, 1.0), (2, 8.0, 0.0)] {
        let light = lamps[lamp].light.x * lamps[lamp].falloff_at(metres);
        assert!((light - right).abs() < 0.02, "lamp {lamp} gives {light} at {metres} m");
    }
    let settings = document.schemas().settings.resolve(&document.level().settings.properties);
    let sky = settings.color("sky_color") * settings.number("ambient");
    assert!(sky.abs_diff_eq(glam::Vec3::new(2.0, 0.0, 0.432), 0.01), "{sky}");
}
