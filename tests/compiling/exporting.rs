use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use serde_json::json;
use transom_codecs::map::{self, MapEntity, MapFile};
use transom_core::{Id, Role, Texture};
use transom_level::{Brush, Entity, Group, Kind, Level, Object, Target, Wire};

use super::{map_brush, map_entity, yard_map};
use crate::command_line::json_of;
use crate::support::scenes::model;
use crate::support::yard::{Yard, at, boxed};
use crate::support::*;

struct Project(tempfile::TempDir);

struct Exported {
    map: MapFile,
    notes: String,
}

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn import(&self, name: &str) -> Level {
        json_of(self.0.path(), &format!("import {name} -o imported.level.json"));
        transom_level::read(&std::fs::read(self.path("imported.level.json")).unwrap()).unwrap()
    }

    fn import_text(&self, text: &str) -> Level {
        write(&self.path("a.map"), text);
        self.import("a.map")
    }

    /// To `out.map`.
    fn export_file(&self, arguments: &str) -> Exported {
        let report = json_of(self.0.path(), &format!("export {arguments} -o out.map"));
        let notes = report["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] == "export");
        let map = map::read_map(&std::fs::read(self.path("out.map")).unwrap()).unwrap();
        assert_eq!((&map.warnings, map.skipped), (&Vec::new(), 0));
        Exported { map, notes: notes.map(|note| format!("{}\n", note["message"].as_str().unwrap())).collect() }
    }

    fn export(&self, level: &Level) -> Exported {
        write(&self.path("a.level.json"), transom_level::write(level));
        self.export_file("a.level.json")
    }

    fn export_for(&self, level: &Level, engine: &str) -> Exported {
        let profile = json!({ "format": "transom-game", "format_version": 1, "name": "Game", "engine": engine });
        write(&self.path("game.json"), profile.to_string());
        write(&self.path("a.level.json"), transom_level::write(level));
        self.export_file("a.level.json --game game.json")
    }

    fn textures(&self, wad: &str) -> BTreeMap<String, Texture> {
        let files = transom_codecs::wad::read(&std::fs::read(self.path(wad)).unwrap()).unwrap();
        files.into_iter().map(|(path, tga)| (path.stem().into(), Texture::read(&tga, "tga").unwrap())).collect()
    }
}

impl Exported {
    fn all(&self, class: &str) -> Vec<&MapEntity> {
        self.map.entities.iter().filter(|entity| entity.class() == class).collect()
    }

    #[track_caller]
    fn one(&self, class: &str) -> &MapEntity {
        let all = self.all(class);
        assert_eq!(all.len(), 1, "{class}");
        all[0]
    }

    /// Of the one entity of a class, sorted, and without the class.
    #[track_caller]
    fn keys(&self, class: &str) -> String {
        let keys = BTreeMap::from_iter(self.one(class).keys.iter().filter(|(key, _)| key != "classname").cloned());
        Vec::from_iter(keys.iter().map(|(key, value)| format!("{key}={value}"))).join(", ")
    }

    fn textures(&self) -> Vec<&str> {
        let faces = self.map.entities.iter().flat_map(|entity| &entity.brushes).flat_map(|brush| &brush.faces);
        Vec::from_iter(std::collections::BTreeSet::from_iter(faces.map(|face| face.material.as_str())))
    }
}

#[track_caller]
fn of_class(level: &Level, class: &str) -> (Id, Entity) {
    let mut entities = level.objects.iter().filter_map(|(id, object)| Some((*id, object.entity()?.clone())));
    entities.find(|(_, entity)| entity.class == class).unwrap()
}

fn edit(level: &mut Level, id: Id, change: impl FnOnce(&mut Object)) {
    change(Arc::make_mut(level.objects.get_mut(&id).unwrap()));
}

#[track_caller]
fn edit_entity(level: &mut Level, class: &str, change: impl FnOnce(&mut Entity)) {
    edit(level, of_class(level, class).0, |object| change(object.entity_mut().unwrap()));
}

fn add(level: &mut Level, kind: Kind) {
    level.objects.insert_mut(Id(1000 + level.objects.size() as u64), Object::new("", kind).into());
}

fn turn(entity: &mut Entity, degrees: f64) {
    entity.transform.set_orientation(DQuat::from_rotation_y(degrees.to_radians()) * entity.transform.orientation());
}

fn tied(yard: &mut Yard, name: &str, entity: Entity, min: [f64; 3], max: [f64; 3]) -> Id {
    let (id, brush) = (yard.add(name, entity.with("model", "").with("frame", "")), yard.brush(min, max, GREY));
    yard.object(brush).parent = Some(id);
    id
}

#[test]
fn the_room_goes_out_in_quakes_terms_under_a_sky_with_its_planes_and_alignment() {
    let (project, room) = (Project::new(), template("room"));
    let exported = project.export(&room);
    let mut classes = Vec::from_iter(exported.map.entities.iter().map(MapEntity::class));
    classes.sort();
    classes.dedup();
    assert_eq!(classes, ["func_group", "info_player_start", "light", "misc_model", "worldspawn"]);
    let world = exported.one("worldspawn");
    assert_eq!([world.get("wad"), world.get("_sunlight_mangle")], [Some("out.wad"), Some("152 -48 0")]);
    assert_eq!(exported.keys("info_player_start"), "angle=110, origin=48 -152 24");
    assert_eq!(exported.textures(), Vec::from_iter(project.textures("out.wad").keys()));
    assert!(exported.textures().contains(&"rough_brick"));
    for class in ["emitter", "decal", "clouds"] {
        assert!(exported.notes.contains(&format!("({class}) has no counterpart in Quake")), "{}", exported.notes);
    }

    let again = project.import("out.map");
    let brushes = |level: &Level| Vec::from_iter(level.objects.values().filter_map(|object| object.brush().cloned()));
    let (sky, walls): (Vec<_>, Vec<_>) = brushes(&again).into_iter().partition(|brush| brush.content() == Role::Sky);
    let geometry = |all: Vec<Brush>| {
        Vec::from_iter(all.into_iter().flat_map(|brush| brush.faces).map(|face| (face.points, face.u, face.v)))
    };
    assert_eq!((sky.len(), geometry(walls)), (6, geometry(brushes(&room))));
    assert!(json_of(project.0.path(), "vis out.map")["leak"].is_null());
    let [spot, back] = [&room, &again].map(|level| of_class(level, "spot_light").1);
    assert_eq!((back.transform.position, &back.properties["cone"]), (spot.transform.position, &json!(110.0)));
}

#[test]
fn an_unedited_import_keeps_its_keys() {
    let project = Project::new();
    let lights = [
        map_entity("classname=light, origin=0 0 64, light=250, wait=1.5, _color=255 128 0, targetname=d1", ""),
        map_entity("classname=light, origin=64 0 64, delay=2, mangle=30 -45 0, angle=50", ""),
        map_entity("classname=monster_army, origin=64 64 24, angle=45, target=d1", ""),
        map_entity("classname=func_plat, height=64", &map_brush([300, 0, 0], [364, 64, 8], "wall")),
    ];
    let text =
        yard_map().replacen("\"\n{", "\"\n\"_sunlight\" \"200.0\"\n\"_minlight\" \"7\"\n{", 1) + &lights.concat();
    let exported = project.export(&project.import_text(&text));
    let keys = |map: &MapFile| {
        let own = |entity: &MapEntity| entity.keys.iter().filter(|(key, _)| key != "mapversion").cloned().collect();
        Vec::<BTreeMap<_, _>>::from_iter(map.entities.iter().map(own))
    };
    assert_eq!((keys(&exported.map), exported.notes.as_str()), (keys(&map::read_map(text.as_bytes()).unwrap()), ""));
    assert!(!project.path("out.wad").exists());
}

#[test]
fn every_edit_since_an_import_goes_out() {
    let project = Project::new();
    let lamp = map_entity("classname=light, origin=0 0 64, light=200, wait=2, style=3, _dirt=1", "");
    let mut level = project.import_text(&(yard_map() + &lamp));
    let door = of_class(&level, "sliding_door").0;
    edit(&mut level, door, |object| object.name = "gate".into());
    edit_entity(&mut level, "sliding_door", |door| {
        turn(door, 180.0);
        door.properties.extend([
            ("speed".into(), 8.0.into()),
            ("starts_there".into(), true.into()),
            ("seals".into(), true.into()),
        ]);
    });
    edit_entity(&mut level, "wall_button", |button| button.wires[0].input = "close".into());
    edit_entity(&mut level, "point_light", |lamp| {
        lamp.transform.position.x = 1.0;
        lamp.properties.insert("brightness".into(), 2.0.into());
    });
    for id in Vec::from_iter(level.objects.keys().copied()) {
        edit(&mut level, id, |object| match object.brush_mut() {
            Some(brush) if brush.faces[0].material.as_str() == "door" => brush.faces[0].role = Role::Nodraw,
            Some(brush) if brush.faces[0].material.as_str() == "bush" => brush.solid = false,
            _ => {}
        });
    }
    add(&mut level, Kind::Entity(boxed("hurt", [0.0; 3], [4.0, 2.0, 4.0])));
    let mut pillar = model("starter/models/pillar.dse", [1.0, 0.0, 0.0]);
    pillar.transform.scale = DVec3::splat(3.0);
    add(&mut level, Kind::Model(pillar));
    write(&project.path("own.wad"), b"WAD2\0\0\0\0\x0c\0\0\0");
    Arc::make_mut(&mut level.settings).asset_roots.push("own.wad".into());

    let exported = project.export(&level);
    assert_eq!(exported.keys("func_door"), "angle=270, sounds=2, spawnflags=1, speed=256, targetname=gate");
    assert_eq!(exported.keys("func_button"), "angle=0, target=gate");
    assert_eq!(exported.keys("light"), "_dirt=1, light=512, origin=32 0 64, style=3, wait=5.112");
    assert_eq!(exported.one("func_door").brushes[0].faces[0].material, "skip");
    assert_eq!(exported.one("func_detail_illusionary").brushes[0].faces[0].material, "bush");
    assert_eq!(exported.one("worldspawn").get("wad"), Some("own.wad;out.wad"));
    assert_eq!(exported.one("misc_model").get("modelscale"), Some("3"));
    let hurt = &exported.one("trigger_hurt").brushes[0];
    let corners = hurt.faces.iter().flat_map(|face| face.points);
    assert_eq!(transom_geometry::extent_of(corners), [DVec3::new(0.0, -128.0, 0.0), DVec3::new(128.0, 0.0, 64.0)]);
    assert!(exported.notes.contains("of Door has no counterpart in Quake: gate"), "{}", exported.notes);
}

#[test]
fn a_wire_that_is_removed_leaves_the_rest_of_its_target() {
    let project = Project::new();
    let mut level = project.import_text(
        &(yard_map() + &map_entity("classname=func_wall, targetname=d1", &map_brush([0; 3], [8; 3], "wall"))),
    );
    let door = of_class(&level, "sliding_door").0;
    edit(&mut level, door, |object| object.name = "gate".into());
    let exported = project.export(&level);
    let relays = exported.all("trigger_relay");
    assert_eq!(Vec::from_iter(relays.iter().map(|relay| relay.get("target").unwrap())), ["gate", "d1"]);
    assert!(relays.iter().all(|relay| relay.get("targetname") == exported.one("func_button").get("target")));

    edit_entity(&mut level, "wall_button", |button| button.wires.clear());
    assert_eq!(project.export(&level).keys("func_button"), "angle=0, target=d1");
    let mut level = project.import_text(&yard_map());
    edit_entity(&mut level, "wall_button", |button| button.wires.clear());
    assert_eq!(project.export(&level).keys("func_button"), "angle=0");
}

#[test]
fn a_role_becomes_quake_2s_flags() {
    let project = Project::new();
    let brush = map_brush([0; 3], [64; 3], "e1u1/wall").replace(" 1 1\n", " 1 1 1 1 300\n");
    let mut level = project.import_text(&map_entity("classname=worldspawn", &brush));
    edit(&mut level, Id(1), |object| {
        object.brush_mut().unwrap().faces.iter_mut().for_each(|face| face.role = Role::Clip)
    });
    let exported = project.export(&level);
    let face = &exported.one("worldspawn").brushes[0].faces[0];
    assert_eq!((face.material.as_str(), face.flags), ("e1u1/clip", Some([0x3_0000, 0x81, 300])));
}

#[test]
fn excluded_layers_are_left_out_and_an_opened_map_keeps_its_other_bytes() {
    let project = Project::new();
    let layer = "classname=func_group, _tb_type=_tb_layer, _tb_name=Notes, _tb_id=1, _tb_layer_omit_from_export=1";
    let omitted =
        map_entity(layer, &map_brush([0; 3], [8; 3], "blocker")) + &map_entity("classname=light, _tb_layer=1", "");
    let kept = format!("// A note.\n{}", yard_map());
    write(&project.path("a.map"), kept.clone() + &omitted);
    assert_eq!(project.export_file("a.map").notes, "");
    let written = std::fs::read_to_string(project.path("out.map")).unwrap();
    assert_eq!(written.split("// Exported by Transom").next(), Some(kept.as_str()));

    let mut yard = Yard::new();
    let layer = yard.push("Notes", Kind::Group(Group { layer: true, excluded: true, ..Group::default() }));
    let brush = yard.brush([0.0; 3], [1.0; 3], "blocker");
    yard.object(brush).parent = Some(layer);
    assert_eq!(project.export(&yard.level()).textures(), ["measure_grey", "sky1"]);
}

#[test]
fn logic_comes_back_from_its_export_as_it_was() {
    let (project, mut yard) = (Project::new(), Yard::new());
    let door = at("sliding_door", [0.0; 3]).with("direction", "left").with("distance", 1.5).with("speed", 2.0);
    let door = tied(&mut yard, "Gate", door, [0.0; 3], [2.0, 3.0, 0.25]);
    tied(&mut yard, "Lift", at("lift", [5.0, 0.0, 0.0]), [4.0, 0.0, 0.0], [6.0, 0.25, 2.0]);
    let lamp = yard.add("", at("point_light", [0.0, 3.0, 3.0]).with("on", false).with("pattern", "candle"));
    let trigger = yard.add("Step", boxed("trigger", [0.0, 0.0, 4.0], [2.0, 2.0, 6.0]).with("once", true));
    let counter = yard.add("Both", at("counter", [0.0, 1.0, 8.0]).with("goal", 2.0));
    let button = yard.add("", at("wall_button", [3.0, 1.0, 4.0]));
    yard.wire(trigger, "enter", counter, "add");
    yard.wire(button, "pressed", counter, "add");
    yard.wire(button, "released", door, "close");
    yard.wire(counter, "reached", door, "open").delay = 1.5;
    yard.wire(counter, "reached", lamp, "enable");
    yard.wire(counter, "reached", trigger, "remove");
    let there = yard.add("", at("destination", [-8.0, 0.0, 0.0]));
    yard.add("", boxed("teleport", [8.0, 0.0, 0.0], [9.0, 2.0, 1.0]).with("destination", there.to_value()));
    let last = yard.add("Stop", at("path_point", [-4.0, 1.0, -8.0]));
    let first = yard.add("Stop", at("path_point", [-4.0, 1.0, -4.0]).with("next", last.to_value()));
    tied(
        &mut yard,
        "Cart",
        at("train", [-4.0, 1.0, -4.0]).with("path", first.to_value()),
        [-5.0, 0.5, -5.0],
        [-3.0, 1.0, -3.0],
    );

    let exported = project.export(&yard.level());
    assert_eq!(exported.keys("func_door"), "angle=180, lip=16, speed=64, targetname=Gate, wait=-1");
    assert_eq!(exported.keys("func_plat"), "height=96, speed=64");
    assert!(
        exported.one("func_plat").brushes[0].faces.iter().flat_map(|face| face.points).all(|point| point.z >= 96.0)
    );
    assert_eq!(exported.keys("trigger_once"), "target=Both, targetname=Step");
    let relays = exported.all("trigger_relay");
    let fired =
        relays.iter().map(|relay| ["target", "killtarget", "delay"].map(|key| relay.get(key).unwrap_or_default()));
    let mut fired = Vec::from_iter(fired);
    fired.sort();
    assert_eq!(fired, [["", "Step", ""], ["Gate", "", "1.5"], ["point_light_1", "", ""]]);
    // The train's least corner is a metre beside its origin, and half a metre below.
    let corner = exported
        .all("path_corner")
        .into_iter()
        .find(|corner| corner.get("targetname") == exported.one("func_train").get("target"));
    assert_eq!(corner.unwrap().get("origin"), Some("-160 96 16"));
    assert!(exported.notes.contains("A wire from released to close has no counterpart"), "{}", exported.notes);

    let again = project.import("out.map");
    let (door, lamp) = (of_class(&again, "sliding_door").1, of_class(&again, "point_light").1);
    assert!((door.transform.orientation() * DVec3::NEG_Z).abs_diff_eq(DVec3::NEG_X, 1e-6));
    assert_eq!(
        [&door.properties["distance"], &lamp.properties["on"], &lamp.properties["pattern"]],
        [&json!(1.5), &json!(false), &json!("candle")]
    );
    let to_counter = Wire::new("enter", Target::Id(of_class(&again, "counter").0), "add");
    assert_eq!(of_class(&again, "trigger").1.wires, [to_counter]);
    assert_eq!(of_class(&again, "teleport").1.properties["destination"], of_class(&again, "destination").0.to_value());
}

#[test]
fn each_engine_gets_its_own_classes_tools_and_textures() {
    let (project, mut yard) = (Project::new(), Yard::new());
    tied(&mut yard, "", at("turning_door", [0.0; 3]), [0.0; 3], [2.0, 3.0, 0.25]);
    yard.add("", at("sun", [0.0, 9.0, 0.0]));
    yard.add("", at("spot_light", [0.0, 3.0, 3.0]));
    yard.add("", boxed("trigger", [0.0, 0.0, 4.0], [2.0, 2.0, 6.0]));
    yard.brush([4.0, 0.0, 0.0], [5.0, 1.0, 1.0], "starter/tools/water.png");
    let level = yard.level();

    let half_life = project.export_for(&level, "half_life");
    assert_eq!(half_life.textures(), ["!water", "aaatrigger", "measure_grey", "origin", "sky"]);
    assert!(std::fs::read(project.path("out.wad")).unwrap().starts_with(b"WAD3"));
    assert_eq!(
        [half_life.one("light_spot").get("_cone2"), half_life.one("info_player_start").get("origin")],
        [Some("35"), Some("0 -320 36")]
    );
    assert!(half_life.one("light_environment").get("_light").is_some());
    let door = of_class(&project.import("out.map"), "turning_door").1;
    assert_eq!((door.transform.position, &door.properties["hinge"]), (DVec3::new(0.0, 1.5, 0.125), &json!("origin")));

    let quake3 = project.export_for(&level, "quake3");
    assert!(quake3.textures().contains(&"common/trigger") && quake3.one("worldspawn").get("wad").is_none());
    assert!(
        quake3.notes.contains("no door turns") && quake3.notes.contains("textures folder needs"),
        "{}",
        quake3.notes
    );

    let other = project.export_for(&level, "other");
    assert_eq!(
        ["turning_door", "sun", "spot_light", "trigger"].map(|class| other.one(class).brushes.len()),
        [1, 0, 0, 1]
    );
    assert_eq!(other.notes, "");
}

#[test]
fn a_class_that_the_games_fgd_defines_goes_out_as_it_is() {
    let (project, mut yard) = (Project::new(), Yard::new());
    yard.add("", at("point_light", [0.0, 3.0, 0.0]).with("range", 3.0));
    yard.add("", at("spot_light", [0.0, 3.0, 3.0]));
    write(&project.path("mod.fgd"), "@PointClass = point_light []");
    write(&project.path("a.level.json"), transom_level::write(&yard.level()));
    let exported = project.export_file("a.level.json --game mod.fgd");
    assert_eq!((exported.one("point_light").get("range"), exported.all("light").len()), (Some("3.0"), 1));
}

#[test]
fn textures_get_short_distinct_names_and_keep_their_place_when_resized() {
    let (project, mut yard) = (Project::new(), Yard::new());
    let names = ["a/a_very_long_name_indeed.png", "b/a_very_long_name_indeed.png", "skylight.png"];
    for (name, x) in names.into_iter().zip([0.0, 2.0, 4.0]) {
        write(&project.path(name), Texture::from_fn(100, 30, |_, _| [123, 123, 123, 255]).to_png());
        yard.brush([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0], name);
    }
    let exported = project.export(&yard.level());
    assert_eq!(exported.textures(), ["a_very_long_n_2", "a_very_long_nam", "measure_grey", "sky1", "t_skylight"]);
    let (image, face) = (&project.textures("out.wad")["t_skylight"], &exported.one("worldspawn").brushes[3].faces[0]);
    assert_eq!((image.width, image.height, image.at(5, 5)), (96, 32, [123, 123, 123, 255]));
    // One repeat is as many units as before.
    assert!((face.axes[0].scale * 96.0 - 25.0).abs() < 1e-9 && (face.axes[1].scale * 32.0 - 7.5).abs() < 1e-9);
}

#[test]
fn only_what_an_export_wrote_is_replaced() {
    let (project, level) = (Project::new(), Yard::new().level());
    write(&project.path("out.wad"), "Someone's textures");
    for _ in 0..2 {
        let exported = project.export(&level);
        assert_eq!((exported.one("worldspawn").get("wad"), exported.notes.as_str()), (Some("out_2.wad"), ""));
    }
    assert_eq!(std::fs::read(project.path("out.wad")).unwrap(), b"Someone's textures");
    let edited = std::fs::read_to_string(project.path("out.map")).unwrap().replace("measure_grey", "brick");
    write(&project.path("out.map"), &edited);
    assert!(project.export(&level).notes.contains("out.map.bak"));
    assert_eq!(std::fs::read_to_string(project.path("out.map.bak")).unwrap(), edited);
}

#[test]
fn an_instances_entities_go_out_where_it_has_put_them() {
    let project = Project::new();
    let side = |line: &str| {
        let plane = line.split(" wall").next().unwrap().replace("( ", "(").replace(" )", ")");
        format!(
            "side\n{{\n\"plane\" \"{plane}\"\n\"material\" \"wall\"\n\"uaxis\" \"[1 0 1 0] 1\"\n\"vaxis\" \"[0 1 1 0] 1\"\n}}\n"
        )
    };
    let blade =
        String::from_iter(map_brush([-8, -8, -2], [8, 8, 2], "wall").lines().filter(|line| line.len() > 1).map(side));
    let spot = map_entity(
        "classname=light_spot, origin=0 0 0, angles=-90 0 0, pitch=-90, _light=255 255 255 200, _cone=45",
        "",
    );
    let fan = map_entity(
        "classname=func_rotating, origin=0 0 0, spawnflags=1, maxspeed=90",
        &format!("solid\n{{\n{blade}}}\n"),
    );
    let world = format!("world\n{}", map_entity("classname=worldspawn", ""));
    write(&project.path("lamp.vmf"), format!("{world}entity\n{spot}entity\n{fan}"));
    let instance = map_entity("classname=func_instance, file=lamp.vmf, origin=0 0 96, angles=90 0 0", "");
    write(&project.path("a.vmf"), format!("{world}entity\n{instance}"));
    project.export(&project.import("a.vmf"));
    let again = project.import("out.map");
    let aim = of_class(&again, "spot_light").1.transform.orientation() * DVec3::NEG_Z;
    assert!(aim.abs_diff_eq(DVec3::NEG_X, 1e-4), "{aim}");
    assert_eq!(of_class(&again, "rotator").1.transform.position, DVec3::Y * 3.0);
    // Opened, the entities are in the game's terms, and their keys must follow the instance too.
    let opened = project.export_file("a.vmf");
    assert_eq!(
        [opened.one("func_rotating").get("origin"), opened.one("light_spot").get("pitch")],
        [Some("0 0 96"), Some("0")]
    );
}

#[test]
fn a_model_comes_back_as_a_model_with_its_scale_and_edits() {
    let project = Project::new();
    write(&project.path("thing.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let mut thing = model("thing.obj", [1.0, 2.0, 3.0]);
    thing.transform.scale = DVec3::new(1.0, 2.0, 3.0);
    let mut level = Level::from_objects([Object::new("Thing", Kind::Model(thing.clone()))]);
    for step in 0..2 {
        project.export(&level);
        level = project.import("out.map");
        let id = *level.objects.iter().find(|(_, object)| object.name == "Thing").unwrap().0;
        edit(&mut level, id, |object| {
            let Kind::Model(back) = &mut object.kind else { panic!("it is a {}", object.kind_name()) };
            assert_eq!((&back.model, back.transform), (&thing.model, thing.transform), "{step}");
            (thing.transform.rotation.y, thing.transform.scale) = (30.0, DVec3::splat(2.0));
            back.transform = thing.transform;
        });
    }
}

#[test]
fn a_brush_that_was_skipped_stays_in_the_map_and_goes_to_no_compiler() {
    let (project, whole) = (Project::new(), map_brush([0, 0, 0], [64, 64, 64], "wall"));
    let open = whole.replacen(whole.lines().find(|line| line.starts_with('(')).unwrap(), "", 1);
    let text = map_entity("classname=worldspawn", &format!("{open}{whole}"));
    write(&project.path("a.map"), &text);
    let brushes = &project.export_file("a.map").map.entities[0].brushes;
    assert_eq!(Vec::from_iter(brushes.iter().map(|brush| brush.faces.len())), [6]);
    json_of(project.0.path(), "convert a.map b.map");
    assert_eq!(std::fs::read_to_string(project.path("b.map")).unwrap(), text);
}
